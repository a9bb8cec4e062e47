//! The linear probe: how much of the classes a linear model can read from some vectors.

use rayon::prelude::*;

use crate::error::{ensure, same_rows};
use crate::regression::{Goal, Problem, Scaling, Vectors, softmax};
use crate::splits::stratified_folds;
use crate::stats::linear::arg_max;
use crate::{Matrix, Result, UNKNOWN};

/// Multinomial logistic regression on standardised features. It minimises the summed
/// cross-entropy plus half the squared weights, and leaves the intercepts free.
#[derive(Clone, Debug)]
pub struct Probe {
    scaling: Scaling,
    classes: Vec<u32>,
    /// `(width + 1) × classes`; the last row holds the intercepts.
    weights: Vec<f64>,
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
        let seen = distinct_classes(classes, &rows);
        if seen.len() < 2 {
            return None;
        }
        let place = |&row: &usize| seen.partition_point(|&class| class < classes[row]);
        let goal = Goal::Classes(rows.iter().map(place).collect(), seen.len());
        let (vectors, scaling) =
            (Vectors::Dense(features), Scaling::new(Vectors::Dense(features), &rows));
        let weights = Problem::new(scaling.design(vectors, &rows), goal).solve(1.0, None);
        Some(Self { scaling, classes: seen, weights })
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
        assert_eq!((features.width() + 1) * self.classes.len(), self.weights.len());
        let mut scores = self.scaling.predict(Vectors::Dense(features), rows, &self.weights);
        for row in scores.chunks_mut(self.classes.len()) {
            softmax(row);
        }
        scores
    }

    /// The likeliest class of each of the given `rows`. Panics as [`Probe::probabilities`] does.
    pub fn predict(&self, features: Matrix, rows: &[usize]) -> Vec<u32> {
        let probabilities = self.probabilities(features, rows);
        probabilities.chunks(self.classes.len()).map(|row| self.classes[arg_max(row)]).collect()
    }
}

/// The classes that occur among `rows`, rising.
pub(crate) fn distinct_classes(classes: &[u32], rows: &[usize]) -> Vec<u32> {
    let mut seen: Vec<u32> = rows.iter().map(|&row| classes[row]).collect();
    seen.sort_unstable();
    seen.dedup();
    seen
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
