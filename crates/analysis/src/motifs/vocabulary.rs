//! Which pieces become motifs, and how they are known again.

use std::cmp::Reverse;
use std::collections::HashMap;

use glassgraph_data::Dataset;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Motif;
use super::pieces::{Cutter, Piece, kept_at_scale};
use crate::sample;

const MOST_MOTIFS: usize = 2000;
/// Motifs are chosen on this many items, and then counted in all.
const MOST_ITEMS: usize = 50_000;
/// A piece is no motif of its own if it lies within one larger motif in this share of its items.
const REDUNDANT: f64 = 0.9;

/// A dataset's motifs, by number, without their counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vocabulary {
    /// The share of a graph's sum of scores that is its number of kept edges.
    scale: f64,
    terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Term {
    key: u64,
    name: String,
    edges: usize,
    /// The motifs that have been seen within it, rising.
    parts: Vec<u32>,
}

impl Vocabulary {
    pub(super) fn learn(cutter: &Cutter, scale: f64) -> (Self, Vec<Motif>) {
        let items = sample(&Vec::from_iter(0..cutter.dataset.item_count()), MOST_ITEMS, 0);
        let pieces: Vec<_> = items.par_iter().map(|&item| cutter.pieces(item)).collect();
        let candidates = recurring(cutter, &items, &pieces);
        let (counts, within) = nesting(&candidates, &pieces);
        let mut is_redundant = vec![false; candidates.len()];
        for (&[part, _], &count) in &within {
            is_redundant[part] |= count as f64 >= REDUNDANT * counts[part] as f64;
        }
        let chosen: Vec<usize> =
            (0..candidates.len()).filter(|&at| !is_redundant[at]).take(MOST_MOTIFS).collect();
        let motifs: Vec<Motif> =
            chosen.par_iter().map(|&at| cutter.motif(candidates[at].1)).collect();
        let term = |(&at, motif): (&usize, &Motif)| Term {
            key: candidates[at].0,
            name: motif.name.clone(),
            edges: motif.edges.len(),
            parts: Vec::new(),
        };
        let mut terms: Vec<Term> = chosen.iter().zip(&motifs).map(term).collect();
        for pair in within.keys() {
            if let [Ok(part), Ok(whole)] = pair.map(|at| chosen.binary_search(&at)) {
                terms[whole].parts.push(part as u32);
            }
        }
        terms.iter_mut().for_each(|term| term.parts.sort_unstable());
        (Self { scale, terms }, motifs)
    }

    pub(super) fn numbers(&self) -> HashMap<u64, u32> {
        self.terms.iter().map(|term| term.key).zip(0..).collect()
    }

    /// The numbers of the motifs in each item of other data, rising, given its edges' scores.
    ///
    /// # Panics
    /// If there is not one score for each edge.
    pub fn find_in(&self, dataset: &Dataset, scores: &[f32]) -> Vec<Vec<u32>> {
        let cutter = Cutter::new(dataset, &kept_at_scale(&dataset.graphs, scores, self.scale));
        let numbers = self.numbers();
        let of_item = |item| {
            let mut own = Vec::from_iter(cutter.known(item, &numbers).iter().map(|known| known.0));
            own.dedup();
            own
        };
        (0..dataset.item_count()).into_par_iter().map(of_item).collect()
    }

    /// The numbers and names of the motifs that two items share, the largest first. Those that are
    /// parts of another are left out.
    pub fn shared(&self, left: &[u32], right: &[u32]) -> Vec<(u32, &str)> {
        let both = left.iter().filter(|motif| right.contains(motif));
        let mut both: Vec<_> =
            both.filter_map(|&at| Some((at, self.terms.get(at as usize)?))).collect();
        both.sort_by_key(|&(at, term)| Reverse((term.edges, at)));
        let is_part = |at| both.iter().any(|(_, whole)| whole.parts.binary_search(at).is_ok());
        both.iter().filter(|(at, _)| !is_part(at)).map(|&(at, term)| (at, &*term.name)).collect()
    }
}

/// The key and one piece of the shapes that are in several places, by the edges that their repeats
/// cover.
fn recurring<'a>(
    cutter: &Cutter,
    items: &[usize],
    pieces: &'a [Vec<(u64, Piece)>],
) -> Vec<(u64, &'a Piece)> {
    let mut all = Vec::new();
    for (&item, pieces) in items.iter().zip(pieces) {
        all.extend(pieces.iter().map(|(key, piece)| (*key, cutter.place(item, piece), piece)));
    }
    all.sort_unstable_by_key(|&(key, place, _)| (key, place));
    all.dedup_by_key(|&mut (key, place, _)| (key, place));
    let mut shapes: Vec<_> =
        all.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).collect();
    shapes.sort_by_key(|same| Reverse((same.len() - 1) * same[0].2.len()));
    shapes.iter().take(2 * MOST_MOTIFS).map(|same| (same[0].0, same[0].2)).collect()
}

/// The number of items that have each candidate, and that have `[one within another]`.
fn nesting(
    candidates: &[(u64, &Piece)],
    pieces: &[Vec<(u64, Piece)>],
) -> (Vec<usize>, HashMap<[usize; 2], usize>) {
    let numbers: HashMap<u64, usize> = candidates.iter().map(|own| own.0).zip(0..).collect();
    let (mut counts, mut within) = (vec![0; candidates.len()], HashMap::new());
    for pieces in pieces {
        let known: Vec<_> =
            pieces.iter().filter_map(|(key, piece)| Some((*numbers.get(key)?, piece))).collect();
        let mut holding = HashMap::<u32, Vec<usize>>::new();
        for (at, (_, piece)) in known.iter().enumerate() {
            piece.iter().for_each(|&edge| holding.entry(edge).or_default().push(at));
        }
        // Each is within itself, which counts its items.
        let mut pairs = Vec::new();
        for &(part, edges) in &known {
            let wholes = holding[&edges[0]].iter().map(|&at| known[at]);
            let wholes = wholes.filter(|(_, whole)| edges.iter().all(|edge| whole.contains(edge)));
            pairs.extend(wholes.map(|(whole, _)| [part, whole]));
        }
        pairs.sort_unstable();
        pairs.dedup();
        for [part, whole] in pairs {
            *(if part == whole {
                &mut counts[part]
            } else {
                within.entry([part, whole]).or_default()
            }) += 1;
        }
    }
    (counts, within)
}
