//! Small connected graphs, told apart whatever the order of their nodes.

use crate::metrics::mix;

pub(super) struct Shape {
    /// A hash of each node's kind.
    pub(super) nodes: Vec<u64>,
    /// Each edge's ends, and its kind as seen from each of them.
    pub(super) edges: Vec<([usize; 2], [u64; 2])>,
}

impl Shape {
    /// A hash that is the same for the same shape.
    ///
    /// Colour refinement tells apart all connected graphs with at most one cycle. With more it can
    /// fail, as on decalin and bicyclopentyl, so there each node is singled out in turn.
    pub(super) fn key(&self) -> u64 {
        let colours = self.refined(self.nodes.clone());
        if self.edges.len() <= self.nodes.len() {
            return total(&colours);
        }
        total(&Vec::from_iter((0..colours.len()).map(|node| total(&self.singled(&colours, node)))))
    }

    /// The nodes in an order that follows from the shape alone: depth first, from an end if it has
    /// one, and into short branches before long ones.
    pub(super) fn canonical_order(&self) -> Vec<usize> {
        let (all, mut colours) = (0..self.nodes.len(), self.refined(self.nodes.clone()));
        loop {
            let is_tied =
                |&node: &usize| colours.iter().filter(|&&own| own == colours[node]).count() > 1;
            let choices = all.clone().filter(is_tied).map(|node| self.singled(&colours, node));
            let Some(best) = choices.min_by_key(|colours| total(colours)) else { break };
            colours = best;
        }
        let mut links = vec![Vec::new(); all.len()];
        for &([a, b], _) in &self.edges {
            links[a].push(b);
            links[b].push(a);
        }
        let rank = |&node: &usize| (links[node].len(), colours[node]);
        let (mut order, mut waiting) = (Vec::new(), Vec::from_iter(all.min_by_key(rank)));
        while let Some(node) = waiting.pop() {
            if !order.contains(&node) {
                order.push(node);
                let mut next = links[node].clone();
                next.sort_by_key(rank);
                waiting.extend(next.into_iter().rev());
            }
        }
        order
    }

    fn singled(&self, colours: &[u64], node: usize) -> Vec<u64> {
        let mut colours = colours.to_vec();
        colours[node] = mix(colours[node], 1);
        self.refined(colours)
    }

    fn refined(&self, mut colours: Vec<u64>) -> Vec<u64> {
        let mut sums = vec![0_u64; colours.len()];
        for _ in 0..=colours.len() / 2 {
            for &([a, b], kinds) in &self.edges {
                sums[a] = sums[a].wrapping_add(mix(colours[b], kinds[0]));
                sums[b] = sums[b].wrapping_add(mix(colours[a], kinds[1]));
            }
            for (colour, sum) in colours.iter_mut().zip(&mut sums) {
                *colour = mix(*colour, std::mem::take(sum));
            }
        }
        colours
    }
}

fn total(hashes: &[u64]) -> u64 {
    mix(hashes.iter().fold(0, |sum, &hash| hash.wrapping_add(sum)), 0)
}
