//! Features for nodes that have none. They depend on the degrees of a node and of its neighbours,
//! and on nothing else.

use crate::{Features, Graphs};

const NAMES: [&str; 7] = [
    "constant",
    "degree",
    "least neighbour degree",
    "mean neighbour degree",
    "greatest neighbour degree",
    "in-degree",
    "out-degree",
];

pub(super) fn names(directed: bool) -> &'static [&'static str] {
    if directed { &NAMES } else { &NAMES[..5] }
}

/// Integers, so that the order of the edges cannot change a sum.
#[derive(Clone)]
struct Neighbours {
    least: u32,
    greatest: u32,
    sum: u64,
}

pub(super) fn features(graphs: &Graphs) -> Features {
    // Each node's edges, as [outgoing, incoming].
    let mut counts = vec![[0_u32; 2]; graphs.node_count()];
    for &[source, target] in graphs.edges() {
        counts[source as usize][0] += 1;
        counts[target as usize][1] += 1;
    }
    let degree = |node: usize| counts[node][0].saturating_add(counts[node][1]);
    let mut around = vec![Neighbours { least: u32::MAX, greatest: 0, sum: 0 }; counts.len()];
    for &[source, target] in graphs.edges() {
        for (node, other) in [(source, target), (target, source)] {
            let (seen, degree) = (&mut around[node as usize], degree(other as usize));
            seen.least = seen.least.min(degree);
            seen.greatest = seen.greatest.max(degree);
            seen.sum += u64::from(degree);
        }
    }
    let width = names(graphs.is_directed()).len();
    let rows = around.iter().enumerate().flat_map(|(node, seen)| {
        let degrees = [
            f64::from(degree(node)),
            seen.least.min(seen.greatest).into(),
            seen.sum as f64 / f64::from(degree(node).max(1)),
            seen.greatest.into(),
            counts[node][1].into(),
            counts[node][0].into(),
        ];
        let scaled = degrees.into_iter().map(|degree| ((1.0 + degree).log2() / 2.0) as f32);
        std::iter::once(1.0).chain(scaled).take(width)
    });
    Features::Dense { width, values: rows.collect() }
}
