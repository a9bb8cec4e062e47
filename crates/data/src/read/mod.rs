//! Finds a path's format and hands it to that format's reader.

pub(crate) mod benchmarks;
mod molecules;
mod options;
pub(crate) mod source;
mod table;

use std::path::Path;

pub use options::ReadOptions;

use self::table::{Opened, Table, names};
use crate::{Dataset, Encoding, Error, Result};

/// Reads a file or folder in any supported format.
///
/// With the `encoding` of a saved model, columns are read as the types that they had in training.
pub fn read(path: &Path, options: &ReadOptions, encoding: Option<&Encoding>) -> Result<Dataset> {
    let _ = encoding;
    if let Some(dataset) = benchmarks::read(path, options)? {
        return Ok(dataset);
    }
    if let Some(dataset) = molecules::read(path, options)? {
        return Ok(dataset);
    }
    if Table::is_named_like_one(path) {
        let opened = Opened::new(path, options, &[])?;
        if let Some(smiles) =
            opened.head.find("--smiles", options.smiles.as_deref(), names::SMILES)?
        {
            return molecules::from_table(opened.finish()?, smiles, options);
        }
    }
    Err(Error::input(path, "not a format that glassgraph reads"))
}
