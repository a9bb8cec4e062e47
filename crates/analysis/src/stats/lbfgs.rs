//! Limited-memory BFGS with a backtracking line search, for smooth convex functions.

use std::collections::VecDeque;

use crate::stats::linear::{add_scaled, dot};

const MEMORY: usize = 10;
const MAX_STEPS: usize = 300;

/// Minimises `objective`, which gives a value and a gradient, from zero until no part of the
/// gradient exceeds `tolerance`. `precondition` multiplies by a rough inverse of the Hessian.
pub(crate) fn minimise(
    size: usize,
    tolerance: f64,
    objective: impl Fn(&[f64]) -> (f64, Vec<f64>),
    precondition: impl Fn(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let mut point = vec![0.0; size];
    let (mut value, mut gradient) = objective(&point);
    // Each entry: a step, the change in gradient that it made, and their inner product.
    let mut history = VecDeque::<(Vec<f64>, Vec<f64>, f64)>::new();
    for _ in 0..MAX_STEPS {
        if gradient.iter().all(|part| part.abs() <= tolerance) {
            break;
        }
        let mut rest = gradient.clone();
        let mut shares = Vec::new();
        for (step, change, curvature) in history.iter().rev() {
            let share = dot(step, &rest) / curvature;
            add_scaled(&mut rest, -share, change);
            shares.push(share);
        }
        let mut uphill = precondition(&rest);
        if let Some((_, change, curvature)) = history.back() {
            let scale = curvature / dot(change, &precondition(change));
            uphill.iter_mut().for_each(|part| *part *= scale);
        }
        for ((step, change, curvature), share) in history.iter().zip(shares.iter().rev()) {
            let correction = share - dot(change, &uphill) / curvature;
            add_scaled(&mut uphill, correction, step);
        }

        let slope = dot(&uphill, &gradient);
        let accepted = (0..20).find_map(|halvings| {
            let length = 0.5f64.powi(halvings);
            let mut next = point.clone();
            add_scaled(&mut next, -length, &uphill);
            let (next_value, next_gradient) = objective(&next);
            (next_value < value - 1e-4 * length * slope).then_some((
                next,
                next_value,
                next_gradient,
            ))
        });
        // No step helps once rounding error outweighs what is left to gain.
        let Some((next, next_value, next_gradient)) = accepted else { break };
        let minus =
            |new: &[f64], old: &[f64]| new.iter().zip(old).map(|(a, b)| a - b).collect::<Vec<_>>();
        let (step, change) = (minus(&next, &point), minus(&next_gradient, &gradient));
        let curvature = dot(&step, &change);
        if curvature > 0.0 {
            history.push_back((step, change, curvature));
        }
        if history.len() > MEMORY {
            history.pop_front();
        }
        (point, value, gradient) = (next, next_value, next_gradient);
    }
    point
}
