use std::fmt;

use clap::ValueEnum;
use glassgraph_data::Part;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// What to measure, on which items, and how.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EvaluateSettings {
    /// The metrics to work out; the rest are undefined.
    pub metrics: Vec<Metric>,
    /// Whether the trivial alternatives are measured too.
    pub baselines: bool,
    /// The only items to score; by default, all.
    #[serde(skip)]
    pub rows: Option<Vec<usize>>,
    /// How items are divided for the probe.
    pub split: ProbeSplit,
    /// Which of the items each metric is taken over.
    pub sampling: Sampling,
    /// The vectors that the probe reads.
    pub probe_vectors: VectorKind,
    /// The vectors among which continuity finds neighbours.
    pub neighbour_vectors: VectorKind,
    /// Whether continuity keeps as many edges as the ground truth marks, like the paper, and not
    /// a tenth. That number can betray a graph's class.
    pub truth_sized_continuity: bool,
    /// Whether the model was trained on this very dataset. If it is supervised as well, only the
    /// dataset's own split may test it.
    pub is_training_data: bool,
    /// Fixes folds, samples and ties.
    pub seed: u64,
}

/// A group of figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// How well labels are predicted from the vectors.
    Probe,
    /// The same, from the kept edges alone.
    Kept,
    /// How well the edge scores find the ground truth.
    Edges,
    /// The paper's deletion curves.
    Faithfulness,
    /// Really deleting edges.
    Strict,
    /// Wasserstein distances between explanations.
    Continuity,
    /// The mean and the histogram of the edge scores.
    Sparsity,
}

impl Metric {
    /// All of them.
    pub const ALL: [Self; 7] = [
        Self::Probe,
        Self::Kept,
        Self::Edges,
        Self::Faithfulness,
        Self::Strict,
        Self::Continuity,
        Self::Sparsity,
    ];
}

/// How items are divided for the probe. Except in a given split, identical graphs stay together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProbeSplit {
    /// The split of the answers or, if they have none that can be used, five folds.
    Usual,
    /// The split of the answers.
    Given,
    /// So many folds.
    Folds(usize),
    /// So many folds, with each scaffold's molecules in one.
    Scaffolds(usize),
    /// This share of the items trains and the rest test, in five draws.
    TrainShare(f64),
}

impl ProbeSplit {
    /// The number of folds, unless another is asked for.
    pub const FOLDS: usize = 5;

    /// Settles [`ProbeSplit::Usual`], and refuses what cannot be done.
    pub(super) fn resolve(self, parts: Option<&[Part]>, is_molecules: bool) -> Result<Self> {
        let has = |part| parts.is_some_and(|parts| parts.contains(&part));
        let is_usable = has(Part::Train) && (has(Part::Test) || has(Part::Validation));
        let problem = match self {
            Self::Usual => {
                return Ok(if is_usable { Self::Given } else { Self::Folds(Self::FOLDS) });
            }
            Self::Given if !is_usable => "the split needs items to train on, and others to test on",
            Self::Scaffolds(_) if !is_molecules => {
                "--split scaffold needs molecules from SMILES or SDF"
            }
            Self::Folds(count) | Self::Scaffolds(count) if !(2..=100).contains(&count) => {
                "--folds must be from 2 to 100"
            }
            Self::TrainShare(share) if !(share > 0.0 && share < 1.0) => {
                "--train-share must be between 0 and 1"
            }
            _ => return Ok(self),
        };
        Err(Error::Input(problem.into()))
    }
}

impl fmt::Display for ProbeSplit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usual | Self::Given => write!(out, "the given split"),
            Self::Folds(count) => write!(out, "{count} folds"),
            Self::Scaffolds(count) => write!(out, "{count} folds of scaffolds"),
            Self::TrainShare(share) => {
                write!(out, "5 draws of {}% for training", (share * 1e4).round() / 1e2)
            }
        }
    }
}

/// Which of the items each metric is taken over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sampling {
    /// All of them, but for the costly metrics on large data.
    Wide,
    /// As the paper: edge AUC on the test graphs; sparsity and continuity on up to 1,536 training
    /// graphs, and faithfulness on up to 120, or on 20 training nodes.
    Paper,
}

/// Which of a model's vectors are judged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum VectorKind {
    /// Those of the embedding, which INGENIOUS makes from the weighted graph.
    Saved,
    /// Those of the raw pass, in which edge scores play no part.
    Raw,
}

impl Default for EvaluateSettings {
    fn default() -> Self {
        Self {
            metrics: Metric::ALL.into(),
            baselines: true,
            rows: None,
            split: ProbeSplit::Usual,
            sampling: Sampling::Wide,
            probe_vectors: VectorKind::Saved,
            neighbour_vectors: VectorKind::Saved,
            truth_sized_continuity: false,
            is_training_data: true,
            seed: 0,
        }
    }
}

impl EvaluateSettings {
    /// The paper's samples, and its size of explanation. On collections it also probed
    /// [`VectorKind::Raw`], which is left to the caller.
    pub fn paper() -> Self {
        Self { sampling: Sampling::Paper, truth_sized_continuity: true, ..Self::default() }
    }

    pub(super) fn wants(&self, metric: Metric) -> bool {
        self.metrics.contains(&metric)
    }
}
