//! The results, laid out as in `metrics.json`.

use std::collections::BTreeMap;
use std::fmt;

use glassgraph_analysis::{Agreement, Continuity, EdgeAuc, Giveaway, Measure, ProbeScores, Spread};
use glassgraph_data::Level;
use glassgraph_models::{DeletionCurves, Strict};
use serde::Serialize;

use super::{EvaluateSettings, ProbeSplit};

/// All that was measured. Whatever is undefined, or was not asked for, is `None`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Metrics {
    /// What the items are.
    pub level: Level,
    /// How many were scored.
    pub items: usize,
    /// The model's main figures.
    #[serde(flatten)]
    pub figures: Figures,
    /// The same for each trivial alternative.
    pub baselines: BTreeMap<Baseline, Figures>,
    /// What the figures amount to, a sentence each.
    pub findings: Vec<String>,
    /// Why they may mislead, a sentence each.
    pub warnings: Vec<String>,
    /// How the probe was run.
    pub probe: Option<Probing>,
    /// The probe on the kept edges alone.
    pub kept_edges: Option<KeptEdges>,
    /// The paper's deletion curves.
    pub faithfulness: Option<Faithfulness>,
    /// Really deleting edges.
    pub strict: Option<StrictDeletion>,
    /// Whether similar graphs have similar explanations.
    pub wasserstein: Option<Continuity>,
    /// How the edge scores are spread.
    pub scores: Option<Spread>,
    /// How alike the runs are that were evaluated together.
    pub agreement: Option<RunAgreement>,
    /// What was asked for.
    pub settings: EvaluateSettings,
}

/// The figures on which a model and the baselines are compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Figures {
    /// Of the probe, as means over the targets.
    #[serde(flatten)]
    pub probe: ProbeScores,
    /// Against the ground truth.
    #[serde(flatten)]
    pub edges: EdgeAuc,
    /// The area when the highest edges go first, less that when the lowest do.
    pub faithfulness_gap: Option<f64>,
    /// How much further really deleting the top quarter moves a vector than a random quarter.
    pub strict_ratio: Option<f64>,
    /// The global Wasserstein distance less the local one.
    pub wasserstein_gap: Option<f64>,
    /// The mean edge score.
    pub sparsity: Option<f64>,
}

/// A trivial alternative to a trained model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Baseline {
    /// The same model before training.
    Untrained,
    /// The features, summed over a graph.
    RawFeatures,
    /// Weisfeiler–Lehman counts.
    Wl,
    /// Morgan fingerprints.
    Morgan,
    /// The commonest class, or the mean.
    Constant,
    /// Random edge scores.
    Random,
    /// Edges between nodes of low degree first.
    Degree,
    /// Edges between rare kinds of node first.
    Rarity,
    /// Edges on a cycle first.
    Cycle,
}

impl fmt::Display for Baseline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Untrained => "untrained model",
            Self::RawFeatures => "raw features",
            Self::Wl => "WL counts",
            Self::Morgan => "Morgan fingerprints",
            Self::Constant => "constant guess",
            Self::Random => "random scores",
            Self::Degree => "low degree",
            Self::Rarity => "rarity",
            Self::Cycle => "cycle membership",
        })
    }
}

/// How the probe was run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Probing {
    /// How items were divided.
    pub split: ProbeSplit,
    /// The score by which the baselines are compared; numeric tasks beside classes go by R².
    pub measure: Measure,
    /// Each target.
    pub tasks: Vec<Task>,
}

/// One target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Task {
    /// Its column.
    pub name: String,
    /// The items that have a label for it.
    pub labelled: usize,
    /// Those of them that were predicted.
    pub tested: usize,
    /// Its classes with their numbers of items; none for a number.
    pub classes: Vec<(String, usize)>,
    /// Those of the model's vectors.
    #[serde(flatten)]
    pub scores: ProbeScores,
    /// Those of the alternatives.
    pub baselines: BTreeMap<Baseline, ProbeScores>,
    /// A feature that alone nearly gives it away.
    pub giveaway: Option<Giveaway>,
}

/// Each graph keeps its highest edges, as many as its scores add up to, and is embedded afresh.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KeptEdges {
    /// The share of the edges that was kept.
    pub share: f64,
    /// Those of a probe fitted on the new vectors.
    #[serde(flatten)]
    pub scores: ProbeScores,
    /// The same with as many random edges.
    pub random: Option<ProbeScores>,
}

/// The curves of each order of deletion.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Faithfulness {
    /// The number of items tested.
    pub items: usize,
    /// [`Figures::faithfulness_gap`], with the distances of the pooled vectors.
    pub pooled_gap: Option<f64>,
    /// The highest scores first.
    pub faithfulness: DeletionCurves,
    /// The lowest scores first.
    pub opposite: DeletionCurves,
    /// In random order.
    pub random: DeletionCurves,
    /// By the scores, shuffled among the edges.
    pub shuffled: DeletionCurves,
    /// The edges of the ground truth first.
    pub ground_truth: Option<DeletionCurves>,
}

/// Really deleting a quarter of the edges.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StrictDeletion {
    /// The number of items watched.
    pub items: usize,
    /// The highest quarter.
    pub top: Strict,
    /// The lowest quarter.
    pub bottom: Option<Strict>,
}

/// How alike several runs on the same data are.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunAgreement {
    /// Their folders.
    pub runs: Vec<String>,
    /// The means over all pairs.
    #[serde(flatten)]
    pub mean: Agreement,
    /// Each pair: the first run with each later one, then the second, and so on.
    pub pairs: Vec<Agreement>,
}
