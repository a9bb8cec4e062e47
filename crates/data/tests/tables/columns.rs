//! Which columns become features, labels and splits.

use glassgraph_data::{Dataset, Info, Labels, Part, Result};
use serde_json::{Value, json};

use crate::support::*;

const NODES: usize = 30;

/// A path of nodes `n0`, `n1`, … with these columns.
fn with_columns(columns: &[(&str, &dyn Fn(usize) -> String)], options: Value) -> Result<Dataset> {
    let edges: String = (1..NODES).map(|node| format!("n{},n{node}\n", node - 1)).collect();
    let mut nodes = columns.iter().fold("id".to_owned(), |header, (name, _)| header + "," + name);
    for node in 0..NODES {
        nodes +=
            &columns.iter().fold(format!("\nn{node}"), |row, (_, cell)| row + "," + &cell(node));
    }
    tables(&format!("source,target\n{edges}"), &nodes, options)
}

fn cycle(cells: &'static [&'static str]) -> impl Fn(usize) -> String {
    move |node| cells[node % cells.len()].to_owned()
}

#[test]
fn ids_names_layout_splits_and_labels_are_never_features() {
    let (bit, spread) = (cycle(&["0", "1"]), |node: usize| (node * node).to_string());
    let columns: [(&str, &dyn Fn(usize) -> String); 19] = [
        ("age", &spread),
        ("atomic_number", &cycle(&["6", "7", "8"])),
        ("paid", &cycle(&["0", "1", "1"])),
        ("Label", &|node| format!("Person {node}")),
        ("class", &cycle(&["a", "b"])),
        ("class_code", &bit),
        ("is_fraud", &bit),
        ("branchId", &spread),
        ("account_number", &spread),
        ("row", &|node| (NODES - node).to_string()),
        ("first name", &cycle(&["Ann", "Bob"])),
        ("comment", &|node| format!("note {node}")),
        ("x", &spread),
        ("y", &bit),
        ("size", &spread),
        ("paint", &cycle(&["#ff0000", "#00ff00"])),
        ("fold", &bit),
        ("stage", &cycle(&["train", "test"])),
        ("country", &cycle(&["FR"])),
    ];
    let dataset = with_columns(&columns, json!({})).unwrap();
    assert_eq!(feature_names(&dataset), ["age", "atomic_number", "paid"]);
    assert_eq!(classes(&dataset)[..3], ["a", "b", "a"]);
    assert_eq!(dataset.reading.columns.len(), columns.len() + 3);

    let chosen = with_columns(&columns, json!({"features": ["X", "branch id"]})).unwrap();
    assert_eq!(feature_names(&chosen), ["branchId", "x"]);
    let fewer =
        with_columns(&columns, json!({"ignore": ["age", "class_code"], "label": "paid"})).unwrap();
    assert_eq!((feature_names(&fewer), classes(&fewer)[1]), (vec!["atomic_number"], "1"));
    assert_refused(
        with_columns(&columns, json!({"label": "age", "features": ["age"]})),
        &["`age`", "cannot be a feature"],
    );
    assert_refused(with_columns(&columns, json!({"features": ["id"]})), &["`id`"]);
    assert_refused(with_columns(&columns, json!({"ignore": ["agee"]})), &["`agee`", "`age`"]);
    assert_refused(with_columns(&columns, json!({"label": "nope"})), &["--label", "`nope`"]);
}

#[test]
fn the_label_under_another_name_is_left_out() {
    let (bit, other) = (cycle(&["0", "1"]), cycle(&["0", "0", "1"]));
    let columns: [(&str, &dyn Fn(usize) -> String); 5] = [
        ("is_fraud", &bit),
        ("checked", &bit),
        ("status", &cycle(&["clean", "bad"])),
        ("finer", &cycle(&["a", "b", "c", "d"])),
        ("vip", &other),
    ];
    let dataset = with_columns(&columns, json!({})).unwrap();
    assert_eq!(feature_names(&dataset), ["finer", "vip"]);
    assert_noted(&dataset, "(the label under another name): `checked`, `status`");
    let asked = with_columns(&columns, json!({"features": ["status"]})).unwrap();
    assert_eq!(feature_names(&asked), ["status"]);

    let few = "id,label,vip\na,0,0\nb,1,1\nc,0,0\nd,1,1\n";
    assert_eq!(feature_names(&tables("source,target\na,b\n", few, json!({})).unwrap()), ["vip"]);
    let rows: String = (0..30).map(|row| format!("g{row},a,b,{0},{0}\n", row % 2)).collect();
    for header in ["graph,from,to,label,copy", "memo,from,to,is_fraud,copy"] {
        assert!(feature_names(&csv(&format!("{header}\n{rows}"))).is_empty(), "{header}");
    }
}

#[test]
fn names_and_values_decide_together() {
    let (bit, few) = (cycle(&["0", "0", "1"]), cycle(&["1", "2", "3"]));
    let (real, serial) =
        (|node: usize| format!("{node}.25"), |node: usize| (1_000_000 + node * node).to_string());
    type Cell<'a> = &'a dyn Fn(usize) -> String;
    let cases: [(&str, Cell, bool); 9] = [
        ("y_true target_class is_fraudulent isFlaggedFraud fraud_flag cv_fold", &bit, false),
        ("split_payment has_id_check name_mismatch", &bit, true),
        ("x_pos y_pos", &real, false),
        ("log2FoldChange fold_change name_similarity", &real, true),
        ("CustomerNumber customer user transaction_no txn policy_number txId2", &serial, false),
        ("balance", &serial, true),
        ("node_id class_id stratified_fold", &few, false),
        ("account_type_id region_id", &few, true),
        ("product_name", &cycle(&["basic", "gold"]), true),
    ];
    for (names, cell, is_feature) in cases {
        for name in names.split(' ') {
            let dataset = with_columns(&[(name, cell)], json!({})).unwrap();
            assert_eq!(feature_names(&dataset) == [name], is_feature, "{name}");
        }
    }
    assert_noted(&with_columns(&[("customer", &serial)], json!({})).unwrap(), "`customer`");
    let mixed = with_columns(&[("paid", &cycle(&["1 EUR", "2 USD"]))], json!({})).unwrap();
    assert_noted(&mixed, "EUR and USD");
}

#[test]
fn a_label_among_the_edges_is_refused_with_the_way_out() {
    for nodes in ["", "id,age\na,1\nb,2\n"] {
        let result = tables("from,to,is_sar\na,b,1\n", nodes, json!({"label": "is_sar"}));
        assert_refused(result, &["e.csv", "--ignore \"is_sar\""]);
    }
}

#[test]
fn the_summary_names_every_feature() {
    let (names, cell) = (Vec::from_iter((10..40).map(|at| format!("f{at}"))), cycle(&["1", "5"]));
    let columns: Vec<(&str, &dyn Fn(usize) -> String)> =
        names.iter().map(|name| (name.as_str(), &cell as _)).collect();
    let line = |dataset: Dataset| Info::of(&dataset).columns_line();
    assert_eq!(
        line(with_columns(&columns, json!({})).unwrap()),
        format!("node features: {}", names.join(", "))
    );
    assert_eq!(line(csv("smiles\nCCO\n")), "structure: smiles; features: from atoms and bonds");
}

#[test]
fn a_near_unique_label_column_is_no_class() {
    let names: [&dyn Fn(usize) -> String; 2] =
        [&|node| format!("Person {node}"), &|node| (node * 3).to_string()];
    for name in names {
        let dataset = with_columns(&[("Label", name)], json!({})).unwrap();
        assert_eq!((feature_names(&dataset).len(), dataset.labels), (0, None));
    }
}

#[test]
fn cells_decide_a_feature_s_type() {
    let cases: [(&str, &[&str], [&str; 3]); 15] = [
        ("flag", &["TRUE", "false", ""], ["1", "0", "?"]),
        ("score", &["1e3", "n/a", "-"], ["1000", "?", "?"]),
        ("area", &["01234", "75001", ""], ["'01234'", "'75001'", "?"]),
        ("zip", &["10001.0", "94110.0", "NaN"], ["'10001'", "'94110'", "?"]),
        ("chromosome", &["1", "X", "2", "3"], ["'1'", "'X'", "'2'"]),
        ("risk", &["None", "High", "null"], ["'None'", "'High'", "?"]),
        ("amount", &["44.47 EUR", "-5 EUR", ""], ["44.47", "-5", "?"]),
        ("amount", &["CHF 4'447.00", "CHF 1’000.50", ""], ["4447", "1000.5", "?"]),
        ("date", &["31.01.70", "02.01.70", ""], ["@2592000", "@86400", "?"]),
        ("date", &["19700131", "19700102000001", ""], ["@2592000", "@86401", "?"]),
        (
            "date",
            &["Fri Jan  2 00:00:01 1970", "Sat Jan 31 00:00:00 1970", ""],
            ["@86401", "@2592000", "?"],
        ),
        (
            "timestamp",
            &["1700000000000000000", "1700000001000000", ""],
            ["@1700000000", "@1700000001", "?"],
        ),
        ("region", &["NA", "APAC", "", "EU"], ["'NA'", "'APAC'", "?"]),
        ("modularity_class", &["0", "1", "2"], ["'0'", "'1'", "'2'"]),
        ("created", &["1700000000000", "1700000001000", ""], ["@1700000000", "@1700000001", "?"]),
    ];
    for (name, cells, expected) in cases {
        let dataset = with_columns(&[(name, &cycle(cells))], json!({})).unwrap();
        assert_eq!(feature(&dataset, name)[..3], expected, "{name}");
    }
}

#[test]
fn labels_are_classes_or_numbers_and_blanks_are_unknown() {
    let cases: [(&[&str], [&str; 3]); 4] = [
        (&["1.0", "0.0", ""], ["1", "0", "?"]),
        (&["TRUE", "false", "NA"], ["True", "False", "?"]),
        (&["2", "10", "unknown"], ["2", "10", "?"]),
        (&["cat", "dog", ""], ["cat", "dog", "?"]),
    ];
    for (cells, expected) in cases {
        assert_eq!(
            classes(&with_columns(&[("label", &cycle(cells))], json!({})).unwrap())[..3],
            expected
        );
    }
    let measured = with_columns(&[("target", &|node| format!("{node}.5"))], json!({})).unwrap();
    assert_eq!(
        measured.labels,
        Some(Labels::Numbers(vec![(
            "target".into(),
            (0..NODES).map(|node| node as f64 + 0.5).collect()
        )]))
    );
}

#[test]
fn a_split_is_a_column_of_words_or_three_masks() {
    let expected = [Part::Train, Part::Validation, Part::Test, Part::Unused];
    let words =
        with_columns(&[("Split", &cycle(&["Train", "val", "test", ""]))], json!({})).unwrap();
    let mask = |part: usize| move |node: usize| (node % 4 == part).to_string();
    let masks = with_columns(
        &[("train_mask", &mask(0)), ("val_mask", &mask(1)), ("test_mask", &mask(2))],
        json!({}),
    )
    .unwrap();
    for dataset in [words, masks] {
        assert!(feature_names(&dataset).is_empty());
        assert_eq!(dataset.split.unwrap()[..4], expected);
    }
    assert_refused(
        with_columns(&[("s", &cycle(&["train", "tset"]))], json!({"split": "s"})),
        &["line 3", "`tset`"],
    );
}

#[test]
fn an_option_that_does_not_apply_is_an_error() {
    for (option, value) in [
        ("label", "x"),
        ("split", "x"),
        ("id", "x"),
        ("weight", "x"),
        ("graph_id", "x"),
        ("smiles", "x"),
        ("weight", "source"),
    ] {
        let result = tables("source,target\na,b\n", "", json!({option: value}));
        assert_refused(result, &[&format!("--{}", option.replace('_', "-"))]);
    }
}

#[test]
fn an_outcome_among_the_edges_is_no_feature() {
    let rows = |row: &dyn Fn(usize) -> String| String::from_iter((0..NODES).map(row));
    let nodes = format!("id,churn\n{}", rows(&|node| format!("n{node},{}\n", node % 2)));
    let features = |name: &str, cell: &dyn Fn(usize) -> usize, nodes: &str, options| {
        let edges = rows(&|at| format!("n{at},n{},{}\n", (at * at + 1) % NODES, cell(at)));
        tables(&format!("from,to,{name}\n{edges}"), nodes, options).unwrap().edge_columns.len()
    };
    let (rare, label) = (|at| usize::from(at % 7 == 0), json!({"label": "churn"}));
    for name in ["is_sar", "SAR_flag", "is_fraud", "isSuspicious"] {
        assert_eq!(features(name, &rare, "", json!({})), 0, "{name}");
    }
    assert_eq!(features("amount_sar", &rare, "", json!({})), 1);
    assert_eq!(features("churned", &rare, &nodes, label.clone()), 0);
    assert_eq!(features("status", &|at| 5 + at % 2, &nodes, label.clone()), 0);
    assert_eq!(features("status", &rare, &nodes, label), 1);
    assert_eq!(
        features("type", &rare, &nodes.replace("churn", "type"), json!({"label": "type"})),
        1
    );
}

#[test]
fn measurements_are_not_taken_for_classes() {
    let read = |cell: &dyn Fn(usize) -> String| {
        let rows: String = (0..200).map(|node| format!("n{node},{}\n", cell(node))).collect();
        tables("from,to\nn0,n1\n", &format!("id,x\n{rows}"), json!({"label": "x"}))
    };
    assert!(matches!(
        read(&|at| (18 + at % 30).to_string()).unwrap().labels,
        Some(Labels::Numbers(_))
    ));
    assert_eq!(classes(&read(&|at| (at % 30).to_string()).unwrap())[29], "29");
    let potency = |at: usize| if at % 2 == 1 { ">10".into() } else { format!("{}.5", at % 10) };
    assert_refused(read(&potency), &["line 3", "`>10`", "is a bound"]);
    assert_eq!(classes(&read(&cycle(&["<5", "5-10", ">10"])).unwrap())[0], "<5");
}

#[test]
fn a_class_is_one_however_it_is_typed() {
    let cell = cycle(&["Active", "active", "inactive", "Unknown", "Co", "CO"]);
    let dataset = with_columns(&[("label", &cell)], json!({})).unwrap();
    assert_eq!(classes(&dataset)[..6], ["Active", "Active", "inactive", "?", "Co", "CO"]);
    assert_noted(&dataset, "`active` is read as `Active`");
}
