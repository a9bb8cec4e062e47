//! One sheet of an Excel workbook.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use super::head::{HEADER_WITHIN, SAMPLE_ROWS, SampleRow, settle};
use super::names::is_usual;
use super::rows::{Rows, clean};
use super::{Opened, Table, check_gaps};
use crate::archive::{check_unpacked, open_zip};
use crate::column::{listed, name_key};
use crate::read::source::{Failure, Limited, guarded, unpacked_limit};
use crate::{Error, ReadOptions, Result};

const MAX_COLUMNS: u32 = 16_384;

pub(super) fn open(path: &Path, options: &ReadOptions, preferred: &[&str]) -> Result<Opened> {
    let (sheet, mut sheets, records) = guarded(path, "workbook", || read_sheet(path, preferred))?;
    let mut head = Table { path: path.to_owned(), format: "xlsx", ..Table::default() };
    sheets.retain(|other| *other != sheet);
    if !sheets.is_empty() && !preferred.contains(&name_key(&sheet).as_str()) {
        head.note(format!(
            "read the sheet `{sheet}`, and not {}",
            listed(sheets.iter().map(String::as_str))
        ));
    }
    let filled = records.iter().filter(|(_, cells)| !cells.is_empty());
    let sample: Vec<SampleRow> = filled.take(SAMPLE_ROWS).cloned().collect();
    let shape = settle(&mut head, &sample, false, options);
    let mut rows = Rows::new(&shape);
    for (line, cells) in &records {
        if cells.is_empty() {
            rows.push_empty(&shape, *line);
            continue;
        }
        let pushed = rows.push(&shape, *line, false, cells.iter().map(String::as_str));
        pushed.map_err(|message| Error::input(path, message))?;
    }
    let Rows { columns, lines, tally } = rows;
    // Numbers were written out with a point, whatever the cells that hold text may suggest.
    let head = Table { columns, lines, sheets, shows_decimal_comma: false, ..head };
    Ok(Opened { head, tally, rest: None })
}

/// The chosen sheet's name, all visible sheets' names, and its rows.
fn read_sheet(
    path: &Path,
    preferred: &[&str],
) -> Result<(String, Vec<String>, Vec<SampleRow>), Failure> {
    let packed = path.metadata()?.len();
    check_unpacked_size(path, packed)?;
    let mut workbook = Xlsx::new(BufReader::new(File::open(path)?))?;
    let visible =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let mut sheets: Vec<String> = visible.map(|sheet| sheet.name.clone()).collect();
    sheets.sort_by_key(|sheet| !preferred.contains(&name_key(sheet).as_str()));
    let (mut budget, mut first_filled) = (unpacked_limit(packed), None);
    for sheet in sheets.clone() {
        let records = records(&mut workbook, &sheet, &mut budget)?;
        // A cover sheet has no usual header.
        let top = records
            .iter()
            .take(HEADER_WITHIN)
            .filter(|(_, cells)| cells.iter().any(|cell| is_usual(cell)));
        if top.count() > 0 || !records.is_empty() && preferred.contains(&name_key(&sheet).as_str())
        {
            return Ok((sheet, sheets, records));
        }
        first_filled = first_filled.or((!records.is_empty()).then_some((sheet, records)));
    }
    let (sheet, records) = first_filled.ok_or("its sheets are empty")?;
    Ok((sheet, sheets, records))
}

/// A sheet's rows, from its first column that is in use to its last. `budget` is in bytes.
/// In a sheet of one column, a cell that is there but empty gives a row without cells.
fn records(
    workbook: &mut Xlsx<BufReader<File>>,
    sheet: &str,
    budget: &mut u64,
) -> Result<Vec<SampleRow>, Failure> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    let mut records: Vec<SampleRow> = Vec::new();
    let (mut filled, mut first, mut width) = (0, usize::MAX, 0);
    let mut empty = Vec::new();
    while let Some(cell) = cells.next_cell()? {
        let ((row, column), text) = (cell.get_position(), text(cell.get_value()));
        if text.is_empty() {
            if width == column as usize + 1 && first == column as usize {
                empty.push(row.saturating_add(1));
            }
            continue;
        }
        let left = budget.checked_sub(text.len() as u64).filter(|_| column < MAX_COLUMNS);
        *budget = left.ok_or("its cells hold more than the limit for its size")?;
        let (line, column) = (row.saturating_add(1), column as usize);
        if records.last().is_none_or(|(last, _)| *last != line) {
            records.push((line, Vec::new()));
        }
        (filled, first, width) = (filled + 1, first.min(column), width.max(column + 1));
        check_gaps(records.len() * width, filled)?;
        let (_, record) = records.last_mut().expect("one was just added");
        record.resize(record.len().max(column + 1), String::new());
        record[column] = text;
    }
    for (_, record) in &mut records {
        record.resize(width, String::new());
        record.drain(..first);
    }
    if let Some(&(last, _)) = records.last().filter(|_| width - first == 1) {
        records
            .extend(empty.into_iter().filter(|&line| line < last).map(|line| (line, Vec::new())));
        records.sort_by_key(|(line, _)| *line);
    }
    Ok(records)
}

/// A zip's declared sizes can lie, so they are checked first and then measured.
fn check_unpacked_size(path: &Path, packed: u64) -> Result<(), Failure> {
    let (mut archive, mut size) = (open_zip(path)?, 0);
    for index in 0..archive.len() {
        size += io::copy(&mut Limited::new(archive.by_index(index)?, packed), &mut io::sink())?;
        check_unpacked(size.into(), packed)?;
    }
    Ok(())
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
        DataRef::SharedString(text) => clean(text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            clean(text).to_owned()
        }
        DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            time.as_f64().to_string()
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        DataRef::Error(error) => error.to_string(),
    }
}
