//! Parquet files. A column of lists, such as a vector per node, becomes `name_0`, `name_1`, ….

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;
use rayon::prelude::*;

use super::rows::{Rows, Tally, clean};
use super::spell::{float, show, time};
use super::{MAX_ROWS, Opened, Table, check_gaps};
use crate::read::source::{Failure, explain, guarded, unpacked_limit};
use crate::{Result, Texts};

const WHAT: &str = "Parquet file";
const BATCH_ROWS: usize = 1 << 14;
/// The memory that a cell takes besides its text.
const CELL_BYTES: u64 = 8;
const TOO_LARGE: &str = "it unpacks to more than the limit for its size; export it as CSV";
const NANOS_PER_DAY: i128 = 86_400_000_000_000;

pub(super) fn open(path: &Path) -> Result<Opened> {
    guarded(path, WHAT, || {
        let file = SerializedFileReader::new(Reopened(path.into(), File::open(path)?.len()))?;
        let budget = unpacked_limit(path.metadata()?.len());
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

        let mut head = Table { path: path.to_owned(), format: "Parquet", ..Table::default() };
        let mut leaves = Vec::new();
        for (index, column) in schema.columns().iter().enumerate() {
            if column.max_rep_level() > 1 || is_list(column) && column.path().parts().len() > 3 {
                head.note(format!("skipped the nested column `{}`", column.path().string()));
            } else {
                leaves.push((index, column.clone()));
            }
        }
        if leaves.is_empty() {
            return Err("it has no columns of plain values".into());
        }
        let (path, budget, rows) = (path.to_owned(), AtomicU64::new(budget), rows as usize);
        let mut rest =
            Rest { path, file, leaves, readers: Vec::new(), group: 0, budget, rows, done: 0 };
        let (places, lines) = rest.read()?;
        for ((_, column), places) in rest.leaves.iter().zip(places) {
            let name = name(column);
            head.names.extend((0..places.len()).map(|at| {
                if is_list(column) { format!("{name}_{at}") } else { clean(&name).to_owned() }
            }));
            head.columns.extend(places);
        }
        let head = Table { lines, ..head };
        Ok(Opened { head, tally: Tally::default(), rest: Some(Box::new(rest)) })
    })
}

/// A file and its length. The clones of a `File` share one position, which columns that are read
/// side by side would move under each other.
struct Reopened(PathBuf, u64);

impl Length for Reopened {
    fn len(&self) -> u64 {
        self.1
    }
}

impl ChunkReader for Reopened {
    type T = <File as ChunkReader>::T;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        File::open(&self.0)?.get_read(start)
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<bytes::Bytes> {
        File::open(&self.0)?.get_bytes(start, length)
    }
}

fn is_list(column: &ColumnDescPtr) -> bool {
    column.max_rep_level() > 0
}

fn name(column: &ColumnDescPtr) -> String {
    if is_list(column) { column.path().parts()[0].clone() } else { column.path().string() }
}

/// The rows that have not been read yet.
struct Rest {
    path: PathBuf,
    file: SerializedFileReader<Reopened>,
    /// The columns that are read, with their places in the schema.
    leaves: Vec<(usize, ColumnDescPtr)>,
    /// One for each of those, in the group before `group`.
    readers: Vec<ColumnReader>,
    group: usize,
    budget: AtomicU64,
    rows: usize,
    done: usize,
}

impl super::Rest for Rest {
    fn next_batches(&mut self) -> Result<Vec<Rows>> {
        let (places, lines) = guarded(&self.path.clone(), WHAT, || self.read())?;
        let columns = places.into_iter().flatten().collect();
        let rows = Rows { columns, lines, tally: Tally::default() };
        Ok(Vec::from_iter(Some(rows).filter(|rows| !rows.lines.is_empty())))
    }
}

impl Rest {
    /// Each leaf's columns in the next rows, and the numbers of those rows. The longest list
    /// decides how many columns there are, so a file with lists is read at once.
    fn read(&mut self) -> Result<(Vec<Vec<Texts>>, Vec<u32>), Failure> {
        let Self { file, leaves, readers, group, budget, rows, done, .. } = self;
        let (has_lists, budget) = (leaves.iter().any(|leaf| is_list(&leaf.1)), &*budget);
        let start = |column| Cells { column, budget, rows: 0, filled: 0, places: Vec::new() };
        let mut all = Vec::from_iter(leaves.iter().map(|leaf| &leaf.1).map(start));
        let mut is_last = false;
        while !is_last && (has_lists || all[0].rows < BATCH_ROWS) {
            let read = |all: &[Cells]| all.iter().map(|cells| cells.rows).sum::<usize>();
            let before = read(&all);
            let each = all.par_iter_mut().zip(&mut *readers);
            let faults =
                each.filter_map(|(cells, own)| Some(explain(&cells.read_batch(own).err()?)));
            if let Some(fault) = faults.find_first(|_| true) {
                return Err(fault.into());
            }
            if read(&all) == before {
                is_last = *group == file.num_row_groups();
                readers.clear();
                if !is_last {
                    let next = file.get_row_group(*group)?;
                    for (index, _) in &*leaves {
                        readers.push(next.get_column_reader(*index)?);
                    }
                    *group += 1;
                }
            }
        }
        let left = *rows - *done;
        let count = if is_last { left } else { all[0].rows.min(left) };
        if let Some(cells) = all.iter().find(|cells| cells.rows != count) {
            return Err(format!(
                "`{}` has not one value for each of {rows} rows",
                name(cells.column)
            )
            .into());
        }
        let pad = |Cells { mut places, .. }: Cells| {
            places.resize_with(places.len().max(1), Texts::default);
            for texts in &mut places {
                (texts.len()..count).for_each(|_| texts.push(""));
            }
            places
        };
        let lines = (*done as u32 + 1..=(*done + count) as u32).collect();
        *done += count;
        Ok((all.into_iter().map(pad).collect(), lines))
    }
}

/// One leaf column's text.
struct Cells<'a> {
    column: &'a ColumnDescPtr,
    /// The bytes that the table may still take.
    budget: &'a AtomicU64,
    rows: usize,
    filled: usize,
    /// The cells at each place of a list, or just the one. They may lag behind `rows`.
    places: Vec<Texts>,
}

impl Cells<'_> {
    /// Reads a batch of rows, or fewer at the end of their group.
    fn read_batch(&mut self, reader: &mut ColumnReader) -> Result<(), Failure> {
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
        reader: &mut ColumnReaderImpl<T>,
        format: impl Fn(&T::T, &mut String),
    ) -> Result<(), Failure> {
        let (mut defined, mut repeated, mut values, mut text) =
            (Vec::new(), Vec::new(), Vec::new(), String::new());
        let (_, _, levels) = reader.read_records(
            BATCH_ROWS,
            Some(&mut defined),
            Some(&mut repeated),
            &mut values,
        )?;
        let (mut values, mut place) = (values.iter(), 0);
        let (left, mut used) = (self.budget.load(Relaxed), 0);
        for level in 0..levels {
            let starts_row = self.rows == 0 || repeated.get(level).is_none_or(|&depth| depth == 0);
            (self.rows, place) =
                if starts_row { (self.rows + 1, 0) } else { (self.rows, place + 1) };
            text.clear();
            if defined.get(level).is_none_or(|&depth| depth == self.column.max_def_level()) {
                format(values.next().ok_or("a value is missing")?, &mut text);
            }
            used += text.len() as u64 + CELL_BYTES;
            if used > left {
                return Err(TOO_LARGE.into());
            }
            self.filled += 1;
            self.places.resize_with(self.places.len().max(place + 1), Texts::default);
            check_gaps(self.places.len() * self.rows, self.filled)?;
            let cells = &mut self.places[place];
            (cells.len() + 1..self.rows).for_each(|_| cells.push(""));
            cells.push(clean(&text));
        }
        self.budget
            .fetch_update(Relaxed, Relaxed, |left| left.checked_sub(used))
            .or(Err(TOO_LARGE))?;
        Ok(())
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
