//! Tree-Cycles and Tree-Grid (Ying et al. 2019), in the proportions of Luo et al.'s files.

use std::collections::HashSet;

use fastrand::Rng;

use super::draft::{Draft, Sketch, random_split};
use crate::{Dataset, Level};

/// The published network. Other sizes keep its proportions.
pub(super) struct Recipe {
    pub nodes: usize,
    motifs: u64,
    random_edges: u64,
    motif_nodes: u32,
    motif: &'static [[u32; 2]],
}

pub(super) const CYCLES: Recipe = Recipe {
    nodes: 871,
    motifs: 60,
    random_edges: 41,
    motif_nodes: 6,
    motif: &[[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [0, 5]],
};

#[rustfmt::skip]
pub(super) const GRID: Recipe = Recipe {
    nodes: 1231,
    motifs: 80,
    random_edges: 15,
    motif_nodes: 9,
    motif: &[
        [0, 1], [1, 2], [3, 4], [4, 5], [6, 7], [7, 8],
        [0, 3], [3, 6], [1, 4], [4, 7], [2, 5], [5, 8],
    ],
};

impl Recipe {
    /// A binary tree with motifs hung on it at even steps. Nodes of motifs have class 1.
    pub fn grow(&self, nodes: usize, seed: u64) -> Dataset {
        let mut rng = Rng::with_seed(seed);
        let scaled = |count: u64| (count * nodes as u64 / self.nodes as u64) as u32;
        let motifs = scaled(self.motifs);
        let base = nodes as u32 - motifs * self.motif_nodes;
        let mut sketch = Sketch::tree(base, 2);
        for motif in 0..motifs {
            sketch.attach(self.motif_nodes, self.motif, motif * (base / motifs));
        }

        sketch.edges.sort_unstable();
        let motif_of = |node: u32| node.checked_sub(base).map(|node| node / self.motif_nodes);
        let (planned, mut added) = (sketch.edges.len(), HashSet::new());
        while added.len() < scaled(self.random_edges) as usize {
            let [a, b] = sketch.random_pair(&mut rng);
            let spoils_motif = motif_of(a).is_some() && motif_of(a) == motif_of(b);
            let is_planned = sketch.edges[..planned].binary_search_by_key(&[a, b], |e| e.0).is_ok();
            if !spoils_motif && !is_planned && added.insert([a, b]) {
                sketch.link(a, b);
            }
        }

        let mut draft = Draft::new(false);
        draft.push(sketch);
        let features = draft.constant_features(1.0);
        let classes = (0..nodes).map(|node| usize::from(node >= base as usize));
        draft.finish(Level::Node, features, classes, random_split(nodes, &mut rng))
    }
}
