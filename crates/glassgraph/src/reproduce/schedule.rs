//! The runs that are wanted and those that are done.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ReproduceJob;
use super::benchmark::Benchmark;
use super::experiment::{Experiment, Figures, Outcome};
use crate::input::Provenance;
use crate::output::{Checkpoints, Output};
use crate::{Error, Observer, Progress, Result};

pub(super) const RUNS: &str = "runs.json";

/// Every run that has been made for a folder, whether or not this job's tables read it.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Finished(Vec<(Experiment, Outcome)>);

impl Finished {
    pub(super) fn figures(
        &self,
        experiment: &Experiment,
        watched: bool,
        best_epoch: bool,
    ) -> Option<&Figures> {
        let fits = |run: &&(Experiment, Outcome)| {
            run.0 == *experiment && (!watched || run.1.best_epoch.is_some())
        };
        let outcome = &self.0.iter().find(fits)?.1;
        Some(outcome.best_epoch.as_ref().filter(|_| best_epoch).unwrap_or(&outcome.last_epoch))
    }

    /// A run to a line, in an order that does not depend on which finished first.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut lines: Vec<String> =
            self.0.iter().map(|run| serde_json::json!(run).to_string()).collect();
        lines.sort();
        lines.dedup();
        format!("[\n{}\n]\n", lines.join(",\n")).into()
    }
}

pub(super) struct Schedule<'a> {
    checkpoints: Checkpoints<'a>,
    finished: Finished,
    /// Each run to make, and whether its every epoch is scored.
    wanted: Vec<(Experiment, bool)>,
}

impl<'a> Schedule<'a> {
    pub(super) fn open(output: &'a Output, job: &ReproduceJob) -> Result<Self> {
        // Each run names its own data and settings, so any job may take up any other's runs.
        let checkpoints = Checkpoints::new(output, &Provenance::new(&job.output, &[], None)?, &());
        let earlier = job.output.join(RUNS);
        let finished = match checkpoints.take_up(job.resume)? {
            Some(state) => {
                serde_json::from_slice(&state).map_err(|cause| checkpoints.damaged(cause))?
            }
            None if job.resume && earlier.exists() => {
                let text =
                    std::fs::read(&earlier).map_err(|cause| Error::in_file(&earlier, cause))?;
                serde_json::from_slice(&text).map_err(|cause| Error::in_file(&earlier, cause))?
            }
            None => Finished::default(),
        };
        Ok(Self { checkpoints, finished, wanted: Vec::new() })
    }

    pub(super) fn want(&mut self, experiment: Experiment, watched: bool) {
        match self.wanted.iter_mut().find(|wanted| wanted.0 == experiment) {
            Some(wanted) => wanted.1 |= watched,
            None if self.finished.figures(&experiment, watched, false).is_none() => {
                self.wanted.push((experiment, watched))
            }
            None => {}
        }
    }

    /// Makes the wanted runs in order, and says how many the time `limit` left out.
    pub(super) fn run(
        self,
        benchmarks: &[Benchmark],
        limit: Option<Duration>,
        observer: &dyn Observer,
    ) -> Result<(Finished, usize)> {
        let (started, total) = (Instant::now(), self.wanted.len());
        let benchmark = |experiment: &Experiment| {
            benchmarks
                .iter()
                .find(|open| open.name == experiment.dataset)
                .expect("its dataset is open")
        };
        observer.progress(Progress { stage: "Estimating", done: 0, total: 0, note: "" });
        let (mut epoch_times, mut seconds) = (Vec::<(&Experiment, f64)>::new(), 0.0);
        for (experiment, _) in &self.wanted {
            let known = epoch_times
                .iter()
                .find(|timed| timed.0.kind() == experiment.kind())
                .map(|timed| timed.1);
            let each = known.map_or_else(|| experiment.time_an_epoch(benchmark(experiment)), Ok)?;
            epoch_times.push((experiment, each));
            seconds += each * experiment.epochs() as f64;
        }
        let note = &format!("runs, about {:.0} min of training in all", (seconds / 60.0).ceil());
        let report = |done: usize| {
            observer.progress(Progress {
                stage: "Running",
                done: done as u64,
                total: total as u64,
                note,
            })
        };
        report(0);

        let state = Mutex::new((self.finished, self.checkpoints, 0));
        let in_time =
            self.wanted.iter().take_while(|_| limit.is_none_or(|limit| started.elapsed() < limit));
        in_time.par_bridge().try_for_each(|(experiment, watched)| {
            let outcome = experiment.run(benchmark(experiment), *watched, observer)?;
            let (finished, checkpoints, done) =
                &mut *state.lock().expect("no holder of the lock panics");
            finished.0.push((experiment.clone(), outcome));
            *done += 1;
            report(*done);
            checkpoints.save(&[finished.to_bytes()])
        })?;
        let (finished, _, done) = state.into_inner().expect("no holder of the lock panics");
        Ok((finished, total - done))
    }
}
