//! Atoms and bonds with their adjacency, while they are being normalised.

use crate::error::{Error, Result};
use crate::{Atom, Bond, BondOrder};

/// No atom or bond.
pub(crate) const NONE: u32 = u32::MAX;

/// A step from one atom to a neighbour.
#[derive(Clone, Copy, Default)]
pub(crate) struct Link {
    pub(crate) atom: u32,
    pub(crate) bond: u32,
}

pub(crate) struct Graph {
    pub(crate) atoms: Vec<Atom>,
    pub(crate) bonds: Vec<Bond>,
    starts: Vec<u32>,
    links: Vec<Link>,
}

impl Graph {
    pub(crate) fn new(atoms: Vec<Atom>, bonds: Vec<Bond>) -> Result<Self> {
        // Counts are kept two places on, so that filling moves each start into its own place.
        let mut starts = vec![0; atoms.len() + 2];
        bonds.iter().flat_map(|bond| bond.ends).for_each(|end| starts[end as usize + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut links = vec![Link::default(); 2 * bonds.len()];
        for (bond, &Bond { ends: [a, b], .. }) in (0..).zip(&bonds) {
            for (from, atom) in [(a, b), (b, a)] {
                let next = &mut starts[from as usize + 1];
                links[*next as usize] = Link { atom, bond };
                *next += 1;
            }
        }
        let graph = Self { atoms, bonds, starts, links };
        for (bond, &Bond { ends: [a, b], .. }) in (0..).zip(&graph.bonds) {
            if graph.links(a).iter().any(|link| link.atom == b && link.bond != bond) {
                return Err(Error::RepeatedBond(graph.atom(a).position, graph.atom(b).position));
            }
        }
        Ok(graph)
    }

    pub(crate) fn atom_indices(&self) -> std::ops::Range<u32> {
        0..self.atoms.len() as u32
    }

    pub(crate) fn atom(&self, atom: u32) -> &Atom {
        &self.atoms[atom as usize]
    }

    pub(crate) fn bond(&self, bond: u32) -> &Bond {
        &self.bonds[bond as usize]
    }

    pub(crate) fn links(&self, atom: u32) -> &[Link] {
        &self.links[self.starts[atom as usize] as usize..self.starts[atom as usize + 1] as usize]
    }

    pub(crate) fn ring_links(&self, atom: u32) -> impl Iterator<Item = Link> + Clone {
        self.links(atom).iter().copied().filter(|link| self.bond(link.bond).in_ring)
    }

    pub(crate) fn links_of(&self, atom: u32, order: BondOrder) -> impl Iterator<Item = Link> {
        self.links(atom).iter().copied().filter(move |link| self.bond(link.bond).order == order)
    }

    /// What a bond adds to the valence of one of its atoms. An aromatic bond's π part is left out.
    pub(crate) fn share(&self, atom: u32, bond: u32) -> i32 {
        let bond = self.bond(bond);
        match bond.order {
            BondOrder::Single | BondOrder::Aromatic | BondOrder::Alternating => 1,
            BondOrder::Double => 2,
            BondOrder::Triple => 3,
            BondOrder::Quadruple => 4,
            BondOrder::Dative => i32::from(bond.ends[1] == atom),
        }
    }

    /// The sum of an atom's bond orders and the hydrogens that it has so far.
    pub(crate) fn valence(&self, atom: u32) -> i32 {
        let bonds: i32 = self.links(atom).iter().map(|link| self.share(atom, link.bond)).sum();
        bonds + i32::from(self.atom(atom).hydrogens)
    }

    /// Sets `in_ring` on every bond that is not a bridge, and on its atoms.
    pub(crate) fn mark_rings(&mut self) {
        /// A spanning forest's link to the parent, and the depth there.
        #[derive(Clone, Copy)]
        struct Node {
            up: Link,
            depth: u32,
            /// An ancestor up to which the path is known to be in rings.
            skip: u32,
        }
        let unseen = Node { up: Link { atom: NONE, bond: NONE }, depth: 0, skip: NONE };
        let mut nodes = vec![unseen; self.atoms.len()];
        let (mut stack, mut closures) = (Vec::new(), Vec::new());
        for root in self.atom_indices() {
            if nodes[root as usize].skip == NONE {
                nodes[root as usize].skip = root;
                stack.push(root);
            }
            while let Some(from) = stack.pop() {
                let Node { up, depth, .. } = nodes[from as usize];
                for &Link { atom, bond } in self.links(from) {
                    if bond == up.bond || self.bond(bond).order == BondOrder::Dative {
                    } else if nodes[atom as usize].skip == NONE {
                        let up = Link { atom: from, bond };
                        nodes[atom as usize] = Node { up, depth: depth + 1, skip: atom };
                        stack.push(atom);
                    } else if from < atom {
                        closures.push(bond);
                    }
                }
            }
        }
        // Each bond outside the forest closes a cycle: climb from both ends until they meet.
        for closure in closures {
            self.bonds[closure as usize].in_ring = true;
            let mut ends = self.bond(closure).ends.map(|end| end as usize);
            while ends[0] != ends[1] {
                let deeper = usize::from(nodes[ends[1]].depth > nodes[ends[0]].depth);
                let Node { up, skip, .. } = nodes[ends[deeper]];
                let next = if skip as usize == ends[deeper] {
                    self.bonds[up.bond as usize].in_ring = true;
                    up.atom
                } else {
                    nodes[skip as usize].skip
                };
                nodes[ends[deeper]].skip = next;
                ends[deeper] = next as usize;
            }
        }
        for end in self.bonds.iter().filter(|bond| bond.in_ring).flat_map(|bond| bond.ends) {
            self.atoms[end as usize].in_ring = true;
        }
    }
}
