use std::ops::Range;

use burn::tensor::Tensor;

use crate::cpu::simd::{STREAMED_ROWS, for_strips, vectorized};
use crate::cpu::{Matrix, blocks};
use crate::{Activation, Moments, Segments, indices};

pub(crate) const EPSILON: f32 = 1e-5;

/// Batch or instance normalisation, which [`Dense`](crate::Dense) applies to its input:
///
/// `activation((x − mean) / √(variance + 10⁻⁵) · scale + shift)`
#[derive(Clone, Debug)]
pub struct Norm {
    /// One segment for batch normalisation; one per graph for instance normalisation.
    pub moments: Moments,
    /// Whether the moments are those of this very input, so that gradients flow through them.
    pub measured: bool,
    /// The scale and the shift, each `[1, width]`.
    pub affine: Option<[Tensor<2>; 2]>,
    /// Applied last.
    pub activation: Activation,
}

impl Norm {
    pub(super) fn composed(self, x: Tensor<2>) -> Tensor<2> {
        let mut moments = self.moments;
        if self.measured {
            moments = Moments::composed(x.clone(), &moments.segments);
        }
        let owners = indices(moments.segments.owners(), &x.device());
        let deviation = (moments.variance + EPSILON).sqrt();
        let mut x = (x - moments.mean.select(0, owners.clone())) / deviation.select(0, owners);
        if let Some([scale, shift]) = self.affine {
            x = x * scale + shift;
        }
        self.activation.composed(x)
    }

    /// The constants of the kernel, and the scale and shift as its differentiable inputs.
    pub(super) fn fuse(self) -> (FusedNorm, [Option<Tensor<2>>; 2]) {
        let mean = Matrix::from_tensor(self.moments.mean);
        let mut precision = Matrix::from_tensor(self.moments.variance);
        let values = precision.values_mut();
        vectorized!(|_| for value in values {
            *value = (*value + EPSILON).sqrt().recip();
        });
        let constant = |value| Matrix::new(vec![value; mean.width], 1, mean.width);
        let [scale, shift] = match self.affine.clone() {
            Some(affine) => affine.map(Matrix::from_tensor),
            None => [1.0, 0.0].map(constant),
        };
        let (segments, measured, activation) =
            (self.moments.segments, self.measured, self.activation);
        let fused = FusedNorm { segments, mean, precision, scale, shift, measured, activation };
        (fused, self.affine.map_or([None, None], |affine| affine.map(Some)))
    }
}

#[derive(Debug)]
pub(super) struct FusedNorm {
    segments: Segments,
    mean: Matrix,
    /// One over the standard deviation.
    precision: Matrix,
    scale: Matrix,
    shift: Matrix,
    measured: bool,
    activation: Activation,
}

/// For each segment in a block, two rows: `Σ g` and `Σ g · x̂`, where `g` is the gradient before
/// the activation and `x̂` the standardised input.
pub(super) type SegmentSums = Vec<(usize, Vec<f32>)>;

impl FusedNorm {
    /// Writes the normalised and activated `rows` of `x` to `out`.
    pub(super) fn forward(&self, x: &Matrix, rows: &Range<usize>, out: &mut [f32]) {
        let (values, scale, shift) = (x.values(), self.scale.values(), self.shift.values());
        let is_relu = self.activation == Activation::Relu;
        for (segment, shared) in self.segments.within(rows.clone()) {
            let (mean, precision) = (self.mean.row(segment), self.precision.row(segment));
            for_strips!(x.width, 4, |strip| {
                let (values, out, first, is_relu) = (values, &mut *out, rows.start, is_relu);
                let (mean, shift) = (strip.load(mean, 0), strip.load(shift, 0));
                let factor = strip.load(precision, 0) * strip.load(scale, 0);
                for row in shared.clone() {
                    let centred = strip.load(values, row) - mean;
                    let value = centred.mul_add(factor, shift);
                    strip.store(out, row - first, if is_relu { value.relu() } else { value });
                }
            });
        }
        if !is_relu {
            self.activation.forward(out, rows.start * x.width);
        }
    }

    /// Takes the `gradient` of some rows of `output` back through the activation, and adds to `sums`.
    pub(super) fn start_backward(
        &self,
        x: &Matrix,
        rows: &Range<usize>,
        output: &[f32],
        gradient: &mut [f32],
        sums: &mut SegmentSums,
    ) {
        self.activation.backward(gradient, output);
        let values = x.values();
        for (segment, shared) in self.segments.within(rows.clone()) {
            if sums.last().is_none_or(|last| last.0 != segment) {
                sums.push((segment, vec![0.0; 2 * x.width]));
            }
            let sums = &mut sums.last_mut().expect("one was just pushed").1;
            let (mean, precision) = (self.mean.row(segment), self.precision.row(segment));
            for_strips!(x.width, 4, |strip| {
                let mean = strip.load(mean, 0);
                let (mut plain, mut weighted) = (strip.splat(0.0), strip.splat(0.0));
                for row in shared.clone() {
                    let gradient = strip.load(gradient, row - rows.start);
                    plain = plain + gradient;
                    weighted = gradient.mul_add(strip.load(values, row) - mean, weighted);
                }
                strip.add_to(sums, 0, plain);
                strip.add_to(sums, 1, weighted * strip.load(precision, 0));
            });
        }
    }

    /// Turns `gradient` into that of `x`, and returns those of the scale and the shift.
    pub(super) fn finish_backward(
        &self,
        x: &Matrix,
        gradient: &mut Matrix,
        pieces: SegmentSums,
    ) -> [Matrix; 2] {
        let width = x.width;
        let (mut sums, mut total) = (vec![0.0; self.mean.rows * 2 * width], vec![0.0; 2 * width]);
        for (segment, piece) in &pieces {
            blocks::add_to(&mut sums[segment * 2 * width..], piece);
            blocks::add_to(&mut total, piece);
        }
        let (values, scale) = (x.values(), self.scale.values());
        let work = |rows: Range<usize>, gradient: &mut [f32]| {
            // Each strip passes over a few rows only, while the next few are fetched.
            let few = blocks::tiles(rows.clone(), STREAMED_ROWS);
            for (segment, shared) in few.flat_map(|few| self.segments.within(few)) {
                let (mean, precision) = (self.mean.row(segment), self.precision.row(segment));
                let size = self.segments.range(segment).len() as f32;
                let share = if self.measured { 1.0 / size } else { 0.0 };
                for_strips!(width, 2, |strip| {
                    let (mean, precision) = (strip.load(mean, 0), strip.load(precision, 0));
                    let factor = precision * strip.load(scale, 0);
                    let offset = strip.load(&sums, 2 * segment) * strip.splat(share);
                    let tilt = strip.load(&sums, 2 * segment + 1) * strip.splat(share) * precision;
                    for row in shared.clone() {
                        strip.prefetch(values, row + STREAMED_ROWS);
                        strip.prefetch(gradient, row + STREAMED_ROWS - rows.start);
                        let explained = (strip.load(values, row) - mean).mul_add(tilt, offset);
                        let rest = strip.load(gradient, row - rows.start) - explained;
                        strip.store(gradient, row - rows.start, rest * factor);
                    }
                });
            }
        };
        blocks::update(&blocks::even(x.rows), gradient.values_mut(), width, &work, &|(), ()| ());
        let of_scale = total.split_off(width);
        [of_scale, total].map(|values| Matrix::new(values, 1, width))
    }
}
