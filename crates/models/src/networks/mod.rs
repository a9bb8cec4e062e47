//! The networks that the methods train, and what they compute once trained.

mod augmented;
mod feature_selector;
mod gated;
mod selector;
mod watchman;

use burn::module::Module;
use burn::tensor::{Device, Tensor};
use glassgraph_nn::{Batch, Gin, GinInput, Init, Noise, Pass, View, arc_feature_width};

pub(crate) use augmented::{Augmented, Learner};
pub(crate) use gated::{Gated, Look};

use crate::Method;
use crate::embedder::Description;

#[derive(Module, Debug)]
pub(crate) enum Network {
    /// INGENIOUS and GSAT.
    Gated(Gated),
    /// AD-GCL and MEGA.
    Augmented(Augmented),
}

impl Network {
    /// Untrained.
    pub(crate) fn new(description: &Description) -> Self {
        let mut init = Init::new(Noise::new(description.settings.seed), &Device::flex());
        match description.settings.method {
            Method::Ingenious | Method::Gsat => Self::Gated(Gated::new(description, &mut init)),
            Method::AdGcl | Method::Mega => {
                Self::Augmented(Augmented::new(description, &mut init.all_glorot()))
            }
        }
    }

    /// The encoder that makes the vectors, and what it reads of a batch at inference.
    pub(crate) fn read(&self, batch: &Batch) -> (&Gin, GinInput) {
        match self {
            Self::Gated(gated) => (&gated.encoder, gated.read(batch, &mut Pass::Inference).0),
            Self::Augmented(Augmented { learner, .. }) => {
                (&learner.encoder, learner.encoder.read(batch))
            }
        }
    }

    /// Each edge's score, unless there are no edges, and each layer's output in the pass that
    /// makes the vectors.
    pub(crate) fn explain(&self, batch: &Batch) -> (Option<Tensor<2>>, Vec<Tensor<2>>) {
        let pass = &mut Pass::Inference;
        match self {
            Self::Gated(gated) => {
                let look = gated.look(batch, pass);
                let scores = gated.gates(&look, batch, pass);
                let layers =
                    gated.encoder.layers(&look.input, scores.clone(), View::Positive, pass);
                (scores, layers.collect())
            }
            Self::Augmented(Augmented { augmenter, .. }) => {
                let (scores, (encoder, input)) = (augmenter.gates(batch, pass), self.read(batch));
                (scores, encoder.layers(&input, None, View::Raw, pass).collect())
            }
        }
    }

    pub(crate) fn gated(&self) -> Option<&Gated> {
        if let Self::Gated(gated) = self { Some(gated) } else { None }
    }
}

fn encoder(Description { settings, encoding, .. }: &Description, init: &mut Init) -> Gin {
    let (dim, layers, dropout) = (settings.dim, settings.layers, settings.dropout);
    if settings.method == Method::Mega {
        return Gin::norm_last(encoding.node_width(), dim, layers, dropout, init);
    }
    let arc_features = arc_feature_width(encoding.edge_width(), encoding.is_directed());
    let features = [encoding.node_width(), arc_features];
    Gin::new(features, dim, layers, dropout, settings.batch_norm_switch, init)
}
