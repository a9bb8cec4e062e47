//! The metrics of an embedding, against answers worked out on paper.

use glassgraph_analysis::*;
use glassgraph_data::{
    Categories, Column, Dataset, Encoding, Graphs, Level, Part, ReadOptions, SparseRows,
    TargetValues, Values,
};

pub fn molecules(smiles: &str) -> Dataset {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("molecules.smi");
    std::fs::write(&path, smiles.replace(' ', "\n")).unwrap();
    glassgraph_data::read(&path, &ReadOptions::default(), None).unwrap()
}

fn collection(graphs: &[(usize, &[[u32; 2]])]) -> Graphs {
    let mut all = Graphs::new(false);
    graphs.iter().for_each(|&(nodes, edges)| all.push(nodes, edges.iter().copied()));
    all
}

fn classes(codes: impl IntoIterator<Item = u32>) -> TargetValues {
    TargetValues::Classes(Categories { names: Vec::new(), codes: codes.into_iter().collect() })
}

fn every(rows: usize) -> Vec<usize> {
    (0..rows).collect()
}

#[track_caller]
fn assert_near(found: Option<f64>, wanted: f64, slack: f64) {
    assert!(
        found.is_some_and(|found| (found - wanted).abs() <= slack),
        "{found:?} against {wanted}"
    );
}

#[test]
fn a_probe_is_scored_on_the_test_rows_alone() {
    // Training says that class 1 is positive. Of the five test rows, 2 and −1 are labelled otherwise.
    let mut x: Vec<f32> = (0..40).map(|row| [-2.0, 2.0][row % 2]).collect();
    x.extend([3.0, 2.0, -1.0, -2.0, -3.0, 9.0]);
    let target = classes((0..40).map(|row| row % 2).chain([1, 0, 1, 0, 0, UNKNOWN]));
    let parts = [vec![Part::Train; 40], vec![Part::Test; 6]].concat();
    let trial = Trial::new(&target, &every(46), Splitter::Given(&parts), None, 0);
    let mut sparse = SparseRows::new(1);
    x.iter().for_each(|&value| sparse.push_row([(0, value)]));
    for vectors in [Vectors::Dense(Matrix::new("x", &x, 1).unwrap()), Vectors::Sparse(&sparse)] {
        let scores = trial.score(vectors);
        assert_near(scores.accuracy, 3.0 / 5.0, 1e-9);
        assert_near(scores.balanced_accuracy, (1.0 / 2.0 + 2.0 / 3.0) / 2.0, 1e-9);
        assert_near(scores.roc_auc, 5.0 / 6.0, 1e-9);
        assert_near(scores.average_precision, (1.0 + 2.0 / 3.0) / 2.0, 1e-9);
        assert_eq!(scores.r2, None);
    }
    assert_eq!((trial.labelled(), trial.constant().roc_auc), (45, Some(0.5)));
}

#[test]
fn r_squared_is_the_share_of_variance_that_can_be_explained() {
    assert_eq!(r_squared(&[1.0, 2.0, 4.0], &[1.0, 2.0, 3.0]), Some(0.5));
    assert_eq!(r_squared(&[1.0, 2.0, 3.0], &[0.1; 3]), None);
    // The target is 2x plus noise of x's variance, so 4/5 of it can be explained.
    let mut random = fastrand::Rng::with_seed(0);
    let x: Vec<f32> = (0..3000).map(|_| random.f32()).collect();
    let y = x.iter().map(|&x| 1e6 + 2.0 * f64::from(x) + random.f64());
    let target = TargetValues::Numbers(
        y.enumerate().map(|(row, y)| if row % 7 == 0 { f64::NAN } else { y }).collect(),
    );
    let trial = Trial::new(&target, &every(3000), Splitter::Folds(5), None, 0);
    assert_near(trial.score(Vectors::Dense(Matrix::new("x", &x, 1).unwrap())).r2, 0.8, 0.02);
    assert_near(trial.constant().r2, 0.0, 1e-9);
}

#[test]
fn copies_of_a_structure_cannot_vouch_for_each_other() {
    // Each structure has four copies, a column of its own, and a label that nothing else predicts.
    let groups: Vec<u32> = (0..400).map(|row| row / 4).collect();
    let (target, mut rows) = (classes(groups.iter().map(|group| group % 2)), SparseRows::new(100));
    groups.iter().for_each(|&group| rows.push_row([(group, 1.0)]));
    let accuracy = |groups| {
        Trial::new(&target, &every(400), Splitter::Folds(5), groups, 0)
            .score(Vectors::Sparse(&rows))
            .accuracy
    };
    assert_near(accuracy(None), 1.0, 0.05);
    assert_near(accuracy(Some(&groups)), 0.5, 0.01);
}

#[test]
fn a_training_share_is_taken_from_each_class() {
    let strata: Vec<u32> = (0..400).map(|row| [0, 0, 1, UNKNOWN][row % 4]).collect();
    let draws = Splitter::Share(0.1).holdouts(&strata, None, 0);
    for Holdout { train, test, .. } in &draws {
        let rare = train.iter().filter(|&&row| strata[row] == 1).count();
        assert_eq!((train.len(), rare, test.len()), (30, 10, 270));
    }
    assert!(draws.len() == 5 && draws[0] != draws[1]);
}

#[test]
fn one_class_or_none_has_no_scores() {
    let x = Vectors::Dense(Matrix::new("x", &[1.0, 2.0, 3.0, 4.0], 1).unwrap());
    for codes in [[1, 1, 1, UNKNOWN], [UNKNOWN; 4], [0, UNKNOWN, UNKNOWN, UNKNOWN]] {
        let target = classes(codes);
        let trial = Trial::new(&target, &every(4), Splitter::Folds(5), None, 0);
        assert_eq!([trial.score(x), trial.constant()], [ProbeScores::default(); 2]);
    }
}

#[test]
fn structures_and_scaffolds_ignore_spelling() {
    let dataset =
        molecules("CCO OCC COC c1ccccc1C C1=CC=CC=C1CO C1CCCCC1 c1ccccc1Cc1ccccc1 c1ccncc1");
    assert_eq!(structure_groups(&dataset), [0, 0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(scaffold_groups(&dataset), [0, 0, 0, 1, 1, 2, 3, 4]);
}

#[test]
fn fingerprints_count_what_is_there() {
    // Ethanol has 3 atoms and 3 sets of bonds; benzene's atoms are alike; all of butane's bonds are
    // within reach of two atoms; methane has only its atom. RDKit counts the same.
    let rows = morgan(&molecules(&"CCO c1ccccc1 CCCC C ".repeat(2)));
    assert_eq!([0, 1, 2, 3].map(|row| rows.row(row).0.len()), [6, 3, 5, 1]);

    // All three nodes of a path start alike; from then on its ends differ from its middle.
    let path: (usize, &[[u32; 2]]) = (3, &[[0, 1], [1, 2]]);
    let rows = wl_counts(&Dataset::new(Level::Graph, collection(&[path, path])));
    let mut counts: Vec<u32> =
        rows.row(0).1.iter().map(|value| value.exp_m1().round() as u32).collect();
    counts.sort_unstable();
    assert_eq!(counts, [1, 1, 1, 2, 2, 2, 3]);
}

#[test]
fn trivial_edge_scores_follow_their_definitions() {
    let dataset = molecules("OC1CC1CC1CC1");
    let mut edges: Vec<_> = (0..9)
        .map(|edge| {
            let scores = [EdgeBaseline::Degree, EdgeBaseline::Rarity, EdgeBaseline::Cycle];
            let mut ends = dataset.graphs.edges()[edge];
            ends.sort_unstable();
            (ends, scores.map(|baseline| baseline.scores(&dataset, 0)[edge] as i32))
        })
        .collect();
    edges.sort_unstable();
    let wanted = [
        [-4, -1, 0],
        [-5, -8, 1],
        [-6, -8, 1],
        [-5, -8, 1],
        [-5, -8, 0],
        [-5, -8, 0],
        [-5, -8, 1],
        [-5, -8, 1],
        [-4, -8, 1],
    ];
    assert_eq!(Vec::from_iter(edges.iter().map(|edge| edge.1)), wanted);

    let odd =
        Dataset::new(Level::Node, Graphs::single(3, vec![[0, 1], [1, 0], [1, 2], [2, 2]], false));
    assert_eq!(EdgeBaseline::Cycle.scores(&odd, 0), [1.0, 1.0, 0.0, 1.0]);
}

#[test]
fn edge_auc_is_pooled_or_averaged() {
    let path: (usize, &[[u32; 2]]) = (3, &[[0, 1], [1, 2]]);
    let (graphs, scores) = (collection(&[path; 3]), [0.9, 0.8, 0.3, 0.2, 0.5, 0.99]);
    let truth = [Some(true), Some(false), Some(true), Some(false), Some(false), None];
    let auc = EdgeAuc::new(&graphs, &[0, 1, 2], &scores, &truth);
    assert_eq!((auc.edge_auc, auc.edge_auc_per_graph), (Some(4.0 / 6.0), Some(1.0)));
    assert_eq!(EdgeAuc::new(&graphs, &[2], &scores, &truth), EdgeAuc::default());
}

#[test]
fn spread_bins_are_closed_on_the_right() {
    let spread = Spread::new(&[0.0, 0.1, 0.3, 1.0]).unwrap();
    assert_eq!(spread.histogram, [0.5, 0.0, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.25]);
    assert_near(Some(spread.mean), 0.35, 1e-6);
    assert_near(Spread::new(&[0.2, 0.2, 0.2, 0.9]).unwrap().bimodality, 1.0, 1e-6);
    let even: Vec<f32> = (0..1000).map(|at| at as f32 / 1000.0).collect();
    assert_near(Spread::new(&even).unwrap().bimodality, 5.0 / 9.0, 1e-4);
    assert_eq!((Spread::new(&[0.7; 3]).unwrap().bimodality, Spread::new(&[])), (None, None));
}

#[test]
fn continuity_compares_the_degrees_of_the_top_edges() {
    let path: (usize, &[[u32; 2]]) = (4, &[[0, 1], [1, 2], [2, 3]]);
    let (graphs, scores) =
        (collection(&[path, path, (2, &[[0, 1]])]), [0.9, 0.8, 0.1, 0.9, 0.1, 0.8, 0.5]);
    let vectors = Matrix::new("z", &[0.0, 1.0, 5.0], 1).unwrap();
    // With one edge each the degrees are 0011, 0011 and 11: W is 0 between the paths, else 1/2.
    let free = Continuity::new(&graphs, &[0, 1, 2], vectors, &scores, None).unwrap();
    assert_near(Some(free.local), 0.5 / 3.0, 1e-9);
    assert_near(Some(free.gap), 2.0 / 9.0 - 0.5 / 3.0, 1e-9);
    // With two they are 0112, 1111 and 11: W is 1/2 from the first, else 0.
    let truth = [true, true, false, true, true, false, true].map(Some);
    let paper = Continuity::new(&graphs, &[0, 1, 2], vectors, &scores, Some(&truth)).unwrap();
    assert_near(Some(paper.local), 1.0 / 3.0, 1e-9);
    assert_near(Some(paper.global), 2.0 / 9.0, 1e-9);
    assert_eq!(Continuity::new(&graphs, &[0], vectors, &scores, None), None);
}

#[test]
fn agreement_goes_by_ranks_and_neighbours() {
    let graphs = Graphs::single(44, vec![[0, 1]; 4], false);
    // Four far clusters of 11. In the second run, items 0 and 11 have changed places: they share
    // no neighbours with the first run, and the 20 others of their clusters share nine.
    let first: Vec<f32> = (0..44).map(|item| (item / 11 * 100 + item) as f32).collect();
    let mut second = first.clone();
    second.swap(0, 11);
    let vectors = [&first, &second].map(|values| Matrix::new("z", values, 1).unwrap());
    let found = Agreement::new(&graphs, vectors, [&[0.1, 0.2, 0.3, 0.4], &[0.0, 0.9, 0.5, 1.0]]);
    assert_near(found.edge_spearman, 1.0 - 6.0 * 2.0 / (4.0 * 15.0), 1e-9);
    assert_near(found.shared_neighbours, (22.0 + 20.0 * 0.9) / 44.0, 1e-9);
    assert_eq!(
        Agreement::new(&graphs, vectors, [&[0.5; 4], &[0.0, 0.9, 0.5, 1.0]]).edge_spearman,
        None
    );
}

#[test]
fn a_label_in_disguise_is_found_and_noise_is_not() {
    let (mut random, labels) =
        (fastrand::Rng::with_seed(0), Vec::from_iter((0..300).map(|row| row % 3)));
    let mut numbers = |shift: f64| {
        Values::Numbers(
            labels.iter().map(|&class| shift * f64::from(class) + random.f64()).collect(),
        )
    };
    let renamed = Values::Categories(Categories::sorted(&Vec::from_iter(
        labels.iter().map(|class| (class + 1) % 3),
    )));
    for (values, leaks) in
        [(numbers(0.0), false), (numbers(0.3), false), (numbers(2.0), true), (renamed, true)]
    {
        let mut dataset = Dataset::new(Level::Node, Graphs::single(300, Vec::new(), false));
        dataset.node_columns.push(Column { name: "x".into(), values });
        let encoding = Encoding::fit(&dataset);
        let (inputs, names) = (encoding.apply(&dataset).unwrap(), encoding.node_feature_names());
        let numeric = TargetValues::Numbers(labels.iter().map(|&class| class.into()).collect());
        for target in [classes(labels.clone()), numeric] {
            let found = giveaway(&dataset, &inputs, &names, &target);
            assert_eq!(found.map(|found| found.feature).as_deref(), leaks.then_some("x"));
        }
    }
}

#[test]
fn an_edge_feature_can_give_a_node_away() {
    // Every fifth node flags the one edge that it sends.
    let edges = Vec::from_iter((0..100).map(|node| [node, (node * 7 + 1) % 100]));
    let mut dataset = Dataset::new(Level::Node, Graphs::single(100, edges, true));
    let values = Values::Numbers((0..100).map(|edge| f64::from(edge % 5 == 0)).collect());
    dataset.edge_columns.push(Column { name: "held".into(), values });
    let encoding = Encoding::fit(&dataset);
    let names = [encoding.node_feature_names(), encoding.edge_feature_names()].concat();
    let found = |period: u32| {
        let target = classes((0..100).map(|node| u32::from(node % period == 0)));
        giveaway(&dataset, &encoding.apply(&dataset).unwrap(), &names, &target)
    };
    assert_eq!((found(5).unwrap().feature.as_str(), found(3)), ("held", None));
}

#[test]
fn wide_vectors_are_probed_as_well_as_the_factors_behind_them() {
    // 400 columns mix four factors. One target is the first factor, and the other is noise.
    let mut random = fastrand::Rng::with_seed(0);
    let mut draw = |count| Vec::from_iter((0..count).map(|_| random.f32() - 0.5));
    let (factors, mixing, mut x) = (draw(4 * 150), draw(4 * 400), draw(150 * 400));
    for (at, value) in x.iter_mut().enumerate() {
        let terms = (0..4).map(|k| factors[at / 400 * 4 + k] * mixing[at % 400 * 4 + k]);
        *value = 0.1 * *value + terms.sum::<f32>();
    }
    let r2 = |values: &[f32]| {
        let target = TargetValues::Numbers(values.iter().step_by(4).map(|&y| y.into()).collect());
        Trial::new(&target, &every(150), Splitter::Folds(3), None, 0)
            .score(Vectors::Dense(Matrix::new("x", &x, 400).unwrap()))
            .r2
    };
    assert_near(r2(&factors), 1.0, 0.01);
    assert_near(r2(&draw(4 * 150)), 0.0, 0.1);
}

#[test]
fn one_outsized_item_does_not_decide_r_squared() {
    let mut x: Vec<f32> = (0..50).map(|row| row as f32).collect();
    let target = TargetValues::Numbers(x.iter().map(|&x| f64::from(x % 40.0)).collect());
    let parts = [vec![Part::Train; 40], vec![Part::Test; 10]].concat();
    x[40..].copy_from_slice(&[-1e6, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]);
    let trial = Trial::new(&target, &every(50), Splitter::Given(&parts), None, 0);
    assert_near(trial.score(Vectors::Dense(Matrix::new("x", &x, 1).unwrap())).r2, 1.0, 0.01);
}
