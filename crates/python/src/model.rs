//! Training, and trained embedders.

use std::path::PathBuf;
use std::sync::Arc;

use glassgraph::data::Unseen;
use glassgraph::models::Embedder;
use glassgraph::{Applied, Device, Settings, Trained, apply, read_model, read_settings, train};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::dataset::Dataset;
use crate::embedded::Embedded;
use crate::errors::{exception, from_json, to_json};
use crate::job::Controls;

#[pyclass(module = "glassgraph._native", frozen)]
pub struct Model(pub Arc<Embedder>);

/// Settings that have been checked.
#[pyclass(module = "glassgraph._native", frozen)]
pub struct Recipe(Settings, Device);

#[pymethods]
impl Recipe {
    /// `changes` are made to the settings of `config`, in turn.
    #[new]
    fn new(config: Option<PathBuf>, changes: &str, device: &str) -> PyResult<Self> {
        let settings = read_settings(config.as_deref(), &from_json::<Vec<Value>>(changes)?)
            .map_err(exception)?;
        settings.check().map_err(exception)?;
        Ok(Self(settings, device.parse().map_err(exception)?))
    }

    #[getter]
    fn is_supervised(&self) -> bool {
        self.0.method.is_supervised()
    }

    /// The model, and its losses.
    fn train(&self, dataset: &Dataset, controls: Controls) -> PyResult<(Model, String)> {
        let (dataset, settings, device) = (dataset.0.clone(), self.0.clone(), self.1);
        controls.run("Preparing", move |observer| {
            let Trained { model, losses, .. } = train(&dataset, settings, device, observer)?;
            Ok((Model(model.into()), to_json(&losses)))
        })
    }
}

/// A few numbers are out of range even in the training data, and are not worth a warning.
fn warnings(mut unseen: Vec<Unseen>, Dataset(dataset): &Dataset) -> Vec<String> {
    let columns = || dataset.node_columns.iter().chain(&dataset.edge_columns);
    let rows =
        |name: &str| columns().find(|own| own.name == name).map_or(0, |own| own.values.rows());
    unseen.retain(|own| own.value != Unseen::OUT_OF_RANGE || 100 * own.count > rows(&own.column));
    Unseen::sentences(&unseen)
}

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(py: Python, bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(py.detach(|| Embedder::from_bytes(bytes)).map_err(exception)?.into()))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> PyResult<Self> {
        Ok(Self(py.detach(|| read_model(&path, Embedder::from_bytes)).map_err(exception)?.into()))
    }

    /// The same model, computing on `device` and within any other limit.
    fn on(&self, device: &str, memory_gb: Option<f64>) -> PyResult<Self> {
        let (device, mut model) = (device.parse().map_err(exception)?, self.0.clone());
        if model.device() != device {
            model = (*model).clone().on(device).into();
        }
        if let Some(limit) = memory_gb.filter(|&limit| limit != model.settings().memory_gb) {
            Arc::make_mut(&mut model).set_memory_gb(limit).map_err(exception)?;
        }
        Ok(Self(model))
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.to_bytes(),)
    }

    #[getter]
    fn level(&self) -> &str {
        self.0.level().noun()
    }

    #[getter]
    fn classes(&self) -> Vec<String> {
        self.0.classes().into()
    }

    fn settings(&self) -> String {
        to_json(self.0.settings())
    }

    /// What its method and preset alone would have given.
    fn usual_settings(&self) -> PyResult<String> {
        let Settings { method, preset, .. } = self.0.settings();
        let usual = Settings::from_changes(&[json!({"method": method, "preset": preset})]);
        Ok(to_json(&usual.and_then(|own| own.resolve(self.0.level())).map_err(exception)?))
    }

    /// The vectors alone, and the values that it had never seen.
    fn transform<'py>(
        &self,
        py: Python<'py>,
        dataset: &Dataset,
        controls: Controls,
    ) -> PyResult<(Bound<'py, PyArray2<f32>>, Vec<String>)> {
        let (model, own) = (self.0.clone(), dataset.0.clone());
        let Applied { embedding, unseen, .. } =
            controls.run("Embedding", move |observer| apply(&model, &own, observer))?;
        let shape = [dataset.0.item_count(), embedding.dim];
        Ok((embedding.vectors.into_pyarray(py).reshape(shape)?, warnings(unseen, dataset)))
    }

    fn embed(&self, dataset: &Dataset, controls: Controls) -> PyResult<(Embedded, Vec<String>)> {
        let (model, dataset) = (self.0.clone(), Dataset(dataset.0.clone()));
        controls.run("Embedding", move |observer| {
            let Applied { embedding, features, unseen } = apply(&model, &dataset.0, observer)?;
            let warnings = warnings(unseen, &dataset);
            Ok((Embedded::new(dataset, model, embedding, features), warnings))
        })
    }
}
