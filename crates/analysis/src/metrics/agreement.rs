//! Whether two runs on the same data say the same.

use glassgraph_data::Graphs;
use serde::Serialize;

use super::{nearest, sample};
use crate::Matrix;
use crate::stats::{mean, pearson};

const NEIGHBOURS: usize = 10;
const MOST_ITEMS: usize = 2000;

/// How alike two runs are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Agreement {
    /// Spearman's correlation of their scores, over all edges together.
    pub edge_spearman: Option<f64>,
    /// Its mean over the graphs in which both runs' scores vary.
    pub edge_spearman_per_graph: Option<f64>,
    /// The share of an item's ten nearest neighbours that both runs give it, among up to 2,000
    /// items. Undefined for fewer than 40, where any two runs would share many.
    pub shared_neighbours: Option<f64>,
}

impl Agreement {
    /// Compares two runs' vectors, which may differ in width, and their edge scores.
    pub fn new(graphs: &Graphs, vectors: [Matrix; 2], scores: [&[f32]; 2]) -> Self {
        let correlation = |edges: std::ops::Range<usize>| {
            let [a, b] = scores.map(|scores| ranks(&scores[edges.clone()]));
            pearson(&a, &b)
        };
        let items = sample(&Vec::from_iter(0..vectors[0].rows()), MOST_ITEMS, 0);
        let compared = if items.len() < 4 * NEIGHBOURS { &[] } else { &items[..] };
        let [first, second] = vectors.map(|vectors| nearest(vectors, compared, NEIGHBOURS));
        let shared = |(a, b): (&Vec<usize>, &Vec<usize>)| {
            a.iter().filter(|other| b.contains(other)).count() as f64 / NEIGHBOURS as f64
        };
        Self {
            edge_spearman: correlation(0..graphs.edges().len()),
            edge_spearman_per_graph: mean(
                (0..graphs.len()).filter_map(|at| correlation(graphs.edge_range(at))),
            ),
            shared_neighbours: mean(first.iter().zip(&second).map(shared)),
        }
    }

    /// Each figure's mean over the pairs that have it.
    pub fn mean(pairs: &[Self]) -> Self {
        let of = |figure: fn(&Self) -> Option<f64>| mean(pairs.iter().filter_map(figure));
        Self {
            edge_spearman: of(|pair| pair.edge_spearman),
            edge_spearman_per_graph: of(|pair| pair.edge_spearman_per_graph),
            shared_neighbours: of(|pair| pair.shared_neighbours),
        }
    }
}

/// Twice each value's mean rank among its equals. `rank_columns` costs too much to set up for the
/// few edges of one molecule.
fn ranks(values: &[f32]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    let rank =
        |value| sorted.partition_point(|x| x < value) + sorted.partition_point(|x| x <= value);
    values.iter().map(|value| rank(value) as f64).collect()
}
