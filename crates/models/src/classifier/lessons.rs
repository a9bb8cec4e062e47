//! What a classifier's training steps are taken on: the whole network, or a sample of it.

use std::sync::Arc;

use glassgraph_nn::{BatchSource, Noise, Target, draw};

use super::graph::Stack;
use super::penalty::OverlapPenalty;
use super::{Blueprint, ClassifierGraph, Supervision};

/// One step's input, and what it should give.
pub(super) struct Lesson {
    pub(super) stack: Stack,
    /// For each row of the last layer. Their weights add up to 1.
    pub(super) targets: Arc<[Target]>,
    pub(super) penalty: Option<OverlapPenalty>,
}

/// An epoch is one step. Its items are places among the examples, in order of class.
pub(super) fn source<'a>(
    graph: &'a ClassifierGraph,
    blueprint: &Blueprint,
    supervision: Supervision,
) -> Box<dyn BatchSource<Lesson> + 'a> {
    let (depth, settings) = (blueprint.depth, &blueprint.settings);
    let sizes = supervision.class_sizes(blueprint.class_names.len());
    let present = sizes.iter().filter(|&&size| size > 0.0).count() as f32;
    let all = supervision.examples.len() as f32;
    let share = |size: f32| if supervision.balanced { size.min(1.0) / present } else { size / all };
    let shares = Vec::from_iter(sizes.into_iter().map(share));
    if graph.sampler.is_none() {
        let lesson = Lesson::new(graph.whole(depth), graph.nodes(), supervision, &shares);
        return Box::new(Whole(lesson.into()));
    }
    let mut examples = supervision.examples.to_vec();
    examples.sort_by_key(|example| example.1);
    let overlap = supervision.overlap.map(|(strength, pairs)| (strength, pairs.to_vec()));
    let (roots, nodes) = (settings.batch_size, settings.batch_nodes);
    Box::new(Sampled { graph, examples, shares, overlap, depth, roots, nodes })
}

impl Lesson {
    /// The examples are among `rows` rows, and each class has its share of the loss.
    fn new(stack: Stack, rows: usize, supervision: Supervision, shares: &[f32]) -> Self {
        let (sizes, mut targets) =
            (supervision.class_sizes(shares.len()), vec![Target::default(); rows]);
        for &(row, class) in supervision.examples {
            targets[row] = Target { class, weight: shares[class as usize] / sizes[class as usize] };
        }
        let penalty = OverlapPenalty::new(&supervision, shares.len(), rows, &stack.device);
        Self { stack, targets: targets.into(), penalty }
    }
}

struct Whole(Arc<Lesson>);

impl BatchSource<Lesson> for Whole {
    fn plan(&self, _: Noise) -> Vec<Vec<usize>> {
        vec![Vec::new()]
    }

    fn batch(&self, _: &[usize], _: Noise) -> Arc<Lesson> {
        self.0.clone()
    }
}

struct Sampled<'a> {
    graph: &'a ClassifierGraph,
    examples: Vec<(usize, u32)>,
    shares: Vec<f32>,
    overlap: Option<(f64, Vec<[usize; 2]>)>,
    depth: usize,
    roots: usize,
    nodes: usize,
}

impl BatchSource<Lesson> for Sampled<'_> {
    /// Each class is drawn by its share of the loss, so that no step misses a rare one.
    fn plan(&self, noise: Noise) -> Vec<Vec<usize>> {
        let of_class = |(class, share): (u32, &f32)| {
            let [first, end] = [class, class + 1]
                .map(|class| self.examples.partition_point(|example| example.1 < class));
            let most = (share * self.roots as f32).ceil() as usize;
            draw(end - first, most, noise.branch(class.into())).map(move |at| first + at)
        };
        vec![(0..).zip(&self.shares).flat_map(of_class).collect()]
    }

    fn batch(&self, items: &[usize], noise: Noise) -> Arc<Lesson> {
        let roots = items.iter().map(|&item| self.examples[item].0 as u32).collect();
        let stack = self.graph.around(roots, self.depth, self.nodes, noise);
        let examples = &Vec::from_iter(items.iter().map(|&item| self.examples[item].1).enumerate());
        let overlap = self.overlap.as_ref().map(|(strength, pairs)| (*strength, &pairs[..]));
        let supervision = Supervision { examples, balanced: false, overlap };
        Arc::new(Lesson::new(stack, items.len(), supervision, &self.shares))
    }
}
