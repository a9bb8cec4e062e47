//! What the default recipe knows of a node before any message: its features, its place, and what
//! its links are like.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use glassgraph_data::{Encoding, Features, Incidence, Inputs, SparseRows};
use glassgraph_nn::{Init, to_vec};

use super::fitted;
use super::rings::{LENGTHS, rings};
use super::scaling::{Content, Scaling};

/// Outgoing and incoming links, their weights, and the rings.
const PLACE: usize = 4 + LENGTHS;
/// The deviation of each column of the place, and the length of the links' features, beside about
/// 1 for the length of a node's own.
const PLACE_WEIGHT: f32 = 0.3;
const LINKS_WEIGHT: f32 = 0.5;
/// Added to the deviation of a place's column, so that one which barely varies stays small.
const LEAST_DEVIATION: f64 = 0.1;

#[derive(Module, Debug)]
pub(super) struct Profile {
    features: Scaling,
    links: Option<Scaling>,
    /// Rows of each column's centre and scale.
    place: Param<Tensor<2>>,
}

/// The parts of a profile that follow from the edges, before scaling.
pub(super) struct Surroundings {
    place: Vec<[f32; PLACE]>,
    /// The mean features of each node's edges; if directed, of the outgoing and then the incoming.
    links: Option<Features>,
}

impl Profile {
    pub(super) fn new(encoding: &Encoding, init: &mut Init) -> Self {
        Self {
            features: Scaling::new(encoding.node_width(), init),
            links: (link_width(encoding) > 0).then(|| Scaling::new(link_width(encoding), init)),
            place: init.parameter([2, PLACE], std::iter::repeat(0.0)),
        }
    }

    pub(super) fn width(encoding: &Encoding) -> usize {
        encoding.node_width() + link_width(encoding) + PLACE
    }

    /// From these `nodes`. It comes with the surroundings that it was fitted to.
    pub(super) fn fit(
        inputs: &Inputs,
        nodes: &[usize],
        [own, rings]: [bool; 2],
        weight: impl Fn(usize) -> f32,
    ) -> (Self, Surroundings) {
        let features = Scaling::fit(&inputs.nodes, if own { nodes } else { &[] }, weight);
        // Shared triangles give a link away, and would leave the critic no reason to read the words.
        let weight = if features.content() == Content::Words { 0.0 } else { PLACE_WEIGHT };
        let around = Surroundings::new(inputs, rings && weight > 0.0);
        let column = |at: usize| {
            let values = || nodes.iter().map(|&node| f64::from(around.place[node][at]));
            let count = nodes.len().max(1) as f64;
            let mean = values().sum::<f64>() / count;
            let variance = values().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
            let scale =
                if variance > 0.0 { 1.0 / (variance.sqrt() + LEAST_DEVIATION) } else { 0.0 };
            (mean as f32, weight * scale as f32)
        };
        let (centres, scales): (Vec<_>, Vec<_>) = (0..PLACE).map(column).unzip();
        let links = around.links.as_ref().map(|links| Scaling::fit(links, nodes, |_| 1.0));
        let place = fitted([centres, scales].concat(), [2, PLACE]);
        (Self { features, links, place }, around)
    }

    /// What the nodes' own features are like.
    pub(super) fn content(&self) -> Content {
        self.features.content()
    }

    /// A row per node.
    pub(super) fn rows(&self, inputs: &Inputs, around: &Surroundings) -> Features {
        let (features, place) = (self.features.scaler(), to_vec(self.place.val()));
        let links = self.links.as_ref().map(Scaling::scaler).zip(around.links.as_ref());
        let own = inputs.nodes.width();
        let first = own + links.as_ref().map_or(0, |links| links.1.width());
        let (mut rows, mut row) = (SparseRows::new(first + PLACE), Vec::new());

        for (node, values) in around.place.iter().enumerate() {
            features.extend(&mut row, &inputs.nodes, node, (0, 1.0));
            if let Some((scaler, links)) = &links {
                scaler.extend(&mut row, links, node, (own as u32, LINKS_WEIGHT));
            }
            let scaled = |at: usize| (values[at] - place[at]) * place[PLACE + at];
            rows.push_row(
                row.drain(..).chain((0..PLACE).map(|at| ((first + at) as u32, scaled(at)))),
            );
        }
        Features::Sparse(rows)
    }

    /// For each node, the share of the `ends` of edges whose nodes have just its words.
    pub(super) fn commonness(&self, inputs: &Inputs, ends: impl Iterator<Item = u32>) -> Vec<f32> {
        let scaler = self.features.scaler();
        let kind = |node| {
            let mut hasher = DefaultHasher::new();
            scaler.words(&inputs.nodes, node).for_each(|word| word.0.hash(&mut hasher));
            hasher.finish()
        };
        // Every bag is one of a kind.
        let kinds =
            (0..inputs.graphs.node_count()).map(|node| if scaler.is_bag { 0 } else { kind(node) });
        let (kinds, mut counts) = (kinds.collect::<Vec<u64>>(), HashMap::<u64, u64>::new());
        ends.for_each(|node| *counts.entry(kinds[node as usize]).or_default() += 1);
        let total = counts.values().sum::<u64>().max(1) as f32;
        kinds
            .iter()
            .map(|kind| counts.get(kind).map_or(0.0, |&count| count as f32 / total))
            .collect()
    }
}

fn link_width(encoding: &Encoding) -> usize {
    encoding.edge_width() * if encoding.is_directed() { 2 } else { 1 }
}

impl Surroundings {
    pub(super) fn new(inputs: &Inputs, with_rings: bool) -> Self {
        let graphs = inputs.graphs;
        let (all, nodes) = (Incidence::new(graphs), graphs.node_count());
        let rings = if with_rings { rings(&all, nodes) } else { vec![[0; LENGTHS]; nodes] };
        // Each of a node's edges, with 1 if it is directed and comes from elsewhere.
        let edges = |node: usize| {
            all.of(node).iter().map(move |&[_, edge]| {
                let arrives = graphs.edges()[edge as usize][0] as usize != node;
                (edge as usize, usize::from(graphs.is_directed() && arrives))
            })
        };
        let place = |node: usize| {
            let mut sums = [0.0_f64; PLACE];
            for (edge, way) in edges(node) {
                sums[way] += 1.0;
                sums[2 + way] += inputs.weights.as_ref().map_or(0.0, |all| all[edge].into());
            }
            sums[4..].copy_from_slice(&rings[node].map(f64::from));
            sums.map(|sum| if sum == 0.0 { 0.0 } else { (1.0 + sum).log2() as f32 })
        };
        let links = inputs.edges.as_ref().map(|features| {
            let width = features.width();
            let mut rows = SparseRows::new(width * if graphs.is_directed() { 2 } else { 1 });
            let mut entries = Vec::new();
            for node in 0..nodes {
                let mut counts = [0.0; 2];
                for (edge, way) in edges(node) {
                    counts[way] += 1.0;
                    entries.extend(
                        features.row(edge).map(|own| (own.0 + (way * width) as u32, own.1)),
                    );
                }
                rows.push_sums(&mut entries, |column| {
                    counts[usize::from(column as usize >= width)]
                });
            }
            Features::Sparse(rows)
        });
        Self { place: (0..nodes).map(place).collect(), links }
    }
}
