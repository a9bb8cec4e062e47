//! Which correlations become edges, and which edges are drawn.

use serde::Serialize;

use crate::stats::significance::q_values;
use crate::stats::spectrum::largest_eigenvalue;

/// An edge of a co-activation graph.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Edge {
    /// The two vertices, the lower first.
    pub ends: [usize; 2],
    /// Spearman's ρ between two neurons, or b between a neuron and a class.
    pub correlation: f64,
    /// Its Benjamini–Hochberg q-value.
    pub q: f64,
}

impl Edge {
    pub(crate) fn weighted(&self) -> ([usize; 2], f64) {
        (self.ends, self.correlation)
    }
}

/// Those of one family of correlations among `rows` rows that are significant.
pub(crate) fn significant(
    family: impl Iterator<Item = ([usize; 2], f64)>,
    rows: usize,
    alpha: f64,
) -> Vec<Edge> {
    let (ends, correlations): (Vec<_>, Vec<_>) = family.unzip();
    let q_values = q_values(&correlations, rows);
    let edge = |at: usize| Edge { ends: ends[at], correlation: correlations[at], q: q_values[at] };
    (0..ends.len()).map(edge).filter(|edge| edge.q <= alpha).collect()
}

/// The largest weight such that dropping all weaker edges keeps `least_mass` of the spectrum.
pub(crate) fn drawing_threshold(vertices: usize, edges: &[Edge], least_mass: f64) -> Option<f64> {
    let mut weights: Vec<f64> = edges.iter().map(|edge| edge.correlation.abs()).collect();
    weights.sort_unstable_by(f64::total_cmp);
    let whole = spectral_norm(vertices, edges, f64::INFINITY);
    let passing = weights.partition_point(|&weight| {
        1.0 - spectral_norm(vertices, edges, weight) / whole >= least_mass
    });
    passing.checked_sub(1).map(|last| weights[last])
}

/// The largest eigenvalue of the Laplacian of the edges weaker than `limit`.
fn spectral_norm(vertices: usize, edges: &[Edge], limit: f64) -> f64 {
    let weaker: Vec<&Edge> = edges.iter().filter(|edge| edge.correlation.abs() < limit).collect();
    largest_eigenvalue(vertices, |vector| {
        let mut result = vec![0.0; vertices];
        for &&Edge { ends: [a, b], correlation, .. } in &weaker {
            let flow = correlation.abs() * (vector[a] - vector[b]);
            result[a] += flow;
            result[b] -= flow;
        }
        result
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_triangle_keeps_two_thirds_of_its_mass_without_its_weakest_edge() {
        let edges = [([0, 1], 1.0), ([1, 2], -1.0), ([0, 2], 0.5)]
            .map(|(ends, correlation)| Edge { ends, correlation, q: 0.0 });
        let mass = 1.0 - spectral_norm(3, &edges, 1.0) / spectral_norm(3, &edges, f64::INFINITY);
        assert!((mass - 2.0 / 3.0).abs() < 1e-12);
        assert_eq!(drawing_threshold(3, &edges, 0.66), Some(1.0));
        assert_eq!(drawing_threshold(3, &edges, 0.67), Some(0.5));
        assert_eq!(drawing_threshold(3, &[], 0.8), None);
    }
}
