use burn::module::Module;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamConfig, GradientsParams, ModuleOptimizer};
use burn::tensor::{Bytes, Tensor};

use crate::{Result, store};

/// Adam as PyTorch sets it up, with the decay added to the gradient.
pub(crate) struct Optimizer {
    adam: ModuleOptimizer,
    learning_rate: f64,
}

impl Optimizer {
    pub(crate) fn new(learning_rate: f64, weight_decay: f32) -> Self {
        let decay = Some(WeightDecayConfig::new(weight_decay));
        Self {
            adam: AdamConfig::new().with_epsilon(1e-8).with_weight_decay(decay).init(),
            learning_rate,
        }
    }

    /// One step down the gradient of `loss`.
    pub(crate) fn descend<M: Module, const D: usize>(&mut self, model: &mut M, loss: &Tensor<D>) {
        let gradients = GradientsParams::from_grads(loss.backward(), model);
        *model = self.adam.step(self.learning_rate, model.clone(), gradients);
    }

    pub(crate) fn state(&self) -> Vec<u8> {
        self.adam.into_bytes().expect("an optimiser's state is plain data").to_vec()
    }

    pub(crate) fn with_state(self, state: Vec<u8>) -> Result<Self> {
        let adam = self.adam.from_bytes(Bytes::from_bytes_vec(state)).map_err(store::damaged)?;
        Ok(Self { adam, ..self })
    }
}
