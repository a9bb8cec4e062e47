//! SDF files and single molfiles.

use glassgraph_data::ReadOptions;

use crate::{classes, ids, options, read, read_as, refusal, rejected, structure, survives_damage};

/// Eight lines: a carbon that is bonded to one other atom.
fn molfile(title: &str, other: &str) -> String {
    let atom = |symbol: &str| format!("    0.0000    0.0000    0.0000 {symbol:3} 0  0\n");
    format!(
        "{title}\n\n\n  2  1  0  0  0  0            999 V2000\n{}{}  1  2  1  0\nM  END\n",
        atom("C"),
        atom(other)
    )
}

/// Fifteen lines.
fn record(title: &str, other: &str, code: &str, class: &str) -> String {
    format!("{}>  <Code>  (1)\n{code}\n\n> <Class>\n{class}\n\n$$$$\n", molfile(title, other))
}

fn library() -> String {
    record("methanol", "O", "007", "x")
        + &record("bad", "Zz", "008", "z")
        + &record("", "Cl", "009", "> y")
}

#[test]
fn records_give_what_smiles_give() {
    let smiles = read("a.smi", "CO\nCCl\n");
    for (name, text) in [
        ("a.sdf", library()),
        ("a.sd.gz", library().replace('\n', "\r\n") + "\r\n\u{1a}"),
        ("a.sdf", library().trim_end_matches("\n\n$$$$\n").to_owned()),
    ] {
        let dataset = read(name, &text);
        assert_eq!(structure(&dataset), structure(&smiles));
        assert_eq!(ids(&dataset), ["methanol", "2"]);
        assert_eq!(classes(&dataset), ["x", "> y"]);
        assert_eq!(rejected(&dataset), [(16, "bad")]);
        assert_eq!(dataset.reading.rejected[0].reason, "`Zz` is not an element, on line 21");
    }
    assert_eq!(ids(&read("a.sdf", &library().replace("$$$$\n", "$$$$\n\n"))), ["methanol", "2"]);
    assert_eq!(ids(&read("a.mol", &molfile("one", "N"))), ["one"]);
}

#[test]
fn data_fields_give_ids_and_labels() {
    let text = molfile("first", "N") + "$$$$\n" + &library();
    let dataset = read_as("a.sdf", &text, &options(r#"{"id": "code", "label": "Class"}"#)).unwrap();
    assert_eq!(ids(&dataset), ["0", "007", "009"]);
    assert_eq!(classes(&dataset), ["?", "x", "> y"]);
    assert_eq!(
        ids(&read("a.sdf", &record("", "O", "M1", "").replace("Code", "chembl_id"))),
        ["M1"]
    );
    let message = refusal("a.sdf", &text, &options(r#"{"id": "serial"}"#));
    assert!(
        message.contains("--id names `serial`") && message.contains("`Code`, `Class`"),
        "{message}"
    );
    assert!(refusal("a.sdf", &text, &options(r#"{"smiles": "Code"}"#)).contains("does not apply"));
}

#[test]
fn joined_or_empty_records_are_rejected() {
    let text = molfile("a", "O") + &molfile("b", "N") + "$$$$\n$$$$\n" + &molfile("c", "S");
    let dataset = read("a.sdf", &text);
    assert_eq!((ids(&dataset), rejected(&dataset)), (vec!["c".into()], vec![(1, "a"), (18, "1")]));
    assert!(dataset.reading.rejected[0].reason.ends_with("no `$$$$` before it, on line 16"));
    assert!(refusal("a.sdf", "\n\n", &ReadOptions::default()).contains("it holds no molecules"));
}

#[test]
fn damaged_files_never_panic() {
    survives_damage("a.sdf", &library());
}
