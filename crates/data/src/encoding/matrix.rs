//! Applies rules to columns.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;

use super::rule::{ColumnRule, Rule, Scale, age, ages_in_graphs};
use super::{Unseen, width};
use crate::column::{category_order, listed, name_key};
use crate::{Categories, Column, Error, Features, Result, SparseRows, Values};

const ROWS_PER_BLOCK: usize = 4096;
/// A matrix is dense if at least one value in this many is not zero.
const DENSE_ONE_IN: usize = 4;

/// A column joined to its rule, and placed in the output.
struct Placed<'a> {
    first: u32,
    missing: Option<u32>,
    source: Source<'a>,
}

enum Source<'a> {
    /// Each of the data's own categories has a place among the fitted ones, unless it is unseen.
    Categories(&'a Categories, Vec<Option<u32>>),
    Numbers(Cow<'a, [f64]>, Scale),
    Matrix(&'a Features),
}

impl Placed<'_> {
    /// Emits the row's values that are not zero, by rising column.
    #[inline]
    fn entries(&self, row: usize, emit: &mut impl FnMut(u32, f32)) {
        let number = |value: f64, scale: &Scale| (!value.is_nan()).then(|| (0, scale.apply(value)));
        let entry = match &self.source {
            Source::Categories(found, places) => {
                found.get(row).map(|code| places[code].map_or((0, 0.0), |place| (place, 1.0)))
            }
            Source::Numbers(values, scale) => number(values[row], scale),
            Source::Matrix(matrix) => {
                return matrix.row(row).for_each(|(at, value)| emit(self.first + at, value));
            }
        };
        match (entry, self.missing) {
            (Some((at, value)), _) if value != 0.0 => emit(self.first + at, value),
            (None, Some(column)) => emit(column, 1.0),
            _ => {}
        }
    }
}

/// Encodes the nodes or edges (`what`) that are each of the `graphs`' rows, adding to `unseen`.
pub(super) fn encode(
    rules: &[ColumnRule],
    columns: &[Column],
    graphs: &[Range<usize>],
    what: &str,
    unseen: &mut Vec<Unseen>,
) -> Result<Features> {
    let by_name: HashMap<&str, &Column> = columns.iter().map(|c| (c.name.as_str(), c)).collect();
    let by_key: HashMap<String, &Column> = columns.iter().map(|c| (name_key(&c.name), c)).collect();
    let rows = graphs.last().map_or(0, |last| last.end);
    let (mut placed, mut first) = (Vec::new(), 0);
    for rule in rules {
        let name = rule.name.as_str();
        let Some(column) = by_name.get(name).or_else(|| by_key.get(&name_key(name))) else {
            let found = listed(columns.iter().map(|column| column.name.as_str()));
            return Err(Error::Usage(format!(
                "the model needs the {what} column `{name}`; this data has {found}"
            )));
        };
        let source = Some(&column.values).filter(|values| values.rows() == rows);
        let source = source.and_then(|values| join(rule, values, graphs, unseen));
        let source = source.ok_or_else(|| {
            Error::Usage(format!(
                "the {what} column `{name}` was {} in training, and here it is {}",
                rule.kind().describe(rule.value_width()),
                column.values.describe(),
            ))
        })?;
        let missing = rule.marks_missing.then(|| first + rule.value_width() as u32);
        placed.push(Placed { first, missing, source });
        first += rule.width() as u32;
    }
    Ok(fill(&placed, rows, width(rules)))
}

fn join<'a>(
    rule: &ColumnRule,
    values: &'a Values,
    graphs: &[Range<usize>],
    unseen: &mut Vec<Unseen>,
) -> Option<Source<'a>> {
    let mut report = |value: &str, count| {
        let column = rule.name.clone();
        unseen.extend((count > 0).then(|| Unseen { column, value: value.to_owned(), count }));
    };
    let source = match (&rule.rule, values) {
        (Rule::OneHot(known), Values::Categories(found)) => {
            let known: HashMap<&String, u32> = known.iter().zip(0..).collect();
            let places: Vec<_> = found.names.iter().map(|name| known.get(name).copied()).collect();
            let counted = found.names.iter().zip(found.counts());
            let mut new: Vec<_> = counted.filter(|(name, _)| !known.contains_key(name)).collect();
            new.sort_by(|a, b| category_order(a.0, b.0));
            new.into_iter().for_each(|(name, count)| report(name, count));
            Source::Categories(found, places)
        }
        (Rule::Number(scale), Values::Numbers(numbers)) => Source::Numbers(numbers.into(), *scale),
        (Rule::AgeInGraph(days), Values::Times(times)) => {
            Source::Numbers(ages_in_graphs(times, graphs).into(), *days)
        }
        (Rule::Age { latest, days }, Values::Times(times)) => {
            Source::Numbers(times.iter().map(|&time| age(*latest, time)).collect(), *days)
        }
        (Rule::Unchanged { width }, Values::Matrix(matrix)) if matrix.width() == *width => {
            Source::Matrix(matrix)
        }
        _ => return None,
    };
    if let Source::Numbers(values, scale) = &source {
        let beyond = scale.count_beyond(values);
        // Counted from the end of training, later times soon crowd together.
        let is_fixed = matches!(rule.rule, Rule::Age { .. });
        let later = values.iter().filter(|&&age| is_fixed && age < 0.0).count();
        report(Unseen::OUT_OF_RANGE, beyond.max(later));
    }
    if !rule.marks_missing {
        report("(missing)", values.missing());
    }
    Some(source)
}

/// Counts first, so that the matrix is allocated once and filled in place.
fn fill(placed: &[Placed], rows: usize, width: usize) -> Features {
    let mut offsets = vec![0; rows + 1];
    offsets[1..].par_iter_mut().enumerate().with_min_len(ROWS_PER_BLOCK).for_each(
        |(row, count)| {
            placed.iter().for_each(|column| column.entries(row, &mut |_, _| *count += 1));
        },
    );
    (0..rows).for_each(|row| offsets[row + 1] += offsets[row]);
    let stored: usize = offsets[rows];

    if stored * DENSE_ONE_IN >= rows.saturating_mul(width) {
        let mut values = vec![0.0; rows * width];
        values.par_chunks_mut(width).enumerate().with_min_len(ROWS_PER_BLOCK).for_each(
            |(row, out)| {
                placed
                    .iter()
                    .for_each(|column| column.entries(row, &mut |at, x| out[at as usize] = x));
            },
        );
        return Features::Dense { width, values };
    }

    let (mut columns, mut values) = (vec![0; stored], vec![0.0; stored]);
    let (mut columns_left, mut values_left) = (columns.as_mut_slice(), values.as_mut_slice());
    let split = |start: usize| {
        let block = start..rows.min(start + ROWS_PER_BLOCK);
        let own = ..offsets[block.end] - offsets[start];
        Some((block, columns_left.split_off_mut(own)?, values_left.split_off_mut(own)?))
    };
    let blocks: Vec<_> = (0..rows).step_by(ROWS_PER_BLOCK).filter_map(split).collect();
    blocks.into_par_iter().for_each(|(block, columns, values)| {
        let mut next = 0;
        let mut emit = |column, value| {
            (columns[next], values[next]) = (column, value);
            next += 1;
        };
        block.for_each(|row| placed.iter().for_each(|column| column.entries(row, &mut emit)));
    });
    Features::Sparse(SparseRows::from_parts(width, offsets, columns, values))
}
