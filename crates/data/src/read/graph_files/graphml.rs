//! GraphML. A document type is never read, so no entity is expanded and nothing is fetched.

use std::collections::HashMap;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::records::{Defaults, Records};
use super::{LineCounter, MAX_DEPTH, Parsed};
use crate::read::source::{Failure, explain};

const DOMAINS: [&str; 3] = ["graph", "node", "edge"];

pub(super) fn parse(text: &str) -> Result<Vec<Parsed>, String> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let (mut state, mut lines) = (State::default(), LineCounter::default());
    loop {
        let line = lines.at(text, reader.buffer_position() as usize);
        match reader.read_event().map_err(Failure::from).and_then(|event| state.take(event, line)) {
            Ok(true) => {}
            Ok(false) => return Ok(state.graphs),
            Err(cause) => return Err(format!("line {line}: {}", explain(&cause))),
        }
    }
}

/// An element that is open.
enum Open {
    Root,
    /// A key's domain, id and attribute name; yEd's drawing keys have no name.
    Key(String, String, Option<String>),
    Default,
    Graph(u32),
    Node(u32, String),
    Edge(u32, [String; 2]),
    /// The name of its attribute, if it is wanted.
    Data(Option<String>),
    Other,
}

#[derive(Default)]
struct State {
    open: Vec<Open>,
    /// The attribute name of each key, for each of [`DOMAINS`].
    keys: [HashMap<String, Option<String>>; 3],
    defaults: [Vec<(String, String)>; 3],
    /// The defaults as the graphs share them, once the keys are over.
    shared: Option<[Defaults; 3]>,
    /// The text of the open `data` or `default`.
    text: String,
    default: Option<String>,
    edge_default: Option<bool>,
    graph: Parsed,
    graphs: Vec<Parsed>,
}

impl State {
    /// Returns false at the end of the document.
    fn take(&mut self, event: Event, line: u32) -> Result<bool, Failure> {
        let wants_text = matches!(self.open.last(), Some(Open::Data(Some(_)) | Open::Default));
        match event {
            Event::Start(_) if self.open.len() >= MAX_DEPTH => {
                return Err(format!("elements are nested over {MAX_DEPTH} deep, the limit").into());
            }
            Event::Start(element) => {
                let opened = self.start(&element, line)?;
                self.open.push(opened);
            }
            Event::End(_) => self.end(),
            Event::Text(text) if wants_text => self.text.push_str(&text.xml10_content()),
            Event::CData(text) if wants_text => self.text.push_str(&text.xml10_content()),
            Event::GeneralRef(entity) if wants_text => match entity.resolve_char_ref()? {
                Some(character) => self.text.push(character),
                None => self.text.push_str(
                    resolve_xml_entity(&entity)
                        .ok_or("it uses an entity of its own, and those are not expanded")?,
                ),
            },
            Event::Eof if self.open.is_empty() => return Ok(false),
            Event::Eof => return Err("the file ends in the middle of an element".into()),
            _ => {}
        }
        Ok(true)
    }

    fn start(&mut self, element: &BytesStart, line: u32) -> Result<Open, Failure> {
        let tag = element.local_name().into_inner();
        let optional = |name: &str| -> Result<Option<String>, Failure> {
            let found = element
                .try_get_attribute(name)?
                .map(|found| found.normalized_value(XmlVersion::Implicit1_0).map(String::from));
            Ok(found.transpose()?)
        };
        let required = |name: &str| -> Result<String, Failure> {
            optional(name)?.ok_or_else(|| format!("<{tag}> has no `{name}`").into())
        };
        Ok(match (self.open.last(), tag) {
            (None, "graphml") => Open::Root,
            (None, _) => return Err(format!("it starts with <{tag}>, so it is not GraphML").into()),
            (Some(Open::Root), "key") => {
                let id = required("id")?;
                let is_drawing = optional("yfiles.type")?.is_some();
                let name = optional("attr.name")?
                    .filter(|name| !name.trim().is_empty())
                    .unwrap_or_else(|| id.clone());
                let name =
                    Some(name.trim().to_owned()).filter(|name| !is_drawing && !name.is_empty());
                Open::Key(optional("for")?.unwrap_or_else(|| "all".to_owned()), id, name)
            }
            (Some(Open::Key(..)), "default") => Open::Default,
            (Some(Open::Root), "graph") => {
                self.edge_default =
                    optional("edgedefault")?.map(|word| direction(&word)).transpose()?;
                self.graph.id = optional("id")?;
                let shared = self
                    .shared
                    .get_or_insert_with(|| self.defaults.clone().map(Into::into))
                    .clone();
                shared
                    .into_iter()
                    .enumerate()
                    .for_each(|(domain, defaults)| self.records(domain).defaults = defaults);
                Open::Graph(line)
            }
            (Some(Open::Graph(_)), "node") => Open::Node(line, required("id")?),
            (Some(Open::Graph(_)), "edge") => {
                let own = optional("directed")?.map(|word| direction(&word)).transpose()?;
                if let Some(directed) = own.or(self.edge_default) {
                    self.graph.declared[usize::from(directed)] = true;
                }
                Open::Edge(line, [required("source")?, required("target")?])
            }
            (Some(Open::Graph(_)), "hyperedge") => {
                return Err("hyperedges are not supported".into());
            }
            (Some(Open::Node(..) | Open::Edge(..)), "graph") => {
                return Err(
                    "graphs nested in nodes are not supported; ungroup them before saving".into()
                );
            }
            (_, "data") if let Some(domain) = self.domain() => {
                // Gephi uses `weight` and `label` without declaring them.
                let key = required("key")?;
                Open::Data(self.keys[domain].get(&key).cloned().unwrap_or(Some(key)))
            }
            _ => Open::Other,
        })
    }

    fn end(&mut self) {
        match self.open.pop() {
            Some(Open::Default) => self.default = Some(std::mem::take(&mut self.text)),
            Some(Open::Key(target, id, name)) => {
                let default =
                    name.clone().zip(self.default.take().map(|text| text.trim().to_owned()));
                for domain in (0..3).filter(|&domain| target == DOMAINS[domain] || target == "all")
                {
                    self.keys[domain].insert(id.clone(), name.clone());
                    self.defaults[domain].extend(default.clone());
                }
            }
            Some(Open::Data(Some(name))) => {
                let text = std::mem::take(&mut self.text);
                self.domain().into_iter().for_each(|domain| self.records(domain).set(&name, &text));
            }
            Some(Open::Node(line, id)) => self.graph.nodes.end(line, &[&id]),
            Some(Open::Edge(line, [source, target])) => {
                self.graph.edges.end(line, &[&source, &target])
            }
            Some(Open::Graph(line)) => {
                if let Some(directed) = self.edge_default.filter(|_| self.graph.edges.len() == 0) {
                    self.graph.declared[usize::from(directed)] = true;
                }
                self.graph.attributes.end(line, &[]);
                self.graphs.push(std::mem::take(&mut self.graph));
            }
            _ => {}
        }
    }

    /// The place in [`DOMAINS`] of the innermost open element.
    fn domain(&self) -> Option<usize> {
        match self.open.last()? {
            Open::Graph(_) => Some(0),
            Open::Node(..) => Some(1),
            Open::Edge(..) => Some(2),
            _ => None,
        }
    }

    fn records(&mut self, domain: usize) -> &mut Records {
        let Parsed { attributes, nodes, edges, .. } = &mut self.graph;
        [attributes, nodes, edges].into_iter().nth(domain).expect("there are three domains")
    }
}

fn direction(word: &str) -> Result<bool, String> {
    match word.to_lowercase().as_str() {
        "directed" | "true" | "1" => Ok(true),
        "undirected" | "false" | "0" => Ok(false),
        _ => Err(format!("`{word:.60}` is not a direction")),
    }
}
