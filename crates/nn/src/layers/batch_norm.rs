use std::iter::repeat;

use burn::module::{Module, Param, RunningState};
use burn::tensor::Tensor;

use crate::{Activation, Init, Moments, Norm, Pass, Segments};

const MOMENTUM: f32 = 0.1;

/// Which version of a graph is being encoded. Gating edges shifts every activation, so each
/// version keeps its own running statistics: the batch-norm switch of INGENIOUS, appendix A.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Every edge at full weight.
    Raw,
    /// Edges weighted by their gates.
    Positive,
    /// Edges weighted by the complements of their gates.
    Negative,
}

/// Batch normalisation, with running statistics for each [`View`].
#[derive(Module, Debug)]
pub struct BatchNorm {
    scale: Option<Param<Tensor<2>>>,
    shift: Option<Param<Tensor<2>>>,
    statistics: Vec<Statistics>,
}

#[derive(Module, Debug)]
struct Statistics {
    mean: RunningState<Tensor<2>>,
    variance: RunningState<Tensor<2>>,
}

impl BatchNorm {
    /// With a scale and a shift that all views share. Without the `switch`, they share their
    /// statistics too.
    pub fn new(width: usize, switch: bool, init: &mut Init) -> Self {
        let [scale, shift] =
            [1.0, 0.0].map(|start| Some(init.parameter([1, width], repeat(start))));
        let statistics = (0..if switch { 3 } else { 1 }).map(|_| Statistics::new(width, init));
        Self { scale, shift, statistics: statistics.collect() }
    }

    /// With no parameters and one set of statistics.
    pub fn plain(width: usize, init: &Init) -> Self {
        Self { scale: None, shift: None, statistics: vec![Statistics::new(width, init)] }
    }

    /// The normalisation of `x`, then ReLU. Training measures `x` and updates the view's statistics.
    pub fn of(&self, x: &Tensor<2>, view: View, pass: &Pass) -> Norm {
        let statistics = self.statistics.get(view as usize).unwrap_or(&self.statistics[0]);
        let segments = Segments::new([x.dims()[0]]);
        // One row has no variance to measure.
        let measured = matches!(pass, Pass::Training(_) | Pass::Calibration) && segments.rows() > 1;
        let moments = if measured {
            statistics.update(Moments::of(x, &segments), pass)
        } else {
            let (mean, variance) = (statistics.mean.value(), statistics.variance.value());
            match pass {
                Pass::Unnormalised(_) => {
                    Moments { mean: mean.zeros_like(), variance: variance.ones_like(), segments }
                }
                _ => Moments { mean, variance, segments },
            }
        };
        let affine = self.scale.as_ref().zip(self.shift.as_ref());
        let affine = affine.map(|(scale, shift)| [scale.val(), shift.val()]);
        Norm { moments, measured, affine, activation: Activation::Relu }
    }
}

impl Statistics {
    fn new(width: usize, init: &Init) -> Self {
        let start = |value| RunningState::new(Tensor::full([1, width], value, init.device()));
        Self { mean: start(0.0), variance: start(1.0) }
    }

    fn update(&self, batch: Moments, pass: &Pass) -> Moments {
        let rows = batch.segments.rows() as f32;
        let (momentum, unbias) = match pass {
            Pass::Calibration => (1.0, 1.0),
            _ => (MOMENTUM, rows / (rows - 1.0)),
        };
        let variance = batch.variance.clone() * unbias;
        for (running, value) in [(&self.mean, batch.mean.clone()), (&self.variance, variance)] {
            let (old, new) = (running.value().without_autodiff(), value.without_autodiff());
            running.update(old * (1.0 - momentum) + new * momentum);
            // Burn holds an update back until it is asked for the value.
            running.value_sync();
        }
        batch
    }
}
