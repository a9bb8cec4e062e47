//! Python's paths, columns and arrays, as datasets.

use std::path::PathBuf;

use glassgraph::data::arrays::Array;
use glassgraph::data::fetch::FetchOptions;
use glassgraph::data::generate::GenerateOptions;
use glassgraph::data::memory::{self, Attributes, Cells, Frame, GraphArrays};
use glassgraph::data::{self, Encoding, ReadOptions, Texts};
use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyList, PyString};

use crate::dataset::Dataset;
use crate::errors::from_json;
use crate::inspect::SavedModel;
use crate::job::Controls;
use crate::model::Model;

/// Cells between two looks for Ctrl-C.
const CELLS_PER_LOOK: usize = 1 << 16;

/// A copy of an array that is in C order. A job must own its data, since it may outlive its call.
pub fn array<T: Element + Copy>(given: &Bound<PyAny>) -> PyResult<Array<T>> {
    let given = given.cast::<PyArrayDyn<T>>()?;
    Ok(Array { shape: given.shape().into(), values: given.to_vec()? })
}

pub fn values<T: Element + Copy>(given: &Bound<PyAny>) -> PyResult<Vec<T>> {
    Ok(array(given)?.values)
}

/// A table's name, and each column's name, kind and cells.
#[derive(FromPyObject)]
pub struct Columns<'py>(String, Vec<(String, String, Bound<'py, PyAny>)>);

impl Columns<'_> {
    pub fn name(&self) -> &str {
        &self.0
    }

    pub fn frame(self) -> PyResult<Frame> {
        let column = |(name, kind, given): (String, String, Bound<PyAny>)| {
            let cells = match kind.as_str() {
                "integers" => Cells::Integers(values(&given)?),
                "floats" => Cells::Floats(values(&given)?),
                "doubles" => Cells::Doubles(values(&given)?),
                "times" => Cells::Times(values(&given)?),
                "categories" => Cells::Categories(texts(given.cast()?)?),
                _ => Cells::Text(texts(given.cast()?)?),
            };
            Ok((name, cells))
        };
        Ok(Frame {
            name: self.0,
            columns: self.1.into_iter().map(column).collect::<PyResult<_>>()?,
        })
    }
}

/// Each object as it prints, but for `None` and NaN, which are missing.
pub fn texts(cells: &Bound<PyList>) -> PyResult<Texts> {
    let mut texts = Texts::default();
    for (at, cell) in cells.iter().enumerate() {
        if at % CELLS_PER_LOOK == 0 {
            cells.py().check_signals()?;
        }
        match cell.cast::<PyString>() {
            Ok(text) => texts.push(&text.to_string_lossy()),
            _ if cell.is_none() || cell.cast::<PyFloat>().is_ok_and(|x| x.value().is_nan()) => {
                texts.push("");
            }
            _ => texts.push(&cell.str()?.to_string_lossy()),
        }
    }
    Ok(texts)
}

/// The options as JSON, any model that the data is for, and how to run.
#[derive(FromPyObject)]
pub struct How<'py>(String, Option<Guide<'py>>, Controls<'py>);

#[derive(FromPyObject)]
enum Guide<'py> {
    Embedder(PyRef<'py, Model>),
    Saved(PyRef<'py, SavedModel>),
}

impl How<'_> {
    fn read(
        self,
        read: impl FnOnce(&ReadOptions, Option<&Encoding>) -> data::Result<data::Dataset>
        + Send
        + 'static,
    ) -> PyResult<Dataset> {
        let options = from_json(&self.0)?;
        let (model, saved) = match self.1 {
            Some(Guide::Embedder(model)) => (Some(model.0.clone()), None),
            Some(Guide::Saved(saved)) => (None, Some(saved.0.clone())),
            None => (None, None),
        };
        self.2.run("Reading", move |_| {
            let encoding = model.as_ref().map(|model| model.encoding());
            Ok(read(&options, encoding.or(saved.as_ref().map(|saved| saved.encoding())))?.into())
        })
    }
}

#[pyfunction]
pub fn read_path(path: PathBuf, how: How) -> PyResult<Dataset> {
    how.read(move |options, encoding| data::read(&path, options, encoding))
}

#[pyfunction]
pub fn read_tables(
    main: Columns,
    nodes: Option<Columns>,
    graphs: Option<Columns>,
    how: How,
) -> PyResult<Dataset> {
    let (main, nodes) = (main.frame()?, nodes.map(Columns::frame).transpose()?);
    let sides = [nodes, graphs.map(Columns::frame).transpose()?];
    how.read(|options, encoding| memory::tables(main, sides, options, encoding))
}

#[pyfunction]
pub fn read_node_link(name: String, json: String, how: How) -> PyResult<Dataset> {
    how.read(move |options, encoding| memory::node_link(&name, &json, options, encoding))
}

#[derive(FromPyObject)]
pub struct Graphs<'py> {
    sizes: Vec<usize>,
    ends: Bound<'py, PyAny>,
    nodes: Option<Bound<'py, PyAny>>,
    edges: Option<Bound<'py, PyAny>>,
    weights: Option<Bound<'py, PyAny>>,
    truth: Option<Bound<'py, PyAny>>,
}

fn attributes(given: &Bound<PyAny>) -> PyResult<Attributes> {
    if given.is_instance_of::<PyArrayDyn<f32>>() {
        return array(given).map(Attributes::Dense);
    } else if given.is_instance_of::<PyArrayDyn<i64>>() {
        return array(given).map(Attributes::Integers);
    }
    let [shape, indptr, indices, data]: [Bound<PyAny>; 4] = given.extract()?;
    Ok(Attributes::Sparse(values(&shape)?, values(&indptr)?, values(&indices)?, values(&data)?))
}

#[pyfunction]
pub fn read_arrays(graphs: Graphs, how: How) -> PyResult<Dataset> {
    let arrays = GraphArrays {
        sizes: graphs.sizes,
        ends: values(&graphs.ends)?,
        nodes: graphs.nodes.as_ref().map(attributes).transpose()?,
        edges: graphs.edges.as_ref().map(attributes).transpose()?,
        weights: graphs.weights.as_ref().map(values).transpose()?,
        truth: graphs.truth.as_ref().map(values).transpose()?,
    };
    how.read(|options, encoding| arrays.read(options.directed, encoding))
}

#[pyfunction]
pub fn generate(
    name: String,
    options: (Option<usize>, u64, Option<f64>, bool),
    controls: Controls,
) -> PyResult<Dataset> {
    let (size, seed, bias, published) = options;
    let options = GenerateOptions { size, seed, bias, published };
    controls.run("Generating", move |_| {
        Ok(data::generate::generate(&name, &options)?.into_dataset().into())
    })
}

#[pyfunction]
pub fn fetch(
    name: String,
    cache: Option<PathBuf>,
    mirror: Option<String>,
    controls: Controls,
) -> PyResult<PathBuf> {
    let options = FetchOptions { cache, mirror, ..FetchOptions::default() };
    controls.run("Fetching", move |observer| glassgraph::fetch(&name, &options, observer))
}
