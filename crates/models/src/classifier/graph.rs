use std::sync::Arc;

use burn::tensor::Tensor;
use glassgraph_data::{Encoding, Features, Inputs, SparseRows};
use glassgraph_nn::{
    Adjacency, Aggregate, FeatureRows, Link, LinkSampler, Noise, fan_out, indices, renumber,
};
use rayon::prelude::*;

use super::{Architecture, ClassifierSettings};
use crate::{Device, Sampling};

/// A network, prepared once for any number of classifiers with one architecture and one choice of
/// sampling. They compute on its device.
///
/// A layer multiplies each node by a weight for each of its *roles*, giving a row per node and
/// role, and then sums those rows along the links kept here.
#[derive(Debug)]
pub struct ClassifierGraph {
    /// Dense ones have been summed along the links, with a group of columns for each role. The
    /// first layer then needs no links, and so is exact also when the others are sampled.
    features: FeatureRows,
    adjacency: Arc<Adjacency>,
    roles: u32,
    ways: usize,
    /// If training samples neighbours.
    pub(super) sampler: Option<LinkSampler>,
    pub(super) device: burn::tensor::Device,
}

/// What one pass reads.
pub(super) struct Stack {
    pub(super) features: FeatureRows,
    /// The links of each layer; none for a first layer whose features have been summed.
    pub(super) links: Vec<Option<Arc<Adjacency>>>,
    /// How much noisier each layer's dropout is to the next layer, for being sampled.
    pub(super) noisiness: Vec<f32>,
    pub(super) device: burn::tensor::Device,
}

/// The ways along an edge that a model tells apart.
fn ways(directed: bool) -> u32 {
    1 + u32::from(directed)
}

impl Architecture {
    /// The weights in a layer: one for each way along an edge, and one for the node itself unless
    /// it is just another neighbour.
    pub fn roles(self, directed: bool) -> u32 {
        match self {
            Self::Gcn => ways(directed),
            Self::Gin if !directed => 1,
            _ => ways(directed) + 1,
        }
    }
}

/// The width of a classifier's input; see [`with_edge_means`].
pub(super) fn input_width(encoding: &Encoding) -> usize {
    encoding.node_width() + ways(encoding.is_directed()) as usize * encoding.edge_width()
}

impl ClassifierGraph {
    /// Normalises the edges' weights as the architecture does.
    pub fn new(inputs: &Inputs, settings: &ClassifierSettings, device: Device) -> Self {
        let (architecture, is_sampled) =
            (settings.architecture, settings.sampling == Sampling::Always);
        let (nodes, directed) = (inputs.graphs.node_count(), inputs.graphs.is_directed());
        let roles = architecture.roles(directed);
        let mut links = Vec::new();
        for way in 0..ways(directed) {
            let mut arcs = arcs(inputs, way);
            match architecture {
                Architecture::Gcn => normalise_symmetrically(&mut arcs, nodes, ways(directed)),
                Architecture::Sage => average(&mut arcs, nodes),
                Architecture::Gin => {}
            }
            // Then no sum depends on the order in which the edges were listed.
            arcs.par_sort_unstable_by_key(|arc| {
                u64::from(arc.source) << 32 | u64::from(arc.weight.to_bits())
            });
            links.extend(
                arcs.into_iter().map(|arc| Link { source: arc.source * roles + way, ..arc }),
            );
        }
        if architecture != Architecture::Gcn {
            links.extend((0..nodes as u32).map(|node| Link::new(node * roles + roles - 1, node)));
        }
        let adjacency = Arc::new(Adjacency::new(nodes * roles as usize, nodes, &links));
        drop(links);
        let widened = inputs.edges.as_ref().map(|edges| with_edge_means(inputs, edges));
        let (features, device) = (widened.as_ref().unwrap_or(&inputs.nodes), device.tensors());
        let features = match FeatureRows::gather(features, 0..nodes, &device) {
            sparse @ FeatureRows::Sparse(_) => sparse,
            bits @ FeatureRows::Binary(_) if !is_sampled => bits,
            rows => {
                let x = rows.dense(features.width(), &device);
                FeatureRows::Dense(summed(x, &adjacency, roles).into())
            }
        };
        let own_links = usize::from(architecture != Architecture::Gcn);
        let sampler = is_sampled.then(|| LinkSampler::new(adjacency.clone(), roles, own_links));
        Self { features, adjacency, roles, ways: ways(directed) as usize, sampler, device }
    }

    /// The layers that need no links.
    fn summed_layers(&self) -> usize {
        usize::from(matches!(self.features, FeatureRows::Dense(_)))
    }

    /// All of it, for so many layers.
    pub(super) fn whole(&self, depth: usize) -> Stack {
        let links = |layer| (layer >= self.summed_layers()).then(|| self.adjacency.clone());
        let (links, device) = ((0..depth).map(links).collect(), self.device.clone());
        Stack { features: self.features.clone(), links, noisiness: vec![1.0; depth], device }
    }

    /// A sample of about so many `nodes`, whose last layer has a row for each of `roots`. Each
    /// layer has only the rows that the next one draws on.
    pub(super) fn around(
        &self,
        roots: Vec<u32>,
        depth: usize,
        nodes: usize,
        noise: Noise,
    ) -> Stack {
        let (sampler, roles) =
            (self.sampler.as_ref().expect("it is prepared to sample"), self.roles);
        let neighbours =
            fan_out(roots.len(), nodes, depth - self.summed_layers()).div_ceil(self.ways);
        let (mut rows, mut stack) = (roots, self.whole(depth));
        for layer in (self.summed_layers()..depth).rev() {
            let mut some = sampler.sample(&rows, neighbours, noise.branch(layer as u64));
            let mut sources = Vec::from_iter(some.links.iter().map(|link| link.source / roles));
            let targets = std::mem::replace(&mut rows, renumber(&mut sources)).len();
            for (link, row) in some.links.iter_mut().zip(sources) {
                link.source = row * roles + link.source % roles;
            }
            let links = Adjacency::new(rows.len() * roles as usize, targets, &some.links);
            stack.links[layer] = Some(links.into());
            if layer > 0 {
                stack.noisiness[layer - 1] = some.noisiness;
            }
        }
        stack.features = match stack.features {
            FeatureRows::Dense(x) => {
                FeatureRows::Dense(x.select(0, indices(rows, &self.device)).into())
            }
            FeatureRows::Sparse(links) => FeatureRows::Sparse(links.select(&rows).into()),
            FeatureRows::Binary(_) => unreachable!("bits are summed for sampling"),
        };
        stack
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.adjacency.targets()
    }
}

/// The sums of `x` along the links of each role, side by side.
fn summed(x: Tensor<2>, adjacency: &Arc<Adjacency>, roles: u32) -> Tensor<2> {
    if roles == 1 {
        return Aggregate::new(adjacency, x).apply();
    }
    let ([nodes, width], count) = (x.dims(), roles as usize);
    let to_role = |link: Link| Link {
        source: link.source / roles,
        target: link.target * roles + link.source % roles,
        ..link
    };
    let by_role =
        Adjacency::new(nodes, nodes * count, &Vec::from_iter(adjacency.links().map(to_role)));
    Aggregate::new(&by_role.into(), x).apply().reshape([nodes, count * width])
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
