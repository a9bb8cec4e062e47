use std::ops::ControlFlow;
use std::path::PathBuf;

use glassgraph_data::fetch::{self, FetchOptions};

use crate::{Observer, Progress, Result};

/// Downloads a public benchmark unless it is in the cache, and returns its path.
pub fn fetch(name: &str, options: &FetchOptions, observer: &dyn Observer) -> Result<PathBuf> {
    let report = |fetch::Progress { file, received, total }: fetch::Progress| {
        let (done, total) = (received / 1000, total.unwrap_or(0) / 1000);
        observer.progress(Progress { stage: file, done, total, note: "kB" });
        if observer.should_stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    Ok(fetch::fetch(name, options, report)?)
}
