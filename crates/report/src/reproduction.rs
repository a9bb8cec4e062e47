//! The data of the page that sets the papers' tables beside ours.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Page;

/// The tables of one `reproduce` job.
#[derive(Clone, Debug, Serialize)]
pub struct Reproduction {
    /// How the models were trained and chosen.
    pub method: String,
    /// The number of runs that the time limit left out.
    pub not_run: usize,
    /// Each table or figure.
    pub tables: Vec<ReproducedTable>,
}

/// One table or figure of a paper.
#[derive(Clone, Debug, Serialize)]
pub struct ReproducedTable {
    /// Such as `table-3`. It decides what is plotted.
    pub name: &'static str,
    /// What it shows.
    pub title: &'static str,
    /// The names of its columns.
    pub measures: &'static [&'static str],
    /// Its rows, a dataset at a time.
    pub lines: Vec<ReproducedLine>,
    /// Statistics across rows, a sentence each.
    pub remarks: Vec<String>,
}

/// One model on one dataset.
#[derive(Clone, Debug, Serialize)]
pub struct ReproducedLine {
    /// The dataset's name.
    pub dataset: &'static str,
    /// The model's label.
    pub row: String,
    /// The number of seeds that were run.
    pub seeds: usize,
    /// One for each measure.
    pub cells: Vec<ReproducedCell>,
    /// The points of each curve.
    pub curves: BTreeMap<&'static str, Vec<Option<OverSeeds>>>,
}

/// One measure of one model.
#[derive(Clone, Debug, Serialize)]
pub struct ReproducedCell {
    /// Our figure as the table prints it, or why there is none.
    pub text: String,
    /// The same in numbers.
    pub ours: Option<OverSeeds>,
    /// Each seed's value.
    pub runs: Vec<Option<f64>>,
    /// The paper's figure as it prints it, such as `0.959±0.01`.
    pub published: Option<&'static str>,
}

/// A mean over seeds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct OverSeeds {
    /// The mean.
    pub mean: f64,
    /// The sample standard deviation, given two seeds or more.
    pub deviation: Option<f64>,
    /// The number of seeds.
    pub seeds: usize,
}

impl Reproduction {
    /// The whole page.
    pub fn html(&self) -> String {
        Page::new(include_bytes!("../web/dist/reproduction.html.gz")).html(self)
    }
}
