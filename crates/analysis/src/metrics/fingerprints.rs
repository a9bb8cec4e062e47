//! Representations that need no training, and hashes that tell which graphs are alike.

use std::collections::{HashMap, HashSet};

use glassgraph_data::{
    Column, Dataset, Features, Graphs, Incidence, Inputs, Level, SparseRows, Values,
};
use rayon::prelude::*;

const WL_ROUNDS: usize = 3;
const MORGAN_RADIUS: usize = 2;
const MORGAN_ATOM_COLUMNS: [&str; 5] = ["element", "degree", "hydrogens", "charge", "in_ring"];
/// Graphs that this many rounds cannot tell apart count as one structure.
const IDENTITY_ROUNDS: usize = 6;
/// A numeric column with more distinct values is a measurement, and no kind of node or edge.
const MOST_KINDS: usize = 32;
const WIDEST_DENSE: usize = 256;

/// Hashes a value into a hash, with SplitMix64's mixing function.
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let mut key = (hash.rotate_left(23) ^ value).wrapping_add(0x9E37_79B9_7F4A_7C15);
    key = (key ^ (key >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    key = (key ^ (key >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    key ^ (key >> 31)
}

fn cell(column: &Column, row: usize) -> u64 {
    match &column.values {
        Values::Categories(categories) => categories.codes[row].into(),
        Values::Numbers(values) | Values::Times(values) => values[row].to_bits(),
        Values::Matrix(matrix) => matrix
            .row(row)
            .fold(0, |hash, (at, x)| mix(hash, u64::from(at) << 32 | u64::from(x.to_bits()))),
    }
}

/// A hash of each row's values in the `wanted` columns.
pub(super) fn colours(
    columns: &[Column],
    rows: usize,
    wanted: impl Fn(&Column) -> bool,
) -> Vec<u64> {
    let columns: Vec<&Column> = columns.iter().filter(|column| wanted(column)).collect();
    let colour = |row| columns.iter().fold(0, |hash, column| mix(hash, cell(column, row)));
    (0..rows).into_par_iter().with_min_len(4096).map(colour).collect()
}

pub(super) fn is_discrete(column: &Column) -> bool {
    let mut seen = HashSet::new();
    matches!(column.values, Values::Categories(_))
        || (0..column.values.rows())
            .all(|row| !seen.insert(cell(column, row)) || seen.len() <= MOST_KINDS)
}

/// Node colours, refined by those of their neighbours round after round.
struct Colouring<'a> {
    graphs: &'a Graphs,
    nodes: Vec<u64>,
    /// `None` leaves an edge out.
    edges: Vec<Option<u64>>,
}

impl<'a> Colouring<'a> {
    fn new(dataset: &'a Dataset, wanted: impl Fn(&Column) -> bool + Copy) -> Self {
        let graphs = &dataset.graphs;
        let edges = colours(&dataset.edge_columns, graphs.edges().len(), wanted);
        let nodes = colours(&dataset.node_columns, graphs.node_count(), wanted);
        Self { graphs, nodes, edges: edges.into_iter().map(Some).collect() }
    }

    fn refine(&mut self) {
        let (mut sums, against) = (vec![0_u64; self.nodes.len()], self.graphs.is_directed().into());
        for (&[a, b], &colour) in self.graphs.edges().iter().zip(&self.edges) {
            let Some(colour) = colour else { continue };
            for (to, from, way) in [(b, a, 0), (a, b, against)] {
                let message = mix(mix(colour, way), self.nodes[from as usize]);
                sums[to as usize] = sums[to as usize].wrapping_add(message);
            }
        }
        self.nodes.iter_mut().zip(sums).for_each(|(own, sum)| *own = mix(*own, sum));
    }

    /// Numbers the graphs, alike where the colours of their `wanted` nodes end up alike.
    fn groups(mut self, wanted: impl Fn(usize) -> bool) -> Vec<u32> {
        (0..IDENTITY_ROUNDS).for_each(|_| self.refine());
        let mut numbers = HashMap::new();
        let number = |graph| {
            let nodes = self.graphs.node_range(graph).filter(|&node| wanted(node));
            let next = numbers.len() as u32;
            *numbers
                .entry(nodes.fold(0_u64, |sum, node| sum.wrapping_add(self.nodes[node])))
                .or_insert(next)
        };
        (0..self.graphs.len()).map(number).collect()
    }
}

/// A number per graph, the same for identical structures, whatever the order of their nodes.
pub fn structure_groups(dataset: &Dataset) -> Vec<u32> {
    Colouring::new(dataset, |_| true).groups(|_| true)
}

/// A number per molecule, the same where rings and the chains between them are the same. All
/// molecules without a ring share one.
pub fn scaffold_groups(dataset: &Dataset) -> Vec<u32> {
    let (graphs, bonds) = (&dataset.graphs, Incidence::new(&dataset.graphs));
    let mut degrees: Vec<usize> =
        (0..graphs.node_count()).map(|atom| bonds.of(atom).len()).collect();
    let mut loose: Vec<usize> = (0..degrees.len()).filter(|&atom| degrees[atom] == 1).collect();
    let mut colouring =
        Colouring::new(dataset, |column| ["element", "bond_order"].contains(&&*column.name));
    while let Some(atom) = loose.pop() {
        for [other, bond] in bonds.of(atom).iter().map(|link| link.map(|at| at as usize)) {
            if colouring.edges[bond].take().is_some() {
                degrees[atom] -= 1;
                degrees[other] -= 1;
                loose.extend((degrees[other] == 1).then_some(other));
            }
        }
    }
    colouring.groups(|atom| degrees[atom] > 0)
}

/// The logarithms of the counts of Weisfeiler–Lehman colours over three rounds: in each graph, or
/// among a node's neighbours and, apart from those, its own. The first colours are the discrete
/// features. A colour that only one item has is left out, since it predicts nothing.
pub fn wl_counts(dataset: &Dataset) -> SparseRows {
    let (graphs, mut colouring) = (&dataset.graphs, Colouring::new(dataset, is_discrete));
    let mut rounds = vec![colouring.nodes.clone()];
    for _ in 0..WL_ROUNDS {
        colouring.refine();
        rounds.push(colouring.nodes.clone());
    }
    let of = |node: usize| rounds.iter().map(move |round| round[node]);
    let links = (dataset.level == Level::Node).then(|| Incidence::new(graphs));
    let bag = |item: usize| match &links {
        None => graphs.node_range(item).flat_map(of).collect(),
        Some(links) => {
            let around = links.of(item).iter().flat_map(|link| of(link[0] as usize));
            around.map(|colour| mix(colour, 1)).chain(of(item)).collect()
        }
    };
    count(dataset.item_count(), bag, |count| (count as f32).ln_1p())
}

/// Morgan fingerprints of radius 2 (ECFP4), as flags that are not folded. An environment that only
/// one molecule has is left out.
pub fn morgan(dataset: &Dataset) -> SparseRows {
    let (graphs, bonds) = (&dataset.graphs, Incidence::new(&dataset.graphs));
    let wanted = |column: &Column| {
        column.name == "bond_order" || MORGAN_ATOM_COLUMNS.contains(&&*column.name)
    };
    let mut colouring = Colouring::new(dataset, wanted);
    let atoms = colouring.nodes.clone();
    let rounds = [(); MORGAN_RADIUS].map(|()| {
        colouring.refine();
        colouring.nodes.clone()
    });
    let bag = |molecule: usize| {
        let range = graphs.node_range(molecule);
        let (mut bag, mut seen) = (atoms[range.clone()].to_vec(), HashSet::from([Vec::new()]));
        let mut reach = vec![Vec::<u32>::new(); range.len()];
        for round in &rounds {
            let widen = |atom: usize| {
                let beyond = |&[other, bond]: &[u32; 2]| {
                    reach[other as usize - range.start].iter().copied().chain([bond])
                };
                let mut own: Vec<u32> = bonds.of(atom).iter().flat_map(beyond).collect();
                own.sort_unstable();
                own.dedup();
                own
            };
            reach = range.clone().map(widen).collect();
            // Of the environments that cover the same bonds, the smallest radius and hash counts.
            let mut found: Vec<_> = round[range.clone()].iter().zip(&reach).collect();
            found.sort_unstable();
            bag.extend(found.into_iter().filter(|own| seen.insert(own.1.clone())).map(|own| own.0));
        }
        bag
    };
    count(graphs.len(), bag, |_| 1.0)
}

/// A column for each key that is in two bags or more, with the `value` of its count in each.
fn count(
    items: usize,
    bag: impl Fn(usize) -> Vec<u64> + Sync,
    value: fn(usize) -> f32,
) -> SparseRows {
    let tally = |item| {
        let mut keys = bag(item);
        keys.sort_unstable();
        keys.chunk_by(u64::eq).map(|same| (same[0], value(same.len()))).collect::<Vec<_>>()
    };
    let bags: Vec<_> = (0..items).into_par_iter().map(tally).collect();
    let mut keys: Vec<u64> = bags.iter().flatten().map(|entry| entry.0).collect();
    keys.par_sort_unstable();
    let shared = keys.chunk_by(u64::eq).filter(|same| same.len() > 1).map(|same| same[0]);
    let columns: HashMap<u64, u32> = shared.zip(0..).collect();
    let mut rows = SparseRows::new(columns.len());
    for bag in bags {
        rows.push_row(
            bag.into_iter().filter_map(|(key, value)| Some((*columns.get(&key)?, value))),
        );
    }
    rows
}

/// The encoded features without the edges: a node's own, or the sum of those of a graph's nodes.
pub fn raw_features(inputs: &Inputs, level: Level) -> Features {
    let (graphs, width) = (inputs.graphs, inputs.nodes.width());
    if level == Level::Node {
        return inputs.nodes.clone();
    }
    let mut sums = SparseRows::new(width);
    for graph in 0..graphs.len() {
        let mut all: Vec<_> =
            graphs.node_range(graph).flat_map(|node| inputs.nodes.row(node)).collect();
        sums.push_sums(&mut all, |_| 1.0);
    }
    let sums = Features::Sparse(sums);
    if width > WIDEST_DENSE && matches!(inputs.nodes, Features::Sparse(_)) {
        return sums;
    }
    let mut values = vec![0.0; graphs.len() * width];
    for (graph, own) in values.chunks_mut(width).enumerate() {
        sums.row(graph).for_each(|(at, sum)| own[at as usize] = sum);
    }
    Features::Dense { width, values }
}
