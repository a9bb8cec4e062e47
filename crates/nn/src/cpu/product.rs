//! Matrix products on tiles that are already in cache, so nothing is packed or allocated.
//! Each result is one chain of multiply-adds, so it does not depend on the rows around it.

use std::ops::Range;

use pulp::Simd;

use super::simd::{Strip, Vector, for_strips};

/// Rows per tile: a multiple of the six that [`tile`] takes at once, and small enough that a
/// tile of inputs, a tile of outputs and a 64 × 64 weight nearly share a 32 KB cache.
pub(crate) const TILE_ROWS: usize = 48;

/// `c = a · b + bias`, where `b` and `c` are `width` wide.
pub(crate) fn product(c: &mut [f32], a: &[f32], b: &[f32], bias: Option<&[f32]>, width: usize) {
    multiply::<false>(c, a, b, bias, width);
}

/// `c += aᵀ · b`, where `b` and `c` are `width` wide.
pub(crate) fn add_transposed_product(c: &mut [f32], a: &[f32], b: &[f32], width: usize) {
    multiply::<true>(c, a, b, None, width);
}

fn multiply<const TRANSPOSED: bool>(
    c: &mut [f32],
    a: &[f32],
    b: &[f32],
    bias: Option<&[f32]>,
    width: usize,
) {
    let (rows, depth) = (c.len() / width, b.len() / width);
    assert_eq!(a.len(), rows * depth);
    for_strips!(width, 2, |strip| {
        let start = if let Some(bias) = bias { strip.load(bias, 0) } else { strip.splat(0.0) };
        // SAFETY: `a` is `rows × depth` in either layout, and `b` has `depth` rows.
        unsafe {
            let row = tile::<_, _, _, TRANSPOSED, 6>(strip, start, c, a, b, 0..rows, depth);
            let row = tile::<_, _, _, TRANSPOSED, 4>(strip, start, c, a, b, row..rows, depth);
            let row = tile::<_, _, _, TRANSPOSED, 2>(strip, start, c, a, b, row..rows, depth);
            tile::<_, _, _, TRANSPOSED, 1>(strip, start, c, a, b, row..rows, depth);
        }
    });
}

/// Computes `M` of `rows` at a time, and returns the first row that is left.
///
/// # Safety
/// `a` must hold `rows.end × depth` values, and `b` must hold `depth` rows.
#[inline(always)]
unsafe fn tile<
    S: Simd,
    const R: usize,
    const PARTIAL: bool,
    const TRANSPOSED: bool,
    const M: usize,
>(
    strip: Strip<S, R, PARTIAL>,
    start: Vector<S, R>,
    c: &mut [f32],
    a: &[f32],
    b: &[f32],
    rows: Range<usize>,
    depth: usize,
) -> usize {
    let mut row = rows.start;
    while row + M <= rows.end {
        let mut sums = [start; M];
        for (at, sum) in sums.iter_mut().enumerate().filter(|_| TRANSPOSED) {
            *sum = strip.load(c, row + at);
        }
        for step in 0..depth {
            // SAFETY: `step < depth`.
            let right = unsafe { strip.load_unchecked(b, step) };
            for (at, sum) in sums.iter_mut().enumerate() {
                let index =
                    if TRANSPOSED { step * rows.end + row + at } else { (row + at) * depth + step };
                // SAFETY: `row + at < rows.end` and `step < depth`.
                *sum = strip.splat(unsafe { *a.get_unchecked(index) }).mul_add(right, *sum);
            }
        }
        for (at, sum) in sums.iter().enumerate() {
            strip.store(c, row + at, *sum);
        }
        row += M;
    }
    row
}
