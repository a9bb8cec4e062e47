//! Seeded ways to divide labelled rows, each keeping the classes' proportions.

use std::collections::BTreeMap;
use std::iter::{repeat, repeat_n};

use glassgraph_data::Part;

use crate::UNKNOWN;
use crate::arrays::class_count;

/// The rows of each class that occurs, in a random order.
pub(crate) fn shuffled_classes(classes: &[u32], seed: u64) -> Vec<Vec<usize>> {
    let mut members = BTreeMap::<u32, Vec<usize>>::new();
    for (row, &class) in classes.iter().enumerate().filter(|(_, class)| **class != UNKNOWN) {
        members.entry(class).or_default().push(row);
    }
    let mut random = fastrand::Rng::with_seed(seed);
    members.values_mut().for_each(|rows| random.shuffle(rows));
    members.into_values().collect()
}

/// The rows of each of `folds` folds, among which every class is dealt evenly. Rows whose class is
/// [`UNKNOWN`] are in none.
pub fn stratified_folds(classes: &[u32], folds: usize, seed: u64) -> Vec<Vec<usize>> {
    let rows = shuffled_classes(classes, seed).concat();
    (0..folds).map(|fold| rows.iter().skip(fold).step_by(folds).copied().collect()).collect()
}

/// Gives each class's rows to training, validation and test in the shares 60/20/20. A class with
/// three rows or more is in all three parts. Unlabelled rows are [`Part::Unused`].
pub fn stratified_split(classes: &[u32], seed: u64) -> Vec<Part> {
    split(classes, seed, |size| {
        let held_out = ((size + 2) / 5).max(usize::from(size >= 3));
        [size - 2 * held_out, held_out]
    })
}

/// Gives 20 rows of each class to training, 30 to validation and the rest to test. A class with
/// fewer than 80 rows is divided in the proportions 20/30/30.
pub fn per_class_split(classes: &[u32], seed: u64) -> Vec<Part> {
    split(classes, seed, |size| [size.div_ceil(4).min(20), (size * 3 / 8).min(30)])
}

/// `sizes` gives the numbers of training and validation rows for a class of some size.
fn split(classes: &[u32], seed: u64, sizes: impl Fn(usize) -> [usize; 2]) -> Vec<Part> {
    let mut parts = vec![Part::Unused; classes.len()];
    for rows in shuffled_classes(classes, seed) {
        let [training, validation] = sizes(rows.len());
        let order = repeat_n(Part::Train, training).chain(repeat_n(Part::Validation, validation));
        rows.into_iter()
            .zip(order.chain(repeat(Part::Test)))
            .for_each(|(row, part)| parts[row] = part);
    }
    parts
}

/// The rows of one fit of a probe.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Holdout {
    /// It learns from these.
    pub train: Vec<usize>,
    /// These choose its penalty; if there are none, parts of `train` do.
    pub validation: Vec<usize>,
    /// It is scored on these.
    pub test: Vec<usize>,
}

/// How rows are divided for a probe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Splitter<'a> {
    /// Each of so many folds is predicted from the others.
    Folds(usize),
    /// This share of the rows predicts the rest, in five draws.
    Share(f64),
    /// A part per row. Without test rows, the validation rows are scored.
    Given(&'a [Part]),
}

impl Splitter<'_> {
    /// Divides the rows whose stratum is not [`UNKNOWN`]. Unless the parts are given, rows of one
    /// group stay together, and each stratum is shared out as evenly as that allows.
    pub fn holdouts(self, strata: &[u32], groups: Option<&[u32]>, seed: u64) -> Vec<Holdout> {
        let known: Vec<usize> = (0..strata.len()).filter(|&row| strata[row] != UNKNOWN).collect();
        let holdouts = match self {
            Self::Folds(count) => folds(&known, strata, groups, count, seed),
            Self::Share(share) => (0..5)
                .map(|draw| {
                    let seed = seed.wrapping_mul(5).wrapping_add(draw);
                    let mut parts = deal(&known, strata, groups, &[share, 1.0 - share], seed);
                    Holdout {
                        test: parts.remove(1),
                        train: parts.remove(0),
                        validation: Vec::new(),
                    }
                })
                .collect(),
            Self::Given(parts) => {
                let [train, mut validation, mut test] = [Part::Train, Part::Validation, Part::Test]
                    .map(|part| {
                        known.iter().copied().filter(|&row| parts[row] == part).collect::<Vec<_>>()
                    });
                if !parts.contains(&Part::Test) {
                    test = std::mem::take(&mut validation);
                }
                vec![Holdout { train, validation, test }]
            }
        };
        holdouts.into_iter().filter(|holdout| !holdout.test.is_empty()).collect()
    }
}

/// Holds out each of `count` folds of `rows` in turn.
pub(crate) fn folds(
    rows: &[usize],
    strata: &[u32],
    groups: Option<&[u32]>,
    count: usize,
    seed: u64,
) -> Vec<Holdout> {
    let count = count.min(rows.len());
    let parts = deal(rows, strata, groups, &vec![1.0 / count as f64; count], seed);
    let holdout = |fold: usize| {
        let mut train = [parts[..fold].concat(), parts[fold + 1..].concat()].concat();
        train.sort_unstable();
        Holdout { train, validation: Vec::new(), test: parts[fold].clone() }
    };
    (0..count).map(holdout).collect()
}

/// Deals whole groups, largest first, each to the part that is least full of the group's strata.
fn deal(
    rows: &[usize],
    strata: &[u32],
    groups: Option<&[u32]>,
    shares: &[f64],
    seed: u64,
) -> Vec<Vec<usize>> {
    let group = |row: &usize| groups.map_or(*row, |groups| groups[*row] as usize);
    let mut rows = rows.to_vec();
    rows.sort_by_key(group);
    let mut members: Vec<&[usize]> = rows.chunk_by(|a, b| group(a) == group(b)).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut members);
    members.sort_by_key(|own| std::cmp::Reverse(own.len()));

    let width = class_count(strata);
    let (mut parts, mut held) =
        (vec![Vec::<usize>::new(); shares.len()], vec![0.0; shares.len() * width]);
    for own in members {
        let fullness = |part: usize| {
            let alike: f64 = own.iter().map(|&row| held[part * width + strata[row] as usize]).sum();
            // Counting half of the group itself keeps large groups out of a small part.
            let alike = alike / own.len() as f64 + own.len() as f64 / 2.0;
            (alike / shares[part], parts[part].len() as f64 / shares[part])
        };
        let emptier = |best, part| if fullness(part) < fullness(best) { part } else { best };
        let part = (1..shares.len()).fold(0, emptier);
        own.iter().for_each(|&row| held[part * width + strata[row] as usize] += 1.0);
        parts[part].extend(own);
    }
    parts.iter_mut().for_each(|rows| rows.sort_unstable());
    parts
}
