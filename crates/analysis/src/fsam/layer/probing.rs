//! What a linear probe can read from a layer, whatever its neurons look like one by one.

use serde::Serialize;

use crate::fsam::task::{FEWEST_ROWS, Labelled};
use crate::{Matrix, Predictions, Probe, Scores, roc_auc};

/// How a simple predictor does on the test rows that it did not learn from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Performance {
    /// The share predicted rightly.
    pub accuracy: f64,
    /// As in [`Scores::balanced_accuracy`].
    pub balanced_accuracy: f64,
    /// As in [`Scores::average_precision`].
    pub average_precision: Option<f64>,
    /// From 0 for guessing to 1 for no mistakes: balanced accuracy or, with rare labels, ROC AUC,
    /// rescaled.
    pub skill: Option<f64>,
    /// The standard error of that.
    pub skill_error: f64,
}

impl Performance {
    pub(crate) fn new(scores: &Scores, rare: bool) -> Self {
        Self {
            accuracy: scores.accuracy,
            average_precision: scores.average_precision,
            balanced_accuracy: scores.balanced_accuracy,
            skill: scores.skill(rare),
            skill_error: skill_error(scores, rare),
        }
    }

    /// Scores `probabilities`, a probe's for the test rows that it did not learn from.
    pub(super) fn of_probe(
        probe: &Probe,
        probabilities: &[f32],
        labelled: &Labelled,
    ) -> Option<Self> {
        let predictions =
            Predictions::from_weights(probabilities, probe.classes(), labelled.classes);
        let labels = labelled.labels_of(&labelled.unseen_test);
        let scores =
            Scores::new(&predictions, &labels, &Vec::from_iter(0..labels.len()), labelled.classes)?;
        Some(Self::new(&scores, labelled.rare))
    }
}

/// Takes recalls, or the ROC AUC, as shares of their classes' rows. A made-up hit and miss keep a
/// perfect score on a few rows from looking certain.
fn skill_error(scores: &Scores, rare: bool) -> f64 {
    let variance = |share: f64, rows: usize| {
        let share = (share * rows as f64 + 1.0) / (rows + 2) as f64;
        share * (1.0 - share) / (rows + 2) as f64
    };
    if let Some(area) = scores.roc_auc.filter(|_| rare) {
        return 2.0 * variance(area, scores.minority_rows()).sqrt();
    }
    let recalls = scores.recall.iter().enumerate();
    let sum: f64 =
        recalls.filter_map(|(class, &own)| Some(variance(own?, scores.size(class)))).sum();
    sum.sqrt() / (scores.classes().max(2) - 1) as f64
}

/// A layer's probe, applied to the held-out rows.
pub(super) struct Probing {
    pub performance: Option<Performance>,
    classes: Vec<u32>,
    /// For each of `classes`, its held-out rows' probabilities of each of `classes`.
    probabilities: Vec<Vec<f32>>,
}

impl Probing {
    pub fn new(layer: Matrix, labelled: &Labelled) -> Option<Self> {
        let probe = Probe::fit(layer, labelled.labels, &labelled.probe_fit)?;
        let classes = probe.classes().to_vec();
        let (mut by_class, mut on_test) = (vec![Vec::new(); classes.len()], Vec::new());
        let mut test_rows = labelled.unseen_test.iter().peekable();
        let all = probe.probabilities(layer, &labelled.unseen);
        for (row, probabilities) in labelled.unseen.iter().zip(all.chunks(classes.len())) {
            if let Ok(at) = classes.binary_search(&labelled.labels[*row]) {
                by_class[at].extend(probabilities);
            }
            if test_rows.next_if_eq(&row).is_some() {
                on_test.extend(probabilities);
            }
        }
        Some(Self {
            performance: Performance::of_probe(&probe, &on_test, labelled),
            classes,
            probabilities: by_class,
        })
    }

    /// The ROC AUC between two classes, and the standard error that it has at chance.
    pub fn separation(&self, pair: [usize; 2]) -> Option<(f64, f64)> {
        let [a, b] = pair.map(|class| self.classes.binary_search(&(class as u32)).ok());
        let (a, b) = (a?, b?);
        let rows = |class: usize| self.probabilities[class].chunks(self.classes.len());
        let (first, second) = (rows(a).len(), rows(b).len());
        if first.min(second) < FEWEST_ROWS {
            return None;
        }
        let odds: Vec<f32> = rows(a).chain(rows(b)).map(|row| row[a] / row[b]).collect();
        let area = roc_auc(&odds, &Vec::from_iter((0..odds.len()).map(|at| at < first)))?;
        Some((area, ((odds.len() + 1) as f64 / (12 * first * second) as f64).sqrt()))
    }
}
