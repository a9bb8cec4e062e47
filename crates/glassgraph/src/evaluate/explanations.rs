//! How good the edge scores are, and those of their trivial alternatives.

use glassgraph_analysis::{Continuity, EdgeAuc, EdgeBaseline, Matrix, Spread, sample};
use glassgraph_data::{Incidence, Level, Part};
use glassgraph_models::{Curve, Deletion, DeletionCurves, StrictTest};

use super::measure::Exam;
use super::{Baseline, Embedded, Faithfulness, Metric, Metrics, Sampling, StrictDeletion};
use crate::Result;

/// Faithfulness takes items until they have this many edges, since each is encoded 200 times.
const FAITHFULNESS_EDGES: usize = 150_000;
/// Receptive fields overlap, and most of each is far from its node, so fewer edges do.
const RECEPTIVE_EDGES: usize = 50_000;
const STRICT_GRAPHS: usize = 5000;
/// Continuity compares every pair.
const CONTINUITY_GRAPHS: usize = 5000;
/// The paper looks at six batches of training graphs, and deletes edges from a few of each.
const PAPER_BATCHES: usize = 6;
const PAPER_BATCH: usize = 256;
const PAPER_DELETED: usize = 20;

type Rankings = [(Baseline, Vec<f32>)];

impl Exam<'_> {
    pub(super) fn explanations(&self, metrics: &mut Metrics) -> Result<()> {
        let (settings, dataset) = (self.settings, self.own.dataset);
        let trivial = [
            (Baseline::Random, EdgeBaseline::Random),
            (Baseline::Degree, EdgeBaseline::Degree),
            (Baseline::Rarity, EdgeBaseline::Rarity),
            (Baseline::Cycle, EdgeBaseline::Cycle),
        ];
        let rankings: Vec<_> = (trivial.into_iter().filter(|_| settings.baselines))
            .map(|(name, baseline)| (name, baseline.scores(dataset, settings.seed)))
            .collect();
        if settings.wants(Metric::Sparsity) {
            metrics.scores = self.spread(self.own);
            metrics.figures.sparsity = metrics.scores.as_ref().map(|spread| spread.mean);
            if let Some(untrained) = self.untrained {
                metrics.baseline(Baseline::Untrained).sparsity =
                    self.spread(untrained).map(|spread| spread.mean);
            }
        }
        if let Some(truth) =
            self.answers.edge_truth.as_ref().filter(|_| settings.wants(Metric::Edges))
        {
            let graphs = self.graphs(self.part(Part::Test));
            let auc = |scores: &[f32]| EdgeAuc::new(&dataset.graphs, &graphs, scores, truth);
            metrics.figures.edges = auc(&self.own.embedding.scores);
            let untrained = self.untrained.map(|run| (Baseline::Untrained, &run.embedding.scores));
            for (baseline, scores) in
                rankings.iter().map(|(name, scores)| (*name, scores)).chain(untrained)
            {
                metrics.baseline(baseline).edges = auc(scores);
            }
        }
        if settings.wants(Metric::Continuity) && dataset.level == Level::Graph {
            self.begin("Comparing explanations")?;
            metrics.wasserstein = self.continuity(self.own)?;
            metrics.figures.wasserstein_gap = metrics.wasserstein.map(|found| found.gap);
            if let Some(untrained) = self.untrained {
                metrics.baseline(Baseline::Untrained).wasserstein_gap =
                    self.continuity(untrained)?.map(|found| found.gap);
            }
        }
        if settings.wants(Metric::Faithfulness) {
            self.faithfulness(metrics)?;
        }
        if settings.wants(Metric::Strict) {
            self.strict(&rankings, metrics)?;
        }
        Ok(())
    }

    /// The graphs of some items. A network's edges are always scored together.
    fn graphs(&self, items: Vec<usize>) -> Vec<usize> {
        if self.own.dataset.level == Level::Graph { items } else { vec![0] }
    }

    /// Of a value per edge, those of some graphs.
    fn within(&self, graphs: &[usize], values: &[f32]) -> Vec<f32> {
        graphs
            .iter()
            .flat_map(|&graph| &values[self.inputs.graphs.edge_range(graph)])
            .copied()
            .collect()
    }

    fn spread(&self, run: Embedded) -> Option<Spread> {
        let graphs = self.graphs(self.sample(usize::MAX, PAPER_BATCHES * PAPER_BATCH));
        Spread::new(&self.within(&graphs, &run.embedding.scores))
    }

    fn continuity(&self, run: Embedded) -> Result<Option<Continuity>> {
        let graphs = self.sample(CONTINUITY_GRAPHS, PAPER_BATCHES * PAPER_BATCH);
        let vectors = run.vectors(self.settings.neighbour_vectors, self.inputs);
        let vectors = Matrix::new("the embedding", &vectors, run.embedding.dim)?;
        let truth =
            self.answers.edge_truth.as_deref().filter(|_| self.settings.truth_sized_continuity);
        Ok(Continuity::new(self.inputs.graphs, &graphs, vectors, &run.embedding.scores, truth))
    }

    /// The items whose edges are deleted, and the most edges that they may have.
    fn deleted_from(&self) -> (Vec<usize>, usize) {
        let mut items = self.part(Part::Train);
        if self.settings.sampling == Sampling::Wide {
            let is_network = self.own.dataset.level == Level::Node;
            return (items, if is_network { RECEPTIVE_EDGES } else { FAITHFULNESS_EDGES });
        }
        let mut batches = items.len().div_ceil(PAPER_BATCH).min(PAPER_BATCHES);
        if self.own.dataset.level == Level::Node {
            batches = 1;
            if let Some(truth) = &self.answers.edge_truth {
                let links = Incidence::new(self.inputs.graphs);
                items.retain(|&node| {
                    links.of(node).iter().any(|link| truth[link[1] as usize] == Some(true))
                });
            }
        }
        (sample(&items, batches * PAPER_DELETED, self.settings.seed), usize::MAX)
    }

    fn faithfulness(&self, metrics: &mut Metrics) -> Result<()> {
        self.begin("Closing gates")?;
        let ((items, most_edges), seed) = (self.deleted_from(), self.settings.seed);
        let (dataset, scores) = (self.own.dataset, &self.own.embedding.scores);
        let [random, lots] =
            [1, 2].map(|draw| EdgeBaseline::Random.scores(dataset, seed.wrapping_add(draw)));
        let mut shuffled: Vec<_> = lots.into_iter().zip(scores.iter().copied()).collect();
        shuffled.sort_by(|a, b| a.0.total_cmp(&b.0));
        let shuffled: Vec<f32> = shuffled.into_iter().map(|pair| pair.1).collect();
        let truth = (self.answers.edge_truth.as_ref())
            .map(|truth| Vec::from_iter(truth.iter().map(|&mark| f32::from(mark == Some(true)))));
        let opposite = negated(scores);
        let mut rankings = vec![&scores[..], &opposite, &random, &shuffled];
        rankings.extend(truth.as_deref());

        let deletion = Deletion::new(self.own.model, self.inputs, &items, most_edges, seed);
        let mut curves = deletion.curves(scores, &rankings).into_iter();
        let [faithfulness, opposite, random, shuffled] =
            [(); 4].map(|()| curves.next().expect("one for each ranking"));
        metrics.figures.faithfulness_gap = gap(&faithfulness.nodes, &opposite.nodes);
        let (pooled_gap, ground_truth) =
            (gap(&faithfulness.pooled, &opposite.pooled), curves.next());
        metrics.faithfulness = Some(Faithfulness {
            items: deletion.items(),
            pooled_gap,
            faithfulness,
            opposite,
            random,
            shuffled,
            ground_truth,
        });

        if let Some(Embedded { model, embedding, .. }) = self.untrained {
            self.begin("Closing the untrained model's gates")?;
            let (deletion, scores) =
                (Deletion::new(model, self.inputs, &items, most_edges, seed), &embedding.scores);
            let curves: Vec<DeletionCurves> = deletion.curves(scores, &[scores, &negated(scores)]);
            metrics.baseline(Baseline::Untrained).faithfulness_gap =
                gap(&curves[0].nodes, &curves[1].nodes);
        }
        Ok(())
    }

    /// The trivial `rankings` are tested on the trained model, and the untrained model on itself.
    fn strict(&self, rankings: &Rankings, metrics: &mut Metrics) -> Result<()> {
        self.begin("Deleting edges")?;
        let (whole, seed) = (self.own.dataset, self.settings.seed);
        let graphs = self.graphs(sample(self.rows, STRICT_GRAPHS, seed));
        let subset = (whole.level == Level::Graph).then(|| whole.subset(&graphs));
        let (dataset, items) = match &subset {
            Some(subset) => (subset, (0..graphs.len()).collect()),
            None => (whole, self.rows.to_vec()),
        };
        let of = |test: &StrictTest, ranking: &[f32]| test.of(&self.within(&graphs, ranking));

        let (test, scores) =
            (StrictTest::new(self.own.model, dataset, &items, seed)?, &self.own.embedding.scores);
        let Some(top) = of(&test, scores)? else { return Ok(()) };
        metrics.figures.strict_ratio = Some(top.ratio);
        metrics.strict =
            Some(StrictDeletion { items: items.len(), top, bottom: of(&test, &negated(scores))? });
        for (baseline, ranking) in rankings {
            self.begin("Deleting edges")?;
            metrics.baseline(*baseline).strict_ratio = of(&test, ranking)?.map(|found| found.ratio);
        }
        if let Some(Embedded { model, embedding, .. }) = self.untrained {
            let found = of(&StrictTest::new(model, dataset, &items, seed)?, &embedding.scores)?;
            metrics.baseline(Baseline::Untrained).strict_ratio = found.map(|found| found.ratio);
        }
        Ok(())
    }
}

fn negated(scores: &[f32]) -> Vec<f32> {
    scores.iter().map(|score| -score).collect()
}

fn gap(highest: &Option<Curve>, lowest: &Option<Curve>) -> Option<f64> {
    Some(highest.as_ref()?.area - lowest.as_ref()?.area)
}
