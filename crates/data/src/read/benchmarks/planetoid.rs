//! The `ind.NAME.*` files of Yang et al. 2016.

use super::bundle::Bundle;
use super::grid::Grid;
use super::listing::Listing;
use super::parts::{NODE_ATTRIBUTES, from_one_hot, matrix_column, name_classes};
use super::sparse::{dense_features, from_csr, sparse_features};
use crate::arrays::pickle::Value;
use crate::arrays::{Array, Outcome};
use crate::{Categories, Dataset, Features, Labels, Level, Part, Result, SparseRows};

/// By convention, this many nodes after the training nodes are for validation.
const VALIDATION_NODES: usize = 500;

/// The files name no classes. These are the names that the LINQS editions give to the classes of
/// the same sizes, in Cora and in CiteSeer.
const KNOWN_CLASSES: [&[(usize, &str)]; 2] = [
    &[
        (351, "Theory"),
        (217, "Reinforcement_Learning"),
        (418, "Genetic_Algorithms"),
        (818, "Neural_Networks"),
        (426, "Probabilistic_Methods"),
        (298, "Case_Based"),
        (180, "Rule_Learning"),
    ],
    &[(249, "AI"), (590, "ML"), (668, "IR"), (701, "DB"), (596, "Agents"), (508, "HCI")],
];

pub(super) fn read(bundle: &mut Bundle, stem: &str, directed: bool) -> Result<Dataset> {
    let file = |part: &str| format!("{stem}.{part}");
    let all_x = bundle.unpickle(&file("allx"), features)?;
    let test_x = bundle.unpickle(&file("tx"), features)?;
    let (known, tested) = (all_x.rows(), test_x.rows());
    if test_x.width() != all_x.width() {
        let widths =
            format!("it has {} features, but `allx` has {}", test_x.width(), all_x.width());
        return Err(bundle.error(&file("tx"), widths));
    }
    let test_nodes = Grid::<u32>::read(bundle, &file("test.index"), Some(1))?;
    test_nodes.expect_rows(tested, "rows in `tx`")?;

    let all_y: Array<bool> = bundle.unpickle(&file("ally"), |value| labels(value, known, None))?;
    let width = all_y.shape[1];
    let test_y = bundle.unpickle(&file("ty"), |value| labels(value, tested, Some(width)))?;
    let trained = bundle.unpickle(&file("y"), |value| match value.array::<bool>()?.shape[..] {
        [rows, _] if rows <= known => Ok(rows),
        _ => Err("its rows are not the first rows of `ally`".into()),
    })?;
    // `x` only repeats rows of `allx`, but a damaged one must not pass as a whole download.
    if bundle.has(&file("x")) {
        bundle.unpickle(&file("x"), features)?;
    }
    let (nodes, arcs) = bundle.unpickle(&file("graph"), |value| graph(value, known + tested))?;

    // Each node's row in `allx` followed by `tx`.
    let mut rows: Vec<_> = (0..nodes).map(|node| Some(node).filter(|&node| node < known)).collect();
    let mut split = vec![Part::Train; trained];
    split.resize(known.min(trained + VALIDATION_NODES), Part::Validation);
    split.resize(nodes, Part::Unused);
    for (row, &node) in test_nodes.values.iter().enumerate() {
        let Some(place @ None) = rows.get_mut(node as usize) else {
            let message = format!("node {node} is not in the graph, or already has features");
            return Err(test_nodes.error(row, message));
        };
        (*place, split[node as usize]) = (Some(known + row), Part::Test);
    }

    let mut matrix = SparseRows::new(all_x.width());
    for row in &rows {
        let entries = row.map(|row| row.checked_sub(known).map_or((&all_x, row), |r| (&test_x, r)));
        matrix.push_row(entries.into_iter().flat_map(|(features, row)| features.row(row)));
    }
    let values = [all_y.values, test_y.values].concat();
    let mut classes = from_one_hot(&Array { shape: vec![known + tested, width], values })
        .map_err(|cause| bundle.error(&file("ally"), cause))?;
    let code = |row: &Option<usize>| row.map_or(Categories::MISSING, |row| classes.codes[row]);
    classes.codes = rows.iter().map(code).collect();
    name_known_classes(&mut classes);

    let listing = Listing { sizes: vec![nodes], arcs, drops_loops: true, ..Listing::default() };
    let mut dataset = listing.merge(Level::Node, directed);
    dataset.node_columns.push(matrix_column(NODE_ATTRIBUTES, Features::Sparse(matrix)));
    dataset.labels = Some(Labels::Classes(classes));
    dataset.split = Some(split);
    if nodes > known + tested {
        let bare = nodes - known - tested;
        dataset.reading.notes.push(format!("Nodes that have no features and no label: {bare}."));
    }
    Ok(dataset)
}

fn features(value: Value) -> Outcome<Features> {
    if !value.class().starts_with(b"csr_") {
        return dense_features(value.array()?);
    }
    let shape = value.field("_shape")?.items()?.into_iter().map(Value::integer);
    sparse_features(from_csr(
        &shape.collect::<Outcome<Vec<_>>>()?,
        &value.field("indptr")?.array()?.values,
        &value.field("indices")?.array()?.values,
        &value.field("data")?.array()?.values,
    )?)
}

fn labels(value: Value, rows: usize, width: Option<usize>) -> Outcome<Array<bool>> {
    let array = value.array()?;
    match array.shape[..] {
        [found, classes] if found == rows && width.is_none_or(|width| width == classes) => {
            Ok(array)
        }
        _ => Err(format!("its shape {:?} does not fit the other files", array.shape)),
    }
}

/// The number of nodes, which is at least `described`, and the arcs.
fn graph(value: Value, described: usize) -> Outcome<(usize, Vec<[u32; 2]>)> {
    let pairs = value.pairs()?;
    let mut arcs = Vec::new();
    for [node, neighbours] in &pairs {
        for neighbour in neighbours.items()? {
            arcs.push([node.integer()?, neighbour.integer()?]);
        }
    }
    let nodes = described.max(pairs.len());
    match arcs.as_flattened().iter().find(|&&node| node as usize >= nodes) {
        Some(node) => Err(format!("it names node {node}, but there are only {nodes} nodes")),
        None => Ok((nodes, arcs)),
    }
}

fn name_known_classes(classes: &mut Categories) {
    for known in KNOWN_CLASSES {
        let (sizes, names): (Vec<_>, Vec<_>) = known.iter().copied().unzip();
        if classes.counts() == sizes {
            name_classes(classes, &names);
        }
    }
}
