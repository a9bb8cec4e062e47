//! Conjugated bonds and hybridisation, by RDKit's rules.

use crate::graph::Graph;
use crate::valence::Electrons;
use crate::{Atom, BondOrder, Element, Hybridisation};

/// Sets `conjugated` on bonds, then `hybridisation` on atoms.
pub(crate) fn mark(graph: &mut Graph, electrons: &[Electrons]) {
    let able: Vec<bool> =
        graph.atoms.iter().zip(electrons).map(|(atom, &own)| can_conjugate(atom, own)).collect();
    for index in graph.atom_indices().filter(|&atom| able[atom as usize]) {
        let links = graph.links(index).len();
        for multiple in 0..links {
            let first = graph.links(index)[multiple];
            if matches!(graph.bond(first.bond).order, BondOrder::Single | BondOrder::Dative)
                || !able[first.atom as usize]
            {
                continue;
            }
            for other in (0..links).filter(|&other| other != multiple) {
                let second = graph.links(index)[other];
                if able[second.atom as usize] {
                    graph.bonds[first.bond as usize].conjugated = true;
                    graph.bonds[second.bond as usize].conjugated = true;
                }
            }
        }
    }
    for (index, &own) in graph.atom_indices().zip(electrons) {
        let conjugated = graph.links(index).iter().any(|link| graph.bond(link.bond).conjugated);
        graph.atoms[index as usize].hybridisation =
            hybridisation(graph.atom(index), own, conjugated);
    }
}

fn can_conjugate(atom: &Atom, electrons: Electrons) -> bool {
    let element = atom.element;
    let hypervalent = atom.charge == 0
        && element.valences().first().is_some_and(|&usual| electrons.valence > usual);
    // The lone pairs of heavy atoms such as P and S overlap too little, except at a chain's end.
    let overlaps = match element.outer_electrons() {
        _ if element.number() <= 10 => true,
        5 => false,
        6 => atom.degree < 2,
        _ => true,
    };
    atom.degree <= 3 && !hypervalent && overlaps && electrons.pi > Some(0)
}

fn hybridisation(atom: &Atom, electrons: Electrons, conjugated: bool) -> Hybridisation {
    let Electrons { valence, radicals, sigma, .. } = electrons;
    let own = atom.element.outer_electrons() - i32::from(atom.charge);
    let orbitals = match atom.element {
        Element::WILDCARD => return Hybridisation::Other,
        Element::H => sigma,
        element if element.number() >= 89 => atom.degree.into(),
        _ if own + valence < 8 => sigma + (own - valence - radicals) / 2 + radicals,
        _ => sigma + (own - valence) / 2,
    };
    match orbitals {
        0 | 1 => Hybridisation::S,
        2 => Hybridisation::Sp,
        3 => Hybridisation::Sp2,
        4 if conjugated && atom.degree <= 3 => Hybridisation::Sp2,
        4 => Hybridisation::Sp3,
        5 => Hybridisation::Sp3d,
        6 => Hybridisation::Sp3d2,
        _ => Hybridisation::Other,
    }
}
