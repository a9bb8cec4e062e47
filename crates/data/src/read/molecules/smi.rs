//! SMILES files: a molecule per line, then its name, with or without a header.

use std::path::Path;

use super::columns::{ID, Roles, is_spelt_like_smiles, smiles_column};
use super::lines::Lines;
use super::scan::{Batch, Layout, Scan, fill};
use super::{of_table, refuse_network_options};
use crate::column::name_key;
use crate::read::Choices;
use crate::read::table::{Header, Opened, Table, check_gaps, names};
use crate::{ReadOptions, Result, Texts};

/// About this much text is in a batch.
const BATCH_BYTES: usize = 1 << 20;
/// A header is looked for among this many lines.
const HEADER_WITHIN: usize = 50;
/// Without a header, cells past this many stay together in the last one.
const MAX_UNNAMED_COLUMNS: usize = 100;

struct Smi {
    /// Its `lines` are those of the rows that wait.
    table: Table,
    lines: Lines,
    options: ReadOptions,
    waiting: Texts,
    /// The most cells in a row so far, the rows, and all their cells.
    width: usize,
    rows: usize,
    filled: usize,
}

pub(super) fn open(path: &Path, options: &ReadOptions, trained: &Choices) -> Result<Box<dyn Scan>> {
    refuse_network_options(path, options)?;
    let table =
        Table { path: path.to_owned(), is_text: true, header: Header::Absent, ..Table::default() };
    let (lines, options, waiting) = (Lines::open(path)?, options.clone(), Texts::default());
    let mut smi = Smi { table, lines, options, waiting, width: 2, rows: 0, filled: 0 };
    smi.read_more()?;
    let (rows, options) = (&smi.waiting, &smi.options);
    let is_csv = |row: &str| {
        row.split_whitespace().next().is_some_and(|first| first.contains([',', ';', '"']))
    };
    if 2 * rows.iter().take(HEADER_WITHIN).filter(|row| is_csv(row)).count()
        > rows.len().min(HEADER_WITHIN)
    {
        let opened = Opened::new(path, &trained.hints(options), &[])?;
        let (smiles, options) = structure(&opened.head, options, trained)?;
        return of_table(opened, smiles, options);
    }
    let first = take_header(&mut smi.table, rows, options);
    smi.waiting = rows.iter().skip(first).collect();
    smi.width = smi.table.names.len().max(2);
    Ok(Box::new(smi))
}

/// The column of SMILES, and the options with what a model recalls of that.
fn structure(
    table: &Table,
    options: &ReadOptions,
    trained: &Choices,
) -> Result<(usize, ReadOptions)> {
    let mut options = options.clone();
    trained.recall(&mut options, ("molecules", table), &["structure"]);
    Ok((smiles_column(table, &options)?.unwrap_or(0), options))
}

impl Smi {
    fn read_more(&mut self) -> Result<()> {
        while (self.waiting.len() < HEADER_WITHIN || self.waiting.as_str().len() < BATCH_BYTES)
            && let Some((number, line)) = self.lines.next()?
        {
            // No SMILES starts with a triple bond.
            if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
                self.waiting.push(line);
                self.table.lines.push(number);
            }
        }
        Ok(())
    }
}

impl Scan for Smi {
    fn next(&mut self) -> Result<Option<Batch>> {
        self.read_more()?;
        let (table, rows) = (&mut self.table, std::mem::take(&mut self.waiting));
        let widest = |row: &str| match table.header {
            Header::Absent if row.contains('\t') => MAX_UNNAMED_COLUMNS,
            // After a space, the rest of the line is the name.
            Header::Absent => 2,
            _ => table.names.len().max(2),
        };
        let rows = Vec::from_iter(rows.iter().map(|row| cells(row, widest(row))));
        for row in &rows {
            self.width = self.width.max(row.len());
            (self.rows, self.filled) = (self.rows + 1, self.filled + row.len());
        }
        let gaps = self.width * self.rows - self.filled;
        check_gaps(gaps, self.filled).map_err(|message| table.error(message))?;
        let column = |at: usize| rows.iter().map(|row| *row.get(at).unwrap_or(&"")).collect();
        let (columns, lines) =
            ((0..self.width).map(column).collect(), std::mem::take(&mut table.lines));
        Ok((!rows.is_empty()).then(|| Batch { columns, lines, ..Batch::default() }))
    }

    fn finish(self: Box<Self>, mut rows: Batch, trained: &Choices) -> Result<(Layout, Batch)> {
        let Self { mut table, options, width, .. } = *self;
        rows.columns.resize_with(width, Texts::default);
        // A last column that has no name and no values was only room for a name.
        if width > table.names.len().max(1) && rows.columns[width - 1].as_str().is_empty() {
            rows.columns.pop();
        }
        let unnamed = table.names.len() + 1..=rows.columns.len();
        table.names.extend(unnamed.map(|number| number.to_string()));
        fill(&mut table, rows);
        let (smiles, options) = structure(&table, &options, trained)?;
        let name = Some(usize::from(smiles == 0));
        let roles = Roles::choose(&table, Some(smiles), name, &options, trained)?;
        Ok(Layout::new(table, roles, "SMILES".into()))
    }
}

/// Names the columns if a header comes before the first molecule. Returns the first row of data.
fn take_header(table: &mut Table, rows: &Texts, options: &ReadOptions) -> usize {
    let is_name = |cell: &str| {
        let key = name_key(cell);
        key.contains("smiles")
            || [names::SMILES, ID, &["structure", "molecule", "mol", "compound"]]
                .iter()
                .any(|names| names.contains(&key.as_str()))
            || options.smiles.as_deref() == Some(cell) && cell.parse::<usize>().is_err()
    };
    let is_molecule =
        |row: &str| cells(row, usize::MAX).iter().take(2).any(|cell| is_spelt_like_smiles(cell));
    let preamble: Vec<&str> =
        rows.iter().take(HEADER_WITHIN).take_while(|row| !is_molecule(row)).collect();
    // Of several, the last is the header, and those above it are titles.
    let is_header = |row: &&str| cells(row, usize::MAX).into_iter().take(2).any(is_name);
    let Some(header) = preamble.iter().rposition(is_header) else { return 0 };
    for (row, title) in preamble[..header].iter().enumerate() {
        table.note(format!("skipped line {}, above the header: `{title:.60}`", table.lines[row]));
    }
    (table.header, table.header_line) = (Header::Present, table.lines[header]);
    table.names =
        cells(preamble[header].trim_end(), usize::MAX).into_iter().map(str::to_owned).collect();
    table.lines.drain(..=header);
    header + 1
}

/// Up to `most` cells. Tabs separate them if there are any; a CXSMILES suffix is left out.
fn cells(row: &str, most: usize) -> Vec<&str> {
    let is_tabbed = row.trim_end().contains('\t');
    let mut rest = row.trim_start_matches(|c: char| c.is_whitespace() && c != '\t').trim_end();
    let mut cells = Vec::with_capacity(2);
    while cells.len() + 1 < most {
        let Some((cell, after)) =
            rest.split_once(|c: char| if is_tabbed { c == '\t' } else { c.is_whitespace() })
        else {
            break;
        };
        cells.push(cell.trim());
        rest = if is_tabbed { after } else { after.trim_start() };
        if cells.len() == 1
            && let Some((_, after)) =
                rest.strip_prefix('|').and_then(|suffix| suffix.split_once('|'))
            && after.chars().next().is_none_or(char::is_whitespace)
        {
            rest = after.trim_start();
        }
    }
    cells.push(rest.trim());
    cells
}
