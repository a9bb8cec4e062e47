//! MEGA (Gao et al. 2022): an augmenter makes the views from which one step of learning would
//! leave the learner with the best features.

use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_nn::{Kinks, Pass};

use super::{Step, Term, adgcl, losses};
use crate::networks::{Augmented, Learner};
use crate::optimizer::Direction;

/// How far the weights move in a finite difference: well above rounding, and well below curvature.
const NUDGE: f32 = 2e-4;

pub(crate) fn step(network: &mut Augmented, step: &mut Step) {
    let pass = &mut Pass::Training(step.noise);
    adgcl::teach(network, step, pass);
    if let Some(surrogate) = meta_surrogate(network, step, pass) {
        let rate = step.settings.augmenter.learning_rate;
        step.optimizer.descend_at(rate, &mut network.augmenter, &surrogate);
    }
}

/// A quantity whose gradient in the augmenter's weights is that of the meta loss.
///
/// The gates w act only through the weights θ′ = θ − η ∇θ L(θ, w) that they would teach. So with v
/// the meta loss's gradient at θ′, theirs is −η times the derivative of ∇w L(θ, w) along v.
pub(super) fn meta_surrogate(
    Augmented { learner, augmenter }: &Augmented,
    step: &mut Step,
    pass: &mut Pass,
) -> Option<Tensor<1>> {
    let (batch, settings) = (step.batch, step.settings);
    let gates = augmenter.gates(batch, pass)?;
    let dropped = losses::dropped(gates.clone(), batch).clamp_min(1e-6).unsqueeze();
    let gates = gates * settings.augmenter.gate_scale / dropped;
    let constant = gates.clone().without_autodiff();
    // All gradients of L at these weights, and that of the gates among them.
    let lesson = |learner: &Learner, kinks: &mut Kinks| {
        let gates = constant.clone().autodiff().require_grad();
        let views = learner.views(batch, Some(gates.clone()), &mut Pass::Inference, kinks);
        let gradients = losses::recognition(views, settings.loss.temperature).backward();
        (gates.grad(&gradients).expect("the loss depends on the gates"), gradients)
    };

    let (mut kinks, rate) = (Kinks::recording(), settings.augmenter.look_ahead);
    let (here, gradients) = lesson(learner, &mut kinks);
    let ahead =
        Direction::new(gradients, learner).combine(learner, |weight, along| weight - along * rate);

    let pass = &mut Pass::Unnormalised(pass.noise().expect("this is training"));
    let views = ahead.views(batch, Some(constant.clone()), pass, &mut Kinks::Free);
    let terms = vec![
        (Term::Instance, Some(losses::instance(views.clone()))),
        (Term::Redundancy, Some(losses::redundancy(views))),
    ];
    let meta = step.record(terms).expect("there are terms");
    let along = Direction::new(meta.backward(), &ahead);

    let distance: Tensor<1> = NUDGE / along.length(learner).clamp_min(1e-20);
    let nudged = along.combine(learner, |weight, along| weight + along * distance.clone());
    let (there, _) = lesson(&nudged.valid(), &mut kinks.replaying());
    Some((gates * ((there - here) * -rate / distance.unsqueeze())).sum())
}
