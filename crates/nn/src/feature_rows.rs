use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use glassgraph_data::Features;

use crate::{Activation, Adjacency, Aggregate, Dense, Link, matrix};

/// Features up to this wide are multiplied densely, however sparse they are.
const NARROW: usize = 32;

/// Input features in the form that is quicker to multiply.
#[derive(Clone, Debug)]
pub enum FeatureRows {
    /// `[rows, features]`.
    Dense(Box<Tensor<2>>),
    /// A link from each feature to each row that has it.
    Sparse(Arc<Adjacency>),
}

impl FeatureRows {
    /// These rows of `features`.
    pub fn gather(
        features: &Features,
        rows: impl Iterator<Item = usize> + Clone,
        device: &Device,
    ) -> Self {
        let (count, width) = (rows.clone().count(), features.width());
        let entries = (0..).zip(rows).flat_map(|(target, row)| {
            features
                .row(row)
                .map(move |(source, weight)| Link { weight, ..Link::new(source, target) })
        });
        if width > NARROW && matches!(features, Features::Sparse(_)) {
            return Self::Sparse(Arc::new(Adjacency::new(
                width,
                count,
                &entries.collect::<Vec<_>>(),
            )));
        }
        let mut values = vec![0.0; count * width];
        entries.for_each(|at| values[at.target as usize * width + at.source as usize] = at.weight);
        Self::Dense(matrix(values, [count, width], device).into())
    }

    /// `self · weight + bias`.
    pub fn times(&self, weight: Tensor<2>, bias: Option<Tensor<2>>) -> Tensor<2> {
        match self {
            Self::Dense(x) => {
                let activation = Activation::Identity;
                Dense { x: Tensor::clone(x), norm: None, weight, bias, activation }.apply()
            }
            Self::Sparse(links) => Aggregate { bias, ..Aggregate::new(links, weight) }.apply(),
        }
    }
}
