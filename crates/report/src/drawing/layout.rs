//! Places for the nodes of a small graph, by stress majorisation (Gansner, Koren and North, 2004).
//!
//! The distances that it aims for are a chemist's: chains zigzag, and short rings are regular.

use std::collections::VecDeque;
use std::f32::consts::{PI, TAU};

const LARGEST_RING: usize = 8;
const STARTS: usize = 4;
const ROUNDS: usize = 120;
/// Nodes further apart than this many edges may lie anywhere beyond [`ROOM`], once the whole has
/// been unfolded. Holding them to a distance would bend the rings between them.
const NEAR: usize = 2;
const ROOM: f32 = 1.8;

pub(super) type Point = [f32; 2];

/// A point per node, in lengths of an edge, and the short ring that each edge lies on, if any.
pub(super) fn layout(nodes: usize, edges: &[[usize; 2]]) -> (Vec<Point>, Vec<Vec<usize>>) {
    let mut neighbours = vec![Vec::new(); nodes];
    for &[a, b] in edges.iter().filter(|[a, b]| a != b) {
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let rings: Vec<_> = edges.iter().map(|&ends| ring(&neighbours, ends)).collect();
    let hops: Vec<Vec<usize>> = (0..nodes).map(|node| search(&neighbours, node, node).0).collect();
    let apart = 2 + hops.iter().flatten().filter(|&&own| own != usize::MAX).max().unwrap_or(&0) / 2;
    let aim = |&hops: &usize| match hops {
        0 | 1 => (hops as f32, true),
        usize::MAX => (apart as f32, false),
        _ => (0.866 * hops as f32, hops <= NEAR),
    };
    let mut aims: Vec<Vec<_>> = hops.iter().map(|row| row.iter().map(aim).collect()).collect();
    for around in neighbours.iter().filter(|around| around.len() > 3) {
        for (&a, &b) in around.iter().flat_map(|a| around.iter().map(move |b| (a, b))) {
            aims[a][b].1 &= hops[a][b] < 2;
        }
    }
    for ring in &rings {
        let chord = |steps: usize| (PI * steps as f32 / ring.len() as f32).sin();
        for (i, j) in (0..ring.len()).flat_map(|i| (0..ring.len()).map(move |j| (i, j))) {
            aims[ring[i]][ring[j]] = (chord(i.abs_diff(j)) / chord(1), true);
        }
    }
    let tries = (1..=STARTS).map(|start| settle(&aims, start));
    let (_, points) = tries.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are starts");
    (lying_flat(points), rings)
}

/// The hops from `start` to each node, and the node before it, without the edge to `shunned`.
fn search(neighbours: &[Vec<usize>], start: usize, shunned: usize) -> (Vec<usize>, Vec<usize>) {
    let (mut hops, mut before) = (vec![usize::MAX; neighbours.len()], vec![0; neighbours.len()]);
    let mut queue = VecDeque::from([start]);
    hops[start] = 0;
    while let Some(node) = queue.pop_front() {
        for &next in neighbours[node].iter().filter(|&&next| (node, next) != (start, shunned)) {
            if hops[next] == usize::MAX {
                (hops[next], before[next]) = (hops[node] + 1, node);
                queue.push_back(next);
            }
        }
    }
    (hops, before)
}

fn ring(neighbours: &[Vec<usize>], [a, b]: [usize; 2]) -> Vec<usize> {
    let (hops, before) = search(neighbours, a, b);
    let length = if (2..LARGEST_RING).contains(&hops[b]) { hops[b] + 1 } else { 0 };
    std::iter::successors(Some(b), |&node| Some(before[node])).take(length).collect()
}

/// The stress, and the points. `aims` has each pair's distance, and whether that is binding.
fn settle(aims: &[Vec<(f32, bool)>], start: usize) -> (f32, Vec<Point>) {
    // Three dimensions at first, the third of which fades, let a twisted ring turn over.
    let scattered = |node: usize| {
        [0.618_f32, 0.414, 0.732]
            .map(|step| (TAU * step * (node * node * start + node) as f32).sin())
    };
    let (mut points, mut stress) = (Vec::from_iter((0..aims.len()).map(scattered)), 0.0);
    for round in 0..3 * ROUNDS {
        let is_unfolded = round >= 2 * ROUNDS;
        stress = 0.0;
        for node in 0..points.len() {
            let (mut sum, mut total) = ([0.0; 3], 0.0);
            for (other, &(aim, is_binding)) in
                aims[node].iter().enumerate().filter(|own| own.0 != node)
            {
                let offset = [0, 1, 2].map(|axis| points[node][axis] - points[other][axis]);
                let length = offset.iter().map(|x| x * x).sum::<f32>().sqrt().max(1e-4);
                let (aim, weight) = match (is_binding, is_unfolded) {
                    (true, _) => (aim, 4.0 / (aim * aim)),
                    (false, false) => (aim, 1.0 / (aim * aim)),
                    (false, true) if length < ROOM => (ROOM, 0.4),
                    (false, true) => continue,
                };
                (0..3).for_each(|axis| {
                    sum[axis] += weight * (points[other][axis] + aim * offset[axis] / length)
                });
                (total, stress) = (total + weight, stress + weight * (length - aim).powi(2));
            }
            if total > 0.0 {
                points[node] = sum.map(|x| x / total);
            }
            points[node][2] *= (2.0 - round as f32 / (0.75 * ROUNDS as f32)).clamp(0.0, 1.0);
        }
    }
    (stress, points.into_iter().map(|[x, y, _]| [x, y]).collect())
}

pub(super) fn centre(points: impl ExactSizeIterator<Item = Point>) -> Point {
    let count = points.len() as f32;
    points.fold([0.0; 2], |sum, [x, y]| [sum[0] + x / count, sum[1] + y / count])
}

/// Turned so that the longest direction runs across.
fn lying_flat(points: Vec<Point>) -> Vec<Point> {
    let middle = centre(points.iter().copied());
    let points = points.into_iter().map(|[x, y]| [x - middle[0], y - middle[1]]);
    let [skew, excess] =
        points.clone().fold([0.0; 2], |[s, e], [x, y]| [s + 2.0 * x * y, e + x * x - y * y]);
    let (sin, cos) = (0.5 * f32::atan2(skew, excess)).sin_cos();
    points.map(|[x, y]| [x * cos + y * sin, y * cos - x * sin]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_fused_rings_are_regular_and_apart() {
        let edges = Vec::from_iter((0..10).map(|node| [node, (node + 1) % 10]).chain([[0, 5]]));
        let (points, rings) = layout(10, &edges);
        let distance = |a: usize, b: usize| {
            f32::hypot(points[a][0] - points[b][0], points[a][1] - points[b][1])
        };
        assert!(rings.iter().all(|ring| ring.len() == 6));
        assert!(edges.iter().all(|&[a, b]| (distance(a, b) - 1.0).abs() < 0.02));
        assert!((distance(2, 8) - 12_f32.sqrt()).abs() < 0.05);
    }
}
