//! The whole evaluation, in memory.

use std::borrow::Cow;
use std::collections::BTreeMap;

use glassgraph_analysis::{Matrix, Probe, UNKNOWN, mean, sample};
use glassgraph_data::{Answers, Dataset, Inputs, Part, TargetValues};
use glassgraph_models::{Embedder, Embedding};

use super::{Baseline, EvaluateSettings, Figures, Metric, Metrics, Sampling, VectorKind, findings};
use crate::{Error, Observer, Result};

/// A model, and what it made of a dataset.
#[derive(Clone, Copy, Debug)]
pub struct Embedded<'a> {
    /// The data.
    pub dataset: &'a Dataset,
    /// The model.
    pub model: &'a Embedder,
    /// A vector per item and a score per edge.
    pub embedding: &'a Embedding,
}

impl<'a> Embedded<'a> {
    pub(super) fn vectors(&self, kind: VectorKind, inputs: &Inputs) -> Cow<'a, [f32]> {
        if kind == VectorKind::Saved {
            return self.embedding.vectors.as_slice().into();
        }
        self.model.encode(inputs, None).into()
    }

    /// The accuracy on the validation items of one plain probe that is fitted on the training items
    /// of `answers`: what the paper chooses its epoch by. `None` without classes and such a split.
    pub fn validation_accuracy(&self, answers: &Answers, kind: VectorKind) -> Result<Option<f64>> {
        let values = answers.targets.first().map(|target| &target.values);
        let (Some(TargetValues::Classes(classes)), Some(parts)) = (values, &answers.split) else {
            return Ok(None);
        };
        let [train, validation] = [Part::Train, Part::Validation].map(|part| {
            Vec::from_iter(
                (0..parts.len()).filter(|&row| parts[row] == part && classes.codes[row] != UNKNOWN),
            )
        });
        let vectors = self.vectors(kind, &self.model.encoding().apply(self.dataset)?);
        let vectors = Matrix::new("the embedding", &vectors, self.embedding.dim)?;
        Ok(Probe::fit(vectors, &classes.codes, &train).and_then(|probe| {
            let guesses = probe.predict(vectors, &validation).into_iter().zip(&validation);
            mean(guesses.map(|(class, &row)| f64::from(class == classes.codes[row])))
        }))
    }

    /// Works out the metrics that `settings` asks for. [`Answers::of`] gives the dataset's own.
    pub fn measure(
        &self,
        answers: &Answers,
        settings: &EvaluateSettings,
        observer: &dyn Observer,
    ) -> Result<Metrics> {
        let Self { dataset, model, embedding } = *self;
        let rows = settings.rows.clone().unwrap_or_else(|| (0..dataset.item_count()).collect());
        self.check(answers, &rows)?;
        let inputs = model.encoding().apply(dataset)?;
        let untrained = settings.baselines.then(|| model.untrained(&inputs));
        let untrained_embedding =
            untrained.as_ref().map(|model| model.embed(&inputs)).transpose()?;
        let untrained = (untrained.as_ref().zip(untrained_embedding.as_ref()))
            .map(|(model, embedding)| Embedded { dataset, model, embedding });
        let mut metrics = Metrics {
            level: dataset.level,
            items: rows.len(),
            figures: Figures::default(),
            baselines: BTreeMap::new(),
            findings: Vec::new(),
            warnings: Vec::new(),
            probe: None,
            kept_edges: None,
            faithfulness: None,
            strict: None,
            wasserstein: None,
            scores: None,
            agreement: None,
            settings: settings.clone(),
        };
        let exam = Exam {
            own: *self,
            untrained,
            inputs: &inputs,
            answers,
            settings,
            rows: &rows,
            observer,
        };
        if settings.wants(Metric::Probe) || settings.wants(Metric::Kept) {
            exam.probe(&mut metrics)?;
        }
        if !embedding.scores.is_empty() {
            exam.explanations(&mut metrics)?;
        }
        metrics.findings = findings::of(&metrics);
        metrics.findings.extend(exam.gaps(&metrics).map(String::from));
        Ok(metrics)
    }

    fn check(&self, answers: &Answers, rows: &[usize]) -> Result<()> {
        let (items, edges) = (self.dataset.item_count(), self.dataset.graphs.edges().len());
        let Embedding { dim, vectors, scores } = self.embedding;
        let fits_items = |values: &TargetValues| match values {
            TargetValues::Classes(classes) => classes.codes.len() == items,
            TargetValues::Numbers(numbers) => numbers.len() == items,
        };
        let fits = [
            ("the model", self.model.level() == self.dataset.level),
            ("the embedding", vectors.len() == items * dim && scores.len() == edges),
            ("a label", answers.targets.iter().all(|target| fits_items(&target.values))),
            ("the split", answers.split.as_ref().is_none_or(|parts| parts.len() == items)),
            (
                "the ground truth",
                answers.edge_truth.as_ref().is_none_or(|truth| truth.len() == edges),
            ),
            ("the choice of rows", rows.iter().all(|&row| row < items)),
        ];
        match fits.into_iter().find(|(_, fits)| !fits) {
            Some((what, _)) => Err(Error::Input(format!("{what} does not fit the dataset"))),
            None => Ok(()),
        }
    }
}

/// What every metric starts from.
pub(super) struct Exam<'a> {
    pub(super) own: Embedded<'a>,
    /// Present if baselines are wanted.
    pub(super) untrained: Option<Embedded<'a>>,
    pub(super) inputs: &'a Inputs<'a>,
    pub(super) answers: &'a Answers,
    pub(super) settings: &'a EvaluateSettings,
    pub(super) rows: &'a [usize],
    observer: &'a dyn Observer,
}

impl Exam<'_> {
    /// Announces a stage, unless the job is to stop.
    pub(super) fn begin(&self, stage: &str) -> Result<()> {
        self.observer.begin(stage)
    }

    /// Why some figures that were asked for are undefined.
    fn gaps(&self, metrics: &Metrics) -> impl Iterator<Item = &'static str> + use<> {
        let (wants, has_edges) =
            (|metric| self.settings.wants(metric), !self.own.embedding.scores.is_empty());
        let gaps = [
            (
                wants(Metric::Probe) && self.answers.targets.is_empty(),
                "There are no labels to score the vectors by; --label or --labels gives some.",
            ),
            (!has_edges, "There are no edges to score."),
            (
                wants(Metric::Edges) && has_edges && metrics.figures.edges.edge_auc.is_none(),
                "Edge AUC needs to know which edges are in the true explanation and which are not; --truth says so.",
            ),
        ];
        gaps.into_iter().filter(|gap| gap.0).map(|gap| gap.1)
    }

    /// The scored items or, under the paper's sampling, those of one `part` of the split if it has any.
    pub(super) fn part(&self, part: Part) -> Vec<usize> {
        let parts =
            self.answers.split.as_ref().filter(|_| self.settings.sampling == Sampling::Paper);
        let mut rows = self.rows.to_vec();
        if let Some(parts) = parts.filter(|parts| rows.iter().any(|&row| parts[row] == part)) {
            rows.retain(|&row| parts[row] == part);
        }
        rows
    }

    /// A sample of [`Exam::part`] for training, of a size for each kind of sampling.
    pub(super) fn sample(&self, wide: usize, paper: usize) -> Vec<usize> {
        let count = if self.settings.sampling == Sampling::Paper { paper } else { wide };
        sample(&self.part(Part::Train), count, self.settings.seed)
    }
}

impl Metrics {
    pub(super) fn baseline(&mut self, baseline: Baseline) -> &mut Figures {
        self.baselines.entry(baseline).or_default()
    }
}
