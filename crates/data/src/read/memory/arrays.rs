//! Graphs as PyTorch Geometric and SciPy hold them.

use std::iter::repeat_n;

use crate::arrays::{Array, Outcome};
use crate::read::benchmarks::parts::{EDGE_ATTRIBUTES, NODE_ATTRIBUTES, matrix_column};
use crate::read::benchmarks::sparse::{dense_features, from_csr, sparse_features};
use crate::read::benchmarks::{code_columns, column_uses};
use crate::read::network::{Direction, Edges, collection};
use crate::read::{Choices, remember};
use crate::{Column, Dataset, Encoding, Error, Graphs, Ids, Level, ReadOptions, Reading, Result};

/// Up to this many columns of integers are codes of categories, such as an atom's element and
/// charge. More are counts.
const MOST_CODES: usize = 16;

/// One graph or many, with nodes numbered across all of them.
#[derive(Debug, Default)]
pub struct GraphArrays {
    /// The number of nodes in each graph.
    pub sizes: Vec<usize>,
    /// Every arc's source, and then every arc's target.
    pub ends: Vec<i64>,
    /// A row per node.
    pub nodes: Option<Attributes>,
    /// A row per arc.
    pub edges: Option<Attributes>,
    /// Each arc's message weight.
    pub weights: Option<Vec<f32>>,
    /// Whether each arc belongs to the known explanation.
    pub truth: Option<Vec<bool>>,
}

/// A matrix of features.
#[derive(Debug)]
pub enum Attributes {
    /// Numbers.
    Dense(Array<f32>),
    /// Integers: categories if there are up to 16 columns, and otherwise numbers.
    Integers(Array<i64>),
    /// Compressed sparse rows: the shape, `indptr`, `indices` and `data`.
    Sparse(Vec<u32>, Vec<u32>, Vec<u32>, Vec<f32>),
}

impl GraphArrays {
    /// The graphs are undirected if every arc has a reverse with the same values, unless
    /// `directed` or the model's `encoding` says otherwise. Several graphs make a collection.
    pub fn read(self, directed: Option<bool>, encoding: Option<&Encoding>) -> Result<Dataset> {
        let asked = directed.or(Choices::of(encoding).directed);
        let dataset = self.assemble(asked, encoding).map_err(Error::Usage)?;
        Ok(remember(dataset, &ReadOptions { directed, ..ReadOptions::default() }, encoding))
    }

    fn assemble(self, directed: Option<bool>, encoding: Option<&Encoding>) -> Outcome<Dataset> {
        let Self { sizes, ends, nodes, edges, weights, truth } = self;
        let count = sizes.iter().fold(0_usize, |all, &size| all.saturating_add(size));
        if let Some(graph) = sizes.iter().position(|&size| size == 0) {
            return Err(format!("graph {graph} has no nodes"));
        }
        // A node costs nothing to declare, but a row of every layer to embed.
        if count == 0 || count > i32::MAX as usize || ends.len() > u32::MAX as usize {
            return Err(format!("there must be 1 to {} nodes, and no more edges", i32::MAX));
        }
        let owners: Vec<u32> =
            (0..).zip(&sizes).flat_map(|(at, &size)| repeat_n(at, size)).collect();
        let ends = checked_ends(&ends, &owners)?;
        let arcs = ends.len();
        check_length("the edge weights", weights.as_ref().map(Vec::len), arcs, "edges")?;
        check_length("the ground truth", truth.as_ref().map(Vec::len), arcs, "edges")?;
        let is_bad = |weight: &f32| !(weight.is_finite() && *weight >= 0.0);
        if let Some(at) = weights.iter().flatten().position(is_bad) {
            return Err(format!("edge {at} has a weight that is negative or not finite"));
        }
        let is_needed = encoding.is_some_and(Encoding::is_weighted);
        let weights = weights.filter(|all| is_needed || all.iter().any(|&weight| weight != 1.0));

        let is_trained_so = encoding.is_some_and(Encoding::is_directed);
        let reason = match directed {
            Some(_) => "that was asked for",
            None if is_trained_so => "as in training",
            None => "some edge has no reverse with the same values",
        };
        let direction = Direction {
            directed: directed.unwrap_or(true),
            reason: reason.into(),
            unless_symmetric: directed.is_none() && !is_trained_so,
        };
        let edge_graphs: Vec<u32> = match sizes.len() {
            1 => Vec::new(),
            _ => ends.iter().map(|&[source, _]| owners[source as usize]).collect(),
        };
        let edge_columns = columns(edges, "edge", arcs)?;
        let mut edges =
            Edges { ends, weights, columns: edge_columns, truth, rows: None, of_row: None };
        let mut reading = Reading { format: "arrays".into(), ..Reading::default() };
        let directed = edges.settle(direction, &edge_graphs, None, &mut reading);
        // Here that is the convention, and no oddity.
        reading.notes.retain(|note| !note.starts_with("Edges listed both ways"));

        let bare = match sizes.len() {
            1 => Dataset::new(Level::Node, Graphs::single(count, edges.ends, directed)),
            _ => Dataset {
                node_ids: Ids::Numbers(sizes.iter().flat_map(|&size| 0..size as u32).collect()),
                ..Dataset::new(Level::Graph, collection(&owners, &edges.ends, directed))
            },
        };
        let mut dataset = Dataset {
            node_columns: columns(nodes, "node", count)?,
            edge_columns: edges.columns,
            edge_rows: edges.rows,
            edge_of_row: edges.of_row,
            edge_weights: edges.weights,
            edge_truth: edges.truth,
            reading,
            ..bare
        };
        dataset.reading.columns = column_uses(&dataset);
        Ok(dataset)
    }
}

/// `owners` has each node's graph.
fn checked_ends(ends: &[i64], owners: &[u32]) -> Outcome<Vec<[u32; 2]>> {
    let (sources, targets) = ends.split_at(ends.len() / 2);
    let check = |(at, (&source, &target)): (usize, (&i64, &i64))| match [source, target]
        .map(|node| owners.get(usize::try_from(node).ok()?))
    {
        [Some(a), Some(b)] if a == b => Ok([source as u32, target as u32]),
        [Some(a), Some(b)] => Err(format!("edge {at} joins graph {a} to graph {b}")),
        _ => Err(format!(
            "edge {at} joins {source} to {target}, but the nodes are 0 to {}",
            owners.len() - 1
        )),
    };
    sources.iter().zip(targets).enumerate().map(check).collect()
}

fn check_length(what: &str, found: Option<usize>, wanted: usize, things: &str) -> Outcome<()> {
    match found.filter(|&found| found != wanted) {
        Some(found) => Err(format!("{what} have {found} rows, but there are {wanted} {things}")),
        None => Ok(()),
    }
}

/// The features of each of `rows` things, which are a `node` or an `edge`.
fn columns(attributes: Option<Attributes>, thing: &str, rows: usize) -> Outcome<Vec<Column>> {
    let name = if thing == "node" { NODE_ATTRIBUTES } else { EDGE_ATTRIBUTES };
    let what = format!("the {thing} features");
    let matrix = |features: Outcome<_>| {
        features
            .map(|own| vec![matrix_column(name, own)])
            .map_err(|cause| format!("{what}: {cause}"))
    };
    let columns = match attributes {
        None => Vec::new(),
        Some(Attributes::Dense(array)) => matrix(dense_features(array))?,
        Some(Attributes::Integers(Array { shape, values })) => match shape[..] {
            [_, width @ 1..=MOST_CODES] => code_columns(&values, width, &format!("{thing}_label")),
            _ => {
                let values = values.into_iter().map(|value| value as f32).collect();
                matrix(dense_features(Array { shape, values }))?
            }
        },
        Some(Attributes::Sparse(shape, indptr, indices, data)) => {
            matrix(from_csr(&shape, &indptr, &indices, &data).and_then(sparse_features))?
        }
    };
    let found = columns.first().map(|column| column.values.rows());
    check_length(&what, found, rows, &format!("{thing}s"))?;
    Ok(columns)
}
