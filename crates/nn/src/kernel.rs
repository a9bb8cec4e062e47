//! The tie between a hand-written forward and backward pass and Burn's autodiff.

use std::fmt::Debug;
use std::sync::Arc;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Autodiff, Backend, DispatchKindConversion, DispatchTensor};
use burn::tensor::Tensor;

use crate::cpu::Matrix;

/// A differentiable function of up to `N` matrices, of which the first is always present.
pub(crate) trait Kernel<const N: usize, V = Matrix>: Debug + Send + Sync + 'static {
    fn forward(&self, inputs: &[Option<V>; N]) -> V;

    /// The gradient of each input that is `wanted`; others may be left out.
    fn backward(
        &self,
        inputs: &[Option<V>; N],
        output: &V,
        gradient: V,
        wanted: [bool; N],
    ) -> [Option<V>; N];
}

/// The form in which a kernel takes the matrices of back end `B`.
pub(crate) trait Values<B: Backend>: Clone + Debug + Send + Sync + 'static {
    fn wrap(primitive: B::FloatTensorPrimitive) -> Self;

    fn unwrap(self) -> B::FloatTensorPrimitive;
}

impl<B: Backend> Values<B> for Tensor<2>
where
    DispatchTensor: DispatchKindConversion<B>,
{
    fn wrap(primitive: B::FloatTensorPrimitive) -> Self {
        Self::from_primitive::<B>(primitive)
    }

    fn unwrap(self) -> B::FloatTensorPrimitive {
        self.without_autodiff().try_into_primitive::<B>().expect("inputs share a device")
    }
}

/// Runs a kernel as one step of the autodiff graph, which keeps only its inputs and its output.
pub(crate) fn run<B: Backend, V: Values<B>, const N: usize>(
    kernel: impl Kernel<N, V>,
    inputs: [Option<Tensor<2>>; N],
) -> Tensor<2>
where
    DispatchTensor: DispatchKindConversion<B> + DispatchKindConversion<Autodiff<B>>,
{
    let values = inputs.clone().map(|input| input.map(Values::<B>::unwrap).map(V::wrap));
    let output = kernel.forward(&values);
    let Some(tracked) = inputs.iter().flatten().find(|input| input.is_autodiff()) else {
        return Tensor::from_primitive::<B>(output.unwrap());
    };
    // A step has a fixed number of parents, so one that is present stands in for each absent one.
    let parents = inputs.each_ref().map(|input| {
        let parent = input.as_ref().unwrap_or(tracked).clone().autodiff();
        parent.try_into_primitive::<Autodiff<B>>().expect("inputs share a device").node()
    });
    let step = Step { kernel: Arc::new(kernel) }.prepare::<NoCheckpointing>(parents);
    Tensor::from_primitive::<Autodiff<B>>(match step.compute_bound().stateful() {
        OpsKind::Tracked(step) => step.finish((values, output.clone()), output.unwrap()),
        OpsKind::UnTracked(step) => step.finish(output.unwrap()),
    })
}

#[derive(Debug)]
struct Step<V, const N: usize> {
    kernel: Arc<dyn Kernel<N, V>>,
}

impl<B: Backend, V: Values<B>, const N: usize> Backward<B, N> for Step<V, N> {
    type State = ([Option<V>; N], V);

    fn backward(self, ops: Ops<Self::State, N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let (inputs, output) = ops.state;
        let gradient = V::wrap(gradients.consume::<B>(&ops.node));
        let wanted = std::array::from_fn(|at| inputs[at].is_some() && ops.parents[at].is_some());
        let results = self.kernel.backward(&inputs, &output, gradient, wanted);
        for ((parent, result), wanted) in ops.parents.into_iter().zip(results).zip(wanted) {
            if let Some(parent) = parent.filter(|_| wanted) {
                let result = result.expect("a kernel returns each wanted gradient");
                gradients.register::<B>(parent.id, result.unwrap());
            }
        }
    }
}
