//! Each node's edges, and the edges that lie on a cycle.

use crate::Graphs;

/// Each node's edges in either direction. A self-loop is listed twice.
#[derive(Clone, Debug)]
pub struct Incidence {
    offsets: Vec<usize>,
    links: Vec<[u32; 2]>,
}

impl Incidence {
    /// Indexes every edge of `graphs`.
    pub fn new(graphs: &Graphs) -> Self {
        let mut offsets = vec![0; graphs.node_count() + 1];
        graphs.edges().as_flattened().iter().for_each(|&node| offsets[node as usize + 1] += 1);
        (1..offsets.len()).for_each(|node| offsets[node] += offsets[node - 1]);
        let (mut next, mut links) = (offsets.clone(), vec![[0; 2]; 2 * graphs.edges().len()]);
        for (edge, &[a, b]) in (0..).zip(graphs.edges()) {
            for (node, other) in [(a as usize, b), (b as usize, a)] {
                links[next[node]] = [other, edge];
                next[node] += 1;
            }
        }
        Self { offsets, links }
    }

    /// One node's edges, as `[the other end, the edge]`.
    pub fn of(&self, node: usize) -> &[[u32; 2]] {
        &self.links[self.offsets[node]..self.offsets[node + 1]]
    }

    /// Whether each edge lies on a cycle of `usable` edges, whatever their direction.
    pub fn on_cycle(&self, usable: impl Fn(usize) -> bool) -> Vec<bool> {
        let nodes = self.offsets.len() - 1;
        let mut on_cycle: Vec<bool> = (0..self.links.len() / 2).map(&usable).collect();
        // Tarjan's search for bridges: each node's time of discovery, from 1, and the earliest
        // time that its subtree links back to.
        let (mut found, mut low, mut time) = (vec![0_u32; nodes], vec![u32::MAX; nodes], 0);
        let mut path = Vec::new();
        for root in 0..nodes {
            path.extend((found[root] == 0).then(|| (root, None, self.of(root).iter())));
            while let Some((node, entry, rest)) = path.last_mut() {
                let (node, entry) = (*node, *entry);
                if found[node] == 0 {
                    time += 1;
                    found[node] = time;
                }
                let next = rest.find(|link| Some(link[1]) != entry && usable(link[1] as usize));
                match next.map(|&[other, edge]| (other as usize, edge)) {
                    Some((other, edge)) if found[other] == 0 => {
                        path.push((other, Some(edge), self.of(other).iter()));
                    }
                    Some((other, _)) => low[node] = low[node].min(found[other]),
                    None => {
                        path.pop();
                        if let Some((edge, &(parent, ..))) = entry.zip(path.last()) {
                            on_cycle[edge as usize] = low[node] <= found[parent];
                            low[parent] = low[parent].min(low[node]);
                        }
                    }
                }
            }
        }
        on_cycle
    }
}
