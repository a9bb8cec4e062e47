//! GML: nested lists of `key value`.

use std::borrow::Cow;

use super::records::Records;
use super::{LineCounter, MAX_DEPTH, Parsed};

/// NetworkX puts this before a list's only element, to tell it from a single value.
const LIST_START: &str = "_networkx_list_start";
/// A nested attribute's name is cut to this many characters, so that names cannot swell the file.
const MAX_PREFIX: usize = 100;

pub(super) fn parse(text: &str) -> Result<Vec<Parsed>, String> {
    let mut parser = Parser { text, rest: text, lines: LineCounter::default() };
    parser.document().map_err(|cause| format!("line {}: {cause}", parser.line()))
}

enum Value<'a> {
    Text(Cow<'a, str>),
    /// Its entries come next.
    List,
}

type Fields<'a> = Vec<(Cow<'a, str>, Cow<'a, str>)>;

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    lines: LineCounter,
}

impl<'a> Parser<'a> {
    fn document(&mut self) -> Result<Vec<Parsed>, String> {
        let (mut graphs, mut has_creator) = (Vec::new(), false);
        while !self.at_end() {
            match self.entry()?.ok_or("`]` closes nothing")? {
                ("graph", Value::List) => graphs.push(self.graph(has_creator)?),
                (key, Value::List) => self.fields(key, 1, &mut Vec::new())?,
                (key, Value::Text(_)) => has_creator |= key == "Creator",
            }
        }
        Ok(graphs)
    }

    fn graph(&mut self, has_creator: bool) -> Result<Parsed, String> {
        // NetworkX signs no file, numbers the nodes, and puts their real ids in `label`.
        let mut graph = Parsed { labels_are_ids: !has_creator, ..Parsed::default() };
        let (first_line, mut attributes, mut fields) = (self.line(), Vec::new(), Vec::new());
        let mut labels = foldhash::HashSet::default();
        while let Some(entry) = self.entry()? {
            let line = self.line();
            match entry {
                ("node", Value::List) => {
                    self.fields("", 2, &mut fields)?;
                    let id = take(&mut fields, "node", "id")?;
                    let label = fields
                        .iter()
                        .find(|(name, label)| name == "label" && !label.trim().is_empty());
                    graph.labels_are_ids = graph.labels_are_ids
                        && id.parse() == Ok(graph.nodes.len())
                        && label.is_some_and(|(_, label)| labels.insert(label.clone()));
                    store(&mut fields, &mut graph.nodes, line, &[&id]);
                }
                ("edge", Value::List) => {
                    self.fields("", 2, &mut fields)?;
                    let (source, target) = (
                        take(&mut fields, "edge", "source")?,
                        take(&mut fields, "edge", "target")?,
                    );
                    store(&mut fields, &mut graph.edges, line, &[&source, &target]);
                }
                ("directed", Value::Text(flag)) => match &*flag {
                    "0" | "1" => graph.declared = [flag == "0", flag == "1"],
                    _ => return Err("`directed` must be 0 or 1".to_owned()),
                },
                ("multigraph", Value::Text(_)) => {}
                ("id", Value::Text(id)) => graph.id = Some(id.into_owned()),
                (key, Value::Text(value)) => attributes.push((key.into(), value)),
                (key, Value::List) => self.fields(key, 2, &mut attributes)?,
            }
        }
        if graph.declared == [false; 2] {
            graph.declared[0] = true;
        }
        graph.labels_are_ids &= graph.nodes.len() > 0;
        store(&mut attributes, &mut graph.attributes, first_line, &[]);
        Ok(graph)
    }

    /// Reads to the end of a list. The `x` in `graphics` is named `graphics_x`.
    fn fields(
        &mut self,
        prefix: &str,
        depth: usize,
        fields: &mut Fields<'a>,
    ) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(format!("lists are nested over {MAX_DEPTH} deep, the limit"));
        }
        while let Some((key, value)) = self.entry()? {
            let name = if prefix.is_empty() {
                key.into()
            } else {
                Cow::from(format!("{prefix:.MAX_PREFIX$}_{key}"))
            };
            match value {
                Value::Text(value) => fields.push((name, value)),
                Value::List => self.fields(&name, depth + 1, fields)?,
            }
        }
        Ok(())
    }

    /// `None` at the `]` that ends a list.
    fn entry(&mut self) -> Result<Option<(&'a str, Value<'a>)>, String> {
        let key = self.token()?;
        if key == "]" {
            return Ok(None);
        }
        if !key.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Err(format!("`{key:.60}` is where the name of an attribute should be"));
        }
        let value = match self.token()? {
            "[" => Value::List,
            "]" => return Err(format!("`{key:.60}` has no value")),
            word => Value::Text(match word.strip_prefix('"') {
                // Older files have a bare `&` where the format wants `&amp;`.
                Some(text) => quick_xml::escape::unescape(&text[..text.len() - 1])
                    .unwrap_or(text[..text.len() - 1].into()),
                None => word.into(),
            }),
        };
        Ok(Some((key, value)))
    }

    /// A bracket, a word, or a string with its quotes.
    fn token(&mut self) -> Result<&'a str, String> {
        if self.at_end() {
            return Err("the file ends in the middle of a list".to_owned());
        }
        let length = match self.rest.as_bytes()[0] {
            b'[' | b']' => 1,
            b'"' => self.rest[1..].find('"').ok_or("a double quote is never closed")? + 2,
            _ => self
                .rest
                .find(|c: char| c.is_whitespace() || c == '[' || c == ']')
                .unwrap_or(self.rest.len()),
        };
        let token;
        (token, self.rest) = self.rest.split_at(length);
        Ok(token)
    }

    /// Skips spaces and comments.
    fn at_end(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest =
                self.rest.split_once(['\n', '\r']).map_or("", |(_, rest)| rest).trim_start();
        }
        self.rest.is_empty()
    }

    fn line(&mut self) -> u32 {
        self.lines.at(self.text, self.text.len() - self.rest.len())
    }
}

fn take<'a>(fields: &mut Fields<'a>, what: &str, name: &str) -> Result<Cow<'a, str>, String> {
    let at = fields
        .iter()
        .position(|(other, _)| other == name)
        .ok_or_else(|| format!("this {what} has no `{name}`"))?;
    Ok(fields.remove(at).1)
}

/// Moves the fields into a record. A repeated name is a list, and its values are numbered.
fn store(fields: &mut Fields, records: &mut Records, line: u32, keys: &[&str]) {
    for run in fields.chunk_by(|a, b| a.0 == b.0) {
        if let [(name, value)] = run {
            records.set(name, value);
            continue;
        }
        for (at, (name, value)) in run.iter().filter(|(_, value)| value != LIST_START).enumerate() {
            records.set(&format!("{name}_{at}"), value);
        }
    }
    fields.clear();
    records.end(line, keys);
}
