//! Many graphs in one table or folder.

use glassgraph_data::{Dataset, Level, Part};
use serde_json::json;

use crate::support::*;

const EDGES: &str = "graph_id,source,target\ng1,a,b\ng2,a,b\ng1,b,c\ng2,b,a\n";

fn sizes(dataset: &Dataset) -> Vec<(usize, usize)> {
    let graphs = &dataset.graphs;
    (0..graphs.len())
        .map(|graph| (graphs.node_range(graph).len(), graphs.edge_range(graph).len()))
        .collect()
}

#[test]
fn node_ids_may_repeat_across_graphs() {
    let dataset = csv(EDGES);
    assert_eq!((dataset.level, sizes(&dataset)), (Level::Graph, vec![(3, 2), (2, 1)]));
    assert_eq!(
        [graph_ids(&dataset), links(&dataset)],
        [vec!["g1", "g2"], vec!["a-b", "b-c", "a-b"]]
    );
    assert_refused(file("e.csv", format!("{EDGES},c,d\n")), &["line 6", "blank"]);
}

#[test]
fn the_graph_column_may_be_in_either_table_or_both() {
    let both = tables(
        EDGES,
        "graph,id,label\ng2,b,O\ng2,a,C\ng1,a,C\ng1,b,C\ng1,c,N\ng3,a,O\n",
        json!({}),
    )
    .unwrap();
    assert_eq!(
        (graph_ids(&both).join(" "), sizes(&both)),
        ("g2 g1 g3".into(), vec![(2, 1), (3, 2), (1, 0)])
    );
    assert_eq!(
        (feature(&both, "label").join(""), both.labels),
        ("'O''C''C''C''N''O'".into(), None)
    );

    let shared = tables(EDGES, "id,age\na,1\nb,2\nc,3\nd,4\n", json!({})).unwrap();
    assert_eq!(feature(&shared, "age"), ["1", "2", "3", "1", "2"]);
    assert_noted(&shared, "puts their node in a graph: 1");

    let nodes = "id,graph\n1,x\n3,y\n2,x\n4,y\n";
    let by_nodes = tables("source,target\n3,4\n1,2\n", nodes, json!({})).unwrap();
    assert_eq!(
        (links(&by_nodes).join(" "), sizes(&by_nodes)),
        ("1-2 3-4".into(), vec![(2, 1), (2, 1)])
    );
    assert_refused(tables("source,target\n1,4\n", nodes, json!({})), &["`1` and `4`"]);
}

#[test]
fn graphs_get_labels_from_their_own_table_or_from_repeated_cells() {
    let folder = Folder::with(&[
        ("e.csv", EDGES),
        ("g.csv", "graph_id,toxic,split\ng2,1,test\ng9,1,test\ng1,0,train\n"),
        ("bad.csv", "graph_id,y\nG1,0\nG2,1\n"),
    ]);
    let dataset = folder.read("e.csv", json!({"graphs": "g.csv"}), None).unwrap();
    assert_eq!(
        (graph_ids(&dataset).join(" "), classes(&dataset)),
        ("g2 g1".into(), vec!["1", "0"])
    );
    assert_eq!(
        (sizes(&dataset), dataset.reading.rejected[0].id.as_str()),
        (vec![(2, 1), (3, 2)], "g9")
    );
    assert_eq!(dataset.split, Some(vec![Part::Test, Part::Train]));
    assert_refused(
        folder.read("e.csv", json!({"graphs": "bad.csv"}), None),
        &["2 of the 2 graphs"],
    );

    let repeated = csv("graph,source,target,label\n1,a,b,x\n2,a,b,y\n1,b,c,x\n");
    assert_eq!((classes(&repeated), feature_names(&repeated).len()), (vec!["x", "y"], 0));
    assert_refused(
        tables("graph,source,target,k\n1,a,b,x\n1,b,c,y\n", "", json!({"label": "k"})),
        &["line 3", "whole graph"],
    );
}

#[test]
fn a_folder_of_graph_files_is_a_collection() {
    let gml = |label: u8| {
        format!("graph [ label {label} node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]")
    };
    let lone = r#"{"graph": {"label": 0}, "nodes": [{"id": "x"}], "links": []}"#.to_owned();
    let folder = Folder::with(&[
        ("g10.gml", gml(0)),
        ("g2.gml", gml(1)),
        ("g3.json", lone),
        ("README.txt", "Hello".into()),
    ]);
    let dataset = folder.read("", json!({}), None).unwrap();
    assert_eq!(
        (graph_ids(&dataset).join(" "), classes(&dataset)),
        ("g2 g3 g10".into(), vec!["1", "0", "0"])
    );
    assert_eq!((sizes(&dataset), dataset.reading.files.len()), (vec![(2, 1), (1, 0), (2, 1)], 3));

    std::fs::write(folder.path("labels.csv"), "file,kind\ng10.gml,a\ng2.gml,b\ng3.json,b\n")
        .unwrap();
    let labelled = folder.read("", json!({}), None).unwrap();
    assert_eq!(
        (graph_ids(&labelled).join(" "), classes(&labelled)),
        ("g10 g2 g3".into(), vec!["a", "b", "b"])
    );
}

#[test]
fn a_folder_of_tables_is_read_if_its_names_are_clear() {
    let (edges, nodes) = ("source,target\na,b\n", "id,age\na,1\nb,2\n");
    let clear =
        Folder::with(&[("my-edges.csv", edges), ("my-nodes.csv", nodes), ("other.csv", nodes)])
            .read("", json!({}), None)
            .unwrap();
    assert_eq!(feature(&clear, "age"), ["1", "2"]);
    assert_noted(&clear, "`other.csv`");
    assert_refused(
        Folder::with(&[("a.csv", edges), ("b.csv", nodes)]).read("", json!({}), None),
        &["`a.csv`, `b.csv`", "--nodes"],
    );
    assert_refused(
        Folder::with(&[("a.gml", ""), ("a.graphml", "")]).read("", json!({}), None),
        &["`a.gml`, `a.graphml`"],
    );
}
