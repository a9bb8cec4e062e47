//! The model file: safetensors, with a JSON header under the metadata key `glassgraph`, and a
//! checksum of both as one more tensor.

use std::collections::BTreeMap;

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param};
use burn::tensor::{Tensor, TensorData};
use glassgraph_nn::to_vec;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The newest layout that this build reads, and the one that it writes.
const FORMAT: u32 = 1;
const HEADER: &str = "glassgraph";
const CHECKSUM: &str = "checksum";

#[derive(Serialize, Deserialize)]
struct Header<T> {
    format: u32,
    kind: String,
    #[serde(flatten)]
    content: T,
}

/// Named arrays: a model's weights and running statistics, and any raw bytes kept beside them.
#[derive(Debug, Default)]
pub(crate) struct Arrays(BTreeMap<String, Array>);

#[derive(Debug)]
struct Array {
    dtype: Dtype,
    shape: Vec<usize>,
    bytes: Vec<u8>,
}

impl Array {
    fn of_floats(shape: Vec<usize>, values: Vec<f32>) -> Self {
        let bytes = values.into_iter().flat_map(f32::to_le_bytes).collect();
        Self { dtype: Dtype::F32, shape, bytes }
    }

    fn floats(&self) -> Vec<f32> {
        self.bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
    }
}

impl Arrays {
    /// Each tensor of `model`, under a name such as `encoder.layers.0.inner.weight`.
    pub(crate) fn of(model: &impl Module) -> Self {
        let mut walk = Walk::default();
        model.visit(&mut walk);
        walk.arrays
    }

    /// `model` with each tensor replaced by the array of its name.
    pub(crate) fn fill<M: Module>(self, model: M) -> Result<M> {
        let mut walk = Walk { arrays: self, ..Walk::default() };
        let model = model.map(&mut walk);
        walk.fault
            .map_or(Ok(model), |name| Err(damaged(format!("`{name}` is missing or misshapen"))))
    }

    /// Adds a matrix, whose `rows` are all as long.
    pub(crate) fn insert_rows(&mut self, name: &str, rows: &[Vec<f32>]) {
        let shape = vec![rows.len(), rows.first().map_or(0, Vec::len)];
        self.0.insert(name.into(), Array::of_floats(shape, rows.concat()));
    }

    /// The rows of the matrix of this name, if there is one.
    pub(crate) fn rows(&self, name: &str) -> Option<Vec<Vec<f32>>> {
        let array = self.0.get(name).filter(|array| array.dtype == Dtype::F32)?;
        let &[_, width @ (1..)] = &array.shape[..] else { return None };
        Some(array.floats().chunks(width).map(Vec::from).collect())
    }

    pub(crate) fn insert_bytes(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.insert(name.into(), Array { dtype: Dtype::U8, shape: vec![bytes.len()], bytes });
    }

    pub(crate) fn take_bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        let array = self.0.remove(name).ok_or_else(|| damaged(format!("`{name}` is missing")))?;
        Ok(array.bytes)
    }

    pub(crate) fn read(bytes: &[u8]) -> Result<Self> {
        let file = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let array = |(name, view): (&str, TensorView)| {
            let (shape, bytes) = (view.shape().to_vec(), view.data().to_vec());
            (name.to_owned(), Array { dtype: view.dtype(), shape, bytes })
        };
        Ok(Self(file.iter().map(array).collect()))
    }

    fn checksum(&self, header: &str) -> Vec<u8> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(header.as_bytes());
        for (name, array) in &self.0 {
            hasher.update(name.as_bytes()).update(&array.bytes);
        }
        hasher.finalize().as_bytes().to_vec()
    }
}

/// The bytes of a file of this `kind`.
pub(crate) fn save(kind: &str, content: &impl Serialize, mut arrays: Arrays) -> Vec<u8> {
    let header = Header { format: FORMAT, kind: kind.into(), content };
    let header = serde_json::to_string(&header).expect("headers are plain data");
    arrays.insert_bytes(CHECKSUM, arrays.checksum(&header));
    let views = arrays.0.iter().map(|(name, array)| {
        let view = TensorView::new(array.dtype, array.shape.clone(), &array.bytes);
        (name, view.expect("an array's bytes fit its shape"))
    });
    safetensors::serialize(views, Some([(HEADER.into(), header)].into())).expect("views are valid")
}

/// The header's content and the arrays of a whole, undamaged file of this `kind`.
pub(crate) fn open<T: DeserializeOwned>(kind: &str, bytes: &[u8]) -> Result<(T, Arrays)> {
    let text = &header_text(bytes)?;
    let header: Header<()> = serde_json::from_str(text).map_err(damaged)?;
    if header.format > FORMAT {
        return Err(Error::File(format!(
            "it is in model format {}, and this version reads up to {FORMAT}; upgrade glassgraph",
            header.format
        )));
    }
    let mut arrays = Arrays::read(bytes)?;
    if arrays.take_bytes(CHECKSUM)? != arrays.checksum(text) {
        return Err(damaged("its checksum does not match"));
    }
    if header.kind != kind {
        return Err(Error::File(format!("its kind is `{}`, and `{kind}` is needed", header.kind)));
    }
    Ok((serde_json::from_str::<Header<T>>(text).map_err(damaged)?.content, arrays))
}

/// The kind that a file claims to be.
pub(crate) fn kind(bytes: &[u8]) -> Option<String> {
    Some(serde_json::from_str::<Header<()>>(&header_text(bytes).ok()?).ok()?.kind)
}

fn header_text(bytes: &[u8]) -> Result<String> {
    let (_, layout) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
    let text = layout.metadata().as_ref().and_then(|metadata| metadata.get(HEADER).cloned());
    text.ok_or_else(|| Error::File("it holds tensors, but not a glassgraph model".into()))
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::File(format!("the file is damaged: {cause}"))
}

fn unreadable(cause: safetensors::SafeTensorError) -> Error {
    Error::File(format!("it is cut short, damaged or not a model file ({cause})"))
}

/// Goes through a module's tensors by name: as a visitor to collect them, as a mapper to replace them.
#[derive(Default)]
struct Walk {
    path: Vec<String>,
    arrays: Arrays,
    fault: Option<String>,
}

/// The header says which variant of an enum a file holds, so the names of its tensors do not.
fn is_named(container: &str) -> bool {
    !container.starts_with("Enum:")
}

impl ModuleVisitor for Walk {
    fn enter_module(&mut self, name: &str, container: &str) {
        if is_named(container) {
            self.path.push(name.into());
        }
    }

    fn exit_module(&mut self, _: &str, container: &str) {
        if is_named(container) {
            self.path.pop();
        }
    }

    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        let array = Array::of_floats(param.dims().into(), to_vec(param.val()));
        self.arrays.0.insert(self.path.join("."), array);
    }
}

impl ModuleMapper for Walk {
    fn enter_module(&mut self, name: &str, container: &str) {
        ModuleVisitor::enter_module(self, name, container);
    }

    fn exit_module(&mut self, name: &str, container: &str) {
        ModuleVisitor::exit_module(self, name, container);
    }

    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        let name = self.path.join(".");
        let fits = |array: &&Array| array.dtype == Dtype::F32 && array.shape == param.dims();
        let Some(array) = self.arrays.0.get(&name).filter(fits) else {
            self.fault.get_or_insert(name);
            return param;
        };
        let data = TensorData::new(array.floats(), param.dims());
        param.map(|old| {
            Tensor::from_data(data, &old.device()).set_require_grad(old.is_require_grad())
        })
    }
}
