//! Typed columns as a table of text, spelt as the same columns of a Parquet file are.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::read::table::{MAX_ROWS, Table, clean, spell};
use crate::{Error, Result, Texts};

const ROWS_PER_TASK: usize = 1 << 16;

/// A table in memory.
#[derive(Clone, Debug)]
pub struct Frame {
    /// What messages call it.
    pub name: String,
    /// Its columns, each with its name.
    pub columns: Vec<(String, Cells)>,
}

/// One column's values.
#[derive(Clone, Debug)]
pub enum Cells {
    /// Text; an empty one is missing.
    Text(Texts),
    /// Likewise, but categories even if they look like numbers.
    Categories(Texts),
    /// Whole numbers.
    Integers(Vec<i64>),
    /// Numbers; NaN is missing.
    Floats(Vec<f32>),
    /// Numbers; NaN is missing.
    Doubles(Vec<f64>),
    /// Microseconds since 1970; [`i64::MIN`] is missing.
    Times(Vec<i64>),
}

impl Frame {
    /// The length of its first column.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |(_, cells)| match cells {
            Cells::Text(all) | Cells::Categories(all) => all.len(),
            Cells::Integers(all) | Cells::Times(all) => all.len(),
            Cells::Floats(all) => all.len(),
            Cells::Doubles(all) => all.len(),
        })
    }

    pub(super) fn path(&self) -> PathBuf {
        self.name.as_str().into()
    }

    pub(super) fn into_table(self) -> Result<Table> {
        let path = self.path();
        let categorical =
            self.columns.iter().map(|own| matches!(own.1, Cells::Categories(_))).collect();
        let (names, columns): (Vec<_>, Vec<_>) = (self.columns.into_par_iter())
            .map(|(name, cells)| (clean(&name).to_owned(), cells.into_texts()))
            .unzip();
        let rows = columns.first().ok_or_else(|| Error::input(&path, "it has no columns"))?.len();
        if rows > MAX_ROWS || columns.iter().any(|column| column.len() != rows) {
            let problem = format!("its columns must be equally long, with at most {MAX_ROWS} rows");
            return Err(Error::input(path, problem));
        }
        let (format, lines) = ("a table in memory", (0..rows as u32).collect());
        let table = Table { path, format, names, columns, lines, ..Table::default() };
        table.check_names()?;
        Ok(Table { is_in_memory: true, categorical, ..table })
    }
}

impl Cells {
    fn into_texts(self) -> Texts {
        match self {
            Self::Text(all) | Self::Categories(all)
                if all.iter().all(|cell| clean(cell).len() == cell.len()) =>
            {
                all
            }
            Self::Text(all) | Self::Categories(all) => all.iter().map(clean).collect(),
            Self::Integers(all) => {
                spelt(&all, |x, out| out.push_str(itoa::Buffer::new().format(x)))
            }
            Self::Floats(all) => spelt(&all, spell::float),
            Self::Doubles(all) => spelt(&all, spell::float),
            Self::Times(all) => spelt(&all, |micros, out| {
                if micros != i64::MIN {
                    spell::time(i128::from(micros) * 1000, out);
                }
            }),
        }
    }
}

fn spelt<T: Copy + Sync>(values: &[T], spell: impl Fn(T, &mut String) + Sync) -> Texts {
    let part = |values: &[T]| {
        let (mut texts, mut cell) = (Texts::default(), String::new());
        for &value in values {
            cell.clear();
            spell(value, &mut cell);
            texts.push(&cell);
        }
        texts
    };
    let mut all = Texts::default();
    let parts: Vec<Texts> = values.par_chunks(ROWS_PER_TASK).map(part).collect();
    parts.into_iter().for_each(|part| all.append(&part));
    all
}
