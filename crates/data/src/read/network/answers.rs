//! Finds the labels and the split of nodes or graphs.

use super::columns::Columns;
use super::gather;
use super::objections::{has_coordinates, is_split};
use crate::column::{Kind, name_key};
use crate::read::table::{ABSENT, Header, flag, is_near_unique, names};
use crate::{Categories, Error, Labels, Part, ReadOptions, Result};

type Answers = (Option<Labels>, Option<Vec<Part>>);

/// In one network, labels and splits belong to nodes.
pub(super) fn refuse_edge_answers(
    edges: &Columns,
    nodes: Option<&Columns>,
    options: &ReadOptions,
) -> Result<()> {
    for (option, given) in [("--label", &options.label), ("--split", &options.split)] {
        let has = |columns: &Columns, name| columns.table.position(name).is_some();
        if let Some(name) = given
            && has(edges, name)
            && !nodes.is_some_and(|nodes| has(nodes, name))
        {
            return Err(edges.table.error(format!(
                "{option} names `{name}`, a column of the edges, but it needs one of the node table \
                 (--nodes) or of whole graphs (--graph-id); to keep this one out of the features, \
                 pass --ignore \"{name}\""
            )));
        }
    }
    Ok(())
}

/// `rows` has each node's row in the table.
pub(super) fn of_nodes(
    nodes: Option<&mut Columns>,
    rows: &[u32],
    options: &ReadOptions,
) -> Result<Answers> {
    let Some(nodes) = nodes else {
        return match [("--label", &options.label), ("--split", &options.split)]
            .iter()
            .find(|(_, given)| given.is_some())
        {
            Some((option, _)) => Err(Error::Usage(format!(
                "{option} names a column of the node table; pass that table with --nodes"
            ))),
            None => Ok((None, None)),
        };
    };
    let given = nodes.find("--label", options.label.as_deref(), &[])?;
    let labels = match given {
        Some(column) => Some(take_labels(nodes, column, rows)?),
        None => None,
    };
    let split = split(nodes, nodes.find("--split", options.split.as_deref(), &[])?, rows)?;
    if labels.is_some() {
        return Ok((labels, split));
    }
    let mut candidates = usual_labels(nodes);
    // Newman's GML files keep the class in `value`, and SNAP gives it in a list of two columns.
    let is_label_list = nodes.table.header == Header::Absent && nodes.table.names.len() == 2;
    let conventional = if is_label_list {
        nodes.free()
    } else if nodes.table.format == "GML" {
        nodes.usual(&["value"])
    } else {
        Vec::new()
    };
    candidates.extend(
        conventional
            .into_iter()
            .filter(|&column| matches!(nodes.table.labels(column), Ok((Labels::Classes(_), _)))),
    );
    let column = candidates.into_iter().find(|&column| can_be_label(nodes, column));
    Ok((column.map(|column| take_labels(nodes, column, rows)).transpose()?, split))
}

/// `rows` has each graph's row in the graph table. The answers may instead be `repeated` on every
/// row of the node or edge table; each of those comes with the graph of each of its rows.
pub(super) fn of_graphs<'a>(
    graphs: Option<&mut Columns<'a>>,
    rows: &[u32],
    repeated: [Option<(&mut Columns<'a>, Vec<u32>)>; 2],
    options: &ReadOptions,
) -> Result<Answers> {
    let (mut labels, mut parts) = (None, None);
    let tables = graphs
        .map(|graphs| (graphs, None))
        .into_iter()
        .chain(repeated.into_iter().flatten().map(|(table, graphs)| (table, Some(graphs))));
    for (columns, row_graphs) in tables {
        let rows_for = |columns: &Columns, column: usize| match &row_graphs {
            None => Ok(rows.to_vec()),
            Some(row_graphs) => first_rows(columns, column, row_graphs, rows.len()),
        };
        let named = |columns: &Columns, option, given: &Option<String>| {
            given
                .as_deref()
                .map(|name| columns.named(option, name))
                .transpose()
                .map(Option::flatten)
        };
        if let Some(column) =
            named(columns, "--label", &options.label)?.filter(|_| labels.is_none())
        {
            labels = Some(take_labels(columns, column, &rows_for(columns, column)?)?);
        }
        if parts.is_none() {
            let given = named(columns, "--split", &options.split)?;
            let usual = || {
                columns.usual(names::SPLIT).into_iter().find(|&column| {
                    rows_for(columns, column).is_ok()
                        && is_split(columns.table.columns[column].iter())
                })
            };
            parts = match given.or_else(|| usual().filter(|_| options.split.is_none())) {
                Some(column) => split(columns, Some(column), &rows_for(columns, column)?)?,
                None if row_graphs.is_none() && options.split.is_none() => {
                    split(columns, None, rows)?
                }
                None => None,
            };
        }
        let mut candidates = usual_labels(columns);
        if row_graphs.is_none()
            && !columns.wishes.origin.is_some_and(|origin| origin.own_graph_table)
            && columns.free().len() == 1
        {
            candidates = columns.free();
        }
        for column in candidates {
            let is_wanted = labels.is_none() && options.label.is_none();
            match rows_for(columns, column) {
                Ok(rows) if is_wanted && can_be_label(columns, column) => {
                    labels = Some(take_labels(columns, column, &rows)?)
                }
                // Within a collection, a `label` that varies is a type of node or edge, as in TU data.
                Err(_)
                    if name_key(&columns.table.names[column]) == "label"
                        && can_be_label(columns, column) =>
                {
                    columns.no_label = Some(column)
                }
                _ => {}
            }
        }
    }
    for (option, given, found) in [
        ("--label", &options.label, labels.is_some()),
        ("--split", &options.split, parts.is_some()),
    ] {
        if let Some(name) = given.as_ref().filter(|_| !found) {
            return Err(Error::Usage(format!(
                "{option} names `{name}`, which is in none of the graph, node and edge tables"
            )));
        }
    }
    Ok((labels, parts))
}

/// For each graph, its first row with a value in a column on which all its rows must agree.
fn first_rows(
    columns: &Columns,
    column: usize,
    row_graphs: &[u32],
    graphs: usize,
) -> Result<Vec<u32>> {
    let (cells, mut rows) = (&columns.table.columns[column], vec![ABSENT; graphs]);
    for (row, &graph) in
        row_graphs.iter().enumerate().filter(|&(row, _)| !cells.get(row).is_empty())
    {
        match rows.get_mut(graph as usize) {
            Some(first @ &mut ABSENT) => *first = row as u32,
            Some(first) if cells.get(*first as usize) == cells.get(row) => {}
            _ => {
                return Err(columns.table.cell_error(
                    column,
                    row,
                    "is not the value of one whole graph",
                ));
            }
        }
    }
    Ok(rows)
}

fn usual_labels(columns: &Columns) -> Vec<usize> {
    let is_coordinate = |column: usize| {
        name_key(&columns.table.names[column]) == "y" && has_coordinates(&columns.table)
    };
    columns.usual(names::LABEL).into_iter().filter(|&column| !is_coordinate(column)).collect()
}

/// Gephi's `Label` is a name for each node, and no class. Measurements, though, may all differ.
fn can_be_label(columns: &Columns, column: usize) -> bool {
    let table = &columns.table;
    let Some(kind) = table.kind(column) else { return false };
    let is_measured = || {
        name_key(&table.names[column]) != "label"
            || table.numbers(column).is_ok_and(|all| all.iter().any(|x| x.fract() > 0.0))
    };
    let classes = table.categories(column);
    let (distinct, known) = (classes.names.len(), classes.counts().iter().sum());
    // A few graphs may well have a class each.
    let few = if columns.subject == "graphs" { 5 } else { 2 };
    distinct <= few || !is_near_unique(distinct, known) || kind == Kind::Number && is_measured()
}

fn take_labels(columns: &mut Columns, column: usize, rows: &[u32]) -> Result<Labels> {
    columns.assign(column, "label");
    let (labels, note) = columns.table.labels(column).map_err(|mut error| {
        if let (Error::Input { message, .. }, None) = (&mut error, &columns.wishes.options.label) {
            *message += &format!("; or pass --ignore \"{}\"", columns.table.names[column]);
        }
        error
    })?;
    note.into_iter().for_each(|note| columns.table.note(note));
    Ok(match labels {
        Labels::Classes(Categories { names, codes }) => {
            Labels::Classes(Categories { names, codes: gather(&codes, rows, Categories::MISSING) })
        }
        Labels::Numbers(targets) => Labels::Numbers(
            targets
                .into_iter()
                .map(|(name, values)| (name, gather(&values, rows, f64::NAN)))
                .collect(),
        ),
    })
}

/// The split in the `given` column, in a usual one, or in masks such as `train_mask`.
fn split(columns: &mut Columns, given: Option<usize>, rows: &[u32]) -> Result<Option<Vec<Part>>> {
    let usual = || {
        columns
            .usual(names::SPLIT)
            .into_iter()
            .find(|&column| is_split(columns.table.columns[column].iter()))
    };
    if let Some(column) = given.or_else(usual) {
        columns.assign(column, "split");
        return Ok(Some(gather(&columns.table.split(column)?, rows, Part::Unused)));
    }
    if columns.usual(&["trainmask"]).is_empty() {
        return Ok(None);
    }
    let mut parts = vec![Part::Unused; columns.table.len()];
    let masks: [(&[&str], Part); 3] = [
        (&["trainmask"], Part::Train),
        (&["valmask", "validmask", "validationmask"], Part::Validation),
        (&["testmask"], Part::Test),
    ];
    for (names, part) in masks {
        for column in columns.usual(names) {
            columns.assign(column, "split");
            for (row, cell) in columns.table.columns[column]
                .iter()
                .enumerate()
                .filter(|(_, cell)| !cell.is_empty())
            {
                match flag(cell) {
                    Some(false) => {}
                    Some(true) if parts[row] == Part::Unused => parts[row] = part,
                    Some(true) => {
                        return Err(columns.table.cell_error(
                            column,
                            row,
                            "puts the row in two parts of the split",
                        ));
                    }
                    None => {
                        return Err(columns.table.cell_error(
                            column,
                            row,
                            "is neither true nor false",
                        ));
                    }
                }
            }
        }
    }
    Ok(Some(gather(&parts, rows, Part::Unused)))
}
