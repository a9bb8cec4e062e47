//! Parallel work on blocks of rows. The blocks, and the order in which their results merge, follow
//! from the data alone, never from the number of threads.

use std::ops::Range;

use super::Matrix;

const MOST_ROWS: usize = 400;

/// The bounds of equal blocks. Their number is a power of two, so that they share out evenly.
pub(crate) fn even(rows: usize) -> Vec<usize> {
    let count = rows.div_ceil(MOST_ROWS).next_power_of_two();
    (0..=count).map(|block| block * rows / count).collect()
}

/// Cuts `rows` into ranges of at most `size`.
pub(crate) fn tiles(rows: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(size).map(move |start| start..rows.end.min(start + size))
}

/// Runs `work` on each block's rows and its part of `values`, and merges the results pairwise.
pub(crate) fn update<V: Send, T: Send>(
    bounds: &[usize],
    values: &mut [V],
    width: usize,
    work: &(impl Fn(Range<usize>, &mut [V]) -> T + Sync),
    merge: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if let &[start, end] = bounds {
        return work(start..end, values);
    }
    let middle = bounds.len() / 2;
    let (left, right) = values.split_at_mut((bounds[middle] - bounds[0]) * width);
    let (left, right) = rayon::join(
        || update(&bounds[..=middle], left, width, work, merge),
        || update(&bounds[middle..], right, width, work, merge),
    );
    merge(left, right)
}

/// Like [`update`], on a new matrix. Its values are arbitrary until `work` has written them:
/// zeroing them first would stall on memory, which the kernels' own stores overlap with arithmetic.
pub(crate) fn build<T: Send>(
    bounds: &[usize],
    width: usize,
    work: impl Fn(Range<usize>, &mut [f32]) -> T + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> (Matrix, T) {
    let rows = bounds[bounds.len() - 1];
    let mut values = Vec::<f32>::with_capacity(rows * width);
    // SAFETY: to the compiler, the assembly has written arbitrary bits there, and any make a float.
    unsafe {
        std::arch::asm!("/* {} */", in(reg) values.as_mut_ptr(), options(nostack, preserves_flags));
        values.set_len(rows * width);
    }
    if cfg!(debug_assertions) {
        values.fill(f32::NAN);
    }
    let result = update(bounds, &mut values, width, &work, &merge);
    (Matrix::new(values, rows, width), result)
}

/// A merge for results that add up.
pub(crate) fn add(mut left: Vec<f32>, right: Vec<f32>) -> Vec<f32> {
    add_to(&mut left, &right);
    left
}

pub(crate) fn add_to(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// A merge for results that stay apart, in the order of their blocks.
pub(crate) fn concatenate<T>(mut left: Vec<T>, right: Vec<T>) -> Vec<T> {
    left.extend(right);
    left
}
