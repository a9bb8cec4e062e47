//! Label and split columns.

use std::collections::{HashMap, HashSet};

use super::names::has_word;
use super::numbers::{is_gap, is_missing, truth};
use super::{Header, Table};
use crate::column::{Kind, name_key};
use crate::words::some_of;
use crate::{Categories, Labels, Part, Result};

/// Integers are classes if there are this few of them, or if they are codes that recur this often
/// on average.
const FEW_CLASSES: usize = 20;
const ITEMS_PER_CLASS: usize = 5;
const MAX_CLASSES: usize = 1000;
/// Beside a bound such as `>10`, this many different numbers are measurements, and no grades.
const FEW_GRADES: usize = 5;
const NO_CLASS: &[&str] =
    &["?", "unknown", "missing", "unlabeled", "unlabelled", "not tested", "not determined", "n.d."];

impl Table {
    /// A label per row, and a note on what was not taken as written; a blank is unknown. Text, true
    /// and false, and whole numbers that are few or codes are classes. Other numbers are a target.
    pub(crate) fn labels(&self, column: usize) -> Result<(Labels, Option<String>)> {
        if self.kind(column) == Some(Kind::Number)
            || self.has_gaps_among_codes(column)
            || self.has_measurements(column)
        {
            return Ok((self.numeric_labels(column)?, None));
        }
        let (classes, changes) = tidy(self.categories(column));
        let note = (!changes.is_empty())
            .then(|| format!("in column `{}`, {}", self.names[column], some_of(changes.iter(), 5)));
        Ok((Labels::Classes(classes), note))
    }

    fn numeric_labels(&self, column: usize) -> Result<Labels> {
        let numbers = self.numbers_or(column, |cell| {
            if is_bound(cell) {
                "is a bound, and no number; write the number that should stand for it, or leave it blank".into()
            } else {
                "is not a finite number; correct it, or leave it blank if it is unknown".into()
            }
        })?;
        let mut known: Vec<f64> = numbers.iter().copied().filter(|x| !x.is_nan()).collect();
        let count = known.len();
        known.sort_unstable_by(f64::total_cmp);
        known.dedup();
        // Ages and percentages recur too, but they are not numbered from the start without a gap.
        let are_codes = || {
            let (least, most) = (known[0], known[known.len() - 1]);
            (-1.0..=1.0).contains(&least) && most - least < 1.1 * known.len() as f64
                || self.header == Header::Absent
                || has_word(&self.names[column], "class classes label labels")
        };
        let recur = known.len() <= MAX_CLASSES.min(count / ITEMS_PER_CLASS);
        if !(known.len() <= FEW_CLASSES || recur && are_codes())
            || known.iter().any(|x| x.fract() != 0.0)
        {
            return Ok(Labels::Numbers(vec![(self.names[column].clone(), numbers)]));
        }
        let word = self.columns[column].iter().find(|cell| truth(cell).is_some());
        let words =
            word.map(|word| if word.len() <= 3 { ["no", "yes"] } else { ["False", "True"] });
        let name = |&x: &f64| match words {
            Some(words) if x == 0.0 || x == 1.0 => words[x as usize].to_owned(),
            _ => x.to_string(),
        };
        let code = |x: &f64| {
            known
                .binary_search_by(|other| other.total_cmp(x))
                .map_or(Categories::MISSING, |at| at as u32)
        };
        Ok(Labels::Classes(Categories {
            names: known.iter().map(name).collect(),
            codes: numbers.iter().map(code).collect(),
        }))
    }

    /// Whether a column of whole numbers has words such as `unknown`, which are no class.
    fn has_gaps_among_codes(&self, column: usize) -> bool {
        let cells = || self.columns[column].iter();
        cells().all(|cell| is_gap(cell) || cell.parse::<f64>().is_ok())
            && cells().any(|cell| is_gap(cell) && !is_missing(cell))
            && !cells().all(is_gap)
    }

    /// Whether a column is of measurements, however many bounds or words stand among them.
    fn has_measurements(&self, column: usize) -> bool {
        let cells = || self.columns[column].iter();
        let numbers: HashSet<&str> = cells().filter(|cell| is_plain_number(cell)).collect();
        let fractions =
            numbers.iter().filter(|cell| cell.contains(['.', ',']) && !cell.ends_with(".0"));
        fractions.count() > FEW_CLASSES || numbers.len() >= FEW_GRADES && cells().any(is_bound)
    }

    /// A part per row; a blank is in none.
    pub(crate) fn split(&self, column: usize) -> Result<Vec<Part>> {
        let cells = self.columns[column].iter().enumerate();
        let wrong = |row| self.cell_error(column, row, "is not train, validation or test");
        cells.map(|(row, cell)| part(cell).ok_or_else(|| wrong(row))).collect()
    }
}

fn is_plain_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite)
}

/// Such as `>10` or `≤ 0.5`.
fn is_bound(cell: &str) -> bool {
    let rest = cell.strip_prefix(['<', '>', '≤', '≥']);
    rest.is_some_and(|rest| is_plain_number(rest.trim_start_matches(['=', ' '])))
}

/// Takes words such as `unknown` for no class, and words that differ only in case for one.
/// Shorter codes, such as `Co` and `CO`, may be meant to differ. Also says what it changed.
fn tidy(Categories { names, mut codes }: Categories) -> (Categories, Vec<String>) {
    let (mut kept, mut seen, mut changes) = (Vec::<String>::new(), HashMap::new(), Vec::new());
    let place = |name: String| {
        let key = if name.len() > 2 { name.to_lowercase() } else { name.clone() };
        if NO_CLASS.contains(&key.as_str()) {
            changes.push(format!("`{name}` is read as blank"));
            return Categories::MISSING;
        }
        let place = *seen.entry(key).or_insert(kept.len());
        match kept.get(place) {
            Some(first) => changes.push(format!("`{name:.60}` is read as `{first:.60}`")),
            None => kept.push(name),
        }
        place as u32
    };
    let places: Vec<u32> = names.into_iter().map(place).collect();
    for code in codes.iter_mut().filter(|code| **code != Categories::MISSING) {
        *code = places[*code as usize];
    }
    (Categories { names: kept, codes }, changes)
}

/// The part that a cell of a split column names.
pub(crate) fn part(cell: &str) -> Option<Part> {
    match name_key(cell).as_str() {
        "train" | "training" => Some(Part::Train),
        "val" | "valid" | "validation" | "dev" => Some(Part::Validation),
        "test" | "testing" | "holdout" => Some(Part::Test),
        "unused" | "unlabeled" | "unlabelled" => Some(Part::Unused),
        _ => is_gap(cell).then_some(Part::Unused),
    }
}
