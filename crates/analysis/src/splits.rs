//! Seeded ways to divide labelled rows, each keeping the classes' proportions.

use std::collections::BTreeMap;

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
