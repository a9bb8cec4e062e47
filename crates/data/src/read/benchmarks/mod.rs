use std::path::Path;

use crate::{Dataset, ReadOptions, Result};

/// `None` if the path is in none of these formats.
pub(crate) fn read(_path: &Path, _options: &ReadOptions) -> Result<Option<Dataset>> {
    Ok(None)
}
