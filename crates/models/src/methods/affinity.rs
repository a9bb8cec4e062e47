//! The default recipe: the selector learns to tell a graph's edges from decoys.

use burn::tensor::activation::log_sigmoid;
use glassgraph_nn::column;

use super::{Step, Term};
use crate::affinity::Critic;

/// Noise-contrastive estimation. The items are sources, then their targets, then decoys.
///
/// A decoy pair counts for more the commoner its nodes' kinds are. At its best the critic then
/// gives `log p(u, v) / p(u)p(v) − rarity · log commonness(u) commonness(v)`, plus a constant.
pub(crate) fn step(critic: &mut Critic, commonness: &[f32], step: &mut Step) {
    let (pairs, settings) = (step.items.len() / 3, step.settings);
    if pairs == 0 {
        return step.minimise(critic, vec![(Term::Affinity, None)]);
    }
    let [sources, targets] = critic.roles(step.batch);
    let [linked, decoys] = [pairs, 2 * pairs].map(|first| {
        critic.affinity([
            sources.clone().narrow(0, 0, pairs),
            targets.clone().narrow(0, first, pairs),
        ])
    });
    let common = |at: usize| commonness[step.items[at]] * commonness[step.items[2 * pairs + at]];
    let weights = (0..pairs).map(|at| common(at).powf(settings.affinity.rarity)).collect();
    let weights = column(weights, &step.batch.device);
    let rejected = (log_sigmoid(decoys.neg()) * weights.clone()).sum() / weights.sum();
    let loss = (log_sigmoid(linked).mean() + rejected).neg();

    // The rate falls to 0 over the second half, so that seeds end up in agreement.
    let left = 2.0 * (1.0 - (step.epoch as f64 + 0.5) / settings.epochs as f64);
    let total = step.record(vec![(Term::Affinity, Some(loss))]).expect("there is a term");
    step.optimizer.descend_at(settings.learning_rate * left.min(1.0), critic, &total);
}
