//! SDF files: molfiles, each followed by its data fields and a line of `$$$$`.

use std::collections::HashMap;
use std::path::Path;

use glassgraph_chem::{Error as Unreadable, Molecule, molfile_title};

use super::columns::{ID, Roles};
use super::lines::{Lines, MAX_RECORD_BYTES, too_long};
use super::refuse_network_options;
use super::scan::{Batch, Layout, Scan, fill};
use crate::column::name_key;
use crate::read::Choices;
use crate::read::table::{Table, names};
use crate::{Error, ReadOptions, Result, Texts};

/// About this much text is in memory at a time.
const BATCH_BYTES: usize = 4 << 20;
const END: &str = "\nM  END";

struct Sdf {
    lines: Lines,
    options: ReadOptions,
    fields: Fields,
    /// The line on which the next record starts, until the end.
    start: Option<u32>,
}

pub(super) fn open(path: &Path, options: &ReadOptions, trained: &Choices) -> Result<Box<dyn Scan>> {
    refuse_network_options(path, options)?;
    if options.smiles.is_some() {
        return Err(Error::Usage(format!(
            "--smiles does not apply to {}: its structures are molfiles",
            path.display()
        )));
    }
    let (lines, fields) = (Lines::open(path)?, Fields::new(path, trained.hints(options)));
    Ok(Box::new(Sdf { lines, options: options.clone(), fields, start: Some(1) }))
}

impl Scan for Sdf {
    fn next(&mut self) -> Result<Option<Batch>> {
        let (mut molfiles, mut record, mut bytes) = (Texts::default(), String::new(), 0);
        while let Some(start) = self.start.filter(|_| bytes < BATCH_BYTES) {
            let line = self.lines.next()?;
            if let Some((_, line)) = line.filter(|(_, line)| line.trim() != "$$$$") {
                record.extend([line, "\n"]);
                if record.len() > MAX_RECORD_BYTES {
                    return Err(too_long(&self.fields.table.path, start));
                }
                continue;
            }
            self.start = line.map(|(number, _)| number.saturating_add(1));
            // Blank lines at the end, or the end-of-file mark of DOS, are not a record.
            let is_blank = |c: char| c.is_whitespace() || c.is_control();
            if line.is_some() || !record.trim_end_matches(is_blank).is_empty() {
                self.fields.push(start, &record);
                molfiles.push(without_fields(&record));
            }
            bytes += record.len() + 1;
            record.clear();
        }
        let table = &mut self.fields.table;
        let columns = table.columns.iter_mut().map(std::mem::take).collect();
        let batch = Batch { columns, lines: std::mem::take(&mut table.lines), molfiles };
        Ok(Some(batch).filter(|batch| !batch.lines.is_empty()))
    }

    fn finish(self: Box<Self>, rows: Batch, trained: &Choices) -> Result<(Layout, Batch)> {
        let Self { fields: Fields { mut table, .. }, options, .. } = *self;
        fill(&mut table, rows);
        let roles = Roles::choose(&table, None, Some(0), &options, trained)?;
        Ok(Layout::new(table, roles, "SDF".into()))
    }
}

/// A record up to the line on which its last molfile ends.
fn without_fields(record: &str) -> &str {
    let end = memchr::memmem::rfind(record.as_bytes(), END.as_bytes());
    let next_line = end.and_then(|end| Some(end + 2 + record[end + 1..].find('\n')?));
    &record[..next_line.unwrap_or(record.len())]
}

/// Molfiles that were joined without a separator must not pass for the first of them.
pub(super) fn structure(record: &str) -> Result<Molecule, Unreadable> {
    let Some(second_end) = memchr::memmem::find_iter(record.as_bytes(), END).nth(1) else {
        return Molecule::from_molfile(record);
    };
    let line = record[..=second_end].lines().count() + 1;
    Err(Unreadable::Molfile {
        line,
        problem: "a second molfile ends with no `$$$$` before it".into(),
    })
}

/// Only the atoms and bonds of a molfile: its header, aliases, S-groups and fields are the user's text.
pub(super) fn bare(record: &str) -> Option<String> {
    let record = Vec::from_iter(record.lines());
    let end = record.iter().position(|line| line.starts_with("M  END"))?;
    let is_counts =
        |line: &&str| ["V2000", "V3000"].iter().any(|version| line.trim_end().ends_with(version));
    let usual = record.get(3).is_some_and(is_counts).then_some(3);
    let start = usual.or(record[..end].iter().position(is_counts)).unwrap_or(3);
    let (counts, rest) = record.get(start..end)?.split_first()?;
    let mut lines = vec!["", "", "", counts.trim_end()];
    if counts.trim_end().ends_with("V3000") {
        let is_end =
            |line: &&str| ["END ATOM", "END BOND"].iter().any(|end| line.trim_end().ends_with(end));
        lines.extend(&rest[..rest.iter().rposition(is_end).map_or(0, |last| last + 1)]);
        lines.push("M  V30 END CTAB");
    } else {
        let count =
            |field| counts.get(field).and_then(|text: &str| text.trim().parse().ok()).unwrap_or(0);
        let (atoms, bonds) = (count(0..3), count(3..6));
        for (at, line) in rest.iter().enumerate() {
            // An atom up to its charge, and a bond up to its wedge.
            let width = if at < atoms { 39 } else { 12 };
            if at < atoms + bonds {
                lines.push(line.get(..width).unwrap_or(line));
            } else if ["M  CHG", "M  ISO", "M  RAD"].iter().any(|start| line.starts_with(start)) {
                lines.push(line);
            }
        }
    }
    Some(lines.join("\n") + "\nM  END\n")
}

/// A table of titles and data fields. Only fields that may be used have their values kept.
struct Fields {
    table: Table,
    options: ReadOptions,
    /// Each field's column, by its name as written and by its [`name_key`].
    by_name: HashMap<String, usize>,
    by_key: HashMap<String, usize>,
    kept: Vec<usize>,
}

impl Fields {
    fn new(path: &Path, options: ReadOptions) -> Self {
        let table = Table {
            path: path.to_owned(),
            names: vec!["(title line)".into()],
            columns: vec![Texts::default()],
            is_text: true,
            ..Table::default()
        };
        Self { table, options, by_name: HashMap::new(), by_key: HashMap::new(), kept: Vec::new() }
    }

    fn push(&mut self, line: u32, record: &str) {
        let row = self.table.len();
        self.table.columns[0].push(molfile_title(record));
        let data = memchr::memmem::find(record.as_bytes(), END.as_bytes())
            .map_or("", |end| &record[end..]);
        let mut lines = data.lines().map(str::trim).peekable();
        while let Some(line) = lines.next() {
            let Some(column) = field_name(line).map(|name| self.column(name)) else { continue };
            if self.kept.contains(&column) && self.table.columns[column].len() == row {
                let is_value = |line: &&str| !line.is_empty() && field_name(line).is_none();
                let value: Vec<&str> = std::iter::from_fn(|| lines.next_if(is_value)).collect();
                self.table.columns[column].push(&value.join(" "));
            }
        }
        for &column in &self.kept {
            if self.table.columns[column].len() == row {
                self.table.columns[column].push("");
            }
        }
        self.table.lines.push(line);
    }

    /// Spellings of one name share a column, unless an option asks for one of them exactly.
    fn column(&mut self, name: &str) -> usize {
        if let Some(&column) = self.by_name.get(name) {
            return column;
        }
        let (key, new) = (name_key(name), self.table.names.len());
        let is_usual =
            [ID, names::LABEL, names::SPLIT].iter().any(|names| names.contains(&key.as_str()));
        let is_wanted =
            is_usual || self.options.named_columns().any(|asked| name_key(asked) == key);
        let is_exact = self.options.named_columns().any(|asked| asked == name);
        let column = if is_exact { new } else { *self.by_key.entry(key).or_insert(new) };
        if column == new {
            let blanks = if is_wanted { self.table.len() } else { 0 };
            self.table.names.push(name.to_owned());
            self.table.columns.push(std::iter::repeat_n("", blanks).collect());
            self.kept.extend(is_wanted.then_some(column));
        }
        self.by_name.insert(name.to_owned(), column);
        column
    }
}

/// The name in a line such as `>  <LogP>  (12)`.
fn field_name(line: &str) -> Option<&str> {
    let (_, rest) = line.strip_prefix('>')?.split_once('<')?;
    Some(rest.rsplit_once('>')?.0.trim())
}
