use std::ops::Range;

use burn::backend::flex::FlexTensor;
use burn::backend::{Flex, TensorMetadata};
use burn::tensor::{Tensor, TensorData};

use crate::kernel::Values;

/// A contiguous two-dimensional CPU tensor. Clones share their values.
#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    tensor: FlexTensor,
    pub(crate) rows: usize,
    pub(crate) width: usize,
}

impl Values<Flex> for Matrix {
    fn wrap(tensor: FlexTensor) -> Self {
        let [rows, width] = tensor.shape().dims();
        Self { tensor: tensor.to_contiguous(), rows, width }
    }

    fn unwrap(self) -> FlexTensor {
        self.tensor
    }
}

impl Matrix {
    pub(crate) fn new(values: Vec<f32>, rows: usize, width: usize) -> Self {
        Self { tensor: FlexTensor::from_data(TensorData::new(values, [rows, width])), rows, width }
    }

    /// The values of a CPU tensor, cut off from autodiff.
    pub(crate) fn from_tensor(tensor: Tensor<2>) -> Self {
        Self::wrap(Values::<Flex>::unwrap(tensor))
    }

    pub(crate) fn into_tensor(self) -> Tensor<2> {
        Tensor::from_primitive::<Flex>(self.tensor)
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
