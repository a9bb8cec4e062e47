//! Files that are written some rows at a time. Their bytes do not depend on how the rows were cut.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use npyz::{NpyWriter, WriterBuilder};

use super::{Format, TableWriter, csv, parquet};
use crate::{Error, Result};

/// A table's file. It is made, in place of any that is there, once rows are first appended.
pub struct TableFile {
    path: PathBuf,
    format: Format,
    open: Option<Open>,
}

enum Open {
    Csv(BufWriter<File>),
    Parquet(Box<parquet::Groups>),
}

impl TableFile {
    /// Touches no file yet.
    pub fn new(path: PathBuf, format: Format) -> Self {
        Self { path, format, open: None }
    }

    /// Adds rows, which must have the columns of the first.
    pub fn append(&mut self, table: &TableWriter) -> Result<()> {
        let start = || -> io::Result<Open> {
            let mut file = create(&self.path)?;
            Ok(match self.format {
                Format::Csv => csv::header(table, &mut file).map(|()| Open::Csv(file))?,
                Format::Parquet => Open::Parquet(parquet::Groups::new(table, file)?.into()),
            })
        };
        let open = self.open.take().map_or_else(start, Ok).map_err(writing(&self.path))?;
        let written = match self.open.insert(open) {
            Open::Csv(file) => csv::rows(table, file),
            Open::Parquet(groups) => groups.append(table),
        };
        written.map_err(writing(&self.path))
    }

    /// Completes the file.
    pub fn finish(self) -> Result<()> {
        let written = self.open.map_or(Ok(()), |open| match open {
            Open::Csv(mut file) => file.flush(),
            Open::Parquet(groups) => groups.finish(),
        });
        written.map_err(writing(&self.path))
    }
}

/// A float32 `.npy` file.
pub struct MatrixFile {
    path: PathBuf,
    array: NpyWriter<f32, BufWriter<File>>,
}

impl MatrixFile {
    /// Starts a matrix of this many rows and columns.
    pub fn create(path: PathBuf, shape: [usize; 2]) -> Result<Self> {
        let options = npyz::WriteOptions::new().default_dtype().shape(&shape.map(|n| n as u64));
        let array = create(&path).and_then(|file| options.writer(file).begin_nd());
        Ok(Self { array: array.map_err(writing(&path))?, path })
    }

    /// Adds rows, one after another.
    pub fn append(&mut self, values: &[f32]) -> Result<()> {
        self.array.extend(values.iter().copied()).map_err(writing(&self.path))
    }

    /// Completes the file. It is an error if it did not get all its rows.
    pub fn finish(self) -> Result<()> {
        self.array.finish().map_err(writing(&self.path))
    }
}

fn create(path: &Path) -> io::Result<BufWriter<File>> {
    Ok(BufWriter::with_capacity(1 << 18, File::create(path)?))
}

fn writing(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::System { action: format!("writing {}", path.display()), cause }
}
