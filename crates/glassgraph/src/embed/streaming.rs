//! Embeds a file that is too long to hold, a part at a time. A sample of it has chosen the motifs.

use glassgraph_analysis::{Census, Membership};
use glassgraph_data::write::{Format, TableFile};
use glassgraph_data::{Dataset, Sampling, Stream, Unseen};
use glassgraph_models::{Embedder, Embedding, Settings};
use glassgraph_report::Totals;

use super::files::{ModelFiles, PlaceFiles};
use super::overview::matrix;
use super::{Applied, Overview, Recipe, apply};
use crate::output::{Output, REJECTED, rejected_table};
use crate::{Observer, Result, Silent};

/// With a saved model, up to so many molecules are held whole. Of more, so many are held.
const MOST_HELD: usize = 50_000;
const SAMPLE: usize = 20_000;

pub(super) fn sampling(recipe: &Recipe, settings: &Settings) -> Sampling {
    let (most, size) = match recipe {
        Recipe::Train { .. } => (settings.most_molecules, settings.most_molecules),
        Recipe::Saved(_) => (MOST_HELD, SAMPLE),
    };
    Sampling { most, size, seed: settings.seed }
}

/// A part of the file, and all that is found in it.
struct Found {
    dataset: Dataset,
    embedding: Embedding,
    unseen: Vec<Unseen>,
    members: Vec<Membership>,
    motifs: Vec<Vec<u32>>,
}

impl Found {
    fn new(dataset: Dataset, model: &Embedder, overview: &Overview) -> Result<Self> {
        if dataset.graphs.is_empty() {
            let embedding = Embedding { dim: 0, vectors: Vec::new(), scores: Vec::new() };
            let (unseen, members, motifs) = Default::default();
            return Ok(Self { dataset, embedding, unseen, members, motifs });
        }
        let Applied { embedding, unseen, .. } = apply(model, &dataset, &Silent)?;
        let members = overview.clusters.assign(matrix(&embedding)?);
        let motifs = overview.motifs.vocabulary.find_in(&dataset, &embedding.scores);
        Ok(Self { dataset, embedding, unseen, members, motifs })
    }
}

/// Writes every molecule's rows, and gives `overview` the counts of them all. Returns the
/// categories that the model had never seen.
pub(super) fn run(
    stream: &Stream,
    model: &Embedder,
    overview: &mut Overview,
    (output, files, places): (&Output, &mut ModelFiles, &mut PlaceFiles),
    observer: &dyn Observer,
) -> Result<Vec<Unseen>> {
    let mut rejected = TableFile::new(output.staging().join(REJECTED), Format::Csv);
    let mut census = Census::new(overview.motifs.list.len(), stream.labels.as_ref());
    let (mut totals, mut all_unseen) = (Totals::default(), Vec::new());
    let mut store =
        |Found { dataset, embedding, unseen, members, motifs }: Found| -> Result<usize> {
            if !dataset.reading.rejected.is_empty() {
                rejected.append(&rejected_table(&dataset.reading.rejected))?;
            }
            if !members.is_empty() {
                files.append(&dataset, &embedding, dataset.split.as_deref())?;
                places.append(&dataset, &members, &motifs)?;
            }
            census.add(&motifs, &members);
            totals.add(&dataset, &embedding.scores, &members);
            model.encoding().add_unseen(&mut all_unseen, unseen);
            Ok(totals.items)
        };
    let (mut parts, mut waiting, sample) = (stream.parts()?, None, &*overview);
    loop {
        // Reading and writing each have a part for one thread alone, so they overlap.
        let (next, done) = rayon::join(
            || parts.next().map(|part| Found::new(part?, model, sample)).transpose(),
            || waiting.take().map_or(Ok(0), &mut store),
        );
        observer.count("Embedding all", done?, stream.info.graphs)?;
        waiting = next?;
        if waiting.is_none() {
            break;
        }
    }
    rejected.finish()?;
    census.describe(&mut overview.motifs.list);
    overview.totals = totals;
    Ok(all_unseen)
}
