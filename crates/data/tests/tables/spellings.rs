//! Ids and rows that are easily mistaken for others.

use serde_json::json;

use crate::support::*;

#[test]
fn integers_that_pandas_wrote_as_floats_are_the_same_ids() {
    let whole = "source,target\n1,2\n2,007\n4,\n";
    let pointed = "source,target\n1,2.0\n2,007\n4,\n";
    assert_same(&csv(pointed), &csv(whole), "edges");
    assert_same(&csv(&pointed.replace(',', ";").replace('.', ",")), &csv(whole), "commas");
    assert_eq!(node_ids(&csv(pointed)), ["1", "2", "007"]);
    for id in ["id", "account"] {
        let read =
            |edges, two| tables(edges, &format!("{id},age\n1,5\n{two},6\n007,9\n"), json!({}));
        assert_same(&read(whole, "2.0").unwrap(), &read(pointed, "2").unwrap(), id);
    }
    assert_eq!(node_ids(&csv("source,target\n1.0,1.1\n1,1.10\n")), ["1.0", "1.1", "1", "1.10"]);
    assert_eq!(graph_ids(&csv("graph,source,target\n1.0,a,b\n1,b,c\n")), ["1"]);
    assert_eq!(graph_ids(&csv("id,smiles\n7.0,CCO\n,CCN\n")), ["7", "1"]);
}

#[test]
fn users_are_not_items() {
    let read = |header: &str, nodes| {
        let (source, target) = header.split_once(',').unwrap();
        tables(&format!("{header}\n1,2\n2,1\n"), nodes, json!({"source": source, "target": target}))
    };
    let apart = read("user_id,itemId", "").unwrap();
    assert_eq!(links(&apart), ["user:1-item:2", "user:2-item:1"]);
    assert_noted(&apart, "kept apart");
    assert_eq!(node_ids(&read("user_id,friend_id", "").unwrap()), ["1", "2"]);
    assert_refused(read("user_id,item_id", "id,age\n1,5\n2,6\n"), &["spell the ids apart"]);
    assert!(read("fromaccount,toaccount", "").unwrap().graphs.is_directed());
}

#[test]
fn an_edge_between_numbers_can_be_commented_out() {
    for text in ["# FromNodeId\tToNodeId\n1\t2\n#4\t5\n2\t3\n", "#4 5\n1 2\n2 3\n"] {
        assert_eq!(links(&file("e.txt", text).unwrap()), ["1-2", "2-3"], "{text}");
    }
}

#[test]
fn an_empty_molecule_keeps_its_number_and_a_broken_one_its_line() {
    let sheet = workbook(&[("Sheet1", "smiles\nCCO\n\nCCN\n")]);
    let cell = |text| format!("<row><c t=\"inlineStr\"><is><t>{text}</t></is></c></row>");
    let rows = cell("smiles") + &cell("CCO") + "<row><c t=\"inlineStr\"/></row>" + &cell("CCN");
    let sheets =
        [sheet, workbook_of_xml(&[("Sheet1", rows)])].map(|book| file("m.xlsx", book).unwrap());
    for dataset in sheets.into_iter().chain([csv("smiles\nCCO\n\"\"\n\nCCN\n")]) {
        assert_eq!(graph_ids(&dataset), ["0", "2"]);
        assert_eq!(dataset.reading.rejected[0].line, 3);
    }
    assert_eq!(csv("C1CC\n\nCCO\nCCN\nCCC\n").reading.rejected[0].line, 1);
}

#[test]
fn a_workbook_can_be_its_own_node_table() {
    let (edges, nodes) = ("payer,payee\na,b\n", "account_id,age\na,5\nb,6\n");
    let read = |sheets: &[(&str, &str)]| {
        Folder::with(&[("b.xlsx", workbook(sheets))]).read(
            "b.xlsx",
            json!({"nodes": "b.xlsx"}),
            None,
        )
    };
    let sheets = [("Transactions", edges), ("Accounts", nodes), ("More", nodes)];
    assert_same(&read(&sheets[..2]).unwrap(), &tables(edges, nodes, json!({})).unwrap(), "sheets");
    assert_refused(read(&sheets), &["name it `nodes`"]);
}
