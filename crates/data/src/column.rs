use std::cmp::Ordering;

use crate::Features;

/// A named feature of every node, or of every edge, as it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// The header in the user's table, or what the format calls it.
    pub name: String,
    /// A value per node or edge.
    pub values: Values,
}

/// A column's values. The variant decides how an [`Encoding`](crate::Encoding) treats them.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Categories, to be one-hot encoded.
    Categories(Categories),
    /// Finite numbers in any unit, to be scaled; NaN is missing.
    Numbers(Vec<f64>),
    /// Seconds since 1970, to become ages; NaN is missing.
    Times(Vec<f64>),
    /// A benchmark's finite feature matrix, used as it is.
    Matrix(Features),
}

impl Values {
    /// The number of nodes or edges.
    pub fn rows(&self) -> usize {
        match self {
            Self::Categories(categories) => categories.codes.len(),
            Self::Numbers(values) | Self::Times(values) => values.len(),
            Self::Matrix(matrix) => matrix.rows(),
        }
    }

    /// How many of them have no value.
    pub fn missing(&self) -> usize {
        match self {
            Self::Categories(categories) => {
                categories.codes.iter().filter(|&&code| code == Categories::MISSING).count()
            }
            Self::Numbers(values) | Self::Times(values) => {
                values.iter().filter(|value| value.is_nan()).count()
            }
            Self::Matrix(_) => 0,
        }
    }

    /// What each value is, such as `a number`.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Categories(categories) => Kind::Category.describe(categories.names.len()),
            Self::Numbers(_) => Kind::Number.describe(1),
            Self::Times(_) => Kind::Time.describe(1),
            Self::Matrix(matrix) => Kind::Matrix.describe(matrix.width()),
        }
    }
}

/// The variants of [`Values`], without their contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Category,
    Number,
    Time,
    Matrix,
}

impl Kind {
    pub(crate) fn describe(self, width: usize) -> String {
        match self {
            Self::Category => format!("one of {width} categories"),
            Self::Number => "a number".to_owned(),
            Self::Time => "a time".to_owned(),
            Self::Matrix => format!("a matrix of width {width}"),
        }
    }
}

/// A category per item.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Categories {
    /// The distinct categories.
    pub names: Vec<String>,
    /// Each item's position in `names`, or [`Categories::MISSING`].
    pub codes: Vec<u32>,
}

impl Categories {
    /// The code of an item that has no category.
    pub const MISSING: u32 = u32::MAX;

    /// Categories in the order of `values`' type, so that `2` comes before `10`.
    pub fn sorted<T: Ord + ToString>(values: &[T]) -> Self {
        let distinct: std::collections::BTreeSet<&T> = values.iter().collect();
        let distinct: Vec<&T> = distinct.into_iter().collect();
        let code = |value| distinct.partition_point(|&other| other < value) as u32;
        let codes = values.iter().map(code).collect();
        Self { names: distinct.iter().map(|value| value.to_string()).collect(), codes }
    }

    /// One item's position in `names`, unless it is missing.
    pub fn get(&self, item: usize) -> Option<usize> {
        Some(self.codes[item]).filter(|&code| code != Self::MISSING).map(|code| code as usize)
    }

    /// How many items each category has.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        for &code in &self.codes {
            if let Some(count) = counts.get_mut(code as usize) {
                *count += 1;
            }
        }
        counts
    }
}

/// Integers by value, then other text by its bytes.
pub(crate) fn category_order(a: &str, b: &str) -> Ordering {
    let rank = |text: &str| text.parse::<i64>().map_or((true, 0), |number| (false, number));
    rank(a).cmp(&rank(b)).then_with(|| a.cmp(b))
}

/// A header without its case, spaces, underscores and hyphens: `nodeid` for `Node ID`.
pub(crate) fn name_key(name: &str) -> String {
    let kept = name.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-');
    kept.flat_map(char::to_lowercase).collect()
}

/// The first few names for a message, such as `` `a`, `b` and 30 more ``.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let first: Vec<String> = names.by_ref().take(10).map(|name| format!("`{name:.60}`")).collect();
    match names.count() {
        _ if first.is_empty() => "none".to_owned(),
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}
