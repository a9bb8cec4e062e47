//! Clusters that are found without labels, and that later data can be assigned to.

use rayon::prelude::*;
use serde::Serialize;

use super::components::principal_components;
use super::k_means::{Points, silhouette};
use super::{dot, search, some_rows};
use crate::error::ensure;
use crate::{Matrix, Result};

/// The numbers of clusters that are tried.
const COUNTS: [usize; 14] = [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 20, 24];
const RESTARTS: u64 = 3;
/// The rows and principal components on which they are tried.
const TRIAL_ROWS: usize = 6000;
const TRIAL_WIDTH: usize = 48;
const SILHOUETTE_ROWS: usize = 1200;
/// More clusters say more, so they win unless they score this much lower than the best.
const TOLERANCE: f64 = 0.01;
/// Vectors that differ by this share of their length may differ only by rounding.
const ROUNDING: f32 = 1e-5;
const PERCENTILES: usize = 101;

/// The centres of k-means clusters, the largest first, and how far their items lay from them.
#[derive(Clone, Debug, PartialEq)]
pub struct Clusters {
    centres: Vec<Vec<f32>>,
    percentiles: Vec<Vec<f32>>,
}

/// An item's place among [`Clusters`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Membership {
    /// The cluster whose centre is nearest, from 0.
    pub cluster: usize,
    /// The distance to that centre.
    pub distance: f32,
    /// The share of the cluster's training items that were nearer to it; 1 is beyond them all.
    pub novelty: f32,
}

impl Clusters {
    /// Clusters `vectors`. They decide how many, up to 24 or the root of their number.
    pub fn fit(vectors: Matrix, seed: u64) -> Self {
        let (width, (_, sample)) = (vectors.width(), some_rows(vectors, TRIAL_ROWS, seed));
        let groups =
            best_groups(Matrix::new("", &sample, width).expect("they were a matrix"), seed);
        let centres = Points { values: &sample, width }.centres(&groups);
        let mut distances = vec![Vec::new(); centres.len() / width];
        for nearest in search(&centres, vectors.values(), width, 1).iter().flatten() {
            distances[nearest.item].push(nearest.distance);
        }
        let mut clusters: Vec<_> = centres.chunks(width).zip(distances).collect();
        clusters.retain(|(_, distances)| !distances.is_empty());
        clusters.sort_by_key(|(_, distances)| std::cmp::Reverse(distances.len()));
        let describe = |(centre, mut distances): (&[f32], Vec<f32>)| {
            distances.sort_unstable_by(f32::total_cmp);
            let percentile =
                |at: usize| distances[(at * distances.len()).div_ceil(PERCENTILES - 1).max(1) - 1];
            (centre.to_vec(), (0..PERCENTILES).map(percentile).collect())
        };
        let (centres, percentiles) = clusters.into_iter().map(describe).unzip();
        Self { centres, percentiles }
    }

    /// Clusters from what [`Clusters::into_rows`] gave, for vectors of this `width`.
    pub fn from_rows(
        centres: Vec<Vec<f32>>,
        percentiles: Vec<Vec<f32>>,
        width: usize,
    ) -> Result<Self> {
        let fits = |rows: &[Vec<f32>], width| {
            rows.iter().all(|row| row.len() == width && row.iter().all(|value| value.is_finite()))
        };
        ensure!(
            !centres.is_empty()
                && centres.len() == percentiles.len()
                && fits(&centres, width)
                && fits(&percentiles, PERCENTILES),
            "the saved clusters do not fit vectors of width {width}"
        );
        Ok(Self { centres, percentiles })
    }

    /// Each cluster's centre, and the percentiles from 0 to 100 of its items' distances from that.
    pub fn into_rows(self) -> (Vec<Vec<f32>>, Vec<Vec<f32>>) {
        (self.centres, self.percentiles)
    }

    /// The number of clusters; at least one.
    pub fn count(&self) -> usize {
        self.centres.len()
    }

    /// Assigns each vector to its nearest centre.
    ///
    /// # Panics
    /// If the vectors are not as wide as those that were clustered.
    pub fn assign(&self, vectors: Matrix) -> Vec<Membership> {
        assert_eq!(vectors.width(), self.centres[0].len());
        let lengths: Vec<f32> = self.centres.iter().map(|row| dot(row, row).sqrt()).collect();
        let nearest = search(&self.centres.concat(), vectors.values(), vectors.width(), 1);
        let place = |nearest: Vec<super::Neighbour>| {
            // A distance can overflow.
            let (cluster, distance) =
                nearest.first().map_or((0, f32::MAX), |centre| (centre.item, centre.distance));
            let beyond = distance - ROUNDING * (lengths[cluster] + distance);
            let passed = self.percentiles[cluster].partition_point(|&own| own < beyond);
            let novelty = passed.saturating_sub(1) as f32 / (PERCENTILES - 1) as f32;
            Membership { cluster, distance, novelty }
        };
        nearest.into_iter().map(place).collect()
    }

    /// How well `members` are separated, from −1 to 1, on a sample. Undefined for one cluster.
    pub fn silhouette(vectors: Matrix, members: &[Membership]) -> Option<f64> {
        let (rows, values) = some_rows(vectors, SILHOUETTE_ROWS, 0);
        let groups: Vec<usize> = rows.iter().map(|&row| members[row].cluster).collect();
        silhouette(&Points { values: &values, width: vectors.width() }.distances(), &groups)
    }
}

/// Each row's group, for the number of groups that suits them best.
///
/// The silhouette alone is highest when a few outliers are split from all the rest, which says
/// little. So it is weighted by the share of pairs of rows that are in different groups.
fn best_groups(vectors: Matrix, seed: u64) -> Vec<usize> {
    let width = vectors.width().min(TRIAL_WIDTH);
    let values = principal_components(vectors, width, seed);
    let points = Points { values: &values, width };
    let noise = ROUNDING.powi(2) * dot(vectors.values(), vectors.values()) / vectors.rows() as f32;
    let (judged, values) = some_rows(vectors, SILHOUETTE_ROWS, seed);
    let distances = Points { values: &values, width: vectors.width() }.distances();
    let trial = |&count: &usize| {
        let run = |restart: u64| {
            let mut random = fastrand::Rng::with_seed(seed.wrapping_add(restart));
            points.settle(points.seeds(count, noise, &mut random))
        };
        let (groups, _) = (0..RESTARTS).map(run).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let sampled: Vec<usize> = judged.iter().map(|&row| groups[row]).collect();
        let share = |group| {
            sampled.iter().filter(|&&own| own == group).count() as f64 / sampled.len() as f64
        };
        let apart = 1.0 - (0..count).map(|group| share(group).powi(2)).sum::<f64>();
        Some((silhouette(&distances, &sampled)? * apart, groups))
    };
    let counts = COUNTS.par_iter().filter(|&&count| count * count <= vectors.rows());
    let trials: Vec<_> = counts.filter_map(trial).collect();
    let best = trials.iter().fold(0.0, |best, trial| trial.0.max(best));
    let chosen = trials.into_iter().rfind(|trial| trial.0 >= best - TOLERANCE);
    chosen.map_or_else(|| vec![0; vectors.rows()], |trial| trial.1)
}
