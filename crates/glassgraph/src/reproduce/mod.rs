//! The `reproduce` job: the papers' tables, with the published figures beside ours.

mod benchmark;
mod experiment;
mod results;
mod schedule;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use glassgraph_data::words::counted;
use glassgraph_report::{FILE_NAME, Reproduction};
use serde::Serialize;

use self::benchmark::Benchmark;
use self::experiment::Experiment;
use self::results::Line;
use self::schedule::{RUNS, Schedule};
use self::tables::{Model, Row, TABLES, Table};
use crate::output::Output;
use crate::{Error, Observer, Result};

const MARKDOWN: &str = "tables.md";

/// Which tables to work out, and how far.
#[derive(Clone, Debug, Serialize)]
pub struct ReproduceJob {
    /// Some of [`ReproduceJob::tables`]. They are run in this order, a seed at a time.
    pub tables: Vec<String>,
    /// The only datasets to run; if empty, all of those tables'.
    pub datasets: Vec<String>,
    /// The only rows to run, by their labels; if empty, all.
    pub rows: Vec<String>,
    /// Copies of datasets, by name. Others are downloaded.
    #[serde(skip)]
    pub data: Vec<(String, PathBuf)>,
    /// The seeds are those below this.
    pub seeds: u64,
    /// Fewer epochs than the papers', for a quick look.
    pub epochs: Option<usize>,
    /// Whether validation labels choose the epoch, as in the INGENIOUS paper, and not the last.
    pub best_epoch: bool,
    /// No run is started after this long, and the tables then say what was not run.
    pub time_limit: Option<Duration>,
    /// The folder for the results.
    #[serde(skip)]
    pub output: PathBuf,
    /// Whether to reuse the runs of that folder, finished or not.
    pub resume: bool,
    /// Whether earlier tables in that folder may be replaced.
    pub force: bool,
    /// Whether to write `report.html`.
    pub report: bool,
}

impl ReproduceJob {
    /// One table, whole, with the paper's three seeds.
    pub fn new(table: &str, output: impl AsRef<Path>) -> Self {
        Self {
            tables: vec![table.into()],
            datasets: Vec::new(),
            rows: Vec::new(),
            data: Vec::new(),
            seeds: 3,
            epochs: None,
            best_epoch: false,
            time_limit: None,
            output: output.as_ref().into(),
            resume: false,
            force: false,
            report: true,
        }
    }

    /// The name and title of each table and figure.
    pub fn tables() -> impl Iterator<Item = (&'static str, &'static str)> {
        TABLES.iter().map(|table| (table.name, table.title))
    }

    /// Each chosen table, with its chosen datasets and rows.
    fn choose(&self) -> Result<Vec<Chosen>> {
        let find = |name: &String| {
            let table = TABLES.iter().find(|table| table.name == name);
            table.ok_or_else(|| unknown("table", name, Self::tables().map(|table| table.0.into())))
        };
        let tables = self.tables.iter().map(find).collect::<Result<Vec<_>>>()?;
        let datasets = |tables: &[&Table]| {
            tables
                .iter()
                .flat_map(|table| table.datasets)
                .map(|&name| name.into())
                .collect::<Vec<String>>()
        };
        let labels: Vec<String> =
            tables.iter().flat_map(|table| (table.rows)()).map(|row| row.label).collect();
        let copies: Vec<String> = self.data.iter().map(|copy| copy.0.clone()).collect();
        let everywhere = datasets(&TABLES.iter().collect::<Vec<_>>());
        for (what, asked, known) in [
            ("dataset", &self.datasets, datasets(&tables)),
            ("dataset", &copies, everywhere),
            ("row", &self.rows, labels),
        ] {
            if let Some(name) =
                asked.iter().find(|name| !known.iter().any(|known| is_same(known, name)))
            {
                return Err(unknown(what, name, known.into_iter()));
            }
        }
        let admits = |asked: &[String], name: &str| {
            asked.is_empty() || asked.iter().any(|asked| is_same(asked, name))
        };
        let chosen = |table: &'static Table| {
            let datasets = table.datasets.iter().filter(|name| admits(&self.datasets, name));
            let rows = || (table.rows)().into_iter().filter(|row| admits(&self.rows, &row.label));
            Chosen {
                table,
                lines: datasets
                    .flat_map(|&dataset| rows().map(move |row| (dataset, row)))
                    .collect(),
            }
        };
        Ok(tables.into_iter().map(chosen).collect())
    }
}

struct Chosen {
    table: &'static Table,
    lines: Vec<(&'static str, Row)>,
}

/// Letter case, spaces and the kind of minus do not matter.
fn is_same(a: &str, b: &str) -> bool {
    let key = |name: &str| name.to_lowercase().replace('−', "-").replace(' ', "");
    key(a) == key(b)
}

fn unknown(what: &str, name: &str, known: impl Iterator<Item = String>) -> Error {
    let known: Vec<String> = known.collect::<BTreeSet<_>>().into_iter().collect();
    Error::Input(format!("there is no {what} `{name}` here; choose from {}", known.join(", ")))
}

/// A finished `reproduce` job. It prints as its tables.
#[derive(Clone, Debug)]
pub struct ReproduceRun {
    /// The tables, in Markdown.
    pub text: String,
    /// The runs that the time limit left out.
    pub not_run: usize,
    results: Reproduction,
    output: PathBuf,
    has_report: bool,
}

/// Runs what the tables need, several runs at a time, and writes the output folder.
pub fn reproduce(job: &ReproduceJob, observer: &dyn Observer) -> Result<ReproduceRun> {
    let chosen = job.choose()?;
    let mut output = Output::claim(&job.output, job.force)?;
    let names = chosen.iter().map(|chosen| format!("{}.csv", chosen.table.name));
    output.expect(&names.chain([MARKDOWN.into(), RUNS.into()]).collect::<Vec<_>>())?;
    output.expect(job.report.then_some(FILE_NAME).as_slice())?;
    let mut benchmarks: Vec<Benchmark> = Vec::new();
    for &(name, _) in chosen.iter().flat_map(|chosen| &chosen.lines) {
        if benchmarks.iter().all(|open| open.name != name) {
            let copy =
                job.data.iter().find(|copy| is_same(&copy.0, name)).map(|copy| copy.1.clone());
            benchmarks.push(Benchmark::open(name, copy, &mut output, observer)?);
        }
    }
    let experiment = |(dataset, row): &(&str, Row), seed| {
        let benchmark =
            benchmarks.iter().find(|open| open.name == *dataset).expect("it was opened above");
        Experiment::new(benchmark, &row.model, seed, job.epochs)
    };
    let is_watched = |table: &Table, row: &Row| {
        let has_curves = table.curves.iter().any(|curve| curve.ends_with("_by_epoch"));
        matches!(row.model, Model::Embedder(..)) && (job.best_epoch || has_curves)
    };

    let mut schedule = Schedule::open(&output, job)?;
    for seed in 0..job.seeds {
        for Chosen { table, lines } in &chosen {
            for line in lines {
                schedule.want(experiment(line, seed)?, is_watched(table, &line.1));
            }
        }
    }
    let (finished, not_run) = schedule.run(&benchmarks, job.time_limit, observer)?;

    let epoch = match job.best_epoch {
        true => "Validation labels chose each embedder's epoch, as in the paper.",
        false => {
            "Each model is that of its last epoch; the INGENIOUS paper chose the epoch by validation labels."
        }
    };
    let epochs = job.epochs.map(|own| format!("\nTraining was set to {}.", counted(own, "epoch")));
    let mismatches: String = benchmarks.iter().filter_map(Benchmark::mismatch).collect();
    let method = format!("{epoch}{}{mismatches}", epochs.unwrap_or_default());
    let mut text = format!(
        "Means and deviations over seeds, with the published figure in brackets. {method}\n"
    );
    let mut results = Reproduction { method, not_run, tables: Vec::new() };
    for Chosen { table, lines } in &chosen {
        let line = |line: &(&'static str, Row)| -> Result<Line> {
            let figures = |seed| {
                Ok(finished.figures(
                    &experiment(line, seed)?,
                    is_watched(table, &line.1),
                    job.best_epoch,
                ))
            };
            Ok(Line {
                dataset: line.0,
                row: line.1.clone(),
                seeds: (0..job.seeds).map(figures).collect::<Result<_>>()?,
            })
        };
        let table = results::summarise(table, &lines.iter().map(line).collect::<Result<Vec<_>>>()?);
        text = format!("{text}\n{}", results::markdown(&table));
        results::write_csv(&output, &table)?;
        results.tables.push(table);
    }
    if job.report {
        output.write(FILE_NAME, results.html().as_bytes())?;
    }
    output.write(MARKDOWN, text.as_bytes())?;
    output.write(RUNS, &finished.to_bytes())?;
    let items: BTreeMap<_, _> =
        benchmarks.iter().map(|open| (open.name, open.dataset.item_count())).collect();
    output.publish("reproduce", serde_json::json!({ "settings": job, "items": items }))?;
    Ok(ReproduceRun { text, not_run, results, output: job.output.clone(), has_report: job.report })
}

impl ReproduceRun {
    /// The page that `report.html` holds, whether or not the job wrote it.
    pub fn report(&self) -> String {
        self.results.html()
    }
}

impl fmt::Display for ReproduceRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.text)?;
        if self.not_run > 0 {
            writeln!(
                out,
                "Time ran out with {} to go; pass --resume --force to go on.",
                counted(self.not_run, "run")
            )?;
        }
        writeln!(
            out,
            "This is in {}, with a CSV file for each table.",
            self.output.join(MARKDOWN).display()
        )?;
        if self.has_report {
            writeln!(out, "To see the plots, open {}.", self.output.join(FILE_NAME).display())?;
        }
        Ok(())
    }
}
