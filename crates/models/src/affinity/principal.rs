//! The linear map to fewer columns that loses least.

use burn::tensor::Tensor;
use glassgraph_nn::{FeatureRows, Linear, Noise, matrix, to_vec};
use nalgebra::DMatrix;

use super::linear;

const ROUNDS: usize = 3;
/// Columns are made orthonormal so many at a time, so that most of the work is matrix products.
const BLOCK: usize = 32;
/// The share of the total variance that every direction is given, so that too few rows still
/// leave as many distinct directions as are wanted.
const RIDGE: f32 = 1e-6;

/// A layer `like` this one in shape and device, which centres `rows` and projects them on about
/// their leading principal directions, found by subspace iteration. Rows that are no wider than its
/// output keep their distances exactly.
///
/// The directions are then mixed by a random rotation. That changes no distance, and gives all
/// columns a like variance, so that standardising them does not magnify the weakest directions.
pub(super) fn principal(rows: &FeatureRows, like: &Linear, mut noise: Noise) -> Linear {
    let ([width, dim], device) = (like.weight.dims(), like.device());
    let mut random = |shape @ [rows, columns]: [usize; 2]| {
        matrix(noise.fresh().normal().take(rows * columns).collect(), shape, &device)
    };
    let mut weight = orthonormal(random([dim, dim.min(width)])).transpose();
    if width > dim {
        let mut basis = random([width, dim]) / (width as f32).sqrt();
        for _ in 0..ROUNDS {
            // The gradient of the variance along some directions is the covariance times them.
            let tracked = basis.clone().autodiff().require_grad();
            let projected = rows.times(tracked.clone(), None);
            let plain = projected.clone().without_autodiff();
            let centred = plain.clone() - plain.mean_dim(0);
            let ridge =
                RIDGE * to_vec(centred.clone().square().sum())[0] + f32::MIN_POSITIVE.sqrt();
            let gradients = (projected * centred.autodiff()).sum().backward();
            let stretched = tracked.grad(&gradients).expect("the projection depends on the basis");
            basis = orthonormal(stretched / ridge + basis);
        }
        weight = times(basis, weight);
    }
    let mean = rows.times(weight.clone(), None).mean_dim(0);
    linear(weight, mean.neg())
}

/// `map`, followed by a stretch of each principal direction of its output on `rows` by that
/// direction's variance to this `power`. The total variance stays as it is.
pub(super) fn sharpened(map: &Linear, rows: Tensor<2>, power: f64) -> Linear {
    let output = map.on(rows).apply();
    let (dim, products) = (output.dims()[1], times(output.clone().transpose(), output));
    let mut eigen = DMatrix::from_vec(dim, dim, to_vec(products)).cast::<f64>().symmetric_eigen();
    let variances = eigen.eigenvalues.map(|variance| variance.max(1e-12));
    let stretches = variances.map(|variance| variance.powf(power));
    let growth = variances.dot(&stretches.component_mul(&stretches)) / variances.sum();
    eigen.eigenvalues = stretches / growth.sqrt();
    let stretch = matrix(eigen.recompose().cast().data.into(), [dim, dim], &map.device());
    let bias = map.bias.as_ref().expect("a projection has a bias").val();
    linear(times(map.weight.val(), stretch.clone()), times(bias, stretch))
}

fn times(left: Tensor<2>, right: Tensor<2>) -> Tensor<2> {
    FeatureRows::Dense(left.into()).times(right, None)
}

/// Orthonormal columns with the same span, by block Gram–Schmidt.
fn orthonormal(columns: Tensor<2>) -> Tensor<2> {
    let ([length, count], device) = (columns.dims(), columns.device());
    let (mut rest, mut done) = (columns.transpose(), Vec::new());
    for first in (0..count).step_by(BLOCK) {
        let (size, left) = (BLOCK.min(count - first), count - first);
        let block = DMatrix::from_vec(length, size, to_vec(rest.clone().narrow(0, 0, size)));
        let block = matrix(block.qr().q().data.into(), [size, length], &device);
        if left > size {
            rest = rest.narrow(0, size, left - size);
            let overlaps = rest.clone().matmul(block.clone().transpose());
            rest = rest - overlaps.matmul(block.clone());
        }
        done.push(block);
    }
    Tensor::cat(done, 0).transpose()
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use glassgraph_nn::Init;

    use super::*;

    fn fit(rows: &Tensor<2>, dim: usize, seed: u64) -> Linear {
        let like = Init::new(Noise::new(0), &Device::flex()).linear(rows.dims()[1], dim);
        principal(&FeatureRows::Dense(rows.clone().into()), &like, Noise::new(seed))
    }

    /// The share of the variance of 300 rows in 90 columns that `dim` columns keep, when the rows
    /// lie in a space of `rank` dimensions, far from the origin.
    fn kept(rank: usize, dim: usize) -> f32 {
        let random = |seed, shape @ [rows, width]: [usize; 2]| {
            matrix(Noise::new(seed).normal().take(rows * width).collect(), shape, &Device::flex())
        };
        let rows = random(0, [300, rank]).matmul(random(1, [rank, 90])) + 5.0;
        let map = fit(&rows, dim, 2);
        let spread = |x: Tensor<2>| to_vec(x.square().sum())[0];
        spread(map.on(rows.clone()).apply()) / spread(rows.clone() - rows.mean_dim(0))
    }

    #[test]
    fn sharpening_shifts_variance_to_the_leading_direction() {
        let rows = matrix(vec![2.0, 0.0, -2.0, 0.0, 0.0, 1.0, 0.0, -1.0], [4, 2], &Device::flex());
        let map = fit(&rows, 2, 0);
        let lengths = sharpened(&map, rows.clone(), 0.5).on(rows).apply().square().sum_dim(1);
        // Variances of 4 and 1 become 16 and 1, and then add up to 5 again.
        for (found, wanted) in to_vec(lengths).into_iter().zip([16.0, 16.0, 1.0, 1.0]) {
            assert!((found - wanted * 5.0 / 17.0).abs() < 1e-4, "{found}");
        }
    }

    #[test]
    fn all_variance_is_kept_if_there_is_room_for_it() {
        for (rank, dim) in [(3, 40), (40, 40), (80, 90), (80, 130)] {
            assert!((kept(rank, dim) - 1.0).abs() < 2e-3, "{rank} in {dim}: {}", kept(rank, dim));
        }
        // Random directions would keep 40 / 90.
        assert!((0.8..1.0).contains(&kept(80, 40)), "{}", kept(80, 40));
    }
}
