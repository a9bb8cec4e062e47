//! Cases whose answers are known in advance.

use glassgraph_analysis::*;
use glassgraph_data::{Features, Part, SparseRows};

use crate::case::*;

/// Eight exact indicators for each of four classes, a dead neuron, and `shared` of "class 0 or 1".
fn planted(shared: usize) -> Case {
    let labels = cycle(400, 4);
    let value =
        |class, neuron| f32::from(if neuron > 32 { class < 2 } else { neuron / 8 == class });
    Case::perfect(&labels, vec![layer(&labels, 33 + shared, value)])
}

#[test]
fn arithmetic() {
    let values = [0., 0., 0., 0., 0., 1., 1., 0., 2., 3., 3., 2.];
    assert_near(spearman(Matrix::new("x", &values, 2).unwrap())[1], 21.0 / 31.0, 1e-15);
    let case = Case {
        layers: vec![(values.to_vec(), 2)],
        predictions: predicting(&[0, 0, 0, 0, 1, 1]),
        ..Case::default()
    };
    let link = case.analyse().layers[0].neurons[0].links[1].unwrap();
    assert_near(link.r_pb, 0.91856, 1e-5);
    assert_near(link.r_pooled, 1.89737, 1e-5);
    assert_near(link.b, 0.92338, 1e-5);
}

#[test]
fn planted_neurons_are_found() {
    let analysis = planted(0).analyse();
    let layer = analysis.last_layer();
    assert_eq!(
        (layer.dead_neurons, layer.live_neurons, layer.community_stability),
        (1, 32, Some(1.0))
    );
    assert_eq!(
        Vec::from_iter(layer.communities.iter().map(|own| &own.classes[..])),
        [[0], [1], [2], [3]]
    );
    assert_near(layer.modularity, 0.75, 1e-12);
    assert_eq!(layer.mean_jaccard, Some(0.0));
    assert_near(layer.headline().quality, 1.0, 1e-6);
    assert_near(layer.mean_abs_spearman, 15.0 / 31.0, 1e-12);
    assert_eq!(layer.neurons[0].links[0].unwrap().r_pooled, None);
    assert_eq!(analysis.whole_model.unwrap().communities[32..], [0, 1, 2, 3]);
    assert_eq!(analysis.findings, []);
}

#[test]
fn planted_overlap_is_found_and_predicts_the_mistakes() {
    let mut case = planted(4);
    let layer = case.analyse().layers.remove(0);
    assert_eq!(
        Vec::from_iter(layer.pairs[0].shared.iter().map(|own| own.neuron)),
        [33, 34, 35, 36]
    );
    assert_near(layer.pairs[0].jaccard, 0.2, 1e-12);
    assert_near(layer.pairs[0].soft_jaccard, 0.15022, 1e-5);
    assert_near(layer.headline().quality, 0.91461, 1e-5);

    // Three test nodes that were given class 0 turn out to be of class 1. Each has two neighbours.
    let test_rows =
        (4..396).step_by(4).filter(|&row| case.parts.as_ref().unwrap()[row] == Part::Test);
    let wrong: Vec<usize> = test_rows.take(3).collect();
    wrong.iter().for_each(|&row| case.labels.as_mut().unwrap()[row] = 1);
    case.edges = Some(wrong.iter().flat_map(|&row| [[row as u32, 0], [row as u32, 1]]).collect());
    let analysis = case.analyse();
    let test = analysis.layers[0].overlap_test.as_ref().unwrap();
    for mantel in [test.counts, test.rates, test.topology].map(Option::unwrap) {
        assert_near(mantel.correlation, 1.0, 1e-12);
        assert_near(mantel.p_value, 1.0 / 6.0, 1e-12);
    }
    assert_eq!(Vec::from_iter(analysis.misclassified.iter().map(|own| own.row)), wrong);
    let nodes = [0, 1].map(|row| Adjacent { row, label: Some(row), predicted: row }).to_vec();
    let around = Neighbourhood { degree: 2, nodes, links: Vec::new() };
    for mistake in &analysis.misclassified {
        assert_eq!((mistake.label, mistake.predicted), (1, 0));
        assert_eq!(mistake.neighbour_labels, Some(vec![1, 1, 0, 0]));
        assert_eq!(mistake.neighbourhood.as_ref(), Some(&around));
        // The four shared neurons are on in half of the rows.
        assert_eq!(mistake.activations, [1.0; 4]);
    }
}

#[test]
fn a_short_list_of_mistakes_has_each_kind_and_a_hubs_labels_in_proportion() {
    let mut case = Case { parts: None, ..planted(0) };
    // Five rows of class 0 turn out to be of class 1, and two of class 2 to be of class 3.
    for row in [0, 4, 8, 12, 16, 2, 6] {
        case.labels.as_mut().unwrap()[row] += 1;
    }
    case.edges = Some((100..340).map(|other| [0, other]).collect());
    case.settings.listed_mistakes = 5;
    let analysis = case.analyse();
    assert_eq!(Vec::from_iter(analysis.misclassified.iter().map(|own| own.row)), [0, 4, 8, 2, 6]);
    assert_eq!(
        Vec::from_iter(analysis.some_mistakes(2, |_| true).iter().map(|own| own.row)),
        [0, 2]
    );

    let hub = analysis.misclassified[0].neighbourhood.as_ref().unwrap();
    let labels = Vec::from_iter(hub.nodes.iter().flat_map(|own| own.label));
    assert_eq!((hub.degree, labels), (240, [[0; 6], [1; 6], [2; 6], [3; 6]].concat()));
}

#[test]
fn mistakes_are_counted_within_and_outside_class_communities() {
    let predicted = cycle(400, 4);
    let mut labels = predicted.clone();
    // Classes 0 and 1 have the same neurons. Three mistakes are between them, and one leaves them.
    (labels[0], labels[4], labels[1], labels[2]) = (1, 1, 0, 0);
    let layers =
        vec![layer(&predicted, 12, |class, neuron| f32::from(class.max(1) == neuron % 3 + 1))];
    let case = Case { labels: Some(labels), parts: None, ..Case::perfect(&predicted, layers) };
    let mistakes = case.analyse().layers.remove(0).community_mistakes.unwrap();
    assert_eq!(
        mistakes.groups[0],
        GroupMistakes { community: Some(0), classes: vec![0, 1], within: 3, outside: 1 }
    );
    let sixth = Some(1.0 / 6.0);
    assert_eq!(
        (mistakes.within_share, mistakes.chance_share, mistakes.p_value),
        (Some(0.75), sixth, sixth)
    );
}

#[test]
fn noise_has_no_edges_and_no_quality() {
    let (labels, mut random) = (random_classes(2000, 5, 0), fastrand::Rng::with_seed(1));
    let noise = layer(&labels, 32, |_, _| (random.f32() - 0.5).max(0.0));
    let layer = Case::perfect(&labels, vec![noise]).analyse().layers.remove(0);
    assert_eq!((layer.edges.len(), layer.communities.len(), layer.modularity), (0, 32, None));
    assert!(layer.neurons.iter().flat_map(|own| own.links.iter().flatten()).all(|link| !link.kept));
    assert_eq!((layer.headline().quality, layer.mean_jaccard), (Some(0.0), None));
    assert_eq!(layer.overlap_test.unwrap().omitted, [0, 1, 2, 3, 4]);
}

#[test]
fn shuffled_labels_leave_the_graphs_and_remove_the_quality() {
    let labels = cycle(10_000, 4);
    let mut case = Case::perfect(&labels, vec![trained_layer(&labels, 4, 0)]);
    let before = case.analyse().layers.remove(0);
    fastrand::Rng::with_seed(0).shuffle(case.labels.as_mut().unwrap());
    let after = case.analyse().layers.remove(0);
    assert_eq!((&after.edges, &after.neurons), (&before.edges, &before.neurons));
    assert!(before.headline().quality > Some(0.7) && after.headline().quality.unwrap() < 0.05);
}

#[test]
fn endless_smoothing_collapses_every_measure() {
    let (nodes, mut random) = (100, fastrand::Rng::with_seed(0));
    let tree = (1..nodes).map(|node| [node / 2, node]);
    let edges: Vec<[u32; 2]> =
        tree.chain((3..nodes).map(|node| [random.u32(..node / 2), node])).collect();
    let mut links = vec![Vec::new(); nodes as usize];
    for [a, b] in
        edges.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).chain((0..nodes).map(|node| [node; 2]))
    {
        links[a as usize].push(b as usize);
    }
    let mut values: Vec<f64> = (0..nodes * 8).map(|_| random.f64()).collect();
    for _ in 0..500 {
        let term = |own: usize, other: usize| {
            ((links[own].len() * links[other].len()) as f64).sqrt().recip()
        };
        let smooth = |at: usize| {
            links[at / 8]
                .iter()
                .map(|&other| term(at / 8, other) * values[other * 8 + at % 8])
                .sum()
        };
        values = (0..values.len()).map(smooth).collect();
    }
    let layers = vec![(values.iter().map(|&value| value as f32).collect(), 8)];
    let case = Case { layers, edges: Some(edges), ..Case::default() };
    let measures = case.analyse().layers.remove(0).companions;
    for figure in [measures.numerical_rank, measures.effective_rank, measures.degree_correlation] {
        assert_near(figure, 1.0, 1e-4);
    }
    assert_near(measures.dirichlet_energy, 0.0, 1e-9);
    assert_near(measures.mad, 0.0, 1e-9);
    assert_eq!(case.findings(), [(Kind::Collapse, Some(1))]);
}

#[test]
fn neurons_that_all_mark_two_classes_have_no_quality() {
    let labels = cycle(400, 4);
    let case = Case::perfect(&labels, vec![layer(&labels, 32, |class, _| f32::from(class < 2))]);
    let layer = case.analyse().layers.remove(0);
    assert_eq!((layer.pairs[0].jaccard, layer.headline().quality), (Some(1.0), Some(0.0)));
}

#[test]
fn the_mad_gap_compares_remote_nodes_with_near_ones() {
    // Two cliques of orthogonal vectors, joined by a path of 7 edges through zero vectors.
    let cliques = (0..10).flat_map(|a| (0..10).flat_map(move |b| [[a, b], [a + 16, b + 16]]));
    let edges = Some(cliques.chain((9..16).map(|node| [node, node + 1])).collect());
    let values = (0..26).flat_map(|node| [f32::from(node < 10), f32::from(node >= 16)]).collect();
    let case = Case { layers: vec![(values, 2)], edges, ..Case::default() };
    assert_near(case.analyse().layers[0].companions.mad_gap, 1.0, 1e-12);
    let short = Case { edges: Some(vec![[0, 1], [1, 20]]), ..case };
    assert_eq!(short.analyse().layers[0].companions.mad_gap, None);
}

#[test]
fn a_wide_sparse_input_is_measured_without_its_whole_spectrum() {
    // One column per class, so the squared singular values are the classes' equal sizes.
    let (mut case, mut rows) = (Case::healthy(), SparseRows::new(5000));
    case.labels.iter().flatten().for_each(|class| rows.push_row([(4000 + class, 1.0)]));
    case.features = Some(Features::Sparse(rows));
    let analysis = case.analyse();
    let input = analysis.input.unwrap();
    assert_near(input.numerical_rank, 4.0, 1e-9);
    assert_eq!((input.effective_rank, input.probe.unwrap().accuracy), (None, 1.0));
    // Each class is a component of its own, so its labels reach all of it and nothing else.
    assert_eq!(analysis.topology_alone.unwrap().accuracy, 1.0);
}

#[test]
fn topology_alone_never_sees_the_labels_that_it_is_scored_on() {
    for parts in [Case::healthy().parts, None] {
        let case = Case { edges: Some(Vec::new()), parts, ..Case::healthy() };
        assert_eq!(case.analyse().topology_alone.unwrap().accuracy, 0.25);
    }
}

#[test]
fn communities_are_tracked_through_splits_merges_births_and_deaths() {
    let groups = cycle(1200, 12);
    let marking = |sets: &[&[u32]]| {
        layer(&groups, 2 * sets.len(), |group, neuron| {
            f32::from(sets[neuron as usize / 2].contains(&group))
        })
    };
    let layers = vec![
        marking(&[&[0, 1, 2], &[3, 4], &[5], &[6]]),
        marking(&[&[7], &[3, 4, 5], &[0, 1], &[2]]),
    ];
    let tracking = Case { layers, ..Case::default() }.analyse().layers.remove(1).tracking.unwrap();
    let flows: Vec<_> =
        tracking.flows.iter().map(|flow| (flow.from, flow.to, flow.change)).collect();
    let wanted = [
        (Some(0), Some(2), Change::Continues),
        (Some(0), Some(3), Change::Splits),
        (Some(1), Some(1), Change::Continues),
        (Some(2), Some(1), Change::Merges),
        (Some(3), None, Change::Dies),
        (None, Some(0), Change::Born),
    ];
    assert_eq!(flows, wanted);
    // Indicators of 2 and of those and 1 more, among 12, correlate by √0.6.
    assert_near(tracking.similarity, 2.0 * 0.6f64.sqrt() / 4.0, 1e-6);
}

#[test]
fn sampling_takes_over_past_the_budget_and_says_so() {
    let labels = cycle(8000, 4);
    let mut case = Case::perfect(&labels, vec![trained_layer(&labels, 4, 0)]);
    case.settings = Settings { exact_values: 8000 * 16, sample_rows: 2000, ..Settings::default() };
    let exact = case.analyse();
    case.settings.exact_values -= 1;
    let inspection = case.inspection();
    assert_eq!((exact.sampled_rows, inspection.model.sampled_rows), (None, Some(2000)));
    assert!(inspection.diagnosis.concat().contains("a sample of 2000 of the 8000 nodes"));
    let (exact, sampled) = (exact.last_layer(), inspection.model.last_layer());
    assert_eq!(sampled.neurons, exact.neurons);
    assert_ne!(sampled.mean_abs_spearman, exact.mean_abs_spearman);
    assert_near(sampled.mean_abs_spearman, exact.mean_abs_spearman.unwrap(), 0.01);
    assert_near(sampled.headline().quality, exact.headline().quality.unwrap(), 0.01);
    assert!(
        exact.sample_spread.is_none() && (1e-5..0.01).contains(&sampled.sample_spread.unwrap())
    );
}
