//! SMILES files, SDF files and molecule tables.

#[path = "../common/mod.rs"]
mod common;
mod samples;
mod sdf;
mod smiles;
mod stream;

use std::io::Write;

use glassgraph_data::{Dataset, Labels, ReadOptions, Result};

/// Reads `bytes` as a file called `name`, gzipped if the name says so.
fn read_as(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Dataset> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut file: Box<dyn Write> = Box::new(std::fs::File::create(&path).unwrap());
    if name.ends_with(".gz") {
        file = Box::new(flate2::write::GzEncoder::new(file, flate2::Compression::fast()));
    }
    file.write_all(bytes.as_ref()).unwrap();
    drop(file);
    glassgraph_data::read(&path, options, None)
}

fn read(name: &str, text: &str) -> Dataset {
    read_as(name, text, &ReadOptions::default()).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> String {
    read_as(name, bytes, options).unwrap_err().to_string()
}

/// Options from JSON, such as `{"id": "code"}`.
fn options(json: &str) -> ReadOptions {
    serde_json::from_str(json).unwrap()
}

fn ids(dataset: &Dataset) -> Vec<String> {
    (0..dataset.graphs.len()).map(|graph| dataset.graph_ids.get(graph).to_string()).collect()
}

/// Each molecule's class; `?` if it is unknown.
fn classes(dataset: &Dataset) -> Vec<&str> {
    let Some(Labels::Classes(classes)) = &dataset.labels else { panic!("no classes") };
    (0..dataset.graphs.len())
        .map(|graph| classes.get(graph).map_or("?", |class| &classes.names[class]))
        .collect()
}

fn rejected(dataset: &Dataset) -> Vec<(u64, &str)> {
    dataset.reading.rejected.iter().map(|record| (record.line, record.id.as_str())).collect()
}

/// All that a model sees.
fn structure(dataset: &Dataset) -> impl PartialEq + std::fmt::Debug {
    (&dataset.graphs, &dataset.node_columns, &dataset.edge_columns)
}

/// Reads damaged copies of `text`. Each is refused, or has an id and features for all that it holds.
fn survives_damage(name: &str, text: &str) {
    let (mut rng, mut readable) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..400 {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..rng.usize(1..5) {
            let start = rng.usize(..bytes.len());
            let end = bytes.len().min(start + rng.usize(..8));
            bytes.splice(start..end, rng.choice(*b"\n\n\r\t  ,\"|#$<>C1\0\xc3"));
        }
        if let Ok(dataset) = read_as(name, bytes, &ReadOptions::default()) {
            assert!(ids(&dataset).iter().all(|id| !id.is_empty()));
            assert!(
                dataset
                    .node_columns
                    .iter()
                    .all(|column| column.values.rows() == dataset.graphs.node_count())
            );
            readable += 1;
        }
    }
    assert!(readable > 100);
}
