//! Which benchmark a path holds, judged by file names alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::bundle::{Bundle, is_archive, visible_names};
use super::tu;
use crate::read::source;
use crate::{Error, Result};

/// How many folders that hold nothing else may wrap a dataset.
const MAX_WRAPPERS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Layout {
    Tu,
    Planetoid,
    Linqs,
    Ogb,
    /// A folder with a pickle per split.
    SpMotif,
    Pickle,
    Csr,
}

impl Layout {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tu => "TU",
            Self::Planetoid => "Planetoid",
            Self::Linqs => "LINQS",
            Self::Ogb => "OGB",
            Self::SpMotif => "SPMotif",
            Self::Pickle => "pickled",
            Self::Csr => "CSR npz",
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Found {
    pub layout: Layout,
    /// What the names of the dataset's files start with.
    pub stem: String,
}

pub(super) fn find(path: &Path) -> Result<Option<(Bundle, Found)>> {
    let mut path = path.to_owned();
    for _ in 0..=MAX_WRAPPERS {
        if !path.is_dir() {
            return find_in_file(&path);
        }
        // OGB keeps its splits beside `raw`.
        let above = path.parent().filter(|_| path.ends_with("raw")).map(Bundle::folder);
        let above = above.filter(|above| is_ogb(above, ""));
        let bundle = above.unwrap_or_else(|| Bundle::folder(&path));
        let names = bundle.names().into_iter().filter(|name| !is_whole_dataset(Path::new(name)));
        if let Some(found) = choose(&bundle, &path, names.chain(split_files(&bundle)))? {
            return Ok(Some((bundle, found)));
        }
        let mut inside = visible_names(&path);
        inside.retain(|name| !is_paperwork(name));
        if inside == ["processed", "raw"] {
            inside.remove(0);
        }
        let inside: Vec<_> = inside.iter().map(|name| path.join(name)).collect();
        match &inside[..] {
            [only] if only.is_dir() || is_whole_dataset(only) => path = only.clone(),
            [_, _, ..] if inside.iter().all(|path| is_whole_dataset(path)) => {
                return Err(several(&path, inside));
            }
            _ => break,
        }
    }
    Ok(None)
}

/// The path is an archive, runs through one, or is one of a dataset's files.
fn find_in_file(path: &Path) -> Result<Option<(Bundle, Found)>> {
    let Some(file) = path.ancestors().find(|above| above.is_file()) else { return Ok(None) };
    if !is_archive(file) {
        let name = path.file_name().and_then(|name| name.to_str()).filter(|_| file == path);
        let bundle = Bundle::folder(path.parent().unwrap_or(path));
        return Ok(name.and_then(|name| as_file(&bundle, name)).map(|found| (bundle, found)));
    }
    let bundle = Bundle::archive(file)?;
    let member = path.strip_prefix(file).unwrap_or(path);
    let mut names = bundle.names();
    names.retain(|name| {
        Path::new(name).starts_with(member) && source::extension(name.as_ref()) != "npz"
    });
    let found = match &names[..] {
        [name] if Path::new(name) == member => as_file(&bundle, name),
        _ => choose(&bundle, path, names.into_iter())?,
    };
    match found {
        None if file != path => Err(Error::input(path, "the archive holds no such dataset")),
        found => Ok(found.map(|found| (bundle, found))),
    }
}

/// The one dataset that `names` belong to.
fn choose(
    bundle: &Bundle,
    path: &Path,
    names: impl Iterator<Item = String>,
) -> Result<Option<Found>> {
    let mut datasets = BTreeMap::new();
    for name in names {
        if let Some(found) = as_part(bundle, &name) {
            datasets.entry(found).or_insert(name);
        }
    }
    // A pickle beside a layout of many files is a copy, or something else.
    if datasets.keys().any(|found| found.layout < Layout::Pickle) {
        datasets.retain(|found, _| found.layout < Layout::Pickle);
    }
    if datasets.len() > 1 {
        let choices = datasets.iter().map(|(found, name)| match found.layout {
            Layout::Ogb | Layout::SpMotif => bundle.path(&found.stem),
            _ => bundle.path(name),
        });
        return Err(several(path, choices.collect()));
    }
    Ok(datasets.into_keys().next())
}

fn several(path: &Path, choices: Vec<PathBuf>) -> Error {
    let shown: Vec<_> = choices.iter().take(8).map(|path| path.display().to_string()).collect();
    let more = if shown.len() < choices.len() { ", …" } else { "" };
    let (count, shown) = (choices.len(), shown.join(", "));
    Error::input(path, format!("it holds {count} datasets; give the path of one: {shown}{more}"))
}

/// The dataset that is meant when a file is named.
fn as_file(bundle: &Bundle, name: &str) -> Option<Found> {
    let layout = match &*source::extension(name.as_ref()) {
        "pkl" | "pickle" | "npy" => Layout::Pickle,
        "npz" => Layout::Csr,
        _ => return as_part(bundle, name),
    };
    Some(Found { layout, stem: name.into() })
}

/// The dataset that a file of a folder or archive belongs to.
fn as_part(bundle: &Bundle, name: &str) -> Option<Found> {
    let found = |layout, stem: &str| Some(Found { layout, stem: stem.into() });
    let (folder, file) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
    let ending = |endings: &[&str]| endings.iter().find_map(|ending| name.strip_suffix(ending));
    if let Some(stem) = tu::stem(bundle, name) {
        return found(Layout::Tu, stem);
    }
    let planetoid = [".graph", ".allx", ".ally", ".tx", ".ty", ".x", ".y", ".test.index"];
    if let Some(stem) = ending(&planetoid).filter(|_| file.starts_with("ind.")) {
        return found(Layout::Planetoid, stem);
    }
    let linqs = ending(&[".content", ".cites"]);
    if let Some(stem) = linqs.filter(|stem| bundle.has(&format!("{stem}.content"))) {
        return found(Layout::Linqs, stem);
    }
    if let Some(stem) = folder.strip_suffix("raw/").filter(|stem| is_ogb(bundle, stem)) {
        return found(Layout::Ogb, stem);
    }
    if SPLIT_FILES.contains(&file) {
        return found(Layout::SpMotif, folder);
    }
    ending(&[".pkl", ".pickle"]).and_then(|_| found(Layout::Pickle, name))
}

/// SPMotif's files, in the order of a split's parts.
pub(super) const SPLIT_FILES: [&str; 3] = ["train.npy", "val.npy", "test.npy"];

fn split_files(bundle: &Bundle) -> impl Iterator<Item = String> {
    let names = SPLIT_FILES.into_iter().flat_map(|name| [name.into(), format!("raw/{name}")]);
    names.filter(|name| bundle.has(name))
}

fn is_ogb(bundle: &Bundle, stem: &str) -> bool {
    let names = ["num-node-list.csv.gz", "num-node-list.csv", "num-edge-list.csv.gz"];
    names.iter().any(|name| bundle.has(&format!("{stem}raw/{name}")))
}

/// Whether such a file, if it is a benchmark at all, is one by itself.
fn is_whole_dataset(path: &Path) -> bool {
    is_archive(path) || matches!(&*source::extension(path), "pkl" | "pickle" | "npy" | "npz")
}

fn is_paperwork(name: &str) -> bool {
    let name = name.to_lowercase();
    ["readme", "license", "licence", "notice", "run.json"].iter().any(|own| name.starts_with(own))
}
