use std::fmt::Write;

use crate::sandbox::{Sandbox, assert_close, figure};

const SMALL: &str = "--epochs 3 --dim 8";

fn names(object: &serde_json::Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

/// Two rings of twenty nodes, whose `shade` tells them apart. `label` is given each node's number.
fn write_rings(sandbox: &Sandbox, label: impl Fn(usize) -> &'static str) {
    let (mut edges, mut nodes) = ("source,target\n".to_owned(), "id,shade,ring,split\n".to_owned());
    for node in 0..40 {
        let part = if node % 4 == 0 { "test" } else { "train" };
        writeln!(edges, "n{node},n{}", node / 20 * 20 + (node + 1) % 20).unwrap();
        writeln!(nodes, "n{node},{}.{},{},{part}", node / 20 * 3, node % 7, label(node)).unwrap();
    }
    sandbox.write("edges.csv", edges);
    sandbox.write("nodes.csv", nodes);
}

fn ring(node: usize) -> &'static str {
    ["left", "right"][node / 20]
}

#[test]
fn each_method_names_its_losses_and_its_model_gives_the_same_again() {
    let sandbox = Sandbox::new();
    for (method, terms) in [
        ("gsat", &["label", "info", "watchman"][..]),
        ("adgcl", &["contrast", "adversarial", "dropped"]),
        ("mega", &["contrast", "instance", "redundancy"]),
    ] {
        sandbox.run(&format!(
            "embed molecules.csv --label active --method {method} {SMALL} -o {method}"
        ));
        let run = sandbox.json(&format!("{method}/run.json"));
        assert_eq!(run["method"], method);
        assert_eq!(names(&run["losses"][2]), terms);
        sandbox
            .run(&format!("embed molecules.csv --model {method}/model.safetensors -o new --force"));
        assert_eq!(sandbox.names("new"), sandbox.names(method));
        assert_eq!(sandbox.vectors("new"), sandbox.vectors(method));
        assert_eq!(sandbox.text("new/edges.csv"), sandbox.text(&format!("{method}/edges.csv")));
    }
}

#[test]
fn a_file_changes_the_defaults_of_the_chosen_method() {
    let sandbox = Sandbox::new();
    sandbox.write("mega.toml", "method = 'mega'\ndim = 4\n[augmenter]\nlook_ahead = 0.5");
    sandbox.write("plain.toml", "dim = 4\nepochs = 1\n[loss]\ndropped = 2");
    sandbox.run("embed molecules.csv --config mega.toml -o mega");
    let settings = &sandbox.json("mega/run.json")["settings"];
    assert_eq!((&settings["epochs"], &settings["dim"]), (&50.into(), &4.into()));
    assert_eq!(settings["augmenter"]["learning_rate"], 1e-4);
    assert_eq!(settings["augmenter"]["look_ahead"], 0.5);
    sandbox.run("embed molecules.csv --method adgcl --config plain.toml -o adgcl");
    let loss = &sandbox.json("adgcl/run.json")["settings"]["loss"];
    assert_eq!((&loss["dropped"], &loss["info"]), (&2.0.into(), &0.0.into()));
}

#[test]
fn what_does_not_suit_a_method_is_refused() {
    let sandbox = Sandbox::new();
    write_rings(&sandbox, |_| "same");
    sandbox.write("negative.toml", "[loss]\nnegative = 2");
    sandbox.write("bare.smi", "CCO\nCCN\n");
    for (arguments, words) in [
        ("molecules.csv --method adgcl --keep 0.3", "`keep` does not apply to AD-GCL"),
        ("molecules.csv --method mega --feature-gates", "`feature_gates` does not apply to MEGA"),
        ("molecules.csv --method gsat --label active --config negative.toml", "`loss.negative`"),
        ("molecules.csv --method gsat --model any", "cannot be used with"),
        ("bare.smi --method gsat", "--label"),
        ("edges.csv --method mega", "one network"),
        ("edges.csv --nodes nodes.csv --method gsat --label ring", "two classes"),
    ] {
        sandbox.fail(&format!("embed {arguments} -o failed"), 2, words);
    }
}

#[test]
fn gsat_learns_from_the_labelled_training_nodes_alone() {
    let sandbox = Sandbox::new();
    let train = "embed edges.csv --nodes nodes.csv --method gsat --label ring --dim 16 --epochs 80";
    write_rings(&sandbox, |node| if node == 5 { "" } else { ring(node) });
    let summary = sandbox.run(&format!("{train} -o out"));
    assert!(summary.contains("the labels of 29 nodes"), "{summary}");
    assert_eq!(figure(&summary, "Test accuracy:"), 1.0);
    let rows = sandbox.rows("out/predictions.csv");
    assert_eq!(rows[0], ["id", "label", "split", "predicted", "p_left", "p_right"]);
    assert_eq!(rows[6][..4], ["n5", "", "train", "left"]);

    let wrong_on_test = |node| ring(if node % 4 == 0 { 39 - node } else { node });
    write_rings(&sandbox, |node| if node == 5 { "" } else { wrong_on_test(node) });
    assert_eq!(figure(&sandbox.run(&format!("{train} -o wrong")), "Test accuracy:"), 0.0);
    assert!(sandbox.bytes("wrong/model.safetensors") == sandbox.bytes("out/model.safetensors"));
}

#[test]
fn a_saved_gsat_predicts_molecules_that_have_no_labels() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("embed molecules.csv --method gsat --label active {SMALL} -o out"));
    sandbox.write("new.smi", "c1ccccc1O\n");
    sandbox.run("embed new.smi --model out/model.safetensors -o new");
    let shares = |folder: &str, row: usize| -> Vec<f32> {
        let rows = sandbox.rows(&format!("{folder}/predictions.csv"));
        rows[row][4..].iter().map(|cell| cell.parse().unwrap()).collect()
    };
    assert_close(&shares("new", 1), &shares("out", 2));
}

#[test]
fn features_are_ranked_by_name_with_a_saved_model_too() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("embed molecules.csv --feature-gates {SMALL} -o out"));
    let rows = sandbox.rows("out/features.csv");
    assert_eq!(rows[0], ["feature", "importance", "nodes"]);
    assert!(rows.iter().any(|row| row[0] == "element=N" && row[2] == "2"), "{rows:?}");
    assert!(rows[1..].iter().map(|row| -row[1].parse::<f64>().unwrap()).is_sorted());
    sandbox.write("water.smi", "O\n");
    sandbox.run("embed water.smi --model out/model.safetensors -o new");
    assert!(sandbox.text("new/features.csv").contains("element=N,,0\n"));
}

#[test]
fn noise_columns_rank_last() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(0));
    // Eight communities, each with a column that is higher in it, and two columns of noise.
    let mut nodes = "id,c0,c1,c2,c3,c4,c5,c6,c7,noise_number,noise_flag\n".to_owned();
    let mut edges = "source,target\n".to_owned();
    for node in 0..400 {
        let mut column = |at| format!("{:.3}", 2.0 * rng.f32() + f32::from(at == node / 50));
        let columns: Vec<String> = (0..9).map(&mut column).collect();
        writeln!(nodes, "n{node},{},{}", columns.join(","), rng.u8(..2)).unwrap();
        for _ in 0..4 {
            writeln!(edges, "n{node},n{}", node / 50 * 50 + rng.usize(..50)).unwrap();
        }
    }
    sandbox.write("nodes.csv", nodes);
    sandbox.write("edges.csv", edges);
    sandbox.run("embed edges.csv --nodes nodes.csv --feature-gates --dim 16 -o out");
    let ranked = sandbox.column("out/features.csv", 0);
    assert!(ranked[8..].iter().all(|name| name.starts_with("noise")), "{ranked:?}");
}
