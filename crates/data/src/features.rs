/// A matrix with a row per node or edge.
#[derive(Clone, Debug, PartialEq)]
pub enum Features {
    /// Every value, row after row.
    Dense {
        /// The number of columns; at least one.
        width: usize,
        /// `rows × width` values.
        values: Vec<f32>,
    },
    /// Only the values that are not zero.
    Sparse(SparseRows),
}

impl Features {
    /// The number of columns.
    pub fn width(&self) -> usize {
        match self {
            Self::Dense { width, .. } => *width,
            Self::Sparse(rows) => rows.width,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense { width, values } => values.len() / width,
            Self::Sparse(rows) => rows.rows(),
        }
    }

    /// The `(column, value)` pairs of one row that are not zero, by rising column.
    pub fn row(&self, row: usize) -> impl Iterator<Item = (u32, f32)> {
        let (columns, values) = match self {
            Self::Dense { width, values } => (None, &values[row * width..][..*width]),
            Self::Sparse(rows) => {
                let (columns, values) = rows.row(row);
                (Some(columns), values)
            }
        };
        let entries = values.iter().enumerate().filter(|(_, value)| **value != 0.0);
        entries.map(move |(at, &value)| (columns.map_or(at as u32, |columns| columns[at]), value))
    }
}

/// A matrix in compressed sparse rows, built a row at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct SparseRows {
    width: usize,
    offsets: Vec<usize>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

impl SparseRows {
    /// A matrix of `width` columns and no rows yet.
    pub fn new(width: usize) -> Self {
        Self { width, offsets: vec![0], columns: Vec::new(), values: Vec::new() }
    }

    /// Takes over finished arrays, in which row `r` is `offsets[r]..offsets[r + 1]`.
    pub(crate) fn from_parts(
        width: usize,
        offsets: Vec<usize>,
        columns: Vec<u32>,
        values: Vec<f32>,
    ) -> Self {
        Self { width, offsets, columns, values }
    }

    /// Appends a row of `(column, value)` pairs, given by rising column. Zeros are left out.
    ///
    /// # Panics
    /// If a column is past the width.
    pub fn push_row(&mut self, entries: impl IntoIterator<Item = (u32, f32)>) {
        for (column, value) in entries.into_iter().filter(|entry| entry.1 != 0.0) {
            assert!((column as usize) < self.width);
            self.columns.push(column);
            self.values.push(value);
        }
        self.offsets.push(self.columns.len());
    }

    /// Appends a row of the sums of `entries` in each column, each over its column's `divisor`.
    /// They may come in any order, and are used up.
    pub fn push_sums(&mut self, entries: &mut Vec<(u32, f32)>, divisor: impl Fn(u32) -> f64) {
        entries.sort_by_key(|entry| entry.0);
        self.push_row(entries.chunk_by(|a, b| a.0 == b.0).map(|same| {
            let sum: f64 = same.iter().map(|entry| f64::from(entry.1)).sum();
            (same[0].0, (sum / divisor(same[0].0)) as f32)
        }));
        entries.clear();
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of stored values.
    pub fn stored(&self) -> usize {
        self.values.len()
    }

    /// The columns and values of one row.
    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[f32]) {
        let range = self.offsets[row]..self.offsets[row + 1];
        (&self.columns[range.clone()], &self.values[range])
    }
}
