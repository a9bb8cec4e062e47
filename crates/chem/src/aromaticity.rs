//! RDKit's model: Hückel's 4n + 2 rule on each ring, and on the rim of each set of fused rings.

use crate::Element;
use crate::cycles::{Ring, relevant_rings};
use crate::error::Result;
use crate::graph::Graph;
use crate::limits::Budget;
use crate::valence::Electrons;

/// Larger rings count only on their own.
const MAX_FUSED_RING_SIZE: usize = 24;
/// The most rings in one fused set.
const MAX_FUSED_RINGS: usize = 6;
/// In a system of more rings than this, only pairs are tried.
const LARGE_SYSTEM: usize = 300;
/// An ether or thioether that is in no smaller ring than this gives no lone pair.
const MACROCYCLE: usize = 9;

/// Whether each bond of a Kekulé form is aromatic.
pub(crate) fn aromatic_bonds(
    graph: &Graph,
    electrons: &[Electrons],
    budget: &mut Budget,
) -> Result<Vec<bool>> {
    let gifts: Vec<Option<u32>> =
        graph.atom_indices().zip(electrons).map(|(atom, &own)| gift(graph, atom, own)).collect();
    let eligible: Vec<bool> = gifts.iter().map(Option::is_some).collect();
    let mut rings = relevant_rings(graph, &eligible, budget)?;
    drop_macrocyclic_ethers(graph, &mut rings);
    let mut set = RingSet {
        graph,
        gifts: &gifts,
        rings: &rings,
        members: Vec::new(),
        atom_uses: vec![0; graph.atoms.len()],
        bond_uses: vec![0; graph.bonds.len()],
        electrons: 0,
        aromatic: vec![false; graph.bonds.len()],
    };
    for ring in 0..rings.len() {
        set.push(ring);
        set.pop();
    }
    let unsettled =
        |set: &RingSet, ring: usize| rings[ring].iter().any(|&bond| !set.aromatic[bond as usize]);
    if rings.len() > 1 && (0..rings.len()).any(|ring| unsettled(&set, ring)) {
        let neighbours = fused_neighbours(graph, &rings, budget)?;
        for system in systems(&neighbours) {
            if system.iter().any(|&ring| unsettled(&set, ring)) {
                let most = if system.len() > LARGE_SYSTEM { 2 } else { MAX_FUSED_RINGS };
                for first in system {
                    set.try_fused(first, Vec::new(), most, &neighbours, budget)?;
                }
            }
        }
    }
    Ok(set.aromatic)
}

/// The electrons that an atom gives to a ring; `None` if no ring with it is aromatic.
fn gift(graph: &Graph, index: u32, electrons: Electrons) -> Option<u32> {
    let atom = graph.atom(index);
    let (element, pi) = (atom.element, electrons.pi.filter(|_| atom.in_ring)?);
    let mut multiples = graph.links(index).iter().filter(|link| graph.share(index, link.bond) > 1);
    let multiple = multiples.next();
    let usual = *element.isoelectronic(atom.charge).valences().first()?;
    if (element.number() > 18 && !matches!(element, Element::SE | Element::TE))
        || electrons.valence > usual
        || (electrons.radicals > 0 && (element, atom.charge) != (Element::C, 0))
        || multiples.next().is_some()
    {
        return None;
    }
    let outside = multiple.filter(|link| !graph.bond(link.bond).in_ring);
    let withdrawn = outside
        .is_some_and(|link| graph.atom(link.atom).element.is_more_electronegative_than(element));
    match (pi, multiple) {
        (0, Some(_)) => Some(u32::from(outside.is_none())),
        (0, None) => None,
        (1, Some(_)) => Some(u32::from(!withdrawn)),
        // The empty orbital of tropylium.
        (1, None) => (atom.charge == 1).then_some(0),
        _ => Some(2 - (pi as u32 - u32::from(withdrawn)) % 2),
    }
}

fn drop_macrocyclic_ethers(graph: &Graph, rings: &mut Vec<Ring>) {
    if rings.iter().all(|ring| ring.len() < MACROCYCLE) {
        return;
    }
    let is_ether = |atom: &crate::Atom| {
        matches!(atom.element, Element::O | Element::S) && (atom.charge, atom.degree) == (0, 2)
    };
    let mut barred: Vec<bool> = graph.atoms.iter().map(is_ether).collect();
    for &bond in rings.iter().filter(|ring| ring.len() < MACROCYCLE).flatten() {
        graph.bond(bond).ends.iter().for_each(|&end| barred[end as usize] = false);
    }
    rings.retain(|ring| {
        !ring.iter().flat_map(|&bond| graph.bond(bond).ends).any(|end| barred[end as usize])
    });
}

/// For each ring, the rings that share exactly one bond with it.
fn fused_neighbours(graph: &Graph, rings: &[Ring], budget: &mut Budget) -> Result<Vec<Vec<usize>>> {
    let small = || rings.iter().enumerate().filter(|(_, ring)| ring.len() <= MAX_FUSED_RING_SIZE);
    let mut rings_at = vec![Vec::new(); graph.bonds.len()];
    for (index, ring) in small() {
        ring.iter().for_each(|&bond| rings_at[bond as usize].push(index));
    }
    let mut neighbours = vec![Vec::new(); rings.len()];
    for (index, ring) in small() {
        let mut sharing: Vec<usize> =
            ring.iter().flat_map(|&bond| &rings_at[bond as usize]).copied().collect();
        budget.spend(4 * sharing.len())?;
        sharing.sort_unstable();
        neighbours[index] =
            sharing.chunk_by(usize::eq).filter(|run| run.len() == 1).map(|run| run[0]).collect();
    }
    Ok(neighbours)
}

/// The connected components of the rings.
fn systems(neighbours: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut seen = vec![false; neighbours.len()];
    let system_of = |first: usize| {
        let (mut system, mut stack) = (Vec::new(), vec![first]);
        while let Some(ring) = stack.pop() {
            if !std::mem::replace(&mut seen[ring], true) {
                system.push(ring);
                stack.extend(&neighbours[ring]);
            }
        }
        system
    };
    (0..neighbours.len()).map(system_of).filter(|system| system.len() > 1).collect()
}

/// A changing set of rings, which marks its rim whenever that obeys Hückel's rule.
struct RingSet<'a> {
    graph: &'a Graph,
    gifts: &'a [Option<u32>],
    rings: &'a [Ring],
    members: Vec<usize>,
    /// Twice the number of members that each atom is in: once for each of its two bonds.
    atom_uses: Vec<u8>,
    bond_uses: Vec<u8>,
    /// What the atoms give, less those that are buried in three or more members.
    electrons: u32,
    aromatic: Vec<bool>,
}

impl RingSet<'_> {
    /// Adds `ring`, and then each connected extension by rings after the first member, once.
    fn try_fused(
        &mut self,
        ring: usize,
        mut frontier: Vec<usize>,
        most: usize,
        neighbours: &[Vec<usize>],
        budget: &mut Budget,
    ) -> Result<()> {
        budget.spend(2 * self.rings[ring].len())?;
        self.push(ring);
        if self.members.len() < most {
            let (first, earlier) = (self.members[0], &self.members[..self.members.len() - 1]);
            let offered = |next: &usize| {
                earlier.iter().any(|&member| neighbours[member].binary_search(next).is_ok())
            };
            frontier
                .extend(neighbours[ring].iter().filter(|&&next| next > first && !offered(&next)));
            budget.spend(neighbours[ring].len() * self.members.len())?;
            while let Some(next) = frontier.pop() {
                let rest =
                    if self.members.len() + 1 < most { frontier.clone() } else { Vec::new() };
                self.try_fused(next, rest, most, neighbours, budget)?;
            }
        }
        self.pop();
        Ok(())
    }

    fn push(&mut self, ring: usize) {
        self.members.push(ring);
        self.count(ring, 1);
        if self.electrons % 4 == 2 {
            for &bond in self.members.iter().flat_map(|&member| &self.rings[member]) {
                self.aromatic[bond as usize] |= self.bond_uses[bond as usize] == 1;
            }
        }
    }

    fn pop(&mut self) {
        if let Some(ring) = self.members.pop() {
            self.count(ring, -1);
        }
    }

    fn count(&mut self, ring: usize, change: i8) {
        for &bond in &self.rings[ring] {
            let uses = &mut self.bond_uses[bond as usize];
            *uses = uses.wrapping_add_signed(change);
            for atom in self.graph.bond(bond).ends.map(|end| end as usize) {
                let gift = self.gifts[atom].unwrap_or(0);
                let given = |uses: u8| if (1..=4).contains(&uses) { gift } else { 0 };
                let before = self.atom_uses[atom];
                self.atom_uses[atom] = before.wrapping_add_signed(change);
                self.electrons = self.electrons + given(self.atom_uses[atom]) - given(before);
            }
        }
    }
}
