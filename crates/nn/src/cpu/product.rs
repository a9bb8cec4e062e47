//! Matrix products on tiles that are already in cache, so nothing is packed or allocated.
//! Each result is one chain of multiply-adds, so it does not depend on the rows around it.
//!
//! After ReLU and dropout, most of a left factor is zero. Skipping those links of the chain changes
//! no result, so each tile takes the way that is quicker for it.

use std::ops::Range;

use pulp::Simd;

use super::blocks::tiles;
use super::nonzero::{self, WORD};
use super::simd::{Strip, Vector, for_strips, prefetch, vectorized};

/// Rows per tile: a multiple of the six that [`tile`] takes at once, that fits a word of bits.
pub(crate) const TILE_ROWS: usize = 60;

/// The rows from which a tile's share of zeros is guessed.
const SAMPLE: usize = 4;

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
        if self.is_sparse(if TRANSPOSED { rows } else { depth }) {
            return self.skip_zeros::<TRANSPOSED>(c, bias);
        }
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

    /// Whether skipping zeros would save time, going by a few rows of `a`, which is so wide.
    fn is_sparse(self, a_width: usize) -> bool {
        let vectors = self.width.div_ceil(vectorized!(|simd| lanes(simd)));
        // Only x86-64 has been measured, and it gains nothing on fewer registers.
        if !cfg!(target_arch = "x86_64") || vectors < 4 || self.a.is_empty() || a_width < 16 {
            return false;
        }
        let (rows, read) = (self.a.len() / a_width, a_width.min(WORD));
        let count = |at| nonzero::of(&self.a[at * rows / SAMPLE * a_width..][..read]).count_ones();
        let share = (0..SAMPLE).map(count).sum::<u32>() as f32 / (SAMPLE * read) as f32;
        // In cycles for each value of `a`: finding it, and a strip's multiply-adds.
        let strips = vectors.div_ceil(8) as f32;
        0.35 * (1.0 + strips) + 5.0 * strips * share < 0.5 * vectors as f32
    }

    /// Takes up to [`WORD`] steps of each chain at a time, so that they read few rows of `b`.
    fn skip_zeros<const TRANSPOSED: bool>(self, c: &mut [f32], bias: Option<&[f32]>) {
        let (rows, depth) = (c.len() / self.width, self.b.len() / self.width);
        let mut ahead = self.ahead;
        for steps in tiles(0..depth, WORD) {
            let b = &self.b[steps.start * self.width..steps.end * self.width];
            for (some, c) in tiles(0..rows, WORD).zip(c.chunks_mut(WORD * self.width)) {
                let (words, a) = vectorized!(|_| if TRANSPOSED {
                    let words = nonzero::by_column(self.a, rows, &steps, &some);
                    (words, &self.a[steps.start * rows + some.start..])
                } else {
                    let words = nonzero::by_row(self.a, depth, &some, &steps);
                    (words, &self.a[some.start * depth + steps.start..])
                });
                let is_first = !TRANSPOSED && steps.start == 0;
                for_strips!(self.width, 8, |strip| {
                    let (a, b, c) = (a, b, &mut *c);
                    let [down, along] = if TRANSPOSED { [1, rows] } else { [depth, 1] };
                    for (row, mut word) in words[..some.len()].iter().copied().enumerate() {
                        ahead.iter_mut().for_each(Ahead::fetch_some);
                        let mut sum = match (is_first, bias) {
                            (true, Some(bias)) => strip.load(bias, 0),
                            (true, None) => strip.splat(0.0),
                            (false, _) => strip.load(c, row),
                        };
                        while word != 0 {
                            let step = word.trailing_zeros() as usize;
                            word &= word - 1;
                            // SAFETY: each bit stands for a value of `a`, and a row of `b`.
                            sum = unsafe {
                                let left = strip.splat(*a.get_unchecked(row * down + step * along));
                                left.mul_add(strip.load_unchecked(b, step), sum)
                            };
                        }
                        strip.store(c, row, sum);
                    }
                });
            }
        }
    }
}

#[inline(always)]
fn lanes<S: Simd>(_: S) -> usize {
    S::F32_LANES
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
