//! Matrix products, and sums whose bytes do not depend on the number of threads.

use std::ops::{AddAssign, Mul, Range};

use rayon::prelude::*;

/// One factor of a product.
#[derive(Clone, Copy)]
pub(crate) struct Factor<'a, T> {
    values: &'a [T],
    shape: [usize; 2],
    strides: [isize; 2],
}

impl<'a, T> Factor<'a, T> {
    /// `values` as rows of `width`.
    pub fn rows(values: &'a [T], width: usize) -> Self {
        let rows = values.len().checked_div(width).unwrap_or(0);
        Self { values, shape: [rows, width], strides: [width as isize, 1] }
    }

    pub fn transposed(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }
}

/// The row-major product of two `f32` or `f64` matrices, computed on this thread.
pub(crate) fn product<T: From<f32> + Copy + 'static>(left: Factor<T>, right: Factor<T>) -> Vec<T> {
    let ([rows, inner], [_, columns]) = (left.shape, right.shape);
    assert_eq!(inner, right.shape[0]);
    let mut result = vec![T::from(0.0); rows * columns];
    // SAFETY: `Factor::rows` keeps shapes and strides within their slices, and `result` holds
    // `rows × columns` values.
    unsafe {
        gemm::gemm(
            rows,
            columns,
            inner,
            result.as_mut_ptr(),
            1,
            columns as isize,
            false,
            left.values.as_ptr(),
            left.strides[1],
            left.strides[0],
            right.values.as_ptr(),
            right.strides[1],
            right.strides[0],
            T::from(0.0),
            T::from(1.0),
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
    result
}

/// Adds up `term` over blocks of `rows`, in parallel, along a tree that the sizes alone decide.
pub(crate) fn sum_blocks(
    rows: Range<usize>,
    block: usize,
    term: &(impl Fn(Range<usize>) -> Vec<f64> + Sync),
) -> Vec<f64> {
    if rows.len() <= block {
        return term(rows);
    }
    let middle = rows.start + rows.len().div_ceil(block) / 2 * block;
    let (mut sums, more) = rayon::join(
        || sum_blocks(rows.start..middle, block, term),
        || sum_blocks(middle..rows.end, block, term),
    );
    add_scaled(&mut sums, 1.0, &more);
    sums
}

/// Applies `work` to blocks of `items` in parallel and joins the results in order.
pub(crate) fn map_blocks<T: Sync, U: Send>(
    items: &[T],
    block: usize,
    work: impl Fn(&[T]) -> Vec<U> + Sync + Send,
) -> Vec<U> {
    items.par_chunks(block).flat_map_iter(work).collect()
}

pub(crate) fn add_scaled<T: Copy + AddAssign + Mul<Output = T>>(
    sums: &mut [T],
    scale: T,
    terms: &[T],
) {
    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum += scale * term);
}

/// In lanes, since one running sum would wait for each addition.
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (left, right) in left.iter().zip(right) {
        (0..8).for_each(|lane| lanes[lane] += left[lane] * right[lane]);
    }
    left_rest.iter().zip(right_rest).map(|(a, b)| a * b).chain(lanes).sum()
}

/// The position of the first largest value.
pub(crate) fn arg_max<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best })
}
