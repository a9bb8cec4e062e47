use burn::tensor::Tensor;

use super::norm::PortableNorm;
use crate::kernel::Kernel;
use crate::{Activation, Dense};

impl Dense {
    /// The same result as [`Dense::apply`] gives on a GPU.
    pub fn portable(self) -> Tensor<2> {
        let (norm, affine) = self.norm.map(PortableNorm::new).unzip();
        let [scale, shift] = affine.unwrap_or_default();
        let inputs = [Some(self.x), Some(self.weight), self.bias, scale, shift];
        super::run(Portable { norm, activation: self.activation }, inputs)
    }
}

#[derive(Debug)]
struct Portable {
    norm: Option<PortableNorm>,
    activation: Activation,
}

impl Kernel<5, Tensor<2>> for Portable {
    fn forward(&self, inputs: &[Option<Tensor<2>>; 5]) -> Tensor<2> {
        let [Some(x), Some(weight), bias, affine @ ..] = inputs else { unreachable!() };
        let input = self.norm.as_ref().map_or(x.clone(), |norm| norm.forward(x, affine)[1].clone());
        self.activation.of(bias.iter().cloned().fold(input.matmul(weight.clone()), Tensor::add))
    }

    fn backward(
        &self,
        inputs: &[Option<Tensor<2>>; 5],
        output: &Tensor<2>,
        gradient: Tensor<2>,
        [x_wanted, weight_wanted, bias_wanted, ..]: [bool; 5],
    ) -> [Option<Tensor<2>>; 5] {
        let [Some(x), Some(weight), _, affine @ ..] = inputs else { unreachable!() };
        let gradient = self.activation.back(gradient, output);
        let again = self.norm.as_ref().map(|norm| (norm, norm.forward(x, affine)));
        let input = again.as_ref().map_or(x, |(_, [_, input])| input);
        let of_weight = weight_wanted.then(|| input.clone().transpose().matmul(gradient.clone()));
        let of_input = || gradient.clone().matmul(weight.clone().transpose());
        let (of_x, [of_scale, of_shift]) = match again {
            Some((norm, again)) => {
                let (of_x, of_affine) = norm.backward(again, &affine[0], of_input());
                (Some(of_x), of_affine)
            }
            None => (x_wanted.then(of_input), [None, None]),
        };
        [of_x, of_weight, bias_wanted.then(|| gradient.sum_dim(0)), of_scale, of_shift]
    }
}
