use std::fmt;

use glassgraph_data::Level;
use glassgraph_data::words::counted;

use super::{EmbedRun, Recipe};
use crate::output::table_name;

impl fmt::Display for EmbedRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dataset, embedding, job, .. } = self;
        out.write_str(&self.reading)?;
        if let Recipe::Train { .. } = job.recipe {
            write!(out, "Trained without labels for {}", counted(self.losses.len(), "epoch"))?;
            let weights = &self.model.settings().loss;
            let mut totals = self.losses.iter().filter_map(|losses| losses.total(weights));
            if let (Some(first), Some(last)) = (totals.next(), totals.next_back()) {
                write!(out, "; the loss went from {first:.2} to {last:.2}")?;
            }
            writeln!(out, ".")?;
        }
        let item = if dataset.level == Level::Graph { "graph" } else { "node" };
        let (items, scores) = (counted(dataset.item_count(), item), &embedding.scores);
        write!(out, "Embedded {items} in {}", counted(embedding.dim, "dimension"))?;
        if !scores.is_empty() {
            let mean =
                scores.iter().map(|&score| f64::from(score)).sum::<f64>() / scores.len() as f64;
            write!(out, " and scored {} (mean {mean:.2})", counted(scores.len(), "edge"))?;
        }
        writeln!(out, ", in {:.1} s.", self.seconds)?;
        let path = |stem| job.output.join(table_name(stem, job.format));
        writeln!(
            out,
            "Vectors are in {}, and edge scores in {}.",
            path("embeddings").display(),
            path("edges").display()
        )
    }
}
