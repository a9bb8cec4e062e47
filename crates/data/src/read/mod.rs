//! Finds a path's format and hands it to that format's reader.

pub(crate) mod benchmarks;
mod choices;
mod folder;
mod graph_files;
pub(crate) mod joined;
pub mod memory;
mod molecules;
mod network;
mod options;
mod queries;
pub(crate) mod source;
mod table;

use std::path::{Path, PathBuf};

pub(crate) use choices::Choices;
pub use molecules::{MoleculeBuilder, Sampling, Stream, Watch, read_sample};
pub use options::ReadOptions;
pub use queries::{Queries, read_queries};

use self::table::{Opened, Table};
use crate::{Dataset, Encoding, Error, Result};

const FORMATS: &str = "tables (.csv, .tsv, .txt, .edges, .parquet, .xlsx), graph files (.graphml, .gml, \
     .json), molecules (.smi, .sdf), and the TU, Planetoid, LINQS, OGB, .npz and .pkl benchmark layouts";

/// Reads a file or folder in any supported format.
///
/// With the `encoding` of a saved model, columns have the roles and types that they had in
/// training, and a forced direction is forced again, unless `options` say otherwise.
pub fn read(path: &Path, options: &ReadOptions, encoding: Option<&Encoding>) -> Result<Dataset> {
    open(path, options, encoding)?.whole(options, encoding)
}

/// What a path holds. Molecules are not read yet, since they may be too many to hold.
enum Found {
    Molecules(PathBuf, Box<dyn molecules::Scan>),
    Other(Box<Dataset>),
}

impl From<Dataset> for Found {
    fn from(dataset: Dataset) -> Self {
        Self::Other(dataset.into())
    }
}

impl Found {
    fn whole(self, options: &ReadOptions, encoding: Option<&Encoding>) -> Result<Dataset> {
        let dataset = match self {
            Self::Molecules(_, scan) => molecules::whole(scan, Choices::of(encoding))?,
            Self::Other(dataset) => *dataset,
        };
        Ok(remember(dataset, options, encoding))
    }
}

/// Notes how `dataset` was read, for any model that is trained on it.
fn remember(mut dataset: Dataset, options: &ReadOptions, encoding: Option<&Encoding>) -> Dataset {
    if options.directed.is_none()
        && Choices::of(encoding).directed.is_some()
        && !dataset.is_molecules()
    {
        dataset.reading.direction_reason = "as was asked for in training".into();
    }
    Choices::record(&mut dataset.reading, options);
    dataset
}

fn open(path: &Path, options: &ReadOptions, encoding: Option<&Encoding>) -> Result<Found> {
    let trained = Choices::of(encoding);
    let directed = options.directed.or(trained.directed);
    if let Some(dataset) = benchmarks::read(path, &ReadOptions { directed, ..options.clone() })? {
        return Ok(dataset.into());
    }
    if path.metadata().map_err(|cause| Error::input(path, cause))?.is_dir() {
        return folder::read(path, options, encoding);
    }
    if let Some(scan) = molecules::open(path, options, trained)? {
        return Ok(Found::Molecules(path.into(), scan));
    }
    if graph_files::is_named_like_one(path) {
        return graph_files::read(path, vec![path.to_owned()], options, encoding).map(Found::from);
    }
    if !Table::is_named_like_one(path) {
        return Err(Error::input(
            path,
            format!("its name is not that of a format that glassgraph reads: {FORMATS}"),
        ));
    }
    let opened = Opened::new(path, &trained.hints(options), network::EDGE_TABLE_NAMES)?;
    match choose_smiles(&opened.head, options, trained)? {
        (Some(smiles), options) => {
            Ok(Found::Molecules(path.into(), molecules::of_table(opened, smiles, options)?))
        }
        (None, options) => network::read(opened, &options, encoding).map(Found::from),
    }
}

/// The column of SMILES, if this is no edge table, and the options with what a model recalls of that.
fn choose_smiles(
    head: &Table,
    options: &ReadOptions,
    trained: &Choices,
) -> Result<(Option<usize>, ReadOptions)> {
    let mut recalled = options.clone();
    trained.recall(&mut recalled, ("edges", head), &["source", "target"]);
    // One end alone is no sign that the table is like the one in training.
    if recalled.source.is_none() || recalled.target.is_none() {
        recalled = options.clone();
        trained.recall(&mut recalled, ("molecules", head), &["structure"]);
    }
    Ok((molecules::smiles_column(head, &recalled)?, recalled))
}
