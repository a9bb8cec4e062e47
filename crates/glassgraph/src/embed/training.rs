use std::borrow::Cow;
use std::time::Instant;

use glassgraph_data::{Canonical, Dataset, Encoding, Level};
use glassgraph_models::{Device, Embedder, Examples, Losses, Settings, Trainer};

use super::add_clusters;
use super::supervision::Supervision;
use crate::input::Provenance;
use crate::output::{Checkpoints, Output};
use crate::record::Stopwatch;
use crate::{Error, Observer, Progress, Result};

/// A model, and how its training went.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The model, with the clusters of its training data.
    pub model: Embedder,
    /// The mean losses of each epoch.
    pub losses: Vec<Losses>,
    /// The time of each epoch that this process finished.
    pub epoch_seconds: Vec<f64>,
}

/// Where checkpoints go.
#[derive(Clone, Copy)]
pub(super) struct Keeping<'a> {
    pub(super) output: &'a Output,
    pub(super) input: &'a Provenance,
    pub(super) resume: bool,
}

/// Trains in memory the model that [`embed`](super::embed) would.
pub fn train(
    dataset: &Dataset,
    settings: Settings,
    device: Device,
    observer: &dyn Observer,
) -> Result<Trained> {
    settings.check()?;
    let dataset = &examples(dataset, &settings);
    let encoding = encoding(dataset, &settings);
    Ok(fit(dataset, encoding, settings, device, None, &Stopwatch::start(), observer)?.0)
}

/// What a model learns from: all of `dataset`, or a sample if it has very many molecules. That is
/// the one which a long file is read as.
pub(super) fn examples<'a>(dataset: &'a Dataset, settings: &Settings) -> Cow<'a, Dataset> {
    let is_collection = dataset.is_molecules() && dataset.level == Level::Graph;
    if is_collection && dataset.graphs.len() > settings.most_molecules {
        return Cow::Owned(dataset.subset(&dataset.sample(settings.most_molecules, settings.seed)));
    }
    Cow::Borrowed(dataset)
}

pub(super) fn encoding(dataset: &Dataset, settings: &Settings) -> Encoding {
    let fit =
        if settings.method.is_supervised() { Encoding::fit_supervised } else { Encoding::fit };
    fit(dataset)
}

pub(super) fn fit<'a>(
    dataset: &'a Dataset,
    encoding: Encoding,
    settings: Settings,
    device: Device,
    keeping: Option<Keeping>,
    stopwatch: &Stopwatch,
    observer: &dyn Observer,
) -> Result<(Trained, Option<Supervision<'a>>)> {
    let begin = |stage| match keeping {
        Some(keeping) => keeping.output.begin(observer, stage),
        None => observer.begin(stage),
    };
    let method = settings.method;
    let mut supervision =
        method.is_supervised().then(|| Supervision::new(dataset, method)).transpose()?;
    begin("Preparing")?;
    let inputs = encoding.apply(dataset)?;
    let canonical = Canonical::new(&inputs);
    let (ordered, places) = (canonical.inputs(&inputs), canonical.places(dataset.level));
    drop(inputs);
    supervision.iter_mut().for_each(|taught| taught.renumber(&places));
    let examples = supervision.as_ref().map_or(Examples::All, Supervision::examples);
    let trainer = Trainer::on(examples, &ordered, dataset.level, encoding, settings, device)?;
    let mut trained = run(trainer, keeping, observer)?;
    stopwatch.lap("training");
    begin("Clustering")?;
    // In the order of training, so that the file's order leaves no trace in the model.
    add_clusters(&mut trained.model, &ordered)?;
    stopwatch.lap("clusters_and_motifs");
    Ok((trained, supervision))
}

/// Runs a trainer to its end, with progress and any checkpoints.
fn run(mut trainer: Trainer, keeping: Option<Keeping>, observer: &dyn Observer) -> Result<Trained> {
    let mut checkpoints = None;
    if let Some(Keeping { output, input, resume }) = keeping {
        let checkpoints = checkpoints.insert(Checkpoints::new(output, input, trainer.settings()));
        if let Some(state) = checkpoints.take_up(resume)? {
            trainer = trainer.restore(&state).map_err(|cause| checkpoints.damaged(cause))?;
        }
    }
    let report = |trainer: &Trainer| {
        let (done, settings) = (trainer.history().len() as u64, trainer.settings());
        let loss = trainer.history().last().and_then(|losses| losses.total(&settings.loss));
        let note = &loss.map_or("epochs".into(), |loss| format!("epochs, loss {loss:.3}"));
        let total = settings.epochs as u64;
        observer.progress(Progress { stage: "Training", done, total, note });
    };
    report(&trainer);
    let (mut epoch_started, mut seconds) = (Instant::now(), Vec::new());
    while !trainer.is_done() {
        if observer.should_stop() {
            checkpoints.iter_mut().try_for_each(|own| own.save(&[trainer.checkpoint()]))?;
            return Err(Error::Interrupted { resumable: keeping.is_some() });
        }
        let finished = trainer.history().len();
        // The same settings would only diverge again.
        trainer
            .step()
            .inspect_err(|_| keeping.iter().for_each(|own| own.output.discard_checkpoint()))?;
        if trainer.history().len() > finished {
            seconds.push(epoch_started.elapsed().as_secs_f64());
            epoch_started = Instant::now();
            report(&trainer);
        }
        if let Some(checkpoints) = checkpoints.as_mut().filter(|own| own.is_due(trainer.is_done()))
        {
            checkpoints.save(&[trainer.checkpoint()])?;
        }
    }
    let losses = trainer.history().to_vec();
    Ok(Trained { model: trainer.finish(), losses, epoch_seconds: seconds })
}
