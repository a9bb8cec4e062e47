//! Between plain vectors and tensors.

use std::sync::Arc;

use burn::tensor::{Device, Int, Tensor, TensorData};

use crate::{Adjacency, Aggregate, Link, cpu};

/// A tensor of `values`, given row after row.
pub fn matrix(values: Vec<f32>, shape: [usize; 2], device: &Device) -> Tensor<2> {
    Tensor::from_data(TensorData::new(values, shape), device)
}

/// A tensor of one column.
pub fn column(values: Vec<f32>, device: &Device) -> Tensor<2> {
    let rows = values.len();
    matrix(values, [rows, 1], device)
}

/// Row numbers for [`Tensor::select`].
pub fn indices(rows: impl IntoIterator<Item = u32>, device: &Device) -> Tensor<1, Int> {
    let rows: Vec<i64> = rows.into_iter().map(i64::from).collect();
    let count = rows.len();
    Tensor::from_data(TensorData::new(rows, [count]), device)
}

/// These `rows` of `x`. On a GPU, the gradient of [`Tensor::select`] would take one row at a time.
pub fn pick(x: Tensor<2>, rows: impl IntoIterator<Item = u32>) -> Tensor<2> {
    if cpu::is_cpu(&x) {
        let rows = indices(rows, &x.device());
        return x.select(0, rows);
    }
    let links: Vec<Link> = rows.into_iter().zip(0..).map(|(row, to)| Link::new(row, to)).collect();
    Aggregate::new(&Arc::new(Adjacency::new(x.dims()[0], links.len(), &links)), x).apply()
}

/// A tensor's values, row after row.
pub fn to_vec<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().try_into_vec().expect("float tensors are f32")
}
