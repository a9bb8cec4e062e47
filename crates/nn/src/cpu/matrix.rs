use std::ops::Range;

use burn::backend::flex::FlexTensor;
use burn::backend::{Flex, TensorMetadata};
use burn::tensor::{Tensor, TensorData};

/// A contiguous two-dimensional CPU tensor. Clones share their values.
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    tensor: FlexTensor,
    pub(crate) rows: usize,
    pub(crate) width: usize,
}

impl Matrix {
    pub(crate) fn new(values: Vec<f32>, rows: usize, width: usize) -> Self {
        Self { tensor: FlexTensor::from_data(TensorData::new(values, [rows, width])), rows, width }
    }

    pub(crate) fn from_flex(tensor: FlexTensor) -> Self {
        let [rows, width] = tensor.shape().dims();
        Self { tensor: tensor.to_contiguous(), rows, width }
    }

    /// The values of a CPU tensor, cut off from autodiff.
    pub(crate) fn from_tensor(tensor: Tensor<2>) -> Self {
        let primitive = tensor.without_autodiff().try_into_primitive::<Flex>();
        Self::from_flex(primitive.expect("kernels are given CPU tensors"))
    }

    pub(crate) fn into_flex(self) -> FlexTensor {
        self.tensor
    }

    pub(crate) fn values(&self) -> &[f32] {
        self.tensor.storage()
    }

    /// Copies the values first if they are shared.
    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        self.tensor.storage_mut()
    }

    pub(crate) fn slice(&self, rows: &Range<usize>) -> &[f32] {
        &self.values()[rows.start * self.width..rows.end * self.width]
    }

    pub(crate) fn row(&self, row: usize) -> &[f32] {
        self.slice(&(row..row + 1))
    }

    pub(crate) fn transposed(&self) -> Vec<f32> {
        let mut transposed = vec![0.0; self.rows * self.width];
        for (row, values) in self.values().chunks_exact(self.width).enumerate() {
            for (column, &value) in values.iter().enumerate() {
                transposed[column * self.rows + row] = value;
            }
        }
        transposed
    }
}
