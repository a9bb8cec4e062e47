use std::borrow::Cow;

use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_data::{Encoding, Graphs, Inputs, Level};
use glassgraph_nn::{Batch, BatchLimits, Pass, matrix, to_vec};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::affinity::{Directions, Fitting};
use crate::field::excerpt;
use crate::networks::{Encoded, Network, Prepared};
use crate::store::{self, Arrays};
use crate::{Device, Error, Result, Settings};

const KIND: &str = "embedder";
const CENTRES: &str = "clusters.centres";
const PERCENTILES: &str = "clusters.percentiles";
/// Small enough that a batch stays in one core's cache.
pub(crate) const INFERENCE_BATCH: BatchLimits = BatchLimits { graphs: 1024, nodes: 1500 };
/// The default recipe reads megabytes of weights for each batch, so its batches are larger.
const PATTERN_BATCH: BatchLimits = BatchLimits { nodes: 4000, ..INFERENCE_BATCH };

/// A trained model that embeds and explains graphs.
#[derive(Clone, Debug)]
pub struct Embedder {
    pub(crate) network: Network,
    pub(crate) description: Description,
    pub(crate) device: Device,
    /// The clusters of its training vectors, which it only carries. Its file keeps them.
    pub clusters: Option<ClusterRows>,
}

/// Clusters as a model file holds them: two matrices with a row per cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct ClusterRows {
    /// Each cluster's centre.
    pub centres: Vec<Vec<f32>>,
    /// The percentiles of its training items' distances from that centre.
    pub percentiles: Vec<Vec<f32>>,
}

/// All that a model is, besides its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Description {
    pub(crate) level: Level,
    pub(crate) settings: Settings,
    pub(crate) encoding: Encoding,
    /// The names of the classes that it predicts, if it is supervised.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) classes: Vec<String>,
}

/// Vectors, and the edges that they were made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedding {
    /// The width of a vector.
    pub dim: usize,
    /// A vector per graph or node, one after another: that of the graph weighted by `scores`
    /// or, if the method [has an augmenter](crate::Method::has_augmenter), of the raw graph.
    pub vectors: Vec<f32>,
    /// Each edge's weight in the vectors, from 0 to 1.
    pub scores: Vec<f32>,
}

/// How open one feature's gates are.
#[derive(Clone, Debug, PartialEq)]
pub struct FeatureImportance {
    /// Its name in [`Encoding::node_feature_names`].
    pub name: String,
    /// Its mean gate on the nodes where it is not zero, since a gate on a zero does nothing.
    pub importance: Option<f64>,
    /// The number of those nodes.
    pub nodes: usize,
}

impl Embedder {
    /// The settings that it was trained with.
    pub fn settings(&self) -> &Settings {
        &self.description.settings
    }

    /// How it reads a dataset's columns.
    pub fn encoding(&self) -> &Encoding {
        &self.description.encoding
    }

    /// Whether it embeds graphs or nodes.
    pub fn level(&self) -> Level {
        self.description.level
    }

    /// Where it computes: where it was trained or, once opened from a file, on the CPU.
    pub fn device(&self) -> Device {
        self.device
    }

    /// The same model, computing on `device`.
    #[must_use]
    pub fn on(self, device: Device) -> Self {
        // Clones share their running statistics, and `valid` makes this one's its own.
        Self { network: self.network.valid().to_device(&device.tensors()), device, ..self }
    }

    /// Embeds and explains what [`Embedder::encoding`] has encoded.
    pub fn embed(&self, inputs: &Inputs) -> Result<Embedding> {
        let (vectors, scores): (Vec<_>, Vec<_>) = self
            .each_batch(inputs, false, |scores, encoded| {
                (to_vec(encoded.items), scores.map(to_vec).unwrap_or_default())
            })
            .into_iter()
            .unzip();
        let (vectors, scores) = (vectors.concat(), scores.concat());
        if !vectors.iter().chain(&scores).all(|value| value.is_finite()) {
            return Err(Error::NotFinite("the embedding".into()));
        }
        Ok(Embedding { dim: self.settings().dim, vectors, scores })
    }

    /// The vectors of these graphs of a collection alone.
    pub fn vectors_of(&self, inputs: &Inputs, graphs: &[usize]) -> Vec<f32> {
        let vectors = |graphs: &Vec<usize>| {
            to_vec(self.network.explain(&self.batch(inputs, graphs), self.level(), false).1.items)
        };
        let batches = INFERENCE_BATCH.cut(inputs.graphs, graphs.iter().copied());
        batches.par_iter().map(vectors).collect::<Vec<_>>().concat()
    }

    /// Each encoder layer's output in the pass that makes the vectors, with a row per node.
    pub fn layers(&self, inputs: &Inputs) -> Vec<Vec<f32>> {
        let mut all = vec![Vec::new(); self.settings().layers];
        for layers in self.each_batch(inputs, true, |_, encoded| encoded.layers) {
            all.iter_mut().zip(layers).for_each(|(all, layer)| all.extend(to_vec(layer)));
        }
        all
    }

    /// The vectors with a gate for each edge in place of its score or, given none, of the raw graph.
    ///
    /// # Panics
    /// If there is not one gate for each edge.
    pub fn encode(&self, inputs: &Inputs, gates: Option<&[f32]>) -> Vec<f32> {
        let all = inputs.graphs;
        assert!(gates.is_none_or(|gates| gates.len() == all.edges().len()));
        let encode = |graphs: &Vec<usize>| {
            let edges =
                all.edge_range(graphs[0]).start..all.edge_range(graphs[graphs.len() - 1]).end;
            let batch = self.batch(inputs, graphs);
            to_vec(self.prepare(&batch).encode(gates.map(|gates| &gates[edges])).items)
        };
        INFERENCE_BATCH.cut(all, 0..all.len()).par_iter().map(encode).collect::<Vec<_>>().concat()
    }

    /// The inputs as the network takes them, in batches or in pieces.
    pub(crate) fn read<'a>(&self, inputs: &'a Inputs<'a>) -> Cow<'a, Inputs<'a>> {
        match &self.network {
            Network::Affinity(network) => Cow::Owned(network.read(inputs, &self.description)),
            _ => Cow::Borrowed(inputs),
        }
    }

    /// In a network, the hops within which gates act on a node's vector.
    pub(crate) fn reach(&self) -> usize {
        let is_wider = matches!(&self.network, Network::Affinity(network) if network.weighs_rows());
        self.settings().layers + usize::from(is_wider)
    }

    pub(crate) fn prepare<'a>(&'a self, batch: &'a Batch) -> Prepared<'a> {
        self.network.prepare(batch, self.level())
    }

    /// The names of the classes that it predicts; none, unless it is supervised.
    pub fn classes(&self) -> &[String] {
        &self.description.classes
    }

    /// If it is supervised, a logit for each class of each item that it has embedded.
    pub fn logits(&self, Embedding { dim, vectors, .. }: &Embedding) -> Option<Vec<f32>> {
        let head = self.network.gated()?.head.as_ref()?;
        let vectors = matrix(vectors.clone(), [vectors.len() / dim, *dim], &self.device.tensors());
        Some(to_vec(head.on(vectors).apply()))
    }

    /// If it has feature gates, the importance of each column of [`Inputs::nodes`].
    pub fn feature_importance(&self, inputs: &Inputs) -> Option<Vec<FeatureImportance>> {
        let (selector, width) = (self.network.gated()?.features.as_ref()?, inputs.nodes.width());
        let tally = |graphs: &Vec<usize>| {
            let (batch, mut sums) =
                (Batch::new(inputs, graphs, &self.device.tensors()), vec![(0.0, 0); width]);
            if batch.nodes.rows() > 0 {
                let (features, gates) = selector.gates(&batch, &mut Pass::Inference);
                let cells = to_vec(features).into_iter().zip(to_vec(gates)).enumerate();
                for (at, (_, gate)) in cells.filter(|(_, (value, _))| *value != 0.0) {
                    let (sum, nodes) = &mut sums[at % width];
                    (*sum, *nodes) = (*sum + f64::from(gate), *nodes + 1);
                }
            }
            sums
        };
        let batches = INFERENCE_BATCH.cut(inputs.graphs, 0..inputs.graphs.len());
        let tallies: Vec<Vec<(f64, usize)>> = batches.par_iter().map(tally).collect();
        let feature = |(at, name): (usize, String)| {
            let sum: f64 = tallies.iter().map(|tally| tally[at].0).sum();
            let nodes = tallies.iter().map(|tally| tally[at].1).sum();
            FeatureImportance { name, importance: (nodes > 0).then(|| sum / nodes as f64), nodes }
        };
        Some(self.encoding().node_feature_names().into_iter().enumerate().map(feature).collect())
    }

    /// This model with random weights. The default recipe still takes its scales from `inputs`,
    /// and its mean score from the settings, since it would be too easy to beat without.
    #[must_use]
    pub fn untrained(&self, inputs: &Inputs) -> Self {
        let (description, mut network) =
            (&self.description, Network::new(&self.description, &self.device.tensors()).valid());
        if let Network::Affinity(network) = &mut network {
            let graphs = &Vec::from_iter(0..inputs.graphs.len());
            let fitting = Fitting { description, graphs, directions: Directions::Random };
            let read = network.begin(inputs, fitting);
            network.finish(&read, fitting);
        }
        Self { network, description: description.clone(), device: self.device, clusters: None }
    }

    fn each_batch<T: Send>(
        &self,
        inputs: &Inputs,
        all_layers: bool,
        take: impl Fn(Option<Tensor<2>>, Encoded) -> T + Sync,
    ) -> Vec<T> {
        let is_default = matches!(self.network, Network::Affinity(_));
        let limits = if is_default { PATTERN_BATCH } else { INFERENCE_BATCH };
        let batches = limits.cut(inputs.graphs, 0..inputs.graphs.len());
        let explain = |graphs: &Vec<usize>| {
            let batch = self.batch(inputs, graphs);
            let (scores, encoded) = self.network.explain(&batch, self.level(), all_layers);
            take(scores, encoded)
        };
        batches.par_iter().map(explain).collect()
    }

    /// These graphs as the network takes them. Only they are read, so memory is needed for no more.
    fn batch(&self, inputs: &Inputs, graphs: &[usize]) -> Batch {
        let all = inputs.graphs;
        if graphs.len() == all.len() || !matches!(self.network, Network::Affinity(_)) {
            return Batch::new(&self.read(inputs), graphs, &self.device.tensors());
        }
        let mut own = Graphs::new(all.is_directed());
        graphs.iter().for_each(|&at| own.push(all.node_range(at).len(), all.local_edges(at)));
        let nodes = Vec::from_iter(graphs.iter().flat_map(|&at| all.node_range(at)));
        let edges = Vec::from_iter(graphs.iter().flat_map(|&at| all.edge_range(at)));
        self.batch(&excerpt(&own, inputs, &nodes, &edges), &Vec::from_iter(0..graphs.len()))
    }

    /// The content of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut arrays = Arrays::of(&self.network);
        if let Some(ClusterRows { centres, percentiles }) = &self.clusters {
            arrays.insert_rows(CENTRES, centres);
            arrays.insert_rows(PERCENTILES, percentiles);
        }
        store::save(KIND, &self.description, arrays)
    }

    /// Opens the content of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (description, arrays) = store::open::<Description>(KIND, bytes)?;
        description.settings.check().map_err(store::damaged)?;
        let Settings { dim, layers, keep, .. } = &description.settings;
        if *dim == 0 || *layers == 0 || keep.end == 0.0 {
            return Err(store::damaged("its settings are incomplete"));
        }
        let clusters = (arrays.rows(CENTRES).zip(arrays.rows(PERCENTILES)))
            .map(|(centres, percentiles)| ClusterRows { centres, percentiles });
        let device = Device::CPU;
        let network = arrays.fill(Network::new(&description, &device.tensors()))?.valid();
        Ok(Self { network, description, device, clusters })
    }
}
