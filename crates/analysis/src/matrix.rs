use rayon::prelude::*;

use crate::Result;
use crate::error::ensure;

/// A borrowed row-major matrix of finite numbers, with a row per node or graph.
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    name: &'a str,
    values: &'a [f32],
    width: usize,
}

impl<'a> Matrix<'a> {
    /// Views `values` as rows of `width` numbers. Results and errors call the matrix `name`.
    ///
    /// # Errors
    /// If the matrix is empty or ragged, or holds NaN or an infinity.
    pub fn new(name: &'a str, values: &'a [f32], width: usize) -> Result<Self> {
        ensure!(width > 0 && !values.is_empty(), "`{name}` is empty");
        let count = values.len();
        ensure!(count.is_multiple_of(width), "`{name}` has {count} values, not rows of {width}");
        ensure!(
            u32::try_from(count / width).is_ok_and(|rows| rows < 1 << 31),
            "`{name}` has too many rows"
        );
        let finite = |block: &[f32]| block.iter().fold(true, |all, value| all & value.is_finite());
        if !values.par_chunks(1 << 16).all(finite) {
            let at = values.iter().take_while(|value| value.is_finite()).count();
            let (value, row, column) = (values[at], at / width, at % width);
            ensure!(false, "`{name}` holds {value} at row {row}, column {column}");
        }
        Ok(Self { name, values, width })
    }

    /// What results and errors call this matrix.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.values.len() / self.width
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Every value, row after row.
    pub fn values(&self) -> &'a [f32] {
        self.values
    }

    /// One row's values.
    #[inline]
    pub fn row(&self, row: usize) -> &'a [f32] {
        &self.values[row * self.width..][..self.width]
    }
}
