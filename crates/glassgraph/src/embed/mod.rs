//! The `embed` job: file → graphs → model → vectors and edge scores → folder.

mod applying;
mod files;
mod overview;
mod streaming;
mod summary;
mod supervision;
mod training;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use glassgraph_data::write::Format;
use glassgraph_data::{Dataset, Level, ReadOptions, Sampling, Unseen, read_sample};
use glassgraph_models::{Device, Embedder, Embedding, FeatureImportance, Losses, Settings};
use serde_json::json;

pub use self::applying::{Applied, apply};
pub(crate) use self::files::ARRAY;
use self::files::{ModelFiles, PlaceFiles};
pub(crate) use self::overview::saved_clusters;
pub use self::overview::{Overview, add_clusters};
pub(crate) use self::summary::{augmenter_note, recipe_name};
use self::training::Keeping;
pub use self::training::{Trained, train};
use crate::input::{read_model, set_level};
use crate::output::{MODEL, Output};
use crate::predictions::likeliest;
use crate::record::{Record, Stopwatch};
use crate::report::{REPORT, Sources};
use crate::similar::index_header;
use crate::{Error, Observer, Result, Silent};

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
    /// Where the model computes.
    pub device: Device,
    /// The folder for the results.
    pub output: PathBuf,
    /// The format of its tables.
    pub format: Format,
    /// Whether an earlier run in that folder may be replaced.
    pub force: bool,
    /// Whether to write `report.html`.
    pub report: bool,
    /// Columns of the data that the report may hold and colour by, beside the id and the label.
    pub colour_by: Vec<String>,
    /// The limit for a saved model, in place of the `memory_gb` that it was trained with.
    pub memory_gb: Option<f64>,
}

/// Where a model comes from.
#[derive(Clone, Debug)]
pub enum Recipe {
    /// It is trained on the data; without labels, unless the method is GSAT.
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
            device: Device::CPU,
            output: output.into(),
            format,
            force: false,
            report: true,
            colour_by: Vec::new(),
            memory_gb: None,
        }
    }
}

/// A finished `embed` job. It prints as a summary.
///
/// Of a file with very many molecules it holds a sample, and only the folder has them all. The
/// overview's totals and its motifs' counts are still of the whole file.
#[derive(Debug)]
pub struct EmbedRun {
    /// What was read.
    pub dataset: Dataset,
    /// The model that was trained or opened.
    pub model: Embedder,
    /// A vector per item of the dataset, and a score per edge.
    pub embedding: Embedding,
    /// Its clusters and motifs.
    pub overview: Overview,
    /// The mean losses of each epoch; none if a saved model was used.
    pub losses: Vec<Losses>,
    /// If the model has feature gates, each node feature, the most important first.
    pub features: Vec<FeatureImportance>,
    /// If the model is supervised, each item's likeliest class among [`Embedder::classes`].
    pub predicted: Option<Vec<usize>>,
    /// Categories that the saved model had never seen.
    pub unseen: Vec<Unseen>,
    /// How `dataset` was drawn, if it is a sample.
    pub sampling: Option<Sampling>,
    /// The items that the model learnt from, unless it was a saved one.
    trained_on: Option<usize>,
    reading: String,
    /// What a supervised method learnt from, and how well.
    verdict: Option<String>,
    /// What was written to `report.html`.
    page: Option<String>,
    job: EmbedJob,
    seconds: f64,
}

impl EmbedRun {
    /// The page that `report.html` holds. If the job wrote none, it is made now from the same input.
    pub fn report(&self) -> Result<String> {
        let Self { dataset, model, embedding, overview, losses, features, job, .. } = self;
        let make = || {
            let sources = Sources::read(job, (dataset, self.sampling), model.encoding(), &Silent)?;
            sources.page((dataset, model, embedding), overview, losses, features)
        };
        self.page.clone().map_or_else(make, Ok)
    }
}

/// Embeds and explains graphs, and writes the output folder.
pub fn embed(job: &EmbedJob, observer: &dyn Observer) -> Result<EmbedRun> {
    let stopwatch = Stopwatch::start();
    let (saved, settings) = match &job.recipe {
        Recipe::Train { settings, .. } => (settings.check().map(|()| None)?, settings.clone()),
        Recipe::Saved(path) => {
            let mut model = read_model(path, Embedder::from_bytes)?.on(job.device);
            job.memory_gb.map(|limit| model.set_memory_gb(limit)).transpose()?;
            let settings = model.settings().clone();
            (Some(model), settings)
        }
    };
    let level = saved.as_ref().map(Embedder::level).or(job.level);
    if job.level.is_some() && job.level != level {
        return Err(Error::Input("--level is not the level at which the model was trained".into()));
    }
    let mut output = Output::claim(&job.output, job.force)?;
    output.expect(&files::names(&settings, job.format))?;
    output.expect(job.report.then_some(REPORT).as_slice())?;

    output.begin(observer, "Reading")?;
    let known = saved.as_ref().map(Embedder::encoding);
    let sampling = streaming::sampling(&job.recipe, &settings);
    let watch = |done, total| observer.count("Reading", done, total).is_err();
    let (mut dataset, stream) = read_sample(&job.data, &job.read, known, sampling, &watch)?;
    let sampling = stream.as_ref().map(|_| sampling);
    let record = Record::new(&job.data, &job.read, (&dataset, stream.as_ref()), &mut output)?;
    let mut record = record.on(job.device);
    if let Recipe::Saved(path) = &job.recipe {
        output.protect(std::slice::from_ref(path))?;
    }
    if let Some(level) = level {
        set_level(&mut dataset, level, &job.data)?;
    }
    let examples = match known {
        Some(_) => Cow::Borrowed(&dataset),
        None => training::examples(&dataset, &settings),
    };
    let trained_on = known.is_none().then(|| examples.item_count());
    let encoding = known.cloned().unwrap_or_else(|| training::encoding(&examples, &settings));
    let sources = job.report.then(|| Sources::read(job, (&dataset, sampling), &encoding, observer));
    let sources = sources.transpose()?;
    stopwatch.lap("reading");

    let (trained, supervision) = match &job.recipe {
        Recipe::Train { resume, .. } => {
            let keeping = Keeping { output: &output, input: &record.input, resume: *resume };
            training::fit(
                &examples,
                encoding,
                settings,
                job.device,
                Some(keeping),
                &stopwatch,
                observer,
            )?
        }
        Recipe::Saved(_) => {
            let model = saved.expect("it was opened above");
            (Trained { model, losses: Vec::new(), epoch_seconds: Vec::new() }, None)
        }
    };
    let Trained { model, losses, epoch_seconds } = trained;
    stopwatch.lap("training");

    output.begin(observer, "Embedding")?;
    let applied = apply(&model, &dataset, observer);
    let Applied { embedding, features, mut unseen } =
        applied.map_err(|own| output.resumable(own))?;
    stopwatch.lap("embedding");
    // What it knows is of the items that were trained on.
    let supervision = supervision.filter(|_| trained_on == Some(dataset.item_count()));
    let parts = supervision.as_ref().map(|taught| &taught.parts[..]).or(dataset.split.as_deref());
    let items = stream.as_ref().map_or(dataset.item_count(), |stream| stream.info.graphs);
    let mut files = ModelFiles::new(&output, job.format, &model, items)?;
    output.begin(observer, "Finding motifs")?;
    let (overview, written) = rayon::join(
        || Overview::new(&dataset, &model, &embedding),
        || if stream.is_none() { files.append(&dataset, &embedding, parts) } else { Ok(()) },
    );
    let mut overview = written.and(overview)?;
    stopwatch.lap("clusters_and_motifs");
    let header = index_header(&dataset, &overview, embedding.dim);
    let mut places = PlaceFiles::new(&output, job.format, &header)?;
    if let Some(stream) = stream {
        let to = (&output, &mut files, &mut places);
        unseen = streaming::run(&stream, &model, &mut overview, to, observer)
            .map_err(|own| output.resumable(own))?;
        stopwatch.lap("embedding");
    } else {
        places.append(&dataset, &overview.members, &overview.motifs.of_item)?;
    }
    output.begin(observer, "Writing")?;
    files.finish().and(places.finish())?;
    overview::write_motifs(&output, &dataset, &overview.motifs.list, job.format)?;
    output.write(MODEL, &model.to_bytes())?;
    if !features.is_empty() {
        files::write_features(&output, &features, job.format)?;
    }
    record = match &job.recipe {
        Recipe::Saved(path) => record.with_model(path, &unseen, &mut output)?,
        Recipe::Train { .. } => record.with_unseen(&unseen),
    };
    let predict =
        |logits: Vec<f32>| Vec::from_iter(logits.chunks(model.classes().len()).map(likeliest));
    let predicted = model.logits(&embedding).map(predict);
    let verdict =
        supervision.zip(predicted.as_ref()).map(|(taught, all)| taught.verdict(&dataset, all));
    stopwatch.lap("writing");
    let mut page = None;
    if let Some(sources) = sources {
        output.begin(observer, "Mapping")?;
        let html = sources.page((&dataset, &model, &embedding), &overview, &losses, &features)?;
        output.write(REPORT, page.insert(html).as_bytes())?;
        stopwatch.lap("report");
    }
    let details = json!({
        "method": model.settings().method,
        "level": dataset.level,
        "sample": sampling.map(|_| dataset.item_count()),
        "settings": model.settings(),
        "clusters": {"count": overview.clusters.count(), "silhouette": overview.silhouette},
        "losses": losses,
        "epoch_seconds": epoch_seconds,
        "timings": stopwatch,
    });
    output.publish("embed", record.with(details))?;
    let (reading, job, seconds) = (record.words, job.clone(), stopwatch.total());
    Ok(EmbedRun {
        dataset,
        model,
        embedding,
        overview,
        losses,
        features,
        predicted,
        unseen,
        sampling,
        trained_on,
        reading,
        verdict,
        page,
        job,
        seconds,
    })
}
