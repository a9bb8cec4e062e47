//! Text from files, gzipped or not, within the limits.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::archive::check_unpacked;
use crate::{Error, Result};

/// Any compressed file may unpack to this many bytes.
const UNPACKED_ALLOWANCE: u64 = 256 << 20;
/// Past the allowance, it may unpack to this many times its size. Deflate's ceiling is 1,032.
const UNPACKED_RATIO: u64 = 200;

/// The most bytes that a compressed file of `packed` bytes may unpack to.
pub(crate) fn unpacked_limit(packed: u64) -> u64 {
    packed.saturating_mul(UNPACKED_RATIO).max(UNPACKED_ALLOWANCE)
}

/// The lower-case extension that says what a file holds: `csv` for `Edges.CSV.gz`.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.strip_suffix(".gz").unwrap_or(&name);
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

/// Opens a text file, unpacking it if its name ends in `.gz`; see [`decode`].
pub(crate) fn open_text(path: &Path) -> Result<Box<dyn BufRead + Send>> {
    let file = File::open(path).map_err(|cause| Error::input(path, cause))?;
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
        return Ok(Box::new(decode(file)));
    }
    let packed = file.metadata().map_err(|cause| Error::input(path, cause))?.len();
    Ok(Box::new(decode(Limited::new(MultiGzDecoder::new(file), packed))))
}

/// Follows a byte-order mark to UTF-8. Other bytes pass unchanged, for the reader to validate.
pub(crate) fn decode(bytes: impl Read) -> impl BufRead {
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    BufReader::with_capacity(1 << 16, decoder)
}

/// Checks decoded text that starts on `first_line`.
pub(crate) fn utf8(bytes: &[u8], first_line: u64) -> Result<&str, String> {
    str::from_utf8(bytes).map_err(|cause| {
        let line =
            first_line + memchr::memchr_iter(b'\n', &bytes[..cause.valid_up_to()]).count() as u64;
        format!("line {line} is not UTF-8 text; save the file as UTF-8")
    })
}

/// Any library's error.
pub(crate) type Failure = Box<dyn std::error::Error>;

/// An error with its causes, which some libraries leave out of its text.
pub(crate) fn explain(failure: &Failure) -> String {
    let causes = std::iter::successors(failure.source(), |cause| cause.source());
    causes.map(ToString::to_string).fold(failure.to_string(), |text, cause| {
        if text.contains(&cause) { text } else { format!("{text}: {cause}") }
    })
}

/// Runs a library's parser of a binary format, which may panic on a corrupt file.
pub(crate) fn guarded<T>(
    path: &Path,
    what: &str,
    parse: impl FnOnce() -> Result<T, Failure>,
) -> Result<T> {
    let parsed =
        catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| Err("it is corrupt".into()));
    parsed.map_err(|cause| {
        Error::input(path, format!("cannot read this {what}: {}", explain(&cause)))
    })
}

/// An unpacking reader that fails at [`unpacked_limit`].
pub(crate) struct Limited<R> {
    unpacked: R,
    packed: u64,
    seen: u64,
}

impl<R> Limited<R> {
    pub(crate) fn new(unpacked: R, packed: u64) -> Self {
        Self { unpacked, packed, seen: 0 }
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.unpacked.read(buffer)?;
        self.seen += count as u64;
        check_unpacked(self.seen.into(), self.packed)?;
        Ok(count)
    }
}
