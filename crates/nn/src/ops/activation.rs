use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use crate::cpu::simd::vectorized;
use crate::{Noise, matrix};

/// What follows a sum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    /// Nothing.
    Identity,
    /// ReLU.
    Relu,
    /// ReLU, then inverted dropout of this share of the values, drawn by row-major position.
    ReluDropout(f32, Noise),
}

impl Activation {
    pub(crate) fn composed(self, x: Tensor<2>) -> Tensor<2> {
        match self {
            Self::Identity => x,
            Self::Relu => relu(x),
            Self::ReluDropout(rate, noise) => {
                let ([rows, width], device) = (x.dims(), x.device());
                let factor =
                    |at| if is_dropped(noise, at as u32, rate) { 0.0 } else { self.slope() };
                relu(x) * matrix((0..rows * width).map(factor).collect(), [rows, width], &device)
            }
        }
    }

    /// The derivative wherever the output is positive.
    pub(crate) fn slope(self) -> f32 {
        match self {
            Self::ReluDropout(rate, _) => 1.0 / (1.0 - rate),
            _ => 1.0,
        }
    }

    /// Activates values that start at position `first` of their matrix. A NaN is let through, so
    /// that it reaches the loss.
    pub(crate) fn forward(self, values: &mut [f32], first: usize) {
        let slope = self.slope();
        vectorized!(|_| match self {
            Self::Identity => {}
            Self::Relu => {
                for value in values {
                    *value = if *value <= 0.0 { 0.0 } else { *value };
                }
            }
            Self::ReluDropout(rate, noise) => {
                let mut position = first as u32;
                for value in values {
                    let off = (*value <= 0.0) | is_dropped(noise, position, rate);
                    *value = if off { 0.0 } else { *value * slope };
                    position = position.wrapping_add(1);
                }
            }
        });
    }

    /// Takes the `gradient` of an `output` back through this activation.
    pub(crate) fn backward(self, gradient: &mut [f32], output: &[f32]) {
        if self != Self::Identity {
            let slope = self.slope();
            vectorized!(|_| for (gradient, &output) in gradient.iter_mut().zip(output) {
                *gradient = if output > 0.0 { *gradient * slope } else { 0.0 };
            });
        }
    }
}

#[inline(always)]
fn is_dropped(noise: Noise, position: u32, rate: f32) -> bool {
    noise.bits(position) < (f64::from(rate) * 4_294_967_296.0) as u32
}
