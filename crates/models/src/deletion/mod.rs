//! Whether the edges that a model scores highly are those that its vectors depend on.

mod curves;
mod strict;

use std::ops::Range;

use glassgraph_nn::Noise;

pub use curves::{Curve, Deletion, DeletionCurves};
pub use strict::{Strict, StrictTest, top_edges};

/// The places within `edges` from the highest `ranking` down, with ties in random order. `name`
/// numbers an edge within the whole dataset, so that batching changes nothing.
fn ranked(
    edges: Range<usize>,
    name: impl Fn(usize) -> usize,
    ranking: &[f32],
    noise: Noise,
) -> Vec<usize> {
    let key = |at: usize| {
        let lot = noise.branch(name(at) as u64).uniform().next().unwrap_or_default();
        // Adding 0 turns −0 into 0.
        (ranking[name(at)] + 0.0, lot, at)
    };
    let mut keys: Vec<_> = edges.map(key).collect();
    keys.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.total_cmp(&b.1)));
    keys.into_iter().map(|key| key.2).collect()
}

fn length(gaps: impl Iterator<Item = f32>) -> f64 {
    f64::from(gaps.map(|gap| gap * gap).sum::<f32>()).sqrt()
}

#[cfg(test)]
mod tests;
