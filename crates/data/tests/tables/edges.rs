//! Direction, mirrored and parallel rows, weights, and the join with a node table.

use glassgraph_data::Info;
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

#[test]
fn direction_comes_from_options_then_the_file_then_the_headers() {
    let cases = [
        ("source,target\na,b\n", false),
        ("node_1,node_2\na,b\n", false),
        ("From,To\na,b\n", true),
        ("payee,payer\nb,a\n", true),
        ("step,nameOrig,nameDest\n1,a,b\n", true),
        ("from_bank,from_account,to_bank,to_account\nx,a,y,b\n", true),
        ("Source,Target,Type\na,b,Directed\n", true),
        ("from,to,type\na,b,undirected\n", false),
        ("# Directed graph: votes\na b\nb a\nb c\n", true),
        ("# Directed graph: papers\na b\nb a\n", false),
    ];
    for (text, directed) in cases {
        let dataset = csv(text);
        assert_eq!(
            (links(&dataset)[0].as_str(), dataset.graphs.is_directed()),
            ("a-b", directed),
            "{text}"
        );
        let forced = tables(text, "", json!({"directed": !directed})).unwrap();
        assert_eq!(forced.graphs.is_directed(), !directed, "{text}");
    }
    assert_refused(
        file("e.csv", "source,target,type\na,b,Directed\nb,c,Undirected\n"),
        &["--directed"],
    );
    assert_refused(
        file("e.csv", "from_x,from_y,to_x,to_y\n1,2,3,4\n"),
        &["`from_x`, `from_y`", "--source"],
    );
}

#[test]
fn an_edge_listed_both_ways_is_one_edge_and_parallel_edges_keep_their_rows() {
    let mirrored = csv("source,target,weight\na,b,2\nb,c,3\nb,a,2\nc,c,1\n");
    assert_eq!(links(&mirrored), ["a-b", "b-c", "c-c"]);
    assert_eq!((mirrored.edge_weights, mirrored.edge_rows), (Some(vec![2.0, 3.0, 1.0]), None));

    let parallel = csv("source,target\na,b\nb,a\nc,\na,b\nb,a\nb,c\n");
    assert_eq!(links(&parallel), ["a-b", "a-b", "b-c"]);
    assert_eq!((parallel.edge_rows, parallel.reading.rejected[0].line), (Some(vec![0, 3, 5]), 4));

    let unequal = csv("source,target,amount\na,b,5\nb,a,7\n");
    assert_eq!(
        (feature(&unequal, "amount"), &unequal.edge_rows),
        (vec!["5".into(), "7".into()], &Some(vec![0, 1]))
    );
    assert_noted(&unequal, "--directed");

    let directed = csv("from,to\na,b\nb,a\n");
    assert_eq!(
        (links(&directed).len(), Info::of(&directed).edges, directed.edge_rows),
        (2, 1, None)
    );
    assert_eq!(
        csv("source,target,edge_gt\na,b,0\nb,a,1\nb,c,0\n").edge_truth,
        Some(vec![true, false])
    );
}

#[test]
fn weights_are_weights_and_amounts_are_attributes() {
    let dataset = csv("payer,payee,amount,weight\na,b,10,2\nb,c,20,\n");
    assert_eq!(
        (feature_names(&dataset), &dataset.edge_weights),
        (vec!["amount"], &Some(vec![2.0, 1.0]))
    );
    assert_eq!(csv("from,to,value\na,b,10\nb,c,20\n").edge_weights, None);
    assert_eq!(csv("source,target,value\na,b,10\nb,c,20\n").edge_weights, Some(vec![10.0, 20.0]));

    let signed = "source,target,weight\na,b,1\nb,c,-1\n";
    assert_refused(file("e.csv", signed), &["line 3", "--features \"weight\""]);
    assert_eq!(
        feature(&tables(signed, "", json!({"features": ["weight"]})).unwrap(), "weight"),
        ["1", "-1"]
    );
}

#[test]
fn the_node_table_sets_the_order_and_its_gaps_are_reported() {
    let edges = "source,target\na,b\nb,c\nc,d\n";
    let dataset =
        tables(edges, "age,account\n3,c\n9,lone\n1,a\n2,b\n15,Total\n", json!({})).unwrap();
    assert_eq!(node_ids(&dataset), ["c", "lone", "a", "b", "d"]);
    assert_eq!(
        (links(&dataset), feature(&dataset, "age").join(" ")),
        (links(&csv(edges)), "3 9 1 2 ?".into())
    );
    assert_noted(&dataset, "1 of the 4 nodes that the edges name, such as `d`");
    assert_eq!(dataset.reading.rejected[0].id, "Total");

    assert_refused(
        tables(edges, "id,age\na,1\nb,2\nc,3\na,4\n", json!({})),
        &["line 5", "line 2", "`a`"],
    );
    assert_refused(tables(edges, "id,age\nA,1\nB,2\nc,3\n", json!({})), &["3 of the 4", "--id"]);
    assert_refused(
        tables("source,target\n0,1\n1,2\n", "id,code\n1,0\n2,1\n3,2\n", json!({})),
        &["--id \"code\""],
    );
    assert_eq!(
        classes(&tables(edges, "id,label\nb,fraud\n", json!({})).unwrap()),
        ["fraud", "?", "?", "?"]
    );
}

#[test]
fn info_reports_oddities_and_columns() {
    let dataset = tables(
        "from,to,amount\na,b,1\na,b,\nb,a,3\nc,c,4\n",
        "id,name,class\na,Ann,x\nb,Bob,y\nc,Cy,\n",
        json!({}),
    )
    .unwrap();
    let info = Info::of(&dataset);
    assert_eq!(info.counts_line(), "3 nodes, 1 edge; directed (the headers are `from` and `to`)");
    assert_eq!(
        info.columns_line(),
        "node features: degrees; edge features: amount; label: class; ignored: name"
    );
    assert_eq!(
        info.oddities(),
        ["1 self-loop", "1 parallel edge", "1 isolated node", "missing values in amount (1)"]
    );
    assert!(info.to_string().contains("2 classes: x (1), y (1); 1 unlabelled"), "{info}");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn undirected_edges_are_the_commoner_direction_of_each_value_in_any_row_order(
        rows in prop::collection::vec((0..4_u8, 0..4_u8, 2..4_u8), 1..30),
    ) {
        let text: String = rows.iter().map(|(a, b, weight)| format!("{a},{b},{weight}\n")).collect();
        let dataset = csv(&format!("source,target,weight\n{text}"));
        let ids: Vec<u8> = node_ids(&dataset).iter().map(|id| id.parse().unwrap()).collect();
        let edges = dataset.graphs.edges().iter().zip(dataset.edge_weights.as_ref().unwrap());
        let found: Vec<_> = edges.map(|(&[a, b], &weight)| (ids[a as usize], ids[b as usize], weight as u8)).collect();
        let count = |all: &[(u8, u8, u8)], edge| all.iter().filter(|&&other| other == edge).count();
        for &(a, b, weight) in &rows {
            let kept = count(&found, (a, b, weight)) + if a == b { 0 } else { count(&found, (b, a, weight)) };
            prop_assert_eq!(kept, count(&rows, (a, b, weight)).max(count(&rows, (b, a, weight))));
        }
        let info = Info::of(&dataset);
        let pairs: std::collections::BTreeSet<_> = rows.iter().filter(|row| row.0 != row.1).map(|&(a, b, _)| (a.min(b), a.max(b))).collect();
        prop_assert_eq!((info.edges, info.parallel_edges > 0), (pairs.len(), dataset.edge_rows.is_some()));
        for (edge, &row) in dataset.edge_rows.iter().flatten().enumerate() {
            prop_assert_eq!(found[edge], rows[row as usize]);
        }
    }
}
