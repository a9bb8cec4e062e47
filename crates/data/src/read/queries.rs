//! A file of things to look up: molecules, or ids and SMILES as they would be typed.

use std::path::Path;

use super::molecules::{self, ID, Lines};
use super::source::extension;
use super::table::{Header, Opened, names};
use super::{Choices, read};
use crate::column::name_key;
use crate::{Dataset, Error, ReadOptions, Result};

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const HEADER_WITHIN: usize = 10;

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
    if let Some(scan) = molecules::open(path, &options, Choices::of(None))? {
        let found = molecules::whole(scan, Choices::of(None))?;
        let unwanted = || Error::input(path, "it holds molecules, and the run does not");
        return wanted.then(|| Queries::Molecules(found.into())).ok_or_else(unwanted);
    }
    let usual = [&["query"], names::NODE_ID, ID, names::GRAPH_ID, names::SMILES].concat();
    let is_heading = |cell: &str| usual.contains(&name_key(cell.trim_matches('"')).as_str());
    let is_binary = ["xlsx", "xlsm", "parquet", "pq"].contains(&extension(path).as_str());
    let lines = if is_binary { Vec::new() } else { lines(path)? };
    // An id may hold commas and spaces, so text is a table only if it has a header of several names.
    let is_header =
        |line: &String| line.contains(SEPARATORS) && line.split(SEPARATORS).any(is_heading);
    let is_table = is_binary || lines.iter().take(HEADER_WITHIN).any(is_header);
    let texts: Vec<String> = if is_table {
        let hints = ReadOptions { id: Some("query".into()), ..options.clone() };
        let mut table = Opened::new(path, &hints, &[])?.finish()?;
        let is_list = table.names.len() == 1;
        let may_be_molecules = wanted && !is_list && table.position("query").is_none();
        if may_be_molecules && molecules::smiles_column(&table, &options)?.is_some() {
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

/// The lines that are not blank, less the quotes and the empty cells that a spreadsheet adds.
fn lines(path: &Path) -> Result<Vec<String>> {
    let (mut lines, mut all) = (Lines::open(path)?, Vec::new());
    while let Some((_, line)) = lines.next()? {
        let line = line.trim_end_matches([',', ';', '\t', ' ']).trim();
        let quoted = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let line = quoted.map_or_else(|| line.into(), |text| text.replace("\"\"", "\""));
        all.extend((!line.is_empty()).then_some(line));
    }
    Ok(all)
}
