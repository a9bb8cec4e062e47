//! Vector arithmetic for the processor that is found at run time.

use std::ops::{Add, Mul, Sub};

use pulp::Simd;

/// Compiles `$body` for each instruction set, and runs the best. What it calls must be inlined.
macro_rules! vectorized {
    (|$simd:pat_param| $body:expr) => {
        match pulp::Arch::new() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(simd) => $crate::cpu::simd::vectorized!(@on simd, $simd, $body),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3(simd) => $crate::cpu::simd::vectorized!(@on simd, $simd, $body),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon(simd) => $crate::cpu::simd::vectorized!(@on simd, $simd, $body),
            _ => $crate::cpu::simd::vectorized!(@on pulp::Scalar, $simd, $body),
        }
    };
    (@on $found:expr, $simd:pat_param, $body:expr) => {{
        // A closure that could be called again is entered through a shim, which may not be inlined.
        let once = String::new();
        pulp::Simd::vectorize(
            $found,
            #[inline(always)]
            || {
                drop(once);
                let $simd = $found;
                $body
            },
        )
    }};
}

/// Runs `$body` on each [`Strip`] of a matrix that is `$width` wide. A strip takes up to
/// `$registers` of every 16 vector registers.
macro_rules! for_strips {
    ($width:expr, 2, $($rest:tt)*) => { $crate::cpu::simd::for_strips!(@of $width, 2, [4 3 2 1], $($rest)*) };
    ($width:expr, 4, $($rest:tt)*) => { $crate::cpu::simd::for_strips!(@of $width, 4, [8 4 3 2 1], $($rest)*) };
    ($width:expr, 8, $($rest:tt)*) => { $crate::cpu::simd::for_strips!(@of $width, 8, [8 7 6 5 4 3 2 1], $($rest)*) };
    (@of $width:expr, $registers:literal, [$($size:literal)*], |$strip:ident| $body:expr) => {
        $crate::cpu::simd::vectorized!(|simd| {
            let (width, mut column) = ($width, 0);
            $crate::cpu::simd::for_strips!(@each simd, width, column, $registers, $strip, $body, $($size)*);
            if column < width {
                let $strip = $crate::cpu::simd::Strip::<_, 1, true>::new(simd, width, column);
                $body;
            }
        })
    };
    (@each $simd:ident, $width:ident, $column:ident, $registers:literal, $strip:ident, $body:expr, $($size:literal)*) => {$(
        while let Some($strip) =
            $crate::cpu::simd::Strip::<_, $size, false>::take($simd, $width, &mut $column, $registers)
        {
            $body;
        }
    )*};
}

pub(crate) use {for_strips, vectorized};

/// How far ahead to fetch rows that are read in order. The processor misses the pattern when only
/// a strip of each is read.
pub(crate) const STREAMED_ROWS: usize = 24;

/// Adjacent columns of a row-major matrix that fill `R` registers or, if `PARTIAL`, part of one.
///
/// Masked loads and stores are slow, so only a matrix that is narrower than a register has a partial
/// strip. At any other ragged width, the last two registers share some columns. Both compute the
/// same values there, so that no loop need know.
#[derive(Clone, Copy)]
pub(crate) struct Strip<S, const R: usize, const PARTIAL: bool> {
    simd: S,
    width: usize,
    column: usize,
    /// The columns that are in both of the last two registers.
    shared: usize,
}

impl<S: Simd, const R: usize, const PARTIAL: bool> Strip<S, R, PARTIAL> {
    #[inline(always)]
    pub(crate) fn new(simd: S, width: usize, column: usize) -> Self {
        Self { simd, width, column, shared: 0 }
    }

    /// The strip that starts at `column`, which is moved past it, if it fits.
    #[inline(always)]
    pub(crate) fn take(
        simd: S,
        width: usize,
        column: &mut usize,
        registers: usize,
    ) -> Option<Self> {
        let shared = if R > 1 { (width - *column).wrapping_neg() % S::F32_LANES } else { 0 };
        let (start, end) = (*column, *column + R * S::F32_LANES - shared);
        if 16 * R > registers * S::REGISTER_COUNT || end > width {
            return None;
        }
        *column = end;
        Some(Self { simd, width, column: start, shared })
    }

    #[inline(always)]
    fn span(self, row: usize) -> std::ops::Range<usize> {
        let start = row * self.width + self.column;
        start..start + if PARTIAL { self.width - self.column } else { self.offset(R) }
    }

    /// Where a register starts within the strip.
    #[inline(always)]
    fn offset(self, register: usize) -> usize {
        register * S::F32_LANES - if register + 1 >= R { self.shared } else { 0 }
    }

    #[inline(always)]
    pub(crate) fn splat(self, value: f32) -> Vector<S, R> {
        Vector { simd: self.simd, parts: [self.simd.splat_f32s(value); R] }
    }

    #[inline(always)]
    fn read(self, values: &[f32]) -> Vector<S, R> {
        let mut vector = self.splat(0.0);
        for (at, part) in vector.parts.iter_mut().enumerate() {
            *part = if PARTIAL {
                self.simd.partial_load_f32s(values)
            } else {
                // SAFETY: callers pass a whole span, and any bits make a vector.
                unsafe { values.as_ptr().add(self.offset(at)).cast::<S::f32s>().read_unaligned() }
            };
        }
        vector
    }

    /// This strip of one row. The unused lanes of a partial strip are zero.
    #[inline(always)]
    pub(crate) fn load(self, values: &[f32], row: usize) -> Vector<S, R> {
        self.read(&values[self.span(row)])
    }

    /// Like [`Strip::load`], but quicker, and the unused lanes are arbitrary.
    ///
    /// # Safety
    /// `values` must hold the whole row.
    #[inline(always)]
    pub(crate) unsafe fn load_unchecked(self, values: &[f32], row: usize) -> Vector<S, R> {
        let span = self.span(row);
        if PARTIAL && let Some(whole) = values.get(span.start..span.start + S::F32_LANES) {
            return Strip::<S, R, false>::new(self.simd, self.width, self.column).read(whole);
        }
        // SAFETY: a strip lies within its row.
        self.read(unsafe { values.get_unchecked(span) })
    }

    /// Starts to fetch this strip of a row, which need not exist.
    #[inline(always)]
    pub(crate) fn prefetch(self, values: &[f32], row: usize) {
        for line in 0..(R * S::F32_LANES).div_ceil(16) {
            prefetch(values.as_ptr().wrapping_add(self.span(row).start + 16 * line));
        }
    }

    #[inline(always)]
    pub(crate) fn store(self, values: &mut [f32], row: usize, vector: Vector<S, R>) {
        let values = &mut values[self.span(row)];
        if PARTIAL {
            self.simd.partial_store_f32s(values, vector.parts[0]);
        } else {
            for (at, part) in vector.parts.into_iter().enumerate() {
                // SAFETY: each register lies within the span.
                unsafe {
                    values
                        .as_mut_ptr()
                        .add(self.offset(at))
                        .cast::<S::f32s>()
                        .write_unaligned(part);
                }
            }
        }
    }

    #[inline(always)]
    pub(crate) fn add_to(self, values: &mut [f32], row: usize, vector: Vector<S, R>) {
        self.store(values, row, self.load(values, row) + vector);
    }

    /// The sum of the products, in which each column counts once.
    #[inline(always)]
    pub(crate) fn dot(self, left: Vector<S, R>, right: Vector<S, R>) -> f32 {
        let mut sum = self.simd.splat_f32s(0.0);
        for at in 0..R {
            let mut left = left.parts[at];
            if at + 2 == R && self.shared > 0 {
                let own = self.simd.partial_load_f32s(&[1.0; 16][..S::F32_LANES - self.shared]);
                left = self.simd.mul_f32s(left, own);
            }
            sum = self.simd.mul_add_e_f32s(left, right.parts[at], sum);
        }
        self.simd.reduce_sum_f32s(sum)
    }
}

/// One row of a [`Strip`], held in registers. In a table, none straddles a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Vector<S: Simd, const R: usize> {
    simd: S,
    parts: [S::f32s; R],
}

/// A closure here might not be inlined, and would then lose the instruction set.
macro_rules! each_part {
    ($vector:ident, |$simd:ident, $at:ident| $part:expr) => {{
        let ($simd, mut parts) = ($vector.simd, $vector.parts);
        for ($at, part) in parts.iter_mut().enumerate() {
            *part = $part;
        }
        Self { simd: $simd, parts }
    }};
}

impl<S: Simd, const R: usize> Vector<S, R> {
    /// `self × factor + addend`.
    #[inline(always)]
    pub(crate) fn mul_add(self, factor: Self, addend: Self) -> Self {
        each_part!(self, |simd, at| {
            simd.mul_add_e_f32s(self.parts[at], factor.parts[at], addend.parts[at])
        })
    }

    /// Zero wherever `test` is not positive.
    #[inline(always)]
    pub(crate) fn where_positive(self, test: Self) -> Self {
        each_part!(self, |simd, at| {
            let zero = simd.splat_f32s(0.0);
            simd.select_f32s(simd.greater_than_f32s(test.parts[at], zero), self.parts[at], zero)
        })
    }

    #[inline(always)]
    pub(crate) fn relu(self) -> Self {
        each_part!(self, |simd, at| simd.max_f32s(simd.splat_f32s(0.0), self.parts[at]))
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd, const R: usize> $name for Vector<S, R> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each_part!(self, |simd, at| simd.$instruction(self.parts[at], other.parts[at]))
            }
        }
    };
}

operator!(Add, add, add_f32s);
operator!(Sub, sub, sub_f32s);
operator!(Mul, mul, mul_f32s);

/// Starts to fetch the cache line, of 16 values, at any address.
#[inline(always)]
pub(crate) fn prefetch(_address: *const f32) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// Adds every row of `values` to `sums`.
pub(crate) fn add_rows(sums: &mut [f32], values: &[f32]) {
    for_strips!(sums.len(), 8, |strip| {
        let mut sum = strip.load(sums, 0);
        for row in 0..values.len() / sums.len() {
            sum = sum + strip.load(values, row);
        }
        strip.store(sums, 0, sum);
    });
}

/// Replaces each `x` by `exp((x − shift) · scale)`.
#[inline(always)]
pub(crate) fn exponentiate(values: &mut [f32], shift: f32, scale: f32) {
    for value in values {
        *value = exp((*value - shift) * scale);
    }
}

/// `eˣ` for `|x| < 87`, to about one part in 10⁷, in a form that vectorises: `2ⁿ · eʳ`, with `eʳ`
/// from its Taylor series.
#[inline(always)]
fn exp(x: f32) -> f32 {
    /// Adding this rounds to a whole number, which lands in the low bits.
    const ROUND: f32 = 12_582_912.0;
    /// `ln 2` in two parts, the first short enough to multiply exactly.
    const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
    let shifted = x * std::f32::consts::LOG2_E + ROUND;
    let whole = shifted - ROUND;
    let rest = x - whole * LN_2[0] - whole * LN_2[1];
    let mut series = 1.0 / 5040.0;
    for factorial in [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0] {
        series = series * rest + 1.0 / factorial;
    }
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Replaces each `x` by `ln(x + shift)`, for a positive sum, in a form that vectorises:
/// `ln(2ⁿ · m)`, with `ln m` from the series of `artanh`. What is not finite stays so.
#[inline(always)]
pub(crate) fn logarithms(values: &mut [f32], shift: f32) {
    const LEAST: u32 = std::f32::consts::FRAC_1_SQRT_2.to_bits();
    for value in values {
        let above = (*value + shift).to_bits().wrapping_sub(LEAST);
        let (whole, rest) =
            (above.cast_signed() >> 23, f32::from_bits((above & 0x7f_ffff) + LEAST));
        let ratio = (rest - 1.0) / (rest + 1.0);
        let mut series = 2.0 / 9.0;
        for odd in [7.0, 5.0, 3.0, 1.0] {
            series = series * (ratio * ratio) + 2.0 / odd;
        }
        *value = whole as f32 * std::f32::consts::LN_2 + series * ratio + *value * 0.0;
    }
}
