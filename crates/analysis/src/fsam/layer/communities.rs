//! Communities of neurons, and the classes that they stand for.

use serde::Serialize;

use super::Context;
use super::quality::profile;
use crate::fsam::tracking::Profiles;
use crate::stats::moments::{Moments, against_the_rest};
use crate::stats::ranks::Ranked;

const TOP_ROWS: usize = 5;

/// Neurons that fire together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Community {
    /// Their columns.
    pub neurons: Vec<usize>,
    /// The classes that it marks better than any other community does.
    pub classes: Vec<usize>,
    /// Its profile's b against each class being predicted.
    pub strengths: Vec<Option<f64>>,
    /// The rows in which it is most active.
    pub top_rows: Vec<usize>,
}

/// Describes groups of neurons. Also gives each class's community, and the profiles for tracking.
pub(super) fn describe(
    context: &Context,
    groups: Vec<Vec<usize>>,
    ranked: &[Ranked],
) -> (Vec<Community>, Vec<Option<usize>>, Profiles) {
    let rows = context.rows;
    let predicted: Option<Vec<u32>> =
        context.predicted.map(|classes| rows.iter().map(|&row| classes[row]).collect());
    let mut profiles = Profiles::default();
    let mut community = |neurons: Vec<usize>| {
        let columns = neurons
            .iter()
            .map(|&at| ranked[at].ranks.iter().copied().map(ranked[at].standardiser()));
        let profile = profile(columns, rows.len());
        match context.is_sampled() {
            true => profiles.push(profile.iter().copied()),
            false => profiles.push(context.sample.iter().map(|&row| profile[row])),
        }
        let mut top: Vec<usize> = Vec::new();
        for (at, &value) in profile.iter().enumerate() {
            if top.get(TOP_ROWS - 1).is_none_or(|&last| value > profile[last]) {
                top.insert(top.partition_point(|&other| profile[other] >= value), at);
                top.truncate(TOP_ROWS);
            }
        }
        let strengths = |predicted: &[u32]| {
            against_the_rest(&Moments::by_group(&profile, predicted, context.classes))
        };
        Community {
            neurons,
            classes: Vec::new(),
            strengths: predicted.as_deref().map_or(vec![None; context.classes], strengths),
            top_rows: top.iter().map(|&at| rows[at]).collect(),
        }
    };
    let mut communities: Vec<Community> = groups.into_iter().map(&mut community).collect();
    let mut home_of = |class: usize| {
        let strengths = communities
            .iter()
            .enumerate()
            .filter_map(|(at, own)| Some((at, own.strengths[class]?)));
        let best = strengths.reduce(|best, next| if next.1 > best.1 { next } else { best });
        let (home, _) = best.filter(|best| best.1 >= context.settings.edge_threshold)?;
        communities[home].classes.push(class);
        Some(home)
    };
    let homes = (0..context.classes).map(&mut home_of).collect();
    (communities, homes, profiles)
}
