use std::fs::File;
use std::io::{self, BufWriter};
use std::ops::Range;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use rayon::prelude::*;

use super::{Cells, TableWriter};
use crate::Texts;

/// A row group is held in memory until it is written, and a note on each of its columns until the
/// end. So groups are neither huge nor many.
const ROWS_PER_GROUP: usize = 1 << 18;
const CELLS_PER_GROUP: usize = 1 << 24;

/// A file, and the rows of its next group.
pub(super) struct Groups {
    writer: SerializedFileWriter<BufWriter<File>>,
    columns: Vec<Held>,
    rows: usize,
}

enum Held {
    Text(Texts),
    Integers(Vec<i64>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
}

impl Groups {
    /// For rows like those of `table`.
    pub(super) fn new(table: &TableWriter, file: BufWriter<File>) -> io::Result<Self> {
        let start = || {
            let fields = table.columns.iter().map(|(name, cells)| field(name, cells).map(Arc::new));
            let fields = fields.collect::<Result<_>>()?;
            let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
            // Scores and vectors hardly repeat, so a dictionary would only cost time.
            let properties = WriterProperties::builder()
                .set_compression(Compression::SNAPPY)
                .set_dictionary_enabled(false);
            SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))
        };
        let columns = table.columns.iter().map(|(_, cells)| Held::new(cells)).collect();
        Ok(Self { writer: start().map_err(plain)?, columns, rows: 0 })
    }

    pub(super) fn append(&mut self, table: &TableWriter) -> io::Result<()> {
        let size = CELLS_PER_GROUP.div_ceil(self.columns.len().max(1)).min(ROWS_PER_GROUP);
        let mut done = 0;
        while done < table.rows {
            let rows = done..table.rows.min(done + size - self.rows);
            let columns = self.columns.par_iter_mut().zip(&table.columns);
            columns.for_each(|(held, (_, cells))| held.extend(cells, rows.clone()));
            (done, self.rows) = (rows.end, self.rows + rows.len());
            if self.rows == size {
                self.write_group().map_err(plain)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        if self.rows > 0 {
            self.write_group().map_err(plain)?;
        }
        self.writer.close().map(drop).map_err(plain)
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.writer.next_row_group()?;
        for held in &mut self.columns {
            held.drain(group.next_column()?.expect("the schema has a field per column"))?;
        }
        self.rows = 0;
        group.close().map(drop)
    }
}

impl Held {
    fn new(cells: &Cells) -> Self {
        match cells {
            Cells::Text(_) => Self::Text(Texts::default()),
            Cells::Integers(_) => Self::Integers(Vec::new()),
            Cells::Floats(_) => Self::Floats(Vec::new()),
            Cells::Doubles(_) => Self::Doubles(Vec::new()),
        }
    }

    fn extend(&mut self, cells: &Cells, rows: Range<usize>) {
        match (self, cells) {
            (Self::Text(held), Cells::Text(cell)) => {
                let texts: Vec<&str> = rows.into_par_iter().map(cell).collect();
                texts.into_iter().for_each(|text| held.push(text));
            }
            (Self::Integers(held), Cells::Integers(cell)) => held.extend(rows.map(cell)),
            (Self::Floats(held), Cells::Floats(cell)) => held.extend(rows.map(cell)),
            (Self::Doubles(held), Cells::Doubles(cell)) => held.extend(rows.map(cell)),
            _ => panic!("a column keeps its type"),
        }
    }

    fn drain(&mut self, column: SerializedColumnWriter) -> Result<()> {
        match self {
            Self::Text(held) => {
                let texts = std::mem::take(held);
                let all = ByteArray::from(texts.as_str());
                let slices = texts.iter().scan(0, |end, text| {
                    *end += text.len();
                    Some(Some(all.slice(*end - text.len(), text.len())))
                });
                fill::<ByteArrayType>(column, slices)
            }
            Self::Integers(held) => fill::<Int64Type>(column, held.drain(..).map(Some)),
            Self::Floats(held) => {
                fill::<FloatType>(column, held.drain(..).map(|x| (!x.is_nan()).then_some(x)))
            }
            Self::Doubles(held) => {
                fill::<DoubleType>(column, held.drain(..).map(|x| (!x.is_nan()).then_some(x)))
            }
        }
    }
}

/// The system's own error, such as a full disk, if that is the cause.
fn plain(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast::<io::Error>().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}

fn field(name: &str, cells: &Cells) -> Result<Type> {
    let (physical, logical) = match cells {
        Cells::Text(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Cells::Integers(_) => (Physical::INT64, None),
        Cells::Floats(_) => (Physical::FLOAT, None),
        Cells::Doubles(_) => (Physical::DOUBLE, None),
    };
    let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
    field.with_repetition(Repetition::OPTIONAL).build()
}

fn fill<T: DataType>(
    mut column: SerializedColumnWriter,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut present = Vec::new();
    let values: Vec<T::T> =
        cells.inspect(|cell| present.push(i16::from(cell.is_some()))).flatten().collect();
    column.typed::<T>().write_batch(&values, Some(&present), None)?;
    column.close()
}
