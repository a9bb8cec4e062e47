//! SciPy's compressed sparse rows, checked, and dense arrays as features.

use crate::arrays::{Array, Outcome};
use crate::{Features, SparseRows};

/// A declared width costs nothing in the file, but a row of weights per column in a model.
const MAX_WIDTH: usize = 1 << 22;

/// Takes columns in any order and adds up repeats, as SciPy does.
pub(crate) fn from_csr(
    shape: &[u32],
    indptr: &[u32],
    indices: &[u32],
    data: &[f32],
) -> Outcome<SparseRows> {
    let &[rows, width] = shape else { return Err("its shape is not two numbers".into()) };
    if indptr.len() as u64 != u64::from(rows) + 1 {
        return Err(format!("it declares {rows} rows, but `indptr` has {} entries", indptr.len()));
    }
    let spans_data = indptr[0] == 0 && indptr[rows as usize] as usize == data.len();
    if !spans_data || !indptr.is_sorted() || indices.len() != data.len() {
        return Err("its `indptr`, `indices` and `data` do not fit each other".into());
    }
    if let Some(index) = indices.iter().find(|&&index| index >= width) {
        return Err(format!("it has {width} columns, but names column {index}"));
    }
    let (mut matrix, mut entries) = (SparseRows::new(width as usize), Vec::new());
    for (row, ends) in indptr.windows(2).enumerate() {
        entries.extend((ends[0] as usize..ends[1] as usize).map(|at| (indices[at], data[at])));
        entries.sort_unstable_by_key(|entry| entry.0);
        entries.dedup_by(|next, kept| {
            let repeats = next.0 == kept.0;
            kept.1 += if repeats { next.1 } else { 0.0 };
            repeats
        });
        if !entries.iter().all(|entry| entry.1.is_finite()) {
            return Err(not_finite(row));
        }
        matrix.push_row(entries.drain(..));
    }
    Ok(matrix)
}

pub(crate) fn sparse_features(matrix: SparseRows) -> Outcome<Features> {
    check_width(matrix.width())?;
    Ok(Features::Sparse(matrix))
}

/// The last dimension gives the columns.
pub(crate) fn dense_features(array: Array<f32>) -> Outcome<Features> {
    let &[_, .., width] = &array.shape[..] else {
        return Err("the features are not a matrix".into());
    };
    check_width(width)?;
    match array.values.iter().position(|value| !value.is_finite()) {
        Some(at) => Err(not_finite(at / width)),
        None => Ok(Features::Dense { width, values: array.values }),
    }
}

fn check_width(width: usize) -> Outcome<()> {
    if (1..=MAX_WIDTH).contains(&width) {
        return Ok(());
    }
    Err(format!("it declares {width} features, where 1 to {MAX_WIDTH} are allowed"))
}

fn not_finite(row: usize) -> String {
    format!("row {row} has a value that is not finite")
}
