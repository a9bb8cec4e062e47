//! What the default recipe must achieve without labels.

use std::fmt::Write;

use serde_json::Value;

use crate::common::sample;
use crate::sandbox::{Sandbox, assert_close, succeed};

fn evaluated(sandbox: &Sandbox, data: &str, options: &str) -> Value {
    sandbox.run(&format!("embed {data} --no-report --force -o out"));
    sandbox.run(&format!("evaluate out {options}"));
    sandbox.json("out/metrics.json")
}

#[track_caller]
fn assert_at_least(figure: &Value, least: f64) {
    assert!(figure.as_f64().unwrap() >= least, "{figure} is under {least}");
}

/// Random graphs full of rings, each with a star or a spider, which have none.
fn write_acyclic_motifs(sandbox: &Sandbox) {
    let motifs: [&[usize]; 2] = [&[0; 6], &[0, 0, 0, 0, 1, 2, 3, 4]];
    let mut rng = fastrand::Rng::with_seed(0);
    let [mut edges, mut truth, mut owners, mut labels] = [const { String::new() }; 4];
    let mut first = 1;
    for graph in 0..300 {
        let mut link = |a: usize, b: usize, is_motif: bool| {
            writeln!(edges, "{0}, {1}\n{1}, {0}", first + a, first + b).unwrap();
            writeln!(truth, "{0}\n{0}", u8::from(is_motif)).unwrap();
        };
        for node in 2..20 {
            rng.choose_multiple(0..node, 2).into_iter().for_each(|other| link(node, other, false));
        }
        link(rng.usize(..20), 20, false);
        let parents = motifs[graph % 2];
        (21..).zip(parents).for_each(|(node, parent)| link(node, 20 + parent, true));
        owners += &format!("{}\n", graph + 1).repeat(21 + parents.len());
        labels += &format!("{}\n", graph % 2);
        first += 21 + parents.len();
    }
    let names = ["A", "edge_gt", "graph_indicator", "graph_labels"];
    for (name, text) in names.into_iter().zip([edges, truth, owners, labels]) {
        sandbox.write(&format!("planted/planted_{name}.txt"), text);
    }
}

#[test]
fn training_finds_motifs_that_have_no_rings() {
    let sandbox = Sandbox::new();
    write_acyclic_motifs(&sandbox);
    let metrics = evaluated(&sandbox, "planted", "--only probe,edges,strict");
    assert_at_least(&metrics["edge_auc"], 0.97);
    assert_at_least(&metrics["accuracy"], 0.99);
    assert_at_least(&metrics["strict_ratio"], 1.0);
    assert!(metrics["baselines"]["cycle"]["edge_auc"].as_f64().unwrap() < 0.1);
}

#[test]
fn the_mean_score_is_the_share_to_keep() {
    let sandbox = Sandbox::new();
    sandbox.run("data generate ba2motifs --size 100 -o graphs");
    sandbox.run("data generate tree-grid -o network");
    for data in ["graphs", "network", "molecules.csv"] {
        for keep in [0.05, 0.5, 0.9] {
            let run = format!("{data} --keep {keep} --epochs 3 --dim 8");
            let mean = &evaluated(&sandbox, &run, "--only sparsity --no-baselines")["sparsity"];
            assert!((mean.as_f64().unwrap() - keep).abs() < 0.005, "{run}: {mean}");
        }
    }
}

#[test]
fn a_node_keeps_what_only_its_own_row_or_its_payments_say() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(0));
    let (mut nodes, mut edges) = ("id,age,height\n".to_owned(), "payer,payee,amount\n".to_owned());
    let mut labels = "id,old,lavish\n".to_owned();
    for node in 0..400 {
        let (age, is_lavish) = (rng.f32(), rng.bool());
        writeln!(nodes, "n{node},{age},{}", rng.f32()).unwrap();
        writeln!(labels, "n{node},{},{is_lavish}", age > 0.5).unwrap();
        for _ in 0..5 {
            let amount = (1.0 + rng.f32()) * if is_lavish { 100.0 } else { 10.0 };
            writeln!(edges, "n{node},n{},{amount}", rng.u32(..400)).unwrap();
        }
    }
    for (name, text) in [("nodes.csv", nodes), ("edges.csv", edges), ("labels.csv", labels)] {
        sandbox.write(name, text);
    }
    for label in ["old", "lavish"] {
        let options = format!("--labels labels.csv --label {label} --only probe --no-baselines");
        let metrics = evaluated(&sandbox, "edges.csv --nodes nodes.csv", &options);
        assert_at_least(&metrics["accuracy"], 0.9);
    }
}

#[test]
fn self_loops_do_not_top_the_scores() {
    let (Some(data), sandbox) = (sample("snap_email_eu_core"), Sandbox::new()) else { return };
    succeed(sandbox.command("embed --no-report -o out").arg(data.join("email-Eu-core.txt")));
    let loops = sandbox.rows("out/edges.csv").into_iter().filter(|row| row[0] == row[1]);
    let scores: Vec<f32> = loops.map(|row| row[2].parse().unwrap()).collect();
    assert!(scores.len() == 642 && scores.iter().all(|&score| score < 0.3), "{scores:?}");
}

/// A little under the means in docs/recipe.md, since this is one seed on any processor.
#[test]
fn real_data_is_embedded_and_explained_well() {
    for (name, options, least) in [
        ("mutagenicity", "--truth-class 0", [("accuracy", 0.81), ("edge_auc", 0.95)]),
        ("planetoid_cora", "", [("accuracy", 0.82), ("strict_ratio", 1.0)]),
    ] {
        let (Some(data), sandbox) = (sample(name), Sandbox::new()) else { return };
        succeed(sandbox.command("embed --no-report -o out").arg(data));
        sandbox.run(&format!("evaluate out --only probe,edges,strict {options}"));
        let metrics = sandbox.json("out/metrics.json");
        for (key, least) in least {
            assert_at_least(&metrics[key], least);
        }
        assert_at_least(
            &metrics["accuracy"],
            metrics["baselines"]["untrained"]["accuracy"].as_f64().unwrap(),
        );
    }
}

#[test]
fn a_member_of_an_archive_is_found_again() {
    let (Some(data), sandbox) = (sample("pgexplainer_syn"), Sandbox::new()) else { return };
    succeed(sandbox.command("embed --no-report -o out").arg(data.join("datasets.zip/syn3.pkl")));
    sandbox.run("evaluate out --folds 5 --only probe");
    assert_at_least(&sandbox.json("out/metrics.json")["accuracy"], 0.97);
}

#[test]
fn models_of_format_1_give_the_vectors_that_they_gave() {
    let sandbox = Sandbox::new();
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format_1");
    for file in std::fs::read_dir(fixtures).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), sandbox.path(".").join(file.file_name())).unwrap();
    }
    for (name, data) in [
        ("graphs", "molecules.csv"),
        ("table", "payments.csv --nodes accounts.csv"),
        ("words", "links.csv --nodes words.csv"),
        ("bare", "links.csv"),
    ] {
        sandbox.run(&format!("embed {data} --model default-{name}.safetensors -o {name}"));
        sandbox.write("old/embeddings.csv", sandbox.bytes(&format!("default-{name}.csv")));
        assert_close(&sandbox.vectors(name).concat(), &sandbox.vectors("old").concat());
    }
}
