//! Named arrays from an `.npz` or a safetensors file.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use zip::ZipArchive;

use crate::read::source::unpacked_limit;

/// The integer that a float stands for, if it is exact.
pub(crate) fn whole(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() <= (1u64 << 53) as f64).then_some(value as i64)
}

/// Refuses an archive of `packed` bytes that declares more than it may unpack to.
pub(crate) fn check_unpacked(declared: u128, packed: u64) -> io::Result<()> {
    let limit = unpacked_limit(packed);
    if declared <= limit.into() {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it unpacks to over {} MB, the limit for its size; if you trust it, unpack it first",
        limit >> 20
    )))
}

/// Opens a zip whose members together declare no more than the limit.
pub(crate) fn open_zip(path: &Path) -> io::Result<ZipArchive<BufReader<File>>> {
    let file = File::open(path)?;
    let packed = file.metadata()?.len();
    let zip = ZipArchive::new(BufReader::new(file))?;
    let sizes = (0..zip.len()).map(|index| Ok(u128::from(zip.by_index_data(index)?.size())));
    check_unpacked(sizes.sum::<io::Result<_>>()?, packed)?;
    Ok(zip)
}
