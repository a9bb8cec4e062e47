//! What is learnt about one column.

use std::collections::HashSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::column::{Kind, category_order};
use crate::{Column, Values};

/// No scaled number is further from 0, however far out a new value lies.
const BOUND: f64 = 6.0;
const SECONDS_PER_DAY: f64 = 86_400.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ColumnRule {
    pub(crate) name: String,
    pub(super) rule: Rule,
    /// Whether training had gaps, which are then marked in a last encoded column.
    pub(super) marks_missing: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Rule {
    OneHot(Vec<String>),
    Number(Scale),
    /// Days before the end of the row's own graph; see [`ages_in_graphs`].
    AgeInGraph(Scale),
    /// Days before `latest`, the newest time in training, in seconds since 1970. It is for times
    /// that differ only from graph to graph.
    Age {
        latest: f64,
        days: Scale,
    },
    Unchanged {
        width: usize,
    },
}

impl ColumnRule {
    /// `graphs` are each graph's rows.
    pub(super) fn fit(column: &Column, graphs: &[Range<usize>]) -> Self {
        let present = |values: &[f64]| -> Vec<f64> {
            values.iter().copied().filter(|value| value.is_finite()).collect()
        };
        let rule = match &column.values {
            Values::Categories(categories) => {
                let counted = categories.names.iter().zip(categories.counts());
                let mut names: Vec<String> =
                    counted.filter(|(_, count)| *count > 0).map(|(name, _)| name.clone()).collect();
                names.sort_by(|a, b| category_order(a, b));
                names.dedup();
                Rule::OneHot(names)
            }
            Values::Numbers(numbers) => Rule::Number(Scale::fit(present(numbers))),
            Values::Times(times) if graphs.iter().any(|rows| varies(&times[rows.clone()])) => {
                let mut ages = ages_in_graphs(times, graphs);
                ages.retain(|age| age.is_finite());
                Rule::AgeInGraph(Scale::fit(ages))
            }
            Values::Times(times) => {
                let mut times = present(times);
                let latest = times.iter().copied().reduce(f64::max).unwrap_or(0.0);
                times.iter_mut().for_each(|time| *time = age(latest, *time));
                Rule::Age { latest, days: Scale::fit(times) }
            }
            Values::Matrix(matrix) => Rule::Unchanged { width: matrix.width() },
        };
        Self { name: column.name.clone(), rule, marks_missing: column.values.missing() > 0 }
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.rule {
            Rule::OneHot(_) => Kind::Category,
            Rule::Number(_) => Kind::Number,
            Rule::Age { .. } | Rule::AgeInGraph(_) => Kind::Time,
            Rule::Unchanged { .. } => Kind::Matrix,
        }
    }

    /// Whether training had this category.
    pub(crate) fn knows(&self, category: &str) -> bool {
        matches!(&self.rule, Rule::OneHot(names) if names.iter().any(|name| name == category))
    }

    /// The number of encoded columns, without the one that marks gaps.
    pub(crate) fn value_width(&self) -> usize {
        match &self.rule {
            Rule::OneHot(names) => names.len(),
            Rule::Number(_) | Rule::Age { .. } | Rule::AgeInGraph(_) => 1,
            Rule::Unchanged { width } => *width,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.value_width().saturating_add(self.marks_missing.into())
    }

    pub(super) fn feature_names(&self) -> Vec<String> {
        let name = &self.name;
        let mut names = match &self.rule {
            Rule::OneHot(values) => values.iter().map(|value| format!("{name}={value}")).collect(),
            Rule::Number(_) => vec![name.clone()],
            Rule::Age { .. } | Rule::AgeInGraph(_) => vec![format!("{name} (age)")],
            Rule::Unchanged { width } => (0..*width).map(|at| format!("{name}[{at}]")).collect(),
        };
        names.extend(self.marks_missing.then(|| format!("{name} (missing)")));
        names
    }

    /// Whether fitting could have given this rule.
    pub(super) fn is_sound(&self) -> bool {
        self.width() > 0
            && match &self.rule {
                Rule::OneHot(names) => names.iter().collect::<HashSet<_>>().len() == names.len(),
                Rule::Number(scale) | Rule::AgeInGraph(scale) => scale.is_sound(),
                Rule::Age { latest, days } => latest.is_finite() && days.is_sound(),
                Rule::Unchanged { .. } => !self.marks_missing,
            }
    }
}

pub(super) fn age(latest: f64, time: f64) -> f64 {
    (latest - time) / SECONDS_PER_DAY
}

fn varies(times: &[f64]) -> bool {
    let mut known = times.iter().filter(|time| !time.is_nan());
    known.next().is_some_and(|first| known.any(|time| time != first))
}

/// Days before each graph's latest time, so that next month's data looks like this month's. The
/// latest one in a hundred do not count, since one mistyped year would age all the others.
pub(super) fn ages_in_graphs(times: &[f64], graphs: &[Range<usize>]) -> Vec<f64> {
    let mut ages = Vec::with_capacity(times.len());
    for rows in graphs {
        let times = &times[rows.clone()];
        ages.extend(times.iter().filter(|time| !time.is_nan()).map(|time| -time));
        let latest = -quantile(&mut ages[rows.start..], 0.01).unwrap_or(0.0);
        ages.truncate(rows.start);
        ages.extend(times.iter().map(|&time| age(latest, time)));
    }
    ages
}

/// Maps `x` to `±log2(1 + |x − center| / unit) / spread`, within [`BOUND`].
///
/// The logarithm tames heavy tails. Flags stay 0 and 1, and a column that is mostly 0 stays so.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Scale {
    center: f64,
    unit: f64,
    spread: f64,
}

impl Scale {
    fn fit(mut values: Vec<f64>) -> Self {
        let flags = values.iter().all(|&value| value == 0.0 || value == 1.0);
        // Adding 0 turns −0 into 0.
        let center = if flags { 0.0 } else { quantile(&mut values, 0.5).unwrap_or(0.0) + 0.0 };
        values.retain_mut(|value| {
            *value = (*value - center).abs().min(f64::MAX);
            *value > 0.0
        });
        let unit = quantile(&mut values, 0.5).unwrap_or(1.0);
        // Nine values in ten end up within ±2.
        let far = (quantile(&mut values, 0.9).unwrap_or(1.0) / unit).min(f64::MAX);
        Self { center, unit, spread: ((1.0 + far).log2() / 2.0).max(1.0) }
    }

    pub(super) fn apply(&self, value: f64) -> f32 {
        let distance = value - self.center;
        if distance == 0.0 {
            return 0.0;
        }
        let size = (1.0 + distance.abs() / self.unit).log2() / self.spread;
        size.min(BOUND).copysign(distance) as f32
    }

    /// How many of the values are cut off at [`BOUND`].
    pub(super) fn count_beyond(&self, values: &[f64]) -> usize {
        let reach = self.unit * ((BOUND * self.spread).exp2() - 1.0);
        values.iter().filter(|&value| (value - self.center).abs() > reach).count()
    }

    fn is_sound(&self) -> bool {
        let finite = [self.center, self.unit, self.spread].iter().all(|value| value.is_finite());
        finite && self.unit > 0.0 && self.spread >= 1.0
    }
}

/// The value with `share` of the others below it. Reorders `values`.
pub(super) fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let rank = (values.len().checked_sub(1)? as f64 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}
