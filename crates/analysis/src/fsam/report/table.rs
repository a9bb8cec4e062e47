//! Results as plain named columns.

use std::path::Path;

use glassgraph_data::write::{Format, TableWriter};
use serde::Serialize;

/// A table of results.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// Its name, which is fit for a file.
    pub name: &'static str,
    /// The number of rows, which may be zero.
    pub rows: usize,
    /// Each column's name and values.
    pub columns: Vec<(&'static str, Cells)>,
}

/// One column's values.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// Text, empty where undefined.
    Text(Vec<String>),
    /// Counts and positions.
    Integers(Vec<Option<usize>>),
    /// Any other numbers.
    Numbers(Vec<Option<f64>>),
}

impl Table {
    /// Writes the table as CSV, with undefined cells empty, replacing any file that is there.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn write_csv(&self, path: &Path) -> glassgraph_data::Result<()> {
        // The writer's integers cannot be empty, so these go as text.
        let digits = |(_, cells): &(_, Cells)| match cells {
            Cells::Integers(cells) => {
                cells.iter().map(|cell| cell.map_or(String::new(), |own| own.to_string())).collect()
            }
            _ => Vec::new(),
        };
        let digits: Vec<Vec<String>> = self.columns.iter().map(digits).collect();
        let mut writer = TableWriter::new(self.rows);
        for ((name, cells), digits) in self.columns.iter().zip(&digits) {
            writer = match cells {
                Cells::Text(cells) => writer.text(name, |row| &cells[row]),
                Cells::Integers(_) => writer.text(name, |row| &digits[row]),
                Cells::Numbers(cells) => writer.doubles(name, |row| cells[row].unwrap_or(f64::NAN)),
            };
        }
        writer.write(path, Format::Csv)
    }
}

/// Builds a table with a row per item, a column at a time.
pub(super) struct Builder<T> {
    items: Vec<T>,
    pub table: Table,
}

impl<T> Builder<T> {
    pub fn new(name: &'static str, items: impl IntoIterator<Item = T>) -> Self {
        let items = Vec::from_iter(items);
        Self { table: Table { name, rows: items.len(), columns: Vec::new() }, items }
    }

    fn with<V>(
        mut self,
        name: &'static str,
        kind: fn(Vec<V>) -> Cells,
        cell: impl Fn(&T) -> V,
    ) -> Self {
        self.table.columns.push((name, kind(self.items.iter().map(cell).collect())));
        self
    }

    pub fn text(self, name: &'static str, cell: impl Fn(&T) -> String) -> Self {
        self.with(name, Cells::Text, cell)
    }

    pub fn integers(self, name: &'static str, cell: impl Fn(&T) -> usize) -> Self {
        self.counts(name, |item| Some(cell(item)))
    }

    pub fn numbers(self, name: &'static str, cell: impl Fn(&T) -> Option<f64>) -> Self {
        self.with(name, Cells::Numbers, cell)
    }

    /// Counts that may be undefined.
    pub fn counts(self, name: &'static str, cell: impl Fn(&T) -> Option<usize>) -> Self {
        self.with(name, Cells::Integers, cell)
    }

    /// An enum's variants, spelt as in the JSON.
    pub fn variants<V: Serialize>(self, name: &'static str, cell: impl Fn(&T) -> V) -> Self {
        let spell = |item: &T| Some(serde_json::to_value(cell(item)).ok()?.as_str()?.to_owned());
        self.text(name, |item| spell(item).unwrap_or_default())
    }
}
