//! Nodes or edges whose attributes vary from one to the next.

use std::path::Path;
use std::sync::Arc;

use crate::column::name_key;
use crate::read::table::{Dictionary, Table, check_gaps};
use crate::{Error, Result, Texts};

/// Names, each with its value for the records that leave it out.
pub(super) type Defaults = Arc<[(String, String)]>;

#[derive(Default)]
pub(super) struct Records {
    names: Dictionary,
    /// Every value, and the code of its name, record after record.
    values: Texts,
    fields: Vec<u32>,
    ends: Vec<usize>,
    /// Each record's id, or its source and target.
    pub(super) keys: [Texts; 2],
    lines: Vec<u32>,
    pub(super) defaults: Defaults,
}

impl Records {
    pub(super) fn len(&self) -> usize {
        self.lines.len()
    }

    /// Gives the record being read an attribute.
    pub(super) fn set(&mut self, name: &str, value: &str) {
        if !name.trim().is_empty() {
            self.fields.push(self.names.add(name.trim()));
            self.values.push(value.trim());
        }
    }

    /// Ends the record being read.
    pub(super) fn end(&mut self, line: u32, keys: &[&str]) {
        self.keys.iter_mut().zip(keys).for_each(|(column, key)| column.push(key));
        self.ends.push(self.fields.len());
        self.lines.push(line);
    }
}

/// One table of all graphs' records: the `keys`, a `graph` column if there are `graph_ids`, and
/// then the attributes.
pub(super) fn table<'a>(
    path: &Path,
    format: &'static str,
    keys: &[&str],
    graph_ids: Option<&[String]>,
    graphs: impl Iterator<Item = &'a Records> + Clone,
) -> Result<Table> {
    let too_ragged = |message| Error::input(path, message);
    let (mut attributes, mut rows, mut given, mut defaulted) = (Dictionary::default(), 0, 0, 0);
    for records in graphs.clone() {
        (rows, given) = (rows + records.len(), given + records.fields.len() + records.len());
        defaulted += records.defaults.iter().map(|(_, value)| 1 + value.len() / 8).sum::<usize>()
            * records.len().max(1);
        check_gaps(defaulted, given).map_err(too_ragged)?;
        for name in
            records.names.names.iter().chain(records.defaults.iter().map(|(name, _)| name.as_str()))
        {
            attributes.add(name);
        }
    }
    check_gaps(rows * attributes.len(), given).map_err(too_ragged)?;

    let mut names: Vec<String> =
        keys.iter().copied().chain(graph_ids.map(|_| "graph")).map(str::to_owned).collect();
    let (mut own, mut columns, mut lines) =
        (vec![Texts::default(); names.len()], vec![Texts::default(); attributes.len()], Vec::new());
    for (graph, records) in graphs.enumerate().filter(|(_, records)| records.len() > 0) {
        own.iter_mut().zip(&records.keys[..keys.len()]).for_each(|(all, more)| all.append(more));
        if let Some(ids) = graph_ids {
            (0..records.len()).for_each(|_| own[keys.len()].push(&ids[graph]));
        }
        let places = attributes.find_all(&records.names.names);
        let mut defaults = vec![""; columns.len()];
        for (name, value) in records.defaults.iter() {
            defaults[attributes.add(name) as usize] = value;
        }
        let (mut cells, mut start) = (Vec::new(), 0);
        for &end in &records.ends {
            cells.clone_from(&defaults);
            (start..end).for_each(|at| {
                cells[places[records.fields[at] as usize] as usize] = records.values.get(at)
            });
            columns.iter_mut().zip(&cells).for_each(|(column, cell)| column.push(cell));
            start = end;
        }
        lines.extend(&records.lines);
    }
    let reserved = names.clone();
    names.extend(attributes.names.iter().map(|name| {
        if reserved.contains(&name_key(name)) {
            format!("{name} (attribute)")
        } else {
            name.to_owned()
        }
    }));
    own.extend(columns);
    let is_text = !format.contains("JSON");
    Ok(Table {
        path: path.to_owned(),
        format,
        names,
        columns: own,
        lines,
        is_text,
        ..Table::default()
    })
}
