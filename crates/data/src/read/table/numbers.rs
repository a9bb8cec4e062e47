//! Numbers, flags and gaps as people write them.

use crate::Texts;

/// Any three capitals would also take in ids such as `INV 204`.
const CURRENCIES: &str = "AED ARS AUD BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR \
     JPY KES KRW MXN MYR NGN NOK NZD PHP PKR PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR BTC ETH";
const CURRENCY_SIGNS: &str = "$€£¥₹";

/// The mark between a number's whole part and its fraction. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// The mark that some cells can only have been written with.
    pub(super) fn shown_by<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let needs = |mark, other| {
            cells.clone().any(|cell| number(cell, mark).is_some() && number(cell, other).is_none())
        };
        match (needs(Self::Point, Self::Comma), needs(Self::Comma, Self::Point)) {
            (true, false) => Some(Self::Point),
            (false, true) => Some(Self::Comma),
            _ => None,
        }
    }
}

/// Whether a cell is blank, or one of the words that programs write for a gap.
pub(super) fn is_missing(cell: &str) -> bool {
    ["", "NA", "<NA>", "\\N"].contains(&cell)
        || ["n/a", "nan", "nat", "null", "#n/a"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Among numbers, flags or times, these are gaps too. Among categories they could be real.
pub(super) fn is_gap(cell: &str) -> bool {
    is_missing(cell)
        || ["-", "?", "na", "none", "unknown", "missing"]
            .iter()
            .any(|word| cell.eq_ignore_ascii_case(word))
}

/// `true`, `yes` and their opposites, in any case.
pub(super) fn truth(cell: &str) -> Option<bool> {
    let words = [("true", true), ("false", false), ("yes", true), ("no", false)];
    words.into_iter().find(|(word, _)| cell.eq_ignore_ascii_case(word)).map(|(_, value)| value)
}

/// A [`truth`], 0 or 1.
pub(crate) fn flag(cell: &str) -> Option<bool> {
    truth(cell).or_else(|| {
        number(cell, Decimal::Point).filter(|x| [0.0, 1.0].contains(x)).map(|x| x == 1.0)
    })
}

/// A number, possibly infinite, also with grouped thousands, a currency or percent sign, or the
/// brackets or trailing minus of accounts.
#[inline]
pub(super) fn number(cell: &str, mark: Decimal) -> Option<f64> {
    match cell.parse::<f64>() {
        Ok(value) if mark == Decimal::Point || !cell.contains('.') => {
            Some(value).filter(|x| !x.is_nan())
        }
        _ => decorated(cell, mark),
    }
}

/// The code and the rest of `44.47 EUR` or `CHF 12`.
fn split_currency(cell: &str) -> Option<(&str, &str)> {
    let after = cell.rsplit_once(char::is_whitespace).map(|(amount, code)| (code, amount));
    let mut ends = cell.split_once(char::is_whitespace).into_iter().chain(after);
    ends.find(|(code, _)| {
        code.len() == 3
            && code.bytes().all(|byte| byte.is_ascii_uppercase())
            && CURRENCIES.contains(code)
    })
}

/// An amount's currency code or sign.
pub(super) fn currency(cell: &str) -> Option<&str> {
    let sign = || cell.matches(|c| CURRENCY_SIGNS.contains(c)).next();
    split_currency(cell).map(|(code, _)| code).or_else(sign)
}

/// `2` for `2.0` or `2,0`, which pandas writes as soon as a column of integers has a gap.
pub(crate) fn without_point(cell: &str) -> Option<&str> {
    let whole = cell.strip_suffix(".0").or(cell.strip_suffix(",0"))?;
    let digits = whole.strip_prefix('-').unwrap_or(whole);
    (whole.parse::<i64>().is_ok() && (digits == "0" || !digits.starts_with(['0', '+'])))
        .then_some(whole)
}

fn has_mark(text: &str) -> bool {
    memchr::memchr2(b'.', b',', text.as_bytes()).is_some()
}

/// Whether a cell is like `1.1` or `1.10`, so that `1.0` beside it is meant as it is written.
pub(crate) fn is_fraction(cell: &str) -> bool {
    has_mark(cell) && without_point(cell).is_none() && cell.replace(',', ".").parse::<f64>().is_ok()
}

pub(crate) fn has_fractions(cells: &Texts) -> bool {
    has_mark(cells.as_str()) && cells.iter().any(is_fraction)
}

/// Ids [`without_point`]s, if some have one and none is a fraction.
pub(crate) fn whole_numbers(ids: &Texts) -> Option<Texts> {
    let has_points = || ids.iter().any(|id| without_point(id).is_some());
    (has_mark(ids.as_str()) && !has_fractions(ids) && has_points())
        .then(|| ids.iter().map(|id| without_point(id).unwrap_or(id)).collect())
}

fn decorated(cell: &str, mark: Decimal) -> Option<f64> {
    const MINUS: [char; 2] = ['-', '\u{2212}'];
    let (point, grouping) = if mark == Decimal::Point { ('.', ',') } else { (',', '.') };
    let is_unit = |c: char| CURRENCY_SIGNS.contains(c) || c == '%' || c.is_whitespace();
    let bare = split_currency(cell).map_or(cell, |(_, amount)| amount).trim_matches(is_unit);
    let bracketed = bare.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negated = bracketed.or(bare.strip_prefix(MINUS)).or(bare.strip_suffix(MINUS));
    let digits = negated.or(bare.strip_prefix('+')).unwrap_or(bare).trim_matches(is_unit);

    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, "0"));
    let mut groups =
        whole.split(|c: char| c == grouping || c == '\'' || c == '’' || c.is_whitespace());
    let first = groups.next()?;
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let may_group = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if digits.is_empty()
        || !is_digits(first)
        || !groups.clone().all(|group| may_group && group.len() == 3 && is_digits(group))
    {
        return None;
    }
    let value: f64 = format!("{first}{}.{fraction}", groups.collect::<String>()).parse().ok()?;
    Some(if negated.is_some() { -value } else { value })
}
