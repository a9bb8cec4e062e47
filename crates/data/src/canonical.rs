//! One order for graphs, nodes and edges, whatever order they were listed in.
//!
//! Training draws its noise by position. On this order, the same graphs train the same model from
//! any format, order of rows or numbering of atoms.

use rayon::prelude::*;

use crate::{Features, Graphs, Inputs, Level};

/// The visits to nodes and edges that one graph may cost, and the range of rounds that this allows.
/// Nodes that are still alike after that keep the order of their file.
const BUDGET: usize = 50_000_000;
const ROUNDS: (usize, usize) = (4, 256);

/// An order that follows from the structure and the features alone.
#[derive(Debug)]
pub struct Canonical {
    graphs: Graphs,
    /// The old number of each graph, node and edge.
    old_graphs: Vec<usize>,
    old_nodes: Vec<usize>,
    old_edges: Vec<usize>,
}

impl Canonical {
    /// Finds the order by colour refinement, singling out a node wherever several stay alike.
    pub fn new(inputs: &Inputs) -> Self {
        let all = inputs.graphs;
        let mut ordered: Vec<_> =
            (0..all.len()).into_par_iter().map(|graph| Ordered::new(inputs, graph)).collect();
        ordered.sort_by_key(|ordered| ordered.hash);
        let (mut graphs, mut old_nodes, mut old_edges) =
            (Graphs::new(all.is_directed()), Vec::new(), Vec::new());
        for Ordered { graph, nodes, edges, .. } in &ordered {
            graphs.push(nodes.len(), edges.iter().map(|edge| edge.0));
            old_nodes
                .extend(nodes.iter().map(|&node| all.node_range(*graph).start + node as usize));
            old_edges
                .extend(edges.iter().map(|edge| all.edge_range(*graph).start + edge.1 as usize));
        }
        Self {
            graphs,
            old_graphs: ordered.iter().map(|ordered| ordered.graph).collect(),
            old_nodes,
            old_edges,
        }
    }

    /// The `inputs` that it was made from, in this order.
    pub fn inputs(&self, inputs: &Inputs) -> Inputs<'_> {
        Inputs {
            graphs: &self.graphs,
            nodes: inputs.nodes.select(&self.old_nodes),
            edges: inputs.edges.as_ref().map(|edges| edges.select(&self.old_edges)),
            weights: inputs
                .weights
                .as_ref()
                .map(|all| self.old_edges.iter().map(|&edge| all[edge]).collect()),
            unseen: Vec::new(),
        }
    }

    /// The new number of each graph, or of each node.
    pub fn places(&self, level: Level) -> Vec<usize> {
        let old = if level == Level::Graph { &self.old_graphs } else { &self.old_nodes };
        let mut places = vec![0; old.len()];
        old.iter().enumerate().for_each(|(new, &old)| places[old] = new);
        places
    }
}

/// One graph in order.
struct Ordered {
    graph: usize,
    hash: u64,
    /// The old number of each node, within the graph.
    nodes: Vec<u32>,
    /// The new ends and the old number of each edge.
    edges: Vec<([u32; 2], u32)>,
}

impl Ordered {
    fn new(inputs: &Inputs, graph: usize) -> Self {
        let (all, directed) = (inputs.graphs, inputs.graphs.is_directed());
        let label = |edge: usize| {
            let weight = inputs.weights.as_ref().map_or(0, |weights| weights[edge].to_bits());
            mix(inputs.edges.as_ref().map_or(0, |edges| hash_row(edges, edge)), weight.into())
        };
        let labels: Vec<u64> = all.edge_range(graph).map(label).collect();
        let mut colours: Vec<u64> =
            all.node_range(graph).map(|node| hash_row(&inputs.nodes, node)).collect();
        let (least, most) = ROUNDS;
        let (mut sorted, mut distinct) = (Vec::new(), 0);
        for _ in 0..(BUDGET / (1 + colours.len() + labels.len())).clamp(least, most) {
            let mut next: Vec<u64> = colours.iter().map(|&colour| mix(colour, 0)).collect();
            for ([u, v], &label) in
                all.local_edges(graph).map(|ends| ends.map(|end| end as usize)).zip(&labels)
            {
                next[v] = next[v].wrapping_add(mix(colours[u], label));
                next[u] = next[u].wrapping_add(mix(colours[v], label ^ u64::from(directed)));
            }
            colours = next;
            sorted.clear();
            sorted.extend(colours.iter().copied().zip(0u32..));
            sorted.sort_unstable();
            let Some(tie) = sorted.windows(2).find(|pair| pair[0].0 == pair[1].0) else { break };
            let count = sorted.chunk_by(|a, b| a.0 == b.0).count();
            if std::mem::replace(&mut distinct, count) == count {
                colours[tie[0].1 as usize] ^= 1;
            }
        }

        let mut place = vec![0; sorted.len()];
        sorted.iter().zip(0..).for_each(|(node, new)| place[node.1 as usize] = new);
        let renumber = |ends: [u32; 2]| {
            let [u, v]: [u32; 2] = ends.map(|end| place[end as usize]);
            if directed { [u, v] } else { [u.min(v), u.max(v)] }
        };
        let mut edges: Vec<_> = all.local_edges(graph).map(renumber).zip(0u32..).collect();
        edges.sort_unstable_by_key(|&(ends, edge)| (ends, labels[edge as usize]));
        let hash = sorted.iter().fold(0, |hash, node| mix(hash, node.0));
        Self { graph, hash, nodes: sorted.iter().map(|node| node.1).collect(), edges }
    }
}

fn hash_row(features: &Features, row: usize) -> u64 {
    features.row(row).fold(0, |hash, (column, value)| {
        mix(hash, u64::from(column) << 32 | u64::from(value.to_bits()))
    })
}

/// A hash of two numbers that is the same on every platform and in every version.
pub(crate) fn mix(first: u64, second: u64) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    fold(fold(first ^ 0x243F_6A88_85A3_08D3, 0x9E37_79B9_7F4A_7C15) ^ second, 0xBF58_476D_1CE4_E5B9)
}

#[cfg(test)]
mod tests {
    use super::*;

    type Graph = (Vec<f32>, Vec<([u32; 2], f32)>);

    fn canonical(all: &[Graph], directed: bool) -> (Graphs, Features, Option<Vec<f32>>) {
        let mut graphs = Graphs::new(directed);
        all.iter()
            .for_each(|(nodes, edges)| graphs.push(nodes.len(), edges.iter().map(|edge| edge.0)));
        let nodes = Features::Dense {
            width: 1,
            values: all.iter().flat_map(|graph| graph.0.clone()).collect(),
        };
        let weights = Some(all.iter().flat_map(|graph| &graph.1).map(|edge| edge.1).collect());
        let inputs = Inputs { graphs: &graphs, nodes, edges: None, weights, unseen: Vec::new() };
        let canonical = Canonical::new(&inputs);
        let ordered = canonical.inputs(&inputs);
        for (old, new) in canonical.places(Level::Node).into_iter().enumerate() {
            assert!(inputs.nodes.row(old).eq(ordered.nodes.row(new)));
        }
        (ordered.graphs.clone(), ordered.nodes, ordered.weights)
    }

    #[test]
    fn any_listing_of_the_same_graphs_gets_the_same_order() {
        for seed in 0..40 {
            let (rng, directed) = (&mut fastrand::Rng::with_seed(seed), seed % 2 == 0);
            // Few edges and few kinds of node leave many symmetries, and a ring has nothing else.
            let mut random = |nodes: u32| {
                let edges = (0..nodes)
                    .map(|_| ([rng.u32(..nodes), rng.u32(..nodes)], rng.u8(1..3).into()))
                    .collect();
                ((0..nodes).map(|_| f32::from(rng.u8(..8) == 0)).collect(), edges)
            };
            let mut all: Vec<Graph> = [0, 1, 5, 12, 30].map(&mut random).into();
            all.push((vec![0.0; 9], (0..9).map(|node| ([node, (node + 1) % 9], 1.0)).collect()));
            let expected = canonical(&all, directed);

            rng.shuffle(&mut all);
            for (nodes, edges) in &mut all {
                let mut number: Vec<u32> = (0..nodes.len() as u32).collect();
                rng.shuffle(&mut number);
                nodes
                    .clone()
                    .into_iter()
                    .zip(&number)
                    .for_each(|(value, &new)| nodes[new as usize] = value);
                rng.shuffle(edges);
                for (ends, _) in edges {
                    let [u, v] = ends.map(|end| number[end as usize]);
                    *ends = if directed || rng.bool() { [u, v] } else { [v, u] };
                }
            }
            assert_eq!(canonical(&all, directed), expected, "seed {seed}");
        }
    }
}
