//! The known explanation, from a file of edges, of atoms or of nodes.

use foldhash::HashMap;

use super::Answers;
use super::side::{Group, Index, Join, SideFile, sentence};
use crate::read::table::{Header, Table, flag, names};
use crate::words::counted;
use crate::{Categories, Dataset, Error, Graphs, Level, Result, TargetValues};

const FLAGS: &[&str] =
    &["truth", "groundtruth", "edgegt", "edgetruth", "gt", "mask", "important", "rationale"];
const LIST_WORDS: &str = "atoms atom nodes node rationale";

impl Answers {
    /// Takes the ground truth from another file, which has one of three layouts.
    ///
    /// - A row per edge: its graph if there are several, `source`, `target`, and perhaps a flag.
    /// - For a collection, rows with a graph's id and a list of its atoms or nodes.
    /// - For a network, a row per node, perhaps with a flag.
    ///
    /// `column` names the flag or the list. An edge is marked if both of its ends are.
    pub fn join_truth(
        &mut self,
        dataset: &Dataset,
        file: &SideFile,
        column: Option<&str>,
    ) -> Result<()> {
        let (table, graphs) = (&file.table, &dataset.graphs);
        let given = table.find("--truth-column", column, &[])?;
        let mut pairs = names::ENDS.iter().chain(names::DIRECTED_ENDS).chain(&[["atom1", "atom2"]]);
        let ends = pairs.find_map(|[a, b]| Some([table.position(a)?, table.position(b)?]));
        let mut truth = vec![None; graphs.edges().len()];
        if dataset.level == Level::Node {
            if let Some(ends) = ends.or_else(|| columns_of_nodes(dataset, table)) {
                let flags = flags(file, given, &ends)?;
                mark_edges(
                    dataset,
                    table,
                    ends,
                    &flags,
                    (0, &Vec::from_iter(0..table.len())),
                    &mut truth,
                )?;
                self.notes.extend(table.notes.iter().cloned());
                fill(&mut truth, &flags);
            } else {
                let join = Join::new(dataset, file)?;
                let (flags, mut nodes) =
                    (flags(file, given, &[join.column])?, vec![None; graphs.node_count()]);
                for Group { items, rows, .. } in &join.groups {
                    nodes[items[0]] = rows.iter().map(|&row| flags[row]).max().flatten();
                }
                join.report(table, 0, &mut self.notes);
                fill(&mut nodes, &flags);
                mark_between(graphs, 0, &nodes, &mut truth);
            }
            self.edge_truth = Some(truth);
            return Ok(());
        }

        let join = Join::new(dataset, file)?;
        // The numbers of atoms fit only one of the molecules that share an id.
        let (clear, unclear): (Vec<_>, Vec<_>) =
            join.groups.iter().partition(|group| !group.is_mixed);
        let clear = clear.into_iter().map(|group| (group.items[0], group.rows.as_slice()));
        if let Some(ends) = ends {
            let flags = flags(file, given, &[ends[0], ends[1], join.column])?;
            for own in clear {
                mark_edges(dataset, table, ends, &flags, own, &mut truth)?;
            }
            fill(&mut truth, &flags);
            for &graph in unclear.iter().flat_map(|group| &group.items) {
                truth[graphs.edge_range(graph)].fill(None);
            }
        } else {
            let (list, flags) = list_column(file, given, &join)?;
            let mut hydrogens = 0;
            for (graph, rows) in clear {
                let rows = rows.iter().copied().filter(|&row| flags[row] == Some(true));
                let nodes = listed_nodes(dataset, table, list, graph, rows, &mut hydrogens)?;
                mark_between(graphs, graph, &nodes, &mut truth);
            }
            self.notes.extend((hydrogens > 0).then(|| {
                let atoms = counted(hydrogens, "atom");
                sentence(table, &format!("skipped {atoms} with no node, as hydrogens have none"))
            }));
        }
        join.report(table, unclear.iter().map(|group| group.items.len()).sum(), &mut self.notes);
        self.edge_truth = Some(truth);
        Ok(())
    }

    /// Takes the ground truth to explain only one `class` of the first target, as that of
    /// Mutagenicity explains mutagens. No edge of another class stays marked, and a graph of this
    /// class with no mark becomes unknown. Returns the graphs that are still known.
    pub fn explain_only(&mut self, dataset: &Dataset, class: &str) -> Result<Vec<usize>> {
        let values = self.targets.first().map(|target| &target.values);
        let (Some(TargetValues::Classes(classes)), Some(truth), Level::Graph) =
            (values, &mut self.edge_truth, dataset.level)
        else {
            let needs = "--truth-class needs a collection of graphs with classes and ground truth";
            return Err(Error::Usage(needs.into()));
        };
        let Categories { names, .. } = classes;
        let class = names.iter().position(|name| name == class).ok_or_else(|| {
            let names = crate::column::listed(names.iter().map(String::as_str));
            Error::Usage(format!("--truth-class names `{class}`, but the classes are {names}"))
        })?;
        let is_known = |&graph: &usize| {
            let own = &mut truth[dataset.graphs.edge_range(graph)];
            let is_other = classes.get(graph).map(|found| found != class);
            let is_explained = is_other == Some(false) && own.contains(&Some(true));
            if !is_explained {
                own.fill((is_other == Some(true)).then_some(false));
            }
            is_explained || is_other == Some(true)
        };
        Ok((0..dataset.graphs.len()).filter(is_known).collect())
    }
}

/// The two ends of a network's edges, whatever their columns are called.
fn columns_of_nodes(dataset: &Dataset, table: &Table) -> Option<[usize; 2]> {
    let index = Index::new(&dataset.node_ids, 0..dataset.graphs.node_count());
    let holds_nodes = |&column: &usize| {
        let mut cells = table.columns[column].iter();
        let is_nodes = 2 * cells.clone().filter_map(|cell| index.find(cell)).count() > table.len();
        is_nodes
            && !names::is_unnamed(&table.names[column])
            && !cells.all(|cell| flag(cell).is_some())
    };
    Vec::from_iter((0..table.names.len()).filter(holds_nodes)).try_into().ok()
}

/// Each row's flag; all are true if the file only lists things. A blank is unknown.
fn flags(file: &SideFile, given: Option<usize>, used: &[usize]) -> Result<Vec<Option<bool>>> {
    let (table, free) = (&file.table, file.other_than(used));
    let is_flags = |name: &&str| {
        let cells = table.position(name).map(|column| table.columns[column].iter());
        cells.is_some_and(|mut cells| cells.all(|cell| cell.is_empty() || flag(cell).is_some()))
    };
    let candidates: Vec<&str> = free.into_iter().filter(is_flags).collect();
    let column = match table.find("--truth-column", None, FLAGS)?.filter(|at| !used.contains(at)) {
        usual if given.or(usual).is_some() => given.or(usual),
        _ if candidates.is_empty() => None,
        _ => Some(file.only("--truth-column", &[], &candidates)?),
    };
    flags_in(table, column)
}

fn flags_in(table: &Table, column: Option<usize>) -> Result<Vec<Option<bool>>> {
    let Some(column) = column else { return Ok(vec![Some(true); table.len()]) };
    let read = |(row, cell): (usize, &str)| match flag(cell) {
        None if !cell.is_empty() => Err(table.cell_error(column, row, "is neither true nor false")),
        known => Ok(known),
    };
    table.columns[column].iter().enumerate().map(read).collect()
}

/// If a file has nothing but marks, all that it leaves out is unmarked.
fn fill(truth: &mut [Option<bool>], flags: &[Option<bool>]) {
    if flags.iter().all(|&flag| flag == Some(true)) {
        truth.iter_mut().for_each(|known| *known = known.or(Some(false)));
    }
}

/// The column that lists atoms or nodes, and whether each row's list is marked.
fn list_column(
    file: &SideFile,
    given: Option<usize>,
    join: &Join,
) -> Result<(usize, Vec<Option<bool>>)> {
    let table = &file.table;
    let mut free = file.other_than(&[join.column]);
    if table.header != Header::Absent && free.len() > 1 {
        let is_count = |name: &str| names::has_word(name, "n num number count");
        free.retain(|name| names::has_word(name, LIST_WORDS) && !is_count(name));
    }
    let list = given.map_or_else(|| file.only("--truth-column", &["atom", "node"], &free), Ok)?;
    // With a row per graph, other columns of 0 and 1 describe the graph.
    if join.groups.iter().any(|group| group.rows.len() > 1 && !group.is_mixed) {
        return Ok((list, flags(file, None, &[join.column, list])?));
    }
    let marks = table.find("--truth-column", None, FLAGS)?.filter(|&column| column != list);
    Ok((list, flags_in(table, marks)?))
}

/// Whether each of a graph's nodes is in a list of these `rows`, such as `3 4 5` or `[3, 4, 5]`.
fn listed_nodes(
    dataset: &Dataset,
    table: &Table,
    list: usize,
    graph: usize,
    rows: impl Iterator<Item = usize>,
    hydrogens: &mut usize,
) -> Result<Vec<Option<bool>>> {
    let range = dataset.graphs.node_range(graph);
    let (index, mut nodes) =
        (Index::new(&dataset.node_ids, range.clone()), vec![Some(false); range.len()]);
    // Hydrogens leave gaps among a molecule's numbers, and in a molfile they may follow the rest.
    let last = range.last().and_then(|atom| dataset.node_ids.get(atom).to_string().parse().ok());
    let is_hydrogen = |atom: &str| {
        let is_within = |atom: u32| Some(atom) < last || dataset.reading.format == "SDF";
        dataset.is_molecules() && atom.parse().is_ok_and(is_within)
    };
    for row in rows {
        let cell = table.columns[list].get(row);
        let parts = cell.split(|c: char| c.is_whitespace() || ",;|[](){}'\"".contains(c));
        let whole = index.find(cell).map(|_| cell);
        for id in whole.into_iter().chain(parts.filter(|id| whole.is_none() && !id.is_empty())) {
            match index.find(id) {
                Some(node) => nodes[node] = Some(true),
                None if is_hydrogen(id) => *hydrogens += 1,
                None => {
                    let hint =
                        if dataset.is_molecules() { "; atoms are numbered from 0" } else { "" };
                    let problem = format!("names `{id:.60}`, which its graph does not have{hint}");
                    return Err(table.cell_error(list, row, problem));
                }
            }
        }
    }
    Ok(nodes)
}

fn mark_between(graphs: &Graphs, graph: usize, nodes: &[Option<bool>], truth: &mut [Option<bool>]) {
    for (known, [a, b]) in truth[graphs.edge_range(graph)].iter_mut().zip(graphs.local_edges(graph))
    {
        *known = nodes[a as usize].zip(nodes[b as usize]).map(|(a, b)| a && b);
    }
}

/// Gives the edges that these `rows` name in one `graph` their flags. Parallel edges share one.
fn mark_edges(
    dataset: &Dataset,
    table: &Table,
    ends: [usize; 2],
    flags: &[Option<bool>],
    (graph, rows): (usize, &[usize]),
    truth: &mut [Option<bool>],
) -> Result<()> {
    let graphs = &dataset.graphs;
    let index = Index::new(&dataset.node_ids, graphs.node_range(graph));
    let key = |[a, b]: [usize; 2]| if graphs.is_directed() { [a, b] } else { [a.min(b), a.max(b)] };
    let keys = graphs.local_edges(graph).map(|ends| key(ends.map(|node| node as usize)));
    let mut marks: HashMap<_, Option<bool>> = keys.clone().map(|key| (key, None)).collect();
    for &row in rows {
        let [source, target] = ends.map(|column| table.columns[column].get(row));
        let pair = index.find(source).zip(index.find(target));
        let mark = pair.and_then(|pair| marks.get_mut(&key(pair.into()))).ok_or_else(|| {
            table.cell_error(ends[0], row, format!("has no edge to `{target:.60}` in the data"))
        })?;
        *mark = flags[row].max(*mark);
    }
    truth[graphs.edge_range(graph)]
        .iter_mut()
        .zip(keys)
        .for_each(|(known, key)| *known = marks[&key]);
    Ok(())
}
