use burn::module::{Param, ParamId};
use burn::tensor::{Device, Tensor};

use crate::{Linear, Noise, matrix};

/// Makes a model's parameters from a seed. They are numbered in order, so that an optimiser's
/// saved state finds them again in another process.
#[derive(Debug)]
pub struct Init {
    noise: Noise,
    device: Device,
    made: u64,
    glorot: bool,
}

impl Init {
    /// Parameters on `device`, ready to be trained.
    pub fn new(noise: Noise, device: &Device) -> Self {
        Self { noise, device: device.clone().without_autodiff().autodiff(), made: 0, glorot: false }
    }

    /// Makes [`Init::linear`] stand for [`Init::glorot`], in whatever layers are built from here on.
    #[must_use]
    pub fn all_glorot(self) -> Self {
        Self { glorot: true, ..self }
    }

    pub(crate) fn device(&self) -> &Device {
        &self.device
    }

    /// A parameter of the first `rows × width` of `values`.
    pub fn parameter(
        &mut self,
        [rows, width]: [usize; 2],
        values: impl Iterator<Item = f32>,
    ) -> Param<Tensor<2>> {
        self.made += 1;
        let tensor = matrix(values.take(rows * width).collect(), [rows, width], &self.device);
        Param::initialized(ParamId::from(self.made), tensor.require_grad())
    }

    fn uniform(&mut self, shape: [usize; 2], bound: f32) -> Param<Tensor<2>> {
        let draws = self.noise.fresh().uniform();
        self.parameter(shape, draws.map(|draw| (2.0 * draw - 1.0) * bound))
    }

    fn with_zero_bias(&mut self, weight: Param<Tensor<2>>) -> Linear {
        let bias = self.parameter([1, weight.dims()[1]], std::iter::repeat(0.0));
        Linear { weight, bias: Some(bias) }
    }

    /// PyTorch's default: weights and biases from `U(±1/√inputs)`.
    pub fn linear(&mut self, inputs: usize, outputs: usize) -> Linear {
        if self.glorot {
            return self.glorot(inputs, outputs);
        }
        let bound = (inputs as f32).sqrt().recip();
        let weight = self.uniform([inputs, outputs], bound);
        Linear { weight, bias: Some(self.uniform([1, outputs], bound)) }
    }

    /// Like [`Init::linear`], for a layer whose bias the next normalisation would cancel.
    pub fn unbiased(&mut self, inputs: usize, outputs: usize) -> Linear {
        Linear { bias: None, ..self.linear(inputs, outputs) }
    }

    /// Glorot's uniform weights, and zero biases.
    pub fn glorot(&mut self, inputs: usize, outputs: usize) -> Linear {
        let weight = self.uniform([inputs, outputs], (6.0 / (inputs + outputs) as f32).sqrt());
        self.with_zero_bias(weight)
    }

    /// Orthonormal rows or columns, whichever are fewer, and zero biases.
    pub fn orthogonal(&mut self, inputs: usize, outputs: usize) -> Linear {
        let mut basis: Vec<Vec<f64>> = Vec::new();
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for _ in 0..inputs.min(outputs) {
            let draws = self.noise.fresh().normal().map(f64::from);
            let mut vector: Vec<f64> = draws.take(inputs.max(outputs)).collect();
            for earlier in &basis {
                let overlap = dot(&vector, earlier);
                vector.iter_mut().zip(earlier).for_each(|(value, along)| *value -= overlap * along);
            }
            let length = dot(&vector, &vector).sqrt();
            basis.push(vector.iter().map(|value| value / length).collect());
        }
        let values = (0..inputs * outputs).map(|at| {
            let (row, column) = (at / outputs, at % outputs);
            (if inputs < outputs { basis[row][column] } else { basis[column][row] }) as f32
        });
        let weight = self.parameter([inputs, outputs], values);
        self.with_zero_bias(weight)
    }
}
