//! Training against an independent PyTorch version; see `tests/fixtures/ingenious.py`.

use glassgraph_data::{Dataset, Encoding, Graphs, Inputs, Level};
use serde::Deserialize;

use crate::fixture::{self, assert_all_close, assert_close, columns};
use crate::{Losses, Settings, Trainer};

#[derive(Deserialize)]
struct Case {
    level: Level,
    directed: bool,
    settings: Settings,
    sizes: Vec<usize>,
    edges: Vec<Vec<[u32; 2]>>,
    node_features: Vec<Vec<f32>>,
    edge_features: Option<Vec<Vec<f32>>>,
    edge_weights: Option<Vec<f32>>,
    losses: Vec<Losses>,
    vectors: Vec<f32>,
    scores: Vec<f32>,
}

fn follow(name: &str) {
    let (case, arrays) = fixture::open::<Case>(&format!("ingenious_{name}"));

    let mut graphs = Graphs::new(case.directed);
    case.sizes.iter().zip(case.edges).for_each(|(&nodes, edges)| graphs.push(nodes, edges));
    let dataset = Dataset {
        node_columns: columns(&case.node_features),
        edge_columns: case.edge_features.as_deref().map(columns).unwrap_or_default(),
        ..Dataset::new(case.level, graphs)
    };
    let encoding = Encoding::fit(&dataset);
    let inputs = Inputs { weights: case.edge_weights, ..encoding.apply(&dataset).unwrap() };
    let mut trainer = Trainer::new(&inputs, case.level, encoding, case.settings).unwrap();
    trainer.network = arrays.fill(trainer.network).unwrap();

    assert_eq!(case.losses.len(), 10);
    for (step, expected) in case.losses.into_iter().enumerate() {
        let pairs = trainer.step().unwrap().into_array().into_iter().zip(expected.into_array());
        for (name, (found, expected)) in Losses::<f64>::NAMES.into_iter().zip(pairs) {
            assert_eq!(found.is_some(), expected.is_some(), "{name}");
            assert_close(
                found.unwrap_or(0.0),
                expected.unwrap_or(0.0),
                &format!("{name}, step {step}"),
            );
        }
    }
    let embedding = trainer.finish().embed(&inputs).unwrap();
    assert_all_close(&embedding.vectors, &case.vectors);
    assert_all_close(&embedding.scores, &case.scores);
}

#[test]
fn node_gates_with_edge_features() {
    follow("node_gates");
}

#[test]
fn edge_gates_with_other_loss_settings() {
    follow("edge_gates");
}

#[test]
fn a_directed_weighted_network() {
    follow("network");
}
