//! Matches the rows of another file with a dataset's items.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use foldhash::HashMap;

use crate::column::name_key;
use crate::read::table::{Header, Table, names};
use crate::words::counted;
use crate::write::unescape;
use crate::{Dataset, Encoding, Id, Ids, Level, ReadOptions, Result};

/// A table of answers that is not part of the dataset.
#[derive(Debug)]
pub struct SideFile {
    pub(super) table: Table,
    id: Option<String>,
}

impl SideFile {
    /// Reads a table. `id` names its column of ids, and `columns` any others that will be asked for.
    pub fn open(path: &Path, id: Option<&str>, columns: &[String]) -> Result<Self> {
        let id = id.map(String::from);
        let hints = ReadOptions { id: id.clone(), features: columns.into(), ..Default::default() };
        Ok(Self { table: crate::read::network::side_table(path, &hints, &[])?, id })
    }

    /// The dataset under the ids by which this file knows it. Those are the SMILES, as written, if
    /// `--id` says so, or the molecules have no ids, or the file has none of them.
    pub fn view<'a>(
        &mut self,
        dataset: &'a Dataset,
        (path, options, encoding): (&Path, &ReadOptions, &Encoding),
    ) -> Result<Cow<'a, Dataset>> {
        let own = |role: &str| dataset.reading.columns.iter().find(|column| column.role == role);
        let is_smiles = |name: &&String| {
            let key = name_key(name);
            key.contains("smiles") || names::SMILES.contains(&key.as_str())
        };
        let lacks_ids = || {
            let index = Index::new(dataset.item_ids(), 0..dataset.item_count());
            own("id").is_none() || id_column(dataset, self, &index).is_err()
        };
        let column = match &self.id {
            Some(id) => Some(id).filter(is_smiles),
            None => self.table.names.iter().find(is_smiles).filter(|_| lacks_ids()),
        };
        let Some((column, structure)) = column.zip(own("structure")) else {
            return Ok(Cow::Borrowed(dataset));
        };
        self.id = Some(column.clone());
        let options = ReadOptions { id: Some(structure.name.clone()), ..options.clone() };
        super::reread(dataset, path, &options, encoding).map(Cow::Owned)
    }

    /// Whether it has a column of this name.
    pub fn has(&self, column: &str) -> bool {
        self.table.position(column).is_some()
    }

    pub(super) fn other_than(&self, used: &[usize]) -> Vec<&str> {
        let columns = self.table.names.iter().enumerate();
        let free = columns.filter(|(at, name)| !used.contains(at) && !names::is_unnamed(name));
        free.map(|(_, name)| name.as_str()).collect()
    }

    /// The one of the `free` columns that has a `usual` name, or else the only one.
    pub(super) fn only(&self, option: &str, usual: &[&str], free: &[&str]) -> Result<usize> {
        let named = usual.iter().find_map(|key| free.iter().find(|name| name_key(name) == *key));
        let name = named.or(free.first().filter(|_| free.len() == 1));
        name.and_then(|name| self.table.position(name)).ok_or_else(|| {
            let columns = self.table.listed();
            self.table.error(format!("choose among its columns {columns} with {option}"))
        })
    }
}

/// Numbers the distinct ids of some graphs or nodes.
pub(super) struct Index {
    keys: HashMap<String, usize>,
    /// The number of each one's id.
    of: Vec<usize>,
}

impl Index {
    pub(super) fn new(ids: &Ids, range: std::ops::Range<usize>) -> Self {
        let mut keys = HashMap::default();
        let key = |item| {
            let next = keys.len();
            *keys.entry(ids.get(item).to_string()).or_insert(next)
        };
        Self { of: range.map(key).collect(), keys }
    }

    /// An id as it is, as a result table escapes it, or as pandas writes it beside a gap.
    pub(super) fn find(&self, cell: &str) -> Option<usize> {
        let spellings = [Some(cell), Some(unescape(cell)), cell.strip_suffix(".0")];
        spellings.into_iter().flatten().find_map(|id| self.keys.get(id).copied())
    }

    /// Those who have each id.
    fn holders(&self) -> Vec<Vec<usize>> {
        let mut holders = vec![Vec::new(); self.keys.len()];
        self.of.iter().enumerate().for_each(|(item, &key)| holders[key].push(item));
        holders
    }
}

/// The items that an id stands for, and the rows that have it. A file that lists just the dataset's
/// items, in order, has a group per item even where ids repeat.
pub(super) struct Group {
    pub(super) items: Vec<usize>,
    pub(super) rows: Vec<usize>,
    /// Whether the rows may be of different records, rejected ones included.
    pub(super) is_mixed: bool,
}

/// The rows of a side file, matched with a dataset's items.
pub(super) struct Join {
    pub(super) column: usize,
    pub(super) groups: Vec<Group>,
    items: usize,
    /// How much of the two matched, unless all did.
    note: Option<String>,
}

impl Join {
    pub(super) fn new(dataset: &Dataset, file: &SideFile) -> Result<Self> {
        let (table, items) = (&file.table, dataset.item_count());
        let index = Index::new(dataset.item_ids(), 0..items);
        let column = id_column(dataset, file, &index)?;
        let rejected: HashSet<&str> =
            dataset.reading.rejected.iter().map(|record| record.id.as_str()).collect();
        let (mut matched, mut strangers) = (Vec::new(), Vec::new());
        for (row, cell) in table.columns[column].iter().enumerate() {
            match index.find(cell) {
                Some(key) => matched.push((row, key)),
                None => strangers.extend((!rejected.contains(cell)).then_some(cell)),
            }
        }
        refuse_shifted(dataset, table, column, &strangers)?;
        let mut rows = vec![Vec::new(); index.keys.len()];
        matched.iter().for_each(|&(row, key)| rows[key].push(row));
        let doubtful: HashSet<usize> =
            rejected.iter().filter_map(|id| index.keys.get(*id).copied()).collect();
        let is_clear = |key: &&usize| !doubtful.contains(key);
        let in_order = matched
            .iter()
            .map(|found| &found.1)
            .filter(is_clear)
            .eq(index.of.iter().filter(is_clear));
        let mut groups = Vec::new();
        for (key, (items, rows)) in index.holders().into_iter().zip(rows).enumerate() {
            if in_order && is_clear(&&key) {
                let own =
                    |(item, row)| Group { items: vec![item], rows: vec![row], is_mixed: false };
                groups.extend(items.into_iter().zip(rows).map(own));
            } else if !rows.is_empty() {
                groups.push(Group { is_mixed: items.len() > 1 || !is_clear(&&key), items, rows });
            }
        }
        let found: usize = groups.iter().map(|group| group.items.len()).sum();
        let note = (found < items || !strangers.is_empty()).then(|| {
            let mut note =
                format!("it has {found} of the {}", counted(items, dataset.level.noun()));
            if let Some(first) = strangers.first() {
                let rows = counted(strangers.len(), "row");
                note += &format!(", and {rows} with other ids (first `{first:.60}`)");
            }
            sentence(table, &note)
        });
        Ok(Self { column, groups, items, note })
    }

    /// Each item's row. Rows with one id must agree in `column`, blanks aside; if they do not, and
    /// the id repeats in the dataset as well, its items get none.
    pub(super) fn rows(
        &self,
        table: &Table,
        column: usize,
        notes: &mut Vec<String>,
    ) -> Result<Vec<Option<usize>>> {
        let (mut rows, mut unclear) = (vec![None; self.items], 0);
        let cell = |row: usize| table.columns[column].get(row);
        for Group { items, rows: own, is_mixed } in &self.groups {
            let mut own = own.iter().copied().filter(|&row| *is_mixed || !cell(row).is_empty());
            let Some(first) = own.next() else { continue };
            match own.find(|&row| cell(row) != cell(first)) {
                None => items.iter().for_each(|&item| rows[item] = Some(first)),
                Some(_) if *is_mixed => unclear += items.len(),
                Some(row) => {
                    let problem = format!(
                        "is also on {}, with another `{}`; keep one value for each id, such as the mean of its replicates",
                        table.place(first),
                        table.names[column]
                    );
                    return Err(table.cell_error(self.column, row, problem));
                }
            }
        }
        self.report(table, unclear, notes);
        Ok(rows)
    }

    pub(super) fn report(&self, table: &Table, unclear: usize, notes: &mut Vec<String>) {
        let unclear = (unclear > 0).then(|| {
            let graphs = counted(unclear, "graph");
            sentence(
                table,
                &format!(
                    "{graphs} with a repeated id could not be told apart, and count as unknown"
                ),
            )
        });
        for note in table.notes.iter().cloned().chain(self.note.clone()).chain(unclear) {
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }
}

/// Where ids are mere positions, a file that counts from another start would give every item the
/// answer of its neighbour.
fn refuse_shifted(
    dataset: &Dataset,
    table: &Table,
    column: usize,
    strangers: &[&str],
) -> Result<()> {
    let position = |item| match dataset.item_ids().get(item) {
        Id::Number(number) => Some(number as i64),
        Id::Text(_) => None,
    };
    let positions = || (0..dataset.item_count()).filter_map(position);
    let rejected = || dataset.reading.rejected.iter().filter_map(|record| record.id.parse().ok());
    let Some((least, most)) = positions().min().zip(positions().max()) else { return Ok(()) };
    let (least, most) = (rejected().fold(least, i64::min), rejected().fold(most, i64::max));
    let is = |cell: &str, number: i64| cell.parse() == Ok(number as f64);
    for (extra, lacking) in [(most + 1, least), (least - 1, most)] {
        if strangers.iter().any(|cell| is(cell, extra))
            && !table.columns[column].iter().any(|cell| is(cell, lacking))
        {
            return Err(table.error(format!(
                "the run numbers its {} from {least} to {most}, but column `{}` has {extra} and lacks {lacking}; \
                 number the rows as the run does",
                dataset.level.plural(),
                table.names[column]
            )));
        }
    }
    Ok(())
}

pub(super) fn sentence(table: &Table, note: &str) -> String {
    format!("{}: {note}.", table.path.file_name().unwrap_or_default().display())
}

/// The named column, or else the usual one that has most of the ids. Ids that are mere positions
/// would match any counter, so only the user's own are also looked for under other names.
fn id_column(dataset: &Dataset, file: &SideFile, index: &Index) -> Result<usize> {
    let table = &file.table;
    let coverage = |&column: &usize| {
        let keys = table.columns[column].iter().filter_map(|cell| index.find(cell));
        (keys.collect::<HashSet<_>>().len(), std::cmp::Reverse(column))
    };
    let best = |columns: Vec<usize>| {
        columns.iter().map(coverage).max().filter(|best| best.0 > 0).map(|best| best.1.0)
    };
    let found = match table.find("--id", file.id.as_deref(), &[])? {
        Some(column) => best(vec![column]),
        None => {
            let own = dataset.reading.columns.iter().filter(|column| column.role == "id");
            let usual =
                if dataset.level == Level::Graph { names::GRAPH_ID } else { names::NODE_ID };
            let usual = own.map(|column| column.name.as_str()).chain(usual.iter().copied());
            let usual = usual.chain(["id", "molid"]).filter_map(|name| table.position(name));
            let is_text = |item| dataset.item_ids().get(item).to_string().parse::<f64>().is_err();
            best(usual.chain((table.header == Header::Absent).then_some(0)).collect()).or_else(
                || {
                    (0..index.of.len())
                        .any(is_text)
                        .then(|| best((0..table.names.len()).collect()))?
                },
            )
        }
    };
    found.ok_or_else(|| {
        let (first, columns) = (dataset.item_ids().get(0), table.listed());
        table.error(format!(
            "cannot find the run's ids, such as `{first}`; name their column among {columns} with --id"
        ))
    })
}
