use std::ops::Range;
use std::sync::Arc;

use burn::tensor::Tensor;

use crate::cpu::simd::for_strips;
use crate::cpu::{self, Matrix, blocks};
use crate::{Adjacency, Aggregate, Segments, column, indices, matrix};

/// The mean and biased variance of each column, within each segment of rows.
#[derive(Clone, Debug)]
pub struct Moments {
    /// `[segments, width]`.
    pub mean: Tensor<2>,
    /// `[segments, width]`.
    pub variance: Tensor<2>,
    /// The rows that each applies to.
    pub segments: Segments,
}

impl Moments {
    /// Measures `x`. The result is a constant; [`Norm`](crate::Norm) supplies its gradient.
    pub fn of(x: &Tensor<2>, segments: &Segments) -> Self {
        if !cpu::is_cpu(x) {
            return Self::portable(x, segments);
        }
        let (device, x) = (x.device(), Matrix::from_tensor(x.clone()));
        let work = |rows, _: &mut [()]| {
            segments.within(rows).map(|(segment, rows)| Piece::of(&x, segment, &rows)).collect()
        };
        let pieces: Vec<Piece> = blocks::update(&blocks::even(x.rows), &mut [], 0, &work, &join);
        let shape = [segments.count(), x.width];
        let (mut mean, mut variance) =
            (vec![0.0; shape[0] * x.width], vec![0.0; shape[0] * x.width]);
        for piece in pieces {
            mean[piece.segment * x.width..][..x.width].copy_from_slice(&piece.mean);
            variance[piece.segment * x.width..][..x.width].copy_from_slice(&piece.variance);
        }
        let (mean, variance) = (matrix(mean, shape, &device), matrix(variance, shape, &device));
        Self { mean, variance, segments: segments.clone() }
    }

    /// The same from stock operations, and differentiable.
    pub fn composed(x: Tensor<2>, segments: &Segments) -> Self {
        let (device, pooling) = (x.device(), Arc::new(Adjacency::pooling(segments)));
        let sizes =
            (0..segments.count()).map(|segment| segments.range(segment).len().max(1) as f32);
        let sizes = column(sizes.collect(), &device);
        let average = |x| Aggregate::new(&pooling, x).composed() / sizes.clone();
        let mean = average(x.clone());
        let centred = x - mean.clone().select(0, indices(segments.owners(), &device));
        Self { mean, variance: average(centred.square()), segments: segments.clone() }
    }
}

/// The moments of some of a segment's rows.
struct Piece {
    segment: usize,
    rows: f32,
    mean: Vec<f32>,
    variance: Vec<f32>,
}

impl Piece {
    /// Sums are taken around the first row, so that equal rows have no variance at all: rounding
    /// would be magnified by the normalisation of a graph whose nodes are all alike.
    fn of(x: &Matrix, segment: usize, rows: &Range<usize>) -> Self {
        let (values, count) = (x.slice(rows), rows.len());
        let (mut mean, mut variance) = (vec![0.0; x.width], vec![0.0; x.width]);
        for_strips!(x.width, 4, |strip| {
            let (first, share) = (strip.load(values, 0), strip.splat(1.0 / count as f32));
            let mut sum = strip.splat(0.0);
            for row in 1..count {
                sum = sum + (strip.load(values, row) - first);
            }
            let centre = sum.mul_add(share, first);
            let mut squares = strip.splat(0.0);
            for row in 0..count {
                let centred = strip.load(values, row) - centre;
                squares = centred.mul_add(centred, squares);
            }
            strip.store(&mut mean, 0, centre);
            strip.store(&mut variance, 0, squares * share);
        });
        Self { segment, rows: count as f32, mean, variance }
    }

    /// Chan's rule for the variance of a union.
    fn absorb(&mut self, other: &Self) {
        self.rows += other.rows;
        let share = other.rows / self.rows;
        for (at, (mean, variance)) in self.mean.iter_mut().zip(&mut self.variance).enumerate() {
            let gap = other.mean[at] - *mean;
            *mean += share * gap;
            *variance += share * (other.variance[at] - *variance + (1.0 - share) * gap * gap);
        }
    }
}

/// Appends the pieces of the next blocks, making one of a segment that lies on both sides.
fn join(mut left: Vec<Piece>, right: Vec<Piece>) -> Vec<Piece> {
    for piece in right {
        match left.last_mut() {
            Some(last) if last.segment == piece.segment => last.absorb(&piece),
            _ => left.push(piece),
        }
    }
    left
}
