//! Recognises a row of units or types under a header.

use super::head::is_numeric;
use super::numbers::{currency, is_gap};

const WORDS: &str = "- – — % id text string str int integer float double number numeric bool \
     boolean date datetime category count unit units";

/// Whether the first of the rows below a header describes its columns, as `-,-,EUR` does.
pub(super) fn is_units_row(rows: &[&[String]]) -> bool {
    let [row, below @ ..] = rows else { return false };
    let column = |at: usize| below.iter().filter_map(move |row| Some(row.get(at)?.as_str()));
    let is_unit = |at: usize, cell: &str| {
        WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(cell))
            || currency(&format!("1 {cell}")) == Some(cell)
            || is_bracketed(cell) && !column(at).any(is_bracketed)
    };
    let heads_numbers = |at: usize, cell: &str| {
        let mut values = column(at).filter(|cell| !is_gap(cell)).peekable();
        !is_numeric(cell) && !is_gap(cell) && values.peek().is_some() && values.all(is_numeric)
    };
    let filled = || row.iter().map(String::as_str).enumerate().filter(|(_, cell)| !cell.is_empty());
    // In a graph of words, `text,string` is one more edge.
    let recurs =
        |cell: &str| !is_gap(cell) && column(0).chain(column(1)).any(|other| other == cell);
    !below.is_empty()
        && !row[0].starts_with('#')
        && filled().any(|(at, _)| at > 0)
        && filled().all(|(at, cell)| is_unit(at, cell) || heads_numbers(at, cell))
        && !filled().any(|(at, cell)| at < 2 && recurs(cell))
}

/// Such as `(kg)` or `[mm]`, but not the salt `[Na+].[Cl-]`.
fn is_bracketed(cell: &str) -> bool {
    let inner = cell.strip_prefix(['(', '[']).and_then(|rest| rest.strip_suffix([')', ']']));
    inner.is_some_and(|inner| !inner.contains(['(', '[']))
}
