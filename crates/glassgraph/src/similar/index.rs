//! What a search says about each item, so that it need not read the input.
//!
//! The first line is a JSON [`Header`], and each other line an item's [`Entry`]. Only the lines
//! that a search needs are parsed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glassgraph_analysis::{Membership, Vocabulary, molecule_smiles};
use glassgraph_data::Dataset;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::input::classes;
use crate::{Error, Overview, Result};

pub(crate) const INDEX: &str = "search.jsonl";
const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    format: u32,
    pub(super) width: usize,
    pub(super) is_molecules: bool,
    pub(super) vocabulary: Vocabulary,
}

/// It is written as a list, with a tab after the id.
#[derive(Debug, Deserialize)]
pub(super) struct Entry {
    pub(super) id: String,
    pub(super) smiles: Option<String>,
    pub(super) label: Option<String>,
    pub(super) cluster: usize,
    pub(super) motifs: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct Index {
    pub(super) header: Header,
    path: PathBuf,
    text: String,
    /// Where each item's line starts, and where the last ends.
    starts: Vec<usize>,
}

/// The content of the file.
pub(super) fn index_text(dataset: &Dataset, overview: &Overview, width: usize) -> String {
    index_header(dataset, overview, width)
        + &index_lines(dataset, &overview.members, &overview.motifs.of_item)
}

pub(crate) fn index_header(dataset: &Dataset, overview: &Overview, width: usize) -> String {
    let (is_molecules, vocabulary) = (dataset.is_molecules(), overview.motifs.vocabulary.clone());
    json(&Header { format: FORMAT, width, is_molecules, vocabulary }) + "\n"
}

/// The entries of items with these clusters and motifs.
pub(crate) fn index_lines(
    dataset: &Dataset,
    members: &[Membership],
    motifs: &[Vec<u32>],
) -> String {
    let smiles = molecule_smiles(dataset);
    let line = |item: usize| {
        let label = classes(dataset).and_then(|classes| Some(&classes.names[classes.get(item)?]));
        let smiles = smiles.as_ref().map(|all| &all[item]);
        let rest = json(&(smiles, label, members[item].cluster, &motifs[item]));
        format!("[{},\t{}\n", json(&dataset.item_ids().get(item).to_string()), &rest[1..])
    };
    (0..members.len()).into_par_iter().map(line).collect()
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}

impl Index {
    /// `None` unless `text` is an index in this version's format. Errors will name `path`.
    pub(super) fn new(text: String, path: &Path) -> Option<Self> {
        let header: Header = serde_json::from_str(text.lines().next()?).ok()?;
        let starts: Vec<usize> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
        let is_sound = header.format == FORMAT && header.width > 0 && starts.len() > 1;
        is_sound.then(|| Self { header, path: path.into(), text, starts })
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    fn line(&self, item: usize) -> &str {
        &self.text[self.starts[item]..self.starts[item + 1]]
    }

    pub(super) fn entry(&self, item: usize) -> Result<Entry> {
        serde_json::from_str(self.line(item)).map_err(|_| {
            Error::in_file(&self.path, format!("line {} is damaged; delete the file", item + 2))
        })
    }

    /// An item's id, in JSON.
    fn quoted_id(&self, item: usize) -> &str {
        let start = self.line(item).split_once('\t').map_or("", |(start, _)| start);
        start.strip_prefix('[').and_then(|id| id.strip_suffix(',')).unwrap_or_default()
    }

    /// The items that have each of these `ids`, in one pass.
    pub(super) fn having<'a>(
        &self,
        ids: impl Iterator<Item = &'a str>,
    ) -> HashMap<&'a str, Vec<usize>> {
        let wanted: HashMap<String, &str> = ids.map(|id| (json(&id), id)).collect();
        let items = (0..if wanted.is_empty() { 0 } else { self.len() }).into_par_iter();
        let found: Vec<_> =
            items.filter_map(|item| Some((*wanted.get(self.quoted_id(item))?, item))).collect();
        let mut having = HashMap::<_, Vec<_>>::new();
        found.into_iter().for_each(|(id, item)| having.entry(id).or_default().push(item));
        having
    }

    /// The items whose ids hold `text`, whatever its case.
    pub(super) fn resembling(&self, text: &str) -> Vec<usize> {
        let text = text.to_lowercase();
        let resembles = |&item: &usize| self.quoted_id(item).to_lowercase().contains(&text);
        (0..self.len()).into_par_iter().filter(resembles).collect()
    }
}
