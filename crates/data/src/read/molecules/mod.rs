//! Molecules from SMILES files, SDF files and tables.
//!
//! Each format has a [`Scan`], which gives its records in batches and then says what their columns
//! are. Only the structure gives features; the other columns give ids, labels and a split. A scan
//! is read [`whole`] or, if it is long, as a [`Stream`].

mod builder;
mod columns;
mod ledger;
mod lines;
mod records;
mod scan;
mod sdf;
mod smi;
mod stream;
mod table;

use std::path::Path;

pub use self::builder::MoleculeBuilder;
pub(crate) use self::columns::{ID, smiles_column};
use self::ledger::Ledger;
pub(crate) use self::lines::Lines;
use self::records::Records;
use self::scan::Batch;
pub(crate) use self::scan::Scan;
pub use self::stream::{Sampling, Stream, Watch, read_sample};
pub(crate) use self::table::of_table;
use super::Choices;
use super::source::extension;
use crate::{Dataset, Error, ReadOptions, Result};

/// `None` if the path is in none of these formats.
pub(crate) fn open(
    path: &Path,
    options: &ReadOptions,
    trained: &Choices,
) -> Result<Option<Box<dyn Scan>>> {
    match extension(path).as_str() {
        "smi" | "smiles" | "cxsmiles" | "ism" => smi::open(path, options, trained).map(Some),
        "sdf" | "sd" | "mol" => sdf::open(path, options, trained).map(Some),
        _ => Ok(None),
    }
}

/// All the molecules at once.
pub(crate) fn whole(mut scan: Box<dyn Scan>, trained: &Choices) -> Result<Dataset> {
    let (mut rows, mut records) = (Batch::default(), Records::default());
    while let Some(batch) = scan.next()? {
        records.parse(&batch.molfiles, true);
        rows.append(&batch);
    }
    let (layout, rows) = scan.finish(rows, trained)?;
    if let Some(smiles) = layout.roles.smiles {
        records.parse(&rows.columns[smiles], false);
    }
    let (mut ledger, (mut dataset, kept)) = (Ledger::default(), records.finish(&layout, &rows, 0));
    ledger.add(&layout, &rows, &dataset, &kept);
    ledger.close(&layout, &mut dataset)?;
    Ok(dataset)
}

fn refuse_network_options(path: &Path, options: &ReadOptions) -> Result<()> {
    let given = [
        ("--nodes", options.nodes.is_some()),
        ("--graphs", options.graphs.is_some()),
        ("--source", options.source.is_some()),
        ("--target", options.target.is_some()),
        ("--weight", options.weight.is_some()),
        ("--graph-id", options.graph_id.is_some()),
        ("--features", !options.features.is_empty()),
        ("--directed", options.directed == Some(true)),
    ];
    match given.into_iter().find(|&(_, is_given)| is_given) {
        Some((option, _)) => Err(Error::Usage(format!(
            "{option} does not apply to {}: a molecule's graph and features come from its structure alone",
            path.display()
        ))),
        None => Ok(()),
    }
}
