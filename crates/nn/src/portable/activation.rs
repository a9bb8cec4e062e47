use burn::tensor::Tensor;

use crate::Activation;
use crate::kernel::Kernel;
use crate::ops::threshold;

impl Activation {
    /// The same result as [`Activation::apply`] gives on a GPU.
    pub fn portable(self, x: Tensor<2>) -> Tensor<2> {
        super::run(Portable(self), [Some(x)])
    }

    /// A NaN is let through, so that it reaches the loss.
    pub(super) fn of(self, x: Tensor<2>) -> Tensor<2> {
        if self == Self::Identity { x } else { self.drop_out(zero_unless_positive(x.clone(), &x)) }
    }

    /// Only the dropout, whose mask is drawn on the device.
    pub(super) fn drop_out(self, x: Tensor<2>) -> Tensor<2> {
        let Self::ReluDropout(rate, noise) = self else { return x };
        let dropped = noise.bits_on(x.dims(), &x.device()).lower_elem(threshold(rate));
        x.mask_fill(dropped, 0.0) * self.slope()
    }

    /// Takes the `gradient` of an `output` back through this activation.
    pub(super) fn back(self, gradient: Tensor<2>, output: &Tensor<2>) -> Tensor<2> {
        match self {
            Self::Identity => gradient,
            Self::Relu => zero_unless_positive(gradient, output),
            Self::ReluDropout(..) => zero_unless_positive(gradient, output) * self.slope(),
        }
    }
}

pub(super) fn zero_unless_positive(values: Tensor<2>, test: &Tensor<2>) -> Tensor<2> {
    values.mask_fill(test.clone().lower_equal_elem(0.0), 0.0)
}

#[derive(Debug)]
struct Portable(Activation);

impl Kernel<1, Tensor<2>> for Portable {
    fn forward(&self, inputs: &[Option<Tensor<2>>; 1]) -> Tensor<2> {
        self.0.of(inputs[0].clone().expect("the first input is present"))
    }

    fn backward(
        &self,
        _: &[Option<Tensor<2>>; 1],
        output: &Tensor<2>,
        gradient: Tensor<2>,
        _: [bool; 1],
    ) -> [Option<Tensor<2>>; 1] {
        [Some(self.0.back(gradient, output))]
    }
}
