//! The clusters and labels in which a motif is commoner than elsewhere.

use std::collections::BTreeMap;

use glassgraph_data::{Categories, Labels};
use serde::Serialize;

use super::Motif;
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
struct Groups(Categories);

impl Groups {
    fn of_labels(labels: Option<&Labels>) -> Vec<Self> {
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

/// How many items have each motif, in all and in each group. Items are added some at a time.
pub struct Census {
    items: usize,
    counts: Vec<usize>,
    clusters: Tally,
    labels: Vec<(Groups, Tally)>,
}

/// The size of each group, and for each motif, how many of each group have it.
#[derive(Clone)]
struct Tally {
    sizes: Vec<usize>,
    holders: Vec<BTreeMap<usize, usize>>,
}

impl Census {
    /// For so many motifs, and the `labels` of all the items that will be added.
    pub fn new(motifs: usize, labels: Option<&Labels>) -> Self {
        let empty = Tally { sizes: Vec::new(), holders: vec![BTreeMap::new(); motifs] };
        let labels = Groups::of_labels(labels).into_iter().map(|own| (own, empty.clone()));
        Self { items: 0, counts: vec![0; motifs], labels: labels.collect(), clusters: empty }
    }

    /// Adds the next items, by the motifs of each and, unless `members` is empty, its cluster.
    pub fn add(&mut self, of_item: &[Vec<u32>], members: &[Membership]) {
        for (at, motifs) in of_item.iter().enumerate() {
            motifs.iter().for_each(|&motif| self.counts[motif as usize] += 1);
            self.clusters.add(members.get(at).map(|member| member.cluster), motifs);
            for (Groups(groups), tally) in &mut self.labels {
                tally.add(groups.get(self.items + at), motifs);
            }
        }
        self.items += of_item.len();
    }

    /// Gives the motifs in `list` these counts, and the enrichment that follows from them.
    pub fn describe(&self, list: &mut [Motif]) {
        self.describe_places(list, &self.counts);
    }

    /// Likewise, where each occurs in so many `places`. The nodes of one ring are one piece of
    /// evidence.
    pub(super) fn describe_places(&self, list: &mut [Motif], places: &[usize]) {
        let per_place =
            self.counts.iter().zip(places).map(|(&items, &own)| items as f64 / own as f64);
        let per_place = &Vec::from_iter(per_place);
        let name = |(at, &size): (usize, _)| if size > 0 { at.to_string() } else { String::new() };
        let numbers = Vec::from_iter(self.clusters.sizes.iter().enumerate().map(name));
        let clusters = enriched([(&numbers, &self.clusters)], per_place);
        let labels = self.labels.iter().map(|(Groups(groups), tally)| (&groups.names, tally));
        let found = clusters.into_iter().zip(enriched(labels, per_place));
        for ((motif, &count), (clusters, labels)) in list.iter_mut().zip(&self.counts).zip(found) {
            (motif.count, motif.clusters, motif.labels) = (count, clusters, labels);
        }
    }
}

impl Tally {
    fn add(&mut self, group: Option<usize>, motifs: &[u32]) {
        let Some(group) = group else { return };
        self.sizes.resize(self.sizes.len().max(group + 1), 0);
        self.sizes[group] += 1;
        for &motif in motifs {
            *self.holders[motif as usize].entry(group).or_default() += 1;
        }
    }
}

/// Tests each motif in each named group of one `family`.
fn enriched<'a>(
    family: impl IntoIterator<Item = (&'a Vec<String>, &'a Tally)>,
    items_per_place: &[f64],
) -> Vec<Vec<Enrichment>> {
    let (mut found, mut tests) = (Vec::new(), 0);
    for (names, Tally { sizes, holders }) in family {
        let all: usize = sizes.iter().sum();
        tests += holders.len() * names.iter().filter(|name| !name.is_empty()).count();
        for (motif, (holders, per_place)) in holders.iter().zip(items_per_place).enumerate() {
            let anywhere: usize = holders.values().sum();
            for (&group, &count) in holders.iter().filter(|own| !names[*own.0].is_empty()) {
                let (size, elsewhere) = (sizes[group], anywhere - count);
                let table = [count, size - count, elsewhere, all - size - elsewhere];
                let [a, b, c, d] = table.map(|cell| (cell as f64 / per_place).round() as usize);
                if a * d > b * c {
                    let enrichment = Enrichment {
                        group: names[group].clone(),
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
    let mut lists = vec![Vec::new(); items_per_place.len()];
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
