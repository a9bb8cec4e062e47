use std::ops::Range;

use burn::tensor::Tensor;

use super::norm::{FusedNorm, SegmentSums};
use crate::cpu::product::{Ahead, Product, TILE_ROWS};
use crate::cpu::simd::add_rows;
use crate::cpu::{self, Kernel, Matrix, blocks, panels};
use crate::{Activation, Norm};

/// A linear layer with what surrounds it: `y = activation(norm(x) · weight + bias)`.
///
/// Normalisation belongs to the layer that reads it, so its result is never stored.
#[derive(Clone, Debug)]
pub struct Dense {
    /// `[rows, inputs]`.
    pub x: Tensor<2>,
    /// Applied first.
    pub norm: Option<Norm>,
    /// `[inputs, outputs]`.
    pub weight: Tensor<2>,
    /// `[1, outputs]`.
    pub bias: Option<Tensor<2>>,
    /// Applied last.
    pub activation: Activation,
}

impl Dense {
    /// Normalises the input first.
    #[must_use]
    pub fn after(self, norm: Norm) -> Self {
        Self { norm: Some(norm), ..self }
    }

    /// Activates the output.
    #[must_use]
    pub fn then(self, activation: Activation) -> Self {
        Self { activation, ..self }
    }

    /// The result, `[rows, outputs]`.
    pub fn apply(self) -> Tensor<2> {
        assert_eq!(self.x.dims()[1], self.weight.dims()[0]);
        if !cpu::is_cpu(&self.x) {
            return self.portable();
        }
        let (norm, affine) = self.norm.map(Norm::fuse).unzip();
        let [scale, shift] = affine.unwrap_or_default();
        let inputs = [Some(self.x), Some(self.weight), self.bias, scale, shift];
        cpu::run(Fused { norm, activation: self.activation }, inputs)
    }

    /// The same result from stock operations.
    pub fn composed(self) -> Tensor<2> {
        let x = self.norm.into_iter().fold(self.x, |x, norm| norm.composed(x));
        self.activation.composed(self.bias.into_iter().fold(x.matmul(self.weight), Tensor::add))
    }
}

#[derive(Debug)]
struct Fused {
    norm: Option<FusedNorm>,
    activation: Activation,
}

impl Fused {
    /// What the product reads for some rows of `x`.
    fn input<'a>(
        &self,
        x: &'a Matrix,
        rows: &Range<usize>,
        scratch: &'a mut Vec<f32>,
    ) -> &'a [f32] {
        let Some(norm) = &self.norm else { return x.slice(rows) };
        scratch.resize(rows.len() * x.width, 0.0);
        norm.forward(x, rows, scratch);
        scratch
    }
}

impl Kernel<5> for Fused {
    fn forward(&self, inputs: &[Option<Matrix>; 5]) -> Matrix {
        let [Some(x), Some(weight), bias, ..] = inputs else { unreachable!() };
        let width = weight.width;
        let work = |rows: Range<usize>, out: &mut [f32]| {
            let mut scratch = Vec::new();
            if self.norm.is_none() && panels::are_quicker(rows.len(), weight) {
                let bias = bias.as_ref().map(Matrix::values);
                panels::each_tile(x.slice(&rows), weight, bias, |tile, columns, values| {
                    for (row, values) in tile.zip(values.chunks_exact(columns.len())) {
                        out[row * width..][columns.clone()].copy_from_slice(values);
                    }
                });
                return self.activation.forward(out, rows.start * width);
            }
            for (tile, out) in blocks::tiles(rows, TILE_ROWS).zip(out.chunks_mut(TILE_ROWS * width))
            {
                let input = self.input(x, &tile, &mut scratch);
                let ahead = [Ahead::of(x.slice(&tile)), Ahead::of(out)];
                let product = Product::new(input, weight.values(), width).fetching(ahead);
                product.write(out, bias.as_ref().map(Matrix::values));
                self.activation.forward(out, tile.start * width);
            }
        };
        blocks::build(&blocks::even(x.rows), width, work, |(), ()| ()).0
    }

    fn backward(
        &self,
        inputs: &[Option<Matrix>; 5],
        output: &Matrix,
        gradient: Matrix,
        [x_wanted, weight_wanted, ..]: [bool; 5],
    ) -> [Option<Matrix>; 5] {
        let [Some(x), Some(weight), bias, ..] = inputs else { unreachable!() };
        let (width, weights) = (weight.width, weight.values().len());
        let x_width = if x_wanted || self.norm.is_some() { x.width } else { 0 };
        let transposed = if x_width > 0 { weight.transposed() } else { Vec::new() };
        // Only a left factor's zeros are skipped, and after an activation the gradient has more.
        let is_flipped = self.activation != Activation::Identity && x.width >= width;
        let work = |rows: Range<usize>, of_x: &mut [f32]| {
            // The weight's gradient, with the bias's as a last row.
            let mut of_parameters = vec![0.0; weights + width];
            let (of_weight, of_bias) = of_parameters.split_at_mut(weights);
            let (mut scratch, mut masked, mut sums) = (Vec::new(), Vec::new(), SegmentSums::new());
            for tile in blocks::tiles(rows.clone(), TILE_ROWS) {
                let (mut of_sum, mut next_mask) = (gradient.slice(&tile), Ahead::default());
                if self.activation != Activation::Identity {
                    of_sum.clone_into(&mut masked);
                    self.activation.backward(&mut masked, output.slice(&tile));
                    (of_sum, next_mask) = (&masked, Ahead::of(output.slice(&tile)));
                }
                let of_input =
                    &mut of_x[(tile.start - rows.start) * x_width..][..tile.len() * x_width];
                if x_width > 0 {
                    let ahead = [Ahead::of(gradient.slice(&tile)), Ahead::of(of_input)];
                    Product::new(of_sum, &transposed, x_width)
                        .fetching(ahead)
                        .write(of_input, None);
                }
                let input = self.input(x, &tile, &mut scratch);
                let ahead = [Ahead::of(x.slice(&tile)), next_mask];
                if weight_wanted {
                    let product = match is_flipped {
                        true => Product::new(of_sum, input, x.width),
                        false => Product::new(input, of_sum, width),
                    };
                    product.fetching(ahead).add_transposed(of_weight);
                }
                if bias.is_some() {
                    add_rows(of_bias, of_sum);
                }
                if let Some(norm) = &self.norm {
                    norm.start_backward(x, &tile, input, of_input, &mut sums);
                }
            }
            (of_parameters, sums)
        };
        let merge = |left: (_, _), right: (_, _)| {
            (blocks::add(left.0, right.0), blocks::concatenate(left.1, right.1))
        };
        let (mut of_x, (mut of_weight, sums)) =
            blocks::build(&blocks::even(x.rows), x_width, work, merge);
        let of_affine = self.norm.as_ref().map(|norm| norm.finish_backward(x, &mut of_x, sums));
        let [of_scale, of_shift] = of_affine.map_or([None, None], |affine| affine.map(Some));
        let of_bias = Matrix::new(of_weight.split_off(weights), 1, width);
        if is_flipped {
            of_weight = Matrix::new(of_weight, width, x.width).transposed();
        }
        let of_weight = Matrix::new(of_weight, x.width, width);
        [Some(of_x), Some(of_weight), Some(of_bias), of_scale, of_shift]
    }
}
