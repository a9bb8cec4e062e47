//! Clusters, motifs and `similar`.

use std::fs;

use glassgraph::{EmbedJob, Searcher, Settings, Silent, SimilarJob};
use serde_json::Value;

use crate::sandbox::{MOLECULES, Sandbox, assert_close};

const TRAIN: &str = "embed molecules.csv --epochs 3 --dim 8 -o out";

fn trained(molecules: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("molecules.csv", molecules);
    sandbox.run(TRAIN);
    sandbox
}

fn found(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    serde_json::from_str(&sandbox.run(&format!("similar out {arguments} --json"))).unwrap()
}

fn texts<'a>(list: &'a [Value], key: &str) -> Vec<&'a str> {
    list.iter().map(|entry| entry[key].as_str().unwrap()).collect()
}

#[test]
fn an_id_gets_the_other_items_nearest_first() {
    let sandbox = trained(MOLECULES);
    let (vectors, ids) = (sandbox.vectors("out"), sandbox.column("out/embeddings.csv", 0));
    let gap = |row: usize| {
        vectors[6].iter().zip(&vectors[row]).map(|(a, b)| (a - b).powi(2)).sum::<f32>().sqrt()
    };
    let mut rows = Vec::from_iter(0..6);
    rows.sort_by(|&a, &b| gap(a).total_cmp(&gap(b)));
    let near = found(&sandbox, "007");
    assert_eq!(texts(&near, "id"), Vec::from_iter(rows.iter().map(|&row| &ids[row])));
    let distances = near.iter().map(|own| own["distance"].as_f64().unwrap() as f32);
    assert_close(&Vec::from_iter(distances), &Vec::from_iter(rows.into_iter().map(gap)));
    assert_eq!(found(&sandbox, "007 -n 2"), near[..2]);
    let table = sandbox.run("similar out 007 -n 2");
    assert!(
        table.starts_with("Nearest to 007, CC(C)Cl (cluster ") && table.lines().count() == 4,
        "{table}"
    );
}

#[test]
fn a_new_spelling_finds_its_molecule_and_their_motifs() {
    let sandbox = Sandbox::new();
    // Among so many benzene rings, phenol's bond to its oxygen stands out.
    let others =
        ["C", "CC", "CCC", "N", "F"].map(|group| format!("{group}1,{group}c1ccccc1,0\n")).concat();
    sandbox.write(
        "molecules.csv",
        format!("id,smiles,active\nphenol,Oc1ccccc1,1\nagain,OC1=CC=CC=C1,1\n{others}"),
    );
    sandbox.run("embed molecules.csv --dim 8 --keep 0.5 -o out");
    let near = found(&sandbox, "C1=CC=C(O)C=C1 -n 2");
    let mut ids = texts(&near, "id");
    ids.sort_unstable();
    assert_eq!(ids, ["again", "phenol"]);
    assert!(near[1]["distance"].as_f64().unwrap() < 1e-3);
    let motif = &near[0]["motifs"][0];
    let row = &sandbox.rows("out/motifs.csv")[1 + motif["motif"].as_u64().unwrap() as usize];
    assert!(motif["name"] == row[1] && row[5].contains("phenol"), "{row:?}");

    let output = sandbox.command("similar out CCBr").output().unwrap();
    assert!(
        String::from_utf8(output.stderr).unwrap().contains("never saw in training: element Br")
    );
}

#[test]
fn an_unclear_query_lists_what_it_could_mean() {
    let sandbox = trained(&format!(
        "{MOLECULES}phenol,Oc1ccccc1C,1\nCO,[C-]#[O+],0\nCCN,NCC,0\n=1+1,CCC,0\n"
    ));
    sandbox.fail("similar out phenol", 2, "row:1  phenol  Oc1ccccc1\n  row:7  phenol  Oc1ccccc1C");
    sandbox.fail("similar out CO", 2, "row:8  CO  [C-]#[O+]\n  smiles:CO");
    sandbox.fail("similar out Ethan", 2, "ids like it are ethanol, nitroethane");
    sandbox.fail("similar out C1CC", 2, "nor valid SMILES");
    sandbox.fail("similar out row:11", 2, "from 0 to 10");
    sandbox.fail("similar . water", 2, "run.json");
    for (query, count) in [("row:7", 10), ("smiles:CO", 11), ("CCN", 10), ("'=1+1", 10)] {
        assert_eq!(found(&sandbox, &format!("{query} -n 99")).len(), count, "{query}");
    }
}

#[test]
fn a_batch_answers_what_it_can() {
    let sandbox = trained(MOLECULES);
    sandbox.write("list.txt", "\u{feff}007\r\n\r\nno such, thing\r\nOCC \r\n");
    sandbox.write("list.csv", "query,note\n007,a\n\"no such, thing\",b\nOCC,c\n");
    sandbox.write("column.csv", "ID,\n007,\n\"no such, thing\",\n,\nOCC,\n");
    for file in ["list.txt", "list.csv", "column.csv"] {
        let answers = found(&sandbox, &format!("--queries {file}"));
        assert_eq!(texts(&answers, "query"), ["007", "no such, thing", "OCC"]);
        assert_eq!(answers[0]["neighbours"], Value::from(found(&sandbox, "007")));
        assert!(answers[1]["error"].is_string() && answers[2]["neighbours"][0]["id"] == "ethanol");
    }
    sandbox.write("new.smi", "C1CC broken\nOCC mine\n");
    sandbox.write("new.csv", "name,SMILES\nbroken,C1CC\nmine,OCC\n");
    for file in ["new.smi", "new.csv"] {
        let answers = found(&sandbox, &format!("--queries {file}"));
        assert_eq!(texts(&answers, "query"), ["mine", "broken"]);
        assert!(answers[0]["neighbours"][0]["id"] == "ethanol" && answers[1]["error"].is_string());
    }
    sandbox.write("mixed.csv", "query,note\nCCCO,a\nCCCN,b\nwater,c\n");
    assert!(found(&sandbox, "--queries mixed.csv").iter().all(|answer| answer["error"].is_null()));
    sandbox.write("wrong.txt", "gin\ntonic\n");
    sandbox.fail("similar out --queries wrong.txt", 2, "no query has an answer");
}

#[test]
fn the_input_is_checked_and_read_only_if_need_be() {
    let sandbox = trained(MOLECULES);
    let before = found(&sandbox, "water");
    let note = |arguments: &str| {
        String::from_utf8(sandbox.command(arguments).output().unwrap().stderr).unwrap()
    };
    assert_eq!(note("similar out water"), "");
    fs::rename(sandbox.path("molecules.csv"), sandbox.path("moved.csv")).unwrap();
    sandbox.fail("similar out water", 2, "--data");
    assert_eq!(found(&sandbox, "water --data moved.csv"), before);
    assert_eq!(note("similar out water --data moved.csv"), "");

    sandbox.write("molecules.csv", format!("{MOLECULES}ice,O,0\n"));
    sandbox.fail("similar out water", 2, "has changed");
    assert_eq!(found(&sandbox, "water --data molecules.csv")[0]["id"], "ice");

    sandbox.write("molecules.csv", MOLECULES);
    for name in ["out/embeddings.npy", "out/search.jsonl"] {
        let whole = sandbox.bytes(name);
        sandbox.write(name, &whole[..whole.len() - 8]);
        assert_eq!(found(&sandbox, "water"), before);
        assert!(note("similar out water").contains("embedded again"));
        sandbox.write(name, whole);
    }
}

#[test]
fn a_network_is_searched_by_node() {
    let sandbox = Sandbox::new();
    sandbox.write("net/edges.csv", "source,target\nann,hub\nbob,hub\nhub,x\nx,y\ny,z\nz,x\n");
    sandbox.run("embed net --epochs 3 --format parquet -o out");
    fs::rename(sandbox.path("net"), sandbox.path("moved")).unwrap();
    let output = sandbox.command("similar out ann --data moved -n 1").output().unwrap();
    assert!(
        output.stderr.is_empty()
            && String::from_utf8(output.stdout).unwrap().contains("0.0000  bob")
    );
    sandbox.fail("similar out CCO --data moved", 2, "no id of this run; the ids are ann, hub");
    sandbox.fail("similar out --queries molecules.csv --data moved", 2, "no query has an answer");
}

#[test]
fn new_data_is_assigned_to_the_saved_clusters() {
    let sandbox = trained(MOLECULES);
    sandbox.write("new.smi", format!("c1ccccc1O same\n{} strange\n", "C(Cl)(Cl)".repeat(60) + "C"));
    let summary = sandbox.run("embed new.smi --model out/model.safetensors -o new");
    assert!(summary.contains("0.99 or more for 1 graph (50.0%)"), "{summary}");
    let (old, new) = (sandbox.rows("out/clusters.csv"), sandbox.rows("new/clusters.csv"));
    assert_eq!(new[0], ["id", "cluster", "distance", "novelty", "motifs"]);
    assert_eq!([&new[1][1], &new[1][3], &new[2][3]], [&old[2][1], &old[2][3], "1.0"]);

    let old = include_bytes!("../fixtures/format_1/embedder.safetensors");
    sandbox.write("old.safetensors", old);
    let summary = sandbox.run("embed molecules.csv --model old.safetensors -o out --force");
    assert!(summary.contains("no saved clusters"), "{summary}");
    assert_eq!(found(&sandbox, "OCC")[0]["id"], "ethanol");
}

#[test]
fn the_order_of_the_input_leaves_no_trace_in_the_model() {
    let backwards =
        Vec::from_iter(MOLECULES.lines().take(1).chain(MOLECULES.lines().rev().take(7)));
    let other = trained(&backwards.join("\n").replace("Oc1ccccc1", "c1cc(O)ccc1"));
    assert!(
        other.bytes("out/model.safetensors") == trained(MOLECULES).bytes("out/model.safetensors")
    );
}

#[test]
fn search_in_memory_agrees_with_search_in_a_folder() {
    let sandbox = Sandbox::new();
    let (data, out) = (sandbox.path("molecules.csv"), sandbox.path("out"));
    let job = EmbedJob::train(data, &out, Settings { epochs: 2, ..Settings::default() });
    let run = glassgraph::embed(&job, &Silent).unwrap();
    let searcher = Searcher::new(&run.dataset, run.model, run.embedding.into(), &run.overview);
    for query in ["phenol", "Nc1ccccc1"] {
        let in_folder = glassgraph::similar(&SimilarJob::new(&out, query)).unwrap();
        assert_eq!(searcher.find(&[query], 10).unwrap(), in_folder);
    }
}
