//! The analysis of one layer.

pub(super) mod communities;
pub(super) mod companions;
pub(super) mod edges;
pub(super) mod neurons;
pub(super) mod overlap;
pub(super) mod probing;
pub(super) mod quality;
pub(super) mod vectors;

use serde::Serialize;

use self::communities::Community;
use self::companions::Companions;
use self::edges::Edge;
use self::neurons::{Link, Neuron, Status};
use self::overlap::{CommunityMistakes, OverlapTest, Pair};
use self::probing::{Performance, Probing};
use self::quality::{ClassSets, HeldOut, Quality};
use super::task::Labelled;
use super::tracking::{Profiles, Tracking};
use crate::stats::interval::deviation;
use crate::stats::ranks::{Ranked, correlations, rank_columns};
use crate::stats::{choose, largest, louvain, mean, pairs};
use crate::{Detail, Matrix, Scores, Settings};

/// Everything found in one layer. Whatever is undefined, or lacks its input, is `None` or empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Layer {
    /// The name of its [`Matrix`].
    pub name: String,
    /// The mean |ρ| over all pairs of live neurons.
    pub mean_abs_spearman: Option<f64>,
    /// If rows were sampled, the standard deviation of that over several samples.
    pub sample_spread: Option<f64>,
    /// The number of neurons that are always zero.
    pub dead_neurons: usize,
    /// The number that vary by no more than dust.
    pub constant_neurons: usize,
    /// The number that vary in only a few rows.
    pub rare_neurons: usize,
    /// The number left, which everything else describes.
    pub live_neurons: usize,
    /// The mean |r_pb| over all links.
    pub mean_abs_point_biserial: Option<f64>,
    /// The mean over neurons of their largest r_pb.
    pub selectivity: Option<f64>,
    /// The same in b, which does not shrink with the classes' sizes.
    pub balanced_selectivity: Option<f64>,
    /// The mean Jaccard index over the class pairs that have one.
    pub mean_jaccard: Option<f64>,
    /// The modularity of the communities.
    pub modularity: Option<f64>,
    /// The mean adjusted Rand index between them and those of the other Louvain runs.
    pub community_stability: Option<f64>,
    /// The weakest |ρ| worth drawing.
    pub drawing_threshold: Option<f64>,
    /// Semantic quality on the test rows.
    pub quality: Option<Quality>,
    /// Its score on the validation rows.
    pub validation_quality: Option<f64>,
    /// Its mean score on random subsets of neurons, which can be compared between widths. Last
    /// layer only.
    pub subset_quality: Option<f64>,
    /// The oversmoothing measures and the probe.
    #[serde(flatten)]
    pub companions: Companions,
    /// The same layer before training.
    pub untrained: Option<Headline>,
    /// Whether overlap predicts mistakes.
    pub overlap_test: Option<OverlapTest>,
    /// Where mistakes land.
    pub community_mistakes: Option<CommunityMistakes>,
    /// The main figures at a lower and a higher edge threshold.
    pub sensitivity: Vec<Sensitivity>,
    /// How the communities of the layer before became these.
    pub tracking: Option<Tracking>,
    /// Every column, live or not.
    pub neurons: Vec<Neuron>,
    /// The retained edges between neurons.
    pub edges: Vec<Edge>,
    /// The Louvain communities of the positive edges.
    pub communities: Vec<Community>,
    /// Every two classes.
    pub pairs: Vec<Pair>,
}

/// The figures by which layers of different models are set side by side. Each is as in [`Layer`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Headline {
    /// Redundancy.
    pub mean_abs_spearman: Option<f64>,
    /// Neurons left to analyse.
    pub live_neurons: usize,
    /// Overlap.
    pub mean_jaccard: Option<f64>,
    /// The score S on the test rows.
    pub quality: Option<f64>,
    /// The number of directions in use.
    pub effective_rank: Option<f64>,
    /// What a linear model can read.
    pub probe: Option<Performance>,
}

/// What another edge threshold would give.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sensitivity {
    /// The threshold τ.
    pub threshold: f64,
    /// The number of edges between neurons.
    pub edges: usize,
    /// The number of positive edges to classes.
    pub class_edges: usize,
    /// The mean Jaccard index.
    pub mean_jaccard: Option<f64>,
    /// The score S on the test rows.
    pub quality: Option<f64>,
}

/// What all layers of one model share.
pub(super) struct Context<'a> {
    pub settings: &'a Settings,
    pub detail: Detail,
    pub row_count: usize,
    /// The rows that are ranked: all of them, or `sample`.
    pub rows: &'a [usize],
    pub sample: &'a [usize],
    pub classes: usize,
    pub predicted: Option<&'a [u32]>,
    pub labelled: Option<&'a Labelled<'a>>,
    pub test: Option<&'a Scores>,
}

impl Context<'_> {
    pub fn is_sampled(&self) -> bool {
        self.rows.len() < self.row_count
    }

    fn permutations(&self) -> usize {
        if self.detail == Detail::Full { self.settings.permutations } else { 0 }
    }

    fn random(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.settings.seed)
    }

    /// A uniform sample may miss small classes, so held-out rows are then ranked on their own.
    fn held_out(&self, layer: Matrix, ranked: &[Ranked], rows: &[usize]) -> Option<HeldOut> {
        let labelled = self.labelled.filter(|_| self.predicted.is_some())?;
        if !self.is_sampled() {
            return Some(HeldOut::new(ranked, rows, labelled.labels_of(rows), self.classes));
        }
        let room = (self.detail.exact_values(self.settings) / 4 / layer.width() as u64) as usize;
        let rows = choose(rows, room.max(self.sample.len()), &mut self.random());
        let positions = Vec::from_iter(0..rows.len());
        Some(HeldOut::new(
            &rank_columns(layer, &rows),
            &positions,
            labelled.labels_of(&rows),
            self.classes,
        ))
    }

    fn sample_spread(&self, layer: Matrix, live: &[usize]) -> Option<f64> {
        let (all, mut random) = (Vec::from_iter(0..self.row_count), self.random());
        let mut of_sample = |_| {
            let ranked = rank_columns(layer, &choose(&all, self.rows.len(), &mut random));
            mean(live_correlations(&ranked, live).iter().map(|pair| pair.1.abs()))
        };
        deviation(&Vec::from_iter((0..self.settings.samples).filter_map(&mut of_sample)))
    }
}

/// ρ of every two `live` neurons.
fn live_correlations(ranked: &[Ranked], live: &[usize]) -> Vec<([usize; 2], f64)> {
    let rho = correlations(&Vec::from_iter(live.iter().map(|&at| &ranked[at])));
    pairs(live.len()).map(|[a, b]| ([live[a], live[b]], rho[a * live.len() + b])).collect()
}

impl Layer {
    /// Analyses a layer on its own; `tracking` and `untrained` are left for the caller.
    pub(super) fn new(
        context: &Context,
        layer: Matrix,
        is_last: bool,
        companions: Companions,
    ) -> (Self, Profiles) {
        let Context { settings, classes, .. } = *context;
        let full = context.detail == Detail::Full;
        let ranked = rank_columns(layer, context.rows);
        let moments = neurons::class_moments(layer, context.predicted, classes);
        let mut neurons = neurons::describe(layer, &moments, &ranked, classes, settings);
        let live: Vec<usize> =
            (0..layer.width()).filter(|&at| neurons[at].status == Status::Live).collect();

        let rho = live_correlations(&ranked, &live);
        let significant =
            edges::significant(rho.iter().copied(), context.rows.len(), settings.alpha);
        let edges_at = |threshold: f64| {
            significant.iter().filter(move |edge| edge.correlation.abs() >= threshold)
        };
        let edges: Vec<Edge> = edges_at(settings.edge_threshold).copied().collect();
        let partition = louvain::partition(
            layer.width(),
            edges.iter().map(Edge::weighted),
            settings.restarts,
            settings.seed,
        );
        let mut groups = vec![Vec::new(); layer.width()];
        live.iter().for_each(|&at| groups[partition.communities[at]].push(at));
        groups.retain(|group| !group.is_empty());
        for (community, group) in groups.iter().enumerate() {
            group.iter().for_each(|&at| neurons[at].community = Some(community));
        }
        let (communities, homes, profiles) = communities::describe(context, groups, &ranked);

        let sets_of = |chosen: &[usize], threshold| {
            ClassSets::new(&neurons, chosen, settings.alpha, threshold)
        };
        let sets = sets_of(&live, settings.edge_threshold);
        let test = context.labelled.and_then(|rows| context.held_out(layer, &ranked, &rows.test));
        let validation =
            context.labelled.and_then(|rows| context.held_out(layer, &ranked, &rows.validation));
        let score =
            |sets: &ClassSets, rows: &Option<HeldOut>| Some(sets.quality(rows.as_ref()?)?.score);
        let mean_jaccard =
            |sets: &ClassSets| mean(pairs(classes).filter_map(|pair| sets.jaccard(pair)));
        let sensitivity_at = |threshold: f64| {
            let sets = sets_of(&live, threshold);
            Sensitivity {
                threshold,
                edges: edges_at(threshold).count(),
                class_edges: sets.members.iter().map(Vec::len).sum(),
                mean_jaccard: mean_jaccard(&sets),
                quality: score(&sets, &test),
            }
        };
        // Rounded, so that 0.3 − 0.1 is reported as 0.2.
        let thresholds = [-1.0, 1.0].map(|way| {
            ((settings.edge_threshold + way * settings.sensitivity_step) * 1e9).round() / 1e9
        });
        let (columns, mut random) = (Vec::from_iter(0..layer.width()), context.random());
        let subset_score = |_| {
            score(
                &sets_of(
                    &choose(&columns, settings.subset_neurons, &mut random),
                    settings.edge_threshold,
                ),
                &test,
            )
        };

        let probing = context.labelled.and_then(|labelled| Probing::new(layer, labelled));
        let pairs = overlap::describe_pairs(context, &sets, &neurons, &moments, probing.as_ref());
        let count = |status| neurons.iter().filter(|neuron| neuron.status == status).count();
        let selectivity = |part: fn(&Link) -> f64| {
            mean(
                neurons
                    .iter()
                    .filter_map(|neuron| largest(neuron.links.iter().flatten().map(part))),
            )
        };
        let result = Self {
            name: layer.name().to_owned(),
            mean_abs_spearman: mean(rho.iter().map(|pair| pair.1.abs())),
            sample_spread: (full && context.is_sampled())
                .then(|| context.sample_spread(layer, &live))
                .flatten(),
            dead_neurons: count(Status::Dead),
            constant_neurons: count(Status::Constant),
            rare_neurons: count(Status::Rare),
            live_neurons: live.len(),
            mean_abs_point_biserial: mean(
                neurons
                    .iter()
                    .flat_map(|own| own.links.iter().flatten())
                    .map(|link| link.r_pb.abs()),
            ),
            selectivity: selectivity(|link| link.r_pb),
            balanced_selectivity: selectivity(|link| link.b),
            mean_jaccard: mean_jaccard(&sets),
            modularity: partition.modularity,
            community_stability: partition.stability,
            drawing_threshold: full
                .then(|| edges::drawing_threshold(layer.width(), &edges, settings.drawing_mass))
                .flatten(),
            quality: test.as_ref().and_then(|rows| sets.quality(rows)),
            validation_quality: score(&sets, &validation),
            subset_quality: is_last
                .then(|| mean((0..settings.subsets).filter_map(subset_score)))
                .flatten(),
            companions: Companions {
                probe: probing.and_then(|probing| probing.performance),
                ..companions
            },
            untrained: None,
            overlap_test: overlap::test_overlap(context, &sets, &pairs),
            community_mistakes: overlap::community_mistakes(context, &homes),
            sensitivity: thresholds
                .into_iter()
                .filter(|&threshold| full && threshold > 0.0)
                .map(sensitivity_at)
                .collect(),
            tracking: None,
            neurons,
            edges,
            communities,
            pairs,
        };
        (result, profiles)
    }

    /// The main figures.
    pub fn headline(&self) -> Headline {
        Headline {
            mean_abs_spearman: self.mean_abs_spearman,
            live_neurons: self.live_neurons,
            mean_jaccard: self.mean_jaccard,
            quality: self.quality.as_ref().map(|quality| quality.score),
            effective_rank: self.companions.effective_rank,
            probe: self.companions.probe,
        }
    }

    /// The entry of [`Layer::pairs`] for two classes, the lower first.
    pub fn pair(&self, classes: [usize; 2]) -> Option<&Pair> {
        self.pairs
            .binary_search_by_key(&classes, |pair| pair.classes)
            .ok()
            .map(|at| &self.pairs[at])
    }

    /// The columns of the live neurons.
    pub(super) fn live(&self) -> Vec<usize> {
        (0..self.neurons.len()).filter(|&at| self.neurons[at].status == Status::Live).collect()
    }
}
