//! Eigenvalues of symmetric matrices that have no negative ones.

use nalgebra::DMatrix;

use super::largest;
use super::linear::{add_scaled, dot};

const LANCZOS_STEPS: usize = 48;

/// Every eigenvalue of a `size × size` matrix.
pub fn eigenvalues(matrix: Vec<f64>, size: usize) -> Vec<f64> {
    let eigenvalues = DMatrix::from_vec(size, size, matrix).symmetric_eigenvalues();
    eigenvalues.iter().map(|value| value.max(0.0)).collect()
}

/// The largest eigenvalue of the matrix that `multiply` applies, by Lanczos iteration.
pub fn largest_eigenvalue(size: usize, multiply: impl Fn(&[f64]) -> Vec<f64>) -> f64 {
    let mut random = fastrand::Rng::with_seed(0);
    let mut next: Vec<f64> = (0..size).map(|_| random.f64() - 0.5).collect();
    let steps = size.clamp(1, LANCZOS_STEPS);
    let (mut basis, mut projected) = (Vec::<Vec<f64>>::new(), vec![0.0; steps * steps]);
    let mut noise = 0.0;
    for step in 0..steps {
        let length = dot(&next, &next).sqrt();
        if length <= noise {
            break;
        }
        basis.push(next.iter().map(|value| value / length).collect());
        next = multiply(&basis[step]);
        noise = 1e-10 * dot(&next, &next).sqrt();
        // Rounding lets earlier directions back in unless they are removed twice.
        for (at, direction) in basis.iter().enumerate().chain(basis.iter().enumerate()) {
            let share = dot(direction, &next);
            add_scaled(&mut next, -share, direction);
            projected[step * steps + at] += share;
            projected[at * steps + step] = projected[step * steps + at];
        }
    }
    largest(eigenvalues(projected, steps)).unwrap_or(0.0)
}
