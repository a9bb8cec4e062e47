//! The networks that the methods train, and what they compute once trained.

mod augmented;
mod feature_selector;
mod gated;
mod selector;
mod watchman;

use burn::module::Module;
use burn::tensor::{Device, Tensor};
use glassgraph_data::Level;
use glassgraph_nn::{Batch, Gin, GinInput, Init, Noise, Pass, View, arc_feature_width, column};

pub(crate) use augmented::{Augmented, Learner};
pub(crate) use gated::{Gated, Look};

use crate::affinity::Affinity;
use crate::embedder::Description;
use crate::{Method, Preset};

#[derive(Module, Debug)]
pub(crate) enum Network {
    /// The default recipe.
    Affinity(Affinity),
    /// INGENIOUS and GSAT.
    Gated(Gated),
    /// AD-GCL and MEGA.
    Augmented(Augmented),
}

/// What a pass of the encoder gives.
pub(crate) struct Encoded {
    /// Each layer's output, with a row per node.
    pub(crate) layers: Vec<Tensor<2>>,
    /// The vectors.
    pub(crate) items: Tensor<2>,
}

impl Encoded {
    /// From a GIN, whose last layer is a node's vector, and sums to a graph's.
    fn of_gin(layers: impl Iterator<Item = Tensor<2>>, batch: &Batch, level: Level) -> Self {
        let layers: Vec<_> = layers.collect();
        let last = layers.last().expect("an encoder has layers").clone();
        Self { layers, items: if level == Level::Graph { batch.pool(last) } else { last } }
    }
}

/// A batch that the encoder has read, ready to be encoded under any number of gates.
pub(crate) enum Prepared<'a> {
    Affinity(&'a Affinity, &'a Batch),
    Gin(&'a Gin, Box<GinInput>, &'a Batch, Level),
}

impl Prepared<'_> {
    pub(crate) fn device(&self) -> &Device {
        let (Self::Affinity(_, batch) | Self::Gin(_, _, batch, _)) = self;
        &batch.device
    }

    /// These gates as a tensor, unless there are no edges.
    pub(crate) fn gates(&self, gates: &[f32]) -> Option<Tensor<2>> {
        (!gates.is_empty()).then(|| column(gates.into(), self.device()))
    }

    /// The pass over the graphs weighted by `gates` or, given none, the raw pass.
    pub(crate) fn encode(&self, gates: Option<&[f32]>) -> Encoded {
        let view = if gates.is_some() { View::Positive } else { View::Raw };
        let gates = gates.and_then(|gates| self.gates(gates));
        match self {
            Self::Affinity(network, batch) => network.encode(batch, gates, false),
            Self::Gin(encoder, input, batch, level) => {
                let pass = &mut Pass::Inference;
                Encoded::of_gin(encoder.layers(input, gates, view, pass), batch, *level)
            }
        }
    }

    /// For pieces of a network, the vector of each one's first node. The gradient of `gates` may
    /// be asked for.
    pub(crate) fn firsts(&self, gates: Option<Tensor<2>>) -> Tensor<2> {
        match self {
            Self::Affinity(network, batch) => network.firsts(batch, gates),
            Self::Gin(encoder, input, batch, _) => {
                let nodes = encoder.forward(input, gates, View::Positive, &mut Pass::Inference);
                nodes.select(0, batch.first_nodes())
            }
        }
    }
}

impl Network {
    /// Untrained.
    pub(crate) fn new(description: &Description, device: &Device) -> Self {
        let mut init = Init::new(Noise::new(description.settings.seed), device);
        match description.settings.method {
            _ if description.settings.preset == Preset::Default => {
                Self::Affinity(Affinity::new(description, &mut init))
            }
            Method::Ingenious | Method::Gsat => Self::Gated(Gated::new(description, &mut init)),
            Method::AdGcl | Method::Mega => {
                Self::Augmented(Augmented::new(description, &mut init.all_glorot()))
            }
        }
    }

    /// Does the part of encoding a batch that no gate affects.
    pub(crate) fn prepare<'a>(&'a self, batch: &'a Batch, level: Level) -> Prepared<'a> {
        let (encoder, input) = match self {
            Self::Affinity(network) => return Prepared::Affinity(network, batch),
            Self::Gated(gated) => (&gated.encoder, gated.read(batch, &mut Pass::Inference).0),
            Self::Augmented(Augmented { learner, .. }) => {
                (&learner.encoder, learner.encoder.read(batch))
            }
        };
        Prepared::Gin(encoder, input.into(), batch, level)
    }

    /// Each edge's score, unless there are no edges, and the pass that makes the vectors. It may
    /// keep only its last layer, unless `all` are wanted.
    pub(crate) fn explain(
        &self,
        batch: &Batch,
        level: Level,
        all: bool,
    ) -> (Option<Tensor<2>>, Encoded) {
        let pass = &mut Pass::Inference;
        match self {
            Self::Affinity(network) => {
                let scores = network.scores(batch);
                (scores.clone(), network.encode(batch, scores, all))
            }
            Self::Gated(gated) => {
                let (input, scores) = gated.score(batch, level);
                let layers = gated.encoder.layers(&input, scores.clone(), View::Positive, pass);
                (scores, Encoded::of_gin(layers, batch, level))
            }
            Self::Augmented(_) => {
                (self.scores(batch, level), self.prepare(batch, level).encode(None))
            }
        }
    }

    /// The first half of [`Network::explain`].
    pub(crate) fn scores(&self, batch: &Batch, level: Level) -> Option<Tensor<2>> {
        match self {
            Self::Affinity(network) => network.scores(batch),
            Self::Gated(gated) => gated.score(batch, level).1,
            Self::Augmented(network) => network.augmenter.gates(batch, &mut Pass::Inference),
        }
    }

    pub(crate) fn gated(&self) -> Option<&Gated> {
        if let Self::Gated(gated) = self { Some(gated) } else { None }
    }
}

fn encoder(Description { settings, encoding, .. }: &Description, init: &mut Init) -> Gin {
    let (dim, layers, dropout) = (settings.dim, settings.layers, settings.dropout);
    if settings.method == Method::Mega {
        return Gin::norm_last(encoding.node_width(), dim, layers, dropout, init);
    }
    let arc_features = arc_feature_width(encoding.edge_width(), encoding.is_directed());
    let features = [encoding.node_width(), arc_features];
    Gin::new(features, dim, layers, dropout, settings.batch_norm_switch, init)
}
