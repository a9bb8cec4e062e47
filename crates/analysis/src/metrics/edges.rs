//! Edge scores: how they are spread, how well they find a known explanation, and trivial ones.

use std::collections::HashMap;

use glassgraph_data::{Column, Dataset, Graphs, Incidence};
use serde::Serialize;

use super::fingerprints::{colours, is_discrete};
use crate::stats::{mean, ratio};
use crate::{average_precision, roc_auc};

/// A way to rank edges that needs no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeBaseline {
    /// Any order.
    Random,
    /// The lowest sum of the ends' degrees first.
    Degree,
    /// The rarest pair of elements, or of kinds of node, first.
    Rarity,
    /// Edges on a cycle first.
    Cycle,
}

impl EdgeBaseline {
    /// A score per edge.
    pub fn scores(self, dataset: &Dataset, seed: u64) -> Vec<f32> {
        let (graphs, edges) = (&dataset.graphs, dataset.graphs.edges().iter());
        match self {
            Self::Random => {
                let mut random = fastrand::Rng::with_seed(seed);
                edges.map(|_| random.f32()).collect()
            }
            Self::Degree => {
                let links = Incidence::new(graphs);
                let degree = |node: u32| links.of(node as usize).len() as f32;
                edges.map(|&[a, b]| -degree(a) - degree(b)).collect()
            }
            Self::Rarity => {
                let is_kind = |column: &Column| {
                    if dataset.is_molecules() {
                        column.name == "element"
                    } else {
                        is_discrete(column)
                    }
                };
                let kinds = colours(&dataset.node_columns, graphs.node_count(), is_kind);
                let pairs = edges.map(|ends| ends.map(|node| kinds[node as usize]));
                let pairs = pairs.map(|[a, b]| [a.min(b), a.max(b)]);
                let mut counts = HashMap::new();
                pairs.clone().for_each(|pair| *counts.entry(pair).or_insert(0_usize) += 1);
                pairs.map(|pair| -(counts[&pair] as f32)).collect()
            }
            Self::Cycle => {
                Incidence::new(graphs).on_cycle(|_| true).into_iter().map(f32::from).collect()
            }
        }
    }
}

/// How well scores rank the edges of a known explanation above the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct EdgeAuc {
    /// The ROC AUC over all edges together.
    pub edge_auc: Option<f64>,
    /// Its mean over the graphs that have edges of both kinds.
    pub edge_auc_per_graph: Option<f64>,
    /// The average precision over all edges together.
    pub edge_average_precision: Option<f64>,
}

impl EdgeAuc {
    /// Scores the edges of the `chosen` graphs whose truth is known.
    pub fn new(graphs: &Graphs, chosen: &[usize], scores: &[f32], truth: &[Option<bool>]) -> Self {
        let known = |chosen: &[usize]| -> (Vec<f32>, Vec<bool>) {
            let edges = chosen.iter().flat_map(|&graph| graphs.edge_range(graph));
            edges.filter_map(|edge| Some((scores[edge], truth[edge]?))).unzip()
        };
        let (scores, truth) = known(chosen);
        let each =
            chosen.chunks(1).map(known).filter_map(|(scores, truth)| roc_auc(&scores, &truth));
        Self {
            edge_auc: roc_auc(&scores, &truth),
            edge_auc_per_graph: mean(each),
            edge_average_precision: average_precision(&scores, &truth),
        }
    }
}

/// How edge scores are spread from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// Their mean: the paper's sparsity.
    pub mean: f64,
    /// Their standard deviation.
    pub deviation: f64,
    /// The shares in [0, 0.1], (0.1, 0.2], …, (0.9, 1].
    pub histogram: [f64; 10],
    /// Sarle's coefficient, (skewness² + 1) / kurtosis: 1/3 for a bell, 5/9 for an even spread and
    /// 1 for two values. Undefined if all scores are equal.
    pub bimodality: Option<f64>,
}

impl Spread {
    /// `None` if there are no scores.
    pub fn new(scores: &[f32]) -> Option<Self> {
        let centre = mean(scores.iter().map(|&score| f64::from(score)))?;
        let moment =
            |power| mean(scores.iter().map(|&score| (f64::from(score) - centre).powi(power)));
        let [second, third, fourth] = [moment(2)?, moment(3)?, moment(4)?];
        let mut counts = [0_usize; 10];
        for &score in scores {
            counts[(1..10_u8).filter(|&tenth| score > f32::from(tenth) / 10.0).count()] += 1;
        }
        Some(Self {
            mean: centre,
            deviation: second.sqrt(),
            histogram: counts.map(|count| count as f64 / scores.len() as f64),
            bimodality: ratio(third * third + second.powi(3), fourth * second)
                .filter(|_| second > 1e-18),
        })
    }
}
