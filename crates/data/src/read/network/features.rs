//! Chooses features among the columns that have no other role.

use std::collections::HashMap;

use rayon::prelude::*;

use super::columns::Columns;
use super::gather;
use crate::column::{listed, name_key};
use crate::read::table::names::{LABEL, has_word, is_unnamed, words};
use crate::read::table::{Inferred, Table, is_near_unique, part};
use crate::{Categories, Column, Part, Result, Values};

/// The features, sorted by name, with a value for each of `rows`; or for every row.
pub(super) fn choose(columns: &mut Columns, rows: Option<&[u32]>) -> Result<Vec<Column>> {
    let mut features =
        if columns.wishes.model.is_some() { for_model(columns)? } else { by_inference(columns)? };
    for Column { name, values } in &mut features {
        if let Some(note) = look_alikes(values) {
            columns.table.note(format!(
                "in column `{name}`, {note} look alike, but are separate categories"
            ));
        }
        if let Some(rows) = rows {
            select(values, rows);
        }
    }
    features.sort_by_cached_key(|column| (name_key(&column.name), column.name.clone()));
    Ok(features)
}

/// Keeps the values at `rows`; one that is absent gives a missing value.
pub(super) fn select(values: &mut Values, rows: &[u32]) {
    match values {
        Values::Categories(categories) => {
            categories.codes = gather(&categories.codes, rows, Categories::MISSING)
        }
        Values::Numbers(values) | Values::Times(values) => *values = gather(values, rows, f64::NAN),
        Values::Matrix(_) => unreachable!("tables have no matrix columns"),
    }
}

/// The model's own columns, as the types that they had in training.
fn for_model(columns: &mut Columns) -> Result<Vec<Column>> {
    let rules = columns.wishes.model_rules(columns.subject);
    let mut features = Vec::new();
    for (rule, column) in
        rules.iter().zip(columns.table.positions(rules.iter().map(|rule| &rule.name)))
    {
        let (table, name) = (&columns.table, rule.name.clone());
        let needs = format!(
            "the model needs the {} column `{name}`",
            columns.subject.trim_end_matches('s')
        );
        let column = column.ok_or_else(|| {
            table.error(format!("{needs}, but the columns are {}", table.listed()))
        })?;
        if let Some(role) = columns.role(column) {
            return Err(table.error(format!(
                "{needs} as a feature, so it cannot be given another use ({role})"
            )));
        }
        let values = table.values(column, rule.kind())?;
        columns.assign(column, role(&values));
        features.push(Column { name, values });
    }
    columns
        .free()
        .into_iter()
        .for_each(|column| columns.assign(column, "ignored: the model does not use it"));
    Ok(features)
}

fn by_inference(columns: &mut Columns) -> Result<Vec<Column>> {
    let table = &columns.table;
    let by_name = Names::of(columns);
    let infer = |column: usize| match by_name
        .objection(&table.names[column])
        .filter(|_| columns.no_label != Some(column))
    {
        _ if columns.is_asked(column) => table.infer(column, true),
        _ if !columns.wishes.options.features.is_empty() => {
            Ok(Inferred::Useless("not in --features"))
        }
        Some(reason) => Ok(Inferred::Useless(reason)),
        None => table.infer(column, false).map(|inferred| match &inferred {
            Inferred::Feature(values) => {
                objection(&table.names[column], values).map_or(inferred, Inferred::Useless)
            }
            Inferred::Useless(_) => inferred,
        }),
    };
    let open: Vec<usize> =
        (0..table.names.len()).filter(|&column| columns.role(column).is_none()).collect();
    let inferred: Vec<_> = open.par_iter().map(|&column| infer(column)).collect();
    let mut features = Vec::new();
    for (column, inferred) in open.into_iter().zip(inferred) {
        match inferred? {
            Inferred::Useless(reason) => columns.assign(column, format!("ignored: {reason}")),
            Inferred::Feature(values) => {
                columns.assign(column, role(&values));
                features.push(Column { name: columns.table.names[column].clone(), values });
            }
        }
    }
    Ok(features)
}

fn role(values: &Values) -> &'static str {
    match values {
        Values::Categories(_) => "feature: category",
        Values::Times(_) => "feature: time",
        Values::Numbers(_) | Values::Matrix(_) => "feature: number",
    }
}

/// Whether a table has the coordinates of a drawing, so that its `y` is no label.
pub(super) fn has_coordinates(table: &Table) -> bool {
    has_all(table, &["x", "y"])
}

fn has_all(table: &Table, names: &[&str]) -> bool {
    names.iter().all(|name| table.position(name).is_some())
}

/// What a table's names say about each other.
struct Names {
    /// Alone, `size` or `b` could be anything; beside `x` and `y`, or `r` and `g`, it is layout.
    layout: Vec<&'static str>,
    label: Option<Vec<String>>,
}

impl Names {
    fn of(columns: &Columns) -> Self {
        let table = &columns.table;
        let mut layout = Vec::new();
        if has_coordinates(table) {
            layout.extend([
                "x", "y", "z", "vx", "vy", "fx", "fy", "size", "color", "colour", "shape", "width",
                "height",
            ]);
        }
        if has_all(table, &["r", "g", "b"]) {
            layout.extend(["r", "g", "b", "alpha", "size"]);
        }
        let label = (0..table.names.len()).find(|&column| columns.role(column) == Some("label"));
        Self { layout, label: label.map(|column| words(&table.names[column])) }
    }

    /// Why a column of this name is never a feature by default.
    fn objection(&self, name: &str) -> Option<&'static str> {
        let (key, words) = (name_key(name), words(name));
        let starts_with =
            |list: &[&str]| words.first().is_some_and(|first| list.contains(&first.as_str()));
        let only = |list: &str| words.iter().all(|word| has_word(word, list));
        if is_unnamed(name) {
            Some("it has no name, like a row number")
        } else if has_word(name, "id ids uuid guid")
            || ["key", "index", "idx"].contains(&key.as_str())
        {
            Some("an id")
        } else if has_word(name, "name names firstname lastname surname fullname username") {
            Some("a name")
        } else if self.layout.contains(&key.as_str())
            || starts_with(&["viz", "graphics", "layout"])
            || key.starts_with("labelgraphics")
            || starts_with(&["pos", "position"])
                && words.len() == 2
                && has_word(&words[1], "0 1 2 x y z")
        {
            Some("layout")
        } else if has_word(name, "split fold")
            || has_word(name, "train training test val validation")
                && only("train training test val validation is in mask set")
            || key == "validmask"
        {
            Some("a split")
        } else if LABEL.contains(&key.as_str())
            || has_word(name, "label labels")
            || self
                .label
                .as_ref()
                .is_some_and(|label| !label.is_empty() && words.starts_with(label))
        {
            Some("named like a label")
        } else {
            None
        }
    }
}

/// Why a column with these values is never a feature by default.
fn objection(name: &str, values: &Values) -> Option<&'static str> {
    match values {
        Values::Categories(Categories { names, .. })
            if is_split(names.iter().map(String::as_str)) =>
        {
            Some("a split")
        }
        Values::Categories(Categories { names, .. })
            if names.iter().all(|name| is_colour(name)) =>
        {
            Some("layout")
        }
        Values::Numbers(numbers) if numbers.iter().all(|number| number.fract() == 0.0) => {
            let (least, most) = numbers
                .iter()
                .fold((f64::MAX, f64::MIN), |(least, most), &x| (least.min(x), most.max(x)));
            let could_count_rows =
                numbers.len() >= 20 && most - least + 1.0 == numbers.len() as f64;
            let is_id_name = name_key(name).ends_with("id")
                || has_word(name, "account acct phone ssn iban card ref reference serial key");
            let is_serial = is_id_name
                && (words(name).len() == 1 || has_word(name, "no nr num number key ref"));
            let distinct = || {
                let mut sorted = numbers.clone();
                sorted.par_sort_unstable_by(f64::total_cmp);
                sorted.chunk_by(f64::eq).count()
            };
            (could_count_rows && distinct() == numbers.len()
                || is_serial && is_near_unique(distinct(), numbers.len()))
            .then_some("an id")
        }
        _ => None,
    }
}

/// Whether every cell names a part of a split, and some name the training set.
pub(super) fn is_split<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    cells.clone().all(|cell| part(cell).is_some())
        && cells.any(|cell| part(cell) == Some(Part::Train))
}

fn is_colour(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|digits| {
        digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

/// Two categories that may be one, typed differently.
fn look_alikes(values: &Values) -> Option<String> {
    let Values::Categories(categories) = values else { return None };
    let mut seen = HashMap::new();
    categories.names.iter().find_map(|name| {
        seen.insert(name.trim_end_matches('.').to_lowercase(), name)
            .map(|other| listed([other.as_str(), name]))
    })
}
