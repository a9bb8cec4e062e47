use std::fmt;

use glassgraph_data::Level;

use super::{EmbedRun, Recipe};
use crate::output::table_name;
use crate::words::{count, describe_reading};

impl fmt::Display for EmbedRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dataset, embedding, job, .. } = self;
        describe_reading(out, &self.info, dataset, &self.unseen)?;
        match &job.recipe {
            Recipe::Saved(path) => writeln!(out, "Used the model in {}.", path.display())?,
            Recipe::Train { .. } => {
                write!(out, "Trained without labels for {}", count(self.losses.len(), "epoch"))?;
                let weights = &self.model.settings().loss;
                let mut totals = self.losses.iter().filter_map(|losses| losses.total(weights));
                if let (Some(first), Some(last)) = (totals.next(), totals.next_back()) {
                    write!(out, "; the loss went from {first:.2} to {last:.2}")?;
                }
                writeln!(out, ".")?;
            }
        }
        let item = if dataset.level == Level::Graph { "graph" } else { "node" };
        let (items, scores) = (count(dataset.item_count(), item), &embedding.scores);
        write!(out, "Embedded {items} in {}", count(embedding.dim, "dimension"))?;
        if !scores.is_empty() {
            let mean =
                scores.iter().map(|&score| f64::from(score)).sum::<f64>() / scores.len() as f64;
            write!(out, " and scored {} (mean {mean:.2})", count(scores.len(), "edge"))?;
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
