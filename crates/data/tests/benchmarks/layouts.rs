//! Planetoid, LINQS, CSR and OGB.

use glassgraph_data::Part::{Test, Train, Unused, Validation};
use glassgraph_data::{Labels, Level};
use tempfile::TempDir;

use crate::files::{Files, csr, gzip, linqs, npy_list, npy_strings, ogb, planetoid, py};
use crate::*;

#[test]
fn planetoid_puts_test_rows_at_their_nodes() {
    let folder = planetoid().folder();
    let dataset = read(&folder);
    assert_eq!(dataset.graphs.edges(), [[0, 1], [1, 4]]);
    let features = [1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1].map(|value| value as f32);
    assert_eq!(dense(&dataset.node_columns[0].values), features);
    assert_eq!(spelt(classes(&dataset)), ["0", "1", "1", "?", "0"]);
    assert_eq!(dataset.split, Some(vec![Train, Validation, Test, Unused, Test]));
    assert_eq!(read(folder.path().join("ind.cora.test.index")), dataset);
}

#[test]
fn planetoid_faults_are_named() {
    let far = py::dict(&[py::int(0), py::ints(&[2_000_000_000])]);
    let faults = [
        ("test.index", "4\n4\n".into(), "line 2: node 4"),
        ("test.index", "4000000000\n2\n".into(), "line 1: node 4000000000"),
        ("graph", py::pickle(&far), "it names node 2000000000"),
        ("tx", py::pickle(&py::csr(4, &[0, 0])), "it has 4 features"),
        ("allx", py::pickle(&py::csr(i32::MAX, &[0])), "it declares 2147483647 features"),
        ("ty", py::pickle(&py::array(&[1, 2], &[0, 1])), "its shape [1, 2]"),
    ];
    for (part, bytes, words) in faults {
        let name = format!("ind.cora.{part}");
        assert_refused(planetoid().with(&name, bytes).folder(), &format!("{name}: {words}"));
    }
}

#[test]
fn linqs_keeps_ids_and_reports_strays() {
    let dataset = read(linqs().folder());
    assert_eq!(node_ids(&dataset), ["007", "b", "c"]);
    assert_eq!(dataset.graphs.edges(), [[0, 1], [1, 2]]);
    assert_eq!(spelt(classes(&dataset)), ["Soft Matter", "Optics", "Optics"]);
    assert_eq!(dense(&dataset.node_columns[0].values), [0.0, 1.0, 0.5, 0.0, 0.0, 0.0]);
    assert!(dataset.reading.notes[1].contains("1, first `lost` on line 5"));
    let packed = Files::one("p.tgz", linqs().prefixed("p/").tgz());
    assert_eq!(content(read(packed.folder())), content(dataset));
    let directed = try_read(linqs().folder(), Some(true)).unwrap();
    assert_eq!(directed.graphs.edges(), [[0, 1], [1, 0], [2, 1]]);
}

#[test]
fn linqs_faults_are_named() {
    let faults: [(_, &[u8], _); 6] = [
        ("p.content", b"a\t1\tx\na\t0\tx\n", "line 2: the id `a` is used twice"),
        ("p.content", b"a\t1\tx\nb\t0\t1\tx\n", "line 2: there are 2 features"),
        ("p.content", b"a\t1\t\nb\t0\t\n", "line 1: a row needs"),
        ("p.content", b"caf\xe9\t1\tx\n", "line 1: this is not UTF-8"),
        ("p.cites", b"b\tc\t1\n", "line 1: a row needs two ids"),
        ("p.cites", b"1\t2\n", "most rows do not match"),
    ];
    for (name, text, words) in faults {
        assert_refused(linqs().with(name, text).folder(), &format!("{name}: {words}"));
    }
}

fn npz(members: Files) -> TempDir {
    Files::one("g.npz", members.zip()).folder()
}

#[test]
fn csr_reads_both_spellings_and_adds_up_repeats() {
    let dataset = read(npz(csr("_")));
    assert_eq!(dataset.graphs.edges(), [[0, 1], [1, 2]]);
    assert_eq!(dense(&dataset.node_columns[0].values), [5.0, 3.0, 0.0, 0.0, 40.0, 0.0]);
    assert_eq!(spelt(classes(&dataset)), ["é", "?", "a"]);
    assert_eq!(node_ids(&dataset), ["x", "007", "z"]);
    assert_eq!(dataset.edge_weights, None);
    assert_eq!(content(read(npz(csr("_matrix.")))), content(dataset));
}

#[test]
fn csr_keeps_weights_and_direction() {
    let folder = npz(csr("_").with("adj_data.npy", npy_list(&[2, 2, 7])));
    assert_eq!(read(&folder).edge_weights, Some(vec![2.0, 7.0]));
    assert_eq!(try_read(&folder, Some(true)).unwrap().graphs.edges(), [[0, 1], [1, 0], [2, 1]]);
}

#[test]
fn only_coauthor_counts_are_binarised() {
    let first_row = |width| {
        let dataset = read(npz(csr("_").with("attr_shape.npy", npy_list(&[3, width]))));
        dense(&dataset.node_columns[0].values)[..2].to_vec()
    };
    assert_eq!((first_row(6805), first_row(6806)), (vec![1.0, 1.0], vec![5.0, 3.0]));
}

#[test]
fn csr_faults_are_named() {
    let faults = [
        ("adj_shape", npy_list(&[4e9, 4e9]), "declares 4000000000 rows"),
        ("adj_shape", npy_list(&[3, 4]), "is 3 by 4"),
        ("adj_indptr", npy_list(&[0, 2, 1, 3]), "do not fit"),
        ("adj_indices", npy_list(&[1, 0, 3]), "names column 3"),
        ("adj_data", npy_list(&[1, 1, -1]), "negative weight"),
        ("attr_shape", npy_list(&[3.0, 4e9]), "declares 4000000000 features"),
        ("attr_data", npy_list(&[1.0, 1.0, 1.0, f64::NAN]), "row 2 has a value that is not finite"),
        ("labels", npy_list(&[0, 1]), "3 nodes, but [2] labels"),
        ("node_names", npy_strings(&["a", "b", "a"]), "two nodes are named `a`"),
    ];
    for (name, bytes, words) in faults {
        assert_refused(npz(csr("_").with(&format!("{name}.npy"), bytes)), words);
    }
    assert_refused(npz(Files::one("layer_1.npy", npy_list(&[1]))), "--activations");
}

#[test]
fn ogb_molecules_have_categories_and_tasks_with_gaps() {
    let folder = ogb().folder();
    let dataset = read(&folder);
    assert_eq!(
        (dataset.graphs.edges(), node_ids(&dataset).concat()),
        (&[[0, 1]][..], "010".into())
    );
    assert_eq!((dataset.node_columns.len(), dataset.edge_columns.len()), (9, 3));
    assert_eq!(categories(&dataset.node_columns[0].values), ["5", "7", "5"]);
    assert_eq!(dataset.split, Some(vec![Test, Train]));
    let Some(Labels::Numbers(tasks)) = &dataset.labels else { panic!("no tasks") };
    assert_eq!(format!("{tasks:?}"), r#"[("toxic", [1.0, NaN]), ("sweet, very", [NaN, 0.0])]"#);

    // NaN equals nothing, so the comparison is of text.
    let zipped = Files::one("m.zip", ogb().prefixed("m/").zip()).folder();
    for other in [read(zipped), read(folder.path().join("raw"))] {
        assert_eq!(format!("{:?}", content(other)), format!("{:?}", content(dataset.clone())));
    }
}

fn ogb_network() -> Files {
    Files::one("raw/num-node-list.csv", "3\n")
        .with("raw/num-edge-list.csv", "2\n")
        .with("raw/edge.csv", "0,1\n2,1\n")
}

#[test]
fn ogb_networks_have_a_matrix_and_named_classes() {
    let files = ogb_network()
        .with("raw/node-feat.csv", "0.5\n1\n2\n")
        .with("raw/node-label.csv", "1\nnan\n0\n")
        .with("mapping/labelidx2field.csv.gz", gzip("label idx,field\n0,logic\n1,robots\n"));
    let dataset = read(files.folder());
    assert_eq!((dataset.level, dataset.graphs.edges()), (Level::Node, &[[0, 1], [1, 2]][..]));
    assert_eq!(dense(&dataset.node_columns[0].values), [0.5, 1.0, 2.0]);
    assert_eq!(spelt(classes(&dataset)), ["robots", "?", "logic"]);
}

#[test]
fn ogb_faults_are_named() {
    let faults = [
        ("raw/edge", "0,2\n", "line 1: graph 0 has 2 nodes"),
        ("raw/edge", "", "it has 0 rows, but there are 1 edges"),
        ("raw/graph-label", "1\n", "it has 1 rows, but there are 2 graphs"),
        ("split/scaffold/test", "0\n1\n", "line 2: item 1 is in two parts"),
        ("split/scaffold/test", "2\n", "line 1: the split names item 2"),
    ];
    for (part, text, words) in faults {
        let name = format!("{part}.csv.gz");
        assert_refused(ogb().with(&name, gzip(text)).folder(), &format!("{name}: {words}"));
    }
    let absurd = ogb_network().with("raw/num-node-list.csv", "4000000000\n");
    assert_refused(absurd.folder(), "declares 4000000000 nodes");
}
