//! Pairs of bonded atoms, by Edmonds' blossom algorithm. A search costs only what it visits.

use crate::error::Result;
use crate::graph::{Graph, Link, NONE};
use crate::limits::Budget;

/// An atom's place in the tree of alternating paths.
#[derive(Clone, Copy)]
struct Node {
    /// Whether an even path from the root ends here.
    outer: bool,
    /// The atom before it on an odd path from the root.
    before: u32,
    /// Leads to the base of the blossom that it is in; `NONE` at a base.
    base: u32,
    /// The last search for a common ancestor that passed here.
    visit: u32,
}

const UNSEEN: Node = Node { outer: false, before: NONE, base: NONE, visit: 0 };

pub(crate) struct Matching {
    /// Each atom's partner, or `NONE`.
    pub(crate) mates: Vec<u32>,
    nodes: Vec<Node>,
    /// The outer atoms of the current tree, in the order found.
    queue: Vec<u32>,
    visits: u32,
}

impl Matching {
    pub(crate) fn new(atoms: usize) -> Self {
        Self { mates: vec![NONE; atoms], nodes: Vec::new(), queue: Vec::new(), visits: 0 }
    }

    pub(crate) fn mate(&self, atom: u32) -> u32 {
        self.mates[atom as usize]
    }

    pub(crate) fn pair(&mut self, a: u32, b: u32) {
        (self.mates[a as usize], self.mates[b as usize]) = (b, a);
    }

    /// The unpaired atom that an alternating path of `usable` links joins to the unpaired `root`.
    pub(crate) fn search(
        &mut self,
        graph: &Graph,
        root: u32,
        usable: impl Fn(Link) -> bool,
        budget: &mut Budget,
    ) -> Result<Option<u32>> {
        self.nodes.resize(self.mates.len(), UNSEEN);
        // Every atom that the last search touched is next to one in its queue.
        for atom in self.queue.drain(..) {
            self.nodes[atom as usize] = UNSEEN;
            graph.links(atom).iter().for_each(|link| self.nodes[link.atom as usize] = UNSEEN);
        }
        self.grow(root);
        let mut next = 0;
        while let Some(&from) = self.queue.get(next) {
            next += 1;
            budget.spend(4 * graph.links(from).len())?;
            for to in graph.links(from).iter().filter(|&&link| usable(link)).map(|link| link.atom) {
                let Node { outer, before, .. } = self.nodes[to as usize];
                if outer && self.base(from) != self.base(to) {
                    let base = self.common_base(from, to);
                    self.shrink(from, to, base, budget)?;
                    self.shrink(to, from, base, budget)?;
                } else if !outer && before == NONE {
                    self.nodes[to as usize].before = from;
                    match self.mate(to) {
                        NONE => return Ok(Some(to)),
                        mate => self.grow(mate),
                    }
                }
            }
        }
        Ok(None)
    }

    /// Swaps paired and unpaired links along the path that the last search found to `end`.
    pub(crate) fn augment(&mut self, mut end: u32) {
        while end != NONE {
            let before = self.nodes[end as usize].before;
            let next = self.mate(before);
            self.pair(end, before);
            end = next;
        }
    }

    fn grow(&mut self, atom: u32) {
        if !std::mem::replace(&mut self.nodes[atom as usize].outer, true) {
            self.queue.push(atom);
        }
    }

    fn base(&mut self, mut atom: u32) -> u32 {
        let mut base = atom;
        while self.nodes[base as usize].base != NONE {
            base = self.nodes[base as usize].base;
        }
        while atom != base {
            atom = std::mem::replace(&mut self.nodes[atom as usize].base, base);
        }
        base
    }

    fn common_base(&mut self, mut a: u32, mut b: u32) -> u32 {
        self.visits += 1;
        loop {
            if a != NONE {
                a = self.base(a);
                if std::mem::replace(&mut self.nodes[a as usize].visit, self.visits) == self.visits
                {
                    return a;
                }
                a = self.nodes.get(self.mate(a) as usize).map_or(NONE, |inner| inner.before);
            }
            (a, b) = (b, a);
        }
    }

    /// Merges one side of an odd cycle, from `atom` up to `base`, into a blossom.
    fn shrink(
        &mut self,
        mut atom: u32,
        mut across: u32,
        base: u32,
        budget: &mut Budget,
    ) -> Result<()> {
        while self.base(atom) != base {
            budget.spend(4)?;
            self.nodes[atom as usize].before = across;
            across = self.mate(atom);
            self.grow(across);
            for member in [atom, across] {
                let node = &mut self.nodes[member as usize];
                if node.base == NONE {
                    node.base = base;
                }
            }
            atom = self.nodes[across as usize].before;
        }
        Ok(())
    }
}
