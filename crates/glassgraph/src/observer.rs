use crate::{Error, Result};

/// Watches a job, and may stop it.
pub trait Observer: Sync {
    /// Called at the start of each stage, and as it advances.
    fn progress(&self, _progress: Progress) {}

    /// Asked between steps. Once it is true, the job ends with [`Interrupted`](crate::Error::Interrupted).
    fn should_stop(&self) -> bool {
        false
    }
}

impl dyn Observer + '_ {
    /// Announces a stage, unless the job is to stop.
    pub fn begin(&self, stage: &str) -> Result<()> {
        self.count(stage, 0, 0)
    }

    /// Says how many molecules of a `total` are done, unless the job is to stop.
    pub(crate) fn count(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        if self.should_stop() {
            return Err(Error::Interrupted { resumable: false });
        }
        let note = if total > 0 { "molecules" } else { "" };
        self.progress(Progress { stage, done: done.min(total) as u64, total: total as u64, note });
        Ok(())
    }
}

/// Shows nothing and never stops a job.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Observer for Silent {}

/// How far a stage has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress<'a> {
    /// What is being done, such as `Training`.
    pub stage: &'a str,
    /// The units of work that are done.
    pub done: u64,
    /// All its units, or 0 if they are not counted.
    pub total: u64,
    /// A few words more, such as the latest loss.
    pub note: &'a str,
}
