//! Where each benchmark is published.

use crate::{Error, Result};

const PGEXPLAINER: &str = "https://github.com/flyingdoog/PGExplainer/raw/master/dataset";
const PLANETOID: &str = "https://github.com/kimiyoung/planetoid/raw/master/data";
const SHCHUR: &str = "https://github.com/shchur/gnn-benchmark/raw/master/data/npz";
const OGB: &str = "https://snap.stanford.edu/ogb/data/graphproppred/csv_mol_download";
const TU: &str = "https://www.chrsmrrs.com/graphkerneldatasets";

/// A name, its site, and its file there, which may go on to a member.
const CATALOGUE: [(&str, &str, &str); 17] = [
    ("ba2motifs", PGEXPLAINER, "BA-2motif.pkl"),
    ("mutagenicity", PGEXPLAINER, "Mutagenicity.zip"),
    ("ba-shapes", PGEXPLAINER, "datasets.zip/syn1.pkl"),
    ("ba-community", PGEXPLAINER, "datasets.zip/syn2.pkl"),
    ("tree-cycles", PGEXPLAINER, "datasets.zip/syn3.pkl"),
    ("tree-grid", PGEXPLAINER, "datasets.zip/syn4.pkl"),
    ("cora", PLANETOID, "ind.cora.graph"),
    ("citeseer", PLANETOID, "ind.citeseer.graph"),
    ("pubmed", PLANETOID, "ind.pubmed.graph"),
    ("amazon-photo", SHCHUR, "amazon_electronics_photo.npz"),
    ("amazon-computers", SHCHUR, "amazon_electronics_computers.npz"),
    ("coauthor-cs", SHCHUR, "ms_academic_cs.npz"),
    ("ogbg-molbbbp", OGB, "bbbp.zip"),
    ("MUTAG", TU, "MUTAG.zip"),
    ("PROTEINS", TU, "PROTEINS.zip"),
    ("ENZYMES", TU, "ENZYMES.zip"),
    ("DD", TU, "DD.zip"),
];

/// The datasets that are known by name. Any other name is looked for in the TU collection.
pub fn names() -> impl ExactSizeIterator<Item = &'static str> {
    CATALOGUE.iter().map(|entry| entry.0)
}

pub(super) struct Source {
    pub site: &'static str,
    /// Its folder in the cache.
    pub folder: &'static str,
    pub files: Vec<String>,
    /// The path to read, within the folder.
    pub entry: String,
    /// Whether the name is only presumed to be in the TU collection.
    pub is_guess: bool,
}

pub(super) fn look_up(name: &str) -> Result<Source> {
    let key = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    if key(name).starts_with("spmotif") {
        return Err(Error::Usage("SPMotif has no fixed file; use `data generate spmotif`".into()));
    }
    let known = CATALOGUE.iter().find(|entry| key(entry.0) == key(name));
    let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && name.len() <= 100;
    let (site, entry) = match known {
        Some(&(_, site, entry)) => (site, entry.to_owned()),
        None if is_plain => (TU, format!("{name}.zip")),
        None => return Err(unknown(name)),
    };
    let files = match entry.strip_suffix("graph") {
        Some(stem) => {
            let parts = ["x", "y", "tx", "ty", "allx", "ally", "graph", "test.index"];
            parts.map(|part| format!("{stem}{part}")).to_vec()
        }
        None => entry.split('/').take(1).map(String::from).collect(),
    };
    let folder = match site {
        PGEXPLAINER => "pgexplainer",
        PLANETOID => "planetoid",
        SHCHUR => "gnn-benchmark",
        OGB => "ogb",
        _ => "tu",
    };
    Ok(Source { site, folder, files, entry, is_guess: known.is_none() })
}

pub(super) fn unknown(name: &str) -> Error {
    let known = names().collect::<Vec<_>>().join(", ");
    Error::Usage(format!(
        "there is no dataset `{}`; choose from {known}, or give a TU dataset's name in its own \
         letter case",
        name.escape_debug()
    ))
}
