//! Matrix products on tiles that are already in cache, so nothing is packed or allocated.
//! Each result is one chain of multiply-adds, so it does not depend on the rows around it.

use std::ops::Range;

use pulp::Simd;

use super::simd::{Strip, Vector, for_strips, prefetch};

/// Rows per tile: a multiple of the six that [`tile`] takes at once, and small enough that a
/// tile of inputs, a tile of outputs and a 64 × 64 weight nearly share a 32 KB cache.
pub(crate) const TILE_ROWS: usize = 48;

/// Memory that the next tile needs. A product is busy in cache for long enough to hide fetching it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ahead {
    next: *const f32,
    lines: usize,
}

impl Ahead {
    /// As much again as `values`, just past them.
    pub(crate) fn of(values: &[f32]) -> Self {
        Self { next: values.as_ptr_range().end, lines: values.len() / 16 }
    }

    #[inline(always)]
    fn fetch_some(&mut self) {
        const AT_ONCE: usize = 6;
        if self.lines >= AT_ONCE {
            (0..AT_ONCE).for_each(|line| prefetch(self.next.wrapping_add(16 * line)));
            (self.next, self.lines) = (self.next.wrapping_add(16 * AT_ONCE), self.lines - AT_ONCE);
        }
    }
}

/// The factors of a product, where `b` and the result are `width` wide.
#[derive(Clone, Copy)]
pub(crate) struct Product<'a> {
    a: &'a [f32],
    b: &'a [f32],
    width: usize,
    ahead: [Ahead; 2],
}

impl<'a> Product<'a> {
    pub(crate) fn new(a: &'a [f32], b: &'a [f32], width: usize) -> Self {
        Self { a, b, width, ahead: Default::default() }
    }

    pub(crate) fn fetching(self, ahead: [Ahead; 2]) -> Self {
        Self { ahead, ..self }
    }

    /// `c = a · b + bias`.
    pub(crate) fn write(self, c: &mut [f32], bias: Option<&[f32]>) {
        self.multiply::<false>(c, bias);
    }

    /// `c += aᵀ · b`.
    pub(crate) fn add_transposed(self, c: &mut [f32]) {
        self.multiply::<true>(c, None);
    }

    fn multiply<const TRANSPOSED: bool>(self, c: &mut [f32], bias: Option<&[f32]>) {
        let (rows, depth) = (c.len() / self.width, self.b.len() / self.width);
        assert_eq!(self.a.len(), rows * depth);
        let mut ahead = self.ahead;
        for_strips!(self.width, 2, |strip| {
            let start = if let Some(bias) = bias { strip.load(bias, 0) } else { strip.splat(0.0) };
            let factors = (self.a, self.b, depth);
            // SAFETY: `a` is `rows × depth` in either layout, and `b` has `depth` rows.
            unsafe {
                let row =
                    tile::<_, _, _, TRANSPOSED, 6>(strip, start, c, factors, 0..rows, &mut ahead);
                let row =
                    tile::<_, _, _, TRANSPOSED, 4>(strip, start, c, factors, row..rows, &mut ahead);
                let row =
                    tile::<_, _, _, TRANSPOSED, 2>(strip, start, c, factors, row..rows, &mut ahead);
                tile::<_, _, _, TRANSPOSED, 1>(strip, start, c, factors, row..rows, &mut ahead);
            }
        });
    }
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
    (a, b, depth): (&[f32], &[f32], usize),
    rows: Range<usize>,
    ahead: &mut [Ahead; 2],
) -> usize {
    let mut row = rows.start;
    while row + M <= rows.end {
        ahead.iter_mut().for_each(Ahead::fetch_some);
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
