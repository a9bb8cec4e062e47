//! An edge table, with optional node and graph tables, as one network or a collection of graphs.
//!
//! Graph files are turned into the same tables, so that a graph means the same in any format.

mod answers;
mod columns;
mod copies;
mod edges;
mod ends;
mod features;
mod members;
mod nodes;
mod objections;
mod spelling;

use std::path::{Path, PathBuf};

use self::columns::{Columns, Wishes};
use self::copies::Answer;
pub(super) use self::copies::copy_of_label;
pub(super) use self::edges::Edges;
pub(super) use self::ends::Direction;
use self::members::Members;
use self::nodes::Nodes;
use super::choices::{ANSWERS, Choices, IGNORED};
use super::table::{ABSENT, Dictionary, Opened, Table};
use crate::column::name_key;
use crate::{
    Dataset, Encoding, Error, Graphs, Ids, Labels, Level, ReadOptions, Reading, Rejected, Result,
};

pub(super) const EDGE_TABLE_NAMES: &[&str] = &["edges", "links", "edgelist"];
pub(super) const NODE_TABLE_NAMES: &[&str] = &["nodes", "vertices", "nodelist"];
pub(super) const GRAPH_TABLE_NAMES: &[&str] = &["graphs", "labels"];

/// The tables of one dataset.
pub(crate) struct Tables {
    pub(crate) edges: Opened,
    pub(crate) nodes: Option<Table>,
    pub(crate) graphs: Option<Table>,
    /// Present if the tables were made from graph files.
    pub(crate) origin: Option<Origin>,
}

/// What graph files say beyond their tables.
pub(crate) struct Origin {
    pub(crate) files: Vec<PathBuf>,
    /// Whether some edges are declared undirected, and whether some are declared directed.
    pub(crate) declared: [bool; 2],
    /// The node column whose values are given back as ids, if not the one that edges refer to.
    pub(crate) shown_id: Option<String>,
    /// Whether the graph table is the files' own attributes, rather than the user's.
    pub(crate) own_graph_table: bool,
}

/// Reads an edge table, and the tables that the options or its workbook add to it.
pub(super) fn read(
    mut edges: Opened,
    options: &ReadOptions,
    encoding: Option<&Encoding>,
) -> Result<Dataset> {
    let (hints, head) = (Choices::of(encoding).hints(options), &mut edges.head);
    let mut beside = |given: &Option<PathBuf>, sheets: &[&str]| {
        let has_sheet = head.sheets.iter().any(|sheet| sheets.contains(&name_key(sheet).as_str()));
        let Some(path) = given.as_ref().or(has_sheet.then_some(&head.path)) else {
            return Ok(None);
        };
        let is_own = path.canonicalize().ok() == head.path.canonicalize().ok();
        if has_sheet || !is_own || head.format != "xlsx" {
            return side_table(path, &hints, sheets).map(Some);
        }
        let [other] = &head.sheets[..] else {
            let problem = format!("cannot tell which sheet has the {0}; name it `{0}`", sheets[0]);
            return Err(head.error(problem));
        };
        head.notes.retain(|note| !note.contains("read the sheet"));
        side_table(path, &hints, &[&name_key(other)]).map(Some)
    };
    let nodes = beside(&options.nodes, NODE_TABLE_NAMES)?;
    let graphs = beside(&options.graphs, &GRAPH_TABLE_NAMES[..1])?;
    assemble(Tables { edges, nodes, graphs, origin: None }, options, encoding)
}

/// Reads a node or graph table.
pub(super) fn side_table(path: &Path, options: &ReadOptions, sheets: &[&str]) -> Result<Table> {
    if path.is_file() && !Table::is_named_like_one(path) {
        return Err(Error::input(
            path,
            "node and graph tables must be CSV, TSV, text, Parquet or xlsx files",
        ));
    }
    Opened::new(path, options, sheets)?.finish()
}

/// Joins the tables, and decides what each column is for.
pub(crate) fn assemble(
    tables: Tables,
    options: &ReadOptions,
    encoding: Option<&Encoding>,
) -> Result<Dataset> {
    let Tables { edges, nodes, graphs, origin } = tables;
    // A model of molecules fits no table, and `Encoding::apply` says so best.
    let model = encoding.filter(|encoding| !encoding.is_molecules());
    let (trained, mut recalled) = (Choices::of(model), options.clone());
    recalled.directed = options.directed.or(trained.directed);
    // Graph files say for themselves which graph a row is in.
    let roles = &["graph id", "weight", "id", IGNORED][usize::from(origin.is_some())..];
    trained.recall(&mut recalled, ("edges", &edges.head), roles);
    nodes.iter().for_each(|table| trained.recall(&mut recalled, ("nodes", table), roles));
    graphs.iter().for_each(|table| trained.recall(&mut recalled, ("graphs", table), &[IGNORED]));
    let options = &recalled;
    let wishes = Wishes { options, model, origin: origin.as_ref() };
    let mut reading = Reading { format: edges.head.format.to_owned(), ..Reading::default() };

    let end_columns = ends::find(&edges.head, options)?;
    let (mut names, mut ends) = (Dictionary::for_rows(edges.head.len()), Vec::new());
    let edge_table = edges.finish_with(|columns| {
        let cells = end_columns.map(|column| std::mem::take(&mut columns[column]));
        names.add_rows(cells.each_ref(), &mut ends, usize::MAX);
    })?;
    let mut edge_columns = Columns::new(edge_table, "edges", wishes);
    edge_columns.assign(end_columns[0], "source");
    edge_columns.assign(end_columns[1], "target");
    let complete: Vec<bool> = ends.iter().map(|&[source, _]| source != ABSENT).collect();
    let table_rows =
        edge_columns.reject(&complete, "it lacks a source or a target", &mut reading.rejected)?;
    ends.retain(|&[source, _]| source != ABSENT);

    let mut node_columns = nodes.map(|table| Columns::new(table, "nodes", wishes));
    let mut graph_columns = graphs.map(|table| Columns::new(table, "graphs", wishes));
    wishes.check_names([Some(&edge_columns), node_columns.as_ref(), graph_columns.as_ref()])?;
    if origin.is_none() {
        let (edges, has_nodes) = (&mut edge_columns, node_columns.is_some());
        spelling::drop_points(&mut names, &mut ends, edges, node_columns.as_mut())?;
        spelling::keep_kinds_apart(&mut names, &mut ends, edges, end_columns, has_nodes)?;
    }
    let id_column =
        nodes::id_column(node_columns.as_mut(), &names, options, &mut reading.rejected)?;
    let members = Members::find(
        &mut edge_columns,
        node_columns.as_mut(),
        graph_columns.as_mut(),
        &mut reading.rejected,
    )?;
    let nodes =
        Nodes::join(names, &mut ends, node_columns.as_mut().zip(id_column), members.as_ref())?;
    if nodes.ids.is_empty() {
        return Err(edge_columns.table.error("it has no edges"));
    }

    let edge_graphs: Vec<u32> = match members {
        Some(_) => ends.iter().map(|&[source, _]| nodes.graphs[source as usize]).collect(),
        None => Vec::new(),
    };
    let options = &mut options.clone();
    let answered =
        [node_columns.as_ref(), graph_columns.as_ref(), members.as_ref().and(Some(&edge_columns))];
    for Columns { subject, table, .. } in answered.into_iter().flatten() {
        trained.recall(options, (subject, table), ANSWERS);
    }
    let (labels, split) = match &members {
        None => {
            answers::refuse_edge_answers(&edge_columns, node_columns.as_ref(), options)?;
            answers::of_nodes(node_columns.as_mut(), &nodes.rows, options)?
        }
        Some(members) => {
            let repeated = [
                node_columns.as_mut().map(|columns| (columns, nodes.graph_of_each_row())),
                Some((&mut edge_columns, edge_graphs.clone())),
            ];
            answers::of_graphs(graph_columns.as_mut(), &members.rows, repeated, options)?
        }
    };
    if let (Some(_), Some(Labels::Classes(classes)), None) = (&members, &labels, model) {
        edge_columns.graph_labels = Some(Answer::new(classes, Some(&edge_graphs)));
        if let Some(columns) = &mut node_columns {
            columns.graph_labels = Some(Answer::new(classes, Some(&nodes.graph_of_each_row())));
        }
    }
    // A network's outcome is often recorded on its edges as well.
    if members.is_none() && model.is_none() && !edge_columns.free().is_empty() {
        edge_columns.other_label =
            node_columns.as_ref().and_then(Columns::label_name).map(String::from);
        if let Some(Labels::Classes(classes)) = &labels {
            edge_columns.end_labels = [0, 1].map(|end| Answer::at_end(classes, &ends, end)).into();
        }
    }
    let direction = ends::direction(&mut edge_columns, end_columns)?;
    let mut edges = Edges::read(&mut edge_columns, ends)?;
    let node_features = match &mut node_columns {
        Some(columns) => features::choose(columns, Some(&nodes.rows))?,
        None => Vec::new(),
    };
    wishes.check_features(node_columns.is_some(), node_features.iter().chain(&edges.columns))?;
    if let Some(columns) = &mut node_columns {
        nodes.check_match(columns, !node_features.is_empty())?;
    }
    for columns in [Some(edge_columns), node_columns, graph_columns].into_iter().flatten() {
        columns.report(&mut reading);
    }
    if let Some(origin) = &origin {
        reading.files.retain(|file| !origin.files.contains(file) && !file.is_dir());
        reading.files.splice(..0, origin.files.iter().cloned());
    }

    let directed = edges.settle(direction, &edge_graphs, table_rows, &mut reading);
    let Edges { ends, weights, columns, truth, rows, of_row } = edges;
    let bare = match members {
        None => Dataset::new(Level::Node, Graphs::single(nodes.ids.len(), ends, directed)),
        Some(members) => Dataset {
            graph_ids: Ids::Texts(members.ids),
            ..Dataset::new(Level::Graph, collection(&nodes.graphs, &ends, directed))
        },
    };
    Ok(Dataset {
        node_ids: Ids::Texts(nodes.ids),
        edge_rows: rows,
        edge_of_row: of_row,
        edge_weights: weights,
        node_columns: node_features,
        edge_columns: columns,
        labels,
        split,
        edge_truth: truth,
        reading,
        ..bare
    })
}

/// Nodes and edges are both sorted by graph.
pub(super) fn collection(node_graphs: &[u32], mut edges: &[[u32; 2]], directed: bool) -> Graphs {
    let mut graphs = Graphs::new(directed);
    for nodes in node_graphs.chunk_by(u32::eq) {
        let first = graphs.node_count() as u32;
        let own;
        (own, edges) =
            edges.split_at(edges.partition_point(|ends| ends[0] < first + nodes.len() as u32));
        graphs.push(nodes.len(), own.iter().map(|ends| ends.map(|node| node - first)));
    }
    graphs
}

fn rejection(table: &Table, row: usize, id: &str, reason: &str) -> Rejected {
    Rejected {
        line: table.lines[row].into(),
        position: None,
        id: id.to_owned(),
        reason: reason.to_owned(),
    }
}

/// The values at `rows`, with `missing` where a row is [`ABSENT`].
fn gather<T: Copy>(values: &[T], rows: &[u32], missing: T) -> Vec<T> {
    rows.iter().map(|&row| values.get(row as usize).copied().unwrap_or(missing)).collect()
}
