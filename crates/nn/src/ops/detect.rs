use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::activation::relu;

use crate::cpu::simd::{for_strips, logarithms, vectorized};
use crate::cpu::{self, Matrix, panels};
use crate::{Adjacency, Aggregate, Segments};

/// Added to a row's squared length, so that one which is almost 0 stays so.
const LEAST_SQUARE: f32 = 1e-6;
/// Unit rows that are this close in every column differ only by rounding.
const ROUNDING: f32 = 3e-7;

/// Counts how often each of many detectors fires in each segment:
///
/// `y[s] = log(1 + Σ share[v] · ReLU(unit(x[v]) · weight + bias))`, over the rows `v` of `s`.
///
/// What each row fires is never stored. A segment's result does not depend on the others.
#[derive(Clone, Debug)]
pub struct Detect {
    /// `[rows, inputs]`.
    pub x: Tensor<2>,
    /// `[inputs, detectors]`.
    pub weight: Tensor<2>,
    /// `[1, detectors]`.
    pub bias: Tensor<2>,
    /// `[rows, 1]`, and not negative.
    pub shares: Tensor<2>,
    /// The rows that count together.
    pub segments: Segments,
}

/// Rows of length 1, but for those that are almost 0.
pub fn unit(rows: Tensor<2>) -> Tensor<2> {
    rows.clone() * (rows.square().sum_dim(1) + LEAST_SQUARE).sqrt().recip()
}

impl Detect {
    /// The result, `[segments, detectors]`. Only the composed form has gradients.
    pub fn apply(self) -> Tensor<2> {
        assert_eq!(self.x.dims(), [self.segments.rows(), self.weight.dims()[0]]);
        let inputs = [&self.x, &self.weight, &self.bias, &self.shares];
        if !cpu::is_cpu(&self.x) || inputs.iter().any(|input| input.is_autodiff()) {
            return self.composed();
        }
        let [x, weight, bias, shares] = inputs.map(|input| Matrix::from_tensor(input.clone()));
        let (units, shares, segments) = distinct(&x, shares.values(), &self.segments);
        let width = weight.width;
        let mut counts = vec![0.0; segments.count() * width];
        panels::each_tile(&units, &weight, Some(bias.values()), |rows, columns, fired| {
            for (segment, own) in segments.within(rows.clone()) {
                let counts = &mut counts[segment * width..][columns.clone()];
                for_strips!(columns.len(), 8, |strip| {
                    let mut sum = strip.load(counts, 0);
                    for row in own.clone() {
                        let found = strip.load(fired, row - rows.start).relu();
                        sum = found.mul_add(strip.splat(shares[row]), sum);
                    }
                    strip.store(counts, 0, sum);
                });
            }
        });
        vectorized!(|_| logarithms(&mut counts, 1.0));
        Matrix::new(counts, segments.count(), width).into_tensor()
    }

    /// The same result from stock operations.
    pub fn composed(self) -> Tensor<2> {
        let fired = relu(unit(self.x).matmul(self.weight) + self.bias);
        let pooling = Arc::new(Adjacency::pooling(&self.segments));
        Aggregate { gates: Some(self.shares), ..Aggregate::new(&pooling, fired) }.apply().log1p()
    }
}

/// Each segment's different [`unit`] rows, with the sum of the shares of each. Symmetry makes about
/// a fifth of a molecule's atoms repeats of others.
fn distinct(x: &Matrix, shares: &[f32], segments: &Segments) -> (Vec<f32>, Vec<f32>, Segments) {
    let (values, mut scales) = (x.values(), vec![LEAST_SQUARE; x.rows]);
    for_strips!(x.width, 8, |strip| for (row, square) in scales.iter_mut().enumerate() {
        let own = strip.load(values, row);
        *square += strip.dot(own, own);
    });
    scales.iter_mut().for_each(|square| *square = square.sqrt().recip());
    let (mut units, mut sums, mut order) =
        (Vec::with_capacity(values.len()), Vec::new(), Vec::new());
    let lengths = (0..segments.count()).map(|segment| {
        order.clear();
        order.extend(segments.range(segment).map(|row| (values[row * x.width] * scales[row], row)));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let first = sums.len();
        for &(_, row) in &order {
            let unit = values[row * x.width..][..x.width].iter().map(|value| value * scales[row]);
            let is_repeat = sums.len() > first && {
                let last: &[f32] = &units[units.len() - x.width..];
                unit.clone().zip(last).all(|(own, last)| (own - last).abs() <= ROUNDING)
            };
            if is_repeat {
                *sums.last_mut().expect("the segment has a row") += shares[row];
            } else {
                units.extend(unit);
                sums.push(shares[row]);
            }
        }
        sums.len() - first
    });
    let segments = Segments::new(lengths);
    (units, sums, segments)
}
