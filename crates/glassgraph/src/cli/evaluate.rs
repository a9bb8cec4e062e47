//! The flags of `evaluate`, and the job that they make.

use std::path::PathBuf;

use crate::{Error, EvaluateJob, EvaluateSettings, Metric, ProbeSplit, Result, VectorKind};
use clap::{ArgGroup, Args};

#[derive(Args)]
#[command(after_help = "\
Examples:
  glassgraph evaluate out
  glassgraph evaluate out --label 'NR-*,SR-*' --split scaffold
  glassgraph evaluate out --labels assays.csv --truth rationale_atoms.csv
  glassgraph evaluate seed0 seed1 seed2")]
#[command(group(ArgGroup::new("tables").multiple(true).args(["labels", "split_file", "truth"])))]
pub struct Evaluate {
    /// Folders that embed wrote; several runs on the same data are also compared
    #[arg(required = true, value_name = "DIR")]
    runs: Vec<PathBuf>,
    /// Work out only these
    #[arg(long, value_name = "METRICS", value_delimiter = ',')]
    only: Vec<Metric>,
    /// Leave out the trivial alternatives
    #[arg(long)]
    no_baselines: bool,
    /// Sample items and size explanations as the INGENIOUS paper does
    #[arg(long)]
    paper: bool,
    /// Probe the vectors of the unweighted graphs, as the paper does for collections
    #[arg(long)]
    raw: bool,
    /// Fixes folds, samples and ties
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Add no plots to the run's HTML report
    #[arg(long)]
    no_report: bool,
    #[command(flatten)]
    compute: super::flags::Compute,

    /// What to predict; `NR-*` stands for all that start so [default: the data's labels]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',', help_heading = "Labels")]
    label: Vec<String>,
    /// Take labels from this table, joined by id
    #[arg(long, value_name = "FILE", help_heading = "Labels")]
    labels: Option<PathBuf>,
    /// Predict grades or counts as numbers, and not as classes
    #[arg(long, help_heading = "Labels")]
    numeric: bool,
    /// The ids, or SMILES, in --labels, --split-file and --truth
    #[arg(long, value_name = "COLUMN", requires = "tables", help_heading = "Labels")]
    id: Option<String>,
    /// A column of train, validation or test; or `scaffold` [default: the data's split, or folds]
    #[arg(long, value_name = "COLUMN", help_heading = "Labels")]
    split: Option<String>,
    /// Take the split from this table, joined by id
    #[arg(long, value_name = "FILE", help_heading = "Labels")]
    split_file: Option<PathBuf>,
    /// Cross-validate, even if the data has a split [default: 5]
    #[arg(long, value_name = "N", conflicts_with = "split_file", help_heading = "Labels")]
    folds: Option<usize>,
    /// Train on this share of the items and test on the rest, five times
    #[arg(long, value_name = "FRACTION", conflicts_with_all = ["split", "split_file", "folds"], help_heading = "Labels")]
    train_share: Option<f64>,

    /// A table of the edges, atoms or nodes that are known to matter
    #[arg(long, value_name = "FILE", help_heading = "Ground truth")]
    truth: Option<PathBuf>,
    /// Its flags, or its lists of atoms
    #[arg(long, value_name = "COLUMN", requires = "truth", help_heading = "Ground truth")]
    truth_column: Option<String>,
    /// It explains only this class: clear the others' marks, and skip this one's unmarked graphs
    #[arg(long, value_name = "CLASS", allow_hyphen_values = true, help_heading = "Ground truth")]
    truth_class: Option<String>,

    #[command(flatten)]
    moved: super::flags::Moved,
}

impl Evaluate {
    pub fn job(mut self) -> Result<EvaluateJob> {
        let by_scaffold =
            self.split.take_if(|name| name == "scaffold" && self.split_file.is_none());
        let mut settings =
            if self.paper { EvaluateSettings::paper() } else { EvaluateSettings::default() };
        settings.split = match (by_scaffold, self.folds) {
            (Some(_), folds) => ProbeSplit::Scaffolds(folds.unwrap_or(ProbeSplit::FOLDS)),
            (None, Some(_)) if self.split.is_some() => {
                return Err(Error::Input("--folds does not apply to a split that is given".into()));
            }
            (None, Some(folds)) => ProbeSplit::Folds(folds),
            (None, None) => self.train_share.map_or(ProbeSplit::Usual, ProbeSplit::TrainShare),
        };
        if !self.only.is_empty() {
            settings.metrics = self.only;
        }
        if self.raw {
            settings.probe_vectors = VectorKind::Raw;
        }
        (settings.baselines, settings.seed) = (!self.no_baselines, self.seed);
        Ok(EvaluateJob {
            runs: self.runs,
            data: self.moved.data,
            nodes: self.moved.nodes,
            graphs: self.moved.graphs,
            labels: self.label,
            labels_file: self.labels,
            numeric: self.numeric,
            split: self.split,
            split_file: self.split_file,
            truth_file: self.truth,
            truth_column: self.truth_column,
            truth_class: self.truth_class,
            id: self.id,
            settings,
            device: self.compute.device.parse()?,
            keep_report: self.no_report,
        })
    }
}
