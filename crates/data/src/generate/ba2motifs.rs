use fastrand::Rng;

use super::draft::{Draft, Sketch, random_split};
use crate::{Dataset, Level};

const BASE_NODES: u32 = 20;
const CYCLE: &[[u32; 2]] = &[[0, 1], [1, 2], [2, 3], [3, 4], [0, 4]];
const HOUSE: &[[u32; 2]] = &[[0, 1], [1, 2], [2, 3], [0, 3], [0, 4], [1, 4]];

/// BA2Motifs (Luo et al. 2020): Barabási–Albert trees of 20 nodes, which carry in turn a
/// five-cycle (class 0) and a house (class 1). Each node has ten features of 0.1.
///
/// # Panics
/// If the nodes do not fit 32 bits. [`generate`](super::generate) checks the size first.
pub fn ba2motifs(graphs: usize, seed: u64) -> Dataset {
    let mut rng = Rng::with_seed(seed);
    let mut draft = Draft::new(false);
    let classes = (0..graphs).map(|graph| graph % 2);
    for class in classes.clone() {
        let mut sketch = Sketch { nodes: BASE_NODES, ..Sketch::default() };
        sketch.link(0, 1);
        for node in 2..BASE_NODES {
            // A random end of a random edge is a node drawn in proportion to its degree.
            let end = rng.u32(..2 * (node - 1)) as usize;
            sketch.link(sketch.edges[end / 2].0[end % 2], node);
        }
        sketch.attach(5, [CYCLE, HOUSE][class], 0);
        draft.push(sketch);
    }
    let features = draft.constant_features(0.1);
    draft.finish(Level::Graph, features, classes, random_split(graphs, &mut rng))
}
