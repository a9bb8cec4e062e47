//! Turns records into columns, leaving out what is not data.

use super::check_gaps;
use super::head::{is_comment, starts_like_comment};
use crate::Texts;

/// What a row of data looks like.
pub(super) struct Shape {
    pub(super) width: usize,
    /// Records above this line are the header and its preamble.
    pub(super) first_line: u32,
    /// The header's cells, to know it when joined files repeat it.
    pub(super) header: Vec<String>,
    pub(super) spaced: bool,
    /// Whether rows start with two plain numbers, so that any with a `#` or `%` is a comment.
    pub(super) numbered: bool,
    /// Whether a whole row that starts with `# ` is data, as other cells show.
    pub(super) has_marked_ids: bool,
}

/// Some consecutive rows of a table.
pub(super) struct Rows {
    pub(super) columns: Vec<Texts>,
    pub(super) lines: Vec<u32>,
    pub(super) tally: Tally,
}

/// The records that were skipped or padded.
#[derive(Default)]
pub(super) struct Tally {
    comments: Count,
    headers: Count,
    short: Count,
    gaps: usize,
}

#[derive(Clone, Copy, Default)]
struct Count {
    records: usize,
    first_line: u32,
}

impl Count {
    fn add(&mut self, records: usize, line: u32) {
        if self.records == 0 {
            self.first_line = line;
        }
        self.records += records;
    }
}

impl Tally {
    pub(super) fn add(&mut self, later: Self) {
        self.comments.add(later.comments.records, later.comments.first_line);
        self.headers.add(later.headers.records, later.headers.first_line);
        self.short.add(later.short.records, later.short.first_line);
    }

    pub(super) fn notes(self) -> impl Iterator<Item = String> {
        let counts = [
            (self.comments, "comments skipped among the rows"),
            (self.headers, "repeats of the header skipped"),
            (self.short, "rows whose last cells are left out, and read as blank"),
        ];
        let counts = counts.into_iter().filter(|(count, _)| count.records > 0);
        counts.map(|(count, what)| {
            format!("{what}: {} (first on line {})", count.records, count.first_line)
        })
    }
}

impl Rows {
    pub(super) fn new(shape: &Shape) -> Self {
        Self {
            columns: vec![Texts::default(); shape.width],
            lines: Vec::new(),
            tally: Tally::default(),
        }
    }

    /// Adds a record of cleaned cells, unless it is blank, a comment or the header.
    /// `is_quoted` is for one whose first cell was in quotes.
    #[inline]
    pub(super) fn push<'a>(
        &mut self,
        shape: &Shape,
        line: u32,
        is_quoted: bool,
        cells: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<(), String> {
        let first = cells.clone().next().unwrap_or("");
        let is_suspect = matches!(first.as_bytes().first(), None | Some(b'#' | b'%' | b'`'))
            || shape.header.first().is_some_and(|name| name == first);
        if line < shape.first_line
            || is_suspect
                && self.skips(shape, line, is_quoted, &cells.clone().collect::<Vec<_>>())?
        {
            return Ok(());
        }
        let mut columns = self.columns.iter_mut();
        for cell in cells {
            match columns.next() {
                Some(column) => column.push(cell),
                None if cell.is_empty() => {}
                None => return Err(too_many_cells(shape, line, cell)),
            }
        }
        if columns.len() > 0 {
            self.tally.short.add(1, line);
            self.tally.gaps += columns.len();
            columns.for_each(|column| column.push(""));
            check_gaps(self.tally.gaps, (self.lines.len() + 1) * shape.width - self.tally.gaps)?;
        }
        self.lines.push(line);
        Ok(())
    }

    /// Adds a record that was written out with one empty cell. In a table of one column, that is
    /// a row without a value, and no blank line.
    pub(super) fn push_empty(&mut self, shape: &Shape, line: u32) {
        if shape.width == 1 && line >= shape.first_line {
            self.columns[0].push("");
            self.lines.push(line);
        }
    }

    #[cold]
    fn skips(
        &mut self,
        shape: &Shape,
        line: u32,
        is_quoted: bool,
        cells: &[&str],
    ) -> Result<bool, String> {
        let first = cells.first().copied().unwrap_or_default();
        let is_header = !cells.is_empty() && cells == shape.header;
        let is_whole = !shape.spaced
            && cells.len() == shape.width
            && cells.iter().skip(1).any(|cell| !cell.is_empty());
        let is_comment = if shape.numbered && !is_quoted {
            first.starts_with(['#', '%']) || is_comment(cells, shape.width, shape.spaced)
        } else if !is_whole || !starts_like_comment(first) || is_header {
            is_comment(cells, shape.width, shape.spaced)
        } else if is_quoted || shape.has_marked_ids {
            false
        } else {
            return Err(format!(
                "line {line} starts like a comment, with `{first:.60}`, but has a cell for every column; \
                 if it is a row, put double quotes around that cell, and otherwise delete the line"
            ));
        };
        self.tally.comments.add(is_comment.into(), line);
        self.tally.headers.add(is_header.into(), line);
        Ok(is_comment || is_header || cells.iter().all(|cell| cell.is_empty()))
    }
}

#[cold]
fn too_many_cells(shape: &Shape, line: u32, cell: &str) -> String {
    format!(
        "line {line} has more than the table's {} cells, from `{cell:.60}` on; \
         a value that contains the separator needs double quotes around it",
        shape.width
    )
}

/// A cell without the padding around it.
#[inline]
pub(crate) fn clean(cell: &str) -> &str {
    match cell.as_bytes() {
        [] => cell,
        bytes if bytes[0].is_ascii_graphic() && bytes[bytes.len() - 1].is_ascii_graphic() => cell,
        bytes => {
            let trimmed =
                cell.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}');
            // After `, ` a quote does not start the cell, so the CSV parser has left it in.
            let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            unquoted.filter(|_| bytes[0] == b' ').unwrap_or(trimmed)
        }
    }
}
