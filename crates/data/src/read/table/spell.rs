//! Typed values as the text of a cell.

use std::fmt::Write;

use jiff::Timestamp;

pub(crate) fn show(value: impl std::fmt::Display, out: &mut String) {
    write!(out, "{value}").expect("a string takes any text");
}

/// Whole floats lose their `.0`, since pandas turns ids into floats when one is missing.
pub(crate) fn float(value: impl zmij::Float + Into<f64>, out: &mut String) {
    if !value.into().is_nan() {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format(value);
        out.push_str(text.strip_suffix(".0").unwrap_or(text));
    }
}

pub(crate) fn time(nanos: i128, out: &mut String) {
    match Timestamp::from_nanosecond(nanos) {
        Ok(time) => show(time, out),
        Err(_) => out.push_str("a time out of range"),
    }
}
