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
    #[serde(default)]
    files: Vec<PathBuf>,
    hash: String,
    options: ReadOptions,
    /// The saved model that the run used, unless it trained its own.
    #[serde(skip)]
    model: Option<PathBuf>,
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
        Ok(Self { model: record["model"]["path"].as_str().map(PathBuf::from), ..origin })
    }

    /// The run that trained the model of the one in `folder`, if it did so on the same input.
    fn trained_in(&self, folder: &Path) -> Option<PathBuf> {
        let Some(model) = &self.model else { return Some(folder.into()) };
        let run = model.parent()?;
        let origin = Self::of(run).ok().filter(|origin| origin.model.is_none())?;
        let [theirs, ours] = [run, folder].map(|run| std::fs::read(run.join(MODEL)).ok());
        (origin.hash == self.hash && theirs == ours).then(|| run.into())
    }

    /// Whether the input is the same bytes as in the run, which is far quicker than reading it.
    pub(crate) fn is_intact(&mut self, moved: Moved) -> Result<bool> {
        let places = |origin: &Self| {
            let ReadOptions { nodes, graphs, .. } = origin.options.clone();
            [nodes, graphs, Some(origin.path.clone()), origin.path.parent().map(Path::to_owned)]
        };
        let before = places(self);
        self.relocate(moved)?;
        let moves: Vec<_> =
            before.into_iter().zip(places(self)).filter_map(|(old, new)| old.zip(new)).collect();
        let follow = |file: &PathBuf| {
            let inside = |(old, new): &(PathBuf, PathBuf)| {
                Some(new.iter().chain(file.strip_prefix(old).ok()?).collect())
            };
            moves.iter().find_map(inside).unwrap_or_else(|| file.clone())
        };
        let files: Vec<PathBuf> = self.files.iter().map(follow).collect();
        Ok(Provenance::new(&self.path, &files, None)?.hash == self.hash)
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
            // The member of an archive has a path inside a file.
            None if !self.path.exists() && !self.path.ancestors().any(Path::is_file) => {
                return Err(gone(&self.path, "--data"));
            }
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
    /// The folder of the run that trained the model on this input, if one is known to have.
    pub(crate) trained_in: Option<PathBuf>,
}

impl Reopened {
    pub(crate) fn new(folder: &Path, moved: Moved) -> Result<Self> {
        let mut origin = Origin::of(folder)?;
        origin.relocate(moved)?;
        let trained_in = origin.trained_in(folder);
        let Origin { path, hash, options, .. } = origin;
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
        Ok(Self { path, options, dataset, model, has_changed, trained_in })
    }
}
