//! The header of NumPy's `.npy` format, and the directory of an `.npz`.

use std::collections::BTreeMap;
use std::io::{self, Read};

use super::form::Form;
use super::{Entry, Kind, Outcome, Place};
use crate::archive::Zip;

const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER_BYTES: u32 = 1 << 20;

pub(super) fn list(zip: &mut Zip) -> io::Result<BTreeMap<String, Entry>> {
    let mut entries = BTreeMap::new();
    for index in 0..zip.len() {
        let name = zip.name_for_index(index).transpose()?.unwrap_or_default().into_owned();
        let Some(name) = name.strip_suffix(".npy") else { continue };
        let mut member = zip.by_index(index)?;
        let read = header(&mut member).and_then(|(form, length)| {
            form.expect_bytes(member.size().saturating_sub(length))?;
            Ok(Entry { form, place: Place::Member(index, length) })
        });
        let entry = read.map_err(|cause| io::Error::other(format!("array `{name}`: {cause}")))?;
        entries.insert(name.to_owned(), entry);
    }
    if entries.is_empty() {
        return Err(io::Error::other("this zip holds no NumPy arrays"));
    }
    Ok(entries)
}

/// The pickle that a file holds, either bare or as an `.npy` of objects.
pub(crate) fn pickled_part(mut bytes: &[u8]) -> Outcome<&[u8]> {
    if bytes.starts_with(MAGIC) && header(&mut bytes)?.0.kind != Kind::Object {
        return Err("it is one plain NumPy array, which is not a dataset of graphs".into());
    }
    Ok(bytes)
}

/// Reads a header, and says how long it was.
fn header(file: &mut impl Read) -> Outcome<(Form, u64)> {
    let mut read = |buffer: &mut [u8]| {
        file.read_exact(buffer).map_err(|cause| format!("its header cannot be read: {cause}"))
    };
    let (mut start, mut length) = ([0; 8], [0; 4]);
    read(&mut start)?;
    let digits = match start.strip_prefix(MAGIC) {
        Some([1, _]) => 2,
        Some([2 | 3, _]) => 4,
        _ => return Err("it is in no known version of NumPy's format".into()),
    };
    read(&mut length[..digits])?;
    let length = u32::from_le_bytes(length);
    if length > MAX_HEADER_BYTES {
        return Err(format!("its header is longer than {MAX_HEADER_BYTES} bytes"));
    }
    let mut text = vec![0; length as usize];
    read(&mut text)?;
    let text = String::from_utf8_lossy(&text);
    let (descr, shape, fortran) = fields(&text).ok_or("its header is damaged")?;
    Ok((Form::new(descr, shape, fortran)?, 8 + digits as u64 + u64::from(length)))
}

/// Takes apart `{'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }`.
fn fields(text: &str) -> Option<(&str, Vec<usize>, bool)> {
    let after = |key| Some(text.rsplit_once(key)?.1.trim_start().strip_prefix(':')?.trim_start());
    // A list in place of the string describes records, which are of no kind that loads.
    let descr = after("'descr'")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next());
    let lengths = after("'shape'")?.strip_prefix('(')?.split_once(')')?.0.split(',');
    // Python 2 wrote `3L`.
    let lengths = lengths.map(|length| length.trim().trim_end_matches('L'));
    let shape = lengths.filter(|length| !length.is_empty()).map(|length| length.parse().ok());
    let fortran = after("'fortran_order'")?.starts_with("True");
    Some((descr.unwrap_or_default(), shape.collect::<Option<_>>()?, fortran))
}
