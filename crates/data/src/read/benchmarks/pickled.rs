//! The pickles of PGExplainer (`syn1.pkl` to `syn4.pkl`, `BA-2motif.pkl`) and of SPMotif.

use super::bundle::Bundle;
use super::find::SPLIT_FILES;
use super::listing::Listing;
use super::parts::{NODE_ATTRIBUTES, PARTS, assign, categories, from_one_hot, matrix_column};
use super::sparse::dense_features;
use crate::arrays::pickle::Value;
use crate::arrays::{Array, Number, Outcome};
use crate::{Dataset, Labels, Level, Part, Result};

/// Tells the three apart by how many things they hold.
pub(super) fn read(bundle: &mut Bundle, name: &str, directed: bool) -> Result<Dataset> {
    bundle.unpickle(name, |root| {
        let parts = root.items().unwrap_or_default();
        let (format, mut dataset) = if let Ok(parts) = parts[..].try_into() {
            ("PGExplainer", syn(parts, directed)?)
        } else if let Ok(parts) = parts[..].try_into() {
            ("BA-2motif", ba2motif(parts, directed)?)
        } else {
            let mut graphs = SpMotif::default();
            graphs.add(root)?;
            ("SPMotif", graphs.finish(directed))
        };
        dataset.reading.format = format.into();
        Ok(dataset)
    })
}

/// SPMotif's folder, with whichever of its splits are there.
pub(super) fn read_splits(bundle: &mut Bundle, folder: &str, directed: bool) -> Result<Dataset> {
    let (mut graphs, mut split, mut notes) = (SpMotif::default(), Vec::new(), Vec::new());
    for (file, part) in SPLIT_FILES.into_iter().zip(PARTS) {
        let name = format!("{folder}{file}");
        if bundle.has(&name) {
            bundle.unpickle(&name, |root| graphs.add(root))?;
            split.resize(graphs.classes.len(), part);
        } else {
            notes.push(format!("There is no {file}, so that part of the split is empty."));
        }
    }
    let mut dataset = graphs.finish(directed);
    dataset.split = Some(split);
    dataset.reading.notes.extend(notes);
    Ok(dataset)
}

/// An array whose shape starts with `start` and has `more` further dimensions.
fn shaped<T: Number>(value: Value, what: &str, start: &[usize], more: usize) -> Outcome<Array<T>> {
    let array = value.array().map_err(|cause| format!("{what}: {cause}"))?;
    if array.shape.starts_with(start) && array.shape.len() == start.len() + more {
        return Ok(array);
    }
    Err(format!("{what}: the shape {:?} does not fit the rest of the file", array.shape))
}

/// Lists square matrices that follow each other, whose dimensions end `shape`.
fn list_dense(adjacency: &Array<bool>) -> Outcome<Listing> {
    let nodes = match adjacency.shape[..] {
        [.., rows, columns] if rows == columns && !adjacency.values.is_empty() => rows,
        _ => return Err(format!("{:?} is no adjacency matrix's shape", adjacency.shape)),
    };
    u32::try_from(adjacency.values.len() / nodes).map_err(|_| "it has too many nodes")?;
    let arc = |at: usize| [at / nodes, at / nodes / nodes * nodes + at % nodes].map(|n| n as u32);
    let linked = adjacency.values.iter().enumerate().filter(|entry| *entry.1);
    let sizes = vec![nodes; adjacency.values.len() / nodes / nodes];
    Ok(Listing { sizes, arcs: linked.map(|entry| arc(entry.0)).collect(), ..Listing::default() })
}

fn syn(parts: [Value; 9], directed: bool) -> Outcome<Dataset> {
    let mut listing = list_dense(&shaped(parts[0], "adjacency", &[], 2)?)?;
    let nodes = listing.sizes[0];
    let marks = shaped::<bool>(parts[8], "edge labels", &[nodes, nodes], 0)?.values;
    // The matrix marks each edge in one direction only.
    let is_marked = |a: u32, b: u32| marks[a as usize * nodes + b as usize];
    let truth = listing.arcs.iter().map(|&[a, b]| is_marked(a, b) || is_marked(b, a));
    listing.truth = Some(truth.collect());

    let mut labels = shaped::<bool>(parts[2], "labels", &[nodes], 1)?;
    for &more in &parts[3..5] {
        let more = shaped::<bool>(more, "labels", &labels.shape, 0)?;
        labels.values.iter_mut().zip(more.values).for_each(|(mark, more)| *mark |= more);
    }
    let mut split = vec![Part::Unused; nodes];
    for (&mask, part) in parts[5..8].iter().zip(PARTS) {
        let mask = shaped::<bool>(mask, "masks", &[nodes], 0)?.values;
        (0..nodes).filter(|&node| mask[node]).try_for_each(|n| assign(&mut split, n, part))?;
    }
    let mut dataset = listing.merge(Level::Node, directed);
    dataset.split = Some(split);
    describe(dataset, shaped(parts[1], "features", &[nodes], 1)?, &labels)
}

fn ba2motif([adjacency, features, labels]: [Value; 3], directed: bool) -> Outcome<Dataset> {
    let mut listing = list_dense(&shaped(adjacency, "adjacency", &[], 3)?)?;
    let (graphs, nodes) = (listing.sizes.len(), listing.sizes[0]);
    // The file marks no motif, but in the published graphs it is the last five nodes of 25.
    let in_motif = |ends: &[u32; 2]| ends.iter().all(|node| node % 25 >= 20);
    let has_motif = |arcs: &[[u32; 2]]| arcs.iter().filter(|ends| in_motif(ends)).count() >= 10;
    let by_graph = listing.arcs.chunk_by(|a, b| a[0] / 25 == b[0] / 25);
    if nodes == 25 && by_graph.filter(|arcs| has_motif(arcs)).count() == graphs {
        listing.truth = Some(listing.arcs.iter().map(in_motif).collect());
    }
    let features = shaped(features, "features", &[graphs, nodes], 1)?;
    let labels = shaped(labels, "labels", &[graphs], 1)?;
    describe(listing.merge(Level::Graph, directed), features, &labels)
}

fn describe(mut dataset: Dataset, features: Array<f32>, labels: &Array<bool>) -> Outcome<Dataset> {
    dataset.node_columns.push(matrix_column(NODE_ATTRIBUTES, dense_features(features)?));
    dataset.labels = Some(Labels::Classes(from_one_hot(labels)?));
    Ok(dataset)
}

#[derive(Default)]
struct SpMotif {
    listing: Listing,
    nodes: u32,
    classes: Vec<i64>,
}

impl SpMotif {
    /// Adds the graphs of five lists: edges, class, edge truth, node roles and positions.
    /// Roles and positions give the motif away, so they are no features.
    fn add(&mut self, root: Value) -> Outcome<()> {
        let lists = match root.objects() {
            Ok(Array { shape, values }) if matches!(shape[..], [5, (1..)]) => {
                Ok(values.chunks(shape[1]).map(<[Value]>::to_vec).collect())
            }
            _ => root.items().and_then(|lists| lists.into_iter().map(Value::items).collect()),
        };
        let lists: Vec<Vec<Value>> = lists.unwrap_or_default();
        let [edges, classes, truths, roles, _] = &lists[..] else {
            return Err("it is not one of the pickles that can be read: PGExplainer's `syn` \
                        files, BA-2motif and SPMotif"
                .into());
        };
        if edges.is_empty() || lists.iter().any(|list| list.len() != edges.len()) {
            return Err("its five lists are empty, or differ in length".into());
        }
        for graph in 0..edges.len() {
            self.add_graph(edges[graph], classes[graph], truths[graph], roles[graph])
                .map_err(|cause| format!("graph {graph}: {cause}"))?;
        }
        Ok(())
    }

    fn add_graph(&mut self, edges: Value, class: Value, truth: Value, roles: Value) -> Outcome<()> {
        let size = shaped::<i64>(roles, "roles", &[], 1)?.values.len();
        let edges = shaped::<u32>(edges, "edges", &[2], 1)?.values;
        if size == 0 || edges.iter().any(|&node| node as usize >= size) {
            return Err(format!("its edges do not fit its {size} nodes"));
        }
        let first = self.nodes;
        self.nodes = (first as usize + size).try_into().map_err(|_| "it has too many nodes")?;
        let (sources, targets) = edges.split_at(edges.len() / 2);
        let truth = shaped::<bool>(truth, "edge truth", &[sources.len()], 0)?;
        self.listing.arcs.extend(sources.iter().zip(targets).map(|(a, b)| [first + a, first + b]));
        self.listing.truth.get_or_insert_default().extend(truth.values);
        self.listing.sizes.push(size);
        self.classes.push(class.integer()?);
        Ok(())
    }

    fn finish(self, directed: bool) -> Dataset {
        let mut dataset = self.listing.merge(Level::Graph, directed);
        dataset.labels = Some(Labels::Classes(categories(self.classes.into_iter().map(Some))));
        dataset
    }
}
