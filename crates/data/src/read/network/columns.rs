//! Keeps track of what each of a table's columns is used for.

use std::collections::HashSet;

use super::copies::Answer;
use super::{Origin, rejection};
use crate::column::{listed, name_key};
use crate::encoding::ColumnRule;
use crate::read::choices::IGNORED;
use crate::read::table::Table;
use crate::read::table::names::is_unnamed;
use crate::{Column, ColumnUse, Encoding, Error, ReadOptions, Reading, Rejected, Result};

/// Everything besides the tables that bears on how they are read.
#[derive(Clone, Copy)]
pub(super) struct Wishes<'a> {
    pub(super) options: &'a ReadOptions,
    pub(super) model: Option<&'a Encoding>,
    pub(super) origin: Option<&'a Origin>,
}

impl<'a> Wishes<'a> {
    /// The columns that a saved model takes from the `nodes` or `edges` table.
    pub(super) fn model_rules(&self, table: &str) -> &'a [ColumnRule] {
        match (self.model, table) {
            (Some(model), "nodes") => model.node_rules(),
            (Some(model), "edges") => model.edge_rules(),
            _ => &[],
        }
    }

    /// Checks that `--features` and `--ignore` name real columns, and different ones.
    pub(super) fn check_names(&self, tables: [Option<&Columns>; 3]) -> Result<()> {
        let ReadOptions { features, ignore, .. } = self.options;
        let all =
            || tables.iter().flatten().flat_map(|columns| &columns.table.names).map(String::as_str);
        let keys: HashSet<String> = all().map(name_key).collect();
        for (option, names) in [("--features", features), ("--ignore", ignore)] {
            if let Some(name) = names.iter().find(|name| !keys.contains(&name_key(name))) {
                return Err(Error::Usage(format!(
                    "{option} names `{name}`, but the columns are {}",
                    listed(all())
                )));
            }
        }
        let without = ReadOptions { ignore: Vec::new(), ..self.options.clone() };
        let used: HashSet<&str> = without.named_columns().collect();
        match ignore.iter().find(|name| used.contains(name.as_str())) {
            Some(name) => Err(Error::Usage(format!(
                "`{name}` is given both to --ignore and to another option"
            ))),
            None => Ok(()),
        }
    }

    /// Checks that every column that had to be a feature became one.
    pub(super) fn check_features<'c>(
        &self,
        has_nodes: bool,
        features: impl Iterator<Item = &'c Column>,
    ) -> Result<()> {
        if let Some(rule) = self.model_rules("nodes").first().filter(|_| !has_nodes) {
            return Err(Error::Usage(format!(
                "the model needs the node column `{}`; pass the node table with --nodes",
                rule.name
            )));
        }
        let keys: HashSet<String> = features.map(|column| name_key(&column.name)).collect();
        match self.options.features.iter().find(|name| !keys.contains(&name_key(name))) {
            Some(name) if self.model.is_some() => Err(Error::Usage(format!(
                "--features names `{name}`, which the model was not trained on"
            ))),
            Some(name) => Err(Error::Usage(format!(
                "--features names `{name}`, which cannot be a feature: it is empty, or it is an id, \
                 the weight, the label or the split, or it is in the graph table"
            ))),
            None => Ok(()),
        }
    }
}

/// A table whose columns are being given their roles.
pub(super) struct Columns<'a> {
    pub(super) table: Table,
    /// `edges`, `nodes` or `graphs`.
    pub(super) subject: &'static str,
    pub(super) wishes: Wishes<'a>,
    roles: Vec<Option<String>>,
    /// Whether `--features` or the model wants each column as a feature.
    asked: Vec<bool>,
    /// A column that is named like a label, but was found to be none.
    pub(super) no_label: Option<usize>,
    /// In a collection, the label of each row's graph.
    pub(super) graph_labels: Option<Answer>,
    /// In a network, the labels of each edge's source and of its target.
    pub(super) end_labels: Vec<Answer>,
    /// The name of the label, if another table has it.
    pub(super) other_label: Option<String>,
    /// For [`Choices::dates`](crate::read::Choices).
    pub(super) dates: Vec<(String, String)>,
}

impl<'a> Columns<'a> {
    pub(super) fn new(mut table: Table, subject: &'static str, wishes: Wishes<'a>) -> Self {
        // Spreadsheets often save blank columns past the last real one.
        while table.names.len() > 2
            && table.names.last().is_some_and(|name| is_unnamed(name))
            && table
                .columns
                .last()
                .is_some_and(|cells| !cells.is_empty() && cells.as_str().is_empty())
        {
            table.names.pop();
            table.columns.pop();
        }
        let mut columns = Self {
            table,
            subject,
            wishes,
            roles: Vec::new(),
            asked: Vec::new(),
            no_label: None,
            graph_labels: None,
            end_labels: Vec::new(),
            other_label: None,
            dates: Vec::new(),
        };
        columns.reset();
        columns
    }

    /// Forgets all roles but those that the options give.
    pub(super) fn reset(&mut self) {
        let ReadOptions { features, ignore, .. } = self.wishes.options;
        let needed = self.wishes.model_rules(self.subject).iter().map(|rule| &rule.name);
        let (mut roles, mut asked) =
            (vec![None; self.table.names.len()], vec![false; self.table.names.len()]);
        for column in self.table.positions(features.iter().chain(needed)).into_iter().flatten() {
            asked[column] = true;
        }
        for column in self.table.positions(ignore).into_iter().flatten() {
            roles[column] = Some(IGNORED.to_owned());
        }
        (self.roles, self.asked) = (roles, asked);
    }

    pub(super) fn assign(&mut self, column: usize, role: impl Into<String>) {
        self.roles[column] = Some(role.into());
    }

    pub(super) fn role(&self, column: usize) -> Option<&str> {
        self.roles[column].as_deref()
    }

    /// The name of the dataset's label.
    pub(super) fn label_name(&self) -> Option<&str> {
        let own = (0..self.roles.len()).find(|&column| self.role(column) == Some("label"));
        own.map(|column| self.table.names[column].as_str()).or(self.other_label.as_deref())
    }

    pub(super) fn is_asked(&self, column: usize) -> bool {
        self.asked[column]
    }

    /// The columns that have no role yet and are not wanted as features.
    pub(super) fn free(&self) -> Vec<usize> {
        (0..self.roles.len())
            .filter(|&column| self.roles[column].is_none() && !self.asked[column])
            .collect()
    }

    /// The free columns with one of the `usual` names, best first.
    pub(super) fn usual(&self, usual: &[&str]) -> Vec<usize> {
        let rank = |column: usize| {
            let key = name_key(&self.table.names[column]);
            usual.iter().position(|name| *name == key).map(|rank| (rank, column))
        };
        let mut found: Vec<_> = self.free().into_iter().filter_map(rank).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, column)| column).collect()
    }

    /// The column that an option names, if this table has it. It must have no other role.
    pub(super) fn named(&self, option: &str, name: &str) -> Result<Option<usize>> {
        let column = self.table.position(name);
        match column.and_then(|column| self.role(column)) {
            Some(role) => Err(self
                .table
                .error(format!("{option} names `{name}`, which is already the {role} column"))),
            None => Ok(column),
        }
    }

    /// The column that an option names, which must be there; without the option, a usual one.
    pub(super) fn find(
        &self,
        option: &str,
        given: Option<&str>,
        usual: &[&str],
    ) -> Result<Option<usize>> {
        let Some(name) = given else { return Ok(self.usual(usual).first().copied()) };
        self.table.find(option, given, &[])?;
        self.named(option, name)
    }

    /// Rejects the rows that are not `good`. If there are any, returns the numbers of the rest.
    pub(super) fn reject(
        &mut self,
        good: &[bool],
        reason: &str,
        rejected: &mut Vec<Rejected>,
    ) -> Result<Option<Vec<u32>>> {
        let Some(first) = good.iter().position(|good| !good) else { return Ok(None) };
        let kept: Vec<u32> = (0..good.len() as u32).filter(|&row| good[row as usize]).collect();
        if kept.len() * 2 < good.len() {
            let place = self.table.place(first);
            return Err(self
                .table
                .error(format!("most rows cannot be used; the first is {place}: {reason}")));
        }
        let reason = format!("a row of the {} table: {reason}", self.subject.trim_end_matches('s'));
        let bad = (0..good.len()).filter(|&row| !good[row]);
        rejected.extend(bad.map(|row| Rejected {
            position: (self.subject == "edges").then_some(row),
            ..rejection(&self.table, row, "", &reason)
        }));
        self.table.select(&kept);
        Ok(Some(kept))
    }

    pub(super) fn report(self, reading: &mut Reading) {
        let Self { table, subject, roles, dates, .. } = self;
        reading.choices.dates.extend(dates);
        reading.columns.extend(table.names.into_iter().zip(roles).map(|(name, role)| {
            let role =
                role.unwrap_or_else(|| "ignored: graphs have labels but no features".to_owned());
            ColumnUse { table: subject, name, role }
        }));
        reading.notes.extend(table.notes);
        if !reading.files.contains(&table.path) {
            reading.files.push(table.path);
        }
    }
}
