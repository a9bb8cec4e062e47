//! A table of text, whatever file it came from.
//!
//! Every cell is text until its use is known, so an id is never mistaken for a number, and the
//! same table gives the same result in every container.

mod answers;
mod delimited;
mod dictionary;
mod head;
pub(crate) mod names;
mod numbers;
mod parquet;
mod rows;
pub(crate) mod spell;
mod times;
mod units;
mod values;
mod xlsx;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

pub(crate) use self::answers::part;
pub(crate) use self::dictionary::{ABSENT, Dictionary};
pub(crate) use self::head::Header;
use self::numbers::Decimal;
pub(crate) use self::numbers::{flag, has_fractions, is_fraction, whole_numbers, without_point};
pub(crate) use self::rows::clean;
use self::rows::{Rows, Tally};
pub(crate) use self::values::{Inferred, is_near_unique};
use super::source::extension;
use crate::column::{listed, name_key};
use crate::{Error, ReadOptions, Result, Texts};

/// Rows are numbered in 32 bits, with room for two nodes to each edge.
pub(crate) const MAX_ROWS: usize = i32::MAX as usize;

/// Named columns of trimmed text, all of one length.
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub(crate) path: PathBuf,
    /// `CSV`, `Parquet` and so on.
    pub(crate) format: &'static str,
    /// Distinct, and not empty. Without a header they are `1`, `2`, ….
    pub(crate) names: Vec<String>,
    pub(crate) columns: Vec<Texts>,
    /// Where each row starts, from 1: its line in a text file, or else its row.
    pub(crate) lines: Vec<u32>,
    pub(crate) header: Header,
    /// Where the header is, likewise.
    pub(crate) header_line: u32,
    /// Whether `lines` counts lines of text.
    pub(crate) is_text: bool,
    /// Whether it came from a program, which counts rows from 0.
    pub(crate) is_in_memory: bool,
    /// For each column, whether that program declared it to be of categories.
    pub(crate) categorical: Vec<bool>,
    /// The comment lines above the data.
    pub(crate) comments: Vec<String>,
    /// The workbook's other sheets.
    pub(crate) sheets: Vec<String>,
    /// What was skipped or padded, a sentence each, for [`Reading::notes`](crate::Reading::notes).
    pub(crate) notes: Vec<String>,
    /// The decimal mark that the file as a whole suggests.
    pub(crate) decimal: Option<Decimal>,
    /// Whether some cell can only be a number with a decimal comma.
    pub(crate) shows_decimal_comma: bool,
}

/// A table of which the header and the first rows have been read.
pub(crate) struct Opened {
    pub(crate) head: Table,
    tally: Tally,
    rest: Option<Box<dyn Rest>>,
}

/// The rows that follow a table's first.
trait Rest: Send {
    /// Nothing at the end of the file.
    fn next_batches(&mut self) -> Result<Vec<Rows>>;
}

impl From<Table> for Opened {
    fn from(head: Table) -> Self {
        Self { head, tally: Tally::default(), rest: None }
    }
}

impl Opened {
    /// Starts on a file. In a workbook, a sheet with one of the names in `sheets` is preferred.
    pub(crate) fn new(path: &Path, options: &ReadOptions, sheets: &[&str]) -> Result<Self> {
        let opened = match extension(path).as_str() {
            "parquet" | "pq" => parquet::open(path)?,
            "xlsx" | "xlsm" => xlsx::open(path, options, sheets)?,
            _ => delimited::open(path, options)?,
        };
        opened.head.check_names()?;
        Ok(opened)
    }

    /// Gives up the next batches of rows, as columns and lines, first those of the head. Nothing is
    /// left at the end of the file.
    pub(crate) fn take_rows(&mut self) -> Result<Vec<(Vec<Texts>, Vec<u32>)>> {
        let Self { head, tally, rest } = self;
        if !head.lines.is_empty() {
            let columns = head.columns.iter_mut().map(std::mem::take).collect();
            return Ok(vec![(columns, std::mem::take(&mut head.lines))]);
        }
        let batches = rest.as_mut().map_or(Ok(Vec::new()), |rest| rest.next_batches())?;
        let take = |rows: Rows| {
            tally.add(rows.tally);
            (rows.columns, rows.lines)
        };
        Ok(batches.into_iter().map(take).collect())
    }

    /// Reads the remaining rows.
    pub(crate) fn finish(self) -> Result<Table> {
        self.finish_with(|_| {})
    }

    /// Shows each batch of rows to `take`, in order. It may empty columns that it has used up,
    /// so that their text is never in memory all at once.
    pub(crate) fn finish_with(self, mut take: impl FnMut(&mut [Texts]) + Send) -> Result<Table> {
        let Self { head: mut table, mut tally, mut rest } = self;
        let mut next = || rest.as_mut().map_or(Ok(Vec::new()), |rest| rest.next_batches());
        let mut batches = rayon::join(&mut next, || take(&mut table.columns)).0?;
        while !batches.is_empty() {
            let store = || {
                for Rows { mut columns, lines, tally: more } in batches {
                    take(&mut columns);
                    table.columns.iter_mut().zip(&columns).for_each(|(all, more)| all.append(more));
                    table.lines.extend(lines);
                    tally.add(more);
                }
            };
            // Reading and storing each have a part for one thread alone, so they overlap.
            batches = rayon::join(&mut next, store).0?;
            if table.len() > MAX_ROWS {
                return Err(table.error(format!("it has over {MAX_ROWS} rows, the limit")));
            }
        }
        tally.notes().for_each(|note| table.note(note));
        Ok(table)
    }
}

impl Table {
    /// Whether a file's name is that of a table.
    pub(crate) fn is_named_like_one(path: &Path) -> bool {
        let known = "csv tsv tab psv txt dat edges edgelist el ncol parquet pq xlsx xlsm";
        known.split(' ').any(|known| known == extension(path))
    }

    pub(crate) fn check_names(&self) -> Result<()> {
        let mut seen = HashSet::new();
        match self.names.iter().find(|name| !seen.insert(*name)) {
            Some(name) => Err(self.error(format!("two columns are named `{name}`; rename one"))),
            None => Ok(()),
        }
    }

    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.lines.len()
    }

    /// The column that `option` (such as `--id`) names, or else the first of the `usual` ones
    /// that is there. Case, spaces, underscores and hyphens are ignored.
    pub(crate) fn find(
        &self,
        option: &str,
        given: Option<&str>,
        usual: &[&str],
    ) -> Result<Option<usize>> {
        let Some(name) = given else {
            return Ok(usual.iter().find_map(|name| self.position(name)));
        };
        self.position(name).map(Some).ok_or_else(|| {
            self.error(format!("{option} names `{name}`, but its columns are {}", self.listed()))
        })
    }

    /// The column of exactly this name, or else the first that is spelt loosely like it.
    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        let key = name_key(name);
        let exact = self.names.iter().position(|other| other == name);
        exact.or_else(|| self.names.iter().position(|other| name_key(other) == key))
    }

    /// [`Table::position`] for many names.
    pub(crate) fn positions<'a>(
        &self,
        names: impl IntoIterator<Item = &'a String>,
    ) -> Vec<Option<usize>> {
        let columns = || self.names.iter().enumerate().rev();
        let exact: HashMap<&String, usize> = columns().map(|(at, name)| (name, at)).collect();
        let loose: HashMap<String, usize> =
            columns().map(|(at, name)| (name_key(name), at)).collect();
        names
            .into_iter()
            .map(|name| exact.get(name).or_else(|| loose.get(&name_key(name))).copied())
            .collect()
    }

    /// The columns' names, for a message.
    pub(crate) fn listed(&self) -> String {
        listed(self.names.iter().map(String::as_str))
    }

    /// Keeps these rows, in this order. Columns that were emptied stay so.
    pub(crate) fn select(&mut self, rows: &[u32]) {
        for column in self.columns.iter_mut().filter(|column| !column.is_empty()) {
            *column = rows.iter().map(|&row| column.get(row as usize)).collect();
        }
        self.lines = rows.iter().map(|&row| self.lines[row as usize]).collect();
    }

    /// Makes a first row of what was taken for the header.
    pub(crate) fn demote_header(&mut self) {
        for (at, (name, column)) in self.names.iter_mut().zip(&mut self.columns).enumerate() {
            *column = std::iter::once(name.as_str()).chain(column.iter()).collect();
            *name = (at + 1).to_string();
        }
        self.lines.insert(0, self.header_line.max(1));
        self.header = Header::Absent;
    }

    /// Reads a column of ids as [`whole_numbers`].
    pub(crate) fn drop_points(&mut self, column: usize) {
        if let Some(whole) = whole_numbers(&self.columns[column]) {
            self.columns[column] = whole;
            self.note_points();
        }
    }

    pub(crate) fn note_points(&mut self) {
        self.note(
            "ids that end in `.0`, as pandas writes integers beside a gap, are read without it",
        );
    }

    /// Such as `line 7`.
    pub(crate) fn place(&self, row: usize) -> String {
        format!("{} {}", if self.is_text { "line" } else { "row" }, self.lines[row])
    }

    pub(crate) fn note(&mut self, note: impl Display) {
        let file = self.path.file_name().unwrap_or_default().display();
        self.notes.push(format!("{file}: {note}."));
    }

    pub(crate) fn error(&self, message: impl Display) -> Error {
        Error::input(&self.path, message)
    }

    /// An error that quotes a cell. `problem` goes on from its value, as in `is not a number`.
    pub(crate) fn cell_error(&self, column: usize, row: usize, problem: impl Display) -> Error {
        let (name, cell) = (&self.names[column], self.columns[column].get(row));
        self.error(format!("{}: `{cell:.60}` in column `{name}` {problem}", self.place(row)))
    }
}

/// Refuses a table so ragged that filling its gaps would take far more memory than its file.
pub(crate) fn check_gaps(gaps: usize, filled: usize) -> Result<(), String> {
    const ALLOWANCE: usize = 1 << 24;
    const PER_VALUE: usize = 100;
    if gaps > ALLOWANCE.max(filled.saturating_mul(PER_VALUE)) {
        return Err(format!("its rows leave out over {PER_VALUE} cells for each value, the limit"));
    }
    Ok(())
}
