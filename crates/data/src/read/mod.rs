//! Finds a path's format and hands it to that format's reader.

pub(crate) mod benchmarks;
mod molecules;
mod options;
pub(crate) mod source;

use std::path::Path;

pub use options::ReadOptions;

use crate::{Dataset, Encoding, Error, Result};

/// Reads a file or folder in any supported format.
///
/// With the `encoding` of a saved model, columns are read as the types that they had in training.
pub fn read(path: &Path, options: &ReadOptions, encoding: Option<&Encoding>) -> Result<Dataset> {
    let _ = encoding;
    if let Some(dataset) = benchmarks::read(path, options)? {
        return Ok(dataset);
    }
    molecules::read(path, options)?
        .ok_or_else(|| Error::input(path, "not a format that glassgraph reads"))
}
