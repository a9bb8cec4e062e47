use burn::module::Module;
use burn::tensor::Tensor;
use glassgraph_nn::{Activation, Init, Linear};

use crate::spectrum::EIGENVALUES;

const WIDTH: usize = 32;

/// Predicts a graph's largest Laplacian eigenvalues from its vector.
#[derive(Module, Debug)]
pub(crate) struct Watchman {
    hidden: Vec<Linear>,
    output: Linear,
}

impl Watchman {
    pub(super) fn new(dim: usize, init: &mut Init) -> Self {
        let hidden = [dim, WIDTH, WIDTH].map(|inputs| init.orthogonal(inputs, WIDTH)).into();
        Self { hidden, output: init.orthogonal(WIDTH, EIGENVALUES) }
    }

    pub(crate) fn predict(&self, vectors: Tensor<2>) -> Tensor<2> {
        let h =
            self.hidden.iter().fold(vectors, |h, layer| layer.on(h).then(Activation::Relu).apply());
        self.output.on(h).apply()
    }
}
