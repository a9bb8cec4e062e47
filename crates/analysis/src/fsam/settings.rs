use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::ensure;

/// Declares each setting once: its meaning, type, default and allowed range.
macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $name:ident: $kind:ty = $default:expr, $range:expr;)+) => {
        /// Every number that the analysis can be told. Fields left out of a file keep their default.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Settings {
            $($(#[doc = $doc])+ pub $name: $kind,)+
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($name: $default,)+ }
            }
        }

        impl Settings {
            /// Checks that each setting is in its range.
            ///
            /// # Errors
            /// Naming the first that is not.
            pub fn validate(&self) -> Result<()> {
                $(
                    let (name, value, range) = (stringify!($name), self.$name, $range);
                    let (low, high) = (range.start(), range.end());
                    ensure!(range.contains(&value), "`{name}` must be from {low} to {high}, not {value}");
                )+
                Ok(())
            }
        }
    };
}

settings! {
    /// Fixes samples, restarts, permutations and control sets.
    seed: u64 = 0, 0..=u64::MAX;
    /// A neuron is constant up to this share of the layer's largest deviation, or of its own mean.
    constant_share: f64 = 1e-6, 0.0..=0.1;
    /// A neuron is rare if fewer rows than this, and under 1% of them, differ from its commonest value.
    rare_rows: usize = 10, 0..=1_000_000;
    /// The level of every test, interval and false-discovery rate.
    alpha: f64 = 0.05, 1e-6..=0.5;
    /// τ: the least |ρ| or |b| of an edge.
    edge_threshold: f64 = 0.3, 0.001..=1.0;
    /// Results are also given for τ this much lower and higher.
    sensitivity_step: f64 = 0.1, 0.0..=0.5;
    /// The share of the Laplacian's largest eigenvalue that a drawing keeps.
    drawing_mass: f64 = 0.8, 0.0..=1.0;
    /// Louvain runs, of which the best is kept.
    restarts: usize = 20, 1..=1000;
    /// Random permutations in a Mantel test of more than eight classes.
    permutations: usize = 9999, 19..=1_000_000;
    /// The least correlation between profiles that links two communities.
    tracking_threshold: f64 = 0.5, 0.001..=1.0;
    /// Rows are sampled if rows × neurons exceeds this. Ranks take four bytes each.
    exact_values: u64 = 1 << 29, 1..=1 << 40;
    /// The same for a sweep's further seeds and for controls, of which only means are given.
    light_values: u64 = 1 << 22, 1..=1 << 40;
    /// Rows are sampled if rows × neurons² exceeds this.
    exact_products: u64 = 1 << 38, 1..=1 << 60;
    /// The size of a sample, and the most rows over which communities are tracked.
    sample_rows: usize = 20_000, 100..=100_000_000;
    /// Samples drawn to measure the spread between them.
    samples: usize = 5, 2..=100;
    /// The most live neurons for which the whole-model graph is built.
    whole_model_neurons: usize = 1024, 0..=8192;
    /// About the most training rows that a layer's probe is fitted to.
    probe_rows: usize = 2000, 10..=100_000_000;
    /// Labels are rare if the commonest class has this share of the training or validation rows.
    rare_label_majority: f64 = 0.9, 0.5..=1.0;
    /// The number of most confused class pairs that are named and acted on.
    confused_pairs: usize = 3, 1..=100;
    /// The most misclassified rows that are listed.
    listed_mistakes: usize = 2000, 0..=100_000_000;
    /// The fewest seeds that support a verdict.
    verdict_seeds: usize = 5, 2..=1000;
    /// The fewest validation rows outside the commonest class that support a recommendation.
    verdict_rows: usize = 6, 1..=1_000_000;
    /// A difference in accuracy that does not matter.
    accuracy_margin: f64 = 0.01, 0.0..=1.0;
    /// Resamples of the seeds behind each depth's share of wins.
    bootstraps: usize = 2000, 1..=1_000_000;
    /// The least share of wins that makes a recommendation conclusive.
    conclusive_share: f64 = 0.7, 0.0..=1.0;
    /// An automatic sweep stops once this many further depths change nothing.
    patience: usize = 2, 1..=100;
    /// The size of the random neuron subsets on which widths are compared.
    subset_neurons: usize = 8, 1..=8192;
    /// The number of those subsets.
    subsets: usize = 20, 1..=10_000;
    /// The most shared neurons of a pair that are ablated together.
    ablated_neurons: usize = 3, 1..=8192;
    /// Random neuron sets that an ablation is compared with.
    control_sets: usize = 100, 1..=100_000;
    /// Grokking: validation accuracy rises this much after training accuracy has saturated…
    grokking_rise: f64 = 0.1, 0.0..=1.0;
    /// …and takes at least this many times as long to saturate.
    grokking_delay: f64 = 3.0, 1.0..=1000.0;
    /// `dead_neurons`: the inactive share of a layer that is a finding.
    dead_share: f64 = 0.5, 0.0..=1.0;
    /// `dead_neurons`: that share for a collapsed layer, or the first layer of a working model.
    mostly_dead_share: f64 = 0.75, 0.0..=1.0;
    /// `collapse`: the largest effective rank of a collapsed layer.
    collapse_rank: f64 = 5.0, 1.0..=8192.0;
    /// `collapse`: the share of an earlier layer's probe skill that must be lost…
    collapse_loss: f64 = 0.2, 0.0..=1.0;
    /// …or the mean |ρ| that must be reached.
    collapse_spearman: f64 = 0.7, 0.0..=1.0;
    /// `not_trained`: the skill, from 0 for guessing to 1, that a trained model exceeds.
    trained_skill: f64 = 0.15, 0.0..=1.0;
    /// `not_trained` without held-out labels: the selectivity in b that a trained last layer reaches…
    trained_selectivity: f64 = 0.5, 0.0..=1.0;
    /// …or the mean, over classes, of their best neuron's b.
    trained_coverage: f64 = 0.62, 0.0..=1.0;
    /// `entangled`: the probe's ROC AUC between two classes, below which they are inseparable.
    entangled_separation: f64 = 0.7, 0.5..=1.0;
    /// `entangled`: the soft overlap that is a finding unless labels show the classes well apart.
    entangled_overlap: f64 = 0.55, 0.0..=1.0;
    /// `entangled`: the correlation between two classes' links that counts as such overlap.
    entangled_similarity: f64 = 0.95, 0.0..=1.0;
    /// `wrong_reasons`: the least fall in quality between depths.
    quality_margin: f64 = 0.05, 0.0..=1.0;
}
