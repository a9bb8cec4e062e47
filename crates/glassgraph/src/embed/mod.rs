//! The `embed` job: file → graphs → model → vectors and edge scores → folder.

mod files;
mod summary;
mod training;

use std::path::{Path, PathBuf};
use std::time::Instant;

use glassgraph_data::write::Format;
use glassgraph_data::{Dataset, Encoding, Info, Level, ReadOptions, Unseen};
use glassgraph_models::{Embedder, Embedding, Losses, Settings, Trainer};
use serde_json::json;

use crate::input::{Provenance, read_model};
use crate::observer::begin;
use crate::output::Output;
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
    info: Info,
    job: EmbedJob,
    seconds: f64,
}

/// Embeds and explains graphs, and writes the output folder.
pub fn embed(job: &EmbedJob, observer: &dyn Observer) -> Result<EmbedRun> {
    let started = Instant::now();
    let mut lap_started = started;
    let mut lap = || std::mem::replace(&mut lap_started, Instant::now()).elapsed().as_secs_f64();
    let (saved, model_files) = match &job.recipe {
        Recipe::Train { settings, .. } => (settings.check().map(|()| None)?, vec![]),
        Recipe::Saved(path) => (Some(read_model(path, Embedder::from_bytes)?), vec![path.clone()]),
    };
    let mut output = Output::claim(&job.output, job.force)?;

    begin(observer, "Reading")?;
    let mut dataset =
        glassgraph_data::read(&job.data, &job.read, saved.as_ref().map(Embedder::encoding))?;
    output.admit(&dataset)?;
    output.protect(&model_files, &files::names(job.format))?;
    let input = Provenance::new(&job.data, &dataset.reading.files, Some(&job.read))?;
    let info = Info::of(&dataset);
    dataset.level = level(job, &dataset, saved.as_ref())?;
    let encoding =
        saved.as_ref().map_or_else(|| Encoding::fit(&dataset), |model| model.encoding().clone());
    let inputs = encoding.apply(&dataset)?;
    let reading = lap();

    let mut history = training::History::default();
    let model = match (&job.recipe, saved) {
        (Recipe::Train { settings, resume }, _) => {
            begin(observer, "Preparing")?;
            let trainer = Trainer::new(&inputs, dataset.level, encoding, settings.clone())?;
            training::train(trainer, *resume, &output, &input, observer, &mut history)?
        }
        (Recipe::Saved(_), saved) => saved.expect("it was opened above"),
    };
    let training = lap();

    let interrupted = |_| Error::Interrupted { resumable: output.has_checkpoint() };
    begin(observer, "Embedding").map_err(interrupted)?;
    let embedding = model.embed(&inputs)?;
    let embedding_seconds = lap();
    begin(observer, "Writing").map_err(interrupted)?;
    files::write(&output, &dataset, &model, &embedding, job.format)?;

    let model_source = model_files.first().map(|path| Provenance::new(path, &model_files, None));
    let details = json!({
        "input": input,
        "model": model_source.transpose()?,
        "data": info,
        "unseen": inputs.unseen,
        "method": "ingenious",
        "level": dataset.level,
        "settings": model.settings(),
        "losses": history.losses,
        "timings": {
            "threads": rayon::current_num_threads(),
            "reading": reading,
            "training": training,
            "epochs": history.seconds,
            "embedding": embedding_seconds,
            "writing": lap(),
        },
    });
    output.publish("embed", details)?;
    let (unseen, seconds) = (inputs.unseen, started.elapsed().as_secs_f64());
    Ok(EmbedRun {
        dataset,
        model,
        embedding,
        losses: history.losses,
        unseen,
        info,
        job: job.clone(),
        seconds,
    })
}

/// One network can be taken as a collection of one graph, but not the other way round.
fn level(job: &EmbedJob, dataset: &Dataset, saved: Option<&Embedder>) -> Result<Level> {
    let level = saved.map(Embedder::level).or(job.level).unwrap_or(dataset.level);
    if job.level.is_some_and(|asked| asked != level) {
        return Err(Error::Input(
            "--level differs from the level at which the model was trained".into(),
        ));
    }
    if level == Level::Node && dataset.graphs.len() > 1 {
        let graphs = crate::words::count(dataset.graphs.len(), "graph");
        return Err(Error::in_file(
            &job.data,
            format!("nodes are embedded in one network, and this has {graphs}"),
        ));
    }
    Ok(level)
}
