//! Ids whose spelling would split one node in two, or join two in one.

use super::columns::Columns;
use crate::Result;
use crate::read::table::names::{self, has_word, words};
use crate::read::table::{Dictionary, has_fractions, whole_numbers};

/// Nothing of one of these kinds is also of another.
const KINDS: [&str; 6] = [
    "user customer client member person author reviewer student patient player actor employee",
    "item product sku movie film book song track album artist article paper post video game course",
    "merchant store shop business restaurant venue",
    "drug compound ligand",
    "gene protein",
    "disease",
];

/// Reads `2.0` as `2`, in the edges and the node table alike, unless some id is a real fraction.
pub(super) fn drop_points(
    names: &mut Dictionary,
    ends: &mut [[u32; 2]],
    edges: &mut Columns,
    mut nodes: Option<&mut Columns>,
) -> Result<()> {
    if let Some(nodes) = &mut nodes {
        let table = &mut nodes.table;
        let id = table.find("--id", nodes.wishes.options.id.as_deref(), names::NODE_ID)?;
        if has_fractions(&names.names) || has_fractions(&table.columns[id.unwrap_or(0)]) {
            return Ok(());
        }
        if let Some(id) = id {
            table.drop_points(id);
        } else {
            // Any column may turn out to be the id.
            for cells in &mut table.columns {
                *cells = whole_numbers(cells).unwrap_or_else(|| std::mem::take(cells));
            }
        }
    }
    if let Some(whole) = whole_numbers(&names.names) {
        edges.table.note_points();
        *names = respelt(ends, whole.len(), |_, code| whole.get(code).to_owned());
    }
    Ok(())
}

/// Under headers such as `user_id` and `item_id`, user 1 is not item 1. If some id is in both
/// columns, all get their kind in front.
pub(super) fn keep_kinds_apart(
    names: &mut Dictionary,
    ends: &mut [[u32; 2]],
    edges: &mut Columns,
    columns: [usize; 2],
    has_node_table: bool,
) -> Result<()> {
    let headers = columns.map(|column| edges.table.names[column].clone());
    let [Some((a, source)), Some((b, target))] = headers.each_ref().map(|name| kind(name)) else {
        return Ok(());
    };
    let mut is_source = vec![false; names.len()];
    ends.iter().for_each(|&[source, _]| is_source[source as usize] = true);
    let shared = ends.iter().find(|&&[_, target]| a != b && is_source[target as usize]);
    let Some(&[_, shared]) = shared else { return Ok(()) };
    let shared = names.names.get(shared as usize);
    let found = format!("`{}` and `{}` both have the id `{shared:.60}`", headers[0], headers[1]);
    let if_one = "if they are one node, name the columns `source` and `target`";
    if has_node_table {
        return Err(edges.table.error(format!(
            "{found}, so the node table cannot tell them apart; spell the ids apart in both \
             tables, as in `{source}1` and `{target}1`, or {if_one}"
        )));
    }
    edges.table.note(format!(
        "{found}, so ids are kept apart as `{source}:{shared:.60}` and `{target}:{shared:.60}`; {if_one}"
    ));
    let kinds = [source, target];
    *names =
        respelt(ends, names.len(), |end, code| format!("{}:{}", kinds[end], names.names.get(code)));
    Ok(())
}

/// The place in [`KINDS`] and the word, for a header that is one such word, with `id` or the like.
fn kind(header: &str) -> Option<(usize, String)> {
    let mut words = words(header);
    words.retain(|word| !has_word(word, "id idx index no nr num number key code name"));
    let [word] = <[String; 1]>::try_from(words).ok()?;
    let word = word.strip_suffix("id").unwrap_or(&word);
    Some((KINDS.iter().position(|kind| has_word(word, kind))?, word.to_owned()))
}

/// Numbers the `count` names afresh, as `spell` writes each at an edge's first or second end.
fn respelt(
    ends: &mut [[u32; 2]],
    count: usize,
    spell: impl Fn(usize, usize) -> String,
) -> Dictionary {
    let (mut names, mut codes) = (Dictionary::for_rows(ends.len()), vec![[None; 2]; count]);
    for (end, code) in ends.iter_mut().flat_map(|ends| ends.iter_mut().enumerate()) {
        let old = *code as usize;
        *code = *codes[old][end].get_or_insert_with(|| names.add(&spell(end, old)));
    }
    names
}
