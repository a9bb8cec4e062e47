//! Louvain communities of a small, dense graph.

use rayon::prelude::*;

use super::{connected_parts, mean, ratio};

/// The best of several Louvain runs.
pub struct Partition {
    /// Each vertex's community. Communities are connected, and numbered by their first vertex.
    pub communities: Vec<usize>,
    /// Undefined without edges.
    pub modularity: Option<f64>,
    /// The mean adjusted Rand index between each other run and the best.
    pub stability: Option<f64>,
}

/// Each vertex's `(neighbour, weight)` list. An edge is in the lists of both its ends.
type Adjacency = Vec<Vec<(usize, f64)>>;

/// Partitions `vertices` by those of `edges` whose weight is positive.
pub fn partition(
    vertices: usize,
    edges: impl IntoIterator<Item = ([usize; 2], f64)>,
    restarts: usize,
    seed: u64,
) -> Partition {
    let mut graph: Adjacency = vec![Vec::new(); vertices];
    for ([a, b], weight) in edges.into_iter().filter(|edge| edge.1 > 0.0) {
        graph[a].push((b, weight));
        graph[b].push((a, weight));
    }
    let run = |restart: usize| {
        let mut random = fastrand::Rng::with_seed(seed.wrapping_add(restart as u64));
        let communities = split_disconnected(&graph, &louvain(&graph, &mut random));
        (modularity(&graph, &communities), communities)
    };
    let mut runs: Vec<_> = (0..restarts).into_par_iter().map(run).collect();
    let best = (1..restarts).fold(0, |best, at| if runs[at].0 > runs[best].0 { at } else { best });
    let (modularity, communities) = runs.remove(best);
    let stability =
        modularity.and(mean(runs.iter().map(|run| adjusted_rand(&run.1, &communities))));
    Partition { communities, modularity, stability }
}

fn degrees(graph: &Adjacency) -> Vec<f64> {
    graph.iter().map(|links| links.iter().map(|link| link.1).sum()).collect()
}

fn louvain(graph: &Adjacency, random: &mut fastrand::Rng) -> Vec<usize> {
    let groups = move_vertices(graph, random);
    let count = groups.iter().max().map_or(0, |last| last + 1);
    if count == graph.len() {
        return groups;
    }
    let mut weights = vec![0.0; count * count];
    for (links, group) in graph.iter().zip(&groups) {
        links.iter().for_each(|&(other, weight)| weights[group * count + groups[other]] += weight);
    }
    let links = |row: &[f64]| row.iter().copied().enumerate().filter(|link| link.1 > 0.0).collect();
    let merged = louvain(&weights.chunks(count).map(links).collect(), random);
    groups.iter().map(|&group| merged[group]).collect()
}

/// Moves single vertices, in a random order, for as long as modularity rises.
fn move_vertices(graph: &Adjacency, random: &mut fastrand::Rng) -> Vec<usize> {
    let degrees = degrees(graph);
    let total: f64 = degrees.iter().sum();
    let mut groups: Vec<usize> = (0..graph.len()).collect();
    let mut order = groups.clone();
    random.shuffle(&mut order);
    let (mut group_degrees, mut pull) = (degrees.clone(), vec![0.0; graph.len()]);
    let mut moved = total > 0.0;
    while std::mem::take(&mut moved) {
        for &vertex in &order {
            let (links, home) = (&graph[vertex], groups[vertex]);
            for &(other, weight) in links.iter().filter(|link| link.0 != vertex) {
                pull[groups[other]] += weight;
            }
            group_degrees[home] -= degrees[vertex];
            let gain = |group: usize| pull[group] - group_degrees[group] * degrees[vertex] / total;
            let better =
                |best, group| if gain(group) > gain(best) + 1e-12 * total { group } else { best };
            let best = links.iter().map(|link| groups[link.0]).fold(home, better);
            links.iter().for_each(|link| pull[groups[link.0]] = 0.0);
            group_degrees[best] += degrees[vertex];
            groups[vertex] = best;
            moved |= best != home;
        }
    }
    split_disconnected(graph, &groups)
}

/// Splits each group into its connected parts, and numbers those by their first vertex.
fn split_disconnected(graph: &Adjacency, groups: &[usize]) -> Vec<usize> {
    connected_parts(graph.len(), |vertex| {
        graph[vertex]
            .iter()
            .map(|link| link.0)
            .filter(move |&other| groups[other] == groups[vertex])
    })
}

fn modularity(graph: &Adjacency, communities: &[usize]) -> Option<f64> {
    let (mut inside, mut totals) = (0.0, vec![0.0; graph.len()]);
    for (links, &community) in graph.iter().zip(communities) {
        for &(other, weight) in links {
            totals[community] += weight;
            inside += if communities[other] == community { weight } else { 0.0 };
        }
    }
    let total: f64 = totals.iter().sum();
    Some(ratio(inside, total)? - totals.iter().map(|part| (part / total).powi(2)).sum::<f64>())
}

fn adjusted_rand(left: &[usize], right: &[usize]) -> f64 {
    let pairs = |count: usize| (count * count.saturating_sub(1) / 2) as f64;
    let together = |key: &dyn Fn(usize) -> [usize; 2]| {
        let mut keys: Vec<_> = (0..left.len()).map(key).collect();
        keys.sort_unstable();
        keys.chunk_by(|a, b| a == b).map(|group| pairs(group.len())).sum::<f64>()
    };
    let (in_left, in_right) = (together(&|at| [left[at], 0]), together(&|at| [right[at], 0]));
    let expected = in_left * in_right / pairs(left.len());
    let in_both = together(&|at| [left[at], right[at]]);
    // The index is 0/0 only for two equal, trivial partitions.
    ratio(in_both - expected, (in_left + in_right) / 2.0 - expected).unwrap_or(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adjusted_rand_matches_a_count_on_paper() {
        // Pairs together: 6 on the left, 3 on the right, 2 in both, of 15.
        let index = adjusted_rand(&[0, 0, 0, 1, 1, 1], &[0, 0, 1, 1, 2, 2]);
        assert!((index - (2.0 - 1.2) / (4.5 - 1.2)).abs() < 1e-12);
    }

    #[test]
    fn negative_edges_join_nothing() {
        let found =
            partition(5, [([0, 1], 1.0), ([2, 3], 1.0), ([1, 2], -9.0), ([3, 4], -9.0)], 3, 0);
        assert_eq!((found.communities, found.modularity), (vec![0, 0, 1, 1, 2], Some(0.5)));
    }
}
