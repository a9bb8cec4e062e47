use std::fs;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};

use super::Output;
use crate::input::Provenance;
use crate::{Error, Result};

/// The most work that a crash can lose.
const INTERVAL: Duration = Duration::from_secs(10);

/// Saves a run's state now and then, behind a line of JSON that says which run it is.
pub(crate) struct Checkpoints<'a> {
    output: &'a Output,
    identity: Value,
    started: Instant,
    saved: Instant,
}

impl<'a> Checkpoints<'a> {
    pub(crate) fn new(output: &'a Output, input: &Provenance, settings: &impl Serialize) -> Self {
        output.owns_checkpoint.store(true, Ordering::Relaxed);
        let mut options = json!(input.options);
        // Files may move; their content is in the hash.
        if let Some(options) = options.as_object_mut() {
            options.retain(|name, _| name != "nodes" && name != "graphs");
        }
        let identity = json!({
            "the version of glassgraph": env!("CARGO_PKG_VERSION"),
            "the data": input.hash,
            "the reading option": options,
            "the setting": settings,
        });
        Self { output, identity, started: Instant::now(), saved: Instant::now() }
    }

    /// The state to go on from. An unfinished run is never dropped unless the user says so.
    pub(crate) fn take_up(&self, resume: bool) -> Result<Option<Vec<u8>>> {
        let path = self.output.checkpoint_path();
        if !path.exists() || (self.output.force && !resume) {
            return Ok(None);
        }
        if !resume {
            let advice =
                "it holds an unfinished run; pass --resume to go on, or --force to start again";
            return Err(Error::in_file(&self.output.partial, advice));
        }
        let mut bytes = fs::read(&path).map_err(|cause| Error::in_file(&path, cause))?;
        let state =
            bytes.split_off(bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        let identity = serde_json::from_slice(&bytes)
            .map_err(|_| self.damaged("its first line is unreadable"))?;
        match difference(&identity, &self.identity) {
            None => Ok(Some(state)),
            Some(what) => Err(Error::Input(format!(
                "cannot resume, because {what} has changed; undo that, or start again with --force and no --resume"
            ))),
        }
    }

    pub(crate) fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        let advice = format!("{cause}; start again with --force and no --resume");
        Error::in_file(&self.output.checkpoint_path(), advice)
    }

    /// Whether it is time to save. The last state of a long run is worth saving too, since the
    /// disk may yet fill up with its results.
    pub(crate) fn is_due(&self, is_last: bool) -> bool {
        (if is_last { self.started } else { self.saved }).elapsed() >= INTERVAL
    }

    /// Saves a state that is these `parts`, one after another.
    pub(crate) fn save(&mut self, parts: &[Vec<u8>]) -> Result<()> {
        self.saved = Instant::now();
        let identity = format!("{}\n", self.identity).into_bytes();
        self.output.save_checkpoint([&identity].into_iter().chain(parts))
    }
}

/// The path to the first value that differs.
fn difference(before: &Value, now: &Value) -> Option<String> {
    let (name, value) =
        now.as_object()?.iter().find(|(name, value)| before[name.as_str()] != **value)?;
    Some(match difference(&before[name], value) {
        Some(inner) if name.contains(' ') => format!("{name} `{inner}`"),
        Some(inner) => format!("{name}.{inner}"),
        None => name.clone(),
    })
}
