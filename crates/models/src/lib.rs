//! The models, their training and their files.
//!
//! A [`Trainer`] fits a [`Method`] to [`Inputs`](glassgraph_data::Inputs), which hold no labels, one
//! step at a time, so that its caller can show progress, stop, and keep checkpoints. It ends as an
//! [`Embedder`], which gives an [`Embedding`] of any data that has the columns it was trained on.
//! Only GSAT takes labels, as [`Examples`]. Either may compute on any [`Device`].
//!
//! ```
//! use glassgraph_data::{Encoding, generate};
//! use glassgraph_models::{Settings, Trainer};
//!
//! let dataset = generate::ba2motifs(8, 0);
//! let encoding = Encoding::fit(&dataset);
//! let inputs = encoding.apply(&dataset)?;
//! let settings = Settings { epochs: 2, ..Settings::default() };
//! let mut trainer = Trainer::new(&inputs, dataset.level, encoding.clone(), settings)?;
//! while !trainer.is_done() {
//!     trainer.step()?;
//! }
//! let embedding = trainer.finish().embed(&inputs)?;
//! assert_eq!(embedding.vectors.len(), 8 * embedding.dim);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod affinity;
mod blocks;
mod capacity;
mod classifier;
mod deletion;
mod device;
mod embedder;
mod error;
mod feature_priors;
mod field;
#[cfg(test)]
mod fixture;
mod influence;
mod method;
mod methods;
mod neighbours;
mod networks;
mod optimizer;
mod settings;
mod spectrum;
mod store;
mod trainer;

pub use capacity::{Size, require_memory};
pub use classifier::{
    Architecture, Blueprint, Classifier, ClassifierGraph, ClassifierSettings, ClassifierTrainer,
    Outputs, Supervision,
};
pub use deletion::{Curve, Deletion, DeletionCurves, Strict, StrictTest, top_edges};
pub use device::Device;
pub use embedder::{ClusterRows, Embedder, Embedding, FeatureImportance};
pub use error::{Error, Result};
pub use influence::{Explanation, Influence};
pub use method::Method;
pub use methods::{Losses, Term};
pub use neighbours::Sampling;
pub use settings::{
    AffinitySettings, AugmenterSettings, Keep, LossWeights, Pairs, Preset, Reduction, SelectorMode,
    SelectorSettings, Settings,
};
pub use trainer::{Examples, Trainer};
