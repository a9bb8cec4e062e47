use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_nn::{
    Activation, Aggregate, Batch, BatchNorm, Gin, GinInput, Init, Kinks, Linear, Norm, Normalize,
    Pass, View,
};

use super::selector::{mean_of_orders, on_pairs, relax};
use crate::Method;
use crate::embedder::Description;

/// Two networks that share nothing: one embeds graphs, and the other makes views for it.
#[derive(Module, Debug)]
pub(crate) struct Augmented {
    pub(crate) learner: Learner,
    pub(crate) augmenter: Augmenter,
}

/// An encoder, and the projection head through which its vectors are contrasted.
#[derive(Module, Debug)]
pub(crate) struct Learner {
    pub(crate) encoder: Gin,
    hidden: Linear,
    output: Linear,
    /// MEGA's head ends in one.
    norm: Option<BatchNorm>,
}

/// An encoder, and a perceptron that gates an edge from the rows of its ends.
#[derive(Module, Debug)]
pub(crate) struct Augmenter {
    encoder: Gin,
    hidden: Linear,
    logit: Linear,
}

impl Augmented {
    pub(super) fn new(description: &Description, init: &mut Init) -> Self {
        let (dim, is_mega) =
            (description.settings.dim, description.settings.method == Method::Mega);
        Self {
            learner: Learner {
                encoder: super::encoder(description, init),
                hidden: init.linear(dim, dim),
                output: if is_mega { init.unbiased(dim, dim) } else { init.linear(dim, dim) },
                norm: is_mega.then(|| BatchNorm::new(dim, false, init)),
            },
            augmenter: Augmenter {
                encoder: super::encoder(description, init),
                hidden: init.linear(2 * dim, dim),
                logit: init.linear(dim, 1),
            },
        }
    }
}

impl Learner {
    /// Z and Z′: the projected vectors of the raw graphs, and of the gated ones, whose pass is
    /// subject to `kinks`.
    pub(crate) fn views(
        &self,
        batch: &Batch,
        gates: Option<Tensor<2>>,
        pass: &mut Pass,
        kinks: &mut Kinks,
    ) -> [Tensor<2>; 2] {
        let input = self.encoder.read(batch);
        let raw = self.project(batch, &input, None, pass, &mut Kinks::Free);
        [raw, self.project(batch, &input, gates, pass, kinks)]
    }

    fn project(
        &self,
        batch: &Batch,
        input: &GinInput,
        gates: Option<Tensor<2>>,
        pass: &mut Pass,
        kinks: &mut Kinks,
    ) -> Tensor<2> {
        let vectors = batch.pool(self.encoder.forward_through(input, gates, pass, kinks));
        let hidden = kinks.relu(|activation| self.hidden.on(vectors).then(activation).apply());
        let x = self.output.on(hidden).apply();
        let Some(norm) = &self.norm else { return x };
        let norm = Norm { activation: Activation::Identity, ..norm.of(&x, View::Raw, pass) };
        Normalize { x, norm, dropout: Activation::Identity }.apply()
    }
}

impl Augmenter {
    /// Each edge's weight, unless there are no edges: a sample in training, its score otherwise.
    pub(crate) fn gates(&self, batch: &Batch, pass: &mut Pass) -> Option<Tensor<2>> {
        let logits = self.logits(batch, pass)?;
        Some(mean_of_orders(relax(logits, 1.0, pass), batch))
    }

    /// A sample, with no gradient, around the scores that inference would give.
    pub(crate) fn sample_frozen(&self, batch: &Batch, pass: &mut Pass) -> Option<Tensor<2>> {
        let logits = self.valid().logits(batch, &mut Pass::Inference)?;
        Some(mean_of_orders(relax(logits, 1.0, pass), batch))
    }

    fn logits(&self, batch: &Batch, pass: &mut Pass) -> Option<Tensor<2>> {
        if batch.ends.is_empty() {
            return None;
        }
        let h = self.encoder.forward(&self.encoder.read(batch), None, View::Raw, pass);
        let hidden = Aggregate { activation: Activation::Relu, ..on_pairs(&self.hidden, h, batch) };
        Some(self.logit.on(hidden.apply()).apply())
    }
}
