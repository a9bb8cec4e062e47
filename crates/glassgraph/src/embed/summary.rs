use std::fmt;

use glassgraph_data::words::{counted, printable, some_of};
use glassgraph_models::Method;

use super::{EmbedRun, Recipe};
use crate::output::table_name;
use crate::predictions::PREDICTIONS;

impl fmt::Display for EmbedRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dataset, embedding, job, .. } = self;
        out.write_str(&self.reading)?;
        let method = self.model.settings().method;
        if let Recipe::Train { .. } = job.recipe {
            let how = if method.is_supervised() { "with" } else { "without" };
            write!(
                out,
                "Trained {method} {how} labels for {}",
                counted(self.losses.len(), "epoch")
            )?;
            let weights = &self.model.settings().loss;
            let mut totals = self.losses.iter().filter_map(|losses| losses.total(weights));
            if let (Some(first), Some(last)) = (totals.next(), totals.next_back()) {
                write!(out, "; the loss went from {first:.2} to {last:.2}")?;
            }
            writeln!(out, ".")?;
        }
        self.verdict.iter().try_for_each(|verdict| writeln!(out, "{verdict}"))?;
        let item = dataset.level.noun();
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
        )?;
        augmenter_note(method).iter().try_for_each(|note| writeln!(out, "{note}"))?;
        if self.predicted.is_some() {
            writeln!(out, "Predictions are in {}.", job.output.join(PREDICTIONS).display())?;
        }
        if !self.features.is_empty() {
            let first = printable(some_of(self.features.iter().map(|feature| &feature.name), 3));
            writeln!(out, "Features are ranked in {}: {first}.", path("features").display())?;
        }
        Ok(())
    }
}

/// A warning that a method's scores are not what its vectors were made from, if they are not.
pub(crate) fn augmenter_note(method: Method) -> Option<String> {
    method.has_augmenter().then(|| {
        format!("The scores are those of {method}'s augmenter; its vectors use every edge in full.")
    })
}
