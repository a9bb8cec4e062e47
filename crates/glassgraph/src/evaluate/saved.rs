//! A finished run and its input, read back and checked against each other.

use std::path::{Path, PathBuf};

use glassgraph_data::write::Format;
use glassgraph_data::{Dataset, ReadOptions, read_npy, read_scores, read_split, read_vectors};
use glassgraph_models::{Embedder, Embedding};

use super::{Embedded, EvaluateJob};
use crate::output::{RECORD, table_name};
use crate::predictions::PREDICTIONS;
use crate::reopen::{Moved, Reopened};
use crate::{Error, Result};

/// Another processor rounds differently, and so does a spreadsheet.
const ROUNDING: f32 = 1e-3;

/// A run, as its files have it.
pub(super) struct Saved {
    pub(super) folder: PathBuf,
    pub(super) path: PathBuf,
    pub(super) options: ReadOptions,
    pub(super) dataset: Dataset,
    pub(super) model: Embedder,
    pub(super) embedding: Embedding,
    pub(super) warnings: Vec<String>,
    pub(super) is_training_data: bool,
}

impl Saved {
    pub(super) fn open(folder: &Path, job: &EvaluateJob) -> Result<Self> {
        let moved = Moved { data: &job.data, nodes: &job.nodes, graphs: &job.graphs };
        let Reopened { path, options, mut dataset, model, has_changed, trained_in } =
            Reopened::new(folder, moved)?;
        let model = model.on(job.device);
        let fresh = model.embed(&model.encoding().apply(&dataset)?)?;
        let not_embedded = |cause: &str| {
            Error::in_file(&path, format!("this is not the data that was embedded: {cause}"))
        };
        let (embedding, edited) = read_results(folder, &dataset, &fresh)
            .map_err(|cause| if has_changed { not_embedded(&cause.to_string()) } else { cause })?;
        // Other columns, such as new labels, may have changed; what the model reads may not.
        if has_changed && !edited.is_empty() {
            return Err(not_embedded(&format!("the model makes other {} of it", edited[0])));
        }
        let mut warnings: Vec<String> = (edited.iter())
            .map(|name| format!("{name} has changed since the run: it is not what the model gives. It was scored as it is now."))
            .collect();
        warnings.extend(has_changed.then(|| {
            "The input has changed since the run, but gives the same vectors and scores.".into()
        }));
        let is_supervised = model.settings().method.is_supervised();
        // The split is no feature, so the checks above would let another one pass.
        if let Some(run) =
            trained_in.as_ref().filter(|run| is_supervised && (has_changed || *run != folder))
        {
            let learnt = read_split(&run.join(PREDICTIONS), &dataset).ok();
            warnings.extend((dataset.split.is_some() && dataset.split != learnt).then(|| {
                format!("The input's split was not used, since it is not the one in the {PREDICTIONS} of the model's training.")
            }));
            dataset.split = learnt;
        }
        Ok(Self {
            folder: folder.into(),
            path,
            options,
            dataset,
            model,
            embedding,
            warnings,
            is_training_data: trained_in.is_some(),
        })
    }

    pub(super) fn embedded(&self) -> Embedded<'_> {
        Embedded { dataset: &self.dataset, model: &self.model, embedding: &self.embedding }
    }

    /// A table of this run, in whichever format it has.
    pub(super) fn table(folder: &Path, stem: &str) -> Option<PathBuf> {
        let record = std::fs::read(folder.join(RECORD)).ok()?;
        let record: serde_json::Value = serde_json::from_slice(&record).ok()?;
        let names = [Format::Csv, Format::Parquet].map(|format| table_name(stem, format));
        let name = names.into_iter().find(|name| {
            record["files"].as_array().is_some_and(|files| files.iter().any(|file| file == name))
        });
        Some(folder.join(name?)).filter(|path| path.exists())
    }
}

/// The saved vectors and scores, and the names of the files that differ from `fresh`. Of the two
/// files of vectors, one that differs is the one that is scored.
fn read_results(
    folder: &Path,
    dataset: &Dataset,
    fresh: &Embedding,
) -> Result<(Embedding, Vec<String>)> {
    let lacks = |what: &str| {
        Error::in_file(folder, format!("the run's {what} are no longer there; embed again"))
    };
    let edges = Saved::table(folder, "edges").ok_or_else(|| lacks("edge scores"))?;
    let scores = read_scores(&edges, dataset)?;
    let mut copies = Vec::new();
    if let Some(path) = Saved::table(folder, "embeddings") {
        copies.push((read_vectors(&path, dataset)?, path));
    }
    if let Some(path) = Some(folder.join("embeddings.npy")).filter(|path| path.exists()) {
        copies.push((read_npy(&path, dataset.item_count())?, path));
    }
    let mut edited = Vec::from_iter(differ(&scores, &fresh.scores).then_some(edges));
    let odd = copies.iter().position(|((_, vectors), _)| differ(vectors, &fresh.vectors));
    let ((dim, vectors), path) =
        copies.into_iter().nth(odd.unwrap_or(0)).ok_or_else(|| lacks("vectors"))?;
    if dim != fresh.dim || !vectors.iter().all(|value| value.is_finite()) {
        return Err(Error::in_file(
            &path,
            format!("each row should have {} finite numbers", fresh.dim),
        ));
    }
    edited.extend(odd.map(|_| path));
    let names =
        edited.iter().map(|path| path.file_name().unwrap_or_default().display().to_string());
    Ok((Embedding { dim, vectors, scores }, names.collect()))
}

fn differ(saved: &[f32], fresh: &[f32]) -> bool {
    let typical =
        fresh.iter().map(|&value| f64::from(value.abs())).sum::<f64>() / fresh.len() as f64;
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= ROUNDING * b.abs().max(typical as f32);
    saved.len() != fresh.len() || !saved.iter().zip(fresh).all(is_close)
}
