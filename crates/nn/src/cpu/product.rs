//! Matrix products on tiles that are already in cache, so nothing is packed or allocated.
//! Each result is one chain of multiply-adds, so it does not depend on the rows around it.

use pulp::Simd;

use super::simd::{Strip, for_strips};

/// Rows per tile: a multiple of the six that [`add_rows`] takes at once, and small enough that a
/// tile of inputs, a tile of outputs and a 64 × 64 weight nearly share a 32 KB cache.
pub(crate) const TILE_ROWS: usize = 48;

/// `c += a · b`, where `b` and `c` are `width` wide.
pub(crate) fn add_product(c: &mut [f32], a: &[f32], b: &[f32], width: usize) {
    add(c, Strided { values: a, row_step: b.len() / width, column_step: 1 }, b, width);
}

/// `c += aᵀ · b`, where `b` and `c` are `width` wide.
pub(crate) fn add_transposed_product(c: &mut [f32], a: &[f32], b: &[f32], width: usize) {
    add(c, Strided { values: a, row_step: 1, column_step: c.len() / width }, b, width);
}

#[derive(Clone, Copy)]
struct Strided<'a> {
    values: &'a [f32],
    row_step: usize,
    column_step: usize,
}

fn add(c: &mut [f32], a: Strided, b: &[f32], width: usize) {
    let (rows, depth) = (c.len() / width, b.len() / width);
    assert_eq!(a.values.len(), rows * depth);
    for_strips!(width, 2, |strip| {
        let mut row = 0;
        // SAFETY: `a` is `rows × depth` in either layout, and `b` has `depth` rows.
        unsafe {
            add_rows::<_, _, _, 6>(strip, c, a, b, &mut row, rows, depth);
            add_rows::<_, _, _, 4>(strip, c, a, b, &mut row, rows, depth);
            add_rows::<_, _, _, 2>(strip, c, a, b, &mut row, rows, depth);
            add_rows::<_, _, _, 1>(strip, c, a, b, &mut row, rows, depth);
        }
    });
}

/// Computes `M` rows of a strip at a time, from `row` on, while that many are left.
///
/// # Safety
/// `a` must hold `rows × depth` values, and `b` must hold `depth` rows.
#[inline(always)]
unsafe fn add_rows<S: Simd, const R: usize, const PARTIAL: bool, const M: usize>(
    strip: Strip<S, R, PARTIAL>,
    c: &mut [f32],
    a: Strided,
    b: &[f32],
    row: &mut usize,
    rows: usize,
    depth: usize,
) {
    while *row + M <= rows {
        let mut sums = [strip.splat(0.0); M];
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = strip.load(c, *row + at);
        }
        for step in 0..depth {
            // SAFETY: `step < depth`.
            let right = unsafe { strip.load_unchecked(b, step) };
            for (at, sum) in sums.iter_mut().enumerate() {
                let index = (*row + at) * a.row_step + step * a.column_step;
                // SAFETY: `*row + at < rows` and `step < depth`.
                *sum = strip.splat(unsafe { *a.values.get_unchecked(index) }).mul_add(right, *sum);
            }
        }
        for (at, sum) in sums.iter().enumerate() {
            strip.store(c, *row + at, *sum);
        }
        *row += M;
    }
}
