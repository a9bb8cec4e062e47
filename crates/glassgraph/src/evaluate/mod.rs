//! The `evaluate` job: a finished run and its input → metrics beside baselines → `metrics.json`.

mod explanations;
mod findings;
mod measure;
mod metrics;
mod probing;
mod saved;
mod settings;
mod summary;

use std::path::{Path, PathBuf};

use glassgraph_analysis::{Agreement, Matrix};
use glassgraph_data::{Answers, SideFile};

pub use self::measure::Embedded;
pub use self::metrics::{
    Baseline, Faithfulness, Figures, KeptEdges, Metrics, Probing, RunAgreement, StrictDeletion,
    Task,
};
use self::saved::Saved;
pub use self::settings::{EvaluateSettings, Metric, ProbeSplit, Sampling, VectorKind};
use crate::output::{Output, json};
use crate::reopen::Origin;
use crate::report::{REPORT, with_evaluation};
use crate::{Device, Error, Observer, Result};

const METRICS: &str = "metrics.json";

/// Which runs to score, and against what.
#[derive(Clone, Debug, Default)]
pub struct EvaluateJob {
    /// Folders that `embed` wrote. Several must be of the same data, and are also compared.
    pub runs: Vec<PathBuf>,
    /// Where their input is now, if it has moved or changed.
    pub data: Option<PathBuf>,
    /// Where its node table is now.
    pub nodes: Option<PathBuf>,
    /// Where its graph table is now.
    pub graphs: Option<PathBuf>,
    /// The columns to predict, in `labels_file` or else in the input; by default, its own labels.
    pub labels: Vec<String>,
    /// A table of labels.
    pub labels_file: Option<PathBuf>,
    /// Whether labels are numbers even where they look like classes.
    pub numeric: bool,
    /// The column of the split, in `split_file`, or else in `labels_file`, or else in the input.
    pub split: Option<String>,
    /// A table with a split.
    pub split_file: Option<PathBuf>,
    /// A table of the edges, atoms or nodes of the known explanation.
    pub truth_file: Option<PathBuf>,
    /// Its column of flags, or of lists of atoms.
    pub truth_column: Option<String>,
    /// The only class that the ground truth explains; see [`Answers::explain_only`].
    pub truth_class: Option<String>,
    /// The column of ids in those three tables.
    pub id: Option<String>,
    /// What to measure.
    pub settings: EvaluateSettings,
    /// Where the models compute.
    pub device: Device,
    /// Whether to leave each run's report as it is.
    pub keep_report: bool,
}

impl EvaluateJob {
    /// Scores one run in every way that its data allows.
    pub fn new(run: impl AsRef<Path>) -> Self {
        Self { runs: vec![run.as_ref().into()], ..Self::default() }
    }

    fn has_split(&self) -> bool {
        self.split.is_some() || self.split_file.is_some()
    }

    fn answers(&self, run: &Saved) -> Result<Answers> {
        let (dataset, encoding) = (&run.dataset, run.model.encoding());
        let named =
            [&self.labels[..], self.split.as_slice(), self.truth_column.as_slice()].concat();
        let (mut answers, input) =
            (Answers::of(dataset), (run.path.as_path(), &run.options, encoding));
        let open = |path: &Option<PathBuf>| -> Result<_> {
            let Some(path) = path else { return Ok(None) };
            let mut file = SideFile::open(path, self.id.as_deref(), &named)?;
            Ok(Some((file.view(dataset, input)?, file)))
        };
        let labels = open(&self.labels_file)?;
        match &labels {
            Some((view, file)) => answers.join_labels(view, encoding, file, &self.labels)?,
            None if self.labels.is_empty() => {}
            None => answers.use_columns(dataset, input, &self.labels)?,
        }
        let column = self.split.as_deref();
        let beside_labels =
            labels.filter(|(_, file)| column.is_some_and(|column| file.has(column)));
        match (open(&self.split_file)?.or(beside_labels), column) {
            (Some((view, file)), _) => answers.join_split(&view, &file, column)?,
            (None, Some(column)) => answers.use_split_column(dataset, input, column)?,
            (None, None) => {}
        }
        if let Some((view, file)) = open(&self.truth_file)? {
            answers.join_truth(&view, &file, self.truth_column.as_deref())?;
        }
        if let Some(class) = &self.truth_class {
            answers.explain_only(dataset, class)?;
        }
        if self.numeric {
            answers.use_numbers()?;
        }
        let has_split = self.has_split() || self.settings.split != ProbeSplit::Usual;
        if answers.targets.is_empty() && (has_split || self.numeric) {
            let what = if has_split { "a split" } else { "--numeric" };
            return Err(Error::Input(format!(
                "{what} applies only to labels, and there are none; pass --label or --labels"
            )));
        }
        Ok(answers)
    }
}

/// A finished `evaluate` job. It prints as a summary.
#[derive(Clone, Debug)]
pub struct EvaluateRun {
    /// Each folder, with what was written to its `metrics.json`.
    pub runs: Vec<(PathBuf, Metrics)>,
    /// The reports to which plots were added.
    pub reports: Vec<PathBuf>,
    device: Device,
}

/// Scores the saved files of finished runs, and adds `metrics.json` to each folder and plots to its
/// report.
pub fn evaluate(job: &EvaluateJob, observer: &dyn Observer) -> Result<EvaluateRun> {
    let (mut outputs, mut runs, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    for folder in &job.runs {
        // First without the lock, which would leave a trace beside a mistyped name.
        Origin::of(folder)?;
        let place = folder.canonicalize().ok();
        if seen.contains(&place) {
            return Err(Error::in_file(folder, "this run is named twice"));
        }
        seen.push(place);
        let output = Output::amend(folder, METRICS)?;
        output.begin(observer, "Reading")?;
        runs.push(Saved::open(folder, job)?);
        outputs.push(output);
    }
    let agreement = agreement(&runs)?;
    let mut settings = job.settings.clone();
    if job.has_split() {
        settings.split = ProbeSplit::Given;
    }
    let mut results = Vec::new();
    for run in &runs {
        let answers = job.answers(run)?;
        settings.is_training_data = run.is_training_data;
        let mut metrics = run.embedded().measure(&answers, &settings, observer)?;
        metrics.warnings.splice(..0, run.warnings.iter().cloned().chain(answers.notes));
        results.push((run.folder.clone(), Metrics { agreement: agreement.clone(), ..metrics }));
    }
    let mut reports = Vec::new();
    for (output, (folder, metrics)) in outputs.into_iter().zip(&results) {
        let mut files = vec![(METRICS, json(metrics))];
        let earlier = (!job.keep_report).then(|| output.earlier_text(REPORT)).flatten();
        if let Some(page) = earlier.and_then(|page| with_evaluation(&page, metrics)) {
            files.push((REPORT, page.into_bytes()));
            reports.push(folder.join(REPORT));
        }
        output.add(&files)?;
    }
    Ok(EvaluateRun { runs: results, reports, device: job.device })
}

fn agreement(runs: &[Saved]) -> Result<Option<RunAgreement>> {
    let mut pairs = Vec::new();
    for (at, first) in runs.iter().enumerate() {
        for second in &runs[at + 1..] {
            let (a, b) = (&first.dataset, &second.dataset);
            if (a.level, &a.graphs, a.item_ids()) != (b.level, &b.graphs, b.item_ids()) {
                let problem = format!(
                    "it is of other data than {}; evaluate them one at a time",
                    first.folder.display()
                );
                return Err(Error::in_file(&second.folder, problem));
            }
            let [a, b] = [first, second]
                .map(|run| Matrix::new("the embedding", &run.embedding.vectors, run.embedding.dim));
            let scores = [first, second].map(|run| run.embedding.scores.as_slice());
            pairs.push(Agreement::new(&first.dataset.graphs, [a?, b?], scores));
        }
    }
    let runs = runs.iter().map(|run| run.folder.display().to_string()).collect();
    Ok((!pairs.is_empty()).then(|| RunAgreement { runs, mean: Agreement::mean(&pairs), pairs }))
}
