//! Label and split columns.

use super::Table;
use super::numbers::{is_gap, is_missing, truth};
use crate::column::{Kind, name_key};
use crate::{Categories, Labels, Part, Result};

/// Integers are classes if there are this few of them, or if they recur this often on average.
const FEW_CLASSES: usize = 20;
const ITEMS_PER_CLASS: usize = 5;
const MAX_CLASSES: usize = 1000;

impl Table {
    /// A label per row; a blank is unknown. Text, true and false, and whole numbers that recur
    /// are classes. Other numbers are a numeric target.
    pub(crate) fn labels(&self, column: usize) -> Result<Labels> {
        if self.kind(column) != Some(Kind::Number) && !self.has_gaps_among_codes(column) {
            return Ok(Labels::Classes(self.categories(column)));
        }
        let numbers = self.numbers(column)?;
        let mut known: Vec<f64> = numbers.iter().copied().filter(|x| !x.is_nan()).collect();
        let count = known.len();
        known.sort_unstable_by(f64::total_cmp);
        known.dedup();
        let recur = known.len() <= FEW_CLASSES.max(MAX_CLASSES.min(count / ITEMS_PER_CLASS));
        if !recur || known.iter().any(|x| x.fract() != 0.0) {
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

    /// A part per row; a blank is in none.
    pub(crate) fn split(&self, column: usize) -> Result<Vec<Part>> {
        let cells = self.columns[column].iter().enumerate();
        let wrong = |row| self.cell_error(column, row, "is not train, validation or test");
        cells.map(|(row, cell)| part(cell).ok_or_else(|| wrong(row))).collect()
    }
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
