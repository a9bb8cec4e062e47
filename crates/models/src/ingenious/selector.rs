use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use glassgraph_data::Level;
use glassgraph_nn::{
    Activation, Adjacency, Aggregate, Batch, BatchNorm, Dense, Init, Linear, Link, Moments, Norm,
    Pass, Segments, View, column, indices,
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
            self.first_on_pairs(h, batch)
        } else {
            (self.first.on(h).apply(), batch.nodes.clone())
        };
        Some(Candidates { norm: self.norm(0, &hidden, &segments, pass), hidden, segments })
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
        let norm = self.norm(1, &hidden, &candidates.segments, pass);
        let norm = Norm { activation: pass.relu_dropout(self.dropout), ..norm };
        let mut logits = self.logit.on(hidden).after(norm).apply();
        if let Some(noise) = pass.noise() {
            let noise = noise.logistic().take(candidates.segments.rows()).collect();
            logits = (logits + column(noise, &batch.device)) / self.temperature;
        }
        let gates = sigmoid(logits);
        if self.scores_edges {
            return gates.reshape([batch.ends.len(), orders(batch)]).mean_dim(1);
        }
        let at = |end: usize| indices(batch.ends.iter().map(|ends| ends[end]), &batch.device);
        gates.clone().select(0, at(0)) * gates.select(0, at(1))
    }

    fn norm(&self, layer: usize, x: &Tensor<2>, segments: &Segments, pass: &Pass) -> Norm {
        match self.norms.get(layer) {
            Some(norm) => norm.of(x, View::Raw, pass),
            None => {
                let moments = Moments::of(x, segments);
                Norm { moments, measured: true, affine: None, activation: Activation::Relu }
            }
        }
    }

    /// `[h[u], h[v]] · W` is `h[u] · W₁ + h[v] · W₂`, so each node is multiplied once, not once
    /// for each of its edges.
    fn first_on_pairs(&self, h: Tensor<2>, batch: &Batch) -> (Tensor<2>, Segments) {
        let ([nodes, dim], width) = (h.dims(), self.first.weight.dims()[1]);
        let halves = self.first.weight.val().reshape([2, dim, width]).swap_dims(0, 1);
        let side_by_side = Dense { weight: halves.reshape([dim, 2 * width]), ..self.first.on(h) };
        // Row 2u is node u as a source, and row 2u + 1 is node u as a target.
        let roles = side_by_side.apply().reshape([2 * nodes, width]);
        let pairs =
            batch.ends.iter().flat_map(|&[u, v]| [[u, v], [v, u]].into_iter().take(orders(batch)));
        let links =
            |(row, [u, v]): (u32, [u32; 2])| [Link::new(2 * u, row), Link::new(2 * v + 1, row)];
        let links: Vec<Link> = (0..).zip(pairs).flat_map(links).collect();
        let adjacency = Arc::new(Adjacency::new(2 * nodes, links.len() / 2, &links));
        let sizes =
            (0..batch.edges.count()).map(|graph| orders(batch) * batch.edges.range(graph).len());
        (Aggregate::new(&adjacency, roles).apply(), Segments::new(sizes))
    }
}

/// The number of orders in which an edge's ends are read.
fn orders(batch: &Batch) -> usize {
    if batch.directed { 1 } else { 2 }
}
