//! The `inspect` job: a model's layers → FSAM → a diagnosis, a report, tables and graphs.

mod activations;
mod analysing;
mod capacity;
mod memory;
mod named;
mod saved;
mod settings;
mod sweep;
mod trials;
mod workers;

use std::fmt;
use std::path::{Path, PathBuf};

use glassgraph_data::arrays::Arrays;
use glassgraph_data::{Dataset, ReadOptions};
use glassgraph_report::FILE_NAME;
use serde_json::json;

pub use activations::{Controls, Rerun};
pub use memory::{Answers, Inspected, inspect_arrays, inspect_depths, inspect_model};
pub use saved::SavedModel;
pub use settings::{DepthChoice, InspectSettings, SplitRule};
use workers::Workers;
pub use workers::{Spread, train_unit};

use crate::input::{Provenance, classes, set_level};
use crate::output::{Checkpoints, MODEL, Output, json};
use crate::predictions::{self, PREDICTIONS};
use crate::record::{Record, Stopwatch};
use crate::{Device, Error, Observer, Result};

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
    /// Everything that was found.
    pub found: Inspected,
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
    /// What messages call the data.
    source: &'a Path,
    /// There is none in memory.
    output: Option<&'a Output>,
    stopwatch: Stopwatch,
}

impl<'a> Workshop<'a> {
    fn in_memory(settings: &'a InspectSettings, observer: &'a dyn Observer) -> Result<Self> {
        settings.check()?;
        let (source, stopwatch) = ("the data".as_ref(), Stopwatch::start());
        Ok(Self { settings, observer, source, output: None, stopwatch })
    }

    fn check_stop(&self) -> Result<()> {
        match self.observer.should_stop() {
            true => Err(Error::Interrupted { resumable: false }),
            false => Ok(()),
        }
    }

    /// Announces a stage, unless the job is to stop.
    fn begin(&self, stage: &str) -> Result<()> {
        match self.output {
            Some(output) => output.begin(self.observer, stage),
            None => self.observer.begin(stage),
        }
    }

    fn discard_checkpoint(&self) {
        self.output.inspect(|output| output.discard_checkpoint());
    }
}

/// Tells whether two datasets are the same: by their files or, if they have none, by their edges
/// and labels.
fn fingerprint(dataset: &Dataset) -> Result<String> {
    if let files @ [first, ..] = &dataset.reading.files[..]
        && files.iter().all(|file| file.is_file())
    {
        return Ok(Provenance::new(first, files, None)?.hash);
    }
    let (labels, mut hasher) = (classes(dataset).map(|own| &own.codes), blake3::Hasher::new());
    for number in dataset.graphs.edges().as_flattened().iter().chain(labels.into_iter().flatten()) {
        hasher.update(&number.to_le_bytes());
    }
    Ok(hasher.finalize().to_string())
}

/// Analyses a model's layers, and writes the output folder.
pub fn inspect(job: &InspectJob, observer: &dyn Observer) -> Result<InspectRun> {
    let (settings, workshop) = (&job.settings, Workshop::in_memory(&job.settings, observer)?);
    let mut output = Output::claim(&job.output, job.force)?;
    output.expect(&[FSAM])?;
    output.expect(job.report.then_some(FILE_NAME).as_slice())?;
    output.begin(observer, "Reading")?;
    let (found, record, stopwatch) = find(&job.subject, workshop, &mut output)?;
    let record = record.on(settings.device);

    stopwatch.lap("analysis");
    output.begin(observer, "Writing")?;
    output.write(FSAM, &json(&found.inspection))?;
    for table in found.tables() {
        table.write_csv(&output.staging().join(format!("{}.csv", table.name)))?;
    }
    for (name, graph) in found.inspection.graphml() {
        output.write(&name, graph.as_bytes())?;
    }
    let title = record.input.name();
    if job.report {
        output.write(FILE_NAME, found.page(&title).as_bytes())?;
    }
    stopwatch.lap("writing");
    output.publish("inspect", record.with(json!({"settings": settings, "timings": stopwatch})))?;
    let (reading, output, has_report) = (record.words, job.output.clone(), job.report);
    Ok(InspectRun { found, title, reading, output, has_report, stopwatch })
}

/// Reads the subject's files and inspects it, staging any model and predictions.
fn find(
    subject: &Subject,
    workshop: Workshop,
    output: &mut Output,
) -> Result<(Inspected, Record, Stopwatch)> {
    let stage = |found: &Inspected, dataset: &Dataset, output: &Output| {
        found.model.iter().try_for_each(|model| output.write(MODEL, model))?;
        found.answers.iter().try_for_each(|Answers { class_names, logits, parts }| {
            predictions::write(output, dataset, parts.as_deref(), class_names, logits.clone())
                .map(drop)
        })
    };
    match subject {
        Subject::Sweep { data, read, resume } => {
            let (dataset, record) = Record::read(data, read, None, output)?;
            output.expect(&[MODEL, PREDICTIONS])?;
            let workshop = Workshop { source: data, output: Some(output), ..workshop };
            let checkpoints = Checkpoints::new(output, &record.input, workshop.settings);
            let found = sweep::inspect(&dataset, Some((checkpoints, *resume)), None, &workshop)?;
            stage(&found, &dataset, output)?;
            let note = format!(
                "The recommended model is {MODEL}, and its class probabilities are in {PREDICTIONS}."
            );
            Ok((found, record.note(&note), workshop.stopwatch))
        }
        Subject::Saved { data, read, model: path } => {
            let model = SavedModel::open(path)?;
            let (mut dataset, record) = Record::read(data, read, Some(model.encoding()), output)?;
            output.protect(std::slice::from_ref(path))?;
            output.expect(model.is_classifier().then_some(PREDICTIONS).as_slice())?;
            set_level(&mut dataset, model.level(), data)?;
            let found = saved::inspect(&model, &dataset, &workshop)?;
            stage(&found, &dataset, output)?;
            let record = record.with_model(path, &found.unseen, output)?;
            Ok((found, record, workshop.stopwatch))
        }
        Subject::Activations(_) if workshop.settings.device != Device::CPU => Err(Error::Input(
            "--device does not apply to --activations, which runs no model".into(),
        )),
        Subject::Activations(path) => {
            let arrays = Arrays::open(path)?;
            output.protect(std::slice::from_ref(path))?;
            let found = activations::inspect(arrays, Controls::default(), &workshop)?;
            let record = Record::of_file(path, found.reading.clone())?;
            Ok((found, record, workshop.stopwatch))
        }
    }
}

impl InspectRun {
    /// The page that `report.html` holds, whether or not the job wrote it.
    pub fn report(&self) -> String {
        self.found.page(&self.title)
    }
}

impl fmt::Display for InspectRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}\n", self.found.diagnosis())?;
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
