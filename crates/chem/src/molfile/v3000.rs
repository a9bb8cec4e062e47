//! The version with free fields and keywords.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Lines;
use crate::draft::Draft;
use crate::error::Result;
use crate::valence::Implied;

enum Block {
    Atoms,
    Bonds,
    Other,
}

pub(super) fn parse(mut lines: Lines) -> Result<Draft> {
    let (mut draft, mut block) = (Draft::default(), Block::Other);
    let mut indices = HashMap::new();
    let (mut declared, mut bonds) = (None, 0);
    loop {
        let line = logical_line(&mut lines)?;
        match (&block, &line.split_whitespace().collect::<Vec<_>>()[..]) {
            (_, ["END", "CTAB"]) if declared == Some([draft.atoms.len(), bonds]) => {
                return Ok(draft);
            }
            (_, ["END", "CTAB"]) => {
                return Err(lines.error("the atoms and bonds are not as many as COUNTS says"));
            }
            (_, ["BEGIN", "ATOM"]) => block = Block::Atoms,
            (_, ["BEGIN", "BOND"]) => block = Block::Bonds,
            (_, ["END", ..]) => block = Block::Other,
            (Block::Other, ["COUNTS", atoms, bonds, ..]) => {
                declared = Some([
                    lines.number(atoms, "a count of atoms")?,
                    lines.number(bonds, "a count of bonds")?,
                ]);
            }
            (Block::Other, _) => {}
            (Block::Atoms, [number, symbol, _x, _y, _z, keywords @ ..]) => {
                let value = |key: &str| {
                    keywords.iter().find_map(|word| word.strip_prefix(key)).unwrap_or("0")
                };
                let mut implied: Implied = lines.valence(value("VAL="), -1)?;
                lines.set_radical(&mut implied, value("RAD="))?;
                let atom = draft.add_atom(lines.element(symbol.trim_matches('"'))?, implied)?;
                atom.charge = lines.charge(value("CHG="))?;
                let number: u32 = lines.number(number, "an atom number")?;
                if indices.insert(number, atom.position).is_some() {
                    return Err(lines.error(format!("there are two atoms {number}")));
                }
            }
            (Block::Bonds, [_number, order, from, to, ..]) => {
                let index = |field: &str| {
                    let index = indices.get(&lines.number(field, "an atom number")?);
                    index.copied().ok_or_else(|| lines.error(format!("there is no atom {field}")))
                };
                draft.add_bond([index(from)?, index(to)?], lines.order(order)?)?;
                bonds += 1;
            }
            _ => return Err(lines.error("an atom or a bond lacks fields")),
        }
    }
}

/// The next line without its prefix, joined with those that a final `-` continues it on.
fn logical_line<'a>(lines: &mut Lines<'a>) -> Result<Cow<'a, str>> {
    let mut joined = Cow::Borrowed("");
    loop {
        let text = lines.next()?.trim_end().strip_prefix("M  V30 ");
        let text = text.ok_or_else(|| lines.error("a line before `END CTAB` lacks `M  V30`"))?;
        let continued = text.strip_suffix('-');
        joined += continued.unwrap_or(text);
        if continued.is_none() {
            return Ok(joined);
        }
    }
}
