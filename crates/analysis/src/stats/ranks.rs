//! Ranks of a matrix's columns, and Spearman's correlations between them.

use rayon::prelude::*;

use super::products::cross_products;
use crate::Matrix;

/// Columns that share a cache line of the row-major input.
const LINE: usize = 16;
const DIGIT_BITS: usize = 11;
const DIGITS: usize = 1 << DIGIT_BITS;

/// One column's ranks. Ties get their average, so that ReLU's zeros are handled rightly.
pub struct Ranked {
    /// Twice each rank's distance from the mean rank: always a whole number.
    pub ranks: Vec<i32>,
    /// How many rows hold the commonest value.
    pub commonest: usize,
    squares: f64,
}

impl Ranked {
    pub fn is_constant(&self) -> bool {
        self.commonest == self.ranks.len()
    }

    /// The ranks scaled to variance one; zeros if they are constant.
    pub fn standardiser(&self) -> impl Fn(i32) -> f32 + use<> {
        let scale =
            super::ratio(self.ranks.len() as f64, self.squares).map_or(0.0, f64::sqrt) as f32;
        move |rank| rank as f32 * scale
    }
}

/// Ranks each column of `matrix` among the given `rows`.
pub fn rank_columns(matrix: Matrix, rows: &[usize]) -> Vec<Ranked> {
    let mut columns: Vec<Vec<i32>> = vec![Vec::new(); matrix.width()];
    columns.par_chunks_mut(LINE).enumerate().for_each(|(line, columns)| {
        columns.iter_mut().for_each(|column| column.reserve_exact(rows.len()));
        let mut tile = [[0.0; LINE]; 256];
        for rows in rows.chunks(tile.len()) {
            for (copy, &row) in tile.iter_mut().zip(rows) {
                let values = &matrix.row(row)[line * LINE..];
                match values.first_chunk() {
                    Some(whole) => *copy = *whole,
                    None => copy[..values.len()].copy_from_slice(values),
                }
            }
            for (at, column) in columns.iter_mut().enumerate() {
                column.extend(
                    tile[..rows.len()].iter().map(|row| row[at % LINE].to_bits().cast_signed()),
                );
            }
        }
    });
    columns.into_par_iter().map_init(<[Vec<u64>; 2]>::default, rank).collect()
}

/// A number that rises with the float that has these `bits`: its sign is flipped, and the rest
/// of a negative one.
pub fn key(bits: i32) -> u32 {
    (bits ^ (bits >> 31 | i32::MIN)).cast_unsigned()
}

/// Replaces the bits of `f32` values by their ranks. Zeros, often most of a column, skip the sort.
fn rank([items, spare]: &mut [Vec<u64>; 2], mut column: Vec<i32>) -> Ranked {
    let rows = column.len();
    items.resize(rows, 0);
    spare.resize(rows, 0);
    let mut sorted = 0;
    for (row, &bits) in column.iter().enumerate() {
        items[sorted] = u64::from(key(bits)) << 32 | row as u64;
        sorted += usize::from(bits << 1 != 0);
    }
    let items = radix_sort(&mut items[..sorted], &mut spare[..sorted]);
    let (negative, positive) = items.split_at(items.partition_point(|item| item >> 63 == 0));

    let (mut commonest, mut squares) = (0, 0.0);
    let mut rank_of = |start: usize, count: usize| {
        let rank = ((2 * start + count) as i64 - rows as i64) as i32;
        commonest = count.max(commonest);
        squares += count as f64 * f64::from(rank).powi(2);
        rank
    };
    column.fill(rank_of(negative.len(), rows - sorted));
    for (mut start, items) in [(0, negative), (rows - positive.len(), positive)] {
        for tied in items.chunk_by(|a, b| a >> 32 == b >> 32) {
            let rank = rank_of(start, tied.len());
            tied.iter().for_each(|&item| column[item as u32 as usize] = rank);
            start += tied.len();
        }
    }
    Ranked { ranks: column, commonest, squares }
}

/// Sorts `items` by their upper 32 bits, and returns whichever buffer ends up holding them.
pub fn radix_sort<'a>(mut items: &'a mut [u64], mut spare: &'a mut [u64]) -> &'a [u64] {
    let digit = |item: u64, place: usize| (item >> (32 + place * DIGIT_BITS)) as usize % DIGITS;
    let mut counts = [[0u32; DIGITS]; 3];
    for &item in &*items {
        for (place, counts) in counts.iter_mut().enumerate() {
            counts[digit(item, place)] += 1;
        }
    }
    for (place, starts) in counts.iter_mut().enumerate() {
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &item in &*items {
            let start = &mut starts[digit(item, place)];
            spare[*start as usize] = item;
            *start += 1;
        }
        std::mem::swap(&mut items, &mut spare);
    }
    items
}

/// The square matrix of correlations between ranked columns. A constant column's are zero.
pub fn correlations(columns: &[&Ranked]) -> Vec<f64> {
    let ranks: Vec<&[i32]> = columns.iter().map(|column| &column.ranks[..]).collect();
    let mut products = cross_products(&ranks[..], &ranks[..]);
    let squares: Vec<f64> = products.iter().step_by(columns.len() + 1).copied().collect();
    for (at, product) in products.iter_mut().enumerate() {
        let lengths = (squares[at / columns.len()] * squares[at % columns.len()]).sqrt();
        *product = (*product / lengths.max(1.0)).clamp(-1.0, 1.0);
    }
    products
}

/// Spearman's correlation of every two columns, exactly and row after row; `None` where either is
/// constant. It takes as much memory again as `matrix`.
pub fn spearman(matrix: Matrix) -> Vec<Option<f64>> {
    let ranked = rank_columns(matrix, &Vec::from_iter(0..matrix.rows()));
    let varies = |column: usize| !ranked[column].is_constant();
    let defined =
        |(at, rho)| (varies(at / ranked.len()) && varies(at % ranked.len())).then_some(rho);
    correlations(&Vec::from_iter(&ranked)).into_iter().enumerate().map(defined).collect()
}
