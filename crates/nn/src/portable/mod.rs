//! Kernels for a GPU, whose forward and backward passes are each a few stock operations.
//!
//! The composed forms would give the same results. But autodiff keeps every one of their steps, some
//! with a row for each link, and Burn adds rows into others one at a time, on one thread per column.

mod activation;
mod aggregate;
mod buckets;
mod dense;
mod log_partition;
mod norm;

use burn::backend::Flex;
use burn::tensor::Tensor;

pub(crate) use self::buckets::Groupings;
use crate::kernel::{self, Kernel};
use crate::{cpu, gpu};

/// Runs a kernel on any device, so that it can be tested without a GPU.
fn run<const N: usize>(
    kernel: impl Kernel<N, Tensor<2>>,
    inputs: [Option<Tensor<2>>; N],
) -> Tensor<2> {
    if inputs.iter().flatten().all(cpu::is_cpu) {
        kernel::run::<Flex, _, N>(kernel, inputs)
    } else {
        kernel::run::<gpu::Backend, _, N>(kernel, inputs)
    }
}
