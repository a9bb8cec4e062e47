//! INGENIOUS: an encoder that embeds a graph through the gates of a selector, which in turn reads
//! the encoder's view of the ungated graph.

mod losses;
mod selector;
mod watchman;

use burn::module::Module;
use burn::tensor::{Device, Tensor};
use glassgraph_data::{Encoding, Level};
use glassgraph_nn::{Batch, Gin, Init, Noise, Pass, View, arc_feature_width, indices};

pub use losses::Losses;
use selector::Selector;
use watchman::Watchman;

use crate::Settings;

#[derive(Module, Debug)]
pub(crate) struct Ingenious {
    pub(crate) encoder: Gin,
    selector: Selector,
    watchman: Option<Watchman>,
}

/// What one training step is taken on.
pub(crate) struct Step<'a> {
    pub(crate) batch: &'a Batch,
    /// The nodes to contrast; without them, the batch's graphs are.
    pub(crate) nodes: Option<&'a [usize]>,
    /// `[graphs, 10]`, if the watchman is on.
    pub(crate) spectra: Option<Tensor<2>>,
    pub(crate) epoch: usize,
    pub(crate) noise: Noise,
}

impl Ingenious {
    pub(crate) fn new(
        encoding: &Encoding,
        level: Level,
        settings: &Settings,
        device: &Device,
    ) -> Self {
        let init = &mut Init::new(Noise::new(settings.seed), device);
        let arc_features = arc_feature_width(encoding.edge_width(), encoding.is_directed());
        let features = [encoding.node_width(), arc_features];
        let &Settings { dim, layers, dropout, batch_norm_switch, .. } = settings;
        Self {
            encoder: Gin::new(features, dim, layers, dropout, batch_norm_switch, init),
            selector: Selector::new(dim, level, &settings.selector, init),
            watchman: (settings.loss.watchman > 0.0).then(|| Watchman::new(dim, init)),
        }
    }

    /// The unweighted terms of equation 7. One that is turned off is not computed.
    pub(crate) fn losses(&self, step: Step, settings: &Settings) -> Losses<Tensor<1>> {
        let (batch, on, pass) = (step.batch, &settings.loss, &mut Pass::Training(step.noise));
        let input = self.encoder.read(batch);
        let embed = |gates, view, pass: &mut Pass| {
            let h = self.encoder.forward(&input, gates, view, pass);
            match step.nodes {
                Some(nodes) => h.select(0, indices(nodes.iter().map(|&n| n as u32), &batch.device)),
                None => batch.pool(h),
            }
        };

        let raw = self.encoder.forward(&input, None, View::Raw, pass);
        let candidates = self.selector.read(raw, batch, pass);
        let sample = |pass: &mut Pass| Some(self.selector.gates(candidates.as_ref()?, batch, pass));
        let gates = sample(pass);
        let first = embed(gates.clone(), View::Positive, pass);

        let contrast = (on.contrast > 0.0).then(|| {
            let second = embed(sample(pass), View::Positive, pass);
            losses::contrast(first.clone(), second, on.temperature)
        });
        let negative = (on.negative > 0.0).then(|| {
            let complement = embed(gates.clone().map(|gates| 1.0 - gates), View::Negative, pass);
            losses::negative(first.clone(), complement, on.temperature, on.negative_reduction)
        });
        let keep = settings.keep.at(step.epoch);
        let info = gates.filter(|_| on.info > 0.0).map(|gates| losses::info(gates, keep, batch));
        let watchman = (self.watchman.as_ref().zip(step.spectra))
            .map(|(watchman, spectra)| losses::watchman(watchman.predict(first), spectra));
        Losses { contrast, negative, info, watchman }
    }

    /// Each edge's score, unless there are no edges, and each layer's output on the graph that is
    /// weighted by those scores.
    pub(crate) fn explain(&self, batch: &Batch) -> (Option<Tensor<2>>, Vec<Tensor<2>>) {
        let (input, pass) = (self.encoder.read(batch), &mut Pass::Inference);
        let raw = self.encoder.forward(&input, None, View::Raw, pass);
        let candidates = self.selector.read(raw, batch, pass);
        let scores = candidates.map(|candidates| self.selector.gates(&candidates, batch, pass));
        (scores.clone(), self.encoder.layers(&input, scores, View::Positive, pass).collect())
    }
}

#[cfg(test)]
mod tests;
