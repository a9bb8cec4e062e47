//! Parts of summaries.

use std::fmt;

use glassgraph_data::{Dataset, Info, Unseen};

/// `1 graph`, `4,337 graphs`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if number == 1 { "" } else { "s" })
}

/// The opening lines of every summary: what was read, what was used, and what was left out.
pub(crate) fn describe_reading(
    out: &mut fmt::Formatter,
    info: &Info,
    dataset: &Dataset,
    unseen: &[Unseen],
) -> fmt::Result {
    writeln!(out, "Read {}.", info.counts_line())?;
    writeln!(out, "{}", info.columns_line())?;
    for note in &dataset.reading.notes {
        writeln!(out, "Note: {note}")?;
    }
    if let rejected @ 1.. = dataset.reading.rejected.len() {
        writeln!(
            out,
            "Rejected {} that could not be read; see rejected.csv.",
            count(rejected, "record")
        )?;
    }
    for values in unseen.chunk_by(|a, b| a.column == b.column) {
        let total = values.iter().map(|unseen| unseen.count).sum();
        let name = |unseen: &Unseen| format!("{} × {}", unseen.value.escape_debug(), unseen.count);
        let names: Vec<_> = values.iter().take(8).map(name).collect();
        let (column, more) = (&values[0].column, if values.len() > 8 { ", …" } else { "" });
        writeln!(
            out,
            "Unseen in training: {} of `{column}` ({}{more}).",
            count(total, "value"),
            names.join(", ")
        )?;
    }
    Ok(())
}
