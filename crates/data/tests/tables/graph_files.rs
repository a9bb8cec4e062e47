//! GraphML, GML and node-link JSON.

use glassgraph_data::Level;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

/// Nodes with an optional number and a category, and weighted edges.
#[derive(Clone, Debug)]
pub struct Graph {
    pub nodes: Vec<(Option<i8>, bool)>,
    pub edges: Vec<(usize, usize, u8)>,
    pub directed: bool,
}

impl Graph {
    fn id(node: usize) -> String {
        format!("0{node} & é")
    }

    fn colour(red: bool) -> &'static str {
        if red { "red" } else { "blue" }
    }

    fn tables(&self) -> [String; 2] {
        let edges = self
            .edges
            .iter()
            .map(|&(a, b, weight)| format!("{},{},{weight}\n", Self::id(a), Self::id(b)));
        let nodes = self.nodes.iter().enumerate().map(|(node, &(age, red))| {
            format!(
                "{},{},{}\n",
                Self::colour(red),
                age.map_or(String::new(), |age| age.to_string()),
                Self::id(node)
            )
        });
        [
            format!("source,target,weight\n{}", edges.collect::<String>()),
            format!("team,age,id\n{}", nodes.collect::<String>()),
        ]
    }

    pub fn files(&self) -> [(&'static str, String); 3] {
        let escaped = |node| Self::id(node).replace('&', "&amp;").replace('é', "&#233;");
        let mut xml = format!(
            "<graphml><key id='k' for='node' attr.name='age'/><key id='k' for='edge' attr.name='weight'/>\n\
             <key id='c' for='node' attr.name='team'><default>blue</default></key>\n<graph edgedefault='{}directed'>\n",
            if self.directed { "" } else { "un" }
        );
        let mut gml = format!("graph [\n directed {}\n", u8::from(self.directed));
        let (mut nodes, mut edges) = (Vec::<Value>::new(), Vec::<Value>::new());
        for (node, &(age, red)) in self.nodes.iter().enumerate() {
            let (id, team) = (escaped(node), Self::colour(red));
            let data = age.map_or(String::new(), |age| format!("<data key='k'>{age}</data>"));
            xml += &format!(
                "<node id='{id}'>{data}{}</node>\n",
                if red { "<data key='c'>r&#101;d</data>" } else { "" }
            );
            let field = age.map_or(String::new(), |age| format!("age {age}"));
            gml += &format!(
                " node [ id {node} label \"{id}\" {field} team \"{team}\" graphics [ x {node} ] ]\n"
            );
            nodes.push(json!({"age": age, "team": team, "id": Self::id(node), "pos": [node, 0.5]}));
        }
        for &(a, b, weight) in &self.edges {
            xml += &format!(
                "<edge source='{}' target='{}'><data key='k'>{weight}.0</data></edge>\n",
                escaped(a),
                escaped(b)
            );
            gml += &format!(" edge [ source {a} target {b} weight {weight} ]\n");
            edges.push(json!({"source": Self::id(a), "target": Self::id(b), "weight": weight, "key": edges.len()}));
        }
        let list = if self.edges.len().is_multiple_of(2) { "links" } else { "edges" };
        let json = json!({"directed": self.directed, "graph": {}, "nodes": nodes, list: edges});
        [
            ("g.graphml", xml + "</graph></graphml>"),
            ("g.gml", gml + "]"),
            ("g.json", json.to_string().replace("null", "NaN")),
        ]
    }
}

fn graphs() -> impl Strategy<Value = Graph> {
    prop::collection::vec(any::<(Option<i8>, bool)>(), 1..8).prop_flat_map(|nodes| {
        let edges = prop::collection::vec((0..nodes.len(), 0..nodes.len(), 1..3_u8), 0..12);
        (Just(nodes), edges, any::<bool>()).prop_map(|(nodes, edges, directed)| Graph {
            nodes,
            edges,
            directed,
        })
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_graph_is_the_same_dataset_in_every_format(graph in graphs()) {
        let [edges, nodes] = graph.tables();
        let expected = tables(&edges, &nodes, json!({"directed": graph.directed})).unwrap();
        prop_assert_eq!(node_ids(&expected), (0..graph.nodes.len()).map(Graph::id).collect::<Vec<_>>());
        for (name, text) in graph.files() {
            assert_same(&file(name, &text).expect(&text), &expected, &text);
        }
    }
}

#[test]
fn several_graphs_in_one_file_are_a_collection() {
    let graph = |id: &str, label: &str| {
        format!("<graph id='{id}'><data key='y'>{label}</data><node id='a'/></graph>")
    };
    let dataset = file(
        "g.graphml",
        format!(
            "<graphml><key id='y' for='graph'/>{}{}</graphml>",
            graph("p", "1"),
            graph("q", "0")
        ),
    )
    .unwrap();
    assert_eq!(
        (dataset.level, graph_ids(&dataset).join(" "), classes(&dataset)),
        (Level::Graph, "p q".into(), vec!["1", "0"])
    );
}

#[test]
fn lists_and_positions_are_understood() {
    let d3 = r#"{"nodes": [{"v": [1, 2], "s": "\"NaN\\"}, {"v": [3, NaN], "s": "\"NaN\\"}], "links": [{"source": 1, "target": 0, "value": 4}]}"#;
    let gml = "graph [ node [ id 0 v 1 v 2 ] node [ id 1 v \"_networkx_list_start\" v 3 ] edge [ source 1 target 0 value 4 ] ]";
    let dataset = file("g.json", d3).unwrap();
    assert_eq!(
        [links(&dataset), feature(&dataset, "v_0"), feature(&dataset, "v_1")],
        [vec!["1-0"], vec!["1", "3"], vec!["2", "?"]]
    );
    assert_same(&file("g.gml.gz", gzip(gml.as_bytes())).unwrap(), &dataset, "GML");
    let text =
        Folder::with(&[("g.json", d3)]).read("g.json", json!({"features": ["s"]}), None).unwrap();
    assert_eq!(feature(&text, "s")[0], r#"'"NaN\'"#);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_place() {
    let graphml = |body: &str| {
        file(
            "g.graphml",
            format!("<graphml>\n<graph edgedefault='undirected'>\n{body}</graph></graphml>"),
        )
    };
    assert_refused(graphml("<node/>"), &["line 3", "`id`"]);
    assert_refused(graphml("<node id='a'/>\n<node id='a'/>"), &["line 4", "line 3"]);
    assert_refused(graphml("<node id='a'><graph/></node>"), &["nested"]);
    assert_refused(graphml("<hyperedge/>"), &["hyperedges"]);
    assert_refused(
        graphml("<edge source='a' target='b'/><edge source='b' target='c' directed='true'/>"),
        &["--directed"],
    );
    assert_noted(&graphml("<node id='a'/><edge source='a' target='b'/>").unwrap(), "such as `b`");
    assert_refused(file("g.graphml", "<graphml><graph><node id='a'/>"), &["ends in the middle"]);
    assert_refused(
        file("g.gml", "graph [\n node [ id 1 ]\n edge [ source 1 ]\n]"),
        &["line 3", "`target`"],
    );
    assert_refused(
        file("g.json", r#"{"nodes": [], "links": [{"source": 1}]}"#),
        &["`target`", "line 1"],
    );
    assert_refused(
        Folder::with(&[("g.gml", "")]).read("g.gml", json!({"source": "a"}), None),
        &["--source does not apply"],
    );
}
