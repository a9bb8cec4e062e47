//! The part of a network that can reach one node.

use std::collections::{HashMap, HashSet};

use glassgraph_data::{Graphs, Incidence, Inputs};

/// A node's receptive field in an encoder of some depth.
pub(crate) struct Field {
    /// The nodes within that many hops, nearest first.
    pub(crate) nodes: Vec<usize>,
    /// How far each of them is from the first.
    pub(crate) hops: Vec<usize>,
    /// The edges that can carry a message to the first, rising.
    pub(crate) edges: Vec<usize>,
}

impl Field {
    pub(crate) fn new(links: &Incidence, centre: usize, depth: usize) -> Self {
        let (mut nodes, mut hops, mut edges, mut done) = (vec![centre], vec![0], Vec::new(), 0);
        let mut seen = HashSet::from([centre]);
        for hop in 1..=depth {
            for at in std::mem::replace(&mut done, nodes.len())..nodes.len() {
                for [other, edge] in
                    links.of(nodes[at]).iter().map(|link| link.map(|at| at as usize))
                {
                    edges.push(edge);
                    nodes.extend(seen.insert(other).then_some(other));
                }
            }
            hops.resize(nodes.len(), hop);
        }
        edges.sort_unstable();
        edges.dedup();
        Self { nodes, hops, edges }
    }
}

/// Adds to `pieces` the graph that these nodes and edges of `all` make.
pub(crate) fn push_piece(pieces: &mut Graphs, all: &Graphs, nodes: &[usize], edges: &[usize]) {
    let places: HashMap<usize, u32> = nodes.iter().copied().zip(0..).collect();
    let ends = |&edge: &usize| all.edges()[edge].map(|node| places[&(node as usize)]);
    pieces.push(nodes.len(), edges.iter().map(ends));
}

/// `pieces`, with the features and weights of the nodes and edges of `all` that they are made of.
pub(crate) fn excerpt<'a>(
    pieces: &'a Graphs,
    all: &Inputs,
    nodes: &[usize],
    edges: &[usize],
) -> Inputs<'a> {
    Inputs {
        graphs: pieces,
        nodes: all.nodes.select(nodes),
        edges: all.edges.as_ref().map(|features| features.select(edges)),
        weights: all.weights.as_ref().map(|all| edges.iter().map(|&edge| all[edge]).collect()),
        unseen: Vec::new(),
    }
}
