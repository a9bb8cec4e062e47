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
    sandbox.write("rings.toml", "[affinity]\nrings = false");
    sandbox.write("bare.smi", "CCO\nCCN\n");
    for (arguments, words) in [
        ("molecules.csv --method adgcl --keep 0.3", "`keep` does not apply to AD-GCL"),
        ("molecules.csv --method mega --feature-gates", "`feature_gates` does not apply to MEGA"),
        ("molecules.csv --method gsat --label active --config negative.toml", "`loss.negative`"),
        ("molecules.csv --config negative.toml", "pass --preset paper"),
        ("molecules.csv --preset default --feature-gates", "pass --preset paper"),
        ("molecules.csv --preset paper --config rings.toml", "only to the default preset"),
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

#[test]
fn a_node_is_explained_by_its_own_stretch_of_the_ring() {
    let sandbox = Sandbox::new();
    write_rings(&sandbox, ring);
    sandbox.write("near.toml", "layers = 3");
    sandbox.run(&format!(
        "embed edges.csv --nodes nodes.csv --label ring {SMALL} --config near.toml -o out"
    ));
    let explain = |more: &str| -> serde_json::Value {
        serde_json::from_str(&sandbox.run(&format!("explain out n10 --json {more}"))).unwrap()
    };
    let found = explain("");
    let vector: Vec<f32> = serde_json::from_value(found["vector"].clone()).unwrap();
    assert_close(&vector, &sandbox.vectors("out")[10]);
    let neighbours = found["neighbours"].as_array().unwrap().iter();
    let mut hops: Vec<_> =
        neighbours.map(|node| format!("{} {}", node["id"], node["hops"])).collect();
    hops.sort();
    assert_eq!(hops.join(",").replace('"', ""), "n11 1,n12 2,n13 3,n7 3,n8 2,n9 1");
    let (links, rows) = (found["links"].as_array().unwrap(), sandbox.rows("out/edges.csv"));
    assert_eq!(links.len(), 6);
    for link in links {
        let row = rows.iter().find(|row| link["source"] == row[0] && link["target"] == row[1]);
        assert_close(
            &[link["score"].as_f64().unwrap() as f32],
            &[row.unwrap()[2].parse().unwrap()],
        );
    }
    assert!(sandbox.run("explain out n10").contains("6 links and 6 other nodes"));
    sandbox.fail("explain out nobody", 2, "no node has the id `nobody`");

    sandbox.write("edges.csv", sandbox.text("edges.csv") + "n20,n30\nn1,n25\n");
    sandbox.fail("explain out n10", 2, "--data");
    let changed = explain("--data edges.csv");
    assert_eq!((&changed["links"], &changed["vector"]), (&found["links"], &found["vector"]));
    assert!(changed["notes"][0].as_str().unwrap().contains("differs"));
}

#[test]
fn a_graph_is_explained_by_its_edges() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("embed molecules.csv {SMALL} -o out"));
    let found: serde_json::Value =
        serde_json::from_str(&sandbox.run("explain out nitroethane --json")).unwrap();
    let links = found["links"].as_array().unwrap().iter();
    let scores: Vec<f32> = links.map(|link| link["score"].as_f64().unwrap() as f32).collect();
    let rows = sandbox.rows("out/edges.csv").into_iter().filter(|row| row[0] == "nitroethane");
    let mut saved: Vec<f32> = rows.map(|row| row[3].parse().unwrap()).collect();
    saved.sort_by(|a, b| b.total_cmp(a));
    assert_close(&scores, &saved);
    assert!(sandbox.run("explain out water").contains("has no links"));
}

#[test]
fn a_gpu_that_cannot_be_used_is_refused_before_anything_is_read() {
    let sandbox = Sandbox::new();
    if glassgraph::Device::gpu().is_ok() {
        return eprintln!("skipped: there is a GPU");
    }
    for job in ["embed absent.csv -o out", "inspect absent.csv -o out", "evaluate out"] {
        sandbox.fail(&format!("{job} --device gpu"), 2, "choose the device `cpu`");
    }
}
