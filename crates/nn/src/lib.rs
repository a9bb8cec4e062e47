//! Graph layers on Burn's tensors, over a few fused operations.
//!
//! A [`Batch`] holds graphs as tensors and an [`Adjacency`]. Layers ([`Linear`], [`Gin`],
//! [`BatchNorm`]) compute with [`Aggregate`], [`Dense`], [`Normalize`] and [`BitProduct`], and
//! losses with [`LogPartition`] and [`CrossEntropy`]. Each of those has a fused CPU kernel, and a
//! `composed` form of stock operations that defines it. On a GPU, those whose composed form would
//! keep far more memory than the kernel run a `portable` form. All randomness comes from [`Noise`], and
//! all sums run in a fixed order, so results do not depend on the number of threads.
//!
//! ```
//! use std::sync::Arc;
//! use burn::tensor::{Device, Tensor};
//! use glassgraph_nn::{Adjacency, Aggregate, Link, to_vec};
//!
//! // Node 1 sends its row to node 0, and each node keeps its own.
//! let adjacency = Arc::new(Adjacency::new(2, 2, &[Link::new(1, 0)]).with_self_term());
//! let x = Tensor::from_floats([[1.0], [10.0]], &Device::flex());
//! assert_eq!(to_vec(Aggregate::new(&adjacency, x).apply()), [11.0, 10.0]);
//! ```

mod adjacency;
mod batch;
mod cpu;
mod feature_rows;
mod gpu;
mod kernel;
mod layers;
mod noise;
mod ops;
mod portable;
mod sampling;
mod segments;
mod source;
mod tensors;

pub use adjacency::{Adjacency, Link};
pub use batch::{Batch, arc_feature_width};
pub use feature_rows::FeatureRows;
pub use gpu::Gpu;
pub use layers::{BatchNorm, Gin, GinInput, Init, Kinks, Linear, Pass, View};
pub use noise::Noise;
pub use ops::{
    Activation, AdamStep, Aggregate, BitProduct, Bits, CrossEntropy, Dense, Detect, LogPartition,
    Moments, Norm, Normalize, Target, unit,
};
pub use sampling::{LinkSampler, SampledLinks, draw, fan_out, renumber};
pub use segments::Segments;
pub use source::{BatchLimits, BatchSource, ShuffledGraphs, WholeNetwork};
pub use tensors::{column, indices, matrix, pick, to_vec};
