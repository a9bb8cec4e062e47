use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use glassgraph_nn::{
    Activation, Aggregate, BatchNorm, Dense, FeatureRows, Init, Linear, Noise, Pass, View,
};

use super::graph::{Stack, input_width};
use super::{Architecture, Blueprint};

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
        let outputs = width * settings.architecture.roles(encoding.is_directed()) as usize;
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
    pub(super) fn forward(&self, stack: &Stack, pass: &mut Pass) -> (Vec<Tensor<2>>, Tensor<2>) {
        let mut outputs: Vec<Tensor<2>> = Vec::new();
        for at in 0..self.layers.len() {
            let activation = self.activation(at, stack, pass);
            outputs.push(self.layer(at, stack, outputs.last().cloned(), activation, pass));
        }
        let logits = self.head.on(outputs[outputs.len() - 1].clone()).apply();
        (outputs, logits)
    }

    /// Like [`Network::forward`], but returns the last hidden layer as it was before its dropout.
    pub(super) fn forward_undropped(
        &self,
        stack: &Stack,
        pass: &mut Pass,
    ) -> (Tensor<2>, Tensor<2>) {
        let last = self.layers.len() - 1;
        let h = (0..last).fold(None, |h, at| {
            Some(self.layer(at, stack, h, self.activation(at, stack, pass), pass))
        });
        let h = self.layer(last, stack, h, Activation::Relu, pass);
        (h.clone(), self.head.on(pass.relu_dropout(self.dropout).apply(h)).apply())
    }

    /// The logits, from the output `h` of hidden layer number `layer`.
    pub(super) fn finish(&self, stack: &Stack, layer: usize, h: Tensor<2>) -> Tensor<2> {
        let h = (layer + 1..self.layers.len())
            .fold(h, |h, at| self.layer(at, stack, Some(h), Activation::Relu, &Pass::Inference));
        self.head.on(h).apply()
    }

    /// Summing many neighbours averages their dropout away, and summing a few does not. So the odds
    /// of dropping fall by as much as sampling adds: otherwise deep models would learn little.
    fn activation(&self, at: usize, stack: &Stack, pass: &mut Pass) -> Activation {
        let (rate, noisiness) = (self.dropout, stack.noisiness[at]);
        pass.relu_dropout(rate / (rate + (1.0 - rate) * noisiness))
    }

    /// The first layer has no `h`, and reads the features.
    fn layer(
        &self,
        at: usize,
        stack: &Stack,
        h: Option<Tensor<2>>,
        activation: Activation,
        pass: &Pass,
    ) -> Tensor<2> {
        let Layer { linear, bias, norm, outer } = &self.layers[at];
        let bias = bias.as_ref().map(Param::val);
        let first = if norm.is_some() { Activation::Identity } else { activation };
        let sums = match (&stack.links[at], &stack.features) {
            (Some(links), features) => {
                let rows = h.map_or_else(|| linear.project(features), |h| linear.on(h).apply());
                let sums = Aggregate::new(links, by_role(rows, links.sources()));
                Aggregate { bias, activation: first, ..sums }.apply()
            }
            (None, FeatureRows::Dense(x)) => {
                let weight = stacked(linear.weight.val(), x.dims()[1]);
                Dense { x: Tensor::clone(x), norm: None, weight, bias, activation: first }.apply()
            }
            (None, _) => unreachable!("only dense features are summed"),
        };
        let (Some(norm), Some(outer)) = (norm, outer) else { return sums };
        let norm = norm.of(&sums, View::Raw, pass);
        outer.on(sums).after(norm).then(activation).apply()
    }
}

/// From a row per node to these `rows`: one per node and role.
fn by_role(x: Tensor<2>, rows: usize) -> Tensor<2> {
    let [nodes, wide] = x.dims();
    if rows == nodes { x } else { x.reshape([rows, nodes * wide / rows]) }
}

/// The roles' weights one above the other, in so many `rows`, and not side by side.
fn stacked(weight: Tensor<2>, rows: usize) -> Tensor<2> {
    let [inputs, wide] = weight.dims();
    if rows == inputs {
        return weight;
    }
    let (roles, width) = (rows / inputs, wide * inputs / rows);
    weight.reshape([inputs, roles, width]).swap_dims(0, 1).reshape([rows, width])
}
