//! What depends on the graph alone, prepared once for all models.

use std::sync::OnceLock;

use rayon::prelude::*;

use crate::error::{ensure, same_rows};
use crate::stats::{choose, connected_parts};
use crate::{Predictions, Result, UNKNOWN};

/// Pairs at most this many hops apart are near, and those at least [`REMOTE_HOPS`] apart remote.
const NEAR_HOPS: u32 = 3;
const REMOTE_HOPS: u32 = 8;
/// Pairs are sampled by searching from this many nodes, keeping as many of each kind per search.
const SEARCHES: usize = u64::BITS as usize;
const PROPAGATION_STEPS: usize = 20;
/// The weight of a node's neighbours against its own label.
const PROPAGATION_SHARE: f32 = 0.9;

/// A graph as a GCN sees it: undirected, without repeated edges, and with one self-loop per node.
#[derive(Debug)]
pub struct Topology {
    offsets: Vec<usize>,
    /// Each node's neighbours and itself, with their entries of Â = D^(−½)(A + I)D^(−½).
    links: Vec<(u32, f64)>,
    root_degrees: Vec<f64>,
    hop_pairs: OnceLock<Vec<HopPairs>>,
}

/// Some nodes that are near to one node, and some that are remote from it.
#[derive(Debug)]
pub(crate) struct HopPairs {
    pub source: usize,
    pub near: Vec<usize>,
    pub remote: Vec<usize>,
}

impl Topology {
    /// Edges may be listed one way or both. A repeated pair keeps its largest weight.
    ///
    /// # Errors
    /// If an edge names a node that is not there, or a weight is missing, negative or not finite.
    pub fn new(nodes: usize, edges: &[[u32; 2]], weights: Option<&[f32]>) -> Result<Self> {
        if let Some(weights) = weights {
            same_rows(("edge_weight", weights.len()), ("edge_index", edges.len()))?;
        }
        let mut arcs: Vec<(u32, u32, f32)> =
            (0..nodes as u32).map(|node| (node, node, 1.0)).collect();
        for (at, &[a, b]) in edges.iter().enumerate() {
            let (last, weight) = (a.max(b), weights.map_or(1.0, |weights| weights[at]));
            ensure!(
                (last as usize) < nodes,
                "`edge_index` names node {last}, but there are {nodes}, numbered from 0"
            );
            ensure!(
                weight.is_finite() && weight >= 0.0,
                "`edge_weight` holds {weight} for edge {at}"
            );
            if a != b && weight > 0.0 {
                arcs.extend([(a, b, weight), (b, a, weight)]);
            }
        }
        arcs.par_sort_unstable_by_key(|&(a, b, weight)| {
            (u64::from(a) << 32 | u64::from(b), !weight.to_bits())
        });
        arcs.dedup_by_key(|arc| (arc.0, arc.1));
        let (mut offsets, mut root_degrees) = (vec![0], Vec::new());
        for own in arcs.chunk_by(|a, b| a.0 == b.0) {
            offsets.push(offsets[root_degrees.len()] + own.len());
            root_degrees.push(own.iter().map(|arc| f64::from(arc.2)).sum::<f64>().sqrt());
        }
        let scale = |a: u32, b: u32| root_degrees[a as usize] * root_degrees[b as usize];
        let links =
            arcs.iter().map(|&(a, b, weight)| (b, f64::from(weight) / scale(a, b))).collect();
        Ok(Self { offsets, links, root_degrees, hop_pairs: OnceLock::new() })
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.root_degrees.len()
    }

    /// One node's row of Â, by rising column.
    pub(crate) fn links(&self, node: usize) -> &[(u32, f64)] {
        &self.links[self.offsets[node]..self.offsets[node + 1]]
    }

    pub(crate) fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        self.links(node).iter().map(|link| link.0 as usize).filter(move |&other| other != node)
    }

    /// √diag(D): what every neuron of an endlessly deep GCN tends to.
    pub(crate) fn root_degrees(&self) -> &[f64] {
        &self.root_degrees
    }

    /// The same sample of pairs for every layer and model, so that they can be compared.
    pub(crate) fn hop_pairs(&self) -> &[HopPairs] {
        // Not parallel: a pool thread that waited here could pick up work that needs this lock.
        self.hop_pairs.get_or_init(|| self.sample_hop_pairs())
    }

    fn sample_hop_pairs(&self) -> Vec<HopPairs> {
        let (nodes, mut random) = (Vec::from_iter(0..self.nodes()), fastrand::Rng::with_seed(0));
        let sources = choose(&nodes, SEARCHES, &mut random);
        // All searches run at once: a node has a bit for each source that has reached it.
        let mut start = vec![0u64; nodes.len()];
        sources.iter().enumerate().for_each(|(bit, &source)| start[source] = 1 << bit);
        let hop = |reached: Vec<u64>, _| {
            let gather = |&node: &usize| {
                self.links(node).iter().fold(0, |bits, link| bits | reached[link.0 as usize])
            };
            nodes.iter().map(gather).collect()
        };
        let near = (0..NEAR_HOPS).fold(start, hop);
        let not_remote = (NEAR_HOPS..REMOTE_HOPS - 1).fold(near.clone(), hop);
        let components = connected_parts(nodes.len(), |node| self.neighbours(node));
        let pairs_of = |(bit, &source): (usize, &usize)| {
            let mut sample = |wanted: &dyn Fn(usize) -> bool| {
                choose(
                    &Vec::from_iter(nodes.iter().copied().filter(|&node| wanted(node))),
                    SEARCHES,
                    &mut random,
                )
            };
            HopPairs {
                source,
                near: sample(&|node| near[node] >> bit & 1 == 1 && node != source),
                remote: sample(&|node| {
                    not_remote[node] >> bit & 1 == 0 && components[node] == components[source]
                }),
            }
        };
        sources.iter().enumerate().map(pairs_of).collect()
    }

    /// The number of edges between labelled nodes of each two classes, as a square matrix.
    pub(crate) fn class_edges(&self, labels: &[u32], classes: usize) -> Vec<Vec<usize>> {
        let mut counts = vec![vec![0; classes]; classes];
        for (node, &class) in labels.iter().enumerate().filter(|(_, class)| **class != UNKNOWN) {
            for other in self.neighbours(node).filter(|&other| labels[other] != UNKNOWN) {
                counts[class as usize][labels[other] as usize] += 1;
            }
        }
        counts
    }

    /// Predicts from topology alone, by spreading the labels of the `known` rows along edges.
    /// Nodes that no label reaches get the commonest class.
    pub(crate) fn propagate(&self, labels: &[u32], known: &[usize], classes: usize) -> Predictions {
        let (mut own, mut prior) = (vec![0.0f32; self.nodes() * classes], vec![1e-30; classes]);
        for &node in known {
            own[node * classes + labels[node] as usize] = 1.0 - PROPAGATION_SHARE;
            prior[labels[node] as usize] += 1e-30;
        }
        let (mut beliefs, mut next) = (own.clone(), own.clone());
        for _ in 0..PROPAGATION_STEPS {
            next.par_chunks_mut(classes).with_min_len(256).enumerate().for_each(|(node, sums)| {
                sums.copy_from_slice(&own[node * classes..][..classes]);
                for &(other, weight) in self.links(node) {
                    let weight = PROPAGATION_SHARE * weight as f32;
                    let theirs = &beliefs[other as usize * classes..][..classes];
                    sums.iter_mut().zip(theirs).for_each(|(sum, belief)| *sum += weight * belief);
                }
            });
            std::mem::swap(&mut beliefs, &mut next);
        }
        beliefs.iter_mut().zip(prior.iter().cycle()).for_each(|(belief, prior)| *belief += prior);
        Predictions::from_weights(&beliefs, &Vec::from_iter(0..classes as u32), classes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_and_remote_nodes_are_counted_in_hops() {
        // A path through nodes 0 to 9, and node 10 on its own.
        let path =
            Topology::new(11, &Vec::from_iter((0..9).map(|node| [node, node + 1])), None).unwrap();
        let first = &path.hop_pairs()[0];
        assert_eq!((&first.near[..], &first.remote[..]), (&[1, 2, 3][..], &[8, 9][..]));
    }
}
