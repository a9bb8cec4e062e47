//! Products with a wide weight. Its rows lie so far apart that a strip of them would evict itself
//! from the cache, so its columns are first copied together, a panel at a time.

use std::ops::Range;

use super::product::{Product, TILE_ROWS};
use super::{Matrix, blocks};

/// The columns in a panel.
const WIDTH: usize = 64;

/// Whether [`each_tile`] is quicker than one plain product, which gives the same bits.
pub(crate) fn are_quicker(rows: usize, weight: &Matrix) -> bool {
    rows >= TILE_ROWS / 4 && weight.width.is_multiple_of(4 * WIDTH)
}

/// Shows `take` the rows, the columns and the values of each tile of `a · weight + bias`. The tiles
/// of a panel come by rising row.
pub(crate) fn each_tile(
    a: &[f32],
    weight: &Matrix,
    bias: Option<&[f32]>,
    mut take: impl FnMut(Range<usize>, &Range<usize>, &[f32]),
) {
    let depth = weight.rows;
    let (mut panel, mut tile) = (Vec::with_capacity(depth * WIDTH), vec![0.0; TILE_ROWS * WIDTH]);
    for columns in blocks::tiles(0..weight.width, WIDTH) {
        panel.clear();
        for row in weight.values().chunks_exact(weight.width) {
            panel.extend_from_slice(&row[columns.clone()]);
        }
        for rows in blocks::tiles(0..a.len() / depth, TILE_ROWS) {
            let tile = &mut tile[..rows.len() * columns.len()];
            Product::new(&a[rows.start * depth..rows.end * depth], &panel, columns.len())
                .write(tile, bias.map(|bias| &bias[columns.clone()]));
            take(rows, &columns, tile);
        }
    }
}
