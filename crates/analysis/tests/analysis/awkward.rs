//! Missing, degenerate and mismatched inputs. `Case::analyse` itself rejects any NaN.

use glassgraph_analysis::*;
use glassgraph_data::{Features, Part};

use crate::case::*;

#[test]
fn neurons_are_excluded_for_the_right_reasons() {
    let row = |at: u16| {
        [f32::from(at), 0.0, 3.0, 1e-9 * f32::from(at), f32::from(at < 9), f32::from(at < 10)]
    };
    let case = Case { layers: vec![((0..2000).flat_map(row).collect(), 6)], ..Case::default() };
    let statuses: Vec<Status> =
        case.analyse().layers[0].neurons.iter().map(|own| own.status).collect();
    assert_eq!(
        statuses,
        [
            Status::Live,
            Status::Dead,
            Status::Constant,
            Status::Constant,
            Status::Rare,
            Status::Live
        ]
    );
}

#[test]
fn a_dead_layer_has_undefined_figures() {
    let layer = Case { layers: vec![(vec![0.0; 800 * 8], 8)], ..Case::healthy() }
        .analyse()
        .layers
        .remove(0);
    let Companions { effective_rank, dirichlet_energy, mad, degree_correlation, .. } =
        layer.companions;
    let figures = [
        layer.mean_abs_spearman,
        layer.selectivity,
        layer.modularity,
        layer.mean_jaccard,
        effective_rank,
        dirichlet_energy,
        mad,
        degree_correlation,
    ];
    assert_eq!((figures, layer.dead_neurons, layer.headline().quality), ([None; 8], 8, Some(0.0)));
}

#[test]
fn a_class_that_is_never_predicted_has_no_links_and_no_quality() {
    let predicted: Vec<u32> = cycle(800, 4).iter().map(|&class| class.min(2)).collect();
    let analysis = Case { predictions: predicting(&predicted), ..Case::healthy() }.analyse();
    let layer = analysis.last_layer();
    assert_eq!((layer.neurons[0].links[3], layer.pair([0, 3]).unwrap().jaccard), (None, None));
    assert_eq!(layer.quality.as_ref().unwrap().classes[3].unwrap().score, 0.0);
    assert_eq!(layer.overlap_test.as_ref().unwrap().omitted, [3]);
    let findings: Vec<_> =
        analysis.findings.iter().map(|own| (own.kind, own.classes.concat())).collect();
    assert_eq!(findings, [(Kind::NeverPredicted, "3".to_owned())]);
}

#[test]
fn one_percent_of_positives_are_judged_by_average_precision() {
    let labels: Vec<u32> = (0..5000).map(|row| u32::from(row % 100 == 0)).collect();
    let logits: Vec<f32> = labels.iter().map(|&class| 60.0 * class as f32 - 30.0).collect();
    let predictions = Predictions::from_logits(Matrix::new("logits", &logits, 1).unwrap()).unwrap();
    assert_eq!(predictions.classes(), labels);
    let case = Case {
        predictions: Some(predictions),
        ..Case::perfect(&labels, vec![trained_layer(&labels, 2, 0)])
    };
    let inspection = case.inspection();
    assert_eq!(
        (inspection.model.metric(), &inspection.model.findings[..]),
        (Metric::AveragePrecision, &[][..])
    );
    assert_eq!(inspection.model.last_layer().overlap_test.as_ref().unwrap().counts, None);
    assert!(inspection.diagnosis[1].contains("100.0% average precision"));
    assert_eq!(
        Case { predictions: predicting(&[0; 5000]), ..case }.findings(),
        [(Kind::NotTrained, None)]
    );
}

#[test]
fn missing_inputs_are_named_and_the_rest_is_still_given() {
    let missing =
        |case: &Case| Vec::from_iter(case.inspection().unavailable.iter().map(|gap| gap.needs));
    let always = ["the model itself", "the model itself", "a sweep over depths"];
    let mut case = Case::healthy();
    case.labels.iter_mut().flatten().skip(400).for_each(|class| *class = UNKNOWN);
    assert_eq!(missing(&case), always);

    case.parts = None;
    let inspection = case.inspection();
    assert_eq!(
        (inspection.model.held_out, inspection.model.test.unwrap().rows, missing(&case)[0]),
        (false, 400, "masks")
    );
    assert!(inspection.diagnosis[1].contains("not held out"));

    case.predictions = None;
    let analysis = case.analyse();
    assert!(analysis.predicted_by_probe && analysis.last_layer().headline().quality > Some(0.7));
    assert_eq!(analysis.test.unwrap().rows, 200);

    case.labels = Some(vec![UNKNOWN; 800]);
    let layer = case.analyse().layers.remove(1);
    assert_eq!((layer.communities.len(), layer.quality, layer.selectivity), (4, None, None));
    assert_eq!(missing(&case)[..2], ["predictions or labels", "labels"]);
}

#[test]
fn rows_outside_the_only_mask_are_held_out() {
    for (given, test_rows) in [(Part::Train, 600), (Part::Validation, 200), (Part::Test, 200)] {
        let parts =
            Some((0..800).map(|row| if row < 200 { given } else { Part::Unused }).collect());
        let analysis = Case { parts, ..Case::healthy() }.analyse();
        assert_eq!((analysis.held_out, analysis.test.as_ref().unwrap().rows), (true, test_rows));
        assert!(analysis.last_layer().companions.probe.unwrap().accuracy > 0.9);
    }
}

#[test]
fn tiny_random_inputs_give_no_panic_and_no_nan() {
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (rows, classes) = (random.usize(1..30), random.u32(1..5));
        let scale = [1.0, 1e-42, 1e37][random.usize(..3)];
        let mut values = |width: usize| {
            Vec::from_iter((0..rows * width).map(|_| scale * f32::from(random.i8(-1..2))))
        };
        let width = 1 + seed as usize % 4;
        let (layers, logits, features) =
            (vec![(values(width), width), (values(3), 3)], values(width), values(2));
        let predictions =
            Predictions::from_logits(Matrix::new("logits", &logits, width).unwrap()).ok();
        let labels = (0..rows)
            .map(|_| if random.bool() { random.u32(..classes) } else { UNKNOWN })
            .collect();
        let parts = (0..rows)
            .map(|_| {
                [Part::Train, Part::Validation, Part::Test, Part::Unused]
                    [random.usize(seed as usize % 4..4)]
            })
            .collect();
        let edges = (0..rows).map(|_| [(); 2].map(|()| random.u32(..rows as u32))).collect();
        let case = Case {
            layers,
            predictions: predictions.filter(|_| random.u8(..4) > 0),
            labels: Some(labels).filter(|_| random.u8(..4) > 0),
            parts: Some(parts).filter(|_| random.bool()),
            edges: Some(edges).filter(|_| random.bool()),
            features: Some(Features::Dense { width: 2, values: features }),
            ..Case::default()
        };
        assert_eq!(case.inspection().graphml().count(), 3);
    }
}

#[test]
fn mismatched_arrays_are_named() {
    type Plant = fn(&mut Case);
    let faults: [(Plant, &str); 9] = [
        (|case| case.layers[1].0.truncate(160), "`layer_2` has 10 rows, but `layer_1` has 800"),
        (|case| case.layers[1].0[17] = f32::INFINITY, "`layer_2` holds inf at row 1, column 1"),
        (
            |case| case.predictions = predicting(&[0; 7]),
            "`predictions` has 7 rows, but `layer_1` has 800",
        ),
        (|case| case.labels = Some(vec![0; 7]), "`labels` has 7 rows, but the layers have 800"),
        (|case| case.labels = Some(vec![90_210; 800]), "`labels` implies 90211 classes"),
        (
            |case| case.class_names = Some(vec!["a".into()]),
            "`labels` has 4 classes, but `class_names` has 1",
        ),
        (
            |case| case.edges = Some(vec![[0, 800]]),
            "`edge_index` names node 800, but there are 800",
        ),
        (|case| case.weights = Some(vec![-1.0; 796]), "`edge_weight` holds -1 for edge 0"),
        (|case| case.settings.alpha = f64::NAN, "`alpha` must be from 0.000001 to 0.5, not NaN"),
    ];
    for (plant, message) in faults {
        let mut case = Case::healthy();
        plant(&mut case);
        let error = case.try_analyse().unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    let probabilities = Matrix::new("logits", &[0.1, 0.9], 1).unwrap();
    assert!(Predictions::from_logits(probabilities).unwrap_err().to_string().contains("sigmoid"));
    assert!(serde_json::from_str::<Settings>(r#"{"alhpa": 0.1}"#).is_err());
}

#[test]
fn nodes_are_pooled_by_graph() {
    let nodes = Matrix::new("layer_1", &[1.0, 2.0, 10.0, 20.0, 3.0, 6.0], 2).unwrap();
    assert_eq!(pool(nodes, &[1, 0, 1], 2, Pooling::Mean), Ok(vec![10.0, 20.0, 2.0, 4.0]));
    assert_eq!(pool(nodes, &[1, 0, 1], 2, Pooling::Sum), Ok(vec![10.0, 20.0, 4.0, 8.0]));
    let error =
        |batch: &[u32], graphs| pool(nodes, batch, graphs, Pooling::Mean).unwrap_err().to_string();
    assert_eq!(error(&[0, 1], 2), "`batch` has 2 rows, but `layer_1` has 3");
    assert_eq!(error(&[0, 0, 2], 3), "`batch` gives graph 1 no nodes");
    assert!(error(&[0, 1, 2], 2).contains("names graph 2"));
}

#[test]
fn splits_keep_every_class_in_every_part_that_it_can_fill() {
    let classes = [vec![0; 200], vec![1; 40], vec![2; 3], vec![3], vec![UNKNOWN]].concat();
    let sizes = |parts: Vec<Part>| {
        assert_eq!(parts[244], Part::Unused);
        let count =
            |class, part| classes.iter().zip(&parts).filter(|own| own == &(&class, &part)).count();
        [0, 1, 2, 3]
            .map(|class| [Part::Train, Part::Validation, Part::Test].map(|part| count(class, part)))
    };
    assert_eq!(
        sizes(stratified_split(&classes, 0)),
        [[120, 40, 40], [24, 8, 8], [1, 1, 1], [1, 0, 0]]
    );
    assert_eq!(
        sizes(per_class_split(&classes, 0)),
        [[20, 30, 150], [10, 15, 15], [1, 1, 1], [1, 0, 0]]
    );
    assert_ne!(stratified_split(&classes, 0), stratified_split(&classes, 1));
}
