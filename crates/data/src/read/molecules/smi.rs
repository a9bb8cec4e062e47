//! SMILES files: a molecule per line, then its name, with or without a header.

use std::path::Path;

use super::columns::{ID, is_spelt_like_smiles, smiles_column};
use super::lines::Lines;
use super::{from_smiles, from_table};
use crate::column::name_key;
use crate::read::Choices;
use crate::read::table::{Header, Opened, Table, check_gaps, names};
use crate::{Dataset, ReadOptions, Result, Texts};

/// A header is looked for among this many lines.
const HEADER_WITHIN: usize = 50;
/// Without a header, cells past this many stay together in the last one.
const MAX_UNNAMED_COLUMNS: usize = 100;

pub(super) fn read(path: &Path, options: &ReadOptions, trained: &Choices) -> Result<Dataset> {
    let mut table =
        Table { path: path.to_owned(), is_text: true, header: Header::Absent, ..Table::default() };
    let (mut lines, mut rows) = (Lines::open(path)?, Texts::default());
    while let Some((number, line)) = lines.next()? {
        // No SMILES starts with a triple bond.
        if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
            rows.push(line);
            table.lines.push(number);
        }
    }
    let structure = |table: &Table| -> Result<_> {
        let mut options = options.clone();
        trained.recall(&mut options, ("molecules", table), &["structure"]);
        Ok((smiles_column(table, &options)?.unwrap_or(0), options))
    };
    let is_csv = |row: &str| {
        row.split_whitespace().next().is_some_and(|first| first.contains([',', ';', '"']))
    };
    if 2 * rows.iter().take(HEADER_WITHIN).filter(|row| is_csv(row)).count()
        > rows.len().min(HEADER_WITHIN)
    {
        let table = Opened::new(path, &trained.hints(options), &[])?.finish()?;
        let (smiles, options) = structure(&table)?;
        return from_table(table, smiles, &options, trained);
    }

    let first = take_header(&mut table, &rows, options);
    fill_columns(&mut table, rows.iter().skip(first))?;
    drop(rows);
    let (smiles, options) = structure(&table)?;
    from_smiles(table, smiles, Some(usize::from(smiles == 0)), "SMILES".into(), &options, trained)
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

fn fill_columns<'a>(table: &mut Table, rows: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
    let widest = |row: &str| match table.header {
        Header::Absent if row.contains('\t') => MAX_UNNAMED_COLUMNS,
        // After a space, the rest of the line is the name.
        Header::Absent => 2,
        _ => table.names.len().max(2),
    };
    let counts = rows.clone().map(|row| cells(row, widest(row)).len());
    let (width, filled) = counts
        .fold((table.names.len().max(2), 0), |(width, all), count| (width.max(count), all + count));
    check_gaps(width * table.len() - filled, filled).map_err(|message| table.error(message))?;
    let mut columns = vec![Texts::default(); width];
    for row in rows {
        let padded = cells(row, widest(row)).into_iter().chain(std::iter::repeat(""));
        columns.iter_mut().zip(padded).for_each(|(column, cell)| column.push(cell));
    }
    // A last column that has no name and no values was only room for a name.
    if width > table.names.len().max(1) && columns[width - 1].as_str().is_empty() {
        columns.pop();
    }
    table.names.extend((table.names.len() + 1..=columns.len()).map(|number| number.to_string()));
    table.columns = columns;
    Ok(())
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
