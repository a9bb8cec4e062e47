use std::path::{Path, PathBuf};

use glassgraph_data::Dataset;
use glassgraph_data::generate::GenerateOptions;
use serde_json::json;

use crate::Result;
use crate::output::Output;

/// Which synthetic benchmark to write, and where.
#[derive(Clone, Debug)]
pub struct GenerateJob {
    /// One of [`NAMES`](glassgraph_data::generate::NAMES).
    pub name: String,
    /// Its size, seed and variant.
    pub options: GenerateOptions,
    /// The folder for its files.
    pub output: PathBuf,
    /// Whether an earlier run in that folder may be replaced.
    pub force: bool,
}

impl GenerateJob {
    /// The benchmark at its published size.
    pub fn new(name: &str, output: impl AsRef<Path>) -> Self {
        let options = GenerateOptions::default();
        Self { name: name.into(), options, output: output.as_ref().into(), force: false }
    }
}

/// Writes a benchmark with its ground truth, as a folder that every job reads.
pub fn generate(job: &GenerateJob) -> Result<Dataset> {
    let output = Output::claim(&job.output, job.force)?;
    let generated = glassgraph_data::generate::generate(&job.name, &job.options)?;
    generated.write(&output.staging())?;
    let GenerateOptions { size, seed, bias, published } = job.options;
    let settings =
        json!({"name": job.name, "size": size, "seed": seed, "bias": bias, "published": published});
    output.publish("data generate", json!({ "settings": settings }))?;
    Ok(generated.into_dataset())
}
