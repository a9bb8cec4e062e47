use std::collections::BTreeMap;

use burn::module::{Module, ModuleMapper, Param};
use burn::optim::GradientsParams;
use burn::tensor::{Device, Gradients, Tensor};
use glassgraph_nn::{AdamStep, matrix, to_vec};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::store::{self, Arrays};

const KIND: &str = "optimiser";

/// Adam. Burn's own takes a dozen passes over each weight, and opens its state on a GPU if the build
/// supports one, whether or not there is one.
pub(crate) struct Optimizer {
    learning_rate: f64,
    weight_decay: f32,
    /// For each parameter's id, the steps that it has taken and its two running means.
    states: BTreeMap<u64, (u32, [Tensor<2>; 2])>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    steps: Vec<(u64, u32)>,
}

impl Optimizer {
    pub(crate) fn new(learning_rate: f64, weight_decay: f32) -> Self {
        Self { learning_rate, weight_decay, states: BTreeMap::new() }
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
        *model = model.clone().map(&mut Descent { optimizer: self, gradients, rate });
    }

    pub(crate) fn state(&self) -> Vec<u8> {
        let (mut arrays, mut steps) = (Arrays::default(), Vec::new());
        for (&id, (number, means)) in &self.states {
            arrays.insert_rows(&id.to_string(), &means.clone().map(to_vec));
            steps.push((id, *number));
        }
        store::save(KIND, &Header { steps }, arrays)
    }

    pub(crate) fn with_state(self, state: Vec<u8>) -> Result<Self> {
        let (Header { steps }, arrays) = store::open(KIND, &state)?;
        let row = |values: Vec<f32>| matrix(values.clone(), [1, values.len()], &Device::flex());
        let state = |(id, number): (u64, u32)| {
            let means: [_; 2] = arrays.rows(&id.to_string())?.try_into().ok()?;
            Some((id, (number, means.map(row))))
        };
        let states = steps.into_iter().map(state).collect::<Option<_>>();
        Ok(Self {
            states: states.ok_or_else(|| store::damaged("Adam's means are missing"))?,
            ..self
        })
    }
}

struct Descent<'a> {
    optimizer: &'a mut Optimizer,
    gradients: GradientsParams,
    rate: f64,
}

impl ModuleMapper for Descent<'_> {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let Some(gradient) = self.gradients.remove::<D>(param.id) else { return param };
        let (shape, Optimizer { states, weight_decay, .. }) = (param.dims(), &mut *self.optimizer);
        let [weight, gradient] =
            [param.val(), gradient].map(|tensor| tensor.without_autodiff().reshape([1, -1]));
        let (taken, means) = match states.remove(&param.id.val()) {
            Some((taken, means)) => (taken, means.map(|mean| mean.to_device(&weight.device()))),
            None => (0, [weight.zeros_like(), weight.zeros_like()]),
        };
        let (number, rate, decay) = (taken + 1, self.rate, *weight_decay);
        let [weight, mean, square] =
            AdamStep { weight, gradient, means, number, rate, decay }.apply();
        states.insert(param.id.val(), (number, [mean, square]));
        Param::initialized(param.id, weight.reshape(shape).autodiff().require_grad())
    }
}

/// A gradient, as a direction among a model's weights.
pub(crate) struct Direction(GradientsParams);

impl Direction {
    pub(crate) fn new(gradients: Gradients, model: &impl Module) -> Self {
        Self(GradientsParams::from_grads(gradients, model))
    }

    pub(crate) fn length(&self, model: &impl Module) -> Tensor<1> {
        let mut parts = Vec::new();
        self.combine(model, |weight, along| {
            parts.push(along);
            weight
        });
        Tensor::cat(parts, 0).square().sum().sqrt()
    }

    /// A trainable copy of `model` with each weight replaced by a function of it and of its part of this.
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
