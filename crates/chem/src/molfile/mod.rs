//! MDL molfiles. Coordinates, stereochemistry, isotopes and S-groups are passed over.

mod v2000;
mod v3000;

use std::str::FromStr;

use crate::draft::Draft;
use crate::error::{Error, Result};
use crate::valence::Implied;
use crate::{BondOrder, Element};

/// The title, the program line and a comment.
const HEADER_LINES: usize = 3;

/// A molfile's title line, trimmed. It is empty if there is none.
pub fn molfile_title(text: &str) -> &str {
    let title = counts_line(text).checked_sub(HEADER_LINES).and_then(|line| text.lines().nth(line));
    title.unwrap_or_default().trim()
}

pub(crate) fn parse(text: &str) -> Result<Draft> {
    if text.trim().is_empty() {
        return Err(Error::Empty);
    }
    let mut lines = Lines { rest: text.lines(), number: 0 };
    for _ in 0..counts_line(text) {
        lines.next()?;
    }
    let counts = lines.next()?;
    if counts.trim_end().ends_with("V3000") {
        v3000::parse(lines)
    } else {
        v2000::parse(counts, lines)
    }
}

/// The counts line is the fourth, unless blank lines before it were added or lost in editing.
fn counts_line(text: &str) -> usize {
    let is_counts = |line: &str| {
        line.trim_start().starts_with(|first: char| first.is_ascii_digit())
            && ["V2000", "V3000"].iter().any(|version| line.trim_end().ends_with(version))
    };
    if text.lines().nth(HEADER_LINES).is_some_and(is_counts) {
        return HEADER_LINES;
    }
    let before_end = text.lines().take_while(|line| !line.starts_with("M  END"));
    before_end.map(is_counts).position(|found| found).unwrap_or(HEADER_LINES)
}

/// Lines, and the fields that both versions share, with errors that name the current line.
struct Lines<'a> {
    rest: std::str::Lines<'a>,
    number: usize,
}

impl<'a> Lines<'a> {
    fn next(&mut self) -> Result<&'a str> {
        let line =
            self.rest.next().ok_or_else(|| self.error("the molfile breaks off before `M  END`"))?;
        self.number += 1;
        Ok(line)
    }

    fn error(&self, problem: impl Into<String>) -> Error {
        Error::Molfile { line: self.number, problem: problem.into() }
    }

    fn bad(&self, what: &str, field: &str) -> Error {
        let shown: String = field.chars().take(20).flat_map(char::escape_debug).collect();
        self.error(format!("`{shown}` is not {what}"))
    }

    fn number<T: FromStr>(&self, field: &str, what: &str) -> Result<T> {
        field.parse().map_err(|_| self.bad(what, field))
    }

    fn element(&self, symbol: &str) -> Result<Element> {
        let is_r_group = |rest: &str| rest == "#" || rest.bytes().all(|byte| byte.is_ascii_digit());
        match symbol {
            "D" | "T" => Ok(Element::H),
            _ if symbol.strip_prefix('R').is_some_and(is_r_group) => Ok(Element::WILDCARD),
            _ => Element::from_symbol(symbol.as_bytes())
                .ok_or_else(|| self.bad("an element", symbol)),
        }
    }

    fn order(&self, field: &str) -> Result<BondOrder> {
        match self.number(field, "a bond type")? {
            1u8 => Ok(BondOrder::Single),
            2 => Ok(BondOrder::Double),
            3 => Ok(BondOrder::Triple),
            4 => Ok(BondOrder::Aromatic),
            9 => Ok(BondOrder::Dative),
            other => Err(self.error(format!("bond type {other} is not a definite covalent bond"))),
        }
    }

    fn charge(&self, field: &str) -> Result<i8> {
        self.number(field, "a charge")
    }

    /// Applies a radical code, unless the atom's valence is given.
    fn set_radical(&self, implied: &mut Implied, field: &str) -> Result<()> {
        let unpaired = match field {
            "0" => 0,
            "2" => 1,
            "1" | "3" => 2,
            _ => return Err(self.bad("a radical code", field)),
        };
        if let Implied::Usual { radicals } = implied {
            *radicals = unpaired;
        }
        Ok(())
    }

    /// Reads a valence field, in which 0 is no mark and `zero` is a valence of 0.
    fn valence(&self, field: &str, zero: i8) -> Result<Implied> {
        match self.number(field, "a valence")? {
            0 => Ok(Implied::USUAL),
            valence if valence == zero => Ok(Implied::UpTo(0)),
            valence @ 1..=15 => Ok(Implied::UpTo(valence as u8)),
            _ => Err(self.bad("a valence", field)),
        }
    }
}
