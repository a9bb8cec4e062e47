//! Which columns of a table hold the SMILES, ids, labels and split.

use std::collections::HashSet;

use glassgraph_chem::Molecule;

use crate::column::{listed, name_key};
use crate::read::choices::{Choices, IGNORED};
use crate::read::table::{Header, Table, is_near_unique, names};
use crate::{ReadOptions, Result};

/// The usual names of a molecule's id, best first, as [`name_key`] spells them.
pub(crate) const ID: &[&str] = &[
    "id",
    "molid",
    "moleculeid",
    "compoundid",
    "cmpdid",
    "cpdid",
    "moleculechemblid",
    "chemblid",
    "zincid",
    "drugbankid",
    "pubchemcid",
    "pubchemcompoundcid",
    "cid",
    "idnumber",
    "identifier",
    "name",
    "molname",
    "moleculename",
    "compoundname",
    "title",
];
/// The cells from which a column's content is judged.
pub(super) const SAMPLE_CELLS: usize = 200;

/// The column of SMILES strings, by option, name or content; `None` if this is no molecule table.
pub(crate) fn smiles_column(table: &Table, options: &ReadOptions) -> Result<Option<usize>> {
    if options.smiles.is_none() && (options.source.is_some() || options.target.is_some()) {
        return Ok(None);
    }
    let has_ends = || {
        let mut pairs = names::ENDS.iter().chain(names::DIRECTED_ENDS);
        pairs.any(|ends| ends.iter().all(|end| table.position(end).is_some()))
    };
    let named = table.find("--smiles", options.smiles.as_deref(), names::SMILES)?;
    if named.is_some() || options.nodes.is_some() || has_ends() {
        return Ok(named);
    }
    let mut found: Vec<usize> =
        usable(table, options).filter(|&at| holds_smiles(table, at)).collect();
    let says_so = |at: &usize| name_key(&table.names[*at]).contains("smiles");
    if found.is_empty() {
        found.extend(usable(table, options).filter(says_so));
    } else if found.iter().any(says_so) {
        found.retain(says_so);
    }
    if found.len() > 1 {
        let names = listed(found.iter().map(|&at| table.names[at].as_str()));
        return Err(table.error(format!(
            "columns {names} may each hold the SMILES; choose one with --smiles, or name an edge's ends with --source and --target"
        )));
    }
    Ok(found.pop())
}

/// Codes such as `N`, `F` and `CO` are SMILES too, so one cell at least must be a larger molecule.
fn holds_smiles(table: &Table, column: usize) -> bool {
    let name = Some(table.names[column].as_str()).filter(|name| is_spelt_like_smiles(name));
    let cells = table.columns[column].iter().take(SAMPLE_CELLS).filter(|cell| !cell.is_empty());
    let cells = name.into_iter().chain(cells);
    let sizes: Vec<usize> = cells
        .clone()
        .filter_map(|cell| Some(Molecule::from_smiles(cell).ok()?.atoms.len()))
        .collect();
    2 * sizes.len() > cells.count() && sizes.iter().any(|&atoms| atoms >= 3)
}

/// Whether text is in the alphabet of SMILES, as a broken one is and a heading is not.
pub(super) fn is_spelt_like_smiles(text: &str) -> bool {
    let smiles = text.split(" |").next().unwrap_or_default();
    let mut outside_brackets = smiles.split('[').enumerate().flat_map(|(at, part)| {
        if at == 0 { part } else { part.split_once(']').map_or("", |(_, after)| after) }.chars()
    });
    smiles.contains(|letter: char| letter.is_ascii_alphabetic())
        && outside_brackets
            .all(|c| c.is_ascii_digit() || "BCNOPSFIlrbcnops*()=#$:/\\.%-<>".contains(c))
}

/// The columns that `--ignore` leaves.
fn usable(table: &Table, options: &ReadOptions) -> impl Iterator<Item = usize> {
    let ignored: Vec<usize> =
        options.ignore.iter().filter_map(|name| table.position(name)).collect();
    (0..table.names.len()).filter(move |at| !ignored.contains(at))
}

/// The columns that are used.
pub(super) struct Roles {
    pub(super) smiles: Option<usize>,
    pub(super) id: Option<usize>,
    pub(super) label: Option<usize>,
    pub(super) split: Option<usize>,
    pub(super) is_label_asked: bool,
    pub(super) is_split_asked: bool,
}

impl Roles {
    /// `name` is the column that the format itself sets aside for ids.
    pub(super) fn choose(
        table: &Table,
        smiles: Option<usize>,
        name: Option<usize>,
        options: &ReadOptions,
        trained: &Choices,
    ) -> Result<Self> {
        let options = &mut options.clone();
        trained.recall(options, ("molecules", table), &["id", "label", "split", IGNORED]);
        for ignored in &options.ignore {
            table.find("--ignore", Some(ignored), &[])?;
        }
        let id = table.find("--id", options.id.as_deref(), &[])?;
        let label = table.find("--label", options.label.as_deref(), &[])?;
        let split = table.find("--split", options.split.as_deref(), &[])?;
        let free: Vec<usize> = usable(table, options)
            .filter(|&at| ![smiles, id, label, split].contains(&Some(at)))
            .collect();
        let usual = |names: &[&str]| {
            names.iter().filter_map(|name| table.position(name)).find(|at| free.contains(at))
        };
        let is_filled =
            |at: &usize| free.contains(at) && table.columns[*at].iter().any(|id| !id.is_empty());
        let (is_label_asked, is_split_asked) = (label.is_some(), split.is_some());
        let (label, split) =
            (label.or_else(|| usual(names::LABEL)), split.or_else(|| usual(names::SPLIT)));
        let could_be = |&at: &usize| {
            table.header == Header::Absent
                || name == Some(at)
                || names::has_word(&table.names[at], "id")
        };
        let by_content = || {
            free.iter()
                .copied()
                .filter(could_be)
                .find(|&at| label != Some(at) && holds_ids(table, at))
        };
        // A header may put something else where the name usually is.
        let is_name =
            |at: &usize| (smiles.is_none() || table.header == Header::Absent) && is_filled(at);
        let id = id.or_else(|| name.filter(is_name)).or_else(|| usual(ID)).or_else(by_content);
        Ok(Self { smiles, id, label, split, is_label_asked, is_split_asked })
    }
}

/// Whether nearly all of a column's cells differ, and none is a measurement.
fn holds_ids(table: &Table, column: usize) -> bool {
    let cells = table.columns[column].iter().take(SAMPLE_CELLS);
    let is_measurement = |cell: &str| {
        cell.contains(['.', ',', '-']) && cell.replace(',', ".").parse::<f64>().is_ok()
    };
    is_near_unique(cells.clone().collect::<HashSet<_>>().len(), cells.len())
        && !cells.clone().any(is_measurement)
}
