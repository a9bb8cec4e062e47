use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use glassgraph_nn::{Activation, Aggregate, BatchNorm, Init, Linear, Noise, Pass, View};

use super::graph::{input_width, roles};
use super::{Architecture, Blueprint, ClassifierGraph};

/// Hidden layers `h = Dropout(ReLU(Â · h · W + b))`, and a linear head.
#[derive(Module, Debug)]
pub(super) struct Network {
    layers: Vec<Layer>,
    head: Linear,
    dropout: f32,
}

#[derive(Module, Debug)]
struct Layer {
    /// `[inputs, roles × width]`.
    linear: Linear,
    bias: Option<Param<Tensor<2>>>,
    /// The second half of a GIN layer.
    norm: Option<BatchNorm>,
    outer: Option<Linear>,
}

impl Network {
    pub(super) fn new(blueprint: &Blueprint, device: &Device) -> Self {
        let Blueprint { settings, encoding, .. } = blueprint;
        let init = &mut Init::new(Noise::new(blueprint.seed), device);
        let (width, is_gin) = (settings.width, settings.architecture == Architecture::Gin);
        let outputs = width * roles(settings.architecture, encoding.is_directed()) as usize;
        let layer = |at| Layer {
            linear: Linear {
                bias: None,
                ..init.glorot(if at == 0 { input_width(encoding) } else { width }, outputs)
            },
            bias: (!is_gin).then(|| init.parameter([1, width], std::iter::repeat(0.0))),
            norm: is_gin.then(|| BatchNorm::new(width, false, init)),
            outer: is_gin.then(|| init.linear(width, width)),
        };
        let layers = (0..blueprint.depth).map(layer).collect();
        Self {
            layers,
            head: init.linear(width, blueprint.class_names.len()),
            dropout: settings.dropout,
        }
    }

    /// Each hidden layer's output, and the logits.
    pub(super) fn forward(
        &self,
        graph: &ClassifierGraph,
        pass: &mut Pass,
    ) -> (Vec<Tensor<2>>, Tensor<2>) {
        let mut outputs: Vec<Tensor<2>> = Vec::new();
        for layer in &self.layers {
            let activation = pass.relu_dropout(self.dropout);
            outputs.push(layer.forward(graph, outputs.last().cloned(), activation, pass));
        }
        let logits = self.head.on(outputs[outputs.len() - 1].clone()).apply();
        (outputs, logits)
    }

    /// Like [`Network::forward`], but returns the last hidden layer as it was before its dropout.
    pub(super) fn forward_undropped(
        &self,
        graph: &ClassifierGraph,
        pass: &mut Pass,
    ) -> (Tensor<2>, Tensor<2>) {
        let (last, earlier) = self.layers.split_last().expect("a classifier has layers");
        let h = earlier.iter().fold(None, |h, layer| {
            Some(layer.forward(graph, h, pass.relu_dropout(self.dropout), pass))
        });
        let h = last.forward(graph, h, Activation::Relu, pass);
        (h.clone(), self.head.on(pass.relu_dropout(self.dropout).apply(h)).apply())
    }

    /// The logits, from the output `h` of hidden layer number `layer`.
    pub(super) fn finish(&self, graph: &ClassifierGraph, layer: usize, h: Tensor<2>) -> Tensor<2> {
        let rest = self.layers[layer + 1..].iter();
        let h = rest
            .fold(h, |h, layer| layer.forward(graph, Some(h), Activation::Relu, &Pass::Inference));
        self.head.on(h).apply()
    }
}

impl Layer {
    /// The first layer has no `h`, and reads the features.
    fn forward(
        &self,
        graph: &ClassifierGraph,
        h: Option<Tensor<2>>,
        activation: Activation,
        pass: &Pass,
    ) -> Tensor<2> {
        let mut rows =
            h.map_or_else(|| self.linear.project(&graph.features), |h| self.linear.on(h).apply());
        let ([nodes, wide], sources) = (rows.dims(), graph.adjacency.sources());
        if sources != nodes {
            rows = rows.reshape([sources, nodes * wide / sources]);
        }
        let sums = Aggregate::new(&graph.adjacency, rows);
        let (Some(norm), Some(outer)) = (&self.norm, &self.outer) else {
            return Aggregate { bias: self.bias.as_ref().map(Param::val), activation, ..sums }
                .apply();
        };
        let sums = sums.apply();
        let norm = norm.of(&sums, View::Raw, pass);
        outer.on(sums).after(norm).then(activation).apply()
    }
}
