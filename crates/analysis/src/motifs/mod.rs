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

pub use self::enrichment::Enrichment;
use self::enrichment::{Groups, Holders};
use self::pieces::Cutter;
pub use self::pieces::kept_edges;
pub use self::smiles::molecule_smiles;
pub use self::vocabulary::Vocabulary;
use crate::Membership;

const EXAMPLES: usize = 5;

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
        let (vocabulary, mut list) = Vocabulary::learn(&cutter, scale);
        let (mut of_item, mut places) = (Vec::new(), vec![Vec::new(); list.len()]);
        let (items, numbers) = (Vec::from_iter(0..dataset.item_count()), vocabulary.numbers());
        for block in items.chunks(1 << 14) {
            let found: Vec<_> =
                block.par_iter().map(|&item| cutter.known(item, &numbers)).collect();
            for (&item, found) in block.iter().zip(found) {
                for same in found.chunk_by(|a, b| a.0 == b.0) {
                    let motif = same[0].0 as usize;
                    list[motif].count += 1;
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
        let holders = Holders::new(&of_item, places);
        let clusters = holders.enriched(&Vec::from_iter(Groups::of_clusters(members)));
        let labels = holders.enriched(&Groups::of_labels(dataset.labels.as_ref()));
        for (motif, (clusters, labels)) in list.iter_mut().zip(clusters.into_iter().zip(labels)) {
            (motif.clusters, motif.labels) = (clusters, labels);
        }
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
