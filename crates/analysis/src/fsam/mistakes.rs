//! The rows that a model gets wrong, with what surrounds them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::layer::Context;
use crate::stats::pairs;
use crate::{Analysis, Detail, Layer, Matrix, Topology, UNKNOWN};

/// The most neighbours that a [`Neighbourhood`] names.
const MOST_NEIGHBOURS: usize = 24;

/// A row that was predicted wrongly.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Mistake {
    /// Its position.
    pub row: usize,
    /// Its true class.
    pub label: usize,
    /// The class that it was given.
    pub predicted: usize,
    /// How many of its neighbours have each label, if there is a graph.
    pub neighbour_labels: Option<Vec<usize>>,
    /// Who they are.
    #[serde(skip)]
    pub neighbourhood: Option<Neighbourhood>,
    /// Its values in the first few of the last layer's [`shared`](crate::Pair::shared) neurons
    /// of its two classes, in standard deviations from their means.
    #[serde(skip)]
    pub activations: Vec<f64>,
}

impl Mistake {
    /// The most shared neurons whose values are kept.
    pub const SUSPECTS: usize = 12;
}

/// The nodes next to one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Neighbourhood {
    /// How many there are.
    pub degree: usize,
    /// Up to 24 of them, in order of label, and with the labels in the same proportions as all.
    pub nodes: Vec<Adjacent>,
    /// The edges among those, by their places.
    pub links: Vec<[usize; 2]>,
}

/// One node of a [`Neighbourhood`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Adjacent {
    /// Its position.
    pub row: usize,
    /// Its true class, if it has a label.
    pub label: Option<usize>,
    /// The class that it was given.
    pub predicted: usize,
}

/// The wrong test rows, those of the most confused pairs first. `layer` describes `values`.
pub(super) fn list(
    context: &Context,
    topology: Option<&Topology>,
    (layer, values): (&Layer, Matrix),
) -> Option<Vec<Mistake>> {
    let labelled = context.labelled.filter(|_| context.detail == Detail::Full)?;
    let (labels, predicted, test) = (labelled.labels, context.predicted?, context.test?);
    let classes = |row: usize| [labels[row] as usize, predicted[row] as usize];
    let mut wrong: Vec<usize> =
        labelled.test.iter().copied().filter(|&row| labels[row] != predicted[row]).collect();
    wrong.sort_by_key(|&row| Reverse(test.mistakes(classes(row))));
    let node = |row: usize| Adjacent {
        row,
        label: (labels[row] != UNKNOWN).then_some(labels[row] as usize),
        predicted: predicted[row] as usize,
    };
    let mistake = |row: usize| {
        let [label, predicted] = classes(row);
        let count_labels = |topology: &Topology| {
            let mut counts = vec![0; context.classes];
            let known = topology.neighbours(row).filter_map(|other| node(other).label);
            known.for_each(|class| counts[class] += 1);
            counts
        };
        let pair = layer.pair([label.min(predicted), label.max(predicted)]);
        let suspects = pair.iter().flat_map(|pair| &pair.shared).take(Mistake::SUSPECTS);
        let standardised = |at: usize| {
            (f64::from(values.row(row)[at]) - layer.neurons[at].mean) / layer.neurons[at].deviation
        };
        Mistake {
            row,
            label,
            predicted,
            neighbour_labels: topology.map(count_labels),
            neighbourhood: topology.map(|topology| Neighbourhood::of(row, topology, node)),
            activations: suspects.map(|suspect| standardised(suspect.neuron)).collect(),
        }
    };
    let listed = share_out(&wrong, context.settings.listed_mistakes, classes);
    Some(listed.into_iter().map(mistake).collect())
}

impl Neighbourhood {
    fn of(row: usize, topology: &Topology, node: impl Fn(usize) -> Adjacent) -> Self {
        let mut all: Vec<Adjacent> = topology.neighbours(row).map(node).collect();
        all.sort_by_key(|own| own.label);
        let (degree, count) = (all.len(), all.len().min(MOST_NEIGHBOURS));
        let nodes = Vec::from_iter((0..count).map(|at| all[(2 * at + 1) * degree / (2 * count)]));
        let are_linked = |&[a, b]: &[usize; 2]| {
            let links = topology.links(nodes[a].row);
            links.binary_search_by_key(&nodes[b].row, |link| link.0 as usize).is_ok()
        };
        Self { degree, links: pairs(count).filter(are_linked).collect(), nodes }
    }
}

impl Analysis {
    /// At most `most` of [`Analysis::misclassified`], shared out among the `wanted` pairs of a true
    /// and a predicted class.
    pub fn some_mistakes(&self, most: usize, wanted: impl Fn([usize; 2]) -> bool) -> Vec<&Mistake> {
        let kind = |own: &Mistake| [own.label, own.predicted];
        let all = Vec::from_iter(self.misclassified.iter().filter(|own| wanted(kind(own))));
        share_out(&all, most, kind)
    }
}

/// At most `most` of `items`, in their order. Each `kind` takes one in turn, so that the commonest
/// cannot crowd out the rest.
fn share_out<T: Copy>(items: &[T], most: usize, kind: impl Fn(T) -> [usize; 2]) -> Vec<T> {
    let mut taken = BTreeMap::new();
    let turn = |(at, item)| (*taken.entry(kind(item)).and_modify(|n| *n += 1).or_insert(0), at);
    let mut turns: Vec<(usize, usize)> = items.iter().copied().enumerate().map(turn).collect();
    turns.sort_unstable();
    turns.truncate(most);
    turns.sort_unstable_by_key(|turn| turn.1);
    turns.into_iter().map(|turn| items[turn.1]).collect()
}
