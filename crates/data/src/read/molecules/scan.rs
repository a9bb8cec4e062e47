//! A file's records in batches, and what their columns turn out to be.

use std::ops::Range;

use super::columns::{Roles, SAMPLE_CELLS};
use crate::read::Choices;
use crate::read::table::{Table, is_fraction, whole_numbers, without_point};
use crate::{Result, Texts};

/// One pass over a file of molecules.
pub(crate) trait Scan: Send {
    /// The next records, until the end.
    fn next(&mut self) -> Result<Option<Batch>>;

    /// After the end: the layout that follows from all the `rows`, or from their [`Digest`]. The
    /// rows are given back.
    fn finish(self: Box<Self>, rows: Batch, trained: &Choices) -> Result<(Layout, Batch)>;
}

/// Consecutive records.
#[derive(Default)]
pub(crate) struct Batch {
    /// A later batch may have more columns. One that is never used may have no cells.
    pub(super) columns: Vec<Texts>,
    /// Where each record starts.
    pub(super) lines: Vec<u32>,
    /// In an SDF file, each record's molfile.
    pub(super) molfiles: Texts,
}

impl Batch {
    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    /// It is blank in a column that has not come up yet.
    pub(super) fn cell(&self, column: usize, row: usize) -> &str {
        self.columns
            .get(column)
            .filter(|cells| row < cells.len())
            .map_or("", |cells| cells.get(row))
    }

    /// Adds the `later` records, without their molfiles.
    pub(super) fn append(&mut self, later: &Self) {
        self.columns.resize_with(later.columns.len().max(self.columns.len()), Texts::default);
        for (all, more) in self.columns.iter_mut().zip(&later.columns) {
            if !more.is_empty() {
                (all.len()..self.lines.len()).for_each(|_| all.push(""));
                all.append(more);
            }
        }
        self.lines.extend(&later.lines);
    }

    pub(super) fn part(&self, rows: Range<usize>) -> Self {
        let part = |all: &Texts| {
            rows.clone().filter(|_| !all.is_empty()).map(|row| all.get(row)).collect::<Texts>()
        };
        let columns = self.columns.iter().map(part).collect();
        Self { columns, molfiles: part(&self.molfiles), lines: self.lines[rows.clone()].into() }
    }
}

/// What a file's columns are.
pub(crate) struct Layout {
    /// It has no rows.
    pub(super) table: Table,
    pub(super) roles: Roles,
    pub(super) format: String,
    /// Whether ids such as `7.0` are read [`without_point`].
    pub(super) drops_points: bool,
}

impl Layout {
    /// Also takes the rows back from `table`.
    pub(super) fn new(mut table: Table, roles: Roles, format: String) -> (Self, Batch) {
        let drops_points = roles.id.is_some_and(|id| whole_numbers(&table.columns[id]).is_some());
        if drops_points {
            table.note_points();
        }
        let (columns, lines) =
            (std::mem::take(&mut table.columns), std::mem::take(&mut table.lines));
        let rows = Batch { columns, lines, molfiles: Texts::default() };
        (Self { table, roles, format, drops_points }, rows)
    }
}

/// Gives `table` these rows, and a column for each of its names.
pub(super) fn fill(table: &mut Table, rows: Batch) {
    (table.columns, table.lines) = (rows.columns, rows.lines);
    table.columns.resize_with(table.names.len().max(table.columns.len()), Texts::default);
}

/// All that a [`Layout`] asks of a column past its first cells is whether it has one like these.
const TELLING: [fn(&str) -> bool; 3] =
    [|cell| !cell.is_empty(), |cell| without_point(cell).is_some(), is_fraction];

/// A few cells that lead to the same [`Layout`] as all would: the first rows, and after them, in
/// each column, the first cell of each [`TELLING`] kind.
#[derive(Default)]
pub(super) struct Digest {
    pub(super) rows: Batch,
    is_found: Vec<[bool; TELLING.len()]>,
}

impl Digest {
    pub(super) fn add(&mut self, batch: &Batch) {
        if self.rows.len() < SAMPLE_CELLS {
            return self.rows.append(batch);
        }
        let (columns, width) = (&mut self.rows.columns, batch.columns.len());
        columns.resize_with(width.max(columns.len()), Texts::default);
        self.is_found.resize(columns.len(), Default::default());
        for ((kept, cells), found) in columns.iter_mut().zip(&batch.columns).zip(&mut self.is_found)
        {
            if !cells.is_empty() {
                (kept.len()..SAMPLE_CELLS).for_each(|_| kept.push(""));
            }
            for (is_telling, is_found) in TELLING.iter().zip(found).filter(|own| !*own.1) {
                if let Some(cell) = cells.iter().find(|cell| is_telling(cell)) {
                    kept.push(cell);
                    *is_found = true;
                }
            }
        }
    }
}
