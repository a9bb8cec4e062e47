//! What is said of a file's molecules as a whole: their labels, their split, and odd ids.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::scan::{Batch, Layout};
use crate::read::table::{Table, is_near_unique};
use crate::{ColumnUse, Dataset, Ids, Labels, Rejected, Result, Texts};

/// A label of more classes than this may really be a name.
const FEW_CLASSES: usize = 10;
/// The most ids that are remembered. They fill a table of 38 MB.
const MOST_IDS: usize = 3_500_000;

#[derive(Default)]
pub(super) struct Ledger {
    molecules: usize,
    first_rejected: Option<Rejected>,
    blank_ids: usize,
    repeats: Repeats,
    /// Each molecule's label and split, since what those are follows from all their cells.
    answers: [Texts; 2],
    lines: Vec<u32>,
}

impl Ledger {
    /// Adds the next molecules, which are the `kept` ones among `rows`.
    pub(super) fn add(&mut self, layout: &Layout, rows: &Batch, dataset: &Dataset, kept: &[usize]) {
        let roles = &layout.roles;
        let cells = |column: usize| kept.iter().map(move |&row| rows.cell(column, row));
        self.molecules += kept.len();
        if self.first_rejected.is_none() {
            self.first_rejected = dataset.reading.rejected.first().cloned();
        }
        if let (Ids::Texts(ids), Some(column)) = (&dataset.graph_ids, roles.id) {
            self.blank_ids += cells(column).filter(|id| id.is_empty()).count();
            ids.iter().for_each(|id| self.repeats.add(id, MOST_IDS));
        }
        for (all, column) in self.answers.iter_mut().zip([roles.label, roles.split]) {
            column.into_iter().flat_map(cells).for_each(|cell| all.push(cell));
        }
        if roles.label.or(roles.split).is_some() {
            self.lines.extend(kept.iter().map(|&row| rows.lines[row]));
        }
    }

    /// Says in `dataset` how the file was read, and gives it the labels and the split of all the
    /// molecules that were added.
    pub(super) fn close(self, layout: &Layout, dataset: &mut Dataset) -> Result<()> {
        let (roles, mut table) = (&layout.roles, layout.table.clone());
        if self.molecules == 0 && !table.is_in_memory {
            let Some(Rejected { line, reason, .. }) = self.first_rejected else {
                return Err(table.error("it holds no molecules"));
            };
            table.lines = vec![line as u32];
            let place = table.place(0);
            return Err(table.error(format!("no molecule in it can be read; {place}: {reason}")));
        }
        if let blank @ 1.. = self.blank_ids {
            table
                .note(format!("molecules without an id, which get their record's number: {blank}"));
        }
        self.repeats.note().into_iter().for_each(|note| table.note(note));
        (table.columns, table.lines) = (vec![Texts::default(); table.names.len()], self.lines);
        for (cells, column) in self.answers.into_iter().zip([roles.label, roles.split]) {
            if let Some(column) = column {
                table.columns[column] = cells;
            }
        }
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
        (reading.format, reading.files) = (layout.format.clone(), vec![table.path]);
        reading.notes = table.notes;
        Ok(())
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

/// Counts the ids that repeat an earlier one. Once there are too many to remember, it follows only
/// those whose hashes end in `zeros` zeros or more, and scales their count up.
#[derive(Default)]
struct Repeats {
    seen: HashSet<u64>,
    zeros: u32,
    /// By the number of zeros.
    counts: Vec<usize>,
    first: Option<String>,
}

impl Repeats {
    fn add(&mut self, id: &str, most: usize) {
        let hash = FixedState::default().hash_one(id);
        let zeros = hash.trailing_zeros();
        if zeros >= self.zeros && !self.seen.insert(hash) {
            self.counts.resize(self.counts.len().max(zeros as usize + 1), 0);
            self.counts[zeros as usize] += 1;
            self.first.get_or_insert_with(|| id.into());
        }
        if self.seen.len() > most {
            self.zeros += 1;
            self.seen.retain(|hash| hash.trailing_zeros() >= self.zeros);
        }
    }

    fn count(&self) -> usize {
        (self.counts.iter().skip(self.zeros as usize).sum::<usize>() << self.zeros).max(1)
    }

    fn note(self) -> Option<String> {
        let (count, first) = (self.count(), self.first?);
        let [about, which] = if self.zeros > 0 { ["about ", "such as"] } else { ["", "first"] };
        Some(format!(
            "molecules that repeat an earlier id, and are kept: {about}{count} ({which} `{first:.60}`)"
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_among_too_many_ids_are_estimated_in_any_order() {
        let ids = Vec::from_iter((0..50_000).chain(0..20_000).map(|id| format!("ZINC{id}")));
        let counts = [ids.clone(), ids.into_iter().rev().collect()].map(|ids| {
            let mut repeats = Repeats::default();
            ids.iter().for_each(|id| repeats.add(id, 5000));
            assert!(repeats.seen.len() <= 5000);
            repeats.count()
        });
        assert_eq!(counts[0], counts[1]);
        assert!((18_000..22_000).contains(&counts[0]), "{counts:?}");
    }
}
