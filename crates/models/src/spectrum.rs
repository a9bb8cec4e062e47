//! The watchman's target: the largest eigenvalues of a graph's Laplacian.

use glassgraph_data::Graphs;
use glassgraph_nn::Noise;
use nalgebra::DMatrix;
use rayon::prelude::*;

pub(crate) const EIGENVALUES: usize = 10;
/// Up to here a dense solver is quicker than iterating.
const DENSE_NODES: usize = 160;
/// Vectors that are iterated together. A block, unlike one vector, finds repeated eigenvalues.
const BLOCK: usize = 16;
const TOLERANCE: f64 = 1e-5;
const MOST_ROUNDS: usize = 100;

/// For each graph, the `min(10, n − 2)` largest eigenvalues of `D − A`, ascending and padded with
/// zeros on the left; all ones if `n ≤ 2`. Direction, weights and repeats of edges are ignored.
pub(crate) fn spectra(graphs: &Graphs) -> Vec<[f32; EIGENVALUES]> {
    let spectrum = |graph| {
        let laplacian = Laplacian::new(graphs.node_range(graph).len(), graphs.local_edges(graph));
        let largest = match laplacian.nodes {
            ..=2 => return [1.0; EIGENVALUES],
            3..=DENSE_NODES => laplacian.all_eigenvalues(),
            _ => laplacian.largest_eigenvalues(),
        };
        let mut spectrum = [0.0; EIGENVALUES];
        for (slot, value) in spectrum.iter_mut().rev().zip(largest).take(laplacian.nodes - 2) {
            *slot = value.max(0.0) as f32;
        }
        spectrum
    };
    (0..graphs.len()).into_par_iter().with_max_len(16).map(spectrum).collect()
}

struct Laplacian {
    nodes: usize,
    edges: Vec<[usize; 2]>,
}

impl Laplacian {
    fn new(nodes: usize, edges: impl Iterator<Item = [u32; 2]>) -> Self {
        let pairs =
            edges.filter(|[u, v]| u != v).map(|[u, v]| [u.min(v) as usize, u.max(v) as usize]);
        let mut edges: Vec<_> = pairs.collect();
        edges.sort_unstable();
        edges.dedup();
        Self { nodes, edges }
    }

    /// The product with vectors that are the rows of `x`.
    fn times(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let mut product = DMatrix::zeros(x.nrows(), self.nodes);
        let (width, x, y) = (x.nrows(), x.as_slice(), product.as_mut_slice());
        for &[u, v] in &self.edges {
            let (before, after) = y.split_at_mut(v * width);
            let outputs = before[u * width..][..width].iter_mut().zip(&mut after[..width]);
            for ((at_u, at_v), (from_u, from_v)) in
                outputs.zip(x[u * width..].iter().zip(&x[v * width..]))
            {
                *at_u += from_u - from_v;
                *at_v -= from_u - from_v;
            }
        }
        product
    }

    /// Descending.
    fn all_eigenvalues(&self) -> Vec<f64> {
        let dense = self.times(&DMatrix::identity(self.nodes, self.nodes));
        let mut values: Vec<f64> = dense.symmetric_eigenvalues().data.into();
        values.sort_by(|a, b| b.total_cmp(a));
        values
    }

    /// Descending, by Chebyshev-filtered subspace iteration (Zhou and Saad).
    fn largest_eigenvalues(&self) -> Vec<f64> {
        let start = Noise::new(0).normal().map(f64::from).take(BLOCK * self.nodes);
        let mut x = DMatrix::from_iterator(BLOCK, self.nodes, start);
        let mut values = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let basis = x.transpose().qr().q();
            let image = self.times(&basis.transpose());
            let ritz = (&image * &basis).symmetric_eigen();
            let mut order: Vec<usize> = (0..BLOCK).collect();
            order.sort_by(|&a, &b| ritz.eigenvalues[b].total_cmp(&ritz.eigenvalues[a]));
            values = order.iter().map(|&at| ritz.eigenvalues[at]).collect();
            let rotation = ritz.eigenvectors.select_columns(&order).transpose();
            x = &rotation * basis.transpose();
            let image = rotation * image;
            let is_settled = |&at: &usize| {
                (image.row(at) - x.row(at) * values[at]).norm() <= TOLERANCE * values[at].max(1.0)
            };
            let settled = (0..EIGENVALUES).take_while(is_settled).count();
            if settled == EIGENVALUES {
                break;
            }
            let damped = values[BLOCK - 1].min(0.99 * values[EIGENVALUES - 1]).max(1e-3);
            self.filter(&mut x, settled, damped, values[settled]);
        }
        values
    }

    /// Magnifies what lies above the eigenvalue `damped` in the rows of `x` that are not `settled`.
    fn filter(&self, x: &mut DMatrix<f64>, settled: usize, damped: f64, largest: f64) {
        // A hub's eigenvalue would swamp the rest: the degree stays low until it has settled, and
        // from then on it is projected out.
        let growth = (2.0 * largest / damped - 1.0).max(1.0).acosh();
        let degree = (1e8f64.ln() / growth).clamp(1.0, 24.0) as usize;
        let hubs = x.rows(0, settled).into_owned();
        let hubs_transposed = hubs.transpose();
        let shifted = |x: &DMatrix<f64>| {
            let mut shifted = self.times(x);
            shifted.zip_apply(x, |product, x| *product = *product * 2.0 / damped - x);
            shifted.gemm(-1.0, &(&shifted * &hubs_transposed), &hubs, 1.0);
            shifted
        };
        let mut previous = x.rows(settled, BLOCK - settled).into_owned();
        let mut current = shifted(&previous);
        for _ in 1..degree {
            previous
                .zip_apply(&shifted(&current), |previous, next| *previous = 2.0 * next - *previous);
            std::mem::swap(&mut previous, &mut current);
        }
        x.rows_mut(settled, BLOCK - settled).copy_from(&current);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spectrum(nodes: u32, edges: impl IntoIterator<Item = [u32; 2]>) -> [f32; EIGENVALUES] {
        spectra(&Graphs::single(nodes as usize, edges.into_iter().collect(), false))[0]
    }

    fn assert_close(found: [f32; EIGENVALUES], expected: impl IntoIterator<Item = f64>) {
        for (&value, expected) in found.iter().rev().zip(expected) {
            assert!(
                (f64::from(value) - expected).abs() < 1e-4 * expected.max(1.0),
                "{found:?}: {expected}"
            );
        }
    }

    #[test]
    fn small_graphs_are_padded() {
        assert_eq!(spectrum(2, [[0, 1]]), [1.0; EIGENVALUES]);
        // A square has 0, 2, 2 and 4, whatever is repeated.
        let square = spectrum(4, [[0, 1], [1, 2], [2, 3], [3, 0], [1, 0], [2, 2]]);
        assert_close(square, [4.0, 2.0].into_iter().chain([0.0; 8]));
    }

    #[test]
    fn large_graphs_with_known_spectra() {
        let star = spectrum(5000, (1..5000).map(|leaf| [0, leaf]));
        assert_close(star, [5000.0].into_iter().chain([1.0; 9]));
        let ring = spectrum(400, (0..400).map(|node| [node, (node + 1) % 400]));
        let angles =
            [0, 1, 1, 2, 2, 3, 3, 4, 4, 5].map(|k| std::f64::consts::TAU * f64::from(k) / 400.0);
        assert_close(ring, angles.map(|angle| 2.0 + 2.0 * angle.cos()));
        assert_close(spectrum(300, [[0, 1], [1, 2]]), [3.0, 1.0].into_iter().chain([0.0; 8]));
        assert_close(spectrum(300, []), [0.0; 10]);
    }

    #[test]
    fn iteration_agrees_with_the_dense_solver() {
        for seed in 0..12 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let nodes = rng.u32(170..260);
            let hubs = if seed % 2 == 0 { nodes } else { rng.u32(1..4) };
            let mut edges: Vec<_> = (0..nodes).map(|node| [node, rng.u32(..hubs)]).collect();
            edges.extend((0..rng.u32(..2 * nodes)).map(|_| [rng.u32(..nodes), rng.u32(..nodes)]));
            let exact = Laplacian::new(nodes as usize, edges.iter().copied()).all_eigenvalues();
            assert_close(spectrum(nodes, edges), exact);
        }
    }
}
