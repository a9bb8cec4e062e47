//! Chooses features among the columns that have no other role.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::columns::Columns;
use super::copies::Answer;
use super::gather;
use super::objections::{self, Names};
use crate::column::{Kind, listed, name_key};
use crate::read::Choices;
use crate::read::table::Inferred;
use crate::read::table::names::LABEL;
use crate::{Categories, Column, Result, Values};

/// Two columns of this many different values are not the same by chance.
const MANY_VALUES: usize = 10;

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
        Values::Matrix(matrix) => {
            *matrix = matrix.select(&Vec::from_iter(rows.iter().map(|&row| row as usize)));
        }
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
        let values = match rule.kind() {
            Kind::Category => Values::Categories(table.categories_with(column, rule.knows("NA"))),
            Kind::Time => {
                let order = Choices::of(columns.wishes.model).dates.get(&date_key(columns, &name));
                Values::Times(table.times(column, order.map(String::as_str))?)
            }
            Kind::Number | Kind::Matrix => Values::Numbers(table.numbers(column)?),
        };
        features.push(accept(columns, column, name, values));
    }
    columns
        .free()
        .into_iter()
        .for_each(|column| columns.assign(column, "ignored: the model does not use it"));
    Ok(features)
}

fn by_inference(columns: &mut Columns) -> Result<Vec<Column>> {
    let table = &columns.table;
    let (by_name, width) = (Names::of(columns), table.names.len());
    // A label that this run does not use, such as one of edges, must not leak either.
    let is_label = |&column: &usize| match columns.role(column) {
        Some(role) => role == "label",
        None => {
            LABEL.contains(&name_key(&table.names[column]).as_str())
                && !columns.is_asked(column)
                && by_name.objection(&table.names[column]) != Some("layout")
        }
    };
    let is_collection = columns.graph_labels.is_some() || columns.no_label.is_some();
    let labels: Vec<_> = (0..width)
        .filter(|column| !is_collection && is_label(column))
        .map(|column| (column, table.few_categories(column)))
        .collect();
    let classes = labels.iter().filter_map(|(_, classes)| classes.as_ref());
    let answers: Vec<_> = classes.map(|classes| Answer::new(classes, None)).collect();
    let is_copy = |column: usize, values: &Values| {
        answers
            .iter()
            .chain(&columns.graph_labels)
            .chain(&columns.end_labels)
            .any(|own| own.is_copied_by(values, width))
            || labels.iter().any(|(label, classes)| {
                classes.as_ref().is_none_or(|classes| classes.names.len() >= MANY_VALUES)
                    && table.columns[*label] == table.columns[column]
            })
    };
    // Also says whether it took the values to tell, so that the user may not expect the result.
    let infer = |column: usize| {
        let name = &table.names[column];
        if columns.is_asked(column) {
            return Ok((table.infer(column, true)?, false));
        } else if !columns.wishes.options.features.is_empty() {
            return Ok((Inferred::Useless("not in --features"), false));
        } else if let Some(reason) =
            by_name.objection(name).filter(|_| columns.no_label != Some(column))
        {
            return Ok((Inferred::Useless(reason), false));
        }
        let inferred = table.infer(column, false);
        if let Some(reason) = objections::doubt(name)
            && !matches!(&inferred, Ok(Inferred::Feature(values)) if objections::dispel(name, values))
        {
            return Ok((Inferred::Useless(reason), false));
        }
        Ok(match inferred? {
            Inferred::Feature(values) => match objections::to_values(name, &values)
                .or_else(|| is_copy(column, &values).then_some("the label under another name"))
            {
                Some(reason) => (Inferred::Useless(reason), true),
                None => (Inferred::Feature(values), false),
            },
            Inferred::Useless(reason) => {
                (Inferred::Useless(reason), !["empty", "constant"].contains(&reason))
            }
        })
    };
    let open: Vec<usize> = (0..width).filter(|&column| columns.role(column).is_none()).collect();
    let inferred: Vec<Result<_>> = open.par_iter().map(|&column| infer(column)).collect();
    let (mut features, mut surprises) = (Vec::new(), BTreeMap::<_, Vec<String>>::new());
    for (column, inferred) in open.into_iter().zip(inferred) {
        let name = columns.table.names[column].clone();
        match inferred? {
            (Inferred::Useless(reason), is_surprise) => {
                columns.assign(column, format!("ignored: {reason}"));
                if is_surprise {
                    surprises.entry(reason).or_default().push(name);
                }
            }
            (Inferred::Feature(values), _) => {
                if let Some(order) = columns.table.date_order(column, &values) {
                    columns.dates.push((date_key(columns, &name), order.to_owned()));
                }
                features.push(accept(columns, column, name, values));
            }
        }
    }
    for (reason, names) in surprises {
        let names = listed(names.iter().map(String::as_str));
        columns.table.note(format!(
            "left out of the features for their values ({reason}): {names}; --features overrides that"
        ));
    }
    Ok(features)
}

fn accept(columns: &mut Columns, column: usize, name: String, values: Values) -> Column {
    columns.assign(column, role(&values));
    if let (Values::Numbers(_), Some([a, b])) = (&values, columns.table.two_currencies(column)) {
        columns.table.note(format!("column `{name}` has {a} and {b}, which are not converted"));
    }
    Column { name, values }
}

fn date_key(columns: &Columns, name: &str) -> String {
    format!("{}/{name}", columns.subject)
}

fn role(values: &Values) -> &'static str {
    match values {
        Values::Categories(_) => "feature: category",
        Values::Times(_) => "feature: time",
        Values::Numbers(_) | Values::Matrix(_) => "feature: number",
    }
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
