//! Training against PyTorch Geometric's layers; see `tests/fixtures/classifier.py`.

use glassgraph_data::{Dataset, Encoding, Graphs, Inputs, Level};

use super::*;
use crate::fixture::{self, assert_all_close, assert_close, columns};

#[derive(Deserialize)]
struct Case {
    architecture: Architecture,
    balanced: bool,
    penalty: f64,
    edges: Vec<[u32; 2]>,
    weights: Option<Vec<f32>>,
    features: Vec<Vec<f32>>,
    examples: Vec<(usize, u32)>,
    losses: Vec<f64>,
    logits: Vec<f32>,
}

fn blueprint(dataset: &Dataset, architecture: Architecture) -> Blueprint {
    Blueprint {
        settings: ClassifierSettings { architecture, width: 8, ..ClassifierSettings::default() },
        depth: 3,
        seed: 0,
        class_names: ["a", "b", "c"].map(String::from).into(),
        encoding: Encoding::fit(dataset),
    }
}

#[test]
fn ten_steps_follow_pytorch_geometric() {
    for name in ["gcn", "gin", "sage", "penalised"] {
        let (case, arrays) = fixture::open::<Case>(&format!("classifier_{name}"));
        let graphs = Graphs::single(case.features.len(), case.edges, false);
        let dataset =
            Dataset { node_columns: columns(&case.features), ..Dataset::new(Level::Node, graphs) };
        let blueprint = blueprint(&dataset, case.architecture);
        let inputs =
            Inputs { weights: case.weights, ..blueprint.encoding.apply(&dataset).unwrap() };
        let graph = ClassifierGraph::new(&inputs, &blueprint.settings, crate::Device::CPU);
        let overlap = Some((case.penalty, &[[0, 2]][..]));
        let supervision =
            Supervision { examples: &case.examples, balanced: case.balanced, overlap };
        let mut trainer = ClassifierTrainer::new(&graph, blueprint, supervision).unwrap();
        trainer.network = arrays.fill(trainer.network).unwrap();

        assert_eq!(case.losses.len(), 10);
        for (step, expected) in case.losses.into_iter().enumerate() {
            assert_close(trainer.step().unwrap(), expected, &format!("{name}, step {step}"));
        }
        let (classifier, ()) = Classifier::from_bytes(&trainer.classifier().to_bytes(&())).unwrap();
        let Outputs { layers, logits } = classifier.run(&graph);
        assert_all_close(&logits, &case.logits);
        for (layer, activations) in layers.into_iter().enumerate() {
            assert_eq!(classifier.rerun(&graph, layer, activations), logits);
        }
    }
}

/// In pairs of nodes that are otherwise alike, the class is in the edge's direction or its feature.
#[test]
fn direction_and_edge_features_reach_every_architecture() {
    for architecture in [Architecture::Gcn, Architecture::Gin, Architecture::Sage] {
        let edges = (0..40).map(|pair| [2 * pair, 2 * pair + 1]).collect();
        let dataset = Dataset {
            node_columns: columns(&vec![vec![1.0]; 80]),
            edge_columns: columns(&(0..40).map(|pair| vec![(pair % 2) as f32]).collect::<Vec<_>>()),
            ..Dataset::new(Level::Node, Graphs::single(80, edges, true))
        };
        let examples: Vec<_> = (0..80).map(|node| (node, [0, 1, 2, 2][node % 4])).collect();
        let mut blueprint = blueprint(&dataset, architecture);
        blueprint.settings.dropout = 0.0;
        let graph = ClassifierGraph::new(
            &blueprint.encoding.apply(&dataset).unwrap(),
            &blueprint.settings,
            crate::Device::CPU,
        );
        let supervision = Supervision { examples: &examples, balanced: false, overlap: None };
        let mut trainer = ClassifierTrainer::new(&graph, blueprint, supervision).unwrap();
        let loss = (0..200).map(|_| trainer.step().unwrap()).last().unwrap();
        assert!(loss < 0.05, "{architecture:?}: {loss}");
    }
}
