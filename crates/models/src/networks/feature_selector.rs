use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_data::Level;
use glassgraph_nn::{Batch, BatchNorm, Init, Linear, Norm, Pass};

use super::selector::{relax, standardise};
use crate::SelectorSettings;

/// Appendix B: gives each feature of each node a gate, from that node's features.
#[derive(Module, Debug)]
pub(crate) struct FeatureSelector {
    hidden: Linear,
    /// As in the edge selector, only a network has saved statistics.
    norm: Option<BatchNorm>,
    logits: Linear,
    dropout: f32,
    temperature: f32,
}

impl FeatureSelector {
    pub(super) fn new(
        width: usize,
        level: Level,
        settings: &SelectorSettings,
        init: &mut Init,
    ) -> Self {
        Self {
            hidden: init.unbiased(width, 2 * width),
            norm: (level == Level::Node).then(|| BatchNorm::plain(2 * width, init)),
            logits: init.linear(2 * width, width),
            dropout: settings.dropout,
            temperature: settings.temperature,
        }
    }

    /// The features and their gates, both `[nodes, features]`.
    pub(crate) fn gates(&self, batch: &Batch, pass: &mut Pass) -> (Tensor<2>, Tensor<2>) {
        let hidden = self.hidden.project(&batch.features);
        let norm = standardise(self.norm.as_ref(), &hidden, &batch.nodes, pass);
        let norm = Norm { activation: pass.relu_dropout(self.dropout), ..norm };
        let gates = relax(self.logits.on(hidden).after(norm).apply(), self.temperature, pass);
        (batch.features.dense(gates.dims()[1], &batch.device), gates)
    }
}
