//! Judging retraining with the overlap penalty.

use serde::Serialize;

use super::runs::{Run, Runs};
use crate::error::ensure;
use crate::{Analysis, Error, Estimate, Metric, Outcome, Result, Settings};

/// Collects models retrained with several strengths of the penalty, zero among them.
#[derive(Clone, Debug, Default)]
pub struct PenaltySweep(Runs<u64>);

/// The best strength against no penalty. Changes are paired by seed, and on test rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Penalty {
    /// The strength λ with the best validation score.
    pub strength: f64,
    /// What that score is.
    pub metric: Metric,
    /// The number of paired seeds.
    pub seeds: usize,
    /// The change in the metric.
    pub score_change: Option<Estimate>,
    /// The change in semantic quality S.
    pub quality_change: Option<Estimate>,
    /// The change in the mean Jaccard index.
    pub jaccard_change: Option<Estimate>,
    /// The change in mistakes between the penalised pairs.
    pub mistakes_change: Option<Estimate>,
    /// It helped if the metric rose, or if quality rose at no cost in the metric.
    pub outcome: Outcome,
}

impl PenaltySweep {
    /// Adds one model, in any order. A light analysis is enough.
    ///
    /// # Errors
    /// If `strength` is negative, or the analysis had no labels, or other rows or classes.
    pub fn add(&mut self, strength: f64, seed: u64, analysis: &Analysis) -> Result<()> {
        ensure!(
            strength.is_finite() && strength >= 0.0,
            "a penalty's strength cannot be {strength}"
        );
        // The bits of numbers that are not negative sort as the numbers do.
        self.0.add(strength.abs().to_bits(), seed, analysis)
    }

    /// Judges the penalty on the given class `pairs`.
    ///
    /// # Errors
    /// Unless models with and without a penalty share a seed.
    ///
    /// # Panics
    /// If a pair names a class that is not there.
    pub fn summary(&self, pairs: &[[usize; 2]], settings: &Settings) -> Result<Penalty> {
        let unpaired =
            || Error("judging the penalty needs the same seeds with and without it".into());
        let (plain, metric) = (self.0.0.get(&0).ok_or_else(unpaired)?, self.0.metric());
        let gains = self.0.0.range(1..).filter_map(|(&bits, seeds)| {
            // Where validation rows leave the metric undefined, the weakest penalty is tried.
            let gains =
                seeds.differences(plain, |run: &Run| metric.of(&run.validation).or(Some(0.0)));
            Some((bits, seeds, gains.len(), crate::stats::mean(gains)?))
        });
        let best = gains.reduce(|best, next| if next.3 > best.3 { next } else { best });
        let (bits, penalised, seeds, _) = best.ok_or_else(unpaired)?;
        let change = |figure: &dyn Fn(&Run) -> Option<f64>| {
            Estimate::new(penalised.differences(plain, figure), settings.alpha)
        };
        let (score_change, quality_change) =
            (change(&|run| metric.of(&run.test)), change(&|run| run.last.quality));
        let cleaner = quality_change.is_some_and(|change| change.above(0.0));
        let outcome = match score_change.filter(|_| seeds >= settings.verdict_seeds) {
            Some(score) if score.below(0.0) => Outcome::Harmed,
            Some(score) if score.above(if cleaner { -settings.accuracy_margin } else { 0.0 }) => {
                Outcome::Helped
            }
            _ => Outcome::Inconclusive,
        };
        Ok(Penalty {
            strength: f64::from_bits(bits),
            metric,
            seeds,
            score_change,
            quality_change,
            jaccard_change: change(&|run| run.last.mean_jaccard),
            mistakes_change: change(&|run| {
                Some(pairs.iter().map(|&pair| run.test.mistakes(pair) as f64).sum())
            }),
            outcome,
        })
    }
}
