//! Corrupt files, and files past the limits.

use glassgraph_data::write::{Format, TableWriter};
use glassgraph_data::{Encoding, Info};
use serde_json::json;

use crate::graph_files::Graph;
use crate::support::*;

const EDGES: &str = "graph,payer,payee,amount,day,kind\n1,a,b,1.5,2024-01-02,x\n1,b,\"c\",2,2024-03-04,y\n2,a,b,,2024-05-06,x\n";
const NODES: &str = "graph,id,age,label,split\n1,a,3,u,train\n1,b,4,u,train\n1,c,5,u,train\n2,a,6,v,test\n2,b,7,v,test\n";

fn damage(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len().max(1)).min(bytes.len());
        let end = bytes.len().min(at + random.usize(..12));
        let new = match random.u8(..6) {
            0 => Vec::new(),
            1 => bytes[at..end].repeat(2),
            2 => (at..end).map(|_| random.u8(..)).collect(),
            3 => (at..end).map(|at| bytes[at] ^ u8::from(random.bool())).collect(),
            _ => (at..end).map(|_| *random.choice(b",;\t\n\r\" #[]<>{}-0.e&").unwrap()).collect(),
        };
        bytes.splice(at..end, new);
    }
    bytes
}

#[test]
fn corrupt_files_give_an_error_or_a_consistent_dataset() {
    let graph = Graph {
        nodes: vec![(Some(1), true), (None, false), (Some(3), true)],
        edges: vec![(0, 1, 2), (1, 2, 1)],
        directed: false,
    };
    let folder = Folder::with(&[("e.csv", EDGES)]);
    let table = TableWriter::new(3)
        .text("source", |row| ["a", "b", "c"][row])
        .integers("target", |row| row as i64);
    table
        .floats("amount", |row| row as f32)
        .write(&folder.path("e.parquet"), Format::Parquet)
        .unwrap();
    let mut files = graph.files().map(|(name, text)| (name, text.into_bytes())).to_vec();
    files.extend([
        ("d.csv", EDGES.into()),
        ("n.csv", NODES.into()),
        ("e.txt", "# Directed graph\n1 2 0.5\n2 3 1\n3 1 2\n".into()),
        ("e.csv.gz", gzip(EDGES.as_bytes())),
        ("e.xlsx", workbook(&[("Edges", EDGES), ("Nodes", NODES)])),
        ("e.parquet", std::fs::read(folder.path("e.parquet")).unwrap()),
    ]);
    let mut random = fastrand::Rng::with_seed(3);
    for (name, bytes) in files {
        let read = |bytes: &[u8]| {
            std::fs::write(folder.path(name), bytes).unwrap();
            let (edges, options) =
                if name == "n.csv" { ("e.csv", json!({"nodes": name})) } else { (name, json!({})) };
            folder.read(edges, options, None)
        };
        read(&bytes).expect(name);
        let mut refused = 0;
        for _ in 0..300 {
            let Ok(dataset) = read(&damage(&bytes, &mut random)).inspect_err(|_| refused += 1)
            else {
                continue;
            };
            let inputs = Encoding::fit(&dataset).apply(&dataset).unwrap();
            assert_eq!(inputs.nodes.rows(), Info::of(&dataset).nodes);
            assert_eq!(
                (node_ids(&dataset).len(), graph_ids(&dataset).len()),
                (inputs.nodes.rows(), dataset.graphs.len())
            );
        }
        assert!(refused > 0, "{name}");
    }
}

#[test]
fn deep_nesting_and_entities_are_refused() {
    assert_refused(
        file("g.graphml", format!("<graphml>{}", "<a>".repeat(100_000))),
        &["nested over 64"],
    );
    assert_refused(
        file("g.gml", format!("graph [ {}", "a [ ".repeat(100_000))),
        &["nested over 64"],
    );
    assert_refused(
        file("g.json", format!("{{\"nodes\": [{{\"a\": {}", "[".repeat(100_000))),
        &["recursion limit"],
    );
    let entities = "<!DOCTYPE graphml [<!ENTITY a 'aaaaaaaa'><!ENTITY b '&a;&a;&a;&a;'>]>";
    for node in ["<node id='&b;'/>", "<node id='n'><data key='k'>&b;</data></node>"] {
        assert_refused(
            file("g.graphml", format!("{entities}<graphml><graph>{node}</graph></graphml>")),
            &["entity"],
        );
    }
}

#[test]
fn small_files_that_would_fill_the_memory_are_refused() {
    let one_line = gzip(&vec![b'a'; 1 << 20]).repeat(40);
    assert_refused(file("e.csv.gz", one_line), &["32 MB, the limit"]);
    assert_refused(
        file("g.gml.gz", gzip(&vec![b' '; 1 << 20]).repeat(300)),
        &["256 MB, the limit"],
    );

    let header: String = (0..20_000).map(|column| format!(",c{column}")).collect();
    assert_refused(
        file("e.csv", format!("source,target{header}\n{}", "a,b\n".repeat(20_000))),
        &["the limit"],
    );
    let nodes: String = (0..20_000).map(|node| format!("node [ id {node} a{node} 1 ]")).collect();
    assert_refused(file("g.gml", format!("graph [ {nodes} ]")), &["the limit"]);
    let far_cells =
        (1..5000).map(|row| format!("<row><c r=\"XFD{row}\"><v>1</v></c></row>")).collect();
    assert_refused(file("e.xlsx", workbook_of_xml(&[("Edges", far_cells)])), &["the limit"]);

    // The size that a zip's directory declares for its first member.
    let mut book = workbook(&[("Edges", "source,target\na,b")]);
    let entry = book.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    book[entry + 24..entry + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    assert_refused(file("e.xlsx", book), &["256 MB, the limit"]);
}
