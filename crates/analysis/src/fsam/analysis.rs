//! What the analysis of one model gives.

use glassgraph_data::Level;
use serde::Serialize;

use super::tracking::Profiles;
use crate::{Companions, Detail, Finding, Layer, Mistake, Performance, Scores, WholeModel};

/// Everything found in one model. It holds no activations.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Analysis {
    /// What looks wrong; empty for a healthy model.
    pub findings: Vec<Finding>,
    /// How much was computed.
    pub detail: Detail,
    /// Whether rows are nodes or graphs.
    pub level: Level,
    /// The number of rows.
    pub rows: usize,
    /// The size of the sample behind ρ, profiles and ranks, if exact work was past the budget.
    pub sampled_rows: Option<usize>,
    /// Whether figures come from rows that the model is known not to have learnt from.
    pub held_out: bool,
    /// Whether one class dwarfs the rest, so that average precision replaces accuracy in decisions.
    pub rare_labels: bool,
    /// Whether the model gave no predictions, so that its last layer's probe stood in.
    pub predicted_by_probe: bool,
    /// Whether the nodes had no features, so that the input is made from their degrees.
    pub degrees_only: bool,
    /// Each class's name. Everything but the findings refers to classes by their place here.
    pub class_names: Vec<String>,
    /// How many rows have each label.
    pub label_counts: Vec<usize>,
    /// The classes with too few labelled rows to tell whether they are entangled.
    pub small_classes: Vec<usize>,
    /// How many rows were given each class.
    pub predicted_counts: Vec<usize>,
    /// Scores on the training rows.
    pub training: Option<Scores>,
    /// Scores on the validation rows, or on the test rows if there are none.
    pub validation: Option<Scores>,
    /// Scores on the test rows. Without any, the other held-out rows or else all labelled rows.
    pub test: Option<Scores>,
    /// What label propagation achieves with no features and no weights.
    pub topology_alone: Option<Performance>,
    /// What the model achieved before training.
    pub untrained: Option<Performance>,
    /// The pairs of classes with the most validation mistakes, the worst first.
    pub confused_pairs: Vec<[usize; 2]>,
    /// The measures of the model's input. A light analysis has only its probe.
    pub input: Option<Companions>,
    /// Each layer, in order. The last one gives the model's headline figures.
    pub layers: Vec<Layer>,
    /// The graph of all layers, unless the analysis is light or the neurons are too many.
    pub whole_model: Option<WholeModel>,
    /// Test rows that were predicted wrongly, those of the most confused pairs first.
    pub misclassified: Vec<Mistake>,
    /// Those of the last layer's communities.
    #[serde(skip)]
    pub(super) profiles: Profiles,
}

impl Analysis {
    /// The layer that the classifier reads.
    ///
    /// # Panics
    /// If the caller has emptied [`Analysis::layers`].
    pub fn last_layer(&self) -> &Layer {
        self.layers.last().expect("a model has a layer")
    }

    /// What a row is, in the plural.
    pub(super) fn row_noun(&self) -> &'static str {
        self.level.plural()
    }

    /// Which rows [`Analysis::test`] describes.
    pub(super) fn test_noun(&self) -> String {
        format!("{} {}", if self.held_out { "held-out" } else { "labelled" }, self.row_noun())
    }
}
