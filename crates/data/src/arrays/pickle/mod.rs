//! Python pickles, read as data. No name in one is looked up, and no call is made.

mod machine;

use std::borrow::Cow;
use std::cell::Cell;

use machine::{Call, Id, Object};

use super::form::Form;
use super::{Array, Kind, Number, Outcome};

/// A pickle can name one object many times. What is taken out may be this many times its size,
const GROWTH: usize = 4;
/// and this many bytes more.
const ALLOWANCE: usize = 16 << 20;

pub(crate) struct Pickle<'a> {
    objects: Vec<Object<'a>>,
    root: Id,
    budget: Cell<usize>,
}

impl<'a> Pickle<'a> {
    pub fn parse(bytes: &'a [u8]) -> Outcome<Self> {
        let (objects, root) = machine::record(bytes)?;
        let budget = bytes.len().saturating_mul(GROWTH).saturating_add(ALLOWANCE);
        Ok(Self { objects, root, budget: budget.into() })
    }

    pub fn root(&self) -> Value<'_> {
        Value { pickle: self, id: self.root }
    }
}

/// One object of a pickle.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pickle: &'a Pickle<'a>,
    id: Id,
}

impl<'a> Value<'a> {
    /// The items of a list or a tuple.
    pub fn items(self) -> Outcome<Vec<Self>> {
        match self.object() {
            Object::List(items) => self.all(items),
            _ => self.mismatch("a list"),
        }
    }

    /// The keys and values of a dict of any class.
    pub fn pairs(self) -> Outcome<Vec<[Self; 2]>> {
        let items = match self.object() {
            Object::Dict(items) => items,
            Object::Call(call) if self.class().ends_with(b"ict") => &call.items,
            _ => return self.mismatch("a dict"),
        };
        Ok(self.all(items)?.as_chunks().0.to_vec())
    }

    /// An attribute of an instance.
    pub fn field(self, name: &str) -> Outcome<Self> {
        let pairs = self.state()?.pairs()?;
        let pair = pairs.iter().find(|[key, _]| key.bytes() == Ok(name.as_bytes()));
        pair.map(|[_, value]| *value).ok_or_else(|| format!("an object in it lacks `{name}`"))
    }

    /// What made this object, such as `csr_matrix`; nothing for plain data.
    pub fn class(self) -> &'a [u8] {
        match self.call().map(|call| self.at(call.callee).object()) {
            Ok(Object::Name(name)) => name,
            _ => b"",
        }
    }

    /// A Python or NumPy integer.
    pub fn integer<T: Number>(self) -> Outcome<T> {
        match self.class() {
            b"scalar" => Ok(self.array()?.values[0]),
            _ => self.plain_integer(),
        }
    }

    fn plain_integer<T: Number>(self) -> Outcome<T> {
        let Object::Integer(value) = *self.object() else { return self.mismatch(T::KIND) };
        T::from_integer(value).map_or_else(|| self.mismatch(T::KIND), Ok)
    }

    /// A Python or NumPy string.
    pub fn text(self) -> Outcome<String> {
        if self.class() == b"scalar" {
            let (form, data) = self.plain_array()?;
            return Ok(form.strings(&mut &*data)?.concat());
        }
        let bytes = self.bytes()?;
        self.charge(bytes.len())?;
        String::from_utf8(bytes.to_vec()).map_err(|_| "a string in it is not UTF-8".into())
    }

    /// A NumPy array of numbers.
    pub fn array<T: Number>(self) -> Outcome<Array<T>> {
        let (form, data) = self.plain_array()?;
        Ok(Array { values: form.numbers(&mut &*data)?, shape: form.shape })
    }

    /// A NumPy array of objects.
    pub fn objects(self) -> Outcome<Array<Self>> {
        let (form, data) = self.array_parts()?;
        match data.items() {
            Ok(values) if form.kind == Kind::Object && values.len() == form.count() => {
                Ok(Array { shape: form.shape, values })
            }
            _ => self.mismatch("an array of objects"),
        }
    }

    fn plain_array(self) -> Outcome<(Form, Cow<'a, [u8]>)> {
        let (form, data) = self.array_parts()?;
        // Protocol 2 has no bytes, so Python 3 writes them as text to be encoded in Latin-1.
        let bytes = match data.class() {
            b"encode" => {
                let text = data.arguments()?.first().map_or(Ok(&[][..]), |text| text.bytes())?;
                self.charge(text.len())?;
                String::from_utf8_lossy(text).chars().map(|character| character as u8).collect()
            }
            b"bytes" => Cow::default(),
            _ => Cow::Borrowed(data.bytes()?),
        };
        self.charge(bytes.len())?;
        form.expect_bytes(bytes.len() as u64)?;
        Ok((form, bytes))
    }

    /// NumPy pickles an array in one of three ways.
    fn array_parts(self) -> Outcome<(Form, Self)> {
        let parts = match self.class() {
            b"_reconstruct" => self.state()?.items()?,
            b"_frombuffer" | b"scalar" => self.arguments()?,
            _ => Vec::new(),
        };
        let (shape, dtype, fortran, data) = match (self.class(), &parts[..]) {
            (b"_reconstruct", &[_, shape, dtype, fortran, data]) => {
                (shape.items()?, dtype, fortran.plain_integer()?, data)
            }
            (b"_frombuffer", &[data, dtype, shape, order]) => {
                (shape.items()?, dtype, order.bytes()? == b"F", data)
            }
            (b"scalar", &[dtype, data]) => (Vec::new(), dtype, false, data),
            _ => return self.mismatch("a NumPy array"),
        };
        let shape = shape.into_iter().map(|length| length.plain_integer().map(|n: u32| n as usize));
        let (&[name, ..], &[_, order, ..]) =
            (&dtype.arguments()?[..], &dtype.state()?.items()?[..])
        else {
            return dtype.mismatch("a NumPy type");
        };
        let descr = [order.bytes()?, name.bytes()?].concat();
        self.charge(descr.len())?;
        let shape = shape.collect::<Outcome<_>>()?;
        Ok((Form::new(&String::from_utf8_lossy(&descr), shape, fortran)?, data))
    }

    fn object(self) -> &'a Object<'a> {
        &self.pickle.objects[self.id as usize]
    }

    fn at(self, id: Id) -> Self {
        Self { id, ..self }
    }

    fn all(self, ids: &[Id]) -> Outcome<Vec<Self>> {
        self.charge(ids.len() * size_of::<u64>())?;
        Ok(ids.iter().map(|&id| self.at(id)).collect())
    }

    fn bytes(self) -> Outcome<&'a [u8]> {
        match self.object() {
            Object::Bytes(bytes) => Ok(bytes),
            _ => self.mismatch("a string"),
        }
    }

    fn call(self) -> Result<&'a Call, &'static str> {
        match self.object() {
            Object::Call(call) => Ok(call),
            _ => Err("it has plain data where an object belongs"),
        }
    }

    fn arguments(self) -> Outcome<Vec<Self>> {
        self.at(self.call()?.arguments).items()
    }

    fn state(self) -> Outcome<Self> {
        Ok(self.at(self.call()?.state.ok_or("an object in it is empty")?))
    }

    fn charge(self, amount: usize) -> Outcome<()> {
        let left = self.pickle.budget.get().checked_sub(amount);
        self.pickle.budget.set(left.ok_or("the pickle repeats its contents beyond the limit")?);
        Ok(())
    }

    fn mismatch<T>(self, expected: &str) -> Outcome<T> {
        let found = match self.object() {
            Object::None => "None".into(),
            Object::Integer(value) => value.to_string(),
            Object::Float => "a float".into(),
            Object::Bytes(_) => "a string".into(),
            Object::List(_) => "a list".into(),
            Object::Dict(_) => "a dict".into(),
            Object::Name(_) => "a class".into(),
            Object::Call(_) => {
                let class = self.class();
                format!("an object (`{}`)", class[..class.len().min(40)].escape_ascii())
            }
        };
        Err(format!("it has {found} where {expected} belongs"))
    }
}
