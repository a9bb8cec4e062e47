//! Finds a path's format and hands it to that format's reader.

pub(crate) mod benchmarks;
mod folder;
mod graph_files;
pub(crate) mod joined;
mod molecules;
mod network;
mod options;
pub(crate) mod source;
mod table;

use std::path::Path;

pub use molecules::MoleculeBuilder;
pub use options::ReadOptions;

use self::table::{Opened, Table};
use crate::{Dataset, Encoding, Error, Result};

const FORMATS: &str = "tables (.csv, .tsv, .txt, .edges, .parquet, .xlsx), graph files (.graphml, .gml, \
     .json), molecules (.smi, .sdf), and the TU, Planetoid, LINQS, OGB, .npz and .pkl benchmark layouts";

/// Reads a file or folder in any supported format.
///
/// With the `encoding` of a saved model, columns are read as the types that they had in training.
pub fn read(path: &Path, options: &ReadOptions, encoding: Option<&Encoding>) -> Result<Dataset> {
    if let Some(dataset) = benchmarks::read(path, options)? {
        return Ok(dataset);
    }
    if path.metadata().map_err(|cause| Error::input(path, cause))?.is_dir() {
        return folder::read(path, options, encoding);
    }
    if let Some(dataset) = molecules::read(path, options)? {
        return Ok(dataset);
    }
    if graph_files::is_named_like_one(path) {
        return graph_files::read(path, vec![path.to_owned()], options, encoding);
    }
    if !Table::is_named_like_one(path) {
        return Err(Error::input(
            path,
            format!("its name is not that of a format that glassgraph reads: {FORMATS}"),
        ));
    }
    let opened = Opened::new(path, options, network::EDGE_TABLE_NAMES)?;
    match molecules::smiles_column(&opened.head, options)? {
        Some(smiles) => molecules::from_table(opened.finish()?, smiles, options),
        None => network::read(opened, options, encoding),
    }
}
