//! The public sample networks, against counts made independently.

use glassgraph_data::{Dataset, Info, ReadOptions, Result};
use serde_json::{Value, json};

use crate::common::sample;
use crate::support::*;

fn read(name: &str, mut options: Value) -> Option<Result<Dataset>> {
    let path = sample(name)?;
    if let Some(nodes) = options["nodes"].as_str() {
        options["nodes"] = json!(path.with_file_name(nodes));
    }
    let options: ReadOptions = serde_json::from_value(options).unwrap();
    Some(glassgraph_data::read(&path, &options, None))
}

fn sorted_links(dataset: &Dataset) -> Vec<String> {
    let ids = node_ids(dataset);
    let link = |(edge, ends): (usize, &[u32; 2])| {
        let [a, b] = ends.map(|node| &ids[node as usize]);
        format!(
            "{} {} {:?}",
            a.min(b),
            a.max(b),
            dataset.edge_weights.as_ref().map(|all| all[edge])
        )
    };
    let mut links: Vec<String> = dataset.graphs.edges().iter().enumerate().map(link).collect();
    links.sort();
    links
}

#[test]
fn every_small_network_has_its_counts() {
    let books = json!({"nodes": "political-books-nodes.csv", "label": "political_ideology"});
    let departments = json!({"nodes": "email-Eu-core-department-labels.txt"});
    let streamers = json!({"nodes": "target.csv", "id": "new_id", "label": "mature"});
    // Nodes, edges, features, classes, self-loops and parallel edges.
    let cases = [
        ("polbooks/polbooks.gml", json!({}), [105, 441, 0, 3, 0, 0]),
        ("polbooks/political-books-network.graphml", json!({}), [105, 441, 0, 0, 0, 0]),
        ("polbooks/political-books-edges.csv", books, [105, 441, 0, 3, 0, 0]),
        ("football/football.gml", json!({}), [115, 613, 0, 12, 0, 3]),
        ("game_of_thrones/got-network.graphml", json!({}), [107, 352, 0, 0, 0, 0]),
        (
            "game_of_thrones/got-edges.csv",
            json!({"nodes": "got-nodes.csv"}),
            [107, 352, 0, 0, 0, 0],
        ),
        ("quakers/quakers-network.graphml", json!({}), [96, 162, 0, 0, 0, 0]),
        (
            "quakers/quaker-edges.csv",
            json!({"nodes": "quaker-nodes.csv", "label": "gender"}),
            [96, 162, 2, 2, 0, 0],
        ),
        ("lesmis/lesmis.gml", json!({}), [77, 254, 0, 0, 0, 0]),
        ("lesmis/lesmis.graphml", json!({}), [77, 254, 0, 0, 0, 0]),
        ("airlines/airlines.graphml", json!({}), [235, 1297, 2, 0, 0, 0]),
        ("snap_ca_grqc/ca-GrQc.txt", json!({}), [5242, 14_484, 0, 0, 12, 0]),
        ("snap_email_eu_core/email-Eu-core.txt", departments, [1005, 16_064, 0, 42, 642, 0]),
        ("twitch_ptbr/edges.csv", streamers, [1912, 31_299, 3, 2, 0, 0]),
    ];
    for (name, options, expected) in cases {
        let Some(dataset) = read(name, options) else { return };
        let info = Info::of(&dataset.unwrap());
        let found = [
            info.nodes,
            info.edges,
            info.features,
            info.classes,
            info.self_loops,
            info.parallel_edges,
        ];
        assert_eq!(found, expected, "{name}");
        assert_eq!(info.weighted, name.contains("got-") || name.contains("lesmis"), "{name}");
        assert_eq!(info.directed, name.contains("twitch"), "{name}");
        let mut sizes: Vec<usize> = info.class_sizes.iter().map(|class| class.1).collect();
        sizes.sort();
        match info.nodes {
            105 if info.classes > 0 => assert_eq!(sizes, [13, 43, 49]),
            96 if info.classes > 0 => assert_eq!(sizes, [15, 81]),
            1912 => assert_eq!(sizes, [661, 1251]),
            _ => {}
        }
    }
}

#[test]
fn copies_in_other_formats_have_the_same_edges() {
    let copies = [
        ["polbooks/polbooks.gml", "polbooks/political-books-edges.csv"],
        ["polbooks/polbooks.gml", "polbooks/political-books-network.graphml"],
        ["game_of_thrones/got-edges.csv", "game_of_thrones/got-network.graphml"],
        ["quakers/quaker-edges.csv", "quakers/quakers-network.graphml"],
    ];
    for names in copies {
        let [Some(a), Some(b)] = names.map(|name| read(name, json!({}))) else { return };
        assert_eq!(sorted_links(&a.unwrap()), sorted_links(&b.unwrap()), "{names:?}");
    }
    let by_name = ["lesmis/lesmis.gml", "lesmis/lesmis.graphml"]
        .map(|name| read(name, json!({"id": "name"})).unwrap().unwrap());
    assert_eq!(sorted_links(&by_name[0]), sorted_links(&by_name[1]));
    assert_eq!(node_ids(&by_name[0])[0], "Myriel");
}

#[test]
fn the_wrong_id_column_is_an_error_that_names_the_right_one() {
    let Some(result) = read("twitch_ptbr/edges.csv", json!({"nodes": "target.csv"})) else {
        return;
    };
    assert_refused(result, &["`id` has 0 of the 1912", "--id \"new_id\""]);
}

#[test]
fn info_counts_benchmarks_as_their_field_does() {
    let cases = [
        ("planetoid_cora", [1, 2708, 5278, 1433, 7]),
        ("mutagenicity", [4337, 131_488, 133_447, 14, 2]),
        ("ogbg_molbbbp", [2039, 49_068, 52_921, 9, 2]),
    ];
    for (name, expected) in cases {
        let Some(dataset) = read(name, json!({})) else { return };
        let info = serde_json::to_value(Info::of(&dataset.unwrap())).unwrap();
        assert_eq!(
            ["graphs", "nodes", "edges", "features", "classes"]
                .map(|key| info[key].as_u64().unwrap()),
            expected,
            "{name}"
        );
    }
}
