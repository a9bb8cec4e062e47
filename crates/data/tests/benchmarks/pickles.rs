use glassgraph_data::Part::{Test, Train, Validation};
use tempfile::TempDir;

use crate::files::{Files, npy, npy_list, py, spmotif, spmotif_graph, syn};
use crate::*;

fn pickled(value: &[u8]) -> TempDir {
    Files::one("p.pkl", py::pickle(value)).folder()
}

#[test]
fn syn_keeps_its_masks_and_marks_edges_both_ways() {
    let folder = Files::one("syn1.pkl", syn()).folder();
    let dataset = read(&folder);
    assert_eq!(dataset.graphs.edges(), [[0, 1], [1, 2]]);
    assert_eq!(marked_edges(&dataset), [[1, 2]]);
    assert_eq!(spelt(classes(&dataset)), ["0", "1", "1"]);
    assert_eq!(dataset.split, Some(vec![Train, Validation, Test]));
    assert_eq!(dense(&dataset.node_columns[0].values), [4.0, 5.0, 6.0]);
    assert_eq!(marked_edges(&try_read(&folder, Some(true)).unwrap()), [[1, 2], [2, 1]]);
}

#[test]
fn ba2motif_has_truth_only_where_its_last_nodes_hold_a_motif() {
    let truth = |pairs: &[[usize; 2]]| {
        let mut adjacency = [[0; 25]; 25];
        pairs.iter().for_each(|&[a, b]| (adjacency[a][b], adjacency[b][a]) = (1, 1));
        let adjacency = py::array(&[1, 25, 25], adjacency.as_flattened());
        let parts = [adjacency, py::array(&[1, 25, 1], &[1; 25]), py::array(&[1, 2], &[0, 1])];
        read(pickled(&py::tuple(&parts))).edge_truth
    };
    let pairs = [[0, 20], [20, 21], [21, 22], [22, 23], [23, 24], [20, 24]];
    assert_eq!(truth(&pairs), Some(vec![false, true, true, true, true, true]));
    assert_eq!(truth(&pairs[..3]), None);
}

#[test]
fn a_zip_of_several_says_how_to_pick_one() {
    let zip = Files::one("syn1.pkl", syn()).with("syn2.pkl", "not read").zip();
    let folder = Files::one("all.zip", zip).folder();
    let (zip, member) = (folder.path().join("all.zip"), folder.path().join("all.zip/syn1.pkl"));
    assert_refused(&zip, &format!("give the path of one: {}", member.display()));
    assert_refused(zip.join("syn3.pkl"), "no such dataset");
    assert_eq!(read(member).reading.files, [zip]);
}

#[test]
fn spmotif_reads_bare_pickles_and_object_arrays() {
    let objects = py::pickle(&py::ndarray("O8", &[5, 1], py::list(&spmotif_graph())));
    let files = Files::one("train.npy", spmotif());
    let folder = files.with("test.npy", npy("|O", false, &[5, 1], &objects)).folder();
    let dataset = read(&folder);
    assert_eq!(dataset.graphs.edges(), [[0, 1], [1, 2], [4, 5], [5, 6]]);
    assert_eq!(marked_edges(&dataset), [[1, 2], [5, 6]]);
    assert_eq!(spelt(classes(&dataset)), ["2", "2"]);
    assert_eq!(dataset.split, Some(vec![Train, Test]));
    assert!(dataset.node_columns.is_empty() && dataset.reading.notes[0].contains("val.npy"));
    let alone = try_read(folder.path().join("train.npy"), Some(true)).unwrap();
    assert_eq!((alone.graphs.edges(), alone.split.is_none()), (&[[0, 1], [2, 1]][..], true));
}

#[test]
fn other_contents_are_refused_and_never_run() {
    let folder = TempDir::new().unwrap();
    let witness = folder.path().join("made");
    let call = py::call("os.mkdir", &[py::string(witness.to_str().unwrap())]);
    assert_refused(pickled(&call), "not one of the pickles");
    assert_refused(pickled(&py::tuple(&vec![call; 3])), "an object (`mkdir`) where a NumPy array");
    assert!(!witness.exists());
    assert_refused(Files::one("x.npy", npy_list(&[1])).folder(), "one plain NumPy array");
}

#[test]
fn depth_and_cycles_cost_no_stack() {
    let nested = [&b"N"[..], &b"\x85".repeat(1_000_000)].concat();
    let doubling = [&b"Nq\0"[..], &b"h\0\x86q\0".repeat(200)].concat();
    for value in [&nested[..], &doubling, b"]q\0h\0a"] {
        assert_refused(pickled(value), "not one of the pickles");
    }
    // An array that is the length of its own first dimension.
    let state =
        py::tuple(&[py::int(1), b"h\0\x85".into(), py::dtype("f8"), py::int(0), py::string("")]);
    let array = [py::call("numpy._reconstruct", &[]), b"q\0".into(), state, b"b".into()].concat();
    assert_refused(pickled(&py::tuple(&vec![array; 3])), "where a whole number");
}

#[test]
fn one_array_named_many_times_is_refused() {
    let mut graph = spmotif_graph();
    graph[3] = py::array(&[100_000], &[0; 100_000]);
    let repeated = |item: Vec<u8>| py::list(&[item, b"q\0".into(), b"h\0".repeat(20_000)]);
    assert_refused(pickled(&py::tuple(&graph.map(repeated))), "repeats its contents");
}

#[test]
fn absurd_sizes_are_refused() {
    let of_shape = |shape: &[i32]| pickled(&py::tuple(&vec![py::array(shape, &[]); 3]));
    assert_refused(of_shape(&[1 << 20, 1 << 10, 1 << 10]), "but it has 0");
    assert_refused(of_shape(&[i32::MAX; 3]), "impossibly large");
    assert_refused(of_shape(&[i32::MAX, 0, 0]), "no adjacency matrix");
    assert_refused(pickled(b"\x8e\xff\xff\xff\xff\xff\xff\xff\x7f"), "not a whole pickle");
    assert_refused(pickled(b"Nr\xff\xff\xff\xff"), "not one of the pickles");
    assert_refused(pickled(&b"(".repeat(10_000_001)), "over 10000000 instructions");
}
