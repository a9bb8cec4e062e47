//! What makes two nodes, or two edges, alike in a motif.

use foldhash::HashMap;
use glassgraph_data::{Categories, Column, Dataset, Values};

use super::smiles::Atoms;
use crate::metrics::mix;

/// A column with more categories names its rows more than it sorts them.
const MOST_KINDS: usize = 128;

/// A kind for each node, or for each edge.
pub(super) struct Kinds {
    /// The column that they come from; empty if all are alike.
    pub(super) column: String,
    names: Vec<String>,
    /// Hashes of the names, which are the same in any dataset.
    hashes: Vec<u64>,
    codes: Vec<u32>,
}

impl Kinds {
    /// Atoms as a fragment spells them, or else the first column of categories.
    pub(super) fn of_nodes(dataset: &Dataset) -> Self {
        let count = dataset.graphs.node_count();
        let Some(atoms) = Atoms::of(dataset) else {
            return Self::first(&dataset.node_columns, count, 2);
        };
        let (mut names, mut known) = (Vec::new(), HashMap::default());
        let code = |atom| {
            *known.entry(atoms.codes(atom)).or_insert_with(|| {
                names.push(atoms.in_fragment(atom));
                names.len() as u32 - 1
            })
        };
        let codes = (0..count).map(code).collect();
        Self::new("atom", names, codes)
    }

    /// Bond orders, or else the first column of categories.
    pub(super) fn of_edges(dataset: &Dataset) -> Self {
        let fewest = if dataset.is_molecules() { 1 } else { 2 };
        Self::first(&dataset.edge_columns, dataset.graphs.edges().len(), fewest)
    }

    fn first(columns: &[Column], rows: usize, fewest: usize) -> Self {
        let kinds = |column: &Column| {
            let Categories { mut names, mut codes } = categories(column)?;
            (fewest..=MOST_KINDS).contains(&names.len()).then(|| {
                codes.iter_mut().for_each(|code| *code = (*code).min(names.len() as u32));
                names.push("(missing)".into());
                Self::new(&column.name, names, codes)
            })
        };
        let alike = || Self::new("", vec![String::new()], vec![0; rows]);
        columns.iter().find_map(kinds).unwrap_or_else(alike)
    }

    fn new(column: &str, names: Vec<String>, codes: Vec<u32>) -> Self {
        let hash = |name: &String| name.bytes().fold(0, |hash, byte| mix(hash, byte.into()));
        Self { column: column.into(), hashes: names.iter().map(hash).collect(), names, codes }
    }

    pub(super) fn name(&self, row: u32) -> &str {
        &self.names[self.codes[row as usize] as usize]
    }

    pub(super) fn hash(&self, row: u32) -> u64 {
        self.hashes[self.codes[row as usize] as usize]
    }
}

/// A column's categories, also if they come as a one-hot matrix.
fn categories(column: &Column) -> Option<Categories> {
    match &column.values {
        Values::Categories(categories) => Some(categories.clone()),
        Values::Matrix(matrix) => {
            let hot = |row| {
                let mut cells = matrix.row(row);
                cells
                    .next()
                    .filter(|cell| cell.1 == 1.0 && cells.next().is_none())
                    .map(|cell| cell.0)
            };
            Some(Categories::sorted(&(0..matrix.rows()).map(hot).collect::<Option<Vec<_>>>()?))
        }
        Values::Numbers(_) | Values::Times(_) => None,
    }
}
