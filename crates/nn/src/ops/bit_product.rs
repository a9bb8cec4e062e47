use std::ops::Range;
use std::sync::Arc;

use burn::tensor::Tensor;

use crate::cpu::simd::for_strips;
use crate::cpu::{self, Kernel, Matrix, blocks};
use crate::matrix;

/// A matrix of zeros and ones, such as a bag of words, at one bit each.
#[derive(Debug)]
pub struct Bits {
    plain: Packed,
    transposed: Packed,
}

/// Word `w × rows + r` holds columns `32w..32w + 32` of row `r`.
#[derive(Debug)]
struct Packed {
    rows: usize,
    words: Vec<u32>,
}

impl Bits {
    /// A matrix that is 1 at these `[row, column]`s.
    pub fn new([rows, width]: [usize; 2], ones: impl Iterator<Item = [usize; 2]>) -> Self {
        let zeros =
            |rows: usize, width: usize| Packed { rows, words: vec![0; rows * width.div_ceil(32)] };
        let (mut plain, mut transposed) = (zeros(rows, width), zeros(width, rows));
        ones.for_each(|[row, column]| {
            plain.words[column / 32 * rows + row] |= 1 << (column % 32);
            transposed.words[row / 32 * width + column] |= 1 << (row % 32);
        });
        Self { plain, transposed }
    }
}

/// `y = bits · weight`.
#[derive(Clone, Debug)]
pub struct BitProduct {
    /// `[rows, inputs]`.
    pub bits: Arc<Bits>,
    /// `[inputs, outputs]`.
    pub weight: Tensor<2>,
}

impl BitProduct {
    /// The result, `[rows, outputs]`.
    pub fn apply(self) -> Tensor<2> {
        assert_eq!(self.bits.transposed.rows, self.weight.dims()[0]);
        if !cpu::is_cpu(&self.weight) {
            return self.composed();
        }
        cpu::run(Fused(self.bits), [Some(self.weight)])
    }

    /// The same result from stock operations.
    pub fn composed(self) -> Tensor<2> {
        let (Packed { rows, words }, inputs) = (&self.bits.plain, self.bits.transposed.rows);
        let bit = |row: usize, column: usize| {
            (words[column / 32 * rows + row] >> (column % 32) & 1) as f32
        };
        let values = (0..rows * inputs).map(|at| bit(at / inputs, at % inputs)).collect();
        matrix(values, [*rows, inputs], &self.weight.device()).matmul(self.weight)
    }
}

#[derive(Debug)]
struct Fused(Arc<Bits>);

impl Kernel<1> for Fused {
    fn forward(&self, inputs: &[Option<Matrix>; 1]) -> Matrix {
        let [Some(weight)] = inputs else { unreachable!() };
        self.0.plain.times(weight)
    }

    fn backward(
        &self,
        _: &[Option<Matrix>; 1],
        _: &Matrix,
        gradient: Matrix,
        _: [bool; 1],
    ) -> [Option<Matrix>; 1] {
        [Some(self.0.transposed.times(&gradient))]
    }
}

impl Packed {
    /// The method of four Russians: all sixteen sums of each four rows of `right` are tabled, so
    /// four multiply-adds become one addition. A word's eight tables fit the nearest cache.
    fn times(&self, right: &Matrix) -> Matrix {
        let work = |rows: Range<usize>, out: &mut [f32]| {
            out.fill(0.0);
            for_strips!(right.width, 4, |strip| {
                let (values, out, mut tables) =
                    (right.values(), &mut *out, [[strip.splat(0.0); 16]; 8]);
                for first in (0..right.rows).step_by(32) {
                    for (at, row) in (first..right.rows).take(32).enumerate() {
                        let (table, bit, addend) =
                            (&mut tables[at / 4], 1 << (at % 4), strip.load(values, row));
                        for without in 0..bit {
                            table[bit | without] = table[without] + addend;
                        }
                    }
                    for (row, &word) in
                        self.words[first / 32 * self.rows..][rows.clone()].iter().enumerate()
                    {
                        let mut sum = strip.load(out, row);
                        for (at, table) in tables.iter().enumerate() {
                            sum = sum + table[(word >> (4 * at) & 15) as usize];
                        }
                        strip.store(out, row, sum);
                    }
                }
            });
        };
        blocks::build(&blocks::even(self.rows), right.width, work, |(), ()| ()).0
    }
}
