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

#[test]
fn a_row_of_units_is_no_edge() {
    for units in
        ["-,-,-", "-,-,EUR", ",,kg", "id,id,$", "(account),(account),[1]", "payer,payee,sum"]
    {
        let dataset = csv(&format!("from,to,amount\n{units}\n1,2,5\n2,3,7\n"));
        assert_eq!(links(&dataset), ["1-2", "2-3"], "{units}");
        assert_eq!(feature(&dataset, "amount"), ["5", "7"]);
        assert_noted(&dataset, "skipped line 2, which gives units");
    }
    assert_eq!(links(&csv("from,to\ntext,text\nann,bob\n")), ["ann-bob"]);
    for edges in ["text,string\nstring,rope", "(0 0),(0 1)\n(1 1),(1 2)", "root,1\n1,2"] {
        assert_eq!(links(&csv(&format!("from,to\n{edges}\n"))).len(), 2, "{edges}");
    }
}

#[test]
fn a_row_that_starts_like_a_comment_is_never_lost() {
    assert_refused(file("e.csv", "from,to\n# 1,bob\nbob,cy\n"), &["line 2", "double quotes"]);
    assert_eq!(links(&csv("from,to\n\n\"# 1\",bob\n# the rest\nbob,cy\n")), ["# 1-bob", "bob-cy"]);
    assert_eq!(links(&csv("from,to\n# 1,# 2\n# 2,cy\n")), ["# 1-# 2", "# 2-cy"]);
    let book = workbook(&[("edges", "from,to\n# 1,bob\nbob,cy")]);
    assert_eq!(links(&file("e.xlsx", book).unwrap()), ["# 1-bob", "bob-cy"]);
}
