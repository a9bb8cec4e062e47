//! The four losses, with the paper's equation numbers.

use std::ops::{Add, Mul};

use burn::tensor::Tensor;
use glassgraph_nn::{Batch, LogPartition, column};
use serde::{Deserialize, Serialize};

use crate::{LossWeights, Reduction};

/// A value for each loss, before its weight; `None` if it is turned off or undefined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Losses<T = f64> {
    /// Between two sampled views.
    pub contrast: Option<T>,
    /// Between a view and its complement.
    pub negative: Option<T>,
    /// Between the gates and their prior.
    pub info: Option<T>,
    /// Between the predicted and the true spectrum.
    pub watchman: Option<T>,
}

impl<T> Losses<T> {
    pub(crate) const NAMES: [&str; 4] = ["contrast", "negative", "info", "watchman"];

    pub(crate) fn into_array(self) -> [Option<T>; 4] {
        [self.contrast, self.negative, self.info, self.watchman]
    }

    pub(crate) fn from_array([contrast, negative, info, watchman]: [Option<T>; 4]) -> Self {
        Self { contrast, negative, info, watchman }
    }
}

impl<T: Mul<f64, Output = T> + Add<Output = T>> Losses<T> {
    /// Equation 7: the weighted sum of the terms, if there are any.
    pub fn total(self, weights: &LossWeights) -> Option<T> {
        let weights = [weights.contrast, weights.negative, weights.info, weights.watchman];
        let terms = self.into_array().into_iter().zip(weights);
        terms.filter_map(|(term, weight)| Some(term? * f64::from(weight))).reduce(T::add)
    }
}

/// The length of each row. The floor keeps the gradient of a zero row finite.
fn lengths(rows: Tensor<2>) -> Tensor<2> {
    rows.square().sum_dim(1).clamp_min(1e-24).sqrt()
}

fn unit(rows: Tensor<2>) -> Tensor<2> {
    rows.clone() / lengths(rows)
}

/// Equations 2 and 3: each of the `2B` rows must pick out its other view from all the rest.
pub(super) fn contrast(first: Tensor<2>, second: Tensor<2>, temperature: f32) -> Tensor<1> {
    let (first, second) = (unit(first), unit(second));
    let agreement = (first.clone() * second.clone()).sum_dim(1).mean() / temperature;
    LogPartition { units: Tensor::cat(vec![first, second], 0), temperature }.apply().mean()
        - agreement
}

/// Equation 4, in its closed form.
pub(super) fn negative(
    view: Tensor<2>,
    complement: Tensor<2>,
    temperature: f32,
    reduction: Reduction,
) -> Tensor<1> {
    let similarity = (unit(view) * unit(complement)).sum_dim(1);
    let terms = (((similarity - 1.0) / temperature).exp() * 2.0).log1p();
    match reduction {
        Reduction::Sum => terms.sum(),
        Reduction::Mean => terms.mean(),
    }
}

/// Equation 5: the mean over arcs of the divergence of a gate from the prior `keep`.
pub(super) fn info(gates: Tensor<2>, keep: f32, batch: &Batch) -> Tensor<1> {
    let closed: Tensor<2> = 1.0 - gates.clone();
    let divergence = gates.clone() * (gates / keep + 1e-6).log()
        + closed.clone() * (closed / (1.0 - keep + 1e-6) + 1e-6).log();
    let arcs = |&[u, v]: &[u32; 2]| if u == v && !batch.directed { 1.0 } else { 2.0 };
    let arcs = column(batch.ends.iter().map(arcs).collect(), &batch.device);
    (divergence * arcs.clone()).sum() / arcs.sum()
}

/// Equation 6, with the distance not squared: squaring it costs BA2Motifs most of its edge AUC.
pub(super) fn watchman(predicted: Tensor<2>, spectra: Tensor<2>) -> Tensor<1> {
    lengths(predicted - spectra).mean()
}
