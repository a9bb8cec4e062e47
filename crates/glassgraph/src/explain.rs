//! The `explain` job: a finished run and an id → what that one vector was made from.

use std::fmt;
use std::path::{Path, PathBuf};

use glassgraph_data::words::{counted, printable, some_of};
use glassgraph_data::{Dataset, Level};
use glassgraph_models::{Embedder, Influence};
use serde::Serialize;

use crate::embed::augmenter_note;
use crate::reopen::{Moved, Reopened};
use crate::{Error, Result};

/// The rows of each table that are printed.
const SHOWN: usize = 15;

/// Which vector to explain.
#[derive(Clone, Debug, Default)]
pub struct ExplainJob {
    /// A folder that `embed` wrote.
    pub run: PathBuf,
    /// The id of a node or, in a collection, of a graph.
    pub id: String,
    /// Where the run's input is now, if it has moved or changed.
    pub data: Option<PathBuf>,
    /// Where its node table is now.
    pub nodes: Option<PathBuf>,
    /// Where its graph table is now.
    pub graphs: Option<PathBuf>,
}

impl ExplainJob {
    /// Explains the item with this id.
    pub fn new(run: impl AsRef<Path>, id: &str) -> Self {
        Self { run: run.as_ref().into(), id: id.into(), ..Self::default() }
    }
}

/// What one vector was made from. It prints as a summary of the leading rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explained {
    /// Its item's id.
    pub id: String,
    /// Whether that is a graph or a node.
    pub level: Level,
    /// The vector.
    pub vector: Vec<f32>,
    /// For a node, how far the vector moves when every link is closed.
    pub all_links: Option<f64>,
    /// A node's receptive field by movement, or a graph's edges by score; highest first.
    pub links: Vec<ExplainedLink>,
    /// The other nodes of a node's receptive field, by movement.
    pub neighbours: Vec<ExplainedNeighbour>,
    /// What a reader should know, a sentence each.
    pub notes: Vec<String>,
}

/// An edge that a vector was made from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ExplainedLink {
    /// The id of the node where it starts.
    pub source: String,
    /// The id of the node where it ends.
    pub target: String,
    /// Its row in the table, if there are parallel edges to tell apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u32>,
    /// Its score, as in `edges.csv`.
    pub score: f32,
    /// For a node, what closing it does.
    #[serde(flatten)]
    pub effect: Option<Influence>,
}

/// A node that another's vector was made from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ExplainedNeighbour {
    /// Its id.
    pub id: String,
    /// What closing all its edges does.
    #[serde(flatten)]
    pub effect: Influence,
}

/// Ranks what one vector of a finished run was made from. Only the item's own graph, or its
/// neighbourhood in a network, passes through the model.
pub fn explain(job: &ExplainJob) -> Result<Explained> {
    let moved = Moved { data: &job.data, nodes: &job.nodes, graphs: &job.graphs };
    let Reopened { dataset, model, has_changed, .. } = Reopened::new(&job.run, moved)?;
    let (ids, noun) = (dataset.item_ids(), dataset.level.noun());
    let having = |id: &str| -> Vec<usize> {
        (0..dataset.item_count()).filter(|&item| ids.get(item).to_string() == id).collect()
    };
    let mut items = having(&job.id);
    // A table of results has an apostrophe before an id that a spreadsheet would take for a formula.
    if let Some(bare) = job.id.strip_prefix('\'').filter(|_| items.is_empty()) {
        items = having(bare);
    }
    let Some(&item) = items.first() else {
        let known = some_of((0..dataset.item_count()).map(|item| ids.get(item)), 3);
        let problem = format!("no {noun} has the id `{}`; the ids are {known}", job.id);
        return Err(Error::Input(printable(problem)));
    };
    let mut explained = match dataset.level {
        Level::Graph => of_graph(&dataset.subset(&[item]), &model)?,
        Level::Node => of_node(&dataset, &model, item)?,
    };
    if items.len() > 1 {
        explained
            .notes
            .push(format!("{} have this id; this is the first.", counted(items.len(), noun)));
    }
    if has_changed {
        let note =
            "The input differs from the run's. This is what the run's model makes of it now.";
        explained.notes.push(note.into());
    }
    Ok(explained)
}

fn link(dataset: &Dataset, edge: usize, score: f32, effect: Option<Influence>) -> ExplainedLink {
    let ends = dataset.graphs.edges()[edge];
    let [source, target] = ends.map(|node| dataset.node_ids.get(node as usize).to_string());
    let row = dataset.edge_rows.as_ref().map(|rows| rows[edge]);
    ExplainedLink { source, target, row, score, effect }
}

fn of_graph(graph: &Dataset, model: &Embedder) -> Result<Explained> {
    let embedding = model.embed(&model.encoding().apply(graph)?)?;
    let scored = embedding.scores.iter().enumerate();
    let mut links: Vec<_> = scored.map(|(edge, &score)| link(graph, edge, score, None)).collect();
    links.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(Explained {
        id: graph.graph_ids.get(0).to_string(),
        level: Level::Graph,
        vector: embedding.vectors,
        all_links: None,
        links,
        neighbours: Vec::new(),
        notes: Vec::from_iter(augmenter_note(model.settings().method)),
    })
}

fn of_node(dataset: &Dataset, model: &Embedder, node: usize) -> Result<Explained> {
    let found = model.explain(&model.encoding().apply(dataset)?, node)?;
    let id = |node| dataset.node_ids.get(node).to_string();
    let link =
        |(effect, score): (Influence, f32)| link(dataset, effect.number, score, Some(effect));
    let neighbour = |effect: Influence| ExplainedNeighbour { id: id(effect.number), effect };
    Ok(Explained {
        id: id(node),
        level: Level::Node,
        vector: found.vector,
        all_links: Some(found.all_links),
        links: found.links.into_iter().map(link).collect(),
        neighbours: found.neighbours.into_iter().map(neighbour).collect(),
        notes: Vec::new(),
    })
}

impl fmt::Display for Explained {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, links) = (printable(self.id.clone()), counted(self.links.len(), "link"));
        let effect = |&Influence { hops, movement, measured, .. }: &Influence| {
            let mark = if measured { "" } else { "~" };
            format!("{:>9}  {hops:>4}  ", format!("{mark}{movement:.4}"))
        };
        let heading = match self.all_links {
            _ if self.links.is_empty() => {
                writeln!(
                    out,
                    "The {} {id} has no links, so none made its vector.",
                    self.level.noun()
                )?;
                ""
            }
            Some(all) => {
                let length = self.vector.iter().map(|value| value * value).sum::<f32>().sqrt();
                let neighbours = counted(self.neighbours.len(), "other node");
                writeln!(out, "The vector of node {id} can draw on {links} and {neighbours}.")?;
                writeln!(
                    out,
                    "Its length is {length:.4}, and closing every link moves it by {all:.4}."
                )?;
                writeln!(
                    out,
                    "Below is how far it moves when one is closed; ~ marks an estimate."
                )?;
                " movement  hops  "
            }
            None => {
                writeln!(out, "The graph {id} has {links}.")?;
                ""
            }
        };
        let rows =
            self.links.iter().map(|ExplainedLink { source, target, row, score, effect: own }| {
                let row = row.map(|row| format!(" (row {row})")).unwrap_or_default();
                format!(
                    "{}{score:.3}  {source}, {target}{row}",
                    own.as_ref().map(effect).unwrap_or_default()
                )
            });
        table(out, &format!("{heading}score  link"), rows)?;
        let rows =
            self.neighbours.iter().map(|node| format!("{}{}", effect(&node.effect), node.id));
        table(out, &format!("{heading}node"), rows)?;
        self.notes.iter().try_for_each(|note| writeln!(out, "{note}"))
    }
}

fn table(
    out: &mut fmt::Formatter<'_>,
    heading: &str,
    rows: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    let count = rows.len();
    if count > 0 {
        writeln!(out, "\n{heading}")?;
    }
    rows.take(SHOWN).try_for_each(|row| writeln!(out, "{}", printable(row)))?;
    if count > SHOWN {
        writeln!(out, "and {} that --json lists", counted(count - SHOWN, "other"))?;
    }
    Ok(())
}
