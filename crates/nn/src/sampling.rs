//! Neighbour sampling (Hamilton et al. 2017), at a cost that no degree affects.

use std::sync::Arc;

use crate::{Adjacency, Link, Noise};

/// Further neighbours barely steady a sum.
const MOST_NEIGHBOURS: f64 = 25.0;

/// The neighbours to draw for each node, so that `roots` grow to about so many `nodes` in `hops`.
pub fn fan_out(roots: usize, nodes: usize, hops: usize) -> usize {
    let growth = (nodes as f64 / roots as f64).powf(1.0 / hops.max(1) as f64);
    growth.clamp(1.0, MOST_NEIGHBOURS).round() as usize
}

/// `most` distinct numbers below `count`, or all of them. Each is as likely as any other: the
/// numbers are cut into equal runs from a random start, and one is drawn from each run.
pub fn draw(count: usize, most: usize, noise: Noise) -> impl ExactSizeIterator<Item = usize> {
    let start = (count > most).then(|| noise.below(count));
    (0..count.min(most)).map(move |run| {
        let Some(start) = start else { return run };
        let [first, end] = [run, run + 1].map(|run| run * count / most);
        (start + first + noise.branch(run as u64).below(end - first)) % count
    })
}

/// Replaces each of `numbers` by its place among the distinct ones, and returns those, rising.
pub fn renumber(numbers: &mut [u32]) -> Vec<u32> {
    let entry = |(&number, at): (&u32, u64)| u64::from(number) << 32 | at;
    let (mut sorted, mut distinct) = (Vec::from_iter(numbers.iter().zip(0..).map(entry)), vec![]);
    sorted.sort_unstable();
    for same in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
        same.iter().for_each(|&entry| numbers[entry as u32 as usize] = distinct.len() as u32);
        distinct.push((same[0] >> 32) as u32);
    }
    distinct
}

impl Adjacency {
    /// The map to these of its targets alone. Links lose their gates and kinds.
    #[must_use]
    pub fn select(&self, targets: &[u32]) -> Self {
        let all = self.by_target();
        let own = |(place, &target): (u32, &u32)| {
            let link =
                move |at| Link { weight: all.weights[at], ..Link::new(all.far()[at], place) };
            all.range(target as usize).map(link)
        };
        Self::new(self.sources(), targets.len(), &Vec::from_iter((0..).zip(targets).flat_map(own)))
    }
}

/// Draws links in proportion to their weights, which must not be negative. A sampled sum is then
/// right on average, and exact if its rows are alike.
#[derive(Debug)]
pub struct LinkSampler {
    adjacency: Arc<Adjacency>,
    /// The running sum of the weights of each target's links.
    sums: Vec<f32>,
    roles: u32,
    kept: usize,
}

/// Some links to some rows.
#[derive(Debug)]
pub struct SampledLinks {
    /// A link's target is its place among those rows. It has no gate or kind.
    pub links: Vec<Link>,
    /// How many times as much of its rows' noise a sampled sum has as a whole one, on average.
    pub noisiness: f32,
}

impl LinkSampler {
    /// The last `kept` links to each row are in every sample. Of the others, those whose source
    /// is a multiple of `roles` must come first: they are drawn apart from the rest, so that both
    /// ways along directed edges keep their own total weight.
    pub fn new(adjacency: Arc<Adjacency>, roles: u32, kept: usize) -> Self {
        let all = adjacency.by_target();
        let of_target = |target| {
            all.weights[all.range(target)].iter().scan(0.0, |sum, &weight| {
                *sum += f64::from(weight);
                Some(*sum as f32)
            })
        };
        Self {
            sums: (0..adjacency.targets()).flat_map(of_target).collect(),
            adjacency,
            roles,
            kept,
        }
    }

    /// Up to `most` links of each way to each of `targets`, besides those that are kept.
    pub fn sample(&self, targets: &[u32], most: usize, noise: Noise) -> SampledLinks {
        // Finding all the places first lets the loads that follow wait for memory together.
        let (all, mut places) = (self.adjacency.by_target(), Vec::new());
        let ranges = Vec::from_iter(targets.iter().map(|&target| all.range(target as usize)));
        let (mut draws, mut variances) = (noise.uniform(), [f32::MIN_POSITIVE; 2]);
        for (target, range) in (0..).zip(ranges) {
            let (start, end) = (range.start, range.end - self.kept);
            let turn = start + all.far()[start..end].partition_point(|far| far % self.roles == 0);
            for way in [start..turn, turn..end].into_iter().filter(|way| !way.is_empty()) {
                variances[0] += 1.0 / way.len().min(most) as f32;
                variances[1] += 1.0 / way.len() as f32;
                if way.len() <= most {
                    places.extend(way.map(|at| (at, target, None)));
                    continue;
                }
                // One link from each of `most` equal shares of the weight.
                let before = if way.start > start { self.sums[way.start - 1] } else { 0.0 };
                let share = (self.sums[way.end - 1] - before) / most as f32;
                for (part, draw) in (0..most).zip(&mut draws) {
                    let point = before + (part as f32 + draw) * share;
                    let at = self.sums[way.start..way.end - 1].partition_point(|&sum| sum <= point);
                    places.push((way.start + at, target, Some(share)));
                }
            }
            places.extend((end..range.end).map(|at| (at, target, None)));
        }
        let link = |(at, target, share): (usize, u32, Option<f32>)| Link {
            weight: share.unwrap_or_else(|| all.weights[at]),
            ..Link::new(all.far()[at], target)
        };
        let links = places.into_iter().map(link).collect();
        SampledLinks { links, noisiness: variances[0] / variances[1] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drawn_numbers_are_distinct_and_equally_likely() {
        let mut counts = [0; 7];
        for seed in 0..21_000 {
            let mut drawn = Vec::from_iter(draw(7, 3, Noise::new(seed)).map(|at| at as u32));
            drawn.iter().for_each(|&at| counts[at as usize] += 1);
            assert_eq!(renumber(&mut drawn).len(), 3);
        }
        assert!(counts.iter().all(|count| (8700..9300).contains(count)), "{counts:?}");
    }

    #[test]
    fn sampled_links_keep_their_total_weight_and_are_right_on_average() {
        let link = |source| Link { weight: source as f32, ..Link::new(source, 1) };
        let all = Arc::new(Adjacency::new(8, 2, &Vec::from_iter((0..8).map(link))));
        assert!(all.select(&[0, 1]).links().eq(all.links()));
        let (sampler, mut means) = (LinkSampler::new(all, 1, 1), [0.0; 8]);
        for seed in 0..20_000 {
            let SampledLinks { links, noisiness } = sampler.sample(&[1], 3, Noise::new(seed));
            assert_eq!(Vec::from_iter(links.iter().map(|link| link.weight)), [7.0; 4]);
            assert!(links[3].source == 7 && (noisiness - 7.0 / 3.0).abs() < 1e-5);
            links.iter().for_each(|link| means[link.source as usize] += link.weight / 20_000.0);
        }
        assert!((0_u8..).zip(means).all(|(weight, mean)| (mean - f32::from(weight)).abs() < 0.1));
    }

    #[test]
    fn each_way_keeps_its_own_total_weight() {
        let links = [0, 2, 4, 1, 3, 5, 7, 9].map(|source| Link::new(source, 0));
        let sampler = LinkSampler::new(Adjacency::new(10, 1, &links).into(), 2, 0);
        for seed in 0..100 {
            let links = sampler.sample(&[0], 2, Noise::new(seed)).links;
            let found = Vec::from_iter(links.iter().map(|link| (link.source % 2, link.weight)));
            assert_eq!(found, [(0, 1.5), (0, 1.5), (1, 2.5), (1, 2.5)]);
        }
    }
}
