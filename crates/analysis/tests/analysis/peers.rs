//! Agreement with SciPy, NetworkX and scikit-learn on a real GCN, and what must not change results.

use glassgraph_analysis::*;
use glassgraph_data::{Features, Part, SparseRows};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::case::{Case, assert_near};

const WIDTH: usize = 16;

#[derive(Deserialize)]
struct Fixture {
    labels: Vec<u32>,
    edges: Vec<[u32; 2]>,
    weights: Vec<f32>,
    features: Vec<f32>,
    layers: Vec<Vec<f32>>,
    logits: Vec<f32>,
    expected: Value,
}

fn gcn() -> (Case, Value) {
    let fixture: Fixture = serde_json::from_str(include_str!("../fixtures/gcn.json")).unwrap();
    let parts = [Part::Train, Part::Train, Part::Train, Part::Validation, Part::Test];
    let logits = Matrix::new("logits", &fixture.logits, 5).unwrap();
    let case = Case {
        layers: fixture.layers.into_iter().map(|values| (values, WIDTH)).collect(),
        predictions: Some(Predictions::from_logits(logits).unwrap()),
        parts: Some(parts.repeat(fixture.labels.len() / 5)),
        labels: Some(fixture.labels),
        edges: Some(fixture.edges),
        weights: Some(fixture.weights),
        features: Some(Features::Dense { width: 20, values: fixture.features }),
        ..Case::default()
    };
    (case, fixture.expected)
}

/// Every number in `wanted` is in `found`, to within a relative `tolerance`.
fn assert_agrees(found: &Value, wanted: &Value, tolerance: f64, path: &str) {
    match wanted {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| {
                assert_agrees(&found[key], value, tolerance, &format!("{path}.{key}"))
            });
        }
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{path}");
            items.iter().enumerate().for_each(|(at, item)| {
                assert_agrees(&found[at], item, tolerance, &format!("{path}[{at}]"))
            });
        }
        _ => match found.as_f64().zip(wanted.as_f64()) {
            Some((found, wanted)) => assert!(
                (found - wanted).abs() <= tolerance * wanted.abs(),
                "{path}: {found} is not {wanted}"
            ),
            None => assert_eq!(found, wanted, "{path}"),
        },
    }
}

#[test]
fn figures_agree_with_scipy_networkx_and_scikit_learn() {
    let (case, expected) = gcn();
    let analysis = case.analyse();
    let mut found = json!(analysis);
    for (at, layer) in analysis.layers.iter().enumerate() {
        let links = || layer.neurons.iter().flat_map(|neuron| neuron.links.iter().flatten());
        let own = &mut found["layers"][at];
        own["spearman"] = json!(spearman(Matrix::new("x", &case.layers[at].0, WIDTH).unwrap()));
        own["r_pb"] = links().map(|link| link.r_pb).collect();
        own["link_q"] = links().map(|link| link.q).collect();
        own["edges"] = layer
            .edges
            .iter()
            .map(|edge| json!([edge.ends[0], edge.ends[1], edge.correlation, edge.q]))
            .collect();
        own["communities"] =
            layer.communities.iter().map(|community| json!(community.neurons)).collect();
    }
    found["between_layers"] =
        found["whole_model"]["between_layers"][0]["mean_abs_spearman"].clone();
    assert_agrees(&found, &expected, 1e-9, "");
}

#[test]
fn a_healthy_gcn_has_no_findings() {
    let (case, _) = gcn();
    assert_eq!(case.findings(), []);
    assert_eq!(case.bare().findings(), []);
    assert_eq!(Case { parts: None, ..case }.findings(), []);
}

#[test]
fn permuting_and_rescaling_neurons_changes_nothing() {
    let (case, _) = gcn();
    let before = case.analyse().layers.remove(1);
    for seed in 0..5 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut order = Vec::from_iter(0..WIDTH);
        random.shuffle(&mut order);
        let scales: Vec<f32> = (0..WIDTH).map(|_| 10f32.powf(2.0 * random.f32() - 1.0)).collect();
        let rows = case.layers[1].0.chunks(WIDTH);
        let values = rows.flat_map(|row| order.iter().map(|&at| row[at] * scales[at])).collect();
        let after =
            Case { layers: vec![(values, WIDTH)], ..case.clone() }.analyse().layers.remove(0);
        let figures = |layer: &Layer, order: &[usize]| {
            let strengths = order
                .iter()
                .flat_map(|&at| layer.neurons[at].links.iter().flatten().map(|link| link.b));
            let jaccards: Vec<_> =
                layer.pairs.iter().map(|pair| [pair.jaccard, pair.soft_jaccard]).collect();
            json!([
                layer.mean_abs_spearman,
                Vec::from_iter(strengths),
                jaccards,
                layer.overlap_test,
                layer.quality,
                layer.modularity
            ])
        };
        assert_agrees(
            &figures(&after, &Vec::from_iter(0..WIDTH)),
            &figures(&before, &order),
            1e-4,
            "",
        );
    }
}

#[test]
fn the_way_that_the_graph_and_features_are_stored_changes_nothing() {
    let (case, _) = gcn();
    let (dense, mut sparse) = (case.features.as_ref().unwrap(), SparseRows::new(20));
    (0..dense.rows()).for_each(|row| sparse.push_row(dense.row(row)));
    let mut other = Case { features: Some(Features::Sparse(sparse)), ..case.clone() };
    let both_ways = case.edges.iter().flatten().flat_map(|&[a, b]| [[b, a], [a, a], [a, b]]);
    other.edges = Some(both_ways.collect());
    other.weights = Some(case.weights.iter().flatten().flat_map(|&weight| [weight; 3]).collect());
    assert_agrees(&json!(other.analyse()), &json!(case.analyse()), 1e-12, "");
}

#[test]
fn a_light_analysis_agrees_with_the_full_one() {
    let (case, _) = gcn();
    let light = case.inspect(|inspector, model| inspector.analyse(model, Detail::Light)).unwrap();
    let full = case.analyse();
    assert_eq!(
        (&light.test, light.last_layer().headline()),
        (&full.test, full.last_layer().headline())
    );
    assert_eq!(light.last_layer().pairs, full.last_layer().pairs);
    assert_eq!((light.whole_model.is_some(), full.whole_model.is_some()), (false, true));
}

#[test]
fn spearman_matches_ranks_found_by_counting() {
    // More columns than one tile and more rows than one block, with ties and both signs of zero.
    let (rows, width, mut random) = (600, 150, fastrand::Rng::with_seed(0));
    let draw = |at: usize| match at % width % 3 {
        0 => [-0.0, 0.0, -1.5, 2.0, 1e-40, f32::MAX, f32::MIN][random.usize(..7)],
        1 => random.f32() - 0.5,
        _ => (random.f32() - 0.7).max(0.0),
    };
    let values: Vec<f32> = (0..rows * width).map(draw).collect();
    let rho = spearman(Matrix::new("x", &values, width).unwrap());
    let ranks = |column: usize| {
        let all = || values[column..].iter().step_by(width);
        all()
            .map(|own| all().map(|other| f64::from(other < own) - f64::from(other > own)).sum())
            .collect::<Vec<f64>>()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    for [a, b] in [[0, 1], [1, 2], [2, 149], [147, 3], [130, 148]] {
        let (x, y) = (ranks(a), ranks(b));
        assert_near(rho[a * width + b], dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt(), 1e-14);
    }
}

#[test]
fn results_are_the_same_bytes_at_any_thread_count() {
    let labels = crate::case::cycle(20_000, 4);
    let layers = [1, 2].map(|seed| crate::case::trained_layer(&labels, 4, seed)).to_vec();
    let edges = Some((1..20_000).map(|node| [node / 3, node]).collect());
    let case = Case { edges, ..Case::perfect(&labels, layers) };
    let [one, many] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| case.try_analyse())
    });
    assert!(one.is_ok() && one == many);
}
