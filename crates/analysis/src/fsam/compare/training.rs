//! One model, followed through its training.

use serde::Serialize;

use crate::error::ensure;
use crate::fsam::tracking::Profiles;
use crate::stats::largest;
use crate::{Analysis, Headline, Metric, Result, Scores, Settings, Tracking};

/// The training score must reach this before it can be said to have saturated.
const FITTED: f64 = 0.9;

/// Snapshots of one model. Add them with [`History::add`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct History {
    /// Each snapshot, from the earliest.
    pub snapshots: Vec<Snapshot>,
    /// What the snapshots are scored by.
    pub metric: Metric,
    /// Whether the validation score rose long after the training score had saturated.
    pub grokking: Option<Grokking>,
    #[serde(skip)]
    latest: (usize, Profiles),
}

/// The model after some epochs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Snapshot {
    /// The number of epochs done.
    pub epoch: usize,
    /// The training loss.
    pub loss: Option<f64>,
    /// The metric on the training rows.
    pub training_score: Option<f64>,
    /// The metric on the validation rows.
    pub validation_score: Option<f64>,
    /// The last layer's figures.
    #[serde(flatten)]
    pub last_layer: Headline,
    /// How its communities changed since the snapshot before.
    pub tracking: Option<Tracking>,
}

/// Late generalisation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Grokking {
    /// When the training score saturated.
    pub fitted_epoch: usize,
    /// When the validation score had made nine tenths of its later rise.
    pub generalised_epoch: usize,
    /// That rise.
    pub rise: f64,
}

impl History {
    /// Adds the next snapshot. A light analysis is enough.
    ///
    /// # Errors
    /// If it is not later than the one before, or has other rows.
    pub fn add(
        &mut self,
        epoch: usize,
        loss: Option<f64>,
        analysis: &Analysis,
        settings: &Settings,
    ) -> Result<()> {
        let (before, (rows, profiles)) = (self.snapshots.last(), &self.latest);
        ensure!(
            before.is_none_or(|before| before.epoch < epoch && *rows == analysis.rows),
            "snapshots must be of the same rows, by rising epoch"
        );
        self.metric = analysis.metric();
        let score = |scores: &Option<Scores>| analysis.metric().of(scores.as_ref()?);
        self.snapshots.push(Snapshot {
            epoch,
            loss: loss.filter(|loss| loss.is_finite()),
            training_score: score(&analysis.training),
            validation_score: score(&analysis.validation),
            last_layer: analysis.last_layer().headline(),
            tracking: before
                .map(|_| profiles.track(&analysis.profiles, settings.tracking_threshold)),
        });
        self.latest = (analysis.rows, analysis.profiles.clone());
        self.grokking = grokking(&self.snapshots, settings);
        Ok(())
    }
}

fn grokking(snapshots: &[Snapshot], settings: &Settings) -> Option<Grokking> {
    let best = largest(snapshots.iter().filter_map(|own| own.training_score))
        .filter(|&best| best >= FITTED)?;
    let fitted = snapshots
        .iter()
        .position(|own| own.training_score >= Some(best - settings.accuracy_margin))?;
    let (fitted_epoch, start) = (snapshots[fitted].epoch, snapshots[fitted].validation_score?);
    let rise = snapshots.last()?.validation_score? - start;
    let generalised_epoch = snapshots[fitted..]
        .iter()
        .find(|own| own.validation_score >= Some(start + 0.9 * rise))?
        .epoch;
    let late = generalised_epoch as f64 >= settings.grokking_delay * fitted_epoch as f64;
    (late && rise >= settings.grokking_rise).then_some(Grokking {
        fitted_epoch,
        generalised_epoch,
        rise,
    })
}
