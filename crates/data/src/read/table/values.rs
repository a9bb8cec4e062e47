//! Reads a column of text as numbers, times or categories.

use rayon::prelude::*;

use super::names::has_word;
use super::numbers::{Decimal, is_gap, is_missing, number, truth};
use super::{ABSENT, Dictionary, Header, Table, times};
use crate::column::{Kind, category_order};
use crate::{Categories, Result, Texts, Values};

/// Text with more distinct values than this is a feature only on request.
const MAX_CATEGORIES: usize = 10_000;
/// The cells from which a column's type is judged. They are spread over the whole column.
const SAMPLE_CELLS: usize = 2000;
const TIME_WORDS: &str =
    "time timestamp date datetime ts created updated opened joined epoch unixtime";
/// Integers under such a name are codes, not quantities.
const CODE_WORDS: &str = "code zip zipcode postcode mcc type category kind department dept";

/// What a column turned out to hold.
pub(crate) enum Inferred {
    Feature(Values),
    /// Why it is of no use as a feature.
    Useless(&'static str),
}

/// Whether so many of the values differ that they name their rows rather than group them.
pub(crate) fn is_near_unique(distinct: usize, values: usize) -> bool {
    distinct > 1 && distinct * 10 >= values * 9 || distinct > 20 && distinct * 2 >= values
}

impl Table {
    /// Works out a column's type. If it was `asked` for, it is a feature unless it is empty.
    pub(crate) fn infer(&self, column: usize, asked: bool) -> Result<Inferred> {
        let Some(kind) = self.kind(column) else { return Ok(Inferred::Useless("empty")) };
        let values = match kind {
            Kind::Category if !asked => match categories(&self.columns[column], MAX_CATEGORIES) {
                Some(categories) => Values::Categories(categories),
                None => return Ok(Inferred::Useless("too many distinct values")),
            },
            _ => self.values(column, kind)?,
        };
        let useless = match &values {
            _ if asked => None,
            Values::Categories(found)
                if is_near_unique(found.names.len(), self.len() - values.missing()) =>
            {
                Some("nearly every value differs, like an id")
            }
            Values::Categories(found) if found.names.len() == 1 && values.missing() == 0 => {
                Some("constant")
            }
            Values::Numbers(all) | Values::Times(all) if all.iter().all(|x| *x == all[0]) => {
                Some("constant")
            }
            _ => None,
        };
        Ok(useless.map_or(Inferred::Feature(values), Inferred::Useless))
    }

    /// Reads a column as a given type.
    pub(crate) fn values(&self, column: usize, kind: Kind) -> Result<Values> {
        Ok(match kind {
            Kind::Category => Values::Categories(self.categories(column)),
            Kind::Time => Values::Times(self.times(column)?),
            Kind::Number | Kind::Matrix => Values::Numbers(self.numbers(column)?),
        })
    }

    /// What most of a column's cells are; `None` if it has no values.
    pub(crate) fn kind(&self, column: usize) -> Option<Kind> {
        let (name, cells) = (&self.names[column], &self.columns[column]);
        let sample = sample(cells);
        let most = |test: &dyn Fn(&str) -> bool| {
            sample.iter().filter(|cell| test(cell)).count() * 5 >= sample.len() * 3
        };
        let value =
            |cell: &str| number(cell, Decimal::Point).or_else(|| number(cell, Decimal::Comma));
        let is_integer = |cell: &str| value(cell).is_some_and(|x| x.fract() == 0.0);
        let is_time = |cell: &str| {
            times::iso(cell).is_some()
                || times::SPELLINGS.iter().any(|spelling| times::spelt(cell, spelling).is_some())
        };
        if sample.is_empty() {
            cells.iter().any(|cell| !is_missing(cell)).then_some(Kind::Category)
        } else if sample.iter().all(|cell| truth(cell).is_some()) {
            Some(Kind::Number)
        } else if most(&|cell| value(cell).is_some()) {
            // Postcodes and the like: digits of one length, some with a 0 in front.
            let is_padded = || {
                let fits = |cell: &str| {
                    cell.len() == sample[0].len() && cell.bytes().all(|byte| byte.is_ascii_digit())
                };
                sample[0].len() > 1
                    && cells.iter().all(|cell| fits(cell) || is_gap(cell))
                    && cells.iter().any(|cell| cell.starts_with('0'))
            };
            // Grades or chromosomes: a few small numbers, and a few letters that recur.
            let is_mixed = || {
                let repeats =
                    |cell: &&str| sample.iter().filter(|other| *other == cell).nth(1).is_some();
                let mut text = sample.iter().filter(|cell| value(cell).is_none()).peekable();
                sample.iter().all(|cell| cell.len() <= 3)
                    && text.peek().is_some()
                    && text.all(repeats)
            };
            let is_code =
                is_padded() || has_word(name, CODE_WORDS) && most(&is_integer) || is_mixed();
            let is_unix = (has_word(name, TIME_WORDS) || self.header == Header::Absent)
                && sample.iter().all(|cell| value(cell).and_then(times::unix).is_some());
            Some(if is_unix {
                Kind::Time
            } else if is_code {
                Kind::Category
            } else {
                Kind::Number
            })
        } else if sample.iter().take(20).any(|cell| is_time(cell)) && most(&is_time) {
            Some(Kind::Time)
        } else {
            Some(Kind::Category)
        }
    }

    /// A column as categories in sorted order. Blanks, `NA`, `null` and the like are missing.
    pub(crate) fn categories(&self, column: usize) -> Categories {
        categories(&self.columns[column], usize::MAX).expect("there is no limit")
    }

    /// A column as finite numbers, with NaN for gaps, and 1 and 0 for true and false.
    pub(crate) fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        let cells = &self.columns[column];
        let parse = |mark| {
            parse_all(cells, |cell| {
                number(cell, mark).filter(|x| x.is_finite()).or_else(|| truth(cell).map(f64::from))
            })
        };
        let first_with = |mark: char| {
            cells
                .as_str()
                .contains(mark)
                .then(|| cells.iter().position(|cell| cell.contains(mark)))?
        };
        // The mark to try first, and a cell that is ambiguous if the other mark fits as well.
        let (mark, doubtful) = match (self.decimal, first_with(',')) {
            (Some(Decimal::Comma), None) if !self.shows_decimal_comma => {
                (Decimal::Point, first_with('.'))
            }
            (Some(mark), _) => (mark, None),
            (None, first_comma) => (Decimal::Point, first_comma),
        };
        let other = if mark == Decimal::Point { Decimal::Comma } else { Decimal::Point };
        let parsed = parse(mark);
        if let Some(row) = doubtful.filter(|_| parsed.is_ok() && parse(other).is_ok()) {
            let problem = "could have a decimal mark or a thousands separator; \
                 save numbers without separators, and fractions as in 1.2340";
            return Err(self.cell_error(column, row, problem));
        }
        parsed.or_else(|row| parse(other).map_err(|other_row| row.max(other_row))).map_err(|row| {
            self.cell_error(column, row, format!("is not a finite number; {}", self.remedy(column)))
        })
    }

    fn times(&self, column: usize) -> Result<Vec<f64>> {
        let cells = &self.columns[column];
        let plain = |cell: &str| times::iso(cell).or_else(|| times::unix(cell.parse().ok()?));
        let mut furthest = match parse_all(cells, plain) {
            Ok(times) => return Ok(times),
            Err(row) => row,
        };
        let mut found: Option<Vec<f64>> = None;
        for spelling in times::SPELLINGS {
            match (
                parse_all(cells, |cell| plain(cell).or_else(|| times::spelt(cell, spelling))),
                &found,
            ) {
                (Err(row), _) => furthest = furthest.max(row),
                (Ok(times), None) => found = Some(times),
                (Ok(times), Some(others)) => {
                    if let Some(row) =
                        times.iter().zip(others).position(|(a, b)| a.to_bits() != b.to_bits())
                    {
                        let name = &self.names[column];
                        let problem = format!(
                            "could have the day or the month first; write dates as 2024-01-31, or pass --ignore \"{name}\""
                        );
                        return Err(self.cell_error(column, row, problem));
                    }
                }
            }
        }
        found.ok_or_else(|| {
            self.cell_error(
                column,
                furthest,
                format!("is not a date like the others; {}", self.remedy(column)),
            )
        })
    }

    fn remedy(&self, column: usize) -> String {
        format!(
            "correct it, leave it blank if it is unknown, or pass --ignore \"{}\"",
            self.names[column]
        )
    }
}

/// Cells with a value, from all over the column.
fn sample(cells: &Texts) -> Vec<&str> {
    let present =
        |step| cells.iter().step_by(step).filter(|cell| !is_gap(cell)).take(2 * SAMPLE_CELLS);
    let step = (cells.len() / SAMPLE_CELLS).max(1);
    let spread: Vec<&str> = present(step).collect();
    if step > 1 && spread.len() < SAMPLE_CELLS / 20 { present(1).collect() } else { spread }
}

/// Every cell's value, with NaN for gaps; or else the first row that has none.
fn parse_all(cells: &Texts, parse: impl Fn(&str) -> Option<f64> + Sync) -> Result<Vec<f64>, usize> {
    const BLOCK: usize = 1 << 14;
    let mut values = vec![0.0; cells.len()];
    let failed = values.par_chunks_mut(BLOCK).enumerate().find_map_first(|(block, values)| {
        (block * BLOCK..).zip(values).find_map(|(row, value)| {
            let cell = cells.get(row);
            let parsed = parse(cell).or_else(|| is_gap(cell).then_some(f64::NAN));
            // Adding 0 turns −0 into 0.
            parsed.map(|parsed| *value = parsed + 0.0).is_none().then_some(row)
        })
    });
    failed.map_or(Ok(values), Err)
}

/// `None` past `limit` categories.
fn categories(cells: &Texts, limit: usize) -> Option<Categories> {
    let (mut dictionary, mut codes) = (Dictionary::default(), Vec::new());
    dictionary.add_rows([cells], &mut codes, limit);
    if dictionary.len() > limit {
        return None;
    }
    // pandas writes the code 3 as `3.0` as soon as its column has a gap.
    let spelt = dictionary.names.iter().map(|name| {
        name.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(name)
    });
    let mut names: Vec<&str> = spelt.clone().filter(|name| !is_missing(name)).collect();
    names.sort_unstable_by(|a, b| category_order(a, b));
    names.dedup();
    let place = |name| {
        names
            .binary_search_by(|other| category_order(other, name))
            .map_or(Categories::MISSING, |at| at as u32)
    };
    let places: Vec<u32> = spelt.map(place).collect();
    let mut codes = codes.into_flattened();
    codes
        .iter_mut()
        .filter(|code| **code != ABSENT)
        .for_each(|code| *code = places[*code as usize]);
    Some(Categories { names: names.into_iter().map(str::to_owned).collect(), codes })
}
