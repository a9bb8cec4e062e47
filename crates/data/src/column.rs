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
    /// A benchmark's finite feature matrix, used as it is.
    Matrix(Features),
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
}
