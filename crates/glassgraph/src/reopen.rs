//! From a finished `embed` run back to its model and its input.

use std::path::{Path, PathBuf};

use glassgraph_data::{Dataset, ReadOptions};
use glassgraph_models::Embedder;
use serde::Deserialize;

use crate::input::{Provenance, read_model, set_level};
use crate::output::{MODEL, RECORD};
use crate::{Error, Result};

/// Where the user says that a run's input files are now.
#[derive(Clone, Copy)]
pub(crate) struct Moved<'a> {
    pub(crate) data: &'a Option<PathBuf>,
    pub(crate) nodes: &'a Option<PathBuf>,
    pub(crate) graphs: &'a Option<PathBuf>,
}

/// The part of a run's record that leads back to its input.
#[derive(Deserialize)]
pub(crate) struct Origin {
    path: PathBuf,
    hash: String,
    options: ReadOptions,
    #[serde(skip)]
    is_training_data: bool,
}

impl Origin {
    pub(crate) fn of(folder: &Path) -> Result<Self> {
        let path = folder.join(RECORD);
        let missing = |_| {
            Error::in_file(folder, format!("it has no {RECORD}; name a folder that embed wrote"))
        };
        let damaged = |cause| Error::in_file(&path, format!("it is damaged: {cause}"));
        let record: serde_json::Value =
            serde_json::from_slice(&std::fs::read(&path).map_err(missing)?).map_err(damaged)?;
        if record["command"] != "embed" {
            return Err(Error::in_file(folder, "only a run of embed will do, and this is none"));
        }
        let origin = Self::deserialize(&record["input"]).map_err(damaged)?;
        Ok(Self { is_training_data: record["model"].is_null(), ..origin })
    }

    /// Takes the places that are given. A table that has moved is looked for beside the data.
    fn relocate(&mut self, moved: Moved) -> Result<()> {
        let gone = |path: &Path, option: &str| {
            Error::in_file(
                path,
                format!(
                    "this input of the run is no longer there; say where it is with {option} PATH"
                ),
            )
        };
        match moved.data {
            Some(data) => self.path = data.clone(),
            None if !self.path.exists() => return Err(gone(&self.path, "--data")),
            None => {}
        }
        let ReadOptions { nodes, graphs, .. } = &mut self.options;
        for (option, given, table) in
            [("--nodes", moved.nodes, nodes), ("--graphs", moved.graphs, graphs)]
        {
            match (given, table.as_ref().filter(|path| !path.exists())) {
                (Some(_), _) => table.clone_from(given),
                (None, Some(old)) => {
                    let beside = self.path.with_file_name(old.file_name().unwrap_or_default());
                    *table =
                        Some(beside.exists().then_some(beside).ok_or_else(|| gone(old, option))?);
                }
                (None, None) => {}
            }
        }
        Ok(())
    }
}

/// A run's model, and its input as that is now.
pub(crate) struct Reopened {
    pub(crate) path: PathBuf,
    pub(crate) options: ReadOptions,
    pub(crate) dataset: Dataset,
    pub(crate) model: Embedder,
    /// Whether the input differs from the run's, which is an error unless the user named it.
    pub(crate) has_changed: bool,
    pub(crate) is_training_data: bool,
}

impl Reopened {
    pub(crate) fn new(folder: &Path, moved: Moved) -> Result<Self> {
        let mut origin = Origin::of(folder)?;
        origin.relocate(moved)?;
        let Origin { path, hash, options, is_training_data } = origin;
        let model = read_model(&folder.join(MODEL), Embedder::from_bytes)?;
        let is_named = moved.data.is_some() || moved.nodes.is_some() || moved.graphs.is_some();
        let ask = |cause: &str| {
            let problem = format!(
                "this input has changed since the run{cause}; pass the data that was embedded with --data PATH"
            );
            Error::in_file(&path, problem)
        };
        let mut dataset = glassgraph_data::read(&path, &options, Some(model.encoding()))
            .map_err(|cause| if is_named { cause.into() } else { ask(&format!(" ({cause})")) })?;
        let has_changed = Provenance::new(&path, &dataset.reading.files, None)?.hash != hash;
        if has_changed && !is_named {
            return Err(ask(""));
        }
        set_level(&mut dataset, model.level(), &path)?;
        Ok(Self { path, options, dataset, model, has_changed, is_training_data })
    }
}
