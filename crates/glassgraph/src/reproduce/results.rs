//! From runs' figures to a table, in Markdown and CSV.

use std::fmt::Write;

use glassgraph_analysis::{Estimate, deviation, mean, pearson};
use glassgraph_data::write::{Format, TableWriter};
use glassgraph_report::{OverSeeds, ReproducedCell, ReproducedLine, ReproducedTable};
use serde_json::Value;

use super::experiment::Figures;
use super::tables::{Remark, Row, Table};
use crate::Result;
use crate::output::Output;

/// One row of a table on one dataset, with the figures of each seed that has been run.
pub(super) struct Line<'a> {
    pub(super) dataset: &'static str,
    pub(super) row: Row,
    pub(super) seeds: Vec<Option<&'a Figures>>,
}

fn over_seeds(values: impl Iterator<Item = f64>) -> Option<OverSeeds> {
    let values: Vec<f64> = values.collect();
    let mean = mean(values.iter().copied())?;
    Some(OverSeeds { mean, deviation: deviation(&values), seeds: values.len() })
}

impl Line<'_> {
    fn values(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.seeds.iter().flatten().filter_map(move |figures| figures.get(name))
    }

    fn cell(&self, measure: &str) -> ReproducedCell {
        let runs: Vec<Option<f64>> = self.values(measure).map(Value::as_f64).collect();
        let ours = over_seeds(runs.iter().flatten().copied());
        let text = match (ours, self.values(measure).next()) {
            (Some(OverSeeds { mean, deviation, .. }), _) => {
                let places = if mean.abs() < 10.0 { 3 } else { 0 };
                let spread = deviation.map(|deviation| format!("±{deviation:.places$}"));
                format!("{mean:.places$}{}", spread.unwrap_or_default())
            }
            // Text cannot be averaged, so it is the first seed's.
            (None, Some(Value::String(text))) => text.clone(),
            (None, Some(_)) => "undefined".into(),
            (None, None) => "not run".into(),
        };
        ReproducedCell { text, ours, runs, published: self.row.published(self.dataset, measure) }
    }

    fn curve(&self, name: &str) -> Vec<Option<OverSeeds>> {
        let points = self.values(name).filter_map(Value::as_array).map(Vec::len).max().unwrap_or(0);
        let at = |point: usize| over_seeds(self.values(name).filter_map(|own| own[point].as_f64()));
        (0..points).map(at).collect()
    }
}

/// What the Markdown, the CSV file and the page are all written from.
pub(super) fn summarise(table: &Table, lines: &[Line]) -> ReproducedTable {
    let line = |line: &Line| ReproducedLine {
        dataset: line.dataset,
        row: line.row.label.clone(),
        seeds: line.seeds.iter().flatten().count(),
        cells: table.measures.iter().map(|measure| line.cell(measure)).collect(),
        curves: table.curves.iter().map(|&name| (name, line.curve(name))).collect(),
    };
    let sentence = |lines: &[Line]| {
        let remarks = remarks(table.remark?, table.measures, lines);
        (!remarks.is_empty()).then(|| format!("On {}, {}.", lines[0].dataset, remarks.join("; ")))
    };
    ReproducedTable {
        name: table.name,
        title: table.title,
        measures: table.measures,
        lines: lines.iter().map(line).collect(),
        remarks: lines.chunk_by(|a, b| a.dataset == b.dataset).filter_map(sentence).collect(),
    }
}

pub(super) fn markdown(table: &ReproducedTable) -> String {
    let mut text = format!("## {}: {}\n\n", table.name, table.title);
    let _ = writeln!(text, "| dataset | row | seeds | {} |", table.measures.join(" | "));
    let _ = writeln!(text, "|{}", "---|".repeat(3 + table.measures.len()));
    let cell = |cell: &ReproducedCell| {
        let theirs = cell.published.map(|theirs| format!(" ({theirs})"));
        cell.text.replace('|', "\\|") + &theirs.unwrap_or_default()
    };
    for ReproducedLine { dataset, row, seeds, cells, .. } in &table.lines {
        let cells = Vec::from_iter(cells.iter().map(cell)).join(" | ");
        let _ = writeln!(text, "| {dataset} | {row} | {seeds} | {cells} |");
    }
    text.extend(table.remarks.iter().map(|remark| format!("\n{remark}\n")));
    text
}

fn remarks(remark: Remark, measures: &[&str], lines: &[Line]) -> Vec<String> {
    let number = |figures: &Option<&Figures>, name: &str| (*figures)?.get(name)?.as_f64();
    let correlation = |other: &&str| {
        let runs = lines.iter().flat_map(|line| &line.seeds);
        let (x, y): (Vec<f64>, Vec<f64>) =
            runs.filter_map(|run| number(run, measures[0]).zip(number(run, other))).unzip();
        let r = pearson(&x, &y)?;
        Some(format!("{} and {other} correlate by {r:.2} over {} runs", measures[0], x.len()))
    };
    let change = |measure: &&str| {
        let [first, .., last] = lines else { return None };
        let pairs = first.seeds.iter().zip(&last.seeds);
        let estimate = Estimate::new(
            pairs.filter_map(|(a, b)| Some(number(b, measure)? - number(a, measure)?)),
            0.05,
        )?;
        let [low, high] = estimate.interval?;
        Some(format!(
            "{measure} changes by {:+.3} (95% interval {low:+.3} to {high:+.3})",
            estimate.mean
        ))
    };
    match remark {
        Remark::Correlations => measures[1..].iter().filter_map(correlation).collect(),
        Remark::Change => measures.iter().filter_map(change).collect(),
    }
}

/// `NAME.csv`: a row for each number of the table, and for each point of its curves.
pub(super) fn write_csv(output: &Output, table: &ReproducedTable) -> Result<()> {
    let mut rows: Vec<(&ReproducedLine, &str, String, OverSeeds, Option<&str>)> = Vec::new();
    for line in &table.lines {
        for (name, cell) in table.measures.iter().zip(&line.cells) {
            rows.extend(cell.ours.map(|ours| (line, *name, String::new(), ours, cell.published)));
        }
        for (name, points) in &line.curves {
            for (at, point) in points.iter().enumerate() {
                rows.extend(point.map(|ours| (line, *name, at.to_string(), ours, None)));
            }
        }
    }
    let published = |row: usize, part: usize| {
        rows[row].4.and_then(|text| text.split('±').nth(part)?.parse().ok()).unwrap_or(f64::NAN)
    };
    let writer = TableWriter::new(rows.len())
        .text("dataset", |row| rows[row].0.dataset)
        .text("row", |row| &rows[row].0.row)
        .text("measure", |row| rows[row].1)
        .text("point", |row| &rows[row].2)
        .integers("seeds", |row| rows[row].3.seeds as i64)
        .doubles("mean", |row| rows[row].3.mean)
        .doubles("deviation", |row| rows[row].3.deviation.unwrap_or(f64::NAN))
        .doubles("published", |row| published(row, 0))
        .doubles("published_deviation", |row| published(row, 1));
    output.write_table(table.name, &writer, Format::Csv)
}
