//! Testing suspect neurons by silencing them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::Serialize;

use crate::stats::{choose, mean};
use crate::{Analysis, Error, Inspector, Predictions, Scores};

/// What an intervention did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It did good, beyond chance.
    Helped,
    /// It did harm, beyond chance.
    Harmed,
    /// Neither can be shown.
    Inconclusive,
}

/// What came of replacing a confused pair's most suspect neurons by their means, on test rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ablation {
    /// The layer's name.
    pub layer: String,
    /// The pair, chosen on validation rows.
    pub classes: [usize; 2],
    /// The neurons' columns.
    pub neurons: Vec<usize>,
    /// Mistakes between the two classes, before and after.
    pub mistakes: [usize; 2],
    /// The model's metric, before and after.
    pub score: [Option<f64>; 2],
    /// The mean number of those mistakes when as many random live neurons are replaced.
    pub control_mistakes: Option<f64>,
    /// The mean of the metric then.
    pub control_score: Option<f64>,
    /// The chance that a random set leaves as few mistakes.
    pub p_value: f64,
    /// Whether it helped.
    pub outcome: Outcome,
}

impl Inspector<'_> {
    /// Ablates the shared neurons of each of `analysis`' confused pairs that has any in its
    /// `layer`th layer (from 0). `rerun` gets `(column, mean)` pairs, and must return the model's
    /// predictions with those columns of that layer set to those values.
    ///
    /// # Errors
    /// Those of `rerun`, or if its predictions do not fit the analysis.
    ///
    /// # Panics
    /// If there is no such layer.
    pub fn ablate<E: From<Error>>(
        &self,
        analysis: &Analysis,
        layer: usize,
        mut rerun: impl FnMut(&[(usize, f32)]) -> Result<Predictions, E>,
    ) -> Result<Vec<Ablation>, E> {
        let (settings, layer, metric) = (self.settings, &analysis.layers[layer], analysis.metric());
        let Some((labelled, before)) = self.labelled.as_ref().zip(analysis.test.as_ref()) else {
            return Ok(Vec::new());
        };
        let mut scores_without = |neurons: &[usize]| -> Result<Scores, E> {
            let predictions = rerun(&Vec::from_iter(
                neurons.iter().map(|&at| (at, layer.neurons[at].mean as f32)),
            ))?;
            self.check_predictions(&predictions, (&layer.name, analysis.rows))?;
            let classes = analysis.class_names.len().max(predictions.class_count());
            let scores = Scores::new(&predictions, labelled.labels, &labelled.test, classes);
            Ok(scores.expect("there is a labelled test row"))
        };
        let (live, mut random) = (layer.live(), fastrand::Rng::with_seed(settings.seed));
        let (mut ablations, mut controls_by_size) = (Vec::new(), BTreeMap::new());
        for pair in analysis
            .confused_pairs
            .iter()
            .filter_map(|&pair| layer.pair(pair))
            .filter(|pair| !pair.shared.is_empty())
        {
            let neurons: Vec<usize> = pair
                .shared
                .iter()
                .take(settings.ablated_neurons)
                .map(|suspect| suspect.neuron)
                .collect();
            let controls: &Vec<Scores> = match controls_by_size.entry(neurons.len()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    let sets = (0..settings.control_sets)
                        .map(|_| choose(&live, neurons.len(), &mut random));
                    slot.insert(sets.map(|set| scores_without(&set)).collect::<Result<_, E>>()?)
                }
            };
            let after = scores_without(&neurons)?;
            let mistakes @ [was, now] =
                [before, &after].map(|scores| scores.mistakes(pair.classes));
            let score = [before, &after].map(|scores| metric.of(scores));
            let by_chance = controls.iter().map(|control| control.mistakes(pair.classes));
            let tail = |hits: usize| (hits + 1) as f64 / (controls.len() + 1) as f64;
            let p_value = tail(by_chance.clone().filter(|&count| count <= now).count());
            // Mistakes that merely move to other classes are no gain.
            let outcome = if now < was && p_value <= settings.alpha && score[1] >= score[0] {
                Outcome::Helped
            } else if now > was
                && tail(by_chance.clone().filter(|&count| count >= now).count()) <= settings.alpha
            {
                Outcome::Harmed
            } else {
                Outcome::Inconclusive
            };
            ablations.push(Ablation {
                layer: layer.name.clone(),
                classes: pair.classes,
                neurons,
                mistakes,
                score,
                control_mistakes: mean(by_chance.map(|count| count as f64)),
                control_score: mean(controls.iter().filter_map(|control| metric.of(control))),
                p_value,
                outcome,
            });
        }
        Ok(ablations)
    }
}
