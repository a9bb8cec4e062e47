//! The short rings through each node, which no sum of messages can see.

use glassgraph_data::Incidence;
use rayon::prelude::*;

const RADIUS: usize = 3;
/// Rings of 3 to 7 edges.
pub(super) const LENGTHS: usize = 2 * RADIUS - 1;
/// The search from a node ends before a layer that would take it past so many links. That keeps
/// the time linear, and does not depend on the order of the links.
const MOST_LINKS: usize = 2048;
/// In place of a branch: shortest paths arrive through several of the start's neighbours.
const SEVERAL: u32 = u32::MAX;
/// Fewer are not worth another thread.
const FEWEST_NODES: usize = 1024;

/// For each node and length, the places where shortest paths through two of its neighbours meet.
/// Direction, self-loops and repeated edges are ignored.
pub(super) fn rings(links: &Incidence, nodes: usize) -> Vec<[u32; LENGTHS]> {
    let distinct = |node: usize| {
        let others = links.of(node).iter().map(|link| link[0]);
        let mut others: Vec<u32> = others.filter(|&other| other as usize != node).collect();
        others.sort_unstable();
        others.dedup();
        others
    };
    // Each search is as large as the data, so few are made.
    let starts = (0..nodes as u32).into_par_iter().with_min_len(FEWEST_NODES.max(nodes / 16));
    let neighbours: Vec<Vec<u32>> = starts.clone().map(|node| distinct(node as usize)).collect();
    starts.map_init(|| Search::new(&neighbours), Search::from).collect()
}

/// How a search has reached a node.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// The start of that search, from 1.
    search: u32,
    /// The start's neighbour that shortest paths go through.
    branch: u32,
    hops: u8,
    is_counted: bool,
}

struct Search<'a> {
    neighbours: &'a [Vec<u32>],
    visits: Vec<Visit>,
    layers: [Vec<u32>; 2],
}

impl<'a> Search<'a> {
    fn new(neighbours: &'a [Vec<u32>]) -> Self {
        let visits = vec![Visit::default(); neighbours.len()];
        Self { neighbours, visits, layers: Default::default() }
    }

    fn from(&mut self, start: u32) -> [u32; LENGTHS] {
        let Self { neighbours, visits, layers: [layer, next] } = self;
        let (mut counts, mut links, search) = ([0; LENGTHS], 0, start + 1);
        let visit = |branch, hops| Visit { search, branch, hops, is_counted: false };
        if neighbours[start as usize].len() < 2 {
            return counts;
        }
        layer.clone_from(&neighbours[start as usize]);
        visits[start as usize] = visit(start, 0);
        layer.iter().for_each(|&node| visits[node as usize] = visit(node, 1));
        for hops in 1..=RADIUS {
            links += layer.iter().map(|&node| neighbours[node as usize].len()).sum::<usize>();
            if links > MOST_LINKS {
                break;
            }
            next.clear();
            for &node in &*layer {
                let branch = visits[node as usize].branch;
                for &other in &neighbours[node as usize] {
                    let seen = &mut visits[other as usize];
                    let closes = seen.branch != branch || branch == SEVERAL;
                    if seen.search != search {
                        *seen = visit(branch, hops as u8 + 1);
                        next.push(other);
                    } else if seen.hops as usize == hops {
                        counts[2 * hops - 2] += u32::from(closes && node < other);
                    } else if seen.hops as usize > hops && hops < RADIUS && closes {
                        counts[2 * hops - 1] += u32::from(!seen.is_counted);
                        (seen.branch, seen.is_counted) = (SEVERAL, true);
                    }
                }
            }
            std::mem::swap(layer, next);
        }
        counts
    }
}

#[cfg(test)]
mod tests {
    use glassgraph_data::Graphs;

    use super::*;

    fn rings(graphs: &Graphs) -> Vec<[u32; LENGTHS]> {
        super::rings(&Incidence::new(graphs), graphs.node_count())
    }

    #[test]
    fn a_ring_is_counted_on_its_own_nodes_under_its_length() {
        for length in 3..=8 {
            // A tail, a repeated edge and a self-loop are no rings.
            let ring = (0..length).map(|node| [node, (node + 1) % length]);
            let tail = [[0, length], [length, length + 1], [length, 0], [length, length]];
            let graph = Graphs::single(length as usize + 2, ring.chain(tail).collect(), true);
            let expected = std::array::from_fn(|at| u32::from(at as u32 + 3 == length));
            let found = rings(&graph);
            assert!(found[..length as usize].iter().all(|own| *own == expected), "{found:?}");
            assert_eq!(found[length as usize..], [[0; LENGTHS]; 2]);
        }
    }

    #[test]
    fn a_house_has_a_roof_a_square_and_a_ring_around_both() {
        let house = Graphs::single(5, vec![[0, 1], [1, 2], [2, 3], [3, 0], [0, 4], [1, 4]], false);
        let found = rings(&house);
        assert_eq!([found[0], found[4]], [[1, 1, 0, 0, 0], [1, 0, 1, 0, 0]]);
    }

    #[test]
    fn a_search_does_not_cross_a_hub() {
        let spokes = (1..=50_000).map(|leaf| [0, leaf]);
        let wheel = spokes.chain((1..50_000).map(|leaf| [leaf, leaf + 1])).collect();
        assert!(rings(&Graphs::single(50_001, wheel, false)).iter().all(|own| *own == [0; 5]));
    }
}
