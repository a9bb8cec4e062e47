use glassgraph_data::write::{self, Format, TableWriter};
use glassgraph_data::{Dataset, Level};
use glassgraph_models::{Embedder, Embedding, FeatureImportance, Settings};

use crate::Result;
use crate::output::{MODEL, Output, table_name};
use crate::predictions::PREDICTIONS;
use crate::similar::INDEX;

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

pub(super) fn write(
    output: &Output,
    dataset: &Dataset,
    model: &Embedder,
    Embedding { dim, vectors, scores }: &Embedding,
    format: Format,
) -> Result<()> {
    let table = TableWriter::new(dataset.item_count()).ids("id", dataset.item_ids());
    output.write_table("embeddings", &table.matrix("z", vectors, *dim), format)?;
    write::npy(&output.staging().join(ARRAY), vectors, *dim)?;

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
    if let Some(rows) = &dataset.edge_rows {
        table = table.integers("row", |edge| rows[edge].into());
    }
    output.write_table("edges", &table, format)?;
    output.write(MODEL, &model.to_bytes())
}
