use std::ops::Range;
use std::sync::OnceLock;

use crate::Segments;
use crate::portable::Groupings;

/// A block of rows is closed once it has this many rows and links.
const BLOCK_WORK: usize = 1536;

/// One path for a message, from a row of the input to a row of the output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// The input row.
    pub source: u32,
    /// The output row.
    pub target: u32,
    /// A constant factor on the message.
    pub weight: f32,
    /// Its row in [`Aggregate::gates`](crate::Aggregate::gates).
    pub edge: u32,
    /// Its row in [`Aggregate::terms`](crate::Aggregate::terms).
    pub kind: u32,
}

impl Link {
    /// A link of weight 1.
    pub fn new(source: u32, target: u32) -> Self {
        Self { source, target, weight: 1.0, edge: 0, kind: 0 }
    }
}

/// A sparse map from rows to rows: a graph's arcs, a pooling, or a sparse feature matrix.
#[derive(Debug)]
pub struct Adjacency {
    sources: usize,
    self_term: bool,
    by_target: Grouped,
    by_source: OnceLock<Grouped>,
    kind_slots: OnceLock<KindSlots>,
    groupings: Groupings,
}

impl Adjacency {
    /// A map from `sources` rows to `targets` rows. Each target sums its links in the order given.
    pub fn new(sources: usize, targets: usize, links: &[Link]) -> Self {
        Self {
            sources,
            self_term: false,
            by_target: Grouped::new(targets, links.iter().copied()),
            by_source: OnceLock::new(),
            kind_slots: OnceLock::new(),
            groupings: Groupings::default(),
        }
    }

    /// Sums the rows of each segment, each under a gate of its own if there are any.
    pub fn pooling(segments: &Segments) -> Self {
        let link = |(row, to)| Link { edge: row, ..Link::new(row, to) };
        let links: Vec<Link> = (0..).zip(segments.owners()).map(link).collect();
        Self::new(segments.rows(), segments.count(), &links)
    }

    /// Also passes each row to itself, past all weights and gates.
    #[must_use]
    pub fn with_self_term(self) -> Self {
        assert_eq!(self.sources, self.targets());
        Self { self_term: true, ..self }
    }

    /// The number of input rows.
    pub fn sources(&self) -> usize {
        self.sources
    }

    /// The number of output rows.
    pub fn targets(&self) -> usize {
        self.by_target.rows()
    }

    /// Every link, by rising target.
    pub fn links(&self) -> impl Iterator<Item = Link> + Clone {
        let by_target = &self.by_target;
        (0..self.targets()).flat_map(move |target| {
            by_target.range(target).map(move |at| Link {
                source: by_target.far[at],
                target: target as u32,
                weight: by_target.weights[at],
                edge: by_target.edges[at],
                kind: by_target.kinds[at],
            })
        })
    }

    pub(crate) fn has_self_term(&self) -> bool {
        self.self_term
    }

    pub(crate) fn by_target(&self) -> &Grouped {
        &self.by_target
    }

    /// The transpose, which only a backward pass needs.
    pub(crate) fn by_source(&self) -> &Grouped {
        self.by_source.get_or_init(|| {
            let flip = |link: Link| Link { source: link.target, target: link.source, ..link };
            Grouped::new(self.sources, self.links().map(flip))
        })
    }

    pub(crate) fn groupings(&self) -> &Groupings {
        &self.groupings
    }

    pub(crate) fn kind_slots(&self) -> &KindSlots {
        self.kind_slots.get_or_init(|| KindSlots::new(self.by_source()))
    }
}

/// Links in compressed rows, with the rows cut into blocks of about equal work.
#[derive(Debug)]
pub(crate) struct Grouped {
    offsets: Vec<usize>,
    pub(crate) blocks: Vec<usize>,
    far: Vec<u32>,
    far_rows: usize,
    pub(crate) weights: Vec<f32>,
    pub(crate) edges: Vec<u32>,
    pub(crate) kinds: Vec<u32>,
}

impl Grouped {
    fn new(rows: usize, links: impl Iterator<Item = Link> + Clone) -> Self {
        let mut offsets = vec![0; rows + 1];
        links.clone().for_each(|link| offsets[link.target as usize + 1] += 1);
        let mut blocks = vec![0];
        for row in 0..rows {
            offsets[row + 1] += offsets[row];
            let first = blocks[blocks.len() - 1];
            if row + 1 < rows && offsets[row + 1] - offsets[first] + row - first >= BLOCK_WORK {
                blocks.push(row + 1);
            }
        }
        blocks.push(rows);

        let count = offsets[rows];
        let (mut far, mut weights) = (vec![0; count], vec![0.0; count]);
        let (mut edges, mut kinds) = (vec![0; count], vec![0; count]);
        let mut next = offsets.clone();
        links.for_each(|link| {
            let at = next[link.target as usize];
            next[link.target as usize] += 1;
            (far[at], weights[at], edges[at], kinds[at]) =
                (link.source, link.weight, link.edge, link.kind);
        });
        let far_rows = far.iter().max().map_or(0, |&row| row as usize + 1);
        Self { offsets, blocks, far, far_rows, weights, edges, kinds }
    }

    fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The row at each link's other end.
    #[inline(always)]
    pub(crate) fn far(&self) -> &[u32] {
        &self.far
    }

    /// More than any of [`Grouped::far`].
    pub(crate) fn far_rows(&self) -> usize {
        self.far_rows
    }

    /// The positions of one row's links.
    #[inline(always)]
    pub(crate) fn range(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    /// The positions of several rows' links.
    pub(crate) fn span(&self, rows: &Range<usize>) -> Range<usize> {
        self.offsets[rows.start]..self.offsets[rows.end]
    }
}

/// The kinds of link renumbered within each block, so that a block's share of their gradient is
/// small both when there are three kinds and when every link has its own.
#[derive(Debug)]
pub(crate) struct KindSlots {
    /// Each link's slot in its block.
    pub(crate) slots: Vec<u32>,
    /// The kind in each slot of each block.
    pub(crate) kinds: Vec<Vec<u32>>,
}

impl KindSlots {
    fn new(links: &Grouped) -> Self {
        const FREE: u32 = u32::MAX;
        let mut slot_of = vec![FREE; links.kinds.iter().max().map_or(0, |&kind| kind as usize + 1)];
        let mut slots = Vec::with_capacity(links.kinds.len());
        let block_kinds = |block: &[usize]| {
            let mut kinds = Vec::new();
            for &kind in &links.kinds[links.span(&(block[0]..block[1]))] {
                if slot_of[kind as usize] == FREE {
                    slot_of[kind as usize] = kinds.len() as u32;
                    kinds.push(kind);
                }
                slots.push(slot_of[kind as usize]);
            }
            kinds.iter().for_each(|&kind| slot_of[kind as usize] = FREE);
            kinds
        };
        let kinds = links.blocks.windows(2).map(block_kinds).collect();
        Self { slots, kinds }
    }
}
