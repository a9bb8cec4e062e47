//! Random ring systems, in every Kekulé form and in random orders and formats.

use std::fmt::Write;

use fastrand::Rng;
use glassgraph_chem::{BondOrder, Error, Molecule};

use crate::named;

/// Symbols, and bonds with their orders; 4 is aromatic.
#[derive(Clone)]
struct Structure {
    atoms: Vec<&'static str>,
    bonds: Vec<([usize; 2], u8)>,
}

impl Structure {
    /// A cycle with chords. Each atom is flagged if it needs a double bond.
    fn random(rng: &mut Rng) -> (Self, Vec<bool>) {
        let count = rng.usize(3..=22);
        let mut bonds: Vec<_> = (0..count).map(|atom| ([atom, (atom + 1) % count], 4)).collect();
        let mut forks = vec![false; count];
        for _ in 0..rng.usize(..=count) {
            let from = rng.usize(..count - 2);
            let to = rng.usize(from + 2..count);
            if !forks[from] && !forks[to] && to - from < count - 1 {
                (forks[from], forks[to]) = (true, true);
                bonds.push(([from, to], 4));
            }
        }
        let kind = |&fork: &bool| match (rng.u8(..12), fork) {
            (0, true) => ("N", false),
            (0, false) => ("O", false),
            (1, false) => ("N", true),
            _ => ("C", true),
        };
        let (atoms, needs) = forks.iter().map(kind).unzip();
        (Self { atoms, bonds }, needs)
    }

    /// Every Kekulé form, by exhaustive search.
    fn kekule_forms(&self, needs: &[bool]) -> Vec<Self> {
        let Some(atom) = needs.iter().position(|&needs| needs) else {
            let mut form = self.clone();
            form.bonds.iter_mut().filter(|bond| bond.1 == 4).for_each(|bond| bond.1 = 1);
            return vec![form];
        };
        let mut forms = Vec::new();
        for (bond, &([a, b], _)) in self.bonds.iter().enumerate() {
            if (a == atom || b == atom) && needs[a] && needs[b] {
                let (mut next, mut needs) = (self.clone(), needs.to_vec());
                (next.bonds[bond].1, needs[a], needs[b]) = (2, false, false);
                forms.extend(next.kekule_forms(&needs));
            }
        }
        forms
    }

    /// Reads it in a random order and format, with some of its `hydrogens` written as atoms.
    /// Also returns the original number of each written atom.
    fn respell(&self, hydrogens: &[u8], rng: &mut Rng) -> (Result<Molecule, Error>, Vec<usize>) {
        let Self { mut atoms, mut bonds } = self.clone();
        for (host, _) in hydrogens.iter().enumerate().filter(|&(_, &count)| count > 0 && rng.bool())
        {
            bonds.push(([host, atoms.len()], 1));
            atoms.push("H");
        }
        let mut order: Vec<usize> = (0..atoms.len()).collect();
        rng.shuffle(&mut order);
        rng.shuffle(&mut bonds);
        let place = |atom| order.iter().position(|&other| other == atom).unwrap();
        let shuffled = Self {
            atoms: order.iter().map(|&atom| atoms[atom]).collect(),
            bonds: bonds.iter().map(|&(ends, order)| (ends.map(place), order)).collect(),
        };
        let molecule = match rng.u8(..3) {
            0 => Molecule::from_smiles(&shuffled.smiles()),
            1 => Molecule::from_molfile(&shuffled.v2000()),
            _ => Molecule::from_molfile(&shuffled.v3000()),
        };
        (molecule, order)
    }

    /// Every bond is a ring closure, which allows any atom order.
    fn smiles(&self) -> String {
        let mut atoms: Vec<String> =
            self.atoms.iter().map(|symbol| symbol.replace('H', "[H]")).collect();
        for (number, &(ends, order)) in self.bonds.iter().enumerate() {
            let symbol = ["", "-", "=", "#", ":"][usize::from(order)];
            ends.iter().for_each(|&end| write!(atoms[end], "{symbol}%({number})").unwrap());
        }
        atoms.join(".")
    }

    fn v2000(&self) -> String {
        let mut text = format!(
            "\n\n\n{:3}{:3}  0  0  0  0  0  0  0  0999 V2000\n",
            self.atoms.len(),
            self.bonds.len()
        );
        for symbol in &self.atoms {
            writeln!(text, "{0:10.4}{0:10.4}{0:10.4} {symbol:3} 0  0", 0.0).unwrap();
        }
        for ([a, b], order) in &self.bonds {
            writeln!(text, "{:3}{:3}{order:3}  0", a + 1, b + 1).unwrap();
        }
        text + "M  END\n"
    }

    fn v3000(&self) -> String {
        let atoms =
            self.atoms.iter().zip(1..).map(|(symbol, at)| format!("{at} {symbol} 0 0 0 0\n"));
        let bonds = self
            .bonds
            .iter()
            .zip(1..)
            .map(|(([a, b], order), at)| format!("{at} {order} {} {}\n", a + 1, b + 1));
        crate::molfiles::v3000(&atoms.collect::<String>(), &bonds.collect::<String>())
    }
}

#[test]
fn every_spelling_gives_the_same_atoms_and_bonds() {
    let mut rng = Rng::with_seed(1);
    let (mut impossible, mut aromatic, mut alternating) = (0, 0, 0);
    for _ in 0..1500 {
        let (structure, needs) = Structure::random(&mut rng);
        let (smiles, forms) = (structure.smiles(), structure.kekule_forms(&needs));
        if forms.is_empty() {
            let (molecule, _) = structure.respell(&[], &mut rng);
            assert!(matches!(molecule, Err(Error::NoKekuleForm { .. })), "{smiles}");
            impossible += 1;
            continue;
        }
        let first = crate::read(&smiles);
        let hydrogens: Vec<u8> = first.atoms.iter().map(|atom| atom.hydrogens).collect();
        for form in forms.iter().take(12).chain([&structure; 3]) {
            let (molecule, order) = form.respell(&hydrogens, &mut rng);
            let found =
                named(&molecule.expect(&smiles), |position| order[position as usize] as u32);
            assert_eq!(found, named(&first, |position| position), "{smiles}");
        }
        for (at, &([a, b], _)) in structure.bonds.iter().enumerate() {
            let joins = |ends: [u32; 2]| ends.contains(&(a as u32)) && ends.contains(&(b as u32));
            let order = first.bonds.iter().find(|bond| joins(bond.ends)).unwrap().order;
            let varies = forms.iter().any(|form| form.bonds[at].1 != forms[0].bonds[at].1);
            assert!(
                order == BondOrder::Aromatic || varies == (order == BondOrder::Alternating),
                "{smiles}"
            );
            aromatic += usize::from(order == BondOrder::Aromatic);
            alternating += usize::from(order == BondOrder::Alternating);
        }
    }
    assert!(
        impossible.min(aromatic).min(alternating) > 500,
        "{impossible} {aromatic} {alternating}"
    );
}
