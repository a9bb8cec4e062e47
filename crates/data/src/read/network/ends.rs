//! The two columns that an edge joins, and whether it has a direction.

use std::collections::HashMap;

use super::columns::Columns;
use crate::column::{listed, name_key};
use crate::read::table::names::{DIRECTED_ENDS, ENDS, has_word, is_unnamed, words};
use crate::read::table::{Header, Table};
use crate::{ReadOptions, Result};

/// Of `from_bank` and `from_account`, the one with such a word is the node.
const NODE_WORDS: &str = "id account acct node user name address addr";

/// The source and target columns.
pub(super) fn find(table: &Table, options: &ReadOptions) -> Result<[usize; 2]> {
    let source = table.find("--source", options.source.as_deref(), &[])?;
    let target = table.find("--target", options.target.as_deref(), &[])?;
    let mut pairs = match (source, target) {
        (Some(source), Some(target)) if source == target => {
            return Err(table.error("--source and --target name the same column"));
        }
        (Some(source), Some(target)) => return Ok([source, target]),
        _ if table.header == Header::Absent && table.names.len() > 1 => {
            check_edge_list(table)?;
            vec![[0, 1]]
        }
        _ => usual_pairs(table),
    };
    pairs.retain(|pair| {
        source.is_none_or(|source| source == pair[0])
            && target.is_none_or(|target| target == pair[1])
    });
    let name = |column: usize| table.names[column].as_str();
    let advice = match pairs[..] {
        [pair] => return Ok(pair),
        [] if table.names.len() < 2 => "an edge table needs two columns, and a molecule table one named `smiles` or given to --smiles".to_owned(),
        [] if table.header == Header::Unsure => "if that row is a header, name an edge's two ends with --source and --target \
             (or the molecules with --smiles); if there is no header, pass --source 1 --target 2".to_owned(),
        [] => "name an edge's two ends with --source and --target, or the molecules with --smiles".to_owned(),
        _ => format!("an edge could start in {}; choose with --source and --target", listed(pairs.iter().map(|pair| name(pair[0])))),
    };
    Err(table.error(format!("cannot tell which columns to use among {}: {advice}", table.listed())))
}

/// Refuses the other things that a file without a header may be.
fn check_edge_list(table: &Table) -> Result<()> {
    let problem = if table.names.len() > 5
        || table.names.len() > 3
            && table.len() == table.names.len()
            && table.columns.iter().all(|cells| cells.iter().all(|cell| ["0", "1"].contains(&cell)))
    {
        "it has no header and looks like a matrix; if each row is an edge, pass --source 1 --target 2"
    } else if has_fractions(table, [0, 1]) {
        "it has no header, and fractions where ids should be; if they are ids, pass --source 1 --target 2"
    } else if table.columns[2..].iter().any(|cells| cells.as_str().starts_with("{'")) {
        "its edges end in Python dictionaries; save the graph as GraphML, or with `write_weighted_edgelist`"
    } else {
        return Ok(());
    };
    Err(table.error(problem))
}

fn has_fractions(table: &Table, columns: [usize; 2]) -> bool {
    let mut cells = columns.iter().flat_map(|&column| table.columns[column].iter().take(1000));
    cells.any(|cell| cell.parse::<f64>().is_ok_and(|number| number.fract().abs() > 0.0))
}

/// Pairs of columns whose names differ in one word, such as `from_account` and `to_account`.
/// Only the most likely are kept.
fn usual_pairs(table: &Table) -> Vec<[usize; 2]> {
    let spelt: Vec<Vec<String>> = table.names.iter().map(|name| words(name)).collect();
    let by_words: HashMap<&[String], usize> = spelt.iter().map(Vec::as_slice).zip(0..).collect();
    let first_named = table.names.iter().position(|name| !is_unnamed(name)).unwrap_or(0);
    let mut ranked = Vec::new();
    for (source, name) in spelt.iter().enumerate().filter(|(_, name)| name.len() <= 8) {
        for (at, word) in name.iter().enumerate() {
            let usual = ENDS.iter().chain(DIRECTED_ENDS).map(|pair| (pair, false));
            // `node1, node2` only count at the very start, since features are numbered too.
            let numbered = [["1", "2"], ["a", "b"]]
                .iter()
                .filter(|_| source == first_named)
                .map(|pair| (pair, true));
            for ([_, other], is_numbered) in
                usual.chain(numbered).filter(|(pair, _)| pair[0] == word)
            {
                let mut partner = name.clone();
                partner[at] = (*other).to_owned();
                if let Some(&target) = by_words.get(partner.as_slice()) {
                    let is_weak = is_numbered || word.len() == 1;
                    if is_weak && has_fractions(table, [source, target]) {
                        continue;
                    }
                    ranked.push((
                        (!is_weak, name.len() == 1, has_word(&table.names[source], NODE_WORDS)),
                        [source, target],
                    ));
                }
            }
        }
    }
    let best = ranked.iter().map(|(rank, _)| *rank).max();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, pair)| pair).collect()
}

/// Whether edges are directed, and why.
pub(crate) struct Direction {
    pub(crate) directed: bool,
    pub(crate) reason: String,
    /// SNAP heads some lists `Directed graph` because they give each edge both ways.
    pub(crate) unless_symmetric: bool,
}

pub(super) fn direction(edges: &mut Columns, ends: [usize; 2]) -> Result<Direction> {
    let mut declared = edges.wishes.origin.map_or([false; 2], |origin| origin.declared);
    // Gephi's edge tables have a column for it.
    for column in edges.usual(&["type"]) {
        let cells = &edges.table.columns[column];
        let says = |word: &str| cells.iter().any(|cell| cell.eq_ignore_ascii_case(word));
        if !cells.is_empty()
            && cells.iter().all(|cell| {
                ["undirected", "directed"].iter().any(|word| cell.eq_ignore_ascii_case(word))
            })
        {
            declared = [says("undirected"), says("directed")];
            edges.assign(column, "direction");
        }
    }
    let table = &edges.table;
    let comment_says = |starts: [&str; 2]| {
        let mut comments =
            table.comments.iter().map(|line| name_key(line.trim_start_matches(['#', '%'])));
        comments.any(|line| starts.iter().any(|start| line.starts_with(start)))
    };
    let [source, target] = ends.map(|column| &table.names[column]);
    let runs = |a: &str, b: &str| {
        let keys = [a, b].map(name_key);
        DIRECTED_ENDS.iter().any(|[from, to]| {
            // Words may be run together, as in `fromaccount` and `toaccount`.
            let alike = |a: Option<&str>, b| a.is_some() && a == b;
            has_word(a, from) && has_word(b, to)
                || alike(keys[0].strip_prefix(from), keys[1].strip_prefix(to))
                || alike(keys[0].strip_suffix(from), keys[1].strip_suffix(to))
        })
    };
    let mut unless_symmetric = false;
    let (directed, reason) = match (edges.wishes.options.directed, declared) {
        (Some(true), _) => (true, "--directed was given".to_owned()),
        (Some(false), _) => (false, "--undirected was given".to_owned()),
        (None, [true, true]) => {
            return Err(table.error(
                "it has both directed and undirected edges; pass --directed or --undirected",
            ));
        }
        (None, [undirected, directed]) if undirected || directed => {
            (directed, "the file says so".to_owned())
        }
        _ if comment_says(["undirectedgraph", "sym"]) => (false, "the file says so".to_owned()),
        _ if comment_says(["directedgraph", "asym"]) => {
            unless_symmetric = true;
            (true, "the file says so".to_owned())
        }
        _ if runs(source, target) || runs(target, source) => {
            (true, format!("the headers are `{source}` and `{target}`"))
        }
        _ => (false, "nothing in the file gives a direction".to_owned()),
    };
    Ok(Direction { directed, reason, unless_symmetric })
}
