//! The substructures that a model keeps again and again.
//!
//! The top-scored edges are [kept](kept_edges), and cut into small connected pieces. Pieces of one
//! shape, whatever the order of their nodes, are one [`Motif`].

mod enrichment;
mod kinds;
mod pieces;
mod shape;
mod smiles;
mod vocabulary;
mod words;

use glassgraph_data::{Dataset, Level};
use rayon::prelude::*;
use serde::Serialize;

pub use self::enrichment::{Census, Enrichment};
pub use self::pieces::kept_edges;
use self::pieces::{Cutter, known};
pub use self::smiles::molecule_smiles;
pub use self::vocabulary::Vocabulary;
use crate::{Membership, sample};

const EXAMPLES: usize = 5;
/// Motifs are chosen on this many items, and then counted in all.
const MOST_ITEMS: usize = 50_000;

/// The motifs of a dataset.
#[derive(Clone, Debug, PartialEq)]
pub struct Motifs {
    /// Up to 2,000 motifs, first those that cover the most edges. A motif's number is its place here.
    pub list: Vec<Motif>,
    /// The numbers of each item's motifs, rising.
    pub of_item: Vec<Vec<u32>>,
    /// Whether each edge of the dataset is kept.
    pub kept: Vec<bool>,
    /// What it takes to find these motifs in other graphs.
    pub vocabulary: Vocabulary,
}

/// A connected piece of kept edges that recurs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Motif {
    /// For molecules, a SMILES fragment that is also valid SMARTS. Otherwise a few words.
    pub name: String,
    /// Each node's kind: an atom as in SMILES, a category, or empty if nodes have no kinds.
    pub nodes: Vec<String>,
    /// Its edges, as places in `nodes`; from source to target if the data is directed.
    pub edges: Vec<[u32; 2]>,
    /// Each edge's kind: a bond order such as `aromatic`, a category, or empty.
    pub edge_kinds: Vec<String>,
    /// The number of items that have it.
    pub count: usize,
    /// Up to five of them, first those in which it scores highest.
    pub examples: Vec<Example>,
    /// The clusters in which it is commoner than elsewhere, the surest first.
    pub clusters: Vec<Enrichment>,
    /// The same for labels, which play no part in finding it.
    pub labels: Vec<Enrichment>,
}

/// One place where a motif was kept.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Example {
    /// The graph or node.
    pub item: usize,
    /// The motif's edges, as places in the whole dataset's `graphs.edges()`.
    pub edges: Vec<u32>,
    /// Their mean score.
    pub score: f32,
}

impl Motifs {
    /// Finds the motifs, given a score for each edge. Each item's cluster, if `members` is not
    /// empty, and the dataset's labels only describe them.
    ///
    /// # Panics
    /// If there is not one score for each edge.
    pub fn find(dataset: &Dataset, scores: &[f32], members: &[Membership]) -> Self {
        let (scale, kept) = (pieces::scale(scores), kept_edges(&dataset.graphs, scores));
        let cutter = Cutter::new(dataset, &kept);
        let items = Vec::from_iter(0..dataset.item_count());
        let cut = |items: &[usize]| items.par_iter().map(|&item| cutter.pieces(item)).collect();
        let chosen = sample(&items, MOST_ITEMS, 0);
        let mut pieces: Vec<_> = cut(&chosen);
        let (vocabulary, mut list) = Vocabulary::learn(&cutter, &chosen, &pieces, scale);
        let (mut of_item, mut places) = (Vec::new(), vec![Vec::new(); list.len()]);
        let numbers = vocabulary.numbers();
        for block in items.chunks(MOST_ITEMS) {
            if block != chosen {
                pieces = cut(block);
            }
            let found: Vec<_> = pieces.par_drain(..).map(|own| known(own, &numbers)).collect();
            for (&item, found) in block.iter().zip(found) {
                for same in found.chunk_by(|a, b| a.0 == b.0) {
                    let motif = same[0].0 as usize;
                    places[motif].push(cutter.place(item, &same[0].1));
                    for (_, piece) in same {
                        list[motif].offer(item, cutter.original(piece), scores, dataset.level);
                    }
                }
                let mut own: Vec<u32> = found.iter().map(|found| found.0).collect();
                own.dedup();
                of_item.push(own);
            }
        }
        let distinct = |mut places: Vec<u64>| {
            places.sort_unstable();
            places.chunk_by(u64::eq).count()
        };
        let mut census = Census::new(list.len(), dataset.labels.as_ref());
        census.add(&of_item, members);
        census.describe_places(&mut list, &Vec::from_iter(places.into_iter().map(distinct)));
        Self { list, of_item, kept, vocabulary }
    }
}

impl Motif {
    /// Takes an occurrence as an example, if it is among the best and in a place of its own.
    fn offer(&mut self, item: usize, edges: Vec<u32>, scores: &[f32], level: Level) {
        let score =
            edges.iter().map(|&edge| scores[edge as usize]).sum::<f32>() / edges.len() as f32;
        let is_same_place = |other: &Example| {
            other.item == item
                || level == Level::Node && other.edges.iter().any(|edge| edges.contains(edge))
        };
        let at = self.examples.partition_point(|other| other.score >= score);
        if at < EXAMPLES && !self.examples[..at].iter().any(is_same_place) {
            self.examples.retain(|other| !is_same_place(other));
            self.examples.insert(at, Example { item, edges, score });
            self.examples.truncate(EXAMPLES);
        }
    }
}
