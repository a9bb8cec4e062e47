//! The user's files, as a run records them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use glassgraph_data::words::counted;
use glassgraph_data::{Categories, Dataset, Labels, Level, ReadOptions};
use glassgraph_models::Settings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result};

/// Enough to find an input again, and to tell whether it has changed.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Provenance {
    path: String,
    files: Vec<String>,
    /// BLAKE3 of the BLAKE3 hashes of the files that were read.
    pub(crate) hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) options: Option<ReadOptions>,
}

impl Provenance {
    pub(crate) fn new(
        path: &Path,
        files: &[PathBuf],
        options: Option<&ReadOptions>,
    ) -> Result<Self> {
        let mut all = blake3::Hasher::new();
        // A pipe cannot be read twice.
        for file in files.iter().filter(|file| file.is_file()) {
            let hash = File::open(file)
                .and_then(|f| Ok(blake3::Hasher::new().update_reader(f)?.finalize()));
            all.update(hash.map_err(|cause| Error::in_file(file, cause))?.as_bytes());
        }
        let options = options.cloned().map(|options| ReadOptions {
            nodes: options.nodes.as_deref().map(absolute).map(PathBuf::from),
            graphs: options.graphs.as_deref().map(absolute).map(PathBuf::from),
            ..options
        });
        let files = files.iter().map(|file| absolute(file)).collect();
        Ok(Self { path: absolute(path), files, hash: all.finalize().to_string(), options })
    }

    /// The input's own name, without the folders that lead to it.
    pub(crate) fn name(&self) -> String {
        Path::new(&self.path).file_name().unwrap_or_default().to_string_lossy().into()
    }
}

fn absolute(path: &Path) -> String {
    fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .unwrap_or(path.into())
        .display()
        .to_string()
}

/// Reads settings from a TOML file. Those that it leaves out keep their defaults.
pub fn read_config<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = fs::read_to_string(path).map_err(|cause| Error::in_file(path, cause))?;
    toml::from_str(&text).map_err(|cause| Error::in_file(path, cause.to_string().trim_end()))
}

/// The default settings, but for those that a TOML file changes, and then each of `changes`,
/// which are laid out likewise.
pub fn read_settings(config: Option<&Path>, changes: &[Value]) -> Result<Settings> {
    let Some(path) = config else { return Ok(Settings::from_changes(changes)?) };
    // Read as settings first, so that a fault is shown on its line.
    read_config::<Settings>(path)?.check().map_err(|cause| Error::in_file(path, cause))?;
    Ok(Settings::from_changes(&[&[read_config(path)?], changes].concat())?)
}

/// The labels, if they are classes.
pub(crate) fn classes(dataset: &Dataset) -> Option<&Categories> {
    match &dataset.labels {
        Some(Labels::Classes(classes)) => Some(classes),
        _ => None,
    }
}

/// Opens a model file with `parse`.
pub fn read_model<M>(
    path: &Path,
    parse: impl Fn(&[u8]) -> glassgraph_models::Result<M>,
) -> Result<M> {
    if path.is_dir() {
        return Err(Error::in_file(path, "this is a folder; name the model.safetensors in it"));
    }
    let bytes = fs::read(path).map_err(|cause| Error::in_file(path, cause))?;
    parse(&bytes).map_err(|cause| Error::in_file(path, cause))
}

/// One network can be taken as a collection of one graph, but not the other way round.
pub fn set_level(dataset: &mut Dataset, level: Level, path: &Path) -> Result<()> {
    if level == Level::Node && dataset.graphs.len() > 1 {
        let graphs = counted(dataset.graphs.len(), "graph");
        return Err(Error::in_file(
            path,
            format!("the node level needs one network, and this has {graphs}"),
        ));
    }
    if level != dataset.level {
        // They describe the other kind of item.
        (dataset.level, dataset.labels, dataset.split) = (level, None, None);
    }
    Ok(())
}
