//! `inspect DATA --model FILE`: a look inside a saved classifier or encoder.

use std::path::Path;

use glassgraph_analysis::{
    Detail, Experiments, Inspection, Inspector, Matrix, Pooling, Task, UNKNOWN, pool,
};
use glassgraph_data::{Categories, Dataset, Encoding, Inputs, Level};
use glassgraph_models::{Classifier, ClassifierGraph, Embedder};

use super::analysing::{Examined, Recording, analyse, check_choice, is_chosen, topology};
use super::capacity::{Budget, admit_encoder};
use super::{Answers, Inspected, Workshop, fingerprint};
use crate::Result;
use crate::input::{classes, read_model};
use crate::predictions::TrainedOn;

/// A model that `embed` or `inspect` trained.
pub struct SavedModel(Kind);

enum Kind {
    Classifier(Box<(Classifier, TrainedOn)>),
    Encoder(Box<Embedder>),
}

impl SavedModel {
    /// Opens a `model.safetensors`.
    pub fn open(path: &Path) -> Result<Self> {
        read_model(path, Self::from_bytes)
    }

    /// Opens the content of one.
    pub fn from_bytes(bytes: &[u8]) -> glassgraph_models::Result<Self> {
        Ok(Self(match Classifier::is_in(bytes) {
            true => Kind::Classifier(Classifier::from_bytes(bytes)?.into()),
            false => Kind::Encoder(Embedder::from_bytes(bytes)?.into()),
        }))
    }

    /// How it reads a dataset's columns.
    pub fn encoding(&self) -> &Encoding {
        match &self.0 {
            Kind::Classifier(saved) => &saved.0.blueprint().encoding,
            Kind::Encoder(encoder) => encoder.encoding(),
        }
    }

    pub(super) fn level(&self) -> Level {
        match &self.0 {
            Kind::Classifier(_) => Level::Node,
            Kind::Encoder(encoder) => encoder.level(),
        }
    }

    pub(super) fn is_classifier(&self) -> bool {
        matches!(self.0, Kind::Classifier(_))
    }
}

impl From<Embedder> for SavedModel {
    fn from(encoder: Embedder) -> Self {
        Self(Kind::Encoder(encoder.into()))
    }
}

/// The dataset must be at the model's level.
pub(super) fn inspect(
    model: &SavedModel,
    dataset: &Dataset,
    workshop: &Workshop,
) -> Result<Inspected> {
    let depth = match &model.0 {
        Kind::Classifier(saved) => saved.0.blueprint().depth,
        Kind::Encoder(encoder) => encoder.settings().layers,
    };
    check_choice(&workshop.settings.layers, &Vec::from_iter(1..=depth))?;
    let inputs = model.encoding().apply(dataset)?;
    workshop.stopwatch.lap("reading");

    workshop.begin("Analysing")?;
    let inspected = match &model.0 {
        Kind::Classifier(saved) => of_classifier(saved, dataset, &inputs, workshop)?,
        Kind::Encoder(encoder) => Inspected::new(
            of_encoder(&encoder.clone().on(workshop.settings.device), dataset, &inputs, workshop)?,
            dataset.item_ids().clone(),
        ),
    };
    Ok(Inspected { unseen: inputs.unseen, ..inspected })
}

fn of_classifier(
    (classifier, trained_on): &(Classifier, TrainedOn),
    dataset: &Dataset,
    inputs: &Inputs,
    workshop: &Workshop,
) -> Result<Inspected> {
    let (blueprint, settings) = (classifier.blueprint(), workshop.settings);
    let (model, counts) = (&blueprint.settings, [blueprint.class_names.len(), 1]);
    Budget::new(inputs, model.architecture, counts, settings.memory_gb)
        .admit(model.width, blueprint.depth)?;
    let (graph, topology) =
        (ClassifierGraph::new(inputs, model, settings.device), topology(inputs)?);
    let labels = classes(dataset).map(|classes| renumber(classes, &blueprint.class_names));
    let parts =
        trained_on.parts(&fingerprint(dataset)?, graph.nodes()).or_else(|| dataset.split.clone());
    let task = Task {
        level: None,
        labels: labels.as_ref().map(|labels| &labels.codes[..]),
        parts: parts.as_deref(),
        class_names: Some(labels.as_ref().map_or(&blueprint.class_names, |labels| &labels.names)),
        topology: Some(&topology),
        features: Some(&inputs.nodes),
        degrees_only: blueprint.encoding.is_structural(),
    };
    let inspector = Inspector::new(graph.nodes(), task, &settings.analysis)?;
    let examined = Examined { classifier, graph: &graph, inspector: &inspector };
    let analysis = examined.analyse_with_control(&settings.layers, Detail::Full)?;
    let last = settings.layers.iter().copied().max().unwrap_or(blueprint.depth);
    let ablations = labels
        .is_some()
        .then(|| examined.ablate(&analysis, last, || workshop.check_stop()))
        .transpose()?;
    let experiments = Experiments { ablations, ..Experiments::default() };
    let inspection = Inspection::of_model(analysis, experiments, &settings.analysis);
    let answers = Some(Answers::new(classifier, &graph, parts));
    Ok(Inspected { answers, ..Inspected::new(inspection, dataset.node_ids.clone()) })
}

/// Numbers the data's classes as the model does, with any that it does not know after its own.
fn renumber(classes: &Categories, known: &[String]) -> Categories {
    let mut names = known.to_vec();
    let mut number = |name: &String| {
        names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.clone());
            names.len() - 1
        })
    };
    let numbers: Vec<usize> = classes.names.iter().map(&mut number).collect();
    let code = |node| classes.get(node).map_or(UNKNOWN, |class| numbers[class] as u32);
    Categories { codes: (0..classes.codes.len()).map(code).collect(), names }
}

fn of_encoder(
    encoder: &Embedder,
    dataset: &Dataset,
    inputs: &Inputs,
    workshop: &Workshop,
) -> Result<Inspection> {
    let (settings, graphs, is_network) =
        (workshop.settings, &dataset.graphs, dataset.level == Level::Node);
    admit_encoder(encoder, inputs, settings.memory_gb)?;
    let owners = graphs.graph_of_each_node();
    let record = |encoder: &Embedder| -> Result<Vec<Recording>> {
        let layers = encoder.layers(inputs);
        let width = layers[0].len() / graphs.node_count().max(1);
        let mut layers = Recording::all(layers, width);
        layers.retain(|layer| is_chosen(&settings.layers, layer.number));
        for layer in layers.iter_mut().filter(|_| !is_network) {
            let name = layer.name();
            layer.values = pool(
                Matrix::new(&name, &layer.values, layer.width)?,
                &owners,
                graphs.len(),
                Pooling::Mean,
            )?;
        }
        Ok(layers)
    };
    let labels = classes(dataset);
    // Any split holds labels out from an encoder that saw none, but not from one that learnt them.
    let unseen = labels.filter(|_| !encoder.settings().method.is_supervised());
    let drawn = || Some(glassgraph_analysis::stratified_split(&unseen?.codes, settings.seed));
    let (parts, topology) =
        (dataset.split.clone().or_else(drawn), is_network.then(|| topology(inputs)).transpose()?);
    let task = Task {
        level: Some(dataset.level),
        labels: labels.map(|labels| &labels.codes[..]),
        parts: parts.as_deref(),
        class_names: labels.map(|labels| &labels.names[..]),
        topology: topology.as_ref(),
        features: is_network.then_some(&inputs.nodes),
        degrees_only: encoder.encoding().is_structural(),
    };
    let (inspector, last) = (
        Inspector::new(dataset.item_count(), task, &settings.analysis)?,
        encoder.settings().layers,
    );
    let control = analyse(
        &inspector,
        (&record(&encoder.untrained(inputs))?, last),
        None,
        None,
        Detail::Light,
    )?;
    let analysis =
        analyse(&inspector, (&record(encoder)?, last), None, Some(&control), Detail::Full)?;
    Ok(Inspection::of_model(analysis, Experiments::default(), &settings.analysis))
}
