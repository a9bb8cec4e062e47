//! Inner products between the columns of tall matrices, in double precision.

use std::ops::Range;

use rayon::prelude::*;

use super::linear::{Factor, product, sum_blocks};

/// Columns and rows of a piece that stays in cache while it is multiplied.
const TILE: usize = 128;
const BLOCK: usize = 512;

/// A tall matrix that can be read a piece at a time.
pub trait Columns: Sync {
    /// Whether [`Columns::load`] gives column after column, rather than row after row.
    const BY_COLUMN: bool;
    /// The numbers of rows and of columns.
    fn shape(&self) -> [usize; 2];
    fn load(&self, rows: Range<usize>, columns: Range<usize>) -> Vec<f64>;
}

impl<T: Copy + Into<f64> + Sync> Columns for [&[T]] {
    const BY_COLUMN: bool = true;

    fn shape(&self) -> [usize; 2] {
        [self.first().map_or(0, |column| column.len()), self.len()]
    }

    fn load(&self, rows: Range<usize>, columns: Range<usize>) -> Vec<f64> {
        let mut piece = Vec::with_capacity(rows.len() * columns.len());
        for column in &self[columns] {
            piece.extend(column[rows.clone()].iter().map(|&value| value.into()));
        }
        piece
    }
}

/// `leftᵀ · right`, row-major. Half of the work is skipped if they are the same matrix.
pub fn cross_products<C: Columns + ?Sized>(left: &C, right: &C) -> Vec<f64> {
    let symmetric = std::ptr::eq(left, right);
    let ([rows, height], [_, width]) = (left.shape(), right.shape());
    let spans =
        |count: usize| (0..count).step_by(TILE).map(move |start| start..count.min(start + TILE));
    let tiles =
        spans(height).flat_map(|down| spans(width).map(move |across| (down.clone(), across)));
    let tiles: Vec<_> =
        tiles.filter(|(down, across)| !symmetric || down.start <= across.start).collect();
    let tile_sums = |(down, across): &(Range<usize>, Range<usize>)| {
        sum_blocks(0..rows, BLOCK, &|rows| {
            let first = left.load(rows.clone(), down.clone());
            let second =
                (!symmetric || down != across).then(|| right.load(rows.clone(), across.clone()));
            let factor = |piece, columns| match C::BY_COLUMN {
                true => Factor::rows(piece, rows.len()).transposed(),
                false => Factor::rows(piece, columns),
            };
            let second = factor(second.as_ref().unwrap_or(&first), across.len());
            product(factor(&first, down.len()).transposed(), second)
        })
    };
    let sums: Vec<Vec<f64>> = tiles.par_iter().map(tile_sums).collect();
    let mut result = vec![0.0; height * width];
    for ((down, across), sums) in tiles.into_iter().zip(sums) {
        for (a, row) in down.zip(sums.chunks(across.len())) {
            for (b, &sum) in across.clone().zip(row) {
                result[a * width + b] = sum;
                if symmetric {
                    result[b * width + a] = sum;
                }
            }
        }
    }
    result
}
