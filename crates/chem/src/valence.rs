//! Implied hydrogens, charge-separated forms and valence errors.

use crate::error::{Error, Result};
use crate::graph::{Graph, Link};
use crate::{Atom, BondOrder, Element};

/// Which hydrogens an atom has beyond those that are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Implied {
    /// None: a bracket atom.
    Nothing,
    /// Enough to reach its next usual valence, with this many electrons left unpaired.
    Usual { radicals: u8 },
    /// Enough to reach this valence.
    UpTo(u8),
}

impl Implied {
    pub(crate) const USUAL: Self = Self::Usual { radicals: 0 };

    /// How many more bonds or hydrogens an atom of this `valence` has room for.
    pub(crate) fn room(self, atom: &Atom, valence: i32) -> i32 {
        match self {
            Self::Nothing => spare(atom, valence).unwrap_or(0),
            Self::Usual { radicals } => spare(atom, valence + i32::from(radicals)).unwrap_or(0),
            Self::UpTo(total) => (i32::from(total) - valence).max(0),
        }
    }

    fn hydrogens(self, atom: &Atom, valence: i32) -> u8 {
        if self == Self::Nothing { 0 } else { self.room(atom, valence) as u8 }
    }
}

/// An atom's electrons, which are the same in every Kekulé form.
#[derive(Clone, Copy)]
pub(crate) struct Electrons {
    /// Bond orders and hydrogens.
    pub(crate) valence: i32,
    /// Unpaired electrons.
    pub(crate) radicals: i32,
    /// Neighbours and hydrogens, less the metals to which it donates a lone pair.
    pub(crate) sigma: i32,
    /// What it could give to a π system; `None` if it cannot be part of one.
    pub(crate) pi: Option<i32>,
}

/// The distance to the atom's next usual valence; `None` if it is past what is possible.
fn spare(atom: &Atom, valence: i32) -> Option<i32> {
    let (element, like) = (atom.element, atom.element.isoelectronic(atom.charge));
    if element.valences().is_empty() {
        return Some(0);
    }
    // These anions stay hypervalent, though the halogens that they resemble are not.
    let (like, valence) = match (element, like.number()) {
        (Element::P | Element::S, 17..) | (Element::AS | Element::SE, 35..) => {
            (element, valence - i32::from(atom.charge))
        }
        _ => (like, valence),
    };
    let bridging_hydride = (element, atom.charge) == (Element::H, -1) && valence <= 2;
    let unbounded = element.takes_any_valence() || like.takes_any_valence() || bridging_hydride;
    let next = like.valences().iter().find(|&&usual| usual >= valence);
    next.map(|usual| usual - valence).or(unbounded.then_some(0))
}

/// Makes a ligand's single bonds to metals dative if it has no valence left for them.
///
/// A ligand that bridges metals donates to all of them, since choosing one would depend on order.
pub(crate) fn find_dative_bonds(graph: &mut Graph, implied: &mut [Implied]) {
    if !graph.atoms.iter().any(|atom| atom.element.is_metal()) {
        return;
    }
    for index in graph.atom_indices() {
        let atom = *graph.atom(index);
        let to_metal = |link: &Link| graph.atom(link.atom).element.is_metal();
        let singles: Vec<Link> =
            graph.links_of(index, BondOrder::Single).filter(to_metal).collect();
        let cannot_donate =
            atom.element.is_metal() || matches!(atom.element.number(), 0..=2 | 9 | 10);
        if singles.is_empty() || cannot_donate {
            continue;
        }
        let (valence, like) = (graph.valence(index), atom.element.isoelectronic(atom.charge));
        // An aromatic atom with four neighbours is one of a ring that is bound face-on.
        let face_on = atom.aromatic && graph.links(index).len() + usize::from(atom.hydrogens) == 4;
        let overfull = !like.takes_any_valence()
            && like
                .valences()
                .last()
                .is_some_and(|&most| most > 0 && valence + i32::from(face_on) > most);
        let donates = |link: Link| to_metal(&link) && graph.share(index, link.bond) == 0;
        if overfull || graph.links_of(index, BondOrder::Dative).any(donates) {
            let implied = std::mem::replace(&mut implied[index as usize], Implied::Nothing);
            if !overfull && !atom.aromatic {
                graph.atoms[index as usize].hydrogens += implied.hydrogens(&atom, valence);
            }
            for link in singles {
                let bond = &mut graph.bonds[link.bond as usize];
                (bond.order, bond.ends) = (BondOrder::Dative, [index, link.atom]);
            }
        }
    }
}

/// Completes the atoms of a Kekulé form: hydrogens, charges and degree.
pub(crate) fn settle(graph: &mut Graph, implied: &[Implied]) -> Result<Vec<Electrons>> {
    for (index, implied) in graph.atom_indices().zip(implied) {
        let (valence, links) = (graph.valence(index), graph.links(index).len());
        let atom = &mut graph.atoms[index as usize];
        let hydrogens = implied.hydrogens(atom, valence);
        atom.hydrogens += hydrogens;
        atom.degree = links as u8 + atom.hydrogens;
        if atom.charge == 0 {
            separate_charges(graph, index, valence + i32::from(hydrogens));
        }
    }
    let mut all = Vec::with_capacity(graph.atoms.len());
    for index in graph.atom_indices() {
        all.push(electrons(graph, index)?);
    }
    Ok(all)
}

/// Rewrites nitro groups, N-oxides, azides, P-oxides with a P=C or P=N bond, and halogen oxyacids.
fn separate_charges(graph: &mut Graph, index: u32, valence: i32) {
    use BondOrder::{Double, Single, Triple};
    let element_at = |graph: &Graph, link: Link| graph.atom(link.atom).element;
    let shift = |graph: &mut Graph, element: Element, from: BondOrder, to: BondOrder| {
        let found = graph.links_of(index, from).find(|link| {
            let end = graph.atom(link.atom);
            (end.element, end.charge, graph.links(link.atom).len()) == (element, 0, 1)
        });
        let Some(link) = found else { return false };
        graph.bonds[link.bond as usize].order = to;
        graph.atoms[link.atom as usize].charge = -1;
        graph.atoms[index as usize].charge += 1;
        true
    };
    match (graph.atom(index).element, valence) {
        (Element::N, 5) => {
            let _ = shift(graph, Element::O, Double, Single)
                || shift(graph, Element::N, Triple, Double);
        }
        (Element::P, 5) if graph.links(index).len() == 3 => {
            let ylidic = graph.links_of(index, Double).any(|link| {
                matches!(element_at(graph, link), Element::C | Element::N)
                    && graph.links(link.atom).len() >= 2
            });
            if ylidic {
                shift(graph, Element::O, Double, Single);
            }
        }
        (Element::CL | Element::BR | Element::I, 3 | 5 | 7)
            if graph.links(index).iter().all(|&link| element_at(graph, link) == Element::O) =>
        {
            while shift(graph, Element::O, Double, Single) {}
        }
        _ => {}
    }
}

fn electrons(graph: &Graph, index: u32) -> Result<Electrons> {
    let (atom, valence) = (graph.atom(index), graph.valence(index));
    let &Atom { element, charge, position, .. } = atom;
    if spare(atom, valence).is_none() {
        return Err(Error::Valence { atom: position, element, charge, valence });
    }
    let donated = graph.links(index).iter().filter(|link| graph.share(index, link.bond) == 0);
    let sigma = i32::from(atom.degree) - donated.count() as i32;
    let radicals = radicals(atom, valence);
    let usual = element.valences().first().filter(|&&usual| usual > 1 && sigma <= 3);
    let pi = usual.map(|usual| {
        let lone = (element.outer_electrons() - usual - i32::from(charge)).max(0);
        let available = usual - sigma + lone - radicals;
        // Of a triple bond, or of two double bonds, only one is in the plane of a π system.
        if valence - sigma > 1 { available.min(1) } else { available }
    });
    Ok(Electrons { valence, radicals, sigma, pi: pi.filter(|&pi| pi >= 0) })
}

/// Unpaired electrons follow from the valence, so they do not depend on how they were written.
fn radicals(atom: &Atom, valence: i32) -> i32 {
    let (element, charge) = (atom.element, i32::from(atom.charge));
    let own = element.outer_electrons() - charge;
    if element.valences().is_empty() {
        return if atom.degree == atom.hydrogens { own.max(0) % 2 } else { 0 };
    }
    let shell = if element.number() <= 2 { 2 } else { 8 };
    let mut missing = shell - own - valence;
    if missing < 0 {
        let mut gaps = element.valences().iter().map(|usual| usual + charge - valence);
        missing = gaps.find(|&gap| gap >= 0 && element.valences().len() > 1).unwrap_or(0);
    }
    if own >= valence { missing.min(own - valence) } else { missing }
}
