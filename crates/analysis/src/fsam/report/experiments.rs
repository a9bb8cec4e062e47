//! Interventions and further sweeps, in plain words.

use super::diagnosis::columns;
use crate::fsam::words::{aside, count, decimal, list, percent, points};
use crate::{Ablation, Analysis, Experiments, History, Metric, Outcome, Penalty, Settings, Width};

pub(super) fn write(
    model: &Analysis,
    experiments: &Experiments,
    settings: &Settings,
) -> Vec<String> {
    let Experiments { ablations, penalty, widths, history } = experiments;
    let paragraphs = [
        ablations.as_deref().map(|all| silencing(model, all)),
        penalty.as_ref().map(retraining),
        widths.as_deref().and_then(|widths| width_sweep(widths, model.metric(), settings)),
        history.as_ref().map(snapshots),
    ];
    paragraphs.into_iter().flatten().collect()
}

/// Each ablation that did something, and one sentence for the rest.
fn silencing(model: &Analysis, ablations: &[Ablation]) -> String {
    if ablations.is_empty() {
        return "Nothing was ablated: no confused pair of classes shares a neuron.".into();
    }
    let telling = ablations.iter().filter(|own| own.outcome != Outcome::Inconclusive);
    let mut sentences: Vec<String> = telling.map(|own| ablation(model, own)).collect();
    if let rest @ 1.. = ablations.len() - sentences.len() {
        let pairs = count(rest, if sentences.is_empty() { "confused pair" } else { "other pair" });
        sentences.push(format!("Silencing the shared neurons of {pairs} was inconclusive."));
    }
    sentences.join(" ")
}

fn outcome(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Helped => "helped",
        Outcome::Harmed => "did harm",
        Outcome::Inconclusive => "was inconclusive",
    }
}

fn ablation(model: &Analysis, ablation: &Ablation) -> String {
    let ([was, now], [before, after]) = (ablation.mistakes, ablation.score);
    let score = before
        .zip(after)
        .map(|(before, after)| format!("{} {}", model.metric().name(), points(after - before)));
    format!(
        "Silencing {} of {} {}: test mistakes between {} went from {was} to {now}{}.",
        columns(ablation.neurons.iter().copied()),
        ablation.layer,
        outcome(ablation.outcome),
        model.name_pair(ablation.classes),
        aside([
            ablation.control_mistakes.map(|mean| format!("{mean:.1} for random neurons")),
            score
        ])
    )
}

fn retraining(penalty: &Penalty) -> String {
    let changes = [
        penalty
            .score_change
            .map(|change| format!("{} {}", penalty.metric.name(), change.describe(points))),
        penalty
            .quality_change
            .map(|change| format!("quality {}", change.describe(|value| format!("{value:+.2}")))),
        penalty.mistakes_change.map(|change| {
            format!(
                "mistakes between the pairs {}",
                change.describe(|value| format!("{value:+.1}"))
            )
        }),
    ];
    let only_cleaner = penalty.outcome == Outcome::Helped
        && !penalty.score_change.is_some_and(|change| change.above(0.0));
    let result = match only_cleaner {
        true => format!("helped quality, but not {}", penalty.metric.name()),
        false => outcome(penalty.outcome).into(),
    };
    let shown = if penalty.outcome == Outcome::Inconclusive { 1 } else { changes.len() };
    format!(
        "Retraining with the overlap penalty (λ = {}, {}) {}: {}.",
        penalty.strength,
        count(penalty.seeds, "seed"),
        result,
        list(changes.into_iter().flatten().take(shown), "and")
    )
}

fn width_sweep(widths: &[Width], metric: Metric, settings: &Settings) -> Option<String> {
    let each = widths.iter().map(|own| {
        let quality = aside([own.subset_quality.map(|quality| decimal(quality.mean))]);
        let score = metric.pick(own.accuracy, own.average_precision)?;
        Some(format!("{} at {}{quality}", percent(score.mean), own.width))
    });
    Some(format!(
        "{} by width (and quality of {} random neurons): {}.",
        metric.pick("Accuracy", "Average precision"),
        settings.subset_neurons,
        list(each.collect::<Option<Vec<_>>>()?, "and")
    ))
}

fn snapshots(history: &History) -> String {
    let metric = history.metric.name();
    match history.grokking {
        Some(late) => format!(
            "Grokking: training {metric} saturated at epoch {}, yet validation {metric} changed by {} \
             after that, mostly by epoch {}.",
            late.fitted_epoch,
            points(late.rise),
            late.generalised_epoch
        ),
        None => format!("No sign of grokking in {}.", count(history.snapshots.len(), "snapshot")),
    }
}
