//! Files with more molecules than are held at once.

use std::sync::atomic::{AtomicBool, Ordering};

use glassgraph::{Device, EmbedJob, Error, Observer, Progress, Settings, Silent};

use crate::sandbox::Sandbox;

const SMALL: &str = "--epochs 2 --dim 6 --config small.toml";

/// It has 90 different molecules, and an unreadable record in each thousand.
fn library(rows: impl Iterator<Item = usize>) -> String {
    let row = |row: usize| {
        let group = ["O", "N", "Cl", "C#N", "C(=O)O", "c1ccoc1"][row % 6];
        let smiles =
            format!("{}{}{group}", ["", "O", "F"][row / 6 % 3], "C".repeat(1 + row / 18 % 5));
        let smiles = if row % 1000 == 999 { "C(" } else { &smiles };
        format!("m{row},{smiles},{},{}\n", u8::from(row % 6 == 4), ["a", "b"][row % 2])
    };
    "id,smiles,label,series\n".to_owned() + &String::from_iter(rows.map(row))
}

fn sandbox(rows: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", "most_molecules = 60\n[affinity]\npatterns = 16");
    sandbox.write("long.csv", library(0..rows));
    sandbox
}

#[test]
fn a_long_file_gives_the_rows_that_short_ones_do() {
    let sandbox = sandbox(50_100);
    sandbox.write("short.csv", library(50_000..50_100));
    sandbox.run(&format!("embed short.csv {SMALL} --no-report -o trained"));
    let apply = "--model trained/model.safetensors";
    let summary = sandbox.run(&format!("embed long.csv {apply} --colour-by series -o long"));
    for words in ["Read 50,050 graphs", "Rejected 50 records", "Embedded 50,050", "a sample of"] {
        assert!(summary.contains(words), "{summary}");
    }
    sandbox.run(&format!("embed short.csv {apply} --no-report -o short"));
    for name in ["embeddings.csv", "edges.csv"] {
        let short = sandbox.text(&format!("short/{name}"));
        assert!(sandbox.text(&format!("long/{name}")).ends_with(short.split_once('\n').unwrap().1));
    }
    assert!(
        sandbox
            .bytes("long/embeddings.npy")
            .ends_with(&sandbox.bytes("short/embeddings.npy")[128..])
    );
    assert_eq!(sandbox.rows("long/rejected.csv")[50][..2], ["50001", "m49999"]);
    assert!(sandbox.text("long/report.html").contains(r#""totals":{"items":50050,"#));

    // Counts and enrichment cover the whole file.
    let own = sandbox.column("long/clusters.csv", 4);
    for motif in &sandbox.rows("long/motifs.csv")[1..] {
        let has = |cell: &&String| cell.trim_matches('"').split("; ").any(|own| own == motif[0]);
        assert_eq!(own.iter().filter(has).count().to_string(), motif[4]);
    }
    assert!(sandbox.column("long/motifs.csv", 10).iter().any(|labels| labels == "1"));

    assert!(sandbox.run("similar long m50099 -n 1").contains("m59"));
    sandbox.run(&format!("embed long.csv {apply} --threads 1 --no-report -o one"));
    for name in ["embeddings.csv", "edges.csv", "clusters.csv", "motifs.csv", "search.jsonl"] {
        assert!(sandbox.bytes(&format!("one/{name}")) == sandbox.bytes(&format!("long/{name}")));
    }
}

#[test]
fn training_takes_the_same_sample_from_any_order_and_from_memory() {
    let sandbox = sandbox(5000);
    sandbox.write("backwards.csv", library((0..5000).rev()));
    let summary = sandbox.run(&format!("embed long.csv {SMALL} --no-report -o out"));
    assert!(summary.contains("on a sample of 60 different molecules"), "{summary}");
    assert_eq!(sandbox.vectors("out").len(), 4995);
    sandbox.run(&format!("embed backwards.csv {SMALL} --no-report --format parquet -o back"));
    let model = sandbox.bytes("out/model.safetensors");
    assert!(sandbox.bytes("back/model.safetensors") == model);

    let dataset = glassgraph::data::read(&sandbox.path("long.csv"), &Default::default(), None);
    let mut settings = Settings { epochs: 2, dim: 6, most_molecules: 60, ..Settings::default() };
    settings.affinity.patterns = 16;
    let trained = glassgraph::train(&dataset.unwrap(), settings, Device::CPU, &Silent).unwrap();
    assert!(trained.model.to_bytes() == model);
    assert!(sandbox.run("similar back m4998 -n 1").contains("m4908"));
}

#[test]
fn a_supervised_model_predicts_every_molecule() {
    let sandbox = sandbox(600);
    sandbox.write("small.toml", "most_molecules = 60");
    sandbox.run(&format!("embed long.csv {SMALL} --method gsat --no-report -o out"));
    assert_eq!(sandbox.column("out/predictions.csv", 1), sandbox.column("long.csv", 2));
}

#[test]
fn a_stream_that_is_stopped_leaves_no_result() {
    struct Midway(AtomicBool);
    impl Observer for Midway {
        fn progress(&self, Progress { stage, done, .. }: Progress) {
            self.0.fetch_or(stage == "Embedding all" && done > 0, Ordering::Relaxed);
        }

        fn should_stop(&self) -> bool {
            self.0.load(Ordering::Relaxed)
        }
    }
    let sandbox = sandbox(9000);
    let mut settings = Settings { epochs: 1, dim: 6, most_molecules: 60, ..Settings::default() };
    settings.affinity.patterns = 16;
    let job = EmbedJob::train(sandbox.path("long.csv"), sandbox.path("out"), settings);
    let outcome = glassgraph::embed(&job, &Midway(false.into()));
    assert!(matches!(outcome, Err(Error::Interrupted { .. })));
    assert!(!sandbox.path("out").exists() && !sandbox.path("out.partial/result").exists());
}
