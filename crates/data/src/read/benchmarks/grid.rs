//! Text files that hold a row of numbers on each line, and no header.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use super::bundle::Bundle;
use crate::{Error, Features, Result};

/// A number as it is written in a file.
pub(super) trait Cell: Copy {
    /// What a cell must be, for messages.
    const KIND: &str;

    fn parse(text: &[u8]) -> Option<Self>;
}

fn from_text<T: FromStr>(text: &[u8]) -> Option<T> {
    std::str::from_utf8(text).ok()?.parse().ok()
}

impl Cell for i64 {
    const KIND: &str = "a whole number";

    #[inline]
    fn parse(text: &[u8]) -> Option<Self> {
        if (1..19).contains(&text.len()) && text.iter().all(u8::is_ascii_digit) {
            return Some(text.iter().fold(0, |sum, digit| sum * 10 + Self::from(digit - b'0')));
        }
        // NumPy's `savetxt` writes 1 as `1.000000000000000000e+00`.
        from_text(text).or_else(|| crate::arrays::whole(from_text(text)?))
    }
}

impl Cell for u32 {
    const KIND: &str = "a whole number from 0 to 4294967295";

    #[inline]
    fn parse(text: &[u8]) -> Option<Self> {
        i64::parse(text)?.try_into().ok()
    }
}

impl Cell for f32 {
    const KIND: &str = "a finite number that fits 32 bits";

    fn parse(text: &[u8]) -> Option<Self> {
        from_text(text).filter(|value: &Self| value.is_finite())
    }
}

impl Cell for bool {
    const KIND: &str = "0 or 1";

    fn parse(text: &[u8]) -> Option<Self> {
        i64::parse(text).filter(|value| matches!(value, 0 | 1)).map(|value| value == 1)
    }
}

/// A label, which is NaN where it is unknown.
impl Cell for f64 {
    const KIND: &str = "a finite number or a gap";

    fn parse(text: &[u8]) -> Option<Self> {
        if text.is_empty() {
            return Some(Self::NAN);
        }
        from_text(text).filter(|value: &Self| !value.is_infinite())
    }
}

/// Parses one cell, or says why it cannot.
#[inline]
pub(super) fn parse_cell<T: Cell>(text: &[u8]) -> Result<T, String> {
    let text = match text.trim_ascii() {
        [b'"', quoted @ .., b'"'] => quoted.trim_ascii(),
        bare => bare,
    };
    T::parse(text).ok_or_else(|| complaint(text, T::KIND))
}

#[cold]
fn complaint(text: &[u8], kind: &str) -> String {
    match as_text(text) {
        Ok("") => format!("an empty cell should be {kind}"),
        Ok(text) => format!("`{:.40}` is not {kind}", text.escape_debug().to_string()),
        Err(complaint) => complaint,
    }
}

pub(super) fn as_text(bytes: &[u8]) -> Result<&str, String> {
    let text = std::str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| "this is not UTF-8 text; save the file as UTF-8".into())
}

/// The numbers of one file.
pub(super) struct Grid<T> {
    path: PathBuf,
    /// At least 1, also in an empty file.
    pub width: usize,
    pub values: Vec<T>,
    /// `(row, line)` wherever blank lines have shifted the two apart.
    shifts: Vec<(usize, u64)>,
}

impl<T: Cell> Grid<T> {
    /// Reads rows of the given `width`, or else of the first row's.
    pub fn read(bundle: &mut Bundle, name: &str, mut width: Option<usize>) -> Result<Self> {
        let (mut values, mut shifts) = (Vec::new(), Vec::new());
        let (mut row, mut next_line) = (0, 0);
        bundle.each_line(name, |number, line| {
            let before = values.len();
            let mut push = |cell| parse_cell(cell).map(|value| values.push(value));
            if line.iter().any(|&byte| byte == b',') {
                line.split(|&byte| byte == b',').try_for_each(&mut push)?;
            } else {
                let cells = line.trim_ascii().split(|&byte| matches!(byte, b'\t' | b';'));
                for cell in cells.map(<[u8]>::trim_ascii) {
                    let words = cell.split(|&byte| byte == b' ');
                    words.filter(|w| !w.is_empty() || cell.is_empty()).try_for_each(&mut push)?;
                }
            }
            let found = values.len() - before;
            let expected = *width.get_or_insert(found);
            if found != expected {
                return Err(format!("there are {found} values, where each row needs {expected}"));
            }
            if number != next_line {
                shifts.push((row, number));
            }
            (row, next_line) = (row + 1, number + 1);
            Ok(())
        })?;
        Ok(Self { path: bundle.path(name), width: width.unwrap_or(1), values, shifts })
    }

    /// Reads a file that may be absent, but otherwise has a row for each of `count` `things`.
    pub fn optional(
        bundle: &mut Bundle,
        name: &str,
        width: Option<usize>,
        (count, things): (usize, &str),
    ) -> Result<Option<Self>> {
        if !bundle.has(name) {
            return Ok(None);
        }
        let grid = Self::read(bundle, name, width)?;
        grid.expect_rows(count, things)?;
        Ok(Some(grid).filter(|_| count > 0))
    }
}

impl<T: Copy> Grid<T> {
    pub fn rows(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn expect_rows(&self, count: usize, things: &str) -> Result<()> {
        if self.rows() == count {
            return Ok(());
        }
        let message = format!("it has {} rows, but there are {count} {things}", self.rows());
        Err(Error::input(&self.path, message))
    }

    pub fn column(&self, column: usize) -> Vec<T> {
        self.values.iter().skip(column).step_by(self.width).copied().collect()
    }

    /// An error that names a row's line.
    pub fn error(&self, row: usize, message: impl Display) -> Error {
        let (shifted, line) = self.shifts[self.shifts.partition_point(|shift| shift.0 <= row) - 1];
        Error::input(&self.path, format_args!("line {}: {message}", line + (row - shifted) as u64))
    }

    /// The given rows, in that order.
    pub fn select(mut self, rows: &[u32]) -> Self {
        self.values = select_rows(&self.values, self.width, rows);
        self
    }
}

impl Grid<f32> {
    pub fn into_features(self) -> Features {
        Features::Dense { width: self.width, values: self.values }
    }
}

pub(super) fn select_rows<T: Copy>(values: &[T], width: usize, rows: &[u32]) -> Vec<T> {
    let mut selected = Vec::with_capacity(rows.len() * width);
    for &row in rows {
        selected.extend_from_slice(&values[row as usize * width..][..width]);
    }
    selected
}
