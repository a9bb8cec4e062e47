use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;

use crate::{Adjacency, Aggregate, Batch, BatchNorm, Dense, FeatureRows, Init, Linear, Pass, View};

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
    /// What the first layer sums.
    first: Tensor<2>,
    /// The first layer's inner weight times the projection, if `first` is not projected yet.
    folded: Option<Tensor<2>>,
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
        let (first, folded) = self.fold_projection(&batch.features).unzip();
        GinInput {
            adjacency: batch.adjacency.clone(),
            first: first.unwrap_or_else(|| self.nodes.project(&batch.features)),
            folded,
            terms: self.layers.iter().map(terms).collect(),
        }
    }

    /// Without edge features, all up to the first batch norm is linear. So a few features can be
    /// summed as they are, with a column of ones for the bias, and then multiplied just once.
    fn fold_projection(&self, features: &FeatureRows) -> Option<(Tensor<2>, Tensor<2>)> {
        let (FeatureRows::Dense(x), None) = (features, &self.edges) else { return None };
        let ([rows, inputs], inner, device) =
            (x.dims(), self.layers.first()?.inner.weight.val(), x.device());
        // Repeating the ones and sharing out the bias makes the width a whole number of vectors.
        let ones = 8 - inputs % 8;
        if rows == 0 || 2 * (inputs + ones) > inner.dims()[0] {
            return None;
        }
        let shares = (self.nodes.bias.as_ref()?.val() / ones as f32).repeat_dim(0, ones);
        let projection = Tensor::cat(vec![self.nodes.weight.val(), shares], 0);
        Some((
            Tensor::cat(vec![Tensor::clone(x), Tensor::ones([rows, ones], &device)], 1),
            projection.matmul(inner),
        ))
    }

    /// Each layer's output in turn, `[nodes, width]`. `gates` is `[edges, 1]`.
    pub fn layers(
        &self,
        input: &GinInput,
        gates: Option<Tensor<2>>,
        view: View,
        pass: &mut Pass,
    ) -> impl Iterator<Item = Tensor<2>> {
        let (mut h, mut folded) = (input.first.clone(), input.folded.clone());
        self.layers.iter().zip(&input.terms).map(move |(layer, terms)| {
            let messages = Aggregate::new(&input.adjacency, h.clone());
            let sums = Aggregate { gates: gates.clone(), terms: terms.clone(), ..messages }.apply();
            let weight = folded.take().unwrap_or_else(|| layer.inner.weight.val());
            let inner = Dense { weight, ..layer.inner.on(sums) }.apply();
            let norm = layer.norm.of(&inner, view, pass);
            h = layer.outer.on(inner).after(norm).then(pass.relu_dropout(self.dropout)).apply();
            h.clone()
        })
    }

    /// The last layer's output.
    pub fn forward(
        &self,
        input: &GinInput,
        gates: Option<Tensor<2>>,
        view: View,
        pass: &mut Pass,
    ) -> Tensor<2> {
        self.layers(input, gates, view, pass).last().expect("an encoder has layers")
    }
}
