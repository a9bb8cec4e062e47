//! The conclusions in plain words.

use crate::fsam::words::{aside, count, decimal, list, percent, points, short_list};
use crate::{
    Ablation, Analysis, Depths, Doubt, Estimate, Experiments, Finding, History, Inspection,
    Outcome, Penalty, Performance, Settings, Verdict, Width,
};

pub(super) fn write(inspection: &Inspection) -> Vec<String> {
    let Inspection { model, sweep, experiments, settings, .. } = inspection;
    let mut text = Vec::new();
    text.extend(sweep.as_ref().map(|sweep| recommendation(sweep, settings)));
    text.extend(faults(model, sweep.is_some()));
    match sweep {
        Some(sweep) => {
            text.extend([sweep_performance(sweep), steps(sweep, settings)].into_iter().flatten())
        }
        None => text.extend(performance(model)),
    }
    text.push(last_layer(model, sweep.as_ref()));
    text.extend(confusion(model, settings));

    let Experiments { ablations, penalty, widths, history } = experiments;
    if ablations.as_ref().is_some_and(Vec::is_empty) {
        text.push("Nothing was ablated: no confused pair of classes shares a neuron.".into());
    }
    text.extend(ablations.iter().flatten().map(|own| ablation(model, own)));
    text.extend(penalty.as_ref().map(retraining));
    text.extend(widths.as_deref().map(|widths| width_sweep(widths, settings)));
    text.extend(history.as_ref().map(snapshots));

    let (rows, noun) = (model.rows, model.row_noun());
    if let Some(sample) =
        model.sampled_rows.or(model.whole_model.as_ref().and_then(|whole| whole.sampled_rows))
    {
        let which = if model.sampled_rows.is_some() { "neurons" } else { "layers" };
        text.push(format!("Correlations between {which} come from a sample of {sample} of the {rows} {noun}; links to classes are exact."));
    }
    if !inspection.unavailable.is_empty() {
        let gaps =
            inspection.unavailable.iter().map(|gap| format!("{} (needs {})", gap.what, gap.needs));
        text.push(format!("Unavailable: {}.", gaps.collect::<Vec<_>>().join("; ")));
    }
    text
}

fn recommendation(sweep: &Depths, settings: &Settings) -> String {
    let (depth, seeds) = (sweep.recommended_depth, count(sweep.seeds, "seed"));
    let mut winners: Vec<(usize, f64)> =
        sweep.depths.iter().filter_map(|own| Some((own.depth, own.win_share?))).collect();
    winners.retain(|own| own.0 == depth || own.1 >= 0.05);
    winners.sort_by(|a, b| b.1.total_cmp(&a.1));
    let shares = list(
        winners.iter().map(|(depth, share)| format!("depth {depth} wins {:.0}%", 100.0 * share)),
        "and",
    );
    match sweep.inconclusive {
        Some(Doubt::NotTrained) => {
            format!("Inconclusive: even the best depth, {depth}, learnt nothing that carries over.")
        }
        _ if sweep.depths.len() == 1 => format!("Only depth {depth} was tried, with {seeds}."),
        None => format!(
            "Recommended depth: {depth}. When the {seeds} are resampled, {shares} of the time."
        ),
        Some(Doubt::Unstable) => format!(
            "Inconclusive: depth {depth} is the best guess, but when the {seeds} are resampled, {shares} of the time."
        ),
        Some(Doubt::FewSeeds) => format!(
            "Inconclusive: depth {depth} is the best guess from {seeds}, but a verdict needs {}.",
            settings.verdict_seeds
        ),
    }
}

/// The first finding of each kind in full, and where else that kind was found.
fn faults(model: &Analysis, is_sweep: bool) -> Vec<String> {
    if model.findings.is_empty() {
        let checked = match (
            model.test.is_some() && !model.predicted_by_probe,
            model.predicted_counts.is_empty(),
        ) {
            (true, _) => {
                "no layer has collapsed or died, no classes are entangled, and training worked"
            }
            (false, false) => "no layer has collapsed or died, and no classes look entangled",
            (false, true) => "no layer has collapsed or died",
        };
        return vec![format!(
            "No fault found{}: {checked}.",
            if is_sweep { " in most seeds of any depth" } else { "" }
        )];
    }
    let mut findings: Vec<&Finding> = model.findings.iter().collect();
    findings
        .sort_by_cached_key(|own| model.findings.iter().position(|first| first.kind == own.kind));
    let place = |own: &&Finding| {
        let classes = Some(own.classes.join(" / ").replace(char::is_control, " "))
            .filter(|names| !names.is_empty());
        let parts =
            [classes.or(own.layer.clone()), own.depth.map(|depth| format!("depth {depth}"))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" at ")
    };
    let paragraph = |kind: &[&Finding]| {
        let (first, rest) = (&kind[0].message, &kind[1..]);
        let others = short_list(rest.iter().map(place));
        if rest.is_empty() { first.clone() } else { format!("{first} Likewise {others}.") }
    };
    findings.chunk_by(|a, b| a.kind == b.kind).map(paragraph).collect()
}

/// Sets what simpler predictors reach beside the model's `own` score.
fn against(own: f64, baselines: [Option<f64>; 3]) -> String {
    let names = [
        "topology alone (label propagation)",
        "a linear probe of untrained weights",
        "a linear probe of the input features",
    ];
    let known: Vec<(&str, f64)> =
        names.into_iter().zip(baselines).filter_map(|(name, score)| Some((name, score?))).collect();
    let mut text = String::new();
    if !known.is_empty() {
        text += &format!(
            " For comparison, {}.",
            list(
                known.iter().map(|(name, score)| format!("{name} reaches {}", percent(*score))),
                "and"
            )
        );
    }
    if let Some((name, _)) = known.iter().find(|baseline| baseline.1 >= own) {
        text += &format!(" So the model does no better than {name}.");
    }
    text
}

fn performance(model: &Analysis) -> Option<String> {
    let (test, metric) = (model.test.as_ref()?, model.metric());
    let untrained = model.last_layer().untrained.and_then(|control| control.probe);
    let baselines =
        [model.topology_alone, untrained, model.input.as_ref().and_then(|input| input.probe)];
    Some(format!(
        "{} reaches {} on {} {} (macro-F1 {}).{}{}",
        if model.predicted_by_probe { "A linear probe of the last layer" } else { "The model" },
        model.describe(&Performance::new(test, model.rare_labels)),
        test.rows,
        model.test_noun(),
        decimal(test.macro_f1),
        against(metric.of(test)?, baselines.map(|baseline| metric.of_baseline(baseline))),
        if model.held_out {
            ""
        } else {
            " These figures are not held out, so they may flatter the model."
        }
    ))
}

fn sweep_performance(sweep: &Depths) -> Option<String> {
    let (best, metric) = (sweep.recommended(), sweep.metric);
    let mean = |estimate: Option<Estimate>| estimate.map(|own| own.mean);
    let input = metric.of_baseline(best.model.input.as_ref().and_then(|input| input.probe));
    Some(format!(
        "Depth {} reaches a mean {} of {} on {}.{}",
        best.depth,
        metric.name(),
        best.score?.describe(percent),
        best.model.test_noun(),
        against(best.score?.mean, [mean(best.topology_alone), mean(best.untrained_probe), input])
    ))
}

fn steps(sweep: &Depths, settings: &Settings) -> Option<String> {
    let steps = sweep.steps.iter().filter_map(|step| {
        let verdict = match step.verdict {
            Verdict::WrongReasons if step.quality_change?.mean > -settings.quality_margin => {
                "more accurate and slightly less clean"
            }
            Verdict::WrongReasons => "possibly right for the wrong reasons",
            Verdict::CleanerButLessAccurate => "cleaner but less accurate",
            Verdict::Gain => "a consistent gain",
            Verdict::Loss => "a consistent loss",
            Verdict::HiddenDegradation => "as accurate but less clean",
            Verdict::Inconclusive => "inconclusive",
        };
        let quality = step.quality_change.map(|change| format!("quality {:+.2}", change.mean));
        let changes = aside([step.score_change.map(|change| points(change.mean)), quality]);
        Some(format!("{} to {} is {verdict}{changes}", step.depths[0], step.depths[1]))
    });
    (!sweep.steps.is_empty()).then(|| format!("Going from depth {}.", list(steps, "and")))
}

fn last_layer(model: &Analysis, sweep: Option<&Depths>) -> String {
    let layer = model.last_layer();
    let (own, control) = (layer.headline(), layer.untrained);
    let figure = |name: &str, value: Option<f64>, untrained: Option<f64>| {
        let before = aside([untrained.map(|value| format!("{} untrained", decimal(value)))]);
        Some(format!("{name} {}{before}", decimal(value?)))
    };
    let figures = [
        Some(format!("{} of {} neurons are live", layer.live_neurons, layer.neurons.len())),
        figure(
            "mean |ρ| is",
            own.mean_abs_spearman,
            control.and_then(|control| control.mean_abs_spearman),
        ),
        figure(
            "effective rank",
            own.effective_rank,
            control.and_then(|control| control.effective_rank),
        ),
        figure("semantic quality", own.quality, control.and_then(|control| control.quality)),
    ];
    let which = sweep.map_or(String::new(), |sweep| {
        format!(" of depth {}, seed {}", sweep.recommended_depth, sweep.recommended().seed)
    });
    format!("In {}{which}, {}.", layer.name, list(figures.into_iter().flatten(), "and"))
}

fn columns(neurons: impl ExactSizeIterator<Item = usize>) -> String {
    let noun = if neurons.len() == 1 { "neuron" } else { "neurons" };
    format!("{noun} {}", short_list(neurons.map(|column| column.to_string())))
}

fn confusion(model: &Analysis, settings: &Settings) -> Option<String> {
    let layer = model.last_layer();
    let mut pairs: Vec<_> =
        model.confused_pairs.iter().filter_map(|&pair| layer.pair(pair)).collect();
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.mistakes));
    let pairs = pairs.into_iter().map(|pair| {
        let shared = match pair.shared.is_empty() {
            true => "no shared neuron".to_owned(),
            false => {
                format!("sharing {}", columns(pair.shared.iter().map(|suspect| suspect.neuron)))
            }
        };
        model.name_pair(pair.classes)
            + &aside([pair.mistakes.map(|mistakes| count(mistakes, "mistake")), Some(shared)])
    });
    let pairs: Vec<String> = pairs.collect();
    let mut text = format!("Most confused: {}.", pairs.join("; "));
    let test = layer.overlap_test.as_ref()?;
    if let Some((overlap, p_value)) =
        test.counts.and_then(|counts| Some((counts.correlation, counts.p_value?)))
    {
        let claim = if p_value <= settings.alpha {
            "Shared neurons go with mistakes"
        } else {
            "Whether shared neurons go with mistakes is inconclusive"
        };
        let figures = aside([
            Some(format!("R = {}, p = {:.4}", decimal(overlap), p_value.max(1e-4))),
            layer.mean_jaccard.map(|mean| format!("mean overlap {}", decimal(mean))),
        ]);
        text += &format!(" {claim}{figures}.");
        if let Some(edges) = test.topology.map(|topology| topology.correlation) {
            let rival = if edges >= overlap {
                "predict them at least as well"
            } else {
                "predict them less well"
            };
            text += &format!(" The edges between classes {rival} (R = {}).", decimal(edges));
        }
    }
    (!pairs.is_empty()).then_some(text)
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
        "Silencing {} of {} {}: mistakes between {} went from {was} to {now}{}.",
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
    format!(
        "Retraining with the overlap penalty (λ = {}, {}) {}: {}.",
        penalty.strength,
        count(penalty.seeds, "seed"),
        outcome(penalty.outcome),
        list(changes.into_iter().flatten(), "and")
    )
}

fn width_sweep(widths: &[Width], settings: &Settings) -> String {
    let each = widths.iter().filter_map(|own| {
        let quality = aside([own.subset_quality.map(|quality| decimal(quality.mean))]);
        Some(format!("{} at {}{quality}", percent(own.accuracy?.mean), own.width))
    });
    format!(
        "Accuracy by width (and quality of {} random neurons): {}.",
        settings.subset_neurons,
        list(each, "and")
    )
}

fn snapshots(history: &History) -> String {
    match history.grokking {
        Some(late) => format!(
            "Grokking: training accuracy saturated at epoch {}, yet validation accuracy changed by {} \
             after that, mostly by epoch {}.",
            late.fitted_epoch,
            points(late.rise),
            late.generalised_epoch
        ),
        None => format!("No sign of grokking in {}.", count(history.snapshots.len(), "snapshot")),
    }
}
