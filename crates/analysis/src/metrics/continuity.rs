//! Whether graphs with similar vectors have similar explanations.

use glassgraph_data::Graphs;
use rayon::prelude::*;
use serde::Serialize;

use super::nearest;
use crate::Matrix;
use crate::stats::mean;

/// Wasserstein distances between the degree distributions of the graphs' top-scored edges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Continuity {
    /// The mean from each graph to the tenth of the others whose vectors are nearest.
    pub local: f64,
    /// The mean from each graph to every graph, itself included, as in the paper.
    pub global: f64,
    /// `global − local`; higher is better.
    pub gap: f64,
    /// The number of graphs compared.
    pub graphs: usize,
}

impl Continuity {
    /// Compares the `chosen` graphs; `None` if there are under two, or none has an edge.
    ///
    /// A tenth of each graph's edges is kept. Given the `truth`, as many are kept as it marks,
    /// which is the paper's rule, and can betray a graph's class.
    pub fn new(
        graphs: &Graphs,
        chosen: &[usize],
        vectors: Matrix,
        scores: &[f32],
        truth: Option<&[Option<bool>]>,
    ) -> Option<Self> {
        if chosen.len() < 2 || chosen.iter().all(|&graph| graphs.edge_range(graph).is_empty()) {
            return None;
        }
        let degrees: Vec<_> =
            chosen.iter().map(|&graph| kept_degrees(graphs, graph, scores, truth)).collect();
        let mut steps = degrees.concat();
        steps.sort_unstable();
        steps.dedup();
        // The area under each graph's cumulative distribution, from one degree to the next.
        let area = |own: &Vec<u32>| -> Vec<f64> {
            let below = |step: u32| own.partition_point(|&degree| degree <= step) as f64;
            let strip = |pair: &[u32]| {
                f64::from(pair[1] - pair[0]) * below(pair[0]) / own.len().max(1) as f64
            };
            steps.windows(2).map(strip).collect()
        };
        let areas: Vec<_> = degrees.iter().map(area).collect();
        let near = nearest(vectors, chosen, (chosen.len() / 10).max(1));
        let means = |own: usize| {
            let distance = |other: usize| {
                areas[own].iter().zip(&areas[other]).map(|(a, b)| (a - b).abs()).sum()
            };
            mean(near[own].iter().copied().map(distance)).zip(mean((0..chosen.len()).map(distance)))
        };
        let each: Vec<_> = (0..chosen.len()).into_par_iter().filter_map(means).collect();
        let (local, global) =
            (mean(each.iter().map(|own| own.0))?, mean(each.iter().map(|own| own.1))?);
        Some(Self { local, global, gap: global - local, graphs: chosen.len() })
    }
}

/// Every node's out-degree among a graph's top-scored edges, sorted.
fn kept_degrees(
    graphs: &Graphs,
    graph: usize,
    scores: &[f32],
    truth: Option<&[Option<bool>]>,
) -> Vec<u32> {
    let range = graphs.edge_range(graph);
    let marked =
        truth.map(|truth| truth[range.clone()].iter().filter(|&&mark| mark == Some(true)).count());
    let count = marked
        .filter(|count| (1..range.len()).contains(count))
        .unwrap_or((range.len() / 10).max(1));
    let mut edges: Vec<_> = graphs.local_edges(graph).zip(&scores[range]).collect();
    edges.sort_by(|a, b| b.1.total_cmp(a.1));
    let mut degrees = vec![0; graphs.node_range(graph).len()];
    for ([source, target], _) in edges.into_iter().take(count) {
        degrees[source as usize] += 1;
        degrees[target as usize] += u32::from(!graphs.is_directed() && source != target);
    }
    degrees.sort_unstable();
    degrees
}
