//! Each method and architecture, on data that takes it down its different paths.

use fastrand::Rng;
use glassgraph::data::{Column, Dataset, Features, Graphs, Level, Values};
use glassgraph::models::{Architecture, SelectorMode};
use glassgraph::{Method, Settings};

pub fn embedders() -> Vec<(String, Dataset, Settings)> {
    let (plain, molecules) = (data(Level::Graph, Kind::Plain), data(Level::Graph, Kind::Typed));
    let (words, payments) = (data(Level::Node, Kind::Words), data(Level::Node, Kind::Directed));
    let of = |method: Method| method.settings();
    let mut on_edges = of(Method::Ingenious);
    on_edges.selector.mode = Some(SelectorMode::Edge);
    let gated = Settings { feature_gates: true, ..of(Method::Ingenious) };
    let cases = [
        ("default, graphs", &molecules, Settings::default()),
        ("default, nodes", &words, Settings::default()),
        ("ingenious, graphs", &plain, of(Method::Ingenious)),
        ("ingenious, graphs with edge features and edge gates", &molecules, on_edges),
        ("ingenious, graphs with feature gates", &plain, gated),
        ("ingenious, nodes of a directed network", &payments, of(Method::Ingenious)),
        ("gsat, graphs", &molecules, of(Method::Gsat)),
        ("gsat, nodes", &words, of(Method::Gsat)),
        ("adgcl, graphs", &molecules, of(Method::AdGcl)),
        ("mega, graphs", &plain, of(Method::Mega)),
    ];
    let small = |(name, dataset, settings): (&str, &Dataset, Settings)| {
        (name.into(), dataset.clone(), Settings { dim: 32, layers: 2, ..settings })
    };
    cases.map(small).into()
}

pub fn classifiers() -> Vec<(String, Dataset, Architecture)> {
    let cases = [
        ("inspect, gcn", Kind::Words, Architecture::Gcn),
        ("inspect, gin", Kind::Plain, Architecture::Gin),
        ("inspect, sage on a directed network", Kind::Directed, Architecture::Sage),
    ];
    cases.map(|(name, kind, layer)| (name.into(), data(Level::Node, kind), layer)).into()
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A few measurements on each node.
    Plain,
    /// A few kinds of node, and of edge.
    Typed,
    /// A sparse bag of words on each node.
    Words,
    /// Measurements on nodes and on directed edges.
    Directed,
}

/// Sixteen graphs of twelve nodes or one of as many in all, each a random tree and some more edges.
fn data(level: Level, kind: Kind) -> Dataset {
    let (rng, mut graphs) = (&mut Rng::with_seed(0), Graphs::new(kind == Kind::Directed));
    let (count, nodes) = if level == Level::Graph { (16, 12) } else { (1, 192) };
    for _ in 0..count {
        let ends = (1..nodes).chain(nodes * 2 / 3..nodes);
        graphs.push(nodes as usize, ends.map(|node| [node, rng.u32(..node)]));
    }
    let mut column = |rows: usize, width: usize| {
        let mut row = |_| -> Vec<f32> {
            let hot = rng.usize(..width);
            let value = |at| match kind {
                Kind::Plain | Kind::Directed => rng.f32(),
                Kind::Typed => f32::from(at == hot),
                Kind::Words => f32::from(at == hot || rng.u8(..12) == 0),
            };
            (0..width).map(value).collect()
        };
        let values = (0..rows).flat_map(&mut row).collect();
        vec![Column { name: "x".into(), values: Values::Matrix(Features::Dense { width, values }) }]
    };
    let node_columns = column(graphs.node_count(), if kind == Kind::Words { 64 } else { 4 });
    let has_edge_features = matches!(kind, Kind::Typed | Kind::Directed);
    let edge_columns = if has_edge_features { column(graphs.edges().len(), 2) } else { Vec::new() };
    Dataset { node_columns, edge_columns, ..Dataset::new(level, graphs) }
}
