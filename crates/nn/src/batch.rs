use std::collections::HashMap;
use std::sync::Arc;

use burn::tensor::{Device, Int, Tensor};
use glassgraph_data::{Features, Inputs, SparseRows};

use crate::{Adjacency, Aggregate, FeatureRows, Link, Segments, indices};

/// Some graphs as one, with their nodes and edges renumbered in order.
#[derive(Debug)]
pub struct Batch {
    /// Each graph's nodes.
    pub nodes: Segments,
    /// Each graph's edges.
    pub edges: Segments,
    /// Each edge's source and target.
    pub ends: Vec<[u32; 2]>,
    /// Whether the edges are directed.
    pub directed: bool,
    /// A row per node.
    pub features: FeatureRows,
    /// The arcs, with a self term. An edge carries a message each way, under one gate; an
    /// undirected self-loop carries one.
    pub adjacency: Arc<Adjacency>,
    /// The distinct rows of arc features, if there are any: the edge's own, and then, if it is
    /// directed, a flag for each of the two ways along it.
    pub arc_kinds: Option<FeatureRows>,
    /// Sums each graph's nodes.
    pub pooling: Arc<Adjacency>,
    /// If it is a sample of a network, the number that each node has there, rising.
    pub originals: Option<Vec<u32>>,
    /// Where its tensors live.
    pub device: Device,
}

/// The width of [`Batch::arc_kinds`].
pub fn arc_feature_width(edge_features: usize, directed: bool) -> usize {
    edge_features + if directed { 2 } else { 0 }
}

impl Batch {
    /// Gathers these graphs.
    pub fn new(inputs: &Inputs, graphs: &[usize], device: &Device) -> Self {
        let all = inputs.graphs;
        let nodes = Segments::new(graphs.iter().map(|&graph| all.node_range(graph).len()));
        let edges = Segments::new(graphs.iter().map(|&graph| all.edge_range(graph).len()));
        let mut kinds = ArcKinds::new(inputs);
        let (mut ends, mut links) = (Vec::new(), Vec::with_capacity(2 * edges.rows()));
        // For each kind of arc, the last graph that had it, and its first edge there.
        let mut firsts = Vec::new();
        for (position, &graph) in graphs.iter().enumerate() {
            let (first, own) = (nodes.range(position).start as u32, links.len());
            for (edge, local) in all.edge_range(graph).zip(all.local_edges(graph)) {
                let [source, target] = local.map(|node| node + first);
                let weight = inputs.weights.as_ref().map_or(1.0, |weights| weights[edge]);
                let [kind, against] = kinds.of(edge);
                let link = Link { source, target, weight, edge: ends.len() as u32, kind };
                links.push(link);
                if all.is_directed() || source != target {
                    links.push(Link { source: target, target: source, kind: against, ..link });
                }
                firsts.resize(firsts.len().max(against as usize + 1), (usize::MAX, 0));
                for (kind, way) in [(kind, 0), (against, 1)] {
                    if firsts[kind as usize].0 != position {
                        firsts[kind as usize] = (position, 2 * edge + way);
                    }
                }
                ends.push([source, target]);
            }
            // Nodes that look alike then add their messages in the same order, and stay exactly
            // alike. The other graphs have no say in that order.
            links[own..].sort_by_key(|link| (firsts[link.kind as usize].1, link.weight.to_bits()));
        }
        let rows = graphs.iter().flat_map(|&graph| all.node_range(graph));
        Self {
            features: FeatureRows::gather(&inputs.nodes, rows, device),
            adjacency: Arc::new(
                Adjacency::new(nodes.rows(), nodes.rows(), &links).with_self_term(),
            ),
            arc_kinds: kinds.finish(device),
            pooling: Arc::new(Adjacency::pooling(&nodes)),
            directed: all.is_directed(),
            originals: None,
            device: device.clone(),
            nodes,
            edges,
            ends,
        }
    }

    /// The number of each graph's first node.
    pub fn first_nodes(&self) -> Tensor<1, Int> {
        let first = |graph| self.nodes.range(graph).start as u32;
        indices((0..self.nodes.count()).map(first), &self.device)
    }

    /// The rows of these nodes of a network, which must be in the batch.
    pub fn rows_of(&self, nodes: &[usize]) -> Vec<u32> {
        let row = |&node: &usize| match &self.originals {
            Some(originals) => originals.partition_point(|&other| (other as usize) < node) as u32,
            None => node as u32,
        };
        nodes.iter().map(row).collect()
    }

    /// Sums `[nodes, width]` into `[graphs, width]`.
    pub fn pool(&self, h: Tensor<2>) -> Tensor<2> {
        Aggregate::new(&self.pooling, h).apply()
    }
}

/// Numbers the distinct rows of arc features, so that a layer transforms each of them once.
struct ArcKinds<'a> {
    edges: Option<&'a Features>,
    directed: bool,
    known: HashMap<Vec<(u32, u32)>, u32>,
    key: Vec<(u32, u32)>,
    rows: SparseRows,
}

impl<'a> ArcKinds<'a> {
    fn new(inputs: &'a Inputs) -> Self {
        let (edges, directed) = (inputs.edges.as_ref(), inputs.graphs.is_directed());
        let rows = SparseRows::new(arc_feature_width(edges.map_or(0, Features::width), directed));
        Self { edges, directed, known: HashMap::new(), key: Vec::new(), rows }
    }

    /// The kinds of the arcs along and against an edge.
    fn of(&mut self, edge: usize) -> [u32; 2] {
        if self.rows.width() == 0 {
            return [0, 0];
        }
        let entries = || self.edges.into_iter().flat_map(|edges| edges.row(edge));
        self.key.clear();
        self.key.extend(entries().map(|(column, value)| (column, value.to_bits())));
        let kind = self.known.get(&self.key).copied().unwrap_or_else(|| {
            let (kind, width) = (self.rows.rows() as u32, self.rows.width() as u32);
            if self.directed {
                self.rows.push_row(entries().chain([(width - 2, 1.0)]));
                self.rows.push_row(entries().chain([(width - 1, 1.0)]));
            } else {
                self.rows.push_row(entries());
            }
            self.known.insert(self.key.clone(), kind);
            kind
        });
        [kind, kind + u32::from(self.directed)]
    }

    fn finish(self, device: &Device) -> Option<FeatureRows> {
        let count = self.rows.rows();
        (count > 0).then(|| FeatureRows::gather(&Features::Sparse(self.rows), 0..count, device))
    }
}
