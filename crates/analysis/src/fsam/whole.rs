//! The co-activation graph of all layers and classes together.

use serde::Serialize;

use super::layer::edges::{drawing_threshold, significant};
use crate::stats::ranks::{Ranked, correlations, rank_columns};
use crate::stats::{louvain, mean, pairs};
use crate::{Edge, Layer, Matrix, Settings};

/// One graph of every live neuron and every class. Its edges show association, not flow.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WholeModel {
    /// The `[layer, column]` of each neuron vertex. The classes are the vertices after them.
    pub neurons: Vec<[usize; 2]>,
    /// Each vertex's community.
    pub communities: Vec<usize>,
    /// The modularity of those.
    pub modularity: Option<f64>,
    /// The weakest edge worth drawing.
    pub drawing_threshold: Option<f64>,
    /// The number of rows behind the edges between layers, if they were sampled.
    pub sampled_rows: Option<usize>,
    /// Every two layers.
    pub between_layers: Vec<LayerPair>,
    /// All retained edges. They are many, so only the GraphML export lists them.
    #[serde(skip)]
    pub edges: Vec<Edge>,
}

/// The correlations between the neurons of two layers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LayerPair {
    /// Their places in the model.
    pub layers: [usize; 2],
    /// The mean |ρ|.
    pub mean_abs_spearman: Option<f64>,
    /// The number of retained edges.
    pub edges: usize,
}

impl WholeModel {
    pub(super) fn new(
        activations: &[Matrix],
        layers: &[Layer],
        rows: &[usize],
        settings: &Settings,
    ) -> Self {
        let live: Vec<Vec<usize>> = layers.iter().map(Layer::live).collect();
        let neurons: Vec<[usize; 2]> = live
            .iter()
            .enumerate()
            .flat_map(|(at, live)| live.iter().map(move |&column| [at, column]))
            .collect();
        let vertex =
            |layer: usize, column: usize| neurons.partition_point(|&other| other < [layer, column]);
        let mut edges = Vec::new();
        for (at, layer) in layers.iter().enumerate() {
            edges.extend(
                layer
                    .edges
                    .iter()
                    .map(|edge| Edge { ends: edge.ends.map(|column| vertex(at, column)), ..*edge }),
            );
            edges.extend(layer.class_edges().map(
                |Edge { ends: [column, class], correlation, q }| Edge {
                    ends: [vertex(at, column), neurons.len() + class],
                    correlation,
                    q,
                },
            ));
        }

        let mut between_layers = Vec::new();
        if layers.len() > 1 {
            let live_ranks = |(layer, live): (&Matrix, &Vec<usize>)| {
                let columns = rank_columns(*layer, rows).into_iter().enumerate();
                columns
                    .filter(|(at, _)| live.binary_search(at).is_ok())
                    .map(|column| column.1)
                    .collect::<Vec<_>>()
            };
            let ranked: Vec<Ranked> = activations.iter().zip(&live).flat_map(live_ranks).collect();
            let rho = correlations(&Vec::from_iter(&ranked));
            let vertices = |layer: usize| vertex(layer, 0)..vertex(layer + 1, 0);
            for [first, second] in pairs(layers.len()) {
                let block = vertices(first).flat_map(|a| vertices(second).map(move |b| [a, b]));
                let family = block.map(|[a, b]| ([a, b], rho[a * neurons.len() + b]));
                let mean_abs_spearman = mean(family.clone().map(|pair| pair.1.abs()));
                let mut kept = significant(family, rows.len(), settings.alpha);
                kept.retain(|edge| edge.correlation.abs() >= settings.edge_threshold);
                between_layers.push(LayerPair {
                    layers: [first, second],
                    mean_abs_spearman,
                    edges: kept.len(),
                });
                edges.extend(kept);
            }
        }

        let vertices = neurons.len() + layers[0].neurons[0].links.len();
        let partition = louvain::partition(
            vertices,
            edges.iter().map(Edge::weighted),
            settings.restarts,
            settings.seed,
        );
        Self {
            communities: partition.communities,
            modularity: partition.modularity,
            drawing_threshold: drawing_threshold(vertices, &edges, settings.drawing_mass),
            sampled_rows: Some(rows.len())
                .filter(|&count| layers.len() > 1 && count < activations[0].rows()),
            neurons,
            between_layers,
            edges,
        }
    }
}

impl Layer {
    /// The retained links, as edges whose ends are a column and a class.
    pub(super) fn class_edges(&self) -> impl Iterator<Item = Edge> {
        self.neurons.iter().enumerate().flat_map(|(column, neuron)| {
            neuron.links.iter().enumerate().filter_map(move |(class, link)| {
                let link = link.filter(|link| link.kept)?;
                Some(Edge { ends: [column, class], correlation: link.b, q: link.q })
            })
        })
    }
}
