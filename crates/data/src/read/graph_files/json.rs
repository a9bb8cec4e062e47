//! Node-link JSON, as NetworkX and D3 write it: one graph, or a list of them.
//!
//! Nodes and edges are taken one at a time, since a tree of the whole file is many times its size.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, SeqAccess};
use serde_json::{Map, Value};

use super::Parsed;
use super::records::Records;

/// A nested attribute's name is cut to this many characters, so that names cannot swell the file.
const MAX_PREFIX: usize = 100;

#[derive(serde::Deserialize)]
#[serde(expecting = "a graph with `nodes` and `links`")]
struct NodeLink {
    directed: Option<bool>,
    #[serde(default)]
    graph: Value,
    nodes: List<1>,
    #[serde(alias = "edges")]
    links: List<2>,
    /// Files made by hand often have the graph's label at the top.
    label: Option<Value>,
}

pub(super) fn parse(text: &str) -> Result<Vec<Parsed>, String> {
    let text = without_nan(text);
    let graphs: Result<Vec<NodeLink>, _> = if text.trim_start().starts_with('[') {
        serde_json::from_str(&text)
    } else {
        serde_json::from_str(&text).map(|graph| vec![graph])
    };
    let graphs =
        graphs.map_err(|cause| format!("not node-link JSON: {:.200}", cause.to_string()))?;
    let parsed = graphs.into_iter().zip(1..).map(|(graph, position)| {
        let mut attributes = Records::default();
        graph.label.iter().for_each(|label| set(&mut attributes, "label", label));
        graph
            .graph
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(name, value)| set(&mut attributes, name, value));
        attributes.end(position, &[]);
        Parsed {
            id: graph.graph.get("id").map(|id| scalar(id).into_owned()),
            declared: [graph.directed == Some(false), graph.directed == Some(true)],
            labels_are_ids: false,
            attributes,
            nodes: graph.nodes.0,
            edges: graph.links.0,
        }
    });
    Ok(parsed.collect())
}

/// Python writes a missing number as `NaN`, which JSON does not allow.
fn without_nan(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") {
        return text.into();
    }
    let (mut out, mut in_string) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive('"') {
        out.push_str(&if in_string {
            piece.into()
        } else {
            Cow::from(piece.replace("NaN", "null"))
        });
        let backslashes = piece.bytes().rev().skip(1).take_while(|&byte| byte == b'\\').count();
        in_string ^= backslashes % 2 == 0;
    }
    out.into()
}

/// Nodes, which have one key, or edges, which have two.
struct List<const KEYS: usize>(Records);

impl<'de, const KEYS: usize> Deserialize<'de> for List<KEYS> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Records::default()))
    }
}

impl<'de, const KEYS: usize> de::Visitor<'de> for List<KEYS> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list of objects")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(mut object) = list.next_element::<Map<String, Value>>()? {
            let position = self.0.len();
            let mut key = |names: [&'static str; 2]| {
                names
                    .iter()
                    .find_map(|name| object.shift_remove(*name))
                    .ok_or_else(|| de::Error::missing_field(names[0]))
            };
            let keys = match KEYS {
                // D3's older files refer to nodes by their position.
                1 => {
                    [key(["id", "key"]).unwrap_or_else(|_: A::Error| position.into()), Value::Null]
                }
                _ => [key(["source", "from"])?, key(["target", "to"])?],
            };
            object.iter().for_each(|(name, value)| set(&mut self.0, name, value));
            let [first, second] = keys.each_ref().map(scalar);
            self.0.end(position as u32 + 1, &[&*first, &*second][..KEYS]);
        }
        Ok(self)
    }
}

/// A list becomes `name_0`, `name_1`, …, and an object `name_key`. The parser bounds the depth.
fn set(records: &mut Records, name: &str, value: &Value) {
    let mut nested =
        |key: &dyn fmt::Display, value| set(records, &format!("{name:.MAX_PREFIX$}_{key}"), value);
    match value {
        Value::Array(values) => {
            values.iter().enumerate().for_each(|(at, value)| nested(&at, value))
        }
        Value::Object(values) => values.iter().for_each(|(key, value)| nested(key, value)),
        _ => records.set(name, &scalar(value)),
    }
}

fn scalar(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}
