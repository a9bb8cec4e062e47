//! PaCMAP (Wang, Huang, Rudin and Shaposhnik, 2021): neighbours attract, fairly near pairs attract
//! weakly and early, and random pairs repel.

use rayon::prelude::*;

use super::{Neighbour, squared_distance};
use crate::metrics::mix;
use crate::stats::mean;

const NEAR: usize = 10;
const MID_NEAR: usize = 5;
const FAR: usize = 20;
const STEPS: i32 = 450;
/// Each block of points adds up its own gradient, so that threads do not change the sums.
const BLOCKS: usize = 4;

/// One point's partners. A gap is filled by the point itself, which exerts no force.
struct Partners {
    near: [u32; NEAR],
    mid_near: [u32; MID_NEAR],
    far: [u32; FAR],
}

/// Lays out points from their principal `components`, in rows of `width`, and their neighbours.
pub(super) fn pacmap(
    components: &[f32],
    width: usize,
    near: &[Vec<Neighbour>],
    seed: u64,
) -> Vec<[f32; 2]> {
    let squares = components.iter().step_by(width).map(|&first| f64::from(first).powi(2));
    let Some(spread) = mean(squares).filter(|&square| square > 0.0).map(f64::sqrt) else {
        return vec![[0.0; 2]; near.len()];
    };
    let start = |row: &[f32]| [0, 1].map(|axis| (0.01 * f64::from(row[axis]) / spread) as f32);
    let mut points: Vec<[f32; 2]> = components.chunks(width).map(start).collect();
    let partners = partners(components, width, near, seed);
    let mut moments = vec![(0.0, 0.0); 2 * points.len()];
    let block = points.len().div_ceil(BLOCKS).max(1024);
    for step in 0..STEPS {
        let weights = match step {
            0..100 => [2.0, 1000.0 - 9.97 * step as f32],
            100..200 => [3.0, 3.0],
            _ => [1.0, 0.0],
        };
        let of_block = |(at, partners)| gradient(&points, at * block, partners, weights);
        let parts: Vec<_> = partners.par_chunks(block).enumerate().map(of_block).collect();
        // Adam, with a learning rate of 1.
        let rate = (1.0 - 0.999_f32.powi(step + 1)).sqrt() / (1.0 - 0.9_f32.powi(step + 1));
        let values = points.as_flattened_mut().iter_mut().zip(&mut moments);
        for (at, (value, (first, second))) in values.enumerate() {
            let slope: f32 = parts.iter().map(|part| part.as_flattened()[at]).sum();
            *first += 0.1 * (slope - *first);
            *second += 0.001 * (slope * slope - *second);
            *value -= rate * *first / (f32::sqrt(*second) + 1e-7);
        }
    }
    points
}

fn partners(components: &[f32], width: usize, near: &[Vec<Neighbour>], seed: u64) -> Vec<Partners> {
    // Distances count relative to how crowded each end is, by its fourth to sixth neighbours.
    let scale = |near: &Vec<Neighbour>| {
        let some = near.iter().skip(3).take(3).map(|other| f64::from(other.distance));
        mean(some).unwrap_or(1.0).max(1e-10)
    };
    let scales: Vec<f64> = near.iter().map(scale).collect();
    let row = |point: usize| &components[point * width..][..width];
    let of_point = |own: usize| {
        let mut random = fastrand::Rng::with_seed(mix(seed, own as u64));
        let scaled = |other: &Neighbour| f64::from(other.distance).powi(2) / scales[other.item];
        let mut chosen = near[own].clone();
        chosen.sort_by(|a, b| scaled(a).total_cmp(&scaled(b)));
        chosen.truncate(NEAR.min(near.len().div_ceil(4)));
        let second_of_six = |_| {
            let mut six = [(); 6].map(|()| {
                let other = random.usize(..near.len());
                (squared_distance(row(own), row(other)).to_bits(), other as u32)
            });
            six.sort_unstable();
            six[1].1
        };
        let mid_near = std::array::from_fn(second_of_six);
        let stranger = |_| {
            let other = random.usize(..near.len());
            (if chosen.iter().any(|near| near.item == other) { own } else { other }) as u32
        };
        let far = std::array::from_fn(stranger);
        let near = std::array::from_fn(|at| chosen.get(at).map_or(own, |near| near.item) as u32);
        Partners { near, mid_near, far }
    };
    (0..near.len()).into_par_iter().map(of_point).collect()
}

/// The gradient of the pairs of the points from `first` on. With d = 1 + distance², the losses are
/// d / (10 + d), d / (10,000 + d) and 1 / (1 + d).
fn gradient(
    points: &[[f32; 2]],
    first: usize,
    partners: &[Partners],
    [near, mid_near]: [f32; 2],
) -> Vec<[f32; 2]> {
    let mut slopes = vec![[0.0; 2]; points.len()];
    for (own, partners) in (first..).zip(partners) {
        pull(points, &mut slopes, own, &partners.near, 20.0 * near, 11.0);
        if mid_near > 0.0 {
            pull(points, &mut slopes, own, &partners.mid_near, 20_000.0 * mid_near, 10_001.0);
        }
        pull(points, &mut slopes, own, &partners.far, -2.0, 2.0);
    }
    slopes
}

#[inline]
fn pull(
    points: &[[f32; 2]],
    slopes: &mut [[f32; 2]],
    own: usize,
    others: &[u32],
    weight: f32,
    reach: f32,
) {
    let ([x, y], mut sum) = (points[own], slopes[own]);
    for &other in others {
        let (point, slope) = (points[other as usize], &mut slopes[other as usize]);
        let (dx, dy) = (x - point[0], y - point[1]);
        let force = weight / (reach + dx * dx + dy * dy).powi(2);
        sum = [sum[0] + force * dx, sum[1] + force * dy];
        *slope = [slope[0] - force * dx, slope[1] - force * dy];
    }
    slopes[own] = sum;
}
