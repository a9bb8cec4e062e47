use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::{Cells, TableWriter};

const CELLS_PER_BLOCK: usize = 1 << 15;
/// Blocks that are formatted side by side, and so held in memory together.
const BLOCKS_PER_ROUND: usize = 32;
const USUAL_CELL_BYTES: usize = 12;

pub(super) fn header(table: &TableWriter, file: &mut impl Write) -> io::Result<()> {
    let mut header = Vec::new();
    for (name, _) in &table.columns {
        push_text(&mut header, name);
        header.push(b',');
    }
    end_row(&mut header, 0);
    file.write_all(&header)
}

pub(super) fn rows(table: &TableWriter, file: &mut impl Write) -> io::Result<()> {
    let block = CELLS_PER_BLOCK.div_ceil(table.columns.len().max(1));
    let starts: Vec<usize> = (0..table.rows).step_by(block).collect();
    let mut buffers = vec![Vec::new(); BLOCKS_PER_ROUND];
    for round in starts.chunks(BLOCKS_PER_ROUND) {
        buffers.par_iter_mut().zip(round).for_each(|(buffer, &start)| {
            format_rows(table, start..table.rows.min(start + block), buffer);
        });
        buffers[..round.len()].iter().try_for_each(|buffer| file.write_all(buffer))?;
    }
    Ok(())
}

fn format_rows<'a>(table: &TableWriter<'a>, rows: Range<usize>, out: &mut Vec<u8>) {
    out.clear();
    out.reserve(USUAL_CELL_BYTES * rows.len() * table.columns.len());
    // Ids lie all over memory. Fetched in a loop of their own, their cache misses overlap.
    let fetch = |(_, cells): &(String, Cells<'a>)| match cells {
        Cells::Text(cell) => rows.clone().map(cell).collect(),
        _ => Vec::new(),
    };
    let texts: Vec<Vec<&str>> = table.columns.iter().map(fetch).collect();
    for (at, row) in rows.enumerate() {
        let start = out.len();
        for ((_, cells), texts) in table.columns.iter().zip(&texts) {
            match cells {
                Cells::Text(_) => push_text(out, texts[at]),
                Cells::Integers(cell) => out.extend(itoa::Buffer::new().format(cell(row)).bytes()),
                Cells::Floats(cell) => push_float(out, cell(row)),
                Cells::Doubles(cell) => push_float(out, cell(row)),
            }
            out.push(b',');
        }
        end_row(out, start);
    }
}

/// Turns the last comma of the row that began at `start` into a line end.
fn end_row(out: &mut Vec<u8>, start: usize) {
    out.pop();
    // Readers skip a blank line, which would shift every later row.
    if out.len() == start {
        out.extend(b"\"\"");
    }
    out.push(b'\n');
}

fn push_float(out: &mut Vec<u8>, value: impl zmij::Float + Into<f64>) {
    if !value.into().is_nan() {
        out.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    }
}

fn push_text(out: &mut Vec<u8>, text: &str) {
    // Some spreadsheets split at semicolons or tabs, and what followed could start a formula.
    // Without quotes, `# 1` would read as a comment.
    let quoted = text.starts_with("# ")
        || text.starts_with("% ")
        || text.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t'));
    out.extend(quoted.then_some(b'"'));
    out.extend(needs_apostrophe(text).then_some(b'\''));
    if quoted {
        out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

/// Whether the text is a formula behind any number of apostrophes. Escaping those that already
/// have one is what makes the rule reversible.
fn needs_apostrophe(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start_matches(['\t', '\r', '\n']);
    let is_number =
        || text.ends_with(|end: char| end.is_ascii_digit()) && text.parse::<f64>().is_ok();
    text.len() > 1 && text.starts_with(['=', '+', '-', '@']) && !is_number()
}

/// The original text of a cell in a CSV result.
///
/// Text that a spreadsheet would run as a formula is written with an apostrophe in front.
pub fn unescape(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_apostrophe(text)).unwrap_or(cell)
}
