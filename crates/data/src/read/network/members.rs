//! Which graph of a collection each row belongs to.

use super::columns::Columns;
use super::rejection;
use crate::read::table::{ABSENT, Dictionary, Header, has_fractions, names};
use crate::{Error, Rejected, Result, Texts};

pub(super) struct Members {
    /// An id per graph: in the graph table's order, and then in order of appearance.
    pub(super) ids: Texts,
    /// Each graph's row in the graph table, or [`ABSENT`].
    pub(super) rows: Vec<u32>,
    /// The graph of each row of the edge table, if it says.
    pub(super) of_edges: Option<Vec<u32>>,
    /// The graph of each row of the node table, if it says.
    pub(super) of_nodes: Option<Vec<u32>>,
}

impl Members {
    /// `None` for a single network.
    pub(super) fn find(
        edges: &mut Columns,
        nodes: Option<&mut Columns>,
        graphs: Option<&mut Columns>,
        rejected: &mut Vec<Rejected>,
    ) -> Result<Option<Self>> {
        let given = edges.wishes.options.graph_id.as_deref();
        // In a single graph file, an attribute called `graph` is only an attribute.
        if edges.wishes.origin.is_some() && given.is_none() {
            return Ok(None);
        }
        let mut seen = Dictionary::default();
        let of_nodes = nodes.map(|nodes| memberships(nodes, &mut seen)).transpose()?.flatten();
        let of_edges = memberships(edges, &mut seen)?;
        if of_nodes.is_none() && of_edges.is_none() {
            edges.table.find("--graph-id", given, &[])?;
            return match graphs {
                Some(_) => Err(Error::Usage("a graph table needs a column that says which graph each edge is in; name it with --graph-id".into())),
                None => Ok(None),
            };
        }
        let rows = match graphs {
            Some(graphs) => table_rows(graphs, &seen, rejected)?,
            None => vec![ABSENT; seen.len()],
        };
        let (order, places) = sorted_by(seen.len(), |graph| rows[graph]);
        let renumber =
            |graphs: Vec<u32>| graphs.into_iter().map(|graph| places[graph as usize]).collect();
        Ok(Some(Self {
            ids: order.iter().map(|&graph| seen.names.get(graph as usize)).collect(),
            rows: order.iter().map(|&graph| rows[graph as usize]).collect(),
            of_edges: of_edges.map(renumber),
            of_nodes: of_nodes.map(renumber),
        }))
    }
}

/// The numbers below `count` in stable order of `key`, and the place that each one has in it.
pub(super) fn sorted_by<Key: Ord>(
    count: usize,
    key: impl Fn(usize) -> Key,
) -> (Vec<u32>, Vec<u32>) {
    let mut order: Vec<u32> = (0..count as u32).collect();
    order.sort_by_cached_key(|&item| key(item as usize));
    let mut places = vec![0; count];
    order.iter().zip(0..).for_each(|(&item, place)| places[item as usize] = place);
    (order, places)
}

fn graph_column(columns: &Columns) -> Result<Option<usize>> {
    let given = columns.wishes.options.graph_id.as_deref();
    let named = given.map(|name| columns.named("--graph-id", name)).transpose()?.flatten();
    Ok(named.or_else(|| columns.usual(names::GRAPH_ID).first().copied()))
}

fn memberships(columns: &mut Columns, seen: &mut Dictionary) -> Result<Option<Vec<u32>>> {
    let Some(column) = graph_column(columns)? else { return Ok(None) };
    columns.assign(column, "graph id");
    if columns.wishes.origin.is_none() {
        columns.table.drop_points(column);
    }
    let (table, mut graphs) = (&columns.table, Vec::new());
    seen.add_rows([&table.columns[column]], &mut graphs, usize::MAX);
    match graphs.iter().position(|&[graph]| graph == ABSENT) {
        Some(row) => Err(table.error(format!(
            "{}: the graph id `{}` is blank",
            table.place(row),
            table.names[column]
        ))),
        None => Ok(Some(graphs.into_flattened())),
    }
}

/// The row that each of the `seen` graphs has in the graph table.
fn table_rows(
    graphs: &mut Columns,
    seen: &Dictionary,
    rejected: &mut Vec<Rejected>,
) -> Result<Vec<u32>> {
    let names_a_graph = |name: &String| seen.find_all(&Texts::from_iter([name])) != [ABSENT];
    if graphs.table.header == Header::Unsure && names_a_graph(&graphs.table.names[0]) {
        graphs.table.demote_header();
        graphs.reset();
    }
    let named = graph_column(graphs)?.filter(|_| graphs.table.header != Header::Absent);
    let first_named = graphs
        .table
        .names
        .iter()
        .position(|name| !names::is_unnamed(name))
        .filter(|&at| at + 1 < graphs.table.names.len());
    let column = named
        .or(graphs.usual(&["id", "file", "filename", "name"]).first().copied())
        .or(first_named)
        .unwrap_or(0);
    graphs.assign(column, "graph id");
    if !has_fractions(&seen.names) && graphs.wishes.origin.is_none() {
        graphs.table.drop_points(column);
    }
    let (table, mut rows) = (&mut graphs.table, vec![ABSENT; seen.len()]);
    for (row, graph) in seen.find_all(&table.columns[column]).into_iter().enumerate() {
        match rows.get_mut(graph as usize) {
            None => rejected.push(rejection(
                table,
                row,
                table.columns[column].get(row),
                "the graph has no nodes",
            )),
            Some(&mut ABSENT) => rows[graph as usize] = row as u32,
            Some(_) => {
                return Err(table.cell_error(
                    column,
                    row,
                    "is there twice; each graph needs one row",
                ));
            }
        }
    }
    let mut missing = (0..rows.len()).filter(|&graph| rows[graph] == ABSENT);
    if let Some(first) = missing.next() {
        let (count, example) = (missing.count() + 1, seen.names.get(first));
        let problem = format!(
            "{count} of the {} graphs, such as `{example}`, are not in column `{}`",
            rows.len(),
            table.names[column]
        );
        if count == rows.len() || count * 2 > rows.len() && (rows.len() - count) * 2 < table.len() {
            return Err(table.error(problem));
        }
        table.note(format!("{problem}, and have no label"));
    }
    Ok(rows)
}
