use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use crate::cpu::simd::{for_strips, vectorized};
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
    /// This activation by itself, from stock operations.
    pub fn composed(self, x: Tensor<2>) -> Tensor<2> {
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
        match self {
            Self::Identity => {}
            // As a plain loop this becomes a masked store, which is slow on AMD processors.
            Self::Relu => for_strips!(values.len(), 8, |strip| {
                strip.store(values, 0, strip.load(values, 0).relu());
            }),
            Self::ReluDropout(rate, noise) => {
                vectorized!(|_| rectify_and_drop(values, first as u32, rate, self.slope(), noise));
            }
        }
    }

    /// Takes the `gradient` of an `output` back through this activation.
    pub(crate) fn backward(self, gradient: &mut [f32], output: &[f32]) {
        if self != Self::Identity {
            vectorized!(|_| mask(gradient, output, self.slope()));
        }
    }
}

// These loops vectorise only as functions, whose arguments are known not to overlap, and only
// without a branch.

#[inline(always)]
fn rectify_and_drop(values: &mut [f32], mut position: u32, rate: f32, slope: f32, noise: Noise) {
    for value in values {
        *value = zero_if((*value <= 0.0) | is_dropped(noise, position, rate), *value * slope);
        position = position.wrapping_add(1);
    }
}

#[inline(always)]
fn mask(gradient: &mut [f32], output: &[f32], slope: f32) {
    for (gradient, &output) in gradient.iter_mut().zip(output) {
        *gradient = zero_if(output <= 0.0, *gradient * slope);
    }
}

#[inline(always)]
fn zero_if(condition: bool, value: f32) -> f32 {
    f32::from_bits(value.to_bits() & u32::from(condition).wrapping_sub(1))
}

#[inline(always)]
fn is_dropped(noise: Noise, position: u32, rate: f32) -> bool {
    noise.bits(position) < (f64::from(rate) * 4_294_967_296.0) as u32
}
