//! Which edges are kept, and the small pieces that they are cut into.

use foldhash::HashMap;
use glassgraph_data::{Dataset, Graphs, Incidence, Level};

use super::kinds::Kinds;
use super::shape::Shape;
use super::{Motif, smiles, words};
use crate::metrics::mix;
use crate::stats::mean;

/// The most edges in a piece: a steroid's rings have 20.
const MOST_EDGES: usize = 20;
const RADIUS: usize = 2;
/// Scores this close, as a share of their size, may differ only by rounding.
const TIE: f32 = 1e-5;

/// Whether each edge is kept. A graph keeps its top edges, as many as its scores add up to, and any
/// that tie with the last. If that would be over half of all edges, every graph keeps fewer in
/// proportion.
///
/// # Panics
/// If there is not one score for each edge.
pub fn kept_edges(graphs: &Graphs, scores: &[f32]) -> Vec<bool> {
    kept_at_scale(graphs, scores, scale(scores))
}

pub(super) fn scale(scores: &[f32]) -> f64 {
    mean(scores.iter().map(|&score| score.into())).map_or(1.0, |mean| 0.5 / mean.max(0.5))
}

pub(super) fn kept_at_scale(graphs: &Graphs, scores: &[f32], scale: f64) -> Vec<bool> {
    assert_eq!(scores.len(), graphs.edges().len());
    let of_graph = |graph| {
        let own = &scores[graphs.edge_range(graph)];
        let sum: f64 = own.iter().map(|&score| f64::from(score)).sum();
        let least = match ((scale * sum).round() as usize).min(own.len()) {
            0 => f32::INFINITY,
            count => *own.to_vec().select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a)).1,
        };
        own.iter().map(move |&score| score >= least * (1.0 - TIE))
    };
    (0..graphs.len()).flat_map(of_graph).collect()
}

/// Connected kept edges, by their rising numbers in a [`Cutter`].
pub(super) type Piece = Vec<u32>;

/// The kept edges of a dataset, without self-loops and repeats.
pub(super) struct Cutter<'a> {
    pub(super) dataset: &'a Dataset,
    /// Each kept edge's place in the dataset.
    originals: Vec<u32>,
    /// Each node's links rise by their other end.
    links: Incidence,
    on_cycle: Vec<bool>,
    node_kinds: Kinds,
    edge_kinds: Kinds,
}

impl<'a> Cutter<'a> {
    pub(super) fn new(dataset: &'a Dataset, kept: &[bool]) -> Self {
        let (graphs, edge_kinds) = (&dataset.graphs, Kinds::of_edges(dataset));
        let edges =
            (0..).zip(graphs.edges()).filter(|(edge, [a, b])| kept[*edge as usize] && a != b);
        let identity = |(edge, &[a, b]): (u32, &[u32; 2])| {
            (([a.min(b), a.max(b)], graphs.is_directed() && a < b, edge_kinds.hash(edge)), edge)
        };
        let mut edges: Vec<_> = edges.map(identity).collect();
        edges.sort_unstable();
        edges.dedup_by_key(|edge| edge.0);
        let (ends, originals) = edges.into_iter().map(|((ends, ..), edge)| (ends, edge)).unzip();
        let links = Incidence::new(&Graphs::single(graphs.node_count(), ends, false));
        let (on_cycle, node_kinds) = (links.on_cycle(|_| true), Kinds::of_nodes(dataset));
        Self { dataset, originals, links, on_cycle, node_kinds, edge_kinds }
    }

    /// The pieces around a node, or around each node of a graph, with the keys of their shapes.
    pub(super) fn pieces(&self, item: usize) -> Vec<(u64, Piece)> {
        let nodes = match self.dataset.level {
            Level::Graph => self.dataset.graphs.node_range(item),
            Level::Node => item..item + 1,
        };
        let mut pieces = Vec::new();
        nodes
            .filter(|&node| !self.links.of(node).is_empty())
            .for_each(|node| self.around(node as u32, &mut pieces));
        pieces.sort_unstable();
        pieces.dedup();
        pieces.into_iter().map(|piece| (self.shape(&piece).0.key(), piece)).collect()
    }

    /// Adds those of these that are small enough: the node's component, its ring system, and what
    /// lies within one and two steps of it.
    fn around(&self, node: u32, pieces: &mut Vec<Piece>) {
        pieces.extend(
            self.spread(vec![node], usize::MAX, |_| true).and_then(|all| self.between(&all)),
        );
        let mut near = vec![node];
        for radius in 0..=RADIUS {
            let Some(wider) = self.spread(near, radius.min(1), |_| true) else { return };
            near = wider;
            let Some(piece) = self.between(&near) else { return };
            // Part of a ring that is kept whole would misreport it, so the rest comes along.
            let rings = piece.iter().filter(|&&edge| self.on_cycle[edge as usize]);
            let starts =
                rings.flat_map(|&edge| self.ends(edge)).chain((radius == 0).then_some(node));
            let whole =
                self.spread(distinct(starts), usize::MAX, |edge| self.on_cycle[edge as usize]);
            let whole = whole
                .and_then(|whole| self.between(&distinct(whole.into_iter().chain(near.clone()))));
            // A lone edge counts only as a whole component.
            pieces.extend(Some(whole.unwrap_or(piece)).filter(|piece| piece.len() > 1));
        }
    }

    /// `nodes` and all within `steps` of them along `usable` edges, unless they are too many.
    fn spread(
        &self,
        mut nodes: Vec<u32>,
        steps: usize,
        usable: impl Fn(u32) -> bool,
    ) -> Option<Vec<u32>> {
        let mut done = 0;
        for _ in 0..steps {
            let fresh = std::mem::replace(&mut done, nodes.len())..nodes.len();
            if fresh.is_empty() {
                break;
            }
            for at in fresh {
                let links = self.links.of(nodes[at] as usize);
                // Each of a hub's neighbours would read all its links.
                if links.len() > 4 * MOST_EDGES {
                    return None;
                }
                for &[other, edge] in links {
                    if usable(edge) && !nodes.contains(&other) {
                        nodes.push(other);
                    }
                }
                if nodes.len() > MOST_EDGES + 1 {
                    return None;
                }
            }
        }
        Some(nodes)
    }

    /// The kept edges between `nodes`, unless they are too many.
    fn between(&self, nodes: &[u32]) -> Option<Piece> {
        let mut piece = Vec::with_capacity(MOST_EDGES);
        for &node in nodes {
            let links = self.links.of(node as usize);
            if links.len() <= MOST_EDGES {
                let inside = links.iter().filter(|link| link[0] > node && nodes.contains(&link[0]));
                piece.extend(inside.map(|link| link[1]));
            } else {
                for &other in nodes.iter().filter(|&&other| other > node) {
                    let from = &links[links.partition_point(|link| link[0] < other)..];
                    piece.extend(
                        from.iter().take_while(|link| link[0] == other).map(|link| link[1]),
                    );
                }
            }
        }
        piece.sort_unstable();
        (piece.len() <= MOST_EDGES).then_some(piece)
    }

    fn ends(&self, edge: u32) -> [u32; 2] {
        self.dataset.graphs.edges()[self.originals[edge as usize] as usize]
    }

    /// A piece's edges as the dataset numbers them.
    pub(super) fn original(&self, piece: &Piece) -> Vec<u32> {
        piece.iter().map(|&edge| self.originals[edge as usize]).collect()
    }

    /// A number for where a piece is: its graph or, in a network, its own edges.
    pub(super) fn place(&self, item: usize, piece: &Piece) -> u64 {
        match self.dataset.level {
            Level::Graph => item as u64,
            Level::Node => piece.iter().fold(0, |hash, &edge| mix(hash, edge.into())),
        }
    }

    /// A piece on its own, and the dataset's number for each of its nodes.
    fn shape(&self, piece: &Piece) -> (Shape, Vec<u32>) {
        let nodes = distinct(piece.iter().flat_map(|&edge| self.ends(edge)));
        let edge = |&edge: &u32| {
            let original = self.originals[edge as usize];
            let is_directed = self.dataset.graphs.is_directed()
                || self.dataset.is_molecules() && self.edge_kinds.name(original) == "dative";
            let ends = self.ends(edge).map(|end| nodes.partition_point(|&node| node < end));
            let kind = self.edge_kinds.hash(original);
            (ends, [kind, kind ^ u64::from(is_directed)])
        };
        let kinds = nodes.iter().map(|&node| self.node_kinds.hash(node)).collect();
        (Shape { nodes: kinds, edges: piece.iter().map(edge).collect() }, nodes)
    }

    /// The motif that a piece is one of, the same from any of them, and not yet counted.
    pub(super) fn motif(&self, piece: &Piece) -> Motif {
        let (shape, nodes) = self.shape(piece);
        let order = shape.canonical_order();
        let place =
            |node| order.iter().position(|&own| own == node).expect("all are ordered") as u32;
        let edge = |((ends, kinds), original): (&([usize; 2], [u64; 2]), u32)| {
            let [a, b] = ends.map(place);
            let ends = if kinds[0] == kinds[1] { [a.min(b), a.max(b)] } else { [a, b] };
            (ends, self.edge_kinds.name(original).to_owned())
        };
        let mut edges: Vec<_> = shape.edges.iter().zip(self.original(piece)).map(edge).collect();
        edges.sort();
        let (edges, edge_kinds) = edges.into_iter().unzip();
        let mut motif = Motif {
            name: String::new(),
            nodes: order.iter().map(|&node| self.node_kinds.name(nodes[node]).into()).collect(),
            edges,
            edge_kinds,
            count: 0,
            examples: Vec::new(),
            clusters: Vec::new(),
            labels: Vec::new(),
        };
        motif.name = match self.dataset.is_molecules() {
            true => smiles::write(&motif.nodes, &motif.edges, &motif.edge_kinds),
            false => {
                let columns = [&*self.node_kinds.column, &*self.edge_kinds.column];
                words::describe(&motif, columns, self.dataset.graphs.is_directed())
            }
        };
        motif
    }
}

/// Those of an item's pieces whose keys have `numbers`, by rising number.
pub(super) fn known(pieces: Vec<(u64, Piece)>, numbers: &HashMap<u64, u32>) -> Vec<(u32, Piece)> {
    let known = |(key, piece)| Some((*numbers.get(&key)?, piece));
    let mut known: Vec<_> = pieces.into_iter().filter_map(known).collect();
    known.sort_unstable();
    known
}

fn distinct(nodes: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut nodes: Vec<u32> = nodes.collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}
