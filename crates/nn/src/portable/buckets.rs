//! Sums along links that only gather and reduce, which a GPU does in parallel.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use burn::tensor::{Device, Int, Tensor};

use crate::{Adjacency, Link, column, indices};

/// The most links whose messages exist at one time.
const MOST_LINKS: usize = 1 << 16;

/// One of the numbers that a [`Link`] has.
#[derive(Clone, Copy)]
pub(super) enum By {
    Source,
    Target,
    Edge,
    Kind,
}

impl By {
    fn of(self, link: &Link) -> u32 {
        [link.source, link.target, link.edge, link.kind][self as usize]
    }
}

/// An adjacency's links on the device, grouped in each way that has been needed.
#[derive(Debug, Default)]
pub(crate) struct Groupings([OnceLock<Buckets>; 4]);

/// Rows that have about as many links share a bucket, where each is padded to a power of two.
#[derive(Debug)]
struct Buckets {
    /// A row that has too many links is alone in several buckets, which add up.
    parts: Vec<Vec<Bucket>>,
    /// Each row's place among those of all parts; just past them, if it has no links.
    places: Tensor<1, Int>,
}

/// Equally many links for each of some rows.
#[derive(Debug)]
pub(super) struct Bucket {
    rows: usize,
    /// In the order of [`By`].
    numbers: [Tensor<1, Int>; 4],
    /// `[links, 1]`.
    pub(super) weights: Tensor<2>,
}

/// Adds up the `messages` of links, `[links, width]`, into `[rows, width]`, `by` one of their numbers.
pub(super) fn sum(
    adjacency: &Adjacency,
    by: By,
    ([rows, width], device): ([usize; 2], &Device),
    messages: impl Fn(&Bucket) -> Tensor<2>,
) -> Tensor<2> {
    let make = || Buckets::new(adjacency, by, rows, device);
    let Buckets { parts, places } = adjacency.groupings().0[by as usize].get_or_init(make);
    let add_up = |bucket: &Bucket| {
        let each = bucket.weights.dims()[0] / bucket.rows;
        let messages = messages(bucket).reshape([bucket.rows, each, width]);
        if each > 1 { messages.sum_dim(1) } else { messages }.reshape([bucket.rows, width])
    };
    let sums = parts.iter().filter_map(|part| part.iter().map(add_up).reduce(Tensor::add));
    let sums = Tensor::cat(sums.chain([Tensor::zeros([1, width], device)]).collect(), 0);
    assert_eq!(places.dims(), [rows]);
    sums.select(0, places.clone())
}

impl Buckets {
    fn new(adjacency: &Adjacency, by: By, rows: usize, device: &Device) -> Self {
        let mut links: Vec<Link> = adjacency.links().collect();
        links.sort_by_key(|link| by.of(link));
        let mut classes = BTreeMap::<usize, Vec<&[Link]>>::new();
        for row in links.chunk_by(|a, b| by.of(a) == by.of(b)) {
            classes.entry(row.len().next_power_of_two()).or_default().push(row);
        }
        let order = classes.values().flatten().map(|row| by.of(&row[0]) as usize);
        let mut places = vec![order.clone().count() as u32; rows];
        order.zip(0..).for_each(|(row, place)| places[row] = place);
        let mut parts = Vec::new();
        for (&each, rows) in &classes {
            parts.extend(rows.chunks(MOST_LINKS.div_ceil(each)).map(|rows| match rows {
                [hub] => {
                    let pieces = hub.chunks(MOST_LINKS);
                    pieces.map(|piece| Bucket::new(&[piece], piece.len(), device)).collect()
                }
                _ => vec![Bucket::new(rows, each, device)],
            }));
        }
        Self { parts, places: indices(places, device) }
    }
}

impl Bucket {
    fn new(rows: &[&[Link]], each: usize, device: &Device) -> Self {
        let padded = |row: &&[Link]| {
            let mut links = row.to_vec();
            links.resize(each, Link { weight: 0.0, ..row[0] });
            links
        };
        let links: Vec<Link> = rows.iter().flat_map(padded).collect();
        Self {
            rows: rows.len(),
            numbers: [By::Source, By::Target, By::Edge, By::Kind]
                .map(|by| indices(links.iter().map(|link| by.of(link)), device)),
            weights: column(links.iter().map(|link| link.weight).collect(), device),
        }
    }

    /// For each link, the row of `values` that one of its numbers names.
    pub(super) fn pick(&self, values: &Tensor<2>, by: By) -> Tensor<2> {
        values.clone().select(0, self.numbers[by as usize].clone())
    }
}
