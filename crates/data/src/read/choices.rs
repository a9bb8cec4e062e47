//! How the training data was read, so that a saved model reads new data alike.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::table::Table;
use crate::column::name_key;
use crate::{ColumnUse, Encoding, ReadOptions, Reading};

/// The role of a column that was given to `--ignore`.
pub(super) const IGNORED: &str = "ignored: --ignore";

/// The roles of columns that an unsupervised model knows nothing of.
pub(super) const ANSWERS: &[&str] = &["label", "split"];

/// It is part of a model file, and so names no files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Choices {
    columns: Vec<Choice>,
    /// The direction, if an option forced it.
    pub(super) directed: Option<bool>,
    /// The order of day and month, as a format, by table and column: `edges/date`.
    pub(super) dates: BTreeMap<String, String>,
}

/// A [`ColumnUse`] that an option could have asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    table: String,
    name: String,
    role: String,
}

impl Choices {
    /// Empty without a model.
    pub(super) fn of(model: Option<&Encoding>) -> &Self {
        static NONE: Choices =
            Choices { columns: Vec::new(), directed: None, dates: BTreeMap::new() };
        model.map_or(&NONE, Encoding::choices)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self == Self::of(None)
    }

    pub(crate) fn forget_answers(&mut self) {
        self.columns.retain(|choice| !ANSWERS.contains(&choice.role.as_str()));
    }

    /// Notes the choices that `options`, and the search for usual names, led to.
    pub(super) fn record(reading: &mut Reading, options: &ReadOptions) {
        let choice = |ColumnUse { table, name, role }: &ColumnUse| {
            let is_given = is_named(options, name);
            let role = if is_given && role.starts_with("ignored") { IGNORED } else { role };
            // A place in a table without a header, or a split's masks, say nothing of other files.
            let is_telling = is_given || role != "split" && name.parse::<usize>().is_err();
            let has_option = role == IGNORED && options.ignore.iter().any(|own| same(own, name))
                || option(&mut ReadOptions::default(), role).is_some();
            (is_telling && has_option).then(|| Choice {
                table: (*table).into(),
                name: name.clone(),
                role: role.into(),
            })
        };
        let mut columns: Vec<Choice> = reading.columns.iter().filter_map(choice).collect();
        // Of two columns in one role, the one that was asked for comes first.
        columns.sort_by_cached_key(|Choice { table, name, role }| {
            (table.clone(), role.clone(), !is_named(options, name), name.clone())
        });
        (reading.choices.columns, reading.choices.directed) = (columns, options.directed);
    }

    /// Options that name the remembered columns too, for finding a header that has no usual names.
    pub(super) fn hints(&self, options: &ReadOptions) -> ReadOptions {
        // Single letters are as likely to be nodes.
        let names = self.columns.iter().map(|choice| &choice.name);
        let names = names.filter(|name| name.len() > 1 || name.parse::<usize>().is_ok());
        let features = options.features.iter().chain(names).cloned().collect();
        ReadOptions { features, ..options.clone() }
    }

    /// Gives `table`, which is of the `subject`, the columns that had these `roles` in training.
    /// An option or a column that the user has named is left alone.
    pub(super) fn recall(
        &self,
        options: &mut ReadOptions,
        (subject, table): (&str, &Table),
        roles: &[&str],
    ) {
        for Choice { name, role, .. } in self.columns.iter().filter(|own| own.table == subject) {
            let Some(column) = table.position(name) else { continue };
            if !roles.contains(&role.as_str()) || is_named(options, name) {
                continue;
            }
            match option(options, role) {
                None => options.ignore.push(name.clone()),
                Some(option @ None) if !table.columns[column].as_str().is_empty() => {
                    *option = Some(name.clone());
                }
                Some(_) => {}
            }
        }
    }
}

/// The option that gives a column this role.
fn option<'a>(options: &'a mut ReadOptions, role: &str) -> Option<&'a mut Option<String>> {
    Some(match role {
        "source" => &mut options.source,
        "target" => &mut options.target,
        "weight" => &mut options.weight,
        "graph id" => &mut options.graph_id,
        "structure" => &mut options.smiles,
        "id" => &mut options.id,
        "label" => &mut options.label,
        "split" => &mut options.split,
        _ => return None,
    })
}

fn is_named(options: &ReadOptions, name: &str) -> bool {
    options.named_columns().any(|own| same(own, name))
}

fn same(a: &str, b: &str) -> bool {
    name_key(a) == name_key(b)
}
