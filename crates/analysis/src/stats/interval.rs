//! Means over seeds, with their uncertainty.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{mean, ratio};

/// A mean over seeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its t interval, given two seeds or more.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// The mean of `values`, whose interval misses with chance `alpha`.
    pub fn new(values: impl IntoIterator<Item = f64>, alpha: f64) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let mean = mean(values.iter().copied())?;
        let interval = standard_error(&values).and_then(|error| {
            let student = StudentsT::new(0.0, 1.0, values.len() as f64 - 1.0).ok()?;
            let reach = student.inverse_cdf(1.0 - alpha / 2.0) * error;
            Some([mean - reach, mean + reach])
        });
        Some(Self { mean, interval })
    }

    /// Whether the whole interval is above `floor`.
    pub(crate) fn above(&self, floor: f64) -> bool {
        self.interval.is_some_and(|[low, _]| low > floor)
    }

    /// Whether the whole interval is below `ceiling`.
    pub(crate) fn below(&self, ceiling: f64) -> bool {
        self.interval.is_some_and(|[_, high]| high < ceiling)
    }
}

/// The sample standard deviation, given two values or more.
pub fn deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values.iter().copied())?;
    let squares = values.iter().map(|value| (value - mean).powi(2)).sum();
    ratio(squares, values.len() as f64 - 1.0).map(f64::sqrt)
}

/// The standard error of the mean, given two values or more.
pub fn standard_error(values: &[f64]) -> Option<f64> {
    Some(deviation(values)? / (values.len() as f64).sqrt())
}
