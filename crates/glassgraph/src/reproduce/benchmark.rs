//! The papers' datasets, as they used them.

use std::path::PathBuf;

use glassgraph_data::fetch::FetchOptions;
use glassgraph_data::generate::{GenerateOptions, generate};
use glassgraph_data::words::counted;
use glassgraph_data::{Answers, Dataset, Part, ReadOptions};

use crate::input::Provenance;
use crate::output::Output;
use crate::{Observer, Result, fetch};

/// The graphs or nodes that each dataset has in the papers.
const SIZES: [(&str, usize); 11] = [
    ("ba2motifs", 1000),
    ("mutag", 2951),
    ("spmotif", 18_000),
    ("tree-cycles", 871),
    ("tree-grid", 1231),
    ("cora", 2708),
    ("citeseer", 3327),
    ("pubmed", 19_717),
    ("amazon-photo", 7650),
    ("amazon-computers", 13_752),
    ("coauthor-cs", 18_333),
];

pub(super) struct Benchmark {
    pub(super) name: &'static str,
    /// Absent if it is generated.
    pub(super) path: Option<PathBuf>,
    pub(super) hash: String,
    pub(super) dataset: Dataset,
}

impl Benchmark {
    /// Reads the `given` copy. Without one, SPMotif is generated and the rest are downloaded.
    pub(super) fn open(
        name: &'static str,
        given: Option<PathBuf>,
        output: &mut Output,
        observer: &dyn Observer,
    ) -> Result<Self> {
        output.begin(observer, &format!("Reading {name}"))?;
        if name == "spmotif" && given.is_none() {
            let options = GenerateOptions { published: true, ..GenerateOptions::default() };
            let dataset = generate(name, &options)?.into_dataset();
            return Ok(Self { name, path: None, hash: "generated".into(), dataset });
        }
        let upstream = if name == "mutag" { "mutagenicity" } else { name };
        let path = given.map_or_else(|| fetch(upstream, &FetchOptions::default(), observer), Ok)?;
        let mut dataset = glassgraph_data::read(&path, &ReadOptions::default(), None)?;
        output.protect(&dataset.reading.files)?;
        let hash = Provenance::new(&path, &dataset.reading.files, None)?.hash;
        if name == "mutag" {
            dataset = filter_mutagens(dataset)?;
        }
        Ok(Self { name, path: Some(path), hash, dataset })
    }

    /// A sentence, on a new line, if this cannot be the data that the published figures are of.
    pub(super) fn mismatch(&self) -> Option<String> {
        let (name, count) = (self.name, self.dataset.item_count());
        let &(_, published) = SIZES.iter().find(|size| size.0 == name && size.1 != count)?;
        Some(format!(
            "\nThis `{name}` has {} and the paper's has {published}, so their figures do not compare.",
            counted(count, self.dataset.level.noun())
        ))
    }

    /// The labels and ground truth, with the data's own split or else one of 80/10/10 by `seed`.
    pub(super) fn answers(&self, seed: u64) -> Answers {
        let mut answers = Answers::of(&self.dataset);
        let count = self.dataset.item_count();
        answers.split.get_or_insert_with(|| {
            let part = |at: usize| match 10 * at / count {
                ..8 => Part::Train,
                8 => Part::Validation,
                _ => Part::Test,
            };
            let mut parts: Vec<Part> = (0..count).map(part).collect();
            fastrand::Rng::with_seed(seed).shuffle(&mut parts);
            parts
        });
        answers
    }
}

/// The paper's "Mutag": Mutagenicity less the mutagens (class 0) that have no marked bond, with
/// the marks of other molecules erased, and without bond types.
fn filter_mutagens(mut dataset: Dataset) -> Result<Dataset> {
    let mut answers = Answers::of(&dataset);
    let known = answers.explain_only(&dataset, "0")?;
    dataset.edge_truth =
        answers.edge_truth.map(|truth| truth.into_iter().map(|mark| mark == Some(true)).collect());
    dataset.edge_columns.clear();
    Ok(dataset.subset(&known))
}
