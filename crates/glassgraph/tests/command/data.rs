use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::common::sample;
use crate::sandbox::{Sandbox, succeed};

fn counts(info: &str) -> Value {
    let info: Value = serde_json::from_str(info).unwrap();
    json!(["graphs", "nodes", "edges", "features", "classes"].map(|key| &info[key]))
}

#[test]
fn generated_data_reads_back() {
    let sandbox = Sandbox::new();
    sandbox.run("data generate tree-grid -o grid");
    assert_eq!(counts(&sandbox.run("data info grid --json")), json!([1, 1231, 1565, 10, 2]));
    sandbox.fail("data generate tree-grid -o grid", 2, "--force");
    sandbox.fail("data generate tree-grid --bias 0.5 -o other", 2, "only to spmotif");
    sandbox.run("data generate spmotif --published --size 30 -o grid --force");
    assert!(sandbox.run("data info grid").contains("30 graphs"));
    sandbox.run("data generate communities --size 500 -o net");
    assert_eq!(counts(&sandbox.run("data info net --json")), json!([1, 500, 5000, 128, 8]));
}

#[test]
fn a_fetched_dataset_is_cached() {
    let Some(zip) = sample("MUTAG/MUTAG.zip") else { return };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let fetch = format!(
        "data fetch MUTAG --cache cache --mirror http://{}",
        listener.local_addr().unwrap()
    );
    let server = std::thread::spawn(move || {
        let (mut stream, body) = (listener.accept().unwrap().0, std::fs::read(zip).unwrap());
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
        stream.write_all(&body).unwrap();
    });
    let sandbox = Sandbox::new();
    let path = succeed(sandbox.command(&fetch).env("NO_PROXY", "127.0.0.1"));
    server.join().unwrap();
    assert_eq!(sandbox.run(&fetch), path);
    assert_eq!(
        counts(&sandbox.run(&format!("data info {path} --json"))),
        json!([188, 3371, 3721, 7, 2])
    );
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let sandbox = Sandbox::new();
    for command in ["", "demo", "embed", "inspect", "data info", "data generate", "data fetch"] {
        assert!(
            sandbox.run(&format!("{command} --help")).contains(&format!("  glassgraph {command}"))
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(sandbox.run(&format!("completions {shell}")).contains("undirected"));
    }
}
