//! One layer, cut down to what a drawing can show.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glassgraph_analysis::{Layer, Neuron};
use serde_json::{Value, json};

use super::{Classes, brief};

const MOST_NEURONS: usize = 128;
const MOST_EDGES: usize = 1024;
const MOST_COMMUNITIES: usize = 24;

pub(super) fn describe(layer: &Layer, classes: &Classes) -> Value {
    let stands_for = |neuron: &Neuron, class: usize| {
        neuron.links[class].is_some_and(|link| link.kept && link.b > 0.0)
    };
    let neuron = |&column: &usize| {
        let own = &layer.neurons[column];
        let members = classes.shown().iter().filter(|&&class| stands_for(own, class));
        json!({
            "column": column,
            "community": own.community,
            "links": classes.each(|class| own.links[class].map(|link| brief(link.b))),
            "classes": Vec::from_iter(members.map(|&class| classes.places[class])),
        })
    };
    let mut communities = Vec::from_iter(layer.communities.iter().enumerate());
    communities.sort_by_key(|(_, own)| Reverse((own.neurons.len(), own.classes.len())));
    communities.truncate(MOST_COMMUNITIES);
    let is_listed = |number: Option<usize>| communities.iter().any(|own| Some(own.0) == number);
    let flows = layer.tracking.iter().flat_map(|tracking| &tracking.flows);
    let flows = flows.filter(|flow| flow.from.is_some() && is_listed(flow.to));
    let shown = shown_neurons(layer);
    let (edges, are_all) = strongest_edges(layer, &shown);
    json!({
        "name": layer.name,
        "width": layer.neurons.len(),
        "trained": layer.headline(),
        "untrained": layer.untrained,
        "drawing_threshold": layer.drawing_threshold.map(brief),
        "neurons": Vec::from_iter(shown.iter().map(neuron)),
        "edges": edges,
        "has_all_edges": are_all,
        "class_sizes": classes
            .each(|class| layer.neurons.iter().filter(|own| stands_for(own, class)).count()),
        "community_count": layer.communities.len(),
        "communities": Vec::from_iter(communities.iter().map(|(number, own)| json!({
            "number": number,
            "size": own.neurons.len(),
            "classes": Vec::from_iter(own.classes.iter().map(|&class| classes.places[class])),
        }))),
        "flows": Vec::from_iter(flows),
    })
}

/// The live neurons' columns; of too many, some from each community in proportion.
fn shown_neurons(layer: &Layer) -> Vec<usize> {
    let live = Vec::from_iter(layer.communities.iter().flat_map(|own| &own.neurons));
    let count = live.len().min(MOST_NEURONS);
    (0..count).map(|at| *live[at * live.len() / count]).collect()
}

/// Each shown neuron's strongest positive edges, between places in `shown`, and whether those are
/// all of them.
fn strongest_edges(layer: &Layer, shown: &[usize]) -> (Vec<(usize, usize, f64)>, bool) {
    let places: BTreeMap<usize, usize> = shown.iter().copied().zip(0..).collect();
    let positive = layer.edges.iter().filter(|edge| edge.correlation > 0.0);
    let mut edges: Vec<_> = positive
        .filter_map(|edge| {
            Some((*places.get(&edge.ends[0])?, *places.get(&edge.ends[1])?, edge.correlation))
        })
        .collect();
    edges.sort_by(|a, b| b.2.total_cmp(&a.2));
    let (all, mut seen) = (edges.len(), vec![0; shown.len()]);
    edges.retain_mut(|(a, b, correlation)| {
        seen[*a] += 1;
        seen[*b] += 1;
        *correlation = brief(*correlation);
        all <= MOST_EDGES || seen[*a].min(seen[*b]) <= MOST_EDGES / shown.len()
    });
    let are_all = edges.len() == all;
    (edges, are_all)
}
