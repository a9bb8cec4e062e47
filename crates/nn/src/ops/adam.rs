use burn::tensor::Tensor;

use crate::cpu::simd::vectorized;
use crate::cpu::{self, Matrix};

/// How much of the mean gradient, and of its mean square, each step keeps.
const KEPT: [f32; 2] = [0.9, 0.999];
const EPSILON: f32 = 1e-8;

/// One step of Adam on one weight, as PyTorch sets it up: the decay is added to the gradient.
#[derive(Clone, Debug)]
pub struct AdamStep {
    /// Without autodiff, like the rest.
    pub weight: Tensor<2>,
    /// Of the same shape.
    pub gradient: Tensor<2>,
    /// The running means of the gradient and of its square, which start at zero.
    pub means: [Tensor<2>; 2],
    /// The number of this step, from 1.
    pub number: u32,
    /// The learning rate.
    pub rate: f64,
    /// The L2 penalty.
    pub decay: f32,
}

impl AdamStep {
    /// The new weight, and the new means.
    pub fn apply(self) -> [Tensor<2>; 3] {
        if !cpu::is_cpu(&self.weight) {
            return self.composed();
        }
        let (corrected, weight) = (self.corrected(), Matrix::from_tensor(self.weight));
        let [mean, square] = self.means;
        // The gradient's memory becomes the new weight's.
        let mut results = [self.gradient, mean, square].map(Matrix::from_tensor);
        let [gradient, mean, square] = results.each_mut().map(Matrix::values_mut);
        vectorized!(|_| update(weight.values(), gradient, mean, square, self.decay, corrected));
        results.map(Matrix::into_tensor)
    }

    /// The same results from stock operations.
    pub fn composed(self) -> [Tensor<2>; 3] {
        let ([rate, epsilon], [mean, square]) = (self.corrected(), self.means);
        let gradient = self.gradient + self.weight.clone() * self.decay;
        let mean = mean * KEPT[0] + gradient.clone() * (1.0 - KEPT[0]);
        let square = square * KEPT[1] + gradient.square() * (1.0 - KEPT[1]);
        [self.weight - mean.clone() * rate / (square.clone().sqrt() + epsilon), mean, square]
    }

    /// The rate and epsilon that make up for the means' start at zero.
    fn corrected(&self) -> [f32; 2] {
        let [first, second] = KEPT.map(|kept| 1.0 - f64::from(kept).powf(self.number.into()));
        [(self.rate * second.sqrt() / first) as f32, EPSILON * second.sqrt() as f32]
    }
}

#[inline(always)]
fn update(
    weights: &[f32],
    gradients: &mut [f32],
    means: &mut [f32],
    squares: &mut [f32],
    decay: f32,
    [rate, epsilon]: [f32; 2],
) {
    for (((weight, out), mean), square) in weights.iter().zip(gradients).zip(means).zip(squares) {
        let gradient = *out + weight * decay;
        *mean = *mean * KEPT[0] + gradient * (1.0 - KEPT[0]);
        *square = *square * KEPT[1] + gradient * gradient * (1.0 - KEPT[1]);
        *out = weight - *mean * rate / (square.sqrt() + epsilon);
    }
}
