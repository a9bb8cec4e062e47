//! Trains many classifiers side by side.

use std::sync::{Arc, Mutex};

use glassgraph_analysis::Inspector;
use glassgraph_data::Encoding;
use glassgraph_models::{
    Blueprint, Classifier, ClassifierGraph, ClassifierSettings, ClassifierTrainer, Supervision,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::analysing::Examined;
use super::capacity::{Budget, SMALLER};
use super::{Workers, Workshop};
use crate::output::Checkpoints;
use crate::{Error, Progress, Result};

/// One classifier to train.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Trial {
    pub(super) depth: usize,
    pub(super) width: usize,
    /// Its place among the seeds.
    pub(super) repeat: usize,
    /// The strength of the overlap penalty, and the pairs of classes that it applies to.
    pub(super) overlap: Option<(f64, Vec<[usize; 2]>)>,
}

/// What one seed fixes for all of its classifiers.
pub(super) struct Repeat<'a> {
    pub(super) seed: u64,
    pub(super) examples: Vec<(usize, u32)>,
    /// Shared by the seeds that have the same split.
    pub(super) inspector: Arc<Inspector<'a>>,
}

/// One task, and every classifier that has been trained for it. Those are the checkpoint.
pub(super) struct Trials<'a> {
    pub(super) workshop: &'a Workshop<'a>,
    pub(super) graph: &'a ClassifierGraph,
    pub(super) encoding: &'a Encoding,
    pub(super) class_names: &'a [String],
    pub(super) budget: Budget,
    /// With sampling as the budget settled it.
    pub(super) model: ClassifierSettings,
    pub(super) repeats: Vec<Repeat<'a>>,
    pub(super) finished: Mutex<Finished<'a>>,
    /// They do the training, if there are any.
    pub(super) workers: Option<&'a Workers<'a>>,
}

pub(super) struct Finished<'a> {
    classifiers: Vec<(Classifier, Trial)>,
    checkpoints: Option<Checkpoints<'a>>,
}

impl<'a> Finished<'a> {
    pub(super) fn take_up(checkpoints: Option<(Checkpoints<'a>, bool)>) -> Result<Self> {
        let Some((checkpoints, resume)) = checkpoints else {
            return Ok(Self { classifiers: Vec::new(), checkpoints: None });
        };
        let (state, mut classifiers) =
            (checkpoints.take_up(resume)?.unwrap_or_default(), Vec::new());
        let mut rest = &state[..];
        // A file that is cut short only means more training.
        while let Some((length, after)) = rest.split_first_chunk()
            && let Some((file, after)) =
                after.split_at_checked(u64::from_le_bytes(*length) as usize)
        {
            classifiers
                .push(Classifier::from_bytes(file).map_err(|cause| checkpoints.damaged(cause))?);
            rest = after;
        }
        Ok(Self { classifiers, checkpoints: Some(checkpoints) })
    }

    fn save(&mut self) -> Result<()> {
        let Some(checkpoints) = &mut self.checkpoints else { return Ok(()) };
        let mut state = Vec::new();
        for (classifier, trial) in &self.classifiers {
            let file = classifier.to_bytes(trial);
            state.extend([(file.len() as u64).to_le_bytes().into(), file]);
        }
        checkpoints.save(&state)
    }
}

impl<'a> Trials<'a> {
    /// A trial for each seed.
    pub(super) fn repeated(&self, trial: Trial) -> impl Iterator<Item = Trial> + use<> {
        (0..self.repeats.len()).map(move |repeat| Trial { repeat, ..trial.clone() })
    }

    fn settings(&self, trial: &Trial) -> ClassifierSettings {
        ClassifierSettings { width: trial.width, ..self.model.clone() }
    }

    pub(super) fn trainer(&self, trial: &Trial) -> Result<ClassifierTrainer<'_>> {
        let Repeat { seed, examples, inspector } = &self.repeats[trial.repeat];
        let blueprint = Blueprint {
            settings: self.settings(trial),
            depth: trial.depth,
            seed: *seed,
            class_names: self.class_names.into(),
            encoding: self.encoding.clone(),
        };
        let overlap = trial.overlap.as_ref().map(|(strength, pairs)| (*strength, &pairs[..]));
        let supervision = Supervision { examples, balanced: inspector.rare_labels(), overlap };
        Ok(ClassifierTrainer::new(self.graph, blueprint, supervision)?)
    }

    pub(super) fn examine<'b>(
        &'b self,
        trial: &Trial,
        classifier: &'b Classifier,
    ) -> Examined<'b, 'a> {
        Examined { classifier, graph: self.graph, inspector: &self.repeats[trial.repeat].inspector }
    }

    fn finished(&self) -> std::sync::MutexGuard<'_, Finished<'a>> {
        self.finished.lock().expect("no holder of the lock panics")
    }

    /// Saves what has been trained, and ends the job, if the observer asks for that.
    pub(super) fn check_stop(&self) -> Result<()> {
        if !self.workshop.observer.should_stop() {
            return Ok(());
        }
        self.finished().save()?;
        Err(Error::Interrupted { resumable: self.workshop.output.is_some() })
    }

    /// A trial's classifier, which is trained unless it has been already.
    pub(super) fn classifier(&self, trial: &Trial) -> Result<Classifier> {
        if let Some((classifier, _)) =
            self.finished().classifiers.iter().find(|done| done.1 == *trial)
        {
            return Ok(classifier.clone());
        }
        let mut trainer = self.trainer(trial)?;
        while !trainer.is_done() {
            self.check_stop()?;
            trainer.step().inspect_err(|_| self.workshop.discard_checkpoint())?;
        }
        let (classifier, mut finished) = (trainer.classifier(), self.finished());
        finished.classifiers.push((classifier.clone(), trial.clone()));
        if finished.checkpoints.as_ref().is_some_and(|checkpoints| checkpoints.is_due(false)) {
            finished.save()?;
        }
        Ok(classifier)
    }

    /// Trains each trial's classifier, and then has `judge` look at each.
    pub(super) fn run<T: Send>(
        &self,
        what: &str,
        trials: &[Trial],
        judge: impl Fn(&Trial, Examined) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let stopwatch = &self.workshop.stopwatch;
        stopwatch.lap("analysis");
        if let Some(workers) = self.workers {
            self.workshop.begin(&format!("Training {what} on the workers"))?;
            let mut missing = trials.to_vec();
            missing.retain(|trial| self.finished().classifiers.iter().all(|done| done.1 != *trial));
            let trained = workers.train(missing, self)?;
            self.finished().classifiers.extend(trained);
        }
        let bytes = |trial: &Trial| self.budget.training(&self.settings(trial), trial.depth);
        self.each(&format!("Training {what}"), trials, bytes, |trial| {
            self.classifier(trial).map(drop)
        })?;
        stopwatch.lap(&format!("training {what}"));
        let bytes = |trial: &Trial| self.budget.analysis(trial.width, trial.depth);
        self.each(&format!("Analysing {what}"), trials, bytes, |trial| {
            self.check_stop()?;
            judge(trial, self.examine(trial, &self.classifier(trial)?))
        })
    }

    /// Whole models share out over the cores better than the rows of one do.
    fn each<T: Send>(
        &self,
        stage: &str,
        trials: &[Trial],
        bytes: impl Fn(&Trial) -> f64,
        work: impl Fn(&Trial) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (total, done) = (trials.len() as u64, Mutex::new(0));
        let report =
            |done| self.workshop.observer.progress(Progress { stage, done, total, note: "models" });
        report(0);
        let counted = |trial| {
            let result = work(trial)?;
            let mut done = done.lock().expect("no holder of the lock panics");
            *done += 1;
            report(*done);
            Ok(result)
        };
        let (largest, mut results) = (trials.iter().map(bytes).fold(1.0, f64::max), Vec::new());
        for together in trials.chunks(self.budget.at_once(largest, SMALLER)?) {
            results.extend(
                together.par_iter().with_max_len(1).map(counted).collect::<Result<Vec<T>>>()?,
            );
        }
        Ok(results)
    }
}
