//! A linear probe whose penalty suits its vectors, scored on rows that it never saw.

use glassgraph_data::TargetValues;
use rayon::prelude::*;
use serde::Serialize;

use super::sample;
use crate::arrays::{MOST_CLASSES, class_count};
use crate::probe::distinct_classes;
use crate::regression::{Goal, Problem, Scaling};
use crate::splits::folds;
use crate::stats::interval::deviation;
use crate::stats::mean;
use crate::{Holdout, Matrix, Predictions, Scores, Splitter, UNKNOWN, Vectors, r_squared};

/// Penalties are tried from the first down, each a quarter of the last, while they do better.
const FIRST_PENALTY: f64 = 1024.0;
const LAST_PENALTY: f64 = 1.0 / 256.0;
/// The first is heavier for dense vectors wider than this, whose columns share the weight.
const NARROW: usize = 64;
/// Up to five fifths of the training rows choose the penalty, as many as make up this number.
const VALIDATION_ROWS: usize = 400;
/// With many classes, only as many fifths as make up this number of outputs.
const VALIDATION_OUTPUTS: usize = 20;
const MOST_TRAINING_ROWS: usize = 50_000;
/// The logit of a class that training never saw.
const UNSEEN: f32 = -1e4;

/// How well held-out labels were predicted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ProbeScores {
    /// The share of classes that were right.
    pub accuracy: Option<f64>,
    /// The mean recall of the classes.
    pub balanced_accuracy: Option<f64>,
    /// The mean over all classes but the commonest, each against the rest.
    pub roc_auc: Option<f64>,
    /// Averaged in the same way.
    pub average_precision: Option<f64>,
    /// The share of a numeric target's variance that was explained.
    pub r2: Option<f64>,
}

/// One field of [`ProbeScores`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "they are those of the fields")]
pub enum Measure {
    Accuracy,
    BalancedAccuracy,
    RocAuc,
    AveragePrecision,
    R2,
}

impl ProbeScores {
    /// One of them.
    pub fn get(&self, measure: Measure) -> Option<f64> {
        match measure {
            Measure::Accuracy => self.accuracy,
            Measure::BalancedAccuracy => self.balanced_accuracy,
            Measure::RocAuc => self.roc_auc,
            Measure::AveragePrecision => self.average_precision,
            Measure::R2 => self.r2,
        }
    }

    /// Each score's mean over the tasks that have it.
    pub fn mean(tasks: &[Self]) -> Self {
        let of = |measure| mean(tasks.iter().filter_map(|task| task.get(measure)));
        Self {
            accuracy: of(Measure::Accuracy),
            balanced_accuracy: of(Measure::BalancedAccuracy),
            roc_auc: of(Measure::RocAuc),
            average_precision: of(Measure::AveragePrecision),
            r2: of(Measure::R2),
        }
    }
}

/// One target and its splits, on which any number of representations can be tried alike.
#[derive(Clone, Debug)]
pub struct Trial<'a> {
    target: &'a TargetValues,
    /// Each row's class, or 0 for a number, or [`UNKNOWN`].
    strata: Vec<u32>,
    groups: Option<&'a [u32]>,
    holdouts: Vec<Holdout>,
    seed: u64,
}

impl<'a> Trial<'a> {
    /// Divides those of `rows` that have a label. Rows of one of the `groups` stay together.
    pub fn new(
        target: &'a TargetValues,
        rows: &[usize],
        splitter: Splitter,
        groups: Option<&'a [u32]>,
        seed: u64,
    ) -> Self {
        let all = strata(target);
        let mut strata = vec![UNKNOWN; all.len()];
        rows.iter().for_each(|&row| strata[row] = all[row]);
        let is_small = class_count(&strata) <= MOST_CLASSES;
        let mut holdouts =
            if is_small { splitter.holdouts(&strata, groups, seed) } else { Vec::new() };
        for holdout in &mut holdouts {
            holdout.train = sample(&holdout.train, MOST_TRAINING_ROWS, seed);
        }
        // A fold with one class or value to learn from still makes its guess, and is judged by it.
        holdouts.retain(|holdout| !holdout.train.is_empty());
        Self { target, strata, groups, holdouts, seed }
    }

    /// The rows of each fit.
    pub fn holdouts(&self) -> &[Holdout] {
        &self.holdouts
    }

    /// The number of rows that have a label.
    pub fn labelled(&self) -> usize {
        self.strata.iter().filter(|&&stratum| stratum != UNKNOWN).count()
    }

    /// The score that says most: accuracy means little when one class outnumbers the rest.
    pub fn measure(&self) -> Measure {
        if let TargetValues::Numbers(_) = self.target {
            return Measure::R2;
        }
        let commonest = self.counts(0..self.strata.len()).into_iter().max().unwrap_or(0);
        match commonest as f64 / self.labelled() as f64 {
            0.9.. => Measure::AveragePrecision,
            0.7.. => Measure::RocAuc,
            _ => Measure::Accuracy,
        }
    }

    /// Scores the predictions for all held-out rows together.
    ///
    /// # Panics
    /// If `vectors` has fewer rows than the target.
    pub fn score(&self, vectors: Vectors) -> ProbeScores {
        let fit = |holdout: &Holdout| Fit::new(self, vectors, &holdout.train).predict(holdout);
        self.judge(&self.holdouts.par_iter().map(fit).collect::<Vec<_>>().concat())
    }

    /// The scores of one guess for all: the training rows' commonest class, or their mean.
    pub fn constant(&self) -> ProbeScores {
        let mut train: Vec<usize> =
            self.holdouts.iter().flat_map(|own| &own.train).copied().collect();
        train.sort_unstable();
        train.dedup();
        let guess: Vec<f64> = match self.target {
            TargetValues::Numbers(numbers) => {
                Vec::from_iter(mean(train.iter().map(|&row| numbers[row])))
            }
            TargetValues::Classes(_) => {
                self.counts(train).into_iter().map(|count| (count as f64).ln_1p()).collect()
            }
        };
        self.judge(&guess.repeat(self.tested().count()))
    }

    /// The classes that occur, with their numbers of rows.
    pub fn classes(&self) -> Vec<(String, usize)> {
        let TargetValues::Classes(classes) = self.target else { return Vec::new() };
        let all = classes.names.iter().cloned().zip(self.counts(0..self.strata.len()));
        all.filter(|class| class.1 > 0).collect()
    }

    /// The held-out rows of each fit in turn.
    pub fn tested(&self) -> impl Iterator<Item = usize> {
        self.holdouts.iter().flat_map(|holdout| &holdout.test).copied()
    }

    fn counts(&self, rows: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut counts = vec![0; class_count(&self.strata)];
        let known = rows.into_iter().map(|row| self.strata[row]).filter(|&class| class != UNKNOWN);
        known.for_each(|class| counts[class as usize] += 1);
        counts
    }

    /// `outputs` has a number, or a logit per class, for each tested row.
    fn judge(&self, outputs: &[f64]) -> ProbeScores {
        if let TargetValues::Numbers(numbers) = self.target {
            let truth: Vec<f64> = self.tested().map(|row| numbers[row]).collect();
            return ProbeScores { r2: r_squared(outputs, &truth), ..ProbeScores::default() };
        }
        let labels: Vec<u32> = self.tested().map(|row| self.strata[row]).collect();
        let (rows, classes) = (Vec::from_iter(0..labels.len()), class_count(&self.strata));
        let logits: Vec<f32> = outputs.iter().map(|&logit| logit as f32).collect();
        let scores = (distinct_classes(&labels, &rows).len() > 1)
            .then(|| {
                Matrix::new("logits", &logits, classes).and_then(Predictions::from_logits).ok()
            })
            .and_then(|predictions| Scores::new(&predictions?, &labels, &rows, classes));
        scores.map_or_else(ProbeScores::default, |scores| ProbeScores {
            accuracy: Some(scores.accuracy),
            balanced_accuracy: Some(scores.balanced_accuracy),
            roc_auc: scores.roc_auc,
            average_precision: scores.average_precision,
            r2: None,
        })
    }
}

pub(super) fn strata(target: &TargetValues) -> Vec<u32> {
    match target {
        TargetValues::Classes(classes) => classes.codes.clone(),
        TargetValues::Numbers(all) => {
            all.iter().map(|x| if x.is_nan() { UNKNOWN } else { 0 }).collect()
        }
    }
}

/// What one holdout's training rows decide.
struct Fit<'a> {
    trial: &'a Trial<'a>,
    vectors: Vectors<'a>,
    scaling: Scaling,
    classes: Vec<u32>,
    /// The mean and deviation of a numeric target.
    unit: [f64; 2],
}

impl<'a> Fit<'a> {
    fn new(trial: &'a Trial, vectors: Vectors<'a>, train: &[usize]) -> Self {
        let numbers: Vec<f64> = match trial.target {
            TargetValues::Numbers(all) => train.iter().map(|&row| all[row]).collect(),
            TargetValues::Classes(_) => Vec::new(),
        };
        let spread = deviation(&numbers).filter(|&spread| spread > 0.0);
        let (scaling, classes) =
            (Scaling::new(vectors, train), distinct_classes(&trial.strata, train));
        Self {
            trial,
            vectors,
            scaling,
            classes,
            unit: [mean(numbers).unwrap_or(0.0), spread.unwrap_or(1.0)],
        }
    }

    fn goal(&self, rows: &[usize]) -> Goal {
        let place =
            |&row: &usize| self.classes.partition_point(|&class| class < self.trial.strata[row]);
        match (self.trial.target, self.classes.len()) {
            (TargetValues::Numbers(all), _) => Goal::Numbers(
                rows.iter().map(|&row| ((all[row] - self.unit[0]) / self.unit[1]) as f32).collect(),
            ),
            (_, 2) => Goal::Flags(rows.iter().map(|row| place(row) == 1).collect()),
            (_, count) => Goal::Classes(rows.iter().map(place).collect(), count),
        }
    }

    fn problem<'b>(&'b self, rows: &'b [usize]) -> Problem<'b> {
        Problem::new(self.scaling.design(self.vectors, rows), self.goal(rows))
    }

    /// The penalty with the least loss on validation rows, and weights to start from.
    fn tune(&self, holdout: &Holdout) -> (f64, Option<Vec<f64>>) {
        let Trial { strata, groups, seed, .. } = self.trial;
        let (mut inner, mut test) = (Vec::new(), holdout.validation.clone());
        test.retain(|&row| self.classes.contains(&strata[row]));
        if test.is_empty() {
            inner = folds(&holdout.train, strata, *groups, 5, *seed);
            inner.retain(|fold| !fold.train.is_empty() && !fold.test.is_empty());
            inner.truncate((5 * VALIDATION_ROWS).div_ceil(holdout.train.len()));
            inner.truncate(VALIDATION_OUTPUTS.div_ceil(self.classes.len()));
        } else {
            inner.push(Holdout { train: holdout.train.clone(), test, ..Holdout::default() });
        }
        let mut paths: Vec<_> =
            inner.iter().map(|fold| (fold, self.problem(&fold.train), None)).collect();
        let (mut least, mut best) = (f64::INFINITY, (1.0, None));
        let first = match self.vectors {
            Vectors::Dense(matrix) => FIRST_PENALTY * (matrix.width() / NARROW).max(1) as f64,
            Vectors::Sparse(_) => FIRST_PENALTY,
        };
        let penalties = std::iter::successors(Some(first), |penalty| Some(penalty / 4.0));
        for penalty in penalties.take_while(|&penalty| penalty >= LAST_PENALTY) {
            let mut loss = 0.0;
            for (Holdout { test, .. }, problem, weights) in &mut paths {
                let solved = problem.solve(penalty, Option::as_deref(weights));
                let mut outputs = self.scaling.predict(self.vectors, test, weights.insert(solved));
                loss += self.goal(test).loss(0..test.len(), &mut outputs);
            }
            if loss < least && !paths.is_empty() {
                (least, best) = (loss, (penalty, paths[0].2.clone()));
            // Under the heaviest penalties nothing is learnt yet, and the loss only wavers.
            } else if loss > 1.01 * least || penalty < 1.0 {
                break;
            }
        }
        best
    }

    fn predict(&self, holdout: &Holdout) -> Vec<f64> {
        let (penalty, start) = self.tune(holdout);
        let weights = self.problem(&holdout.train).solve(penalty, start.as_deref());
        let outputs = self.scaling.predict(self.vectors, &holdout.test, &weights);
        if let TargetValues::Numbers(all) = self.trial.target {
            // Otherwise one outsized graph, predicted far past any label, would decide R².
            let seen = || holdout.train.iter().map(|&row| all[row]);
            let (least, most) = (seen().fold(f64::MAX, f64::min), seen().fold(f64::MIN, f64::max));
            let value = |&x: &f32| (self.unit[0] + self.unit[1] * f64::from(x)).clamp(least, most);
            return outputs.iter().map(value).collect();
        }
        let (width, count) = (class_count(&self.trial.strata), outputs.len() / holdout.test.len());
        let mut logits = vec![f64::from(UNSEEN); width * holdout.test.len()];
        for (all, own) in logits.chunks_mut(width).zip(outputs.chunks(count)) {
            // Of two classes, the first has no output of its own.
            let own = own.iter().rev().chain(&[0.0]);
            self.classes
                .iter()
                .rev()
                .zip(own)
                .for_each(|(&class, &x)| all[class as usize] = x.into());
        }
        logits
    }
}
