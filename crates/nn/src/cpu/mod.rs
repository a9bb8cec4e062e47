//! What the fused kernels are made of, and their tie to Burn's autodiff.

pub(crate) mod blocks;
mod kernel;
mod matrix;
pub(crate) mod panels;
pub(crate) mod product;
pub(crate) mod simd;

pub(crate) use kernel::{Kernel, is_cpu, run};
pub(crate) use matrix::Matrix;
