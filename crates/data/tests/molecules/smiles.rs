//! SMILES files and tables.

use glassgraph_data::{Column, Ids, Part, ReadOptions, Values};

use crate::{classes, ids, options, read, read_as, refusal, rejected, structure, survives_damage};

const CLEAN: &str = "CCO ethanol\nc1ccccc1 benzene\nCC(=O)[O-].[Na+] 007\n";

#[test]
fn files_as_people_save_them_are_alike() {
    let clean = read("a.smi", CLEAN);
    let table = |header: &str, separator| format!("{header}{}", CLEAN.replace(' ', separator));
    for (name, text) in [
        ("a.SMILES.gz", CLEAN.to_owned()),
        ("a.smi", format!("\u{feff}{}", CLEAN.replace('\n', " \r\n\r\n"))),
        ("a.smi", CLEAN.replace('\n', "\r")),
        ("a.smi", table("# exported\nSMILES Name\n", "   ")),
        ("a.smi", table("My molecules\ncanonical_smiles\tcode\n", "\t")),
        ("a.smi", table("smiles\n", " ")),
        ("a.smi", table("", " |$;;$,c:1| ")),
        ("a.smi", table("", " |r|\t")),
        ("a.smi", table("smiles,id\n", ",")),
        ("a.smi", "ethanol\tCCO\nbenzene\tc1ccccc1\n007\tCC(=O)[O-].[Na+]".into()),
        ("a.csv", table("Canonical SMILES;Mol ID\n", ";")),
        ("a.csv.gz", table("structure,Catalog ID\n", ",")),
        ("a.csv", table("", ",")),
        ("a.txt", table("", "\t")),
    ] {
        let dataset = read(name, &text);
        assert_eq!(structure(&dataset), structure(&clean), "{text}");
        assert_eq!(ids(&dataset), ["ethanol", "benzene", "007"], "{text}");
        assert!(dataset.is_molecules() && dataset.reading.rejected.is_empty(), "{text}");
    }
}

#[test]
fn features_come_from_the_structure_alone() {
    let dataset = read("a.csv", "mass,smiles,label,split\n35.5,[Cl-],b,test\n31,[H]NC,a,train\n");
    let spell = |column: &Column| {
        let Values::Categories(found) = &column.values else { panic!("not categories") };
        format!("{} {:?} {:?}", column.name, found.names, found.codes).replace('"', "")
    };
    let columns: Vec<String> =
        dataset.node_columns.iter().chain(&dataset.edge_columns).map(spell).collect();
    let expected = [
        "element [C, N, Cl] [2, 1, 0]",
        "degree [0, 3, 4] [0, 1, 2]",
        "charge [-1, 0] [0, 1, 1]",
        "hydrogens [0, 2, 3] [0, 1, 2]",
        "hybridisation [sp3] [0, 0, 0]",
        "aromatic [false] [0, 0, 0]",
        "in_ring [false] [0, 0, 0]",
        "bond_order [single] [0]",
        "conjugated [false] [0]",
        "ring_bond [false] [0]",
    ];
    assert_eq!(columns, expected);
    assert_eq!(dataset.node_ids, Ids::Numbers(vec![0, 1, 2]));
    assert_eq!(classes(&dataset), ["b", "a"]);
    assert_eq!(dataset.split, Some(vec![Part::Test, Part::Train]));
    let roles: Vec<&str> = dataset.reading.columns.iter().map(|column| &column.role[..5]).collect();
    assert_eq!(roles, ["ignor", "struc", "label", "split"]);
}

#[test]
fn rejected_records_shift_nothing() {
    let table = read("a.csv", "smiles,y\n\nCCO,0\nC1CC,1\n\n,2\nCCN,\nCCC,3\n");
    assert_eq!(
        (ids(&table), classes(&table)),
        (["0", "3", "4"].map(String::from).into(), vec!["0", "?", "3"])
    );
    assert_eq!(rejected(&table), [(4, "1"), (6, "2")]);
    assert_eq!(table.reading.rejected[1].reason, "the molecule is empty");
    for name in ["a.smi", "a.csv"] {
        let bare = read(name, "C1CC\nCCO\n\nCCN\n");
        assert_eq!(
            (ids(&bare), rejected(&bare)),
            (vec!["1".into(), "2".into()], vec![(1, "0")]),
            "{name}"
        );
    }
    let named = read("a.smi", "CCO ethyl alcohol\nxx broken\nCCC\nOCC ethyl alcohol\n");
    assert_eq!(ids(&named), ["ethyl alcohol", "2", "ethyl alcohol"]);
    assert_eq!(rejected(&named), [(2, "broken")]);
    assert!(named.reading.notes.iter().any(|note| note.contains("earlier id, and are kept: 1")));
}

#[test]
fn order_holds_across_batches() {
    let lines =
        (0..5000).map(|at| if at % 7 == 3 { "?\n".into() } else { "C".repeat(at % 5 + 1) + "\n" });
    let dataset = read("a.smi", &lines.collect::<String>());
    assert_eq!(dataset.graphs.len() + dataset.reading.rejected.len(), 5000);
    for (graph, id) in ids(&dataset).iter().enumerate() {
        assert_eq!(dataset.graphs.node_range(graph).len(), id.parse::<usize>().unwrap() % 5 + 1);
    }
}

#[test]
fn options_choose_columns() {
    let text = "code,parent,product,active,label\nx,CCO,CCCO,1,p\ny,CCN,CCCN,0,q\n";
    assert!(refusal("a.csv", text, &ReadOptions::default()).contains("choose one with --smiles"));
    let chosen = options(r#"{"smiles": "product", "id": "code", "label": "active"}"#);
    let dataset = read_as("a.csv", text, &chosen).unwrap();
    assert_eq!((dataset.graphs.node_count(), &ids(&dataset)[1][..]), (8, "y"));
    assert_eq!(classes(&dataset), ["1", "0"]);
    let ignoring = read_as("a.csv", text, &options(r#"{"ignore": ["product", "label"]}"#)).unwrap();
    assert_eq!((ignoring.graphs.node_count(), ignoring.labels), (6, None));
    let second = read_as("a.smi", "CCO 1\nCCN 0\n", &options(r#"{"label": "2"}"#)).unwrap();
    assert_eq!((ids(&second), classes(&second)), (vec!["0".into(), "1".into()], vec!["1", "0"]));
}

#[test]
fn a_usual_name_that_does_not_fit_is_left_with_a_note() {
    let rows: String = (0..30).map(|at| format!("CCO,plate {at},A\n")).collect();
    let text = format!("smiles,label,set\n{rows}");
    let dataset = read("a.csv", &text);
    assert_eq!((dataset.labels, dataset.split, dataset.reading.notes.len()), (None, None, 2));
    assert!(refusal("a.csv", text, &options(r#"{"split": "set"}"#)).contains("is not train"));
}

#[test]
fn codes_and_edge_tables_are_not_molecules() {
    assert!(read("a.csv", "a,parent_smiles\nN,CO\nF,NO\n").is_molecules());
    for text in ["a,b\nN,CO\nF,NO\nN,NO\n", "from,to\nCCO,CCN\nCCN,CCC\n"] {
        let dataset = read_as("a.csv", text, &ReadOptions::default());
        assert!(!dataset.is_ok_and(|dataset| dataset.is_molecules()), "{text}");
    }
}

#[test]
fn refusals_name_their_cause() {
    for (bytes, json, expected) in [
        (&b""[..], "{}", "it holds no molecules"),
        (b"smiles name\n", "{}", "it holds no molecules"),
        (b"\nC1CC x\n", "{}", "no molecule in it can be read; line 2: not SMILES"),
        (b"CCO a\nCCN \xe9\n", "{}", "line 2 is not UTF-8"),
        (b"CCO a\n", r#"{"label": "y"}"#, "--label names `y`"),
        (b"CCO a\n", r#"{"features": ["2"]}"#, "--features does not apply"),
        (b"CCO a\n", r#"{"directed": true}"#, "--directed does not apply"),
    ] {
        let message = refusal("a.smi", bytes, &options(json));
        assert!(message.contains(expected), "{message}");
    }
    let long = refusal("a.smi", "C".repeat(33 << 20), &ReadOptions::default());
    assert!(long.contains("longer than 32 MB"), "{long}");
}

#[test]
fn damaged_files_never_panic() {
    survives_damage("a.smi", &CLEAN.repeat(2));
    survives_damage("a.smi", &format!("smiles\tname\ty\n{}", CLEAN.replace(' ', " |a|\t1\t")));
}
