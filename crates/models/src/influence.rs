//! The links and neighbours that made one node's vector.

use std::sync::OnceLock;

use glassgraph_data::{Graphs, Incidence, Inputs, Level};
use glassgraph_nn::{Batch, Noise, column, matrix, to_vec};
use rayon::prelude::*;
use serde::Serialize;

use crate::field::{Field, excerpt, push_piece};
use crate::networks::Prepared;
use crate::{Embedder, Error, Result};

/// Measuring one influence takes a pass over the field. So many edges may be passed over in all,
/// though the leading [`FEWEST_MEASURED`] are measured in a field of any size.
const MOST_WORK: usize = 2_000_000;
const FEWEST_MEASURED: usize = 20;
/// Random directions of the vector, whose gradients give an estimate to within about a fifth.
const DIRECTIONS: u64 = 16;

/// What one node's vector was made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    /// The vector.
    pub vector: Vec<f32>,
    /// How far it moves when every link is closed.
    pub all_links: f64,
    /// The edges of its receptive field, the most influential first, each with its score.
    pub links: Vec<(Influence, f32)>,
    /// The other nodes of the field, likewise. Closing a node closes all its edges.
    pub neighbours: Vec<Influence>,
}

/// How much an edge or a node matters to a vector.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Influence {
    /// Its number in the network.
    #[serde(skip)]
    pub number: usize,
    /// The fewest links that its messages cross to arrive.
    pub hops: usize,
    /// How far the vector moves when it is closed, and every other edge keeps its score.
    pub movement: f64,
    /// Whether it was really closed. In a large field the lesser ones are estimated from gradients.
    pub measured: bool,
}

impl Embedder {
    /// Explains one node of a network, from its neighbourhood alone.
    pub fn explain(&self, inputs: &Inputs, node: usize) -> Result<Explanation> {
        if self.level() != Level::Node || node >= inputs.graphs.node_count() {
            return Err(Error::Unsuitable(format!("node {node} has no vector of its own")));
        }
        // A score rests on the raw pass at both ends, which reaches as far again.
        let inputs = &self.read(inputs);
        let (links, depth) = (Incidence::new(inputs.graphs), self.reach());
        let [field, wider] = [depth, 2 * depth].map(|depth| Field::new(&links, node, depth));
        let [graph, wider_graph] = [&field, &wider].map(|Field { nodes, edges, .. }| {
            let mut graph = Graphs::new(inputs.graphs.is_directed());
            push_piece(&mut graph, inputs.graphs, nodes, edges);
            graph
        });
        let batch = |inputs| Batch::new(&inputs, &[0], &self.device.tensors());
        let around = excerpt(&wider_graph, inputs, &wider.nodes, &wider.edges);
        let around = self.network.scores(&batch(around), Level::Node);
        let around = around.map(to_vec).unwrap_or_default();
        let score = |edge| around[wider.edges.partition_point(|other| other < edge)];
        let scores: Vec<f32> = field.edges.iter().map(score).collect();

        let near = batch(excerpt(&graph, inputs, &field.nodes, &field.edges));
        let trials = Trials::new(self.prepare(&near), &scores);
        let every: Vec<usize> = (0..scores.len()).collect();
        let own = Incidence::new(&graph);
        let edges_of = |node| {
            let mut edges: Vec<usize> = own.of(node).iter().map(|link| link[1] as usize).collect();
            edges.dedup();
            edges
        };

        let link = |(at, movement, measured): (usize, f64, bool)| {
            let [u, v] = graph.edges()[at].map(|end| field.hops[end as usize]);
            (
                Influence { number: field.edges[at], hops: u.min(v) + 1, movement, measured },
                scores[at],
            )
        };
        let neighbour = |(at, movement, measured): (usize, f64, bool)| Influence {
            number: field.nodes[at + 1],
            hops: field.hops[at + 1],
            movement,
            measured,
        };
        let neighbours: Vec<Vec<usize>> = (1..field.nodes.len()).map(edges_of).collect();
        Ok(Explanation {
            all_links: trials.movement(&every),
            links: trials.rank(every.chunks(1).collect()).map(link).collect(),
            neighbours: trials
                .rank(neighbours.iter().map(Vec::as_slice).collect())
                .map(neighbour)
                .collect(),
            vector: trials.vector,
        })
    }
}

/// Passes over a receptive field, whose first node is the one to explain.
struct Trials<'a> {
    prepared: Prepared<'a>,
    scores: &'a [f32],
    vector: Vec<f32>,
    /// For each direction, each edge's score times the vector's gradient; made when first needed.
    slopes: OnceLock<Vec<Vec<f32>>>,
}

impl<'a> Trials<'a> {
    fn new(prepared: Prepared<'a>, scores: &'a [f32]) -> Self {
        let vector = to_vec(prepared.firsts(prepared.gates(scores)));
        Self { prepared, scores, vector, slopes: OnceLock::new() }
    }

    fn movement(&self, closed: &[usize]) -> f64 {
        let mut gates = self.scores.to_vec();
        closed.iter().for_each(|&edge| gates[edge] = 0.0);
        let moved = to_vec(self.prepared.firsts(self.prepared.gates(&gates)));
        moved.iter().zip(&self.vector).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>().sqrt()
    }

    /// [`Trials::movement`] to first order: a length is the root mean square of its projections.
    fn estimate(&self, closed: &[usize]) -> f64 {
        let slopes = self.slopes.get_or_init(|| (0..DIRECTIONS).map(|at| self.slope(at)).collect());
        let along =
            |slope: &Vec<f32>| closed.iter().map(|&edge| f64::from(slope[edge])).sum::<f64>();
        (slopes.iter().map(|slope| along(slope).powi(2)).sum::<f64>() / DIRECTIONS as f64).sqrt()
    }

    fn slope(&self, direction: u64) -> Vec<f32> {
        let (device, dim) = (self.prepared.device().clone().autodiff(), self.vector.len());
        let direction =
            matrix(Noise::new(direction).normal().take(dim).collect(), [1, dim], &device);
        let gates = column(self.scores.into(), &device).require_grad();
        let projection = (self.prepared.firsts(Some(gates.clone())) * direction).sum();
        let gradient = gates.grad(&projection.backward()).expect("the vector depends on the gates");
        to_vec(gradient * gates.without_autodiff())
    }

    /// Each group of edges as its place, its movement and whether that was measured; greatest first.
    fn rank(&self, groups: Vec<&[usize]>) -> impl Iterator<Item = (usize, f64, bool)> + use<> {
        let affordable = (MOST_WORK / self.scores.len().max(1)).max(FEWEST_MEASURED);
        let guess = |group| if groups.len() > affordable { self.estimate(group) } else { 0.0 };
        let mut ranked: Vec<_> =
            (0..groups.len()).map(|at| (at, guess(groups[at]), false)).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.par_iter_mut().take(affordable).for_each(|entry| {
            *entry = (entry.0, self.movement(groups[entry.0]), true);
        });
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter()
    }
}
