//! The paper's faithfulness: close the gates of more and more edges, and watch the vectors move.

use std::borrow::Cow;

use glassgraph_data::{Graphs, Incidence, Inputs, Level};
use glassgraph_nn::{Batch, BatchLimits, Noise, to_vec};
use rayon::prelude::*;
use serde::Serialize;

use super::{length, ranked};
use crate::field::{Field, excerpt, push_piece};
use crate::networks::Encoded;
use crate::{Embedder, Preset};

const STEPS: usize = 30;
/// Small enough that all steps of a batch stay in one core's cache.
const BATCH: BatchLimits = BatchLimits { graphs: 1024, nodes: 1000 };
/// However large they are, so many items are tested.
const FEWEST_ITEMS: usize = 10;
/// If deleting every edge moves an item less, it has no curve.
const LEAST_DISTANCE: f64 = 1e-6;

/// How far vectors move as a rising share of their edges is deleted.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Curve {
    /// The area under `points`: from 0 to about 1, and higher if the edges that matter go first.
    pub area: f64,
    /// The mean distance after 0, 1, …, 30 thirtieths, each item's divided by its last.
    pub points: Vec<f64>,
}

/// The curves of one order of deletion. They are undefined if no item's edges affect it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DeletionCurves {
    /// Of the mean distance of a graph's nodes, as in the paper's tables; on a network, of the node.
    pub nodes: Option<Curve>,
    /// Of the distance of the graph's vector, as in the paper's text; on a network, the same.
    pub pooled: Option<Curve>,
}

/// Some graphs, or some nodes' receptive fields, from which edges are to be deleted.
#[derive(Debug)]
pub struct Deletion<'a> {
    model: &'a Embedder,
    /// As the model reads them.
    inputs: Cow<'a, Inputs<'a>>,
    /// A graph per item. On a network, its first node is the item.
    pieces: Graphs,
    /// The number in `inputs` of each of their nodes, and of each of their edges.
    nodes: Vec<usize>,
    edges: Vec<usize>,
    noise: Noise,
}

impl<'a> Deletion<'a> {
    /// Takes `items` in random order until they have `most_edges` between them; a tenth as many
    /// in a collection under the default recipe, whose passes cost that much more.
    pub fn new(
        model: &'a Embedder,
        inputs: &'a Inputs,
        items: &[usize],
        most_edges: usize,
        seed: u64,
    ) -> Self {
        let (all, noise) = (inputs.graphs, Noise::new(seed));
        let is_costly = (model.settings().preset, model.level()) == (Preset::Default, Level::Graph);
        let most_edges = if is_costly { most_edges / 10 } else { most_edges };
        let links = (model.level() == Level::Node).then(|| Incidence::new(all));
        let (mut pieces, mut nodes, mut edges) =
            (Graphs::new(all.is_directed()), Vec::new(), Vec::new());
        for item in noise.permutation(items.len()).into_iter().map(|at| items[at]) {
            if edges.len() >= most_edges && pieces.len() >= FEWEST_ITEMS {
                break;
            }
            let (own_nodes, own_edges) = match &links {
                Some(links) => {
                    let field = Field::new(links, item, model.reach());
                    (field.nodes, field.edges)
                }
                None => (all.node_range(item).collect(), all.edge_range(item).collect()),
            };
            push_piece(&mut pieces, all, &own_nodes, &own_edges);
            nodes.extend(own_nodes);
            edges.extend(own_edges);
        }
        Self { model, inputs: model.read(inputs), pieces, nodes, edges, noise }
    }

    /// The number of items that were taken.
    pub fn items(&self) -> usize {
        self.pieces.len()
    }

    /// The curves for each of `rankings`, whose highest edges go first. Edges that are left keep
    /// their `scores` as gates. All have a value for every edge of the inputs.
    pub fn curves(&self, scores: &[f32], rankings: &[&[f32]]) -> Vec<DeletionCurves> {
        let batches = BATCH.cut(&self.pieces, 0..self.pieces.len());
        let found: Vec<_> =
            batches.par_iter().map(|pieces| self.distances(pieces, scores, rankings)).collect();
        let curves = |ranking: usize| {
            let items = || found.iter().flat_map(|batch| &batch[ranking]);
            let [nodes, pooled] =
                [0, 1].map(|kind| curve(items().map(|steps| steps.map(|step| step[kind]))));
            DeletionCurves { nodes, pooled }
        };
        (0..rankings.len()).map(curves).collect()
    }

    /// For each ranking, each of these consecutive `pieces` and each step, both distances.
    fn distances(
        &self,
        pieces: &[usize],
        scores: &[f32],
        rankings: &[&[f32]],
    ) -> Vec<Vec<[[f64; 2]; STEPS + 1]>> {
        let (all, mut graphs) = (&self.pieces, Graphs::new(self.pieces.is_directed()));
        pieces.iter().for_each(|&at| graphs.push(all.node_range(at).len(), all.local_edges(at)));
        let nodes = &self.nodes[all.node_range(pieces[0]).start..][..graphs.node_count()];
        let edges = &self.edges[all.edge_range(pieces[0]).start..][..graphs.edges().len()];
        if edges.is_empty() {
            return vec![Vec::new(); rankings.len()];
        }
        let own = |values: &[f32]| edges.iter().map(|&edge| values[edge]).collect::<Vec<_>>();
        let inputs = excerpt(&graphs, &self.inputs, nodes, edges);
        let every: Vec<usize> = (0..graphs.len()).collect();
        let batch = Batch::new(&inputs, &every, &self.model.device.tensors());
        let prepared = self.model.prepare(&batch);
        // The rows of the nodes, and of the items.
        let rows = |gates: &[f32]| match self.model.level() {
            Level::Node => {
                let firsts = prepared.firsts(prepared.gates(gates));
                [firsts.clone(), firsts]
            }
            Level::Graph => {
                let Encoded { mut layers, items } = prepared.encode(Some(gates));
                [layers.pop().expect("an encoder has layers"), items]
            }
        };
        let intact = rows(&own(scores)).map(|rows| (rows.dims()[1], to_vec(rows)));
        let measure = |gates: &[f32]| -> Vec<[f64; 2]> {
            let moved = rows(gates).map(to_vec);
            let distance = |kind: usize, row: usize| {
                let (width, before) = &intact[kind];
                let [a, b] = [before, &moved[kind]].map(|rows| &rows[row * width..][..*width]);
                length(a.iter().zip(b).map(|(a, b)| a - b))
            };
            let both = |&piece: &usize| {
                let is_graph = self.model.level() == Level::Graph;
                let nodes = if is_graph { graphs.node_range(piece) } else { piece..piece + 1 };
                let total: f64 = nodes.clone().map(|node| distance(0, node)).sum();
                [total / nodes.len().max(1) as f64, distance(1, piece)]
            };
            every.iter().map(both).collect()
        };
        let bare = measure(&vec![0.0; edges.len()]);
        let walk = |ranking: &&[f32]| {
            let order = |&piece: &usize| {
                ranked(graphs.edge_range(piece), |at| edges[at], ranking, self.noise)
            };
            let (orders, mut gates): (Vec<_>, _) = (every.iter().map(order).collect(), own(scores));
            let mut steps: Vec<_> = bare.iter().map(|&last| [last; STEPS + 1]).collect();
            steps.iter_mut().for_each(|own| own[0] = [0.0; 2]);
            for step in 1..STEPS {
                for order in &orders {
                    let gone = |step: usize| (order.len() * step).div_ceil(STEPS);
                    order[gone(step - 1)..gone(step)].iter().for_each(|&edge| gates[edge] = 0.0);
                }
                steps.iter_mut().zip(measure(&gates)).for_each(|(own, found)| own[step] = found);
            }
            steps
        };
        rankings.iter().map(walk).collect()
    }
}

pub(super) fn curve(items: impl Iterator<Item = [f64; STEPS + 1]>) -> Option<Curve> {
    let (mut points, mut count) = (vec![0.0; STEPS + 1], 0.0);
    for own in items.filter(|own| own[STEPS] > LEAST_DISTANCE) {
        points.iter_mut().zip(own).for_each(|(sum, distance)| *sum += distance / own[STEPS]);
        count += 1.0;
    }
    points.iter_mut().for_each(|sum| *sum /= count);
    let area = points.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0).sum::<f64>() / STEPS as f64;
    (count > 0.0).then_some(Curve { area, points })
}
