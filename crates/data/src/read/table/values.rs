//! Reads a column of text as numbers, times or categories.

use rayon::prelude::*;

use super::names::{LABEL, has_word, is_id_like, words};
use super::numbers::{Decimal, currency, is_gap, is_missing, number, truth, without_point};
use super::{ABSENT, Dictionary, Header, Table, times};
use crate::column::{Kind, category_order, name_key};
use crate::{Categories, Result, Texts, Values};

/// Text with more distinct values than this is a feature only on request.
const MAX_CATEGORIES: usize = 10_000;
/// The cells from which a column's type is judged. They are spread over the whole column.
const SAMPLE_CELLS: usize = 2000;
const TIME_WORDS: &str =
    "time timestamp date datetime ts created updated opened joined epoch unixtime dob";
/// Integers under such a name are codes, not quantities.
const CODE_WORDS: &str = "code zip zipcode postcode mcc type category kind department dept";
/// So are those under a name that ends so, such as Gephi's `modularity_class`.
const GROUP_WORDS: &str = "class cluster community component group partition segment";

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
            Kind::Category => {
                let (cells, limit) =
                    (&self.columns[column], if asked { usize::MAX } else { MAX_CATEGORIES });
                match categories(cells, limit, has_letter_codes(cells)) {
                    Some(categories) => Values::Categories(categories),
                    None => return Ok(Inferred::Useless("too many distinct values")),
                }
            }
            Kind::Time => Values::Times(self.times(column, None)?),
            Kind::Number | Kind::Matrix => Values::Numbers(self.numbers(column)?),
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
        if sample.is_empty() || self.categorical.get(column) == Some(&true) {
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
            let is_code_name = has_word(name, CODE_WORDS)
                || is_id_like(name)
                || words(name).last().is_some_and(|last| has_word(last, GROUP_WORDS))
                    && !LABEL.contains(&name_key(name).as_str());
            let is_code = is_code_name && most(&is_integer) || is_padded() || is_mixed();
            let all = |time: fn(f64) -> Option<f64>| {
                sample.iter().all(|cell| value(cell).and_then(time).is_some())
            };
            let is_unix = has_word(name, TIME_WORDS) && all(times::numbered)
                || self.header == Header::Absent && all(times::unix);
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
        self.categories_with(column, false)
    }

    /// Likewise, unless there are too many for a feature.
    pub(crate) fn few_categories(&self, column: usize) -> Option<Categories> {
        categories(&self.columns[column], MAX_CATEGORIES, false)
    }

    /// Likewise, but `NA` may be a category.
    pub(crate) fn categories_with(&self, column: usize, na: bool) -> Categories {
        categories(&self.columns[column], usize::MAX, na).expect("there is no limit")
    }

    /// Two different currencies among a column's amounts.
    pub(crate) fn two_currencies(&self, column: usize) -> Option<[String; 2]> {
        let mut found = sample(&self.columns[column]).into_iter().filter_map(currency);
        let first = found.next()?;
        Some([first, found.find(|other| *other != first)?].map(str::to_owned))
    }

    /// The spelling that gave a column's `values`, if it starts with the day or the month.
    pub(crate) fn date_order(&self, column: usize, values: &Values) -> Option<&'static str> {
        let Values::Times(times) = values else { return None };
        let cells = self.columns[column].iter().zip(times).filter(|(_, time)| !time.is_nan());
        let cells = cells.step_by(times.len() / SAMPLE_CELLS + 1);
        let matches = |spelling: &str| {
            cells
                .clone()
                .filter(|&(cell, &time)| times::spelt(cell, spelling) == Some(time))
                .count()
        };
        let orders = times::SPELLINGS.into_iter().filter(|own| ["%d", "%m"].contains(&&own[..2]));
        let best = orders.map(|spelling| (matches(spelling), spelling)).max();
        best.filter(|(count, _)| *count > 0).map(|(_, spelling)| spelling)
    }

    /// A column as finite numbers, with NaN for gaps, and 1 and 0 for true and false.
    pub(crate) fn numbers(&self, column: usize) -> Result<Vec<f64>> {
        self.numbers_or(column, |_| format!("is not a finite number; {}", self.remedy(column)))
    }

    /// Likewise, with what to say of a cell that is no number.
    pub(crate) fn numbers_or(
        &self,
        column: usize,
        problem: impl Fn(&str) -> String,
    ) -> Result<Vec<f64>> {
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
        parsed
            .or_else(|row| parse(other).map_err(|other_row| row.max(other_row)))
            .map_err(|row| self.cell_error(column, row, problem(cells.get(row))))
    }

    /// A column as times. The spelling that it had in training, `known`, is tried first.
    pub(crate) fn times(&self, column: usize, known: Option<&str>) -> Result<Vec<f64>> {
        let cells = &self.columns[column];
        let plain = |cell: &str| times::iso(cell).or_else(|| times::numbered(cell.parse().ok()?));
        let mut furthest = match parse_all(cells, plain) {
            Ok(times) => return Ok(times),
            Err(row) => row,
        };
        let spelt = |spelling| {
            parse_all(cells, |cell| plain(cell).or_else(|| times::spelt(cell, spelling)))
        };
        if let Some(Ok(times)) =
            times::SPELLINGS.into_iter().find(|own| known == Some(own)).map(spelt)
        {
            return Ok(times);
        }
        let mut found: Option<Vec<f64>> = None;
        for spelling in times::SPELLINGS {
            match (spelt(spelling), &found) {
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
    let present = |step| {
        let spread = (0..cells.len()).step_by(step).map(|row| cells.get(row));
        spread.filter(|cell| !is_gap(cell)).take(2 * SAMPLE_CELLS)
    };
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

/// Beside `EU` and `APAC`, or `US` and `FR`, `NA` is North America or Namibia.
fn has_letter_codes(cells: &Texts) -> bool {
    let is_code =
        |cell: &&str| (2..=5).contains(&cell.len()) && cell.bytes().all(|b| b.is_ascii_uppercase());
    let sample = sample(cells);
    sample.iter().filter(|cell| is_code(cell)).count() * 2 > sample.len()
}

/// `None` past `limit` categories. With `na`, `NA` is one of them.
fn categories(cells: &Texts, limit: usize, na: bool) -> Option<Categories> {
    let (mut dictionary, mut codes) = (Dictionary::default(), Vec::new());
    dictionary.add_rows([cells], &mut codes, limit);
    if dictionary.len() > limit {
        return None;
    }
    let spelt = dictionary
        .names
        .iter()
        .map(|name| without_point(name).filter(|_| name.contains('.')).unwrap_or(name));
    let mut names: Vec<&str> =
        spelt.clone().filter(|name| !is_missing(name) || na && *name == "NA").collect();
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
