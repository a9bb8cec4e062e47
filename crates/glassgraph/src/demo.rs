use std::fmt;
use std::path::{Path, PathBuf};

use glassgraph_analysis::{Matrix, cross_validated_accuracy, roc_auc};
use glassgraph_data::Labels;
use glassgraph_models::Architecture;

use crate::report::REPORT;
use crate::{
    EmbedJob, EmbedRun, GenerateJob, InspectJob, InspectRun, Observer, Result, Settings, embed,
    generate, inspect,
};

/// The outcome of [`demo`]. It prints as a summary.
#[derive(Debug)]
pub struct Demo {
    /// The run on BA2Motifs.
    pub embedded: EmbedRun,
    /// How often a linear probe on the vectors names a held-out graph's motif.
    pub probe_accuracy: Option<f64>,
    /// How often a motif's edge scores above another edge.
    pub edge_auc: Option<f64>,
    /// The sweep on Tree-Cycles.
    pub inspected: InspectRun,
    /// Where the reports of the two are.
    pub reports: [PathBuf; 2],
}

/// Generates graphs with planted motifs, embeds them without their labels, and only then scores
/// the result; then inspects classifiers of a generated network. All of it goes into folders within
/// `folder`.
pub fn demo(folder: &Path, seed: u64, force: bool, observer: &dyn Observer) -> Result<Demo> {
    let mut data = GenerateJob { force, ..GenerateJob::new("ba2motifs", folder.join("ba2motifs")) };
    data.options.seed = seed;
    generate(&data)?;
    let settings = Settings { seed, ..Settings::default() };
    let job = EmbedJob { force, ..EmbedJob::train(&data.output, folder.join("embed"), settings) };
    let (embedded, embedding_report) = (embed(&job, observer)?, job.output.join(REPORT));

    let EmbedRun { dataset, embedding, .. } = &embedded;
    let vectors = Matrix::new("embeddings", &embedding.vectors, embedding.dim)?;
    let probe_accuracy = match &dataset.labels {
        Some(Labels::Classes(classes)) => {
            cross_validated_accuracy(vectors, &classes.codes, 5, seed)?
        }
        _ => None,
    };
    let edge_auc = dataset.edge_truth.as_ref().and_then(|truth| roc_auc(&embedding.scores, truth));

    let mut data =
        GenerateJob { force, ..GenerateJob::new("tree-cycles", folder.join("tree-cycles")) };
    data.options.seed = seed;
    generate(&data)?;
    let mut job = InspectJob { force, ..InspectJob::sweep(&data.output, folder.join("inspect")) };
    job.settings.seed = seed;
    // All nodes have the same features, so only a sum can count a node's neighbours.
    job.settings.model.architecture = Architecture::Gin;
    let reports = [embedding_report, job.output.join(REPORT)];
    Ok(Demo { embedded, probe_accuracy, edge_auc, inspected: inspect(&job, observer)?, reports })
}

impl fmt::Display for Demo {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figure =
            |value: Option<f64>| value.map_or("undefined".into(), |value| format!("{value:.3}"));
        writeln!(
            out,
            "embed: each generated graph is a random tree with a house or a five-cycle attached."
        )?;
        writeln!(out, "{}", self.embedded)?;
        let (accuracy, auc) = (figure(self.probe_accuracy), figure(self.edge_auc));
        writeln!(
            out,
            "Probe accuracy: {accuracy} (the vectors tell house from cycle; chance is 0.5)"
        )?;
        writeln!(out, "Edge AUC: {auc} (the motif's edges outscore the tree's; chance is 0.5)")?;
        writeln!(
            out,
            "\ninspect: how deep must a GIN be to find the cycles planted in one large tree?\n"
        )?;
        writeln!(out, "{}", self.inspected)?;
        let [embedding, inspection] = self.reports.each_ref().map(|report| report.display());
        writeln!(out, "Open the two reports in a browser:\n  {embedding}\n  {inspection}")
    }
}
