//! Molecules from SMILES files, SDF files and tables.
//!
//! Each reader makes a [`Table`] with a row per record, and [`Records`] of what became of each
//! row's structure. Only the structure gives features; the table gives ids, labels and a split.

mod builder;
mod columns;
mod lines;
mod records;
mod sdf;
mod smi;

use std::path::Path;

use glassgraph_chem::Molecule;

pub use self::builder::MoleculeBuilder;
pub(crate) use self::columns::{ID, smiles_column};
use self::columns::{Roles, is_spelt_like_smiles};
pub(crate) use self::lines::Lines;
use self::records::Records;
use super::Choices;
use super::source::extension;
use super::table::{Header, Table};
use crate::{Dataset, Error, ReadOptions, Result};

/// `None` if the path is in none of these formats.
pub(crate) fn read(
    path: &Path,
    options: &ReadOptions,
    trained: &Choices,
) -> Result<Option<Dataset>> {
    match extension(path).as_str() {
        "smi" | "smiles" | "cxsmiles" | "ism" => smi::read(path, options, trained).map(Some),
        "sdf" | "sd" | "mol" => sdf::read(path, options, trained).map(Some),
        _ => Ok(None),
    }
}

/// The molecules in column `smiles`.
pub(crate) fn from_table(
    mut table: Table,
    smiles: usize,
    options: &ReadOptions,
    trained: &Choices,
) -> Result<Dataset> {
    let name = &table.names[smiles];
    let is_named = options.smiles.as_ref() == Some(name);
    if table.header != Header::Absent && !is_named && is_spelt_like_smiles(name) {
        table.demote_header();
    } else if table.header == Header::Unsure && !is_named {
        table.note(format!("took the first row for a header: {}", table.listed()));
    }
    let format = format!("SMILES in {}", table.format);
    from_smiles(table, smiles, None, format, options, trained)
}

/// `name` is the column that the format itself sets aside for ids.
fn from_smiles(
    table: Table,
    smiles: usize,
    name: Option<usize>,
    format: String,
    options: &ReadOptions,
    trained: &Choices,
) -> Result<Dataset> {
    refuse_network_options(&table.path, options)?;
    let roles = Roles::choose(&table, Some(smiles), name, options, trained)?;
    let mut records = Records::default();
    let cells = &table.columns[smiles];
    records.parse(cells.len(), |row| {
        // A CXSMILES suffix may hold anything.
        let bare = cells.get(row).split_whitespace().next().unwrap_or_default();
        Ok((Molecule::from_smiles(cells.get(row))?, bare))
    });
    records.into_dataset(table, &roles, format)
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
