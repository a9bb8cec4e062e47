//! Named arrays from an `.npz` or a safetensors file, or from memory.
//!
//! Opening a file reads only its headers. Each array is then decoded straight into its result.
//!
//! ```no_run
//! use glassgraph_data::arrays::Arrays;
//!
//! let mut file = Arrays::open("activations.npz".as_ref())?;
//! let layer = file.floats("layer_1")?;
//! println!("{} nodes, {} neurons", layer.shape[0], layer.shape[1]);
//! # Ok::<(), glassgraph_data::Error>(())
//! ```

mod form;
pub(crate) mod npy;
pub(crate) mod pickle;
mod safetensors;

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use form::Form;
pub use form::Kind;
pub(crate) use form::{Number, whole};
use pickle::Pickle;

use crate::archive::{Zip, open_zip};
use crate::{Error, Result};

/// A result whose error is a complaint, still without the name of its file.
pub(crate) type Outcome<T> = Result<T, String>;

/// An array with its last index running fastest, however the file ordered it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array<T> {
    /// The length of each dimension; none for a single value.
    pub shape: Vec<usize>,
    /// As many values as the lengths' product.
    pub values: Vec<T>,
}

/// An open file of arrays. The default has no file, and holds what is inserted.
#[derive(Debug, Default)]
pub struct Arrays {
    path: Option<PathBuf>,
    /// The directory of an `.npz`.
    zip: Option<Zip>,
    entries: BTreeMap<String, Entry>,
}

#[derive(Debug)]
struct Entry {
    form: Form,
    place: Place,
}

#[derive(Debug)]
enum Place {
    /// A zip's member, and the length of its header.
    Member(usize, u64),
    /// An offset in the file itself.
    At(u64),
    /// Strings from a safetensors header, or from memory.
    Metadata(Vec<String>),
    Memory(Bytes),
}

struct Bytes(Box<dyn AsRef<[u8]> + Send + Sync>);

impl fmt::Debug for Bytes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} bytes", (*self.0).as_ref().len())
    }
}

impl Arrays {
    /// Opens either format, whatever the file is called.
    ///
    /// Safetensors has no strings, so metadata that holds a JSON list of strings is an array too.
    pub fn open(path: &Path) -> Result<Self> {
        let list = || {
            let mut start = Vec::new();
            let mut file = File::open(path)?;
            file.by_ref().take(4).read_to_end(&mut start)?;
            if !matches!(&start[..], b"PK\x03\x04" | b"PK\x05\x06") {
                return Ok((None, safetensors::list(file)?));
            }
            let mut zip = open_zip(path)?;
            npy::list(&mut zip).map(|entries| (Some(zip), entries))
        };
        let (zip, entries) = list().map_err(|cause: io::Error| Error::input(path, cause))?;
        Ok(Self { path: Some(path.to_owned()), zip, entries })
    }

    /// Adds an array as NumPy holds it: `descr` names its type, such as `<f4`, and the last index
    /// of its `bytes` runs fastest.
    pub fn insert(
        &mut self,
        name: &str,
        descr: &str,
        shape: Vec<usize>,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<()> {
        let form = Form::new(descr, shape, false)
            .and_then(|form| form.expect_bytes(bytes.as_ref().len() as u64).map(|()| form))
            .map_err(|cause| self.fault(format_args!("array `{name}`: {cause}")))?;
        let place = Place::Memory(Bytes(Box::new(bytes)));
        self.entries.insert(name.into(), Entry { form, place });
        Ok(())
    }

    /// Adds a list of strings.
    pub fn insert_strings(&mut self, name: &str, values: Vec<String>) {
        let form = Form::new("U1", vec![values.len()], false).expect("they fit in memory");
        self.entries.insert(name.into(), Entry { form, place: Place::Metadata(values) });
    }

    /// A fault in these arrays, which names their file if they have one.
    pub fn fault(&self, message: impl fmt::Display) -> Error {
        match &self.path {
            Some(path) => Error::input(path, message),
            None => Error::Usage(message.to_string()),
        }
    }

    /// The arrays' names, sorted as text.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// An array's shape, if there is such an array.
    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.entries.get(name).map(|entry| &entry.form.shape[..])
    }

    /// What an array holds, if there is such an array.
    pub fn kind(&self, name: &str) -> Option<Kind> {
        self.entries.get(name).map(|entry| entry.form.kind)
    }

    /// Loads numbers or booleans. NaN and infinities pass, and a value too large for 32 bits
    /// becomes infinite, so check for them.
    pub fn floats(&mut self, name: &str) -> Result<Array<f32>> {
        self.numbers(name)
    }

    /// Loads integers, booleans, or floats that are all whole.
    pub fn integers(&mut self, name: &str) -> Result<Array<i64>> {
        self.numbers(name)
    }

    /// Loads strings. An array of Python objects is parsed as data, and nothing in it is run.
    pub fn strings(&mut self, name: &str) -> Result<Array<String>> {
        if let Some(Entry { form, place: Place::Metadata(values) }) = self.entries.get(name) {
            return Ok(Array { shape: form.shape.clone(), values: values.clone() });
        }
        self.load(name, |form, data| {
            if form.kind != Kind::Object {
                return form.strings(data);
            }
            let mut bytes = Vec::new();
            data.read_to_end(&mut bytes).map_err(|cause| cause.to_string())?;
            let pickle = Pickle::parse(&bytes)?;
            let objects = pickle.root().objects()?;
            if objects.shape != form.shape {
                return Err("its header and its contents differ in shape".into());
            }
            objects.values.into_iter().map(|value| value.text()).collect()
        })
    }

    pub(crate) fn numbers<T: Number>(&mut self, name: &str) -> Result<Array<T>> {
        self.load(name, |form, data| form.numbers(data))
    }

    fn load<T>(
        &mut self,
        name: &str,
        decode: impl FnOnce(&Form, &mut dyn Read) -> Outcome<Vec<T>>,
    ) -> Result<Array<T>> {
        let failed = |cause: &dyn fmt::Display| format!("array `{name}`: {cause}");
        let entry = self.entries.get(name).ok_or_else(|| self.fault(failed(&"there is none")))?;
        let load = || {
            let values = match (&entry.place, &mut self.zip, &self.path) {
                (&Place::Member(index, header), Some(zip), _) => {
                    let member = zip.by_index(index)?;
                    // One byte more lets the zip reader reach the end, where it tests the checksum.
                    let length = member.size() + 1;
                    let mut data = member.take(length);
                    io::copy(&mut data.by_ref().take(header), &mut io::sink())?;
                    let values = decode(&entry.form, &mut data).map_err(io::Error::other)?;
                    io::copy(&mut data, &mut io::sink())?;
                    return Ok(values);
                }
                (&Place::At(offset), _, Some(path)) => {
                    let mut file = File::open(path)?;
                    file.seek(SeekFrom::Start(offset))?;
                    decode(&entry.form, &mut file)
                }
                (Place::Memory(bytes), ..) => decode(&entry.form, &mut (*bytes.0).as_ref()),
                _ => decode(&entry.form, &mut io::empty()),
            };
            values.map_err(io::Error::other)
        };
        let values = load().map_err(|cause| self.fault(failed(&cause)))?;
        Ok(Array { shape: entry.form.shape.clone(), values })
    }
}
