//! What became of each record, and the dataset that they make with their table.

use std::collections::HashSet;

use glassgraph_chem::{Error as Unreadable, Molecule};
use rayon::prelude::*;

use super::MoleculeBuilder;
use super::columns::Roles;
use crate::read::table::{Table, is_near_unique};
use crate::{ColumnUse, Dataset, Ids, Labels, Rejected, Result, Texts};

/// Molecules that are parsed side by side before they are reduced to their features.
const BATCH: usize = 2048;
/// A label of more classes than this may really be a name.
const FEW_CLASSES: usize = 10;

#[derive(Default)]
pub(super) struct Records {
    builder: MoleculeBuilder,
    kept: Vec<u32>,
    structures: Texts,
    rejected: Vec<(usize, Unreadable)>,
}

impl Records {
    /// Adds `count` records; `parse` is given their places among these, from 0, and returns each
    /// molecule with its text for [`Dataset::structures`].
    pub(super) fn parse<Text: AsRef<str> + Send>(
        &mut self,
        count: usize,
        parse: impl Fn(usize) -> Result<(Molecule, Text), Unreadable> + Sync,
    ) {
        for start in (0..count).step_by(BATCH) {
            let batch: Vec<_> =
                (start..count.min(start + BATCH)).into_par_iter().map(&parse).collect();
            for parsed in batch {
                let row = self.kept.len() + self.rejected.len();
                match parsed {
                    Ok((molecule, text)) => {
                        self.structures.push(text.as_ref());
                        self.builder.push(&molecule);
                        self.kept.push(row as u32);
                    }
                    Err(reason) => self.rejected.push((row, reason)),
                }
            }
        }
    }

    /// `table` has a row for every record, rejected or not.
    pub(super) fn into_dataset(
        self,
        mut table: Table,
        roles: &Roles,
        format: String,
    ) -> Result<Dataset> {
        if let Some(column) = roles.id {
            table.drop_points(column);
        }
        let id = |row: usize| {
            let given =
                roles.id.map(|column| table.columns[column].get(row)).filter(|id| !id.is_empty());
            given.map_or_else(|| row.to_string(), str::to_owned)
        };
        let reject = |(row, reason)| {
            let line = u64::from(table.lines[row]);
            let reason = match reason {
                Unreadable::Molfile { line: within, problem } => {
                    format!("{problem}, on line {}", line + within as u64 - 1)
                }
                other => other.to_string(),
            };
            Rejected { line, position: Some(row), id: id(row), reason }
        };
        let rejected: Vec<Rejected> = self.rejected.into_iter().map(reject).collect();
        if self.kept.is_empty() && !table.is_in_memory {
            return Err(table.error(match rejected.first() {
                Some(first) => {
                    format!("no molecule in it can be read; {}: {}", table.place(0), first.reason)
                }
                None => "it holds no molecules".to_owned(),
            }));
        }

        let mut dataset = Dataset { structures: self.structures, ..self.builder.finish() };
        let ids: Option<Texts> =
            roles.id.map(|_| self.kept.iter().map(|&row| id(row as usize)).collect());
        for (at, column) in table.columns.iter_mut().enumerate() {
            if ![roles.id, roles.label, roles.split].contains(&Some(at)) {
                *column = Texts::default();
            }
        }
        table.select(&self.kept);
        if let Some((ids, column)) = ids.as_ref().zip(roles.id) {
            note_odd_ids(&mut table, column, ids);
        }
        dataset.graph_ids = ids.map_or(Ids::Numbers(self.kept), Ids::Texts);
        dataset.labels = answer(&mut table, roles.label, roles.is_label_asked, |table, column| {
            let (labels, note) = table.labels(column)?;
            note.into_iter().for_each(|note| table.note(note));
            match labels {
                Labels::Classes(classes)
                    if !roles.is_label_asked
                        && classes.names.len() > FEW_CLASSES
                        && is_near_unique(classes.names.len(), table.len()) =>
                {
                    Err(table.error("nearly every value differs, like an id"))
                }
                labels => Ok(labels),
            }
        })?;
        dataset.split = answer(&mut table, roles.split, roles.is_split_asked, |table, column| {
            table.split(column)
        })?;

        let used = [
            (roles.smiles, "structure"),
            (roles.id, "id"),
            (roles.label.filter(|_| dataset.labels.is_some()), "label"),
            (roles.split.filter(|_| dataset.split.is_some()), "split"),
        ];
        let reading = &mut dataset.reading;
        reading.columns.extend(table.names.into_iter().enumerate().map(|(at, name)| {
            let role = used.iter().find(|(column, _)| *column == Some(at));
            let role = role.map_or("ignored: only the structure gives features", |&(_, role)| role);
            ColumnUse { table: "molecules", name, role: role.into() }
        }));
        (reading.format, reading.files) = (format, vec![table.path]);
        (reading.rejected, reading.notes) = (rejected, table.notes);
        Ok(dataset)
    }
}

fn note_odd_ids(table: &mut Table, column: usize, ids: &Texts) {
    let blank = table.columns[column].iter().filter(|id| id.is_empty()).count();
    if blank > 0 {
        table.note(format!("molecules without an id, which get their record's number: {blank}"));
    }
    let mut seen =
        HashSet::with_capacity_and_hasher(ids.len(), foldhash::fast::RandomState::default());
    let mut repeats = ids.iter().filter(|id| !seen.insert(*id));
    if let Some(first) = repeats.next() {
        let count = 1 + repeats.count();
        table.note(format!(
            "molecules that repeat an earlier id, and are kept: {count} (first `{first:.60}`)"
        ));
    }
}

/// Reads a label or split column. One that was not asked for and does not fit is left, with a note.
fn answer<T>(
    table: &mut Table,
    column: Option<usize>,
    is_asked: bool,
    read: impl Fn(&mut Table, usize) -> Result<T>,
) -> Result<Option<T>> {
    let Some(column) = column else { return Ok(None) };
    match read(table, column) {
        Err(crate::Error::Input { message, .. }) if !is_asked => {
            table.note(format!("column `{}` is not used: {message}", table.names[column]));
            Ok(None)
        }
        result => result.map(Some),
    }
}
