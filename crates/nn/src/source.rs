//! Where training gets its batches.

use std::sync::Arc;

use burn::tensor::Device;
use glassgraph_data::{Graphs, Inputs};

use crate::{Batch, Noise};

/// Divides an epoch into steps. *Items* are what a loss is taken over: graphs, or nodes.
pub trait BatchSource<B = Batch>: Send + Sync {
    /// The items of each step of one epoch.
    fn plan(&self, noise: Noise) -> Vec<Vec<usize>>;

    /// All that is needed to encode these items. A source that samples their neighbours draws on `noise`.
    fn batch(&self, items: &[usize], noise: Noise) -> Arc<B>;
}

/// How large a batch may be. Any two graphs may share one, since contrast needs a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BatchLimits {
    /// The most graphs.
    pub graphs: usize,
    /// The most nodes.
    pub nodes: usize,
}

impl BatchLimits {
    /// Cuts a list of graphs into batches.
    pub fn cut(self, graphs: &Graphs, order: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        let (mut batches, mut nodes) = (Vec::<Vec<usize>>::new(), 0);
        for graph in order {
            let size = graphs.node_range(graph).len();
            nodes += size;
            match batches.last_mut() {
                Some(batch)
                    if batch.len() < 2 || (batch.len() < self.graphs && nodes <= self.nodes) =>
                {
                    batch.push(graph);
                }
                _ => {
                    batches.push(vec![graph]);
                    nodes = size;
                }
            }
        }
        batches
    }
}

/// Some graphs of a collection, each once an epoch, in a new order each time.
#[derive(Debug)]
pub struct ShuffledGraphs<'a> {
    /// The collection.
    pub inputs: &'a Inputs<'a>,
    /// The graphs to train on.
    pub graphs: Vec<usize>,
    /// The size of a batch.
    pub limits: BatchLimits,
    /// Where batches go.
    pub device: Device,
}

impl BatchSource for ShuffledGraphs<'_> {
    fn plan(&self, noise: Noise) -> Vec<Vec<usize>> {
        self.limits.cut(self.inputs.graphs, shuffled(&self.graphs, noise))
    }

    fn batch(&self, items: &[usize], _: Noise) -> Arc<Batch> {
        Arc::new(Batch::new(self.inputs, items, &self.device))
    }
}

/// One pass over a whole network an epoch, with the loss taken over a fresh sample of nodes.
#[derive(Debug)]
pub struct WholeNetwork {
    batch: Arc<Batch>,
    nodes: Vec<usize>,
    sample: usize,
}

impl WholeNetwork {
    /// Samples up to `sample` of `nodes` an epoch.
    pub fn new(inputs: &Inputs, nodes: Vec<usize>, sample: usize, device: &Device) -> Self {
        Self { batch: Arc::new(Batch::new(inputs, &[0], device)), nodes, sample }
    }
}

impl BatchSource for WholeNetwork {
    fn plan(&self, noise: Noise) -> Vec<Vec<usize>> {
        vec![shuffled(&self.nodes, noise).take(self.sample).collect()]
    }

    fn batch(&self, _: &[usize], _: Noise) -> Arc<Batch> {
        self.batch.clone()
    }
}

fn shuffled(items: &[usize], noise: Noise) -> impl Iterator<Item = usize> {
    noise.permutation(items.len()).into_iter().map(|at| items[at])
}
