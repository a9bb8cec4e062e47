//! What a query means: an item of the run, or a new molecule.

use std::collections::HashMap;

use glassgraph_analysis::structure_groups;
use glassgraph_chem::Molecule;
use glassgraph_data::words::{counted, grouped, some_of};
use glassgraph_data::write::unescape;
use glassgraph_data::{Dataset, MoleculeBuilder};

use super::index::{Entry, Index};
use crate::Result;

/// The matches that a message lists.
const LISTED: usize = 20;

pub(super) enum Meaning {
    Item(usize),
    Molecule(Molecule),
    /// None or several, and why.
    Unclear(String),
}

/// Reads queries against the ids of one run.
pub(super) struct Reader<'a> {
    index: &'a Index,
    having: HashMap<&'a str, Vec<usize>>,
    /// Whether to look for ids like one that is not there, which takes a pass over all.
    suggests: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(index: &'a Index, queries: &[&'a str]) -> Self {
        let having = index.having(queries.iter().flat_map(|query| spellings(query)));
        Self { index, having, suggests: queries.len() == 1 }
    }

    pub(super) fn meaning(&self, query: &str) -> Result<Meaning> {
        let items = spellings(query).find_map(|id| self.having.get(id));
        let (items, query) = (items.map_or(&[][..], Vec::as_slice), query.trim());
        if let Some(row) = query.strip_prefix("row:").filter(|_| items.is_empty()) {
            let rows = self.index.len();
            let unknown = || format!("`{query}` is not there; rows run from 0 to {}", rows - 1);
            let row = row.trim().parse().ok().filter(|&row| row < rows);
            return Ok(row.map_or_else(|| Meaning::Unclear(unknown()), Meaning::Item));
        }
        let smiles = query.strip_prefix("smiles:").unwrap_or(query);
        let molecule = self.index.header.is_molecules.then(|| Molecule::from_smiles(smiles));
        Ok(match (items, molecule) {
            ([], Some(Ok(molecule))) => Meaning::Molecule(molecule),
            ([], unread) => {
                let nor = unread.and_then(std::result::Result::err);
                let nor = nor.map(|cause| format!(", nor valid SMILES ({cause})"));
                let hint = self.hint(query)?;
                Meaning::Unclear(format!(
                    "`{query}` is no id of this run{}{hint}",
                    nor.unwrap_or_default()
                ))
            }
            (&[item], None | Some(Err(_))) => Meaning::Item(item),
            (&[item], Some(Ok(molecule))) if is_same(&self.index.entry(item)?, &molecule) => {
                Meaning::Item(item)
            }
            (_, molecule) => Meaning::Unclear(self.matches(
                query,
                items,
                molecule.is_some_and(|read| read.is_ok()),
            )?),
        })
    }

    fn hint(&self, query: &str) -> Result<String> {
        if !self.suggests {
            return Ok(String::new());
        }
        let (words, items) = match self.index.resembling(query) {
            like if like.is_empty() => ("the ids are", Vec::from_iter(0..self.index.len())),
            like => ("ids like it are", like),
        };
        let id = |&item: &usize| self.index.entry(item).map(|entry| entry.id);
        let first = items.iter().take(5).map(id).collect::<Result<Vec<_>>>()?;
        let rest = std::iter::repeat_n(String::new(), items.len() - first.len());
        Ok(format!("; {words} {}", some_of(first.into_iter().chain(rest), 5)))
    }

    fn matches(&self, query: &str, items: &[usize], is_smiles: bool) -> Result<String> {
        let count = counted(items.len() + usize::from(is_smiles), "thing");
        let mut text =
            format!("`{query}` is ambiguous, as it matches {count}; ask for one of these:");
        for &item in items.iter().take(LISTED) {
            let Entry { id, smiles, .. } = self.index.entry(item)?;
            let line = format!("\n  row:{item}  {id}  {}", smiles.unwrap_or_default());
            text += line.trim_end();
        }
        if items.len() > LISTED {
            text += &format!("\n  and {} more", grouped(items.len() - LISTED));
        }
        if is_smiles {
            text += &format!("\n  smiles:{query}");
        }
        Ok(text)
    }
}

/// An id as it is, trimmed, as a result table escapes it, or as pandas writes it beside a gap.
fn spellings(query: &str) -> impl Iterator<Item = &str> {
    let trimmed = query.trim();
    [query, trimmed, unescape(trimmed)].into_iter().chain(trimmed.strip_suffix(".0"))
}

fn is_same(entry: &Entry, molecule: &Molecule) -> bool {
    let own = entry.smiles.as_ref().and_then(|smiles| Molecule::from_smiles(smiles).ok());
    own.is_some_and(|own| structure_groups(&dataset_of([&own, molecule])) == [0, 0])
}

pub(super) fn dataset_of<'a>(molecules: impl IntoIterator<Item = &'a Molecule>) -> Dataset {
    let mut builder = MoleculeBuilder::default();
    molecules.into_iter().for_each(|molecule| builder.push(molecule));
    builder.finish()
}
