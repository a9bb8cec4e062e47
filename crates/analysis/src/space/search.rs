//! Exact nearest neighbours.

use std::collections::BinaryHeap;

use rayon::prelude::*;
use serde::Serialize;

use super::{dot, squared_distance};
use crate::stats::linear::{Factor, product};

/// The queries and rows whose products stay in cache.
const QUERIES: usize = 128;
const ROWS: usize = 512;
/// For fewer queries, a matrix product saves nothing.
const FEW: usize = 4;

/// One of the items nearest to a vector.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Neighbour {
    /// Its row.
    pub item: usize,
    /// The Euclidean distance to it.
    pub distance: f32,
}

/// The `count` rows of `vectors` that are nearest to each of the `queries`, nearest first and then
/// in their own order. Both have rows of `width`. A row that is not finite is never found.
///
/// # Panics
/// If `width` is 0.
pub fn search(vectors: &[f32], queries: &[f32], width: usize, count: usize) -> Vec<Vec<Neighbour>> {
    let rows = vectors.len() / width;
    // The answer is exact, so it does not depend on how the work is cut.
    let spans =
        (4 * rayon::current_num_threads()).div_ceil((queries.len() / width / QUERIES).max(1));
    let span = rows.div_ceil(spans).max(ROWS);
    let answer = |queries: &[f32]| {
        let scan = |(at, part)| scan(part, at * span, queries, width, count);
        let parts: Vec<_> = vectors.par_chunks(span * width).enumerate().map(scan).collect();
        let merge = |query: usize| {
            let mut all: Vec<_> = parts.iter().flat_map(|part| &part[query].found).collect();
            all.sort_unstable();
            let neighbour = |&(bits, item): &(u32, usize)| Neighbour {
                item,
                distance: f32::from_bits(bits).sqrt(),
            };
            all.into_iter().take(count).map(neighbour).collect()
        };
        (0..queries.len() / width).map(merge).collect::<Vec<_>>()
    };
    queries.par_chunks(QUERIES * width).flat_map_iter(answer).collect()
}

/// The nearest rows so far.
#[derive(Clone)]
struct Best {
    /// Squared distances by their bits, which rise with them, and rows.
    found: BinaryHeap<(u32, usize)>,
    /// The squared distance that a later row must be under.
    limit: f32,
}

impl Best {
    fn offer(&mut self, row: usize, squared: f32, count: usize) {
        if squared < self.limit {
            self.found.push((squared.to_bits(), row));
            if self.found.len() > count {
                self.found.pop();
            }
            if self.found.len() == count {
                self.limit = self.found.peek().map_or(0.0, |worst| f32::from_bits(worst.0));
            }
        }
    }
}

fn scan(vectors: &[f32], first: usize, queries: &[f32], width: usize, count: usize) -> Vec<Best> {
    let empty = Best { found: BinaryHeap::new(), limit: f32::INFINITY };
    let mut all = vec![empty; queries.len() / width];
    if all.len() < FEW {
        for (row, vector) in (first..).zip(vectors.chunks_exact(width)) {
            for (best, query) in all.iter_mut().zip(queries.chunks_exact(width)) {
                best.offer(row, squared_distance(query, vector), count);
            }
        }
        return all;
    }
    // |a|² + |b|² − 2ab is quick but cancels. Less its worst rounding, it is a floor under the
    // distance, and only rows whose floor is low enough are measured.
    let shrink = 1.0 - 2.0 * (width + 4) as f32 * f32::EPSILON;
    let squares = |rows: &[f32]| -> Vec<f32> {
        rows.chunks_exact(width).map(|row| shrink * dot(row, row)).collect()
    };
    let query_squares = squares(queries);
    for (start, block) in (first..).step_by(ROWS).zip(vectors.chunks(ROWS * width)) {
        let squares = squares(block);
        let products =
            product(Factor::rows(queries, width), Factor::rows(block, width).transposed());
        for (query, (best, products)) in
            all.iter_mut().zip(products.chunks(squares.len())).enumerate()
        {
            let (vector, own) = (&queries[query * width..][..width], query_squares[query]);
            let groups = squares.chunks(32).zip(products.chunks(32));
            for (offset, (squares, products)) in (0..).step_by(32).zip(groups) {
                let limit = best.limit - own;
                let pairs = squares.iter().zip(products);
                let is_near = pairs.map(|(square, product)| square - 2.0 * product <= limit);
                if best.limit > 0.0 && is_near.clone().fold(false, |any, near| any | near) {
                    for (row, _) in (offset..).zip(is_near).filter(|pair| pair.1) {
                        let squared = squared_distance(vector, &block[row * width..][..width]);
                        best.offer(start + row, squared, count);
                    }
                }
            }
        }
    }
    all
}
