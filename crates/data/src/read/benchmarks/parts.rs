//! Columns and labels, built the same way for every layout.

use std::collections::BTreeSet;

use super::grid::Grid;
use crate::arrays::whole;
use crate::{Categories, Column, Features, Labels, Part, Values};

/// All layouts name their feature matrices alike, so a model trained on one applies to another.
pub(crate) const NODE_ATTRIBUTES: &str = "node_attributes";
pub(crate) const EDGE_ATTRIBUTES: &str = "edge_attributes";

/// The parts of a split, in the order in which the layouts give or number them.
pub(crate) const PARTS: [Part; 4] = [Part::Train, Part::Validation, Part::Test, Part::Unused];

pub(crate) fn matrix_column(name: &str, features: Features) -> Column {
    Column { name: name.into(), values: Values::Matrix(features) }
}

pub(super) fn category_column(name: String, codes: &[i64]) -> Column {
    Column { name, values: Values::Categories(categories(codes.iter().copied().map(Some))) }
}

/// Categories named by their numbers, in numeric order.
pub(crate) fn categories(values: impl Iterator<Item = Option<i64>> + Clone) -> Categories {
    let mut distinct = BTreeSet::new();
    distinct.extend(values.clone().flatten());
    let distinct = Vec::from_iter(distinct);
    let code = |value| distinct.partition_point(|&other| other < value) as u32;
    Categories {
        codes: values.map(|value| value.map_or(Categories::MISSING, code)).collect(),
        names: distinct.iter().map(i64::to_string).collect(),
    }
}

/// Each column, under `name` if it is alone and otherwise under `name_1`, `name_2`, …
pub(super) fn named_columns<T: Copy>(grid: &Grid<T>, name: &str) -> Vec<(String, Vec<T>)> {
    let name = |at| if grid.width == 1 { name.into() } else { format!("{name}_{}", at + 1) };
    (0..grid.width).map(|at| (name(at), grid.column(at))).collect()
}

/// One column of whole numbers holds classes. Anything else holds a target in each column.
pub(super) fn classes_or_targets(grid: &Grid<f64>, name: &str) -> Labels {
    let values = grid.values.iter();
    if grid.width == 1 && values.clone().all(|&value| value.is_nan() || whole(value).is_some()) {
        return Labels::Classes(categories(values.map(|&value| whole(value))));
    }
    Labels::Numbers(named_columns(grid, name))
}
