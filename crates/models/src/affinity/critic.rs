//! The default recipe's selector.

use std::sync::Arc;

use burn::module::{Module, Param};
use burn::tensor::activation::{relu, sigmoid};
use burn::tensor::{Device, Tensor};
use glassgraph_nn::{Adjacency, Aggregate, Batch, Init, Linear, Link, column, indices, to_vec};
use rayon::prelude::*;

use super::fitted;
use crate::{SelectorMode, Settings};

const WIDTH: usize = 32;
/// So many edges are scored at a time.
const CHUNK: usize = 1 << 16;
/// Affinities that differ by less than this are not stretched into different scores.
const LEAST_DEVIATION: f64 = 0.05;

/// Tells linked pairs of nodes from pairs that were put together by chance. Its logit is a pair's
/// *affinity*, which at best is the logarithm of how much commoner the pair is than by chance.
#[derive(Module, Debug)]
pub(crate) struct Critic {
    hidden: Linear,
    sources: Linear,
    /// Only a directed edge has ends of two kinds.
    targets: Option<Linear>,
    products: Linear,
    sums: Linear,
    /// The scale and the shift from an affinity to the logit of a score.
    calibration: Param<Tensor<2>>,
    /// Whether an edge gets the mean affinity around its two ends, and not its own.
    scores_nodes: bool,
}

/// Each node as the source of an edge, and as the target.
pub(crate) type Roles = [Tensor<2>; 2];

impl Critic {
    pub(super) fn new(inputs: usize, directed: bool, settings: &Settings, init: &mut Init) -> Self {
        // A profile has a length of about 1, however wide it is.
        let hidden = init.linear(inputs, WIDTH);
        let gain = (inputs as f32).sqrt() / 2.0;
        let weight = hidden.weight.map(|weight| (weight * gain).detach().require_grad());
        Self {
            hidden: Linear { weight, bias: hidden.bias },
            sources: init.linear(WIDTH, WIDTH),
            targets: directed.then(|| init.linear(WIDTH, WIDTH)),
            products: init.linear(WIDTH, 1),
            sums: init.unbiased(WIDTH, 1),
            calibration: init.parameter([1, 2], [1.0, 0.0].into_iter()),
            scores_nodes: settings.selector.mode == Some(SelectorMode::Node),
        }
    }

    pub(super) fn device(&self) -> Device {
        self.hidden.device()
    }

    pub(crate) fn roles(&self, batch: &Batch) -> Roles {
        let hidden = relu(self.hidden.project(&batch.features));
        let sources = self.sources.on(hidden.clone()).apply();
        let targets = self.targets.as_ref().map(|targets| targets.on(hidden).apply());
        [sources.clone(), targets.unwrap_or(sources)]
    }

    /// The affinity of each row's pair, `[pairs, 1]`.
    pub(crate) fn affinity(&self, [sources, targets]: Roles) -> Tensor<2> {
        self.products.on(sources.clone() * targets.clone()).apply()
            + self.sums.on(sources + targets).apply()
    }

    /// What each edge's score rises with, unless there are no edges.
    fn merits(&self, batch: &Batch) -> Option<Tensor<2>> {
        let roles = (!batch.ends.is_empty()).then(|| self.roles(batch))?;
        let of = |edges: &[[u32; 2]]| {
            let at = |end: usize| indices(edges.iter().map(|ends| ends[end]), &batch.device);
            // A node always resembles itself, so a self-loop counts as no likelier than chance.
            let is_pair = edges.iter().map(|[u, v]| f32::from(u != v)).collect();
            self.affinity([0, 1].map(|end| roles[end].clone().select(0, at(end))))
                * column(is_pair, &batch.device)
        };
        let own = Tensor::cat(batch.ends.chunks(CHUNK).map(of).collect(), 0);
        if !self.scores_nodes {
            return Some(own);
        }
        let around = mean_at_nodes(own, batch, &degrees(batch));
        let at = |end: usize| indices(batch.ends.iter().map(|ends| ends[end]), &batch.device);
        Some((around.clone().select(0, at(0)) + around.select(0, at(1))) / 2.0)
    }

    /// Each edge's score, `[edges, 1]`, unless there are no edges.
    pub(super) fn scores(&self, batch: &Batch) -> Option<Tensor<2>> {
        self.merits(batch).map(|merits| self.calibrated(merits))
    }

    fn calibrated(&self, merits: Tensor<2>) -> Tensor<2> {
        let [scale, shift] = [0, 1].map(|at| self.calibration.val().narrow(1, at, 1));
        sigmoid(merits * scale + shift)
    }

    /// Gives the logits of the scores in `batches` a deviation of `sharpness`, and the scores a
    /// mean of `keep`. Returns each batch's scores.
    pub(super) fn calibrate(
        &mut self,
        batches: &[Batch],
        sharpness: f32,
        keep: f32,
    ) -> Vec<Option<Tensor<2>>> {
        let each: Vec<_> = batches.par_iter().map(|batch| self.merits(batch)).collect();
        let merits = each.iter().flatten().cloned().flat_map(to_vec);
        let merits: Vec<f64> = merits.map(f64::from).collect();
        // Enough to place the mean to within a few thousandths.
        let merits: Vec<f64> = merits.iter().step_by(merits.len() / 100_000 + 1).copied().collect();
        let average = |of: &dyn Fn(f64) -> f64| {
            merits.iter().map(|&merit| of(merit)).sum::<f64>() / merits.len().max(1) as f64
        };
        let mean = average(&|merit| merit);
        let deviation = average(&|merit| (merit - mean).powi(2)).sqrt();
        let scale = f64::from(sharpness) / deviation.max(LEAST_DEVIATION);
        let (mut shift, mut step) = (0.0, 32.0);
        while step > 1e-4 && !merits.is_empty() {
            let kept = average(&|merit| 1.0 / (1.0 + (-scale * (merit - mean) - shift).exp()));
            shift += step * (f64::from(keep) - kept).signum();
            step /= 2.0;
        }
        let values = vec![scale as f32, (shift - scale * mean) as f32];
        self.calibration = fitted(values, [1, 2]).to_device(&self.device());
        each.into_iter().map(|merits| merits.map(|merits| self.calibrated(merits))).collect()
    }
}

/// The mean gate of each node's edges, over `keep`. No gate can close on a node without edges, and
/// none is closed if there are no `gates`.
pub(super) fn node_weights(gates: Option<Tensor<2>>, batch: &Batch, keep: f32) -> Tensor<2> {
    let degrees = degrees(batch);
    let is_open = |&degree: &u32| f32::from(degree == 0 || gates.is_none());
    let open = column(degrees.iter().map(is_open).collect(), &batch.device);
    gates.into_iter().fold(open, |open, gates| mean_at_nodes(gates, batch, &degrees) + open) / keep
}

/// The mean of `values`, `[edges, 1]`, over each node's edges; 0 if it has none.
fn mean_at_nodes(values: Tensor<2>, batch: &Batch, degrees: &[u32]) -> Tensor<2> {
    let ends =
        (0..).zip(&batch.ends).flat_map(|(edge, ends)| ends.map(|node| Link::new(edge, node)));
    let adjacency = Adjacency::new(batch.ends.len(), batch.nodes.rows(), &ends.collect::<Vec<_>>());
    let degrees = degrees.iter().map(|&degree| degree.max(1) as f32).collect();
    Aggregate::new(&Arc::new(adjacency), values).apply() / column(degrees, &batch.device)
}

fn degrees(batch: &Batch) -> Vec<u32> {
    let mut degrees = vec![0_u32; batch.nodes.rows()];
    batch.ends.as_flattened().iter().for_each(|&node| degrees[node as usize] += 1);
    degrees
}
