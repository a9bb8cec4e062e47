//! Linear models with a squared penalty, on dense or sparse rows.

mod curvature;

use std::ops::Range;

use glassgraph_data::{Features, SparseRows};

use self::curvature::Curvature;
use crate::stats::lbfgs;
use crate::stats::linear::{Factor, add_scaled, map_blocks, product, sum_blocks};
use crate::{Matrix, Result};

const BLOCK: usize = 512;
/// Each block of sparse rows has a gradient as long as all the weights.
const SPARSE_BLOCK: usize = 1 << 14;
/// The largest gradient, per training row, at which a fit is done.
const TOLERANCE: f64 = 1e-4;
/// A typical `p(1 − p)` near the optimum: the weight of a row in the Hessian.
const TYPICAL_CURVATURE: f64 = 0.03;

/// What a probe reads: a row per item.
#[derive(Clone, Copy, Debug)]
pub enum Vectors<'a> {
    /// Columns in any units, which are standardised.
    Dense(Matrix<'a>),
    /// Counts or flags, used as they are: standardising would let the rarest columns rule.
    Sparse(&'a SparseRows),
}

impl<'a> Vectors<'a> {
    /// Views `features`, which errors call `name`.
    ///
    /// # Errors
    /// As [`Matrix::new`].
    pub fn new(name: &'a str, features: &'a Features) -> Result<Self> {
        Ok(match features {
            Features::Dense { width, values } => Self::Dense(Matrix::new(name, values, *width)?),
            Features::Sparse(rows) => Self::Sparse(rows),
        })
    }

    /// The number of columns, with one for the intercepts.
    fn width(self) -> usize {
        1 + match self {
            Self::Dense(matrix) => matrix.width(),
            Self::Sparse(rows) => rows.width(),
        }
    }
}

/// The means and scales that standardise dense columns.
#[derive(Clone, Debug)]
pub(crate) struct Scaling(Vec<f64>, Vec<f64>);

impl Scaling {
    pub(crate) fn new(vectors: Vectors, rows: &[usize]) -> Self {
        let (means, scales) = match vectors {
            Vectors::Dense(matrix) => standardisation(matrix, rows),
            Vectors::Sparse(_) => Default::default(),
        };
        Self(means, scales)
    }

    pub(crate) fn design<'a>(&self, vectors: Vectors<'a>, rows: &'a [usize]) -> Design<'a> {
        let dense = |matrix: Matrix, rows: &[usize]| {
            let mut design = Vec::with_capacity(rows.len() * vectors.width());
            for &row in rows {
                let columns = matrix.row(row).iter().zip(&self.0).zip(&self.1);
                design.extend(
                    columns
                        .map(|((&value, mean), scale)| ((f64::from(value) - mean) * scale) as f32),
                );
                design.push(1.0);
            }
            design
        };
        let standardised = match vectors {
            Vectors::Dense(matrix) => map_blocks(rows, BLOCK, |rows| dense(matrix, rows)),
            Vectors::Sparse(_) => Vec::new(),
        };
        Design { vectors, rows, standardised }
    }

    /// A model's outputs for `rows`, row after row.
    pub(crate) fn predict(&self, vectors: Vectors, rows: &[usize], weights: &[f64]) -> Vec<f32> {
        let weights = narrow(weights);
        map_blocks(rows, BLOCK, |rows| self.design(vectors, rows).outputs(0..rows.len(), &weights))
    }
}

/// Some rows, each followed by a 1.
pub(crate) struct Design<'a> {
    vectors: Vectors<'a>,
    rows: &'a [usize],
    /// Their values, if they are dense.
    standardised: Vec<f32>,
}

impl Design<'_> {
    fn block(&self, rows: Range<usize>) -> Factor<'_, f32> {
        let width = self.vectors.width();
        Factor::rows(&self.standardised[rows.start * width..rows.end * width], width)
    }

    /// `X · weights`.
    fn outputs(&self, rows: Range<usize>, weights: &[f32]) -> Vec<f32> {
        let count = weights.len() / self.vectors.width();
        let Vectors::Sparse(all) = self.vectors else {
            return product(self.block(rows), Factor::rows(weights, count));
        };
        let mut outputs = weights[all.width() * count..].repeat(rows.len());
        for (&row, sums) in self.rows[rows].iter().zip(outputs.chunks_exact_mut(count)) {
            let (columns, values) = all.row(row);
            for (&at, &value) in columns.iter().zip(values) {
                add_scaled(sums, value, &weights[at as usize * count..][..count]);
            }
        }
        outputs
    }

    /// `Xᵀ · errors`.
    fn gradient(&self, rows: Range<usize>, errors: &[f32], count: usize) -> Vec<f32> {
        let Vectors::Sparse(all) = self.vectors else {
            return product(self.block(rows).transposed(), Factor::rows(errors, count));
        };
        let mut sums = vec![0.0; self.vectors.width() * count];
        for (&row, errors) in self.rows[rows].iter().zip(errors.chunks(count)) {
            let (columns, values) = all.row(row);
            for (&at, &value) in columns.iter().zip(values) {
                add_scaled(&mut sums[at as usize * count..][..count], value, errors);
            }
            add_scaled(&mut sums[all.width() * count..], 1.0, errors);
        }
        sums
    }
}

/// What each row of a design should give.
pub(crate) enum Goal {
    /// One of so many classes, with an output each.
    Classes(Vec<usize>, usize),
    /// True or false, from one output: the log-odds.
    Flags(Vec<bool>),
    /// A number, by least squares.
    Numbers(Vec<f32>),
}

impl Goal {
    pub(crate) fn outputs(&self) -> usize {
        if let Self::Classes(_, count) = self { *count } else { 1 }
    }

    /// The summed loss of the `outputs` for `rows`, which become its derivatives.
    pub(crate) fn loss(&self, rows: Range<usize>, outputs: &mut [f32]) -> f64 {
        let mut loss = 0.0;
        for (row, own) in rows.zip(outputs.chunks_mut(self.outputs())) {
            match self {
                Self::Classes(classes, _) => {
                    loss -= f64::from(own[classes[row]]);
                    loss += softmax(own);
                    own[classes[row]] -= 1.0;
                }
                Self::Flags(flags) => {
                    let (mut pair, flag) = ([0.0, own[0]], f32::from(flags[row]));
                    loss += softmax(&mut pair) - f64::from(flag * own[0]);
                    own[0] = pair[1] - flag;
                }
                Self::Numbers(numbers) => {
                    own[0] -= numbers[row];
                    loss += 0.5 * f64::from(own[0]).powi(2);
                }
            }
        }
        loss
    }
}

/// A fit that can be solved under several penalties.
pub(crate) struct Problem<'a> {
    design: Design<'a>,
    goal: Goal,
    /// Unless the design is sparse.
    curvature: Option<Curvature>,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(design: Design<'a>, goal: Goal) -> Self {
        let weight = if matches!(goal, Goal::Numbers(_)) { 1.0 } else { TYPICAL_CURVATURE };
        // Neurons are strongly correlated, which would otherwise cost hundreds of steps.
        let curvature = (!design.standardised.is_empty()).then(|| Curvature::new(&design, weight));
        Self { design, goal, curvature }
    }

    /// The `(width + 1) × outputs` weights that minimise the summed loss plus half `penalty` times
    /// their squares. The last row, of intercepts, is free. A `start` nearby saves steps.
    pub(crate) fn solve(&self, penalty: f64, start: Option<&[f64]>) -> Vec<f64> {
        let (width, outputs) = (self.design.vectors.width(), self.goal.outputs());
        let rows = self.design.rows.len() as f64;
        let inverse = self.curvature.as_ref().and_then(|curvature| curvature.inverse(penalty));
        let moved = |step: &[f64]| {
            let mut weights = step.to_vec();
            add_scaled(&mut weights, 1.0, start.unwrap_or_default());
            weights
        };
        moved(&lbfgs::minimise(
            width * outputs,
            TOLERANCE * rows,
            |step| self.objective(&moved(step), penalty),
            |gradient| match &inverse {
                Some(inverse) => inverse(gradient),
                None => gradient.iter().map(|part| part / rows).collect(),
            },
        ))
    }

    /// The penalised loss and its gradient.
    fn objective(&self, weights: &[f64], penalty: f64) -> (f64, Vec<f64>) {
        let (design, outputs, narrow) = (&self.design, self.goal.outputs(), narrow(weights));
        let block = if design.standardised.is_empty() { SPARSE_BLOCK } else { BLOCK };
        let mut gradient = sum_blocks(0..design.rows.len(), block, &|rows| {
            let mut errors = design.outputs(rows.clone(), &narrow);
            let loss = self.goal.loss(rows.clone(), &mut errors);
            let gradient = design.gradient(rows, &errors, outputs);
            gradient.into_iter().map(f64::from).chain([loss]).collect()
        });
        let mut loss = gradient.pop().unwrap_or_default();
        for (part, weight) in gradient.iter_mut().zip(&weights[..weights.len() - outputs]) {
            loss += 0.5 * penalty * weight * weight;
            *part += penalty * weight;
        }
        (loss, gradient)
    }
}

fn narrow(weights: &[f64]) -> Vec<f32> {
    weights.iter().map(|&weight| weight as f32).collect()
}

/// Each column's mean, and one over its deviation (zero for a constant column).
fn standardisation(features: Matrix, rows: &[usize]) -> (Vec<f64>, Vec<f64>) {
    fn average(
        features: Matrix,
        rows: &[usize],
        centres: &[f64],
        term: impl Fn(f64) -> f64,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; features.width()];
        for &row in rows {
            for ((sum, &value), centre) in sums.iter_mut().zip(features.row(row)).zip(centres) {
                *sum += term(f64::from(value) - centre);
            }
        }
        sums.into_iter().map(|sum| sum / rows.len() as f64).collect()
    }
    let means = average(features, rows, &vec![0.0; features.width()], |value| value);
    let scale = |variance: f64| if variance > 0.0 { variance.sqrt().recip() } else { 0.0 };
    let scales = average(features, rows, &means, |gap| gap * gap).into_iter().map(scale).collect();
    (means, scales)
}

/// Turns scores into probabilities, and returns the logarithm of the sum of their exponentials.
pub(crate) fn softmax(scores: &mut [f32]) -> f64 {
    let top = scores.iter().copied().fold(f32::MIN, f32::max);
    // The floor keeps subnormal numbers, which are slow, out of the products that follow.
    scores.iter_mut().for_each(|score| *score = (*score - top).max(-50.0).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    f64::from(top) + f64::from(total.ln())
}
