//! The items and edges that fit on the page.

use std::collections::{HashMap, HashSet};

use glassgraph_analysis::{Example, Map};
use glassgraph_data::{Ids, Incidence, Level, Target, TargetValues, Values};
use serde_json::{Value, json};

use super::columns::{colouring, target};
use super::{EmbeddingReport, rounded};
use crate::packed::Packed;

/// For the items. Libraries and motifs add about 2 MB.
const BUDGET_BYTES: usize = 15_500_000;
/// An item's point, neighbours and punctuation, and what each column adds.
const ITEM_BYTES: usize = 80;
const COLUMN_BYTES: usize = 9;
/// An edge of a small graph, and one of a network, whose nodes have longer numbers.
const EDGE_BYTES: [usize; 2] = [5, 11];
/// A graph of a collection keeps only so many of its highest edges.
const MOST_EDGES: usize = 20_000;
/// A network is sampled so that each node has room for this many links.
const FEWEST_LINKS: usize = 8;
const NEIGHBOURS: usize = 6;
/// Points are whole numbers up to this, and scores up to a thousand.
const MAP_SIDE: f32 = 100_000.0;

pub(super) struct Shown {
    map: Map,
    /// The items on the map, and then any other examples of motifs.
    pub(super) items: Vec<usize>,
    places: HashMap<usize, usize>,
    /// The edges of each of `items` or, for a network, one list. They rise.
    edges: Vec<Vec<usize>>,
    level: Level,
}

impl Shown {
    pub(super) fn new(report: &EmbeddingReport, examples: &[&Example]) -> Self {
        let (graphs, level) = (&report.dataset.graphs, report.dataset.level);
        let sizes = Sizes::of(report);
        let most = (BUDGET_BYTES / (sizes.item + sizes.edges)).clamp(2, Map::MOST_ITEMS);
        let map = Map::new(report.vectors, most, report.training.seed);
        let (mut items, mut places) = (Vec::new(), HashMap::new());
        for item in map.items.iter().copied().chain(examples.iter().map(|example| example.item)) {
            place(&mut items, &mut places, item);
        }
        let mut edges: Vec<Vec<usize>> = match level {
            Level::Graph => (items.iter())
                .map(|&graph| highest(graphs.edge_range(graph), MOST_EDGES, report.scores))
                .collect(),
            Level::Node => vec![links(report, &items, &sizes)],
        };
        for Example { item, edges: own, .. } in examples {
            edges[if level == Level::Graph { places[item] } else { 0 }]
                .extend(own.iter().map(|&edge| edge as usize));
        }
        for own in &mut edges {
            own.sort_unstable();
            own.dedup();
        }
        Self { map, items, places, edges, level }
    }

    pub(super) fn mapped(&self) -> usize {
        self.map.items.len()
    }

    pub(super) fn map(&self) -> Value {
        let near = self.map.neighbours.iter().map(|all| all.iter().take(NEIGHBOURS));
        let neighbours =
            near.clone().map(|near| Packed::from_iter(near.map(|other| self.places[&other.item])));
        let distances =
            near.map(|near| Vec::from_iter(near.map(|other| rounded(other.distance.into(), 3))));
        let points = self.map.points.as_flattened().iter().map(|at| (at * MAP_SIDE) as usize);
        json!({
            "points": Packed::from_iter(points),
            "neighbours": Vec::from_iter(neighbours),
            "distances": Vec::from_iter(distances),
            "exact": self.map.is_exact,
        })
    }

    /// An example, by its places among the items and among the edges of its graph.
    pub(super) fn locate(&self, example: &Example) -> Value {
        let item = self.places[&example.item];
        let own = &self.edges[if self.level == Level::Graph { item } else { 0 }];
        let edges = example.edges.iter().map(|&edge| own.partition_point(|&at| at < edge as usize));
        json!({"item": item, "edges": Vec::from_iter(edges)})
    }

    pub(super) fn describe(&self, report: &EmbeddingReport) -> Value {
        let (dataset, graphs) = (report.dataset, &report.dataset.graphs);
        let (mut drawn, mut all_nodes) = (Vec::new(), Vec::new());
        for (&item, edges) in self.items.iter().zip(&self.edges) {
            // A network's first nodes are the items. A cut graph has only the nodes of its edges.
            let start = match self.level {
                Level::Node => self.items.clone(),
                Level::Graph if graphs.node_range(item).len() > MOST_EDGES => {
                    vec![graphs.node_range(item).start]
                }
                Level::Graph => graphs.node_range(item).collect(),
            };
            let (mut nodes, mut places) = (Vec::new(), HashMap::new());
            start.into_iter().for_each(|node| _ = place(&mut nodes, &mut places, node));
            let scored = edges.iter().flat_map(|&edge| {
                let ends =
                    graphs.edges()[edge].map(|node| place(&mut nodes, &mut places, node as usize));
                [ends[0], ends[1], (report.scores[edge] * 1000.0).round() as usize]
            });
            let scored = Packed::from_iter(scored);
            drawn.push(json!([scored, node_ids(&dataset.node_ids, &nodes)]));
            all_nodes.extend(nodes);
        }
        let links = (self.level == Level::Node).then(|| Incidence::new(graphs));
        let size = |&item: &usize| match &links {
            Some(links) => {
                HashSet::<u32>::from_iter(links.of(item).iter().map(|link| link[1])).len()
            }
            None => graphs.edge_range(item).len(),
        };
        let structures = self.items.iter().filter(|_| !report.dataset.structures.is_empty());
        json!({
            "ids": Vec::from_iter(self.items.iter().map(|&item| dataset.item_ids().get(item).to_string())),
            "sizes": Packed::from_iter(self.items.iter().map(size)),
            "structures": Vec::from_iter(structures.map(|&item| report.dataset.structures.get(item))),
            "graphs": drawn,
            "nodeKinds": node_kinds(report).map(|kinds| colouring("named", &kinds, &all_nodes)),
        })
    }
}

/// The place of `value` in `list`, to which it is added if it is new.
fn place(list: &mut Vec<usize>, places: &mut HashMap<usize, usize>, value: usize) -> usize {
    *places.entry(value).or_insert_with(|| {
        list.push(value);
        list.len() - 1
    })
}

/// Texts, or else packed numbers.
fn node_ids(ids: &Ids, nodes: &[usize]) -> Value {
    match ids {
        Ids::Texts(texts) => json!(Vec::from_iter(nodes.iter().map(|&node| texts.get(node)))),
        Ids::Numbers(all) => json!(Packed::from_iter(nodes.iter().map(|&node| all[node] as usize))),
        Ids::From(first) => {
            json!(Packed::from_iter(nodes.iter().map(|node| *first as usize + node)))
        }
    }
}

/// In a collection, the first named column of the nodes colours them.
fn node_kinds(report: &EmbeddingReport) -> Option<Target> {
    let mut named = report.named.among(&report.dataset.node_columns);
    let column = named.find(|column| matches!(column.values, Values::Categories(_)));
    column.filter(|_| report.dataset.level == Level::Graph).and_then(target)
}

fn highest(edges: impl Iterator<Item = usize>, most: usize, scores: &[f32]) -> Vec<usize> {
    let mut edges: Vec<usize> = edges.collect();
    if edges.len() > most {
        edges
            .select_nth_unstable_by(most, |&a, &b| scores[b].total_cmp(&scores[a]).then(a.cmp(&b)));
        edges.truncate(most);
    }
    edges
}

/// A whole network's edges if they fit, or else the highest of each of these nodes.
fn links(report: &EmbeddingReport, nodes: &[usize], sizes: &Sizes) -> Vec<usize> {
    let graphs = &report.dataset.graphs;
    let room = BUDGET_BYTES.saturating_sub(nodes.len() * sizes.item);
    let is_whole = nodes.len() == graphs.node_count();
    if is_whole && graphs.edges().len() * EDGE_BYTES[1] <= room {
        return (0..graphs.edges().len()).collect();
    }
    let link_bytes = EDGE_BYTES[1] + if is_whole { 0 } else { sizes.node_id };
    let (most, links) = (room / nodes.len() / link_bytes, Incidence::new(graphs));
    let own = |&node: &usize| {
        highest(links.of(node).iter().map(|link| link[1] as usize), most, report.scores)
    };
    nodes.iter().flat_map(own).collect()
}

/// The mean bytes of an item without its edges, of those, and of a node's id.
struct Sizes {
    item: usize,
    edges: usize,
    node_id: usize,
}

impl Sizes {
    fn of(report: &EmbeddingReport) -> Self {
        let (dataset, graphs) = (report.dataset, &report.dataset.graphs);
        let count = dataset.item_count().max(1);
        let id_bytes = |ids: &Ids| match ids {
            Ids::Texts(texts) => mean_bytes(texts.iter()),
            Ids::Numbers(_) if dataset.is_molecules() => 1,
            _ => 5,
        };
        let node_id = id_bytes(&dataset.node_ids);
        let answers = glassgraph_data::Answers::of(dataset).targets;
        let features: Vec<Target> =
            report.named.among(&dataset.node_columns).filter_map(target).collect();
        let columns = answers.iter().chain(&report.named.targets).chain(&features);
        let column_bytes = |column: &Target| match &column.values {
            TargetValues::Classes(all) if all.names.len() > 1000 => {
                COLUMN_BYTES + mean_bytes(all.names.iter().map(String::as_str))
            }
            _ => COLUMN_BYTES,
        };
        let item = ITEM_BYTES
            + id_bytes(dataset.item_ids())
            + mean_bytes(report.dataset.structures.iter())
            + columns.map(column_bytes).sum::<usize>();
        let graph_bytes = |graph| {
            let node_bytes = node_id + 3 * features.len().min(1);
            graphs.edge_range(graph).len().min(MOST_EDGES) * EDGE_BYTES[0]
                + graphs.node_range(graph).len().min(2 * MOST_EDGES) * node_bytes
        };
        let edges = match dataset.level {
            Level::Graph => (0..graphs.len()).map(graph_bytes).sum::<usize>() / count,
            Level::Node => node_id + FEWEST_LINKS * (EDGE_BYTES[1] + node_id),
        };
        let item = item + if dataset.level == Level::Node { node_id } else { 0 };
        Self { item, edges, node_id }
    }
}

/// As JSON has them: in quotes, and with line ends and the like escaped.
fn mean_bytes<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> usize {
    let count = texts.len();
    let bytes = |text: &str| {
        3 + text.len() + text.matches(['\n', '"', '\\']).count() + 5 * text.matches('<').count()
    };
    texts.map(bytes).sum::<usize>().div_ceil(count.max(1))
}
