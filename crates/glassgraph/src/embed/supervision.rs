//! The labels that GSAT learns from, and what it predicts. No other method comes here.

use std::fmt::Write;

use glassgraph_data::words::counted;
use glassgraph_data::{Dataset, Labels, Part};
use glassgraph_models::{Examples, Method};

use crate::input::classes;
use crate::{Error, Result};

/// The labelled items of the training part or, if no split is given, all labelled items.
pub(super) struct Supervision<'a> {
    items: Vec<(usize, u32)>,
    classes: &'a [String],
    /// The given split, or else which items were trained on.
    pub(super) parts: Vec<Part>,
}

impl<'a> Supervision<'a> {
    pub(super) fn new(dataset: &'a Dataset, method: Method) -> Result<Self> {
        let Some(known) = classes(dataset) else {
            let found = match &dataset.labels {
                Some(Labels::Numbers(_)) => "these labels are numbers or several tasks",
                _ => "this data has no labels",
            };
            return Err(Error::Input(format!(
                "{method} learns to predict classes, and {found}; name a column of classes with --label"
            )));
        };
        let all = 0..dataset.item_count();
        let part = |item| if known.get(item).is_some() { Part::Train } else { Part::Unused };
        let parts = dataset.split.clone().unwrap_or_else(|| all.clone().map(part).collect());
        let items = (all.filter(|&item| parts[item] == Part::Train))
            .filter_map(|item| Some((item, known.get(item)? as u32)));
        Ok(Self { items: items.collect(), classes: &known.names, parts })
    }

    /// Follows the examples to their `places` in the order of training.
    pub(super) fn renumber(&mut self, places: &[usize]) {
        self.items.iter_mut().for_each(|(item, _)| *item = places[*item]);
        self.items.sort_unstable();
    }

    pub(super) fn examples(&self) -> Examples<'_> {
        Examples::Labelled { items: &self.items, classes: self.classes }
    }

    /// Sentences on what was trained on, and on how often `predicted` is right where it was not.
    pub(super) fn verdict(&self, dataset: &Dataset, predicted: &[usize]) -> String {
        let noun = dataset.level.noun();
        let mut words =
            format!("It learnt from the labels of {}.", counted(self.items.len(), noun));
        let hit = |item: usize| Some(classes(dataset)?.get(item)? == predicted[item]);
        for (part, name) in [(Part::Validation, "Validation"), (Part::Test, "Test")] {
            let held_out = (0..predicted.len()).filter(|&item| self.parts[item] == part);
            let hits: Vec<bool> = held_out.filter_map(hit).collect();
            if !hits.is_empty() {
                let accuracy = hits.iter().filter(|&&hit| hit).count() as f64 / hits.len() as f64;
                let _ = write!(
                    words,
                    " {name} accuracy: {accuracy:.3} on {}.",
                    counted(hits.len(), noun)
                );
            }
        }
        if dataset.split.is_none() {
            words += " None was held out; to measure accuracy, pass --split.";
        }
        words
    }
}
