//! Seeded ways to divide labelled rows, each keeping the classes' proportions.

use std::collections::BTreeMap;
use std::iter::{repeat, repeat_n};

use glassgraph_data::Part;

use crate::UNKNOWN;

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
