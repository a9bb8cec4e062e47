//! From runs' figures to a table, in Markdown and CSV.

use std::fmt::Write;

use glassgraph_analysis::{Estimate, deviation, mean, pearson};
use glassgraph_data::write::{Format, TableWriter};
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

/// A mean over seeds.
#[derive(Clone, Copy)]
struct Summary {
    mean: f64,
    /// The sample standard deviation; NaN with one seed.
    deviation: f64,
    seeds: usize,
}

impl Summary {
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.collect();
        let mean = mean(values.iter().copied())?;
        Some(Self { mean, deviation: deviation(&values).unwrap_or(f64::NAN), seeds: values.len() })
    }
}

impl Line<'_> {
    fn values(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.seeds.iter().flatten().filter_map(move |figures| figures.get(name))
    }

    fn summary(&self, name: &str) -> Option<Summary> {
        Summary::of(self.values(name).filter_map(Value::as_f64))
    }

    fn cell(&self, measure: &str) -> String {
        let ours = match (self.summary(measure), self.values(measure).next()) {
            (Some(Summary { mean, deviation, seeds }), _) => {
                let places = if mean.abs() < 10.0 { 3 } else { 0 };
                let spread =
                    if seeds > 1 { format!("±{deviation:.places$}") } else { String::new() };
                format!("{mean:.places$}{spread}")
            }
            // Text cannot be averaged, so it is the first seed's.
            (None, Some(Value::String(text))) => text.replace('|', "\\|"),
            (None, Some(_)) => "undefined".into(),
            (None, None) => "not run".into(),
        };
        self.row
            .published(self.dataset, measure)
            .map_or(ours.clone(), |theirs| format!("{ours} ({theirs})"))
    }
}

pub(super) fn markdown(table: &Table, lines: &[Line]) -> String {
    let mut text = format!("## {}: {}\n\n", table.name, table.title);
    let _ = writeln!(text, "| dataset | row | seeds | {} |", table.measures.join(" | "));
    let _ = writeln!(text, "|{}", "---|".repeat(3 + table.measures.len()));
    for line in lines {
        let cells: Vec<String> = table.measures.iter().map(|measure| line.cell(measure)).collect();
        let seeds = line.seeds.iter().flatten().count();
        let _ = writeln!(
            text,
            "| {} | {} | {seeds} | {} |",
            line.dataset,
            line.row.label,
            cells.join(" | ")
        );
    }
    for lines in lines.chunk_by(|a, b| a.dataset == b.dataset) {
        let remarks =
            table.remark.map_or(Vec::new(), |remark| remarks(remark, table.measures, lines));
        if !remarks.is_empty() {
            let _ = writeln!(text, "\nOn {}, {}.", lines[0].dataset, remarks.join("; "));
        }
    }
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
pub(super) fn write_csv(output: &Output, table: &Table, lines: &[Line]) -> Result<()> {
    let mut rows: Vec<(&Line, &str, Option<usize>, Summary)> = Vec::new();
    for line in lines {
        rows.extend(
            table.measures.iter().filter_map(|&name| Some((line, name, None, line.summary(name)?))),
        );
        for &name in table.curves {
            let points =
                line.values(name).filter_map(Value::as_array).map(Vec::len).max().unwrap_or(0);
            let at = |point: usize| {
                Summary::of(line.values(name).filter_map(|curve| curve[point].as_f64()))
            };
            rows.extend(
                (0..points).filter_map(|point| Some((line, name, Some(point), at(point)?))),
            );
        }
    }
    let points: Vec<String> =
        rows.iter().map(|row| row.2.map_or(String::new(), |point| point.to_string())).collect();
    let published = |row: usize, part: usize| {
        let text = rows[row].0.row.published(rows[row].0.dataset, rows[row].1);
        text.and_then(|text| text.split('±').nth(part)?.parse().ok()).unwrap_or(f64::NAN)
    };
    let writer = TableWriter::new(rows.len())
        .text("dataset", |row| rows[row].0.dataset)
        .text("row", |row| &rows[row].0.row.label)
        .text("measure", |row| rows[row].1)
        .text("point", |row| &points[row])
        .integers("seeds", |row| rows[row].3.seeds as i64)
        .doubles("mean", |row| rows[row].3.mean)
        .doubles("deviation", |row| rows[row].3.deviation)
        .doubles("published", |row| published(row, 0))
        .doubles("published_deviation", |row| published(row, 1));
    output.write_table(table.name, &writer, Format::Csv)
}
