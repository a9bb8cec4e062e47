//! The report of `embed`.

use std::collections::BTreeSet;

use glassgraph_analysis::Matrix;
use glassgraph_data::words::{printable, some_of};
use glassgraph_data::{
    Answers, Column, Dataset, Encoding, Level, ReadOptions, Sampling, Target, Values, read_sample,
};
use glassgraph_models::{Embedder, Embedding, FeatureImportance, Losses};
use glassgraph_report::{EmbeddingReport, Named, Training};

use crate::embed::{augmenter_note, recipe_name};
use crate::input::Provenance;
use crate::{EmbedJob, Error, Observer, Overview, Result};

/// What a report holds that a [`Dataset`] does not: its title, and the columns to colour by.
#[derive(Clone, Debug)]
pub struct Sources {
    title: String,
    named: Named,
}

impl Sources {
    /// For data in memory, with the names of some of its `features`, and other `targets`.
    pub fn new(
        title: &str,
        dataset: &Dataset,
        features: &[String],
        targets: Vec<Target>,
    ) -> Result<Self> {
        let known = |name: &String| {
            let unknown = || Error::Input(format!("`{name}` is no feature; give its values"));
            Ok(feature(dataset, name)?.ok_or_else(unknown)?.name.clone())
        };
        let features = features.iter().map(known).collect::<Result<_>>()?;
        Ok(Self { title: title.into(), named: Named { targets, features } })
    }

    /// It is called before training, so that a mistyped column is refused at once. `sampling`
    /// is how `dataset` was drawn, if it is a sample.
    pub(crate) fn read(
        job: &EmbedJob,
        (dataset, sampling): (&Dataset, Option<Sampling>),
        encoding: &Encoding,
        observer: &dyn Observer,
    ) -> Result<Self> {
        // A pipe cannot be read twice.
        let can_reread = dataset.reading.files.iter().all(|file| file.is_file());
        let (mut named, mut others) = (Named::default(), Vec::new());
        for name in &job.colour_by {
            match feature(dataset, name)? {
                Some(column) => named.features.push(column.name.clone()),
                None if can_reread => others.push(name.clone()),
                None => {
                    return Err(Error::in_file(&job.data, "--colour-by needs a file, not a pipe"));
                }
            }
        }
        let mut answers = Answers::default();
        let columns = dataset.reading.columns.iter().map(|column| &column.name);
        let is_listed = |name: &str| columns.clone().any(|own| own.eq_ignore_ascii_case(name));
        let joined = match sampling {
            None => answers.use_columns(dataset, (&job.data, &job.read, encoding), &others),
            Some(sampling) => {
                let watch = |done, total| observer.count("Reading colours", done, total).is_err();
                let again = |options: &ReadOptions| {
                    read_sample(&job.data, options, Some(encoding), sampling, &watch)
                        .map(|own| own.0)
                };
                answers.use_columns_by(dataset, (&again, &job.read, encoding), &others)
            }
        };
        joined.map_err(|cause| {
            if observer.should_stop() {
                return Error::Interrupted { resumable: false };
            }
            // They are read as labels are, so the advice that follows the cause is for those.
            let cause = cause.to_string().replace("--label", "--colour-by");
            let cause =
                cause.split("; ").next().filter(|_| others.iter().all(|name| is_listed(name)));
            let all = some_of(columns.clone().map(|name| format!("`{name}`")), 20);
            let cause = cause.map_or(format!("the columns are {all}"), String::from);
            Error::Input(printable(format!(
                "--colour-by cannot use `{}`: {cause}",
                others.join("`, `")
            )))
        })?;
        named.targets = answers.targets;
        Ok(Self { title: Provenance::new(&job.data, &[], None)?.name(), named })
    }

    /// The whole page.
    pub fn page(
        &self,
        (dataset, model, embedding): (&Dataset, &Embedder, &Embedding),
        overview: &Overview,
        losses: &[Losses],
        features: &[FeatureImportance],
    ) -> Result<String> {
        let settings = model.settings();
        let terms: BTreeSet<_> = losses.iter().flat_map(|epoch| epoch.0.keys()).collect();
        let curve = |of: &dyn Fn(&Losses) -> Option<f64>| Vec::from_iter(losses.iter().map(of));
        let total = ("total".to_owned(), curve(&|epoch| epoch.total(&settings.loss)));
        let each =
            terms.into_iter().map(|&term| (term.to_string(), curve(&|epoch| epoch.get(term))));
        let curves =
            [total].into_iter().chain(each).filter(|(_, all)| all.iter().any(Option::is_some));
        let report = EmbeddingReport {
            title: &self.title,
            dataset,
            totals: &overview.totals,
            named: &self.named,
            vectors: Matrix::new("embeddings", &embedding.vectors, embedding.dim)?,
            scores: &embedding.scores,
            members: &overview.members,
            motifs: &overview.motifs,
            features: features
                .iter()
                .filter_map(|own| Some((&*own.name, own.importance?)))
                .collect(),
            training: Training {
                method: recipe_name(settings),
                supervised: settings.method.is_supervised(),
                seed: settings.seed,
                losses: curves.collect(),
                note: augmenter_note(settings.method),
            },
        };
        Ok(report.html())
    }
}

/// The node or edge feature of this name, if there is one. A molecule's features are no columns.
fn feature<'a>(dataset: &'a Dataset, name: &str) -> Result<Option<&'a Column>> {
    let nodes = dataset.node_columns.iter().map(|column| (column, dataset.level == Level::Node));
    let all = nodes.chain(dataset.edge_columns.iter().map(|column| (column, false)));
    let mut all = all.filter(|_| !dataset.is_molecules());
    let exact = all.clone().find(|(column, _)| column.name == name);
    let found = exact.or_else(|| all.find(|(column, _)| column.name.eq_ignore_ascii_case(name)));
    let Some((column, is_of_items)) = found else { return Ok(None) };
    match column.values {
        Values::Categories(_) => Ok(Some(column)),
        Values::Numbers(_) | Values::Times(_) if is_of_items => Ok(Some(column)),
        _ => Err(Error::Input(format!(
            "--colour-by takes categories, or one number for each {}, and `{name}` is neither",
            dataset.level.noun()
        ))),
    }
}
