//! One model on one dataset with one seed, and its figures.

use std::collections::BTreeMap;
use std::time::Instant;

use glassgraph_analysis::mean;
use glassgraph_data::{Answers, Encoding, Inputs, Level, Part};
use glassgraph_models::{Embedder, Examples, Method, Settings, Trainer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::benchmark::Benchmark;
use super::tables::Model;
use crate::evaluate::{Embedded, EvaluateSettings, Metric, VectorKind};
use crate::input::classes;
use crate::{DepthChoice, Error, InspectJob, InspectSettings, Observer, Result, Silent};

/// Numbers, lists of numbers and text, under the names that tables use.
pub(super) type Figures = BTreeMap<String, Value>;

/// Where each figure stands in an evaluation.
const MEASURES: [(&str, &str); 8] = [
    ("accuracy", "/accuracy"),
    ("edge_auc", "/edge_auc"),
    ("faithfulness_gap", "/faithfulness_gap"),
    ("wasserstein_gap", "/wasserstein_gap"),
    ("wasserstein_global", "/wasserstein/global"),
    ("wasserstein_local", "/wasserstein/local"),
    ("sparsity", "/sparsity"),
    ("histogram", "/scores/histogram"),
];
const ORDERS: [(&str, &str); 5] = [
    ("", "faithfulness"),
    ("opposite_", "opposite"),
    ("random_", "random"),
    ("shuffled_", "shuffled"),
    ("truth_", "ground_truth"),
];

/// All that decides a run's figures, so that tables share runs and a later command reuses them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Experiment {
    version: String,
    pub(super) dataset: String,
    data: String,
    pub(super) recipe: Recipe,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Recipe {
    Embed(Box<Settings>),
    Inspect(Box<InspectSettings>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Outcome {
    pub(super) last_epoch: Figures,
    /// Those of the epoch with the best validation accuracy, if every epoch was scored.
    pub(super) best_epoch: Option<Figures>,
}

/// Passes on only the wish to stop, since runs go on side by side.
struct Hushed<'a>(&'a dyn Observer);

impl Observer for Hushed<'_> {
    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }
}

impl Experiment {
    pub(super) fn new(
        benchmark: &Benchmark,
        model: &Model,
        seed: u64,
        epochs: Option<usize>,
    ) -> Result<Self> {
        let recipe = match model {
            Model::Embedder(method, changes) => {
                let own = method.settings().with(changes)?;
                Recipe::Embed(Settings { seed, epochs: epochs.unwrap_or(own.epochs), ..own }.into())
            }
            Model::Classifier(depth) => {
                let depths = DepthChoice::These(vec![*depth]);
                let mut settings = InspectSettings {
                    seed,
                    seeds: 1,
                    depths,
                    penalties: Vec::new(),
                    ..Default::default()
                };
                settings.model.epochs = epochs.unwrap_or(settings.model.epochs);
                // No table reads the ablations.
                settings.analysis.control_sets = 1;
                Recipe::Inspect(settings.into())
            }
        };
        let (version, dataset) = (env!("CARGO_PKG_VERSION").into(), benchmark.name.into());
        Ok(Self { version, dataset, data: benchmark.hash.clone(), recipe })
    }

    /// Runs of one kind take about as long as each other.
    pub(super) fn kind(&self) -> (&str, Option<Method>) {
        (
            &self.dataset,
            if let Recipe::Embed(settings) = &self.recipe { Some(settings.method) } else { None },
        )
    }

    pub(super) fn epochs(&self) -> usize {
        match &self.recipe {
            Recipe::Embed(settings) => settings.epochs,
            Recipe::Inspect(settings) => settings.model.epochs,
        }
    }

    /// The seconds that an epoch takes on all cores, from a short trial.
    pub(super) fn time_an_epoch(&self, benchmark: &Benchmark) -> Result<f64> {
        const STEPS: usize = 4;
        match &self.recipe {
            Recipe::Embed(settings) => {
                with_trainer(benchmark, settings, |mut trainer, _, answers| {
                    trainer.step()?;
                    let started = Instant::now();
                    (0..STEPS).try_for_each(|_| trainer.step().map(drop))?;
                    let steps = match benchmark.dataset.level {
                        Level::Graph => {
                            in_part(answers, Part::Train).len() as f64 / settings.batch_size as f64
                        }
                        Level::Node => 1.0,
                    };
                    Ok(started.elapsed().as_secs_f64() / STEPS as f64 * steps)
                })
            }
            Recipe::Inspect(settings) => {
                let mut settings =
                    InspectSettings { depths: DepthChoice::These(vec![3]), ..*settings.clone() };
                settings.model.epochs = 5 * STEPS;
                let timings = inspect(benchmark, settings, &Silent)?.1;
                Ok(timings["training depths"].as_f64().unwrap_or(0.0) / (5 * STEPS) as f64)
            }
        }
    }

    /// With `watched`, every epoch is scored too.
    pub(super) fn run(
        &self,
        benchmark: &Benchmark,
        watched: bool,
        observer: &dyn Observer,
    ) -> Result<Outcome> {
        let observer = &Hushed(observer);
        let settings = match &self.recipe {
            Recipe::Embed(settings) => settings,
            Recipe::Inspect(settings) => {
                return Ok(Outcome {
                    last_epoch: inspect(benchmark, *settings.clone(), observer)?.0,
                    best_epoch: None,
                });
            }
        };
        with_trainer(benchmark, settings, |mut trainer, inputs, answers| {
            let judge = Judge { benchmark, inputs, answers, seed: settings.seed, observer };
            let (mut curves, mut best) = (BTreeMap::<_, Vec<Option<f64>>>::new(), None);
            while !trainer.is_done() {
                if observer.should_stop() {
                    return Err(Error::Interrupted { resumable: true });
                }
                let finished = trainer.history().len();
                trainer.step()?;
                if watched && trainer.history().len() > finished {
                    let model = trainer.embedder();
                    let glance = judge.glance(&model)?;
                    glance
                        .iter()
                        .for_each(|&(name, value)| curves.entry(name).or_default().push(value));
                    // Ties go to the later epoch, for every method.
                    if best.as_ref().is_none_or(|(accuracy, _)| glance[0].1 >= *accuracy) {
                        best = Some((glance[0].1, model));
                    }
                }
            }
            let figures = |model: &Embedder| -> Result<Figures> {
                let curves =
                    curves.iter().map(|(name, values)| (format!("{name}_by_epoch"), json!(values)));
                Ok(judge.measure(model)?.into_iter().chain(curves).collect())
            };
            let best_epoch = best.map(|(_, model)| figures(&model)).transpose()?;
            Ok(Outcome { last_epoch: figures(&trainer.finish())?, best_epoch })
        })
    }
}

fn in_part(answers: &Answers, part: Part) -> Vec<usize> {
    answers
        .split
        .iter()
        .flatten()
        .enumerate()
        .filter(|item| *item.1 == part)
        .map(|item| item.0)
        .collect()
}

/// A collection's training graphs train. All nodes of a network do, unless labels are learnt.
fn with_trainer<T>(
    benchmark: &Benchmark,
    settings: &Settings,
    work: impl FnOnce(Trainer, &Inputs, &Answers) -> Result<T>,
) -> Result<T> {
    let (dataset, answers) = (&benchmark.dataset, benchmark.answers(settings.seed));
    let (encoding, training) = (Encoding::fit(dataset), in_part(&answers, Part::Train));
    let inputs = encoding.apply(dataset)?;
    let known = classes(dataset)
        .ok_or_else(|| Error::Input(format!("{} has no classes", benchmark.name)))?;
    let labelled: Vec<_> =
        training.iter().filter_map(|&item| Some((item, known.get(item)? as u32))).collect();
    let examples = match dataset.level {
        _ if settings.method.is_supervised() => {
            Examples::Labelled { items: &labelled, classes: &known.names }
        }
        Level::Graph => Examples::Only(&training),
        Level::Node => Examples::All,
    };
    work(
        Trainer::on(
            examples,
            &inputs,
            dataset.level,
            encoding,
            settings.clone(),
            crate::Device::CPU,
        )?,
        &inputs,
        &answers,
    )
}

/// Scores a model as the paper does.
struct Judge<'a> {
    benchmark: &'a Benchmark,
    inputs: &'a Inputs<'a>,
    answers: &'a Answers,
    seed: u64,
    observer: &'a dyn Observer,
}

impl Judge<'_> {
    /// The paper probes a collection's vectors from the raw pass, where scores play no part.
    fn probed(&self) -> VectorKind {
        if self.benchmark.dataset.level == Level::Graph {
            VectorKind::Raw
        } else {
            VectorKind::Saved
        }
    }

    fn evaluate(
        &self,
        embedded: Embedded,
        metrics: &[Metric],
        probe_vectors: VectorKind,
    ) -> Result<Value> {
        let settings = EvaluateSettings {
            metrics: metrics.into(),
            baselines: false,
            // That guard knows only the dataset's own split, but training used that of the answers.
            is_training_data: false,
            probe_vectors,
            seed: self.seed,
            ..EvaluateSettings::paper()
        };
        Ok(json!(embedded.measure(self.answers, &settings, self.observer)?))
    }

    /// What is cheap enough for every epoch, with the validation accuracy first.
    fn glance(&self, model: &Embedder) -> Result<[(&'static str, Option<f64>); 4]> {
        let (dataset, embedding) = (&self.benchmark.dataset, &model.embed(self.inputs)?);
        let embedded = Embedded { dataset, model, embedding };
        let mean_score = |marked: bool| {
            let scores = embedding.scores.iter().zip(dataset.edge_truth.as_ref()?);
            mean(scores.filter(|score| *score.1 == marked).map(|score| f64::from(*score.0)))
        };
        Ok([
            ("accuracy", embedded.validation_accuracy(self.answers, self.probed())?),
            (
                "edge_auc",
                self.evaluate(embedded, &[Metric::Edges], self.probed())?["edge_auc"].as_f64(),
            ),
            ("motif_score", mean_score(true)),
            ("other_score", mean_score(false)),
        ])
    }

    fn measure(&self, model: &Embedder) -> Result<Figures> {
        use Metric::{Continuity, Edges, Faithfulness, Probe, Sparsity};
        let embedded = Embedded {
            dataset: &self.benchmark.dataset,
            model,
            embedding: &model.embed(self.inputs)?,
        };
        let all = self.evaluate(
            embedded,
            &[Probe, Edges, Faithfulness, Continuity, Sparsity],
            self.probed(),
        )?;
        let at = |pointer: &str| all.pointer(pointer).cloned().unwrap_or_default();
        let mut figures: Figures =
            MEASURES.into_iter().map(|(name, pointer)| (name.into(), at(pointer))).collect();
        for (prefix, order) in ORDERS {
            figures.insert(
                format!("{prefix}faithfulness"),
                at(&format!("/faithfulness/{order}/nodes/area")),
            );
            figures.insert(
                format!("{prefix}faithfulness_curve"),
                at(&format!("/faithfulness/{order}/nodes/points")),
            );
        }
        figures.insert(
            "weighted_accuracy".into(),
            self.evaluate(embedded, &[Probe], VectorKind::Saved)?["accuracy"].take(),
        );
        Ok(figures)
    }
}

/// One GCN's figures, and the time of each stage.
fn inspect(
    benchmark: &Benchmark,
    settings: InspectSettings,
    observer: &dyn Observer,
) -> Result<(Figures, Value)> {
    let scratch = tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))?;
    let data = benchmark.path.as_ref().expect("only SPMotif is generated");
    let run = crate::inspect(
        &InspectJob {
            settings,
            report: false,
            ..InspectJob::sweep(data, scratch.path().join("run"))
        },
        observer,
    )?;
    let (model, timings) = (&run.found.inspection.model, json!(run.stopwatch));
    let (layer, test) = (model.last_layer(), model.test.as_ref());
    let mantel = layer.overlap_test.as_ref().and_then(|test| test.counts.as_ref());
    let names = |classes: &[usize]| {
        classes.iter().map(|&class| &*model.class_names[class]).collect::<Vec<_>>().join(", ")
    };
    let groups: Vec<String> = layer
        .communities
        .iter()
        .filter(|own| !own.classes.is_empty())
        .map(|own| names(&own.classes))
        .collect();
    let figures = [
        ("accuracy", json!(test.map(|test| test.accuracy))),
        ("mistake_share", json!(test.map(|test| 1.0 - test.accuracy))),
        ("mistakes", json!(test.map(|test| ((1.0 - test.accuracy) * test.rows as f64).round()))),
        ("overlap_correlation", json!(mantel.map(|mantel| mantel.correlation))),
        ("p_value", json!(mantel.and_then(|mantel| mantel.p_value))),
        ("class_communities", json!(groups.len())),
        ("communities", json!(groups.join("; "))),
        ("seconds", json!(run.stopwatch.total())),
    ];
    Ok((figures.into_iter().map(|(name, value)| (name.into(), value)).collect(), timings))
}
