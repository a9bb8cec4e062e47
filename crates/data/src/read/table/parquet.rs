//! Parquet files. A column of lists, such as a vector per node, becomes `name_0`, `name_1`, ….

use std::fs::File;
use std::path::Path;

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::rows::clean;
use super::spell::{float, show, time};
use super::{MAX_ROWS, Table, check_gaps};
use crate::read::source::{Failure, guarded, unpacked_limit};
use crate::{Result, Texts};

const BATCH_ROWS: usize = 1 << 14;
/// The memory that a cell takes besides its text.
const CELL_BYTES: u64 = 8;
const TOO_LARGE: &str = "it unpacks to more than the limit for its size; export it as CSV";
const NANOS_PER_DAY: i128 = 86_400_000_000_000;

pub(super) fn read(path: &Path) -> Result<Table> {
    guarded(path, "Parquet file", || {
        let file = SerializedFileReader::new(File::open(path)?)?;
        let mut budget = unpacked_limit(path.metadata()?.len());
        let (groups, schema) =
            (file.metadata().row_groups(), file.metadata().file_metadata().schema_descr());
        let total = |sizes: &mut dyn Iterator<Item = i64>| {
            sizes.map(i64::cast_unsigned).fold(0, u64::saturating_add)
        };
        let rows = total(&mut groups.iter().map(|group| group.num_rows()));
        let chunks = || groups.iter().flat_map(|group| group.columns());
        let cells = total(&mut chunks().map(|chunk| chunk.num_values())).max(rows);
        let bytes = total(&mut chunks().map(|chunk| chunk.uncompressed_size()));
        if bytes.max(cells.saturating_mul(CELL_BYTES)) > budget {
            return Err(TOO_LARGE.into());
        }
        if rows > MAX_ROWS as u64 {
            return Err(format!("it has over {MAX_ROWS} rows, the limit").into());
        }

        let mut table = Table { path: path.to_owned(), format: "Parquet", ..Table::default() };
        for (index, column) in schema.columns().iter().enumerate() {
            let is_list = column.max_rep_level() > 0;
            let name =
                if is_list { column.path().parts()[0].clone() } else { column.path().string() };
            if column.max_rep_level() > 1 || is_list && column.path().parts().len() > 3 {
                table.note(format!("skipped the nested column `{}`", column.path().string()));
                continue;
            }
            let mut cells =
                Cells { column, budget: &mut budget, rows: 0, filled: 0, places: Vec::new() };
            for group in 0..groups.len() {
                cells.read_group(file.get_row_group(group)?.get_column_reader(index)?)?;
            }
            if cells.rows as u64 != rows {
                return Err(format!("`{name}` has {} values for {rows} rows", cells.rows).into());
            }
            cells.places.resize_with(cells.places.len().max(1), Texts::default);
            for (at, mut texts) in cells.places.into_iter().enumerate() {
                (texts.len()..cells.rows).for_each(|_| texts.push(""));
                table.names.push(if is_list {
                    format!("{name}_{at}")
                } else {
                    clean(&name).to_owned()
                });
                table.columns.push(texts);
            }
        }
        if table.columns.is_empty() {
            return Err("it has no columns of plain values".into());
        }
        table.lines = (1..=rows as u32).collect();
        Ok(table)
    })
}

/// One leaf column's text.
struct Cells<'a> {
    column: &'a ColumnDescPtr,
    /// The bytes that the table may still take.
    budget: &'a mut u64,
    rows: usize,
    filled: usize,
    /// The cells at each place of a list, or just the one. They may lag behind `rows`.
    places: Vec<Texts>,
}

impl Cells<'_> {
    fn read_group(&mut self, reader: ColumnReader) -> Result<(), Failure> {
        let column = self.column;
        let unsigned =
            matches!(column.converted_type(), ConvertedType::UINT_32 | ConvertedType::UINT_64);
        let bytes =
            |bytes: &[u8], out: &mut String| match (column.converted_type(), str::from_utf8(bytes))
            {
                (ConvertedType::DECIMAL, _) if (1..=16).contains(&bytes.len()) => {
                    let sign = i128::from(bytes[0].cast_signed() >> 7);
                    integer(
                        column,
                        bytes.iter().fold(sign, |all, &byte| all << 8 | i128::from(byte)),
                        out,
                    );
                }
                (_, Ok(text)) if column.logical_type_ref() != Some(&LogicalType::Uuid) => {
                    out.push_str(text)
                }
                _ => bytes.iter().enumerate().for_each(|(at, byte)| {
                    let hyphen =
                        if bytes.len() == 16 && [4, 6, 8, 10].contains(&at) { "-" } else { "" };
                    show(format_args!("{hyphen}{byte:02x}"), out);
                }),
            };
        match reader {
            ColumnReader::BoolColumnReader(reader) => {
                self.read(reader, |&flag, out| out.push_str(if flag { "True" } else { "False" }))
            }
            ColumnReader::Int32ColumnReader(reader) => self.read(reader, |&x, out| {
                integer(column, if unsigned { x.cast_unsigned().into() } else { x.into() }, out);
            }),
            ColumnReader::Int64ColumnReader(reader) => self.read(reader, |&x, out| {
                integer(column, if unsigned { x.cast_unsigned().into() } else { x.into() }, out);
            }),
            ColumnReader::Int96ColumnReader(reader) => {
                self.read(reader, |x, out| time(i128::from(x.to_micros()) * 1000, out))
            }
            ColumnReader::FloatColumnReader(reader) => self.read(reader, |&x, out| float(x, out)),
            ColumnReader::DoubleColumnReader(reader) => self.read(reader, |&x, out| float(x, out)),
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.read(reader, |x, out| bytes(x.data(), out))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => self.read(reader, |x, out| {
                let is_half = column.logical_type_ref() == Some(&LogicalType::Float16);
                match is_half.then(|| Field::convert_byte_array(column, (**x).clone())) {
                    Some(Ok(Field::Float16(half))) => float(half.to_f32(), out),
                    _ => bytes(x.data(), out),
                }
            }),
        }
    }

    fn read<T: DataType>(
        &mut self,
        mut reader: ColumnReaderImpl<T>,
        format: impl Fn(&T::T, &mut String),
    ) -> Result<(), Failure> {
        let (mut defined, mut repeated, mut values, mut text) =
            (Vec::new(), Vec::new(), Vec::new(), String::new());
        loop {
            defined.clear();
            repeated.clear();
            values.clear();
            let (_, _, levels) = reader.read_records(
                BATCH_ROWS,
                Some(&mut defined),
                Some(&mut repeated),
                &mut values,
            )?;
            if levels == 0 {
                return Ok(());
            }
            let (mut values, mut place) = (values.iter(), 0);
            for level in 0..levels {
                let starts_row =
                    self.rows == 0 || repeated.get(level).is_none_or(|&depth| depth == 0);
                (self.rows, place) =
                    if starts_row { (self.rows + 1, 0) } else { (self.rows, place + 1) };
                text.clear();
                if defined.get(level).is_none_or(|&depth| depth == self.column.max_def_level()) {
                    format(values.next().ok_or("a value is missing")?, &mut text);
                }
                *self.budget =
                    self.budget.checked_sub(text.len() as u64 + CELL_BYTES).ok_or(TOO_LARGE)?;
                self.filled += 1;
                self.places.resize_with(self.places.len().max(place + 1), Texts::default);
                check_gaps(self.places.len() * self.rows, self.filled)?;
                let cells = &mut self.places[place];
                (cells.len() + 1..self.rows).for_each(|_| cells.push(""));
                cells.push(clean(&text));
            }
        }
    }
}

fn integer(column: &ColumnDescPtr, value: i128, out: &mut String) {
    match (column.converted_type(), column.logical_type_ref()) {
        (ConvertedType::DATE, _) => time(value * NANOS_PER_DAY, out),
        (ConvertedType::TIMESTAMP_MILLIS, _) => time(value * 1_000_000, out),
        (ConvertedType::TIMESTAMP_MICROS, _) => time(value * 1000, out),
        (_, Some(LogicalType::Timestamp(stamp))) if stamp.unit == TimeUnit::NANOS => {
            time(value, out)
        }
        (ConvertedType::DECIMAL, _) if column.type_scale() > 0 => {
            show(format_args!("{value}e-{}", column.type_scale()), out)
        }
        _ => out.push_str(itoa::Buffer::new().format(value)),
    }
}
