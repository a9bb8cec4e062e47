//! Columns and labels, built the same way for every layout.

use std::collections::BTreeSet;

use super::grid::Grid;
use crate::arrays::{Array, Outcome, whole};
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

/// The classes of a one-hot matrix. A row of zeros has none.
pub(super) fn from_one_hot(matrix: &Array<bool>) -> Outcome<Categories> {
    let &[(1..), width @ (1..)] = &matrix.shape[..] else {
        return Err(format!("labels of shape {:?} are not a one-hot matrix", matrix.shape));
    };
    let class = |(row, marks): (usize, &[bool])| {
        let mut classes = (0..).zip(marks).filter(|mark| *mark.1).map(|mark| mark.0);
        match (classes.next(), classes.next()) {
            (class, None) => Ok(class),
            _ => Err(format!("row {row} of the labels has more than one class")),
        }
    };
    let classes = matrix.values.chunks(width).enumerate().map(class);
    Ok(categories(classes.collect::<Outcome<Vec<_>>>()?.into_iter()))
}

/// Renames classes that are still numbers, if each has a name and no two share one.
pub(super) fn name_classes(classes: &mut Categories, names: &[impl AsRef<str>]) -> bool {
    let name =
        |number: &String| Some(names.get(number.parse::<usize>().ok()?)?.as_ref().to_owned());
    let named: Option<Vec<_>> = classes.names.iter().map(name).collect();
    let named = named.filter(|named| BTreeSet::from_iter(named).len() == named.len());
    named.map(|named| classes.names = named).is_some()
}

/// Puts an item into a part of the split.
pub(super) fn assign(split: &mut [Part], item: usize, part: Part) -> Outcome<()> {
    let count = split.len();
    match split.get_mut(item) {
        None => Err(format!("the split names item {item}, but there are only {count}")),
        Some(held) if *held != Part::Unused && *held != part => {
            Err(format!("item {item} is in two parts of the split"))
        }
        Some(held) => {
            *held = part;
            Ok(())
        }
    }
}
