use std::collections::BTreeSet;

use fastrand::Rng;
use glassgraph_data::generate::{GenerateOptions, Generated, NAMES, ba2motifs, generate};
use tempfile::TempDir;

use crate::common::sample;
use crate::*;

fn sized(size: usize, seed: u64) -> GenerateOptions {
    GenerateOptions { size: Some(size), seed, ..GenerateOptions::default() }
}

fn made(name: &str, options: GenerateOptions) -> Dataset {
    generate(name, &options).unwrap().into_dataset()
}

fn written(generated: &Generated) -> (TempDir, Vec<std::path::PathBuf>) {
    let folder = TempDir::new().unwrap();
    let files = generated.write(folder.path()).unwrap();
    (folder, files)
}

/// One graph's motif, numbered from the first of its last five nodes.
fn motif(dataset: &Dataset, graph: usize) -> Vec<[u32; 2]> {
    let first = dataset.graphs.node_range(graph).end as u32 - 5;
    let truth = dataset.edge_truth.as_ref().unwrap();
    let edges = dataset.graphs.edge_range(graph).map(|at| (dataset.graphs.edges()[at], truth[at]));
    assert!(edges.clone().all(|([lower, _], marked)| marked == (lower >= first)));
    edges.filter(|edge| edge.1).map(|edge| edge.0.map(|node| node - first)).collect()
}

#[test]
fn what_is_written_reads_back_also_with_its_rows_shuffled() {
    let mut rng = Rng::with_seed(3);
    for name in NAMES.repeat(6) {
        let published = name == "spmotif" && rng.bool();
        let options = GenerateOptions { published, ..sized(rng.usize(30..150), rng.u64(..)) };
        let generated = generate(name, &options).unwrap();
        let (folder, files) = written(&generated);
        let expected = content(generated.into_dataset());
        assert!(content(read(&folder)) == expected, "{name} {options:?}");

        let seed = rng.u64(..);
        for path in files {
            let part = &path.file_name().unwrap().to_str().unwrap()[name.len()..];
            if part == "_A.txt" || part.starts_with("_edge") {
                let text = std::fs::read_to_string(&path).unwrap();
                let mut lines: Vec<_> = text.lines().collect();
                Rng::with_seed(seed).shuffle(&mut lines);
                std::fs::write(&path, lines.join("\n")).unwrap();
            }
        }
        assert!(content(read(&folder)) == expected, "shuffled {name} {options:?}");
    }
}

#[test]
fn writing_replaces_nothing() {
    let generated = generate("tree-grid", &sized(30, 0)).unwrap();
    assert!(generated.write(written(&generated).0.path()).is_err());
}

/// A new version of the random generator would change everyone's data.
#[test]
fn a_seed_fixes_the_bytes() {
    let digest = |names: &[&str], seed| {
        let mut hasher = blake3::Hasher::new();
        for name in names {
            let (_folder, files) = written(&generate(name, &sized(100, seed)).unwrap());
            files.iter().for_each(|file| _ = hasher.update(&std::fs::read(file).unwrap()));
        }
        hasher.finalize().to_hex()[..16].to_owned()
    };
    assert_eq!(digest(&NAMES[..4], 7), "420e3ead43e6a06b");
    assert_eq!(digest(&NAMES[4..], 7), "0be0b93b387d5f93");
    assert!(NAMES.chunks(1).all(|name| digest(name, 7) != digest(name, 8)));
}

#[test]
fn communities_have_ten_edges_a_node_a_hub_and_classes_that_keep_together() {
    let dataset = made("communities", sized(20_000, 0));
    let (edges, codes) = (dataset.graphs.edges(), &classes(&dataset).codes);
    assert!(edges.len() == 200_000 && edges.is_sorted_by(|a, b| a < b));
    let mut degrees = vec![0; 20_000];
    edges.as_flattened().iter().for_each(|&node| degrees[node as usize] += 1);
    degrees.sort_unstable();
    assert!(degrees[19_999] >= 2000 && degrees[19_980] > 10 * degrees[10_000]);
    let alike = edges.iter().filter(|[u, v]| codes[*u as usize] == codes[*v as usize]).count();
    assert!((80_000..120_000).contains(&alike), "{alike}");
    assert_eq!(dense(&dataset.node_columns[0].values).len(), 20_000 * 128);
}

#[test]
fn ba2motifs_are_preferential_trees_with_a_cycle_or_a_house() {
    let dataset = ba2motifs(1000, 0);
    assert_eq!(
        (classes(&dataset).counts(), split_sizes(&dataset)),
        (vec![500; 2], [800, 100, 100])
    );
    assert_eq!(dense(&dataset.node_columns[0].values), vec![0.1; 250_000]);
    let mut leaves = 0;
    for (graph, &class) in classes(&dataset).codes.iter().enumerate() {
        assert_eq!(motif(&dataset, graph).len(), 5 + class as usize);
        let base: Vec<_> = dataset.graphs.local_edges(graph).filter(|ends| ends[0] < 20).collect();
        assert_eq!(BTreeSet::from_iter(base.iter().map(|ends| ends[1])), (1..=20).collect());
        assert!(base.len() == 20 && base.contains(&[0, 20]));
        leaves += (2..20).filter(|&node| base.iter().all(|ends| ends[0] != node)).count();
    }
    // Node i stays a leaf with the product of 1 - 1/(2t) for t from i to 18; uniformly, 9.95 do.
    let stays = |node: u32| (node..19).map(|t| 1.0 - 0.5 / f64::from(t)).product::<f64>();
    assert!((leaves as f64 / 1000.0 - (2..20).map(stays).sum::<f64>()).abs() < 0.2);
}

#[test]
fn motifs_are_those_of_the_published_files() {
    let (Some(ba), Some(syn)) = (sample("ba2motif"), sample("pgexplainer_syn/datasets.zip")) else {
        return;
    };
    let (theirs, ours) = (read(ba), ba2motifs(2, 0));
    assert_eq!([motif(&ours, 0), motif(&ours, 1)], [motif(&theirs, 0), motif(&theirs, 999)]);
    for (name, file, random) in [("tree-cycles", "syn3.pkl", 41), ("tree-grid", "syn4.pkl", 15)] {
        let (theirs, ours) = (read(syn.join(file)), made(name, GenerateOptions::default()));
        assert_eq!(marked_edges(&ours), marked_edges(&theirs));
        assert_eq!((&ours.labels, split_sizes(&ours)), (&theirs.labels, split_sizes(&theirs)));
        assert_eq!(ours.node_columns, theirs.node_columns);
        let (ours, theirs) = (ours.graphs.edges(), theirs.graphs.edges());
        assert_eq!(ours.len(), theirs.len());
        assert!(ours.iter().filter(|edge| !theirs.contains(edge)).count() <= random);
    }
}

#[test]
fn trees_scale_to_a_million_nodes() {
    let dataset = made("tree-cycles", sized(871 * 1200, 0));
    let edges = dataset.graphs.edges();
    assert_eq!((edges.len(), marked_edges(&dataset).len()), (972 * 1200 - 1, 360 * 1200));
    assert_eq!(classes(&dataset).counts(), [511 * 1200, 360 * 1200]);
    assert!(edges.is_sorted_by(|a, b| a < b) && edges.iter().all(|[a, b]| a < b));
}

/// Tree (0), ladder (1) or wheel (2), told by edges per node, and the number of its nodes.
fn base(dataset: &Dataset, graph: usize) -> (usize, usize) {
    let nodes = dataset.graphs.node_range(graph).len() - 5;
    let edges = dataset.graphs.local_edges(graph).filter(|ends| (ends[1] as usize) < nodes).count();
    ([1.25, 1.7].iter().filter(|&&least| edges as f64 > least * nodes as f64).count(), nodes)
}

#[test]
fn spmotif_is_biased_in_training_alone() {
    for bias in [0.0, 0.5, 0.9] {
        let dataset = made("spmotif", GenerateOptions { bias: Some(bias), ..sized(6000, 1) });
        assert_eq!(split_sizes(&dataset), [3000, 1000, 2000]);
        let class = |graph: usize| classes(&dataset).codes[graph] as usize;
        for (graphs, expected) in [(0..3000, bias), (3000..6000, 1.0 / 3.0)] {
            let favoured = graphs.filter(|&graph| base(&dataset, graph).0 == class(graph)).count();
            assert!((favoured as f64 / 3000.0 - expected).abs() < 0.03, "{bias}: {favoured}");
        }
        assert!((0..6000).all(|graph| motif(&dataset, graph).len() == [5, 6, 6][class(graph)]));
        assert_ne!(motif(&dataset, 1), motif(&dataset, 2));
    }
}

#[test]
fn only_published_spmotif_has_one_way_arcs_and_telling_trees() {
    for published in [false, true] {
        let dataset = made("spmotif", GenerateOptions { published, ..sized(1800, 2) });
        assert_eq!(dataset.graphs.is_directed(), published);
        assert!(dataset.graphs.edges().iter().all(|[a, b]| a < b));
        let tree_sizes = |class| {
            let bases = (class..900).step_by(3).map(|graph| base(&dataset, graph));
            BTreeSet::from_iter(bases.filter(|base| base.0 == 0).map(|base| base.1))
        };
        assert_eq!(tree_sizes(0), [15, 40].into());
        let others = if published { [1, 3, 4, 7, 13].into() } else { tree_sizes(0) };
        assert_eq!((&tree_sizes(1), &tree_sizes(2)), (&others, &others));
    }
}

#[test]
fn options_that_cannot_work_are_refused() {
    let biased = |bias| GenerateOptions { bias: Some(bias), ..sized(30, 0) };
    let faults = [
        ("cora", sized(30, 0), "choose from ba2motifs"),
        ("ba2motifs", sized(0, 0), "2 to 2000000 graphs"),
        ("spmotif", sized(usize::MAX, 0), "3 to 1000000 graphs"),
        ("tree-grid", sized(50_000_001, 0), "30 to 50000000 nodes"),
        ("spmotif", biased(f64::NAN), "from 0 to 1"),
        ("tree-grid", biased(0.5), "--bias applies only"),
    ];
    for (name, options, words) in faults {
        let message = generate(name, &options).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
