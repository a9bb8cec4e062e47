//! The motifs that the page shows.

use std::borrow::Cow;
use std::collections::BTreeSet;

use glassgraph_analysis::{Enrichment, Example, Motif, Motifs};
use serde_json::{Value, json};

use super::EmbeddingReport;
use super::shown::Shown;
use crate::packed::Packed;

/// So many are taken in each of three orders: by coverage, by labels and by clusters.
const PER_ORDER: usize = 24;
const EXAMPLES: usize = 3;
const GROUPS: usize = 3;

pub(super) struct Gallery<'a> {
    motifs: Cow<'a, Motifs>,
    chosen: BTreeSet<usize>,
}

impl<'a> Gallery<'a> {
    /// A motif's kinds of node and edge are values of the user's columns. So outside chemistry,
    /// motifs that have kinds are found afresh from the columns that the page may hold.
    pub(super) fn new(report: &EmbeddingReport<'a>) -> Self {
        let EmbeddingReport { dataset, named, scores, members, motifs, .. } = *report;
        let kinds =
            motifs.list.iter().flat_map(|motif| motif.nodes.iter().chain(&motif.edge_kinds));
        let motifs = if dataset.is_molecules() || kinds.clone().all(String::is_empty) {
            Cow::Borrowed(motifs)
        } else {
            Cow::Owned(Motifs::find(&named.redact(dataset), scores, members))
        };
        let list = &motifs.list;
        let most_enriched = |groups: fn(&Motif) -> &[Enrichment]| {
            let surest = |(at, motif)| Some((groups(motif).first()?.q_value, at));
            let mut all: Vec<(f64, usize)> = list.iter().enumerate().filter_map(surest).collect();
            all.sort_by(|a, b| a.0.total_cmp(&b.0));
            all.into_iter().take(PER_ORDER).map(|(_, at)| at)
        };
        let chosen = (0..list.len().min(PER_ORDER))
            .chain(most_enriched(|motif| &motif.labels))
            .chain(most_enriched(|motif| &motif.clusters))
            .collect();
        Self { motifs, chosen }
    }

    pub(super) fn total(&self) -> usize {
        self.motifs.list.len()
    }

    pub(super) fn examples(&self) -> Vec<&Example> {
        self.chosen.iter().flat_map(|&at| first(&self.motifs.list[at].examples, EXAMPLES)).collect()
    }

    pub(super) fn describe(&self, report: &EmbeddingReport, shown: &Shown) -> Value {
        let describe = |&number: &usize| {
            let motif = &self.motifs.list[number];
            let has = |place: &usize| {
                self.motifs.of_item[shown.items[*place]].binary_search(&(number as u32)).is_ok()
            };
            let mut last = 0;
            let steps =
                (0..shown.mapped()).filter(has).map(|at| at - std::mem::replace(&mut last, at));
            let examples =
                first(&motif.examples, EXAMPLES).iter().map(|example| shown.locate(example));
            json!({
                "number": number,
                "name": motif.name,
                "nodes": motif.nodes,
                "edges": motif.edges,
                "edgeKinds": motif.edge_kinds,
                "count": motif.count,
                "clusters": first(&motif.clusters, GROUPS),
                "labels": first(&motif.labels, GROUPS),
                "examples": Vec::from_iter(examples),
                "holders": Packed::from_iter(steps),
            })
        };
        json!({
            "asInFile": self.motifs.list == report.motifs.list,
            "motifs": Vec::from_iter(self.chosen.iter().map(describe)),
        })
    }
}

fn first<T>(all: &[T], count: usize) -> &[T] {
    &all[..count.min(all.len())]
}
