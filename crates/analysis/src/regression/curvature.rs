//! A rough Hessian of a linear model's loss, whose inverse turns gradients into good steps.

use nalgebra::DMatrix;

use super::{BLOCK, Design, narrow};
use crate::stats::linear::{Factor, add_scaled, product, sum_blocks};

/// Past this width, inverting the features' covariance costs more than the steps that it saves, so
/// it is inverted along its leading directions alone.
const WIDEST_INVERTED: usize = 257;
const LEADING: usize = 128;

/// The Hessian for one output.
pub(super) struct Curvature {
    /// Among the columns, or among the `leading` directions.
    matrix: DMatrix<f64>,
    /// For a wide design, `LEADING` orthonormal rows, and the curvature assumed across them.
    leading: Option<(Vec<f64>, f64)>,
}

impl Curvature {
    /// `weight` is that of each row of a dense design.
    pub(super) fn new(design: &Design, weight: f64) -> Self {
        let (width, rows) = (design.vectors.width(), design.rows.len());
        let sum = |term: &(dyn Fn(Factor<f32>) -> Vec<f32> + Sync)| {
            sum_blocks(0..rows, BLOCK, &|rows| {
                term(design.block(rows)).into_iter().map(f64::from).collect()
            })
        };
        let gram = |block: Factor<f32>| product(block.transposed(), block);
        if width <= WIDEST_INVERTED {
            return Self {
                matrix: DMatrix::from_vec(width, width, sum(&gram)) * weight,
                leading: None,
            };
        }
        // Random directions, multiplied by the covariance, lean towards its leading ones.
        let mut random = fastrand::Rng::with_seed(0);
        let start: Vec<f32> = (0..width * LEADING).map(|_| random.f32() - 0.5).collect();
        let leaning = sum(&|block| {
            let projected = product(block, Factor::rows(&start, LEADING));
            product(Factor::rows(&projected, LEADING).transposed(), block)
        });
        let basis = Vec::from(DMatrix::from_vec(width, LEADING, leaning).qr().q().data);
        let directions = narrow(&basis);
        let among = sum(&|block| {
            gram(Factor::rows(
                &product(block, Factor::rows(&directions, width).transposed()),
                LEADING,
            ))
        });
        let matrix = DMatrix::from_vec(LEADING, LEADING, among) * weight;
        let rest = matrix.diagonal().min();
        Self { matrix, leading: Some((basis, rest)) }
    }

    /// Multiplies a `width × outputs` gradient by the inverse under a `penalty`.
    pub(super) fn inverse(&self, penalty: f64) -> Option<impl Fn(&[f64]) -> Vec<f64>> {
        let size = self.matrix.nrows();
        let hessian = &self.matrix + DMatrix::identity(size, size) * penalty;
        let inverse = Vec::from(hessian.cholesky()?.inverse().data);
        let solve = move |values: &[f64]| {
            product(Factor::rows(&inverse, size), Factor::rows(values, values.len() / size))
        };
        Some(move |gradient: &[f64]| {
            let Some((basis, rest)) = &self.leading else { return solve(gradient) };
            let (width, across) = (basis.len() / size, 1.0 / (rest + penalty));
            let (basis, outputs) = (Factor::rows(basis, width), gradient.len() / width);
            let along = product(basis, Factor::rows(gradient, outputs));
            let mut solved = solve(&along);
            add_scaled(&mut solved, -across, &along);
            let mut step = product(basis.transposed(), Factor::rows(&solved, outputs));
            add_scaled(&mut step, across, gradient);
            step
        })
    }
}
