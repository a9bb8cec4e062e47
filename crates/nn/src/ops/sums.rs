//! The inner loops of [`Aggregate`](crate::Aggregate).

use std::borrow::Cow;
use std::ops::Range;

use crate::Adjacency;
use crate::adjacency::Grouped;
use crate::cpu::Matrix;
use crate::cpu::simd::{STREAMED_ROWS, for_strips};

/// How many links ahead a row is asked for, since far rows lie at random in memory.
const LOOK_AHEAD: usize = 12;

/// Sums, for a block of rows, of the `values` at the far ends of their links: inputs on the way
/// forward, gradients on the way back. Links are numbered from the block's first.
pub(super) struct Sums<'a> {
    links: &'a Grouped,
    rows: Range<usize>,
    span: Range<usize>,
    /// Each link's weight times its gate.
    factors: Cow<'a, [f32]>,
    self_term: bool,
    values: &'a [f32],
    width: usize,
}

impl<'a> Sums<'a> {
    pub(super) fn new(
        adjacency: &Adjacency,
        links: &'a Grouped,
        rows: &Range<usize>,
        values: &'a Matrix,
        gates: Option<&Matrix>,
    ) -> Self {
        assert!(links.far_rows() <= values.rows);
        let span = links.span(rows);
        let weights = &links.weights[span.clone()];
        let factors = gates.map(Matrix::values).map_or(Cow::Borrowed(weights), |gates| {
            let gated = |(weight, &edge)| weight * gates[edge as usize];
            weights.iter().zip(&links.edges[span.clone()]).map(gated).collect()
        });
        let (self_term, width) = (adjacency.has_self_term(), values.width);
        Self { links, rows: rows.clone(), span, factors, self_term, values: values.values(), width }
    }

    /// Each row, with its links.
    #[inline(always)]
    fn each_row(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let (links, first) = (self.links, self.span.start);
        self.rows.clone().map(move |row| {
            let range = links.range(row);
            (row, range.start - first..range.end - first)
        })
    }

    /// Each sum starts from the `bias`, as a product's does. So a row of features gives the same
    /// bits whether it is stored sparse or dense.
    pub(super) fn plain(&self, bias: Option<&[f32]>, out: &mut [f32]) {
        for_strips!(self.width, 8, |strip| {
            let start = if let Some(bias) = bias { strip.load(bias, 0) } else { strip.splat(0.0) };
            let (values, far, factors) =
                (self.values, &self.links.far()[self.span.clone()], &*self.factors);
            for (row, links) in self.each_row() {
                let mut sum = if self.self_term { strip.load(values, row) + start } else { start };
                for (link, (&other, &factor)) in
                    (links.start..).zip(far[links.clone()].iter().zip(&factors[links]))
                {
                    strip.prefetch(
                        values,
                        far.get(link + LOOK_AHEAD).map_or(0, |&far| far as usize),
                    );
                    // SAFETY: `new` checked that `values` has every far row.
                    let message = unsafe { strip.load_unchecked(values, other as usize) };
                    sum = message.mul_add(strip.splat(factor), sum);
                }
                strip.store(out, row - self.rows.start, sum);
            }
        });
    }

    pub(super) fn with_terms(&self, terms: &[f32], out: &mut [f32]) {
        for_strips!(self.width, 8, |strip| {
            let (values, far, factors) =
                (self.values, &self.links.far()[self.span.clone()], &*self.factors);
            let kinds = &self.links.kinds[self.span.clone()];
            for (row, links) in self.each_row() {
                strip.prefetch(values, row + STREAMED_ROWS);
                strip.prefetch(out, row + STREAMED_ROWS - self.rows.start);
                let mut sum =
                    if self.self_term { strip.load(values, row) } else { strip.splat(0.0) };
                for link in links {
                    let inner = strip.load(values, far[link] as usize)
                        + strip.load(terms, kinds[link] as usize);
                    sum = inner.relu().mul_add(strip.splat(factors[link]), sum);
                }
                strip.store(out, row - self.rows.start, sum);
            }
        });
    }

    /// The gradient of each link's factor, when its message is `x[row]`.
    pub(super) fn dots(&self, x: &[f32], of_links: &mut [f32]) {
        for_strips!(self.width, 8, |strip| {
            let (values, far) = (self.values, &self.links.far()[self.span.clone()]);
            for (row, links) in self.each_row() {
                strip.prefetch(x, row + STREAMED_ROWS);
                let message = strip.load(x, row);
                for (&far, of_link) in far[links.clone()].iter().zip(&mut of_links[links]) {
                    *of_link += strip.dot(message, strip.load(values, far as usize));
                }
            }
        });
    }

    /// The gradients of `x`, of each link's factor (if there is room) and of the block's terms.
    pub(super) fn through_terms(
        &self,
        x: &[f32],
        terms: &[f32],
        slots: &[u32],
        [of_x, of_links, of_slots]: [&mut [f32]; 3],
    ) {
        for_strips!(self.width, 4, |strip| {
            let (values, far, factors) =
                (self.values, &self.links.far()[self.span.clone()], &*self.factors);
            let (kinds, slots) = (&self.links.kinds[self.span.clone()], &slots[self.span.clone()]);
            let (of_links, of_slots) = (&mut *of_links, &mut *of_slots);
            for (row, links) in self.each_row() {
                strip.prefetch(x, row + STREAMED_ROWS);
                strip.prefetch(values, row + STREAMED_ROWS);
                strip.prefetch(of_x, row + STREAMED_ROWS - self.rows.start);
                let mut sum =
                    if self.self_term { strip.load(values, row) } else { strip.splat(0.0) };
                for link in links {
                    let inner = strip.load(x, row) + strip.load(terms, kinds[link] as usize);
                    let passed = strip.load(values, far[link] as usize).where_positive(inner);
                    if let Some(of_link) = of_links.get_mut(link) {
                        *of_link += strip.dot(passed, inner);
                    }
                    let of_inner = passed * strip.splat(factors[link]);
                    strip.add_to(of_slots, slots[link] as usize, of_inner);
                    sum = sum + of_inner;
                }
                strip.store(of_x, row - self.rows.start, sum);
            }
        });
    }
}
