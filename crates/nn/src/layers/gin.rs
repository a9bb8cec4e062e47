use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;

use crate::{
    Activation, Adjacency, Aggregate, Batch, BatchNorm, Dense, FeatureRows, Init, Kinks, Linear,
    Norm, Normalize, Pass, View,
};

/// A graph isomorphism network (Xu et al. 2019) with gated edges. After a linear projection of the
/// node features, each layer computes
///
/// ```text
/// a[v] = h[v] + Σ gate[u, v] · message[u, v]
/// h[v] = Dropout(ReLU(Linear(ReLU(BatchNorm(Linear(a[v]))))))
/// ```
///
/// The message is `h[u]` or, with edge features `e`, `ReLU(h[u] + Linear(project(e)))`.
///
/// [`Gin::norm_last`] builds another order of the same parts.
#[derive(Module, Debug)]
pub struct Gin {
    /// Absent if the norm comes last.
    nodes: Option<Linear>,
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
        let nodes = Some(init.linear(node_features, width));
        let edges = (arc_features > 0).then(|| init.linear(arc_features, width));
        let layer = |_| GinLayer {
            edges: (arc_features > 0).then(|| init.linear(width, width)),
            inner: init.unbiased(width, width),
            norm: BatchNorm::new(width, switch, init),
            outer: init.linear(width, width),
        };
        Self { nodes, edges, layers: (0..depth).map(layer).collect(), dropout }
    }

    /// MEGA's encoder. It has no projection and reads no edge features, and each layer computes
    ///
    /// ```text
    /// h[v] = Dropout(ReLU(BatchNorm(Linear(ReLU(Linear(a[v]))))))
    /// ```
    ///
    /// without the outer ReLU in the last.
    pub fn norm_last(
        features: usize,
        width: usize,
        depth: usize,
        dropout: f32,
        init: &mut Init,
    ) -> Self {
        let layer = |at| GinLayer {
            edges: None,
            inner: init.linear(if at == 0 { features } else { width }, width),
            norm: BatchNorm::new(width, false, init),
            outer: init.unbiased(width, width),
        };
        Self { nodes: None, edges: None, layers: (0..depth).map(layer).collect(), dropout }
    }

    /// Projects a batch's features.
    pub fn read(&self, batch: &Batch) -> GinInput {
        self.read_features(batch, &batch.features)
    }

    /// Like [`Gin::read`], with these node features in place of the batch's.
    pub fn read_features(&self, batch: &Batch, features: &FeatureRows) -> GinInput {
        let kinds = self.edges.as_ref().zip(batch.arc_kinds.as_ref());
        let kinds = kinds.map(|(linear, kinds)| linear.project(kinds));
        let terms = |layer: &GinLayer| Some(layer.edges.as_ref()?.on(kinds.clone()?).apply());
        let (first, folded) = self.fold_projection(features).unzip();
        let project = || match &self.nodes {
            Some(nodes) => nodes.project(features),
            None => features.times(self.layers[0].inner.weight.val(), None),
        };
        GinInput {
            adjacency: batch.adjacency.clone(),
            first: first.unwrap_or_else(project),
            folded,
            terms: self.layers.iter().map(terms).collect(),
        }
    }

    /// Without edge features, all up to the first batch norm is linear. So a few features can be
    /// summed as they are, with a column of ones for the bias, and then multiplied just once.
    fn fold_projection(&self, features: &FeatureRows) -> Option<(Tensor<2>, Tensor<2>)> {
        let (FeatureRows::Dense(x), Some(nodes), None) = (features, &self.nodes, &self.edges)
        else {
            return None;
        };
        let ([rows, inputs], inner, device) =
            (x.dims(), self.layers.first()?.inner.weight.val(), x.device());
        // Repeating the ones and sharing out the bias makes the width a whole number of vectors.
        let ones = 8 - inputs % 8;
        if rows == 0 || 2 * (inputs + ones) > inner.dims()[0] {
            return None;
        }
        let shares = (nodes.bias.as_ref()?.val() / ones as f32).repeat_dim(0, ones);
        let projection = Tensor::cat(vec![nodes.weight.val(), shares], 0);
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
        self.layers.iter().zip(&input.terms).enumerate().map(move |(at, (layer, terms))| {
            if self.nodes.is_none() {
                h = self.norm_last_layer(at, h.clone(), input, &gates, pass, &mut Kinks::Free);
                return h.clone();
            }
            let messages = Aggregate::new(&input.adjacency, h.clone());
            let sums = Aggregate { gates: gates.clone(), terms: terms.clone(), ..messages }.apply();
            let weight = folded.take().unwrap_or_else(|| layer.inner.weight.val());
            let inner = Dense { weight, ..layer.inner.on(sums) }.apply();
            let norm = layer.norm.of(&inner, view, pass);
            h = layer.outer.on(inner).after(norm).then(pass.relu_dropout(self.dropout)).apply();
            h.clone()
        })
    }

    /// Linear maps commute with the sum, so the inner weight comes first; [`Gin::read`] has
    /// applied that of the first layer, to features that may be sparse.
    fn norm_last_layer(
        &self,
        at: usize,
        h: Tensor<2>,
        input: &GinInput,
        gates: &Option<Tensor<2>>,
        pass: &mut Pass,
        kinks: &mut Kinks,
    ) -> Tensor<2> {
        let layer = &self.layers[at];
        let mut inner = layer.inner.on(h);
        let (bias, gates) = (inner.bias.take(), gates.clone());
        let messages =
            Aggregate::new(&input.adjacency, if at == 0 { inner.x } else { inner.apply() });
        let sums =
            kinks.relu(|activation| Aggregate { gates, bias, activation, ..messages }.apply());
        let x = layer.outer.on(sums).apply();
        let (norm, dropout) = (layer.norm.of(&x, View::Raw, pass), pass.relu_dropout(self.dropout));
        let normalize =
            |activation| Normalize { x, norm: Norm { activation, ..norm }, dropout }.apply();
        if at + 1 < self.layers.len() {
            kinks.relu(normalize)
        } else {
            normalize(Activation::Identity)
        }
    }

    /// Like [`Gin::forward`] on the raw statistics, with every ReLU subject to `kinks`.
    ///
    /// # Panics
    /// If `kinks` are not free and the encoder is not [`Gin::norm_last`].
    pub fn forward_through(
        &self,
        input: &GinInput,
        gates: Option<Tensor<2>>,
        pass: &mut Pass,
        kinks: &mut Kinks,
    ) -> Tensor<2> {
        if let Kinks::Free = kinks {
            return self.forward(input, gates, View::Raw, pass);
        }
        assert!(self.nodes.is_none());
        let layer = |h, at| self.norm_last_layer(at, h, input, &gates, pass, kinks);
        (0..self.layers.len()).fold(input.first.clone(), layer)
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
