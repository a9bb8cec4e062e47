//! Archives, within the limit on what they unpack to.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use zip::ZipArchive;

use crate::read::source::unpacked_limit;

pub(crate) type Zip = ZipArchive<BufReader<File>>;

/// Refuses an archive of `packed` bytes that unpacks to more than it may.
pub(crate) fn check_unpacked(unpacked: u128, packed: u64) -> io::Result<()> {
    let limit = unpacked_limit(packed);
    if unpacked <= limit.into() {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it unpacks to over {} MB, the limit for its size; if you trust it, unpack it first",
        limit >> 20
    )))
}

/// Opens a zip whose members together declare no more than the limit.
pub(crate) fn open_zip(path: &Path) -> io::Result<Zip> {
    let file = File::open(path)?;
    let packed = file.metadata()?.len();
    let zip = ZipArchive::new(BufReader::new(file))?;
    let sizes = (0..zip.len()).map(|index| Ok(u128::from(zip.by_index_data(index)?.size())));
    check_unpacked(sizes.sum::<io::Result<_>>()?, packed)?;
    Ok(zip)
}
