use glassgraph_data::{Labels, Level, ReadOptions};

use crate::files::{Files, tu};
use crate::*;

fn bare(edges: &str, graphs: &str) -> Files {
    Files::one("T_A.txt", edges).with("T_graph_indicator.txt", graphs)
}

#[test]
fn every_file_is_read() {
    let dataset = read(tu().folder());
    assert_eq!((dataset.level, dataset.graphs.is_directed()), (Level::Graph, false));
    assert_eq!(dataset.graphs.edges(), [[0, 1], [1, 2], [4, 5]]);
    assert_eq!(dataset.graphs.node_range(1), 4..6);
    assert_eq!(node_ids(&dataset), ["1", "2", "3", "4", "5", "6"]);
    assert_eq!(dataset.graph_ids.get(1).to_string(), "2");
    assert_eq!(spelt(classes(&dataset)), ["1", "-1"]);
    let attributes = [0.5, 1., 2., 3., 4., 5., 6., 7., 8., 9., -100., 0.];
    assert_eq!(dense(&dataset.node_columns[0].values), attributes);
    assert_eq!(categories(&dataset.node_columns[1].values), ["10", "2", "2", "10", "7", "2"]);
    assert_eq!(dense(&dataset.edge_columns[0].values), [0.25, 2.0, 3.0]);
    assert_eq!(categories(&dataset.edge_columns[1].values), ["0", "1", "0"]);
    assert_eq!(marked_edges(&dataset), [[1, 2]]);
    assert_eq!((dataset.reading.files.len(), dataset.reading.notes.len()), (8, 0));
}

#[test]
fn packaging_makes_no_difference() {
    let nested = tu().prefixed("a/T//").with("__MACOSX/a/T/._T_A.txt", "\0").with("a/README", "");
    let packagings = [
        (tu(), "T_A.txt"),
        (tu().with("T.zip", tu().zip()), ""),
        (tu().prefixed("T/").with("README.txt", "").with(".DS_Store", ""), ""),
        (tu().prefixed("T/raw/").with("T/processed/data.pt", ""), ""),
        (Files::one("T.ZIP", tu().zip()), "T.ZIP"),
        (Files::one("T.zip", nested.zip()), ""),
        (Files::one("T.zip", nested.zip()), "T.zip/a/T"),
        (Files::one("T.tar.gz", tu().tgz()), "T.tar.gz"),
    ];
    let expected = content(read(tu().folder()));
    for (files, name) in packagings {
        assert_eq!(content(read(files.folder().path().join(name))), expected, "{name}");
    }
}

#[test]
fn the_way_of_saving_makes_no_difference() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    type Way<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let ways: [Way; 11] = [
        &|text| text.replace('\n', ",\n").into(),
        &|text| format!("# made by savetxt\n{text}").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| format!("\u{feff}\n{}", text.replace('\n', " \n\n")).into(),
        &|text| text.trim_end().into(),
        &|text| text.replace(", ", ",").into(),
        &|text| text.replace(", ", "\t").into(),
        &|text| text.replace(", ", "  ").into(),
        &|text| text.replace("2\n", "2.000e+00\n").into(),
        &|text| utf16(&format!("\u{feff}{text}")),
    ];
    let expected = content(read(tu().folder()));
    let padded = tu().with("T_A.txt", [&tu().0["T_A.txt"][..], b",\n,\n"].concat());
    assert_eq!(content(read(padded.folder())), expected);
    for (number, way) in ways.iter().enumerate() {
        let mut files = tu();
        files.0.values_mut().for_each(|bytes| *bytes = way(str::from_utf8(bytes).unwrap()));
        assert_eq!(content(read(files.folder())), expected, "way {number}");
    }
}

#[test]
fn loops_stay_and_repeats_merge() {
    let folder = bare("3, 1\n2, 2\n1, 3\n3, 1\n2, 2\n", "1\n1\n1\n2\n").folder();
    assert_eq!(read(&folder).graphs.edges(), [[0, 2], [1, 1]]);
    assert_eq!(try_read(&folder, Some(true)).unwrap().graphs.edges(), [[0, 2], [1, 1], [2, 0]]);
}

#[test]
fn graphs_need_no_edges_and_no_features() {
    let dataset = read(bare("", "1\n2\n2\n").with("T_edge_labels.txt", "").folder());
    assert_eq!((dataset.graphs.len(), dataset.graphs.edges().len()), (2, 0));
    assert!(dataset.node_columns.is_empty() && dataset.labels.is_none());
}

#[test]
fn rows_that_disagree_give_their_greatest() {
    for (labels, attributes) in [("1\n1\n0\n", "5\n4\n9\n"), ("0\n1\n1\n", "9\n4\n5\n")] {
        let files = bare("1, 2\n2, 1\n1, 2\n", "1\n1\n2\n").with("T_edge_gt.txt", "0\n1\n0\n");
        let files = files.with("T_edge_labels.txt", labels);
        let dataset = read(files.with("T_edge_attributes.txt", attributes).folder());
        assert_eq!(dense(&dataset.edge_columns[0].values), [5.0]);
        assert_eq!(categories(&dataset.edge_columns[1].values), ["1"]);
        assert_eq!(marked_edges(&dataset), [[0, 1]]);
        assert!(dataset.reading.notes[0].contains("different values: 1"));
    }
}

#[test]
fn an_unsorted_indicator_with_a_gap_keeps_ids_and_labels() {
    let files = bare("1, 3\n", "3\n1\n3\n").with("T_graph_labels.txt", "7\n8\n9\n");
    let dataset = read(files.with("T_node_labels.txt", "4, 0\n5, 1\n6, 1\n").folder());
    assert_eq!(node_ids(&dataset), ["2", "1", "3"]);
    assert_eq!(dataset.graphs.edges(), [[1, 2]]);
    assert_eq!(categories(&dataset.node_columns[0].values), ["5", "4", "6"]);
    assert_eq!(categories(&dataset.node_columns[1].values), ["1", "0", "1"]);
    assert_eq!(dataset.graph_ids.get(1).to_string(), "3");
    assert_eq!(spelt(classes(&dataset)), ["7", "9"]);
    assert_eq!(dataset.reading.notes, ["Graph numbers that have no nodes: 1."]);
}

#[test]
fn graph_attributes_are_targets() {
    let files = tu().without("T_graph_labels.txt").with("T_graph_attributes.txt", "3\n4\n");
    let expected = Labels::Numbers(vec![("graph_attributes".into(), vec![3.0, 4.0])]);
    assert_eq!(read(files.folder()).labels, Some(expected));
}

#[test]
fn one_graph_is_a_network_unless_it_has_one_label() {
    let level = |files: Files| read(files.folder()).level;
    let pair = bare("1, 2\n", "1\n1\n");
    assert_eq!(level(pair.clone()), Level::Node);
    assert_eq!(level(pair.clone().with("T_graph_labels.txt", "0\n1\n")), Level::Node);
    assert_eq!(level(pair.with("T_graph_labels.txt", "0\n")), Level::Graph);
}

#[test]
fn faults_are_named_with_file_and_line() {
    let faults = [
        (
            "A",
            "1, 2\r\n\r\n4, 5\r\n",
            "line 3: the edge joins node 4 of graph 1 to node 5 of graph 2",
        ),
        ("A", "1, 2\n0, 1\n", "line 2: there is no node 0"),
        ("A", "\n\n1, 2\n\n1, 2\n1, 7\n", "line 6: there is no node 7"),
        ("A", "source, target\n", "line 1: `source` is not a whole number"),
        ("A", "1, 2, 1\n", "line 1: there are 3 values, where each row needs 2"),
        ("graph_indicator", "", "it needs a row per node"),
        ("graph_indicator", "0\n", "line 1: graph 0"),
        ("graph_labels", "1\n2\n3\n", "it has 3 rows, but there are 2 graphs"),
        ("node_labels", "1\n", "it has 1 rows, but there are 6 nodes"),
        ("node_labels", "1.5\n", "line 1: `1.5` is not a whole number"),
        ("node_labels", "1\0\n", "line 1: this is not UTF-8"),
        ("node_attributes", "1\nnan\n", "line 2: `nan` is not a finite number"),
        ("node_attributes", "1e39\n", "line 1: `1e39` is not a finite number"),
        ("node_attributes", "1,,2\n", "line 1: an empty cell"),
        ("node_attributes", "1,5;2,5\n", "line 1: `5;2` is not"),
        ("edge_labels", "1\n", "it has 1 rows, but there are 6 rows of edges"),
        ("edge_gt", "2\n", "line 1: `2` is not 0 or 1"),
        ("split", "0\n4\n", "line 2: `4` is not 0 (train)"),
    ];
    for (part, text, words) in faults {
        let name = format!("T_{part}.txt");
        assert_refused(tu().with(&name, text).folder(), &format!("{name}: {words}"));
    }
    for name in ["T_A.txt", "T_graph_indicator.txt"] {
        assert_refused(tu().without(name).folder(), &format!("{name}: the dataset needs"));
    }
    assert_refused(tu().with("U_graph_indicator.txt", "1").folder(), "holds 2 datasets");
}

#[test]
fn line_numbers_hold_in_long_files() {
    let edges = "1, 2\r\n".repeat(40_000) + "1, x\r\n";
    assert_refused(bare(&edges, "1\n1\n").folder(), "line 40001: `x`");
}

#[test]
fn options_for_tables_are_refused() {
    let folder = tu().folder();
    let graph_id = ReadOptions { graph_id: Some("g".into()), ..ReadOptions::default() };
    let ignore = ReadOptions { ignore: vec!["x".into()], ..ReadOptions::default() };
    for (options, words) in [(graph_id, "--graph-id does not"), (ignore, "--ignore does not")] {
        let error = glassgraph_data::read(folder.path(), &options, None).unwrap_err();
        assert!(error.to_string().starts_with(words), "{error}");
    }
}

#[test]
fn a_lone_file_with_such_a_name_is_left_to_other_readers() {
    let folder = Files::one("team_A.txt", "1 2\n").folder();
    let outcome = try_read(folder.path().join("team_A.txt"), None);
    let account = outcome.map_or_else(|message| message, |dataset| dataset.reading.format);
    assert!(account != "TU" && !account.contains("graph_indicator"), "{account}");
}
