//! What a run finds across its whole dataset: clusters and motifs.

use std::fmt::Display;

use glassgraph_analysis::{Clusters, Enrichment, Matrix, Membership, Motif, Motifs, sample};
use glassgraph_data::write::{Format, TableWriter};
use glassgraph_data::{Dataset, Inputs, Level};
use glassgraph_models::{ClusterRows, Embedder, Embedding};
use glassgraph_report::Totals;

use crate::Result;
use crate::output::Output;

/// The most graphs that a model's clusters are fitted to.
const MOST_GRAPHS: usize = 10_000;

/// The clusters and motifs of an embedded dataset.
#[derive(Clone, Debug, PartialEq)]
pub struct Overview {
    /// The model's clusters or, if it has none, this data's own.
    pub clusters: Clusters,
    /// Each item's cluster and novelty.
    pub members: Vec<Membership>,
    /// How well the clusters are separated in this data, from −1 to 1.
    pub silhouette: Option<f64>,
    /// The kept substructures that recur.
    pub motifs: Motifs,
    /// Counts of the items and the edges.
    pub totals: Totals,
}

/// Clusters the vectors of a model's training `inputs`, and has the model carry the clusters.
pub fn add_clusters(model: &mut Embedder, inputs: &Inputs) -> Result<()> {
    let (count, seed) = (inputs.graphs.len(), model.settings().seed);
    let vectors = if model.level() == Level::Graph && count > MOST_GRAPHS {
        model.vectors_of(inputs, &sample(&Vec::from_iter(0..count), MOST_GRAPHS, seed))
    } else {
        model.embed(inputs)?.vectors
    };
    let vectors = Matrix::new("embeddings", &vectors, model.settings().dim)?;
    let (centres, percentiles) = Clusters::fit(vectors, seed).into_rows();
    model.clusters = Some(ClusterRows { centres, percentiles });
    Ok(())
}

/// The clusters that a model carries, for vectors of this `width`.
pub(crate) fn saved_clusters(model: &Embedder, width: usize) -> Result<Option<Clusters>> {
    let open = |rows: ClusterRows| Clusters::from_rows(rows.centres, rows.percentiles, width);
    Ok(model.clusters.clone().map(open).transpose()?)
}

pub(super) fn matrix(embedding: &Embedding) -> Result<Matrix<'_>> {
    Ok(Matrix::new("embeddings", &embedding.vectors, embedding.dim)?)
}

impl Overview {
    /// Surveys the `embedding` that `model` made of `dataset`.
    pub fn new(dataset: &Dataset, model: &Embedder, embedding: &Embedding) -> Result<Self> {
        let vectors = matrix(embedding)?;
        let clusters = saved_clusters(model, embedding.dim)?
            .unwrap_or_else(|| Clusters::fit(vectors, model.settings().seed));
        let members = clusters.assign(vectors);
        let (motifs, silhouette) = rayon::join(
            || Motifs::find(dataset, &embedding.scores, &members),
            || Clusters::silhouette(vectors, &members),
        );
        let mut totals = Totals::default();
        totals.add(dataset, &embedding.scores, &members);
        Ok(Self { clusters, members, silhouette, motifs, totals })
    }
}

pub(super) fn joined(parts: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(parts.into_iter().map(|part| part.to_string())).join("; ")
}

pub(super) fn write_motifs(
    output: &Output,
    dataset: &Dataset,
    list: &[Motif],
    format: Format,
) -> Result<()> {
    let texts = |of: &dyn Fn(&Motif) -> String| Vec::from_iter(list.iter().map(of));
    let ids = dataset.item_ids();
    let examples = texts(&|motif| joined(motif.examples.iter().map(|own| ids.get(own.item))));
    let graphs = texts(&|motif| drawn(motif, dataset.graphs.is_directed()));
    type Family = fn(&Motif) -> &[Enrichment];
    let families: [(&str, Family); 2] =
        [("cluster", |motif| &motif.clusters), ("label", |motif| &motif.labels)];
    let groups =
        families.map(|(_, of)| texts(&|motif| joined(of(motif).iter().map(|own| &own.group))));
    let mut table = TableWriter::new(list.len())
        .integers("motif", |row| row as i64)
        .text(if dataset.is_molecules() { "smiles" } else { "description" }, |row| &list[row].name)
        .integers("nodes", |row| list[row].nodes.len() as i64)
        .integers("edges", |row| list[row].edges.len() as i64)
        .integers("count", |row| list[row].count as i64)
        .text("examples", |row| &examples[row]);
    for ((name, of), groups) in families.into_iter().zip(&groups) {
        let surest = move |figure: fn(&Enrichment) -> f64| {
            move |row: usize| of(&list[row]).first().map_or(f64::NAN, figure)
        };
        let share = |figure| move |row| surest(figure)(row) as f32;
        table = table
            .text(&format!("{name}s"), |row| &groups[row])
            .floats(&format!("{name}_share"), share(|own| own.share))
            .floats(&format!("{name}_share_elsewhere"), share(|own| own.share_elsewhere))
            .doubles(&format!("{name}_q"), surest(|own| own.q_value));
    }
    if !dataset.is_molecules() {
        table = table.text("graph", |row| &graphs[row]);
    }
    output.write_table("motifs", &table, format)
}

/// A motif's edges, such as `a:buyer -[card]-> b:seller; b:seller -[cash]-> c:bank`.
fn drawn(motif: &Motif, is_directed: bool) -> String {
    let node = |node: u32| {
        let (letter, kind) = (char::from(b'a' + node as u8), &motif.nodes[node as usize]);
        if kind.is_empty() { letter.into() } else { format!("{letter}:{kind}") }
    };
    let edge = |(&[a, b], kind): (&[u32; 2], &String)| {
        let kind = if kind.is_empty() { String::new() } else { format!("[{kind}]") };
        format!("{} -{kind}-{} {}", node(a), if is_directed { ">" } else { "" }, node(b))
    };
    joined(motif.edges.iter().zip(&motif.edge_kinds).map(edge))
}
