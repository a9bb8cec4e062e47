use std::path::Path;

use crate::{Dataset, ReadOptions, Result};

/// `None` if the path is in none of these formats.
pub(crate) fn read(_path: &Path, _options: &ReadOptions) -> Result<Option<Dataset>> {
    Ok(None)
}

/// The molecules in column `smiles`.
pub(crate) fn from_table(
    table: super::table::Table,
    _smiles: usize,
    _options: &ReadOptions,
) -> Result<Dataset> {
    Err(table.error("molecule tables are not read yet"))
}
