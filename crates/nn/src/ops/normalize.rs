use std::ops::Range;

use burn::tensor::Tensor;

use super::norm::{FusedNorm, SegmentSums};
use crate::cpu::product::TILE_ROWS;
use crate::cpu::{self, Kernel, Matrix, blocks};
use crate::{Activation, Norm};

/// A [`Norm`] that no linear layer reads, so that its result must be stored:
/// `y = norm(x) · dropout(1)`.
#[derive(Clone, Debug)]
pub struct Normalize {
    /// `[rows, width]`.
    pub x: Tensor<2>,
    /// Applied first, with its activation.
    pub norm: Norm,
    /// It is applied to ones, so that it drops values without rectifying them.
    pub dropout: Activation,
}

impl Normalize {
    /// The result, `[rows, width]`.
    pub fn apply(self) -> Tensor<2> {
        if !cpu::is_cpu(&self.x) {
            return self.portable();
        }
        let (norm, [scale, shift]) = self.norm.fuse();
        cpu::run(Fused { norm, dropout: self.dropout }, [Some(self.x), scale, shift])
    }

    /// The same result from stock operations.
    pub fn composed(self) -> Tensor<2> {
        self.dropout.composed(self.x.ones_like()) * self.norm.composed(self.x)
    }
}

#[derive(Debug)]
struct Fused {
    norm: FusedNorm,
    dropout: Activation,
}

impl Fused {
    /// Applies the mask to values that start at position `first` of their matrix.
    fn drop_out(&self, values: &mut [f32], first: usize) {
        if let Activation::ReluDropout(..) = self.dropout {
            let mut mask = vec![1.0; values.len()];
            self.dropout.forward(&mut mask, first);
            values.iter_mut().zip(mask).for_each(|(value, factor)| *value *= factor);
        }
    }
}

impl Kernel<3> for Fused {
    fn forward(&self, inputs: &[Option<Matrix>; 3]) -> Matrix {
        let [Some(x), ..] = inputs else { unreachable!() };
        let work = |rows: Range<usize>, out: &mut [f32]| {
            let outs = out.chunks_mut(TILE_ROWS * x.width);
            for (tile, out) in blocks::tiles(rows, TILE_ROWS).zip(outs) {
                self.norm.forward(x, &tile, out);
                self.drop_out(out, tile.start * x.width);
            }
        };
        blocks::build(&blocks::even(x.rows), x.width, work, |(), ()| ()).0
    }

    fn backward(
        &self,
        inputs: &[Option<Matrix>; 3],
        output: &Matrix,
        mut gradient: Matrix,
        _: [bool; 3],
    ) -> [Option<Matrix>; 3] {
        let [Some(x), ..] = inputs else { unreachable!() };
        let work = |rows: Range<usize>, gradient: &mut [f32]| {
            let (mut sums, parts) = (SegmentSums::new(), gradient.chunks_mut(TILE_ROWS * x.width));
            for (tile, part) in blocks::tiles(rows, TILE_ROWS).zip(parts) {
                self.drop_out(part, tile.start * x.width);
                self.norm.start_backward(x, &tile, output.slice(&tile), part, &mut sums);
            }
            sums
        };
        let (bounds, values) = (blocks::even(x.rows), gradient.values_mut());
        let sums = blocks::update(&bounds, values, x.width, &work, &blocks::concatenate);
        let [of_scale, of_shift] = self.norm.finish_backward(x, &mut gradient, sums);
        [Some(gradient), Some(of_scale), Some(of_shift)]
    }
}
