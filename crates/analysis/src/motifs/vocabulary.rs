//! Which pieces become motifs, and how they are known again.

use std::cmp::Reverse;

use foldhash::HashMap;
use glassgraph_data::Dataset;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Motif;
use super::pieces::{Cutter, Piece, kept_at_scale, known};

const MOST_MOTIFS: usize = 2000;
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
    /// From the `pieces` of each of these `items`.
    pub(super) fn learn(
        cutter: &Cutter,
        items: &[usize],
        pieces: &[Vec<(u64, Piece)>],
        scale: f64,
    ) -> (Self, Vec<Motif>) {
        let candidates = recurring(cutter, items, pieces);
        let (counts, within) = nesting(&candidates, pieces);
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
            let mut own =
                Vec::from_iter(known(cutter.pieces(item), &numbers).iter().map(|own| own.0));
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
    all.par_sort_unstable_by_key(|&(key, place, _)| (key, place));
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
    // Each is within itself, which counts its items.
    let pairs = |pieces: &Vec<(u64, Piece)>| {
        let known: Vec<_> =
            pieces.iter().filter_map(|(key, piece)| Some((*numbers.get(key)?, piece))).collect();
        let each = known.iter().flat_map(|own| own.1.iter().map(move |&edge| (edge, own)));
        let mut holding = Vec::from_iter(each);
        holding.sort_unstable_by_key(|own| own.0);
        let mut pairs = Vec::new();
        for &(part, edges) in &known {
            let from = &holding[holding.partition_point(|own| own.0 < edges[0])..];
            let wholes = from.iter().take_while(|own| own.0 == edges[0]).map(|own| own.1);
            let wholes = wholes.filter(|(_, whole)| edges.iter().all(|edge| whole.contains(edge)));
            pairs.extend(wholes.map(|&(whole, _)| [part, whole]));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    };
    let (mut counts, mut within) = (vec![0; candidates.len()], HashMap::default());
    for block in pieces.chunks(1 << 12) {
        for [part, whole] in block.par_iter().flat_map_iter(pairs).collect::<Vec<_>>() {
            if part == whole {
                counts[part] += 1;
            } else {
                *within.entry([part, whole]).or_default() += 1;
            }
        }
    }
    (counts, within)
}
