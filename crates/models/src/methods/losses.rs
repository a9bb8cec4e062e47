//! The losses. Equation numbers are those of the INGENIOUS paper.

use burn::tensor::Tensor;
use glassgraph_nn::{Batch, LogPartition, column, matrix};

use crate::{Pairs, Reduction};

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

/// The divergence of each gate from the prior of its column.
fn divergence(gates: Tensor<2>, priors: &[f32]) -> Tensor<2> {
    let closed: Tensor<2> = 1.0 - gates.clone();
    let row = |values| matrix(values, [1, priors.len()], &gates.device());
    let (keep, drop) =
        (row(priors.into()), row(priors.iter().map(|keep| 1.0 - keep + 1e-6).collect()));
    gates.clone() * (gates / keep + 1e-6).log() + closed.clone() * (closed / drop + 1e-6).log()
}

/// The mean over nodes of the divergence of all their feature gates. It is a sum over features, so
/// that opening one costs the same however many there are.
pub(super) fn feature_info(gates: Tensor<2>, priors: &[f32]) -> Tensor<1> {
    divergence(gates, priors).mean() * priors.len() as f32
}

/// The number of messages that each edge carries.
fn arcs(batch: &Batch) -> Vec<f32> {
    batch.ends.iter().map(|[u, v]| if u == v && !batch.directed { 1.0 } else { 2.0 }).collect()
}

/// Equation 5: the mean over arcs of their gates' divergence.
pub(super) fn info(gates: Tensor<2>, keep: f32, batch: &Batch) -> Tensor<1> {
    let (divergence, arcs) = (divergence(gates, &[keep]), column(arcs(batch), &batch.device));
    (divergence * arcs.clone()).sum() / arcs.sum()
}

/// Equation 6, with the distance not squared: squaring it costs BA2Motifs most of its edge AUC.
pub(super) fn watchman(predicted: Tensor<2>, spectra: Tensor<2>, pairs: Pairs) -> Tensor<1> {
    let [graphs, width] = predicted.dims();
    let errors = match pairs {
        Pairs::Own => predicted - spectra,
        Pairs::All => (predicted.unsqueeze_dim::<3>(1) - spectra.unsqueeze_dim(0))
            .reshape([graphs * graphs, width]),
    };
    lengths(errors).mean()
}

/// AD-GCL's and MEGA's contrast: each graph must pick out its view, and each view its graph. The
/// matching pair is left out of the denominators.
pub(super) fn recognition(views: [Tensor<2>; 2], temperature: f32) -> Tensor<1> {
    let [raw, view] = views.map(unit);
    let matching = (raw.clone() * view.clone()).sum_dim(1).mean();
    let others: Tensor<2> = 1.0 - Tensor::eye(raw.dims()[0], &raw.device());
    let terms = ((raw.matmul(view.transpose()) - 1.0) / temperature).exp() * others;
    let partitions = terms.clone().sum_dim(0).log().mean() + terms.sum_dim(1).log().mean();
    partitions / 2.0 - (matching - 1.0) / temperature
}

/// R: the mean, over graphs that have edges, of the share of their arcs' weight that is dropped.
pub(super) fn dropped(gates: Tensor<2>, batch: &Batch) -> Tensor<1> {
    let graphs = || (0..batch.edges.count()).map(|graph| batch.edges.range(graph));
    let (mut shares, count) = (arcs(batch), graphs().filter(|edges| !edges.is_empty()).count());
    for edges in graphs() {
        let whole = shares[edges.clone()].iter().sum::<f32>() * count as f32;
        shares[edges].iter_mut().for_each(|share| *share /= whole);
    }
    (column(shares, &batch.device) * (gates.neg() + 1.0)).sum()
}

/// MEGA's instance term: the cosines of matching pairs less those of all others, over `B²`.
pub(super) fn instance(views: [Tensor<2>; 2]) -> Tensor<1> {
    let [raw, view] = views.map(unit);
    let pairs = (raw.dims()[0] as f32).powi(2);
    let matching = (raw.clone() * view.clone()).sum();
    (matching * 2.0 - (raw.sum_dim(0) * view.sum_dim(0)).sum()) / pairs
}

/// MEGA's feature term: the squared distance from the identity of the products of the two views'
/// features, which are first divided by their range, over `B²`.
pub(super) fn redundancy([raw, view]: [Tensor<2>; 2]) -> Tensor<1> {
    let ([graphs, width], device) = (raw.dims(), raw.device());
    let products = raw.transpose().matmul(view);
    let constant = products.clone().without_autodiff();
    let range = (constant.clone().max() - constant.min()).clamp_min(1e-6).unsqueeze();
    (products / range - Tensor::eye(width, &device)).square().sum() / (graphs as f32).powi(2)
}
