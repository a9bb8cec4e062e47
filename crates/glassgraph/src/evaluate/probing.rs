//! How well labels are predicted from the vectors, and from their trivial alternatives.

use std::collections::{BTreeMap, HashSet};

use glassgraph_analysis::{
    Matrix, Measure, ProbeScores, Splitter, Trial, Vectors, giveaway, morgan, raw_features,
    scaffold_groups, structure_groups, wl_counts,
};
use glassgraph_data::Level;
use glassgraph_data::words::{counted, some_of};
use glassgraph_models::top_edges;
use rayon::prelude::*;

use super::measure::Exam;
use super::{Baseline, Embedded, KeptEdges, Metric, Metrics, ProbeSplit, Probing, Task};
use crate::{Error, Result};

/// With fewer held-out labels, a few of them decide the comparison.
const FEW_TESTED: usize = 100;

impl Exam<'_> {
    pub(super) fn probe(&self, metrics: &mut Metrics) -> Result<()> {
        let (dataset, targets, seed) =
            (self.own.dataset, &self.answers.targets, self.settings.seed);
        let parts = self.answers.split.as_deref();
        let split = self.settings.split.resolve(parts, dataset.is_molecules())?;
        if targets.is_empty() || !self.is_unseen(split, metrics)? {
            return Ok(());
        }
        self.begin("Probing")?;
        let groups = (dataset.level == Level::Graph).then(|| match split {
            ProbeSplit::Scaffolds(_) => scaffold_groups(dataset),
            _ => structure_groups(dataset),
        });
        let splitter = match split {
            ProbeSplit::Usual | ProbeSplit::Given => Splitter::Given(parts.unwrap_or_default()),
            ProbeSplit::Folds(count) | ProbeSplit::Scaffolds(count) => Splitter::Folds(count),
            ProbeSplit::TrainShare(share) => Splitter::Share(share),
        };
        let trials: Vec<Trial> = (targets.iter())
            .map(|target| Trial::new(&target.values, self.rows, splitter, groups.as_deref(), seed))
            .collect();
        let (scores, encoding) = (self.probe_model(self.own, &trials)?, self.own.model.encoding());
        let names = [encoding.node_feature_names(), encoding.edge_feature_names()].concat();
        let mut tasks: Vec<Task> = (targets.iter().zip(&trials).zip(&scores))
            .map(|((target, trial), &scores)| Task {
                name: target.name.clone(),
                labelled: trial.labelled(),
                tested: HashSet::<usize>::from_iter(trial.tested()).len(),
                classes: trial.classes(),
                scores,
                baselines: BTreeMap::new(),
                giveaway: self
                    .settings
                    .baselines
                    .then(|| giveaway(dataset, self.inputs, &names, &target.values))
                    .flatten(),
            })
            .collect();
        metrics.figures.probe = ProbeScores::mean(&scores);
        for (baseline, scores) in self.probe_baselines(&trials)? {
            metrics.baseline(baseline).probe = ProbeScores::mean(&scores);
            for (task, scores) in tasks.iter_mut().zip(scores) {
                task.baselines.insert(baseline, scores);
            }
        }
        if self.settings.wants(Metric::Kept) && !self.own.embedding.scores.is_empty() {
            metrics.kept_edges = Some(self.probe_kept(&trials)?);
        }
        metrics.warnings.extend(warnings(
            &tasks,
            &trials,
            groups.as_deref().filter(|_| split == ProbeSplit::Given),
        ));
        metrics.probe = Some(Probing { split, measure: commonest_measure(&trials), tasks });
        Ok(())
    }

    /// A supervised model has seen the labels of its training items, so only others may test it.
    fn is_unseen(&self, split: ProbeSplit, metrics: &mut Metrics) -> Result<bool> {
        let is_own = split == ProbeSplit::Given && self.answers.split == self.own.dataset.split;
        if !self.own.model.settings().method.is_supervised() {
            return Ok(true);
        }
        if !self.settings.is_training_data {
            let risk = "The model was trained on labels in another run; any of its training items among these flatter the probe.";
            metrics.warnings.push(risk.into());
        } else if !is_own {
            let reason = "was trained on labels, so only a split that embed was given can test it";
            if self.settings.split != ProbeSplit::Usual {
                return Err(Error::Input(format!("this model {reason}")));
            }
            metrics.warnings.push(format!("No probe was run: the model {reason}."));
            return Ok(false);
        }
        Ok(true)
    }

    fn probe_model(&self, run: Embedded, trials: &[Trial]) -> Result<Vec<ProbeScores>> {
        dense(&run.vectors(self.settings.probe_vectors, self.inputs), run.embedding.dim, trials)
    }

    fn probe_baselines(&self, trials: &[Trial]) -> Result<Vec<(Baseline, Vec<ProbeScores>)>> {
        let (Some(untrained), dataset) = (self.untrained, self.own.dataset) else {
            return Ok(Vec::new());
        };
        self.begin("Probing the baselines")?;
        let raw = raw_features(self.inputs, dataset.level);
        let mut all = vec![
            (Baseline::Constant, trials.iter().map(Trial::constant).collect()),
            (Baseline::Untrained, self.probe_model(untrained, trials)?),
            (Baseline::RawFeatures, each(Vectors::new("the features", &raw)?, trials)),
        ];
        self.begin("Probing fingerprints")?;
        all.push((Baseline::Wl, each(Vectors::Sparse(&wl_counts(dataset)), trials)));
        if dataset.is_molecules() && dataset.level == Level::Graph {
            self.begin("Probing fingerprints")?;
            all.push((Baseline::Morgan, each(Vectors::Sparse(&morgan(dataset)), trials)));
        }
        Ok(all)
    }

    fn probe_kept(&self, trials: &[Trial]) -> Result<KeptEdges> {
        self.begin("Probing the kept edges")?;
        let (Embedded { dataset, model, embedding }, scores) =
            (self.own, &self.own.embedding.scores);
        let count = |edges: std::ops::Range<usize>| {
            scores[edges].iter().map(|&score| f64::from(score)).sum::<f64>().round() as usize
        };
        let probe = |ranking: &[f32]| -> Result<ProbeScores> {
            let kept = top_edges(&dataset.graphs, ranking, count, self.settings.seed);
            Ok(ProbeScores::mean(&dense(
                &model.embed_kept(dataset, &kept)?.vectors,
                embedding.dim,
                trials,
            )?))
        };
        let kept: usize =
            (0..dataset.graphs.len()).map(|graph| count(dataset.graphs.edge_range(graph))).sum();
        Ok(KeptEdges {
            share: kept as f64 / scores.len() as f64,
            scores: probe(scores)?,
            random: self.settings.baselines.then(|| probe(&vec![0.0; scores.len()])).transpose()?,
        })
    }
}

fn each(vectors: Vectors, trials: &[Trial]) -> Vec<ProbeScores> {
    trials.par_iter().map(|trial| trial.score(vectors)).collect()
}

fn dense(values: &[f32], width: usize, trials: &[Trial]) -> Result<Vec<ProbeScores>> {
    Ok(each(Vectors::Dense(Matrix::new("the embedding", values, width)?), trials))
}

fn commonest_measure(trials: &[Trial]) -> Measure {
    let mut measures: Vec<Measure> = trials.iter().map(Trial::measure).collect();
    measures.retain(|&measure| measure != Measure::R2);
    let count =
        |measure: &Measure| (measures.iter().filter(|&other| other == measure).count(), *measure);
    measures.iter().copied().max_by_key(count).unwrap_or(Measure::R2)
}

/// `structures` is given where the split may have parted identical ones.
fn warnings(tasks: &[Task], trials: &[Trial], structures: Option<&[u32]>) -> Vec<String> {
    let mut warnings: Vec<String> = (tasks.iter())
        .filter_map(|task| {
            let (name, feature) = (&task.name, &task.giveaway.as_ref()?.feature);
            Some(format!(
                "The feature `{feature}` alone nearly gives `{name}` away, so predicting it says little about the vectors."
            ))
        })
        .collect();
    let unscored: Vec<_> =
        tasks.iter().filter(|task| task.scores == ProbeScores::default()).collect();
    if !unscored.is_empty() {
        warnings.push(format!(
            "{} cannot be scored: that needs labelled items to train on and others to test on, with 2 to 512 classes or a number that varies.",
            some_of(unscored.iter().map(|task| format!("`{}`", task.name)), 5)
        ));
    }
    let holdouts = || trials.iter().flat_map(Trial::holdouts);
    let tested: HashSet<usize> = holdouts().flat_map(|holdout| &holdout.test).copied().collect();
    if unscored.len() < tasks.len() && tested.len() < FEW_TESTED {
        warnings.push(format!(
            "The probe was tested on only {}, so its scores are rough.",
            counted(tested.len(), "item")
        ));
    }
    if let Some(structures) = structures {
        let seen: HashSet<u32> =
            holdouts().flat_map(|holdout| &holdout.train).map(|&row| structures[row]).collect();
        let repeats = tested.iter().filter(|&&row| seen.contains(&structures[row])).count();
        warnings.extend((repeats > 0).then(|| {
            format!(
                "Test graphs with the structure of a training graph, which flatter every probe: {repeats} of {}. With --folds they stay together.",
                tested.len()
            )
        }));
    }
    warnings
}
