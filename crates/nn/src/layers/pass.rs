use crate::{Activation, Noise};

/// What a forward pass is for.
#[derive(Clone, Copy, Debug)]
pub enum Pass {
    /// Learning: dropout and sampling draw on this noise, and batch statistics are measured.
    Training(Noise),
    /// As in training, but each batch norm only scales and shifts: MEGA's look-ahead pass.
    Unnormalised(Noise),
    /// Sets the saved statistics to those of this pass, which has no dropout. Running averages lag
    /// behind the weights, and a whole network in one batch does not need them.
    Calibration,
    /// Deterministic use of the saved statistics.
    Inference,
}

impl Pass {
    /// Fresh noise, if training.
    pub fn noise(&mut self) -> Option<Noise> {
        match self {
            Self::Training(noise) | Self::Unnormalised(noise) => Some(noise.fresh()),
            Self::Calibration | Self::Inference => None,
        }
    }

    /// ReLU and, if training, dropout with a fresh mask.
    pub fn relu_dropout(&mut self, rate: f32) -> Activation {
        self.noise().map_or(Activation::Relu, |noise| Activation::ReluDropout(rate, noise))
    }
}
