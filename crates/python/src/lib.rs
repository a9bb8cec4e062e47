//! The native half of the Python package, `glassgraph._native`.
//!
//! It hands arrays and JSON to the library and back, and decides nothing. What users call is in
//! `python/glassgraph`, and `_native.pyi` there lists what is here.

mod dataset;
mod embedded;
mod errors;
mod inspect;
mod job;
mod model;
mod reading;

use std::ffi::OsString;

use pyo3::prelude::*;

// As in the command. Python's own allocations are not affected.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command, and returns its exit status.
#[pyfunction]
fn command(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| glassgraph::cli::main(words))
}

#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::command;
    #[pymodule_export]
    use crate::dataset::Dataset;
    #[pymodule_export]
    use crate::embedded::{Embedded, Measured};
    #[pymodule_export]
    use crate::inspect::{
        Found, SavedModel, embed_shard, inspect_arrays, inspect_depths, train_unit,
    };
    #[pymodule_export]
    use crate::model::{Model, Recipe};
    #[pymodule_export]
    use crate::reading::{fetch, generate, read_arrays, read_node_link, read_path, read_tables};

    #[pymodule_export]
    const FOLDS: usize = glassgraph::ProbeSplit::FOLDS;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
