//! The Mantel test, for correlations between values that belong to pairs.

use serde::Serialize;

use super::{centred_unit, linear, pairs, pearson};

/// Up to this many classes, every permutation is tried.
const MOST_ENUMERATED: usize = 8;

/// How well one value of class pairs predicts another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Mantel {
    /// Pearson's correlation over unordered pairs.
    pub correlation: f64,
    /// The share of the classes' permutations that correlate at least as well.
    pub p_value: Option<f64>,
}

/// Correlates two lists in the order of [`pairs`]`(size)`. `None` if either is constant, as it is
/// for fewer than three classes. With no `draws` there is no p-value.
pub fn mantel(size: usize, left: &[f64], right: &[f64], draws: usize, seed: u64) -> Option<Mantel> {
    let correlation = pearson(left, right)?;
    if draws == 0 {
        return Some(Mantel { correlation, p_value: None });
    }
    let mut square = vec![0.0; size * size];
    for ([a, b], value) in pairs(size).zip(centred_unit(left)?) {
        (square[a * size + b], square[b * size + a]) = (value, value);
    }
    // `square` sums to zero, so `right` needs no centring and its many zeros can be skipped.
    let length = linear::dot(&centred_unit(right)?, right);
    let terms: Vec<_> = pairs(size).zip(right).filter(|term| *term.1 != 0.0).collect();
    let permuted = |order: &[usize]| {
        terms.iter().map(|&([a, b], value)| square[order[a] * size + order[b]] * value).sum::<f64>()
            / length
    };
    let mut order: Vec<usize> = (0..size).collect();
    let bar = permuted(&order) - 1e-12;
    let (mut hits, mut tried) = (1.0, 1.0);
    let mut random = fastrand::Rng::with_seed(seed);
    loop {
        if size > MOST_ENUMERATED && tried <= draws as f64 {
            random.shuffle(&mut order);
        } else if size > MOST_ENUMERATED || !next_permutation(&mut order) {
            return Some(Mantel { correlation, p_value: Some(hits / tried) });
        }
        hits += f64::from(permuted(&order) >= bar);
        tried += 1.0;
    }
}

/// Steps to the next order in lexical sequence, if there is one.
fn next_permutation(order: &mut [usize]) -> bool {
    let Some(pivot) = order.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    let larger = order[pivot + 1..].partition_point(|&value| value > order[pivot]);
    order.swap(pivot, pivot + larger);
    order[pivot + 1..].reverse();
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn independent_matrices_are_rejected_one_time_in_twenty() {
        let mut random = fastrand::Rng::with_seed(0);
        for (size, draws) in [(8, 1), (10, 199)] {
            let mut draw = || pairs(size).map(|_| random.f64()).collect::<Vec<_>>();
            let p_values =
                (0..300).map(|seed| mantel(size, &draw(), &draw(), draws, seed).unwrap().p_value);
            let rejected = p_values.filter(|p| p.unwrap() <= 0.05).count();
            assert!((6..=26).contains(&rejected), "{rejected} of 300");
        }
    }

    #[test]
    fn a_perfect_match_has_the_least_possible_p_value() {
        for (size, least) in [(3, 1.0 / 6.0), (5, 1.0 / 120.0), (12, 1e-4)] {
            let values: Vec<f64> = pairs(size).map(|[a, b]| (a * a + 20 * b) as f64).collect();
            assert_eq!(mantel(size, &values, &values, 9999, 0).unwrap().p_value, Some(least));
        }
        assert_eq!(mantel(2, &[0.3], &[4.0], 9999, 0), None);
    }
}
