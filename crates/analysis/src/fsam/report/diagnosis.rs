//! The conclusions in plain words.

use super::{experiments, faults};
use crate::fsam::standing::Standing;
use crate::fsam::words::{aside, count, decimal, list, percent, points, short_list};
use crate::{Analysis, Depths, Doubt, Inspection, Settings, Verdict};

/// Each paragraph, after its topic.
pub(super) fn write(inspection: &Inspection) -> Vec<(&'static str, String)> {
    let Inspection { model, sweep, experiments, settings, .. } = inspection;
    let standing = sweep.as_ref().map_or_else(|| model.standing(), Depths::standing);
    let mut text = Vec::new();
    let mut add = |topic, paragraph: Option<String>| text.extend(Some(topic).zip(paragraph));
    add("Data", standing.as_ref().and_then(|standing| input_fault(model, standing)));
    add("Depth", sweep.as_ref().map(|sweep| recommendation(sweep, settings)));
    faults::write(inspection).into_iter().for_each(|own| add("Faults", Some(own)));
    add("Performance", performance(model, sweep.as_ref(), standing.as_ref()));
    add("Adding layers", sweep.as_ref().and_then(|sweep| steps(sweep, settings)));
    add("Last layer", Some(last_layer(model, sweep.as_ref())));
    add("Confusion", confusion(model, settings));
    let experiments = experiments::write(model, experiments, settings);
    experiments.into_iter().for_each(|own| add("Experiments", Some(own)));

    let (rows, noun) = (model.rows, model.row_noun());
    if let Some(sample) =
        model.sampled_rows.or(model.whole_model.as_ref().and_then(|whole| whole.sampled_rows))
    {
        let which = if model.sampled_rows.is_some() { "neurons" } else { "layers" };
        add(
            "Limits",
            Some(format!(
                "Correlations between {which} come from a sample of {sample} of the {rows} {noun}; links to classes are exact."
            )),
        );
    }
    if !inspection.unavailable.is_empty() {
        let gaps =
            inspection.unavailable.iter().map(|gap| format!("{} (needs {})", gap.what, gap.needs));
        add("Limits", Some(format!("Unavailable: {}.", gaps.collect::<Vec<_>>().join("; "))));
    }
    text
}

/// A cause that lies in the data, and that no depth or learning rate will mend.
fn input_fault(model: &Analysis, standing: &Standing) -> Option<String> {
    let (metric, own) = (model.metric().name(), percent(standing.own));
    if standing.lacks_features() {
        return Some(format!(
            "The nodes have no features, so the model sees only their degrees, and these do not \
             tell the classes apart: it reaches {own} {metric} where topology alone reaches {}. Add \
             node features; `--features` with a column of names gives each node its own.",
            percent(standing.topology?)
        ));
    }
    let input = standing.input.filter(|_| standing.graph_hurts())?;
    Some(format!(
        "The graph hurts here: a linear model of the features alone reaches {} {metric}, against \
         {own} with the graph. Use the features without it, or layers that keep a node's own \
         features apart from its neighbours', as GraphSAGE does.",
        percent(input)
    ))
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
    let validation = sweep.recommended().model.validation.as_ref();
    let rare = validation.map_or(0, |scores| scores.minority_rows());
    match sweep.inconclusive {
        Some(Doubt::OneTrainingClass) => {
            "Inconclusive: the training nodes all have one class, so no depth could learn another."
                .into()
        }
        Some(Doubt::FewValidationRows) if rare == 0 => format!(
            "Inconclusive: the validation nodes all have one class, so they cannot choose a depth; \
             {depth} is only a fallback. Put some of each class among them."
        ),
        Some(Doubt::FewValidationRows) => format!(
            "Inconclusive: depth {depth} is the best guess, but it rests on {} outside the \
             commonest class, and a verdict needs {}.",
            count(rare, "validation node"),
            settings.verdict_rows
        ),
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

fn performance(
    model: &Analysis,
    sweep: Option<&Depths>,
    standing: Option<&Standing>,
) -> Option<String> {
    let (test, metric, rows) = (model.test.as_ref()?, model.metric(), model.test_noun());
    if metric.of(test).is_none() {
        return Some(format!(
            "The test {} all have one class, so {} is undefined on them.",
            model.row_noun(),
            metric.name()
        ));
    }
    let mut text = match sweep.map(Depths::recommended) {
        Some(best) => format!(
            "Depth {} reaches a mean {} of {} on {rows}.",
            best.depth,
            metric.name(),
            best.score?.describe(percent)
        ),
        None => format!(
            "{} reaches {} on {} {rows} (macro-F1 {}).",
            if model.predicted_by_probe { "A linear probe of the last layer" } else { "The model" },
            model.describe_scores(test),
            test.rows,
            decimal(test.macro_f1)
        ),
    };
    text.extend(standing.and_then(Standing::comparison));
    if let Some(rival) = standing.and_then(Standing::beaten_by) {
        text += &format!(" So the model does no better than {rival}.");
    }
    if !model.held_out {
        text += " These figures are not held out, so they may flatter the model.";
    }
    Some(text)
}

/// Each step that shows something, beside its controls, and one sentence for the rest.
fn steps(sweep: &Depths, settings: &Settings) -> Option<String> {
    let metric = sweep.metric.name();
    let telling = sweep.steps.iter().filter_map(|step| {
        let (score, quality) = (step.score_change?.mean, step.quality_change?.mean);
        let verdict = match step.verdict {
            Verdict::WrongReasons if quality > -settings.quality_margin => {
                "better but slightly less clean"
            }
            Verdict::WrongReasons => "possibly right for the wrong reasons",
            Verdict::CleanerButLessAccurate => "cleaner but worse",
            Verdict::Gain => "a consistent gain",
            Verdict::Loss => "a consistent loss",
            Verdict::HiddenDegradation => "as good but less clean",
            Verdict::Inconclusive => return None,
        };
        let untrained =
            step.untrained_change.map(|own| format!(", {} untrained", points(own.mean)));
        let ([from, to], untrained) = (step.depths, untrained.unwrap_or_default());
        Some(format!(
            "{from} to {to} is {verdict} ({metric} {}{untrained}; quality {quality:+.2})",
            points(score)
        ))
    });
    let telling: Vec<String> = telling.collect();
    if telling.is_empty() {
        return sweep
            .steps
            .first()
            .map(|_| "Each step from one depth to the next is inconclusive.".into());
    }
    let rest =
        if telling.len() < sweep.steps.len() { " Other steps are inconclusive." } else { "" };
    let topology = sweep.recommended().topology_alone.map_or(String::new(), |own| {
        format!(", while topology alone stays at {}", percent(own.mean))
    });
    Some(format!("Going from depth {}{topology}.{rest}", list(telling, "and")))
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

pub(super) fn columns(neurons: impl ExactSizeIterator<Item = usize>) -> String {
    let noun = if neurons.len() == 1 { "neuron" } else { "neurons" };
    format!("{noun} {}", short_list(neurons.map(|column| column.to_string())))
}

fn confusion(model: &Analysis, settings: &Settings) -> Option<String> {
    let (layer, validation) = (model.last_layer(), model.validation.as_ref()?);
    let pairs = model.confused_pairs.iter().filter_map(|&pair| layer.pair(pair)).map(|pair| {
        let shared = match pair.shared.is_empty() {
            true => "no shared neuron".to_owned(),
            false => {
                format!("sharing {}", columns(pair.shared.iter().map(|suspect| suspect.neuron)))
            }
        };
        model.name_pair(pair.classes)
            + &aside([Some(count(validation.mistakes(pair.classes), "mistake")), Some(shared)])
    });
    let pairs: Vec<String> = pairs.collect();
    let rows = if model.validation == model.test { "" } else { " in validation" };
    let mut text = format!("Most confused{rows}: {}.", pairs.join("; "));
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
