//! The layouts in which the field publishes its benchmarks.

mod bundle;
mod csr;
mod find;
mod grid;
mod linqs;
mod listing;
mod ogb;
pub(crate) mod parts;
mod pickled;
mod planetoid;
pub(super) mod sparse;
mod tu;

use std::path::Path;

use find::{Found, Layout};

use crate::{Column, ColumnUse, Dataset, Error, ReadOptions, Result, Values};

/// `None` if the path is in none of these formats.
pub(crate) fn read(path: &Path, options: &ReadOptions) -> Result<Option<Dataset>> {
    let Some((mut bundle, Found { layout, stem })) = find::find(path)? else {
        return Ok(None);
    };
    refuse_table_options(path, layout, options)?;
    let directed = options.directed.unwrap_or(false);
    let mut dataset = match layout {
        Layout::Tu => tu::read(&mut bundle, &stem, options.directed),
        Layout::Planetoid => planetoid::read(&mut bundle, &stem, directed),
        Layout::Linqs => linqs::read(&mut bundle, &stem, directed),
        Layout::Ogb => ogb::read(&mut bundle, &stem, directed),
        Layout::SpMotif => pickled::read_splits(&mut bundle, &stem, directed),
        Layout::Pickle => pickled::read(&mut bundle, &stem, directed),
        Layout::Csr => csr::read(&bundle.path(&stem), directed),
    }?;

    let mut columns = column_uses(&dataset);
    let reading = &mut dataset.reading;
    columns.append(&mut reading.columns);
    reading.columns = columns;
    reading.files.extend(bundle.into_files());
    if reading.format.is_empty() {
        reading.format = layout.name().into();
    }
    if options.directed.is_some() {
        let option = if directed { "--directed" } else { "--undirected" };
        reading.direction_reason = format!("{option} was given");
    } else if reading.direction_reason.is_empty() {
        reading.direction_reason = format!("as is usual for {} data", reading.format);
    }
    Ok(Some(dataset))
}

fn refuse_table_options(path: &Path, layout: Layout, options: &ReadOptions) -> Result<()> {
    let as_json = |options| serde_json::to_value(options).unwrap_or_default();
    let allowed = ReadOptions { directed: options.directed, ..ReadOptions::default() };
    let (given, allowed) = (as_json(options), as_json(&allowed));
    let mut fields = given.as_object().into_iter().flatten();
    match fields.find(|(name, value)| allowed[name] != **value) {
        Some((name, _)) => Err(Error::Usage(format!(
            "--{} does not apply to {}: {} data has no columns or tables to choose",
            name.replace('_', "-"),
            path.display(),
            layout.name()
        ))),
        None => Ok(()),
    }
}

/// A column of categories for each of the `width` columns of a matrix of codes.
pub(super) fn code_columns(codes: &[i64], width: usize, name: &str) -> Vec<Column> {
    let column = |at: usize| {
        let own = Vec::from_iter(codes.iter().copied().skip(at).step_by(width));
        parts::category_column(format!("{name}_{at}"), &own)
    };
    (0..width).map(column).collect()
}

pub(super) fn column_uses(dataset: &Dataset) -> Vec<ColumnUse> {
    let mut uses = Vec::new();
    for (table, columns) in [("nodes", &dataset.node_columns), ("edges", &dataset.edge_columns)] {
        uses.extend(columns.iter().map(|column| {
            let is_matrix = matches!(column.values, Values::Matrix(_));
            let role = if is_matrix { "feature: matrix" } else { "feature: category" };
            ColumnUse { table, name: column.name.clone(), role: role.into() }
        }));
    }
    let items = dataset.level.plural();
    let others = [
        (dataset.edge_weights.is_some(), "edges", "weight", "weight"),
        (dataset.edge_truth.is_some(), "edges", "edge_gt", "ground truth"),
        (dataset.labels.is_some(), items, "label", "label"),
        (dataset.split.is_some(), items, "split", "split"),
    ];
    for (_, table, name, role) in others.into_iter().filter(|other| other.0) {
        uses.push(ColumnUse { table, name: name.into(), role: role.into() });
    }
    uses
}
