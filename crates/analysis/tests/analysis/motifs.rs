//! Motifs, on graphs whose kept edges are chosen here.

use glassgraph_analysis::*;
use glassgraph_data::{Categories, Column, Dataset, Graphs, Labels, Level, Values};

use crate::metrics::molecules;

/// Equal scores tie, so every edge is kept.
fn all_kept(dataset: &Dataset) -> Motifs {
    Motifs::find(dataset, &vec![1.0; dataset.graphs.edges().len()], &[])
}

fn counts(motifs: &Motifs) -> Vec<(&str, usize)> {
    motifs.list.iter().map(|motif| (&*motif.name, motif.count)).collect()
}

#[test]
fn a_graph_keeps_as_many_edges_as_its_scores_add_up_to() {
    let path = Graphs::single(7, (0..6).map(|node| [node, node + 1]).collect(), false);
    let kept =
        |scores: [f32; 6]| Vec::from_iter((0..6).filter(|&at| kept_edges(&path, &scores)[at]));
    assert_eq!(kept([0.1, 0.9, 0.0, 0.7, 0.2, 0.1]), [1, 3]);
    assert_eq!(kept([0.0, 0.4, 0.0, 0.4, 0.0, 0.0]), [1, 3], "ties stay together");
    assert_eq!(kept([0.94, 0.95, 0.96, 0.97, 0.98, 0.99]), [3, 4, 5], "at most half");
    assert!(kept([0.01; 6]).is_empty());
}

#[test]
fn a_kept_group_is_one_fragment_however_it_is_spelt() {
    let dataset = molecules("CCCCCC[N+](=O)[O-] [O-][N+](=O)CCCCCCC O=[N+]([O-])C1CCCCC1 CCCCCC");
    let Values::Categories(elements) = &dataset.node_columns[0].values else { panic!() };
    let is_nitrogen = |&atom: &u32| elements.names[elements.codes[atom as usize] as usize] == "N";
    let scores = Vec::from_iter(
        dataset.graphs.edges().iter().map(|ends| f32::from(ends.iter().any(is_nitrogen))),
    );
    let motifs = Motifs::find(&dataset, &scores, &[]);
    assert_eq!(counts(&motifs), [("C[N+]([O-])=O", 3)]);
    assert_eq!(motifs.of_item, [vec![0], vec![0], vec![0], vec![]]);
    assert_eq!(motifs.list[0].examples[0].edges, [5, 6, 7]);

    // Another dataset numbers its elements otherwise.
    let other = molecules("BrC.C[N+](=O)[O-] CN(C)O");
    assert_eq!(motifs.vocabulary.find_in(&other, &[1.0; 7]), [vec![0], vec![]]);
}

#[test]
fn shapes_that_colour_refinement_confuses_stay_apart() {
    let motifs =
        all_kept(&molecules("C1CCC2CCCCC2C1 C1CCC(C1)C1CCCC1 C12CCCCC1CCCC2 C1(CCCC1)C1CCCC1"));
    let whole: Vec<_> = motifs.list.iter().filter(|motif| motif.edges.len() == 11).collect();
    assert_eq!(Vec::from_iter(whole.iter().map(|motif| motif.count)), [2, 2]);
}

#[test]
fn the_order_of_nodes_and_edges_changes_no_motif() {
    let mut random = fastrand::Rng::with_seed(0);
    for directed in [false, true] {
        let edge = |random: &mut fastrand::Rng| [random.u32(..9), random.u32(..9)];
        let drawn: Vec<Vec<_>> =
            (0..60).map(|at| (0..6 + at / 4).map(|_| edge(&mut random)).collect()).collect();
        let [first, second] = [(); 2].map(|()| {
            let mut graphs = Graphs::new(directed);
            for edges in drawn.iter().chain(&drawn) {
                let (mut names, mut edges) = (Vec::from_iter(0..9), edges.clone());
                random.shuffle(&mut names);
                random.shuffle(&mut edges);
                graphs.push(9, edges.iter().map(|ends| ends.map(|node| names[node as usize])));
            }
            let Motifs { mut list, of_item, .. } = all_kept(&Dataset::new(Level::Graph, graphs));
            assert!(list.len() > 60 && of_item[..60] == of_item[60..]);
            list.iter_mut().for_each(|motif| motif.examples.clear());
            list
        });
        assert!(first == second);
    }
}

#[test]
fn rings_stay_whole_and_shared_motifs_leave_out_their_parts() {
    let motifs = all_kept(&molecules("Clc1ccccc1CCCBr Clc1ccccc1CCCI c1ccccc1 c1ccccc1F"));
    let is_open_ring = |motif: &Motif| motif.name.contains('c') && !motif.name.contains('1');
    assert!(!motifs.list.iter().any(is_open_ring), "{:?}", counts(&motifs));
    let shared = |a: usize, b: usize| {
        let shared = motifs.vocabulary.shared(&motifs.of_item[a], &motifs.of_item[b]);
        Vec::from_iter(shared.into_iter().map(|motif| motif.1))
    };
    assert_eq!(shared(0, 3), ["c1ccccc1"]);
    assert!(
        shared(0, 1).iter().any(|name| name.contains("Cl")) && !shared(0, 1).contains(&"c1ccccc1")
    );
}

#[test]
fn labels_describe_motifs_and_chance_does_not() {
    let mut dataset = molecules(&"CC#N CCl ".repeat(40));
    let bare = all_kept(&dataset);
    let task =
        |name: &str, value: fn(usize) -> f64| (name.to_owned(), (0..80).map(value).collect());
    dataset.labels = Some(Labels::Numbers(vec![
        task("toxic", |item| if item < 8 { f64::NAN } else { f64::from(item % 2 == 0) }),
        task("noise", |item| f64::from(item % 7 < 3)),
        task("mass", |item| (item % 2 * 100 + item) as f64),
    ]));
    let motifs = all_kept(&dataset);
    assert_eq!((counts(&motifs), &motifs.of_item), (counts(&bare), &bare.of_item));
    let groups = |at: usize| {
        Vec::from_iter(motifs.list[at].labels.iter().map(|own| (&*own.group, own.count)))
    };
    assert_eq!(groups(0), [("toxic = 1", 36), ("mass low", 20)]);
    assert_eq!(groups(1), [("toxic = 0", 36), ("mass high", 20)]);
    // Two of twelve tests have p = 1 / C(72, 36).
    let surest = &motifs.list[0].labels[0];
    assert_eq!((surest.share, surest.share_elsewhere), (1.0, 0.0));
    assert!((surest.q_value * 4.425_125_402_768_368e20 / 6.0 - 1.0).abs() < 1e-9);
}

#[test]
fn a_network_has_motifs_around_its_nodes() {
    // Rings of five hang on a hub, by edges that are not kept. One triangle does not recur.
    let with_rings = |rings: u32| {
        let ring = |first: u32| (0..5).map(move |at| [first + at, first + (at + 1) % 5]);
        let mut edges: Vec<_> = (0..rings).flat_map(|at| ring(100 + 5 * at)).collect();
        edges.extend([[1, 2], [2, 3], [3, 1]]);
        let (mut scores, nodes) = (vec![1.0; edges.len()], 100 + 5 * rings);
        edges.extend((1..nodes).map(|node| [0, node]));
        scores.resize(edges.len(), 0.0);
        let mut dataset = Dataset::new(Level::Node, Graphs::single(nodes as usize, edges, false));
        let kinds = Categories::sorted(&Vec::from_iter(
            (0..nodes).map(|node| ["bank", "shop"][usize::from(node % 5 > 0)]),
        ));
        dataset
            .node_columns
            .push(Column { name: "role".into(), values: Values::Categories(kinds) });
        let is_inside = |node| (100..nodes).contains(&node) || node < 20;
        dataset.labels =
            Some(Labels::Classes(Categories::sorted(&Vec::from_iter((0..nodes).map(is_inside)))));
        Motifs::find(&dataset, &scores, &[])
    };
    let (few, many) = (with_rings(2), with_rings(12));
    assert_eq!(counts(&many), [("ring of 5 nodes; role: bank, shop ×4", 60)]);
    assert_eq!(
        Vec::from_iter(many.list[0].examples.iter().map(|own| own.item)),
        [100, 105, 110, 115, 120]
    );
    assert_eq!(many.list[0].labels[0].group, "true");
    assert!(few.list[0].labels.is_empty(), "ten nodes in two rings are two cases");
}

#[test]
fn shapes_have_names() {
    for (name, directed, edges) in [
        ("house with 1 more attached", false, "01 12 23 30 04 14 25"),
        ("mesh of 5 nodes and 6 links", false, "02 03 04 12 13 14"),
        ("clique of 4 nodes", false, "01 02 03 12 13 23"),
        ("tree of 5 nodes", false, "01 12 13 34"),
        ("triangle (a one-way loop)", true, "01 12 20"),
        ("triangle", true, "01 12 02"),
        ("triangle (1 two-way)", true, "01 10 12 20"),
        ("path of 3 nodes (→←)", true, "01 21"),
        ("star with 3 leaves (2 in, 1 out)", true, "10 20 03"),
    ] {
        let edge = |ends: &str| [0, 1].map(|at| u32::from(ends.as_bytes()[at] - b'0'));
        let mut graphs = Graphs::new(directed);
        (0..2).for_each(|_| graphs.push(6, edges.split(' ').map(edge)));
        assert_eq!(counts(&all_kept(&Dataset::new(Level::Graph, graphs))), [(name, 2)]);
    }
}

#[test]
fn written_smiles_read_back_as_the_same_molecules() {
    let smiles = "CC(=O)Oc1ccccc1C(=O)O [Na+].CC(=O)[O-] c1cc[nH]c1 Cn1cnc2c1c(=O)n(C)c(=O)n2C [CH3] \
        c1ccccc1-c1ccsc1 C12C3C4C1C5C2C3C45 OS(=O)(=O)C#N [NH3]->[Pt](Cl)Cl c1cc[se]c1 [H][H] [Fe+3]";
    let dataset = molecules(smiles);
    let written = molecule_smiles(&dataset).unwrap();
    assert_eq!(written[..3], ["CC(=O)Oc1ccccc1C(=O)O", "[Na+].CC(=O)[O-]", "c1cc[nH]c1"]);
    let both = molecules(&format!("{smiles} {}", written.join(" ")));
    assert_eq!(structure_groups(&both), Vec::from_iter((0..12).chain(0..12)));
}
