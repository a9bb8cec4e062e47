//! Choosing a depth from validation figures, and how sure that choice is.

use serde::Serialize;

use super::runs::{Run, Runs, Seeds};
use crate::stats::interval::standard_error;
use crate::stats::linear::arg_max;
use crate::stats::mean;
use crate::{Metric, Settings};

/// Why the recommended depth cannot be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// Too few seeds were run at every depth.
    FewSeeds,
    /// The training rows all have one class.
    OneTrainingClass,
    /// Too few validation rows are outside the commonest class.
    FewValidationRows,
    /// Most models of that depth learnt nothing.
    NotTrained,
    /// Other depths often win when the seeds are resampled.
    Unstable,
}

/// Each depth's validation score and quality, for each seed that all depths have.
pub(super) struct Candidates {
    depths: Vec<usize>,
    figures: Vec<Vec<[f64; 2]>>,
}

impl Candidates {
    pub fn new(runs: &Runs<usize>) -> Self {
        let metric = runs.metric();
        let shared = |seed: &u64| runs.0.values().all(|seeds| seeds.0.contains_key(seed));
        let figures = runs.0.values().map(|seeds| {
            let paired = seeds.0.iter().filter(|(seed, _)| shared(seed));
            // A figure is undefined for a seed's split, so at every depth alike: zero favours none.
            paired
                .map(|(_, run)| {
                    [metric.of(&run.validation), run.validation_quality]
                        .map(|own| own.unwrap_or(0.0))
                })
                .collect()
        });
        Self { depths: runs.0.keys().copied().collect(), figures: figures.collect() }
    }

    pub fn seeds(&self) -> usize {
        self.figures.first().map_or(0, Vec::len)
    }

    /// The choice among the `count` shallowest depths.
    pub fn best_of(&self, count: usize, settings: &Settings) -> Option<usize> {
        let seeds = Vec::from_iter(0..self.seeds());
        (count > 0 && !seeds.is_empty()).then(|| self.depths[self.choose(count, &seeds, settings)])
    }

    /// The shallowest of the depths that are about as accurate as any and, among those, as clean.
    fn choose(&self, count: usize, seeds: &[usize], settings: &Settings) -> usize {
        let near_best = |among: Vec<usize>, figure: usize, margin: f64| {
            let values =
                |depth: usize| seeds.iter().map(move |&seed| self.figures[depth][seed][figure]);
            let best =
                among[arg_max(&Vec::from_iter(among.iter().map(|&depth| mean(values(depth)))))];
            let keeps_up = |&depth: &usize| {
                let gaps: Vec<f64> =
                    values(best).zip(values(depth)).map(|(best, own)| best - own).collect();
                let allowed = standard_error(&gaps).unwrap_or(0.0).max(margin);
                mean(gaps) <= Some(allowed + 1e-12)
            };
            among.iter().copied().filter(keeps_up).collect::<Vec<_>>()
        };
        near_best(near_best((0..count).collect(), 0, settings.accuracy_margin), 1, 0.0)[0]
    }

    /// How often each depth is chosen when seeds are resampled; undefined with under two seeds.
    pub fn win_shares(&self, settings: &Settings) -> Option<Vec<f64>> {
        let count = Some(self.seeds()).filter(|&count| count >= 2)?;
        let (mut wins, mut random) =
            (vec![0.0; self.depths.len()], fastrand::Rng::with_seed(settings.seed));
        for _ in 0..settings.bootstraps {
            let seeds: Vec<usize> =
                (0..count).map(|_| random.u32(..count as u32) as usize).collect();
            wins[self.choose(self.depths.len(), &seeds, settings)] += 1.0;
        }
        Some(wins.iter().map(|wins| wins / settings.bootstraps as f64).collect())
    }
}

/// `best` holds the recommended depth's runs, of which `seeds` are paired with all other depths.
pub(super) fn doubt(
    best: &Seeds,
    seeds: usize,
    win_share: Option<f64>,
    settings: &Settings,
) -> Option<Doubt> {
    let mostly = |holds: &dyn Fn(&Run) -> bool| {
        2 * best.0.values().filter(|run| holds(run)).count() >= best.0.len()
    };
    let skill = |run: &Run| run.validation.skill(run.metric == Metric::AveragePrecision);
    if mostly(&|run| run.training_classes == Some(1)) {
        Some(Doubt::OneTrainingClass)
    } else if mostly(&|run| run.validation.minority_rows() < settings.verdict_rows) {
        Some(Doubt::FewValidationRows)
    } else if mostly(&|run| skill(run) < Some(settings.trained_skill)) {
        Some(Doubt::NotTrained)
    } else if seeds < settings.verdict_seeds {
        Some(Doubt::FewSeeds)
    } else {
        (win_share < Some(settings.conclusive_share)).then_some(Doubt::Unstable)
    }
}
