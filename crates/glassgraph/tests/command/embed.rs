use crate::common::sample;
use crate::sandbox::{MOLECULES, Sandbox, assert_close, figure, succeed};

const TRAIN: &str = "embed molecules.csv --epochs 5 --dim 8";
const RESULTS: [&str; 5] =
    ["clusters.csv", "edges.csv", "embeddings.csv", "embeddings.npy", "model.safetensors"];

#[track_caller]
fn assert_same_results(sandbox: &Sandbox, first: &str, second: &str) {
    for name in RESULTS {
        let [a, b] = [first, second].map(|folder| sandbox.bytes(&format!("{folder}/{name}")));
        assert!(a == b, "{name} differs");
    }
}

#[test]
fn a_run_writes_the_whole_folder() {
    let sandbox = Sandbox::new();
    let output = sandbox.command(&format!("{TRAIN} -o out")).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("Training 5/5"));
    assert!(String::from_utf8(output.stdout).unwrap().contains("Embedded 7 graphs"));
    assert_eq!(sandbox.names("."), ["molecules.csv", "out"]);
    assert_eq!(
        sandbox.names("out"),
        [&RESULTS[..], &["motifs.csv", "report.html", "run.json", "search.jsonl"]].concat()
    );

    assert_eq!(sandbox.rows("out/embeddings.csv")[0].join(","), "id,z0,z1,z2,z3,z4,z5,z6,z7");
    let ids = ["ethanol", "phenol", "water", "salt", "pyridine", "nitroethane", "007"];
    assert_eq!(sandbox.column("out/embeddings.csv", 0), ids);
    let bytes: Vec<u8> =
        sandbox.vectors("out").concat().into_iter().flat_map(f32::to_le_bytes).collect();
    assert!(sandbox.bytes("out/embeddings.npy").ends_with(&bytes));

    let edges = sandbox.rows("out/edges.csv");
    assert_eq!(edges[0], ["graph", "source", "target", "score"]);
    assert_eq!(edges[1][..3], ["ethanol", "0", "1"]);
    assert_eq!(edges.len() - 1, 2 + 7 + 3 + 6 + 4 + 3);
    assert!(edges[1..].iter().all(|row| (0.0..=1.0).contains(&row[3].parse::<f32>().unwrap())));

    let run = sandbox.json("out/run.json");
    assert_eq!(run["settings"]["selector"]["mode"], "node");
    assert_eq!(run["losses"].as_array().unwrap().len(), 5);
    assert!(run["input"]["path"].as_str().unwrap().ends_with("molecules.csv"));
}

#[test]
fn the_seed_alone_decides_the_bytes() {
    let sandbox = Sandbox::new();
    sandbox.run("data generate ba2motifs --size 100 -o toy");
    sandbox.run("embed toy --epochs 3 --threads 1 -o one");
    sandbox.run("embed toy --epochs 3 --threads 5 -o five");
    assert_same_results(&sandbox, "one", "five");
    sandbox.run("embed toy --model one/model.safetensors -o again");
    assert_same_results(&sandbox, "one", "again");
    sandbox.run("embed toy --epochs 3 --seed 1 -o other");
    assert_ne!(sandbox.vectors("one"), sandbox.vectors("other"));
}

#[test]
fn the_same_graphs_train_the_same_model_from_any_listing() {
    let sandbox = Sandbox::new();
    sandbox.write("first.smi", "Oc1ccccc1\nCC(=O)[O-].[Na+]\nCCN\n");
    sandbox.write("second.csv", "smiles\nNCC\nC1=CC=C(O)C=C1\n[Na+].[O-]C(C)=O\n");
    sandbox.write("third.csv", "source,target\na,b\nb,c\nc,a\nc,d\n");
    sandbox.write("fourth.txt", "d c\na c\nb a\nb c\n");
    for pair in [["first.smi", "second.csv"], ["third.csv", "fourth.txt"]] {
        let [mut a, mut b] = pair.map(|file| {
            sandbox.run(&format!("embed {file} --epochs 20 -o out --force"));
            sandbox.vectors("out")
        });
        for rows in [&mut a, &mut b] {
            rows.sort_by(|x, y| x.iter().sum::<f32>().total_cmp(&y.iter().sum()));
        }
        assert_close(&a.concat(), &b.concat());
    }
}

#[test]
fn labels_and_other_columns_change_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{TRAIN} --label active -o labelled"));
    sandbox.write("molecules.csv", MOLECULES.replace(",1\n", ",2.5\n").replace("active", "logp"));
    sandbox.run(&format!("{TRAIN} -o bare"));
    assert_same_results(&sandbox, "labelled", "bare");
}

#[test]
fn a_molecule_gets_one_vector_however_it_is_written() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{TRAIN} -o out"));
    sandbox.write("phenol.smi", "C1=CC=C(O)C=C1\n[H]Oc1c([H])cccc1\nc1cc(O)ccc1\n");
    let atoms = ["O", "C", "C", "C", "C", "C", "C"]
        .map(|element| format!("    0.0000    0.0000    0.0000 {element:<3} 0  0  0  0  0  0\n"));
    let bonds = "  1  2  1  0\n  2  3  2  0\n  3  4  1  0\n  4  5  2  0\n  5  6  1  0\n  6  7  2  0\n  7  2  1  0\n";
    let counts = "  7  7  0  0  0  0  0  0  0  0999 V2000";
    sandbox.write(
        "phenol.sdf",
        format!("phenol\n\n\n{counts}\n{}{bonds}M  END\n$$$$\n", atoms.concat()),
    );
    for file in ["phenol.smi", "phenol.sdf"] {
        sandbox.run(&format!("embed {file} --model out/model.safetensors -o new --force"));
        sandbox
            .vectors("new")
            .iter()
            .for_each(|vector| assert_close(vector, &sandbox.vectors("out")[1]));
    }
}

#[test]
fn unreadable_molecules_and_unseen_elements_are_counted() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{TRAIN} -o out"));
    sandbox.write("new.csv", "smiles\nCCBr\nC1CC\nBrCBr\n");
    let summary = sandbox.run("embed new.csv --model out/model.safetensors -o new");
    assert!(summary.contains("Rejected 1 record") && summary.contains("Br × 3"), "{summary}");
    assert_eq!(sandbox.column("new/embeddings.csv", 0), ["0", "2"]);
    let rejected = sandbox.rows("new/rejected.csv");
    assert_eq!(rejected[0], ["line", "id", "reason"]);
    assert_eq!(rejected[1][..2], ["3", "1"]);
    assert!(rejected[1][2].contains("ring"), "{rejected:?}");
}

#[test]
fn odd_graphs_simply_work() {
    let sandbox = Sandbox::new();
    // A triangle with a self-loop and a repeat, two nodes without edges, and a pair; no features.
    sandbox.write("odd/odd_A.txt", "7, 6\n1, 2\n3, 3\n2, 1\n2, 3\n1, 2\n3, 1\n");
    sandbox.write("odd/odd_graph_indicator.txt", "1\n1\n1\n2\n2\n3\n3\n");
    sandbox.write("pairs.toml", "batch_size = 2");
    sandbox.run("embed odd --epochs 6 --config pairs.toml -o out");
    assert_eq!(sandbox.column("out/embeddings.csv", 0), ["1", "2", "3"]);
    assert_eq!(sandbox.column("out/edges.csv", 0), ["1", "1", "1", "1", "3"]);
}

#[test]
fn a_network_gets_a_vector_per_node_and_a_row_per_payment() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "payments.csv",
        "payer,payee,amount\n007,=1+1,5\nann,007,9000\n007,=1+1,70\nbob,ann,12\n",
    );
    let summary = sandbox.run("embed payments.csv --epochs 3 -o out");
    assert!(
        summary.contains("; directed") && summary.contains("edge features: amount"),
        "{summary}"
    );
    assert_eq!(sandbox.column("out/embeddings.csv", 0), ["007", "'=1+1", "ann", "bob"]);
    assert_eq!(sandbox.rows("out/edges.csv")[0], ["source", "target", "score", "row"]);
    assert_eq!(sandbox.column("out/edges.csv", 3), ["0", "1", "2", "3"]);

    sandbox.write(
        "swapped.csv",
        "amount,payee,payer\n5,=1+1,007\n9000,007,ann\n70,=1+1,007\n12,ann,bob\n",
    );
    sandbox.run("embed swapped.csv --model out/model.safetensors -o swapped");
    assert_same_results(&sandbox, "out", "swapped");
    sandbox.write("bare.csv", "payer,payee\nann,bob\n");
    sandbox.fail("embed bare.csv --model out/model.safetensors -o bare", 2, "amount");

    sandbox.run("embed payments.csv --model out/model.safetensors --format parquet -o parquet");
    assert!(sandbox.bytes("parquet/embeddings.parquet").starts_with(b"PAR1"));
}

#[test]
fn each_loss_can_be_turned_off() {
    let sandbox = Sandbox::new();
    for term in ["contrast", "negative", "info", "watchman"] {
        sandbox.write("ablation.toml", format!("epochs = 9\n[loss]\n{term} = 0"));
        sandbox.run(&format!("{TRAIN} --preset paper --config ablation.toml -o {term}"));
        let losses = &sandbox.json(&format!("{term}/run.json"))["losses"];
        assert_eq!(losses.as_array().unwrap().len(), 5, "a flag overrides the file");
        for (name, value) in losses[0].as_object().unwrap() {
            assert_eq!(value.is_null(), name == term);
        }
    }
}

#[test]
fn bad_input_is_named_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{TRAIN} -o out"));
    let model = sandbox.bytes("out/model.safetensors");
    sandbox.write("cut.safetensors", &model[..model.len() / 2]);
    let mut newer = model.clone();
    let format = br#"format\":1"#;
    newer[model.windows(format.len()).position(|at| at == format).unwrap() + format.len() - 1] =
        b'9';
    sandbox.write("newer.safetensors", newer);
    sandbox.write("typo.toml", "[loss]\nwatchmen = 1");
    sandbox.write("one.smi", "CCO\n");
    for (name, value) in [("nan", "nan"), ("huge", "3e38")] {
        sandbox.write(&format!("{name}/x_A.txt"), "1, 2\n3, 4\n");
        sandbox.write(&format!("{name}/x_graph_indicator.txt"), "1\n1\n2\n2\n");
        sandbox.write(
            &format!("{name}/x_node_attributes.txt"),
            format!("1\n{value}\n{value}\n{value}\n"),
        );
    }
    let before = sandbox.names(".");
    for (arguments, status, words) in [
        ("absent.csv", 2, "absent.csv"),
        ("one.smi", 2, "at least two"),
        ("nan", 2, "x_node_attributes.txt"),
        ("huge --preset paper", 1, "the contrast loss is not finite"),
        ("molecules.csv --model cut.safetensors", 2, "cut short"),
        ("molecules.csv --model newer.safetensors", 2, "model format 9"),
        ("molecules.csv --model molecules.csv", 2, "not a model file"),
        ("huge --model out/model.safetensors", 2, "trained on molecules"),
        ("molecules.csv --config typo.toml", 2, "watchmen"),
        ("molecules.csv --keep 30", 2, "a share from 0.001 to 0.999"),
        ("molecules.csv --level node", 2, "7 graphs"),
    ] {
        sandbox.fail(&format!("embed {arguments} -o failed"), status, words);
        assert_eq!(sandbox.names("."), before, "{arguments}");
    }
}

#[test]
fn a_model_of_format_1_gives_the_vectors_that_it_gave() {
    let sandbox = Sandbox::new();
    sandbox.write("old.safetensors", include_bytes!("../fixtures/format_1/embedder.safetensors"));
    sandbox.write("old/embeddings.csv", include_str!("../fixtures/format_1/embeddings.csv"));
    sandbox.run("embed molecules.csv --model old.safetensors -o new");
    assert_close(&sandbox.vectors("new").concat(), &sandbox.vectors("old").concat());
}

#[test]
fn the_demo_finds_the_motifs() {
    let sandbox = Sandbox::new();
    let summary = sandbox.run("demo -o demo");
    assert!(figure(&summary, "Probe accuracy:") >= 0.99, "{summary}");
    assert!(figure(&summary, "Edge AUC:") >= 0.98, "{summary}");
    let reports = ["demo/embed/report.html", "demo/inspect/report.html"];
    assert!(
        summary.lines().rev().map(str::trim).take(2).eq(reports.into_iter().rev()),
        "{summary}"
    );
    reports
        .iter()
        .for_each(|report| assert!(sandbox.bytes(report).starts_with(b"<!doctype html>")));
}

#[test]
fn real_collections_embed() {
    for (name, graphs, edges) in [("mutagenicity", 4337, 133_447), ("ba2motif", 1000, 25_500)] {
        let (Some(data), sandbox) = (sample(name), Sandbox::new()) else { return };
        succeed(sandbox.command("embed --epochs 1 -o out").arg(data));
        assert_eq!(sandbox.column("out/embeddings.csv", 0).last().unwrap(), &graphs.to_string());
        assert_eq!(sandbox.rows("out/edges.csv").len(), 1 + edges);
    }
}
