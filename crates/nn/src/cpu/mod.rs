//! What the fused kernels are made of.

pub(crate) mod blocks;
mod matrix;
mod nonzero;
pub(crate) mod panels;
pub(crate) mod product;
pub(crate) mod simd;

use burn::backend::Flex;
use burn::tensor::{Device, Tensor};

pub(crate) use crate::kernel::Kernel;
pub(crate) use matrix::Matrix;

/// Whether the fused kernels can run on a tensor's device.
pub(crate) fn is_cpu(tensor: &Tensor<2>) -> bool {
    tensor.device().without_autodiff() == Device::flex()
}

/// Runs a fused kernel as one step of Burn's autodiff graph.
pub(crate) fn run<const N: usize>(
    kernel: impl Kernel<N>,
    inputs: [Option<Tensor<2>>; N],
) -> Tensor<2> {
    crate::kernel::run::<Flex, _, N>(kernel, inputs)
}
