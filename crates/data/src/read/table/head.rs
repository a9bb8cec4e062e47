//! Finds the header among a table's first rows.

use super::names::{is_usual, unnamed};
use super::numbers::{Decimal, number};
use super::rows::Shape;
use super::units::is_units_row;
use super::{Table, times};
use crate::ReadOptions;
use crate::column::name_key;

/// The rows from which the layout is judged.
pub(super) const SAMPLE_ROWS: usize = 2000;
/// The header is looked for in this many of them.
pub(super) const HEADER_WITHIN: usize = 50;

/// Whether a table's first row names its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Header {
    #[default]
    Present,
    Absent,
    /// It is text like the rows below it, with no usual name. It was taken as the header.
    Unsure,
}

/// A row that is not blank, with its line.
pub(super) type SampleRow = (u32, Vec<String>);

/// Sets the table's names, header, comments and decimal mark, and says how to take its rows.
/// `spaced` is for cells that are separated by any run of spaces.
pub(super) fn settle(
    table: &mut Table,
    sample: &[SampleRow],
    spaced: bool,
    options: &ReadOptions,
) -> Shape {
    let rows: Vec<&[String]> = sample.iter().map(|(_, cells)| cells.as_slice()).collect();
    let width = usual_width(&rows);
    // Among edges between plain numbers, `#4 5` is an edge that was commented out.
    let is_pair =
        |row: &&[String]| row.len() > 1 && row[..2].iter().all(|cell| cell.parse::<u64>().is_ok());
    let unmarked_rows = rows.iter().copied().filter(|row| !is_marked(row));
    let numbered = unmarked_rows.clone().skip(1).all(|row| is_pair(&row))
        && unmarked_rows.filter(is_pair).count() > 1;
    let (first, header) = match named_header(&rows, width, spaced, options) {
        Some(first) => (first, Header::Present),
        None => {
            let is_data = |row: &&[String]| {
                !(is_comment(row, width, spaced)
                    || is_title(row, width, spaced)
                    || numbered && is_marked(row) && is_numeric(&row[0][1..]))
            };
            let first = rows.iter().position(is_data).unwrap_or(0);
            (first, judge_first_row(&rows[first..], options))
        }
    };
    for (line, cells) in &sample[..first] {
        let text = cells.join(" ");
        if is_marked(cells) {
            table.comments.push(text);
        } else {
            table.note(format!("skipped line {line}, above the table: `{:.60}`", text.trim()));
        }
    }
    (table.header, table.header_line) = (header, sample[first].0);
    table.names = if header == Header::Absent {
        let data = rows[first..].iter().filter(|row| !is_comment(row, width, spaced));
        (1..=data.map(|row| extent(row)).max().unwrap_or(1)).map(|at| at.to_string()).collect()
    } else {
        let named = unmarked(rows[first], spaced).into_iter().enumerate();
        named
            .map(|(at, name)| if name.is_empty() { unnamed(at) } else { name.to_owned() })
            .collect()
    };
    let mut last = first;
    if header != Header::Absent && is_units_row(&rows[first + 1..]) {
        last += 1;
        let (line, text) = (sample[last].0, rows[last].join(" "));
        table.note(format!(
            "skipped line {line}, which gives units or types: `{:.60}`",
            text.trim()
        ));
    }
    let cells = rows[first..].iter().take(200).flat_map(|row| row.iter());
    let shown = Decimal::shown_by(cells.map(String::as_str));
    // Between commas, a quoted `1,5` is more likely a list than proof about the other columns.
    if table.decimal != Some(Decimal::Point) {
        (table.decimal, table.shows_decimal_comma) =
            (shown.or(table.decimal), shown == Some(Decimal::Comma));
    }
    Shape {
        width: table.names.len(),
        first_line: sample[last].0.saturating_add((header != Header::Absent).into()),
        header: if header == Header::Present { rows[first].to_vec() } else { Vec::new() },
        spaced,
        numbered,
        has_marked_ids: !table.is_text
            || rows[first..]
                .iter()
                .flat_map(|row| row.iter().skip(1))
                .any(|cell| starts_like_comment(cell)),
    }
}

/// The commonest number of cells in a row, comments aside.
pub(super) fn usual_width(rows: &[&[String]]) -> usize {
    let mut widths: Vec<usize> =
        rows.iter().filter(|row| !is_marked(row)).map(|row| row.len()).collect();
    // Titles come first, so in a table of very few rows the last one breaks a tie.
    let last = widths.last().copied().or(rows.last().map(|row| row.len())).unwrap_or(0);
    widths.sort_unstable();
    let runs = widths.chunk_by(usize::eq);
    runs.max_by_key(|run| (run.len(), run[0] == last)).map_or(last, |run| run[0])
}

/// The first of the widest rows that have usual or asked-for names, and only a preamble above.
fn named_header(
    rows: &[&[String]],
    width: usize,
    spaced: bool,
    options: &ReadOptions,
) -> Option<usize> {
    let asked = options.named_columns().filter(|name| !is_numeric(name));
    let asked: Vec<String> = asked.map(name_key).collect();
    let candidates = rows.iter().enumerate().take(HEADER_WITHIN).filter_map(|(at, row)| {
        let names = unmarked(row, spaced);
        let known =
            names.iter().filter(|name| is_usual(name) || asked.contains(&name_key(name))).count();
        let is_sentence = (is_marked(row) || spaced) && names.len() != width;
        let above = &rows[..at];
        let after_data = above
            .iter()
            .any(|other| !is_marked(other) && is_numeric(&other[0]) && filled(other) > 1);
        let after_titles =
            width == 1 || above.iter().all(|other| is_marked(other) || filled(other) < filled(row));
        let is_clear = known >= 2
            || (known == 1
                && after_titles
                && !is_comment(row, width, spaced)
                && !is_title(row, width, spaced));
        // In a graph of words, `parent,child` is one more edge.
        let others =
            || rows.iter().filter(|other| *other != row).flat_map(|other| other.iter().take(2));
        let is_edge =
            || !after_titles && row.iter().take(2).any(|name| others().any(|cell| cell == name));
        (is_clear && !is_sentence && !after_data && !is_numeric(&row[0]) && !is_edge())
            .then_some(((!is_marked(row), extent(row)), at))
    });
    candidates.max_by_key(|&(rank, at)| (rank, std::cmp::Reverse(at))).map(|(_, at)| at)
}

fn judge_first_row(rows: &[&[String]], options: &ReadOptions) -> Header {
    let (first, below) = (rows[0], &rows[1..]);
    let column =
        |at: usize| below.iter().filter_map(move |row| row.get(at)).filter(|cell| !cell.is_empty());
    let heads_numbers = |(at, cell): (usize, &String)| {
        !cell.is_empty()
            && !is_numeric(cell)
            && column(at).next().is_some()
            && column(at).all(|cell| is_numeric(cell))
    };
    // pandas names columns 0, 1, 2, … after an index that has a name or none.
    let counts_up = first.iter().skip(1).enumerate().all(|(at, cell)| *cell == at.to_string());
    let is_numbered = counts_up
        && first.len() > 2
        && (first[0].is_empty() || first.len() > 3 && !is_numeric(&first[0]));
    let recurs = |cell: &String| column(0).chain(column(1)).any(|other| other == cell);
    if is_numbered {
        Header::Present
    } else if first.iter().take(2).any(recurs) {
        Header::Absent
    } else if first.iter().enumerate().any(heads_numbers) {
        Header::Present
    } else if first.iter().any(|cell| is_numeric(cell)) || options.named_columns().any(is_numeric) {
        Header::Absent
    } else {
        Header::Unsure
    }
}

pub(super) fn is_numeric(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|mark| number(cell, mark).is_some())
        || times::iso(cell).is_some()
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn extent(row: &[String]) -> usize {
    row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

fn is_title(row: &[String], width: usize, spaced: bool) -> bool {
    let odd_width = if spaced { row.len() > width } else { row.len() < width };
    (width > 1 && filled(row) == 1 || odd_width) && !is_numeric(&row[0])
}

fn is_marked(row: &[String]) -> bool {
    row[0].starts_with(['#', '%']) || row[0].starts_with("```")
}

/// `#rust,#python` is an edge between two hashtags, but `# rust` and `#rust` alone are comments.
pub(super) fn is_comment(row: &[impl AsRef<str>], width: usize, spaced: bool) -> bool {
    let first = row.first().map_or("", AsRef::as_ref);
    let alone = row.iter().skip(1).all(|cell| cell.as_ref().is_empty());
    let comment = first.strip_prefix(['#', '%']).is_some_and(|rest| {
        alone
            || row.len() != width
            || rest.starts_with(' ')
            || spaced && rest.chars().all(|c| "#%".contains(c))
    });
    comment || alone && first.starts_with("```")
}

pub(super) fn starts_like_comment(cell: &str) -> bool {
    cell.starts_with("# ") || cell.starts_with("% ")
}

/// A header's cells, without the `#` that NumPy and SNAP put before them.
fn unmarked(row: &[String], spaced: bool) -> Vec<&str> {
    let mut names: Vec<&str> = row.iter().map(String::as_str).collect();
    match names[0].strip_prefix('#').map(str::trim) {
        Some("") if spaced && names.len() > 1 => return names.split_off(1),
        Some("") | None => {}
        Some(name) => names[0] = name,
    }
    names
}
