//! The header of a safetensors file: its length in eight bytes, then JSON.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};

use serde::Deserialize;

use super::form::Form;
use super::{Entry, Outcome, Place};

const MAX_HEADER_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
struct Header {
    #[serde(rename = "__metadata__")]
    metadata: Option<BTreeMap<String, String>>,
    #[serde(flatten)]
    tensors: BTreeMap<String, Tensor>,
}

#[derive(Deserialize)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: [u64; 2],
}

pub(super) fn list(mut file: File) -> io::Result<BTreeMap<String, Entry>> {
    let size = file.metadata()?.len();
    let mut length = [0xff; 8];
    if size >= 8 {
        file.rewind()?;
        file.read_exact(&mut length)?;
    }
    let length = u64::from_le_bytes(length);
    if length > MAX_HEADER_BYTES.min(size.saturating_sub(8)) {
        return Err(io::Error::other("it is neither an .npz nor a whole safetensors file"));
    }
    let header: Header = serde_json::from_reader(BufReader::new(file.take(length)))
        .map_err(|cause| io::Error::other(format!("its safetensors header is damaged: {cause}")))?;

    let mut entries = BTreeMap::new();
    for (name, text) in header.metadata.unwrap_or_default() {
        if let Ok(strings) = serde_json::from_str::<Vec<String>>(&text) {
            let form = Form::new("U1", vec![strings.len()], false).map_err(io::Error::other)?;
            entries.insert(name, Entry { form, place: Place::Metadata(strings) });
        }
    }
    for (name, tensor) in header.tensors {
        let entry = tensor.entry(8 + length, size);
        let entry = entry.map_err(|cause| io::Error::other(format!("array `{name}`: {cause}")))?;
        entries.insert(name, entry);
    }
    Ok(entries)
}

impl Tensor {
    fn entry(self, data_start: u64, file_size: u64) -> Outcome<Entry> {
        let [start, end] = self.data_offsets;
        if start > end || end > file_size - data_start {
            return Err("the file ends before it does".into());
        }
        let descr = match &*self.dtype {
            "BOOL" => "b1".into(),
            "BF16" => "E2".into(),
            other => match other.split_at_checked(1).map(|(kind, bits)| (kind, bits.parse::<u8>()))
            {
                Some((kind @ ("F" | "I" | "U"), Ok(bits @ (8 | 16 | 32 | 64)))) => {
                    format!("{}{}", kind.to_lowercase(), bits / 8)
                }
                _ => String::new(),
            },
        };
        let form = Form::new(&descr, self.shape, false)?;
        form.expect_bytes(end - start)?;
        Ok(Entry { form, place: Place::At(data_start + start) })
    }
}
