//! `inspect DATA`: classifiers at several depths, and experiments on the recommended one.

use std::sync::{Arc, Mutex};

use glassgraph_analysis::{
    DepthSweep, Depths, Detail, Experiments, History, Inspection, Inspector, Penalty, PenaltySweep,
    Task, UNKNOWN, Width, WidthSweep, per_class_split, stratified_split,
};
use glassgraph_data::words::counted;
use glassgraph_data::{Categories, Dataset, Encoding, Labels, Level, Part};
use glassgraph_models::{ClassifierGraph, ClassifierSettings, Sampling};

use super::analysing::topology;
use super::capacity::Budget;
use super::trials::{Finished, Repeat, Trial, Trials};
use super::{Answers, DepthChoice, Inspected, SplitRule, Workers, Workshop, fingerprint};
use crate::output::Checkpoints;
use crate::predictions::TrainedOn;
use crate::{Error, Result};

/// Where `--depths auto` gives up.
const DEEPEST_AUTO: usize = 16;

/// Saves to `checkpoints` and, if their flag says so, goes on from them.
pub(super) fn inspect(
    dataset: &Dataset,
    checkpoints: Option<(Checkpoints, bool)>,
    workers: Option<&Workers>,
    workshop: &Workshop,
) -> Result<Inspected> {
    with_trials(dataset, checkpoints, workers, workshop, |trials, split| {
        let depths = compare_depths(trials)?;
        let (best, analysis) =
            (plain(trials, depths.recommended_depth), &depths.recommended().model);
        let classifier = trials.classifier(&best)?;
        workshop.begin("Ablating")?;
        let experiments = Experiments {
            ablations: Some(trials.examine(&best, &classifier).ablate(
                analysis,
                best.depth,
                || trials.check_stop(),
            )?),
            penalty: try_penalty(trials, &best, &analysis.confused_pairs)?,
            widths: compare_widths(trials, &best)?,
            history: take_snapshots(trials, &best)?,
        };
        let mut inspection = Inspection::of_sweep(depths, experiments, &workshop.settings.analysis);
        if trials.model.sampling == Sampling::Always {
            inspection.diagnosis.push(format!(
                "Training sampled neighbours: each step took about {} training nodes, with fewer \
                 neighbours for deeper models. Predictions and activations use every link.",
                trials.model.batch_size
            ));
        }
        Ok(Inspected {
            model: Some(classifier.to_bytes(&TrainedOn::new(&fingerprint(dataset)?, split))),
            answers: Some(Answers::new(&classifier, trials.graph, Some(split.into()))),
            ..Inspected::new(inspection, dataset.node_ids.clone())
        })
    })
}

/// Prepares the task and each seed's split, and gives `work` the trials and the first split.
pub(super) fn with_trials<T>(
    dataset: &Dataset,
    checkpoints: Option<(Checkpoints, bool)>,
    workers: Option<&Workers>,
    workshop: &Workshop,
    work: impl FnOnce(&Trials, &[Part]) -> Result<T>,
) -> Result<T> {
    let settings = workshop.settings;
    if !settings.layers.is_empty() {
        return Err(Error::Input("layers can be chosen only with --model or --activations".into()));
    }
    let classes = node_classes(dataset).map_err(|fault| Error::in_file(workshop.source, fault))?;
    let encoding = Encoding::fit_supervised(dataset);
    let inputs = encoding.apply(dataset)?;
    let counts = [classes.names.len(), if dataset.split.is_some() { 1 } else { settings.seeds }];
    let budget = Budget::new(&inputs, settings.model.architecture, counts, settings.memory_gb);
    let model = ClassifierSettings { sampling: budget.plan(settings)?, ..settings.model.clone() };
    let (graph, topology) =
        (ClassifierGraph::new(&inputs, &model, settings.device), topology(&inputs)?);

    let seeds = (0..settings.seeds as u64).map(|repeat| settings.seed.wrapping_add(repeat));
    let splits: Vec<_> =
        seeds.map(|seed| (seed, split(dataset, &classes.codes, settings.split, seed))).collect();
    let task = Task {
        labels: Some(&classes.codes),
        class_names: Some(&classes.names),
        topology: Some(&topology),
        features: Some(&inputs.nodes),
        degrees_only: encoding.is_structural(),
        ..Task::default()
    };
    let mut repeats: Vec<Repeat> = Vec::new();
    for (seed, parts) in &splits {
        workshop.check_stop()?;
        let nodes = classes.codes.iter().copied().enumerate();
        let examples =
            nodes.filter(|&(node, class)| parts[node] == Part::Train && class != UNKNOWN).collect();
        let task = Task { parts: Some(parts), ..task };
        let inspector = match repeats.first().filter(|_| *parts == splits[0].1) {
            Some(first) => Arc::clone(&first.inspector),
            None => Arc::new(Inspector::new(graph.nodes(), task, &settings.analysis)?),
        };
        repeats.push(Repeat { seed: *seed, examples, inspector });
    }
    let finished = Mutex::new(Finished::take_up(checkpoints)?);
    let trials = Trials {
        workshop,
        graph: &graph,
        encoding: &encoding,
        class_names: &classes.names,
        budget,
        model,
        repeats,
        finished,
        workers,
    };
    workshop.stopwatch.lap("reading");
    work(&trials, &splits[0].1)
}

fn node_classes(dataset: &Dataset) -> Result<&Categories, String> {
    if dataset.level == Level::Graph {
        return Err(format!(
            "a sweep trains node classifiers on one network, and this is a collection of {}; \
             to look inside a model of it, pass --model or --activations",
            counted(dataset.graphs.len(), "graph")
        ));
    }
    match &dataset.labels {
        Some(Labels::Classes(classes)) if classes.names.len() > 1 => Ok(classes),
        Some(Labels::Classes(_)) => Err("a classifier needs two classes, and the labels have fewer".into()),
        Some(Labels::Numbers(_)) => Err("the labels are quantities or several tasks, not classes; name a column of classes with --label".into()),
        None => Err("the nodes have no labels to train on; name their column with --label, and their table with --nodes".into()),
    }
}

/// The data's own split, if it has one. Test nodes never stand in for validation nodes.
fn split(dataset: &Dataset, labels: &[u32], rule: SplitRule, seed: u64) -> Vec<Part> {
    let Some(given) = &dataset.split else {
        return match rule {
            SplitRule::Stratified => stratified_split(labels, seed),
            SplitRule::PerClass => per_class_split(labels, seed),
        };
    };
    if given.iter().zip(labels).any(|(&part, &class)| part == Part::Validation && class != UNKNOWN)
    {
        return given.clone();
    }
    let training = given
        .iter()
        .zip(labels)
        .map(|(&part, &class)| if part == Part::Train { class } else { UNKNOWN });
    let drawn = stratified_split(&training.collect::<Vec<_>>(), seed);
    given
        .iter()
        .zip(drawn)
        .map(|(&part, drawn)| if drawn == Part::Validation { drawn } else { part })
        .collect()
}

/// The first seed's trial of a depth.
fn plain(trials: &Trials, depth: usize) -> Trial {
    Trial { depth, width: trials.workshop.settings.model.width, repeat: 0, overlap: None }
}

fn compare_depths(trials: &Trials) -> Result<Depths> {
    let settings = trials.workshop.settings;
    let rounds = match &settings.depths {
        DepthChoice::These(depths) => vec![depths.clone()],
        DepthChoice::Auto => (1..=DEEPEST_AUTO).map(|depth| vec![depth]).collect(),
    };
    let mut sweep = DepthSweep::default();
    for depths in rounds {
        let round: Vec<Trial> =
            depths.iter().flat_map(|&depth| trials.repeated(plain(trials, depth))).collect();
        let analyses = trials.run("depths", &round, |trial, examined| {
            examined.analyse_with_control(
                &[],
                if trial.repeat == 0 { Detail::Full } else { Detail::Light },
            )
        })?;
        for (trial, analysis) in round.iter().zip(analyses) {
            sweep.add(trial.depth, trials.repeats[trial.repeat].seed, analysis)?;
        }
        if sweep.is_settled(&settings.analysis) {
            break;
        }
    }
    Ok(sweep.summary(&settings.analysis)?)
}

fn try_penalty(trials: &Trials, best: &Trial, pairs: &[[usize; 2]]) -> Result<Option<Penalty>> {
    let settings = trials.workshop.settings;
    // With two classes, no neuron can favour both.
    if settings.penalties.is_empty() || pairs.is_empty() || trials.class_names.len() < 3 {
        return Ok(None);
    }
    let overlaps =
        settings.penalties.iter().map(|&strength| Some((strength, pairs.to_vec()))).chain([None]);
    let round: Vec<Trial> =
        overlaps.flat_map(|overlap| trials.repeated(Trial { overlap, ..best.clone() })).collect();
    let analyses = trials.run("with the overlap penalty", &round, last_layer)?;
    let mut sweep = PenaltySweep::default();
    for (trial, analysis) in round.iter().zip(&analyses) {
        let strength = trial.overlap.as_ref().map_or(0.0, |overlap| overlap.0);
        sweep.add(strength, trials.repeats[trial.repeat].seed, analysis)?;
    }
    Ok(Some(sweep.summary(pairs, &settings.analysis)?))
}

fn compare_widths(trials: &Trials, best: &Trial) -> Result<Option<Vec<Width>>> {
    let settings = trials.workshop.settings;
    if settings.widths.is_empty() {
        return Ok(None);
    }
    let round: Vec<Trial> = settings
        .widths
        .iter()
        .flat_map(|&width| trials.repeated(Trial { width, ..best.clone() }))
        .collect();
    let mut sweep = WidthSweep::default();
    for (trial, analysis) in round.iter().zip(&trials.run("widths", &round, last_layer)?) {
        sweep.add(trial.width, trials.repeats[trial.repeat].seed, analysis)?;
    }
    Ok(Some(sweep.summary(&settings.analysis)))
}

/// Trains the recommended model again, which gives the same weights, and watches it learn.
fn take_snapshots(trials: &Trials, best: &Trial) -> Result<Option<History>> {
    let settings = trials.workshop.settings;
    if settings.snapshots == 0 {
        return Ok(None);
    }
    trials.workshop.begin("Taking snapshots")?;
    let (mut history, mut trainer, mut loss) = (History::default(), trials.trainer(best)?, None);
    loop {
        if trainer.epochs() % settings.snapshots == 0 || trainer.is_done() {
            let analysis = last_layer(best, trials.examine(best, &trainer.classifier()))?;
            history.add(trainer.epochs(), loss, &analysis, &settings.analysis)?;
        }
        if trainer.is_done() {
            return Ok(Some(history));
        }
        trials.check_stop()?;
        loss = Some(trainer.step()?);
    }
}

/// All that a comparison at one depth reads.
fn last_layer(
    trial: &Trial,
    examined: super::analysing::Examined,
) -> Result<glassgraph_analysis::Analysis> {
    examined.analyse(&[trial.depth], None, Detail::Light)
}
