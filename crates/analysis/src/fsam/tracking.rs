//! Following communities from one layer or model to another, by the rows that they fire on.

use serde::Serialize;

use crate::stats::assignment::best_assignment;
use crate::stats::products::cross_products;
use crate::stats::{centred_unit, ratio};

/// What became of a community.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// It was matched one to one.
    Continues,
    /// It also feeds a community other than its match.
    Splits,
    /// It has no match of its own, and joins another's.
    Merges,
    /// It has no link to any earlier community.
    Born,
    /// It has no link to any later community.
    Dies,
}

/// One link between communities, or a community without any.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Flow {
    /// The earlier community.
    pub from: Option<usize>,
    /// The later one.
    pub to: Option<usize>,
    /// The correlation of their profiles.
    pub correlation: Option<f64>,
    /// What kind of link it is.
    pub change: Change,
}

/// How one set of communities became another.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Tracking {
    /// The matches' summed correlations over the larger number of communities: 1 for no change.
    pub similarity: Option<f64>,
    /// Every link, birth and death.
    pub flows: Vec<Flow>,
}

/// Each community's profile, centred and of length one, on rows that all models share.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Profiles(Vec<Vec<f32>>);

impl Profiles {
    pub fn push(&mut self, profile: impl Iterator<Item = f32>) {
        let values: Vec<f64> = profile.map(f64::from).collect();
        let unit = centred_unit(&values).unwrap_or_else(|| vec![0.0; values.len()]);
        self.0.push(unit.iter().map(|&value| value as f32).collect());
    }

    /// Links these communities to `later` ones whose profiles correlate by `threshold` or more.
    pub fn track(&self, later: &Self, threshold: f64) -> Tracking {
        let [before, after] =
            [self, later].map(|own| own.0.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let (rows, columns) = (before.len(), after.len());
        let mut links =
            if rows * columns > 0 { cross_products(&before[..], &after[..]) } else { Vec::new() };
        links
            .iter_mut()
            .for_each(|link| *link = if *link >= threshold { link.min(1.0) } else { 0.0 });
        let link = |from: usize, to: usize| links[from * columns + to];
        let matches = best_assignment(&links, columns);

        let unlinked = |from, to, change| Flow { from, to, correlation: None, change };
        let mut flows = Vec::new();
        for from in 0..rows {
            let (first, matched) = (flows.len(), matches.iter().find(|pair| pair[0] == from));
            flows.extend((0..columns).filter(|&to| link(from, to) > 0.0).map(|to| {
                let change = match matched {
                    Some(pair) if pair[1] == to => Change::Continues,
                    Some(_) => Change::Splits,
                    None => Change::Merges,
                };
                Flow { from: Some(from), to: Some(to), correlation: Some(link(from, to)), change }
            }));
            if flows.len() == first {
                flows.push(unlinked(Some(from), None, Change::Dies));
            }
        }
        let born = (0..columns).filter(|&to| (0..rows).all(|from| link(from, to) == 0.0));
        flows.extend(born.map(|to| unlinked(None, Some(to), Change::Born)));
        let kept = matches.iter().fold(0.0, |sum, &[from, to]| sum + link(from, to));
        Tracking { similarity: ratio(kept, rows.max(columns) as f64), flows }
    }
}
