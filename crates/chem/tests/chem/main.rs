//! The normal form, through the two parsers.

mod chemistry;
mod hostile;
mod molfiles;
mod spellings;

use glassgraph_chem::{Atom, Bond, Molecule};

fn read(smiles: &str) -> Molecule {
    Molecule::from_smiles(smiles).unwrap_or_else(|error| panic!("{smiles}: {error}"))
}

/// A word about each atom.
fn atoms<T: ToString>(molecule: &Molecule, word: impl Fn(&Atom) -> T) -> String {
    molecule.atoms.iter().map(|atom| word(atom).to_string()).collect::<Vec<_>>().join(" ")
}

/// Everything about a molecule, with its atoms named by `name` of their written positions.
fn named(molecule: &Molecule, name: impl Fn(u32) -> u32) -> Vec<String> {
    let atoms: Vec<Atom> =
        molecule.atoms.iter().map(|atom| Atom { position: name(atom.position), ..*atom }).collect();
    let bonds = molecule.bonds.iter().map(|bond| {
        let mut ends = bond.ends.map(|end| atoms[end as usize].position);
        ends.sort_unstable();
        format!("{:?}", Bond { ends, ..*bond })
    });
    let mut all: Vec<String> = atoms.iter().map(|atom| format!("{atom:?}")).chain(bonds).collect();
    all.sort();
    all
}

/// Each bond with its two atoms, whatever their order.
fn unnamed(molecule: &Molecule) -> Vec<String> {
    let atom = |atom: &Atom| format!("{:?}", Atom { position: 0, ..*atom });
    let bonds = molecule.bonds.iter().map(|bond| {
        let mut ends = bond.ends.map(|end| atom(&molecule.atoms[end as usize]));
        ends.sort();
        format!("{ends:?} {:?}", Bond { ends: [0, 0], ..*bond })
    });
    let mut all: Vec<String> = molecule.atoms.iter().map(atom).chain(bonds).collect();
    all.sort();
    all
}
