//! INGENIOUS (Scafarto et al. 2023): two sampled views of a graph must agree with each other, and
//! not with what one of them left out.

use glassgraph_nn::{Pass, View};

use super::{Step, Term, losses};
use crate::networks::{Gated, Look};

/// Minimises equation 7. A term that is turned off is not computed.
pub(crate) fn step(network: &mut Gated, step: &mut Step) {
    let (batch, on, pass) = (step.batch, &step.settings.loss, &mut Pass::Training(step.noise));
    let embed = |look: &Look, gates, view, pass: &mut Pass| {
        step.vectors(network.encoder.forward(&look.input, gates, view, pass))
    };

    let look = network.look(batch, pass);
    let gates = network.gates(&look, batch, pass);
    let first = embed(&look, gates.clone(), View::Positive, pass);

    let contrast = (on.contrast > 0.0).then(|| {
        // The raw pass reads gated features, so a view with its own gates needs its own raw pass.
        let again = network.features.is_some().then(|| network.look(batch, pass));
        let look = again.as_ref().unwrap_or(&look);
        let second = embed(look, network.gates(look, batch, pass), View::Positive, pass);
        losses::contrast(first.clone(), second, on.temperature)
    });
    let negative = (on.negative > 0.0).then(|| {
        let complement = embed(&look, gates.clone().map(|gates| 1.0 - gates), View::Negative, pass);
        losses::negative(first.clone(), complement, on.temperature, on.negative_reduction)
    });
    let mut terms = vec![(Term::Contrast, contrast), (Term::Negative, negative)];
    terms.extend(step.regularisers(network, &look, gates, || first));
    step.minimise(network, terms);
}
