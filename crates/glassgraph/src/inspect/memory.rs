//! Each kind of inspection, with no output folder.

use std::borrow::Cow;

use glassgraph_analysis::{Inspection, Table};
use glassgraph_data::arrays::Arrays;
use glassgraph_data::words::printable;
use glassgraph_data::{Dataset, Ids, Part, Unseen};
use glassgraph_models::{Classifier, ClassifierGraph};
use glassgraph_report::inspection_page;

use super::{
    Controls, InspectSettings, SavedModel, Spread, Workers, Workshop, activations, fingerprint,
    saved, sweep,
};
use crate::input::set_level;
use crate::predictions::softmax;
use crate::{Observer, Result};

/// What an inspection found.
#[derive(Debug)]
pub struct Inspected {
    /// The content of `fsam.json`.
    pub inspection: Inspection,
    /// What each row is called.
    pub ids: Ids,
    /// Those of a sweep's recommended classifier, or of a saved one.
    pub answers: Option<Answers>,
    /// The model file of a sweep's recommended classifier.
    pub model: Option<Vec<u8>>,
    /// The categories that a saved model had never seen.
    pub unseen: Vec<Unseen>,
    /// Which named arrays were read and which ignored, as a line of text.
    pub reading: String,
}

/// A classifier's answer for every node.
#[derive(Debug)]
pub struct Answers {
    /// A name for each logit.
    pub class_names: Vec<String>,
    /// Nodes × classes.
    pub logits: Vec<f32>,
    /// Each node's part of the split that the classifier was judged on.
    pub parts: Option<Vec<Part>>,
}

impl Answers {
    pub(super) fn new(
        classifier: &Classifier,
        graph: &ClassifierGraph,
        parts: Option<Vec<Part>>,
    ) -> Self {
        let class_names = classifier.blueprint().class_names.clone();
        Self { class_names, logits: classifier.run(graph).logits, parts }
    }

    /// Nodes × classes.
    pub fn probabilities(&self) -> Vec<f32> {
        softmax(self.logits.clone(), self.class_names.len()).1
    }
}

impl Inspected {
    pub(super) fn new(inspection: Inspection, ids: Ids) -> Self {
        let (unseen, reading) = Default::default();
        Self { inspection, ids, answers: None, model: None, unseen, reading }
    }

    /// The tables that the command writes as CSV.
    pub fn tables(&self) -> Vec<Table> {
        self.inspection.tables(&self.ids)
    }

    /// The conclusions, with an empty line between paragraphs.
    pub fn diagnosis(&self) -> String {
        Vec::from_iter(self.inspection.diagnosis.iter().cloned().map(printable)).join("\n\n")
    }

    /// The report, as one HTML page.
    pub fn page(&self, title: &str) -> String {
        inspection_page(title, &self.inspection, &self.ids)
    }
}

/// Inspects any model from its arrays, which are named as for `--activations`.
pub fn inspect_arrays(
    arrays: Arrays,
    controls: Controls,
    settings: &InspectSettings,
    observer: &dyn Observer,
) -> Result<Inspected> {
    activations::inspect(arrays, controls, &Workshop::in_memory(settings, observer)?)
}

/// Trains and compares node classifiers of several depths. With `spread`, they are trained
/// wherever that sends them, and the result is the same.
pub fn inspect_depths(
    dataset: &Dataset,
    settings: &InspectSettings,
    spread: Option<&Spread>,
    observer: &dyn Observer,
) -> Result<Inspected> {
    let workers = spread.map(|spread| fingerprint(dataset).map(|data| Workers { spread, data }));
    let workshop = Workshop::in_memory(settings, observer)?;
    sweep::inspect(dataset, None, workers.transpose()?.as_ref(), &workshop)
}

/// Inspects a classifier from a sweep, or an encoder, on data that was read with its encoding.
pub fn inspect_model(
    model: &SavedModel,
    dataset: &Dataset,
    settings: &InspectSettings,
    observer: &dyn Observer,
) -> Result<Inspected> {
    let (workshop, mut dataset) =
        (Workshop::in_memory(settings, observer)?, Cow::Borrowed(dataset));
    if dataset.level != model.level() {
        set_level(dataset.to_mut(), model.level(), workshop.source)?;
    }
    saved::inspect(model, &dataset, &workshop)
}
