//! SPMotif (Wu et al. 2022): the motif is the class, and in training the base hints at it too.

use fastrand::Rng;

use super::draft::{Draft, Sketch, split_in_order};
use crate::read::benchmarks::parts::{EDGE_ATTRIBUTES, matrix_column};
use crate::{Dataset, Features, Level, Part};

/// Cycle, house and crane. Their favoured bases are the tree, the ladder and the wheel.
const MOTIFS: [&[[u32; 2]]; 3] = [
    &[[0, 1], [1, 2], [2, 3], [3, 4], [0, 4]],
    &[[0, 1], [0, 4], [1, 2], [2, 3], [3, 4], [1, 4]],
    &[[0, 1], [0, 3], [1, 2], [2, 3], [3, 4], [1, 4]],
];

pub(super) fn spmotif(graphs: usize, bias: f64, published: bool, seed: u64) -> Dataset {
    let mut rng = Rng::with_seed(seed);
    let mut draft = Draft::new(published);
    let split = split_in_order(graphs, [3, 4], 6);
    let classes = (0..graphs).map(|graph| graph % 3);
    for (class, &part) in classes.clone().zip(&split) {
        let bias = if part == Part::Train { bias } else { 1.0 / 3.0 };
        let favoured = f64::from(rng.u32(..)) < bias * (1u64 << 32) as f64;
        let shape = if favoured { class } else { (class + rng.u32(1..=2) as usize) % 3 };
        let is_test = part == Part::Test;
        let mut sketch = match shape {
            0 if is_test => tree(rng.u32(3..=5), &mut rng),
            0 if published && part == Part::Train && class != 0 => tree(rng.u32(0..=2), &mut rng),
            0 => tree(3, &mut rng),
            1 => ladder(rng.u32(if is_test { 30..50 } else { 8..12 })),
            _ => wheel(rng.u32(if is_test { 60..80 } else { 15..20 })),
        };
        let base = sketch.nodes;
        sketch.attach(5, MOTIFS[class], rng.u32(..base));
        add_noise(&mut sketch, base, &mut rng);
        draft.push(sketch);
    }

    let uniform = |_| (rng.u32(..) >> 8) as f32 / (1 << 24) as f32;
    let values = (0..draft.graphs.node_count() * 4).map(uniform).collect();
    let ones = Features::Dense { width: 1, values: vec![1.0; draft.graphs.edges().len()] };
    let features = Features::Dense { width: 4, values };
    let mut dataset = draft.finish(Level::Graph, features, classes, split);
    dataset.edge_columns.push(matrix_column(EDGE_ATTRIBUTES, ones));
    dataset
}

fn tree(height: u32, rng: &mut Rng) -> Sketch {
    let branching = rng.u32(2..=3);
    Sketch::tree((0..=height).map(|depth| branching.pow(depth)).sum(), branching)
}

/// One rail, then the other.
fn ladder(rungs: u32) -> Sketch {
    let mut sketch = Sketch { nodes: 2 * rungs, ..Sketch::default() };
    (0..rungs).for_each(|node| sketch.link(node, node + rungs));
    (1..2 * rungs).filter(|&node| node != rungs).for_each(|node| sketch.link(node - 1, node));
    sketch
}

/// The hub, then the rim.
fn wheel(nodes: u32) -> Sketch {
    let mut sketch = Sketch { nodes, ..Sketch::default() };
    for node in 1..nodes {
        sketch.link(0, node);
        sketch.link(node, node % (nodes - 1) + 1);
    }
    sketch
}

/// For every 20 edges, draws a pair that is not linked, and links it unless it is in the motif.
fn add_noise(sketch: &mut Sketch, base: u32, rng: &mut Rng) {
    let mut attempts = sketch.edges.len() / 20;
    while attempts > 0 {
        let [a, b] = sketch.random_pair(rng);
        if sketch.edges.iter().all(|edge| edge.0 != [a, b]) {
            attempts -= 1;
            if a < base {
                sketch.link(a, b);
            }
        }
    }
}
