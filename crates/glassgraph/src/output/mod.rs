//! The output folder. A run is built in `DIR.partial` and appears in `DIR` whole or not at all.

mod amend;
mod checkpoint;
mod swap;
mod tables;

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

pub(crate) use checkpoint::Checkpoints;
pub(crate) use tables::{REJECTED, rejected_table, table_name};

use crate::{Error, Observer, Result};

/// The record of a run, which also lists its files.
pub(crate) const RECORD: &str = "run.json";
pub(crate) const MODEL: &str = "model.safetensors";
/// The layout of [`RECORD`].
const FORMAT: u32 = 1;
const LOCK: &str = "glassgraph.lock";
const CHECKPOINT: &str = "checkpoint";
const STAGED: &str = "result";

#[derive(Serialize, Deserialize)]
struct Manifest<T> {
    glassgraph: String,
    format: u32,
    command: String,
    #[serde(flatten)]
    details: T,
    files: Vec<String>,
}

/// A claim on an output folder. Dropping it clears away all that is unfinished but a checkpoint.
#[derive(Debug)]
pub(crate) struct Output {
    folder: PathBuf,
    partial: PathBuf,
    force: bool,
    inputs: Vec<PathBuf>,
    /// Whether the checkpoint is this job's. One that trains nothing leaves it alone.
    owns_checkpoint: AtomicBool,
    _lock: File,
}

impl Output {
    /// Locks `folder`, and refuses at once if earlier results there may not be replaced.
    pub(crate) fn claim(folder: &Path, force: bool) -> Result<Self> {
        if folder.symlink_metadata().is_ok() && !folder.is_dir() {
            return Err(Error::in_file(
                folder,
                "this is a file or a broken link, and -o needs a folder",
            ));
        }
        let resolved = fs::canonicalize(folder).or_else(|_| std::path::absolute(folder));
        let folder: PathBuf =
            resolved.map_err(|cause| Error::in_file(folder, cause))?.components().collect();
        let mut name = folder
            .file_name()
            .ok_or_else(|| Error::in_file(&folder, "choose a folder with a name"))?
            .to_owned();
        name.push(".partial");
        let partial = folder.with_file_name(name);
        let output = Self {
            _lock: lock(&partial)?,
            folder,
            partial,
            force,
            inputs: Vec::new(),
            owns_checkpoint: false.into(),
        };

        swap::recover(&output.folder).map_err(Error::writing(&output.folder))?;
        output.earlier_files()?;
        // What a killed run left half written.
        let _ = fs::remove_dir_all(output.staging());
        fs::create_dir(output.staging()).map_err(Error::writing(&output.partial))?;
        Ok(output)
    }

    /// Notes files that are being read, which are never replaced.
    pub(crate) fn protect(&mut self, inputs: &[PathBuf]) -> Result<()> {
        self.inputs.extend(inputs.iter().filter_map(|input| fs::canonicalize(input).ok()));
        self.expect(&[RECORD])
    }

    /// Refuses before the work, rather than after it, if writing `names` would harm other files.
    pub(crate) fn expect(&self, names: &[impl AsRef<str>]) -> Result<()> {
        self.replaceable(names).map(drop)
    }

    /// Announces a stage, unless the job is to stop.
    pub(crate) fn begin(&self, observer: &dyn Observer, stage: &str) -> Result<()> {
        observer.begin(stage).map_err(|error| self.resumable(error))
    }

    /// Has an interruption say whether there is a checkpoint to go on from.
    pub(crate) fn resumable(&self, error: Error) -> Error {
        match error {
            Error::Interrupted { .. } => Error::Interrupted { resumable: self.has_checkpoint() },
            other => other,
        }
    }

    /// The folder in which to write the result's files.
    pub(crate) fn staging(&self) -> PathBuf {
        self.partial.join(STAGED)
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.staging().join(name);
        fs::write(&path, bytes).map_err(Error::writing(&path))
    }

    fn checkpoint_path(&self) -> PathBuf {
        self.partial.join(CHECKPOINT)
    }

    fn has_checkpoint(&self) -> bool {
        self.checkpoint_path().exists()
    }

    /// Replaces the checkpoint, which stays as it was if this fails.
    fn save_checkpoint<'a>(&self, mut parts: impl Iterator<Item = &'a Vec<u8>>) -> Result<()> {
        let (draft, path) = (self.staging().join(CHECKPOINT), self.checkpoint_path());
        let mut save = || {
            let mut file = File::create(&draft)?;
            parts.try_for_each(|part| file.write_all(part))?;
            file.sync_all()?;
            fs::rename(&draft, &path)
        };
        save().map_err(Error::writing(&path))
    }

    pub(crate) fn discard_checkpoint(&self) {
        if self.owns_checkpoint.load(Ordering::Relaxed) {
            let _ = fs::remove_file(self.checkpoint_path());
        }
    }

    /// Writes the record of the run, and moves all that was staged into the folder.
    pub(crate) fn publish(self, command: &str, details: impl Serialize) -> Result<()> {
        let staging = self.staging();
        let mut files = swap::names(&staging).map_err(Error::writing(&staging))?;
        files.push(RECORD.into());
        let (glassgraph, command) = (env!("CARGO_PKG_VERSION").into(), command.into());
        let record = Manifest { glassgraph, format: FORMAT, command, details, files };
        self.swap_in(&record, &record.files, |_| true)?;
        self.discard_checkpoint();
        Ok(())
    }

    /// Moves in the `staged` files, the record among them, in place of the earlier ones that `leave`.
    fn swap_in(
        &self,
        record: &impl Serialize,
        staged: &[String],
        leave: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let staging = self.staging();
        self.write(RECORD, &json(record))?;
        for path in staged.iter().map(|name| staging.join(name)) {
            // Some file systems report a full disk only now.
            let file = File::options().append(true).open(&path);
            file.and_then(|file| file.sync_all()).map_err(Error::writing(&path))?;
        }
        let mut earlier = self.replaceable(staged)?;
        earlier.retain(|name| leave(name));
        swap::publish(&staging, &self.folder, &earlier).map_err(Error::writing(&self.folder))
    }

    /// The files that an earlier run wrote and that are still there, if they may be replaced.
    fn earlier_files(&self) -> Result<Vec<String>> {
        let text = fs::read(self.folder.join(RECORD)).unwrap_or_default();
        let Ok(record) = serde_json::from_slice::<Manifest<()>>(&text) else {
            return Ok(Vec::new());
        };
        if !self.force {
            let advice =
                "it holds an earlier run; pass --force to replace that, or choose another folder";
            return Err(Error::in_file(&self.folder, advice));
        }
        let mut present = swap::names(&self.folder).map_err(Error::writing(&self.folder))?;
        present.retain(|name| record.files.contains(name) && !self.folder.join(name).is_dir());
        Ok(present)
    }

    /// The earlier run's files, provided that removing them and writing `names` harms nothing else.
    fn replaceable(&self, names: &[impl AsRef<str>]) -> Result<Vec<String>> {
        let earlier = self.earlier_files()?;
        let touched = earlier.iter().map(String::as_str).chain(names.iter().map(AsRef::as_ref));
        for name in touched {
            let path = self.folder.join(name);
            let reason = if fs::canonicalize(&path).is_ok_and(|path| self.inputs.contains(&path)) {
                "it is an input of this run"
            } else if path.symlink_metadata().is_ok() && !earlier.iter().any(|file| file == name) {
                "no earlier run wrote it"
            } else {
                continue;
            };
            return Err(Error::in_file(
                &path,
                format!("{reason}, so it is never replaced; choose another folder"),
            ));
        }
        Ok(earlier)
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.staging());
        if !self.has_checkpoint() {
            let _ = fs::remove_file(self.partial.join(LOCK));
            let _ = fs::remove_dir(&self.partial);
        }
    }
}

/// Makes the folder if need be, and holds its lock until the file is closed or the process dies.
fn lock(partial: &Path) -> Result<File> {
    let path = partial.join(LOCK);
    let is_foreign = partial.is_file() || swap::names(partial).is_ok_and(|names| !names.is_empty());
    if is_foreign && !path.exists() {
        let advice =
            "work in progress would go here, but it is not glassgraph's; choose another folder";
        return Err(Error::in_file(partial, advice));
    }
    let open = || -> io::Result<File> {
        fs::create_dir_all(partial)?;
        // Windows cannot lock a file that is open only for appending.
        File::options().create(true).read(true).append(true).open(&path)
    };
    let file = open().map_err(Error::writing(partial))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(Error::in_file(partial, "another run is working here"))
        }
        Err(TryLockError::Error(cause)) => Err(Error::writing(&path)(cause)),
    }
}

/// Indented JSON with a last newline.
pub(crate) fn json(value: &impl Serialize) -> Vec<u8> {
    let mut text = serde_json::to_vec_pretty(value).expect("results are plain data");
    text.push(b'\n');
    text
}
