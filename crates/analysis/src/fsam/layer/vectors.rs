//! Dense layers and sparse inputs behind one interface.

use std::ops::Range;

use glassgraph_data::{Features, SparseRows};

use crate::error::ensure;
use crate::stats::linear::sum_blocks;
use crate::stats::products::Columns;
use crate::{Matrix, Result};

/// Rows that one thread sums at a time.
pub(super) const BLOCK: usize = 2048;

/// A vector per row.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Vectors<'a> {
    Dense(Matrix<'a>),
    Sparse(&'a SparseRows),
}

impl<'a> Vectors<'a> {
    pub fn of_features(features: &'a Features) -> Result<Self> {
        match features {
            Features::Dense { width, values } => {
                Ok(Self::Dense(Matrix::new("features", values, *width)?))
            }
            Features::Sparse(rows) => {
                ensure!(rows.width() > 0, "`features` is empty");
                for row in 0..rows.rows() {
                    let finite = rows.row(row).1.iter().all(|value| value.is_finite());
                    ensure!(finite, "`features` holds NaN or an infinity at row {row}");
                }
                Ok(Self::Sparse(rows))
            }
        }
    }

    pub fn rows(self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.rows(),
            Self::Sparse(rows) => rows.rows(),
        }
    }

    pub fn width(self) -> usize {
        match self {
            Self::Dense(matrix) => matrix.width(),
            Self::Sparse(rows) => rows.width(),
        }
    }

    /// Calls `update` with each stored value of a row, and its column's entry of `slots`.
    #[inline]
    pub fn update(self, row: usize, slots: &mut [f64], mut update: impl FnMut(&mut f64, f64)) {
        match self {
            Self::Dense(matrix) => slots
                .iter_mut()
                .zip(matrix.row(row))
                .for_each(|(slot, &value)| update(slot, value.into())),
            Self::Sparse(rows) => {
                let (columns, values) = rows.row(row);
                columns
                    .iter()
                    .zip(values)
                    .for_each(|(&at, &value)| update(&mut slots[at as usize], value.into()));
            }
        }
    }

    /// The inner product of a row with a dense vector.
    #[inline]
    pub fn dot(self, row: usize, other: &[f64]) -> f64 {
        match self {
            Self::Dense(matrix) => {
                // Separate lanes let the compiler use vector instructions.
                let ((ours, our_rest), (theirs, their_rest)) =
                    (matrix.row(row).as_chunks::<8>(), other.as_chunks::<8>());
                let mut lanes = [0.0; 8];
                let mut add = |ours: &[f32], theirs: &[f64]| {
                    lanes
                        .iter_mut()
                        .zip(ours.iter().zip(theirs))
                        .for_each(|(lane, (&a, b))| *lane += f64::from(a) * b);
                };
                ours.iter().zip(theirs).for_each(|(ours, theirs)| add(ours, theirs));
                add(our_rest, their_rest);
                lanes.iter().sum()
            }
            Self::Sparse(rows) => {
                let (columns, values) = rows.row(row);
                columns
                    .iter()
                    .zip(values)
                    .map(|(&at, &value)| f64::from(value) * other[at as usize])
                    .sum()
            }
        }
    }

    /// Runs `work` on a dense copy of a row, made in `zeros`, which is zero again afterwards.
    pub fn with_row<T>(self, row: usize, zeros: &mut [f64], work: impl FnOnce(&[f64]) -> T) -> T {
        self.update(row, zeros, |slot, value| *slot = value);
        let result = work(zeros);
        self.update(row, zeros, |slot, _| *slot = 0.0);
        result
    }

    /// Per column, the sum over `rows` of `weight(row) × term(value)`, where `term(0)` is 0.
    pub fn column_sums(
        self,
        rows: &[usize],
        weight: impl Fn(usize) -> f64 + Sync,
        term: impl Fn(f64) -> f64 + Sync,
    ) -> Vec<f64> {
        sum_blocks(0..rows.len(), BLOCK, &|block| {
            let mut sums = vec![0.0; self.width()];
            for &row in &rows[block] {
                let weight = weight(row);
                self.update(row, &mut sums, |sum, value| *sum += weight * term(value));
            }
            sums
        })
    }

    /// Each column's mean and population variance over `rows`.
    pub fn column_moments(self, rows: &[usize]) -> Vec<(f64, f64)> {
        let share = |_| 1.0 / rows.len() as f64;
        let squares = self.column_sums(rows, share, |value| value * value);
        let means = self.column_sums(rows, share, |value| value).into_iter();
        // What is left of a constant column is rounding error.
        let variance = |mean: f64, square: f64| {
            Some(square - mean * mean).filter(|&rest| rest > 1e-12 * square)
        };
        means
            .zip(squares)
            .map(|(mean, square)| (mean, variance(mean, square).unwrap_or(0.0)))
            .collect()
    }
}

/// Some rows of [`Vectors`], less their column means.
pub(super) struct Centred<'a> {
    pub vectors: Vectors<'a>,
    pub rows: &'a [usize],
    pub moments: &'a [(f64, f64)],
}

impl Columns for Centred<'_> {
    const BY_COLUMN: bool = false;

    fn shape(&self) -> [usize; 2] {
        [self.rows.len(), self.vectors.width()]
    }

    fn load(&self, rows: Range<usize>, columns: Range<usize>) -> Vec<f64> {
        let mut piece = Vec::with_capacity(rows.len() * columns.len());
        let mut zeros = vec![0.0; self.vectors.width()];
        let centre = |(value, &(mean, variance)): (&f64, &(f64, f64))| {
            if variance > 0.0 { value - mean } else { 0.0 }
        };
        for &row in &self.rows[rows] {
            self.vectors.with_row(row, &mut zeros, |values| {
                piece.extend(
                    values[columns.clone()].iter().zip(&self.moments[columns.clone()]).map(centre),
                );
            });
        }
        piece
    }
}
