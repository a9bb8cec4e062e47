//! The data of the embedding report. `web/src/embedding/data.ts` describes it field by field.

mod columns;
mod gallery;
mod shown;
mod totals;

use glassgraph_analysis::{Matrix, Membership, Motifs};
use glassgraph_data::Dataset;
use serde::Serialize;
use serde_json::json;

pub use self::columns::Named;
use self::gallery::Gallery;
use self::shown::Shown;
pub use self::totals::Totals;
use crate::Page;

const PAGE: Page = Page::new(include_bytes!("../../web/dist/embedding.html.gz"));
const MOST_FEATURES: usize = 20;

/// An embedding, and what is known of it.
///
/// Of the dataset's columns, only the ids, the labels and those that are `named` reach the page.
#[derive(Clone, Debug)]
pub struct EmbeddingReport<'a> {
    /// What the data is called.
    pub title: &'a str,
    /// What was embedded, or a sample of it.
    pub dataset: &'a Dataset,
    /// Counts over all of it.
    pub totals: &'a Totals,
    /// The other columns that the page may hold.
    pub named: &'a Named,
    /// A vector per item.
    pub vectors: Matrix<'a>,
    /// A score per edge.
    pub scores: &'a [f32],
    /// Each item's cluster.
    pub members: &'a [Membership],
    /// What recurs among the kept edges.
    pub motifs: &'a Motifs,
    /// Each node feature's name and importance, the highest first; none without feature gates.
    pub features: Vec<(&'a str, f64)>,
    /// How the model came about.
    pub training: Training,
}

/// How a model came about.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Training {
    /// The method's name.
    pub method: String,
    /// Whether it learns from labels.
    pub supervised: bool,
    /// Fixes the sample and the map too.
    pub seed: u64,
    /// Each loss's name, and its value in each epoch; none if a saved model was used.
    pub losses: Vec<(String, Vec<Option<f64>>)>,
    /// What a reader must know of the method's scores.
    pub note: Option<String>,
}

impl EmbeddingReport<'_> {
    /// The whole page. Data that would make it larger than about 18 MB is sampled.
    pub fn html(&self) -> String {
        let (dataset, totals) = (self.dataset, self.totals);
        let gallery = Gallery::new(self);
        let shown = Shown::new(self, &gallery.examples());
        let features = self.features.iter().take(MOST_FEATURES);
        let features =
            features.map(|&(name, value)| (self.named.feature_name(dataset, name), value));
        let data = json!({
            "title": self.title,
            "level": dataset.level,
            "molecules": dataset.is_molecules(),
            "directed": dataset.graphs.is_directed(),
            "totals": {
                "items": totals.items,
                "edges": totals.edges,
                "rejected": totals.rejected,
                "dimensions": self.vectors.width(),
                "motifs": gallery.total(),
            },
            "training": self.training,
            "scores": {"histogram": totals.histogram, "threshold": self.threshold(), "mean": totals.mean_score()},
            "features": Vec::from_iter(features),
            "featureColumns": self.named.features,
            "colourings": columns::colourings(self, &shown.items),
            "map": shown.map(),
            "items": shown.describe(self),
            "gallery": gallery.describe(self, &shown),
            "evaluation": null,
        });
        PAGE.with_chemistry(!dataset.structures.is_empty()).html(&data)
    }

    /// The one score above which lie as many edges as the motifs were cut from.
    fn threshold(&self) -> f32 {
        match self.motifs.kept.iter().filter(|&&kept| kept).count() {
            0 => 0.5,
            kept => *self.scores.to_vec().select_nth_unstable_by(kept - 1, |a, b| b.total_cmp(a)).1,
        }
    }
}

/// With so many significant digits, which is all that JSON then prints.
fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.0$e}", digits - 1).parse().expect("it was a number")
}
