use std::ops::Range;

use burn::tensor::Tensor;

use crate::cpu::product::{Product, TILE_ROWS};
use crate::cpu::simd::{add_rows, exponentiate, vectorized};
use crate::cpu::{self, Kernel, Matrix, blocks};

/// The denominator of a contrastive loss: `y[i] = log Σ exp(u[i] · u[j] / temperature)`, over all
/// `j ≠ i`. The kernel's memory is linear in the number of rows.
#[derive(Clone, Debug)]
pub struct LogPartition {
    /// `[rows, width]`: at least two rows, none longer than 1.
    pub units: Tensor<2>,
    /// At least [`LogPartition::LOWEST_TEMPERATURE`].
    pub temperature: f32,
}

impl LogPartition {
    /// Below this, the term of two opposite rows would underflow.
    pub const LOWEST_TEMPERATURE: f32 = 0.025;

    /// The result, `[rows, 1]`.
    pub fn apply(self) -> Tensor<2> {
        assert!(self.temperature >= Self::LOWEST_TEMPERATURE);
        if !cpu::is_cpu(&self.units) {
            return self.portable();
        }
        cpu::run(Fused { sharpness: self.temperature.recip() }, [Some(self.units)])
    }

    /// The same result from stock operations.
    pub fn composed(self) -> Tensor<2> {
        let others: Tensor<2> = 1.0 - Tensor::eye(self.units.dims()[0], &self.units.device());
        let similarity = self.units.clone().matmul(self.units.transpose());
        let terms = ((similarity - 1.0) / self.temperature).exp() * others;
        terms.sum_dim(1).log() + self.temperature.recip()
    }
}

#[derive(Debug)]
struct Fused {
    sharpness: f32,
}

impl Fused {
    /// `terms[j][i] = exp((u[j] · u[i] − 1) · sharpness)`, or 0 if `j = i`, for each `i` of `tile`.
    fn terms(&self, units: &Matrix, tile: &Range<usize>) -> Vec<f32> {
        let columns = Matrix::new(units.slice(tile).to_vec(), tile.len(), units.width).transposed();
        let mut terms = vec![0.0; units.rows * tile.len()];
        Product::new(units.values(), &columns, tile.len()).write(&mut terms, None);
        vectorized!(|_| exponentiate(&mut terms, 1.0, self.sharpness));
        tile.clone().for_each(|row| terms[row * tile.len() + row - tile.start] = 0.0);
        terms
    }
}

impl Kernel<1> for Fused {
    fn forward(&self, inputs: &[Option<Matrix>; 1]) -> Matrix {
        let [Some(units)] = inputs else { unreachable!() };
        let work = |rows: Range<usize>, out: &mut [f32]| {
            out.fill(0.0);
            for (tile, out) in blocks::tiles(rows, TILE_ROWS).zip(out.chunks_mut(TILE_ROWS)) {
                add_rows(out, &self.terms(units, &tile));
                out.iter_mut().for_each(|sum| *sum = sum.ln() + self.sharpness);
            }
        };
        blocks::build(&blocks::even(units.rows), 1, work, |(), ()| ()).0
    }

    fn backward(
        &self,
        inputs: &[Option<Matrix>; 1],
        output: &Matrix,
        gradient: Matrix,
        _: [bool; 1],
    ) -> [Option<Matrix>; 1] {
        let [Some(units)] = inputs else { unreachable!() };
        // A pair's term is in both of their sums; `pulls` are the gradients of those sums.
        let pulls: Vec<f32> = (gradient.values().iter().zip(output.values()))
            .map(|(gradient, output)| gradient * self.sharpness * (self.sharpness - output).exp())
            .collect();
        let work = |rows: Range<usize>, out: &mut [f32]| {
            out.fill(0.0);
            let outs = out.chunks_mut(TILE_ROWS * units.width);
            for (tile, out) in blocks::tiles(rows, TILE_ROWS).zip(outs) {
                let mut terms = self.terms(units, &tile);
                vectorized!(|_| weigh(&mut terms, &pulls, &pulls[tile.clone()]));
                Product::new(&terms, units.values(), units.width).add_transposed(out);
            }
        };
        [Some(blocks::build(&blocks::even(units.rows), units.width, work, |(), ()| ()).0)]
    }
}

#[inline(always)]
fn weigh(terms: &mut [f32], of_rows: &[f32], of_columns: &[f32]) {
    for (terms, of_row) in terms.chunks_mut(of_columns.len()).zip(of_rows) {
        for (term, of_column) in terms.iter_mut().zip(of_columns) {
            *term *= of_row + of_column;
        }
    }
}
