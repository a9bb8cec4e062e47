//! Closing gates in the order of their own size makes a gap almost automatic. Here edges are really
//! deleted, and features, scores and vectors are all worked out again from what is left.

use std::ops::Range;

use glassgraph_data::{Dataset, Graphs};
use glassgraph_nn::Noise;
use serde::Serialize;

use super::{length, ranked};
use crate::{Embedder, Embedding, Error, Result};

const RANDOM_DRAWS: u64 = 3;

/// Marks the highest edges of each graph by `ranking`, with ties in random order. `count` says how
/// many of a graph's edges.
pub fn top_edges(
    graphs: &Graphs,
    ranking: &[f32],
    count: impl Fn(Range<usize>) -> usize,
    seed: u64,
) -> Vec<bool> {
    let mut marks = vec![false; ranking.len()];
    for edges in (0..graphs.len()).map(|graph| graphs.edge_range(graph)) {
        let order = ranked(edges.clone(), |edge| edge, ranking, Noise::new(seed));
        order.into_iter().take(count(edges)).for_each(|edge| marks[edge] = true);
    }
    marks
}

impl Embedder {
    /// Embeds `dataset` afresh, with only the edges that are `kept`.
    pub fn embed_kept(&self, dataset: &Dataset, kept: &[bool]) -> Result<Embedding> {
        let damaged = dataset.keep_edges(kept);
        let inputs = self.encoding().apply(&damaged);
        self.embed(&inputs.map_err(|cause| Error::Unsuitable(cause.to_string()))?)
    }
}

/// What deleting the top quarter of a ranking does, against deleting a random quarter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Strict {
    /// The mean distance that a vector moves.
    pub distance: f64,
    /// The same for a random quarter, over three draws.
    pub random_distance: f64,
    /// The first over the second: above 1 if the ranking finds the edges that matter.
    pub ratio: f64,
    /// The share of the items that move further than at random, of those that move at all.
    pub further: f64,
}

/// A model and a dataset, on which rankings of the edges can be tested.
#[derive(Debug)]
pub struct StrictTest<'a> {
    model: &'a Embedder,
    dataset: &'a Dataset,
    items: &'a [usize],
    intact: Embedding,
    /// How far each of the items moves at random.
    random: Vec<f64>,
    seed: u64,
}

impl<'a> StrictTest<'a> {
    /// Edges go from every graph of `dataset`, or from the whole network, and `items` are watched.
    pub fn new(
        model: &'a Embedder,
        dataset: &'a Dataset,
        items: &'a [usize],
        seed: u64,
    ) -> Result<Self> {
        let edges = dataset.graphs.edges().len();
        let intact = model.embed_kept(dataset, &vec![true; edges])?;
        let mut test = Self { model, dataset, items, intact, random: vec![0.0; items.len()], seed };
        for draw in 1..=RANDOM_DRAWS {
            let moved = test.distances(&vec![0.0; edges], seed.wrapping_add(draw))?;
            test.random
                .iter_mut()
                .zip(moved)
                .for_each(|(mean, own)| *mean += own / RANDOM_DRAWS as f64);
        }
        Ok(test)
    }

    /// Deletes the highest quarter by `ranking`, rounded up. `None` if random deletion moves nothing.
    pub fn of(&self, ranking: &[f32]) -> Result<Option<Strict>> {
        let moved = self.distances(ranking, self.seed)?;
        let [distance, random_distance] =
            [&moved, &self.random].map(|all| all.iter().sum::<f64>() / all.len() as f64);
        let pairs = moved.iter().zip(&self.random).filter(|&(own, random)| own + random > 0.0);
        let further = pairs.clone().filter(|(own, random)| own > random).count() as f64
            / pairs.count() as f64;
        let ratio = distance / random_distance;
        Ok(ratio.is_finite().then_some(Strict { distance, random_distance, ratio, further }))
    }

    fn distances(&self, ranking: &[f32], seed: u64) -> Result<Vec<f64>> {
        let gone = top_edges(&self.dataset.graphs, ranking, |edges| edges.len().div_ceil(4), seed);
        let kept: Vec<bool> = gone.into_iter().map(|gone| !gone).collect();
        let Embedding { dim, vectors, .. } = self.model.embed_kept(self.dataset, &kept)?;
        let distance = |item: &usize| {
            let [a, b] = [&vectors, &self.intact.vectors].map(|all| &all[item * dim..][..dim]);
            length(a.iter().zip(b).map(|(a, b)| a - b))
        };
        Ok(self.items.iter().map(distance).collect())
    }
}
