//! One model: its scores, the pairs of classes in its last layer, and its mistakes.

use std::collections::BTreeSet;

use glassgraph_analysis::{Analysis, Mistake, Pair, Scores, Suspect};
use serde_json::{Value, json};

use super::{Classes, brief, layer};

/// `rows` gains each row that is named.
pub(super) fn describe(
    model: &Analysis,
    classes: &Classes,
    most_mistakes: usize,
    rows: &mut BTreeSet<usize>,
) -> Value {
    let last = model.last_layer();
    let scores = |test: &Scores| {
        json!({
            "rows": test.rows,
            "accuracy": test.accuracy,
            "balanced_accuracy": test.balanced_accuracy,
            "average_precision": test.average_precision,
            "sizes": classes.each(|class| test.confusion[class].iter().sum::<usize>()),
            "confusion": classes.each(|class| classes.each(|given| test.confusion[class][given])),
        })
    };
    let pair = |pair: &Pair| {
        let suspect = |own: &Suspect| {
            let links = &last.neurons[own.neuron].links;
            let strength = |class: usize| links[class].map(|link| brief(link.b));
            json!({"column": own.neuron, "links": pair.classes.map(strength)})
        };
        let across = |figure: fn(&Pair) -> Option<f64>| {
            let each = model.layers.iter().map(|layer| figure(layer.pair(pair.classes)?));
            Vec::from_iter(each.map(|value| value.map(brief)))
        };
        json!({
            "classes": pair.classes.map(|class| classes.places[class]),
            "mistakes": pair.mistakes,
            "shared": pair.shared.len(),
            "suspects": Vec::from_iter(pair.shared.iter().take(Mistake::SUSPECTS).map(suspect)),
            "jaccard": across(|own| own.jaccard),
            "separation": across(|own| own.separation),
        })
    };
    let pairs = last.pairs.iter().filter(|pair| classes.are_shown(pair.classes));
    let mistakes = model.some_mistakes(most_mistakes, |pair| classes.are_shown(pair));
    json!({
        "test": model.test.as_ref().map(scores),
        "topology_alone": model.topology_alone,
        "input_probe": model.input.as_ref().and_then(|input| input.probe),
        "overlap_test": last.overlap_test.as_ref().and_then(|test| test.counts),
        "layers": Vec::from_iter(model.layers.iter().map(|own| layer::describe(own, classes))),
        "pairs": Vec::from_iter(pairs.map(pair)),
        "mistakes": Vec::from_iter(mistakes.into_iter().map(|own| mistake(own, classes, rows))),
    })
}

fn mistake(mistake: &Mistake, classes: &Classes, rows: &mut BTreeSet<usize>) -> Value {
    let place = |class: usize| classes.places[class];
    rows.insert(mistake.row);
    let both = mistake.neighbourhood.as_ref().zip(mistake.neighbour_labels.as_ref());
    let around = both.map(|(around, counts)| {
        rows.extend(around.nodes.iter().map(|node| node.row));
        let nodes = around.nodes.iter();
        let nodes = nodes.map(|node| (node.row, node.label.map(place), place(node.predicted)));
        json!({
            "degree": around.degree,
            "of_label": counts[mistake.label],
            "of_predicted": counts[mistake.predicted],
            "nodes": Vec::from_iter(nodes),
            "links": around.links,
        })
    });
    json!({
        "row": mistake.row,
        "label": place(mistake.label),
        "predicted": place(mistake.predicted),
        "activations": Vec::from_iter(mistake.activations.iter().copied().map(brief)),
        "around": around,
    })
}
