//! What a model made of a dataset, and all that can be asked of that.

use std::sync::{Arc, OnceLock};

use glassgraph::data::{Answers, Target};
use glassgraph::models::{Embedder, Embedding, FeatureImportance};
use glassgraph::{
    EvaluateSettings, Metrics, Observer, Overview, Result, Searcher, Sources, drawing,
    with_evaluation,
};
use numpy::ndarray::ArrayView2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, ToPyArray};
use pyo3::prelude::*;
use serde_json::{Map, json};

use crate::dataset::Dataset;
use crate::errors::{InputError, exception, from_json, to_json, with_keywords};
use crate::job::Controls;
use crate::reading::{Columns, values};

#[pyclass(module = "glassgraph._native", frozen)]
pub struct Embedded(Arc<Run>);

struct Run {
    dataset: Dataset,
    model: Arc<Embedder>,
    embedding: Arc<Embedding>,
    features: Vec<FeatureImportance>,
    overview: OnceLock<Overview>,
    searcher: OnceLock<Searcher>,
}

/// The figures of an evaluation, for a report.
#[pyclass(module = "glassgraph._native", frozen)]
pub struct Measured(Metrics);

#[pymethods]
impl Measured {
    /// The main figures of the model and of each baseline.
    fn rows(&self) -> String {
        let baselines = self.0.baselines.iter().map(|(name, figures)| (json!(name), figures));
        to_json(&Vec::from_iter([(json!("model"), &self.0.figures)].into_iter().chain(baselines)))
    }
}

/// A value that is made when it is first needed. No thread waits for another's, which could be of
/// a job that was interrupted.
fn once<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}

impl Run {
    fn overview(&self, observer: &dyn Observer) -> Result<&Overview> {
        once(&self.overview, || {
            observer.begin("Finding motifs")?;
            Overview::new(&self.dataset.0, &self.model, &self.embedding)
        })
    }

    fn searcher(&self, observer: &dyn Observer) -> Result<&Searcher> {
        once(&self.searcher, || {
            let (model, embedding) = ((*self.model).clone(), self.embedding.clone());
            Ok(Searcher::new(&self.dataset.0, model, embedding, self.overview(observer)?))
        })
    }
}

impl Embedded {
    pub fn new(
        dataset: Dataset,
        model: Arc<Embedder>,
        embedding: Embedding,
        features: Vec<FeatureImportance>,
    ) -> Self {
        let (embedding, overview, searcher) = (embedding.into(), OnceLock::new(), OnceLock::new());
        Self(Run { dataset, model, embedding, features, overview, searcher }.into())
    }

    fn ask<T: Send + 'static>(
        &self,
        controls: &Controls,
        stage: &str,
        job: impl FnOnce(&Run, &dyn Observer) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let run = self.0.clone();
        controls.run(stage, move |observer| job(&run, observer))
    }

    fn targets(&self, columns: Vec<Columns>) -> PyResult<Vec<Target>> {
        let mut all = Vec::new();
        for given in columns {
            let name = given.name().to_owned();
            all.extend(Target::all(&name, self.0.dataset.labels(given)?.0));
        }
        Ok(all)
    }
}

#[pymethods]
impl Embedded {
    /// A view that cannot be written to, since searches and reports read the same memory.
    fn vectors<'py>(this: Bound<'py, Self>) -> Bound<'py, PyArray2<f32>> {
        let Embedding { dim, vectors, .. } = &*this.get().0.embedding;
        let view = ArrayView2::from_shape([vectors.len() / dim, *dim], vectors)
            .expect("it has whole rows");
        // SAFETY: the array keeps `this` alive, which never changes or moves its vectors.
        let array = unsafe { PyArray2::borrow_from_array(&view, this.clone().into_any()) };
        array.readwrite().make_nonwriteable();
        array
    }

    fn scores<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f32>> {
        self.0.embedding.scores.to_pyarray(py)
    }

    fn logits<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f32>>> {
        py.detach(|| self.0.model.logits(&self.0.embedding)).map(|all| all.into_pyarray(py))
    }

    fn features(&self) -> Vec<(&str, Option<f64>, usize)> {
        self.0.features.iter().map(|own| (&*own.name, own.importance, own.nodes)).collect()
    }

    /// Each item's cluster, distance and novelty.
    fn members<'py>(
        &self,
        py: Python<'py>,
        controls: Controls,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let rows = self.ask(&controls, "Clustering", |run, observer| {
            let members = run.overview(observer)?.members.iter();
            Ok(Vec::from_iter(
                members.flat_map(|own| [own.cluster as f32, own.distance, own.novelty]),
            ))
        })?;
        rows.into_pyarray(py).reshape([self.0.dataset.0.item_count(), 3])
    }

    /// The motifs, and those of each item.
    fn motifs(&self, controls: Controls) -> PyResult<(String, Vec<Vec<u32>>)> {
        self.ask(&controls, "Finding motifs", |run, observer| {
            let motifs = &run.overview(observer)?.motifs;
            Ok((to_json(&motifs.list), motifs.of_item.clone()))
        })
    }

    /// The answers to some texts, or else to each item of a dataset, and some notes.
    fn similar(
        &self,
        queries: &Bound<PyAny>,
        count: usize,
        controls: Controls,
    ) -> PyResult<(String, Vec<String>)> {
        let dataset = queries.cast::<Dataset>().map(|own| own.borrow().0.clone()).ok();
        let texts: Vec<String> = if dataset.is_some() { Vec::new() } else { queries.extract()? };
        self.ask(&controls, "Searching", move |run, observer| {
            let searcher = run.searcher(observer)?;
            let found = match dataset {
                Some(dataset) => searcher.find_like(&dataset, count),
                None => searcher.find(&Vec::from_iter(texts.iter().map(String::as_str)), count),
            }?;
            Ok((to_json(&found.answers), found.notes))
        })
    }

    /// What one node's vector was made from.
    fn influence(&self, node: usize, controls: Controls) -> PyResult<String> {
        self.ask(&controls, "Explaining", move |run, _| {
            let inputs = run.model.encoding().apply(&run.dataset.0)?;
            let found = run.model.explain(&inputs, node)?;
            let links = Vec::from_iter(found.links.iter().map(|(link, _)| (link.number, link)));
            let nodes = Vec::from_iter(found.neighbours.iter().map(|own| (own.number, own)));
            Ok(json!({"links": links, "nodes": nodes}).to_string())
        })
    }

    /// An SVG picture of one item. For a node, `links` are its edges, the most influential first.
    fn draw(&self, item: usize, links: Vec<usize>, controls: Controls) -> PyResult<String> {
        self.ask(&controls, "Drawing", move |run, _| {
            Ok(drawing(&run.dataset.0, &run.embedding.scores, item, &links))
        })
    }

    /// The figures, as JSON and in words. `truth` has −1, 0 or 1 for each edge.
    fn evaluate(
        &self,
        answers: (Vec<Columns>, Option<Columns>, Option<Bound<PyAny>>),
        reading: (bool, Option<String>),
        settings: (bool, String),
        controls: Controls,
    ) -> PyResult<(Measured, String, String)> {
        let ((labels, split, truth), (is_numeric, truth_class)) = (answers, reading);
        let mut all =
            json!(if settings.0 { EvaluateSettings::paper() } else { Default::default() });
        from_json::<Map<_, _>>(&settings.1)?.into_iter().for_each(|(name, new)| all[name] = new);
        let (dataset, settings) =
            (&self.0.dataset, from_json::<EvaluateSettings>(&all.to_string())?);
        let mut answers = Answers::of(&dataset.0);
        if !labels.is_empty() {
            answers.targets = self.targets(labels)?;
        }
        answers.split = split.map(|split| dataset.split(split)).transpose()?.or(answers.split);
        if let Some(truth) = truth {
            let marks = values::<i8>(&truth)?.into_iter();
            answers.edge_truth = Some(marks.map(|mark| (mark >= 0).then_some(mark > 0)).collect());
        }
        self.ask(&controls, "Evaluating", move |run, observer| {
            let (dataset, model, embedding) = (&*run.dataset.0, &*run.model, &*run.embedding);
            truth_class.map(|class| answers.explain_only(dataset, &class)).transpose()?;
            is_numeric.then(|| answers.use_numbers()).transpose()?;
            let mut metrics = glassgraph::Embedded { dataset, model, embedding }
                .measure(&answers, &settings, observer)?;
            metrics.warnings.splice(..0, answers.notes);
            for sentence in metrics.findings.iter_mut().chain(&mut metrics.warnings) {
                *sentence = with_keywords(sentence);
            }
            let (json, words) = (to_json(&metrics), metrics.to_string());
            Ok((Measured(metrics), json, words))
        })
    }

    fn report(
        &self,
        title: &str,
        colour_by: (Vec<String>, Vec<Columns>),
        losses: &str,
        measured: Option<&Measured>,
        controls: Controls,
    ) -> PyResult<String> {
        let sources =
            Sources::new(title, &self.0.dataset.0, &colour_by.0, self.targets(colour_by.1)?)
                .map_err(exception)?;
        let (losses, metrics) = (from_json::<Vec<_>>(losses)?, measured.map(|own| own.0.clone()));
        if metrics.as_ref().is_some_and(|own| own.items != self.0.dataset.0.item_count()) {
            return Err(InputError::new_err("that evaluation is of other data"));
        }
        self.ask(&controls, "Mapping", move |run, observer| {
            let overview = run.overview(observer)?;
            observer.begin("Mapping")?;
            let page = sources.page(
                (&run.dataset.0, &run.model, &run.embedding),
                overview,
                &losses,
                &run.features,
            )?;
            Ok(metrics.and_then(|metrics| with_evaluation(&page, &metrics)).unwrap_or(page))
        })
    }
}
