//! The Open Graph Benchmark's raw layout: `raw/`, `split/` and `mapping/`.

use std::collections::BTreeSet;

use super::bundle::Bundle;
use super::grid::Grid;
use super::listing::Listing;
use super::parts::{
    NODE_ATTRIBUTES, PARTS, assign, category_column, classes_or_targets, matrix_column,
    name_classes,
};
use crate::arrays::whole;
use crate::{Dataset, Labels, Level, Part, Result};

/// The category codes that OGB's `smiles2graph` gives to atoms and bonds.
const ATOM_CODES: [&str; 9] = [
    "atomic_num",
    "chirality",
    "degree",
    "formal_charge",
    "num_h",
    "num_radical_e",
    "hybridization",
    "is_aromatic",
    "is_in_ring",
];
const BOND_CODES: [&str; 3] = ["bond_type", "bond_stereo", "is_conjugated"];

/// How many nodes may be declared that no row of any file accounts for.
const MAX_BARE_NODES: u64 = 1 << 24;

pub(super) fn read(bundle: &mut Bundle, stem: &str, directed: bool) -> Result<Dataset> {
    let names = bundle.names();
    if names.iter().any(|name| name.starts_with(&format!("{stem}raw/triplet-type-list"))) {
        return Err(bundle.error(stem, "OGB graphs with several types of node are not supported"));
    }
    let file = |part: &str| {
        let plain = format!("{stem}{part}.csv");
        let packed = format!("{plain}.gz");
        if names.contains(&plain) && !names.contains(&packed) { plain } else { packed }
    };
    let sizes = Grid::<u32>::read(bundle, &file("raw/num-node-list"), Some(1))?;
    let edge_counts = Grid::<u32>::read(bundle, &file("raw/num-edge-list"), Some(1))?;
    edge_counts.expect_rows(sizes.rows(), "graphs in `num-node-list`")?;
    let total = |grid: &Grid<u32>| grid.values.iter().copied().map(u64::from).sum::<u64>();
    let edges = Grid::<u32>::read(bundle, &file("raw/edge"), Some(2))?;
    let per_edge = (total(&edge_counts) as usize, "edges in `num-edge-list`");
    edges.expect_rows(per_edge.0, per_edge.1)?;

    let nodes = total(&sizes);
    let per_node = (nodes as usize, "nodes in `num-node-list`");
    let node_features = Grid::<f32>::optional(bundle, &file("raw/node-feat"), None, per_node)?;
    let edge_features = Grid::<f32>::optional(bundle, &file("raw/edge-feat"), None, per_edge)?;
    let accounted = node_features.as_ref().map_or(edges.values.len(), Grid::rows) as u64;
    if nodes == 0 || nodes > (accounted + MAX_BARE_NODES).min(u32::MAX.into()) {
        let message = format!("it declares {nodes} nodes, which the other files do not bear out");
        return Err(bundle.error(&file("raw/num-node-list"), message));
    }
    if let Some(row) = sizes.values.iter().position(|&size| size == 0) {
        return Err(sizes.error(row, "a graph needs at least one node"));
    }

    let mut listing = Listing::default();
    let (mut rows, mut first) = (edges.values.as_chunks().0.iter().enumerate(), 0);
    for (graph, (&size, &count)) in sizes.values.iter().zip(&edge_counts.values).enumerate() {
        for (row, ends) in rows.by_ref().take(count as usize) {
            if let Some(node) = ends.iter().find(|&&node| node >= size) {
                let message = format!("graph {graph} has {size} nodes, so none is numbered {node}");
                return Err(edges.error(row, message));
            }
            listing.arcs.push(ends.map(|node| first + node));
        }
        listing.sizes.push(size as usize);
        first += size;
    }
    drop(edges);
    let atoms = node_features.as_ref().and_then(|grid| codes(grid, &ATOM_CODES));
    let bonds = edge_features.as_ref().map(|grid| codes(grid, &BOND_CODES));
    let molecules = atoms.zip(bonds.unwrap_or((per_edge.0 == 0).then(Vec::new)));
    let node_columns = match molecules {
        Some((atoms, bonds)) => {
            listing.labels = bonds;
            atoms.into_iter().map(|(name, codes)| category_column(name, &codes)).collect()
        }
        None => {
            listing.attributes = edge_features.map(|grid| (grid.width, grid.values));
            let features = node_features.map(Grid::into_features);
            Vec::from_iter(features.map(|features| matrix_column(NODE_ATTRIBUTES, features)))
        }
    };

    let [of_graphs, of_nodes] = ["raw/graph-label", "raw/node-label"].map(file);
    let is_network = !bundle.has(&of_graphs) && (bundle.has(&of_nodes) || sizes.rows() == 1);
    let (level, labels, per_item) = match is_network {
        true => (Level::Node, of_nodes, per_node),
        false => (Level::Graph, of_graphs, (sizes.rows(), "graphs in `num-node-list`")),
    };
    let mut dataset = listing.merge(level, directed);
    dataset.node_columns = node_columns;
    if let Some(grid) = Grid::optional(bundle, &labels, None, per_item)? {
        let mut labels = classes_or_targets(&grid, "task");
        name_labels(bundle, stem, &names, &mut labels)?;
        dataset.labels = Some(labels);
    }

    let split_of = |name: &'_ String| {
        let (split, file) = name.strip_prefix(stem)?.strip_prefix("split/")?.split_once('/')?;
        file.contains(".csv").then(|| split.to_owned())
    };
    let splits: BTreeSet<_> = names.iter().filter_map(split_of).collect();
    if let Some(name) = splits.first() {
        let mut split = vec![Part::Unused; per_item.0];
        for (part, word) in PARTS.into_iter().zip(["train", "valid", "test"]) {
            let items = Grid::<u32>::read(bundle, &file(&format!("split/{name}/{word}")), Some(1))?;
            for (row, &item) in items.values.iter().enumerate() {
                assign(&mut split, item as usize, part).map_err(|cause| items.error(row, cause))?;
            }
        }
        dataset.split = Some(split);
        if splits.len() > 1 {
            dataset.reading.notes.push(format!("Of {} splits, `{name}` is used.", splits.len()));
        }
    }
    Ok(dataset)
}

/// The named columns of a grid that holds as many columns of codes.
fn codes(grid: &Grid<f32>, names: &[&str]) -> Option<Vec<(String, Vec<i64>)>> {
    let code = |value: f32| whole(value.into()).filter(|code| (0..128).contains(code));
    let column = |(at, name): (usize, &&str)| {
        Some((name.to_string(), grid.column(at).into_iter().map(code).collect::<Option<_>>()?))
    };
    (grid.width == names.len()).then(|| names.iter().enumerate().map(column).collect())?
}

/// Classes are named in `mapping/labelidx2*`, and tasks in the header of `mapping/mol.csv.gz`.
fn name_labels(
    bundle: &mut Bundle,
    stem: &str,
    files: &[String],
    labels: &mut Labels,
) -> Result<()> {
    let start = if matches!(labels, Labels::Classes(_)) { "labelidx2" } else { "mol.csv" };
    let start = format!("{stem}mapping/{start}");
    let Some(file) = files.iter().find(|name| name.starts_with(&start)) else { return Ok(()) };
    let (bytes, path) = (bundle.bytes(file)?, bundle.path(file));
    let failed = |cause| crate::Error::input(&path, cause);
    let mut table = csv::Reader::from_reader(&bytes[..]);
    match labels {
        Labels::Classes(classes) => {
            let mut names = Vec::new();
            for record in table.records() {
                let record = record.map_err(failed)?;
                if record.get(0) == Some(&names.len().to_string()) {
                    names.extend(record.get(1).map(String::from));
                }
            }
            name_classes(classes, &names);
        }
        Labels::Numbers(tasks) => {
            let header = table.headers().map_err(failed)?;
            if header.iter().position(|name| name == "smiles") == Some(tasks.len()) {
                tasks.iter_mut().zip(header).for_each(|(task, name)| task.0 = name.into());
            }
        }
    }
    Ok(())
}
