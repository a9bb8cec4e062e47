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
use crate::stats::linear::{Factor, dot, map_blocks, product};

/// The rows whose distances to all others come from one product.
const BLOCK: usize = 128;

/// For each row of `among`, the places there of the `count` others that are nearest to it.
fn nearest(vectors: Matrix, among: &[usize], count: usize) -> Vec<Vec<usize>> {
    let width = vectors.width();
    let values: Vec<f64> =
        among.iter().flat_map(|&row| vectors.row(row)).map(|&value| value.into()).collect();
    let squares: Vec<f64> = values.chunks(width).map(|row| dot(row, row)).collect();
    let closest = |(&place, products): (&usize, &[f64])| {
        // The squared distance, less the square of this row, which all share.
        let distance = |other: usize| (squares[other] - 2.0 * products[other], other);
        let mut others: Vec<_> = (0..among.len()).filter(|&at| at != place).map(distance).collect();
        others.select_nth_unstable_by(count - 1, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        others[..count].iter().map(|other| other.1).collect()
    };
    map_blocks(&Vec::from_iter(0..among.len()), BLOCK, |places| {
        let block = Factor::rows(&values[places[0] * width..][..places.len() * width], width);
        let products = product(block, Factor::rows(&values, width).transposed());
        places.iter().zip(products.chunks(among.len())).map(closest).collect()
    })
}

/// At most `count` of `rows`, chosen uniformly and left in their order.
pub fn sample(rows: &[usize], count: usize, seed: u64) -> Vec<usize> {
    crate::stats::choose(rows, count, &mut fastrand::Rng::with_seed(seed))
}
