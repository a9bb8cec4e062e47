use std::fmt;

use crate::{Element, Error, molfile, smiles};

/// A structure in normal form. All fragments of a salt are in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Molecule {
    /// The atoms in written order, less the hydrogens that were folded into them. Never empty.
    pub atoms: Vec<Atom>,
    /// The bonds in written order, but that those which close the rings of a SMILES string come last.
    pub bonds: Vec<Bond>,
}

impl Molecule {
    /// Reads a SMILES string. Space around it and a CXSMILES suffix (` |…|`) are passed over.
    pub fn from_smiles(text: &str) -> Result<Self, Error> {
        smiles::parse(text)?.normalise()
    }

    /// Reads a V2000 or V3000 molfile, or a record of an SDF file, up to its `M  END`.
    pub fn from_molfile(text: &str) -> Result<Self, Error> {
        molfile::parse(text)?.normalise()
    }
}

/// An atom with its hydrogens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atom {
    /// Its place among the written atoms, from 0. Folded hydrogens leave gaps.
    pub position: u32,
    /// Its element, whatever the isotope.
    pub element: Element,
    /// Its formal charge.
    pub charge: i8,
    /// Its hydrogens, written or implied.
    pub hydrogens: u8,
    /// Its neighbours, hydrogens included.
    pub degree: u8,
    /// Its hybridisation.
    pub hybridisation: Hybridisation,
    /// Whether it has an aromatic bond.
    pub aromatic: bool,
    /// Whether it has a ring bond.
    pub in_ring: bool,
}

/// A bond between two of [`Molecule::atoms`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bond {
    /// Indices into [`Molecule::atoms`]. A dative bond's donor is first.
    pub ends: [u32; 2],
    /// Its order.
    pub order: BondOrder,
    /// Whether it is part of a conjugated system.
    pub conjugated: bool,
    /// Whether it lies on a cycle that has no dative bond.
    pub in_ring: bool,
}

/// A bond's order. It prints as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BondOrder {
    /// Single in every Kekulé form.
    Single,
    /// Double in every Kekulé form.
    Double,
    /// Triple.
    Triple,
    /// Quadruple.
    Quadruple,
    /// Aromatic by RDKit's model.
    Aromatic,
    /// Single in one Kekulé form and double in another, yet not aromatic: cyclooctatetraene's.
    Alternating,
    /// Made of a lone pair of its first atom.
    Dative,
}

/// An atom's hybridisation, from its neighbours and lone pairs. It prints in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hybridisation {
    /// At most one orbital, as in Na⁺.
    S,
    /// Two orbitals.
    Sp,
    /// Three orbitals, or four of which a lone pair is conjugated.
    Sp2,
    /// Four orbitals.
    Sp3,
    /// Five orbitals.
    Sp3d,
    /// Six orbitals.
    Sp3d2,
    /// Anything else, and the wildcard.
    Other,
}

impl fmt::Display for BondOrder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Hybridisation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}
