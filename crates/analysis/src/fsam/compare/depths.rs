//! The sweep over depths.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::recommendation::{Candidates, doubt};
use super::runs::{Run, Runs, Seeds};
use crate::fsam::words::{decimal, points};
use crate::stats::mean;
use crate::{Analysis, Detail, Doubt, Estimate, Finding, Kind, Metric, Result, Settings, Tracking};

/// Collects the models of a sweep over depths and seeds.
#[derive(Clone, Debug, Default)]
pub struct DepthSweep {
    runs: Runs<usize>,
    /// Each depth's representative: the lowest seed among its most detailed analyses.
    models: BTreeMap<usize, (u64, Analysis)>,
}

/// What a sweep over depths shows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Depths {
    /// The shallowest depth that is about as good as any, on validation rows.
    pub recommended_depth: usize,
    /// Why that is only a best guess; `None` if it is conclusive.
    pub inconclusive: Option<Doubt>,
    /// What depths were judged by.
    pub metric: Metric,
    /// The number of seeds run at every depth.
    pub seeds: usize,
    /// Each depth, from the shallowest.
    pub depths: Vec<Depth>,
    /// Each depth against the one before.
    pub steps: Vec<Step>,
    /// Faults that most seeds of a depth have, and gains for the wrong reasons.
    #[serde(skip)]
    pub findings: Vec<Finding>,
}

/// The models of one depth. Figures are means over seeds, on test rows and of the last layer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Depth {
    /// The number of layers.
    pub depth: usize,
    /// Accuracy.
    pub accuracy: f64,
    /// Its interval, given two seeds or more.
    pub accuracy_interval: Option<[f64; 2]>,
    /// The sweep's metric.
    pub score: Option<Estimate>,
    /// The sweep's metric on validation rows.
    pub validation_score: Option<Estimate>,
    /// Macro-F1.
    pub macro_f1: Option<Estimate>,
    /// Each class's recall.
    pub recall: Vec<Option<f64>>,
    /// Semantic quality S.
    pub quality: Option<Estimate>,
    /// The mean |ρ|.
    pub mean_abs_spearman: Option<Estimate>,
    /// The mean Jaccard index.
    pub mean_jaccard: Option<Estimate>,
    /// The correlation R between overlap and mistakes.
    pub overlap_correlation: Option<Estimate>,
    /// The effective rank.
    pub effective_rank: Option<Estimate>,
    /// The sweep's metric for a linear probe.
    pub probe: Option<Estimate>,
    /// The sweep's metric for label propagation.
    pub topology_alone: Option<Estimate>,
    /// The sweep's metric for a linear probe of the untrained layer.
    pub untrained_probe: Option<Estimate>,
    /// The sweep's metric for a linear probe of the input.
    pub input_probe: Option<Estimate>,
    /// S before training.
    pub untrained_quality: Option<Estimate>,
    /// How often this depth is chosen when the seeds are resampled.
    pub win_share: Option<f64>,
    /// How alike the communities of two seeds are: the yardstick for [`Step::similarity`].
    pub seed_similarity: Option<f64>,
    /// The seed of `model`.
    pub seed: u64,
    /// One model in full.
    pub model: Analysis,
}

/// How accuracy and quality moved together from one depth to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// More accurate, but of lower quality.
    WrongReasons,
    /// Of higher quality, but less accurate.
    CleanerButLessAccurate,
    /// Both rose.
    Gain,
    /// Both fell.
    Loss,
    /// As accurate, but of lower quality.
    HiddenDegradation,
    /// The seeds support none of these.
    Inconclusive,
}

/// One depth against the one before. Intervals are paired, and adjusted for the number of steps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// The two depths.
    pub depths: [usize; 2],
    /// The change in the sweep's metric.
    pub score_change: Option<Estimate>,
    /// The change in S.
    pub quality_change: Option<Estimate>,
    /// The change in the metric for a linear probe of the untrained layer: what depth gives for free.
    pub untrained_change: Option<Estimate>,
    /// What they show.
    pub verdict: Verdict,
    /// How alike the two depths' communities are, averaged over seeds.
    pub similarity: Option<f64>,
    /// How the communities changed between the two depths' representative models.
    pub tracking: Tracking,
}

impl DepthSweep {
    /// Adds one model, in any order. Models with the same seed must share their split. One full
    /// analysis per depth is enough; the others can be light.
    ///
    /// # Errors
    /// If the analysis had no labels, or other rows or classes than those before.
    pub fn add(&mut self, depth: usize, seed: u64, analysis: Analysis) -> Result<()> {
        self.runs.add(depth, seed, &analysis)?;
        let rank = |seed: u64, analysis: &Analysis| (analysis.detail == Detail::Light, seed);
        if self.models.get(&depth).is_none_or(|kept| rank(seed, &analysis) <= rank(kept.0, &kept.1))
        {
            self.models.insert(depth, (seed, analysis));
        }
        Ok(())
    }

    /// Whether an automatic sweep can stop: its last depths left the recommendation unchanged.
    pub fn is_settled(&self, settings: &Settings) -> bool {
        let (candidates, count) = (Candidates::new(&self.runs), self.runs.0.len());
        let choice = candidates.best_of(count, settings);
        let unchanged =
            |fewer: usize| candidates.best_of(count.saturating_sub(fewer), settings) == choice;
        choice.is_some() && (1..=settings.patience).all(unchanged)
    }

    /// Compares the depths.
    ///
    /// # Errors
    /// If no seed was run at every depth.
    pub fn summary(&self, settings: &Settings) -> Result<Depths> {
        let (candidates, metric) = (Candidates::new(&self.runs), self.runs.metric());
        let recommended_depth = candidates
            .best_of(self.runs.0.len(), settings)
            .ok_or(crate::Error("no seed was run at every depth".into()))?;
        let shares = candidates.win_shares(settings);
        let share_at = |at: usize| shares.as_ref().map(|shares| shares[at]);
        let all: Vec<usize> = self.runs.0.keys().copied().collect();
        let depths: Vec<Depth> = all
            .iter()
            .enumerate()
            .map(|(at, &depth)| self.describe(depth, share_at(at), settings))
            .collect();
        let steps: Vec<Step> =
            all.windows(2).map(|pair| self.step([pair[0], pair[1]], settings)).collect();

        let mut findings: Vec<Finding> =
            self.runs.0.iter().flat_map(|(&depth, seeds)| common_findings(depth, seeds)).collect();
        findings.extend(steps.iter().filter_map(|step| self.wrong_reasons(step, settings)));
        let win_share = share_at(all.partition_point(|&depth| depth < recommended_depth));
        let inconclusive =
            doubt(&self.runs.0[&recommended_depth], candidates.seeds(), win_share, settings);
        Ok(Depths {
            recommended_depth,
            inconclusive,
            metric,
            seeds: candidates.seeds(),
            depths,
            steps,
            findings,
        })
    }

    fn describe(&self, depth: usize, win_share: Option<f64>, settings: &Settings) -> Depth {
        let (seeds, (seed, model), metric) =
            (&self.runs.0[&depth], &self.models[&depth], self.runs.metric());
        let estimate =
            |figure: &dyn Fn(&Run) -> Option<f64>| seeds.estimate(figure, settings.alpha);
        let runs: Vec<&Run> = seeds.0.values().collect();
        let accuracy = estimate(&|run| Some(run.test.accuracy)).expect("a depth has a run");
        let similarity = |[a, b]: [usize; 2]| {
            runs[a].profiles.track(&runs[b].profiles, settings.tracking_threshold).similarity
        };
        Depth {
            depth,
            accuracy: accuracy.mean,
            accuracy_interval: accuracy.interval,
            score: estimate(&|run| metric.of(&run.test)),
            validation_score: estimate(&|run| metric.of(&run.validation)),
            macro_f1: estimate(&|run| Some(run.test.macro_f1)),
            recall: (0..model.class_names.len())
                .map(|class| mean(runs.iter().filter_map(|run| run.test.recall[class])))
                .collect(),
            quality: estimate(&|run| run.last.quality),
            mean_abs_spearman: estimate(&|run| run.last.mean_abs_spearman),
            mean_jaccard: estimate(&|run| run.last.mean_jaccard),
            overlap_correlation: estimate(&|run| run.overlap_correlation),
            effective_rank: estimate(&|run| run.last.effective_rank),
            probe: estimate(&|run| metric.of_baseline(run.last.probe)),
            topology_alone: estimate(&|run| metric.of_baseline(run.topology_alone)),
            untrained_probe: estimate(&|run| metric.of_baseline(run.untrained_last?.probe)),
            input_probe: estimate(&|run| metric.of_baseline(run.input_probe)),
            untrained_quality: estimate(&|run| run.untrained_last?.quality),
            win_share,
            // Each seed against the next is as telling as all pairs, and grows only linearly.
            seed_similarity: mean((1..runs.len()).filter_map(|at| similarity([at - 1, at]))),
            seed: *seed,
            model: model.clone(),
        }
    }

    fn step(&self, depths: [usize; 2], settings: &Settings) -> Step {
        let ([before, after], metric) =
            (depths.map(|depth| &self.runs.0[&depth]), self.runs.metric());
        let alpha = settings.alpha / (self.runs.0.len() - 1) as f64;
        let scores = after.differences(before, |run: &Run| metric.of(&run.test));
        let enough = scores.len() >= settings.verdict_seeds;
        let score_change = Estimate::new(scores, alpha);
        let quality_change =
            Estimate::new(after.differences(before, |run: &Run| run.last.quality), alpha);
        let untrained = |run: &Run| metric.of_baseline(run.untrained_last?.probe);
        let changes = score_change.zip(quality_change).filter(|_| enough);
        let similarity = |(seed, run): (&u64, &Run)| {
            run.profiles.track(&after.0.get(seed)?.profiles, settings.tracking_threshold).similarity
        };
        let [from, to] = depths.map(|depth| &self.models[&depth].1.profiles);
        Step {
            depths,
            score_change,
            quality_change,
            untrained_change: Estimate::new(after.differences(before, untrained), alpha),
            verdict: changes.map_or(Verdict::Inconclusive, |(score, quality)| {
                verdict(score, quality, settings.accuracy_margin)
            }),
            similarity: mean(before.0.iter().filter_map(similarity)),
            tracking: from.track(to, settings.tracking_threshold),
        }
    }

    fn wrong_reasons(&self, step: &Step, settings: &Settings) -> Option<Finding> {
        let ([from, to], quality) = (step.depths, step.quality_change?);
        let message = format!(
            "Depth {to} may be right for the wrong reasons: against depth {from}, {} changes by {} \
             but semantic quality by {}{}. That shows entanglement; it does not prove that spurious \
             features are used.",
            self.runs.metric().name(),
            step.score_change?.describe(points),
            quality.describe(decimal),
            step.untrained_change.map_or(String::new(), |change| {
                format!(", and untrained weights gain {}", points(change.mean))
            })
        );
        let layer = Some(self.models[&to].1.last_layer().name.clone());
        let finding = Finding {
            kind: Kind::WrongReasons,
            layer,
            classes: Vec::new(),
            depth: Some(to),
            message,
        };
        (step.verdict == Verdict::WrongReasons && -quality.mean >= settings.quality_margin)
            .then_some(finding)
    }
}

impl Depths {
    /// The entry of [`Depths::depths`] for the recommended depth.
    ///
    /// # Panics
    /// If the caller has removed it.
    pub fn recommended(&self) -> &Depth {
        self.depths
            .iter()
            .find(|own| own.depth == self.recommended_depth)
            .expect("the recommended depth was run")
    }
}

fn verdict(score: Estimate, quality: Estimate, margin: f64) -> Verdict {
    match (score.above(0.0), score.below(0.0), quality.above(0.0), quality.below(0.0)) {
        (true, _, _, true) => Verdict::WrongReasons,
        (_, true, true, _) => Verdict::CleanerButLessAccurate,
        (true, _, true, _) => Verdict::Gain,
        (_, true, _, true) => Verdict::Loss,
        (_, _, _, true) if score.above(-margin) && score.below(margin) => {
            Verdict::HiddenDegradation
        }
        _ => Verdict::Inconclusive,
    }
}

/// The faults that at least half of the seeds have, in the words of the first seed that has each.
fn common_findings(depth: usize, seeds: &Seeds) -> Vec<Finding> {
    let faults: BTreeSet<(Kind, &[String])> = seeds
        .0
        .values()
        .flat_map(|run| &run.findings)
        .map(|own| (own.kind, &own.classes[..]))
        .collect();
    let mut common = Vec::new();
    for fault in faults {
        let is_it = |own: &&Finding| (own.kind, &own.classes[..]) == fault;
        let having: Vec<_> =
            seeds.0.iter().filter(|(_, run)| run.findings.iter().any(|own| is_it(&own))).collect();
        let ((seed, run), count, all) = (having[0], having.len(), seeds.0.len());
        let among = match all {
            1 => String::new(),
            _ => format!(", in {count} of {all} seeds, such as seed {seed}"),
        };
        common.extend(run.findings.iter().filter(is_it).filter(|_| 2 * count >= all).map(|own| {
            let message = format!("Depth {depth}{among}: {}", own.message);
            Finding { depth: Some(depth), message, ..own.clone() }
        }));
    }
    common
}
