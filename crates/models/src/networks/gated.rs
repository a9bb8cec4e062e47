use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_data::Level;
use glassgraph_nn::{
    Batch, FeatureRows, Gin, GinInput, Init, Linear, Noise, Pass, View, column, draw,
};

use super::feature_selector::FeatureSelector;
use super::selector::{Candidates, Selector};
use super::watchman::Watchman;
use crate::blocks::{in_blocks, some_edges};
use crate::embedder::Description;

/// The most edges that the statistics of a network are taken from, after sampled training.
const CALIBRATION_EDGES: usize = 1 << 15;

/// An encoder that embeds a graph through the gates of a selector, which in turn reads the
/// encoder's view of the ungated graph.
#[derive(Module, Debug)]
pub(crate) struct Gated {
    pub(crate) encoder: Gin,
    selector: Selector,
    pub(crate) watchman: Option<Watchman>,
    pub(crate) features: Option<FeatureSelector>,
    /// GSAT's logit for each class.
    pub(crate) head: Option<Linear>,
}

/// The raw pass over a batch, from which any number of views can be sampled.
pub(crate) struct Look {
    pub(crate) input: GinInput,
    /// `[nodes, features]`, if features are gated.
    pub(crate) feature_gates: Option<Tensor<2>>,
    /// `[nodes, dim]`, with every edge at full weight.
    pub(crate) raw: Tensor<2>,
    candidates: Option<Candidates>,
}

impl Gated {
    pub(super) fn new(description: &Description, init: &mut Init) -> Self {
        let Description { level, settings, encoding, classes } = description;
        let (dim, width) = (settings.dim, encoding.node_width());
        Self {
            encoder: super::encoder(description, init),
            selector: Selector::new(dim, *level, &settings.selector, init),
            watchman: (settings.loss.watchman > 0.0).then(|| Watchman::new(dim, init)),
            features: (settings.feature_gates)
                .then(|| FeatureSelector::new(width, *level, &settings.selector, init)),
            head: (!classes.is_empty()).then(|| init.linear(dim, classes.len())),
        }
    }

    /// What the encoder reads, and the feature gates that it has come through.
    pub(super) fn read(&self, batch: &Batch, pass: &mut Pass) -> (GinInput, Option<Tensor<2>>) {
        let Some(selector) = self.features.as_ref().filter(|_| batch.nodes.rows() > 0) else {
            return (self.encoder.read(batch), None);
        };
        let (features, gates) = selector.gates(batch, pass);
        let gated = FeatureRows::Dense(Box::new(features * gates.clone()));
        (self.encoder.read_features(batch, &gated), Some(gates))
    }

    pub(crate) fn look(&self, batch: &Batch, pass: &mut Pass) -> Look {
        let (input, feature_gates) = self.read(batch, pass);
        let raw = self.encoder.forward(&input, None, View::Raw, pass);
        Look { candidates: self.selector.read(raw.clone(), batch, pass), input, feature_gates, raw }
    }

    /// Each edge's weight, unless there are no edges: a sample in training, its score otherwise.
    pub(crate) fn gates(&self, look: &Look, batch: &Batch, pass: &mut Pass) -> Option<Tensor<2>> {
        Some(self.selector.gates(look.candidates.as_ref()?, batch, pass))
    }

    /// What the encoder reads, and each edge's score, unless there are no edges. The selector's
    /// layers have a wide row for each edge, so it takes those of a network a block at a time.
    pub(super) fn score(&self, batch: &Batch, level: Level) -> (GinInput, Option<Tensor<2>>) {
        let (pass, edges) = (&mut Pass::Inference, batch.ends.len());
        let input = self.read(batch, pass).0;
        let raw = self.encoder.forward(&input, None, View::Raw, pass);
        if level == Level::Graph || edges == 0 {
            return (input, self.select(raw, batch, pass));
        }
        let scores = in_blocks([edges, 1], |edges| {
            let (block, raw) = some_edges(batch, edges, &raw);
            self.select(raw, &block, &mut Pass::Inference).expect("a block has edges")
        });
        (input, Some(column(scores, &batch.device)))
    }

    fn select(&self, raw: Tensor<2>, batch: &Batch, pass: &mut Pass) -> Option<Tensor<2>> {
        Some(self.selector.gates(&self.selector.read(raw, batch, pass)?, batch, pass))
    }

    /// Sets the selectors' statistics to those of a whole network, without dropout. On that network
    /// they then act as the paper's instance norm does, and yet a score depends only on what is near.
    pub(crate) fn freeze_statistics(&self, network: &Batch, is_sampled: bool) {
        let pass = &mut Pass::Calibration;
        let input = self.read(network, pass).0;
        let raw = self.encoder.forward(&input, None, View::Raw, &mut Pass::Inference);
        if is_sampled {
            let edges = draw(network.ends.len(), CALIBRATION_EDGES, Noise::new(0));
            let (some, raw) = some_edges(network, edges, &raw);
            self.select(raw, &some, pass);
        } else {
            self.select(raw, network, pass);
        }
    }
}
