//! The sweep over widths.

use serde::Serialize;

use super::runs::{Run, Runs};
use crate::{Analysis, Estimate, Result, Settings};

/// Collects the models of a sweep over widths and seeds, at one depth.
#[derive(Clone, Debug, Default)]
pub struct WidthSweep(Runs<usize>);

/// The models of one width. Figures are means over seeds, on test rows and of the last layer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Width {
    /// The number of neurons per layer.
    pub width: usize,
    /// Accuracy.
    pub accuracy: Option<Estimate>,
    /// Average precision.
    pub average_precision: Option<Estimate>,
    /// Semantic quality S, which more neurons raise by averaging alone.
    pub quality: Option<Estimate>,
    /// S on random subsets of one size, which is fair to all widths.
    pub subset_quality: Option<Estimate>,
    /// The mean |ρ|.
    pub mean_abs_spearman: Option<Estimate>,
    /// The number of live neurons.
    pub live_neurons: Option<Estimate>,
}

impl WidthSweep {
    /// Adds one model, in any order. A light analysis is enough.
    ///
    /// # Errors
    /// If the analysis had no labels, or other rows or classes than those before.
    pub fn add(&mut self, width: usize, seed: u64, analysis: &Analysis) -> Result<()> {
        self.0.add(width, seed, analysis)
    }

    /// Each width, from the narrowest.
    pub fn summary(&self, settings: &Settings) -> Vec<Width> {
        let widths = self.0.0.iter().map(|(&width, seeds)| {
            let estimate = |figure: fn(&Run) -> Option<f64>| seeds.estimate(figure, settings.alpha);
            Width {
                width,
                accuracy: estimate(|run| Some(run.test.accuracy)),
                average_precision: estimate(|run| run.test.average_precision),
                quality: estimate(|run| run.last.quality),
                subset_quality: estimate(|run| run.subset_quality),
                mean_abs_spearman: estimate(|run| run.last.mean_abs_spearman),
                live_neurons: estimate(|run| Some(run.last.live_neurons as f64)),
            }
        });
        widths.collect()
    }
}
