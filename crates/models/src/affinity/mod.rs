//! The default recipe. An edge scores highly if its ends belong together, and are unusual.
//!
//! Each node gets a [`Profile`]. A [`Critic`] learns from [`Pairs`] of nodes to score edges. The
//! vectors are made through those scores: a graph's by [`Patterns`], and a node's by [`Diffusion`].

mod critic;
mod diffusion;
mod pairs;
mod patterns;
mod principal;
mod profile;
mod rings;
mod scaling;

use std::cell::LazyCell;

use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use glassgraph_data::{Features, Graphs, Inputs, Level};
use glassgraph_nn::{
    Batch, BatchLimits, FeatureRows, Init, Linear, Noise, arc_feature_width, matrix, to_vec, unit,
};
use rayon::prelude::*;

pub(crate) use self::critic::Critic;
use self::diffusion::Diffusion;
pub(crate) use self::pairs::Pairs;
use self::patterns::Patterns;
use self::profile::{Profile, Surroundings};
use self::scaling::Content;
use crate::embedder::{Description, INFERENCE_BATCH};
use crate::feature_priors::relatedness;
use crate::networks::Encoded;

/// The most items that a projection is fitted to, and the most nodes that those graphs may have.
const SAMPLE: BatchLimits = BatchLimits { graphs: 8192, nodes: 500_000 };
/// The graphs that the layers are standardised on.
const FEW: BatchLimits = BatchLimits { graphs: 1024, nodes: 20_000 };

/// Up to so many node features are tested for noise, at a cost that grows with their square.
const MOST_TESTED: usize = 256;
/// What is left of a measurement that has nothing to do with its graph.
const NOISE_WEIGHT: f32 = 0.05;

#[derive(Module, Debug)]
pub(crate) struct Affinity {
    profile: Profile,
    pub(crate) selector: Critic,
    encoder: Encoder,
}

#[derive(Module, Debug)]
enum Encoder {
    Patterns(Patterns),
    Diffusion(Diffusion),
}

/// Whether projections are fitted to the data, or left random as in an untrained model.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Directions {
    Learnt,
    Random,
}

/// The data that a model is fitted to.
#[derive(Clone, Copy)]
pub(crate) struct Fitting<'a> {
    pub(crate) description: &'a Description,
    /// The graphs of the inputs that count.
    pub(crate) graphs: &'a [usize],
    pub(crate) directions: Directions,
}

impl Fitting<'_> {
    /// Branches 0 to 2 of the seed make the first weights and the steps.
    fn noise(&self, branch: u64) -> Noise {
        Noise::new(self.description.settings.seed).branch(3).branch(branch)
    }

    fn learning(&self, branch: u64) -> Option<Noise> {
        (self.directions == Directions::Learnt).then(|| self.noise(branch))
    }

    fn some_graphs(&self, all: &Graphs, limits: BatchLimits) -> Vec<usize> {
        let order = self.noise(0).permutation(self.graphs.len());
        limits.cut(all, order.into_iter().map(|at| self.graphs[at])).swap_remove(0)
    }

    fn some_nodes(&self, network: &Graphs) -> Vec<usize> {
        let mut nodes = self.noise(0).permutation(network.node_count());
        nodes.truncate(SAMPLE.graphs);
        nodes
    }
}

impl Affinity {
    pub(crate) fn new(description: &Description, init: &mut Init) -> Self {
        let Description { level, settings, encoding, .. } = description;
        let (width, directed) = (Profile::width(encoding), encoding.is_directed());
        let (encoder, read) = match level {
            Level::Graph => {
                let arcs = arc_feature_width(encoding.edge_width(), directed);
                (Encoder::Patterns(Patterns::new([width, arcs], settings, init)), width)
            }
            Level::Node => {
                (Encoder::Diffusion(Diffusion::new(width, settings, init)), settings.dim)
            }
        };
        let selector = Critic::new(read, directed, settings, init);
        Self { profile: Profile::new(encoding, init), selector, encoder }
    }

    /// Fits what comes before the selector, and returns the inputs as [`Affinity::read`] then does.
    pub(crate) fn begin<'a>(&mut self, inputs: &Inputs<'a>, fitting: Fitting) -> Inputs<'a> {
        let Description { settings, encoding, .. } = fitting.description;
        let nodes = fitting.graphs.iter().flat_map(|&graph| inputs.graphs.node_range(graph));
        // Features made from the neighbours' degrees would tell the critic who is linked to whom.
        let own = !encoding.is_structural();
        let is_tested =
            fitting.description.level == Level::Graph && inputs.nodes.width() <= MOST_TESTED;
        let related =
            LazyCell::new(|| relatedness(inputs, &fitting.some_graphs(inputs.graphs, FEW)));
        let weight =
            |column: usize| if is_tested { related[column].max(NOISE_WEIGHT) } else { 1.0 };
        let (profile, around) =
            Profile::fit(inputs, &Vec::from_iter(nodes), [own, settings.affinity.rings], weight);
        self.profile = profile;
        let profiles = self.profile.rows(inputs, &around);
        if let Encoder::Diffusion(encoder) = &mut self.encoder {
            let some = fitting.some_nodes(inputs.graphs).into_iter();
            *encoder = encoder.clone().valid();
            encoder.fit(
                &FeatureRows::gather(&profiles, some, &self.selector.device()),
                fitting.learning(1),
            );
        }
        self.with_profiles(inputs, profiles)
    }

    /// For each node, how common its kind is among the ends of the edges of `graphs`.
    pub(crate) fn commonness(&self, inputs: &Inputs, graphs: &[usize]) -> Vec<f32> {
        let all = inputs.graphs;
        let edges = graphs.iter().flat_map(|&graph| &all.edges()[all.edge_range(graph)]);
        self.profile.commonness(inputs, edges.flatten().copied())
    }

    /// Fits what comes after the selector, on inputs that have been read.
    pub(crate) fn finish(&mut self, read: &Inputs, fitting: Fitting) {
        let (settings, device) = (&fitting.description.settings, self.selector.device());
        let some = INFERENCE_BATCH.cut(read.graphs, fitting.some_graphs(read.graphs, SAMPLE));
        let batches: Vec<_> = some.par_iter().map(|own| Batch::new(read, own, &device)).collect();
        let mut scores =
            self.selector.calibrate(&batches, settings.affinity.sharpness, settings.keep.end);
        match (&mut self.encoder, fitting.learning(2)) {
            (Encoder::Patterns(encoder), learning) => {
                let few = Batch::new(read, &fitting.some_graphs(read.graphs, FEW), &device);
                encoder.calibrate(&few, self.selector.scores(&few));
                if let Some(noise) = learning {
                    encoder.summarise(batches.iter().zip(scores).collect(), noise);
                }
            }
            (Encoder::Diffusion(encoder), Some(noise)) => {
                let nodes = fitting.some_nodes(read.graphs);
                encoder.summarise(
                    &batches[0],
                    scores.swap_remove(0),
                    self.profile.content(),
                    &nodes,
                    noise,
                );
            }
            (Encoder::Diffusion(_), None) => {}
        }
    }

    /// The inputs as the selector and the encoder take them. A node's row depends on its
    /// surroundings, so parts of a graph must be cut from these.
    pub(crate) fn read<'a>(&self, inputs: &Inputs<'a>, description: &Description) -> Inputs<'a> {
        let rings = description.settings.affinity.rings && self.profile.content() != Content::Words;
        let around = Surroundings::new(inputs, rings);
        self.with_profiles(inputs, self.profile.rows(inputs, &around))
    }

    fn with_profiles<'a>(&self, inputs: &Inputs<'a>, profiles: Features) -> Inputs<'a> {
        let (nodes, edges) = match &self.encoder {
            Encoder::Patterns(_) => (profiles, inputs.edges.clone()),
            Encoder::Diffusion(encoder) => (encoder.own(&profiles), None),
        };
        // A typical weight stays 1, and a huge one does not drown the rest.
        let tame = |all: &Vec<f32>| all.iter().map(|weight| (1.0 + weight).log2()).collect();
        let weights = inputs.weights.as_ref().map(tame);
        Inputs { graphs: inputs.graphs, nodes, edges, weights, unseen: Vec::new() }
    }

    pub(crate) fn scores(&self, batch: &Batch) -> Option<Tensor<2>> {
        self.selector.scores(batch)
    }

    /// The pass under `gates`. It may keep only its last layer, unless `all` are wanted.
    pub(crate) fn encode(&self, batch: &Batch, gates: Option<Tensor<2>>, all: bool) -> Encoded {
        match &self.encoder {
            Encoder::Patterns(encoder) => encoder.encode(batch, gates),
            Encoder::Diffusion(encoder) => {
                encoder.encode(batch, gates, self.profile.content(), all)
            }
        }
    }

    /// Whether a node's row depends on the gates of its own edges, and so reaches a hop further.
    pub(crate) fn weighs_rows(&self) -> bool {
        self.profile.content() != Content::Table
    }

    /// On a network, the vector of the first node of each piece in `batch`.
    pub(crate) fn firsts(&self, batch: &Batch, gates: Option<Tensor<2>>) -> Tensor<2> {
        let Encoder::Diffusion(encoder) = &self.encoder else {
            unreachable!("nodes have no vectors")
        };
        encoder.firsts(batch, gates, self.profile.content())
    }
}

/// A parameter that is measured, and not trained. It starts out on the CPU.
fn fitted(values: Vec<f32>, shape: [usize; 2]) -> Param<Tensor<2>> {
    Param::initialized(0.into(), matrix(values, shape, &Device::flex()))
}

/// Likewise a layer, on the device of its `weight`.
fn linear(weight: Tensor<2>, bias: Tensor<2>) -> Linear {
    // Reading the values back lays a transposed tensor out in rows, once.
    let device = weight.device().without_autodiff();
    let [weight, bias] = [weight, bias].map(|own| fitted(to_vec(own.clone()), own.dims()));
    Linear { weight, bias: Some(bias) }.to_device(&device)
}
