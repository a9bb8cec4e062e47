//! Finds a column that is the label under another name.

use foldhash::{HashMap, HashMapExt};

use super::gather;
use crate::{Categories, Column, Dataset, Labels, Level, Values};

/// Chance may make some column of a table look like a copy once in this many tables.
const ODDS: f64 = 1000.0;

/// A label for each row of a table.
pub(super) struct Answer {
    codes: Vec<u32>,
    /// The logarithm of the number of ways to sort the items into groups of the classes' sizes.
    ways: f64,
}

impl Answer {
    /// `classes` has one for each row, or for each of the `graphs` that the rows are in.
    pub(super) fn new(classes: &Categories, graphs: Option<&[u32]>) -> Self {
        let orders = |count: usize| (2..=count).map(|factor| (factor as f64).ln()).sum::<f64>();
        let mut sizes = classes.counts();
        sizes.retain(|&size| size > 0);
        sizes.sort_unstable();
        let alike = sizes.chunk_by(usize::eq).map(<[usize]>::len);
        let ways = orders(sizes.iter().sum())
            - sizes.iter().copied().chain(alike).map(orders).sum::<f64>();
        let of_graphs = |graphs| gather(&classes.codes, graphs, Categories::MISSING);
        Self { codes: graphs.map_or_else(|| classes.codes.clone(), of_graphs), ways }
    }

    /// For each edge, the class of its node at one `end`.
    pub(super) fn at_end(classes: &Categories, edges: &[[u32; 2]], end: usize) -> Self {
        let nodes: Vec<u32> = edges.iter().map(|ends| ends[end]).collect();
        // Nodes that are never at this end are no evidence.
        let mut codes = vec![Categories::MISSING; classes.codes.len()];
        nodes.iter().for_each(|&node| codes[node as usize] = classes.codes[node as usize]);
        Self::new(&Categories { names: classes.names.clone(), codes }, Some(&nodes))
    }

    /// Whether each class has one value and each value one class, in one of `columns` columns.
    pub(super) fn is_copied_by(&self, values: &Values, columns: usize) -> bool {
        let value = |row: usize| match values {
            Values::Categories(categories) => categories.codes[row].into(),
            Values::Numbers(values) | Values::Times(values) => values[row].to_bits(),
            Values::Matrix(_) => unreachable!("tables have no matrix columns"),
        };
        let (mut of_class, mut of_value) = (HashMap::new(), HashMap::new());
        let mut known = self.codes.iter().enumerate().filter(|(_, c)| **c != Categories::MISSING);
        self.ways >= (ODDS * columns as f64).ln()
            && known.all(|(row, &class)| {
                *of_class.entry(class).or_insert(value(row)) == value(row)
                    && *of_value.entry(value(row)).or_insert(class) == class
            })
    }
}

/// The name of a feature that is a dataset's classes.
pub(crate) fn copy_of_label(dataset: &Dataset) -> Option<&str> {
    let Some(Labels::Classes(classes)) = &dataset.labels else { return None };
    let Dataset { graphs, node_columns, edge_columns, .. } = dataset;
    let of_graphs = |owners: Vec<u32>| Answer::new(classes, Some(&owners));
    let answers = match dataset.level {
        Level::Node => vec![(node_columns, Answer::new(classes, None))],
        Level::Graph => vec![
            (node_columns, of_graphs(graphs.graph_of_each_node())),
            (edge_columns, of_graphs(graphs.graph_of_each_edge())),
        ],
    };
    answers.into_iter().find_map(|(columns, answer)| {
        let is_copy = |own: &&Column| {
            !matches!(own.values, Values::Matrix(_))
                && answer.is_copied_by(&own.values, columns.len())
        };
        Some(columns.iter().find(is_copy)?.name.as_str())
    })
}
