use std::iter::repeat_n;
use std::ops::Range;

/// The topology of one network or of a collection, with nodes and edges numbered across the whole.
///
/// An undirected edge is stored once. Self-loops and parallel edges are edges like any other.
#[derive(Clone, Debug, PartialEq)]
pub struct Graphs {
    node_offsets: Vec<usize>,
    edge_offsets: Vec<usize>,
    edges: Vec<[u32; 2]>,
    directed: bool,
}

impl Graphs {
    /// No graphs yet; add them with [`Graphs::push`].
    pub fn new(directed: bool) -> Self {
        Self { node_offsets: vec![0], edge_offsets: vec![0], edges: Vec::new(), directed }
    }

    /// A single network that takes over `edges`.
    ///
    /// # Panics
    /// If an edge names a node that is not there. Readers check this first.
    pub fn single(nodes: usize, edges: Vec<[u32; 2]>, directed: bool) -> Self {
        assert!(edges.as_flattened().iter().all(|&node| (node as usize) < nodes));
        Self { node_offsets: vec![0, nodes], edge_offsets: vec![0, edges.len()], edges, directed }
    }

    /// Adds a graph whose `edges` number its own nodes from 0.
    ///
    /// # Panics
    /// If an edge names a node that is not there, or nodes no longer fit 32 bits.
    pub fn push(&mut self, nodes: usize, edges: impl IntoIterator<Item = [u32; 2]>) {
        let first = self.node_count();
        assert!(u32::try_from(first + nodes).is_ok());
        self.edges.extend(edges.into_iter().map(|ends| {
            assert!(ends.iter().all(|&node| (node as usize) < nodes));
            ends.map(|node| node + first as u32)
        }));
        self.node_offsets.push(first + nodes);
        self.edge_offsets.push(self.edges.len());
    }

    /// The number of graphs.
    pub fn len(&self) -> usize {
        self.node_offsets.len() - 1
    }

    /// Whether there are no graphs.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of nodes in all graphs.
    pub fn node_count(&self) -> usize {
        self.node_offsets[self.len()]
    }

    /// Every edge as `[source, target]`, graph after graph.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// Whether an edge runs only from its source to its target.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// The numbers of one graph's nodes.
    pub fn node_range(&self, graph: usize) -> Range<usize> {
        self.node_offsets[graph]..self.node_offsets[graph + 1]
    }

    /// The positions of one graph's edges in [`Graphs::edges`].
    pub fn edge_range(&self, graph: usize) -> Range<usize> {
        self.edge_offsets[graph]..self.edge_offsets[graph + 1]
    }

    /// The graph that each node is in.
    pub fn graph_of_each_node(&self) -> Vec<u32> {
        owners(&self.node_offsets)
    }

    /// The graph that each edge is in.
    pub fn graph_of_each_edge(&self) -> Vec<u32> {
        owners(&self.edge_offsets)
    }

    /// One graph's edges, with its nodes numbered from 0.
    pub fn local_edges(&self, graph: usize) -> impl ExactSizeIterator<Item = [u32; 2]> + Clone {
        let first = self.node_offsets[graph] as u32;
        self.edges[self.edge_range(graph)].iter().map(move |ends| ends.map(|node| node - first))
    }
}

fn owners(offsets: &[usize]) -> Vec<u32> {
    offsets
        .windows(2)
        .zip(0..)
        .flat_map(|(ends, graph)| repeat_n(graph, ends[1] - ends[0]))
        .collect()
}
