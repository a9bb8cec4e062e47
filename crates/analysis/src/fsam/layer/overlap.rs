//! Overlap between classes, set against the mistakes between them.

use serde::Serialize;

use super::probing::Probing;
use super::quality::ClassSets;
use super::{Context, Neuron};
use crate::Scores;
use crate::stats::mantel::{Mantel, mantel};
use crate::stats::moments::Moments;
use crate::stats::{pairs, ratio};

/// Two classes, as one layer holds them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pair {
    /// The classes, the lower first.
    pub classes: [usize; 2],
    /// The Jaccard index of their neuron sets; undefined if either is empty.
    pub jaccard: Option<f64>,
    /// The same of their positive links' strengths, with no threshold.
    pub soft_jaccard: Option<f64>,
    /// The correlation, over neurons, between their links.
    pub similarity: Option<f64>,
    /// The probe's ROC AUC between their held-out rows: 0.5 if nothing tells them apart.
    pub separation: Option<f64>,
    /// The standard error that `separation` would have at 0.5.
    pub separation_error: Option<f64>,
    /// `separation` before training.
    pub untrained_separation: Option<f64>,
    /// Test rows of either that were taken for the other.
    pub mistakes: Option<usize>,
    /// Those as a share of both classes' test rows.
    pub mistake_rate: Option<f64>,
    /// That share for label propagation.
    pub topology_mistake_rate: Option<f64>,
    /// Edges between their labelled nodes.
    pub edges: Option<usize>,
    /// The neurons in both sets, from the most suspect down.
    pub shared: Vec<Suspect>,
}

/// A neuron that stands for both classes of a pair.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Suspect {
    /// Its column.
    pub neuron: usize,
    /// Its weaker link, discounted by how well it tells the two classes apart.
    pub suspicion: f64,
}

/// Whether overlap predicts mistakes. This measures neither the amount of overlap nor quality.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OverlapTest {
    /// Jaccard indices against counts of mistakes: the paper's R.
    pub counts: Option<Mantel>,
    /// The same against rates, which class size does not drive.
    pub rates: Option<Mantel>,
    /// Edges between classes against counts of mistakes: what topology alone explains.
    pub topology: Option<Mantel>,
    /// Classes left out for having no neurons or no test rows.
    pub omitted: Vec<usize>,
}

/// Where the test mistakes land, relative to the class communities.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CommunityMistakes {
    /// Each class community; a class without one is a group of its own.
    pub groups: Vec<GroupMistakes>,
    /// The share of mistakes that stay within a group.
    pub within_share: Option<f64>,
    /// Its mean over random groups of the same sizes.
    pub chance_share: Option<f64>,
    /// The share of those that keep at least as many mistakes within.
    pub p_value: Option<f64>,
}

/// The mistakes made on one group of classes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupMistakes {
    /// The neuron community that the classes belong to.
    pub community: Option<usize>,
    /// The classes.
    pub classes: Vec<usize>,
    /// Their rows that were given another class of the group.
    pub within: usize,
    /// Their rows that were given a class outside it.
    pub outside: usize,
}

pub(super) fn describe_pairs(
    context: &Context,
    sets: &ClassSets,
    neurons: &[Neuron],
    moments: &[Vec<Moments>],
    probing: Option<&Probing>,
) -> Vec<Pair> {
    let pair = |classes @ [a, b]: [usize; 2]| {
        let suspect = |neuron: usize| {
            let (links, moments) = (&neurons[neuron].links, &moments[neuron]);
            let contrast = moments[a].balanced(moments[b]).unwrap_or(0.0);
            Some(Suspect {
                neuron,
                suspicion: links[a]?.b.min(links[b]?.b) * (1.0 - contrast.abs()),
            })
        };
        let mut shared: Vec<Suspect> = sets.shared(classes).filter_map(suspect).collect();
        shared.sort_by(|a, b| b.suspicion.total_cmp(&a.suspicion));
        let (separation, separation_error) =
            probing.and_then(|probing| probing.separation(classes)).unzip();
        let rate = |scores: &Scores| {
            let rows = (b < scores.confusion.len()).then(|| scores.size(a) + scores.size(b))?;
            ratio(scores.mistakes(classes) as f64, rows as f64)
        };
        Pair {
            classes,
            jaccard: sets.jaccard(classes),
            soft_jaccard: sets.soft_jaccard(classes),
            similarity: sets.similarity(classes),
            separation,
            separation_error,
            untrained_separation: None,
            mistakes: context.test.map(|test| test.mistakes(classes)),
            mistake_rate: context.test.and_then(rate),
            topology_mistake_rate: context.labelled.and_then(|own| rate(own.propagation.as_ref()?)),
            edges: context.labelled.and_then(|labelled| labelled.edges_between(classes)),
            shared,
        }
    };
    pairs(context.classes).map(pair).collect()
}

pub(super) fn test_overlap(
    context: &Context,
    sets: &ClassSets,
    pairs: &[Pair],
) -> Option<OverlapTest> {
    let test = context.test?;
    let usable: Vec<bool> = (0..context.classes)
        .map(|class| !sets.members[class].is_empty() && test.size(class) > 0)
        .collect();
    let omitted: Vec<usize> = (0..context.classes).filter(|&class| !usable[class]).collect();
    let values = |value: fn(&Pair) -> Option<f64>| {
        let kept = pairs.iter().filter(|pair| pair.classes.iter().all(|&class| usable[class]));
        kept.map(value).collect::<Option<Vec<f64>>>()
    };
    let compare = |left, right| {
        let size = context.classes - omitted.len();
        mantel(size, &values(left)?, &values(right)?, context.permutations(), context.settings.seed)
    };
    let mistakes = |pair: &Pair| Some(pair.mistakes? as f64);
    Some(OverlapTest {
        counts: compare(|pair| pair.jaccard, mistakes),
        rates: compare(|pair| pair.jaccard, |pair| pair.mistake_rate),
        topology: compare(|pair| Some(pair.edges? as f64), mistakes),
        omitted,
    })
}

/// `homes` gives each class's community.
pub(super) fn community_mistakes(
    context: &Context,
    homes: &[Option<usize>],
) -> Option<CommunityMistakes> {
    let test = context.test?;
    let together = |[a, b]: [usize; 2]| a == b || (homes[a].is_some() && homes[a] == homes[b]);
    let group_led_by = |first: usize| {
        let classes: Vec<usize> =
            (0..homes.len()).filter(|&class| together([first, class])).collect();
        (classes[0] == first).then(|| {
            let within =
                pairs(classes.len()).map(|pair| test.mistakes(pair.map(|at| classes[at]))).sum();
            let wrong: usize =
                classes.iter().map(|&class| test.size(class) - test.confusion[class][class]).sum();
            GroupMistakes { community: homes[first], classes, within, outside: wrong - within }
        })
    };
    let groups: Vec<GroupMistakes> = (0..homes.len()).filter_map(group_led_by).collect();
    let joined: Vec<f64> = pairs(homes.len()).map(|pair| f64::from(together(pair))).collect();
    let mistakes: Vec<f64> = pairs(homes.len()).map(|pair| test.mistakes(pair) as f64).collect();
    // Permuting the classes draws exactly the random groups of the same sizes.
    let permuted =
        mantel(homes.len(), &joined, &mistakes, context.permutations(), context.settings.seed);
    Some(CommunityMistakes {
        within_share: ratio(
            groups.iter().map(|group| group.within as f64).sum(),
            mistakes.iter().sum(),
        ),
        chance_share: ratio(joined.iter().sum(), joined.len() as f64),
        p_value: permuted.and_then(|test| test.p_value),
        groups,
    })
}
