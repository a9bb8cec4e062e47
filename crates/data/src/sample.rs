//! A sample of molecules that does not depend on their order, their spelling or their ids.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::canonical::mix;
use crate::{Column, Dataset, Values};

/// Molecules count as one if their atoms' surroundings are the same up to so many bonds away.
const ROUNDS: usize = 12;

impl Dataset {
    /// Up to `size` different molecules, drawn uniformly: the first place of each, rising.
    pub fn sample(&self, size: usize, seed: u64) -> Vec<usize> {
        let mut lowest = Lowest::new(size);
        for (at, key) in self.sample_keys(seed).into_iter().enumerate() {
            lowest.offer(key, || at);
        }
        let mut places = lowest.into_values();
        places.sort_unstable();
        places
    }

    /// A hash of each molecule. A sample has those with the lowest.
    pub(crate) fn sample_keys(&self, seed: u64) -> Vec<u64> {
        let (atom, bond) = (row_hasher(&self.node_columns), row_hasher(&self.edge_columns));
        let key = |graph: usize| {
            let mut colours = Vec::from_iter(self.graphs.node_range(graph).map(&atom));
            let bonds =
                self.graphs.local_edges(graph).zip(self.graphs.edge_range(graph).map(&bond));
            let (bonds, mut sums) = (Vec::from_iter(bonds), vec![0_u64; colours.len()]);
            for _ in 0..ROUNDS {
                for &(ends, kind) in &bonds {
                    let [a, b] = ends.map(|end| end as usize);
                    sums[a] = sums[a].wrapping_add(mix(colours[b], kind));
                    sums[b] = sums[b].wrapping_add(mix(colours[a], kind));
                }
                for (colour, sum) in colours.iter_mut().zip(&mut sums) {
                    *colour = mix(*colour, std::mem::take(sum));
                }
            }
            mix(colours.into_iter().fold(0, u64::wrapping_add), seed)
        };
        (0..self.graphs.len()).into_par_iter().map(key).collect()
    }
}

/// Hashes a row's categories by their names, which are the same in any dataset.
fn row_hasher(columns: &[Column]) -> impl Fn(usize) -> u64 + Sync {
    let hash = |name: &String| name.bytes().fold(0, |hash, byte| mix(hash, byte.into()));
    let mut all = Vec::new();
    for column in columns {
        if let Values::Categories(categories) = &column.values {
            all.push((categories, Vec::from_iter(categories.names.iter().map(hash))));
        }
    }
    move |row| {
        all.iter().fold(0, |hash, (own, names)| mix(hash, own.get(row).map_or(0, |at| names[at])))
    }
}

/// The first value to be offered under each of the lowest keys.
pub(crate) struct Lowest<T> {
    size: usize,
    kept: BTreeMap<u64, T>,
}

impl<T> Lowest<T> {
    pub(crate) fn new(size: usize) -> Self {
        Self { size, kept: BTreeMap::new() }
    }

    pub(crate) fn offer(&mut self, key: u64, value: impl FnOnce() -> T) {
        let is_low = self.kept.last_key_value().is_some_and(|(&highest, _)| key < highest);
        if is_low || self.kept.len() < self.size {
            self.kept.entry(key).or_insert_with(value);
            if self.kept.len() > self.size {
                self.kept.pop_last();
            }
        }
    }

    pub(crate) fn into_values(self) -> Vec<T> {
        self.kept.into_values().collect()
    }
}
