//! The default recipe's encoder of graphs.

use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_nn::{
    Activation, Adjacency, Aggregate, Batch, FeatureRows, Init, Linear, Link, Moments, Noise,
    Segments, indices,
};
use rayon::prelude::*;

use super::critic::node_weights;
use super::principal::principal;
use super::{linear, unit};
use crate::Settings;
use crate::networks::Encoded;

/// The width of a node's state.
const WIDTH: usize = 64;
/// The deviation of an arc's term in a message, beside 1 for its source's.
const ARC_WEIGHT: f32 = 0.7;

/// Counts patterns among a graph's gated neighbourhoods, and compresses the counts. With `w[v]`
/// the mean gate of a node's edges, and each linear layer standardised, a layer computes
///
/// ```text
/// h[v] = Linear(h[v]) + Linear(Σ gate[u, v] / w[v] · ReLU(Linear(h[u]) + Linear(e[u, v])))
/// counts = log(1 + Σ w[v] · ReLU(Linear(h[v] / |h[v]|) − 1))
/// ```
///
/// These layers keep their random directions, which are enough to tell neighbourhoods apart.
/// What is learnt is their scales, and the compression.
#[derive(Module, Debug)]
pub(super) struct Patterns {
    projection: Linear,
    layers: Vec<Layer>,
    summary: Linear,
    keep: f32,
}

#[derive(Module, Debug)]
struct Layer {
    messages: Linear,
    arcs: Option<Linear>,
    own: Linear,
    received: Linear,
    patterns: Linear,
}

/// How gates act on a batch.
struct Flow {
    /// The batch's arcs, with no self term and a gate each.
    arcs: Arc<Adjacency>,
    gates: Option<Tensor<2>>,
    /// Each node's weight in its graph; 1 on average.
    weights: Tensor<2>,
}

impl Patterns {
    /// `features` are the widths of a profile and of the arc features, which may be 0.
    pub(super) fn new([profile, arcs]: [usize; 2], settings: &Settings, init: &mut Init) -> Self {
        let (width, each) = (WIDTH, settings.affinity.patterns);
        let projection = init.linear(profile, width);
        let layer = |_| Layer {
            messages: init.linear(width, width),
            arcs: (arcs > 0).then(|| init.linear(arcs, width)),
            own: init.linear(width, width),
            received: init.linear(width, width),
            patterns: init.linear(width, each),
        };
        let layers = (0..settings.layers).map(layer).collect();
        let summary = init.linear(settings.layers * each, settings.dim);
        Self { projection, layers, summary, keep: settings.keep.end }
    }

    /// Standardises the layers on `batch`.
    pub(super) fn calibrate(&mut self, batch: &Batch, gates: Option<Tensor<2>>) {
        self.count(batch, gates, true);
    }

    /// Fits the compression to the graphs of `batches`, under their gates.
    pub(super) fn summarise(&mut self, batches: Vec<(&Batch, Option<Tensor<2>>)>, noise: Noise) {
        let count = |(batch, gates)| self.clone().count(batch, gates, false).1;
        let counts = Tensor::cat(batches.into_par_iter().map(count).collect(), 0);
        self.summary = principal(&FeatureRows::Dense(counts.into()), &self.summary, noise);
    }

    pub(super) fn encode(&self, batch: &Batch, gates: Option<Tensor<2>>) -> Encoded {
        let (layers, counts) = self.clone().count(batch, gates, false);
        Encoded { layers, items: self.summary.on(counts).apply() }
    }

    /// Each layer's states, and each graph's counts. `fit` first standardises each layer.
    fn count(
        &mut self,
        batch: &Batch,
        gates: Option<Tensor<2>>,
        fit: bool,
    ) -> (Vec<Tensor<2>>, Tensor<2>) {
        let Flow { arcs, gates, weights } = Flow::new(batch, gates, self.keep);
        let through = |layer: &mut Linear, x: Tensor<2>, mean: f32, activation| {
            if fit {
                *layer = standardised(layer, &layer.on(x.clone()).apply(), mean);
            }
            layer.on(x).then(activation).apply()
        };
        let (mut h, mut states, mut counts) =
            (self.projection.project(&batch.features), Vec::new(), Vec::new());
        for layer in &mut self.layers {
            let terms = layer.arcs.as_mut().zip(batch.arc_kinds.as_ref()).map(|(linear, kinds)| {
                if fit {
                    let each = indices(arcs.links().map(|link| link.kind), &batch.device);
                    *linear = standardised(linear, &linear.project(kinds).select(0, each), 0.0);
                }
                linear.project(kinds) * ARC_WEIGHT
            });
            // With terms, the sum rectifies each message itself.
            let rectify = if terms.is_some() { Activation::Identity } else { Activation::Relu };
            let messages = through(&mut layer.messages, h.clone(), 0.0, rectify);
            let sums = Aggregate { gates: gates.clone(), terms, ..Aggregate::new(&arcs, messages) };
            h = through(&mut layer.own, h, 0.0, Activation::Identity)
                + through(&mut layer.received, sums.apply(), 0.0, Activation::Identity);
            let found = through(&mut layer.patterns, unit(h.clone()), -1.0, Activation::Relu);
            let pooled =
                Aggregate { gates: Some(weights.clone()), ..Aggregate::new(&batch.pooling, found) };
            counts.push(pooled.apply().log1p());
            states.push(h.clone());
        }
        (states, Tensor::cat(counts, 1))
    }
}

/// `layer`, changed so that each column of its `output` gets this mean and a deviation of 1. A
/// column that barely varies is not stretched so far.
fn standardised(layer: &Linear, output: &Tensor<2>, mean: f32) -> Linear {
    let moments = Moments::of(output, &Segments::new([output.dims()[0]]));
    let scale = (moments.variance + 1e-4).sqrt().recip();
    let bias = layer.bias.as_ref().expect("these layers have biases").val();
    linear(layer.weight.val() * scale.clone(), (bias - moments.mean) * scale + mean)
}

impl Flow {
    fn new(batch: &Batch, gates: Option<Tensor<2>>, keep: f32) -> Self {
        let (nodes, device, links) = (batch.nodes.rows(), &batch.device, batch.adjacency.links());
        let own: Vec<Link> =
            (0..).zip(links.clone()).map(|(edge, link)| Link { edge, ..link }).collect();
        let arcs = Arc::new(Adjacency::new(nodes, nodes, &own));
        let weights = node_weights(gates.clone(), batch, keep);
        let at = |field: fn(Link) -> u32| indices(links.clone().map(field), device);
        let relative = |gates: Tensor<2>| {
            let means = weights.clone().select(0, at(|link| link.target)) * keep;
            gates.select(0, at(|link| link.edge)) / (means + 3e-4)
        };
        Self { arcs, gates: gates.map(relative), weights }
    }
}
