//! The version with fixed columns.

use std::ops::Range;

use super::Lines;
use crate::draft::Draft;
use crate::error::Result;
use crate::valence::Implied;

pub(super) fn parse(counts: &str, mut lines: Lines) -> Result<Draft> {
    let atoms: usize = lines.number(field(counts, 0..3), "a count of atoms")?;
    let bonds: usize = lines.number(field(counts, 3..6), "a count of bonds")?;
    let index = |lines: &Lines, field: &str| match lines.number::<usize>(field, "an atom number")? {
        number if (1..=atoms).contains(&number) => Ok(number - 1),
        number => Err(lines.error(format!("there is no atom {number}"))),
    };
    let mut draft = Draft::with_capacity(atoms);
    for atom in 0..atoms {
        let line = lines.next()?;
        let optional =
            |columns| Some(field(line, columns)).filter(|text| !text.is_empty()).unwrap_or("0");
        // Shifted columns would turn `Cl` into `C`, or lose a charge.
        if !field(line, 30..31).is_empty() || field(line, 31..33).is_empty() {
            return Err(lines.error("an atom should be here, with its symbol in column 32"));
        }
        let implied = lines.valence(optional(48..51), 15)?;
        let charge = &mut draft.add_atom(lines.element(field(line, 31..34))?, implied)?.charge;
        match lines.number(optional(36..39), "a charge code")? {
            0 => {}
            4 => lines.set_radical(&mut draft.implied[atom], "2")?,
            code @ 1..=7 => *charge = 4 - code,
            _ => return Err(lines.bad("a charge code", field(line, 36..39))),
        }
    }
    for _ in 0..bonds {
        let line = lines.next()?;
        let ends = [index(&lines, field(line, 0..3))?, index(&lines, field(line, 3..6))?];
        draft.add_bond(ends.map(|end| end as u32), lines.order(field(line, 6..9))?)?;
    }
    let mut superseded = false;
    loop {
        let line = lines.next()?;
        match field(line, 0..6) {
            "M  END" => return Ok(draft),
            kind @ ("M  CHG" | "M  RAD") => {
                if !std::mem::replace(&mut superseded, true) {
                    forget_charge_codes(&mut draft);
                }
                let fields: Vec<&str> = line.split_whitespace().skip(2).collect();
                let count: u8 = lines.number(fields.first().unwrap_or(&""), "a count")?;
                if fields.len() != 1 + 2 * usize::from(count) {
                    return Err(lines.error(format!("`{kind}` should list {count} atoms")));
                }
                for pair in fields[1..].chunks(2) {
                    let atom = index(&lines, pair[0])?;
                    match kind {
                        "M  CHG" => draft.atoms[atom].charge = lines.charge(pair[1])?,
                        _ => lines.set_radical(&mut draft.implied[atom], pair[1])?,
                    }
                }
            }
            // An alias or an abbreviation, whose text is on the next line.
            _ if line.starts_with("A  ") || line.starts_with("G  ") => drop(lines.next()?),
            text if text.starts_with(|first: char| first.is_ascii_digit()) => {
                return Err(lines.error("there are more bonds than the counts line says"));
            }
            _ => {}
        }
    }
}

/// The format says that any `M  CHG` or `M  RAD` line replaces all codes of the atom block.
fn forget_charge_codes(draft: &mut Draft) {
    draft.atoms.iter_mut().for_each(|atom| atom.charge = 0);
    for implied in
        draft.implied.iter_mut().filter(|implied| matches!(implied, Implied::Usual { .. }))
    {
        *implied = Implied::USUAL;
    }
}

/// The trimmed text in some columns of a line, which may end early.
fn field(line: &str, columns: Range<usize>) -> &str {
    line.get(columns.start..columns.end.min(line.len())).unwrap_or_default().trim()
}
