//! Means and variances of groups, and the correlations between a value and a group's indicator.

use std::iter::Sum;
use std::ops::Sub;

use super::ratio;

/// The count, sum and sum of squares of some values. Callers subtract one of the values from all
/// of them first, which keeps the variance accurate and makes that of a constant exactly zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub count: f64,
    pub sum: f64,
    pub squares: f64,
}

impl Moments {
    /// The moments of `values` within each of `count` groups.
    pub fn by_group(values: &[f32], groups: &[u32], count: usize) -> Vec<Self> {
        let mut moments = vec![Self::default(); count];
        for (&value, &group) in values.iter().zip(groups) {
            let (gap, own) =
                (f64::from(value) - f64::from(values[0]), &mut moments[group as usize]);
            own.count += 1.0;
            own.sum += gap;
            own.squares += gap * gap;
        }
        moments
    }

    pub fn mean(self) -> f64 {
        self.sum / self.count
    }

    /// The population variance.
    pub fn variance(self) -> f64 {
        (self.squares / self.count - self.mean().powi(2)).max(0.0)
    }

    /// This group's mean less the other's, if each has two members.
    fn gap(self, other: Self) -> Option<f64> {
        (self.count >= 2.0 && other.count >= 2.0).then(|| self.mean() - other.mean())
    }

    /// The point-biserial correlation with being in this group rather than the other.
    pub fn point_biserial(self, other: Self) -> Option<f64> {
        let both: Self = [self, other].into_iter().sum();
        let balance = (self.count * other.count).sqrt() / both.count;
        Some(ratio(self.gap(other)? * balance, both.variance().sqrt())?.clamp(-1.0, 1.0))
    }

    /// The point-biserial correlation with both groups weighted equally.
    pub fn balanced(self, other: Self) -> Option<f64> {
        let gap = self.gap(other)?;
        ratio(gap, (gap * gap + 2.0 * (self.variance() + other.variance())).sqrt())
    }
}

impl Sum for Moments {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            count: a.count + b.count,
            sum: a.sum + b.sum,
            squares: a.squares + b.squares,
        })
    }
}

impl Sub for Moments {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self {
            count: self.count - part.count,
            sum: self.sum - part.sum,
            squares: self.squares - part.squares,
        }
    }
}

/// Each group's [`Moments::balanced`] correlation against all the others.
pub fn against_the_rest(groups: &[Moments]) -> Vec<Option<f64>> {
    let all: Moments = groups.iter().copied().sum();
    groups.iter().map(|&group| group.balanced(all - group)).collect()
}
