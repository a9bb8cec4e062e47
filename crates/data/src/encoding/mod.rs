//! From a dataset's columns to the matrices that a model takes.

mod matrix;
mod rule;
mod structure;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use self::rule::ColumnRule;
use self::rule::quantile;
use crate::column::{category_order, name_key};
use crate::read::Choices;
use crate::words::{counted, some_of};
use crate::{Column, Dataset, Error, Features, Graphs, Result};

/// The most encoded columns that an encoding may have, for nodes or for edges.
const MAX_WIDTH: usize = 1 << 28;

/// All that a model may see of a dataset.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    /// Nodes and edges.
    pub graphs: &'a Graphs,
    /// A row per node; at least one column.
    pub nodes: Features,
    /// A row per edge, if edges have features.
    pub edges: Option<Features>,
    /// Each edge's message weight, near 1 for a typical edge.
    pub weights: Option<Vec<f32>>,
    /// Categories that the encoding was not fitted on, which add nothing to their rows, and numbers
    /// and times beyond the range in which it tells them apart.
    pub unseen: Vec<Unseen>,
}

/// A value that training did not prepare for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unseen {
    /// The column, such as `element`.
    pub column: String,
    /// The category; `(missing)` for gaps in a column that had none in training; or `(out of range)`.
    pub value: String,
    /// How many nodes or edges have it.
    pub count: usize,
}

impl Unseen {
    /// The `value` of numbers and times that it cannot tell apart.
    pub const OUT_OF_RANGE: &str = "(out of range)";

    /// A sentence for each column.
    pub fn sentences(all: &[Self]) -> Vec<String> {
        let sentence = |values: &[Self]| {
            let total = counted(values.iter().map(|own| own.count).sum(), "value");
            let each =
                some_of(values.iter().map(|own| format!("{} × {}", own.value, own.count)), 8);
            format!("Unseen in training: {total} of `{}` ({each}).", values[0].column)
        };
        all.chunk_by(|a, b| a.column == b.column).map(sentence).collect()
    }
}

/// How columns become numbers. It is fitted on training data and saved with the model.
///
/// Model files hold its serde form, so no field may change its name or meaning.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Encoding {
    molecules: bool,
    directed: bool,
    /// The median positive weight in training, if edges had weights.
    typical_weight: Option<f64>,
    /// If empty, nodes get structural features.
    nodes: Vec<ColumnRule>,
    edges: Vec<ColumnRule>,
    #[serde(default, skip_serializing_if = "Choices::is_empty")]
    reading: Choices,
}

impl Encoding {
    /// Learns categories and scales from the feature columns alone. The order of rows and of
    /// columns makes no difference, and nor do the labels and the split.
    pub fn fit(dataset: &Dataset) -> Self {
        let mut encoding = Self::fit_supervised(dataset);
        encoding.reading.forget_answers();
        encoding
    }

    /// Like [`Encoding::fit`], but it also remembers which columns were the label and the split.
    pub fn fit_supervised(dataset: &Dataset) -> Self {
        let [node_rows, edge_rows] = rows_by_graph(&dataset.graphs);
        let rules = |columns: &[Column], graphs| {
            let mut rules: Vec<_> =
                columns.iter().map(|own| ColumnRule::fit(own, graphs)).collect();
            rules.retain(|rule| rule.width() > 0);
            rules.sort_by_cached_key(|rule| (name_key(&rule.name), rule.name.clone()));
            rules
        };
        let typical = |weights: &Vec<f32>| {
            let positive = weights.iter().filter(|&&weight| weight > 0.0);
            let mut positive: Vec<f64> = positive.map(|&weight| weight.into()).collect();
            quantile(&mut positive, 0.5).unwrap_or(1.0)
        };
        Self {
            molecules: dataset.is_molecules(),
            directed: dataset.graphs.is_directed(),
            typical_weight: dataset.edge_weights.as_ref().map(typical),
            nodes: rules(&dataset.node_columns, &node_rows),
            edges: rules(&dataset.edge_columns, &edge_rows),
            reading: dataset.reading.choices.clone(),
        }
    }

    /// Whether it was fitted on directed graphs.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// Whether it was fitted on weighted edges.
    pub fn is_weighted(&self) -> bool {
        self.typical_weight.is_some()
    }

    /// Whether it was fitted on molecules.
    pub fn is_molecules(&self) -> bool {
        self.molecules
    }

    /// Whether the nodes had no features, and get them from their degrees.
    pub fn is_structural(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The width of [`Inputs::nodes`].
    pub fn node_width(&self) -> usize {
        if self.is_structural() {
            structure::names(self.directed).len()
        } else {
            width(&self.nodes)
        }
    }

    /// The width of [`Inputs::edges`]; 0 if there are none.
    pub fn edge_width(&self) -> usize {
        width(&self.edges)
    }

    /// A name for each column of [`Inputs::nodes`], such as `amount` or `element=C`.
    pub fn node_feature_names(&self) -> Vec<String> {
        if self.is_structural() {
            return structure::names(self.directed).iter().map(|&name| name.to_owned()).collect();
        }
        self.nodes.iter().flat_map(ColumnRule::feature_names).collect()
    }

    /// A name for each column of [`Inputs::edges`].
    pub fn edge_feature_names(&self) -> Vec<String> {
        self.edges.iter().flat_map(ColumnRule::feature_names).collect()
    }

    /// The names of the dataset's node columns that it reads.
    pub fn node_column_names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().map(|rule| rule.name.as_str())
    }

    pub(crate) fn choices(&self) -> &Choices {
        &self.reading
    }

    pub(crate) fn node_rules(&self) -> &[ColumnRule] {
        &self.nodes
    }

    pub(crate) fn edge_rules(&self) -> &[ColumnRule] {
        &self.edges
    }

    /// Checks an encoding that was read from a file. [`Encoding::apply`] does so too.
    pub fn validate(&self) -> Result<()> {
        let damaged = |what: &str| {
            Err(Error::Usage(format!("the model's feature encoding is damaged: {what}")))
        };
        if self.typical_weight.is_some_and(|weight| !(weight.is_finite() && weight > 0.0)) {
            return damaged("its typical edge weight is not a positive number");
        }
        if width(&self.nodes).max(width(&self.edges)) > MAX_WIDTH {
            return damaged(&format!("it has over {MAX_WIDTH} features"));
        }
        match self.nodes.iter().chain(&self.edges).find(|rule| !rule.is_sound()) {
            Some(rule) => damaged(&format!("the rule for `{}` is impossible", rule.name)),
            None => Ok(()),
        }
    }

    /// Encodes a dataset that has the fitted columns, in any order.
    pub fn apply<'a>(&self, dataset: &'a Dataset) -> Result<Inputs<'a>> {
        self.validate()?;
        if let Some(mismatch) = self.mismatch(dataset) {
            return Err(Error::Usage(format!("the model was trained {mismatch}")));
        }
        let (graphs, mut unseen) = (&dataset.graphs, Vec::new());
        let [node_rows, edge_rows] = rows_by_graph(graphs);
        let mut encode =
            |rules, columns, rows, what| matrix::encode(rules, columns, rows, what, &mut unseen);
        let nodes = match self.nodes.as_slice() {
            [] => structure::features(graphs),
            rules => encode(rules, &dataset.node_columns, &node_rows, "node")?,
        };
        let edges = match self.edges.as_slice() {
            [] => None,
            rules => Some(encode(rules, &dataset.edge_columns, &edge_rows, "edge")?),
        };
        let weights =
            dataset.edge_weights.as_ref().zip(self.typical_weight).map(|(all, typical)| {
                all.iter()
                    .map(|&weight| ((f64::from(weight) / typical) as f32).min(f32::MAX))
                    .collect()
            });
        Ok(Inputs { graphs, nodes, edges, weights, unseen })
    }

    /// Adds up the categories that were unseen in the parts of a dataset.
    pub fn add_unseen(&self, all: &mut Vec<Unseen>, more: Vec<Unseen>) {
        let place = |own: &Unseen| {
            self.nodes.iter().chain(&self.edges).position(|rule| rule.name == own.column)
        };
        for new in more {
            let order = |own: &Unseen| {
                place(own).cmp(&place(&new)).then_with(|| category_order(&own.value, &new.value))
            };
            match all.binary_search_by(order) {
                Ok(at) => all[at].count += new.count,
                Err(at) => all.insert(at, new),
            }
        }
    }

    /// How the dataset as a whole differs from the training data, if that rules it out.
    fn mismatch(&self, dataset: &Dataset) -> Option<&'static str> {
        let featureless =
            || dataset.node_columns.iter().all(|column| ColumnRule::fit(column, &[]).width() == 0);
        let differences = [
            (
                self.molecules,
                dataset.is_molecules(),
                "on molecules, so it needs SMILES or SDF; the node labels of other formats are not elements",
                "on graphs that did not come from SMILES or SDF, so it cannot take molecules",
            ),
            (
                self.directed,
                dataset.graphs.is_directed(),
                "on directed edges, and these were read as undirected; if they have a direction, pass --directed",
                "on undirected edges, and these were read as directed; to drop their direction, pass --undirected",
            ),
            (
                self.is_weighted(),
                dataset.edge_weights.is_some(),
                "with edge weights, and this data has none; name their column with --weight",
                "without edge weights, and this data has them; to drop them, pass their column to --ignore",
            ),
        ];
        match differences.into_iter().find(|(trained, found, ..)| trained != found) {
            Some((trained, _, with, without)) => Some(if trained { with } else { without }),
            None => (self.is_structural() && !featureless())
                .then_some("on nodes without features, and these have some that it would not see"),
        }
    }
}

/// Each graph's nodes, and each graph's edges.
fn rows_by_graph(graphs: &Graphs) -> [Vec<Range<usize>>; 2] {
    [Graphs::node_range, Graphs::edge_range]
        .map(|range| (0..graphs.len()).map(|graph| range(graphs, graph)).collect())
}

fn width(rules: &[ColumnRule]) -> usize {
    rules.iter().map(ColumnRule::width).fold(0, usize::saturating_add)
}
