//! Where vectors lie: neighbours, clusters and a map, all by Euclidean distance.

mod clusters;
mod components;
mod k_means;
mod map;
mod pacmap;
mod search;

pub use clusters::{Clusters, Membership};
pub use map::Map;
pub use search::{Neighbour, search};

use crate::Matrix;

/// Adds up `term` of each pair of values, in lanes that the compiler can vectorise.
#[inline]
fn sum_pairs(left: &[f32], right: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<16>(), right.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (left, right) in left.iter().zip(right) {
        (0..16).for_each(|lane| lanes[lane] += term(left[lane], right[lane]));
    }
    let rest = left_rest.iter().zip(right_rest).fold(0.0, |sum, (&a, &b)| sum + term(a, b));
    let quarter = |at: usize| (lanes[at] + lanes[at + 4]) + (lanes[at + 8] + lanes[at + 12]);
    (quarter(0) + quarter(2)) + (quarter(1) + quarter(3)) + rest
}

fn squared_distance(left: &[f32], right: &[f32]) -> f32 {
    sum_pairs(left, right, |a, b| (a - b) * (a - b))
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    sum_pairs(left, right, |a, b| a * b)
}

/// At most `count` of a matrix's rows, chosen uniformly: their numbers, rising, and their values.
fn some_rows(vectors: Matrix, count: usize, seed: u64) -> (Vec<usize>, Vec<f32>) {
    let rows = crate::sample(&Vec::from_iter(0..vectors.rows()), count, seed);
    let values = rows.iter().map(|&row| vectors.row(row)).collect::<Vec<_>>().concat();
    (rows, values)
}
