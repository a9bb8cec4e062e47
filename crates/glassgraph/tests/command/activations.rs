use glassgraph::data::arrays::Arrays;
use glassgraph::{InspectJob, Silent, Subject, inspect_arrays};
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::Value;

use crate::inspect::kinds;
use crate::sandbox::Sandbox;

const ROWS: usize = 300;
type Array = (&'static str, Vec<usize>, Vec<f32>);

fn array(name: &'static str, shape: &[usize], value: impl FnMut(usize) -> f32) -> Array {
    (name, shape.into(), (0..shape.iter().product()).map(value).collect())
}

/// A signed layer of twelve neurons, each of which leans to one of `classes` classes. A row's class
/// is `class(row)`.
fn layer(name: &'static str, rows: usize, classes: usize, class: impl Fn(usize) -> usize) -> Array {
    let mut rng = fastrand::Rng::with_seed(name.len() as u64 + rows as u64);
    array(name, &[rows, 12], |at| {
        2.0 * rng.f32() - 1.5 + f32::from(at % classes == class(at / 12)) * 2.0
    })
}

fn classifier() -> Vec<Array> {
    vec![
        layer("layer_10", ROWS, 3, |row| row % 3),
        layer("layer_2", ROWS, 3, |row| row % 3),
        array("logits", &[ROWS, 3], |at| f32::from(at % 3 == at / 3 % 3)),
        array("labels", &[ROWS], |row| if row < 30 { -1.0 } else { (row % 3) as f32 }),
    ]
}

fn sandbox(arrays: &[Array]) -> Sandbox {
    let bytes: Vec<Vec<u8>> = arrays
        .iter()
        .map(|array| array.2.iter().flat_map(|value| value.to_le_bytes()).collect())
        .collect();
    let views = arrays.iter().zip(&bytes).map(|(array, bytes)| {
        (array.0, TensorView::new(Dtype::F32, array.1.clone(), bytes).unwrap())
    });
    let sandbox = Sandbox::new();
    sandbox.write("layers.safetensors", safetensors::serialize(views, None).unwrap());
    sandbox
}

const INSPECT: &str = "inspect --activations layers.safetensors -o out";

fn inspect(arrays: &[Array], options: &str) -> Value {
    let sandbox = sandbox(arrays);
    sandbox.run(&format!("{INSPECT} {options}"));
    sandbox.json("out/fsam.json")
}

#[test]
fn signed_layers_are_analysed_in_order_and_what_needs_the_model_is_marked() {
    let fsam = inspect(&classifier(), "");
    assert_eq!([&fsam["layers"][0]["name"], &fsam["layers"][1]["name"]], ["layer_2", "layer_10"]);
    assert_eq!((&fsam["held_out"], &fsam["test"]["rows"]), (&false.into(), &270.into()));
    assert_eq!(kinds(&fsam), [""; 0]);
    for what in ["ablation", "untrained controls", "a recommended depth", "held-out figures"] {
        assert!(
            fsam["unavailable"].as_array().unwrap().iter().any(|gap| gap["what"] == what),
            "{what}"
        );
    }

    let mut arrays = classifier();
    arrays.push(array("test_mask", &[ROWS], |row| f32::from(row >= 200)));
    arrays.push(array("edge_index", &[2, ROWS], |at| ((at + 3 * (at / ROWS)) % ROWS) as f32));
    let fsam = inspect(&arrays, "--layers 2");
    assert_eq!((&fsam["held_out"], &fsam["test"]["rows"]), (&true.into(), &100.into()));
    assert_eq!(fsam["layers"].as_array().unwrap().len(), 1);
    assert!(fsam["topology_alone"].is_object());
}

#[test]
fn the_library_gives_the_report_without_writing_it() {
    let sandbox = sandbox(&classifier());
    sandbox.run(INSPECT);
    let job = InspectJob {
        subject: Subject::Activations(sandbox.path("layers.safetensors")),
        report: false,
        ..InspectJob::sweep("", sandbox.path("bare"))
    };
    let run = glassgraph::inspect(&job, &Silent).unwrap();
    assert!(run.report() == sandbox.text("out/report.html"));
    assert!(!sandbox.path("bare/report.html").exists());
}

#[test]
fn a_graph_classifier_with_one_logit_is_pooled() {
    let arrays = [
        layer("layer_1", ROWS, 2, |node| node / 5 % 2),
        layer("layer_2", 60, 2, |graph| graph % 2),
        array("batch", &[ROWS], |node| (node / 5) as f32),
        array("logits", &[60], |graph| if graph % 2 == 1 || graph < 12 { 2.0 } else { -2.0 }),
        array("labels", &[60, 1], |graph| (graph % 2) as f32),
    ];
    let fsam = inspect(&arrays, "");
    assert_eq!((&fsam["level"], &fsam["rows"]), (&"graph".into(), &60.into()));
    assert_eq!(fsam["test"]["accuracy"], 0.9);
}

#[test]
fn arrays_that_do_not_fit_are_named() {
    let mask = |name| array(name, &[ROWS], |_| 1.0);
    let labels = |values: [f32; 3]| array("labels", &[ROWS], |row| values[row % 3]);
    for (changes, words) in [
        (vec![array("labels", &[299], |_| 0.0)], "`labels` has 299 rows, but `layer_2` has 300"),
        (vec![array("layer_10", &[30, 4], |_| 0.0)], "`layer_10` has 30 rows"),
        (vec![array("layer_10", &[ROWS, 4], |_| f32::NAN)], "layer_10"),
        (vec![array("labels", &[ROWS, 3], |_| 0.0)], "`labels` has shape [300, 3]"),
        (vec![array("labels", &[ROWS], |_| 0.5)], "labels"),
        (vec![array("edge_index", &[2, 1], |_| 300.0)], "edge_index"),
        (vec![array("val_mask", &[ROWS], |_| 2.0)], "should be 300 booleans"),
        (vec![array("val_mask", &[299], |row| (row % 2) as f32)], "`val_mask` has 299 values"),
        (vec![array("val_mask", &[1], |_| 300.0)], "row numbers below 300"),
        (vec![labels([1.0, 2.0, 3.0])], "`labels` holds 1, 2, 3, and `logits` has 3 classes"),
        (vec![labels([-1.0, 0.0, 1.0])], "`labels` holds -1, 0, 1, and `logits` has 3 classes"),
        (vec![labels([-1.0, 1.0, 1.0])], "`labels` holds -1, 1"),
        (vec![array("predictions", &[ROWS], |_| 3.0)], "`predictions` holds 3, but `logits` has 3"),
        (vec![mask("train_mask"), mask("test_mask")], "in both `train_mask` and `test_mask`"),
    ] {
        let mut arrays = classifier();
        arrays.retain(|array| changes.iter().all(|change| change.0 != array.0));
        arrays.extend(changes);
        sandbox(&arrays).fail(INSPECT, 2, words);
    }
    sandbox(&[array("conv1", &[ROWS, 4], |_| 0.0)]).fail(INSPECT, 2, "it has: conv1");
    sandbox(&classifier()).fail(&format!("{INSPECT} --layers 3"), 2, "no layer 3");
}

#[test]
fn a_mask_may_list_its_rows_and_unlabelled_rows_are_counted() {
    let with = |mask| [classifier(), vec![mask]].concat();
    let listed = with(array("test_mask", &[100], |at| (299 - at) as f32));
    let marked = with(array("test_mask", &[ROWS], |row| f32::from(row >= 200)));
    assert_eq!(inspect(&listed, ""), inspect(&marked, ""));
    assert!(sandbox(&listed).run(INSPECT).contains("300 nodes (30 with no label)"));
}

#[test]
fn thresholded_predictions_keep_the_ranking_of_their_logits() {
    let rare = |row: usize| f32::from(row.is_multiple_of(20));
    let arrays = [
        layer("layer_1", ROWS, 2, |row| rare(row) as usize),
        array("logits", &[ROWS], |row| rare(row) - 3.0),
        array("predictions", &[ROWS], |row| f32::from(row % 10 == 0)),
        array("labels", &[ROWS], rare),
    ];
    let fsam = inspect(&arrays, "");
    assert_eq!(fsam["predicted_counts"][1], 30);
    assert_eq!(fsam["test"]["average_precision"], 1.0);
}

#[test]
fn arrays_in_memory_give_what_their_file_does() {
    let mut arrays = classifier();
    arrays.push(layer("features", ROWS, 3, |row| row % 3));
    let mut held = Arrays::default();
    for (name, shape, values) in &arrays {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_be_bytes()).collect();
        assert!(held.insert(name, ">f8", shape.clone(), bytes.clone()).is_err());
        held.insert(name, ">f4", shape.clone(), bytes).unwrap();
    }
    let found = inspect_arrays(held, Default::default(), &Default::default(), &Silent).unwrap();
    let sandbox = sandbox(&arrays);
    sandbox.run(INSPECT);
    assert!(found.inspection.model.input.as_ref().unwrap().probe.is_some());
    assert!(found.page("layers.safetensors") == sandbox.text("out/report.html"));
}
