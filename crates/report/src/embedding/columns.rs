//! Which of the user's columns the page holds.

use glassgraph_data::{Answers, Categories, Column, Dataset, Level, Target, TargetValues, Values};
use serde_json::{Value, json};

use super::{EmbeddingReport, rounded};

const SECONDS_PER_YEAR: f64 = 365.2425 * 86_400.0;

/// The columns that a report may hold beside the id and the label.
#[derive(Clone, Debug, Default)]
pub struct Named {
    /// Columns of the items that are not part of the dataset.
    pub targets: Vec<Target>,
    /// Names among the dataset's node and edge columns.
    pub features: Vec<String>,
}

impl Named {
    pub(super) fn among<'a>(&'a self, all: &'a [Column]) -> impl Iterator<Item = &'a Column> {
        all.iter().filter(|column| self.features.contains(&column.name))
    }

    /// The graphs and labels of `dataset`, with only the named features.
    pub(super) fn redact(&self, dataset: &Dataset) -> Dataset {
        Dataset {
            node_columns: self.among(&dataset.node_columns).cloned().collect(),
            edge_columns: self.among(&dataset.edge_columns).cloned().collect(),
            labels: dataset.labels.clone(),
            ..Dataset::new(dataset.level, dataset.graphs.clone())
        }
    }

    /// A feature such as `city=Oslo` loses its value, unless its column is named.
    pub(super) fn feature_name(&self, dataset: &Dataset, name: &str) -> String {
        let is_open = dataset.is_molecules()
            || self.features.iter().any(|column| name.starts_with(&format!("{column}=")));
        let column = name.split_once('=').filter(|_| !is_open).map(|parts| parts.0);
        column.map_or(name.into(), |column| format!("{column} (one value)"))
    }
}

/// The clusters, the labels and the named columns, for these items.
pub(super) fn colourings(report: &EmbeddingReport, items: &[usize]) -> Vec<Value> {
    let EmbeddingReport { dataset, named, members, .. } = report;
    let clusters = Categories::sorted(&Vec::from_iter(members.iter().map(|own| own.cluster)));
    let clusters = Target { name: "cluster".into(), values: TargetValues::Classes(clusters) };
    let labels = Answers::of(dataset).targets;
    let features = named.among(&dataset.node_columns).filter(|_| dataset.level == Level::Node);
    let others = named.targets.iter().cloned().chain(features.filter_map(target));
    let others = others.filter(|other| labels.iter().all(|label| label.name != other.name));
    let labels = labels.iter().map(|label| colouring("label", label, items));
    let others = others.map(|other| colouring("named", &other, items));
    [colouring("cluster", &clusters, items)].into_iter().chain(labels).chain(others).collect()
}

pub(super) fn target(column: &Column) -> Option<Target> {
    let values = match &column.values {
        Values::Categories(categories) => TargetValues::Classes(categories.clone()),
        Values::Numbers(numbers) => TargetValues::Numbers(numbers.clone()),
        Values::Times(times) => TargetValues::Numbers(
            times.iter().map(|time| 1970.0 + time / SECONDS_PER_YEAR).collect(),
        ),
        Values::Matrix(_) => return None,
    };
    Some(Target { name: column.name.clone(), values })
}

/// Categories that none of `rows` has are left out, as they may be as many as the whole data's rows.
pub(super) fn colouring(role: &str, Target { name, values }: &Target, rows: &[usize]) -> Value {
    match values {
        TargetValues::Numbers(all) => {
            let values = Vec::from_iter(rows.iter().map(|&row| rounded(all[row], 6)));
            json!({"role": role, "name": name, "values": values})
        }
        TargetValues::Classes(all) => {
            let mut present: Vec<usize> = rows.iter().filter_map(|&row| all.get(row)).collect();
            present.sort_unstable();
            present.dedup();
            let code = |&row: &usize| present.binary_search(&all.get(row)?).ok();
            let names = Vec::from_iter(present.iter().map(|&code| &all.names[code]));
            let values = Vec::from_iter(rows.iter().map(code));
            json!({"role": role, "name": name, "categories": names, "values": values})
        }
    }
}
