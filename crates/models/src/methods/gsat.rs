//! GSAT (Miao et al. 2022): one sampled view of a graph must predict its class.

use glassgraph_nn::{CrossEntropy, Pass, Target, View};

use super::{Step, Term};
use crate::networks::Gated;

/// `classes` has the class of each item that is trained on, under that item's number.
pub(crate) fn step(network: &mut Gated, classes: &[u32], step: &mut Step) {
    let (batch, pass) = (step.batch, &mut Pass::Training(step.noise));
    let look = network.look(batch, pass);
    let gates = network.gates(&look, batch, pass);
    let view = network.encoder.forward(&look.input, gates.clone(), View::Positive, pass);

    let logits = network.head.as_ref().expect("GSAT has classes").on(step.vectors(view)).apply();
    let weight = (step.items.len() as f32).recip();
    let targets = step.items.iter().map(|&item| Target { class: classes[item], weight }).collect();
    let mut terms = vec![(Term::Label, Some(CrossEntropy { logits, targets }.apply().sum()))];
    terms.extend(step.regularisers(network, &look, gates, || step.vectors(look.raw.clone())));
    step.minimise(network, terms);
}
