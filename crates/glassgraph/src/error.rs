use std::io;
use std::path::Path;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job did not finish. Each message names the cause in full.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The data, a model file, a setting or the output folder is at fault. The command exits with 2.
    #[error("{0}")]
    Input(String),
    /// Anything else went wrong, such as a full disk or a loss that is not finite.
    #[error("{0}")]
    Failed(String),
    /// The [`Observer`](crate::Observer) asked to stop.
    #[error("interrupted{}", if *resumable { "; pass --resume to go on" } else { "" })]
    Interrupted {
        /// Whether a checkpoint was kept.
        resumable: bool,
    },
}

impl Error {
    /// A fault in one of the user's files.
    pub(crate) fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    /// For `map_err` on a file operation in the output folder.
    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Failed(format!("cannot write {}: {cause}", path.display()))
    }
}

impl From<glassgraph_data::Error> for Error {
    fn from(error: glassgraph_data::Error) -> Self {
        match &error {
            glassgraph_data::Error::System { cause, .. } => match cause.kind() {
                io::ErrorKind::Interrupted => Self::Interrupted { resumable: false },
                _ => Self::Failed(error.to_string()),
            },
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<glassgraph_models::Error> for Error {
    fn from(error: glassgraph_models::Error) -> Self {
        match error {
            glassgraph_models::Error::NotFinite(_) => Self::Failed(error.to_string()),
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<glassgraph_analysis::Error> for Error {
    fn from(error: glassgraph_analysis::Error) -> Self {
        Self::Input(error.to_string())
    }
}
