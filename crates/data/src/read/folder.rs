//! A folder that is in no benchmark's layout.

use std::collections::HashSet;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Found;
use super::graph_files::{self, stem};
use super::network::{EDGE_TABLE_NAMES, GRAPH_TABLE_NAMES, NODE_TABLE_NAMES};
use super::table::Table;
use super::table::names::{has_word, words};
use crate::column::listed;
use crate::{Encoding, Error, ReadOptions, Result};

/// Reads a folder of graph files, an edge table with its node table, or the only file there is.
pub(super) fn read(
    folder: &Path,
    options: &ReadOptions,
    encoding: Option<&Encoding>,
) -> Result<Found> {
    let entries = folder.read_dir().and_then(|entries| {
        entries.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
    });
    let mut entries = entries.map_err(|cause| Error::input(folder, cause))?;
    let results = results(folder);
    entries.retain(|path| {
        !name(path).starts_with(['.', '~'])
            && !results.contains(&name(path))
            && !has_word(&name(path), "readme license licence notice")
    });
    // `g2` comes before `g10`.
    entries.sort_by_cached_key(|path| {
        let words = words(&name(path)).into_iter().map(|word| (word.parse::<u64>().ok(), word));
        (words.collect::<Vec<_>>(), path.clone())
    });
    let files = |test: &dyn Fn(&Path) -> bool| -> Vec<PathBuf> {
        entries.iter().filter(|path| test(path) && path.is_file()).cloned().collect()
    };
    let tables = |names: &[&str]| {
        files(&|path| Table::is_named_like_one(path) && has_word(&stem(path), &names.join(" ")))
    };
    let only = |paths: Vec<PathBuf>| <[PathBuf; 1]>::try_from(paths).ok().map(|[path]| path);
    let (graphs, edge_tables) = (files(&graph_files::is_named_like_one), tables(EDGE_TABLE_NAMES));
    let are_distinct =
        graphs.iter().map(|path| stem(path)).collect::<HashSet<_>>().len() == graphs.len();

    let mut dataset = if graphs.len() > 1 && are_distinct && edge_tables.is_empty() {
        let labels = options.graphs.clone().or_else(|| only(tables(GRAPH_TABLE_NAMES)));
        graph_files::read(
            folder,
            graphs,
            &ReadOptions { graphs: labels, ..options.clone() },
            encoding,
        )?
    } else if let Some(file) = only(files(&|_| true)) {
        if entries.len() == 1 {
            return super::open(&file, options, encoding);
        }
        super::read(&file, options, encoding)?
    } else if let Some(edges) = only(edge_tables).filter(|_| graphs.is_empty()) {
        let beside = |given: &Option<PathBuf>, names| {
            given.clone().or_else(|| only(tables(names)).filter(|path| *path != edges))
        };
        let (nodes, graphs) = (
            beside(&options.nodes, NODE_TABLE_NAMES),
            beside(&options.graphs, &GRAPH_TABLE_NAMES[..1]),
        );
        super::read(&edges, &ReadOptions { nodes, graphs, ..options.clone() }, encoding)?
    } else if entries.is_empty() {
        return Err(Error::input(folder, "the folder holds no data"));
    } else {
        return Err(Error::input(
            folder,
            format!(
                "cannot tell what to read among {}; name one file, and for an edge table pass its node table with --nodes",
                list(&entries)
            ),
        ));
    };
    let read: HashSet<&PathBuf> = dataset.reading.files.iter().collect();
    entries.retain(|path| !read.contains(path));
    if !entries.is_empty() {
        dataset.reading.notes.push(format!("In the folder, but not read: {}.", list(&entries)));
    }
    Ok(dataset.into())
}

/// The files that a run wrote to the folder, as its record lists them.
fn results(folder: &Path) -> Vec<String> {
    #[derive(Deserialize)]
    struct Record {
        #[serde(rename = "glassgraph")]
        _version: String,
        files: Vec<String>,
    }
    let file = File::open(folder.join("run.json")).ok();
    let record = file.and_then(|file| serde_json::from_reader(BufReader::new(file)).ok());
    record.map_or(Vec::new(), |record: Record| record.files)
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn list(paths: &[PathBuf]) -> String {
    listed(paths.iter().map(|path| name(path)).collect::<Vec<_>>().iter().map(String::as_str))
}
