//! What became of each record, and the dataset that they make.

use std::borrow::Cow;

use glassgraph_chem::{Error as Unreadable, Molecule};
use rayon::prelude::*;

use super::scan::{Batch, Layout};
use super::{MoleculeBuilder, sdf};
use crate::read::table::without_point;
use crate::{Dataset, Ids, Rejected, Texts};

/// Molecules that are parsed side by side before they are reduced to their features.
const BATCH: usize = 2048;

#[derive(Default)]
pub(super) struct Records {
    builder: MoleculeBuilder,
    kept: Vec<usize>,
    structures: Texts,
    rejected: Vec<(usize, Unreadable)>,
}

impl Records {
    /// Adds a record for each of these molfiles or SMILES strings.
    pub(super) fn parse(&mut self, texts: &Texts, are_molfiles: bool) {
        let parse = |at: usize| -> Result<(Molecule, Cow<str>), Unreadable> {
            let text = texts.get(at);
            if are_molfiles {
                return Ok((sdf::structure(text)?, sdf::bare(text).unwrap_or_default().into()));
            }
            // A CXSMILES suffix may hold anything.
            let bare = text.split_whitespace().next().unwrap_or_default();
            Ok((Molecule::from_smiles(text)?, bare.into()))
        };
        let mut waiting = Vec::new();
        for start in (0..texts.len()).step_by(BATCH) {
            let next =
                || (start..texts.len().min(start + BATCH)).into_par_iter().map(parse).collect();
            // Storing is for one thread alone, so it overlaps with parsing.
            waiting = if start == 0 { next() } else { rayon::join(next, || self.store(waiting)).0 };
        }
        self.store(waiting);
    }

    fn store(&mut self, batch: Vec<Result<(Molecule, Cow<str>), Unreadable>>) {
        for parsed in batch {
            let row = self.kept.len() + self.rejected.len();
            match parsed {
                Ok((molecule, text)) => {
                    self.structures.push(&text);
                    self.builder.push(&molecule);
                    self.kept.push(row);
                }
                Err(reason) => self.rejected.push((row, reason)),
            }
        }
    }

    /// The molecules alone.
    pub(super) fn molecules(self) -> Dataset {
        Dataset { structures: self.structures, ..self.builder.finish() }
    }

    /// The molecules with their ids and the rejected records, and each molecule's row. `rows` has
    /// one for every record, and the file has `before` others above them.
    pub(super) fn finish(
        mut self,
        layout: &Layout,
        rows: &Batch,
        before: usize,
    ) -> (Dataset, Vec<usize>) {
        let id = |row: usize| {
            let given = layout.roles.id.map(|column| rows.cell(column, row));
            let given = given.filter(|id| !id.is_empty());
            let whole = given.filter(|_| layout.drops_points).and_then(without_point);
            whole.or(given).map_or_else(|| (before + row).to_string(), str::to_owned)
        };
        let reject = |(row, reason): (usize, Unreadable)| {
            let line = u64::from(rows.lines[row]);
            let reason = match reason {
                Unreadable::Molfile { line: within, problem } => {
                    format!("{problem}, on line {}", line + within as u64 - 1)
                }
                other => other.to_string(),
            };
            Rejected { line, position: Some(before + row), id: id(row), reason }
        };
        let rejected = self.rejected.drain(..).map(reject).collect();
        let (kept, mut dataset) = (std::mem::take(&mut self.kept), self.molecules());
        dataset.graph_ids = match layout.roles.id {
            Some(_) => Ids::Texts(kept.iter().map(|&row| id(row)).collect()),
            None => Ids::Numbers(kept.iter().map(|row| (before + row) as u32).collect()),
        };
        dataset.reading.rejected = rejected;
        (dataset, kept)
    }
}
