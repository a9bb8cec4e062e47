//! How good an embedding and its edge scores are, and what trivial alternatives achieve.

mod agreement;
mod continuity;
mod edges;
mod fingerprints;
mod leaks;
mod trial;

pub use agreement::Agreement;
pub use continuity::Continuity;
pub use edges::{EdgeAuc, EdgeBaseline, Spread};
pub(crate) use fingerprints::mix;
pub use fingerprints::{morgan, raw_features, scaffold_groups, structure_groups, wl_counts};
pub use leaks::{Giveaway, giveaway};
pub use trial::{Measure, ProbeScores, Trial};

use crate::Matrix;
use crate::space::squared_distance;

/// The places in `among` of the `count` rows that are nearest to the one at `place`.
fn nearest(vectors: Matrix, among: &[usize], place: usize, count: usize) -> Vec<usize> {
    let own = vectors.row(among[place]);
    let distance = |other: usize| {
        // The bits of numbers that are not negative rise with them.
        (squared_distance(own, vectors.row(among[other])).to_bits(), other)
    };
    let mut others: Vec<_> = (0..among.len()).filter(|&at| at != place).map(distance).collect();
    others.select_nth_unstable(count - 1);
    others[..count].iter().map(|other| other.1).collect()
}

/// At most `count` of `rows`, chosen uniformly and left in their order.
pub fn sample(rows: &[usize], count: usize, seed: u64) -> Vec<usize> {
    crate::stats::choose(rows, count, &mut fastrand::Rng::with_seed(seed))
}
