//! The default recipe's encoder of graphs.

use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_nn::{
    Activation, Adjacency, Aggregate, Batch, Detect, FeatureRows, Init, Linear, Link, Moments,
    Noise, Segments, indices,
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
        let flow = Flow::new(batch, gates, self.keep);
        let fit = |layer: &mut Linear, x: &Tensor<2>, mean| {
            *layer = standardised(layer, &layer.on(x.clone()).apply(), mean);
        };
        let mut h = self.projection.project(&batch.features);
        for layer in &mut self.layers {
            if let Some((linear, kinds)) = layer.arcs.as_mut().zip(batch.arc_kinds.as_ref()) {
                let each = indices(flow.arcs.links().map(|link| link.kind), &batch.device);
                *linear = standardised(linear, &linear.project(kinds).select(0, each), 0.0);
            }
            fit(&mut layer.messages, &h, 0.0);
            let sums = layer.sums(&h, &flow, batch);
            fit(&mut layer.own, &h, 0.0);
            fit(&mut layer.received, &sums, 0.0);
            h = layer.next(h, sums);
            fit(&mut layer.patterns, &unit(h.clone()), -1.0);
        }
    }

    /// Fits the compression to the graphs of `batches`, under their gates.
    pub(super) fn summarise(&mut self, batches: Vec<(&Batch, Option<Tensor<2>>)>, noise: Noise) {
        let count = |(batch, gates)| self.count(batch, gates).1;
        let counts = Tensor::cat(batches.into_par_iter().map(count).collect(), 0);
        self.summary = principal(&FeatureRows::Dense(counts.into()), &self.summary, noise);
    }

    pub(super) fn encode(&self, batch: &Batch, gates: Option<Tensor<2>>) -> Encoded {
        let (layers, counts) = self.count(batch, gates);
        Encoded { layers, items: self.summary.on(counts).apply() }
    }

    /// Each layer's states, and each graph's counts.
    fn count(&self, batch: &Batch, gates: Option<Tensor<2>>) -> (Vec<Tensor<2>>, Tensor<2>) {
        let flow = Flow::new(batch, gates, self.keep);
        let mut h = self.projection.project(&batch.features);
        let step = |layer: &Layer| {
            h = layer.next(h.clone(), layer.sums(&h, &flow, batch));
            let detect = Detect {
                x: h.clone(),
                weight: layer.patterns.weight.val(),
                bias: bias(&layer.patterns),
                shares: flow.weights.clone(),
                segments: batch.nodes.clone(),
            };
            (h.clone(), detect.apply())
        };
        let (states, counts) = self.layers.iter().map(step).unzip();
        (states, Tensor::cat(counts, 1))
    }
}

impl Layer {
    /// The messages that each node receives.
    fn sums(&self, h: &Tensor<2>, flow: &Flow, batch: &Batch) -> Tensor<2> {
        let kinds = self.arcs.as_ref().zip(batch.arc_kinds.as_ref());
        let terms = kinds.map(|(linear, kinds)| linear.project(kinds) * ARC_WEIGHT);
        // With terms, the sum rectifies each message itself.
        let rectify = if terms.is_some() { Activation::Identity } else { Activation::Relu };
        let messages = self.messages.on(h.clone()).then(rectify).apply();
        Aggregate { gates: flow.gates.clone(), terms, ..Aggregate::new(&flow.arcs, messages) }
            .apply()
    }

    fn next(&self, h: Tensor<2>, sums: Tensor<2>) -> Tensor<2> {
        self.own.on(h).apply() + self.received.on(sums).apply()
    }
}

fn bias(layer: &Linear) -> Tensor<2> {
    layer.bias.as_ref().expect("these layers have biases").val()
}

/// `layer`, changed so that each column of its `output` gets this mean and a deviation of 1. A
/// column that barely varies is not stretched so far.
fn standardised(layer: &Linear, output: &Tensor<2>, mean: f32) -> Linear {
    let moments = Moments::of(output, &Segments::new([output.dims()[0]]));
    let scale = (moments.variance + 1e-4).sqrt().recip();
    linear(layer.weight.val() * scale.clone(), (bias(layer) - moments.mean) * scale + mean)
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
