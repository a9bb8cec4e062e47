//! The hot operations. In each file `composed` is the definition, and the kernel follows it.

mod activation;
mod adam;
mod aggregate;
mod bit_product;
mod cross_entropy;
mod dense;
mod detect;
mod log_partition;
mod moments;
mod norm;
mod normalize;
mod sums;

pub use activation::Activation;
pub(crate) use activation::threshold;
pub use adam::AdamStep;
pub use aggregate::Aggregate;
pub use bit_product::{BitProduct, Bits};
pub use cross_entropy::{CrossEntropy, Target};
pub use dense::Dense;
pub use detect::{Detect, unit};
pub use log_partition::LogPartition;
pub use moments::Moments;
pub(crate) use norm::EPSILON;
pub use norm::Norm;
pub use normalize::Normalize;
