//! The default recipe's encoder of nodes.

use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_data::Features;
use glassgraph_nn::{Aggregate, Batch, FeatureRows, Init, Linear, Noise, column, indices, matrix};

use super::critic::node_weights;
use super::principal::{principal, sharpened};
use super::scaling::Content;
use super::{linear, unit};
use crate::Settings;
use crate::blocks::in_blocks;
use crate::networks::Encoded;

/// The chance that a walk ends at each step.
const RESTART: f32 = 0.1;
/// The weak directions of a bag of words are mostly noise, so the strong ones are stretched.
const SHARPENING: f64 = 0.75;

/// Averages nodes along gated links, as personalised PageRank does (Gasteiger et al. 2019):
///
/// ```text
/// h[v] = LeakyReLU(Linear(profile[v]))
/// z[v] ← 0.9 · (z[v] + Σ gate[u, v] · z[u]) / (1 + Σ gate[u, v]) + 0.1 · h[v],  from z = h
/// vector[v] = Linear(z[v], h[v])
/// ```
///
/// Both linear layers are principal projections. A closed link is as good as none.
#[derive(Module, Debug)]
pub(super) struct Diffusion {
    projection: Linear,
    /// Centres the rectified rows, and gives them a mean square length of 1.
    centre: Linear,
    summary: Linear,
    hops: usize,
    keep: f32,
}

impl Diffusion {
    pub(super) fn new(profile: usize, settings: &Settings, init: &mut Init) -> Self {
        Self {
            projection: init.linear(profile, settings.dim),
            centre: init.linear(1, settings.dim),
            summary: init.linear(2 * settings.dim, settings.dim),
            hops: settings.layers,
            keep: settings.keep.end,
        }
    }

    /// Fits `h` to a sample of `profiles`; its directions only if there is `noise` to find them with.
    pub(super) fn fit(&mut self, profiles: &FeatureRows, noise: Option<Noise>) {
        if let Some(noise) = noise {
            self.projection = principal(profiles, &self.projection, noise);
        }
        let rows = self.rectified(profiles);
        let mean = rows.clone().mean_dim(0);
        let length = ((rows - mean.clone()).square().sum_dim(1).mean_dim(0) + 1e-8).sqrt();
        self.centre = linear(mean.ones_like() / length.clone(), mean.neg() / length);
    }

    fn rectified(&self, profiles: &FeatureRows) -> Tensor<2> {
        let rows = self.projection.project(profiles);
        rows.clone().abs() / 3.0 + rows
    }

    /// `h`, which the selector reads too.
    pub(super) fn own(&self, profiles: &Features) -> Features {
        let (scale, bias) = (self.centre.weight.val(), self.centre.bias.as_ref());
        let (bias, width) = (bias.expect("it has a bias").val(), scale.dims()[1]);
        let values = in_blocks([profiles.rows(), width], |rows| {
            let profiles = FeatureRows::gather(profiles, rows, &scale.device());
            self.rectified(&profiles) * scale.clone() + bias.clone()
        });
        Features::Dense { width, values }
    }

    /// Fits the last layer to some `nodes` of a network.
    pub(super) fn summarise(
        &mut self,
        network: &Batch,
        gates: Option<Tensor<2>>,
        content: Content,
        nodes: &[usize],
        noise: Noise,
    ) {
        let (h, walk) = self.walk(network, gates, content);
        let z = walk.means(&h, false).pop().expect("an encoder has layers");
        let nodes = indices(nodes.iter().map(|&node| node as u32), &network.device);
        let [z, h] = [z, h].map(|rows| rows.select(0, nodes.clone()));
        let rows = side_by_side(z, h, content);
        self.summary = principal(&FeatureRows::Dense(rows.clone().into()), &self.summary, noise);
        if content == Content::Words {
            self.summary = sharpened(&self.summary, rows, SHARPENING);
        }
    }

    /// Only the last of the layers is kept, unless `all` are wanted.
    pub(super) fn encode(
        &self,
        batch: &Batch,
        gates: Option<Tensor<2>>,
        content: Content,
        all: bool,
    ) -> Encoded {
        let (h, walk) = self.walk(batch, gates, content);
        let layers = walk.means(&h, all);
        let items = in_blocks(h.dims(), |rows| {
            let [z, h] = [&layers[layers.len() - 1], &h]
                .map(|all| all.clone().narrow(0, rows.start, rows.len()));
            self.summary.on(side_by_side(z, h, content)).apply()
        });
        let items = matrix(items, h.dims(), &batch.device);
        Encoded { layers, items }
    }

    /// The vector of each graph's first node. `z` is a weighted sum of `h`, so it is enough to walk
    /// back from that node with one number in place of a row.
    pub(super) fn firsts(
        &self,
        batch: &Batch,
        gates: Option<Tensor<2>>,
        content: Content,
    ) -> Tensor<2> {
        let (h, walk) = self.walk(batch, gates, content);
        let mut mass = vec![0.0; batch.nodes.rows()];
        (0..batch.nodes.count()).for_each(|graph| mass[batch.nodes.range(graph).start] = 1.0);
        let mut mass = column(mass, &batch.device);
        let mut ended = mass.zeros_like();
        for _ in 0..self.hops {
            ended = mass.clone() * RESTART + ended;
            // Both arcs of an edge have one weight and one gate, so the sum is its own transpose.
            mass = walk.sum(mass * walk.shares.clone());
        }
        let z =
            Aggregate { gates: Some(mass + ended), ..Aggregate::new(&batch.pooling, h.clone()) };
        let own = h.select(0, batch.first_nodes());
        self.summary.on(side_by_side(z.apply(), own, content)).apply()
    }

    /// `h`, and the walk that averages it.
    fn walk<'a>(
        &self,
        batch: &'a Batch,
        gates: Option<Tensor<2>>,
        content: Content,
    ) -> (Tensor<2>, Walk<'a>) {
        let ones = Tensor::ones([batch.nodes.rows(), 1], &batch.device);
        let scaled = gates.clone().map(|gates| gates / self.keep);
        let walk = Walk { batch, gates: scaled, shares: ones.clone(), hops: self.hops };
        let shares = walk.sum(ones).recip();
        let h = batch.features.dense(self.summary.weight.dims()[1], &batch.device);
        let h = match content {
            // All of it comes from edges, so it counts only as far as they are kept.
            Content::Nothing => h * node_weights(gates, batch, self.keep),
            // As in a GCN, a hub's words say less about each of its neighbours.
            Content::Words => h * shares.clone().sqrt(),
            Content::Table => h,
        };
        (h, Walk { shares: shares * (1.0 - RESTART), ..walk })
    }
}

/// Of words only the direction matters, and one bag is too noisy to count for much by itself.
fn side_by_side(z: Tensor<2>, h: Tensor<2>, content: Content) -> Tensor<2> {
    let parts = if content == Content::Words { vec![unit(z), h * 0.2] } else { vec![z, h * 0.3] };
    Tensor::cat(parts, 1)
}

struct Walk<'a> {
    batch: &'a Batch,
    gates: Option<Tensor<2>>,
    /// What each node's sum is multiplied by.
    shares: Tensor<2>,
    hops: usize,
}

impl Walk<'_> {
    fn sum(&self, x: Tensor<2>) -> Tensor<2> {
        Aggregate { gates: self.gates.clone(), ..Aggregate::new(&self.batch.adjacency, x) }.apply()
    }

    /// `z` after the last hop, or after `all` of them. The walk is of `z / RESTART`, which adds `h`
    /// as it is, so a large network needs no scaled copy of that.
    fn means(&self, h: &Tensor<2>, all: bool) -> Vec<Tensor<2>> {
        let mut z = self.sum(h.clone()) * (self.shares.clone() / RESTART) + h.clone();
        let mut layers = Vec::new();
        for _ in 1..self.hops {
            layers.extend(all.then(|| z.clone() * RESTART));
            z = self.sum(z) * self.shares.clone() + h.clone();
        }
        layers.push(z * RESTART);
        layers
    }
}
