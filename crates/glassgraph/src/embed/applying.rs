use glassgraph_data::{Dataset, Unseen};
use glassgraph_models::{Embedder, Embedding, FeatureImportance};
use rayon::prelude::*;

use crate::{Observer, Result};

/// Molecules are encoded so many at a time, so that their features never take much memory.
const PART: usize = 512;
/// The parts for each thread between two looks at the observer.
const PARTS_PER_THREAD: usize = 6;

/// What a model makes of a dataset.
#[derive(Clone, Debug)]
pub struct Applied {
    /// A vector per item, and a score per edge.
    pub embedding: Embedding,
    /// If the model has feature gates, each node feature, the most important first.
    pub features: Vec<FeatureImportance>,
    /// Categories that the model had never seen.
    pub unseen: Vec<Unseen>,
}

/// Embeds and explains a dataset in memory.
pub fn apply(model: &Embedder, dataset: &Dataset, observer: &dyn Observer) -> Result<Applied> {
    let count = dataset.graphs.len();
    if count <= PART || !dataset.is_molecules() || model.settings().feature_gates {
        return at_once(model, dataset);
    }
    let dim = model.settings().dim;
    let (mut vectors, mut scores) = (Vec::with_capacity(count * dim), Vec::new());
    let (graphs, mut unseen) = (Vec::from_iter(0..count), Vec::new());
    for round in graphs.chunks(PART * PARTS_PER_THREAD * rayon::current_num_threads()) {
        observer.count("Embedding", round[0], count)?;
        let parts = round.par_chunks(PART).map(|part| at_once(model, &dataset.bare_subset(part)));
        for part in parts.collect::<Vec<_>>() {
            let part = part?;
            vectors.extend(part.embedding.vectors);
            scores.extend(part.embedding.scores);
            model.encoding().add_unseen(&mut unseen, part.unseen);
        }
    }
    Ok(Applied { embedding: Embedding { dim, vectors, scores }, features: Vec::new(), unseen })
}

fn at_once(model: &Embedder, dataset: &Dataset) -> Result<Applied> {
    let inputs = model.encoding().apply(dataset)?;
    model.require_memory(&inputs)?;
    let embedding = model.embed(&inputs)?;
    let mut features = model.feature_importance(&inputs).unwrap_or_default();
    features.sort_by(|a, b| b.importance.unwrap_or(-1.0).total_cmp(&a.importance.unwrap_or(-1.0)));
    Ok(Applied { embedding, features, unseen: inputs.unseen })
}
