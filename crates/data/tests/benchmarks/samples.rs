//! The public datasets, against counts that were taken from their files with other tools.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::sample;
use crate::*;

/// Graphs, nodes, distinct pairs without self-loops, node and edge features, classes, marked edges.
fn counts(dataset: &Dataset) -> [usize; 7] {
    let width = |columns: &[glassgraph_data::Column]| {
        let widths = columns.iter().map(|column| match &column.values {
            Values::Categories(categories) => categories.names.len(),
            other => matrix(other).width(),
        });
        if dataset.reading.format == "OGB" { columns.len() } else { widths.sum() }
    };
    let graphs = &dataset.graphs;
    [
        graphs.len(),
        graphs.node_count(),
        graphs.edges().iter().filter(|[a, b]| a != b).count(),
        width(&dataset.node_columns),
        width(&dataset.edge_columns),
        classes(dataset).names.len(),
        marked_edges(dataset).len(),
    ]
}

fn load(name: &str) -> Option<Dataset> {
    match name.split_once(':') {
        Some((archive, member)) => Some(read(sample(archive)?.join(member))),
        None => sample(name).map(read),
    }
}

#[test]
fn each_has_its_counts() {
    const NO_SPLIT: [usize; 3] = [0; 3];
    #[rustfmt::skip]
    let expected = [
        ("mutagenicity", [4337, 131_488, 133_447, 14, 3, 2, 3676], NO_SPLIT),
        ("ba2motif", [1000, 25_000, 25_460, 10, 0, 2, 5540], NO_SPLIT),
        ("spmotif_0.5", [6000, 111_734, 166_679, 0, 0, 3, 36_000], [3000, 3000, 0]),
        ("spmotif_0.5/train.npy", [3000, 55_436, 82_591, 0, 0, 3, 18_000], NO_SPLIT),
        ("MUTAG", [188, 3371, 3721, 7, 4, 2, 0], NO_SPLIT),
        ("PROTEINS", [1113, 43_471, 81_044, 1 + 3, 0, 2, 0], NO_SPLIT),
        ("ENZYMES", [600, 19_580, 37_282, 18 + 3, 0, 6, 0], NO_SPLIT),
        ("DD", [1178, 334_925, 843_046, 82, 0, 2, 0], NO_SPLIT),
        ("ogbg_molbbbp", [2039, 49_068, 52_921, 9, 3, 2, 0], [1631, 204, 204]),
        ("planetoid_cora", [1, 2708, 5278, 1433, 0, 7, 0], [140, 500, 1000]),
        ("planetoid_citeseer", [1, 3327, 4552, 3703, 0, 6, 0], [120, 500, 1000]),
        ("linqs_cora", [1, 2708, 5278, 1433, 0, 7, 0], NO_SPLIT),
        ("linqs_citeseer", [1, 3312, 4536, 3703, 0, 6, 0], NO_SPLIT),
        ("amazon_photo", [1, 7650, 119_081, 745, 0, 8, 0], NO_SPLIT),
        ("amazon_computers", [1, 13_752, 245_861, 767, 0, 10, 0], NO_SPLIT),
        ("coauthor_cs", [1, 18_333, 81_894, 6805, 0, 15, 0], NO_SPLIT),
        ("citation_npz/cora.npz", [1, 2708, 5278, 1433, 0, 7, 0], NO_SPLIT),
        ("citation_npz/citeseer.npz", [1, 3312, 4536, 3703, 0, 6, 0], NO_SPLIT),
        ("citation_npz/cora_ml.npz", [1, 2995, 8158, 2879, 0, 7, 0], NO_SPLIT),
        ("citation_npz/cora_ml_dotted_keys.npz", [1, 2995, 8158, 2879, 0, 7, 0], NO_SPLIT),
        ("pgexplainer_syn/datasets.zip:syn1.pkl", [1, 700, 2055, 10, 0, 4, 480], [560, 70, 70]),
        ("pgexplainer_syn/datasets.zip:syn2.pkl", [1, 1400, 4460, 10, 0, 8, 960], [1120, 140, 140]),
        ("pgexplainer_syn/datasets.zip:syn3.pkl", [1, 871, 971, 10, 0, 2, 360], [696, 87, 88]),
        ("pgexplainer_syn/datasets.zip:syn4.pkl", [1, 1231, 1565, 10, 0, 2, 960], [984, 123, 124]),
    ];
    for (name, expected, split) in expected {
        let Some(dataset) = load(name) else { return };
        assert_eq!((counts(&dataset), split_sizes(&dataset)), (expected, split), "{name}");
        assert!(!dataset.graphs.is_directed());
    }
}

#[test]
fn classes_have_their_sizes() {
    let expected: [(_, &[usize]); 5] = [
        ("mutagenicity", &[2401, 1936]),
        ("MUTAG", &[63, 125]),
        ("PROTEINS", &[663, 450]),
        ("ogbg_molbbbp", &[479, 1560]),
        ("spmotif_0.5", &[2000; 3]),
    ];
    for (name, sizes) in expected {
        let Some(dataset) = load(name) else { return };
        assert_eq!(classes(&dataset).counts(), sizes, "{name}");
    }
}

#[test]
fn archives_agree_with_their_folders() {
    let archives = [
        "mutagenicity/Mutagenicity.zip",
        "MUTAG/MUTAG.zip",
        "PROTEINS/PROTEINS.zip",
        "ENZYMES/ENZYMES.zip",
        "linqs_cora/cora.tgz",
    ];
    for archive in archives {
        let Some(path) = sample(archive) else { return };
        assert!(content(read(&path)) == content(read(path.parent().unwrap())), "{archive}");
    }
}

#[test]
fn editions_in_the_same_order_agree_but_for_names() {
    let pairs = [
        ["ba2motif", "ba2motif/BA-2motif.pkl"],
        ["citation_npz/cora_ml.npz", "citation_npz/cora_ml_dotted_keys.npz"],
    ];
    for names in pairs {
        let [Some(a), Some(b)] = names.map(load) else { return };
        assert!(a.graphs == b.graphs && a.node_columns == b.node_columns, "{names:?}");
        assert!(a.edge_truth == b.edge_truth && classes(&a).codes == classes(&b).codes);
    }
}

/// Each node's class, words and neighbours, under the node's `name`.
fn profiles(dataset: &Dataset, name: impl Fn(usize) -> String) -> BTreeMap<String, usize> {
    let mut neighbours = vec![BTreeSet::new(); dataset.graphs.node_count()];
    for &[a, b] in dataset.graphs.edges() {
        neighbours[a as usize].insert(name(b as usize));
        neighbours[b as usize].insert(name(a as usize));
    }
    let (features, mut profiles) = (matrix(&dataset.node_columns[0].values), BTreeMap::new());
    for (node, class) in spelt(classes(dataset)).into_iter().enumerate() {
        let words: Vec<_> = features.row(node).collect();
        let profile = format!("{} {class} {words:?} {:?}", name(node), neighbours[node]);
        *profiles.entry(profile).or_default() += 1;
    }
    profiles
}

#[test]
fn linqs_and_npz_agree_paper_by_paper() {
    for name in ["cora", "citeseer"] {
        let editions = [format!("linqs_{name}"), format!("citation_npz/{name}.npz")];
        let [Some(a), Some(b)] = editions.map(|name| load(&name)) else { return };
        let by_id = |data: &Dataset| profiles(data, |node| data.node_ids.get(node).to_string());
        assert!(by_id(&a) == by_id(&b), "{name}");
    }
}

/// Planetoid has no ids and orders words its own way, so a paper is known by how many it has.
#[test]
fn planetoid_classes_have_the_names_of_the_linqs_editions() {
    let papers = |dataset: Dataset| {
        let features = matrix(&dataset.node_columns[0].values);
        let papers =
            spelt(classes(&dataset)).into_iter().enumerate().filter(|paper| paper.1 != "?");
        let papers = papers.map(|(node, class)| (class.to_owned(), features.row(node).count()));
        let mut papers = Vec::from_iter(papers);
        papers.sort();
        papers
    };
    for name in ["cora", "citeseer"] {
        let editions = ["planetoid", "linqs"].map(|layout| load(&format!("{layout}_{name}")));
        let [Some(a), Some(b)] = editions else { return };
        assert!(papers(a) == papers(b), "{name}");
    }
}

#[test]
fn coauthor_is_named_sparse_and_binary() {
    let Some(dataset) = load("coauthor_cs") else { return };
    assert_eq!(classes(&dataset).names[..2], ["bioinformatics", "machine_learning"]);
    let Features::Sparse(words) = matrix(&dataset.node_columns[0].values) else { panic!("dense") };
    assert_eq!(words.stored(), 1_092_079);
    assert!((0..words.rows()).flat_map(|row| words.row(row).1).all(|&value| value == 1.0));
}

#[test]
fn incomplete_pubmed_names_its_missing_file() {
    let Some(path) = sample("planetoid_pubmed_incomplete") else { return };
    assert_refused(path, "ind.pubmed.allx: the dataset needs this file");
}
