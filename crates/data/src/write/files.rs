//! Files that are written some rows at a time. Their bytes do not depend on how the rows were cut.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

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

/// A float32 `.npy` file. The writer of `npyz` cannot move between threads.
pub struct MatrixFile {
    path: PathBuf,
    file: BufWriter<File>,
    /// The values that it still lacks.
    left: usize,
}

impl MatrixFile {
    /// Starts a matrix of this many rows and columns.
    pub fn create(path: PathBuf, [rows, width]: [usize; 2]) -> Result<Self> {
        let order = if cfg!(target_endian = "little") { '<' } else { '>' };
        let form = format!(
            "{{'descr': '{order}f4', 'fortran_order': False, 'shape': ({rows}, {width}), }}"
        );
        // Version 1.0, and a header of 118 bytes, so that the values start at 128.
        let header = [b"\x93NUMPY\x01\0\x76\0", format!("{form:117}\n").as_bytes()].concat();
        let mut file = create(&path).map_err(writing(&path))?;
        file.write_all(&header).map_err(writing(&path))?;
        Ok(Self { path, file, left: rows * width })
    }

    /// Adds rows, one after another.
    pub fn append(&mut self, values: &[f32]) -> Result<()> {
        self.left = self.left.wrapping_sub(values.len());
        self.file.write_all(bytemuck::cast_slice(values)).map_err(writing(&self.path))
    }

    /// Completes the file. It is an error if it did not get just its rows.
    pub fn finish(mut self) -> Result<()> {
        let misshapen = Err(io::Error::other("its rows are not as many as its header says"));
        if self.left == 0 { self.file.flush() } else { misshapen }.map_err(writing(&self.path))
    }
}

fn create(path: &Path) -> io::Result<BufWriter<File>> {
    Ok(BufWriter::with_capacity(1 << 18, File::create(path)?))
}

fn writing(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::System { action: format!("writing {}", path.display()), cause }
}
