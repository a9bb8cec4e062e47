//! The usual names of columns, best first, as [`name_key`] spells them.

use crate::column::name_key;

/// The two ends of an edge that say nothing of its direction.
pub(crate) const ENDS: &[[&str; 2]] = &[
    ["source", "target"],
    ["src", "dst"],
    ["src", "tgt"],
    ["src", "trg"],
    ["src", "dest"],
    ["source", "destination"],
    ["source", "dest"],
    ["u", "v"],
    ["i", "j"],
    ["head", "tail"],
];

/// The two ends of an edge that runs from the first to the second.
pub(crate) const DIRECTED_ENDS: &[[&str; 2]] = &[
    ["from", "to"],
    ["payer", "payee"],
    ["payer", "beneficiary"],
    ["sender", "receiver"],
    ["sender", "recipient"],
    ["sender", "beneficiary"],
    ["originator", "beneficiary"],
    ["debtor", "creditor"],
    ["origin", "destination"],
    ["origin", "dest"],
    ["orig", "dest"],
    ["caller", "callee"],
    ["follower", "followee"],
    ["follower", "followed"],
    ["citing", "cited"],
    ["buyer", "seller"],
    ["lender", "borrower"],
    ["parent", "child"],
];

pub(crate) const NODE_ID: &[&str] = &["id", "nodeid", "node", "vertexid", "vertex"];
pub(crate) const GRAPH_ID: &[&str] = &["graphid", "graph", "graphidx", "graphindex", "graphname"];
pub(crate) const SMILES: &[&str] = &["smiles", "canonicalsmiles", "isomericsmiles", "smi"];
pub(crate) const WEIGHT: &[&str] = &["weight", "edgeweight", "weights"];
pub(crate) const SPLIT: &[&str] = &["split", "datasplit", "partition", "subset", "set"];
pub(crate) const LABEL: &[&str] = &[
    "label",
    "class",
    "classlabel",
    "graphlabel",
    "labels",
    "target",
    "y",
    "groundtruth",
    "isfraud",
    "fraud",
    "islaundering",
    "issar",
];

/// Things that are numbered, rather than counted.
const NUMBERED: &str = "customer client user member merchant account acct card txn tx transaction \
     invoice employee patient student session device branch store product";

/// Whether whole numbers under this name are ids: `region_id`, `branch_no`, `CustomerNumber`, `txn`.
pub(crate) fn is_id_like(name: &str) -> bool {
    match &words(name)[..] {
        [word] => has_word(word, NUMBERED),
        [first, _] if first == "id" => true,
        [.., last] if has_word(last, "id no nr") => true,
        [.., thing, last] => has_word(thing, NUMBERED) && has_word(last, "num number key ref"),
        [] => false,
    }
}

/// Whether a cell is so usual in a header that it marks its row as one.
pub(super) fn is_usual(cell: &str) -> bool {
    let key = name_key(cell);
    let ends = [ENDS.as_flattened(), DIRECTED_ENDS.as_flattened()];
    let mut usual =
        [NODE_ID, GRAPH_ID, SMILES, WEIGHT, SPLIT, LABEL, &["name"]].into_iter().chain(ends);
    // Single letters are as likely to be nodes.
    key.len() > 1 && usual.any(|names| names.contains(&key.as_str()))
}

/// The name given to a column whose header is blank, as in pandas.
pub(super) fn unnamed(column: usize) -> String {
    format!("Unnamed: {column}")
}

/// Whether a column has no name of its own, like the index that pandas writes.
pub(crate) fn is_unnamed(name: &str) -> bool {
    name.starts_with("Unnamed: ") || name.starts_with("__index_level_")
}

/// A name's words in lower case: `tx`, `id` and `2` for `txId2`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut last = ' ';
    for next in name.chars() {
        let goes_on = last.is_alphanumeric()
            && last.is_numeric() == next.is_numeric()
            && !(last.is_lowercase() && next.is_uppercase());
        match words.last_mut() {
            _ if !next.is_alphanumeric() => {}
            Some(word) if goes_on => word.extend(next.to_lowercase()),
            _ => words.push(next.to_lowercase().collect()),
        }
        last = next;
    }
    words
}

/// Whether one of a name's words is in the space-separated list.
pub(crate) fn has_word(name: &str, list: &str) -> bool {
    words(name).iter().any(|word| list.split(' ').any(|other| other == word))
}
