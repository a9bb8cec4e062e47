//! Exact search among a run's vectors, in memory or in its folder.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use glassgraph_analysis::{Matrix, Membership, Neighbour, search};
use glassgraph_data::words::some_of;
use glassgraph_data::{Dataset, MappedMatrix};
use glassgraph_models::{Embedder, Embedding};

use super::index::{Entry, INDEX, Index, index_text};
use super::query::{Meaning, Reader, dataset_of};
use super::{Answer, Match, SharedMotif, Similar};
use crate::embed::{ARRAY, saved_clusters};
use crate::input::read_model;
use crate::output::MODEL;
use crate::reopen::{Moved, Origin, Reopened};
use crate::{Overview, Result};

/// Finds the items nearest to ids and to new molecules. Make it once, and ask it often.
pub struct Searcher {
    model: Embedder,
    index: Index,
    vectors: Box<dyn AsRef<[f32]> + Send + Sync>,
    notes: Vec<String>,
}

struct Shared(Arc<Embedding>);

impl AsRef<[f32]> for Shared {
    fn as_ref(&self) -> &[f32] {
        &self.0.vectors
    }
}

/// What is searched for.
struct Probe {
    vector: Vec<f32>,
    motifs: Vec<u32>,
    /// The item that it is, which is not its own neighbour.
    item: Option<usize>,
}

impl Searcher {
    /// Searches the `embedding` that `model` made of `dataset`, in memory.
    pub fn new(
        dataset: &Dataset,
        model: Embedder,
        embedding: Arc<Embedding>,
        overview: &Overview,
    ) -> Self {
        let index = Index::new(index_text(dataset, overview, embedding.dim), INDEX.as_ref());
        let index = index.expect("it was just written");
        Self { model, index, vectors: Box::new(Shared(embedding)), notes: Vec::new() }
    }

    /// Searches the files of a run if they answer to its input, and else embeds that again.
    pub(super) fn open(folder: &Path, moved: Moved) -> Result<Self> {
        let path = folder.join(INDEX);
        let index = || Index::new(fs::read_to_string(&path).ok()?, &path);
        let (is_intact, index) = rayon::join(|| Origin::of(folder)?.is_intact(moved), index);
        let is_intact = is_intact?;
        if let Some(index) = index.filter(|_| is_intact)
            && let Ok(vectors) =
                MappedMatrix::open(&folder.join(ARRAY), [index.len(), index.header.width])
        {
            let model = read_model(&folder.join(MODEL), Embedder::from_bytes)?;
            return Ok(Self { model, index, vectors: Box::new(vectors), notes: Vec::new() });
        }
        let Reopened { dataset, model, has_changed, .. } = Reopened::new(folder, moved)?;
        let embedding = model.embed(&model.encoding().apply(&dataset)?)?;
        let overview = Overview::new(&dataset, &model, &embedding)?;
        let note = match has_changed {
            true => "The input differs from the run's. This is what the run's model makes of it now, with motifs of its own.".into(),
            false => format!("The input was embedded again, since {INDEX} or {ARRAY} is missing or does not fit it."),
        };
        Ok(Self { notes: vec![note], ..Self::new(&dataset, model, embedding.into(), &overview) })
    }

    /// Whether its items are molecules.
    pub fn is_molecules(&self) -> bool {
        self.index.header.is_molecules
    }

    /// The `count` items nearest to each query: an id, a SMILES string, `row:N` or `smiles:TEXT`.
    /// A query that means nothing, or several things, gets an [`Answer::error`].
    pub fn find(&self, queries: &[&str], count: usize) -> Result<Similar> {
        let reader = Reader::new(&self.index, queries);
        let meanings =
            queries.iter().map(|query| reader.meaning(query)).collect::<Result<Vec<_>>>()?;
        let molecules = meanings.iter().filter_map(|meaning| match meaning {
            Meaning::Molecule(molecule) => Some(molecule),
            _ => None,
        });
        let (new, notes) = self.probes(&dataset_of(molecules))?;
        let (mut new, mut probes, mut answers) = (new.into_iter(), Vec::new(), Vec::new());
        for (&query, meaning) in queries.iter().zip(meanings) {
            let mut answer = Answer { query: query.into(), ..Answer::default() };
            match meaning {
                Meaning::Item(item) => {
                    let Entry { smiles, motifs, .. } = self.index.entry(item)?;
                    let width = self.index.header.width;
                    let vector = self.vectors()[item * width..][..width].into();
                    probes.push(Probe { vector, motifs, item: Some(item) });
                    answer.smiles = smiles;
                }
                Meaning::Molecule(_) => probes.extend(new.next()),
                Meaning::Unclear(error) => answer.error = Some(error),
            }
            answers.push(answer);
        }
        self.answer(Similar { answers, notes }, &probes, count)
    }

    /// The `count` items nearest to each item of other data, which the model embeds. Its rejected
    /// records come last, each with an [`Answer::error`].
    pub fn find_like(&self, queries: &Dataset, count: usize) -> Result<Similar> {
        let (probes, notes) = self.probes(queries)?;
        let named = |query, error| Answer { query, error, ..Answer::default() };
        let read =
            (0..probes.len()).map(|item| named(queries.item_ids().get(item).to_string(), None));
        let rejected = queries.reading.rejected.iter().map(|record| {
            named(
                record.id.clone(),
                Some(format!("line {} cannot be read: {}", record.line, record.reason)),
            )
        });
        self.answer(Similar { answers: read.chain(rejected).collect(), notes }, &probes, count)
    }

    fn vectors(&self) -> &[f32] {
        (*self.vectors).as_ref()
    }

    /// New items as the model sees them, and all that a reader should know.
    fn probes(&self, dataset: &Dataset) -> Result<(Vec<Probe>, Vec<String>)> {
        let mut notes = self.notes.clone();
        if dataset.item_count() == 0 {
            return Ok((Vec::new(), notes));
        }
        let inputs = self.model.encoding().apply(dataset)?;
        let Embedding { dim, vectors, scores } = self.model.embed(&inputs)?;
        if dim != self.index.header.width {
            return Err(crate::Error::Input(format!(
                "{MODEL} did not make the vectors of this run"
            )));
        }
        if !inputs.unseen.is_empty() {
            let each =
                inputs.unseen.iter().map(|unseen| format!("{} {}", unseen.column, unseen.value));
            notes.push(format!(
                "The model ignores what it never saw in training: {}.",
                some_of(each, 8)
            ));
        }
        let motifs = self.index.header.vocabulary.find_in(dataset, &scores);
        let probe =
            |(vector, motifs): (&[f32], _)| Probe { vector: vector.into(), motifs, item: None };
        Ok((vectors.chunks(dim).zip(motifs).map(probe).collect(), notes))
    }

    /// Fills in the answers that have no error, for which there is a probe each.
    fn answer(&self, mut similar: Similar, probes: &[Probe], count: usize) -> Result<Similar> {
        if probes.is_empty() {
            return Ok(similar);
        }
        let width = self.index.header.width;
        let queries: Vec<f32> = probes.iter().flat_map(|probe| &probe.vector).copied().collect();
        let matrix = Matrix::new(ARRAY, &queries, width)?;
        let members: Vec<Membership> = saved_clusters(&self.model, width)?
            .map(|clusters| clusters.assign(matrix))
            .unwrap_or_default();
        let nearest = search(self.vectors(), &queries, width, count.saturating_add(1));
        let answers = similar.answers.iter_mut().filter(|answer| answer.error.is_none());
        for (at, (answer, probe)) in answers.zip(probes).enumerate() {
            let others = nearest[at].iter().filter(|other| Some(other.item) != probe.item);
            answer.neighbours = others
                .take(count)
                .map(|other| self.describe(other, probe))
                .collect::<Result<_>>()?;
            answer.membership = members.get(at).copied();
        }
        Ok(similar)
    }

    fn describe(&self, &Neighbour { item, distance }: &Neighbour, probe: &Probe) -> Result<Match> {
        let Entry { id, smiles, label, cluster, motifs } = self.index.entry(item)?;
        let shared = self.index.header.vocabulary.shared(&probe.motifs, &motifs).into_iter();
        let motifs = shared.map(|(motif, name)| SharedMotif { motif, name: name.into() }).collect();
        Ok(Match { id, distance, row: item, cluster, label, smiles, motifs })
    }
}
