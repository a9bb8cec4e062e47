//! Users' own tables and graph files, the feature encoding, and result tables.

#[path = "../common/mod.rs"]
mod common;

mod collections;
mod columns;
mod dialects;
mod edges;
mod encoding;
mod graph_files;
mod hostile;
mod models;
mod samples;
mod spellings;
mod support;
mod writing;
