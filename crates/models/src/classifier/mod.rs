//! Node classifiers, whose layers FSAM analyses.

mod graph;
mod lessons;
mod network;
mod penalty;
mod training;

use burn::module::Module;
use burn::tensor::Device;
use glassgraph_data::Encoding;
use glassgraph_nn::{Pass, matrix, to_vec};
use serde::{Deserialize, Serialize};

pub use graph::ClassifierGraph;
use network::Network;
pub use training::{ClassifierTrainer, Supervision};

use crate::error::require;
use crate::store::{self, Arrays};
use crate::{Result, Sampling};

pub(crate) const KIND: &str = "classifier";

/// How a layer gathers from a node's neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    /// Kipf and Welling's symmetrically normalised sum, with self-loops.
    #[default]
    Gcn,
    /// Xu et al.'s plain sum, followed by batch normalisation and a second linear layer.
    Gin,
    /// Hamilton et al.'s mean of the neighbours, beside the node's own transformed row.
    Sage,
}

/// How a classifier is built and trained. The defaults are those of the FSAM paper.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClassifierSettings {
    /// The kind of layer.
    pub architecture: Architecture,
    /// The neurons in each layer.
    pub width: usize,
    /// Steps, each on the whole network or on a sample. The last one's weights are kept.
    pub epochs: usize,
    /// Dropout after each layer.
    pub dropout: f32,
    /// Adam's step size.
    pub learning_rate: f64,
    /// The L2 penalty, added to each gradient.
    pub weight_decay: f32,
    /// Whether steps are taken on sampled neighbours. They are only if it is `Always`; see
    /// [`Sampling::on`].
    pub sampling: Sampling,
    /// The training nodes of a sampled step.
    pub batch_size: usize,
    /// About how many nodes a sampled step reads. The deeper the model, the fewer neighbours of
    /// each node that allows.
    pub batch_nodes: usize,
}

impl Default for ClassifierSettings {
    fn default() -> Self {
        let architecture = Architecture::Gcn;
        Self {
            architecture,
            width: 32,
            epochs: 200,
            dropout: 0.5,
            learning_rate: 0.01,
            weight_decay: 5e-4,
            sampling: Sampling::Auto,
            batch_size: 1024,
            batch_nodes: 65_536,
        }
    }
}

/// All that a classifier is, besides its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blueprint {
    /// How it is built and trained.
    pub settings: ClassifierSettings,
    /// The number of hidden layers.
    pub depth: usize,
    /// Fixes the first weights and the dropout.
    pub seed: u64,
    /// A name for each output.
    pub class_names: Vec<String>,
    /// How it reads a dataset's columns.
    pub encoding: Encoding,
}

impl ClassifierSettings {
    /// The most hidden layers that a classifier may have.
    pub const DEEPEST: usize = 64;

    /// Refuses any setting that is out of range, in a model of this depth.
    pub fn check(&self, depth: usize) -> Result<()> {
        require("depth", depth, 1..=Self::DEEPEST)?;
        require("width", self.width, 1..=2048)?;
        require("epochs", self.epochs, 0..=1_000_000)?;
        require("batch_size", self.batch_size, 2..=1_000_000)?;
        require("batch_nodes", self.batch_nodes, 1..=100_000_000)?;
        require("dropout", self.dropout, 0.0..=0.95)?;
        require("learning_rate", self.learning_rate, 0.0..=1e3)?;
        require("weight_decay", self.weight_decay, 0.0..=1.0)
    }
}

/// A node classifier, trained or not.
#[derive(Clone, Debug)]
pub struct Classifier {
    network: Network,
    blueprint: Blueprint,
}

/// What a classifier computes, with dropout off. Each has a row per node.
#[derive(Clone, Debug, PartialEq)]
pub struct Outputs {
    /// Each hidden layer after its ReLU.
    pub layers: Vec<Vec<f32>>,
    /// A logit per class.
    pub logits: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
struct Header<T> {
    #[serde(flatten)]
    blueprint: Blueprint,
    provenance: T,
}

impl Classifier {
    /// How it was built.
    pub fn blueprint(&self) -> &Blueprint {
        &self.blueprint
    }

    /// This model as it was before training.
    #[must_use]
    pub fn untrained(&self) -> Self {
        Self {
            network: Network::new(&self.blueprint, &Device::flex()).valid(),
            blueprint: self.blueprint.clone(),
        }
    }

    /// Runs it on a graph that was prepared for its architecture and encoding.
    pub fn run(&self, graph: &ClassifierGraph) -> Outputs {
        let whole = graph.whole(self.blueprint.depth);
        let (layers, logits) = self.beside(graph).forward(&whole, &mut Pass::Inference);
        Outputs { layers: layers.into_iter().map(to_vec).collect(), logits: to_vec(logits) }
    }

    /// The logits that follow if hidden layer number `layer`, from 0, gives these `activations`.
    pub fn rerun(&self, graph: &ClassifierGraph, layer: usize, activations: Vec<f32>) -> Vec<f32> {
        let h = matrix(activations, [graph.nodes(), self.blueprint.settings.width], &graph.device);
        to_vec(self.beside(graph).finish(&graph.whole(self.blueprint.depth), layer, h))
    }

    /// The weights on the device of `graph`. Clones share their running statistics, and `valid`
    /// makes these their own.
    fn beside(&self, graph: &ClassifierGraph) -> Network {
        self.network.valid().to_device(&graph.device)
    }

    /// The content of a model file, with a note of what it was trained on.
    pub fn to_bytes(&self, provenance: &impl Serialize) -> Vec<u8> {
        let header = Header { blueprint: self.blueprint.clone(), provenance };
        store::save(KIND, &header, Arrays::of(&self.network))
    }

    /// Opens the content of a model file, and returns that note too.
    pub fn from_bytes<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<(Self, T)> {
        let (Header { blueprint, provenance }, arrays) = store::open::<Header<T>>(KIND, bytes)?;
        blueprint.settings.check(blueprint.depth).map_err(store::damaged)?;
        Ok((
            Self {
                network: arrays.fill(Network::new(&blueprint, &Device::flex()))?.valid(),
                blueprint,
            },
            provenance,
        ))
    }

    /// Whether the content of a model file says that it is a classifier.
    pub fn is_in(bytes: &[u8]) -> bool {
        store::kind(bytes).is_some_and(|kind| kind == KIND)
    }
}

#[cfg(test)]
mod tests;
