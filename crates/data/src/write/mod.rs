//! Result tables, as CSV or Parquet, and matrices for NumPy.
//!
//! ```no_run
//! # use glassgraph_data::{Ids, write::{Format, TableWriter}};
//! let (ids, vectors) = (Ids::From(0), vec![0.5; 3 * 64]);
//! let table = TableWriter::new(3).ids("id", &ids).matrix("z", &vectors, 64);
//! table.write("embeddings.csv".as_ref(), Format::Csv)?;
//! # Ok::<(), glassgraph_data::Error>(())
//! ```

mod csv;
mod files;
mod parquet;

use std::path::Path;

use serde::{Deserialize, Serialize};

pub use self::csv::unescape;
pub use self::files::{MatrixFile, TableFile};
use crate::{Id, Ids, Result};

/// The file format of a result table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Comma-separated text, with formulas escaped; see [`unescape`].
    #[default]
    Csv,
    /// Parquet, with text exactly as given.
    Parquet,
}

impl Format {
    /// The usual extension, without its dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Parquet => "parquet",
        }
    }
}

type ByRow<'a, T> = Box<dyn Fn(usize) -> T + Sync + 'a>;

enum Cells<'a> {
    Text(ByRow<'a, &'a str>),
    Integers(ByRow<'a, i64>),
    Floats(ByRow<'a, f32>),
    Doubles(ByRow<'a, f64>),
}

/// Named columns that borrow their values, ready to be written. NaN is written as empty or null.
pub struct TableWriter<'a> {
    rows: usize,
    columns: Vec<(String, Cells<'a>)>,
}

impl<'a> TableWriter<'a> {
    /// A table of `rows` rows and no columns yet.
    pub fn new(rows: usize) -> Self {
        Self { rows, columns: Vec::new() }
    }

    fn with(mut self, name: &str, cells: Cells<'a>) -> Self {
        self.columns.push((name.to_owned(), cells));
        self
    }

    /// Adds a column with each row's own id.
    pub fn ids(self, name: &str, ids: &'a Ids) -> Self {
        self.ids_at(name, ids, |row| row)
    }

    /// Adds a column with the id at `index(row)`, such as that of an edge's source.
    pub fn ids_at(
        self,
        name: &str,
        ids: &'a Ids,
        index: impl Fn(usize) -> usize + Sync + 'a,
    ) -> Self {
        if let Ids::Texts(texts) = ids {
            return self.text(name, move |row| texts.get(index(row)));
        }
        self.integers(name, move |row| match ids.get(index(row)) {
            Id::Number(number) => number as i64,
            Id::Text(_) => unreachable!("only `Ids::Texts` holds text"),
        })
    }

    /// Adds a column of text.
    pub fn text(self, name: &str, cell: impl Fn(usize) -> &'a str + Sync + 'a) -> Self {
        self.with(name, Cells::Text(Box::new(cell)))
    }

    /// Adds a column of integers.
    pub fn integers(self, name: &str, cell: impl Fn(usize) -> i64 + Sync + 'a) -> Self {
        self.with(name, Cells::Integers(Box::new(cell)))
    }

    /// Adds a column of 32-bit floats.
    pub fn floats(self, name: &str, cell: impl Fn(usize) -> f32 + Sync + 'a) -> Self {
        self.with(name, Cells::Floats(Box::new(cell)))
    }

    /// Adds a column of 64-bit floats.
    pub fn doubles(self, name: &str, cell: impl Fn(usize) -> f64 + Sync + 'a) -> Self {
        self.with(name, Cells::Doubles(Box::new(cell)))
    }

    /// Adds the columns of a row-major matrix, named `{prefix}0`, `{prefix}1` and so on.
    ///
    /// # Panics
    /// If `values` is not `rows × width` long.
    pub fn matrix(self, prefix: &str, values: &'a [f32], width: usize) -> Self {
        assert_eq!(values.len(), self.rows * width);
        (0..width).fold(self, |table, column| {
            table.floats(&format!("{prefix}{column}"), move |row| values[row * width + column])
        })
    }

    /// Writes the table to a file, replacing any that is there.
    pub fn write(&self, path: &Path, format: Format) -> Result<()> {
        let mut file = TableFile::new(path.into(), format);
        file.append(self)?;
        file.finish()
    }
}

/// Writes a row-major matrix as a float32 `.npy` file.
///
/// # Panics
/// If `values` is not a whole number of rows.
pub fn npy(path: &Path, values: &[f32], width: usize) -> Result<()> {
    assert!(values.len().is_multiple_of(width));
    let rows = values.len().checked_div(width).unwrap_or(0);
    let mut file = MatrixFile::create(path.into(), [rows, width])?;
    file.append(values)?;
    file.finish()
}
