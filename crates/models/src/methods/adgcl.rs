//! AD-GCL (Suresh et al. 2021): an augmenter drops the edges that make a graph hardest to
//! recognise, at a price for each, and the learner must recognise it all the same.

use burn::module::Module;
use glassgraph_nn::{Kinks, Pass};

use super::{Step, Term, losses};
use crate::networks::Augmented;

pub(crate) fn step(network: &mut Augmented, step: &mut Step) {
    let (batch, pass) = (step.batch, &mut Pass::Training(step.noise));
    if let Some(gates) = network.augmenter.gates(batch, pass) {
        let frozen = network.learner.valid();
        let views =
            frozen.views(batch, Some(gates.clone()), &mut Pass::Inference, &mut Kinks::Free);
        let terms = vec![
            (Term::Adversarial, Some(losses::recognition(views, step.settings.loss.temperature))),
            (Term::Dropped, Some(losses::dropped(gates, batch))),
        ];
        let total = step.record(terms).expect("there are terms");
        let rate = step.settings.augmenter.learning_rate;
        step.optimizer.descend_at(rate, &mut network.augmenter, &total);
    }
    teach(network, step, pass);
}

/// The learner's half of a step, here and in MEGA: it contrasts each graph with a view that the
/// frozen augmenter has sampled.
pub(super) fn teach(network: &mut Augmented, step: &mut Step, pass: &mut Pass) {
    let gates = network.augmenter.sample_frozen(step.batch, pass);
    let views = network.learner.views(step.batch, gates, pass, &mut Kinks::Free);
    let contrast = losses::recognition(views, step.settings.loss.temperature);
    step.minimise(&mut network.learner, vec![(Term::Contrast, Some(contrast))]);
}
