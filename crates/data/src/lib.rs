//! Graphs as people have them, and as models need them.
//!
//! [`read`] turns a file or folder into a [`Dataset`]: its [`Graphs`], the user's [`Ids`], the raw
//! feature [`Column`]s, and whatever is known of the answers ([`Labels`], splits, ground truth).
//! An [`Encoding`], fitted once and saved with a model, turns a dataset into [`Inputs`]. Those
//! hold no answers, so an unsupervised model cannot see any.

pub mod arrays;
pub mod fetch;
pub mod generate;
pub mod words;
pub mod write;

mod archive;
mod canonical;
mod column;
mod cycles;
mod dataset;
mod encoding;
mod error;
mod features;
mod graphs;
mod ids;
mod info;
mod mapped;
mod pairs;
mod read;
mod sample;
mod subset;

pub use canonical::Canonical;
pub use column::{Categories, Column, Values};
pub use cycles::Incidence;
pub use dataset::{ColumnUse, Dataset, Labels, Level, Part, Reading, Rejected};
pub use encoding::{Encoding, Inputs, Unseen};
pub use error::{Error, Result};
pub use features::{Features, SparseRows};
pub use graphs::Graphs;
pub use ids::{Id, Ids, Texts};
pub use info::Info;
pub use mapped::MappedMatrix;
pub use read::joined::{
    Answers, SideFile, Target, TargetValues, read_npy, read_scores, read_split, read_vectors,
};
pub use read::{
    MoleculeBuilder, Queries, ReadOptions, Sampling, Stream, Watch, memory, read, read_queries,
    read_sample,
};
