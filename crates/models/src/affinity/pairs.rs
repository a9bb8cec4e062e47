//! What the default recipe's selector learns from.

use std::sync::Arc;

use burn::tensor::Device;
use glassgraph_data::{Graphs, Inputs};
use glassgraph_nn::{Batch, BatchSource, Noise};

/// The steps of an epoch.
const STEPS: usize = 20;
const FEWEST_EDGES: usize = 64;

/// Random edges, each with a decoy: the target of another edge of the same graph. A step's items
/// are all the sources, then all the targets, then all the decoys.
///
/// A step costs the same however large the data is, and an epoch is at most one pass over it.
pub(crate) struct Pairs<'a> {
    inputs: Arc<Inputs<'a>>,
    /// The edges that are not self-loops.
    edges: Vec<[u32; 2]>,
    /// Where each graph's edges start, and where the last one's end.
    starts: Vec<usize>,
    step: usize,
    device: Device,
}

impl<'a> Pairs<'a> {
    /// Takes up to `most` edges of these `graphs` in a step.
    pub(crate) fn new(
        inputs: Arc<Inputs<'a>>,
        graphs: &[usize],
        most: usize,
        device: Device,
    ) -> Self {
        let (all, mut edges, mut starts) = (inputs.graphs, Vec::new(), vec![0]);
        for &graph in graphs {
            edges.extend(all.edges()[all.edge_range(graph)].iter().filter(|[u, v]| u != v));
            starts.push(edges.len());
        }
        let step = (edges.len() / STEPS).max(FEWEST_EDGES).min(most);
        Self { inputs, edges, starts, step, device }
    }

    /// A random edge among `edges`, either way round unless it is directed.
    fn draw(&self, edges: std::ops::Range<usize>, noise: Noise) -> (usize, [usize; 2]) {
        let drawn = noise.below(2 * edges.len());
        let (edge, flip) =
            (edges.start + drawn / 2, if self.inputs.graphs.is_directed() { 0 } else { drawn % 2 });
        (edge, [flip, 1 - flip].map(|end| self.edges[edge][end] as usize))
    }
}

impl BatchSource for Pairs<'_> {
    fn plan(&self, mut noise: Noise) -> Vec<Vec<usize>> {
        if self.edges.is_empty() {
            return vec![Vec::new()];
        }
        let step = |_| {
            let mut roles = [(); 3].map(|()| Vec::with_capacity(self.step));
            for _ in 0..self.step {
                let (edge, [source, target]) = self.draw(0..self.edges.len(), noise.fresh());
                let next = self.starts.partition_point(|&start| start <= edge);
                let decoy = self.draw(self.starts[next - 1]..self.starts[next], noise.fresh()).1[1];
                roles
                    .iter_mut()
                    .zip([source, target, decoy])
                    .for_each(|(role, node)| role.push(node));
            }
            roles.concat()
        };
        (0..STEPS).map(step).collect()
    }

    fn batch(&self, items: &[usize], _: Noise) -> Arc<Batch> {
        let graphs = &Graphs::single(items.len(), Vec::new(), false);
        let nodes = self.inputs.nodes.select(items);
        let inputs = Inputs { graphs, nodes, edges: None, weights: None, unseen: Vec::new() };
        Arc::new(Batch::new(&inputs, &[0], &self.device))
    }
}
