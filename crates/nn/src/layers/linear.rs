use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};

use crate::{Activation, Dense, FeatureRows};

/// `x · weight + bias`. [`Init`](crate::Init) makes one.
#[derive(Module, Debug)]
pub struct Linear {
    /// `[inputs, outputs]`.
    pub weight: Param<Tensor<2>>,
    /// `[1, outputs]`.
    pub bias: Option<Param<Tensor<2>>>,
}

impl Linear {
    /// Where it is, without autodiff.
    pub fn device(&self) -> Device {
        self.weight.val().device().without_autodiff()
    }

    /// This layer on `x`, as an operation that can still be given a norm or an activation.
    pub fn on(&self, x: Tensor<2>) -> Dense {
        let (weight, bias) = (self.weight.val(), self.bias.as_ref().map(Param::val));
        Dense { x, norm: None, weight, bias, activation: Activation::Identity }
    }

    /// This layer on input features, dense or sparse.
    pub fn project(&self, features: &FeatureRows) -> Tensor<2> {
        features.times(self.weight.val(), self.bias.as_ref().map(Param::val))
    }
}
