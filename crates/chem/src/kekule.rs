//! From aromatic spelling to one Kekulé form, and from there to what all such forms share.

use crate::error::{Error, Result};
use crate::graph::{Graph, Link, NONE};
use crate::limits::Budget;
use crate::matching::Matching;
use crate::valence::Implied;
use crate::{Bond, BondOrder, Element};

/// Makes each bond that was written as aromatic single or double, and clears the atoms' marks.
pub(crate) fn assign_double_bonds(
    graph: &mut Graph,
    implied: &[Implied],
    budget: &mut Budget,
) -> Result<()> {
    if !graph.atoms.iter().any(|atom| atom.aromatic) {
        return Ok(());
    }
    if let Some(atom) = graph.atoms.iter().find(|atom| atom.aromatic && !atom.in_ring) {
        return Err(Error::AromaticChain { atom: atom.position });
    }
    let needs: Vec<bool> = graph
        .atom_indices()
        .zip(implied)
        .map(|(atom, &implied)| needs_double(graph, atom, implied))
        .collect();
    let usable = |link: Link| {
        let bond = graph.bond(link.bond);
        bond.order == BondOrder::Aromatic && bond.in_ring && needs[link.atom as usize]
    };
    let mut matching = Matching::new(graph.atoms.len());
    for atom in graph.atom_indices().filter(|&atom| needs[atom as usize]) {
        if matching.mate(atom) != NONE {
            continue;
        }
        let free = |link: &&Link| usable(**link) && matching.mate(link.atom) == NONE;
        if let Some(link) = graph.links(atom).iter().find(free) {
            matching.pair(atom, link.atom);
        } else {
            let end = matching.search(graph, atom, usable, budget)?;
            matching.augment(end.ok_or(Error::NoKekuleForm { atom: graph.atom(atom).position })?);
        }
    }
    for bond in graph.bonds.iter_mut().filter(|bond| bond.order == BondOrder::Aromatic) {
        let paired = matching.mate(bond.ends[0]) == bond.ends[1];
        bond.order = if paired { BondOrder::Double } else { BondOrder::Single };
    }
    graph.atoms.iter_mut().for_each(|atom| atom.aromatic = false);
    Ok(())
}

fn needs_double(graph: &Graph, index: u32, implied: Implied) -> bool {
    let atom = graph.atom(index);
    if !atom.aromatic {
        return false;
    }
    let (valence, has_double) =
        (graph.valence(index), graph.links_of(index, BondOrder::Double).next().is_some());
    match (atom.element, atom.charge, has_double) {
        (Element::C, _, true) => false,
        // An N-oxide written `O=n`, whose charges are separated later.
        (Element::N, 0, true) => valence == 4,
        _ => implied.room(atom, valence) > 0,
    }
}

/// Marks the `aromatic` bonds and their atoms, and other bonds that differ between Kekulé forms.
pub(crate) fn delocalise(graph: &mut Graph, aromatic: &[bool], budget: &mut Budget) -> Result<()> {
    let only_ring_double = |atom: u32| {
        let mut doubles =
            graph.ring_links(atom).filter(|link| graph.bond(link.bond).order == BondOrder::Double);
        doubles.next().filter(|_| doubles.next().is_none())
    };
    let mut matching = Matching::new(graph.atoms.len());
    for &Bond { ends, order, in_ring, .. } in &graph.bonds {
        if in_ring
            && order == BondOrder::Double
            && ends.iter().all(|&end| only_ring_double(end).is_some())
        {
            matching.pair(ends[0], ends[1]);
        }
    }
    let paired: Vec<bool> = matching.mates.iter().map(|&mate| mate != NONE).collect();
    let can_shift = |bond: &Bond| {
        bond.in_ring
            && matches!(bond.order, BondOrder::Single | BondOrder::Double)
            && bond.ends.iter().all(|&end| paired[end as usize])
    };
    let mut alternating = Vec::new();
    for (index, bond) in (0..).zip(&graph.bonds) {
        if aromatic[index as usize] || !can_shift(bond) {
            continue;
        }
        // Give the bond its other order, and see whether the two atoms left over can be paired.
        let mates = bond.ends.map(|end| matching.mate(end));
        mates.iter().for_each(|&mate| matching.mates[mate as usize] = NONE);
        let usable = |link: Link| {
            let taken = bond.order == BondOrder::Single && bond.ends.contains(&link.atom);
            link.bond != index && !taken && can_shift(graph.bond(link.bond))
        };
        if matching.search(graph, mates[0], usable, budget)?.is_some() {
            alternating.push(index);
        }
        bond.ends.into_iter().zip(mates).for_each(|(end, mate)| matching.pair(end, mate));
    }
    alternating
        .into_iter()
        .for_each(|bond| graph.bonds[bond as usize].order = BondOrder::Alternating);
    for (bond, _) in graph.bonds.iter_mut().zip(aromatic).filter(|(_, aromatic)| **aromatic) {
        bond.conjugated = true;
        // Benzyne keeps its triple bond.
        if bond.order != BondOrder::Triple {
            bond.order = BondOrder::Aromatic;
            bond.ends.iter().for_each(|&end| graph.atoms[end as usize].aromatic = true);
        }
    }
    Ok(())
}
