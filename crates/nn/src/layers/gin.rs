use std::sync::Arc;

use burn::module::{Module, Param};
use burn::tensor::Tensor;

use super::alike::Alike;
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
    first: Summands,
    /// For each layer, a row per kind of arc.
    terms: Vec<Option<Tensor<2>>>,
}

/// What a layer sums. Its inner weight commutes with the sum, and goes where it costs least.
#[derive(Clone, Debug)]
enum Summands {
    /// Rows, and the weight that their sums are multiplied by.
    Plain(Tensor<2>, Box<Tensor<2>>),
    /// Rows that have been multiplied.
    Multiplied(Tensor<2>),
    /// The table of an [`Alike`], multiplied, and its links.
    Tabled(Tensor<2>, Arc<Adjacency>),
}

impl Summands {
    /// Rows have more zeros than their sums, so they are multiplied unless `terms` stand between.
    fn new(h: Tensor<2>, inner: &Linear, terms: &Option<Tensor<2>>) -> Self {
        match terms {
            Some(_) => Self::Plain(h, inner.weight.val().into()),
            None => Self::Multiplied(inner.on(h).apply()),
        }
    }

    /// The multiplied sums.
    fn sum(
        self,
        arcs: &Arc<Adjacency>,
        gates: Option<Tensor<2>>,
        terms: Option<Tensor<2>>,
    ) -> Tensor<2> {
        match self {
            Self::Plain(rows, weight) => {
                let sums = Aggregate { gates, terms, ..Aggregate::new(arcs, rows) }.apply();
                FeatureRows::Dense(sums.into()).times(*weight, None)
            }
            Self::Multiplied(rows) => Aggregate { gates, ..Aggregate::new(arcs, rows) }.apply(),
            Self::Tabled(table, links) => {
                let open = || Tensor::ones([1, 1], &table.device());
                let gates = gates.map(|gates| Tensor::cat(vec![gates, open()], 0));
                Aggregate { gates, ..Aggregate::new(&links, table) }.apply()
            }
        }
    }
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
        let terms = self.terms(batch);
        let first = self.tabled(batch, &terms[0]);
        let first = first.unwrap_or_else(|| self.projected(&batch.features, &terms[0]));
        GinInput { adjacency: batch.adjacency.clone(), first, terms }
    }

    /// Like [`Gin::read`], with these node features in place of the batch's.
    pub fn read_features(&self, batch: &Batch, features: &FeatureRows) -> GinInput {
        let terms = self.terms(batch);
        let first = self.projected(features, &terms[0]);
        GinInput { adjacency: batch.adjacency.clone(), first, terms }
    }

    fn terms(&self, batch: &Batch) -> Vec<Option<Tensor<2>>> {
        let kinds = self.edges.as_ref().zip(batch.arc_kinds.as_ref());
        let kinds = kinds.map(|(linear, kinds)| linear.project(kinds));
        let terms = |layer: &GinLayer| Some(layer.edges.as_ref()?.on(kinds.clone()?).apply());
        self.layers.iter().map(terms).collect()
    }

    fn projected(&self, features: &FeatureRows, terms: &Option<Tensor<2>>) -> Summands {
        let inner = &self.layers[0].inner;
        match &self.nodes {
            Some(nodes) => self
                .fold_projection(features)
                .unwrap_or_else(|| Summands::new(nodes.project(features), inner, terms)),
            None => Summands::Multiplied(features.times(inner.weight.val(), None)),
        }
    }

    /// A table rounds differently and depends on the whole batch, so only training uses one.
    fn tabled(&self, batch: &Batch, terms: &Option<Tensor<2>>) -> Option<Summands> {
        let nodes = self.nodes.as_ref().filter(|nodes| nodes.weight.val().is_require_grad())?;
        let alike = Alike::find(batch, [nodes.weight.dims()[0], terms.as_ref()?.dims()[0]])?;
        let table = alike.table(nodes.project(&alike.nodes), terms.clone());
        Some(Summands::Tabled(self.layers[0].inner.on(table).apply(), alike.sums))
    }

    /// Without edge features, all up to the first batch norm is linear. So a few features can be
    /// summed as they are, with a column of ones for the bias, and then multiplied just once.
    fn fold_projection(&self, features: &FeatureRows) -> Option<Summands> {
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
        Some(Summands::Plain(
            Tensor::cat(vec![Tensor::clone(x), Tensor::ones([rows, ones], &device)], 1),
            projection.matmul(inner).into(),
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
        let mut h: Option<Tensor<2>> = None;
        self.layers.iter().zip(&input.terms).enumerate().map(move |(at, (layer, terms))| {
            if self.nodes.is_none() {
                let next =
                    self.norm_last_layer(at, h.take(), input, &gates, pass, &mut Kinks::Free);
                return h.insert(next).clone();
            }
            let summands = h
                .take()
                .map_or_else(|| input.first.clone(), |h| Summands::new(h, &layer.inner, terms));
            let inner = summands.sum(&input.adjacency, gates.clone(), terms.clone());
            let norm = layer.norm.of(&inner, view, pass);
            let outer = layer.outer.on(inner).after(norm).then(pass.relu_dropout(self.dropout));
            h.insert(outer.apply()).clone()
        })
    }

    /// Linear maps commute with the sum, so the inner weight comes first; [`Gin::read`] has
    /// applied that of the first layer, to features that may be sparse.
    fn norm_last_layer(
        &self,
        at: usize,
        h: Option<Tensor<2>>,
        input: &GinInput,
        gates: &Option<Tensor<2>>,
        pass: &mut Pass,
        kinks: &mut Kinks,
    ) -> Tensor<2> {
        let layer = &self.layers[at];
        let rows = match (h, &input.first) {
            (Some(h), _) => Dense { bias: None, ..layer.inner.on(h) }.apply(),
            (None, Summands::Multiplied(rows)) => rows.clone(),
            _ => unreachable!("without a projection, features are multiplied at once"),
        };
        let (bias, gates) = (layer.inner.bias.as_ref().map(Param::val), gates.clone());
        let messages = Aggregate::new(&input.adjacency, rows);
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
        let layer = |h, at| Some(self.norm_last_layer(at, h, input, &gates, pass, kinks));
        (0..self.layers.len()).fold(None, layer).expect("an encoder has layers")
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
