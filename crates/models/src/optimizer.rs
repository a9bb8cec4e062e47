use burn::module::Module;
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamConfig, GradientsParams, ModuleOptimizer};
use burn::tensor::Tensor;

/// Adam as PyTorch sets it up, with the decay added to the gradient.
pub(crate) fn adam(weight_decay: f32) -> ModuleOptimizer {
    let decay = WeightDecayConfig::new(weight_decay);
    AdamConfig::new().with_epsilon(1e-8).with_weight_decay(Some(decay)).init()
}

/// One step down the gradient of `loss`.
pub(crate) fn descend<M: Module>(
    model: &mut M,
    optimizer: &mut ModuleOptimizer,
    loss: &Tensor<1>,
    learning_rate: f64,
) {
    let gradients = GradientsParams::from_grads(loss.backward(), model);
    *model = optimizer.step(learning_rate, model.clone(), gradients);
}
