use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DataType, DoubleType, FloatType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use rayon::prelude::*;

use super::{Cells, TableWriter};

const ROWS_PER_GROUP: usize = 1 << 18;

pub(super) fn write(table: &TableWriter, file: impl Write + Send) -> io::Result<()> {
    write_groups(table, file).map_err(|error| match error {
        ParquetError::External(cause) => {
            cause.downcast::<io::Error>().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    })
}

fn write_groups(table: &TableWriter, file: impl Write + Send) -> Result<()> {
    let fields = table.columns.iter().map(|(name, cells)| field(name, cells).map(Arc::new));
    let schema = Type::group_type_builder("schema").with_fields(fields.collect::<Result<_>>()?);
    // Scores and vectors hardly repeat, so a dictionary would only cost time.
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_dictionary_enabled(false);
    let mut writer =
        SerializedFileWriter::new(file, Arc::new(schema.build()?), Arc::new(properties.build()))?;
    for start in (0..table.rows).step_by(ROWS_PER_GROUP) {
        let mut group = writer.next_row_group()?;
        for (_, cells) in &table.columns {
            let column = group.next_column()?.expect("the schema has a field per column");
            let rows = start..table.rows.min(start + ROWS_PER_GROUP);
            match cells {
                Cells::Text(cell) => {
                    let texts: Vec<&str> = rows.into_par_iter().map(cell).collect();
                    let all = ByteArray::from(texts.concat().into_bytes());
                    let slices = texts.iter().scan(0, |end, text| {
                        *end += text.len();
                        Some(Some(all.slice(*end - text.len(), text.len())))
                    });
                    fill::<ByteArrayType>(column, slices)
                }
                Cells::Integers(cell) => fill::<Int64Type>(column, rows.map(cell).map(Some)),
                Cells::Floats(cell) => {
                    fill::<FloatType>(column, rows.map(cell).map(|x| (!x.is_nan()).then_some(x)))
                }
                Cells::Doubles(cell) => {
                    fill::<DoubleType>(column, rows.map(cell).map(|x| (!x.is_nan()).then_some(x)))
                }
            }?;
        }
        group.close()?;
    }
    writer.close().map(drop)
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
