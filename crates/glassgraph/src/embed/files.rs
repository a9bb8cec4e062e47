//! The files that have a row for each item or edge. They take a dataset a part at a time.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use glassgraph_analysis::Membership;
use glassgraph_data::write::{Format, MatrixFile, TableFile, TableWriter};
use glassgraph_data::{Dataset, Level, Part};
use glassgraph_models::{Embedder, Embedding, FeatureImportance, Settings};

use super::overview::joined;
use crate::output::{MODEL, Output, table_name};
use crate::predictions::{self, PREDICTIONS};
use crate::similar::{INDEX, index_lines};
use crate::{Error, Result};

pub(crate) const ARRAY: &str = "embeddings.npy";

pub(super) fn names(settings: &Settings, format: Format) -> Vec<String> {
    let mut names = vec![
        table_name("embeddings", format),
        table_name("edges", format),
        table_name("clusters", format),
        table_name("motifs", format),
        ARRAY.into(),
        INDEX.into(),
        MODEL.into(),
    ];
    names.extend(settings.method.is_supervised().then(|| PREDICTIONS.into()));
    names.extend(settings.feature_gates.then(|| table_name("features", format)));
    names
}

pub(super) fn write_features(
    output: &Output,
    features: &[FeatureImportance],
    format: Format,
) -> Result<()> {
    let table = TableWriter::new(features.len())
        .text("feature", |row| &features[row].name)
        .doubles("importance", |row| features[row].importance.unwrap_or(f64::NAN))
        .integers("nodes", |row| features[row].nodes as i64);
    output.write_table("features", &table, format)
}

fn table(output: &Output, stem: &str, format: Format) -> TableFile {
    TableFile::new(output.staging().join(table_name(stem, format)), format)
}

/// What the model itself gives: vectors, edge scores and any predictions.
pub(super) struct ModelFiles<'a> {
    model: &'a Embedder,
    vectors: TableFile,
    array: MatrixFile,
    edges: TableFile,
    predictions: TableFile,
}

impl<'a> ModelFiles<'a> {
    /// For so many `items` in all.
    pub(super) fn new(
        output: &Output,
        format: Format,
        model: &'a Embedder,
        items: usize,
    ) -> Result<Self> {
        Ok(Self {
            model,
            vectors: table(output, "embeddings", format),
            array: MatrixFile::create(output.staging().join(ARRAY), [items, model.settings().dim])?,
            edges: table(output, "edges", format),
            predictions: predictions::file(output),
        })
    }

    /// `parts` are the items' places in a split.
    pub(super) fn append(
        &mut self,
        dataset: &Dataset,
        embedding: &Embedding,
        parts: Option<&[Part]>,
    ) -> Result<()> {
        let Embedding { dim, vectors, scores } = embedding;
        let items = TableWriter::new(dataset.item_count()).ids("id", dataset.item_ids());
        let (items, edges) = (items.matrix("z", vectors, *dim), edge_table(dataset, scores));
        let (first, rest) = rayon::join(
            || self.vectors.append(&items),
            || self.array.append(vectors).and_then(|()| self.edges.append(&edges)),
        );
        first.and(rest)?;
        if let Some(logits) = self.model.logits(embedding) {
            predictions::append(
                &mut self.predictions,
                dataset,
                parts,
                self.model.classes(),
                logits,
            )?;
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<()> {
        self.array.finish()?;
        Ok([self.vectors, self.edges, self.predictions]
            .into_iter()
            .try_for_each(TableFile::finish)?)
    }
}

fn edge_table<'a>(dataset: &'a Dataset, scores: &'a [f32]) -> TableWriter<'a> {
    let (graphs, edges) = (&dataset.graphs, dataset.graphs.edges());
    let mut table = TableWriter::new(edges.len());
    if dataset.level == Level::Graph {
        let owners = graphs.graph_of_each_edge();
        table = table.ids_at("graph", &dataset.graph_ids, move |edge| owners[edge] as usize);
    }
    table = table
        .ids_at("source", &dataset.node_ids, |edge| edges[edge][0] as usize)
        .ids_at("target", &dataset.node_ids, |edge| edges[edge][1] as usize)
        .floats("score", |edge| scores[edge]);
    match &dataset.edge_rows {
        Some(rows) => table.integers("row", |edge| rows[edge].into()),
        None => table,
    }
}

/// Each item's cluster and motifs, as a table and in the index of `similar`.
pub(super) struct PlaceFiles {
    clusters: TableFile,
    index: File,
    path: PathBuf,
}

impl PlaceFiles {
    /// `header` is the first line of the index.
    pub(super) fn new(output: &Output, format: Format, header: &str) -> Result<Self> {
        let path = output.staging().join(INDEX);
        let mut index = File::create(&path).map_err(Error::writing(&path))?;
        index.write_all(header.as_bytes()).map_err(Error::writing(&path))?;
        Ok(Self { clusters: table(output, "clusters", format), index, path })
    }

    pub(super) fn append(
        &mut self,
        dataset: &Dataset,
        members: &[Membership],
        motifs: &[Vec<u32>],
    ) -> Result<()> {
        let own: Vec<String> = motifs.iter().map(joined).collect();
        let table = TableWriter::new(members.len())
            .ids("id", dataset.item_ids())
            .integers("cluster", |item| members[item].cluster as i64)
            .floats("distance", |item| members[item].distance)
            .floats("novelty", |item| members[item].novelty)
            .text("motifs", |item| &own[item]);
        self.clusters.append(&table)?;
        let lines = index_lines(dataset, members, motifs);
        self.index.write_all(lines.as_bytes()).map_err(Error::writing(&self.path))
    }

    pub(super) fn finish(self) -> Result<()> {
        Ok(self.clusters.finish()?)
    }
}
