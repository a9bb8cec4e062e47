//! Joins the node table to the edges, and numbers the nodes.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use rayon::prelude::*;

use super::columns::Columns;
use super::members::{Members, sorted_by};
use super::{gather, rejection};
use crate::read::table::{ABSENT, Dictionary, Header, Table, names};
use crate::{Error, ReadOptions, Rejected, Result, Texts};

/// The nodes in their final order: graph by graph, those of the node table first.
#[derive(Default)]
pub(super) struct Nodes {
    pub(super) ids: Texts,
    /// Each node's row in the node table, or [`ABSENT`]; empty without a table.
    pub(super) rows: Vec<u32>,
    /// Each node's graph; empty for a single network.
    pub(super) graphs: Vec<u32>,
    /// How many nodes the edges name.
    linked: usize,
    table_rows: usize,
    id_name: String,
}

/// Finds the node table's id column, given the `names` that the edges use.
pub(super) fn id_column(
    nodes: Option<&mut Columns>,
    names: &Dictionary,
    options: &ReadOptions,
    rejected: &mut Vec<Rejected>,
) -> Result<Option<usize>> {
    let Some(nodes) = nodes else {
        return match options.id {
            Some(_) => Err(Error::Usage(
                "--id names a column of the node table; pass that table with --nodes".into(),
            )),
            None => Ok(None),
        };
    };
    let is_linked = |id: &str| names.find_all(&Texts::from_iter([id])) != [ABSENT];
    if nodes.table.header == Header::Unsure && is_linked(&nodes.table.names[0]) {
        nodes.table.demote_header();
        nodes.reset();
    }
    let best = |skipped: Option<usize>| {
        let others = nodes.free().into_par_iter().filter(|&column| Some(column) != skipped);
        let rank = |column: usize| {
            (
                coverage(&nodes.table, column, names),
                !names::is_unnamed(&nodes.table.names[column]),
                std::cmp::Reverse(column),
            )
        };
        others.map(rank).max().map(|(covered, _, column)| (column.0, covered))
    };
    let headerless = (nodes.table.header == Header::Absent).then_some(0);
    // A usual id column stays the id even if --features names it.
    let usual = nodes
        .table
        .find("--id", None, names::NODE_ID)?
        .filter(|&column| nodes.role(column).is_none());
    let found = nodes.find("--id", options.id.as_deref(), &[])?.or(usual).or(headerless);
    let column = found.or_else(|| best(None).map(|(column, _)| column)).unwrap_or(0);

    let covered = coverage(&nodes.table, column, names);
    let is_poor = covered * 2 < names.len();
    if covered < names.len()
        && nodes.wishes.origin.is_none()
        && (is_poor || options.id.is_none())
        && let Some((other, better)) = best(Some(column))
        && (is_poor && better * 2 > names.len()
            || better == names.len() && !names::is_unnamed(&nodes.table.names[other]))
    {
        let [name, other] = [column, other].map(|column| &nodes.table.names[column]);
        return Err(nodes.table.error(format!(
            "column `{name}` has {covered} of the {} nodes that the edges name, but `{other}` has {better}; \
             if that is the node id, pass --id \"{other}\"",
            names.len()
        )));
    }
    nodes.assign(column, "id");

    let table = &mut nodes.table;
    if let Some(last) = table.len().checked_sub(1) {
        let is_total = |cell: &str| {
            ["total", "totals", "grand total", "sum"].contains(&cell.to_lowercase().as_str())
        };
        let id = table.columns[column].get(last);
        if is_total(id) && !is_linked(id) {
            rejected.push(rejection(table, last, id, "a row of totals below the node table"));
            table.select(&(0..last as u32).collect::<Vec<_>>());
        }
    }
    let has_id: Vec<bool> = table.columns[column].iter().map(|id| !id.is_empty()).collect();
    nodes.reject(&has_id, "its id is blank", rejected)?;
    Ok(Some(column))
}

/// How many of the `names` a column has.
fn coverage(table: &Table, column: usize, names: &Dictionary) -> usize {
    let mut codes = names.find_all(&table.columns[column]);
    codes.retain(|&code| code != ABSENT);
    codes.sort_unstable();
    codes.chunk_by(u32::eq).count()
}

/// The nodes of a collection, each a name within a graph, numbered as they are met.
#[derive(Default)]
struct Scoped {
    codes: HashMap<[u32; 2], u32>,
    graphs: Vec<u32>,
    names: Vec<u32>,
}

impl Scoped {
    fn code(&mut self, graph: u32, name: u32) -> u32 {
        *self.codes.entry([graph, name]).or_insert_with(|| {
            self.graphs.push(graph);
            self.names.push(name);
            self.names.len() as u32 - 1
        })
    }
}

impl Nodes {
    /// Turns `ends` from codes of `names` into the nodes' final numbers.
    pub(super) fn join(
        mut names: Dictionary,
        ends: &mut [[u32; 2]],
        mut table: Option<(&mut Columns, usize)>,
        members: Option<&Members>,
    ) -> Result<Self> {
        if table.is_none() && members.is_none() {
            return Ok(Self { ids: names.names, ..Self::default() });
        }
        let (of_edges, of_nodes) = members
            .map_or((None, None), |found| (found.of_edges.as_ref(), found.of_nodes.as_ref()));
        let mut scoped = Scoped { codes: HashMap::new(), ..Scoped::default() };
        for (ends, &graph) in ends.iter_mut().zip(of_edges.into_iter().flatten()) {
            *ends = ends.map(|name| scoped.code(graph, name));
        }
        let linked = if of_edges.is_some() { scoped.names.len() } else { names.len() };

        let mut listed = Vec::new();
        if let Some((nodes, id)) = &table {
            names.add_rows([&nodes.table.columns[*id]], &mut listed, usize::MAX);
        }
        let mut listed = listed.into_flattened();
        let both_scoped = of_nodes.filter(|_| of_edges.is_some());
        for (code, &graph) in listed.iter_mut().zip(both_scoped.into_iter().flatten()) {
            *code = scoped.code(graph, *code);
        }
        let mut rows =
            vec![ABSENT; if both_scoped.is_some() { scoped.names.len() } else { names.len() }];
        for (row, &code) in listed.iter().enumerate() {
            let first = std::mem::replace(&mut rows[code as usize], row as u32);
            if let Some((nodes, id)) = table.as_ref().filter(|_| first != ABSENT) {
                let problem = format!(
                    "is also the id on {}; each node needs one row",
                    nodes.table.place(first as usize)
                );
                return Err(nodes.table.cell_error(*id, row, problem));
            }
        }

        // From here on, a node has one code, and these three have a value for each.
        let (name_of, graph_of, rows) = match (of_edges, of_nodes) {
            (Some(_), Some(_)) => (scoped.names, scoped.graphs, rows),
            (Some(_), None) => {
                let rows = gather(&rows, &scoped.names, ABSENT);
                (scoped.names, scoped.graphs, rows)
            }
            (None, of_nodes) => {
                let graphs = of_nodes.map_or(Vec::new(), |graphs| gather(graphs, &rows, ABSENT));
                ((0..names.len() as u32).collect(), graphs, rows)
            }
        };
        if let Some((nodes, _)) =
            table.as_ref().filter(|_| of_edges.is_none() && of_nodes.is_some())
        {
            let graphs = |ends: &[u32; 2]| ends.map(|node| graph_of[node as usize]);
            if let Some(ends) = ends
                .iter()
                .find(|ends| graphs(ends)[0] != graphs(ends)[1] || graphs(ends)[0] == ABSENT)
            {
                let [a, b] = ends.map(|node| names.names.get(node as usize));
                return Err(nodes.table.error(format!(
                    "an edge joins `{a}` and `{b}`, which this table does not put in one graph"
                )));
            }
        }

        let (order, places) =
            sorted_by(rows.len(), |node| (graph_of.get(node).copied().unwrap_or(0), rows[node]));
        ends.par_iter_mut().for_each(|ends| *ends = ends.map(|code| places[code as usize]));
        let mut joined = Self {
            ids: order
                .iter()
                .map(|&node| names.names.get(name_of[node as usize] as usize))
                .collect(),
            rows: gather(&rows, &order, ABSENT),
            graphs: if members.is_some() { gather(&graph_of, &order, ABSENT) } else { Vec::new() },
            linked,
            table_rows: listed.len(),
            id_name: String::new(),
        };
        if let Some((nodes, id)) = &mut table {
            joined.id_name = nodes.table.names[*id].clone();
            joined.show_ids(nodes)?;
            for column in nodes
                .free()
                .into_iter()
                .filter(|&column| nodes.table.columns[column] == nodes.table.columns[*id])
                .collect::<Vec<_>>()
            {
                nodes.assign(column, "ignored: a copy of the id");
            }
        }
        Ok(joined)
    }

    /// Replaces the ids that a graph file's edges use by the attribute that the user knows.
    fn show_ids(&mut self, nodes: &mut Columns) -> Result<()> {
        let name = nodes.wishes.origin.and_then(|origin| origin.shown_id.as_deref());
        let Some(column) = nodes.table.find("--id", name, &[])? else { return Ok(()) };
        let (cells, mut seen) = (&nodes.table.columns[column], HashSet::new());
        let shown = |node: usize| {
            if self.rows[node] == ABSENT {
                self.ids.get(node)
            } else {
                cells.get(self.rows[node] as usize)
            }
        };
        if let Some(node) = (0..self.ids.len()).find(|&node| {
            shown(node).is_empty() || !seen.insert((self.graphs.get(node), shown(node)))
        }) {
            let problem = format!(
                "`{}` cannot be the id: for node `{}` it is blank or repeated",
                nodes.table.names[column],
                self.ids.get(node)
            );
            return Err(nodes.table.error(problem));
        }
        self.ids = (0..self.ids.len()).map(shown).collect();
        nodes.assign(column, "id");
        Ok(())
    }

    /// The graph of each row of the node table. A row that several graphs share, or that none
    /// has, is [`ABSENT`].
    pub(super) fn graph_of_each_row(&self) -> Vec<u32> {
        let mut found = vec![None; self.table_rows];
        for (&row, &graph) in self.rows.iter().zip(&self.graphs) {
            if let Some(found) = found.get_mut(row as usize) {
                *found = Some(found.map_or(graph, |_| ABSENT));
            }
        }
        found.into_iter().map(|graph| graph.unwrap_or(ABSENT)).collect()
    }

    /// Reports nodes that the table lacks. If they are the majority that is an error, unless the
    /// table only gives labels to some.
    pub(super) fn check_match(&self, nodes: &mut Columns, has_features: bool) -> Result<()> {
        let used: HashSet<u32> = self
            .rows
            .iter()
            .copied()
            .filter(|&row| row != ABSENT && !self.graphs.is_empty())
            .collect();
        if !self.graphs.is_empty() && used.len() < self.table_rows {
            let count = self.table_rows - used.len();
            nodes.table.note(format!(
                "rows left out, since no edge or graph id puts their node in a graph: {count}"
            ));
        }
        let mut missing = (0..self.rows.len()).filter(|&node| self.rows[node] == ABSENT);
        let Some(first) = missing.next() else { return Ok(()) };
        let (count, example) = (missing.count() + 1, self.ids.get(first));
        let problem = format!(
            "{count} of the {} nodes that the edges name, such as `{example:.60}`, are not in column `{:.60}`",
            self.linked, self.id_name
        );
        let matched = self.linked - count;
        if nodes.wishes.origin.is_none()
            && count > matched
            && (has_features || matched == 0 || matched * 2 < self.table_rows)
        {
            return Err(nodes.table.error(format!(
                "{problem}; check that both tables spell ids alike, or name the id column with --id"
            )));
        }
        nodes.table.note(format!("{problem}; they are kept, with their values missing"));
        Ok(())
    }
}
