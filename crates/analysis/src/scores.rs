//! How well predictions and rankings match the truth.

use serde::Serialize;

use crate::stats::linear::arg_max;
use crate::stats::ranks::{key, radix_sort};
use crate::stats::{mean, ratio};
use crate::{Predictions, UNKNOWN};

/// Fewer scores than this are sorted faster by comparing them.
const FEWEST_FOR_RADIX: usize = 1000;

/// How well some rows were classified.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// The number of rows.
    pub rows: usize,
    /// The share predicted rightly.
    pub accuracy: f64,
    /// The share of the commonest class: the accuracy of the best constant guess.
    pub majority: f64,
    /// The mean recall of the classes that occur.
    pub balanced_accuracy: f64,
    /// The mean F1 of the classes that occur or are predicted.
    pub macro_f1: f64,
    /// Each class's recall, if it occurs.
    pub recall: Vec<Option<f64>>,
    /// The mean over all classes but the commonest, each against the rest. Needs logits.
    pub average_precision: Option<f64>,
    /// Averaged in the same way. Needs logits.
    pub roc_auc: Option<f64>,
    /// Counts of rows, by true class and then by predicted class.
    pub confusion: Vec<Vec<usize>>,
}

impl Scores {
    /// Scores those of `rows` that have a label; `None` if none has. Labels and predictions are
    /// among `classes` classes.
    ///
    /// # Panics
    /// If a row is past the end of `labels` or `predictions`, or a class is past `classes`.
    pub fn new(
        predictions: &Predictions,
        labels: &[u32],
        rows: &[usize],
        classes: usize,
    ) -> Option<Self> {
        let rows: Vec<usize> = rows.iter().copied().filter(|&row| labels[row] != UNKNOWN).collect();
        let mut confusion = vec![vec![0; classes]; classes];
        for &row in &rows {
            confusion[labels[row] as usize][predictions.classes()[row] as usize] += 1;
        }
        let hits = |class: usize| confusion[class][class] as f64;
        let sizes: Vec<f64> =
            confusion.iter().map(|row| row.iter().sum::<usize>() as f64).collect();
        let recall: Vec<_> = (0..classes).map(|class| ratio(hits(class), sizes[class])).collect();
        let f1 = |class: usize| {
            let predicted: usize = confusion.iter().map(|row| row[class]).sum();
            ratio(2.0 * hits(class), sizes[class] + predicted as f64)
        };
        let accuracy = ratio((0..classes).map(hits).sum(), rows.len() as f64)?;
        let commonest = arg_max(&sizes);
        let actual: Vec<u32> = rows.iter().map(|&row| labels[row]).collect();
        let ranked: Vec<[f64; 2]> = (0..classes)
            .filter(|&class| class != commonest)
            .filter_map(|class| {
                let evidence = predictions.evidence(class, &rows)?;
                let truth: Vec<bool> = actual.iter().map(|&own| own as usize == class).collect();
                let tied = tied_counts(&evidence, &truth)?;
                Some([precision_of(&tied)?, area_of(&tied)?])
            })
            .collect();
        Some(Self {
            rows: rows.len(),
            accuracy,
            majority: sizes[commonest] / rows.len() as f64,
            balanced_accuracy: mean(recall.iter().flatten().copied())?,
            macro_f1: mean((0..classes).filter_map(f1))?,
            recall,
            average_precision: mean(ranked.iter().map(|scores| scores[0])),
            roc_auc: mean(ranked.iter().map(|scores| scores[1])),
            confusion,
        })
    }

    /// The number of rows of one class.
    pub(crate) fn size(&self, class: usize) -> usize {
        self.confusion[class].iter().sum()
    }

    /// How often either class was taken for the other.
    pub(crate) fn mistakes(&self, [a, b]: [usize; 2]) -> usize {
        self.confusion[a][b] + self.confusion[b][a]
    }

    /// Performance from 0 for guessing to 1 for no mistakes, whatever the classes' sizes. With
    /// `rare` labels it judges the ranking, since a good model may seldom predict them.
    pub(crate) fn skill(&self, rare: bool) -> Option<f64> {
        let chance = 1.0 / self.recall.iter().flatten().count() as f64;
        let by_rank = self.roc_auc.filter(|_| rare).map(|area| 2.0 * area - 1.0);
        by_rank.or(ratio(self.balanced_accuracy - chance, 1.0 - chance))
    }
}

/// The share of the variance of `truth` that `predicted` explains. `None` if it has none.
pub fn r_squared(predicted: &[f64], truth: &[f64]) -> Option<f64> {
    let centre = mean(truth.iter().copied()).filter(|_| truth.iter().any(|&x| x != truth[0]))?;
    let missed = predicted.iter().zip(truth).map(|(guess, value)| (guess - value).powi(2)).sum();
    Some(1.0 - ratio(missed, truth.iter().map(|value| (value - centre).powi(2)).sum())?)
}

/// The chance that a true item scores above a false one, with ties counting half. `None` unless
/// both kinds occur, or if a score is NaN.
///
/// # Panics
/// If the lengths differ.
pub fn roc_auc(scores: &[f32], truth: &[bool]) -> Option<f64> {
    area_of(&tied_counts(scores, truth)?)
}

fn area_of(tied: &[[f64; 2]]) -> Option<f64> {
    let (mut wins, mut positives, mut negatives) = (0.0, 0.0, 0.0);
    for &[wrong, right] in tied {
        wins += wrong * (positives + right / 2.0);
        positives += right;
        negatives += wrong;
    }
    (positives > 0.0 && negatives > 0.0).then(|| wins / (positives * negatives))
}

/// The mean, over true items, of the precision among all items scoring at least as high. Undefined
/// and panicking where [`roc_auc`] is.
pub fn average_precision(scores: &[f32], truth: &[bool]) -> Option<f64> {
    precision_of(&tied_counts(scores, truth)?)
}

fn precision_of(tied: &[[f64; 2]]) -> Option<f64> {
    let (mut sum, mut positives, mut seen) = (0.0, 0.0, 0.0);
    for &[wrong, right] in tied {
        positives += right;
        seen += wrong + right;
        sum += right * positives / seen;
    }
    (positives > 0.0 && positives < seen).then(|| sum / positives)
}

/// The numbers of false and true items at each distinct score, from the highest down.
fn tied_counts(scores: &[f32], truth: &[bool]) -> Option<Vec<[f64; 2]>> {
    assert_eq!(scores.len(), truth.len());
    if scores.iter().any(|score| score.is_nan()) {
        return None;
    }
    // Adding 0 turns −0 into 0, with which it ties.
    let item = |(score, &is_true): (&f32, &bool)| {
        u64::from(!key((score + 0.0).to_bits().cast_signed())) << 32 | u64::from(is_true)
    };
    let (mut items, mut spare) = (Vec::from_iter(scores.iter().zip(truth).map(item)), Vec::new());
    let sorted = if items.len() < FEWEST_FOR_RADIX {
        items.sort_unstable();
        &items
    } else {
        spare.resize(items.len(), 0);
        radix_sort(&mut items, &mut spare)
    };
    let mut counts = Vec::with_capacity(sorted.len());
    counts.extend(sorted.chunk_by(|a, b| a >> 32 == b >> 32).map(|tied| {
        let right = tied.iter().filter(|&item| item & 1 == 1).count();
        [(tied.len() - right) as f64, right as f64]
    }));
    Some(counts)
}
