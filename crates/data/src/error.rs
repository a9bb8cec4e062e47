use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why data could not be read, encoded or written. Each message names the cause in full.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file is missing, broken, ambiguous or past a limit.
    #[error("{}: {message}", path.display())]
    Input {
        /// The file at fault.
        path: PathBuf,
        /// What is wrong, and what to do about it.
        message: String,
    },
    /// The options, or the data as a whole, do not fit what was asked.
    #[error("{0}")]
    Usage(String),
    /// A write or a download failed, through no fault of the input.
    #[error("{action}: {cause}")]
    System {
        /// What was being done.
        action: String,
        /// The system's reason.
        cause: io::Error,
    },
}

impl Error {
    pub(crate) fn input(path: impl AsRef<Path>, message: impl Display) -> Self {
        Self::Input { path: path.as_ref().to_owned(), message: message.to_string() }
    }
}
