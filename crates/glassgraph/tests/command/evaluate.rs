use std::fs;

use glassgraph::data::{Answers, Part, ReadOptions, read};
use glassgraph::{EmbedJob, Embedded, EvaluateSettings, Settings, Silent, VectorKind, embed};
use serde_json::{Value, json};

use crate::sandbox::{MOLECULES, Sandbox};

const TRAIN: &str = "--epochs 2 --dim 8 -q";

/// A sandbox with a run on `molecules.csv` in `out`.
fn embedded(molecules: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("molecules.csv", molecules);
    sandbox.run(&format!("embed molecules.csv -o out {TRAIN}"));
    sandbox
}

/// A ring of 60 accounts. `kind` is the label, `copy` repeats it, and `size` is noise.
fn network(sandbox: &Sandbox, options: &str) {
    let edges: String = (0..60).map(|node| format!("n{node},n{}\n", (node + 1) % 60)).collect();
    sandbox.write("edges.csv", format!("source,target\n{edges}"));
    let row = |node: usize| {
        // An exact copy of the label would be left out of the features.
        let copy = 10 * (node % 2) + node % 3;
        format!("n{node},{},{copy},{}\n", ["a", "b"][node % 2], node * node % 13)
    };
    sandbox
        .write("nodes.csv", format!("id,kind,copy,size\n{}", String::from_iter((0..60).map(row))));
    sandbox.run(&format!("embed edges.csv --nodes nodes.csv -o out {TRAIN} {options}"));
}

#[track_caller]
fn metrics(sandbox: &Sandbox, options: &str) -> Value {
    sandbox.run(&format!("evaluate out {options}"));
    sandbox.json("out/metrics.json")
}

#[track_caller]
fn assert_says(sentences: &Value, words: &str) {
    assert!(sentences.to_string().contains(words), "{sentences}");
}

/// Rewrites every score of the run in `out`.
fn rescore(sandbox: &Sandbox, score: impl Fn(&[String]) -> f32) {
    let rows = sandbox.rows("out/edges.csv");
    let line = |row: &Vec<String>| format!("{},{}\n", row[..row.len() - 1].join(","), score(row));
    let lines: String = rows[1..].iter().rev().map(line).collect();
    sandbox.write("out/edges.csv", format!("{}\n{lines}", rows[0].join(",")));
}

#[test]
fn every_metric_stands_beside_its_baselines_at_any_thread_count() {
    let sandbox = Sandbox::new();
    sandbox.run("data generate ba2motifs --size 60 -o toy");
    sandbox.run(&format!("embed toy -o out {TRAIN}"));
    let summary = sandbox.run("evaluate out --folds 3 --threads 1");
    let found = sandbox.json("out/metrics.json");
    for name in
        ["accuracy", "edge_auc", "faithfulness_gap", "wasserstein_gap", "sparsity", "strict_ratio"]
    {
        assert!(found[name].is_f64() && found["baselines"]["untrained"][name].is_f64(), "{name}");
    }
    assert_eq!(found["baselines"]["cycle"]["edge_auc"], 1.0);
    assert!(
        summary.contains("baseline") && summary.contains("cycle membership 1.000"),
        "{summary}"
    );
    assert_eq!(found["faithfulness"]["ground_truth"]["nodes"]["points"][30], 1.0);
    assert_eq!(found["warnings"].as_array().unwrap().len(), 1, "only that 60 graphs are few");
    assert_eq!(metrics(&sandbox, "--folds 3 --threads 4"), found);
    assert_eq!(metrics(&sandbox, "--paper --raw")["faithfulness"]["items"], 20);
}

#[test]
fn what_is_undefined_is_null() {
    let found = metrics(&embedded(MOLECULES), "");
    assert!(
        found["accuracy"].is_null() && found["edge_auc"].is_null() && found["sparsity"].is_f64()
    );
    let found = metrics(&embedded("smiles,label\nC,1\nO,1\nN,1\n"), "");
    for name in ["accuracy", "edge_auc", "faithfulness_gap", "wasserstein_gap", "sparsity"] {
        assert_eq!(found.get(name), Some(&Value::Null), "{name}");
    }
    assert_says(&found["warnings"], "`label` cannot be scored");
}

#[test]
fn the_saved_files_are_what_is_scored() {
    let sandbox = embedded(MOLECULES);
    rescore(&sandbox, |row| if row[0] == "phenol" { 1.0 } else { 0.0 });
    let found = metrics(&sandbox, "");
    assert_eq!(found["sparsity"], 7.0 / 25.0);
    assert_says(&found["warnings"], "edges.csv has changed");

    let ids =
        sandbox.column("molecules.csv", 0).into_iter().zip(sandbox.column("molecules.csv", 2));
    let rows: String =
        ids.map(|(id, active)| format!("{id}{}\n", format!(",{active}").repeat(8))).collect();
    sandbox.write("out/embeddings.csv", format!("id,z0,z1,z2,z3,z4,z5,z6,z7\n{rows}"));
    assert_eq!(metrics(&sandbox, "--label active")["accuracy"], 1.0);

    rescore(&sandbox, |_| 1.5);
    sandbox.fail("evaluate out", 2, "is not from 0 to 1");
    fs::remove_file(sandbox.path("out/edges.csv")).unwrap();
    sandbox.fail("evaluate out", 2, "edge scores are no longer there");
}

#[test]
fn odd_ids_and_either_format_give_the_same_figures() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.smi", "CCO # 1\nCCN =sum\nCCC a,\"b\"\nCCF 007\nCCCl id\nCCBr 007\n");
    sandbox.run(&format!("embed odd.smi -o out {TRAIN}"));
    let found = metrics(&sandbox, "");
    assert_eq!(found["warnings"], json!([]));
    sandbox.run(&format!("embed odd.smi -o out {TRAIN} --format parquet --force"));
    assert_eq!(metrics(&sandbox, ""), found);
}

#[test]
fn metrics_belong_to_the_run_and_never_replace_a_users_file() {
    let sandbox = embedded(MOLECULES);
    let (before, record) = (sandbox.names("out"), sandbox.json("out/run.json"));
    sandbox.write("out/metrics.json", "mine");
    sandbox.fail("evaluate out", 2, "never replaced");
    assert_eq!(sandbox.text("out/metrics.json"), "mine");
    fs::remove_file(sandbox.path("out/metrics.json")).unwrap();

    sandbox.run("evaluate out");
    assert!(metrics(&sandbox, "--label active")["accuracy"].is_f64());
    let mut amended = sandbox.json("out/run.json");
    assert_eq!(amended["files"].as_array_mut().unwrap().pop().unwrap(), "metrics.json");
    assert_eq!(amended, record);
    sandbox.run(&format!("embed molecules.csv -o out {TRAIN} --force"));
    assert_eq!(sandbox.names("out"), before);
    sandbox.fail("evaluate nowhere", 2, "no run.json");
    assert_eq!(sandbox.names("."), ["molecules.csv", "out"]);
}

#[test]
fn a_moved_or_changed_input_is_noticed() {
    let sandbox = embedded(MOLECULES);
    let found = metrics(&sandbox, "");
    fs::rename(sandbox.path("molecules.csv"), sandbox.path("moved.csv")).unwrap();
    sandbox.fail("evaluate out", 2, "--data PATH");
    assert_eq!(metrics(&sandbox, "--data moved.csv"), found);

    sandbox.write("molecules.csv", MOLECULES.replace("active", "label"));
    sandbox.fail("evaluate out", 2, "has changed since the run");
    assert!(metrics(&sandbox, "--data molecules.csv")["accuracy"].is_f64());
    for other in ["CCN", "CCCO"] {
        sandbox.write("molecules.csv", MOLECULES.replace("CCO", other));
        sandbox.fail("evaluate out --data molecules.csv", 2, "not the data that was embedded");
    }
}

#[test]
fn a_label_that_was_a_feature_is_refused_and_its_copy_is_named() {
    let sandbox = Sandbox::new();
    network(&sandbox, "--label kind");
    let found = metrics(&sandbox, "");
    assert_says(&found["warnings"], "`copy` alone nearly gives `kind` away");
    assert_eq!(found["baselines"]["raw_features"]["accuracy"], 1.0);
    assert!(found["wasserstein_gap"].is_null() && found["faithfulness_gap"].is_f64());
    sandbox.fail("evaluate out --label size", 2, "`size` was a feature");
    sandbox.write("other.csv", "id,Size\nn0,1\nn1,2\n");
    sandbox.fail("evaluate out --labels other.csv", 2, "`size` was a feature");
    sandbox.fail("evaluate out --split scaffold", 2, "needs molecules");

    // All that a list leaves out is unmarked.
    rescore(&sandbox, |row| f32::from(row[0] == "n0" || row[0] == "n1"));
    for truth in
        ["source,target\nn1,n0\nn1,n2\n", "one,other\nn1,n0\nn1,n2\n", "node\nn0\nn1\nn2\n"]
    {
        sandbox.write("truth.csv", truth);
        assert_eq!(metrics(&sandbox, "--truth truth.csv --only edges")["edge_auc"], 1.0);
    }
    sandbox.write("truth.csv", "source,target\nn0,n5\n");
    sandbox.fail("evaluate out --truth truth.csv", 2, "has no edge to `n5`");
}

#[test]
fn labels_are_joined_by_id_past_rejected_and_repeated_molecules() {
    let sandbox = embedded("id,smiles\na,CC\nbad,C(\nb,CCO\ntwin,CCN\ntwin,CCF\nc,CCCl\n");
    let labelled = |table: &str| {
        sandbox.write("labels.csv", table);
        let found = metrics(&sandbox, "--labels labels.csv --label t* --only probe");
        Vec::from_iter(
            found["probe"]["tasks"]
                .as_array()
                .unwrap()
                .iter()
                .map(|task| task["labelled"].as_u64().unwrap()),
        )
    };
    assert_eq!(labelled("id,t1,t2\na,0,\nbad,1,1\nb,1,0\ntwin,0,1\ntwin,1,\nc,1,1\n"), [5, 3]);
    assert_eq!(labelled("id,t1\nc,1\ntwin,0\ntwin,1\na,0\nstranger,1\n"), [2]);
    let warnings = &sandbox.json("out/metrics.json")["warnings"];
    assert_says(warnings, "2 graphs with a repeated id");
    assert_says(warnings, "4 of the 5 graphs, and 1 row with other ids");
    sandbox.write("labels.csv", "id,t1\na,0\na,1\n");
    sandbox.fail("evaluate out --labels labels.csv", 2, "is also on line 2");
    sandbox.write("labels.csv", "id,t1\nx,0\ny,1\n");
    sandbox.fail("evaluate out --labels labels.csv", 2, "cannot find the run's ids");
}

#[test]
fn an_id_that_a_rejected_molecule_shares_is_not_guessed() {
    let sandbox = embedded("id,smiles,active\na,C(,0\na,CC,1\nb,CCO,0\nb,CCN,1\n");
    let found = metrics(&sandbox, "--labels molecules.csv --only probe");
    assert_eq!(found["probe"]["tasks"][0]["labelled"], 2);
}

#[test]
fn a_split_that_parts_identical_structures_is_reported() {
    let sandbox = embedded("id,smiles,label\na,CCO,0\nb,CCN,1\nc,OCC,0\nd,CCF,1\n");
    sandbox.write("split.csv", "id,part\nd,test\nc,test\nb,train\na,train\n");
    let found = metrics(&sandbox, "--split-file split.csv --only probe");
    assert_eq!(found["probe"]["split"], "given");
    assert_says(&found["warnings"], "flatter every probe: 1 of 2");
}

#[test]
fn atoms_mark_the_bonds_between_them() {
    // The written hydrogen takes number 0, so the first molecule's bonds are 1–2 and 2–3.
    let sandbox = embedded("id,smiles,label\na,[H]OCC,1\nb,OCCC,0\nc,CCN,1\nd,CCF,0\n");
    rescore(&sandbox, |row| f32::from(row[1] == "1" && row[0] != "c"));
    sandbox.write("truth.csv", "id,atoms\nb,\"[1, 2]\"\na,0 1 2\nc,\n");
    let auc = |options: &str| {
        metrics(&sandbox, &format!("--truth truth.csv --only edges {options}"))["edge_auc"].clone()
    };
    assert_eq!(auc(""), 1.0);
    // Now `b` and `d` have no marks and `c` is left out: two of six bonds tie with the marked one.
    assert_eq!(auc("--truth-class 1"), 5.0 / 6.0);
    sandbox.write("truth.csv", "id,atom,label\nb,0,0\nb,1,1\nb,2,1\nb,3,0\n");
    assert_eq!(auc(""), 1.0);
    sandbox.write("truth.csv", "id,atoms\nb,3 4\n");
    sandbox.fail("evaluate out --truth truth.csv", 2, "atoms are numbered from 0");
}

#[test]
fn several_runs_are_compared() {
    let sandbox = embedded(MOLECULES);
    sandbox.run(&format!("embed molecules.csv -o twin {TRAIN}"));
    let scores = sandbox.rows("twin/edges.csv");
    rescore(&sandbox, |row| {
        1.0 - scores.iter().find(|own| own[..3] == row[..3]).unwrap()[3].parse::<f32>().unwrap()
    });
    assert!(sandbox.run("evaluate out twin").contains("rank correlation of -1.00"));
    assert_eq!(sandbox.json("twin/metrics.json")["agreement"]["runs"], json!(["out", "twin"]));
    sandbox.fail("evaluate out ./out", 2, "named twice");
    sandbox.write("other.smi", "CC\nCCO\n");
    sandbox.run(&format!("embed other.smi -o other {TRAIN}"));
    sandbox.fail("evaluate out other", 2, "of other data");
}

#[test]
fn a_supervised_model_is_never_tested_on_what_it_learnt() {
    let sandbox = Sandbox::new();
    network(&sandbox, "--label kind --method gsat");
    let found = metrics(&sandbox, "");
    assert!(found["accuracy"].is_null() && found["sparsity"].is_f64());
    sandbox.fail("evaluate out --folds 3", 2, "trained on labels");
}

#[test]
fn the_library_scores_chosen_rows_in_memory() {
    let sandbox = Sandbox::new();
    let settings = Settings { epochs: 1, dim: 8, ..Settings::default() };
    let mut job = EmbedJob::train(sandbox.path("molecules.csv"), sandbox.path("out"), settings);
    job.read.label = Some("active".into());
    let mut run = embed(&job, &Silent).unwrap();
    run.embedding.scores[..2].copy_from_slice(&[0.25, 0.75]);
    // The labels are 0100110; the last two molecules both look like class 1.
    run.embedding.vectors = [0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0].map(|value| [value; 8]).concat();
    let mut answers = Answers::of(&run.dataset);
    answers.split = Some([vec![Part::Train; 5], vec![Part::Validation; 2]].concat());
    let embedded = Embedded { dataset: &run.dataset, model: &run.model, embedding: &run.embedding };
    assert_eq!(embedded.validation_accuracy(&answers, VectorKind::Saved).unwrap(), Some(0.5));
    let settings = EvaluateSettings { rows: Some(vec![0, 2]), ..EvaluateSettings::default() };
    assert_eq!(embedded.measure(&answers, &settings, &Silent).unwrap().figures.sparsity, Some(0.5));
}

#[test]
fn a_molecule_with_bonds_deleted_has_the_features_of_its_fragments() {
    let sandbox = Sandbox::new();
    sandbox.write("both.smi", "OC1CC1\nO.CCC\n");
    let both = read(&sandbox.path("both.smi"), &ReadOptions::default(), None).unwrap();
    let (whole, encoding) = (both.subset(&[0]), glassgraph::data::Encoding::fit(&both));
    let kept: Vec<bool> = whole.graphs.edges().iter().map(|ends| ends.contains(&2)).collect();
    let (damaged, fragments) = (whole.keep_edges(&kept), both.subset(&[1]));
    let [found, wanted] = [&damaged, &fragments].map(|dataset| encoding.apply(dataset).unwrap());
    assert_eq!(
        (found.graphs, found.nodes, found.edges),
        (wanted.graphs, wanted.nodes, wanted.edges)
    );
}

#[test]
fn a_supervised_model_keeps_the_split_that_it_learnt_with() {
    let table = |parts: [&str; 2]| {
        let row = |at: usize| {
            format!("m{at},{}O,{},{}\n", "C".repeat(at + 1), at % 2, parts[usize::from(at >= 8)])
        };
        format!("id,smiles,label,split\n{}", String::from_iter((0..12).map(row)))
    };
    let sandbox = Sandbox::new();
    sandbox.write("first.csv", table(["train", "test"]));
    sandbox.write("swapped.csv", table(["test", "train"]));
    sandbox.run(&format!("embed first.csv --method gsat -o out {TRAIN}"));
    let found = metrics(&sandbox, "--data swapped.csv --only probe");
    assert_eq!(found["probe"]["tasks"][0]["tested"], 4);
    assert_says(&found["warnings"], "split was not used");
    sandbox.run("embed first.csv --model out/model.safetensors -o again");
    sandbox.fail("evaluate again --folds 3", 2, "trained on labels");
    assert!(sandbox.run("evaluate again --only probe").contains("on the given split"));
}

#[test]
fn molecules_without_ids_are_joined_by_smiles_and_never_to_their_neighbours() {
    let sandbox = embedded("smiles\nCC\nC(\nCCO\nCCN\nCCF\n");
    sandbox.write("labels.csv", "id,smiles,y\n1,CCF,a\n2,CC,b\n3,CCO,b\n4,CCCC,a\n");
    let found = metrics(&sandbox, "--labels labels.csv --only probe");
    assert_eq!(found["probe"]["tasks"][0]["classes"], json!([["a", 1], ["b", 2]]));
    sandbox.write("labels.csv", "id,y\n1,a\n2,b\n3,b\n4,a\n5,a\n");
    sandbox.fail(
        "evaluate out --labels labels.csv",
        2,
        "from 0 to 4, but column `id` has 5 and lacks 0",
    );

    let sandbox = embedded(MOLECULES);
    sandbox.write("labels.csv", "Canonical SMILES,y\nO,a\nCCO,b\n");
    assert_eq!(
        metrics(&sandbox, "--labels labels.csv --only probe")["probe"]["tasks"][0]["labelled"],
        2
    );
}

#[test]
fn advice_names_only_options_that_evaluate_has() {
    let sandbox = Sandbox::new();
    sandbox.write("edges.csv", "from,to,is_fraud\na,b,0\nb,c,1\n");
    sandbox.run(&format!("embed edges.csv -o out {TRAIN}"));
    sandbox.fail("evaluate out --label is_fraud", 2, "a row per node to --labels");
    sandbox.write("labels.csv", "id,y\na,1.5\nb,2.5\nc,#DIV/0!\n");
    sandbox.fail("evaluate out --labels labels.csv", 2, "leave it blank if it is unknown\n");
}

#[test]
fn the_summary_says_what_labels_were_taken_for_and_judges_both_kinds() {
    let sandbox = embedded(MOLECULES);
    let rows = "ethanol,1,\nethanol,,0.5\nphenol,2,1.5\nwater,1,2.5\nsalt,2,0.1\n007,-1,3\n";
    sandbox.write("labels.csv", format!("id,grade,logp\n{rows}"));
    let run =
        |options| sandbox.run(&format!("evaluate out --only probe --labels labels.csv {options}"));
    assert!(run("--label grade").contains("`grade` (1 of `-1`, 2 of `1`, 2 of `2`)"));
    assert!(run("--label grade --numeric").contains("`grade` (5 numbers)"));
    let both = run("--label grade,logp");
    assert!(both.contains("on accuracy") && both.contains("on R²"), "{both}");
}

#[test]
fn a_lead_within_chance_is_no_win() {
    // The molecules are alike, so no baseline beats 50%. The vectors get `right` of 100 tests right.
    let part = |at| if at < 40 { "train" } else { "test" };
    let rows: String = (0..140).map(|at| format!("m{at},CC,{},{}\n", at % 2, part(at))).collect();
    let sandbox = embedded(&format!("id,smiles,label,split\n{rows}"));
    for (right, verdict) in [(54, "no more than chance"), (80, "beat every baseline")] {
        let row = |at: usize| {
            format!("m{at}{}\n", format!(",{}", (at + usize::from(at >= 40 + right)) % 2).repeat(8))
        };
        sandbox.write(
            "out/embeddings.csv",
            format!("id,z0,z1,z2,z3,z4,z5,z6,z7\n{}", String::from_iter((0..140).map(row))),
        );
        assert_says(&metrics(&sandbox, "--only probe")["findings"], verdict);
    }
}
