//! The clusters and labels in which a motif is commoner than elsewhere.

use glassgraph_data::{Categories, Labels};
use serde::Serialize;

use crate::Membership;
use crate::stats::significance::{adjusted, fisher};

const FALSE_DISCOVERY_RATE: f64 = 0.05;
/// In large data even a trifling difference is significant.
const LEAST_ODDS_RATIO: f64 = 1.5;

/// A group of items in which a motif is commoner than in the others.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Enrichment {
    /// A cluster's number, a class, or words such as `NR-AR = 1` and `logP high`.
    pub group: String,
    /// The group's items that have the motif.
    pub count: usize,
    /// Their share of the group.
    pub share: f64,
    /// The share of the other items that have it, leaving out those without a label.
    pub share_elsewhere: f64,
    /// From Fisher's one-sided test, adjusted by Benjamini–Hochberg over all motifs and groups.
    /// It is at most 0.05.
    pub q_value: f64,
}

/// One way to sort the items. Groups without a name are not tested.
pub(super) struct Groups(Categories);

impl Groups {
    pub(super) fn of_clusters(members: &[Membership]) -> Option<Self> {
        let clusters: Vec<usize> = members.iter().map(|member| member.cluster).collect();
        (!clusters.is_empty()).then(|| Self(Categories::sorted(&clusters)))
    }

    pub(super) fn of_labels(labels: Option<&Labels>) -> Vec<Self> {
        match labels {
            None => Vec::new(),
            Some(Labels::Classes(classes)) => vec![Self(classes.clone())],
            Some(Labels::Numbers(targets)) => {
                targets.iter().filter_map(|(name, values)| Self::of_numbers(name, values)).collect()
            }
        }
    }

    /// The two values of a binary task, or else the lowest and highest quarters.
    fn of_numbers(name: &str, values: &[f64]) -> Option<Self> {
        let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        known.sort_unstable_by(f64::total_cmp);
        let (&least, &most) = known.first().zip(known.last())?;
        let (names, low, high) = if known.iter().all(|&value| value == least || value == most) {
            ([format!("{name} = {least}"), format!("{name} = {most}")], most, least)
        } else {
            let quarter = known.len() / 4;
            (
                [format!("{name} low"), format!("{name} high")],
                known[quarter],
                known[known.len() - 1 - quarter],
            )
        };
        let code = |&value: &f64| match value {
            _ if value.is_nan() => Categories::MISSING,
            _ if value < low => 0,
            _ if value > high => 1,
            _ => 2,
        };
        let names = names.into_iter().chain([String::new()]).collect();
        Some(Self(Categories { names, codes: values.iter().map(code).collect() }))
    }
}

/// Each motif's items.
pub(super) struct Holders {
    items: Vec<Vec<u32>>,
    /// Its items for each place where it occurs. The nodes of one ring are one piece of evidence.
    items_per_place: Vec<f64>,
}

impl Holders {
    /// `places` has a place for each item of each motif.
    pub(super) fn new(of_item: &[Vec<u32>], places: Vec<Vec<u64>>) -> Self {
        let mut items = vec![Vec::new(); places.len()];
        for (item, motifs) in (0..).zip(of_item) {
            motifs.iter().for_each(|&motif| items[motif as usize].push(item));
        }
        let per_place = |mut places: Vec<u64>| {
            let items = places.len();
            places.sort_unstable();
            places.dedup();
            items as f64 / places.len() as f64
        };
        Self { items, items_per_place: places.into_iter().map(per_place).collect() }
    }

    /// Tests each motif in each group of one `family`.
    pub(super) fn enriched(&self, family: &[Groups]) -> Vec<Vec<Enrichment>> {
        let (mut found, mut tests) = (Vec::new(), 0);
        for Groups(groups) in family {
            let sizes = groups.counts();
            let all: usize = sizes.iter().sum();
            tests += self.items.len() * groups.names.iter().filter(|name| !name.is_empty()).count();
            for (motif, (items, per_place)) in
                self.items.iter().zip(&self.items_per_place).enumerate()
            {
                let mut own: Vec<usize> =
                    items.iter().filter_map(|&item| groups.get(item as usize)).collect();
                own.sort_unstable();
                for same in
                    own.chunk_by(|a, b| a == b).filter(|same| !groups.names[same[0]].is_empty())
                {
                    let (count, size, elsewhere) =
                        (same.len(), sizes[same[0]], own.len() - same.len());
                    let table = [count, size - count, elsewhere, all - size - elsewhere];
                    let [a, b, c, d] = table.map(|cell| (cell as f64 / per_place).round() as usize);
                    if a * d > b * c {
                        let enrichment = Enrichment {
                            group: groups.names[same[0]].clone(),
                            count,
                            share: count as f64 / size as f64,
                            share_elsewhere: elsewhere as f64 / (all - size) as f64,
                            q_value: fisher(a, a + c, a + b, a + b + c + d),
                        };
                        let is_large = (a * d) as f64 >= LEAST_ODDS_RATIO * (b * c) as f64;
                        found.push((motif, is_large, enrichment));
                    }
                }
            }
        }
        let q_values = adjusted(found.iter().map(|found| found.2.q_value).collect(), tests);
        let mut lists = vec![Vec::new(); self.items.len()];
        for ((motif, is_large, enrichment), q_value) in found.into_iter().zip(q_values) {
            if is_large && q_value <= FALSE_DISCOVERY_RATE {
                lists[motif].push(Enrichment { q_value, ..enrichment });
            }
        }
        for list in &mut lists {
            list.sort_by(|a, b| a.q_value.total_cmp(&b.q_value).then(b.share.total_cmp(&a.share)));
        }
        lists
    }
}
