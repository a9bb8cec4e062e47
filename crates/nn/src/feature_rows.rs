use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use glassgraph_data::Features;

use crate::{Activation, Adjacency, Aggregate, BitProduct, Bits, Dense, Link, matrix};

/// Features up to this wide are multiplied densely, however sparse they are.
const NARROW: usize = 32;
/// The shares of values that are not zero from which [`Bits`], and then a dense product, beat links.
const BITS_DENSITY: f64 = 0.12;
const DENSE_DENSITY: f64 = 0.3;

/// Input features in the form that is quickest to multiply.
#[derive(Clone, Debug)]
pub enum FeatureRows {
    /// `[rows, features]`.
    Dense(Box<Tensor<2>>),
    /// Zeros and ones.
    Binary(Arc<Bits>),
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
        let shape @ [count, width] = [rows.clone().count(), features.width()];
        let entries = || {
            (0..).zip(rows.clone()).flat_map(|(target, row)| {
                features
                    .row(row)
                    .map(move |(source, weight)| Link { weight, ..Link::new(source, target) })
            })
        };
        let place = |entry: Link| [entry.target as usize, entry.source as usize];
        // A GPU has no kernel for bits.
        let is_cpu = device.clone().without_autodiff() == Device::flex();
        if width > NARROW {
            let tally = |(stored, ones), row| {
                let values = match features {
                    Features::Dense { values, .. } => &values[row * width..][..width],
                    Features::Sparse(sparse) => sparse.row(row).1,
                };
                let equal = |to: f32| values.iter().filter(|&&value| value == to).count();
                (stored + values.len() - equal(0.0), ones + equal(1.0))
            };
            let (stored, ones) = rows.clone().fold((0, 0), tally);
            let density = stored as f64 / (count * width) as f64;
            if ones == stored && density >= BITS_DENSITY && is_cpu {
                return Self::Binary(Arc::new(Bits::new(shape, entries().map(place))));
            }
            if density < DENSE_DENSITY {
                let mut links = Vec::with_capacity(stored);
                entries().for_each(|link| links.push(link));
                return Self::Sparse(Arc::new(Adjacency::new(width, count, &links)));
            }
        }
        let mut values = Vec::with_capacity(count * width);
        if let Features::Dense { values: all, .. } = features {
            rows.for_each(|row| values.extend_from_slice(&all[row * width..][..width]));
        } else {
            values.resize(count * width, 0.0);
            entries()
                .for_each(|entry| values[place(entry)[0] * width + place(entry)[1]] = entry.weight);
        }
        Self::Dense(matrix(values, shape, device).into())
    }

    /// Every value, `[rows, width]`.
    pub fn dense(&self, width: usize, device: &Device) -> Tensor<2> {
        match self {
            Self::Dense(x) => Tensor::clone(x),
            packed => packed.times(Tensor::eye(width, device), None),
        }
    }

    /// `self · weight + bias`.
    pub fn times(&self, weight: Tensor<2>, bias: Option<Tensor<2>>) -> Tensor<2> {
        match self {
            Self::Dense(x) => {
                let activation = Activation::Identity;
                Dense { x: Tensor::clone(x), norm: None, weight, bias, activation }.apply()
            }
            Self::Binary(bits) => bias
                .into_iter()
                .fold(BitProduct { bits: bits.clone(), weight }.apply(), Tensor::add),
            Self::Sparse(links) => Aggregate { bias, ..Aggregate::new(links, weight) }.apply(),
        }
    }
}
