//! Each planted fault is named, and its healthy look-alike is not.

use glassgraph_analysis::*;
use glassgraph_data::Part;

use crate::case::*;

fn kill(case: &mut Case, layer: usize, survivors: usize) {
    case.layers[layer].0.chunks_mut(16).for_each(|row| row[survivors..].fill(0.0));
}

#[test]
fn healthy_models_are_left_alone_whatever_their_sign_or_classes() {
    for classes in [2, 3, 8] {
        let labels = cycle(800, classes);
        let mut random = fastrand::Rng::with_seed(0);
        let signed = layer(&labels, 16, |class, neuron| {
            2.0 * f32::from(neuron % classes == class) - 1.0 + 0.2 * random.f32()
        });
        let case = Case::perfect(&labels, vec![trained_layer(&labels, classes, 0), signed]);
        assert_eq!(
            (case.findings(), case.bare().findings()),
            (vec![], vec![]),
            "{classes} classes"
        );
        assert!(case.inspection().diagnosis[0].starts_with("No fault found"));
    }
}

#[test]
fn dead_neurons_are_named_but_a_working_first_layer_may_lose_more() {
    let mut case = Case::healthy();
    kill(&mut case, 1, 8);
    assert_eq!(case.findings(), [(Kind::DeadNeurons, Some(2))]);
    case = Case::healthy();
    kill(&mut case, 0, 5);
    assert_eq!(case.findings(), []);
    let mut harmed = Case { predictions: predicting(&[0; 800]), ..case.clone() };
    assert_eq!(harmed.findings(), [(Kind::DeadNeurons, Some(1)), (Kind::NotTrained, None)]);
    kill(&mut harmed, 1, 0);
    let all =
        [(Kind::DeadNeurons, Some(1)), (Kind::DeadNeurons, Some(2)), (Kind::NotTrained, None)];
    assert_eq!(harmed.bare().findings(), all);
    kill(&mut case, 0, 4);
    assert_eq!(case.bare().findings(), [(Kind::DeadNeurons, Some(1))]);
}

#[test]
fn collapse_is_named_at_its_layer() {
    let (mut case, mut random) = (Case::healthy(), fastrand::Rng::with_seed(0));
    let one_direction = (0..800).flat_map(|_| {
        let size = random.f32();
        (1..=16).map(move |neuron| size * neuron as f32)
    });
    case.layers.push((one_direction.collect(), 16));
    case.predictions = predicting(&random_classes(800, 4, 1));
    for case in [&case, &case.bare()] {
        assert_eq!(case.findings(), [(Kind::Collapse, Some(3)), (Kind::NotTrained, None)]);
    }
    case.layers[2].0.fill(0.7);
    assert_eq!(case.bare().findings(), [(Kind::Collapse, Some(3))]);
}

#[test]
fn twin_classes_are_entangled_from_the_layer_that_merges_them() {
    let (labels, mut random) = (cycle(2000, 5), fastrand::Rng::with_seed(0));
    let merged: Vec<u32> = labels.iter().map(|&class| class.min(3)).collect();
    let guesses: Vec<u32> =
        merged.iter().map(|&class| class + u32::from(class == 3 && random.bool())).collect();
    let layers = vec![
        trained_layer(&labels, 5, 1),
        trained_layer(&merged, 4, 2),
        trained_layer(&merged, 4, 3),
    ];
    let case = Case { predictions: predicting(&guesses), ..Case::perfect(&labels, layers) };
    for case in [case.bare(), case] {
        assert_eq!(case.findings(), [(Kind::Entangled, Some(2))]);
        assert_eq!(case.analyse().findings[0].classes, ["3", "4"]);
    }
}

#[test]
fn memorised_labels_and_untrained_weights_are_not_trained() {
    let mut case = Case::healthy();
    let noise = random_classes(800, 4, 0);
    for (row, part) in case.parts.clone().unwrap().into_iter().enumerate() {
        if part != Part::Train {
            case.labels.as_mut().unwrap()[row] = noise[row];
        }
    }
    assert_eq!(case.findings(), [(Kind::NotTrained, None)]);
    assert!(case.analyse().findings[0].message.contains("only memorised: it reaches 100.0%"));

    let mut random = fastrand::Rng::with_seed(1);
    let layers = vec![layer(&noise, 16, |_, _| (random.f32() - 0.5).max(0.0))];
    let untrained = Case { layers, predictions: predicting(&noise), ..Case::healthy() };
    assert!(untrained.analyse().findings[0].message.contains("did not learn"));
    assert_eq!(untrained.bare().findings(), [(Kind::NotTrained, None)]);

    let leak = Case { predictions: Case::healthy().predictions, ..untrained };
    assert_eq!(leak.findings(), [(Kind::WrongReasons, Some(1))]);
}

#[test]
fn baselines_stand_beside_the_claims() {
    let case = Case::healthy();
    let control =
        Case { layers: vec![trained_layer(&[9; 800], 4, 0); 2], ..case.clone() }.analyse();
    let untrained = Some(&control);
    let analysis = case
        .inspect(|inspector, model| inspector.analyse(Model { untrained, ..model }, Detail::Full))
        .unwrap();
    assert_eq!(analysis.layers[1].untrained, Some(control.layers[1].headline()));
    let text =
        Inspection::of_model(analysis, Experiments::default(), &case.settings).diagnosis.concat();
    for claim in [
        "a linear probe of untrained weights reaches 2",
        "no better than topology alone",
        "(0.00 untrained)",
    ] {
        assert!(text.contains(claim), "{text}");
    }
}
