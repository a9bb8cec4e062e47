use glassgraph_data::{Dataset, Unseen};
use glassgraph_models::{Embedder, Embedding, FeatureImportance};

use crate::Result;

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
pub fn apply(model: &Embedder, dataset: &Dataset) -> Result<Applied> {
    let inputs = model.encoding().apply(dataset)?;
    model.require_memory(&inputs)?;
    let embedding = model.embed(&inputs)?;
    let mut features = model.feature_importance(&inputs).unwrap_or_default();
    features.sort_by(|a, b| b.importance.unwrap_or(-1.0).total_cmp(&a.importance.unwrap_or(-1.0)));
    Ok(Applied { embedding, features, unseen: inputs.unseen })
}
