//! Co-activation graphs as GraphML, for Gephi.

use crate::{Analysis, Edge, Inspection, Layer, WholeModel};

const HEADER: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="label" for="node" attr.name="label" attr.type="string"/>
<key id="kind" for="node" attr.name="kind" attr.type="string"/>
<key id="layer" for="node" attr.name="layer" attr.type="string"/>
<key id="community" for="node" attr.name="community" attr.type="int"/>
<key id="best_class" for="node" attr.name="best_class" attr.type="string"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<key id="correlation" for="edge" attr.name="correlation" attr.type="double"/>
<key id="q" for="edge" attr.name="q" attr.type="double"/>
<key id="drawn" for="edge" attr.name="drawn" attr.type="boolean"/>
<key id="drawing_threshold" for="graph" attr.name="drawing_threshold" attr.type="double"/>
<graph edgedefault="undirected">
"#;

impl Inspection {
    /// Every co-activation graph as `(file name, GraphML)`: one per layer and one per whole model.
    /// File names are made of positions, such as `depth_2_layer_1.graphml`, never of users' text.
    pub fn graphml(&self) -> impl Iterator<Item = (String, String)> {
        self.models().into_iter().flat_map(|(depth, model)| {
            let name = move |stem: &str| {
                depth.map_or(format!("{stem}.graphml"), |depth| {
                    format!("depth_{depth}_{stem}.graphml")
                })
            };
            let layers =
                model.layers.iter().zip(1..).map(move |(layer, at)| {
                    (name(&format!("layer_{at}")), layer_graph(model, layer))
                });
            layers.chain(
                model
                    .whole_model
                    .iter()
                    .map(move |whole| (name("model"), whole_graph(model, whole))),
            )
        })
    }
}

fn layer_graph(model: &Analysis, layer: &Layer) -> String {
    let width = layer.neurons.len();
    let neurons = layer
        .live()
        .into_iter()
        .map(|column| neuron(model, column, layer, column, layer.neurons[column].community));
    let home = |class: usize| {
        layer.communities.iter().position(|community| community.classes.contains(&class))
    };
    let classes = (0..model.class_names.len()).map(|at| class(model, width + at, at, home(at)));
    let to_classes =
        layer.class_edges().map(|edge| Edge { ends: [edge.ends[0], width + edge.ends[1]], ..edge });
    document(
        neurons.chain(classes),
        layer.edges.iter().copied().chain(to_classes),
        layer.drawing_threshold,
    )
}

fn whole_graph(model: &Analysis, whole: &WholeModel) -> String {
    let vertices =
        whole.communities.iter().enumerate().map(|(id, &community)| match whole.neurons.get(id) {
            Some(&[layer, column]) => {
                neuron(model, id, &model.layers[layer], column, Some(community))
            }
            None => class(model, id, id - whole.neurons.len(), Some(community)),
        });
    document(vertices, whole.edges.iter().copied(), whole.drawing_threshold)
}

fn neuron(
    model: &Analysis,
    id: usize,
    layer: &Layer,
    column: usize,
    community: Option<usize>,
) -> String {
    let best_class = layer.neurons[column].best_class().map(|class| &model.class_names[class]);
    let details = data("layer", Some(&layer.name)) + &data("best_class", best_class);
    node(id, &format!("{}:{column}", layer.name), "neuron", community, &details)
}

fn class(model: &Analysis, id: usize, class: usize, community: Option<usize>) -> String {
    node(id, &model.class_names[class], "class", community, "")
}

fn node(id: usize, label: &str, kind: &str, community: Option<usize>, details: &str) -> String {
    let common =
        [data("label", Some(label)), data("kind", Some(kind)), data("community", community)]
            .concat();
    format!("<node id=\"n{id}\">{common}{details}</node>\n")
}

/// Gephi's layouts need positive weights, so the sign is kept in `correlation`.
fn document(
    nodes: impl Iterator<Item = String>,
    edges: impl Iterator<Item = Edge>,
    threshold: Option<f64>,
) -> String {
    let edges = edges.map(|Edge { ends: [a, b], correlation, q }| {
        let values = [
            data("weight", Some(correlation.abs())),
            data("correlation", Some(correlation)),
            data("q", Some(format!("{q:.3e}"))),
            data("drawn", Some(threshold <= Some(correlation.abs()))),
        ];
        format!("<edge source=\"n{a}\" target=\"n{b}\">{}</edge>\n", values.concat())
    });
    let body: String = nodes.chain(edges).collect();
    format!("{HEADER}{}\n{body}</graph>\n</graphml>\n", data("drawing_threshold", threshold))
}

/// One attribute, if it has a value. Characters that XML cannot hold become U+FFFD.
fn data(key: &str, value: Option<impl ToString>) -> String {
    let forbidden = |c: char| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    value.map_or(String::new(), |value| {
        let text = value.to_string().replace(forbidden, "\u{fffd}");
        format!(
            "<data key=\"{key}\">{}</data>",
            text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
        )
    })
}
