//! The classes' neuron sets, their overlap, and the semantic quality score.

use serde::Serialize;

use super::Neuron;
use crate::stats::moments::{Moments, against_the_rest};
use crate::stats::ranks::Ranked;
use crate::stats::{largest, mean, pearson, ratio};

/// How cleanly a layer's neurons stand for the true classes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Quality {
    /// S, from 0 to 1: the mean of the classes' scores.
    pub score: f64,
    /// The mean of their alignments.
    pub alignment: f64,
    /// The mean of their overlaps.
    pub overlap: f64,
    /// Each class's part; undefined with under two held-out rows in it or outside it.
    pub classes: Vec<Option<ClassQuality>>,
}

/// One class's part of [`Quality`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ClassQuality {
    /// `alignment × (1 − overlap)`.
    pub score: f64,
    /// How well its neurons' profile marks the rows that truly belong to it; 0 if it has none.
    pub alignment: f64,
    /// Its largest soft overlap with another class; 0 if none is defined.
    pub overlap: f64,
}

/// The links between some neurons and the classes, read class by class.
pub(super) struct ClassSets {
    /// N_c: the neurons with a retained positive edge to each class.
    pub members: Vec<Vec<usize>>,
    /// Each class's b for every neuron that has one.
    strengths: Vec<Vec<f64>>,
}

impl ClassSets {
    /// Uses the `chosen` neurons, given in rising order.
    pub fn new(neurons: &[Neuron], chosen: &[usize], alpha: f64, threshold: f64) -> Self {
        let of_class = |class: usize| {
            let links = chosen.iter().filter_map(|&at| Some((at, neurons[at].links[class]?)));
            let members = links.clone().filter(|(_, link)| link.q <= alpha && link.b >= threshold);
            (members.map(|(at, _)| at).collect(), links.map(|(_, link)| link.b).collect())
        };
        let (members, strengths) = (0..neurons[0].links.len()).map(of_class).unzip();
        Self { members, strengths }
    }

    pub fn shared(&self, [a, b]: [usize; 2]) -> impl Iterator<Item = usize> {
        self.members[a]
            .iter()
            .copied()
            .filter(move |neuron| self.members[b].binary_search(neuron).is_ok())
    }

    /// Undefined if either set is empty.
    pub fn jaccard(&self, pair: [usize; 2]) -> Option<f64> {
        let ([a, b], shared) =
            (pair.map(|class| self.members[class].len()), self.shared(pair).count());
        (a > 0 && b > 0).then(|| shared as f64 / (a + b - shared) as f64)
    }

    pub fn soft_jaccard(&self, [a, b]: [usize; 2]) -> Option<f64> {
        let both = self.strengths[a].iter().zip(&self.strengths[b]);
        let sum =
            |pick: fn(f64, f64) -> f64| both.clone().map(|(&a, &b)| pick(a, b).max(0.0)).sum();
        ratio(sum(f64::min), sum(f64::max))
    }

    pub fn similarity(&self, [a, b]: [usize; 2]) -> Option<f64> {
        pearson(&self.strengths[a], &self.strengths[b])
    }

    pub fn quality(&self, held_out: &HeldOut) -> Option<Quality> {
        let count = self.members.len();
        let of_class = |class: usize| {
            let size = held_out.sizes[class];
            if size < 2 || held_out.labels.len() - size < 2 {
                return None;
            }
            let profile = profile(
                self.members[class].iter().map(|&at| held_out.columns[at].iter().copied()),
                held_out.labels.len(),
            );
            let alignment =
                against_the_rest(&Moments::by_group(&profile, &held_out.labels, count))[class];
            let alignment = alignment.unwrap_or(0.0).max(0.0);
            let others = (0..count).filter(|&other| other != class);
            let overlap = largest(others.filter_map(|other| self.soft_jaccard([class, other])))
                .unwrap_or(0.0);
            Some(ClassQuality { score: alignment * (1.0 - overlap), alignment, overlap })
        };
        let classes: Vec<_> = (0..count).map(of_class).collect();
        let average = |part: fn(&ClassQuality) -> f64| mean(classes.iter().flatten().map(part));
        Some(Quality {
            score: average(|class| class.score)?,
            alignment: average(|class| class.alignment)?,
            overlap: average(|class| class.overlap)?,
            classes,
        })
    }
}

/// Every neuron's standardised ranks on some labelled rows.
pub(super) struct HeldOut {
    columns: Vec<Vec<f32>>,
    labels: Vec<u32>,
    sizes: Vec<usize>,
}

impl HeldOut {
    /// Takes the given `positions` of each ranked column; `labels` are theirs.
    pub fn new(ranked: &[Ranked], positions: &[usize], labels: Vec<u32>, classes: usize) -> Self {
        let column = |own: &Ranked| {
            positions.iter().map(|&at| own.ranks[at]).map(own.standardiser()).collect()
        };
        let mut sizes = vec![0; classes];
        labels.iter().for_each(|&class| sizes[class as usize] += 1);
        Self { columns: ranked.iter().map(column).collect(), labels, sizes }
    }
}

/// The sum of a group's standardised rank columns. Only correlations are taken of it, so it serves
/// as their mean.
pub(super) fn profile(
    columns: impl Iterator<Item = impl Iterator<Item = f32>>,
    rows: usize,
) -> Vec<f32> {
    let mut sums = vec![0.0; rows];
    columns.for_each(|column| sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += value));
    sums
}
