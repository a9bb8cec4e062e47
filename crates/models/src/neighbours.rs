//! Training on sampled neighbourhoods, for networks that are too large to pass over in each step.

use std::sync::Arc;

use burn::tensor::Device;
use glassgraph_data::{Graphs, Incidence, Inputs};
use glassgraph_nn::{Adjacency, Batch, BatchSource, Link, Noise, draw, fan_out, renumber};
use serde::{Deserialize, Serialize};

use crate::field::excerpt;
use crate::{Settings, Size};

/// Past these, a pass over a whole network takes so long that training would last for hours.
const MOST_NODES: f64 = 1e5;
const MOST_EDGES: f64 = 1e6;

/// Whether training on a network samples neighbours. Inference never does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sampling {
    /// If it has over 100,000 nodes or a million edges, or a step on all of it would not fit.
    #[default]
    Auto,
    /// Whatever its size.
    Always,
    /// Each step passes over all of it.
    Never,
}

impl Sampling {
    /// `Always`, if this network calls for that, and otherwise itself.
    #[must_use]
    pub fn on(self, network: Size, whole_fits: bool) -> Self {
        let is_large = network.nodes > MOST_NODES || network.edges > MOST_EDGES;
        if self == Self::Auto && (is_large || !whole_fits) { Self::Always } else { self }
    }
}

/// One step an epoch, on a fresh sample of nodes and a few links of each node that they reach.
///
/// The links that a node has in the sample are weighted to stand for all of its own. So even at
/// the rim its sums have their true size, which the selector and the batch norms depend on.
pub(crate) struct SampledNeighbours<'a> {
    inputs: &'a Inputs<'a>,
    links: Incidence,
    nodes: Vec<usize>,
    sample: usize,
    hops: usize,
    fan_out: usize,
    device: Device,
}

impl<'a> SampledNeighbours<'a> {
    /// Losses are taken over some of `nodes`.
    pub(crate) fn new(
        inputs: &'a Inputs,
        nodes: Vec<usize>,
        settings: &Settings,
        device: &Device,
    ) -> Self {
        let (sample, hops) = (settings.batch_size.min(nodes.len()), settings.layers);
        let (links, fan_out) =
            (Incidence::new(inputs.graphs), fan_out(sample, settings.batch_nodes, hops));
        Self { inputs, links, nodes, sample, hops, fan_out, device: device.clone() }
    }

    /// The edges that are drawn around `roots`, rising.
    fn edges(&self, roots: &[u32], noise: Noise) -> Vec<usize> {
        let (mut rim, mut edges) = (roots.to_vec(), Vec::new());
        for _ in 0..self.hops {
            // A node that is reached again draws the same links.
            let drawn = |node: u32| {
                let own = self.links.of(node as usize);
                draw(own.len(), self.fan_out, noise.branch(node.into())).map(|at| own[at])
            };
            let links = Vec::from_iter(renumber(&mut rim).into_iter().flat_map(drawn));
            rim = links.iter().map(|link| link[0]).collect();
            edges.extend(links.iter().map(|link| link[1]));
        }
        renumber(&mut edges).into_iter().map(|edge| edge as usize).collect()
    }
}

impl BatchSource for SampledNeighbours<'_> {
    fn plan(&self, noise: Noise) -> Vec<Vec<usize>> {
        vec![draw(self.nodes.len(), self.sample, noise).map(|at| self.nodes[at]).collect()]
    }

    fn batch(&self, items: &[usize], noise: Noise) -> Arc<Batch> {
        let (all, roots) = (self.inputs.graphs, Vec::from_iter(items.iter().map(|&at| at as u32)));
        let edges = self.edges(&roots, noise);
        let mut ends =
            Vec::from_iter(edges.iter().flat_map(|&edge| all.edges()[edge]).chain(roots));
        let originals = renumber(&mut ends);
        let ends = ends.as_chunks().0[..edges.len()].to_vec();
        let piece = Graphs::single(originals.len(), ends, all.is_directed());
        let nodes = Vec::from_iter(originals.iter().map(|&node| node as usize));
        let batch = Batch::new(&excerpt(&piece, self.inputs, &nodes, &edges), &[0], &self.device);

        let kept = Incidence::new(&piece);
        let weighted = |link: Link| {
            let row = link.target as usize;
            let factor = self.links.of(nodes[row]).len() as f32 / kept.of(row).len() as f32;
            Link { weight: link.weight * factor, ..link }
        };
        let links = Vec::from_iter(batch.adjacency.links().map(weighted));
        let adjacency = Adjacency::new(nodes.len(), nodes.len(), &links).with_self_term().into();
        Arc::new(Batch { adjacency, originals: Some(originals), ..batch })
    }
}

#[cfg(test)]
mod tests {
    use glassgraph_data::Features;
    use glassgraph_nn::{Aggregate, pick, to_vec};

    use super::*;

    #[test]
    fn a_hub_costs_no_more_than_any_node_and_keeps_the_size_of_its_sum() {
        let star = Graphs::single(100_002, (1..=100_000).map(|leaf| [0, leaf]).collect(), false);
        let nodes = Features::Dense { width: 1, values: vec![1.0; 100_002] };
        let inputs = Inputs { graphs: &star, nodes, edges: None, weights: None, unseen: vec![] };
        let (items, device) = ([100_001, 0, 7], Device::flex());
        let source = SampledNeighbours::new(&inputs, items.into(), &Settings::paper(), &device);
        let batch = source.batch(&items, Noise::new(0));
        assert!(batch.ends.len() <= 26);
        let sums = Aggregate::new(&batch.adjacency, batch.features.dense(1, &device)).apply();
        let sums = to_vec(pick(sums, batch.rows_of(&items)));
        assert_eq!(Vec::from_iter(sums.into_iter().map(f32::round)), [1.0, 100_001.0, 2.0]);
    }
}
