//! Puts a group of columns on a common scale, going by their values alone.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use glassgraph_data::Features;
use glassgraph_nn::{Init, to_vec};

use super::fitted;

/// Columns are a bag of words if there are so many, and a row has so many on average.
const BAG_WIDTH: usize = 100;
const BAG_WORDS: f64 = 10.0;
/// No measurement counts as further out than so many standard deviations.
const BOUND: f32 = 6.0;

/// A column is a *word* if it is a flag or mostly zero, and otherwise a *measurement*, which is
/// standardised. All words together, and all measurements together, get a length of about 1.
#[derive(Module, Debug)]
pub(super) struct Scaling {
    /// Rows of each column's centre, its scale, and 1 if it is a measurement.
    columns: Param<Tensor<2>>,
    /// 1 for a bag of words: rare words weigh more, and each row's words get the same length.
    is_bag: Param<Tensor<2>>,
}

/// What a group of columns amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Content {
    /// No column varies.
    Nothing,
    /// A bag of words.
    Words,
    /// Anything else.
    Table,
}

#[derive(Clone, Default)]
struct Tally {
    present: f64,
    ones: f64,
    sum: f64,
    squares: f64,
}

impl Scaling {
    pub(super) fn new(width: usize, init: &mut Init) -> Self {
        let mut zeros = |shape| init.parameter(shape, std::iter::repeat(0.0));
        Self { columns: zeros([3, width]), is_bag: zeros([1, 1]) }
    }

    /// From these `rows`. A column that is the same in all of them is left out, and a measurement
    /// is multiplied by its `weight`.
    pub(super) fn fit(features: &Features, rows: &[usize], weight: impl Fn(usize) -> f32) -> Self {
        let (mut tallies, count) = (vec![Tally::default(); features.width()], rows.len() as f64);
        for (column, value) in rows.iter().flat_map(|&row| features.row(row)) {
            let (tally, value) = (&mut tallies[column as usize], f64::from(value));
            tally.present += 1.0;
            tally.ones += f64::from(value == 1.0);
            tally.sum += value;
            tally.squares += value * value;
        }
        let variance = |tally: &Tally| tally.squares / count - (tally.sum / count).powi(2);
        let varies = |tally: &Tally| variance(tally) > 1e-10 * tally.squares / count;
        let is_word = |tally: &Tally| tally.ones == tally.present || 2.0 * tally.present <= count;
        let words = || tallies.iter().filter(|tally| varies(tally) && is_word(tally));
        let per_row = words().map(|tally| tally.present).sum::<f64>() / count;
        let is_bag = words().count() >= BAG_WIDTH && per_row >= BAG_WORDS;
        let column = |(at, tally): (usize, &Tally)| {
            if !varies(tally) {
                return [0.0; 3];
            }
            if !is_word(tally) {
                return [tally.sum / count, f64::from(weight(at)) / variance(tally).sqrt(), 1.0];
            }
            let weight =
                if is_bag { (count / tally.present).ln() } else { per_row.max(1.0).sqrt().recip() };
            [0.0, weight * (tally.present / tally.squares).sqrt(), 0.0]
        };
        let columns: Vec<[f64; 3]> = tallies.iter().enumerate().map(column).collect();
        let values = (0..3).flat_map(|row| columns.iter().map(move |own| own[row] as f32));
        Self {
            columns: fitted(values.collect(), [3, columns.len()]),
            is_bag: fitted(vec![is_bag.into()], [1, 1]),
        }
    }

    pub(super) fn content(&self) -> Content {
        match self.scaler() {
            Scaler { is_bag: true, .. } => Content::Words,
            Scaler { scales, .. } if scales.iter().all(|&scale| scale == 0.0) => Content::Nothing,
            _ => Content::Table,
        }
    }

    pub(super) fn scaler(&self) -> Scaler {
        let (values, width) = (to_vec(self.columns.val()), self.columns.dims()[1]);
        let [centres, scales, kinds] = [0, 1, 2].map(|row| values[row * width..][..width].to_vec());
        let measurements = (0..width as u32).filter(|&at| kinds[at as usize] == 1.0).collect();
        Scaler { centres, scales, measurements, is_bag: to_vec(self.is_bag.val()) == [1.0] }
    }
}

/// A [`Scaling`], ready for rows.
pub(super) struct Scaler {
    centres: Vec<f32>,
    scales: Vec<f32>,
    measurements: Vec<u32>,
    pub(super) is_bag: bool,
}

impl Scaler {
    /// The words of a row.
    pub(super) fn words(
        &self,
        features: &Features,
        row: usize,
    ) -> impl Iterator<Item = (u32, f32)> {
        let words =
            features.row(row).filter(|own| self.measurements.binary_search(&own.0).is_err());
        let scaled = words.map(|(column, value)| (column, value * self.scales[column as usize]));
        scaled.filter(|own| own.1 != 0.0)
    }

    /// Appends a row's scaled entries, by rising column from `first`.
    pub(super) fn extend(
        &self,
        out: &mut Vec<(u32, f32)>,
        features: &Features,
        row: usize,
        (first, weight): (u32, f32),
    ) {
        let start = out.len();
        out.extend(self.words(features, row));
        if self.is_bag {
            let length = out[start..].iter().map(|own| own.1 * own.1).sum::<f32>().sqrt();
            out[start..].iter_mut().for_each(|own| own.1 /= length);
        }
        let share = (self.measurements.len() as f32).sqrt().recip();
        let mut entries = features.row(row).peekable();
        for &column in &self.measurements {
            while entries.next_if(|own| own.0 < column).is_some() {}
            let value = entries.next_if(|own| own.0 == column).map_or(0.0, |own| own.1);
            let standard = (value - self.centres[column as usize]) * self.scales[column as usize];
            out.push((column, standard.clamp(-BOUND, BOUND) * share));
        }
        if !self.measurements.is_empty() {
            out[start..].sort_by_key(|own| own.0);
        }
        out[start..].iter_mut().for_each(|own| *own = (own.0 + first, own.1 * weight));
    }
}
