use std::sync::Arc;

use glassgraph_data::{Encoding, Features, Inputs, SparseRows};
use glassgraph_nn::{Adjacency, FeatureRows, Link};

use super::Architecture;
use crate::Device;

/// A network, prepared once for any number of classifiers of one architecture. They compute on
/// its device.
///
/// A layer multiplies each node by a weight for each of its *roles*, giving a row per node and
/// role, and then sums those rows along the links kept here.
#[derive(Debug)]
pub struct ClassifierGraph {
    pub(super) features: FeatureRows,
    pub(super) adjacency: Arc<Adjacency>,
    pub(super) device: burn::tensor::Device,
}

/// The ways along an edge that a model tells apart.
fn ways(directed: bool) -> u32 {
    1 + u32::from(directed)
}

/// A role for each way, and one for the node itself unless it is just another neighbour.
pub(super) fn roles(architecture: Architecture, directed: bool) -> u32 {
    match architecture {
        Architecture::Gcn => ways(directed),
        Architecture::Gin if !directed => 1,
        _ => ways(directed) + 1,
    }
}

/// The width of a classifier's input; see [`with_edge_means`].
pub(super) fn input_width(encoding: &Encoding) -> usize {
    encoding.node_width() + ways(encoding.is_directed()) as usize * encoding.edge_width()
}

impl ClassifierGraph {
    /// Normalises the edges' weights as `architecture` does.
    pub fn new(inputs: &Inputs, architecture: Architecture, device: Device) -> Self {
        let (nodes, directed) = (inputs.graphs.node_count(), inputs.graphs.is_directed());
        let roles = roles(architecture, directed);
        let mut links = Vec::new();
        for way in 0..ways(directed) {
            let mut arcs = arcs(inputs, way);
            match architecture {
                Architecture::Gcn => normalise_symmetrically(&mut arcs, nodes, ways(directed)),
                Architecture::Sage => average(&mut arcs, nodes),
                Architecture::Gin => {}
            }
            links.extend(
                arcs.into_iter().map(|arc| Link { source: arc.source * roles + way, ..arc }),
            );
        }
        if architecture != Architecture::Gcn {
            links.extend((0..nodes as u32).map(|node| Link::new(node * roles + roles - 1, node)));
        }
        // Then no sum depends on the order in which the edges were listed.
        links.sort_unstable_by_key(|link| (link.source, link.weight.to_bits()));
        let widened = inputs.edges.as_ref().map(|edges| with_edge_means(inputs, edges));
        Self {
            features: FeatureRows::gather(
                widened.as_ref().unwrap_or(&inputs.nodes),
                0..nodes,
                &device.tensors(),
            ),
            adjacency: Arc::new(Adjacency::new(nodes * roles as usize, nodes, &links)),
            device: device.tensors(),
        }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.adjacency.targets()
    }
}

/// The arcs along (0) or against (1) directed edges, or both arcs of undirected ones.
fn arcs(inputs: &Inputs, way: u32) -> Vec<Link> {
    let mut arcs = Vec::new();
    for (edge, &[u, v]) in inputs.graphs.edges().iter().enumerate() {
        let weight = inputs.weights.as_ref().map_or(1.0, |weights| weights[edge]);
        let arc = |source, target| Link { weight, edge: edge as u32, ..Link::new(source, target) };
        arcs.push(if way == 0 { arc(u, v) } else { arc(v, u) });
        if !inputs.graphs.is_directed() && u != v {
            arcs.push(arc(v, u));
        }
    }
    arcs
}

fn degrees(arcs: &[Link], nodes: usize, end: fn(&Link) -> u32) -> Vec<f64> {
    let mut degrees = vec![0.0; nodes];
    arcs.iter().for_each(|arc| degrees[end(arc) as usize] += f64::from(arc.weight));
    degrees
}

fn divide(weight: &mut f32, divisor: f64) {
    *weight = if divisor > 0.0 { (f64::from(*weight) / divisor) as f32 } else { 0.0 };
}

/// `D^(−½) (A + I) D^(−½)`, shared among the ways. As in PyTorch Geometric, a node that has a
/// self-loop keeps its weight and gets no other.
fn normalise_symmetrically(arcs: &mut Vec<Link>, nodes: usize, ways: u32) {
    let mut looped = vec![false; nodes];
    arcs.iter().for_each(|arc| looped[arc.source as usize] |= arc.source == arc.target);
    arcs.extend(
        (0..nodes as u32).filter(|&node| !looped[node as usize]).map(|node| Link::new(node, node)),
    );
    let (sent, received) =
        (degrees(arcs, nodes, |arc| arc.source), degrees(arcs, nodes, |arc| arc.target));
    for arc in arcs {
        let norm = (sent[arc.source as usize] * received[arc.target as usize]).sqrt();
        divide(&mut arc.weight, norm * f64::from(ways));
    }
}

fn average(arcs: &mut [Link], nodes: usize) {
    let received = degrees(arcs, nodes, |arc| arc.target);
    arcs.iter_mut().for_each(|arc| divide(&mut arc.weight, received[arc.target as usize]));
}

/// These layers have no place for edge features, so each node gets the mean of its edges', for
/// each way, after its own.
fn with_edge_means(inputs: &Inputs, edges: &Features) -> Features {
    let (nodes, ways) = (inputs.graphs.node_count(), ways(inputs.graphs.is_directed()));
    let mut incident = vec![vec![Vec::new(); ways as usize]; nodes];
    for way in 0..ways {
        arcs(inputs, way)
            .iter()
            .for_each(|arc| incident[arc.target as usize][way as usize].push(arc.edge));
    }
    let mut rows = SparseRows::new(inputs.nodes.width() + ways as usize * edges.width());
    for (node, incident) in incident.iter().enumerate() {
        let mut means = std::collections::BTreeMap::new();
        for (way, incident) in incident.iter().enumerate() {
            let first = (inputs.nodes.width() + way * edges.width()) as u32;
            for (column, value) in incident.iter().flat_map(|&edge| edges.row(edge as usize)) {
                *means.entry(first + column).or_insert(0.0) +=
                    f64::from(value) / incident.len() as f64;
            }
        }
        rows.push_row(
            inputs.nodes.row(node).chain(means.into_iter().map(|(at, mean)| (at, mean as f32))),
        );
    }
    Features::Sparse(rows)
}
