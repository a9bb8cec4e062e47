use std::io::{Cursor, Write};
use std::path::PathBuf;

use glassgraph_data::{
    Categories, Dataset, Encoding, Labels, ReadOptions, Reading, Result, Values,
};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// A temporary folder of files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, content)| std::fs::write(folder.path(name), content).unwrap());
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// `options` are [`ReadOptions`] as JSON, with tables named within the folder.
    pub fn read(&self, name: &str, options: Value, model: Option<&Encoding>) -> Result<Dataset> {
        let mut options: ReadOptions = serde_json::from_value(options).unwrap();
        for table in [&mut options.nodes, &mut options.graphs].into_iter().flatten() {
            *table = self.0.path().join(&table);
        }
        glassgraph_data::read(&self.path(name), &options, model)
    }
}

pub fn file(name: &str, content: impl AsRef<[u8]>) -> Result<Dataset> {
    Folder::with(&[(name, content)]).read(name, json!({}), None)
}

pub fn csv(edges: &str) -> Dataset {
    file("e.csv", edges).unwrap()
}

/// An edge table and, unless it is empty, a node table.
pub fn tables(edges: &str, nodes: &str, options: Value) -> Result<Dataset> {
    for_model(edges, nodes, options, None)
}

pub fn for_model(
    edges: &str,
    nodes: &str,
    mut options: Value,
    model: Option<&Encoding>,
) -> Result<Dataset> {
    if !nodes.is_empty() {
        options["nodes"] = "n.csv".into();
    }
    Folder::with(&[("e.csv", edges), ("n.csv", nodes)]).read("e.csv", options, model)
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T>, words: &[&str]) {
    let message = result.err().expect("it was accepted").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

#[track_caller]
pub fn assert_noted(dataset: &Dataset, words: &str) {
    let notes = &dataset.reading.notes;
    assert!(notes.iter().any(|note| note.contains(words)), "`{words}` is not in {notes:?}");
}

/// Compares all but how they were read. The text form makes NaN equal to itself.
#[track_caller]
pub fn assert_same(found: &Dataset, expected: &Dataset, case: &str) {
    let text = |dataset: &Dataset| {
        format!("{:?}", Dataset { reading: Reading::default(), ..dataset.clone() })
    };
    assert_eq!(text(found), text(expected), "{case}");
}

pub fn node_ids(dataset: &Dataset) -> Vec<String> {
    (0..dataset.graphs.node_count()).map(|node| dataset.node_ids.get(node).to_string()).collect()
}

pub fn graph_ids(dataset: &Dataset) -> Vec<String> {
    (0..dataset.graphs.len()).map(|graph| dataset.graph_ids.get(graph).to_string()).collect()
}

/// Each edge as `source-target`.
pub fn links(dataset: &Dataset) -> Vec<String> {
    let ids = node_ids(dataset);
    dataset
        .graphs
        .edges()
        .iter()
        .map(|&[a, b]| format!("{}-{}", ids[a as usize], ids[b as usize]))
        .collect()
}

pub fn feature_names(dataset: &Dataset) -> Vec<&str> {
    dataset
        .node_columns
        .iter()
        .chain(&dataset.edge_columns)
        .map(|column| column.name.as_str())
        .collect()
}

/// A feature's values as text, with `?` for gaps and `@` before times.
pub fn feature(dataset: &Dataset, name: &str) -> Vec<String> {
    let mut columns = dataset.node_columns.iter().chain(&dataset.edge_columns);
    match &columns.find(|column| column.name == name).expect(name).values {
        Values::Categories(categories) => {
            spelt(categories).iter().map(|name| format!("'{name}'").replace("'?'", "?")).collect()
        }
        Values::Numbers(numbers) => {
            numbers.iter().map(|x| x.to_string().replace("NaN", "?")).collect()
        }
        Values::Times(times) => {
            times.iter().map(|x| format!("@{x}").replace("@NaN", "?")).collect()
        }
        Values::Matrix(_) => panic!("tables have no matrices"),
    }
}

pub fn classes(dataset: &Dataset) -> Vec<&str> {
    let Some(Labels::Classes(classes)) = &dataset.labels else { panic!("{:?}", dataset.labels) };
    spelt(classes)
}

fn spelt(categories: &Categories) -> Vec<&str> {
    (0..categories.codes.len())
        .map(|item| categories.get(item).map_or("?", |code| &categories.names[code]))
        .collect()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// A workbook with a sheet for each name and comma-separated text.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(number) if number.to_string() == text => format!("<c><v>{text}</v></c>"),
        _ => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let rows = |text: &str| {
        text.lines()
            .map(|line| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>()))
            .collect()
    };
    workbook_of_xml(&sheets.iter().map(|(name, text)| (*name, rows(text))).collect::<Vec<_>>())
}

pub fn workbook_of_xml(sheets: &[(&str, String)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let relation = |id: usize, kind: &str, target: &str| {
        format!("<Relationship Id=\"r{id}\" Type=\"{RELATIONS}/{kind}\" Target=\"{target}\"/>")
    };
    let (mut listed, mut relations) = (String::new(), String::new());
    for (at, (name, rows)) in sheets.iter().enumerate() {
        listed += &format!("<sheet name=\"{name}\" sheetId=\"{at}\" r:id=\"r{at}\"/>");
        relations += &relation(at, "worksheet", &format!("worksheets/{at}.xml"));
        add(
            &format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        );
    }
    add(
        "_rels/.rels",
        format!(
            "<Relationships>{}</Relationships>",
            relation(0, "officeDocument", "xl/workbook.xml")
        ),
    );
    add(
        "xl/workbook.xml",
        format!("<workbook xmlns:r=\"{RELATIONS}\"><sheets>{listed}</sheets></workbook>"),
    );
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{relations}</Relationships>"));
    zip.finish().unwrap().into_inner()
}
