//! What the generators share. They draw no `usize`, whose values differ between platforms.

use fastrand::Rng;

use crate::read::benchmarks::parts::{NODE_ATTRIBUTES, categories, matrix_column};
use crate::{Dataset, Features, Graphs, Ids, Labels, Level, Part};

/// One graph in the making.
#[derive(Default)]
pub(super) struct Sketch {
    pub nodes: u32,
    /// Each edge, lower node first, and whether it is a motif's.
    pub edges: Vec<([u32; 2], bool)>,
}

impl Sketch {
    /// Adds an edge that is no part of a motif.
    pub fn link(&mut self, a: u32, b: u32) {
        self.edges.push(([a.min(b), a.max(b)], false));
    }

    /// A full tree of `nodes` nodes, numbered breadth first.
    pub fn tree(nodes: u32, branching: u32) -> Self {
        let edges = (1..nodes).map(|child| ([(child - 1) / branching, child], false)).collect();
        Self { nodes, edges }
    }

    /// Adds a motif of `nodes` new nodes, and joins the first of them to `anchor`.
    pub fn attach(&mut self, nodes: u32, motif: &[[u32; 2]], anchor: u32) {
        let first = self.nodes;
        self.edges.extend(motif.iter().map(|ends| (ends.map(|node| first + node), true)));
        self.link(anchor, first);
        self.nodes += nodes;
    }

    /// Two different nodes, lower first.
    pub fn random_pair(&self, rng: &mut Rng) -> [u32; 2] {
        let a = rng.u32(..self.nodes);
        let b = (a + rng.u32(1..self.nodes)) % self.nodes;
        [a.min(b), a.max(b)]
    }
}

/// A dataset in the making.
pub(super) struct Draft {
    pub graphs: Graphs,
    truth: Vec<bool>,
}

impl Draft {
    pub fn new(directed: bool) -> Self {
        Self { graphs: Graphs::new(directed), truth: Vec::new() }
    }

    /// Edges are sorted as the TU reader sorts them.
    pub fn push(&mut self, mut sketch: Sketch) {
        sketch.edges.sort_unstable();
        self.graphs.push(sketch.nodes as usize, sketch.edges.iter().map(|edge| edge.0));
        self.truth.extend(sketch.edges.iter().map(|edge| edge.1));
    }

    /// Ten features of one value.
    pub fn constant_features(&self, value: f32) -> Features {
        Features::Dense { width: 10, values: vec![value; self.graphs.node_count() * 10] }
    }

    /// Items are numbered from 1, as in TU files.
    pub fn finish(
        self,
        level: Level,
        features: Features,
        classes: impl Iterator<Item = usize> + Clone,
        split: Vec<Part>,
    ) -> Dataset {
        let mut dataset = Dataset::new(level, self.graphs);
        (dataset.graph_ids, dataset.node_ids) = (Ids::From(1), Ids::From(1));
        dataset.node_columns.push(matrix_column(NODE_ATTRIBUTES, features));
        dataset.labels = Some(Labels::Classes(categories(classes.map(|class| Some(class as i64)))));
        dataset.split = Some(split);
        dataset.edge_truth = Some(self.truth);
        dataset.reading.format = "generated".into();
        dataset.reading.direction_reason = "it was generated so".into();
        dataset
    }
}

/// Train, validation and test in that order, ending at `ends` of `total` shares.
pub(super) fn split_in_order(items: usize, ends: [u64; 2], total: u64) -> Vec<Part> {
    let [train, validation] = ends.map(|end| (items as u64 * end / total) as usize);
    let mut split = vec![Part::Train; train];
    split.resize(validation, Part::Validation);
    split.resize(items, Part::Test);
    split
}

/// A random 80/10/10 split.
pub(super) fn random_split(items: usize, rng: &mut Rng) -> Vec<Part> {
    let mut split = split_in_order(items, [8, 9], 10);
    (1..items).for_each(|last| split.swap(last, rng.u32(..=last as u32) as usize));
    split
}
