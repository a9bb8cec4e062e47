//! A network of any size, for trying out scale: communities, hubs and noisy features.
//!
//! Nodes are drawn by *rank*, the most popular first, and then numbered at random.

use fastrand::Rng;

use crate::read::benchmarks::parts::{NODE_ATTRIBUTES, categories, matrix_column};
use crate::{Dataset, Features, Graphs, Labels, Level};

const CLASSES: u32 = 8;
const FEATURES: usize = 128;
const EDGES_PER_NODE: usize = 10;
const COMMUNITY: u32 = 200;
/// The share of the drawn edges that stay in their community.
const INSIDE: f64 = 0.6;
/// The share of the nodes whose class is drawn at random, and is not their community's.
const STRAYS: f64 = 0.1;
/// One node is linked to one in so many of the others.
const HUB_STRIDE: usize = 10;
/// What a class, and a community, add to or take from each feature, beside noise of deviation 1.
const SIGNAL: f32 = 0.1;

/// A network with `nodes` nodes, at least 30.
pub(super) fn communities(nodes: usize, seed: u64) -> Dataset {
    let (rng, count) = (&mut Rng::with_seed(seed), (nodes as u32 / COMMUNITY).max(CLASSES));
    let mut numbers = Vec::from_iter(0..nodes as u32);
    (1..nodes).for_each(|last| numbers.swap(last, rng.u32(..=last as u32) as usize));

    let (mut classes, mut values) = (vec![0; nodes], vec![0.0; nodes * FEATURES]);
    let mut signs = |count| Vec::from_iter((0..count).map(|_| rng.u128(..)));
    let (of_class, of_community) = (signs(CLASSES), signs(count));
    for (rank, &node) in (0..).zip(&numbers) {
        let (node, community) = (node as usize, rank % count);
        let class = if rng.f64() < STRAYS { rng.u32(..CLASSES) } else { community % CLASSES };
        let centres = [of_class[class as usize], of_community[community as usize]];
        for (at, value) in values[node * FEATURES..][..FEATURES].iter_mut().enumerate() {
            let [a, b] = centres.map(|signs| if signs >> at & 1 == 1 { SIGNAL } else { -SIGNAL });
            *value = a + b + noise(rng);
        }
        classes[node] = class;
    }

    let graphs = Graphs::single(nodes, edges(&numbers, count, rng), false);
    let mut dataset = Dataset::new(Level::Node, graphs);
    let features = Features::Dense { width: FEATURES, values };
    dataset.node_columns.push(matrix_column(NODE_ATTRIBUTES, features));
    let classes = categories(classes.iter().map(|&class| Some(class.into())));
    dataset.labels = Some(Labels::Classes(classes));
    dataset.reading.format = "generated".into();
    dataset.reading.direction_reason = "it was generated so".into();
    dataset
}

/// Distinct pairs, sorted. Rank `r` is in community `r % communities`.
fn edges(numbers: &[u32], communities: u32, rng: &mut Rng) -> Vec<[u32; 2]> {
    let (nodes, wanted) = (numbers.len() as u32, EDGES_PER_NODE * numbers.len());
    let pair = |ranks: [u32; 2]| {
        let [a, b] = ranks.map(|rank| numbers[rank as usize]);
        (a != b).then(|| [a.min(b), a.max(b)])
    };
    let mut edges = Vec::with_capacity(wanted);
    let spokes = (1..nodes).step_by(HUB_STRIDE).map(|rank| rank + rng.u32(..HUB_STRIDE as u32));
    edges.extend(spokes.filter_map(|rank| pair([0, rank.min(nodes - 1)])));
    while edges.len() < wanted {
        let draw = |_| {
            let source = popular(nodes, rng);
            let community = source % communities;
            if rng.f64() >= INSIDE {
                return pair([source, popular(nodes, rng)]);
            }
            let members = (nodes - community).div_ceil(communities);
            pair([source, community + communities * popular(members, rng)])
        };
        let drawn = Vec::from_iter((edges.len()..wanted).filter_map(draw));
        edges.extend(drawn);
        // A stable sort keeps the run that earlier rounds have sorted.
        edges.sort();
        edges.dedup();
    }
    edges
}

/// A rank below `count`. Squaring gives the degrees a tail that falls with their cube.
fn popular(count: u32, rng: &mut Rng) -> u32 {
    let draw = rng.f64();
    (draw * draw * f64::from(count)) as u32
}

/// Nearly normal, from a sum of four uniform numbers: logarithms differ between platforms.
fn noise(rng: &mut Rng) -> f32 {
    let bits = rng.u64(..);
    let sum: u64 = (0..4).map(|part| bits >> (16 * part) & 0xFFFF).sum();
    (sum as f32 / 65_535.0 - 2.0) * 3.0_f32.sqrt()
}
