//! Statistics on plain arrays: the FSAM analysis of a model's layers, probes, scores and splits.
//!
//! A [`Matrix`] borrows one layer's activations. Classes are numbers from 0, or [`UNKNOWN`].
//!
//! - A [`Task`] holds what is known besides the model: labels, a split, a [`Topology`].
//! - An [`Inspector`], made once per task, turns each [`Model`] (its layers and [`Predictions`])
//!   into an [`Analysis`]: a [`Layer`] of figures per layer, and the [`Finding`]s. The activations
//!   can then be dropped.
//! - [`DepthSweep`], [`WidthSweep`], [`PenaltySweep`] and [`History`] compare analyses, and
//!   [`Inspector::ablate`] tests suspect neurons.
//! - An [`Inspection`] gathers the results. It has the diagnosis in plain words, serialises to
//!   `fsam.json`, and gives the [`Table`]s and the GraphML.
//!
//! To judge an embedding instead, a [`Trial`] scores a tuned probe on it and on baselines such as
//! [`wl_counts`], and [`EdgeAuc`], [`Continuity`], [`Spread`] and [`Agreement`] judge its edge scores.
//!
//! To explore an embedding, [`search`] finds nearest neighbours, [`Clusters`] groups the vectors, a
//! [`Map`] lays them out in a plane, and [`Motifs`] are the kept substructures that recur.
//!
//! Every number that can be set is in [`Settings`]. An undefined figure is `None`, never NaN, and
//! results are the same bytes at any thread count.
//!
//! ```
//! use glassgraph_analysis::*;
//!
//! // Three classes, each marked by one neuron, in a layer whose other 37 neurons are dead.
//! let labels: Vec<u32> = (0..300).map(|row| row % 3).collect();
//! let values: Vec<f32> =
//!     labels.iter().flat_map(|&class| (0..40).map(move |at| f32::from(at == class))).collect();
//! let layers = [Matrix::new("layer_1", &values, 40)?];
//! let predictions = Predictions::from_classes(labels.clone())?;
//!
//! let (parts, settings) = (stratified_split(&labels, 0), Settings::default());
//! let task = Task { labels: Some(&labels), parts: Some(&parts), ..Task::default() };
//! let model = Model { layers: &layers, predictions: Some(&predictions), untrained: None };
//! let analysis = Inspector::new(300, task, &settings)?.analyse(model, Detail::Full)?;
//! assert_eq!(analysis.findings[0].kind, Kind::DeadNeurons);
//!
//! let inspection = Inspection::of_model(analysis, Experiments::default(), &settings);
//! assert!(inspection.diagnosis[0].starts_with("37 of the 40 neurons in layer_1 do nothing"));
//! # Ok::<(), Error>(())
//! ```

mod arrays;
mod error;
mod fsam;
mod matrix;
mod metrics;
mod motifs;
mod probe;
mod regression;
mod scores;
mod space;
mod splits;
mod stats;
mod topology;

pub use arrays::{Pooling, Predictions, pool};
pub use error::{Error, Result};
pub use fsam::*;
pub use matrix::Matrix;
pub use metrics::*;
pub use motifs::*;
pub use probe::{Probe, cross_validated_accuracy};
pub use regression::Vectors;
pub use scores::{Scores, average_precision, r_squared, roc_auc};
pub use space::*;
pub use splits::{Holdout, Splitter, per_class_split, stratified_folds, stratified_split};
pub use stats::interval::{Estimate, deviation};
pub use stats::mantel::Mantel;
pub use stats::ranks::spearman;
pub use stats::{mean, pearson};
pub use topology::Topology;

/// The class of a row that has no label.
pub const UNKNOWN: u32 = glassgraph_data::Categories::MISSING;
