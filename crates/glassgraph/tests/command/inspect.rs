use std::fmt::Write;

use serde_json::Value;

use crate::common::sample;
use crate::sandbox::{Sandbox, assert_close, succeed};

const SWEEP: &str = "inspect edges.csv --nodes nodes.csv";

/// A network of 600 nodes in four groups, which show in both its features and its edges. Its
/// `label` is made from each node's number, whose remainder by four is the group.
fn network(label: impl Fn(usize) -> String) -> Sandbox {
    let mut rng = fastrand::Rng::with_seed(0);
    let features: Vec<String> = (0..24).map(|feature| format!("f{feature}")).collect();
    let (mut nodes, mut edges) =
        (format!("id,label,{}\n", features.join(",")), "source,target\n".to_owned());
    for node in 0..600 {
        let value = |feature: usize| {
            format!("{:.2}", rng.f32() + if feature % 4 == node % 4 { 0.2 } else { 0.0 })
        };
        writeln!(
            nodes,
            "n{node},{},{}",
            label(node),
            (0..24).map(value).collect::<Vec<_>>().join(",")
        )
        .unwrap();
        for _ in 0..3 {
            let group = if rng.f32() < 0.6 { node % 4 } else { rng.usize(..4) };
            writeln!(edges, "n{node},n{}", 4 * rng.usize(..150) + group).unwrap();
        }
    }
    let sandbox = Sandbox::new();
    sandbox.write("nodes.csv", nodes);
    sandbox.write("edges.csv", edges);
    sandbox.write("plain.toml", "penalties = []");
    sandbox
}

fn group(node: usize) -> String {
    ["ant", "bee", "cat", "dog"][node % 4].into()
}

pub fn kinds(fsam: &Value) -> Vec<&str> {
    fsam["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding["kind"].as_str().unwrap())
        .collect()
}

#[test]
fn a_healthy_sweep_recommends_a_depth_and_saves_its_model() {
    let sandbox = network(|node| if node < 560 { group(node) } else { String::new() });
    let summary =
        sandbox.run(&format!("{SWEEP} --depths 1-3 --seeds 5 --widths 8,16 --snapshots 50 -o out"));
    let fsam = sandbox.json("out/fsam.json");
    assert_eq!(kinds(&fsam), [""; 0]);
    assert!(
        summary.lines().next().unwrap().contains(&fsam["recommended_depth"].to_string()),
        "{summary}"
    );
    assert!(
        fsam["depths"]
            .as_array()
            .unwrap()
            .iter()
            .all(|depth| depth["accuracy"].as_f64().unwrap() > 0.8)
    );
    assert_eq!(fsam["penalty"]["seeds"], 5);
    assert_eq!(sandbox.column("out/widths.csv", 0), ["8", "16"]);
    assert_eq!(sandbox.column("out/snapshots.csv", 0), ["0", "50", "100", "150", "200"]);
    assert!(sandbox.text("out/depth_3_layer_2.graphml").contains("<edge "));

    let rows = sandbox.rows("out/predictions.csv");
    assert_eq!(rows[0].join(","), "id,label,split,predicted,p_ant,p_bee,p_cat,p_dog");
    assert_eq!(rows.len(), 601);
    let shares = |row: &Vec<String>| row[4..].iter().map(|cell| cell.parse::<f32>().unwrap()).sum();
    assert_close(&rows[1..].iter().map(shares).collect::<Vec<f32>>(), &[1.0; 600]);
    assert!(
        (560..600).filter(|&node| rows[1 + node][3] == group(node)).count() > 30,
        "unlabelled nodes"
    );

    // The saved model remembers its split, and so is judged on the same nodes.
    sandbox.run(&format!("{SWEEP} --model out/model.safetensors -o again"));
    assert_eq!(sandbox.json("again/fsam.json")["test"], fsam["test"]);
    assert_eq!(sandbox.text("again/predictions.csv"), sandbox.text("out/predictions.csv"));
    sandbox.write("nodes.csv", sandbox.text("nodes.csv").replace(",ant,", ",zebra,"));
    sandbox.run(&format!("{SWEEP} --model out/model.safetensors -o changed"));
    let changed = sandbox.json("changed/fsam.json");
    assert_eq!(
        (&changed["held_out"], &changed["class_names"][4]),
        (&false.into(), &"zebra".into())
    );
    assert!(changed["test"]["recall"][1].as_f64().unwrap() > 0.8, "classes are matched by name");
}

#[test]
fn planted_faults_are_named() {
    let findings = |sandbox: Sandbox, options: &str| {
        sandbox.write("hot.toml", "penalties = []\n[model]\nlearning_rate = 1.0");
        sandbox.run(&format!("{SWEEP} --seeds 3 {options} -o out"));
        sandbox.json("out/fsam.json")
    };
    let deep = findings(network(group), "--depths 16 --config plain.toml");
    assert!(kinds(&deep).contains(&"collapse"), "{}", deep["findings"]);
    let hot = findings(network(group), "--depths 3 --config hot.toml");
    assert!(kinds(&hot).contains(&"dead_neurons"), "{}", hot["findings"]);
    let twins = |node| if node % 8 == 7 { "eel".into() } else { group(node) };
    let twins = findings(network(twins), "--depths 2 --config plain.toml");
    assert_eq!(kinds(&twins), ["entangled"]);
    let message = twins["findings"][0]["message"].to_string();
    assert!(message.contains(" untrained)") && message.contains("topology alone"), "{message}");
    assert_eq!(twins["findings"][0]["classes"], serde_json::json!(["dog", "eel"]));
    let shuffled = |node| group(fastrand::Rng::with_seed(node as u64).usize(..4));
    let shuffled = findings(network(shuffled), "--depths 2 --config plain.toml");
    assert!(kinds(&shuffled).contains(&"not_trained"), "{}", shuffled["findings"]);
}

#[test]
fn rare_labels_are_weighted_and_judged_by_average_precision() {
    let sandbox = network(|node| (node % 24 == 0).to_string());
    sandbox.run(&format!("{SWEEP} --depths 1,2 --seeds 2 -o out"));
    let fsam = sandbox.json("out/fsam.json");
    assert_eq!(fsam["metric"], "average_precision");
    // Only a sixth of one group is positive, so an unweighted loss would hardly ever say so.
    assert!(fsam["predicted_counts"][1].as_u64().unwrap() > 25, "{}", fsam["predicted_counts"]);
}

#[test]
fn a_network_without_features_is_told_to_get_some() {
    let sandbox = network(group);
    let rows = (0..600).map(|node| format!("n{node},{}\n", group(node)));
    sandbox.write("nodes.csv", format!("id,label\n{}", rows.collect::<String>()));
    let summary = sandbox.run(&format!("{SWEEP} --depths 1 --seeds 1 --config plain.toml -o out"));
    assert!(summary.starts_with("The nodes have no features"), "{summary}");
}

#[test]
fn a_sweep_gives_the_same_bytes_on_any_threads_and_stops_by_itself() {
    let sandbox = network(group);
    for threads in [1, 3] {
        let options = "--depths auto --seeds 2 --epochs 30 --architecture sage";
        sandbox.run(&format!("{SWEEP} {options} --threads {threads} -o on{threads}"));
    }
    let results = |folder| sandbox.snapshot(folder).into_iter().filter(|file| file.0 != "run.json");
    assert!(results("on1").eq(results("on3")));
    let fsam = sandbox.json("on1/fsam.json");
    let depths = fsam["depths"].as_array().unwrap().len() as u64;
    assert!((fsam["recommended_depth"].as_u64().unwrap() + 2..16).contains(&depths));
}

#[test]
fn an_interrupted_sweep_resumes_to_the_same_result() {
    struct StopAfterOneModel(std::sync::atomic::AtomicBool);
    impl glassgraph::Observer for StopAfterOneModel {
        fn progress(&self, progress: glassgraph::Progress) {
            self.0.fetch_or(progress.done == 1, std::sync::atomic::Ordering::Relaxed);
        }

        fn should_stop(&self) -> bool {
            self.0.load(std::sync::atomic::Ordering::Relaxed)
        }
    }
    let sandbox = Sandbox::new();
    sandbox.run("data generate tree-grid -o grid");
    let mut job = glassgraph::InspectJob::sweep(sandbox.path("grid"), sandbox.path("out"));
    (job.settings.seeds, job.settings.model.epochs) = (2, 20);
    let stopped = glassgraph::inspect(&job, &StopAfterOneModel(false.into()));
    assert!(matches!(stopped, Err(glassgraph::Error::Interrupted { resumable: true })));
    sandbox.run("inspect grid --seeds 2 --epochs 20 -o out --resume");
    sandbox.run("inspect grid --seeds 2 --epochs 20 -o unbroken");
    assert_eq!(sandbox.text("out/fsam.json"), sandbox.text("unbroken/fsam.json"));
}

#[test]
fn an_encoder_is_inspected_with_or_without_labels() {
    let sandbox = network(group);
    sandbox.run("embed edges.csv --nodes nodes.csv --epochs 2 -o nodes");
    sandbox.run(&format!("{SWEEP} --model nodes/model.safetensors --layers 1,3 -o out"));
    let fsam = sandbox.json("out/fsam.json");
    assert_eq!(
        (&fsam["layers"][1]["name"], &fsam["predicted_by_probe"]),
        (&"layer_3".into(), &true.into())
    );

    sandbox.run("embed molecules.csv --epochs 2 -o graphs");
    sandbox.run("inspect molecules.csv --model graphs/model.safetensors -o bare");
    let fsam = sandbox.json("bare/fsam.json");
    assert_eq!(
        (&fsam["rows"], &fsam["level"], &fsam["test"]),
        (&7.into(), &"graph".into(), &Value::Null)
    );
    assert!(fsam["layers"][2]["mean_abs_spearman"].is_f64());
    assert!(fsam["diagnosis"].to_string().contains("ablation (needs a classifier and labels)"));
}

#[test]
fn what_cannot_be_swept_is_explained() {
    let sandbox = network(group);
    for (arguments, words) in [
        ("molecules.csv --label active", "collection of 7 graphs"),
        ("edges.csv", "--label"),
        ("edges.csv --nodes nodes.csv --label f1", "not classes"),
        ("edges.csv --nodes nodes.csv --depths 0-3", "1-5"),
        ("edges.csv --nodes nodes.csv --layers 1", "--activations"),
        ("--activations x.npz --depths 2", "cannot be used with"),
    ] {
        sandbox.fail(&format!("inspect {arguments} -o out"), 2, words);
    }
}

#[test]
fn a_classifier_of_format_1_gives_the_probabilities_that_it_gave() {
    let sandbox = Sandbox::new();
    sandbox.write("old.safetensors", include_bytes!("../fixtures/format_1/classifier.safetensors"));
    sandbox.write("old.csv", include_str!("../fixtures/format_1/predictions.csv"));
    sandbox.write("edges.csv", include_str!("../fixtures/format_1/payments.csv"));
    sandbox.write("nodes.csv", include_str!("../fixtures/format_1/accounts.csv"));
    sandbox.run(&format!("{SWEEP} --model old.safetensors -o new"));
    let shares = |name| {
        sandbox.column(name, 4).iter().map(|cell| cell.parse().unwrap()).collect::<Vec<f32>>()
    };
    assert_close(&shares("new/predictions.csv"), &shares("old.csv"));
}

#[test]
fn cora_is_healthy_and_as_accurate_as_in_pytorch_geometric() {
    let (Some(cora), sandbox) = (sample("planetoid_cora"), network(group)) else { return };
    succeed(sandbox.command("inspect --depths 2 --config plain.toml -o out").arg(cora));
    let fsam = sandbox.json("out/fsam.json");
    assert!((fsam["depths"][0]["accuracy"].as_f64().unwrap() - 0.80).abs() < 0.015);
    assert_eq!(kinds(&fsam), [""; 0]);
    let layer = &fsam["layers"][1];
    let quality =
        |layer: &Value| layer["quality"].as_f64().or(layer["quality"]["score"].as_f64()).unwrap();
    assert!(
        quality(&layer["untrained"]) < 0.5 * quality(layer),
        "untrained weights score far lower"
    );
}

#[test]
fn labels_that_an_encoder_learnt_are_not_called_held_out() {
    let sandbox = network(group);
    for (method, held_out) in [("ingenious", true), ("gsat", false)] {
        sandbox.run(&format!(
            "embed edges.csv --nodes nodes.csv --method {method} --epochs 2 -o {method}"
        ));
        sandbox.run(&format!("{SWEEP} --model {method}/model.safetensors -o out --force"));
        assert_eq!(sandbox.json("out/fsam.json")["held_out"], held_out, "{method}");
    }
}

#[test]
fn shuffling_coras_test_labels_keeps_its_graphs_and_ruins_its_quality() {
    use glassgraph::analysis::{Detail, Inspector, Matrix, Model, Predictions, Settings, Task};
    use glassgraph::data::{Labels, Part, read};
    use glassgraph::models::{Classifier, ClassifierGraph, Device};

    let (Some(cora), sandbox) = (sample("planetoid_cora"), network(group)) else { return };
    succeed(sandbox.command("inspect --depths 2 --seeds 1 --config plain.toml -o out").arg(&cora));
    let (classifier, _) =
        Classifier::from_bytes::<Value>(&sandbox.bytes("out/model.safetensors")).unwrap();
    let dataset = read(&cora, &Default::default(), None).unwrap();
    let inputs = classifier.blueprint().encoding.apply(&dataset).unwrap();
    let graph = ClassifierGraph::new(&inputs, &classifier.blueprint().settings, Device::CPU);
    let outputs = classifier.run(&graph);
    let layers = [Matrix::new("layer_2", &outputs.layers[1], 32).unwrap()];
    let predictions =
        Predictions::from_logits(Matrix::new("logits", &outputs.logits, 7).unwrap()).unwrap();
    let (Some(Labels::Classes(classes)), Some(parts)) = (&dataset.labels, &dataset.split) else {
        panic!()
    };

    let test: Vec<usize> = (0..parts.len()).filter(|&node| parts[node] == Part::Test).collect();
    let (mut others, mut shuffled) = (test.clone(), classes.codes.clone());
    fastrand::Rng::with_seed(0).shuffle(&mut others);
    test.iter().zip(others).for_each(|(&node, other)| shuffled[node] = classes.codes[other]);
    let [real, null] = [&classes.codes, &shuffled].map(|labels| {
        let (task, settings) = (
            Task { labels: Some(labels), parts: Some(parts), ..Task::default() },
            Settings::default(),
        );
        let model = Model { layers: &layers, predictions: Some(&predictions), untrained: None };
        Inspector::new(parts.len(), task, &settings)
            .unwrap()
            .analyse(model, Detail::Light)
            .unwrap()
            .layers
            .remove(0)
    });
    assert!(!real.edges.is_empty() && real.edges == null.edges);
    assert!(real.quality.unwrap().score > 0.4 && null.quality.unwrap().score < 0.05);
}

#[test]
fn a_sweep_is_the_same_in_memory_and_on_workers() {
    use glassgraph::{Silent, inspect_depths, inspect_model, train_unit};
    let sandbox = network(group);
    sandbox.run(&format!("{SWEEP} --depths 1-2 --seeds 2 --epochs 20 -o out"));
    let read = |nodes| {
        let options = glassgraph::ReadOptions { nodes, ..Default::default() };
        glassgraph::data::read(&sandbox.path("edges.csv"), &options, None).unwrap()
    };
    let (dataset, other) = (read(Some(sandbox.path("nodes.csv"))), read(None));
    let depths = "1-2".parse().unwrap();
    let mut settings = glassgraph::InspectSettings { seeds: 2, depths, ..Default::default() };
    settings.model.epochs = 20;
    let spread = |units: Vec<String>| {
        assert!(units.iter().all(|unit| train_unit(&other, unit, &Silent).is_err()));
        units.iter().map(|unit| train_unit(&dataset, unit, &Silent)).collect()
    };
    for spread in [None, Some(&spread as &glassgraph::Spread)] {
        let found = inspect_depths(&dataset, &settings, spread, &Silent).unwrap();
        assert!(found.page("edges.csv") == sandbox.text("out/report.html"));
        let model = glassgraph::SavedModel::from_bytes(&found.model.unwrap()).unwrap();
        let again = inspect_model(&model, &dataset, &settings, &Silent).unwrap();
        assert_eq!(again.inspection.model.test, found.inspection.model.test);
    }
}
