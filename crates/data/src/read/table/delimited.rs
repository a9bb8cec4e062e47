//! CSV and its kin. The text is cut into chunks of whole records, which are parsed side by side.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use memchr::{memchr, memchr_iter, memrchr};
use rayon::prelude::*;

use super::head::{SAMPLE_ROWS, SampleRow, settle, usual_width};
use super::names::is_usual;
use super::numbers::Decimal;
use super::rows::{Rows, Shape, clean};
use super::{Opened, Table};
use crate::read::source::{open_text, utf8};
use crate::{Error, ReadOptions, Result};

const CHUNK_BYTES: usize = 1 << 20;
const MAX_RECORD_BYTES: usize = 32 << 20;
const CHUNKS_PER_THREAD: usize = 4;
/// As a delimiter, it stands for any run of spaces and tabs.
const SPACES: u8 = b' ';

pub(super) fn open(path: &Path, options: &ReadOptions) -> Result<Opened> {
    let fail = |message| Error::input(path, message);
    let mut chunks = Chunks { text: open_text(path)?, pending: Vec::new(), line: 1, ended: false };
    chunks.read_more().map_err(fail)?;
    let delimiter = chunks.declared_delimiter().unwrap_or_else(|| sniff(&chunks.pending));
    let chunk = chunks.next(delimiter).map_err(fail)?.unwrap_or_default();
    let sample = chunk.sample(delimiter).map_err(fail)?;
    if sample.is_empty() {
        return Err(Error::input(path, "the file is empty"));
    }
    let (format, decimal) = match delimiter {
        b',' => ("CSV", Some(Decimal::Point)),
        b';' => ("CSV", Some(Decimal::Comma)),
        b'\t' => ("TSV", None),
        SPACES => ("space-separated text", None),
        _ => ("CSV", None),
    };
    let mut head =
        Table { path: path.to_owned(), format, decimal, is_text: true, ..Table::default() };
    let shape = settle(&mut head, &sample, delimiter == SPACES, options);
    let Rows { columns, lines, tally } = chunk.rows(delimiter, &shape).map_err(fail)?;
    let rest = Rest { path: path.to_owned(), chunks, delimiter, shape };
    Ok(Opened { head: Table { columns, lines, ..head }, tally, rest: Some(Box::new(rest)) })
}

/// The delimiter under which the first lines have a usual header, or else the most even widths.
///
/// General sniffers try `#` and `/`, which SMILES are full of, and shun tables as wide as a bag
/// of words.
fn sniff(start: &[u8]) -> u8 {
    let lines = start.split_inclusive(|&byte| byte == b'\n');
    let lines = lines.filter(|line| !line.starts_with(b"# ") && !line.starts_with(b"% ")).take(100);
    let chunk =
        Chunk { bytes: lines.map(String::from_utf8_lossy).collect::<String>().into(), line: 1 };
    let fit = |delimiter| {
        let sample = chunk.sample(delimiter).ok()?;
        let rows: Vec<&[String]> = sample.iter().map(|(_, cells)| cells.as_slice()).collect();
        let width = usual_width(&rows);
        let is_named = |row: &&[String]| row.iter().any(|cell| is_usual(cell));
        let is_one_column = width < 2 || rows[0].len() == 1 && is_named(&rows[0]);
        let even = || rows.iter().filter(|row| row.len() == width).count() * 1000 / rows.len();
        (!is_one_column).then(|| (rows.iter().any(is_named), even(), delimiter))
    };
    // The last of equals wins: commas turn up in semicolon files, and both in tab files.
    let best =
        b"|,;\t".iter().filter_map(|&delimiter| fit(delimiter)).max_by_key(|fit| (fit.0, fit.1));
    best.or_else(|| fit(SPACES)).map_or(b',', |(_, _, delimiter)| delimiter)
}

/// The rows that follow the first chunk.
struct Rest {
    path: PathBuf,
    chunks: Chunks,
    delimiter: u8,
    shape: Shape,
}

impl super::Rest for Rest {
    fn next_batches(&mut self) -> Result<Vec<Rows>> {
        let Self { path, chunks, delimiter, shape } = self;
        let chunks = std::iter::from_fn(|| chunks.next(*delimiter).transpose());
        let round: Vec<_> = chunks.take(CHUNKS_PER_THREAD * rayon::current_num_threads()).collect();
        let parsed: Vec<_> =
            round.into_par_iter().map(|chunk| chunk?.rows(*delimiter, shape)).collect();
        parsed
            .into_iter()
            .map(|rows| rows.map_err(|message| Error::input(&path, message)))
            .collect()
    }
}

struct Chunks {
    text: Box<dyn BufRead + Send>,
    /// Text that has been read but not handed out, with every line end turned into `\n`.
    pending: Vec<u8>,
    /// The line on which `pending` starts.
    line: u32,
    ended: bool,
}

impl Chunks {
    fn read_more(&mut self) -> Result<(), String> {
        let (start, wanted) = (self.pending.len(), CHUNK_BYTES.max(self.pending.len()));
        self.pending.reserve(wanted + 1);
        let mut text = self.text.by_ref().take(wanted as u64);
        let count = text.read_to_end(&mut self.pending).map_err(|cause| cause.to_string())?;
        if self.pending.ends_with(b"\r") {
            let next = self.text.fill_buf().map_err(|cause| cause.to_string())?;
            let rest_of_line_end = next.starts_with(b"\n");
            self.text.consume(rest_of_line_end.into());
        }
        if memchr(b'\r', &self.pending[start..]).is_some() {
            let read = self.pending.split_off(start);
            for (at, piece) in read.split(|&byte| byte == b'\r').enumerate() {
                self.pending.extend((at > 0 && !piece.starts_with(b"\n")).then_some(b'\n'));
                self.pending.extend_from_slice(piece);
            }
        }
        self.ended = count < wanted;
        if self.ended && self.pending.last().is_some_and(|&last| last != b'\n') {
            self.pending.push(b'\n');
        }
        Ok(())
    }

    /// Takes the line `sep=;` with which Excel is told the delimiter.
    fn declared_delimiter(&mut self) -> Option<u8> {
        let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, b'\n', ..] = self.pending[..]
        else {
            return None;
        };
        self.pending.drain(..5);
        Some(delimiter).filter(u8::is_ascii)
    }

    fn next(&mut self, delimiter: u8) -> Result<Option<Chunk>, String> {
        let chunk = self.cut(delimiter);
        if chunk.is_err() {
            (self.pending, self.ended) = (Vec::new(), true);
        }
        chunk
    }

    fn cut(&mut self, delimiter: u8) -> Result<Option<Chunk>, String> {
        loop {
            let line_at = |at| self.line as usize + memchr_iter(b'\n', &self.pending[..at]).count();
            let unclosed = |at| {
                format!(
                    "line {}: a double quote opens a cell and is never properly closed",
                    line_at(at)
                )
            };
            let end = records_end(&self.pending, delimiter).map_err(unclosed)?;
            if end > 0 {
                let next_line = u32::try_from(line_at(end)).map_err(|_| "it has too many lines")?;
                let rest = self.pending.split_off(end);
                let bytes = std::mem::replace(&mut self.pending, rest);
                return Ok(Some(Chunk {
                    bytes,
                    line: std::mem::replace(&mut self.line, next_line),
                }));
            }
            if self.ended {
                return if self.pending.is_empty() { Ok(None) } else { Err(unclosed(0)) };
            }
            if self.pending.len() >= MAX_RECORD_BYTES {
                return Err(format!(
                    "line {}: the row is longer than {} MB, the limit; is a double quote left open?",
                    self.line,
                    MAX_RECORD_BYTES >> 20
                ));
            }
            self.read_more()?;
        }
    }
}

/// Where the last whole record of `text` ends. The error is the position of a stray quote, which
/// would have swallowed the rows up to the next one.
fn records_end(text: &[u8], delimiter: u8) -> Result<usize, usize> {
    let separates =
        |byte: u8| byte == delimiter || byte == b'\n' || delimiter == SPACES && byte == b'\t';
    let (mut end, mut outside_from, mut opened) = (0, 0, None);
    let mut quotes = memchr_iter(b'"', text);
    let after_last_line =
        |from: usize, to: usize| memrchr(b'\n', &text[from..to]).map(|at| from + at + 1);
    while let Some(quote) = quotes.next() {
        match (opened, text.get(quote + 1)) {
            (None, _) if quote == 0 || separates(text[quote - 1]) => {
                end = after_last_line(outside_from, quote).unwrap_or(end);
                opened = Some(quote);
            }
            (None, _) => {}
            (Some(_), Some(b'"')) => drop(quotes.next()),
            (Some(start), Some(&next))
                if !separates(next) && next != b' ' && text[start..quote].contains(&b'\n') =>
            {
                return Err(start);
            }
            (Some(_), _) => (outside_from, opened) = (quote, None),
        }
    }
    Ok(after_last_line(outside_from, text.len()).filter(|_| opened.is_none()).unwrap_or(end))
}

/// Whole records, the last with its line end.
#[derive(Default)]
struct Chunk {
    bytes: Vec<u8>,
    line: u32,
}

impl Chunk {
    /// Calls `take` with each record, its first line and whether it starts with a quote, for
    /// as long as it returns true.
    fn records(
        &self,
        delimiter: u8,
        mut take: impl FnMut(u32, bool, &csv::StringRecord) -> Result<bool, String>,
    ) -> Result<(), String> {
        let text = utf8(&self.bytes, self.line.into())?;
        let untabbed =
            (delimiter == SPACES && text.contains('\t')).then(|| text.replace('\t', " "));
        let (text, has_quotes) = (untabbed.as_deref().unwrap_or(text), text.contains('"'));
        let mut builder = csv::ReaderBuilder::new();
        let mut reader = builder
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record).map_err(|cause| cause.to_string())? {
            let inner_lines = if has_quotes { record.as_slice().matches('\n').count() } else { 0 };
            // The reader counts from 1, and has passed the record's own line end.
            let lines_before =
                (reader.position().line() as u32).saturating_sub(2 + inner_lines as u32);
            let start = record.position().map_or(0, |at| at.byte() as usize);
            let is_quoted =
                text.as_bytes()[start..].iter().find(|&&byte| byte != b'\n') == Some(&b'"');
            if !take(self.line + lines_before, is_quoted, &record)? {
                break;
            }
        }
        Ok(())
    }

    fn sample(&self, delimiter: u8) -> Result<Vec<SampleRow>, String> {
        let mut sample = Vec::new();
        self.records(delimiter, |line, _, record| {
            let cells: Vec<String> = cells(record, delimiter).map(str::to_owned).collect();
            sample.extend(cells.iter().any(|cell| !cell.is_empty()).then_some((line, cells)));
            Ok(sample.len() < SAMPLE_ROWS)
        })?;
        Ok(sample)
    }

    fn rows(&self, delimiter: u8, shape: &Shape) -> Result<Rows, String> {
        let mut rows = Rows::new(shape);
        // Without quotes there is nothing to parse, and splitting takes half the time.
        if memchr(b'"', &self.bytes).is_none() {
            let text = utf8(&self.bytes, self.line.into())?;
            let also = if delimiter == SPACES { b'\t' } else { delimiter };
            let (mut cells, mut start, mut line) = (Vec::new(), 0, self.line);
            for (at, &byte) in self.bytes.iter().enumerate() {
                if byte == delimiter || byte == also || byte == b'\n' {
                    if delimiter != SPACES || at > start {
                        cells.push(clean(&text[start..at]));
                    }
                    start = at + 1;
                    if byte == b'\n' {
                        rows.push(shape, line, false, cells.iter().copied())?;
                        cells.clear();
                        line += 1;
                    }
                }
            }
            return Ok(rows);
        }
        self.records(delimiter, |line, is_quoted, record| {
            if record.len() == 1 && record[0].is_empty() {
                rows.push_empty(shape, line);
                return Ok(true);
            }
            rows.push(shape, line, is_quoted, cells(record, delimiter)).map(|()| true)
        })?;
        Ok(rows)
    }
}

#[inline]
fn cells(record: &csv::StringRecord, delimiter: u8) -> impl Iterator<Item = &str> + Clone {
    record.iter().filter(move |cell| delimiter != SPACES || !cell.is_empty()).map(clean)
}
