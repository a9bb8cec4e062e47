//! The linear probe: how much of the classes a linear model can read from some vectors.

use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::error::{ensure, same_rows};
use crate::splits::stratified_folds;
use crate::stats::lbfgs;
use crate::stats::linear::{Factor, arg_max, map_blocks, product, sum_blocks};
use crate::{Matrix, Result, UNKNOWN};

const BLOCK: usize = 512;
/// The largest gradient, per training row, at which a fit is done.
const TOLERANCE: f64 = 1e-4;
/// Past this width, inverting the features' covariance costs more than the steps that it saves.
const WIDEST_PRECONDITIONED: usize = 512;
/// A typical `p(1 − p)` near the optimum: the weight of a row in the Hessian.
const TYPICAL_CURVATURE: f64 = 0.03;

/// Multinomial logistic regression on standardised features. It minimises the summed
/// cross-entropy plus half the squared weights, and leaves the intercepts free.
#[derive(Clone, Debug)]
pub struct Probe {
    means: Vec<f64>,
    scales: Vec<f64>,
    classes: Vec<u32>,
    /// `(width + 1) × classes`; the last row holds the intercepts.
    weights: Vec<f32>,
}

impl Probe {
    /// Fits the given `rows` of `features`, leaving out those whose class is [`UNKNOWN`].
    /// `None` if fewer than two classes are left.
    ///
    /// # Panics
    /// If a row is past the end of `features` or `classes`.
    pub fn fit(features: Matrix, classes: &[u32], rows: &[usize]) -> Option<Self> {
        let rows: Vec<usize> =
            rows.iter().copied().filter(|&row| classes[row] != UNKNOWN).collect();
        let mut seen: Vec<u32> = rows.iter().map(|&row| classes[row]).collect();
        seen.sort_unstable();
        seen.dedup();
        if seen.len() < 2 {
            return None;
        }
        let targets: Vec<usize> =
            rows.iter().map(|&row| seen.partition_point(|&class| class < classes[row])).collect();
        let (means, scales) = standardisation(features, &rows);
        let mut probe = Self { means, scales, classes: seen, weights: Vec::new() };
        let design = map_blocks(&rows, BLOCK, |rows| probe.design(features, rows));
        let (width, outputs) = (features.width() + 1, probe.classes.len());
        let inverse = inverse_curvature(&design, width);
        let weights = lbfgs::minimise(
            width * outputs,
            TOLERANCE * rows.len() as f64,
            |weights| objective(&design, &targets, weights, outputs),
            |gradient| match &inverse {
                Some(inverse) => {
                    product(Factor::rows(inverse, width), Factor::rows(gradient, outputs))
                }
                None => gradient.iter().map(|part| part / rows.len() as f64).collect(),
            },
        );
        probe.weights = weights.iter().map(|&weight| weight as f32).collect();
        Some(probe)
    }

    /// The classes seen in training, rising: the columns of [`Probe::probabilities`].
    pub fn classes(&self) -> &[u32] {
        &self.classes
    }

    /// Each class's probability for the given `rows`, row after row.
    ///
    /// # Panics
    /// If `features` is not as wide as in training, or a row is past its end.
    pub fn probabilities(&self, features: Matrix, rows: &[usize]) -> Vec<f32> {
        assert_eq!(features.width(), self.means.len());
        map_blocks(rows, BLOCK, |rows| {
            let design = self.design(features, rows);
            let weights = Factor::rows(&self.weights, self.classes.len());
            let mut scores = product(Factor::rows(&design, self.means.len() + 1), weights);
            for row in scores.chunks_mut(self.classes.len()) {
                softmax(row);
            }
            scores
        })
    }

    /// The likeliest class of each of the given `rows`. Panics as [`Probe::probabilities`] does.
    pub fn predict(&self, features: Matrix, rows: &[usize]) -> Vec<u32> {
        let probabilities = self.probabilities(features, rows);
        probabilities.chunks(self.classes.len()).map(|row| self.classes[arg_max(row)]).collect()
    }

    /// The standardised rows, each followed by a 1.
    fn design(&self, features: Matrix, rows: &[usize]) -> Vec<f32> {
        let mut design = Vec::with_capacity(rows.len() * (self.means.len() + 1));
        for &row in rows {
            let columns = features.row(row).iter().zip(&self.means).zip(&self.scales);
            design.extend(
                columns.map(|((&value, mean), scale)| ((f64::from(value) - mean) * scale) as f32),
            );
            design.push(1.0);
        }
        design
    }
}

/// The share of labelled rows that a [`Probe`] gets right when each of `folds` stratified folds is
/// predicted from the others. `None` if some fold leaves fewer than two classes to learn from.
///
/// # Errors
/// If `classes` does not have one entry per row, or `folds` is under two.
pub fn cross_validated_accuracy(
    features: Matrix,
    classes: &[u32],
    folds: usize,
    seed: u64,
) -> Result<Option<f64>> {
    same_rows(("classes", classes.len()), (features.name(), features.rows()))?;
    ensure!(folds >= 2, "cross-validation needs at least 2 folds, not {folds}");
    let folds = stratified_folds(classes, folds, seed);
    let hits = |held_out: usize| {
        let others = folds.iter().enumerate().filter(|(fold, _)| *fold != held_out);
        let training: Vec<usize> = others.flat_map(|(_, rows)| rows).copied().collect();
        let predicted =
            Probe::fit(features, classes, &training)?.predict(features, &folds[held_out]);
        Some(
            folds[held_out]
                .iter()
                .zip(predicted)
                .filter(|&(&row, class)| classes[row] == class)
                .count(),
        )
    };
    let hits: Option<usize> = (0..folds.len()).into_par_iter().map(hits).sum();
    Ok(hits.map(|hits| hits as f64 / folds.iter().map(Vec::len).sum::<usize>() as f64))
}

/// Each column's mean, and one over its deviation (zero for a constant column).
fn standardisation(features: Matrix, rows: &[usize]) -> (Vec<f64>, Vec<f64>) {
    let average = |term: &dyn Fn(f64) -> f64, centres: &[f64]| {
        let mut sums = vec![0.0; features.width()];
        for &row in rows {
            for ((sum, &value), centre) in sums.iter_mut().zip(features.row(row)).zip(centres) {
                *sum += term(f64::from(value) - centre);
            }
        }
        sums.into_iter().map(|sum| sum / rows.len() as f64)
    };
    let means: Vec<f64> = average(&|value| value, &vec![0.0; features.width()]).collect();
    let scale = |variance: f64| if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
    let scales = average(&|gap| gap * gap, &means).map(scale).collect();
    (means, scales)
}

/// A rough inverse Hessian for one class. Neurons are strongly correlated, which would otherwise
/// cost hundreds of steps.
fn inverse_curvature(design: &[f32], width: usize) -> Option<Vec<f64>> {
    if width > WIDEST_PRECONDITIONED + 1 {
        return None;
    }
    let gram = sum_blocks(0..design.len() / width, BLOCK, &|rows| {
        let block = Factor::rows(&design[rows.start * width..rows.end * width], width);
        product(block.transposed(), block).into_iter().map(f64::from).collect()
    });
    let hessian =
        DMatrix::from_vec(width, width, gram) * TYPICAL_CURVATURE + DMatrix::identity(width, width);
    Some(hessian.cholesky()?.inverse().data.into())
}

/// The penalised cross-entropy and its gradient.
fn objective(
    design: &[f32],
    targets: &[usize],
    weights: &[f64],
    outputs: usize,
) -> (f64, Vec<f64>) {
    let width = weights.len() / outputs;
    let narrow: Vec<f32> = weights.iter().map(|&weight| weight as f32).collect();
    let mut gradient = sum_blocks(0..targets.len(), BLOCK, &|rows| {
        let block = Factor::rows(&design[rows.start * width..rows.end * width], width);
        let mut errors = product(block, Factor::rows(&narrow, outputs));
        let mut loss = 0.0;
        for (row, &target) in errors.chunks_mut(outputs).zip(&targets[rows]) {
            loss -= f64::from(row[target]);
            loss += softmax(row);
            row[target] -= 1.0;
        }
        let gradient = product(block.transposed(), Factor::rows(&errors, outputs));
        gradient.into_iter().map(f64::from).chain([loss]).collect()
    });
    let mut loss = gradient.pop().unwrap_or_default();
    for (part, weight) in gradient.iter_mut().zip(&weights[..weights.len() - outputs]) {
        loss += 0.5 * weight * weight;
        *part += weight;
    }
    (loss, gradient)
}

/// Turns scores into probabilities, and returns the logarithm of the sum of their exponentials.
fn softmax(scores: &mut [f32]) -> f64 {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    // The floor keeps subnormal numbers, which are slow, out of the products that follow.
    scores.iter_mut().for_each(|score| *score = (*score - top).max(-50.0).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    f64::from(top) + f64::from(total.ln())
}
