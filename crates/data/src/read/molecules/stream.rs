//! More molecules than should be held at once.
//!
//! A first pass over the file settles its columns, and a second counts its molecules and draws a
//! sample. Each later one gives them all, a part at a time.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::ledger::Ledger;
use super::records::Records;
use super::scan::{Batch, Digest, Layout, Scan};
use crate::read::{Choices, Found, open, read, remember};
use crate::sample::Lowest;
use crate::{
    Dataset, Encoding, Error, Ids, Info, Labels, Part, ReadOptions, Result, Texts, Values,
};

/// The most records in a part.
const PART: usize = 4096;

/// When a file is too long to hold, and what is held in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    /// Up to so many molecules are read whole.
    pub most: usize,
    /// The size of the sample from more; see [`Dataset::sample`].
    pub size: usize,
    /// It decides which are drawn.
    pub seed: u64,
}

/// It is told the records that are done, and their total or 0. Reading stops if it returns true.
pub type Watch<'a> = &'a dyn Fn(usize, usize) -> bool;

/// A long file of molecules that has been surveyed.
pub struct Stream {
    /// What the whole file holds. It lists no rejected records.
    pub info: Info,
    /// The number of those.
    pub rejected: usize,
    /// A label for each of its molecules.
    pub labels: Option<Labels>,
    split: Option<Vec<Part>>,
    source: Source,
    layout: Layout,
}

struct Source {
    path: PathBuf,
    options: ReadOptions,
    encoding: Option<Encoding>,
    /// The file that `path` leads to, and its [`stamp`] at the start.
    file: PathBuf,
    stamp: Option<(u64, SystemTime)>,
}

/// Like [`read`], but of a file with very many molecules it holds only a sample, and also returns
/// the way to them all. A pipe cannot be read twice, so it is held whole.
pub fn read_sample(
    path: &Path,
    options: &ReadOptions,
    encoding: Option<&Encoding>,
    sampling: Sampling,
    watch: Watch,
) -> Result<(Dataset, Option<Stream>)> {
    let (file, mut scan) = match open(path, options, encoding)? {
        Found::Molecules(file, scan) if file.is_file() => (file, scan),
        found => return Ok((found.whole(options, encoding)?, None)),
    };
    let (stamp, mut digest, mut records) = (stamp(&file), Digest::default(), 0);
    while let Some(batch) = scan.next()? {
        digest.add(&batch);
        records += batch.len();
        go_on(watch, records, 0)?;
    }
    if records > sampling.most {
        let (layout, _) = scan.finish(digest.rows, Choices::of(encoding))?;
        let (options, encoding) = (options.clone(), encoding.cloned());
        let source = Source { path: path.into(), options, encoding, file, stamp };
        let (sample, stream) = survey(source, layout, sampling, &|done, _| watch(done, records))?;
        if stream.info.graphs > sampling.most {
            return Ok((sample, Some(stream)));
        }
    }
    Ok((read(path, options, encoding)?, None))
}

fn go_on(watch: Watch, done: usize, total: usize) -> Result<()> {
    let stopped =
        || Error::System { action: "reading".into(), cause: io::ErrorKind::Interrupted.into() };
    if watch(done, total) { Err(stopped()) } else { Ok(()) }
}

/// A molecule of the sample.
struct Drawn {
    /// Its place among the molecules, and among the records.
    place: usize,
    record: usize,
    id: String,
    text: String,
}

fn survey(
    source: Source,
    layout: Layout,
    sampling: Sampling,
    watch: Watch,
) -> Result<(Dataset, Stream)> {
    let (mut parts, mut ledger) = (Parts::new(&source, &layout)?, Ledger::default());
    let (mut lowest, mut counts) = (Lowest::new(sampling.size), Counts::default());
    while let Some((rows, part, kept)) = parts.next()? {
        ledger.add(&layout, &rows, &part, &kept);
        for (at, (key, &row)) in part.sample_keys(sampling.seed).into_iter().zip(&kept).enumerate()
        {
            lowest.offer(key, || Drawn {
                place: counts.molecules + at,
                record: parts.records - rows.len() + row,
                id: part.graph_ids.get(at).to_string(),
                text: structures(&layout, &rows).get(row).into(),
            });
        }
        counts.add(&part);
        go_on(watch, parts.records, 0)?;
    }
    let (rejected, mut drawn) = (parts.records - counts.molecules, lowest.into_values());
    drawn.sort_unstable_by_key(|own| own.place);
    let mut records = Records::default();
    for some in drawn.chunks_mut(PART) {
        let texts = some.iter_mut().map(|own| std::mem::take(&mut own.text));
        records.parse(&texts.collect(), layout.roles.smiles.is_none());
    }
    let mut sample = records.molecules();
    sample.graph_ids = match layout.roles.id {
        Some(_) => Ids::Texts(drawn.iter().map(|own| &own.id).collect()),
        None => Ids::Numbers(drawn.iter().map(|own| own.record as u32).collect()),
    };
    ledger.close(&layout, &mut sample)?;
    // Its labels and its split are still those of the whole file.
    let info = counts.into_info(Info::of(&sample));
    let (labels, split) = (sample.labels.take(), sample.split.take());
    let stream = Stream { info, rejected, labels, split, source, layout };
    stream.answer(&mut sample, &Vec::from_iter(drawn.iter().map(|own| own.place)));
    Ok((remember(sample, &stream.source.options, stream.source.encoding.as_ref()), stream))
}

impl Stream {
    /// Reads the file again. Each part has its molecules' ids, labels and split, and its rejected
    /// records; it may have no molecule.
    pub fn parts(&self) -> Result<impl Iterator<Item = Result<Dataset>> + Send> {
        let (mut parts, mut done) = (Parts::new(&self.source, &self.layout)?, 0);
        let mut next = move || -> Result<Option<Dataset>> {
            let Some((_, mut part, _)) = parts.next()? else { return Ok(None) };
            let places = Vec::from_iter(done..done + part.graphs.len());
            done += places.len();
            if done > self.info.graphs {
                return Err(self.source.changed());
            }
            self.answer(&mut part, &places);
            Ok(Some(part))
        };
        Ok(std::iter::from_fn(move || next().transpose()))
    }

    /// Gives `dataset` the labels and the split of the molecules in these `places`.
    fn answer(&self, dataset: &mut Dataset, places: &[usize]) {
        dataset.labels = self.labels.as_ref().map(|all| all.select(places));
        dataset.split = self.split.as_ref().map(|all| places.iter().map(|&at| all[at]).collect());
    }
}

impl Source {
    fn changed(&self) -> Error {
        Error::input(&self.file, "it changed while it was being read")
    }
}

/// A file's size, and when it was written.
fn stamp(file: &Path) -> Option<(u64, SystemTime)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn structures<'a>(layout: &Layout, rows: &'a Batch) -> &'a Texts {
    layout.roles.smiles.map_or(&rows.molfiles, |column| &rows.columns[column])
}

/// A pass that reads the molecules.
struct Parts<'a> {
    source: &'a Source,
    layout: &'a Layout,
    scan: Box<dyn Scan>,
    batch: Batch,
    /// The records that have been given, of that batch and of the file.
    given: usize,
    records: usize,
}

impl<'a> Parts<'a> {
    fn new(source: &'a Source, layout: &'a Layout) -> Result<Self> {
        let Found::Molecules(_, scan) =
            open(&source.path, &source.options, source.encoding.as_ref())?
        else {
            return Err(source.changed());
        };
        Ok(Self { source, layout, scan, batch: Batch::default(), given: 0, records: 0 })
    }

    /// The next records, their molecules, and the row of each of those.
    fn next(&mut self) -> Result<Option<(Batch, Dataset, Vec<usize>)>> {
        while self.given == self.batch.len() {
            let batch = self.scan.next();
            if stamp(&self.source.file) != self.source.stamp {
                return Err(self.source.changed());
            }
            let Some(batch) = batch? else { return Ok(None) };
            (self.batch, self.given) = (batch, 0);
        }
        let mut rows = self.batch.part(self.given..self.batch.len().min(self.given + PART));
        let smiles = self.layout.roles.smiles;
        if smiles.is_some_and(|column| column >= rows.columns.len()) {
            // A column that comes up only later is blank here.
            let blank: Texts = std::iter::repeat_n("", rows.len()).collect();
            rows.columns.resize(self.layout.table.names.len(), blank);
        }
        let mut records = Records::default();
        records.parse(structures(self.layout, &rows), smiles.is_none());
        let (part, kept) = records.finish(self.layout, &rows, self.records);
        (self.given, self.records) = (self.given + rows.len(), self.records + rows.len());
        Ok(Some((rows, part, kept)))
    }
}

/// What [`Info`] counts in the molecules themselves.
#[derive(Default)]
struct Counts {
    molecules: usize,
    atoms: usize,
    bonds: usize,
    isolated: usize,
    /// The categories of the atoms and of the bonds, with their columns.
    features: [BTreeSet<(usize, String)>; 2],
}

impl Counts {
    fn add(&mut self, part: &Dataset) {
        let info = Info::of(part);
        self.molecules += info.graphs;
        self.atoms += info.nodes;
        self.bonds += info.edges;
        self.isolated += info.isolated_nodes;
        for (all, columns) in self.features.iter_mut().zip([&part.node_columns, &part.edge_columns])
        {
            for (at, column) in columns.iter().enumerate() {
                if let Values::Categories(categories) = &column.values {
                    all.extend(categories.names.iter().map(|name| (at, name.clone())));
                }
            }
        }
    }

    fn into_info(self, others: Info) -> Info {
        let [features, edge_features] = self.features.map(|all| all.len());
        Info {
            graphs: self.molecules,
            nodes: self.atoms,
            edges: self.bonds,
            scored_edges: self.bonds,
            isolated_nodes: self.isolated,
            features,
            edge_features,
            ..others
        }
    }
}
