//! A structure as it was written, and the steps from there to the normal form.

use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::limits::{Budget, MAX_ATOMS, MAX_DEGREE};
use crate::valence::Implied;
use crate::{Atom, Bond, BondOrder, Element, Hybridisation, Molecule};
use crate::{aromaticity, conjugation, kekule, valence};

/// What a parser fills in. Here `aromatic` and [`BondOrder::Aromatic`] only record the spelling.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) atoms: Vec<Atom>,
    /// Which further hydrogens each atom gets.
    pub(crate) implied: Vec<Implied>,
    bonds: Vec<Bond>,
}

impl Draft {
    /// Room for a molecule of about `atoms`.
    pub(crate) fn with_capacity(atoms: usize) -> Self {
        let room = atoms.min(MAX_ATOMS);
        Self {
            atoms: Vec::with_capacity(room),
            implied: Vec::with_capacity(room),
            bonds: Vec::with_capacity(room),
        }
    }

    pub(crate) fn add_atom(&mut self, element: Element, implied: Implied) -> Result<&mut Atom> {
        if self.atoms.len() == MAX_ATOMS {
            return Err(Error::TooManyAtoms);
        }
        self.implied.push(implied);
        Ok(self.atoms.push_mut(Atom {
            position: self.atoms.len() as u32,
            element,
            charge: 0,
            hydrogens: 0,
            degree: 0,
            hybridisation: Hybridisation::Other,
            aromatic: false,
            in_ring: false,
        }))
    }

    /// Bonds two atoms that have been added.
    pub(crate) fn add_bond(&mut self, ends: [u32; 2], order: BondOrder) -> Result<()> {
        if ends[0] == ends[1] {
            return Err(Error::SelfBond { atom: ends[0] });
        }
        for end in ends {
            let atom = &mut self.atoms[end as usize];
            if atom.degree + atom.hydrogens >= MAX_DEGREE {
                return Err(Error::TooManyNeighbours { atom: end });
            }
            atom.degree += 1;
            atom.aromatic |= order == BondOrder::Aromatic;
        }
        self.bonds.push(Bond { ends, order, conjugated: false, in_ring: false });
        Ok(())
    }

    pub(crate) fn normalise(mut self) -> Result<Molecule> {
        if self.atoms.is_empty() {
            return Err(Error::Empty);
        }
        self.fold_hydrogens();
        let mut budget = Budget::for_atoms(self.atoms.len());
        let mut graph = Graph::new(self.atoms, self.bonds)?;
        valence::find_dative_bonds(&mut graph, &mut self.implied);
        graph.mark_rings();
        kekule::assign_double_bonds(&mut graph, &self.implied, &mut budget)?;
        let electrons = valence::settle(&mut graph, &self.implied)?;
        // The last three steps see a Kekulé form, and give the same answer for each.
        let aromatic = aromaticity::aromatic_bonds(&graph, &electrons, &mut budget)?;
        kekule::delocalise(&mut graph, &aromatic, &mut budget)?;
        conjugation::mark(&mut graph, &electrons);
        Ok(Molecule { atoms: graph.atoms, bonds: graph.bonds })
    }

    /// Turns each neutral hydrogen with one single bond into a count on its neighbour.
    fn fold_hydrogens(&mut self) {
        const FOLDED: u32 = u32::MAX;
        let folds = |atom: &Atom| {
            atom.element == Element::H && (atom.degree, atom.hydrogens, atom.charge) == (1, 0, 0)
        };
        if !self.atoms.iter().any(folds) {
            return;
        }
        let mut index = vec![0; self.atoms.len()];
        self.bonds.retain(|bond| {
            let [a, b] = bond.ends.map(|end| end as usize);
            let (host, hydrogen) = if folds(&self.atoms[b]) { (a, b) } else { (b, a) };
            let folded = bond.order == BondOrder::Single && folds(&self.atoms[hydrogen]);
            if folded {
                index[hydrogen] = FOLDED;
                self.atoms[host].hydrogens += 1;
            }
            !folded
        });
        let mut kept = 0;
        for (old, new) in index.iter_mut().enumerate().filter(|(_, new)| **new != FOLDED) {
            *new = kept as u32;
            (self.atoms[kept], self.implied[kept]) = (self.atoms[old], self.implied[old]);
            kept += 1;
        }
        self.atoms.truncate(kept);
        self.implied.truncate(kept);
        self.bonds.iter_mut().for_each(|bond| bond.ends = bond.ends.map(|end| index[end as usize]));
    }
}
