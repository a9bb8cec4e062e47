//! Why a column is no feature by default.

use rayon::prelude::*;

use super::columns::Columns;
use crate::column::name_key;
use crate::read::table::names::{
    DIRECTED_ENDS, ENDS, LABEL, has_word, is_id_like, is_unnamed, words,
};
use crate::read::table::{Table, is_near_unique, part};
use crate::{Categories, Part, Values};

/// Ids or names this few, each on this many rows on average, are groups.
const FEW_GROUPS: usize = 50;
const ROWS_PER_GROUP: usize = 5;
/// A name is a label's if it has one of the first words, and otherwise only the second.
const LABEL_WORDS: &str = "fraud fraudulent laundering sar suspicious illicit malicious scam phishing \
     anomaly anomalous class target y truth outcome";
const LABEL_FILLERS: &str = "is has was flag flagged true actual ground gt confirmed suspected \
     pred predicted prediction hat prob probability id idx name encoded binary";
const SPLIT_WORDS: &str =
    "split fold kfold cv k data dataset random scaffold id idx index no num number";

/// Whether a table has the coordinates of a drawing, so that its `y` is no label.
pub(super) fn has_coordinates(table: &Table) -> bool {
    has_all(table, &["x", "y"])
}

fn has_all(table: &Table, names: &[&str]) -> bool {
    names.iter().all(|name| table.position(name).is_some())
}

/// What a table's names say about each other.
pub(super) struct Names {
    /// Alone, `size` or `b` could be anything; beside `x` and `y`, or `r` and `g`, it is layout.
    layout: Vec<&'static str>,
    label: Option<Vec<String>>,
}

impl Names {
    pub(super) fn of(columns: &Columns) -> Self {
        let table = &columns.table;
        let mut layout = Vec::new();
        if has_coordinates(table) {
            layout.extend([
                "x", "y", "z", "vx", "vy", "fx", "fy", "size", "color", "colour", "shape", "width",
                "height",
            ]);
        }
        if has_all(table, &["r", "g", "b"]) {
            layout.extend(["r", "g", "b", "alpha", "size"]);
        }
        // A node's `type` says nothing of an edge's.
        let is_general = columns
            .other_label
            .as_deref()
            .is_some_and(|name| has_word(name, "type kind category group value"));
        Self { layout, label: columns.label_name().filter(|_| !is_general).map(words) }
    }

    /// Why a column of this name is never a feature by default.
    pub(super) fn objection(&self, name: &str) -> Option<&'static str> {
        let (key, words) = (name_key(name), words(name));
        let starts_with = |list| words.first().is_some_and(|first| has_word(first, list));
        let only = |list: &str| {
            words.iter().all(|word| has_word(word, list) || word.parse::<u32>().is_ok())
        };
        // Such as `node_id` or `payer_name`: it says which row or node this is, however few there are.
        let is_own = || {
            let mut ends = ENDS.iter().chain(DIRECTED_ENDS).flatten();
            only(
                "id ids name names node vertex edge graph row record atom first last full user original",
            ) || words.len() == 2 && ends.any(|end| has_word(name, end))
        };
        let is_position = words.len() == 2
            && has_word(name, "pos position coord coordinate")
            && has_word(name, "0 1 2 x y z");
        if is_unnamed(name) {
            Some("it has no name, like a row number")
        } else if has_word(name, "uuid guid") || ["key", "index", "idx"].contains(&key.as_str()) {
            Some("an id")
        } else if has_word(name, "firstname lastname surname fullname username") {
            Some("a name")
        } else if let Some(reason) = doubt(name).filter(|_| is_own()) {
            Some(reason)
        } else if self.layout.contains(&key.as_str())
            || starts_with("viz graphics layout")
            || key.starts_with("labelgraphics")
            || is_position
            || ["xpos", "ypos", "posx", "posy"].contains(&key.as_str())
        {
            Some("layout")
        } else if has_word(name, "split fold") && only(SPLIT_WORDS)
            || has_word(name, "train training test val validation")
                && only("train training test val validation is in mask set split fold")
            || key == "validmask"
        {
            Some("a split")
        } else {
            self.is_label_like(name, &words).then_some("named like a label")
        }
    }

    fn is_label_like(&self, name: &str, words: &[String]) -> bool {
        let label = self.label.as_deref().unwrap_or_default();
        // Beside the label `churn`, `churned` is one too.
        let is_label_s = |word: &str| {
            let rest = |own: &String| word.strip_prefix(own.as_str());
            label.iter().filter_map(rest).any(|rest| ["", "d", "ed"].contains(&rest))
        };
        let mut telling = words.iter().filter(|word| !has_word(word, LABEL_FILLERS));
        let is_usual = telling.clone().all(|word| has_word(word, LABEL_WORDS));
        let own = label.iter().filter(|word| !has_word(word, LABEL_FILLERS)).count();
        let count = telling.clone().count();
        LABEL.contains(&name_key(name).as_str())
            || has_word(name, "label labels")
            || !label.is_empty() && words.starts_with(label)
            || count > 0 && (is_usual || count == own && telling.all(|word| is_label_s(word)))
    }
}

/// What a column's name makes of it, unless its values [`dispel`] that.
pub(super) fn doubt(name: &str) -> Option<&'static str> {
    if has_word(name, "id ids") {
        Some("an id")
    } else {
        has_word(name, "name names").then_some("a name")
    }
}

/// Whether a column that is named like an id or a name holds flags, a few groups or measurements.
pub(super) fn dispel(name: &str, values: &Values) -> bool {
    let is_flag = |x: &f64| x.is_nan() || [0.0, 1.0].contains(x);
    match values {
        Values::Categories(Categories { names, codes }) => {
            names.len() <= FEW_GROUPS.min((codes.len() - values.missing()) / ROWS_PER_GROUP)
        }
        Values::Numbers(numbers) if numbers.iter().all(is_flag) => true,
        Values::Numbers(numbers)
            if has_word(name, "id ids") && !numbers.iter().any(|x| x.fract().abs() > 0.0) =>
        {
            false
        }
        _ => words(name).last().is_none_or(|last| doubt(last).is_none()),
    }
}

/// Why a column with these values is never a feature by default.
pub(super) fn to_values(name: &str, values: &Values) -> Option<&'static str> {
    match values {
        Values::Categories(Categories { names, .. })
            if is_split(names.iter().map(String::as_str)) =>
        {
            Some("a split")
        }
        Values::Categories(Categories { names, .. })
            if names.iter().all(|name| is_colour(name)) =>
        {
            Some("layout")
        }
        Values::Categories(Categories { names, .. })
            if is_id_like(name) && names.len() > FEW_GROUPS =>
        {
            Some("an id")
        }
        Values::Numbers(numbers) if numbers.iter().all(|x| x.is_nan() || x.fract() == 0.0) => {
            let known = || numbers.iter().copied().filter(|x| !x.is_nan());
            let (least, most) =
                known().fold((f64::MAX, f64::MIN), |(least, most), x| (least.min(x), most.max(x)));
            let ends_in = |list| words(name).last().is_some_and(|last| has_word(last, list));
            if ends_in("split fold") && least >= 0.0 && (2.0..=20.0).contains(&most) {
                return Some("a split");
            }
            let could_count_rows =
                numbers.len() >= 20 && most - least + 1.0 == numbers.len() as f64;
            let is_id_name = name_key(name).ends_with("id")
                || has_word(name, "account acct phone ssn iban card ref reference serial key");
            let is_serial = is_id_name
                && (words(name).len() == 1 || has_word(name, "no nr num number key ref"))
                || least >= 1000.0 && (ends_in("num number key ref") || has_word(name, "id"));
            let distinct = || {
                let mut sorted: Vec<f64> = known().collect();
                sorted.par_sort_unstable_by(f64::total_cmp);
                sorted.chunk_by(f64::eq).count()
            };
            (could_count_rows && distinct() == numbers.len()
                || is_serial && is_near_unique(distinct(), known().count()))
            .then_some("an id")
        }
        _ => None,
    }
}

/// Whether every cell names a part of a split, and some name the training set.
pub(super) fn is_split<'a>(mut cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    cells.clone().all(|cell| part(cell).is_some())
        && cells.any(|cell| part(cell) == Some(Part::Train))
}

fn is_colour(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|digits| {
        digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}
