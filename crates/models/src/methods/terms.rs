use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::LossWeights;

/// The name of a loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Term {
    /// The default recipe: the cross-entropy of telling edges from decoys.
    Affinity,
    /// GSAT: the cross-entropy of the classes.
    Label,
    /// Between two views of a graph.
    Contrast,
    /// Between a view and its complement.
    Negative,
    /// Between the edge gates and their prior.
    Info,
    /// Between the predicted and the true spectrum.
    Watchman,
    /// Between the feature gates and their prior.
    FeatureInfo,
    /// AD-GCL: the contrast of the frozen learner, which the augmenter raises.
    Adversarial,
    /// AD-GCL: the share of edges that the augmenter drops.
    Dropped,
    /// MEGA: how easily the looked-ahead learner matches a graph with its view.
    Instance,
    /// MEGA: how far the looked-ahead learner's features are from being uncorrelated.
    Redundancy,
}

impl Term {
    pub(super) fn weight(self, weights: &LossWeights) -> f64 {
        f64::from(match self {
            Self::Affinity | Self::Label | Self::Instance => 1.0,
            Self::Contrast => weights.contrast,
            Self::Negative => weights.negative,
            Self::Info => weights.info,
            Self::Watchman => weights.watchman,
            Self::FeatureInfo => weights.feature_info,
            Self::Adversarial => -1.0,
            Self::Dropped => weights.dropped,
            Self::Redundancy => weights.redundancy,
        })
    }

    fn trains_an_augmenter(self) -> bool {
        matches!(self, Self::Adversarial | Self::Dropped | Self::Instance | Self::Redundancy)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// Each of a method's losses, before its weight; `None` if it is turned off or undefined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Losses(pub BTreeMap<Term, Option<f64>>);

impl Losses {
    /// The value of one loss.
    pub fn get(&self, term: Term) -> Option<f64> {
        *self.0.get(&term)?
    }

    /// The weighted sum that the encoder minimises, if it has any terms.
    pub fn total(&self, weights: &LossWeights) -> Option<f64> {
        let terms = self.0.iter().filter(|(term, _)| !term.trains_an_augmenter());
        terms
            .filter_map(|(term, value)| Some((*value)? * term.weight(weights)))
            .reduce(|a, b| a + b)
    }

    /// Each term's mean over the steps in which it is defined.
    pub(crate) fn mean(steps: &[Self]) -> Self {
        let terms: BTreeSet<Term> = steps.iter().flat_map(|step| step.0.keys().copied()).collect();
        let mean = |term| {
            let values: Vec<f64> = steps.iter().filter_map(|step| step.get(term)).collect();
            (term, (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64))
        };
        Self(terms.into_iter().map(mean).collect())
    }
}
