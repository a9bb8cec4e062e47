//! Graphs that have been read.

use std::sync::Arc;

use glassgraph::data::{
    self, Answers, Encoding, Features, Id, Ids, Info, Level, Part, TargetValues, memory,
};
use glassgraph::{Error, set_level};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::errors::{InputError, exception, to_json, with_keywords};
use crate::job::Controls;
use crate::reading::{Columns, texts, values};

#[pyclass(module = "glassgraph._native")]
pub struct Dataset(pub Arc<data::Dataset>);

impl From<data::Dataset> for Dataset {
    fn from(dataset: data::Dataset) -> Self {
        Self(dataset.into())
    }
}

/// Numbers as an array, and text as a list.
fn ids<'py>(py: Python<'py>, ids: &Ids, count: usize) -> PyResult<Bound<'py, PyAny>> {
    if let Ids::Texts(texts) = ids {
        return Ok(PyList::new(py, texts.iter())?.into_any());
    }
    let number = |at| if let Id::Number(number) = ids.get(at) { number as i64 } else { -1 };
    Ok(PyArray1::from_iter(py, (0..count).map(number)).into_any())
}

fn dense(features: &Features) -> Vec<f32> {
    let mut all = vec![0.0; features.rows() * features.width()];
    for (at, row) in all.chunks_mut(features.width()).enumerate() {
        features.row(at).for_each(|(column, value)| row[column as usize] = value);
    }
    all
}

impl Dataset {
    pub fn check_length(&self, what: &str, found: usize) -> PyResult<()> {
        let (count, items) = (self.0.item_count(), self.0.level.plural());
        let problem = format!("{what} has {found} rows, but there are {count} {items}");
        (found == count).then_some(()).ok_or_else(|| InputError::new_err(problem))
    }

    /// The labels of each item, and what was not taken as written.
    pub fn labels(&self, given: Columns) -> PyResult<(data::Labels, Option<String>)> {
        let frame = given.frame()?;
        self.check_length(&frame.name, frame.rows())?;
        memory::labels(frame).map_err(exception)
    }

    pub fn split(&self, given: Columns) -> PyResult<Vec<Part>> {
        let frame = given.frame()?;
        self.check_length(&frame.name, frame.rows())?;
        memory::split(frame).map_err(exception)
    }
}

#[pymethods]
impl Dataset {
    fn __len__(&self) -> usize {
        self.0.item_count()
    }

    #[getter]
    fn level(&self) -> &str {
        self.0.level.noun()
    }

    #[getter]
    fn is_directed(&self) -> bool {
        self.0.graphs.is_directed()
    }

    #[getter]
    fn is_molecules(&self) -> bool {
        self.0.is_molecules()
    }

    fn info(&self, controls: Controls) -> PyResult<(String, String)> {
        let dataset = self.0.clone();
        controls.run("Counting", move |_| {
            let info = Info::of(&dataset);
            Ok((to_json(&info), with_keywords(&info.to_string())))
        })
    }

    fn columns(&self) -> String {
        to_json(&self.0.reading.columns)
    }

    fn rejected(&self) -> Vec<(Option<usize>, u64, &str, &str)> {
        let all = self.0.reading.rejected.iter();
        all.map(|own| (own.position, own.line, &*own.id, &*own.reason)).collect()
    }

    fn item_ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        ids(py, self.0.item_ids(), self.0.item_count())
    }

    fn node_ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        ids(py, &self.0.node_ids, self.0.graphs.node_count())
    }

    fn edges<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<u32>>> {
        let edges = self.0.graphs.edges();
        edges.as_flattened().to_pyarray(py).reshape([edges.len(), 2])
    }

    fn graph_of_each_node<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        self.0.graphs.graph_of_each_node().into_pyarray(py)
    }

    fn edge_of_row<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<u32>>> {
        self.0.edge_of_row.as_ref().map(|edges| edges.to_pyarray(py))
    }

    /// Each label's name, its values, and the names of its classes if it has any.
    fn targets<'py>(
        &self,
        py: Python<'py>,
    ) -> Vec<(String, Bound<'py, PyAny>, Option<Vec<String>>)> {
        let target = |data::Target { name, values }| match values {
            TargetValues::Numbers(all) => (name, all.into_pyarray(py).into_any(), None),
            TargetValues::Classes(all) => {
                let codes = all.codes.iter().map(|&code| i64::from(code.cast_signed()));
                (name, PyArray1::from_iter(py, codes).into_any(), Some(all.names))
            }
        };
        Answers::of(&self.0).targets.into_iter().map(target).collect()
    }

    /// The features as a model gets them, and what else is known, under PyTorch Geometric's names.
    fn arrays<'py>(&self, py: Python<'py>, controls: Controls) -> PyResult<Bound<'py, PyDict>> {
        let (dataset, all) = (self.0.clone(), PyDict::new(py));
        let (matrices, weights) = controls.run("Encoding", move |_| {
            let inputs = Encoding::fit(&dataset).apply(&dataset)?;
            let matrix = |own: &Features| (dense(own), [own.rows(), own.width()]);
            Ok((
                [Some(&inputs.nodes), inputs.edges.as_ref()].map(|own| own.map(matrix)),
                inputs.weights,
            ))
        })?;
        for (name, matrix) in ["x", "edge_attr"].into_iter().zip(matrices) {
            if let Some((values, shape)) = matrix {
                all.set_item(name, values.into_pyarray(py).reshape(shape)?)?;
            }
        }
        if let Some(weights) = weights {
            all.set_item("edge_weight", weights.into_pyarray(py))?;
        }
        if let Some(truth) = &self.0.edge_truth {
            all.set_item("edge_gt", truth.to_pyarray(py))?;
        }
        if let Some(parts) = &self.0.split {
            let masks = [
                ("train_mask", Part::Train),
                ("val_mask", Part::Validation),
                ("test_mask", Part::Test),
            ];
            for (name, part) in masks {
                all.set_item(name, PyArray1::from_iter(py, parts.iter().map(|&own| own == part)))?;
            }
        }
        Ok(all)
    }

    fn subset(&self, graphs: &Bound<PyAny>) -> PyResult<Self> {
        let graphs: Vec<usize> = values(graphs)?;
        if self.0.level == Level::Node || graphs.iter().any(|&at| at >= self.0.graphs.len()) {
            return Err(InputError::new_err("only graphs of a collection can be picked out"));
        }
        Ok(self.0.subset(&graphs).into())
    }

    fn set_level(&mut self, level: &str) -> PyResult<()> {
        let unknown =
            || exception(Error::Input(format!("the level is `graph` or `node`, not `{level}`")));
        let level = [Level::Graph, Level::Node]
            .into_iter()
            .find(|own| own.noun() == level)
            .ok_or_else(unknown)?;
        if level == self.0.level {
            return Ok(());
        }
        set_level(Arc::make_mut(&mut self.0), level, "the data".as_ref()).map_err(exception)
    }

    fn set_labels(&mut self, labels: Columns) -> PyResult<()> {
        let (labels, note) = self.labels(labels)?;
        let dataset = Arc::make_mut(&mut self.0);
        dataset.labels = Some(labels);
        dataset.reading.notes.extend(note);
        Ok(())
    }

    fn refuse_label_among_features(&self) -> PyResult<()> {
        memory::refuse_label_among_features(&self.0).map_err(exception)
    }

    fn set_split(&mut self, split: Columns) -> PyResult<()> {
        Arc::make_mut(&mut self.0).split = Some(self.split(split)?);
        Ok(())
    }

    fn set_node_ids(&mut self, ids: &Bound<PyList>) -> PyResult<()> {
        if ids.len() != self.0.graphs.node_count() {
            return Err(InputError::new_err("there is not one id for each node"));
        }
        Arc::make_mut(&mut self.0).node_ids = Ids::Texts(texts(ids)?);
        Ok(())
    }
}
