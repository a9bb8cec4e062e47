//! See inside graph neural networks.
//!
//! Each job of the `glassgraph` command is one function here, which takes a description of the job
//! and an [`Observer`], writes an output folder, and returns a summary that prints in plain words.
//! Work runs on the current [`rayon`] pool, and gives the same bytes on any number of threads.
//!
//! ```
//! use glassgraph::{EmbedJob, GenerateJob, Settings, Silent, embed, generate};
//!
//! let folder = tempfile::tempdir()?;
//! let (data, out) = (folder.path().join("data"), folder.path().join("out"));
//! let mut toy = GenerateJob::new("ba2motifs", &data);
//! toy.options.size = Some(20);
//! generate(&toy)?;
//!
//! let settings = Settings { epochs: 2, ..Settings::default() };
//! let run = embed(&EmbedJob::train(&data, &out, settings), &Silent)?;
//! assert_eq!(run.embedding.vectors.len(), 20 * 512);
//! assert!(out.join("embeddings.csv").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To work in memory instead, use [`train`] and [`apply`], and the parts: [`data`], [`models`] and [`analysis`].

pub mod cli;
mod demo;
mod embed;
mod error;
mod evaluate;
mod explain;
mod fetch;
mod generate;
mod input;
mod inspect;
mod observer;
mod output;
mod predictions;
mod record;
mod reopen;
mod report;
mod reproduce;
mod similar;

pub use demo::{Demo, demo};
pub use embed::{
    Applied, EmbedJob, EmbedRun, Overview, Recipe, Trained, add_clusters, apply, embed, train,
};
pub use error::{Error, Result};
pub use evaluate::*;
pub use explain::{ExplainJob, Explained, ExplainedLink, ExplainedNeighbour, explain};
pub use fetch::fetch;
pub use generate::{GenerateJob, generate};
pub use glassgraph_analysis as analysis;
pub use glassgraph_data as data;
pub use glassgraph_data::ReadOptions;
pub use glassgraph_models as models;
pub use glassgraph_models::{Device, Method, Settings};
pub use glassgraph_report::drawing;
pub use input::{read_config, read_model, read_settings, set_level};
pub use inspect::*;
pub use observer::{Observer, Progress, Silent};
pub use report::{Sources, with_evaluation};
pub use reproduce::{ReproduceJob, ReproduceRun, reproduce};
pub use similar::{Answer, Match, Query, Searcher, SharedMotif, Similar, SimilarJob, similar};
