//! The `similar` job: a finished run and ids or molecules → their nearest items, and what they share.

mod index;
mod query;
mod searcher;
mod summary;

use std::path::{Path, PathBuf};

use glassgraph_analysis::Membership;
use glassgraph_data::words::printable;
use glassgraph_data::{Queries, read_queries};
use serde::Serialize;

pub(crate) use self::index::{INDEX, index_header, index_lines};
pub use self::searcher::Searcher;
use crate::reopen::Moved;
use crate::{Error, Result};

/// What to look for, and in which run.
#[derive(Clone, Debug)]
pub struct SimilarJob {
    /// A folder that `embed` wrote.
    pub run: PathBuf,
    /// What to look for.
    pub query: Query,
    /// The neighbours that each query gets.
    pub count: usize,
    /// Where the run's input is now, if it has moved or changed.
    pub data: Option<PathBuf>,
    /// Where its node table is now.
    pub nodes: Option<PathBuf>,
    /// Where its graph table is now.
    pub graphs: Option<PathBuf>,
}

/// One query or many.
#[derive(Clone, Debug)]
pub enum Query {
    /// An id, a SMILES string, `row:N` or `smiles:TEXT`.
    Text(String),
    /// A file with one of those on each line or in a column, or a file of molecules.
    File(PathBuf),
}

impl SimilarJob {
    /// Looks for the ten items nearest to an id or a SMILES string.
    pub fn new(run: impl AsRef<Path>, query: &str) -> Self {
        let (run, query) = (run.as_ref().into(), Query::Text(query.into()));
        Self { run, query, count: 10, data: None, nodes: None, graphs: None }
    }

    /// Opens the run, to ask it any number of queries.
    pub fn searcher(&self) -> Result<Searcher> {
        Searcher::open(
            &self.run,
            Moved { data: &self.data, nodes: &self.nodes, graphs: &self.graphs },
        )
    }
}

/// The answers to some queries. It prints as a table for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Similar {
    /// An answer per query.
    pub answers: Vec<Answer>,
    /// What a reader should know, a sentence each.
    pub notes: Vec<String>,
}

/// What one query found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Answer {
    /// The query, or its id in a file of molecules.
    pub query: String,
    /// The molecule that an id stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smiles: Option<String>,
    /// Its place among the model's clusters, if the model has any.
    #[serde(flatten)]
    pub membership: Option<Membership>,
    /// The nearest items, nearest first.
    pub neighbours: Vec<Match>,
    /// Why there are none, with the matches of an ambiguous query.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// An item that is near a query.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Match {
    /// Its id.
    pub id: String,
    /// The Euclidean distance between their vectors.
    pub distance: f32,
    /// Its row among the vectors, from 0.
    pub row: usize,
    /// Its cluster.
    pub cluster: usize,
    /// Its class, if it has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The molecule as the model sees it, without stereochemistry or isotopes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smiles: Option<String>,
    /// The kept motifs that both have, the largest first, less those that are parts of another.
    pub motifs: Vec<SharedMotif>,
}

/// A motif that a query and an item both have.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SharedMotif {
    /// Its number in `motifs.csv`.
    pub motif: u32,
    /// Its SMILES or description.
    pub name: String,
}

/// Finds the items of a finished run that are nearest to each query. It is an error if no query
/// can be answered.
pub fn similar(job: &SimilarJob) -> Result<Similar> {
    let searcher = job.searcher()?;
    let found = match &job.query {
        Query::Text(text) => searcher.find(&[text], job.count)?,
        Query::File(path) => match read_queries(path, searcher.is_molecules())? {
            Queries::Molecules(molecules) => searcher.find_like(&molecules, job.count)?,
            Queries::Texts(texts) => {
                searcher.find(&Vec::from_iter(texts.iter().map(String::as_str)), job.count)?
            }
        },
    };
    let errors: Option<Vec<_>> = found.answers.iter().map(|answer| answer.error.as_ref()).collect();
    match (errors.as_deref(), &job.query) {
        (Some([first, ..]), Query::Text(_)) => Err(Error::Input(printable_lines(first))),
        (Some([first, ..]), Query::File(path)) => {
            Err(Error::in_file(path, format!("no query has an answer: {}", printable_lines(first))))
        }
        _ => Ok(found),
    }
}

fn printable_lines(text: &str) -> String {
    Vec::from_iter(text.lines().map(|line| printable(line.into()))).join("\n")
}
