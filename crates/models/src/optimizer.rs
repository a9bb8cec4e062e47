use burn::module::{Module, ModuleMapper, Param};
use burn::optim::decay::WeightDecayConfig;
use burn::optim::{AdamConfig, GradientsParams, ModuleOptimizer};
use burn::tensor::{Bytes, Gradients, Tensor};
use glassgraph_nn::to_vec;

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
        self.descend_at(self.learning_rate, model, loss);
    }

    /// The same at another rate. Adam's state is kept by parameter, so models can share it.
    pub(crate) fn descend_at<M: Module, const D: usize>(
        &mut self,
        rate: f64,
        model: &mut M,
        loss: &Tensor<D>,
    ) {
        let gradients = GradientsParams::from_grads(loss.backward(), model);
        *model = self.adam.step(rate, model.clone(), gradients);
    }

    pub(crate) fn state(&self) -> Vec<u8> {
        self.adam.into_bytes().expect("an optimiser's state is plain data").to_vec()
    }

    pub(crate) fn with_state(self, state: Vec<u8>) -> Result<Self> {
        let adam = self.adam.from_bytes(Bytes::from_bytes_vec(state)).map_err(store::damaged)?;
        Ok(Self { adam, ..self })
    }
}

/// A gradient, as a direction among a model's weights.
pub(crate) struct Direction(GradientsParams);

impl Direction {
    pub(crate) fn new(gradients: Gradients, model: &impl Module) -> Self {
        Self(GradientsParams::from_grads(gradients, model))
    }

    /// A trainable copy of `model`, moved by `factor` times this.
    pub(crate) fn follow<M: Module>(&self, model: &M, factor: f32) -> M {
        self.combine(model, |weight, along| weight + along * factor)
    }

    pub(crate) fn length(&self, model: &impl Module) -> f32 {
        let mut squares = 0.0;
        self.combine(model, |weight, along| {
            squares += to_vec(along).into_iter().map(|value| f64::from(value).powi(2)).sum::<f64>();
            weight
        });
        squares.sqrt() as f32
    }

    /// A copy of `model` with each weight replaced by a function of it and of its part of this.
    pub(crate) fn combine<M: Module>(
        &self,
        model: &M,
        function: impl FnMut(Tensor<1>, Tensor<1>) -> Tensor<1>,
    ) -> M {
        model.clone().map(&mut Combine(&self.0, function))
    }
}

struct Combine<'a, F>(&'a GradientsParams, F);

impl<F: FnMut(Tensor<1>, Tensor<1>) -> Tensor<1>> ModuleMapper for Combine<'_, F> {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let Some(along) = self.0.get::<D>(param.id) else { return param };
        let (shape, flat) =
            (along.dims(), |tensor: Tensor<D>| tensor.without_autodiff().reshape([-1]));
        let combined = self.1(flat(param.val()), flat(along)).reshape(shape);
        Param::initialized(param.id, combined.autodiff().require_grad())
    }
}
