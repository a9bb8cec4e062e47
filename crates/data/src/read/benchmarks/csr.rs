//! The `.npz` files of Shchur et al. and of Bojchevski and Günnemann.

use std::collections::HashSet;
use std::path::Path;

use super::listing::Listing;
use super::parts::{NODE_ATTRIBUTES, categories, matrix_column, name_classes};
use super::sparse::{dense_features, from_csr, sparse_features};
use crate::arrays::{Arrays, Number};
use crate::{ColumnUse, Dataset, Error, Features, Ids, Labels, Level, Result, SparseRows};

/// The vocabularies of Coauthor CS and Physics. Amazon's features are binary already.
const COAUTHOR_WIDTHS: [usize; 2] = [6805, 8415];

pub(super) fn read(path: &Path, directed: bool) -> Result<Dataset> {
    let arrays = Arrays::open(path)?;
    let unused = arrays.names().map(String::from).collect();
    let mut file = File { path, arrays, unused };
    let Some(adjacency) = file.matrix("adj")? else {
        return Err(file.error(
            "it holds no graph, which would be in `adj_indptr`, `adj_indices`, `adj_data` and \
             `adj_shape`; for a model's layers, use `inspect --activations`",
        ));
    };
    let nodes = adjacency.rows();
    if nodes == 0 || nodes != adjacency.width() {
        return Err(file.error(format!("its adjacency matrix is {nodes} by {}", adjacency.width())));
    }
    let mut listing = Listing { sizes: vec![nodes], drops_loops: true, ..Listing::default() };
    let mut weights = Vec::new();
    for node in 0..nodes {
        let (targets, values) = adjacency.row(node);
        listing.arcs.extend(targets.iter().map(|&target| [node as u32, target]));
        weights.extend_from_slice(values);
    }
    if weights.iter().any(|&weight| weight < 0.0) {
        return Err(file.error("its adjacency matrix has a negative weight"));
    }
    listing.weights = Some(weights).filter(|weights| weights.iter().any(|&weight| weight != 1.0));
    let mut dataset = listing.merge(Level::Node, directed);
    let notes = &mut dataset.reading.notes;

    if let Some(features) = file.features(notes)? {
        file.expect_rows("features", &[features.rows()], nodes)?;
        dataset.node_columns.push(matrix_column(NODE_ATTRIBUTES, features));
    }
    if let Some(shape) = file.arrays.shape("labels") {
        file.expect_rows("labels", shape, nodes)?;
        let labels = file.numbers::<i64>("labels")?;
        let mut classes = categories(labels.iter().map(|&label| (label != -1).then_some(label)));
        if file.strings("class_names")?.is_some_and(|names| !name_classes(&mut classes, &names)) {
            notes.push("`class_names` does not fit the labels, so classes are numbered.".into());
        }
        dataset.labels = Some(Labels::Classes(classes));
    }
    if let Some(names) = file.strings("node_names")? {
        file.expect_rows("node names", &[names.len()], nodes)?;
        let mut seen = HashSet::new();
        // One edition of Cora-ML kept the line ends of its source.
        let names = names.iter().map(|name| name.trim_end_matches('\n'));
        if let Some(name) = names.clone().find(|&name| !seen.insert(name)) {
            return Err(file.error(format!("two nodes are named `{name}`")));
        }
        dataset.node_ids = Ids::Texts(names.collect());
    }
    let unused = |name| ColumnUse { table: "nodes", name, role: "ignored".into() };
    dataset.reading.columns = file.unused.into_iter().map(unused).collect();
    dataset.reading.files.push(path.to_owned());
    Ok(dataset)
}

struct File<'a> {
    path: &'a Path,
    arrays: Arrays,
    unused: Vec<String>,
}

impl File<'_> {
    fn error(&self, message: impl std::fmt::Display) -> Error {
        Error::input(self.path, message)
    }

    fn expect_rows(&self, what: &str, shape: &[usize], nodes: usize) -> Result<()> {
        if shape == [nodes] || shape == [nodes, 1] {
            return Ok(());
        }
        Err(self.error(format!("it has {nodes} nodes, but {shape:?} {what}")))
    }

    fn numbers<T: Number>(&mut self, name: &str) -> Result<Vec<T>> {
        self.unused.retain(|other| other != name);
        Ok(self.arrays.numbers(name)?.values)
    }

    /// A missing list may also be stored as a single `None`.
    fn strings(&mut self, name: &str) -> Result<Option<Vec<String>>> {
        if self.arrays.shape(name).is_none_or(<[usize]>::is_empty) {
            return Ok(None);
        }
        if self.arrays.kind(name) == Some(crate::arrays::Kind::Integer) {
            return Ok(Some(self.numbers(name)?.iter().map(i64::to_string).collect()));
        }
        self.unused.retain(|other| other != name);
        Ok(Some(self.arrays.strings(name)?.values))
    }

    /// A sparse matrix under either spelling: `adj_data` or `adj_matrix.data`.
    fn matrix(&mut self, name: &str) -> Result<Option<SparseRows>> {
        const PARTS: [&str; 4] = ["shape", "indptr", "indices", "data"];
        let spellings = ["_", "_matrix."].map(|joint| PARTS.map(|p| format!("{name}{joint}{p}")));
        let is_used = |keys: &&[String; 4]| keys.iter().any(|key| self.arrays.kind(key).is_some());
        let Some([shape, indptr, indices, data]) = spellings.iter().find(is_used) else {
            return Ok(None);
        };
        let (shape, indptr) = (self.numbers(shape)?, self.numbers(indptr)?);
        let matrix = from_csr(&shape, &indptr, &self.numbers(indices)?, &self.numbers(data)?);
        matrix.map(Some).map_err(|cause| self.error(format!("matrix `{name}`: {cause}")))
    }

    fn features(&mut self, notes: &mut Vec<String>) -> Result<Option<Features>> {
        let features = match self.matrix("attr")? {
            Some(matrix) if is_coauthor(&matrix) => {
                notes.push("Keyword counts became 0 or 1, as is usual for Coauthor data.".into());
                let mut binary = SparseRows::new(matrix.width());
                for row in 0..matrix.rows() {
                    binary.push_row(matrix.row(row).0.iter().map(|&word| (word, 1.0)));
                }
                sparse_features(binary)
            }
            Some(matrix) => sparse_features(matrix),
            None if self.arrays.shape("attr_matrix").is_some_and(|shape| !shape.is_empty()) => {
                self.unused.retain(|other| other != "attr_matrix");
                dense_features(self.arrays.floats("attr_matrix")?)
            }
            None => return Ok(None),
        };
        features.map(Some).map_err(|cause| self.error(format!("matrix `attr`: {cause}")))
    }
}

fn is_coauthor(matrix: &SparseRows) -> bool {
    let mut values = (0..matrix.rows()).flat_map(|row| matrix.row(row).1);
    COAUTHOR_WIDTHS.contains(&matrix.width()) && values.all(|&n| n > 0.0 && n.fract() == 0.0)
}
