//! A file of things to look up: molecules, or ids and SMILES as they would be typed.

use std::path::Path;

use super::molecules::{self, ID, Lines};
use super::source::extension;
use super::table::{Header, Opened, Table, names};
use super::{Choices, read};
use crate::column::name_key;
use crate::{Dataset, Error, ReadOptions, Result};

/// What [`read_queries`] found.
#[derive(Debug)]
pub enum Queries {
    /// Structures, with any names that they were given.
    Molecules(Box<Dataset>),
    /// Texts, each an id or a SMILES string.
    Texts(Vec<String>),
}

/// Reads a file of molecules, if those are `wanted`, a table's column of ids, or a list of lines.
pub fn read_queries(path: &Path, wanted: bool) -> Result<Queries> {
    let options = ReadOptions::default();
    if let Some(found) = molecules::read(path, &options, Choices::of(None))? {
        let unwanted = || Error::input(path, "it holds molecules, and the run does not");
        return wanted.then(|| Queries::Molecules(found.into())).ok_or_else(unwanted);
    }
    let usual = [&["query"], names::NODE_ID, ID, names::GRAPH_ID, names::SMILES].concat();
    let is_heading = |cell: &str| usual.contains(&name_key(cell.trim_matches('"')).as_str());
    let is_binary = ["xlsx", "xlsm", "parquet", "pq"].contains(&extension(path).as_str());
    let lines = if is_binary { Vec::new() } else { lines(path)? };
    // An id may hold commas and spaces, so a file is a table only if its name or header says so.
    let is_table = match lines.first() {
        Some(first) if is_heading(first) => {
            Table::is_named_like_one(path) && extension(path) != "txt"
        }
        Some(first) => {
            extension(path) != "txt" && Table::is_named_like_one(path)
                || first.split([',', ';', '\t']).any(is_heading)
        }
        None => is_binary,
    };
    let texts: Vec<String> = if is_table {
        let hints = ReadOptions { id: Some("query".into()), ..options.clone() };
        let mut table = Opened::new(path, &hints, &[])?.finish()?;
        let is_list = table.names.len() == 1;
        if wanted && !is_list && molecules::smiles_column(&table, &options)?.is_some() {
            return Ok(Queries::Molecules(read(path, &options, None)?.into()));
        }
        let named = table.find("", None, &usual)?;
        if named.is_none() && table.header == Header::Unsure {
            table.demote_header();
        }
        let column = named.or(is_list.then_some(0)).ok_or_else(|| {
            let columns = table.listed();
            table.error(format!("head its column of queries `query`; its columns are {columns}"))
        })?;
        table.columns[column].iter().filter(|cell| !cell.is_empty()).map(String::from).collect()
    } else {
        let has_heading = lines.first().is_some_and(|first| is_heading(first));
        lines.into_iter().skip(has_heading.into()).collect()
    };
    if texts.is_empty() {
        return Err(Error::input(path, "it holds no queries"));
    }
    Ok(Queries::Texts(texts))
}

/// The lines that are not blank, trimmed.
fn lines(path: &Path) -> Result<Vec<String>> {
    let (mut lines, mut all) = (Lines::open(path)?, Vec::new());
    while let Some((_, line)) = lines.next()? {
        all.extend(Some(line.trim()).filter(|line| !line.is_empty()).map(String::from));
    }
    Ok(all)
}
