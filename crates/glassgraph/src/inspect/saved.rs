//! `inspect DATA --model FILE`: a look inside a saved classifier or encoder.

use std::path::Path;

use glassgraph_analysis::{
    Detail, Experiments, Inspection, Inspector, Matrix, Pooling, Task, UNKNOWN, pool,
};
use glassgraph_data::{Categories, Dataset, Inputs, Level, ReadOptions};
use glassgraph_models::{Classifier, ClassifierGraph, Embedder};

use super::analysing::{Examined, Recording, analyse, check_choice, is_chosen, topology};
use super::{Inspected, Workshop};
use crate::Result;
use crate::input::{classes, read_model, set_level};
use crate::predictions::{self, PREDICTIONS, TrainedOn};
use crate::record::Record;

enum Saved {
    Classifier(Box<(Classifier, TrainedOn)>),
    Encoder(Box<Embedder>),
}

pub(super) fn inspect(
    data: &Path,
    read: &ReadOptions,
    model: &Path,
    workshop: &mut Workshop,
) -> Result<Inspected> {
    let saved = read_model(model, |bytes| match Classifier::is_in(bytes) {
        true => Classifier::from_bytes(bytes).map(|opened| Saved::Classifier(opened.into())),
        false => Embedder::from_bytes(bytes).map(|opened| Saved::Encoder(opened.into())),
    })?;
    let (encoding, level, depth) = match &saved {
        Saved::Classifier(saved) => {
            (&saved.0.blueprint().encoding, Level::Node, saved.0.blueprint().depth)
        }
        Saved::Encoder(encoder) => (encoder.encoding(), encoder.level(), encoder.settings().layers),
    };
    check_choice(&workshop.settings.layers, &Vec::from_iter(1..=depth))?;
    let (mut dataset, record) = Record::read(data, read, Some(encoding), &mut workshop.output)?;
    set_level(&mut dataset, level, data)?;
    let inputs = encoding.apply(&dataset)?;
    let record = record.with_model(model, &inputs.unseen, &mut workshop.output)?;
    workshop.stopwatch.lap("reading");

    workshop.output.begin(workshop.observer, "Analysing")?;
    let inspection = match &saved {
        Saved::Classifier(saved) => {
            workshop.output.expect(&[PREDICTIONS])?;
            of_classifier(saved, &dataset, &inputs, &record.input.hash, workshop)?
        }
        Saved::Encoder(encoder) => of_encoder(encoder, &dataset, &inputs, workshop)?,
    };
    Ok(Inspected { inspection, ids: dataset.item_ids().clone(), record })
}

fn of_classifier(
    (classifier, trained_on): &(Classifier, TrainedOn),
    dataset: &Dataset,
    inputs: &Inputs,
    data_hash: &str,
    workshop: &Workshop,
) -> Result<Inspection> {
    let (blueprint, settings) = (classifier.blueprint(), workshop.settings);
    let (graph, topology) = (
        ClassifierGraph::new(inputs, blueprint.settings.architecture, crate::Device::CPU),
        topology(inputs)?,
    );
    let labels = classes(dataset).map(|classes| renumber(classes, &blueprint.class_names));
    let parts = trained_on.parts(data_hash, graph.nodes()).or_else(|| dataset.split.clone());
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
    let ablations = labels.is_some().then(|| examined.ablate(&analysis, last)).transpose()?;
    let logits = classifier.run(&graph).logits;
    predictions::write(
        &workshop.output,
        dataset,
        parts.as_deref(),
        &blueprint.class_names,
        logits,
    )?;
    Ok(Inspection::of_model(
        analysis,
        Experiments { ablations, ..Experiments::default() },
        &settings.analysis,
    ))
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
