//! From one model's arrays to its [`Analysis`].

use std::cmp::Reverse;
use std::sync::OnceLock;

use glassgraph_data::Level;
use serde::Serialize;

use super::layer::Context;
use super::layer::companions::{Geometry, probe_input};
use super::layer::vectors::Vectors;
use super::mistakes;
use super::task::Labelled;
use super::tracking::Profiles;
use crate::arrays::class_count;
use crate::error::{ensure, same_rows};
use crate::stats::{choose, pairs};
use crate::{
    Analysis, Companions, Layer, Matrix, Performance, Predictions, Probe, Result, Scores, Settings,
    Task, WholeModel,
};

/// The widest layer that can be analysed; the work grows with its square.
const MOST_NEURONS: usize = 8192;

/// How much of the analysis to do. Findings, scores and communities are the same either way, but
/// for the size from which rows are sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    /// What a sweep needs of most seeds: no permutation tests, smoothness measures, sensitivity,
    /// drawing thresholds, input measures but its probe, whole-model graph or list of mistakes.
    Light,
    /// Everything.
    Full,
}

impl Detail {
    /// The most rows × neurons that are ranked.
    pub(super) fn exact_values(self, settings: &Settings) -> u64 {
        match self {
            Self::Light => settings.light_values.min(settings.exact_values),
            Self::Full => settings.exact_values,
        }
    }
}

/// One model's outputs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Model<'a> {
    /// Its hidden layers in order, with dropout off. Values may be of either sign.
    pub layers: &'a [Matrix<'a>],
    /// Its answers, if it is a classifier.
    pub predictions: Option<&'a Predictions>,
    /// The analysis of the same layers before training, as a control.
    pub untrained: Option<&'a Analysis>,
}

/// Analyses any number of models of one task, sharing the work that does not depend on them.
#[derive(Debug)]
pub struct Inspector<'a> {
    pub(super) settings: &'a Settings,
    pub(super) labelled: Option<Labelled<'a>>,
    task: Task<'a>,
    features: Option<Vectors<'a>>,
    all_rows: Vec<usize>,
    sample: Vec<usize>,
    input: OnceLock<(Geometry<'a>, Companions)>,
    input_probe: OnceLock<Option<Performance>>,
}

impl<'a> Inspector<'a> {
    /// Prepares for models whose layers have `rows` rows.
    ///
    /// # Errors
    /// If a setting is out of range, or the task's arrays do not fit each other.
    pub fn new(rows: usize, task: Task<'a>, settings: &'a Settings) -> Result<Self> {
        settings.validate()?;
        task.check_rows(rows)?;
        task.check_classes("labels", task.labels.map_or(0, class_count))?;
        let all_rows = Vec::from_iter(0..rows);
        Ok(Self {
            settings,
            labelled: Labelled::new(&task, settings),
            task,
            features: task.features.map(Vectors::of_features).transpose()?,
            sample: choose(
                &all_rows,
                settings.sample_rows,
                &mut fastrand::Rng::with_seed(settings.seed),
            ),
            all_rows,
            input: OnceLock::new(),
            input_probe: OnceLock::new(),
        })
    }

    /// Whether one class dwarfs the rest. Training should then weight its loss.
    pub fn rare_labels(&self) -> bool {
        self.labelled.as_ref().is_some_and(|labelled| labelled.rare)
    }

    /// Analyses one model.
    ///
    /// # Errors
    /// If there are no layers, one is over 8,192 wide, or the arrays do not fit each other.
    pub fn analyse(&self, model: Model, detail: Detail) -> Result<Analysis> {
        self.check(&model)?;
        let (labelled, full) = (self.labelled.as_ref(), detail == Detail::Full);
        let stand_in =
            model.predictions.is_none().then(|| self.predict_by_probe(model.layers)).flatten();
        let predictions = model.predictions.or(stand_in.as_ref());
        let classes = predictions
            .map_or(0, Predictions::class_count)
            .max(labelled.map_or(0, |own| own.classes));
        let numbers = || (0..classes).map(|class| class.to_string()).collect();
        let class_names =
            self.task.class_names.filter(|_| classes > 0).map_or_else(numbers, <[_]>::to_vec);
        let score = |rows: for<'b> fn(&'b Labelled) -> &'b [usize]| {
            Scores::new(predictions?, labelled?.labels, rows(labelled?), class_names.len())
        };
        let (training, validation) = (score(|own| &own.training), score(|own| &own.validation));
        let test =
            if stand_in.is_some() { score(|own| &own.unseen_test) } else { score(|own| &own.test) };

        let context = Context {
            settings: self.settings,
            detail,
            row_count: self.all_rows.len(),
            rows: self.rows_for(model.layers.iter().map(Matrix::width).max().unwrap_or(0), detail),
            sample: &self.sample,
            classes: class_names.len(),
            predicted: predictions.map(Predictions::classes),
            labelled,
            test: test.as_ref(),
        };
        let input = if full { self.input() } else { None };
        let (layers, profiles) = self.analyse_layers(&context, &model, input.map(|input| &input.0));
        let live: usize = layers.iter().map(|layer| layer.live_neurons).sum();
        let whole_model = (full && live <= self.settings.whole_model_neurons).then(|| {
            WholeModel::new(model.layers, &layers, self.rows_for(live, detail), self.settings)
        });
        let mut predicted_counts = vec![0; predictions.map_or(0, |_| context.classes)];
        context
            .predicted
            .into_iter()
            .flatten()
            .for_each(|&class| predicted_counts[class as usize] += 1);
        let performance = |scores: &Scores| Performance::new(scores, self.rare_labels());
        let last = (&layers[layers.len() - 1], model.layers[layers.len() - 1]);

        let mut analysis = Analysis {
            findings: Vec::new(),
            detail,
            level: self.task.level.unwrap_or(Level::Node),
            rows: context.row_count,
            sampled_rows: context.is_sampled().then_some(context.rows.len()),
            held_out: labelled.is_some_and(|labelled| labelled.held_out),
            rare_labels: self.rare_labels(),
            predicted_by_probe: stand_in.is_some(),
            degrees_only: self.task.degrees_only,
            label_counts: labelled
                .map_or(Vec::new(), |own| own.sizes(0..context.row_count, context.classes)),
            small_classes: labelled.map_or(Vec::new(), Labelled::small_classes),
            predicted_counts,
            topology_alone: labelled.and_then(|own| own.propagation.as_ref()).map(performance),
            untrained: model.untrained.and_then(|control| control.test.as_ref()).map(performance),
            confused_pairs: validation
                .as_ref()
                .map_or(Vec::new(), |scores| most_confused(scores, self.settings.confused_pairs)),
            input: self.features.map(|features| Companions {
                probe: self.input_probe(features),
                ..input.map(|input| input.1.clone()).unwrap_or_default()
            }),
            misclassified: mistakes::list(&context, self.task.topology, last).unwrap_or_default(),
            class_names,
            training,
            validation,
            test,
            layers,
            whole_model,
            profiles,
        };
        analysis.findings = super::findings::find(&analysis, self.settings);
        Ok(analysis)
    }

    fn check(&self, model: &Model) -> Result<()> {
        ensure!(!model.layers.is_empty(), "there are no layers to analyse");
        let first = (model.layers[0].name(), model.layers[0].rows());
        for layer in model.layers {
            same_rows((layer.name(), layer.rows()), first)?;
            let (name, width) = (layer.name(), layer.width());
            ensure!(
                width <= MOST_NEURONS,
                "`{name}` has {width} neurons, but at most {MOST_NEURONS} can be analysed"
            );
        }
        let rows = self.all_rows.len();
        ensure!(first.1 == rows, "`{}` has {} rows, but the task has {rows}", first.0, first.1);
        model.predictions.map_or(Ok(()), |predictions| self.check_predictions(predictions, first))
    }

    pub(super) fn check_predictions(
        &self,
        predictions: &Predictions,
        layer: (&str, usize),
    ) -> Result<()> {
        same_rows((predictions.name(), predictions.classes().len()), layer)?;
        self.task.check_classes(predictions.name(), predictions.class_count())
    }

    /// All rows, if exact work on that many `neurons` fits the budget, and otherwise the sample.
    fn rows_for(&self, neurons: usize, detail: Detail) -> &[usize] {
        let values = (self.all_rows.len() * neurons) as u64;
        let fits = values <= detail.exact_values(self.settings)
            && values * neurons as u64 <= self.settings.exact_products;
        if fits { &self.all_rows } else { &self.sample }
    }

    fn predict_by_probe(&self, layers: &[Matrix]) -> Option<Predictions> {
        let (labelled, &last) = (self.labelled.as_ref()?, layers.last()?);
        let probe = Probe::fit(last, labelled.labels, &labelled.probe_fit)?;
        Some(Predictions::from_weights(
            &probe.probabilities(last, &self.all_rows),
            probe.classes(),
            labelled.classes,
        ))
    }

    fn input_rows(&self, features: Vectors) -> &[usize] {
        self.rows_for(features.width().min(1024), Detail::Full)
    }

    fn input(&self) -> Option<&(Geometry<'a>, Companions)> {
        let features = self.features?;
        Some(cached(&self.input, || {
            let (geometry, mut measures) = Geometry::new(features, self.input_rows(features));
            measures.add_smoothness(features, self.task.topology);
            (geometry, measures)
        }))
    }

    fn input_probe(&self, features: Vectors) -> Option<Performance> {
        let labelled = self.labelled.as_ref()?;
        *cached(&self.input_probe, || probe_input(features, self.input_rows(features), labelled))
    }

    /// Also gives the last layer's profiles.
    fn analyse_layers(
        &self,
        context: &Context,
        model: &Model,
        input: Option<&Geometry>,
    ) -> (Vec<Layer>, Profiles) {
        let mut layers = Vec::new();
        let mut before: Option<(Geometry, Profiles)> = None;
        for (at, &matrix) in model.layers.iter().enumerate() {
            let (geometry, mut companions) = Geometry::new(Vectors::Dense(matrix), context.rows);
            if context.detail == Detail::Full {
                companions.add_smoothness(Vectors::Dense(matrix), self.task.topology);
                let earlier = before.as_ref().map(|before| &before.0).or(input);
                companions.cka = earlier.and_then(|earlier| geometry.cka(earlier, context.rows));
            }
            let (mut layer, profiles) =
                Layer::new(context, matrix, at + 1 == model.layers.len(), companions);
            layer.tracking =
                before.map(|before| before.1.track(&profiles, self.settings.tracking_threshold));
            let mut controls = model.untrained.iter().flat_map(|control| &control.layers);
            if let Some(control) = controls.find(|control| control.name == layer.name) {
                layer.untrained = Some(control.headline());
                for pair in &mut layer.pairs {
                    pair.untrained_separation =
                        control.pair(pair.classes).and_then(|own| own.separation);
                }
            }
            layers.push(layer);
            before = Some((geometry, profiles));
        }
        (layers, before.map(|last| last.1).unwrap_or_default())
    }
}

/// Computes outside the lock: a pool thread that waits may take up work that needs the value too.
fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

fn most_confused(scores: &Scores, count: usize) -> Vec<[usize; 2]> {
    let mut confused: Vec<_> =
        pairs(scores.confusion.len()).filter(|&pair| scores.mistakes(pair) > 0).collect();
    confused.sort_by_key(|&pair| Reverse(scores.mistakes(pair)));
    confused.truncate(count);
    confused
}
