//! Sampled training, and work that does not fit.

use std::sync::atomic::{AtomicU64, Ordering};

use glassgraph::models::Sampling;
use glassgraph::{EmbedJob, Error, Method, Observer, Progress, Settings, embed};

use crate::sandbox::Sandbox;

const SAID: &str = "Training sampled neighbours";

fn communities(nodes: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("data generate communities --size {nodes} -o net"));
    sandbox
}

fn results(sandbox: &Sandbox, folder: &str) -> Vec<(String, Vec<u8>)> {
    sandbox.snapshot(folder).into_iter().filter(|file| file.0 != "run.json").collect()
}

#[test]
fn sampled_classifiers_learn_the_same_on_any_threads_and_predict_exactly() {
    let sandbox = communities(1000);
    sandbox.write(
        "always.toml",
        "penalties = [1.0]\nmodel = {sampling = 'always', batch_size = 128, batch_nodes = 2000}",
    );
    sandbox.write("never.toml", "penalties = []");
    for (architecture, margin) in [("gcn", 0.05), ("sage", 0.05), ("gin --directed", 0.3)] {
        let sweep = format!(
            "inspect net --depths 3 --seeds 1 --force --no-report --architecture {architecture}"
        );
        assert!(!sandbox.run(&format!("{sweep} --config never.toml -o whole")).contains(SAID));
        for threads in [1, 3] {
            let options = format!("--config always.toml --threads {threads} -o on{threads}");
            assert!(sandbox.run(&format!("{sweep} {options}")).contains(SAID));
        }
        assert!(results(&sandbox, "on1") == results(&sandbox, "on3"));
        let [sampled, whole] = ["on1", "whole"].map(|run| {
            sandbox.json(&format!("{run}/fsam.json"))["test"]["accuracy"].as_f64().unwrap()
        });
        assert!(whole > 0.8 && sampled > whole - margin, "{architecture}: {sampled}, {whole}");

        sandbox.run("inspect net --model on1/model.safetensors --force --no-report -o again");
        assert_eq!(sandbox.text("again/predictions.csv"), sandbox.text("on1/predictions.csv"));
    }
}

#[test]
fn an_encoder_that_would_not_fit_samples_by_itself_and_resumes_to_the_same_bytes() {
    struct StopAfterTwo(AtomicU64);
    impl Observer for StopAfterTwo {
        fn progress(&self, progress: Progress) {
            self.0.store(progress.done, Ordering::Relaxed);
        }

        fn should_stop(&self) -> bool {
            self.0.load(Ordering::Relaxed) == 2
        }
    }
    let sandbox = communities(3000);
    sandbox.write("small.toml", "batch_nodes = 2000");
    for (name, method) in [("ingenious", Method::Ingenious), ("gsat", Method::Gsat)] {
        let run = format!(
            "embed net --method {name} --preset paper --config small.toml --epochs 4 --no-report --force"
        );
        assert!(sandbox.run(&format!("{run} --memory 0.3 --threads 1 -o unbroken")).contains(SAID));

        let settings =
            Settings { epochs: 4, batch_nodes: 2000, memory_gb: 0.3, ..method.settings() };
        let job = EmbedJob::train(sandbox.path("net"), sandbox.path(name), settings);
        let stopped = embed(&job, &StopAfterTwo(0.into()));
        assert!(matches!(stopped, Err(Error::Interrupted { resumable: true })));
        sandbox.run(&format!("{run} --memory 0.3 --threads 3 --resume -o {name}"));
        assert!(results(&sandbox, name) == results(&sandbox, "unbroken"));
        let record = sandbox.json(&format!("{name}/run.json"));
        assert_eq!(record["epoch_seconds"].as_array().unwrap().len(), 2);
        assert_eq!(record["settings"]["sampling"], serde_json::json!(Sampling::Always));
    }
}

#[test]
fn work_that_cannot_fit_is_refused_with_its_estimate_and_a_way_out() {
    let sandbox = communities(3000);
    sandbox.write("never.toml", "sampling = 'never'");
    sandbox.run("embed net --epochs 1 --dim 8 --no-report -o encoder");
    sandbox.run("inspect net --depths 1 --seeds 1 --epochs 1 --no-report -o classifier");
    for (work, words) in [
        (
            "embed net --memory 0.1",
            "training on 3,000 nodes and 30,000 edges would need about 0.2 GB",
        ),
        ("embed net --preset paper --config never.toml --memory 0.3", "allow `sampling`, or raise"),
        ("embed net --config never.toml", "`sampling` does not apply to the default preset"),
        ("embed net --model encoder/model.safetensors --memory 0.1", "with --memory 1"),
        ("inspect net --model encoder/model.safetensors --memory 0.1", "with --memory 1"),
        ("inspect net --model classifier/model.safetensors --memory 0.1", "with --memory 1"),
        ("inspect net --depths 1-64 --width 2048 --memory 1", "lower --depths or --width"),
    ] {
        sandbox.fail(&format!("{work} -o out"), 2, words);
        assert!(!sandbox.path("out").exists());
    }
}
