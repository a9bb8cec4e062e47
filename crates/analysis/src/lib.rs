//! Statistics on plain arrays: probes and scores.
//!
//! A [`Matrix`] borrows the vectors; classes are numbers from 0, or [`UNKNOWN`].
//!
//! ```
//! use glassgraph_analysis::{Matrix, cross_validated_accuracy};
//!
//! let vectors = Matrix::new("embeddings", &[0.0, 0.1, 0.2, 0.3, 5.0, 5.1, 5.2, 5.3], 1)?;
//! let accuracy = cross_validated_accuracy(vectors, &[0, 0, 0, 0, 1, 1, 1, 1], 4, 0)?;
//! assert_eq!(accuracy, Some(1.0));
//! # Ok::<(), glassgraph_analysis::Error>(())
//! ```

mod error;
mod lbfgs;
mod linear;
mod matrix;
mod probe;
mod scores;
mod splits;

pub use error::{Error, Result};
pub use matrix::Matrix;
pub use probe::{Probe, cross_validated_accuracy};
pub use scores::{average_precision, roc_auc};
pub use splits::stratified_folds;

/// The class of a row that has no label.
pub const UNKNOWN: u32 = glassgraph_data::Categories::MISSING;
