use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use glassgraph_data::Level;
use glassgraph_nn::{
    Activation, Adjacency, Aggregate, Batch, BatchNorm, Dense, Init, Linear, Link, Moments, Norm,
    Pass, Segments, View, matrix, pick,
};

use crate::{SelectorMode, SelectorSettings};

/// Gives each edge a gate: two hidden layers (linear, norm, ReLU, dropout) and a logit, on each
/// node or on each ordered pair of an edge's ends.
#[derive(Module, Debug)]
pub(super) struct Selector {
    first: Linear,
    second: Linear,
    logit: Linear,
    /// In a collection each graph is normalised by itself, and there are none of these. In a
    /// network they freeze the statistics, so that a score depends on its neighbourhood alone.
    norms: Vec<BatchNorm>,
    scores_edges: bool,
    dropout: f32,
    temperature: f32,
}

/// The first layer's output, which comes before any noise, so that both views share it.
pub(super) struct Candidates {
    hidden: Tensor<2>,
    norm: Norm,
    /// Each graph's rows.
    segments: Segments,
}

impl Selector {
    pub(super) fn new(
        dim: usize,
        level: Level,
        settings: &SelectorSettings,
        init: &mut Init,
    ) -> Self {
        let scores_edges = settings.mode == Some(SelectorMode::Edge);
        let inputs = if scores_edges { 2 * dim } else { dim };
        Self {
            first: init.unbiased(inputs, 2 * inputs),
            second: init.unbiased(2 * inputs, dim),
            logit: init.linear(dim, 1),
            norms: match level {
                Level::Graph => Vec::new(),
                Level::Node => [2 * inputs, dim].map(|width| BatchNorm::plain(width, init)).into(),
            },
            scores_edges,
            dropout: settings.dropout,
            temperature: settings.temperature,
        }
    }

    /// `None` if the batch has no edges to gate.
    pub(super) fn read(&self, h: Tensor<2>, batch: &Batch, pass: &Pass) -> Option<Candidates> {
        if batch.ends.is_empty() {
            return None;
        }
        let (hidden, segments) = if self.scores_edges {
            let pairs = |graph| orders(batch) * batch.edges.range(graph).len();
            let segments = Segments::new((0..batch.edges.count()).map(pairs));
            (on_pairs(&self.first, h, batch).apply(), segments)
        } else {
            (self.first.on(h).apply(), batch.nodes.clone())
        };
        let norm = standardise(self.norms.first(), &hidden, &segments, pass);
        Some(Candidates { hidden, norm, segments })
    }

    /// Each edge's weight, `[edges, 1]`: sampled by equation 1 in training, its score otherwise.
    pub(super) fn gates(
        &self,
        candidates: &Candidates,
        batch: &Batch,
        pass: &mut Pass,
    ) -> Tensor<2> {
        let norm = Norm { activation: pass.relu_dropout(self.dropout), ..candidates.norm.clone() };
        let hidden = self.second.on(candidates.hidden.clone()).after(norm).apply();
        let norm = standardise(self.norms.get(1), &hidden, &candidates.segments, pass);
        let norm = Norm { activation: pass.relu_dropout(self.dropout), ..norm };
        let gates = relax(self.logit.on(hidden).after(norm).apply(), self.temperature, pass);
        if self.scores_edges {
            return mean_of_orders(gates, batch);
        }
        let at = |end: usize| pick(gates.clone(), batch.ends.iter().map(|ends| ends[end]));
        at(0) * at(1)
    }
}

/// The normalisation of `x` by `saved` statistics or else by each graph's own, then ReLU.
pub(super) fn standardise(
    saved: Option<&BatchNorm>,
    x: &Tensor<2>,
    graphs: &Segments,
    pass: &Pass,
) -> Norm {
    match saved {
        Some(norm) => norm.of(x, View::Raw, pass),
        None => {
            let moments = Moments::of(x, graphs);
            Norm { moments, measured: true, affine: None, activation: Activation::Relu }
        }
    }
}

/// Equation 1 in training: a relaxed draw of each gate. Otherwise, its probability.
pub(super) fn relax(logits: Tensor<2>, temperature: f32, pass: &mut Pass) -> Tensor<2> {
    let Some(noise) = pass.noise() else { return sigmoid(logits) };
    let shape @ [rows, width] = logits.dims();
    let noise = matrix(noise.logistic().take(rows * width).collect(), shape, &logits.device());
    sigmoid((logits + noise) / temperature)
}

/// `linear` on `[h[u], h[v]]`, for each order of each edge's ends. That is `h[u] · W₁ + h[v] · W₂`,
/// so each node is multiplied once, not once for each of its edges.
pub(super) fn on_pairs(linear: &Linear, h: Tensor<2>, batch: &Batch) -> Aggregate {
    let mut dense = linear.on(h);
    let ([nodes, dim], width, bias) = (dense.x.dims(), dense.weight.dims()[1], dense.bias.take());
    let halves = dense.weight.reshape([2, dim, width]).swap_dims(0, 1);
    let side_by_side = Dense { weight: halves.reshape([dim, 2 * width]), ..dense };
    // Row 2u is node u as a source, and row 2u + 1 is node u as a target.
    let roles = side_by_side.apply().reshape([2 * nodes, width]);
    let pairs =
        batch.ends.iter().flat_map(|&[u, v]| [[u, v], [v, u]].into_iter().take(orders(batch)));
    let links = |(row, [u, v]): (u32, [u32; 2])| [Link::new(2 * u, row), Link::new(2 * v + 1, row)];
    let links: Vec<Link> = (0..).zip(pairs).flat_map(links).collect();
    let adjacency = Arc::new(Adjacency::new(2 * nodes, links.len() / 2, &links));
    Aggregate { bias, ..Aggregate::new(&adjacency, roles) }
}

/// A gate per edge, from one for each order of its ends.
pub(super) fn mean_of_orders(gates: Tensor<2>, batch: &Batch) -> Tensor<2> {
    gates.reshape([batch.ends.len(), orders(batch)]).mean_dim(1)
}

/// The number of orders in which an edge's ends are read.
fn orders(batch: &Batch) -> usize {
    if batch.directed { 1 } else { 2 }
}
