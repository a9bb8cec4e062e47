//! Finds the edges that join the same two nodes.

use rayon::prelude::*;

const EDGES_PER_TASK: usize = 1 << 20;
/// Edges are dealt into buckets of about this many, which are then sorted within the cache.
const EDGES_PER_BUCKET: usize = 1 << 15;

/// Calls `visit` with the positions, rising, of each set of two or more edges between one pair of
/// nodes. Returns the totals that it kept, one for each of a fixed number of buckets.
pub(crate) fn visit_repeats<Total: Default + Send>(
    edges: &[[u32; 2]],
    directed: bool,
    visit: impl Fn(&mut Total, &mut [u32]) + Sync,
) -> Vec<Total> {
    let buckets = edges.len().div_ceil(EDGES_PER_BUCKET).clamp(1, 1024);
    let deal = |(task, edges): (usize, &[[u32; 2]])| {
        let mut dealt: Vec<Vec<[u32; 3]>> =
            (0..buckets).map(|_| Vec::with_capacity(edges.len() / buckets * 9 / 8)).collect();
        for (edge, &[a, b]) in (task * EDGES_PER_TASK..).zip(edges) {
            let [a, b] = if directed { [a, b] } else { [a.min(b), a.max(b)] };
            let bucket = (u64::from((hash(a, b) >> 32) as u32) * buckets as u64) >> 32;
            dealt[bucket as usize].push([a, b, edge as u32]);
        }
        dealt
    };
    let tasks: Vec<_> = edges.par_chunks(EDGES_PER_TASK).enumerate().map(deal).collect();
    let search = |bucket: usize| {
        let mut entries = suspects(tasks.iter().map(|dealt| dealt[bucket].as_slice()));
        entries.sort_unstable_by_key(|&[a, b, edge]| (u64::from(a) << 32 | u64::from(b), edge));
        let (mut total, mut positions) = (Total::default(), Vec::new());
        for set in entries.chunk_by(|x, y| x[..2] == y[..2]).filter(|set| set.len() > 1) {
            positions.clear();
            positions.extend(set.iter().map(|entry| entry[2]));
            visit(&mut total, &mut positions);
        }
        total
    };
    (0..buckets).into_par_iter().map(search).collect()
}

/// The entries whose hash is not theirs alone, which spares sorting the rest.
fn suspects<'a>(parts: impl Iterator<Item = &'a [[u32; 3]]> + Clone) -> Vec<[u32; 3]> {
    let mut counts =
        vec![0_u8; (parts.clone().map(<[_]>::len).sum::<usize>() * 8).next_power_of_two()];
    let mask = counts.len() - 1;
    let place = |&[a, b, _]: &[u32; 3]| hash(a, b) as usize & mask;
    for entry in parts.clone().flatten() {
        counts[place(entry)] = counts[place(entry)].saturating_add(1);
    }
    parts.flatten().filter(|entry| counts[place(entry)] > 1).copied().collect()
}

fn hash(a: u32, b: u32) -> u64 {
    let product = u128::from(u64::from(a) << 32 | u64::from(b)) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}
