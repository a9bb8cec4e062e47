//! Lloyd's algorithm, its k-means++ start, and the silhouette that judges its result.

use rayon::prelude::*;

use super::{dot, squared_distance};
use crate::stats::linear::{Factor, arg_max, map_blocks, product};
use crate::stats::{mean, ratio};

/// Rows of `width` numbers.
#[derive(Clone, Copy)]
pub(super) struct Points<'a> {
    pub(super) values: &'a [f32],
    pub(super) width: usize,
}

impl<'a> Points<'a> {
    fn rows(self) -> impl ExactSizeIterator<Item = &'a [f32]> {
        self.values.chunks_exact(self.width)
    }

    fn row(self, row: usize) -> &'a [f32] {
        &self.values[row * self.width..][..self.width]
    }

    /// Up to `count` centres by greedy k-means++. Points whose squared distance is under `noise`
    /// never start two clusters.
    pub(super) fn seeds(self, count: usize, noise: f32, random: &mut fastrand::Rng) -> Vec<f32> {
        let with = |gaps: &[f64], centre: usize| -> Vec<f64> {
            let gap = |(row, &gap): (&[f32], &f64)| {
                let squared = squared_distance(row, self.row(centre));
                if squared > noise { gap.min(squared.into()) } else { 0.0 }
            };
            self.rows().zip(gaps).map(gap).collect()
        };
        let first = random.usize(..self.rows().len());
        let mut centres = self.row(first).to_vec();
        let mut gaps = with(&vec![f64::INFINITY; self.rows().len()], first);
        for _ in 1..count {
            let total: f64 = gaps.iter().sum();
            let draw = |_| {
                let mut left = random.f64() * total;
                let row = gaps.iter().position(|gap| {
                    left -= gap;
                    left < 0.0
                })?;
                let gaps = with(&gaps, row);
                Some((gaps.iter().sum::<f64>(), row, gaps))
            };
            let Some(best) = (0..3).filter_map(draw).min_by(|a, b| a.0.total_cmp(&b.0)) else {
                break;
            };
            centres.extend(self.row(best.1));
            gaps = best.2;
        }
        centres
    }

    /// Each point's nearest centre, up to rounding.
    fn nearest(self, centres: &[f32]) -> Vec<usize> {
        let halves: Vec<f32> = centres.chunks(self.width).map(|row| dot(row, row) / 2.0).collect();
        map_blocks(self.values, 256 * self.width, |block| {
            let centres = Factor::rows(centres, self.width).transposed();
            let mut products = product(Factor::rows(block, self.width), centres);
            let best = |row: &mut [f32]| {
                row.iter_mut().zip(&halves).for_each(|(product, half)| *product -= half);
                arg_max(row)
            };
            products.chunks_mut(halves.len()).map(best).collect()
        })
    }

    /// The mean of each group that has points.
    pub(super) fn centres(self, groups: &[usize]) -> Vec<f32> {
        let count = groups.iter().max().map_or(0, |last| last + 1);
        let mut sums = vec![(0.0, vec![0.0; self.width]); count];
        for (row, &group) in self.rows().zip(groups) {
            let (size, sums) = &mut sums[group];
            *size += 1.0;
            sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        }
        let filled = sums.iter().filter(|(size, _)| *size > 0.0);
        filled.flat_map(|(size, sums)| sums.iter().map(move |sum| (sum / size) as f32)).collect()
    }

    /// Each point's group after Lloyd's steps from `centres`, and the sum of squares within groups.
    pub(super) fn settle(self, mut centres: Vec<f32>) -> (Vec<usize>, f64) {
        let mut groups = self.nearest(&centres);
        for _ in 0..30 {
            centres = self.centres(&groups);
            let before = std::mem::replace(&mut groups, self.nearest(&centres));
            let moved = before.iter().zip(&groups).filter(|(old, new)| old != new).count();
            if moved <= groups.len() / 500 {
                break;
            }
        }
        let centres = Points { values: &centres, ..self };
        let gap = |(row, &group)| f64::from(squared_distance(row, centres.row(group)));
        let squares = self.rows().zip(&groups).map(gap).sum();
        (groups, squares)
    }

    /// The distance between each two points, row after row.
    pub(super) fn distances(self) -> Vec<f32> {
        let count = self.rows().len();
        let mut all = vec![0.0; count * count];
        all.par_chunks_mut(count.max(1)).enumerate().for_each(|(own, from)| {
            for (distance, other) in from[..own].iter_mut().zip(self.rows()) {
                *distance = squared_distance(self.row(own), other).sqrt();
            }
        });
        for own in 0..count {
            (0..own).for_each(|other| all[other * count + own] = all[own * count + other]);
        }
        all
    }
}

/// Rousseeuw's mean silhouette, from all the `distances`. It is undefined for one group.
pub(super) fn silhouette(distances: &[f32], groups: &[usize]) -> Option<f64> {
    let mut sizes = vec![0.0; groups.iter().max()? + 1];
    groups.iter().for_each(|&group| sizes[group] += 1.0);
    let of_point = |(distances, &own): (&[f32], &usize)| {
        let mut sums = vec![0.0; sizes.len()];
        distances.iter().zip(groups).for_each(|(&gap, &group)| sums[group] += f64::from(gap));
        let others = (0..sizes.len()).filter(|&group| group != own);
        let outside =
            others.filter_map(|group| ratio(sums[group], sizes[group])).reduce(f64::min)?;
        let inside = ratio(sums[own], sizes[own] - 1.0);
        Some(inside.and_then(|inside| ratio(outside - inside, outside.max(inside))).unwrap_or(0.0))
    };
    mean(distances.chunks(groups.len()).zip(groups).filter_map(of_point))
}
