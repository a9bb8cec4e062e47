use std::collections::VecDeque;

use burn::tensor::Tensor;

use crate::Activation;

/// Which side of its kink each ReLU of a pass is on.
///
/// A gradient jumps wherever a ReLU changes sides, and in a batch of any size some do under the
/// smallest change of weights. So gradients can be differenced only between passes that share sides.
#[derive(Debug)]
pub enum Kinks {
    /// Each ReLU goes by its input.
    Free,
    /// The same, and their outputs are kept.
    Recording(VecDeque<Tensor<2>>),
    /// Each ReLU lets through what it let through in the recorded pass.
    Replaying(VecDeque<Tensor<2>>),
}

impl Kinks {
    /// Ready to record a pass.
    pub fn recording() -> Self {
        Self::Recording(VecDeque::new())
    }

    /// Ready to repeat the recorded pass.
    #[must_use]
    pub fn replaying(self) -> Self {
        if let Self::Recording(outputs) = self { Self::Replaying(outputs) } else { self }
    }

    /// The result of an `operation` that ends in a ReLU.
    pub fn relu(&mut self, operation: impl FnOnce(Activation) -> Tensor<2>) -> Tensor<2> {
        match self {
            Self::Free => operation(Activation::Relu),
            Self::Recording(outputs) => {
                let output = operation(Activation::Relu);
                outputs.push_back(output.clone().without_autodiff());
                output
            }
            Self::Replaying(outputs) => {
                let recorded = outputs.pop_front().expect("the same pass was recorded");
                operation(Activation::Identity) * recorded.greater_elem(0.0).float()
            }
        }
    }
}
