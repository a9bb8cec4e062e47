//! Adding a file to a finished run.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value};

use super::{Manifest, Output, RECORD};
use crate::{Error, Result};

impl Output {
    /// Locks a finished run's folder, and refuses at once if `name` there is a user's own file.
    pub(crate) fn amend(folder: &Path, name: &str) -> Result<Self> {
        let output = Self::claim(folder, true)?;
        let (is_ours, path) =
            (output.earlier_files()?.iter().any(|file| file == name), folder.join(name));
        if !is_ours && path.symlink_metadata().is_ok() {
            return Err(Error::in_file(
                &path,
                "no earlier run wrote it, so it is never replaced; move it away",
            ));
        }
        Ok(output)
    }

    /// The text of a file that the run wrote, if it is still there.
    pub(crate) fn earlier_text(&self, name: &str) -> Option<String> {
        let is_ours = self.earlier_files().ok()?.iter().any(|file| file == name);
        is_ours.then(|| fs::read_to_string(self.folder.join(name)).ok())?
    }

    /// Puts files into the run's folder and on its list of files, so that they go with the run.
    pub(crate) fn add(self, files: &[(&str, Vec<u8>)]) -> Result<()> {
        let path = self.folder.join(RECORD);
        let text = fs::read(&path).map_err(|cause| Error::in_file(&path, cause))?;
        let mut record: Manifest<Map<String, Value>> =
            serde_json::from_slice(&text).map_err(|cause| Error::in_file(&path, cause))?;
        let mut staged = vec![RECORD.to_owned()];
        for (name, bytes) in files {
            if !record.files.iter().any(|file| file == name) {
                record.files.push(name.to_string());
            }
            staged.push(name.to_string());
            self.write(name, bytes)?;
        }
        self.swap_in(&record, &staged, |file| staged.iter().any(|name| name == file))
    }
}
