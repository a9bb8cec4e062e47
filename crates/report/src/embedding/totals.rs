//! The figures that cover all the data, also where the page is made from a sample.

use glassgraph_analysis::Membership;
use glassgraph_data::Dataset;

const BINS: usize = 50;

/// Counts over all that was embedded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    /// The graphs or nodes.
    pub items: usize,
    /// Those with a novelty of 0.99 or more.
    pub novel: usize,
    /// The records that could not be read.
    pub rejected: usize,
    /// The edges.
    pub edges: usize,
    pub(super) histogram: Vec<usize>,
    score_sum: f64,
}

impl Totals {
    /// Adds a part of the data, with its edges' scores and its items' clusters.
    pub fn add(&mut self, dataset: &Dataset, scores: &[f32], members: &[Membership]) {
        self.items += dataset.item_count();
        self.novel += members.iter().filter(|member| member.novelty >= 0.99).count();
        self.rejected += dataset.reading.rejected.len();
        self.edges += scores.len();
        self.histogram.resize(BINS, 0);
        for &score in scores {
            self.histogram[((score * BINS as f32) as usize).min(BINS - 1)] += 1;
            self.score_sum += f64::from(score);
        }
    }

    /// The edges' mean score, if there are any.
    pub fn mean_score(&self) -> Option<f64> {
        (self.edges > 0).then(|| self.score_sum / self.edges as f64)
    }
}
