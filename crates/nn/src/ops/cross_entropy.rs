use std::ops::Range;
use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;

use crate::cpu::simd::{exponentiate, vectorized};
use crate::cpu::{self, Kernel, Matrix, blocks};
use crate::{column, indices};

/// The class that a row should get, and how much that counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Target {
    /// A column of the logits.
    pub class: u32,
    /// 0 leaves the row out.
    pub weight: f32,
}

/// `Σ weight[i] · −log softmax(logits[i])[class[i]]`.
#[derive(Clone, Debug)]
pub struct CrossEntropy {
    /// `[rows, classes]`.
    pub logits: Tensor<2>,
    /// One for each row.
    pub targets: Arc<[Target]>,
}

impl CrossEntropy {
    /// The result, `[1, 1]`.
    pub fn apply(self) -> Tensor<2> {
        assert_eq!(self.logits.dims()[0], self.targets.len());
        if !cpu::is_cpu(&self.logits) {
            return self.composed();
        }
        let kernel = Fused::new(&Matrix::from_tensor(self.logits.clone()), &self.targets);
        cpu::run(kernel, [Some(self.logits)])
    }

    /// The same result from stock operations.
    pub fn composed(self) -> Tensor<2> {
        let device = self.logits.device();
        let classes = indices(self.targets.iter().map(|target| target.class), &device);
        let weights = column(self.targets.iter().map(|target| -target.weight).collect(), &device);
        (log_softmax(self.logits, 1).gather(1, classes.unsqueeze_dim(1)) * weights).sum_dim(0)
    }
}

/// The loss and its gradient come from the same exponentials, so both are made at once.
#[derive(Debug)]
struct Fused {
    loss: f32,
    gradient: Matrix,
}

impl Fused {
    fn new(logits: &Matrix, targets: &[Target]) -> Self {
        let width = logits.width;
        let work = |rows: Range<usize>, out: &mut [f32]| {
            let (logits, targets) = (logits.slice(&rows).chunks_exact(width), &targets[rows]);
            let mut loss = 0.0;
            out.fill(0.0);
            for ((out, logits), target) in out.chunks_exact_mut(width).zip(logits).zip(targets) {
                if target.weight != 0.0 {
                    let most = logits.iter().fold(f32::MIN, |a, &b| if b > a { b } else { a });
                    loss += target.weight * (most - logits[target.class as usize]);
                    // Shares below e⁻⁴⁰ change nothing, and would breed slow subnormal numbers.
                    out.iter_mut()
                        .zip(logits)
                        .for_each(|(out, logit)| *out = (logit - most).clamp(-40.0, 0.0));
                }
            }
            vectorized!(|_| exponentiate(out, 0.0, 1.0));
            for (out, target) in out.chunks_exact_mut(width).zip(targets) {
                if target.weight == 0.0 {
                    out.fill(0.0);
                    continue;
                }
                let sum: f32 = out.iter().sum();
                loss += target.weight * sum.ln();
                let factor = target.weight / sum;
                out.iter_mut().for_each(|value| *value *= factor);
                out[target.class as usize] -= target.weight;
            }
            loss
        };
        let (gradient, loss) = blocks::build(&blocks::even(logits.rows), width, work, |a, b| a + b);
        Self { loss, gradient }
    }
}

impl Kernel<1> for Fused {
    fn forward(&self, _: &[Option<Matrix>; 1]) -> Matrix {
        Matrix::new(vec![self.loss], 1, 1)
    }

    fn backward(
        &self,
        _: &[Option<Matrix>; 1],
        _: &Matrix,
        factor: Matrix,
        _: [bool; 1],
    ) -> [Option<Matrix>; 1] {
        let (mut gradient, factor) = (self.gradient.clone(), factor.values()[0]);
        if factor != 1.0 {
            gradient.values_mut().iter_mut().for_each(|value| *value *= factor);
        }
        [Some(gradient)]
    }
}
