use std::sync::Arc;

use burn::tensor::{Device, Int, Tensor};

use crate::kernel::Kernel;
use crate::ops::EPSILON;
use crate::{Activation, Adjacency, Aggregate, Link, Moments, Norm, Normalize, Segments, indices};

/// Goes between rows and their segments.
#[derive(Debug)]
enum Averages {
    OfAll,
    /// The mean of each segment, and each row's segment.
    OfEach(Arc<Adjacency>, Box<Tensor<1, Int>>),
}

impl Averages {
    fn new(segments: &Segments, device: &Device) -> Self {
        if segments.count() == 1 {
            return Self::OfAll;
        }
        let link = |(row, to): (u32, u32)| {
            let weight = (segments.range(to as usize).len() as f32).recip();
            Link { weight, ..Link::new(row, to) }
        };
        let links: Vec<Link> = (0..).zip(segments.owners()).map(link).collect();
        let means = Adjacency::new(segments.rows(), segments.count(), &links);
        Self::OfEach(means.into(), indices(segments.owners(), device).into())
    }

    /// A row per segment.
    fn mean(&self, x: Tensor<2>) -> Tensor<2> {
        match self {
            Self::OfAll => x.mean_dim(0),
            Self::OfEach(means, _) => Aggregate::new(means, x).portable(),
        }
    }

    /// Each row's segment's row of `values`, or one that stands for all.
    fn spread(&self, values: Tensor<2>) -> Tensor<2> {
        match self {
            Self::OfAll => values,
            Self::OfEach(_, owners) => values.select(0, Tensor::clone(owners)),
        }
    }
}

impl Moments {
    /// The same result as [`Moments::of`] gives on a GPU. As on the CPU, sums are taken around each
    /// segment's first row, so that equal rows have no variance at all.
    pub fn portable(x: &Tensor<2>, segments: &Segments) -> Self {
        let x = x.clone().without_autodiff();
        let (averages, count) = (Averages::new(segments, &x.device()), segments.count());
        let first = |at| segments.range(at).next().map(|row| Link::new(row as u32, at as u32));
        let firsts: Vec<Link> = (0..count).filter_map(first).collect();
        let firsts = Arc::new(Adjacency::new(segments.rows(), count, &firsts));
        let firsts = Aggregate::new(&firsts, x.clone()).portable();
        let mean = averages.mean(x.clone() - averages.spread(firsts.clone())) + firsts;
        let variance = averages.mean((x - averages.spread(mean.clone())).square());
        Self { mean, variance, segments: segments.clone() }
    }
}

/// The constants of a [`Norm`]. Its result is worked out again on the way back, and not kept.
#[derive(Debug)]
pub(super) struct PortableNorm {
    averages: Averages,
    mean: Tensor<2>,
    /// One over the standard deviation.
    precision: Tensor<2>,
    measured: bool,
    activation: Activation,
}

/// The scale and the shift, or their gradients.
pub(super) type Affine = [Option<Tensor<2>>; 2];

impl PortableNorm {
    pub(super) fn new(Norm { moments, measured, affine, activation }: Norm) -> (Self, Affine) {
        let [mean, variance] = [moments.mean, moments.variance].map(Tensor::without_autodiff);
        let averages = Averages::new(&moments.segments, &mean.device());
        let precision = (variance + EPSILON).sqrt().recip();
        let affine = affine.map_or([None, None], |affine| affine.map(Some));
        (Self { averages, mean, precision, measured, activation }, affine)
    }

    /// The standardised input, and the result.
    pub(super) fn forward(&self, x: &Tensor<2>, affine: &[Option<Tensor<2>>]) -> [Tensor<2>; 2] {
        let spread = |values: &Tensor<2>| self.averages.spread(values.clone());
        let standard = (x.clone() - spread(&self.mean)) * spread(&self.precision);
        let scaled = match affine {
            [Some(scale), Some(shift)] => standard.clone() * scale.clone() + shift.clone(),
            _ => standard.clone(),
        };
        [standard, self.activation.of(scaled)]
    }

    /// The gradients of the input, and of the scale and the shift if there are any.
    pub(super) fn backward(
        &self,
        [standard, output]: [Tensor<2>; 2],
        scale: &Option<Tensor<2>>,
        gradient: Tensor<2>,
    ) -> (Tensor<2>, Affine) {
        let mut gradient = self.activation.back(gradient, &output);
        let products = gradient.clone() * standard.clone();
        let of_affine =
            [&products, &gradient].map(|of| scale.as_ref().map(|_| of.clone().sum_dim(0)));
        if self.measured {
            let mean = |values| self.averages.spread(self.averages.mean(values));
            gradient = gradient.clone() - mean(gradient) - standard * mean(products);
        }
        let factor = scale.iter().cloned().fold(self.precision.clone(), Tensor::mul);
        (gradient * self.averages.spread(factor), of_affine)
    }
}

impl Normalize {
    /// The same result as [`Normalize::apply`] gives on a GPU.
    pub fn portable(self) -> Tensor<2> {
        let (norm, [scale, shift]) = PortableNorm::new(self.norm);
        super::run(Portable { norm, dropout: self.dropout }, [Some(self.x), scale, shift])
    }
}

#[derive(Debug)]
struct Portable {
    norm: PortableNorm,
    dropout: Activation,
}

impl Kernel<3, Tensor<2>> for Portable {
    fn forward(&self, inputs: &[Option<Tensor<2>>; 3]) -> Tensor<2> {
        let [Some(x), affine @ ..] = inputs else { unreachable!() };
        let [_, normalised] = self.norm.forward(x, affine);
        self.dropout.drop_out(normalised)
    }

    fn backward(
        &self,
        inputs: &[Option<Tensor<2>>; 3],
        _: &Tensor<2>,
        gradient: Tensor<2>,
        _: [bool; 3],
    ) -> [Option<Tensor<2>>; 3] {
        let [Some(x), affine @ ..] = inputs else { unreachable!() };
        let (again, gradient) = (self.norm.forward(x, affine), self.dropout.drop_out(gradient));
        let (of_x, [of_scale, of_shift]) = self.norm.backward(again, &affine[0], gradient);
        [Some(of_x), of_scale, of_shift]
    }
}
