use std::ops::Range;

use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use crate::cpu::simd::{for_strips, vectorized};
use crate::cpu::{self, Kernel, Matrix, blocks};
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
    /// This activation by itself.
    pub fn apply(self, x: Tensor<2>) -> Tensor<2> {
        if cpu::is_cpu(&x) { cpu::run(Alone(self), [Some(x)]) } else { self.portable(x) }
    }

    /// The same result from stock operations.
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

#[derive(Debug)]
struct Alone(Activation);

impl Kernel<1> for Alone {
    fn forward(&self, inputs: &[Option<Matrix>; 1]) -> Matrix {
        let [Some(x)] = inputs else { unreachable!() };
        let work = |rows: Range<usize>, out: &mut [f32]| {
            out.copy_from_slice(x.slice(&rows));
            self.0.forward(out, rows.start * x.width);
        };
        blocks::build(&blocks::even(x.rows), x.width, work, |(), ()| ()).0
    }

    fn backward(
        &self,
        _: &[Option<Matrix>; 1],
        output: &Matrix,
        mut gradient: Matrix,
        _: [bool; 1],
    ) -> [Option<Matrix>; 1] {
        self.0.backward(gradient.values_mut(), output.values());
        [Some(gradient)]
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
    noise.bits(position) < threshold(rate)
}

/// A value is dropped if its bits of noise are below this.
#[inline(always)]
pub(crate) fn threshold(rate: f32) -> u32 {
    (f64::from(rate) * 4_294_967_296.0) as u32
}
