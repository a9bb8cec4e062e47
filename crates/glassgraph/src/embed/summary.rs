use std::fmt;

use glassgraph_data::words::{counted, grouped, printable, some_of};
use glassgraph_models::{Method, Preset, Sampling, Settings};

use super::{EmbedRun, Overview, Recipe};
use crate::output::table_name;
use crate::predictions::PREDICTIONS;
use crate::report::REPORT;

impl fmt::Display for EmbedRun {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dataset, embedding, job, .. } = self;
        out.write_str(&self.reading)?;
        let method = self.model.settings().method;
        if let Recipe::Train { .. } = job.recipe {
            let how = if method.is_supervised() { "with" } else { "without" };
            let recipe = recipe_name(self.model.settings());
            write!(
                out,
                "Trained {recipe} {how} labels for {}",
                counted(self.losses.len(), "epoch")
            )?;
            if let Some(size) = self.trained_on.filter(|&size| size < self.overview.totals.items) {
                write!(out, ", on a sample of {} different molecules", grouped(size))?;
            }
            let weights = &self.model.settings().loss;
            let mut totals = self.losses.iter().filter_map(|losses| losses.total(weights));
            if let (Some(first), Some(last)) = (totals.next(), totals.next_back()) {
                write!(out, "; the loss went from {first:.2} to {last:.2}")?;
            }
            writeln!(out, ".")?;
            if self.model.settings().sampling == Sampling::Always {
                writeln!(
                    out,
                    "Training sampled neighbours. The vectors and scores use every link."
                )?;
            }
        }
        self.verdict.iter().try_for_each(|verdict| writeln!(out, "{verdict}"))?;
        let item = dataset.level.noun();
        let totals = &self.overview.totals;
        let items = counted(totals.items, item);
        write!(out, "Embedded {items} in {}", counted(embedding.dim, "dimension"))?;
        if let Some(mean) = totals.mean_score() {
            write!(out, " and scored {} (mean {mean:.2})", counted(totals.edges, "edge"))?;
        }
        writeln!(out, ", in {:.1} s.", self.seconds)?;
        let path = |stem| job.output.join(table_name(stem, job.format));
        writeln!(
            out,
            "Vectors are in {}, and edge scores in {}.",
            path("embeddings").display(),
            path("edges").display()
        )?;
        self.write_clusters(out)?;
        let motifs = counted(self.overview.motifs.list.len(), "kept motif");
        let [clusters, list] = ["clusters", "motifs"].map(path);
        writeln!(
            out,
            "Clusters are in {}, and {motifs} in {}.",
            clusters.display(),
            list.display()
        )?;
        if self.sampling.is_some() {
            writeln!(
                out,
                "The choice of motifs, their examples, the silhouette and any map or ranking of features rest on a sample of {} different molecules. Every count covers them all.",
                grouped(dataset.item_count())
            )?;
        }
        augmenter_note(method).iter().try_for_each(|note| writeln!(out, "{note}"))?;
        if self.predicted.is_some() {
            writeln!(out, "Predictions are in {}.", job.output.join(PREDICTIONS).display())?;
        }
        if !self.features.is_empty() {
            let first = printable(some_of(self.features.iter().map(|feature| &feature.name), 3));
            writeln!(out, "Features are ranked in {}: {first}.", path("features").display())?;
        }
        if job.report {
            writeln!(out, "To explore them, open {}.", job.output.join(REPORT).display())?;
        }
        Ok(())
    }
}

impl EmbedRun {
    fn write_clusters(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Overview { clusters, totals, silhouette, .. } = &self.overview;
        let clusters = counted(clusters.count(), "cluster");
        if self.model.clusters.is_none() {
            writeln!(
                out,
                "The model has no saved clusters, so clusters and novelty are this data's own."
            )?;
        } else if let Recipe::Saved(_) = self.job.recipe {
            let share = 100.0 * totals.novel as f64 / totals.items as f64;
            let novel = counted(totals.novel, self.dataset.level.noun());
            return writeln!(
                out,
                "Assigned them to the model's {clusters}. Novelty is 0.99 or more for {novel} ({share:.1}%), against about 1% in training."
            );
        }
        let Some(silhouette) = silhouette else { return writeln!(out, "They form {clusters}.") };
        let how = match silhouette {
            0.5.. => "are well apart",
            0.25.. => "touch",
            _ => "overlap, as parts of one cloud",
        };
        writeln!(out, "They form {clusters}, which {how} (silhouette {silhouette:.2}).")
    }
}

/// What a model was trained by.
pub(crate) fn recipe_name(settings: &Settings) -> String {
    match settings.preset {
        Preset::Default => "the default recipe".into(),
        Preset::Paper => settings.method.to_string(),
    }
}

/// A warning that a method's scores are not what its vectors were made from, if they are not.
pub(crate) fn augmenter_note(method: Method) -> Option<String> {
    method.has_augmenter().then(|| {
        format!("The scores are those of {method}'s augmenter; its vectors use every edge in full.")
    })
}
