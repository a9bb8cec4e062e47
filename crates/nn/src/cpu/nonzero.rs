//! Where a block of a matrix is not zero, as bits. A NaN is not zero.

use std::ops::Range;

/// The most rows and columns of a block.
pub(super) const WORD: usize = 64;

/// A word for each of `rows`, with a bit for each of `columns`.
#[inline(always)]
pub(super) fn by_row(
    values: &[f32],
    width: usize,
    rows: &Range<usize>,
    columns: &Range<usize>,
) -> [u64; WORD] {
    let mut words = [0; WORD];
    for (word, row) in words.iter_mut().zip(rows.clone()) {
        *word = of(&values[row * width..][columns.clone()]);
    }
    words
}

/// A word for each of `columns`, with a bit for each of `rows`.
#[inline(always)]
pub(super) fn by_column(
    values: &[f32],
    width: usize,
    rows: &Range<usize>,
    columns: &Range<usize>,
) -> [u64; WORD] {
    let mut words = by_row(values, width, rows, columns);
    swap_corners::<32>(&mut words);
    swap_corners::<16>(&mut words);
    swap_corners::<8>(&mut words);
    swap_corners::<4>(&mut words);
    swap_corners::<2>(&mut words);
    swap_corners::<1>(&mut words);
    words
}

/// One round of a transposition: in each square of twice `SIDE` bits, swaps the two quarters that
/// are off its diagonal.
#[inline(always)]
fn swap_corners<const SIDE: usize>(words: &mut [u64; WORD]) {
    let low = u64::MAX / ((1 << SIDE) + 1);
    for square in words.chunks_exact_mut(2 * SIDE) {
        let (upper, lower) = square.split_at_mut(SIDE);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let changes = (*upper >> SIDE ^ *lower) & low;
            (*upper, *lower) = (*upper ^ changes << SIDE, *lower ^ changes);
        }
    }
}

/// A bit for each of up to [`WORD`] values.
#[inline(always)]
pub(super) fn of(values: &[f32]) -> u64 {
    if let (&[a, b, c, d], []) = values.as_chunks() {
        return sixteen(&a) | sixteen(&b) << 16 | sixteen(&c) << 32 | sixteen(&d) << 48;
    }
    let Some(last) = values.last_chunk() else { return one_by_one(values) };
    let mut word = sixteen(last) << (values.len() - 16);
    for (at, some) in values[..values.len() - 1].as_chunks().0.iter().enumerate() {
        word |= sixteen(some) << (16 * at);
    }
    word
}

#[inline(always)]
fn one_by_one(values: &[f32]) -> u64 {
    values.iter().enumerate().fold(0, |word, (at, &value)| word | u64::from(value != 0.0) << at)
}

#[inline(always)]
fn sixteen(values: &[f32; 16]) -> u64 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE2.
    unsafe {
        use std::arch::x86_64::*;
        let [a, b, c, d] = std::mem::transmute::<[f32; 16], [__m128; 4]>(*values);
        #[inline(always)]
        unsafe fn test(four: __m128) -> __m128i {
            // SAFETY: as above.
            unsafe { _mm_castps_si128(_mm_cmpneq_ps(four, _mm_setzero_ps())) }
        }
        let (low, high) = (_mm_packs_epi32(test(a), test(b)), _mm_packs_epi32(test(c), test(d)));
        u64::from(_mm_movemask_epi8(_mm_packs_epi16(low, high)) as u16)
    }
    #[cfg(not(target_arch = "x86_64"))]
    one_by_one(values)
}
