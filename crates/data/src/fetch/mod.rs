//! Public benchmarks, downloaded into a cache.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//! use glassgraph_data::fetch::{FetchOptions, fetch};
//!
//! let path = fetch("cora", &FetchOptions::default(), |_| ControlFlow::Continue(()))?;
//! let cora = glassgraph_data::read(&path, &Default::default(), None)?;
//! # Ok::<(), glassgraph_data::Error>(())
//! ```

mod catalogue;
mod download;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use catalogue::Source;
pub use catalogue::names;

use crate::{Error, ReadOptions, Result};

/// The environment variable that moves the cache.
pub const CACHE_VARIABLE: &str = "GLASSGRAPH_CACHE";
/// The environment variable that names a mirror.
pub const MIRROR_VARIABLE: &str = "GLASSGRAPH_MIRROR";

/// Where and how to download.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FetchOptions {
    /// By default [`CACHE_VARIABLE`], or else `glassgraph` in the user's cache folder.
    pub cache: Option<PathBuf>,
    /// A URL that serves every file under its upstream name, such as `URL/MUTAG.zip`. With one,
    /// no upstream site is asked. By default [`MIRROR_VARIABLE`].
    pub mirror: Option<String>,
    /// The longest wait for a connection, or for the next bytes. By default 30 seconds.
    pub timeout: Duration,
    /// The largest file to accept. By default 2 GiB.
    pub max_bytes: u64,
}

impl Default for FetchOptions {
    fn default() -> Self {
        Self { cache: None, mirror: None, timeout: Duration::from_secs(30), max_bytes: 2 << 30 }
    }
}

/// How far one file has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress<'a> {
    /// The file's name.
    pub file: &'a str,
    /// Its bytes so far.
    pub received: u64,
    /// Its size, once the server has given it.
    pub total: Option<u64>,
}

/// Downloads a dataset unless it is in the cache, and returns its path for [`read`](crate::read).
///
/// Files enter the cache only once they have been read as a dataset. If `progress` breaks, the
/// error is [`Error::System`] with a cause of the kind `Interrupted`.
pub fn fetch(
    name: &str,
    options: &FetchOptions,
    mut progress: impl FnMut(Progress) -> ControlFlow<()>,
) -> Result<PathBuf> {
    let source = catalogue::look_up(name)?;
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let cache = options.cache.clone().or_else(|| variable(CACHE_VARIABLE).map(PathBuf::from));
    let cache = cache.or_else(|| Some(dirs::cache_dir()?.join("glassgraph"))).ok_or_else(|| {
        Error::Usage(format!("there is no cache folder; name one in {CACHE_VARIABLE}"))
    })?;
    let folder = cache.join(source.folder);
    if source.files.iter().all(|file| folder.join(file).is_file()) {
        return Ok(folder.join(&source.entry));
    }

    let from_variable = || variable(MIRROR_VARIABLE).map(|url| url.to_string_lossy().into_owned());
    let mirror = options.mirror.clone().or_else(from_variable);
    let site = mirror.as_deref().unwrap_or(source.site).trim_end_matches('/');
    if !site.starts_with("http://") && !site.starts_with("https://") {
        return Err(Error::Usage(format!("the mirror `{site}` is not an http or https URL")));
    }
    fs::create_dir_all(&cache).map_err(cannot_write(&cache))?;
    let mut downloads = Vec::new();
    for file in &source.files {
        // A file without a name vanishes even if the process is killed.
        let mut nameless = tempfile::tempfile_in(&cache).map_err(cannot_write(&cache))?;
        let url = format!("{site}/{file}");
        let report = |received, total| progress(Progress { file, received, total });
        download::download(&url, &mut nameless, options, report).map_err(|cause| {
            if source.is_guess && cause.kind() == ErrorKind::NotFound {
                return catalogue::unknown(name);
            }
            Error::System { action: format!("cannot download {url}"), cause }
        })?;
        downloads.push(nameless);
    }
    install(&source, downloads, &cache, site)?;
    Ok(folder.join(&source.entry))
}

/// Checks the downloads, then moves each into place whole. So two fetches at once do no harm.
fn install(source: &Source, downloads: Vec<File>, cache: &Path, site: &str) -> Result<()> {
    let staging = tempfile::tempdir_in(cache).map_err(cannot_write(cache))?;
    let stage = |(name, mut download): (&String, File)| {
        let mut file = File::create(staging.path().join(name))?;
        download.rewind()?;
        io::copy(&mut download, &mut file)?;
        file.sync_all()
    };
    source.files.iter().zip(downloads).try_for_each(stage).map_err(cannot_write(cache))?;

    let entry = staging.path().join(&source.entry);
    let fault = match crate::read::benchmarks::read(&entry, &ReadOptions::default()) {
        Ok(Some(_)) => None,
        Ok(None) => Some(format!("{} holds no dataset", source.entry)),
        Err(error) => Some(error.to_string().replace(&*staging.path().to_string_lossy(), site)),
    };
    if let Some(fault) = fault {
        let action = "the download is unusable, and was not kept".into();
        return Err(Error::System { action, cause: io::Error::other(fault) });
    }

    let folder = cache.join(source.folder);
    fs::create_dir_all(&folder).map_err(cannot_write(&folder))?;
    let publish = |name| fs::rename(staging.path().join(name), folder.join(name));
    source.files.iter().try_for_each(publish).map_err(cannot_write(&folder))
}

fn cannot_write(folder: &Path) -> impl FnOnce(io::Error) -> Error {
    |cause| Error::System { action: format!("cannot write in {}", folder.display()), cause }
}
