//! How an array's bytes are laid out, and their decoding.

use std::io::Read;

use half::{bf16, f16};

use super::Outcome;

/// NumPy's own limit.
const MAX_DIMENSIONS: usize = 64;
/// Strings cost far more memory than their bytes in a file.
const MAX_STRINGS: usize = 1 << 26;
const BLOCK_BYTES: usize = 1 << 18;

/// What an array holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// True or false.
    Bool,
    /// Integers of any width.
    Integer,
    /// Floats of 16, 32 or 64 bits.
    Float,
    /// Strings.
    Text,
    /// Pickled Python objects, which load only if they are strings.
    Object,
    /// Anything else, such as complex numbers or records. It does not load.
    Other,
}

#[derive(Debug)]
pub(super) struct Form {
    pub kind: Kind,
    pub shape: Vec<usize>,
    /// NumPy's letter for the type, with `E` for bfloat16.
    letter: u8,
    /// Bytes per value.
    size: usize,
    big_endian: bool,
    fortran: bool,
}

impl Form {
    /// `descr` is NumPy's name for the type, such as `<f4`.
    pub fn new(descr: &str, shape: Vec<usize>, fortran: bool) -> Outcome<Self> {
        let name = descr.trim_start_matches(['<', '>', '|', '=']);
        let letter = name.bytes().next().unwrap_or_default();
        let size: usize = name.get(1..).and_then(|size| size.parse().ok()).unwrap_or_default();
        let (kind, size) = match (letter, size) {
            (b'b', 1) => (Kind::Bool, 1),
            (b'i' | b'u', 1 | 2 | 4 | 8) => (Kind::Integer, size),
            (b'f', 2 | 4 | 8) | (b'E', 2) => (Kind::Float, size),
            (b'S', 1..) => (Kind::Text, size),
            (b'U', 1..) => (Kind::Text, size.saturating_mul(4)),
            (b'O', _) => (Kind::Object, 1),
            _ => (Kind::Other, 1),
        };
        let bytes = shape.iter().try_fold(size, |bytes, &length| bytes.checked_mul(length.max(1)));
        if bytes.is_none() || shape.len() > MAX_DIMENSIONS {
            return Err("its shape is impossibly large".into());
        }
        Ok(Self { kind, shape, letter, size, big_endian: descr.starts_with('>'), fortran })
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Checks the shape against the bytes that are really there, before anything is allocated.
    pub fn expect_bytes(&self, present: u64) -> Outcome<()> {
        let needed = (self.count() * self.size) as u64;
        if needed == present || matches!(self.kind, Kind::Object | Kind::Other) {
            return Ok(());
        }
        Err(format!("its shape {:?} needs {needed} bytes, but it has {present}", self.shape))
    }

    pub fn numbers<T: Number>(&self, data: &mut dyn Read) -> Outcome<Vec<T>> {
        macro_rules! from {
            ($stored:ty, $convert:path) => {
                self.fixed(data, |bytes| $convert(<$stored>::from_le_bytes(bytes).into()))
            };
        }
        match (self.letter, self.size) {
            _ if !matches!(self.kind, Kind::Bool | Kind::Integer | Kind::Float) => {
                Err("it does not hold plain numbers".into())
            }
            (b'b', _) => self.fixed(data, |[byte]| T::from_integer((byte != 0).into())),
            (b'i', 1) => from!(i8, T::from_integer),
            (b'i', 2) => from!(i16, T::from_integer),
            (b'i', 4) => from!(i32, T::from_integer),
            (b'i', _) => from!(i64, T::from_integer),
            (b'u', 1) => from!(u8, T::from_integer),
            (b'u', 2) => from!(u16, T::from_integer),
            (b'u', 4) => from!(u32, T::from_integer),
            (b'u', _) => self
                .fixed(data, |bytes| T::from_integer(u64::from_le_bytes(bytes).try_into().ok()?)),
            (b'E', _) => from!(bf16, T::from_float),
            (_, 2) => from!(f16, T::from_float),
            (_, 4) => from!(f32, T::from_float),
            _ => from!(f64, T::from_float),
        }
    }

    pub fn strings(&self, data: &mut dyn Read) -> Outcome<Vec<String>> {
        if self.kind != Kind::Text || self.count() > MAX_STRINGS {
            return Err(format!("it does not hold strings, or holds over {MAX_STRINGS}"));
        }
        let from_bytes = if self.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let decode = |bytes: &[u8]| {
            let text: String = match self.letter {
                b'S' => String::from_utf8(bytes.to_vec()).ok()?,
                _ => {
                    let codes = bytes.as_chunks().0.iter().map(|&code| from_bytes(code));
                    codes.map(char::from_u32).collect::<Option<_>>()?
                }
            };
            Some(text.trim_end_matches('\0').to_owned())
        };
        self.decode(data, "Unicode text", |bytes, values| {
            let mut pairs = bytes.chunks_exact(self.size).zip(values);
            pairs.all(|(bytes, value)| decode(bytes).map(|text| *value = text).is_some())
        })
    }

    fn fixed<const SIZE: usize, T: Number>(
        &self,
        data: &mut dyn Read,
        convert: impl Fn([u8; SIZE]) -> Option<T>,
    ) -> Outcome<Vec<T>> {
        self.decode(data, T::KIND, |bytes, values| {
            let stored = bytes.as_chunks_mut().0;
            if self.big_endian {
                stored.iter_mut().for_each(|bytes: &mut [u8; SIZE]| bytes.reverse());
            }
            let mut pairs = stored.iter().zip(values);
            pairs.all(|(&bytes, value)| convert(bytes).map(|number| *value = number).is_some())
        })
    }

    /// Reads a block at a time. `convert` fills a block's values, or fails on one that is no `kind`.
    fn decode<T: Clone + Default>(
        &self,
        data: &mut dyn Read,
        kind: &str,
        convert: impl Fn(&mut [u8], &mut [T]) -> bool,
    ) -> Outcome<Vec<T>> {
        let count = self.count();
        let step = (BLOCK_BYTES / self.size).max(1);
        let mut values = vec![T::default(); count];
        let mut bytes = vec![0; step.min(count) * self.size];
        let mut places =
            (self.fortran && self.shape.len() > 1).then(|| fortran_places(&self.shape));
        let mut spare = vec![T::default(); if places.is_some() { step.min(count) } else { 0 }];
        for start in (0..count).step_by(step) {
            let length = step.min(count - start);
            let bytes = &mut bytes[..length * self.size];
            data.read_exact(bytes)
                .map_err(|cause| format!("it is cut short or damaged: {cause}"))?;
            let block = if places.is_some() { &mut spare[..] } else { &mut values[start..] };
            if !convert(bytes, &mut block[..length]) {
                return Err(format!("it holds a value that is not {kind}"));
            }
            if let Some(places) = &mut places {
                for (value, place) in spare[..length].iter_mut().zip(places) {
                    values[place] = std::mem::take(value);
                }
            }
        }
        Ok(values)
    }
}

/// Where each value of an array whose first index runs fastest belongs once the last one does.
fn fortran_places(shape: &[usize]) -> impl Iterator<Item = usize> {
    let strides: Vec<usize> = (1..=shape.len()).map(|at| shape[at..].iter().product()).collect();
    let (mut index, mut next) = (vec![0; shape.len()], 0);
    std::iter::repeat_with(move || {
        let place = next;
        for ((index, &length), stride) in index.iter_mut().zip(shape).zip(&strides) {
            if *index + 1 < length {
                (*index, next) = (*index + 1, next + stride);
                break;
            }
            (*index, next) = (0, next - *index * stride);
        }
        place
    })
}

/// A type that stored numbers are loaded as.
pub(crate) trait Number: Copy + Default {
    /// What a stored value must be, for messages.
    const KIND: &str;

    fn from_integer(value: i64) -> Option<Self>;

    fn from_float(value: f64) -> Option<Self> {
        Self::from_integer(whole(value)?)
    }
}

impl Number for f32 {
    const KIND: &str = "a number below 2^63";

    fn from_integer(value: i64) -> Option<Self> {
        Some(value as Self)
    }

    fn from_float(value: f64) -> Option<Self> {
        Some(value as Self)
    }
}

impl Number for i64 {
    const KIND: &str = "a whole number";

    fn from_integer(value: i64) -> Option<Self> {
        Some(value)
    }
}

impl Number for u32 {
    const KIND: &str = "a whole number from 0 to 4294967295";

    fn from_integer(value: i64) -> Option<Self> {
        value.try_into().ok()
    }
}

impl Number for bool {
    const KIND: &str = "0 or 1";

    fn from_integer(value: i64) -> Option<Self> {
        matches!(value, 0 | 1).then_some(value == 1)
    }
}

/// The integer that a float stands for, if it is exact.
pub(crate) fn whole(value: f64) -> Option<i64> {
    let integer = value as i64;
    (integer as f64 == value && integer.unsigned_abs() <= 1 << 53).then_some(integer)
}
