//! The `inspect` job: a model's layers → FSAM → a diagnosis, a report, tables and graphs.

mod activations;
mod analysing;
mod saved;
mod settings;
mod sweep;
mod trials;

use std::fmt;
use std::path::{Path, PathBuf};

use glassgraph_analysis::Inspection;
use glassgraph_data::{Ids, ReadOptions};
use glassgraph_report::{FILE_NAME, inspection_page};
use serde_json::json;

pub use settings::{DepthChoice, InspectSettings, SplitRule};

use crate::output::{Output, json};
use crate::record::{Record, Stopwatch};
use crate::{Observer, Result};

const FSAM: &str = "fsam.json";

/// What to inspect, how, and where to.
#[derive(Clone, Debug)]
pub struct InspectJob {
    /// Whose layers.
    pub subject: Subject,
    /// What to train, and how to analyse.
    pub settings: InspectSettings,
    /// The folder for the results.
    pub output: PathBuf,
    /// Whether an earlier run in that folder may be replaced.
    pub force: bool,
    /// Whether to write `report.html`.
    pub report: bool,
}

/// Whose layers are inspected.
#[derive(Clone, Debug)]
pub enum Subject {
    /// Those of node classifiers that are trained for the purpose, at several depths.
    Sweep {
        /// One network with labels.
        data: PathBuf,
        /// How to read it.
        read: ReadOptions,
        /// Whether to go on from the output folder's checkpoint, if it has one.
        resume: bool,
    },
    /// Those of a model that `embed` or `inspect` saved.
    Saved {
        /// The graphs to run it on.
        data: PathBuf,
        /// How to read them.
        read: ReadOptions,
        /// Its `model.safetensors`.
        model: PathBuf,
    },
    /// Those of any model, recorded in an `.npz` or safetensors file.
    Activations(PathBuf),
}

impl InspectJob {
    /// The paper's sweep over depths and seeds.
    pub fn sweep(data: impl AsRef<Path>, output: impl AsRef<Path>) -> Self {
        let subject = Subject::Sweep {
            data: data.as_ref().into(),
            read: ReadOptions::default(),
            resume: false,
        };
        Self {
            subject,
            settings: InspectSettings::default(),
            output: output.as_ref().into(),
            force: false,
            report: true,
        }
    }
}

/// A finished `inspect` job. It prints as a summary.
#[derive(Debug)]
pub struct InspectRun {
    /// Everything that was found; the content of `fsam.json`.
    pub inspection: Inspection,
    ids: Ids,
    title: String,
    reading: String,
    output: PathBuf,
    has_report: bool,
    pub(crate) stopwatch: Stopwatch,
}

/// What the three ways in share.
struct Workshop<'a> {
    settings: &'a InspectSettings,
    observer: &'a dyn Observer,
    output: Output,
    stopwatch: Stopwatch,
}

/// What each of them finds.
struct Inspected {
    inspection: Inspection,
    /// What each row is called.
    ids: Ids,
    record: Record,
}

/// Analyses a model's layers, and writes the output folder.
pub fn inspect(job: &InspectJob, observer: &dyn Observer) -> Result<InspectRun> {
    let (settings, stopwatch) = (&job.settings, Stopwatch::start());
    settings.check()?;
    let output = Output::claim(&job.output, job.force)?;
    output.expect(&[FSAM])?;
    output.expect(job.report.then_some(FILE_NAME).as_slice())?;
    output.begin(observer, "Reading")?;
    let mut workshop = Workshop { settings, observer, output, stopwatch };
    let Inspected { inspection, ids, record } = match &job.subject {
        Subject::Sweep { data, read, resume } => sweep::inspect(data, read, *resume, &mut workshop),
        Subject::Saved { data, read, model } => saved::inspect(data, read, model, &mut workshop),
        Subject::Activations(file) => activations::inspect(file, &mut workshop),
    }?;

    let Workshop { output, stopwatch, .. } = workshop;
    stopwatch.lap("analysis");
    output.begin(observer, "Writing")?;
    output.write(FSAM, &json(&inspection))?;
    for table in inspection.tables(&ids) {
        table.write_csv(&output.staging().join(format!("{}.csv", table.name)))?;
    }
    for (name, graph) in inspection.graphml() {
        output.write(&name, graph.as_bytes())?;
    }
    let title = record.input.name();
    if job.report {
        output.write(FILE_NAME, inspection_page(&title, &inspection, &ids).as_bytes())?;
    }
    stopwatch.lap("writing");
    output.publish("inspect", record.with(json!({"settings": settings, "timings": stopwatch})))?;
    let (reading, output, has_report) = (record.words, job.output.clone(), job.report);
    Ok(InspectRun { inspection, ids, title, reading, output, has_report, stopwatch })
}

impl InspectRun {
    /// The page that `report.html` holds, whether or not the job wrote it.
    pub fn report(&self) -> String {
        inspection_page(&self.title, &self.inspection, &self.ids)
    }
}

impl fmt::Display for InspectRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for paragraph in &self.inspection.diagnosis {
            writeln!(out, "{}\n", glassgraph_data::words::printable(paragraph.clone()))?;
        }
        let (fsam, seconds) = (self.output.join(FSAM), self.stopwatch.total());
        write!(out, "{}", self.reading)?;
        writeln!(
            out,
            "Took {seconds:.1} s. The figures are in {}, with tables and graphs beside it.",
            fsam.display()
        )?;
        if self.has_report {
            writeln!(
                out,
                "To see into the layers, open {}.",
                self.output.join(FILE_NAME).display()
            )?;
        }
        Ok(())
    }
}
