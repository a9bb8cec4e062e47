//! Every kind of inspection, and the units of work that a cluster shares out.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glassgraph::analysis::Cells;
use glassgraph::data::arrays::Arrays;
use glassgraph::data::write::Format;
use glassgraph::data::{Ids, Unseen};
use glassgraph::{EmbedJob, InspectSettings, Inspected, Result, Spread};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::{Map, json};

use crate::dataset::Dataset;
use crate::errors::{exception, from_json, to_json};
use crate::job::Controls;

/// An array's type, shape and bytes, or a list of strings.
#[derive(FromPyObject)]
pub enum Packed {
    Numbers(String, Vec<usize>, PyBackedBytes),
    Strings(Vec<String>),
}

type Named = BTreeMap<String, Packed>;

fn unpacked(named: Named) -> Result<Arrays> {
    let mut arrays = Arrays::default();
    for (name, packed) in named {
        match packed {
            Packed::Numbers(descr, shape, bytes) => arrays.insert(&name, &descr, shape, bytes)?,
            Packed::Strings(values) => arrays.insert_strings(&name, values),
        }
    }
    Ok(arrays)
}

/// The device comes with the settings, although no file of them names one.
fn read_settings(json: &str) -> PyResult<InspectSettings> {
    let mut all: Map<_, _> = from_json(json)?;
    let device = all.remove("device");
    let device = device.as_ref().and_then(|own| own.as_str()).unwrap_or("cpu").parse();
    Ok(InspectSettings { device: device.map_err(exception)?, ..from_json(&to_json(&all))? })
}

/// An inspection, as plain values that can be pickled.
#[pyclass(module = "glassgraph._native", frozen)]
pub struct Found {
    /// The content of `fsam.json`.
    #[pyo3(get)]
    figures: String,
    /// JSON: each table's columns, by name.
    #[pyo3(get)]
    tables: String,
    #[pyo3(get)]
    diagnosis: String,
    #[pyo3(get)]
    page: String,
    #[pyo3(get)]
    model: Option<Vec<u8>>,
    #[pyo3(get)]
    unseen: Vec<String>,
    #[pyo3(get)]
    reading: String,
    answers: Option<(Vec<String>, Vec<f32>)>,
}

impl Found {
    fn new(found: Inspected, title: &str) -> Self {
        let column = |(name, cells): (&str, Cells)| match cells {
            Cells::Text(cells) => (name.to_owned(), json!(cells)),
            Cells::Integers(cells) => (name.into(), json!(cells)),
            Cells::Numbers(cells) => (name.into(), json!(cells)),
        };
        let tables = found.tables().into_iter().map(|table| {
            (table.name.into(), Map::from_iter(table.columns.into_iter().map(column)).into())
        });
        Self {
            figures: to_json(&found.inspection),
            tables: to_json(&Map::from_iter(tables)),
            diagnosis: found.diagnosis(),
            page: found.page(title),
            unseen: Unseen::sentences(&found.unseen),
            answers: found.answers.map(|own| (own.class_names.clone(), own.probabilities())),
            model: found.model,
            reading: found.reading,
        }
    }
}

#[pymethods]
impl Found {
    /// A classifier's classes, and each node's probabilities in turn.
    fn answers<'py>(&self, py: Python<'py>) -> Option<(Vec<String>, Bound<'py, PyArray1<f32>>)> {
        self.answers.clone().map(|(names, shares)| (names, shares.into_pyarray(py)))
    }
}

/// What a torch model adds to its arrays.
#[derive(Default, FromPyObject)]
pub struct Hooked<'py> {
    untrained: Option<Named>,
    rerun: Option<Bound<'py, PyAny>>,
    depth: Option<usize>,
    ids: Option<Vec<String>>,
    /// A paragraph on what was recorded.
    description: Option<String>,
}

#[pyfunction]
pub fn inspect_arrays(
    arrays: Named,
    hooked: Option<Hooked>,
    settings: &str,
    title: String,
    controls: Controls,
) -> PyResult<Found> {
    let settings = read_settings(settings)?;
    let Hooked { untrained, rerun, depth, ids, description } = hooked.unwrap_or_default();
    let can_rerun = rerun.is_some();
    let answer = |held: (usize, Vec<(usize, f32)>)| -> PyResult<Named> {
        rerun.as_ref().expect("it is asked only if it is there").call1(held)?.extract()
    };
    controls.run_asking("Reading", answer, move |observer, ask| {
        let mut rerun = |layer, held: &[(usize, f32)]| unpacked(ask((layer, held.into()))?);
        let controls = glassgraph::Controls {
            untrained: untrained.map(unpacked).transpose()?,
            rerun: if can_rerun { Some(&mut rerun) } else { None },
            depth,
        };
        let mut found =
            glassgraph::inspect_arrays(unpacked(arrays)?, controls, &settings, observer)?;
        found.ids = ids.map_or(found.ids, |ids| Ids::Texts(ids.iter().collect()));
        if let Some(paragraph) = description {
            found.inspection.topics.push("Recorded");
            found.inspection.diagnosis.push(paragraph);
        }
        Ok(Found::new(found, &title))
    })
}

/// `spread`, if given, is called with lists of units, and gives `train_unit` of each.
#[pyfunction]
pub fn inspect_depths(
    dataset: &Dataset,
    spread: Option<Bound<PyAny>>,
    settings: &str,
    title: String,
    controls: Controls,
) -> PyResult<Found> {
    let (dataset, settings, is_spread) =
        (dataset.0.clone(), read_settings(settings)?, spread.is_some());
    let answer = |units: Vec<String>| -> PyResult<Vec<Vec<u8>>> {
        spread.as_ref().expect("it is asked only if it is there").call1((units,))?.extract()
    };
    controls.run_asking("Preparing", answer, move |observer, ask| {
        let spread = is_spread.then_some(ask as &Spread);
        Ok(Found::new(glassgraph::inspect_depths(&dataset, &settings, spread, observer)?, &title))
    })
}

#[pyfunction]
pub fn train_unit(dataset: &Dataset, unit: String, controls: Controls) -> PyResult<Vec<u8>> {
    let dataset = dataset.0.clone();
    controls.run("Training", move |observer| glassgraph::train_unit(&dataset, &unit, observer))
}

/// Runs `embed --model` on one shard, into a folder of Parquet tables.
#[pyfunction]
pub fn embed_shard(
    data: PathBuf,
    model: PathBuf,
    output: PathBuf,
    options: &str,
    controls: Controls,
) -> PyResult<()> {
    let (read, format) = (from_json(options)?, Format::Parquet);
    let job = EmbedJob { read, format, report: false, ..EmbedJob::apply(data, output, model) };
    controls.run("Embedding", move |observer| glassgraph::embed(&job, observer).map(drop))
}

/// A model file of either kind.
#[pyclass(module = "glassgraph._native", frozen)]
pub struct SavedModel(pub Arc<glassgraph::SavedModel>);

#[pymethods]
impl SavedModel {
    #[new]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(py.detach(|| glassgraph::SavedModel::from_bytes(bytes)).map_err(exception)?.into()))
    }

    fn inspect(
        &self,
        dataset: &Dataset,
        settings: &str,
        title: String,
        controls: Controls,
    ) -> PyResult<Found> {
        let (model, dataset, settings) =
            (self.0.clone(), dataset.0.clone(), read_settings(settings)?);
        controls.run("Analysing", move |observer| {
            let found = glassgraph::inspect_model(&model, &dataset, &settings, observer)?;
            Ok(Found::new(found, &title))
        })
    }
}
