//! Relevant cycles: those that are not a sum of shorter ones.
//!
//! A smallest set of smallest rings depends on atom order. The union of all such sets does not.
//! After Vismara, cycles are found in families that share a root atom and a far side and differ
//! only in the shortest paths between them; testing one member settles the whole family.

use crate::error::Result;
use crate::graph::{Graph, Link, NONE};
use crate::limits::Budget;

/// A cycle's bonds.
pub(crate) type Ring = Vec<u32>;

/// What keeping a bond of a cycle costs in steps, so that the budget bounds memory too.
const STORAGE: usize = 16;

/// The relevant cycles of the whole graph that consist of `wanted` atoms.
pub(crate) fn relevant_rings(
    graph: &Graph,
    wanted: &[bool],
    budget: &mut Budget,
) -> Result<Vec<Ring>> {
    let wanted = without_dead_ends(graph, wanted);
    let mut seen = vec![false; graph.atoms.len()];
    let (mut rings, mut system, mut search) = (Vec::new(), Vec::new(), None);
    for start in graph.atom_indices().filter(|&atom| wanted[atom as usize]) {
        if std::mem::replace(&mut seen[start as usize], true) {
            continue;
        }
        let mut bonds = Vec::with_capacity(8);
        system.clear();
        system.push(start);
        let mut next = 0;
        while let Some(&from) = system.get(next) {
            next += 1;
            for link in graph.ring_links(from) {
                bonds.extend((from < link.atom).then_some(link.bond));
                if !std::mem::replace(&mut seen[link.atom as usize], true) {
                    system.push(link.atom);
                }
            }
        }
        match bonds.len() + 1 - system.len() {
            1 => rings.push(bonds),
            rank => search
                .get_or_insert_with(|| Search::new(graph))
                .fused_rings(&system, rank, &wanted, &mut rings, budget)?,
        }
    }
    Ok(rings)
}

/// Drops wanted atoms with fewer than two wanted ring neighbours, until none is left.
fn without_dead_ends(graph: &Graph, wanted: &[bool]) -> Vec<bool> {
    let (mut wanted, mut stack) = (wanted.to_vec(), Vec::new());
    for start in graph.atom_indices() {
        stack.push(start);
        while let Some(atom) = stack.pop() {
            let mut others = graph.ring_links(atom).filter(|link| wanted[link.atom as usize]);
            if wanted[atom as usize]
                && let (only, None) = (others.next(), others.next())
            {
                drop(others);
                wanted[atom as usize] = false;
                stack.extend(only.map(|link| link.atom));
            }
        }
    }
    wanted
}

/// The cycles made of `far` bonds and a shortest path from `root` to each of `ends`.
struct Family {
    root: u32,
    ends: [u32; 2],
    far: [u32; 2],
    /// One member, sorted.
    sample: Ring,
}

/// An atom's place in the shortest paths from a root.
#[derive(Clone, Copy)]
struct Node {
    distance: u32,
    up: Link,
    /// The root's neighbour through which it was reached.
    branch: u32,
}

const UNSEEN: Node = Node { distance: NONE, up: Link { atom: NONE, bond: NONE }, branch: NONE };

struct Search<'a> {
    graph: &'a Graph,
    nodes: Vec<Node>,
    reached: Vec<u32>,
    /// Whether an atom has three or more ring bonds. Every cycle of a fused system has one.
    forks: Vec<bool>,
    /// A basis of the cycles so far, by highest bond, each with the length that it came from.
    basis: Vec<(usize, Ring)>,
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            nodes: vec![UNSEEN; graph.atoms.len()],
            reached: Vec::new(),
            forks: graph.atom_indices().map(|atom| graph.ring_links(atom).count() > 2).collect(),
            basis: vec![(0, Ring::new()); graph.bonds.len()],
        }
    }

    /// Searches ever further from each fork, until cycles of the system's full `rank` are found.
    fn fused_rings(
        &mut self,
        system: &[u32],
        mut rank: usize,
        wanted: &[bool],
        rings: &mut Vec<Ring>,
        budget: &mut Budget,
    ) -> Result<()> {
        let (mut done, mut radius) = (0, 3);
        while rank > 0 {
            let mut families = Vec::new();
            for &root in system {
                if self.forks[root as usize] {
                    self.spread(root, radius, budget)?;
                    self.collect_families(root, done, &mut families, budget)?;
                }
            }
            families.sort_by_key(|family| family.sample.len());
            for equals in families.chunk_by(|a, b| a.sample.len() == b.sample.len()) {
                if rank == 0 {
                    break;
                }
                for family in equals {
                    if self.is_relevant(&family.sample, &mut rank, budget)? {
                        self.collect_members(family, wanted, rings, budget)?;
                    }
                }
            }
            (done, radius) = (radius, radius + radius / 2 + 1);
        }
        Ok(())
    }

    /// Finds distances up to `radius`, avoiding later forks: a cycle's root is its last fork.
    fn spread(&mut self, root: u32, radius: u32, budget: &mut Budget) -> Result<()> {
        self.reached.drain(..).for_each(|atom| self.nodes[atom as usize] = UNSEEN);
        self.nodes[root as usize].distance = 0;
        self.reached.push(root);
        let mut next = 0;
        while let Some(&from) = self.reached.get(next) {
            next += 1;
            budget.spend(4 * self.graph.links(from).len())?;
            let Node { distance, branch, .. } = self.nodes[from as usize];
            for Link { atom, bond } in self.graph.ring_links(from).filter(|_| distance < radius) {
                let node = &mut self.nodes[atom as usize];
                if node.distance == NONE && (atom < root || !self.forks[atom as usize]) {
                    let branch = if from == root { atom } else { branch };
                    *node = Node { distance: distance + 1, up: Link { atom: from, bond }, branch };
                    self.reached.push(atom);
                }
            }
        }
        Ok(())
    }

    /// The links from `atom` to atoms that are `nearer` to the root by that much.
    fn links(&self, atom: u32, nearer: u32) -> impl Iterator<Item = Link> + Clone {
        let distance = self.nodes[atom as usize].distance - nearer;
        self.graph
            .ring_links(atom)
            .filter(move |link| self.nodes[link.atom as usize].distance == distance)
    }

    /// Collects the families whose far side is further from the root than `done`.
    fn collect_families(
        &self,
        root: u32,
        done: u32,
        families: &mut Vec<Family>,
        budget: &mut Budget,
    ) -> Result<()> {
        let mut add = |ends: [u32; 2], far: [u32; 2]| {
            budget.spend(1)?;
            let [a, b] = ends.map(|end| self.nodes[end as usize]);
            if a.branch != b.branch {
                let mut sample = Ring::with_capacity(2 * a.distance as usize + 2);
                budget.spend(STORAGE * sample.capacity())?;
                sample.extend(far.into_iter().filter(|&bond| bond != NONE));
                for mut node in [a, b] {
                    while node.distance > 0 {
                        sample.push(node.up.bond);
                        node = self.nodes[node.up.atom as usize];
                    }
                }
                sample.sort_unstable();
                families.push(Family { root, ends, far, sample });
            }
            Ok(())
        };
        for &atom in self.reached.iter().filter(|&&atom| self.nodes[atom as usize].distance > done)
        {
            for across in self.links(atom, 0).filter(|link| link.atom < atom) {
                add([atom, across.atom], [across.bond, NONE])?;
            }
            let mut ups = self.links(atom, 1);
            while let Some(a) = ups.next() {
                ups.clone().try_for_each(|b| add([a.atom, b.atom], [a.bond, b.bond]))?;
            }
        }
        Ok(())
    }

    /// Eliminates over GF(2). A cycle that extends the basis joins it and lowers `missing`.
    fn is_relevant(
        &mut self,
        cycle: &Ring,
        missing: &mut usize,
        budget: &mut Budget,
    ) -> Result<bool> {
        let (mut rest, mut needs_equals) = (cycle.clone(), false);
        while let Some(&highest) = rest.last() {
            let (length, row) = &mut self.basis[highest as usize];
            if row.is_empty() {
                budget.spend(STORAGE * rest.len())?;
                (*length, *row) = (cycle.len(), rest);
                *missing -= 1;
                return Ok(true);
            }
            budget.spend(2 * (rest.len() + row.len()))?;
            needs_equals |= *length == cycle.len();
            rest = symmetric_difference(&rest, row);
        }
        Ok(needs_equals)
    }

    fn collect_members(
        &mut self,
        family: &Family,
        wanted: &[bool],
        rings: &mut Vec<Ring>,
        budget: &mut Budget,
    ) -> Result<()> {
        let far = family.far.into_iter().filter(|&bond| bond != NONE);
        if !far
            .clone()
            .flat_map(|bond| self.graph.bond(bond).ends)
            .all(|atom| wanted[atom as usize])
        {
            return Ok(());
        }
        self.spread(family.root, family.sample.len() as u32 / 2, budget)?;
        // Each entry is a cycle in the making: where its two paths have got to, and its bonds.
        let mut stack = vec![(family.ends, far.collect::<Ring>())];
        while let Some((mut ends, mut bonds)) = stack.pop() {
            let Some(side) = ends.iter().position(|&end| end != family.root) else {
                rings.push(bonds);
                continue;
            };
            let mut ups =
                self.links(ends[side], 1).filter(|link| wanted[link.atom as usize]).peekable();
            while let Some(link) = ups.next() {
                let last = ups.peek().is_none();
                budget.spend(if last { STORAGE } else { STORAGE * bonds.len() })?;
                let mut longer = if last { std::mem::take(&mut bonds) } else { bonds.clone() };
                longer.push(link.bond);
                ends[side] = link.atom;
                stack.push((ends, longer));
            }
        }
        Ok(())
    }
}

fn symmetric_difference(mut a: &[u32], mut b: &[u32]) -> Ring {
    let mut either = Ring::with_capacity(a.len() + b.len());
    while let (Some(&x), Some(&y)) = (a.first(), b.first()) {
        either.extend((x != y).then_some(x.min(y)));
        (a, b) = (&a[usize::from(x <= y)..], &b[usize::from(y <= x)..]);
    }
    either.extend(a.iter().chain(b));
    either
}
