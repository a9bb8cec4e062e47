//! A run's vectors and edge scores, read back.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use foldhash::HashMap;

use crate::read::table::{Opened, Table};
use crate::words::{counted, grouped};
use crate::write::unescape;
use crate::{Dataset, Error, Id, Level, Part, ReadOptions, Result, Texts};

/// A float32 matrix in an `.npy` file, as its width and its values, row after row.
pub fn read_npy(path: &Path, rows: usize) -> Result<(usize, Vec<f32>)> {
    let read = || {
        let file = npyz::NpyFile::new(BufReader::new(File::open(path)?))?;
        let (shape, order) = (file.shape().to_vec(), file.order());
        if !matches!(shape[..], [found, width] if found == rows as u64 && width > 0)
            || order != npyz::Order::C
        {
            let wanted = counted(rows, "row");
            return Err(io::Error::other(format!(
                "its shape is {shape:?}, not {wanted} in C order"
            )));
        }
        Ok((shape[1] as usize, file.into_vec()?))
    };
    read().map_err(|cause| Error::input(path, cause))
}

/// The table of vectors, as their width and their values in the order of the dataset's items.
pub fn read_vectors(path: &Path, dataset: &Dataset) -> Result<(usize, Vec<f32>)> {
    let table = open(path)?;
    let rows = item_rows(&table, dataset)?;
    let names = (0..).map(|at| format!("z{at}"));
    let width = names.clone().take_while(|name| table.position(name).is_some()).count().max(1);
    let mut values = vec![0.0; rows.len() * width];
    for (at, name) in names.take(width).enumerate() {
        let own = numbers(&table, &name, &rows, "a finite number", |value| value.is_finite())?;
        values.iter_mut().skip(at).step_by(width).zip(own).for_each(|(all, own)| *all = own);
    }
    Ok((width, values))
}

/// The score of each of the dataset's edges, from the table of edges.
pub fn read_scores(path: &Path, dataset: &Dataset) -> Result<Vec<f32>> {
    let (graphs, edges) = (&dataset.graphs, dataset.graphs.edges());
    if edges.is_empty() {
        return Ok(Vec::new());
    }
    let table = open(path)?;
    let owners = graphs.graph_of_each_edge();
    let mut key = vec!["source", "target"];
    key.extend((dataset.level == Level::Graph).then_some("graph"));
    key.extend(dataset.edge_rows.is_some().then_some("row"));
    let rows =
        rows_of(&table, &key, edges.len(), |edge, part| match (key[part], &dataset.edge_rows) {
            ("graph", _) => dataset.graph_ids.get(owners[edge] as usize),
            ("row", Some(rows)) => Id::Number(rows[edge].into()),
            _ => dataset.node_ids.get(edges[edge][part] as usize),
        })?;
    numbers(&table, "score", &rows, "from 0 to 1", |score| (0.0..=1.0).contains(&score))
}

/// Each item's part of the split that a run learnt with, from its table of predictions.
pub fn read_split(path: &Path, dataset: &Dataset) -> Result<Vec<Part>> {
    let table = open(path)?;
    let parts = table.split(column(&table, "split")?)?;
    Ok(item_rows(&table, dataset)?.into_iter().map(|row| parts[row]).collect())
}

fn item_rows(table: &Table, dataset: &Dataset) -> Result<Vec<usize>> {
    rows_of(table, &["id"], dataset.item_count(), |item, _| dataset.item_ids().get(item))
}

/// A CSV file that still starts as it was written is read to the letter, since an id such as `# 1`
/// would otherwise pass for a comment.
fn open(path: &Path) -> Result<Table> {
    let exact = || -> csv::Result<Option<Table>> {
        let mut reader = csv::Reader::from_path(path)?;
        let first = reader.byte_headers()?.get(0).unwrap_or_default();
        if !matches!(first, b"id" | b"graph" | b"source") {
            return Ok(None);
        }
        let names: Vec<String> = reader.headers()?.iter().map(String::from).collect();
        let columns = vec![Texts::default(); names.len()];
        let mut table =
            Table { path: path.into(), names, columns, is_text: true, ..Table::default() };
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record)? {
            table
                .columns
                .iter_mut()
                .zip(&record)
                .for_each(|(column, cell)| column.push(cell.trim()));
            table.lines.push(record.position().map_or(0, |at| at.line() as u32));
        }
        Ok(Some(table))
    };
    match exact().map_err(|cause| Error::input(path, cause))? {
        Some(table) => Ok(table),
        None => Opened::new(path, &ReadOptions::default(), &[])?.finish(),
    }
}

fn column(table: &Table, name: &str) -> Result<usize> {
    table.position(name).ok_or_else(|| table.error(format!("it has no column `{name}`")))
}

fn numbers(
    table: &Table,
    name: &str,
    rows: &[usize],
    wanted: &str,
    fits: impl Fn(f32) -> bool,
) -> Result<Vec<f32>> {
    let column = column(table, name)?;
    let all = table.numbers_or(column, |_| format!("is not {wanted}"))?;
    let value = |&row: &usize| {
        let wrong = || table.cell_error(column, row, format!("is not {wanted}"));
        Some(all[row] as f32).filter(|&value| fits(value)).ok_or_else(wrong)
    };
    rows.iter().map(value).collect()
}

/// The row of each of `count` things, whose `id` in each of the `key` columns is known. The table
/// may have been sorted since it was written.
fn rows_of<'a>(
    table: &Table,
    key: &[&str],
    count: usize,
    id: impl Fn(usize, usize) -> Id<'a>,
) -> Result<Vec<usize>> {
    let columns: Vec<usize> = key.iter().map(|name| column(table, name)).collect::<Result<_>>()?;
    if table.len() != count {
        let (found, count) = (counted(table.len(), "row"), grouped(count));
        return Err(table.error(format!("it has {found}, and the data calls for {count}")));
    }
    let is_escaped = table.is_text;
    let cells = |row: usize| {
        let cells = columns.iter().map(move |&column| table.columns[column].get(row));
        cells.map(move |cell| if is_escaped { unescape(cell) } else { cell })
    };
    let is_same = |cell: &str, id: Id| match id {
        Id::Text(text) => cell == text.trim(),
        Id::Number(number) => cell.parse() == Ok(number),
    };
    if (0..count).all(|row| cells(row).enumerate().all(|(at, cell)| is_same(cell, id(row, at)))) {
        return Ok((0..count).collect());
    }
    let mut waiting = HashMap::<Vec<String>, VecDeque<usize>>::default();
    for row in 0..count {
        waiting.entry(cells(row).map(String::from).collect()).or_default().push_back(row);
    }
    let row = |thing| {
        let ids: Vec<String> = (0..key.len()).map(|at| id(thing, at).to_string()).collect();
        waiting.get_mut(&ids).and_then(VecDeque::pop_front).ok_or_else(|| {
            let named = key.iter().zip(&ids).map(|(name, id)| format!("{name} `{id:.60}`"));
            table.error(format!("it has no row for {}", Vec::from_iter(named).join(", ")))
        })
    };
    (0..count).map(row).collect()
}
