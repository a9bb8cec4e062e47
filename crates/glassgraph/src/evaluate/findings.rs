//! What the figures amount to, in plain words.

use glassgraph_analysis::Measure;

use super::{Baseline, Figures, Metrics, Probing, Task};

/// Figures closer than this are called level.
const LEVEL: f64 = 0.005;
/// A strict ratio nearer to 1 than this is within the noise of the random draws.
const STRICT_NOISE: f64 = 0.05;
/// Scores that deviate less say next to nothing about any edge.
const FLAT: f64 = 0.01;

pub(super) fn name(measure: Measure) -> &'static str {
    match measure {
        Measure::Accuracy => "accuracy",
        Measure::BalancedAccuracy => "balanced accuracy",
        Measure::RocAuc => "ROC AUC",
        Measure::AveragePrecision => "average precision",
        Measure::R2 => "R²",
    }
}

pub(super) fn of(metrics: &Metrics) -> Vec<String> {
    let mut findings = Vec::new();
    let own = &metrics.figures;
    if let Some(Probing { measure, tasks, .. }) = &metrics.probe {
        let measure = *measure;
        for measure in [measure].into_iter().chain((measure != Measure::R2).then_some(Measure::R2))
        {
            let margins = [LEVEL, chance_lead(tasks, measure)];
            findings.extend(contest(metrics, "vectors", name(measure), margins, |all| {
                all.probe.get(measure)
            }));
        }
        if let Some(kept) = &metrics.kept_edges
            && let Some((part, whole)) = kept.scores.get(measure).zip(own.probe.get(measure))
        {
            let random = kept.random.and_then(|random| random.get(measure));
            findings.push(format!(
                "From the kept {:.0}% of the edges alone, {} is {part:.3}, against {whole:.3} from all{}.",
                100.0 * kept.share,
                name(measure),
                random.map_or(String::new(), |random| format!(" and {random:.3} from as many at random")),
            ));
        }
    }
    findings.extend(own.edges.edge_auc.filter(|&auc| auc < 0.5 - LEVEL).map(|auc| {
        format!("The edge scores point away from the known explanation: edge AUC {auc:.3} is below chance.")
    }));
    findings
        .extend(contest(metrics, "edge scores", "edge AUC", [LEVEL; 2], |all| all.edges.edge_auc));
    if let Some(ratio) = own.strict_ratio {
        let verdict = if ratio > 1.0 + STRICT_NOISE {
            ""
        } else {
            ": the scores do not single out edges that matter"
        };
        findings.push(format!(
            "Really deleting the top-scored quarter of the edges moves a vector {ratio:.2} times as far as a random quarter{verdict}."
        ));
        let ratios = metrics.baselines.values().filter_map(|all| all.strict_ratio);
        if ratios.chain([ratio]).any(|ratio| ratio > 1.0 + STRICT_NOISE) {
            let figure = |all: &Figures| all.strict_ratio;
            findings.extend(contest(
                metrics,
                "edge scores",
                "strict deletion",
                [STRICT_NOISE; 2],
                figure,
            ));
        }
    }
    let untrained = metrics.baselines.get(&Baseline::Untrained).copied().unwrap_or_default();
    let gaps = [
        ("faithfulness", own.faithfulness_gap, untrained.faithfulness_gap),
        ("Wasserstein", own.wasserstein_gap, untrained.wasserstein_gap),
    ];
    for (name, own, other) in gaps {
        findings.extend(own.zip(other).filter(|(own, other)| own < &(other + LEVEL)).map(|(own, other)| {
            format!("Training did not widen the {name} gap: it is {own:.3}, and the untrained model's is {other:.3}.")
        }));
    }
    findings.extend(metrics.scores.as_ref().filter(|spread| spread.deviation < FLAT).map(
        |spread| {
            format!(
                "Nearly every edge has the same score, {:.2}, so the scores explain little.",
                spread.mean
            )
        },
    ));
    findings
}

/// A lead that the luck of the test items could give: two standard errors of a share as large as the
/// score. A ranking rests on the items outside the commonest class.
fn chance_lead(tasks: &[Task], measure: Measure) -> f64 {
    let variance = |task: &Task| {
        let score = task.scores.get(measure)?.clamp(0.05, 0.95);
        let commonest = task.classes.iter().map(|class| class.1).max().unwrap_or(0);
        let share = match measure {
            Measure::RocAuc | Measure::AveragePrecision => {
                1.0 - commonest as f64 / task.labelled as f64
            }
            _ => 1.0,
        };
        Some(score * (1.0 - score) / (share * task.tested as f64))
    };
    let variances: Vec<f64> = tasks.iter().filter_map(variance).collect();
    2.0 * variances.iter().sum::<f64>().sqrt() / variances.len().max(1) as f64
}

/// Says which baselines beat the model's `subject` on one figure, or else how near the best came.
/// Figures within `level` are alike, and a lead within `chance` is no win.
fn contest(
    metrics: &Metrics,
    subject: &str,
    measure: &str,
    [level, chance]: [f64; 2],
    figure: impl Fn(&Figures) -> Option<f64>,
) -> Option<String> {
    let own = figure(&metrics.figures)?;
    let mut rivals: Vec<_> =
        metrics.baselines.iter().filter_map(|(name, all)| Some((name, figure(all)?))).collect();
    rivals.sort_by(|a, b| b.1.total_cmp(&a.1));
    let listed = |floor: f64| {
        let above = rivals.iter().filter(|rival| rival.1 > floor);
        Vec::from_iter(above.map(|(name, value)| format!("{name} {value:.3}"))).join(", ")
    };
    let &(next, best) = rivals.first()?;
    Some(if best > own + level {
        format!(
            "A trivial baseline beats the {subject} on {measure}: {}, against {own:.3}.",
            listed(own + level)
        )
    } else if best > own - level {
        format!(
            "The {subject} are no better than a trivial baseline on {measure}: {}, against {own:.3}.",
            listed(own - level)
        )
    } else if best > own - chance {
        format!(
            "The {subject} lead on {measure}, but by no more than chance could give: {own:.3}, against {best:.3} for {next}."
        )
    } else {
        format!(
            "The {subject} beat every baseline on {measure}: {own:.3}, against {best:.3} for {next}."
        )
    })
}
