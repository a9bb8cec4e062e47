//! Models that differ in one setting, each trained from several seeds.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::error::ensure;
use crate::fsam::tracking::Profiles;
use crate::{Analysis, Estimate, Finding, Headline, Performance, Result, Scores};

/// The measure by which models are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The usual one.
    #[default]
    Accuracy,
    /// The one for rare labels.
    AveragePrecision,
}

impl Metric {
    pub(crate) fn name(self) -> &'static str {
        self.pick("accuracy", "average precision")
    }

    /// Whichever of two figures is this one.
    pub(crate) fn pick<T>(self, accuracy: T, average_precision: T) -> T {
        if self == Self::Accuracy { accuracy } else { average_precision }
    }

    pub(crate) fn of(self, scores: &Scores) -> Option<f64> {
        self.pick(Some(scores.accuracy), scores.average_precision)
    }

    pub(crate) fn of_baseline(self, performance: Option<Performance>) -> Option<f64> {
        self.pick(Some(performance?.accuracy), performance?.average_precision)
    }
}

impl Analysis {
    /// Average precision if labels are rare and logits were given, and otherwise accuracy. Test
    /// rows have no say.
    pub fn metric(&self) -> Metric {
        let ranked = |scores: &Option<Scores>| {
            scores.as_ref().is_some_and(|own| own.average_precision.is_some())
        };
        let usable = self.rare_labels && (ranked(&self.training) || ranked(&self.validation));
        if usable { Metric::AveragePrecision } else { Metric::Accuracy }
    }
}

/// What comparisons need of one analysis.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub metric: Metric,
    pub training_classes: Option<usize>,
    pub validation: Scores,
    pub test: Scores,
    pub last: Headline,
    pub validation_quality: Option<f64>,
    pub subset_quality: Option<f64>,
    pub overlap_correlation: Option<f64>,
    pub topology_alone: Option<Performance>,
    pub input_probe: Option<Performance>,
    pub untrained_last: Option<Headline>,
    pub findings: Vec<Finding>,
    pub profiles: Profiles,
    /// The numbers of rows and of classes.
    shape: [usize; 2],
}

/// One setting's runs, by seed. Runs with the same seed share a split, which pairs them.
#[derive(Clone, Debug, Default)]
pub(super) struct Seeds(pub BTreeMap<u64, Run>);

/// Reads one figure of a run.
pub(super) trait Figure: Fn(&Run) -> Option<f64> + Copy {}
impl<F: Fn(&Run) -> Option<f64> + Copy> Figure for F {}

impl Seeds {
    pub fn estimate(&self, figure: impl Figure, alpha: f64) -> Option<Estimate> {
        Estimate::new(self.0.values().filter_map(figure), alpha)
    }

    /// This setting's figure less the `earlier` one's, for each seed that has both.
    pub fn differences(&self, earlier: &Self, figure: impl Figure) -> Vec<f64> {
        self.0
            .iter()
            .filter_map(|(seed, run)| Some(figure(run)? - figure(earlier.0.get(seed)?)?))
            .collect()
    }
}

/// Runs by setting. The order in which they are added does not matter.
#[derive(Clone, Debug)]
pub(super) struct Runs<K>(pub BTreeMap<K, Seeds>);

impl<K> Default for Runs<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord> Runs<K> {
    pub fn add(&mut self, setting: K, seed: u64, analysis: &Analysis) -> Result<()> {
        let scores = analysis.validation.clone().zip(analysis.test.clone());
        let (validation, test) =
            scores.ok_or(crate::Error("comparing models needs `labels`".into()))?;
        let shape = [analysis.rows, analysis.class_names.len()];
        ensure!(
            self.all().all(|run| run.shape == shape),
            "the models to compare differ in their rows or classes"
        );
        let last = analysis.last_layer();
        let run = Run {
            metric: analysis.metric(),
            training_classes: analysis.training.as_ref().map(Scores::classes),
            validation,
            test,
            last: last.headline(),
            validation_quality: last.validation_quality,
            subset_quality: last.subset_quality,
            overlap_correlation: last
                .overlap_test
                .as_ref()
                .and_then(|test| Some(test.counts?.correlation)),
            topology_alone: analysis.topology_alone,
            input_probe: analysis.input.as_ref().and_then(|input| input.probe),
            untrained_last: last.untrained,
            findings: analysis.findings.clone(),
            profiles: analysis.profiles.clone(),
            shape,
        };
        self.0.entry(setting).or_default().0.insert(seed, run);
        Ok(())
    }

    pub fn all(&self) -> impl Iterator<Item = &Run> {
        self.0.values().flat_map(|seeds| seeds.0.values())
    }

    /// Average precision if every run has it as its metric.
    pub fn metric(&self) -> Metric {
        let all_rare = self.all().all(|run| run.metric == Metric::AveragePrecision);
        if all_rare { Metric::AveragePrecision } else { Metric::Accuracy }
    }
}
