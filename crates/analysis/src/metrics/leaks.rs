//! Features that are the label in disguise.

use glassgraph_data::{Column, Dataset, Features, Inputs, Level, TargetValues, Values};
use rayon::prelude::*;
use serde::Serialize;

use super::trial::strata;
use crate::arrays::class_count;
use crate::stats::{mean, ratio};
use crate::{UNKNOWN, r_squared};

/// Among fewer labelled rows, some feature fits by luck.
const FEWEST_ROWS: usize = 30;
/// So it does for a class that has fewer.
const FEWEST_OF_A_CLASS: usize = 5;
const TELLING_SKILL: f64 = 0.85;

/// A feature that alone nearly gives a label away.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Giveaway {
    /// Its name.
    pub feature: String,
    /// R², or balanced accuracy on a scale from 0 for guessing to 1 for no mistakes.
    pub skill: f64,
}

/// A feature's name and its entries, as a place among the labelled rows and a value.
type Feature<'a> = (&'a String, Vec<(u32, f32)>);

/// The feature that predicts `target` best, if it does so nearly perfectly. `names` are those of the
/// node columns of `inputs`, and then of its edge columns. The sum and the mean are tried over each
/// graph's nodes and edges, or over each node's edges.
pub fn giveaway(
    dataset: &Dataset,
    inputs: &Inputs,
    names: &[String],
    target: &TargetValues,
) -> Option<Giveaway> {
    let (graphs, strata) = (&dataset.graphs, strata(target));
    let rows: Vec<usize> = (0..strata.len()).filter(|&row| strata[row] != UNKNOWN).collect();
    if rows.len() < FEWEST_ROWS {
        return None;
    }
    let mut places = vec![None; strata.len()];
    rows.iter().zip(0..).for_each(|(&row, place)| places[row] = Some(place));
    let (node_names, edge_names) = names.split_at(inputs.nodes.width());
    let nodes = (&inputs.nodes, node_names, &dataset.node_columns[..]);
    let edges = inputs.edges.as_ref().map(|edges| (edges, edge_names, &dataset.edge_columns[..]));
    let mut found = Vec::new();
    // Each of the `owners` gives an item for each node or edge.
    let mut search = |table, owners: &[&[u32]]| {
        let members = owners.iter().flat_map(|owners| owners.iter().enumerate());
        let members: Vec<(u32, usize)> =
            members.filter_map(|(at, &item)| Some((places[item as usize]?, at))).collect();
        let mut sizes = vec![0.0_f64; rows.len()];
        members.iter().for_each(|member| sizes[member.0 as usize] += 1.0);
        let is_pooled = sizes.iter().any(|&size| size > 1.0);
        let judge = |(name, entries): Feature| {
            let mut sums = vec![0.0; rows.len()];
            entries.iter().for_each(|&(place, value)| sums[place as usize] += f64::from(value));
            let skill = |is_mean: bool| {
                let value = |at: usize| sums[at] / if is_mean { sizes[at].max(1.0) } else { 1.0 };
                let values = rows.iter().enumerate().map(|(at, &row)| (value(at) as f32, row));
                skill(values.collect(), target, &strata)
            };
            let skills =
                [false, true].into_iter().take(1 + usize::from(is_pooled)).filter_map(skill);
            Some(Giveaway { feature: name.clone(), skill: skills.reduce(f64::max)? })
        };
        found.par_extend(features(table, &members).into_par_iter().filter_map(judge));
    };
    if dataset.level == Level::Graph {
        search(nodes, &[&graphs.graph_of_each_node()]);
        edges.into_iter().for_each(|edges| search(edges, &[&graphs.graph_of_each_edge()]));
    } else {
        search(nodes, &[&Vec::from_iter(0..strata.len() as u32)]);
        if let Some(edges) = edges {
            let [sources, targets] =
                [0, 1].map(|end| Vec::from_iter(graphs.edges().iter().map(|ends| ends[end])));
            search(edges, &[&sources, &targets]);
            if graphs.is_directed() {
                search(edges, &[&sources]);
                search(edges, &[&targets]);
            }
        }
    }
    found
        .into_iter()
        .filter(|found| found.skill >= TELLING_SKILL)
        .max_by(|a, b| a.skill.total_cmp(&b.skill))
}

/// The encoded features, with their names, and the columns behind them, at some nodes or edges.
fn features<'a>(
    (encoded, names, columns): (&Features, &'a [String], &'a [Column]),
    members: &[(u32, usize)],
) -> Vec<Feature<'a>> {
    let mut features: Vec<Feature> = names.iter().map(|name| (name, Vec::new())).collect();
    for &(place, row) in members {
        encoded.row(row).for_each(|(at, value)| features[at as usize].1.push((place, value)));
    }
    // No one flag of a category gives away several classes, but the category does.
    for column in columns {
        if let Values::Categories(found) = &column.values {
            let code = |&(place, row): &(u32, usize)| Some((place, 1.0 + found.get(row)? as f32));
            features.push((&column.name, members.iter().filter_map(code).collect()));
        }
    }
    features
}

/// Predicts each row from the others with the same value or, if there are none, the next value.
fn skill(mut values: Vec<(f32, usize)>, target: &TargetValues, strata: &[u32]) -> Option<f64> {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let tied: Vec<_> = values.chunk_by(|a, b| a.0 == b.0).collect();
    // Each run of equal values, the rows that predict it, and how often a row is among those.
    let runs = tied.iter().enumerate().filter_map(|(at, &own)| {
        let beside = [at.checked_sub(1), Some(at + 1)].into_iter().filter_map(|at| tied.get(at?));
        let gap = |other: &[(f32, usize)]| (other[0].0 - own[0].0).abs();
        let next = || beside.min_by(|a, b| gap(a).total_cmp(&gap(b))).map(|&next| (own, next, 0));
        if own.len() > 1 { Some((own, own, 1)) } else { next() }
    });
    if let TargetValues::Numbers(numbers) = target {
        let (mut predicted, mut truth) = (Vec::new(), Vec::new());
        for (own, others, itself) in runs {
            let sum: f64 = others.iter().map(|other| numbers[other.1]).sum();
            for value in own.iter().map(|entry| numbers[entry.1]) {
                predicted.push((sum - value * itself as f64) / (others.len() - itself) as f64);
                truth.push(value);
            }
        }
        return r_squared(&predicted, &truth);
    }
    let (mut hits, mut sizes) = (vec![0; class_count(strata)], vec![0; class_count(strata)]);
    let mut votes = sizes.clone();
    for (own, others, itself) in runs {
        others.iter().for_each(|other| votes[strata[other.1] as usize] += 1);
        for class in own.iter().map(|entry| strata[entry.1] as usize) {
            sizes[class] += 1;
            hits[class] += usize::from(2 * (votes[class] - itself) > others.len() - itself);
        }
        others.iter().for_each(|other| votes[strata[other.1] as usize] = 0);
    }
    let classes = hits.iter().zip(&sizes).filter(|class| *class.1 >= FEWEST_OF_A_CLASS);
    let chance = 1.0 / classes.clone().count() as f64;
    ratio(mean(classes.map(|(&hits, &size)| hits as f64 / size as f64))? - chance, 1.0 - chance)
}
