use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::read::Choices;
use crate::{Categories, Column, Graphs, Ids, Texts};

/// Everything that was read from the user's files.
///
/// Its *items* are the graphs of a collection or the nodes of a network; see [`Level`].
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// Whether this is a collection of graphs or one network.
    pub level: Level,
    /// Nodes and edges.
    pub graphs: Graphs,
    /// An id per graph.
    pub graph_ids: Ids,
    /// An id per node.
    pub node_ids: Ids,
    /// Each edge's row in its table, from 0; present only if there are parallel edges to tell apart.
    pub edge_rows: Option<Vec<u32>>,
    /// The edge that each usable row of a table became; present only if rows were merged or sorted.
    pub edge_of_row: Option<Vec<u32>>,
    /// Each molecule as it was written, with its stereochemistry and isotopes, for drawing: a SMILES
    /// string, or the atoms and bonds of a molfile. Empty for other graphs.
    pub structures: Texts,
    /// Each edge's message weight: finite, and not negative.
    pub edge_weights: Option<Vec<f32>>,
    /// The nodes' features.
    pub node_columns: Vec<Column>,
    /// The edges' features.
    pub edge_columns: Vec<Column>,
    /// A label per item.
    pub labels: Option<Labels>,
    /// Each item's part of a given split.
    pub split: Option<Vec<Part>>,
    /// Whether each edge belongs to the known explanation.
    pub edge_truth: Option<Vec<bool>>,
    /// How the files were understood.
    pub reading: Reading,
}

impl Dataset {
    /// Bare topology, with graphs and nodes numbered from 0.
    pub fn new(level: Level, graphs: Graphs) -> Self {
        Self {
            level,
            graphs,
            graph_ids: Ids::From(0),
            node_ids: Ids::From(0),
            edge_rows: None,
            edge_of_row: None,
            structures: Texts::default(),
            edge_weights: None,
            node_columns: Vec::new(),
            edge_columns: Vec::new(),
            labels: None,
            split: None,
            edge_truth: None,
            reading: Reading::default(),
        }
    }

    /// Whether it was read from SMILES or SDF, so that nodes are atoms and edges are bonds.
    pub fn is_molecules(&self) -> bool {
        is_molecule_format(&self.reading.format)
    }

    /// The number of items.
    pub fn item_count(&self) -> usize {
        match self.level {
            Level::Graph => self.graphs.len(),
            Level::Node => self.graphs.node_count(),
        }
    }

    /// An id per item.
    pub fn item_ids(&self) -> &Ids {
        match self.level {
            Level::Graph => &self.graph_ids,
            Level::Node => &self.node_ids,
        }
    }
}

pub(crate) fn is_molecule_format(format: &str) -> bool {
    ["SMILES", "SDF"].iter().any(|name| format.contains(name))
}

/// What gets a vector or a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Each graph of a collection.
    Graph,
    /// Each node of a network.
    Node,
}

impl Level {
    /// `graph` or `node`.
    pub fn noun(self) -> &'static str {
        self.plural().trim_end_matches('s')
    }

    /// `graphs` or `nodes`.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Graph => "graphs",
            Self::Node => "nodes",
        }
    }
}

/// What is known of each item.
#[derive(Clone, Debug, PartialEq)]
pub enum Labels {
    /// A class per item, or none.
    Classes(Categories),
    /// Named numeric targets or tasks, each with a value per item; NaN is unknown.
    Numbers(Vec<(String, Vec<f64>)>),
}

/// An item's place in a split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Trained on.
    Train,
    /// Held out for decisions.
    Validation,
    /// Held out for reporting.
    Test,
    /// In none of the three.
    Unused,
}

/// How the files were understood, and what was odd about them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reading {
    /// The format's name, such as `TU` or `SMILES`.
    pub format: String,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
    /// Why edges were taken as directed or undirected, such as `the file says so`.
    pub direction_reason: String,
    /// What became of each column.
    pub columns: Vec<ColumnUse>,
    /// Records that could not be read.
    pub rejected: Vec<Rejected>,
    /// Oddities, a short sentence each.
    pub notes: Vec<String>,
    /// What a model that is trained on this data remembers of the above.
    #[serde(skip)]
    pub(crate) choices: Choices,
}

/// What became of one column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ColumnUse {
    /// What its rows describe: `nodes`, `edges`, `graphs` or `molecules`.
    pub table: &'static str,
    /// Its header.
    pub name: String,
    /// Its use in a few words, such as `label` or `ignored: layout`.
    pub role: String,
}

/// A record that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Rejected {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// Its place among the molecules or edges, from 0; none for a row about a node or a graph.
    #[serde(skip)]
    pub position: Option<usize>,
    /// The id that it would have had.
    pub id: String,
    /// What is wrong with it.
    pub reason: String,
}
