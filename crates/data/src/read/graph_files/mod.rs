//! GraphML, GML and node-link JSON. Each is parsed into records, and those into tables.

mod gml;
mod graphml;
mod json;
mod records;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::records::Records;
use super::Choices;
use super::network::{self, GRAPH_TABLE_NAMES, Origin, Tables};
use super::source::{extension, open_text, utf8};
use crate::{Dataset, Encoding, Error, Ids, ReadOptions, Result};

/// Elements, lists and objects may be nested this deep.
const MAX_DEPTH: usize = 64;
const MAX_FILE_BYTES: u64 = 4 << 30;

/// One graph, as its file gives it.
#[derive(Default)]
struct Parsed {
    /// The id that it has within its file, if any.
    id: Option<String>,
    /// Whether some edges are declared undirected, and whether some are declared directed.
    declared: [bool; 2],
    /// Whether the nodes' `label` holds their real ids.
    labels_are_ids: bool,
    /// A single record.
    attributes: Records,
    nodes: Records,
    edges: Records,
}

type Parser = fn(&str) -> Result<Vec<Parsed>, String>;

fn format_of(path: &Path) -> Option<(&'static str, Parser)> {
    match extension(path).as_str() {
        "graphml" | "xml" => Some(("GraphML", graphml::parse)),
        "gml" => Some(("GML", gml::parse)),
        "json" => Some(("node-link JSON", json::parse)),
        _ => None,
    }
}

pub(super) fn is_named_like_one(path: &Path) -> bool {
    format_of(path).is_some()
}

/// A file's name without its extensions, which is its graph's id.
pub(super) fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let dots = if name.to_lowercase().ends_with(".gz") { 3 } else { 2 };
    name.rsplitn(dots, '.').last().unwrap_or_default().to_owned()
}

/// Reads `files`, which are `path` itself or in it. More than one graph makes a collection.
pub(super) fn read(
    path: &Path,
    files: Vec<PathBuf>,
    options: &ReadOptions,
    encoding: Option<&Encoding>,
) -> Result<Dataset> {
    refuse_table_options(path, options)?;
    let parsed: Vec<_> = files.par_iter().map(|file| parse(file)).collect();
    let (mut ids, mut graphs, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for (file, parsed) in files.iter().zip(parsed) {
        let parsed = parsed?;
        let is_alone = parsed.len() == 1;
        for (at, graph) in parsed.into_iter().enumerate() {
            let own =
                graph.id.clone().filter(|id| !id.is_empty()).unwrap_or_else(|| at.to_string());
            let id = if is_alone {
                stem(file)
            } else if files.len() == 1 {
                own
            } else {
                format!("{}/{own}", stem(file))
            };
            if !seen.insert(id.clone()) {
                return Err(Error::input(file, format!("two graphs have the id `{id}`")));
            }
            ids.push(id);
            graphs.push(graph);
        }
    }

    let format = format_of(&files[0]).map_or("", |(format, _)| format);
    assemble((path, format, files), ids, graphs, options, encoding)
}

/// Reads node-link JSON that is no file. Graphs are numbered from 0.
pub(super) fn from_json(
    name: &Path,
    text: &str,
    options: &ReadOptions,
    encoding: Option<&Encoding>,
) -> Result<Dataset> {
    refuse_table_options(name, options)?;
    let graphs = json::parse(text).map_err(|cause| Error::input(name, cause))?;
    let ids = (0..graphs.len()).map(|at| at.to_string()).collect();
    assemble((name, "node-link JSON", Vec::new()), ids, graphs, options, encoding)
}

fn refuse_table_options(path: &Path, options: &ReadOptions) -> Result<()> {
    let table_options = [
        ("--nodes", options.nodes.is_some()),
        ("--source", options.source.is_some()),
        ("--target", options.target.is_some()),
        ("--graph-id", options.graph_id.is_some()),
        ("--smiles", options.smiles.is_some()),
    ];
    match table_options.iter().find(|(_, given)| *given) {
        Some((option, _)) => Err(Error::Usage(format!(
            "{option} does not apply to {}: a graph file lists its own nodes and edges",
            path.display()
        ))),
        None => Ok(()),
    }
}

fn assemble(
    (path, format, files): (&Path, &'static str, Vec<PathBuf>),
    ids: Vec<String>,
    graphs: Vec<Parsed>,
    options: &ReadOptions,
    encoding: Option<&Encoding>,
) -> Result<Dataset> {
    let own_ids = Ids::Texts(ids.iter().collect());
    let ids = (graphs.len() > 1 || options.graphs.is_some()).then_some(ids.as_slice());
    let trained = Choices::of(encoding);
    let table = |keys, part: fn(&Parsed) -> &Records| {
        records::table(path, format, keys, ids, graphs.iter().map(part))
    };
    let graph_table = match &options.graphs {
        Some(labels) => {
            let mut labels =
                network::side_table(labels, &trained.hints(options), GRAPH_TABLE_NAMES)?;
            // The table may name each graph by its file's whole name.
            for cells in &mut labels.columns {
                if cells.iter().all(|cell| is_named_like_one(cell.as_ref())) {
                    *cells = cells.iter().map(|cell| stem(cell.as_ref())).collect();
                }
            }
            Some(labels)
        }
        None => ids.map(|_| table(&[], |graph| &graph.attributes)).transpose()?,
    };
    let edges = table(&["source", "target"], |graph| &graph.edges)?.into();
    let nodes = table(&["id"], |graph| &graph.nodes)?;
    // The files' own `id` counts as named, so that only an attribute is recalled.
    let mut shown = ReadOptions { source: Some("id".into()), ..options.clone() };
    trained.recall(&mut shown, ("nodes", &nodes), &["id"]);
    let labels_are_ids = graphs.iter().all(|graph| graph.labels_are_ids);
    let origin = Origin {
        declared: [0, 1].map(|way| graphs.iter().any(|graph| graph.declared[way])),
        shown_id: shown.id.or(labels_are_ids.then(|| "label".to_owned())),
        own_graph_table: options.graphs.is_none(),
        files,
    };
    let options = ReadOptions {
        id: Some("id".into()),
        source: Some("source".into()),
        target: Some("target".into()),
        graph_id: ids.map(|_| "graph".into()),
        ..options.clone()
    };
    drop(graphs);
    let tables = Tables { edges, nodes: Some(nodes), graphs: graph_table, origin: Some(origin) };
    let mut dataset = network::assemble(tables, &options, encoding)?;
    // A model of graphs takes a lone network as one graph.
    if encoding.is_some() && ids.is_none() {
        dataset.graph_ids = own_ids;
    }
    Ok(dataset)
}

fn parse(path: &Path) -> Result<Vec<Parsed>> {
    let too_large = || {
        Error::input(
            path,
            format!(
                "it is over {} GB, the limit for a graph file; use an edge table",
                MAX_FILE_BYTES >> 30
            ),
        )
    };
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let read = open_text(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::input(path, cause))? as u64 > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let (format, parse) = format_of(path).expect("only graph files are passed in");
    match utf8(&bytes, 1).and_then(parse) {
        Ok(graphs) if graphs.is_empty() => {
            Err(Error::input(path, format!("it holds no {format} graph")))
        }
        parsed => parsed.map_err(|message| Error::input(path, message)),
    }
}

/// The line of a position in some text, for positions that only rise.
#[derive(Default)]
struct LineCounter {
    position: usize,
    lines_before: u32,
}

impl LineCounter {
    fn at(&mut self, text: &str, position: usize) -> u32 {
        let position = position.clamp(self.position, text.len());
        self.lines_before +=
            memchr::memchr_iter(b'\n', &text.as_bytes()[self.position..position]).count() as u32;
        self.position = position;
        self.lines_before.saturating_add(1)
    }
}
