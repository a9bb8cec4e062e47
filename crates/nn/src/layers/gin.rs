use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;

use crate::{Adjacency, Aggregate, Batch, BatchNorm, Init, Linear, Pass, View};

/// A graph isomorphism network (Xu et al. 2019) with gated edges. After a linear projection of the
/// node features, each layer computes
///
/// ```text
/// a[v] = h[v] + Σ gate[u, v] · message[u, v]
/// h[v] = Dropout(ReLU(Linear(ReLU(BatchNorm(Linear(a[v]))))))
/// ```
///
/// The message is `h[u]` or, with edge features `e`, `ReLU(h[u] + Linear(project(e)))`.
#[derive(Module, Debug)]
pub struct Gin {
    nodes: Linear,
    edges: Option<Linear>,
    layers: Vec<GinLayer>,
    dropout: f32,
}

#[derive(Module, Debug)]
struct GinLayer {
    edges: Option<Linear>,
    inner: Linear,
    norm: BatchNorm,
    outer: Linear,
}

/// The part of encoding a batch that no gate affects, so that all views can share it.
#[derive(Debug)]
pub struct GinInput {
    adjacency: Arc<Adjacency>,
    projected: Tensor<2>,
    /// For each layer, a row per kind of arc.
    terms: Vec<Option<Tensor<2>>>,
}

impl Gin {
    /// `features` are the widths of the node and arc features; the second may be 0.
    pub fn new(
        [node_features, arc_features]: [usize; 2],
        width: usize,
        depth: usize,
        dropout: f32,
        switch: bool,
        init: &mut Init,
    ) -> Self {
        let nodes = init.linear(node_features, width);
        let edges = (arc_features > 0).then(|| init.linear(arc_features, width));
        let layer = |_| GinLayer {
            edges: (arc_features > 0).then(|| init.linear(width, width)),
            inner: init.unbiased(width, width),
            norm: BatchNorm::new(width, switch, init),
            outer: init.linear(width, width),
        };
        Self { nodes, edges, layers: (0..depth).map(layer).collect(), dropout }
    }

    /// Projects a batch's features.
    pub fn read(&self, batch: &Batch) -> GinInput {
        let kinds = self.edges.as_ref().zip(batch.arc_kinds.as_ref());
        let kinds = kinds.map(|(linear, kinds)| linear.project(kinds));
        let terms = |layer: &GinLayer| Some(layer.edges.as_ref()?.on(kinds.clone()?).apply());
        GinInput {
            adjacency: batch.adjacency.clone(),
            projected: self.nodes.project(&batch.features),
            terms: self.layers.iter().map(terms).collect(),
        }
    }

    /// Each layer's output in turn, `[nodes, width]`. `gates` is `[edges, 1]`.
    pub fn layers(
        &self,
        input: &GinInput,
        gates: Option<Tensor<2>>,
        view: View,
        pass: &mut Pass,
    ) -> impl Iterator<Item = Tensor<2>> {
        self.layers.iter().zip(&input.terms).scan(
            input.projected.clone(),
            move |h, (layer, terms)| {
                let messages = Aggregate::new(&input.adjacency, h.clone());
                let sums =
                    Aggregate { gates: gates.clone(), terms: terms.clone(), ..messages }.apply();
                let inner = layer.inner.on(sums).apply();
                let norm = layer.norm.of(&inner, view, pass);
                *h =
                    layer.outer.on(inner).after(norm).then(pass.relu_dropout(self.dropout)).apply();
                Some(h.clone())
            },
        )
    }

    /// The last layer's output.
    pub fn forward(
        &self,
        input: &GinInput,
        gates: Option<Tensor<2>>,
        view: View,
        pass: &mut Pass,
    ) -> Tensor<2> {
        self.layers(input, gates, view, pass).last().unwrap_or_else(|| input.projected.clone())
    }
}
