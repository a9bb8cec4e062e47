use std::fmt::Debug;
use std::sync::Arc;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Autodiff, Flex};
use burn::tensor::{Device, Tensor};

use super::Matrix;

/// A differentiable function of up to `N` matrices, of which the first is always present.
pub(crate) trait Kernel<const N: usize>: Debug + Send + Sync + 'static {
    fn forward(&self, inputs: &[Option<Matrix>; N]) -> Matrix;

    /// The gradient of each input that is `wanted`; others may be left out.
    fn backward(
        &self,
        inputs: &[Option<Matrix>; N],
        output: &Matrix,
        gradient: Matrix,
        wanted: [bool; N],
    ) -> [Option<Matrix>; N];
}

/// Whether the kernels can run on a tensor's device.
pub(crate) fn is_cpu(tensor: &Tensor<2>) -> bool {
    tensor.device().without_autodiff() == Device::flex()
}

/// Runs a kernel as one step of Burn's autodiff graph.
pub(crate) fn run<const N: usize>(
    kernel: impl Kernel<N>,
    inputs: [Option<Tensor<2>>; N],
) -> Tensor<2> {
    let values = inputs.clone().map(|input| input.map(Matrix::from_tensor));
    let output = kernel.forward(&values);
    let Some(tracked) = inputs.iter().flatten().find(|input| input.is_autodiff()) else {
        return Tensor::from_primitive::<Flex>(output.into_flex());
    };
    // A step has a fixed number of parents, so one that is present stands in for each absent one.
    let parents = inputs.each_ref().map(|input| {
        let parent = input.as_ref().unwrap_or(tracked).clone().autodiff();
        parent.try_into_primitive::<Autodiff<Flex>>().expect("kernels are given CPU tensors").node()
    });
    let step = Step { kernel: Arc::new(kernel) }.prepare::<NoCheckpointing>(parents);
    Tensor::from_primitive::<Autodiff<Flex>>(match step.compute_bound().stateful() {
        OpsKind::Tracked(step) => step.finish((values, output.clone()), output.into_flex()),
        OpsKind::UnTracked(step) => step.finish(output.into_flex()),
    })
}

#[derive(Debug)]
struct Step<const N: usize> {
    kernel: Arc<dyn Kernel<N>>,
}

impl<const N: usize> Backward<Flex, N> for Step<N> {
    type State = ([Option<Matrix>; N], Matrix);

    fn backward(self, ops: Ops<Self::State, N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let (inputs, output) = ops.state;
        let gradient = Matrix::from_flex(gradients.consume::<Flex>(&ops.node));
        let wanted = std::array::from_fn(|at| inputs[at].is_some() && ops.parents[at].is_some());
        let results = self.kernel.backward(&inputs, &output, gradient, wanted);
        for ((parent, result), wanted) in ops.parents.into_iter().zip(results).zip(wanted) {
            if let Some(parent) = parent.filter(|_| wanted) {
                let result = result.expect("a kernel returns each wanted gradient");
                gradients.register::<Flex>(parent.id, result.into_flex());
            }
        }
    }
}
