//! Conclusions go as far as the evidence, and no further.

use glassgraph_analysis::*;
use glassgraph_data::{Features, Part};

use crate::case::*;

/// Two depths and five seeds, all with the same model.
fn sweep(case: &Case) -> Inspection {
    let (analysis, mut sweep) = (case.analyse(), DepthSweep::default());
    (0..10).for_each(|at| sweep.add(1 + at / 5, at as u64 % 5, analysis.clone()).unwrap());
    let depths = sweep.summary(&case.settings).unwrap();
    Inspection::of_sweep(depths, Experiments::default(), &case.settings)
}

fn words(case: &Case) -> String {
    case.inspection().diagnosis.join("\n")
}

fn noise(rows: usize, seed: u64) -> (Vec<f32>, usize) {
    trained_layer(&vec![9; rows], 4, seed)
}

#[test]
fn test_labels_steer_no_decision() {
    let decisions = |case: &Case| {
        let Inspection { model, sweep, .. } = sweep(case);
        let sweep = sweep.unwrap();
        (model.rare_labels, model.confused_pairs, sweep.metric, sweep.inconclusive)
    };
    let mut flipped = Case::rare();
    let rows = flipped.labels.iter_mut().flatten().zip(flipped.parts.iter().flatten());
    rows.filter(|row| *row.1 == Part::Test).for_each(|row| *row.0 = 1 - *row.0);
    for case in [Case::rare(), Case::rare().thinned(Part::Test, 0), flipped] {
        assert_eq!(decisions(&case), (true, vec![], Metric::AveragePrecision, None));
    }
    assert_says(&words(&Case::rare().thinned(Part::Test, 0)), "average precision is undefined");
}

#[test]
fn a_split_without_positives_is_inconclusive() {
    for (part, kept, doubt, why) in [
        (Part::Validation, 0, Doubt::FewValidationRows, "validation nodes all have one class"),
        (Part::Validation, 3, Doubt::FewValidationRows, "rests on 3 validation nodes"),
        (Part::Train, 0, Doubt::OneTrainingClass, "training nodes all have one class"),
    ] {
        let inspection = sweep(&Case::rare().thinned(part, kept));
        assert_says(&inspection.diagnosis[0], why);
        let sweep = inspection.sweep.unwrap();
        assert_eq!((sweep.inconclusive, sweep.metric), (Some(doubt), Metric::AveragePrecision));
    }
}

#[test]
fn a_fall_in_the_probe_is_a_collapse_only_beyond_its_noise() {
    let findings = |rows: u32| {
        let labels = cycle(rows, 2);
        // The second layer has every fifth row wrong.
        let blurred: Vec<u32> = (0..rows).map(|row| (row + u32::from(row % 5 == 0)) % 2).collect();
        let narrow = |classes| layer(classes, 16, |class, neuron| f32::from(neuron % 2 == class));
        let parts = (0..rows).map(|row| if row < rows / 2 { Part::Train } else { Part::Test });
        let case = Case::perfect(&labels, vec![narrow(&labels), narrow(&blurred)]);
        Case { parts: Some(parts.collect()), ..case }.findings()
    };
    assert_eq!((findings(100), findings(4000)), (vec![], vec![(Kind::Collapse, Some(2))]));
}

#[test]
fn a_model_that_flags_nobody_is_named_however_few_test_rows_it_misses() {
    let scores = (0..2000).map(|row| if row % 50 == 0 { -1.0 } else { -5.0 });
    let case = Case { predictions: logits(scores), ..Case::rare() };
    assert_eq!(case.findings(), [(Kind::NeverPredicted, None)]);
    assert_says(&words(&case), "40 labelled nodes. Weight the loss, or lower the threshold");
}

#[test]
fn small_classes_are_not_declared_free_of_entanglement() {
    assert_says(&words(&Case::rare()), "no classes are entangled");
    let text = words(&Case::rare().thinned(Part::Test, 1));
    assert_says(&text, "Too small to judge for entanglement");
    assert!(!text.contains("no classes are entangled"), "{text}");
}

#[test]
fn without_labels_two_classes_are_no_collapse_but_one_direction_is() {
    let (labels, mut random) = (cycle(800, 2), fastrand::Rng::with_seed(0));
    let mut narrow = layer(&labels, 16, |class, neuron| f32::from(neuron % 2 == class));
    let mut line = (vec![1.0; 800 * 16], 16);
    for row in narrow.0.chunks_mut(16).chain(line.0.chunks_mut(16)) {
        let size = 1.0 + random.f32();
        row.iter_mut().for_each(|value| *value *= size);
    }
    for predictions in [None, logits((0..800).map(|_| -2.0))] {
        let mut case = Case { layers: vec![narrow.clone()], predictions, ..Case::default() };
        assert_eq!(case.findings(), []);
        let text = words(&case);
        assert_says(&text, "layer_1 span few directions");
        assert_eq!(text.contains("it may be untrained"), case.predictions.is_some());
        assert!(!text.contains("has collapsed"), "{text}");
        case.layers.insert(0, line.clone());
        assert_eq!(case.findings(), [(Kind::Collapse, Some(1))]);
    }
}

#[test]
fn missing_features_lead_and_one_layer_is_never_too_many() {
    let failed = Case {
        layers: vec![(vec![0.0; 800 * 16], 16)],
        predictions: predicting(&[0; 800]),
        ..Case::healthy()
    };
    let text = words(&failed);
    assert_says(&text, "the labels. For comparison, topology alone");
    assert!(!text.contains("fewer layers") && !text.contains("the depth"), "{text}");
    let text = sweep(&Case { degrees_only: true, ..failed }).diagnosis;
    assert_says(&text[0], "`--features` with a column of names");
    assert!(!text.concat().contains("learning rate"), "{text:?}");
    assert!(!words(&Case { degrees_only: true, ..Case::healthy() }).contains("no features"));
}

#[test]
fn features_that_beat_the_graph_lead_and_are_probed_for_every_seed() {
    let (values, width) = trained_layer(&cycle(800, 4), 4, 0);
    let case = Case {
        layers: vec![noise(800, 1)],
        predictions: predicting(&random_classes(800, 4, 0)),
        edges: Some((1..800).map(|node| [node - 1, node]).collect()),
        features: Some(Features::Dense { width, values }),
        ..Case::healthy()
    };
    let text = case.inspection().diagnosis;
    assert_says(&text[0], "The graph hurts");
    assert_says(&text.concat(), "no better than a linear probe of the input features");

    let (mut sweep, mut sum) = (DepthSweep::default(), 0.0);
    for seed in 0..3 {
        let (values, width) = noise(800, 2);
        let parts = Some(stratified_split(&cycle(800, 4), seed));
        let case =
            Case { parts, features: Some(Features::Dense { width, values }), ..case.clone() };
        sum += case.analyse().input.unwrap().probe.unwrap().accuracy;
        let light = case.inspect(|inspector, model| inspector.analyse(model, Detail::Light));
        sweep.add(1, seed, light.unwrap()).unwrap();
    }
    let depths = sweep.summary(&case.settings).unwrap();
    assert_near(depths.depths[0].input_probe.unwrap().mean, sum / 3.0, 1e-12);
}

#[test]
fn rare_labels_are_never_put_as_accuracy() {
    let mut case = Case::rare();
    let parts = case.parts.clone().unwrap();
    let recalled = |row: usize| row.is_multiple_of(50) && parts[row] == Part::Train;
    case.predictions = logits((0..2000).map(|row| if recalled(row) { 2.0 } else { -2.0 }));
    let (analysis, settings) = (case.analyse(), &case.settings);
    let (mut widths, mut history) = (WidthSweep::default(), History::default());
    widths.add(16, 0, &analysis).unwrap();
    history.add(0, None, &analysis, settings).unwrap();
    assert_near(history.snapshots[0].validation_score, 0.02, 1e-12);
    let experiments = Experiments { widths: Some(widths.summary(settings)), ..Default::default() };
    let text = Inspection::of_model(analysis, experiments, settings).diagnosis.concat();
    assert_says(&text, "memorised: it reaches 100.0% average precision");
    assert_says(&text, "(2.0% average precision, against 2.0%");
    assert!(!text.contains("ccuracy"), "{text}");
}

#[test]
fn confused_pairs_are_counted_where_they_were_chosen() {
    let mut case = Case::healthy();
    let rows = case.labels.iter_mut().flatten().zip(case.parts.iter().flatten());
    rows.filter(|row| *row == (&mut 1, &Part::Validation)).take(3).for_each(|row| *row.0 = 0);
    assert_says(&words(&case), "Most confused in validation: “0” and “1” (3 mistakes");
}
