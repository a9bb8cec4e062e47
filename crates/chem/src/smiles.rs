//! The SMILES grammar, with RDKit's dative arrows and long ring numbers. It never recurses.

use std::collections::BTreeMap;

use crate::draft::Draft;
use crate::error::{Error, Result};
use crate::limits::MAX_DEGREE;
use crate::valence::Implied;
use crate::{BondOrder, Element};

/// What stands between two atoms.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// Nothing, or only a direction: aromatic between aromatic atoms, and otherwise single.
    Plain,
    Order(BondOrder),
    /// `<-`
    Accepts,
}

impl Joint {
    /// The same joint, seen from its other atom.
    fn reversed(self) -> Self {
        match self {
            Self::Accepts => Self::Order(BondOrder::Dative),
            Self::Order(BondOrder::Dative) => Self::Accepts,
            other => other,
        }
    }
}

pub(crate) fn parse(text: &str) -> Result<Draft> {
    let text = text.trim();
    let suffixed = text.strip_suffix('|').and_then(|rest| rest.split_once('|'));
    let smiles =
        suffixed.map(|(smiles, _)| smiles).filter(|smiles| smiles.ends_with(char::is_whitespace));
    let text = smiles.map_or(text, str::trim_end);
    let mut parser = Parser {
        text,
        at: 0,
        draft: Draft::with_capacity(text.len()),
        open_rings: BTreeMap::new(),
        closed_rings: Vec::new(),
    };
    if !text.is_empty() {
        parser.chains()?;
    }
    // Last and by their numbers, so that a bond has the index that RDKit gives it.
    let mut closures = std::mem::take(&mut parser.closed_rings);
    closures.sort_by_key(|&(number, ..)| number);
    closures.into_iter().try_for_each(|(_, from, to, joint)| parser.join(from, to, joint))?;
    Ok(parser.draft)
}

struct Parser<'a> {
    text: &'a str,
    /// The next byte. All before it are ASCII.
    at: usize,
    draft: Draft,
    /// By ring number: the atom, the joint written there, and the number's place in the text.
    open_rings: BTreeMap<u32, (u32, Joint, usize)>,
    /// The ring number, the two atoms and their joint.
    closed_rings: Vec<(u32, u32, u32, Joint)>,
}

impl Parser<'_> {
    fn chains(&mut self) -> Result<()> {
        let mut branches = Vec::new();
        let mut last = self.atom()?;
        while self.at < self.text.len() {
            if self.eat(b')') {
                let opened =
                    branches.pop().ok_or_else(|| error(self.at - 1, "`)` closes no branch"));
                (last, _) = opened?;
                continue;
            }
            let branch = self.eat(b'(');
            if branch {
                branches.push((last, self.at - 1));
            }
            if self.eat(b'.') {
                last = self.atom()?;
                continue;
            }
            let joint = self.joint();
            if !branch && matches!(self.peek(), b'0'..=b'9' | b'%') {
                self.ring_bond(last, joint)?;
            } else {
                let atom = self.atom()?;
                self.join(last, atom, joint)?;
                last = atom;
            }
        }
        if let Some(&(_, at)) = branches.last() {
            return Err(error(at, "a branch that is never closed opens"));
        }
        match self.open_rings.first_key_value() {
            Some((number, &(.., at))) => {
                Err(error(at, format!("ring {number}, which is never closed, opens")))
            }
            None => Ok(()),
        }
    }

    fn joint(&mut self) -> Joint {
        let (joint, length) = match self.rest() {
            [b'-', b'>', ..] => (Joint::Order(BondOrder::Dative), 2),
            [b'<', b'-', ..] => (Joint::Accepts, 2),
            [b'-', ..] => (Joint::Order(BondOrder::Single), 1),
            [b'=', ..] => (Joint::Order(BondOrder::Double), 1),
            [b'#', ..] => (Joint::Order(BondOrder::Triple), 1),
            [b'$', ..] => (Joint::Order(BondOrder::Quadruple), 1),
            [b':', ..] => (Joint::Order(BondOrder::Aromatic), 1),
            // A backslash is often doubled by a round trip through source code or JSON.
            [b'\\', b'\\', ..] => (Joint::Plain, 2),
            [b'/' | b'\\', ..] => (Joint::Plain, 1),
            _ => (Joint::Plain, 0),
        };
        self.at += length;
        joint
    }

    fn join(&mut self, from: u32, to: u32, joint: Joint) -> Result<()> {
        let aromatic = [from, to].iter().all(|&end| self.draft.atoms[end as usize].aromatic);
        match joint {
            Joint::Plain if aromatic => self.draft.add_bond([from, to], BondOrder::Aromatic),
            Joint::Plain => self.draft.add_bond([from, to], BondOrder::Single),
            Joint::Order(order) => self.draft.add_bond([from, to], order),
            Joint::Accepts => self.draft.add_bond([to, from], BondOrder::Dative),
        }
    }

    fn ring_bond(&mut self, atom: u32, joint: Joint) -> Result<()> {
        let start = self.at;
        let number = if !self.eat(b'%') {
            self.number(1)
        } else if self.eat(b'(') {
            self.number(5).filter(|_| self.eat(b')'))
        } else {
            self.number(2).filter(|_| self.at == start + 3)
        };
        let number = number.ok_or_else(|| self.unexpected())?;
        let Some((first, opening, _)) = self.open_rings.remove(&number) else {
            self.open_rings.insert(number, (atom, joint, start));
            return Ok(());
        };
        let joint = match (opening, joint.reversed()) {
            (Joint::Plain, joint) | (joint, Joint::Plain) => joint,
            (opening, closing) if opening == closing => opening,
            _ => {
                let problem = format!("ring {number} closes with another bond than it opened with");
                return Err(error(start, problem));
            }
        };
        self.closed_rings.push((number, first, atom, joint));
        Ok(())
    }

    /// Reads an atom and returns its index.
    fn atom(&mut self) -> Result<u32> {
        let index = self.draft.atoms.len() as u32;
        let (element, length) = match self.rest() {
            [b'[', ..] => return self.bracket_atom().map(|()| index),
            [b'C', b'l', ..] => (Element::CL, 2),
            [b'B', b'r', ..] => (Element::BR, 2),
            [b'C' | b'c', ..] => (Element::C, 1),
            [b'N' | b'n', ..] => (Element::N, 1),
            [b'O' | b'o', ..] => (Element::O, 1),
            [b'S' | b's', ..] => (Element::S, 1),
            [b'P' | b'p', ..] => (Element::P, 1),
            [b'B' | b'b', ..] => (Element::B, 1),
            [b'F', ..] => (Element::F, 1),
            [b'I', ..] => (Element::I, 1),
            [b'*', ..] => (Element::WILDCARD, 1),
            _ => return Err(self.unexpected()),
        };
        let aromatic = self.peek().is_ascii_lowercase();
        self.draft.add_atom(element, Implied::USUAL)?.aromatic = aromatic;
        self.at += length;
        Ok(index)
    }

    /// `[` isotope? symbol chirality? hydrogens? charge? map? `]`
    fn bracket_atom(&mut self) -> Result<()> {
        self.at += 1;
        self.number(3);
        let (start, aromatic) = (self.at, self.peek().is_ascii_lowercase());
        let symbol = match self.rest() {
            [first, b'a'..=b'z', ..] if first.is_ascii_alphabetic() => &self.text[start..start + 2],
            [b'A'..=b'Z' | b'a'..=b'z' | b'*', ..] => &self.text[start..=start],
            _ => return Err(self.unexpected()),
        };
        let known =
            !aromatic || ["b", "c", "n", "o", "p", "s", "si", "as", "se", "te"].contains(&symbol);
        let element = Element::from_symbol(symbol.as_bytes()).filter(|_| known);
        let element = element.ok_or_else(|| error(start, format!("unknown element `{symbol}`")))?;
        self.at += symbol.len();
        if self.eat(b'@') && !self.eat(b'@') {
            let classes: [&[u8]; 5] = [b"TH", b"AL", b"SP", b"TB", b"OH"];
            if classes.iter().any(|class| self.rest().starts_with(class)) {
                self.at += 2;
                self.number(2);
            }
        }
        let hydrogens = if self.eat(b'H') { self.number(2).unwrap_or(1) as u8 } else { 0 };
        let charge = self.charge();
        if self.eat(b':') {
            self.number(9).ok_or_else(|| self.unexpected())?;
        }
        if !self.eat(b']') {
            return Err(self.unexpected());
        }
        let atom = self.draft.add_atom(element, Implied::Nothing)?;
        (atom.aromatic, atom.hydrogens, atom.charge) = (aromatic, hydrogens, charge);
        if hydrogens > MAX_DEGREE {
            return Err(Error::TooManyNeighbours { atom: atom.position });
        }
        Ok(())
    }

    /// `+`, `+2` or `++`, and the same with `-`.
    fn charge(&mut self) -> i8 {
        let sign @ (b'+' | b'-') = self.peek() else { return 0 };
        let signs = self.rest().iter().take(15).take_while(|&&byte| byte == sign).count();
        self.at += signs;
        let size = if signs == 1 { self.number(2).unwrap_or(1) as i8 } else { signs as i8 };
        if sign == b'+' { size } else { -size }
    }

    /// A number of up to `digits` digits, if one is next.
    fn number(&mut self, digits: usize) -> Option<u32> {
        let (start, mut number) = (self.at, 0);
        while self.at < start + digits && self.peek().is_ascii_digit() {
            number = 10 * number + u32::from(self.peek() - b'0');
            self.at += 1;
        }
        (self.at > start).then_some(number)
    }

    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The next byte; 0 at the end.
    fn peek(&self) -> u8 {
        self.rest().first().copied().unwrap_or(0)
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    fn unexpected(&self) -> Error {
        match self.text[self.at..].chars().next() {
            None => error(self.at - 1, "it breaks off"),
            Some(' ') => error(self.at, "unexpected space"),
            Some(found) => error(self.at, format!("unexpected `{}`", found.escape_debug())),
        }
    }
}

fn error(at: usize, problem: impl Into<String>) -> Error {
    Error::Smiles { character: at + 1, problem: problem.into() }
}
