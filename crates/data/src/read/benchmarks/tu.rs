//! The TU layout: `NAME_A.txt`, `NAME_graph_indicator.txt` and their optional companions.

use super::bundle::Bundle;
use super::grid::{Cell, Grid};
use super::listing::Listing;
use super::parts::{
    NODE_ATTRIBUTES, PARTS, category_column, classes_or_targets, matrix_column, named_columns,
};
use crate::{Dataset, Ids, Labels, Level, Part, Result};

/// The dataset's name, with its folder, if `name` is its edge file or its graph indicator.
pub(super) fn stem<'a>(bundle: &Bundle, name: &'a str) -> Option<&'a str> {
    // Alone, `team_A.txt` is more likely someone's edge list.
    let has_companion = |stem: &&str| {
        let companions = ["graph_indicator", "graph_labels", "node_labels"];
        companions.iter().any(|part| bundle.has(&format!("{stem}_{part}.txt")))
    };
    let edges = name.strip_suffix("_A.txt").filter(has_companion);
    edges.or_else(|| name.strip_suffix("_graph_indicator.txt"))
}

pub(super) fn read(bundle: &mut Bundle, stem: &str, directed: Option<bool>) -> Result<Dataset> {
    let file = |part: &str| format!("{stem}_{part}.txt");
    let nodes = Nodes::read(bundle, &file("graph_indicator"))?;
    let arcs = nodes.read_arcs(bundle, &file("A"))?;

    let per_arc = (arcs.len(), "rows of edges");
    let labels = Grid::<i64>::optional(bundle, &file("edge_labels"), None, per_arc)?;
    let attributes = Grid::optional(bundle, &file("edge_attributes"), None, per_arc)?;
    let listing = Listing {
        sizes: nodes.sizes.clone(),
        labels: labels.map(|grid| named_columns(&grid, "edge_labels")).unwrap_or_default(),
        attributes: attributes.map(|grid| (grid.width, grid.values)),
        truth: Grid::optional(bundle, &file("edge_gt"), Some(1), per_arc)?.map(|grid| grid.values),
        arcs,
        ..Listing::default()
    };
    let declared = Grid::optional(bundle, &file("directed"), Some(1), (1, "answer to give"))?;
    let declared = declared.map(|grid| grid.values[0]);

    let answers = ["graph_labels", "graph_attributes"].into_iter();
    let answers: Vec<_> = answers.filter(|part| bundle.has(&file(part))).collect();
    let labels = answers.first().map(|part| Grid::read(bundle, &file(part), None)).transpose()?;
    let is_network = nodes.sizes.len() == 1
        && labels.as_ref().is_none_or(|grid| grid.rows() > 1 && grid.rows() == nodes.count());
    let level = if is_network { Level::Node } else { Level::Graph };

    let mut dataset = listing.merge(level, directed.or(declared).unwrap_or(false));
    if declared.is_some() {
        dataset.reading.direction_reason = "the files say so".into();
    }
    let per_node = (nodes.count(), "nodes in the graph indicator");
    if let Some(grid) = Grid::optional(bundle, &file("node_attributes"), None, per_node)? {
        let features = nodes.sort(grid).into_features();
        dataset.node_columns.push(matrix_column(NODE_ATTRIBUTES, features));
    }
    if let Some(grid) = Grid::optional(bundle, &file("node_labels"), None, per_node)? {
        let columns = named_columns(&nodes.sort(grid), "node_labels").into_iter();
        dataset.node_columns.extend(columns.map(|(name, codes)| category_column(name, &codes)));
    }

    let rows: Vec<u32> = match level {
        Level::Graph => nodes.graph_ids.iter().map(|id| id - 1).collect(),
        Level::Node => (0..nodes.count() as u32).collect(),
    };
    let last = rows[rows.len() - 1] as usize + 1;
    let per_item = if is_network { per_node } else { (last, "graphs in the graph indicator") };
    if let Some(grid) = labels {
        grid.expect_rows(per_item.0, per_item.1)?;
        let grid = grid.select(&rows);
        dataset.labels = Some(match answers[0] {
            "graph_labels" => classes_or_targets(&grid, answers[0]),
            name => Labels::Numbers(named_columns(&grid, name)),
        });
    }
    let split = Grid::optional(bundle, &file("split"), Some(1), per_item)?;
    dataset.split = split.map(|grid| grid.select(&rows).values);

    let notes = &mut dataset.reading.notes;
    if answers.len() > 1 {
        notes.push("The graph attributes are not used, since there are graph labels.".into());
    }
    if last > rows.len() {
        notes.push(format!("Graph numbers that have no nodes: {}.", last - rows.len()));
    }
    let consecutive = nodes.graph_ids.iter().copied().eq(1..=nodes.sizes.len() as u32);
    dataset.graph_ids = if consecutive { Ids::From(1) } else { Ids::Numbers(nodes.graph_ids) };
    let numbers = |order: Vec<u32>| Ids::Numbers(order.into_iter().map(|row| row + 1).collect());
    dataset.node_ids = nodes.order.map_or(Ids::From(1), numbers);
    Ok(dataset)
}

impl Cell for Part {
    const KIND: &str = "0 (train), 1 (validation), 2 (test) or 3 (unused)";

    fn parse(text: &[u8]) -> Option<Self> {
        PARTS.get(u32::parse(text)? as usize).copied()
    }
}

/// What the graph indicator says.
struct Nodes {
    /// Each node's graph, in the file's order.
    graph_of: Vec<u32>,
    /// The file's rows, graph after graph, unless they come so already.
    order: Option<Vec<u32>>,
    /// The graphs that have nodes, and how many.
    graph_ids: Vec<u32>,
    sizes: Vec<usize>,
}

impl Nodes {
    fn read(bundle: &mut Bundle, name: &str) -> Result<Self> {
        let grid = Grid::<u32>::read(bundle, name, Some(1))?;
        if let Some(row) = grid.values.iter().position(|&graph| graph == 0) {
            return Err(grid.error(row, "graph 0 cannot be: TU files number graphs from 1"));
        }
        let graph_of = grid.values;
        let Ok(count @ 1..) = u32::try_from(graph_of.len()) else {
            return Err(bundle.error(name, "it needs a row per node, from 1 to 4294967295 of them"));
        };
        let order = (!graph_of.is_sorted()).then(|| {
            let mut order = Vec::from_iter(0..count);
            order.sort_by_key(|&row| graph_of[row as usize]);
            order
        });
        let mut sorted = graph_of.clone();
        sorted.sort_unstable();
        let (graph_ids, sizes) = sorted.chunk_by(u32::eq).map(|run| (run[0], run.len())).unzip();
        Ok(Self { graph_of, order, graph_ids, sizes })
    }

    fn count(&self) -> usize {
        self.graph_of.len()
    }

    fn sort<T: Copy>(&self, grid: Grid<T>) -> Grid<T> {
        match &self.order {
            Some(order) => grid.select(order),
            None => grid,
        }
    }

    fn read_arcs(&self, bundle: &mut Bundle, name: &str) -> Result<Vec<[u32; 2]>> {
        let grid = Grid::<u32>::read(bundle, name, Some(2))?;
        let mut place = Vec::from_iter(0..self.count() as u32);
        (0..).zip(self.order.iter().flatten()).for_each(|(at, &row)| place[row as usize] = at);
        let mut arcs = Vec::with_capacity(grid.rows());
        for (row, &[a, b]) in grid.values.as_chunks().0.iter().enumerate() {
            let graph = |node: u32| {
                self.graph_of.get(node.wrapping_sub(1) as usize).ok_or_else(|| {
                    let known = format!("the graph indicator has nodes 1 to {}", self.count());
                    grid.error(row, format_args!("there is no node {node}: {known}"))
                })
            };
            let (from, to) = (graph(a)?, graph(b)?);
            if from != to {
                let message =
                    format!("the edge joins node {a} of graph {from} to node {b} of graph {to}");
                return Err(grid.error(row, message));
            }
            arcs.push([place[a as usize - 1], place[b as usize - 1]]);
        }
        Ok(arcs)
    }
}
