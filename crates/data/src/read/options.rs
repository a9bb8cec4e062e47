use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// How to read a dataset. Usual column names are found without any of these.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// A table with a row per node.
    pub nodes: Option<PathBuf>,
    /// A table with a row per graph, for the graphs' labels.
    pub graphs: Option<PathBuf>,
    /// The column of molecule or node ids.
    pub id: Option<String>,
    /// The column of SMILES strings.
    pub smiles: Option<String>,
    /// The column of labels.
    pub label: Option<String>,
    /// The column in which an edge starts.
    pub source: Option<String>,
    /// The column in which an edge ends.
    pub target: Option<String>,
    /// The column of message weights.
    pub weight: Option<String>,
    /// The column that says which graph a row belongs to.
    pub graph_id: Option<String>,
    /// The column that says `train`, `validation` or `test`.
    pub split: Option<String>,
    /// The only columns to use as features; if empty, they are chosen.
    pub features: Vec<String>,
    /// Columns never to use.
    pub ignore: Vec<String>,
    /// Whether edges are directed, whatever the file suggests.
    pub directed: Option<bool>,
}

impl ReadOptions {
    /// Every column name that was given.
    pub(crate) fn named_columns(&self) -> impl Iterator<Item = &str> {
        let Self { id, smiles, label, source, target, weight, graph_id, split, .. } = self;
        let single = [id, smiles, label, source, target, weight, graph_id, split];
        single.into_iter().flatten().chain(&self.features).chain(&self.ignore).map(String::as_str)
    }
}
