//! The `embed` job: file → graphs → model → vectors and edge scores → folder.

mod files;
mod summary;
mod training;

use std::path::{Path, PathBuf};

use glassgraph_data::write::Format;
use glassgraph_data::{Dataset, Encoding, Level, ReadOptions, Unseen};
use glassgraph_models::{Embedder, Embedding, Losses, Settings, Trainer};
use serde_json::json;

use crate::input::{read_model, set_level};
use crate::output::Output;
use crate::record::{Record, Stopwatch};
use crate::{Error, Observer, Result};

/// What to embed, with what, and where to.
#[derive(Clone, Debug)]
pub struct EmbedJob {
    /// A file or folder of graphs.
    pub data: PathBuf,
    /// How to read it.
    pub read: ReadOptions,
    /// Where the model comes from.
    pub recipe: Recipe,
    /// What gets a vector. By default that follows from the saved model, or else from the data.
    pub level: Option<Level>,
    /// The folder for the results.
    pub output: PathBuf,
    /// The format of its tables.
    pub format: Format,
    /// Whether an earlier run in that folder may be replaced.
    pub force: bool,
}

/// Where a model comes from.
#[derive(Clone, Debug)]
pub enum Recipe {
    /// It is trained on the data, without labels.
    Train {
        /// How.
        settings: Settings,
        /// Whether to go on from the output folder's checkpoint, if it has one.
        resume: bool,
    },
    /// It is the `model.safetensors` of an earlier run.
    Saved(PathBuf),
}

impl EmbedJob {
    /// Trains a model on `data`, then embeds it.
    pub fn train(data: impl AsRef<Path>, output: impl AsRef<Path>, settings: Settings) -> Self {
        Self::new(data.as_ref(), output.as_ref(), Recipe::Train { settings, resume: false })
    }

    /// Embeds `data` with a saved model.
    pub fn apply(
        data: impl AsRef<Path>,
        output: impl AsRef<Path>,
        model: impl AsRef<Path>,
    ) -> Self {
        Self::new(data.as_ref(), output.as_ref(), Recipe::Saved(model.as_ref().into()))
    }

    fn new(data: &Path, output: &Path, recipe: Recipe) -> Self {
        let (read, format) = (ReadOptions::default(), Format::Csv);
        Self {
            data: data.into(),
            read,
            recipe,
            level: None,
            output: output.into(),
            format,
            force: false,
        }
    }
}

/// A finished `embed` job. It prints as a summary.
#[derive(Debug)]
pub struct EmbedRun {
    /// What was read.
    pub dataset: Dataset,
    /// The model that was trained or opened.
    pub model: Embedder,
    /// A vector per item of the dataset, and a score per edge.
    pub embedding: Embedding,
    /// The mean losses of each epoch; none if a saved model was used.
    pub losses: Vec<Losses>,
    /// Categories that the saved model had never seen.
    pub unseen: Vec<Unseen>,
    reading: String,
    job: EmbedJob,
    seconds: f64,
}

/// Embeds and explains graphs, and writes the output folder.
pub fn embed(job: &EmbedJob, observer: &dyn Observer) -> Result<EmbedRun> {
    let stopwatch = Stopwatch::start();
    let saved = match &job.recipe {
        Recipe::Train { settings, .. } => settings.check().map(|()| None)?,
        Recipe::Saved(path) => Some(read_model(path, Embedder::from_bytes)?),
    };
    let level = saved.as_ref().map(Embedder::level).or(job.level);
    if job.level.is_some() && job.level != level {
        return Err(Error::Input("--level is not the level at which the model was trained".into()));
    }
    let mut output = Output::claim(&job.output, job.force)?;
    output.expect(&files::names(job.format))?;

    output.begin(observer, "Reading")?;
    let known = saved.as_ref().map(Embedder::encoding);
    let (mut dataset, mut record) = Record::read(&job.data, &job.read, known, &mut output)?;
    if let Some(level) = level {
        set_level(&mut dataset, level, &job.data)?;
    }
    let encoding = known.cloned().unwrap_or_else(|| Encoding::fit(&dataset));
    let inputs = encoding.apply(&dataset)?;
    stopwatch.lap("reading");

    let (model, history) = match &job.recipe {
        Recipe::Train { settings, resume } => {
            output.begin(observer, "Preparing")?;
            let trainer = Trainer::new(&inputs, dataset.level, encoding, settings.clone())?;
            training::train(trainer, *resume, &output, &record.input, observer)?
        }
        Recipe::Saved(path) => {
            record = record.with_model(path, &inputs.unseen, &mut output)?;
            (saved.expect("it was opened above"), training::History::default())
        }
    };
    stopwatch.lap("training");

    output.begin(observer, "Embedding")?;
    let embedding = model.embed(&inputs)?;
    stopwatch.lap("embedding");
    output.begin(observer, "Writing")?;
    files::write(&output, &dataset, &model, &embedding, job.format)?;
    stopwatch.lap("writing");
    let details = json!({
        "method": "ingenious",
        "level": dataset.level,
        "settings": model.settings(),
        "losses": history.losses,
        "epoch_seconds": history.seconds,
        "timings": stopwatch,
    });
    output.publish("embed", record.with(details))?;
    let (losses, unseen, reading) = (history.losses, inputs.unseen, record.words);
    let (job, seconds) = (job.clone(), stopwatch.total());
    Ok(EmbedRun { dataset, model, embedding, losses, unseen, reading, job, seconds })
}
