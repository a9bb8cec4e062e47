use std::ops::Range;

use burn::tensor::Tensor;

use crate::cpu::blocks::tiles;
use crate::kernel::Kernel;
use crate::{LogPartition, indices};

/// The rows whose terms exist at one time.
const ROWS: usize = 512;

impl LogPartition {
    /// The same result as [`LogPartition::apply`] gives on a GPU.
    pub fn portable(self) -> Tensor<2> {
        super::run(Portable { sharpness: self.temperature.recip() }, [Some(self.units)])
    }
}

#[derive(Debug)]
struct Portable {
    sharpness: f32,
}

impl Portable {
    /// Stacks what `reduce` makes of the terms of each few rows with all others.
    fn each_tile(
        &self,
        units: &Tensor<2>,
        reduce: impl Fn(Range<usize>, Tensor<2>) -> Tensor<2>,
    ) -> Tensor<2> {
        let count = units.dims()[0];
        let numbers = indices(0..count as u32, &units.device()).reshape([count, 1]);
        let tile = |rows: Range<usize>| {
            let own = numbers.clone().slice([rows.clone()]);
            let is_itself = (own - numbers.clone().transpose()).equal_elem(0);
            let similarity = units.clone().slice([rows.clone()]).matmul(units.clone().transpose());
            reduce(rows, ((similarity - 1.0) * self.sharpness).exp().mask_fill(is_itself, 0.0))
        };
        Tensor::cat(tiles(0..count, ROWS).map(tile).collect(), 0)
    }
}

impl Kernel<1, Tensor<2>> for Portable {
    fn forward(&self, inputs: &[Option<Tensor<2>>; 1]) -> Tensor<2> {
        let [Some(units)] = inputs else { unreachable!() };
        self.each_tile(units, |_, terms| terms.sum_dim(1)).log() + self.sharpness
    }

    fn backward(
        &self,
        inputs: &[Option<Tensor<2>>; 1],
        output: &Tensor<2>,
        gradient: Tensor<2>,
        _: [bool; 1],
    ) -> [Option<Tensor<2>>; 1] {
        let [Some(units)] = inputs else { unreachable!() };
        // A pair's term is in both of their sums; `pulls` are the gradients of those sums.
        let pulls = gradient * self.sharpness * (output.clone().neg() + self.sharpness).exp();
        [Some(self.each_tile(units, |rows, terms| {
            let both = pulls.clone().slice([rows]) + pulls.clone().transpose();
            (terms * both).matmul(units.clone())
        }))]
    }
}
