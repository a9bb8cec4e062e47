//! Training against independent PyTorch versions; see `tests/fixtures`.

use std::collections::BTreeMap;

use burn::tensor::Device;
use glassgraph_data::{Dataset, Encoding, Graphs, Inputs, Level};
use glassgraph_nn::{Batch, Noise, Pass};
use serde::Deserialize;
use serde_json::Value;

use super::{Step, mega};
use crate::fixture::{self, assert_all_close, assert_close, columns};
use crate::networks::Network;
use crate::optimizer::{Direction, Optimizer};
use crate::store::Arrays;
use crate::{Examples, Losses, Method, Trainer};

#[derive(Deserialize)]
struct Case {
    level: Level,
    directed: bool,
    /// What differs from the method's own.
    settings: Value,
    sizes: Vec<usize>,
    edges: Vec<Vec<[u32; 2]>>,
    node_features: Vec<Vec<f32>>,
    edge_features: Option<Vec<Vec<f32>>>,
    edge_weights: Option<Vec<f32>>,
    examples: Option<Vec<(usize, u32)>>,
    losses: Vec<Losses>,
    vectors: Vec<f32>,
    scores: Vec<f32>,
    logits: Option<Vec<f32>>,
    importance: Option<Vec<f32>>,
    meta_gradient: Option<BTreeMap<String, Vec<f64>>>,
}

/// Gives `check` a case, its inputs, and a trainer that has its first weights.
fn open(name: &str, check: impl FnOnce(&Case, &Inputs, Trainer)) {
    let (case, arrays) = fixture::open::<Case>(name);
    let mut graphs = Graphs::new(case.directed);
    case.sizes
        .iter()
        .zip(&case.edges)
        .for_each(|(&nodes, edges)| graphs.push(nodes, edges.clone()));
    let dataset = Dataset {
        node_columns: columns(&case.node_features),
        edge_columns: case.edge_features.as_deref().map(columns).unwrap_or_default(),
        ..Dataset::new(case.level, graphs)
    };
    let encoding = Encoding::fit(&dataset);
    let inputs = Inputs { weights: case.edge_weights.clone(), ..encoding.apply(&dataset).unwrap() };
    let method = Method::Ingenious.settings().with(&case.settings).unwrap().method;
    let settings = method.settings().with(&case.settings).unwrap();
    let classes = &["a", "b", "c"].map(String::from);
    let examples =
        case.examples.as_ref().map_or(Examples::All, |items| Examples::Labelled { items, classes });
    let mut trainer =
        Trainer::on(examples, &inputs, case.level, encoding, settings, crate::Device::CPU).unwrap();
    trainer.network = arrays.fill(trainer.network).unwrap();
    check(&case, &inputs, trainer);
}

fn follow(name: &str) {
    open(name, |case, inputs, mut trainer| {
        assert_eq!(case.losses.len(), 10);
        for (step, expected) in case.losses.iter().enumerate() {
            let found = trainer.step().unwrap();
            for &term in found.0.keys().chain(expected.0.keys()) {
                let (found, expected) = (found.get(term), expected.get(term));
                assert_eq!(found.is_some(), expected.is_some(), "{term}");
                let what = format!("{term}, step {step}");
                assert_close(found.unwrap_or(0.0), expected.unwrap_or(0.0), &what);
            }
        }
        let model = trainer.finish();
        let embedding = model.embed(inputs).unwrap();
        assert_all_close(&embedding.vectors, &case.vectors);
        assert_all_close(&embedding.scores, &case.scores);
        let logits = model.logits(&embedding).unwrap_or_default();
        assert_all_close(&logits, case.logits.as_deref().unwrap_or_default());
        let features = model.feature_importance(inputs).unwrap_or_default();
        let importance: Vec<f32> = features.iter().map(|f| f.importance.unwrap() as f32).collect();
        assert_all_close(&importance, case.importance.as_deref().unwrap_or_default());
    });
}

#[test]
fn node_gates_with_edge_features() {
    follow("ingenious_node_gates");
}

#[test]
fn edge_gates_with_other_loss_settings() {
    follow("ingenious_edge_gates");
}

#[test]
fn a_directed_weighted_network() {
    follow("ingenious_network");
}

#[test]
fn feature_gates() {
    follow("ingenious_feature_gates");
}

#[test]
fn gsat_on_some_graphs_with_an_all_pairs_watchman() {
    follow("gsat_graphs");
}

#[test]
fn gsat_on_some_nodes_with_feature_gates() {
    follow("gsat_network");
}

#[test]
fn adgcl() {
    follow("adgcl");
}

#[test]
fn mega() {
    follow("mega");
}

/// The batch is of full size, where some ReLUs change sides under any nudge of the weights.
#[test]
fn the_meta_gradient_is_the_exact_one() {
    open("mega", |case, inputs, trainer| {
        let Network::Augmented(network) = &trainer.network else { unreachable!() };
        let items: Vec<usize> = (0..256).map(|at| at % case.sizes.len()).collect();
        let mut step = Step {
            settings: trainer.settings(),
            level: Level::Graph,
            batch: &Batch::new(inputs, &items, &Device::flex()),
            items: &items,
            spectra: None,
            feature_priors: &[],
            epoch: 0,
            noise: Noise::new(1),
            optimizer: &mut Optimizer::new(0.0, 0.0),
            terms: Vec::new(),
        };
        let pass = &mut Pass::Training(step.noise);
        let surrogate = mega::meta_surrogate(network, &mut step, pass).unwrap();
        let gradient = Direction::new(surrogate.backward(), &network.augmenter);
        let mut found = Arrays::of(&gradient.combine(&network.augmenter, |_, along| along));

        let (mut product, mut squares) = (0.0, [0.0; 2]);
        for (name, exact) in case.meta_gradient.as_ref().unwrap() {
            let bytes = found.take_bytes(name.trim_start_matches("augmenter.")).unwrap();
            for (&bytes, exact) in bytes.as_chunks().0.iter().zip(exact) {
                let found = f64::from(f32::from_le_bytes(bytes));
                product += found * exact;
                squares = [squares[0] + found * found, squares[1] + exact * exact];
            }
        }
        let [found, exact] = squares.map(f64::sqrt);
        let (cosine, ratio) = (product / found / exact, found / exact);
        assert!(cosine >= 0.99 && (ratio - 1.0).abs() < 0.05, "cosine {cosine}, ratio {ratio}");
    });
}
