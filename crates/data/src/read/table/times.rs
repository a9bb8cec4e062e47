//! Dates and times, as seconds since 1970. A time without an offset is taken as UTC.

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

/// The spellings of a date besides ISO 8601. One column keeps to one of them.
pub(super) const SPELLINGS: [&str; 23] = [
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%Y.%m.%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%a %b %d %H:%M:%S %Y",
    "%a %b %d %H:%M:%S UTC %Y",
    "%a %b %d %H:%M:%S %z %Y",
    "%a, %d %b %Y %H:%M:%S %z",
    "%a, %d %b %Y %H:%M:%S GMT",
];
const CLOCKS: [&str; 5] = ["", " %H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p"];

/// Such as `2024-01-31`, `2024-01-31 09:30:00` or `2024-01-31T09:30+01:00`.
pub(super) fn iso(cell: &str) -> Option<f64> {
    // Without its hyphens, a date is a number.
    cell.as_bytes().get(4).filter(|&&byte| byte == b'-')?;
    let pieces = Pieces::parse(cell.strip_suffix(" UTC").unwrap_or(cell)).ok()?;
    let time = pieces.date().to_datetime(pieces.time().unwrap_or(Time::MIN));
    seconds(time, pieces.to_numeric_offset().unwrap_or(Offset::UTC))
}

/// A date in one of [`SPELLINGS`], with or without a time of day.
pub(super) fn spelt(cell: &str, spelling: &str) -> Option<f64> {
    let (parsed, length) = BrokenDownTime::parse_prefix(spelling, cell).ok()?;
    // `1.2.10` is a version.
    if spelling == "%d.%m.%y" && length != "31.01.24".len() {
        return None;
    }
    // `%Y` would also take the 31 or 24 of `31/01/24`.
    let date = parsed.to_date().ok().filter(|date| date.year() >= 1000)?;
    let rest = cell.get(length..)?;
    let clock = CLOCKS.iter().find_map(|clock| BrokenDownTime::parse(clock, rest).ok())?;
    let time = if rest.is_empty() {
        parsed.to_time().unwrap_or(Time::MIN)
    } else {
        clock.to_time().ok()?
    };
    seconds(date.to_datetime(time), parsed.offset().unwrap_or(Offset::UTC))
}

/// Unix time in seconds or milliseconds, between 1973 and 2286.
pub(super) fn unix(number: f64) -> Option<f64> {
    [number, number / 1e3].into_iter().find(|seconds| (1e8..1e10).contains(seconds))
}

/// `20240131`, `20240131093000`, or Unix time down to nanoseconds.
pub(super) fn numbered(number: f64) -> Option<f64> {
    let digits = if number < 1e8 { number * 1e6 } else { number };
    if number.fract() == 0.0 && (1900e10..2200e10).contains(&digits) {
        let two = |place: u32| (digits as i64 / 100_i64.pow(place) % 100) as i8;
        let time = DateTime::new((digits / 1e10) as i16, two(4), two(3), two(2), two(1), two(0), 0);
        return seconds(time.ok()?, Offset::UTC);
    }
    unix(number).or_else(|| unix(number / 1e6))
}

fn seconds(time: DateTime, offset: Offset) -> Option<f64> {
    offset.to_timestamp(time).ok().map(|time| time.as_duration().as_secs_f64())
}
