//! Principal components, which make wide vectors cheap to compare.

use super::{dot, some_rows};
use crate::Matrix;
use crate::stats::linear::{Factor, map_blocks, product};

const MOST_ROWS: usize = 4000;
const ROUNDS: usize = 5;

/// Each vector's first `count` principal components, found by orthogonal iteration on a sample.
/// Those beyond the rank of the sample are 0.
pub(super) fn principal_components(vectors: Matrix, count: usize, seed: u64) -> Vec<f32> {
    let (width, (rows, sample)) = (vectors.width(), some_rows(vectors, MOST_ROWS, seed));
    let mut sums = vec![0.0; width];
    for row in sample.chunks(width) {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
    }
    let mean: Vec<f32> = sums.iter().map(|sum| (sum / rows.len() as f64) as f32).collect();
    let centred = |rows: &[f32]| {
        let mut rows = rows.to_vec();
        for row in rows.chunks_mut(width) {
            row.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean);
        }
        rows
    };
    let project = |rows: &[f32], axes: &[f32]| {
        product(Factor::rows(rows, width), Factor::rows(axes, width).transposed())
    };
    let (sample, mut random) = (centred(&sample), fastrand::Rng::with_seed(seed));
    let mut axes: Vec<f32> = (0..count * width).map(|_| random.f32() - 0.5).collect();
    for _ in 0..ROUNDS {
        let scores = project(&sample, &axes);
        axes = product(Factor::rows(&scores, count).transposed(), Factor::rows(&sample, width));
        orthonormalise(&mut axes, width);
    }
    map_blocks(vectors.values(), 256 * width, |rows| project(&centred(rows), &axes))
}

/// Gram–Schmidt. A row that lies within those before it becomes 0.
fn orthonormalise(rows: &mut [f32], width: usize) {
    let length = |row: &[f32]| row.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
    for start in (0..rows.len()).step_by(width) {
        let (earlier, rest) = rows.split_at_mut(start);
        let row = &mut rest[..width];
        let before = length(row);
        // Rounding lets earlier directions back in unless they are removed twice.
        for axis in earlier.chunks(width).chain(earlier.chunks(width)) {
            let share = dot(axis, row);
            row.iter_mut().zip(axis).for_each(|(value, axis)| *value -= share * axis);
        }
        let after = length(row);
        let scale = if after > 1e-6 * before { 1.0 / after } else { 0.0 };
        row.iter_mut().for_each(|value| *value = (f64::from(*value) * scale) as f32);
    }
}
