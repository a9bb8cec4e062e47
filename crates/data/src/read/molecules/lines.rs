//! A text file, line by line.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use crate::read::source::{open_text, utf8};
use crate::{Error, Result};

/// The most bytes in a line or a record.
pub(super) const MAX_RECORD_BYTES: usize = 32 << 20;

pub(crate) struct Lines {
    path: PathBuf,
    text: Box<dyn BufRead + Send>,
    line: Vec<u8>,
    number: u32,
    after_return: bool,
}

impl Lines {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let text = open_text(path)?;
        Ok(Self { path: path.into(), text, line: Vec::new(), number: 0, after_return: false })
    }

    /// The next line and its number, without its end: LF, CRLF or CR.
    pub(crate) fn next(&mut self) -> Result<Option<(u32, &str)>> {
        let fail = |message: String| Error::input(&self.path, message);
        self.line.clear();
        self.number =
            self.number.checked_add(1).ok_or_else(|| fail("it has too many lines".into()))?;
        loop {
            let buffer = self.text.fill_buf().map_err(|cause| fail(cause.to_string()))?;
            if std::mem::take(&mut self.after_return) && buffer.starts_with(b"\n") {
                self.text.consume(1);
                continue;
            }
            if buffer.is_empty() && self.line.is_empty() {
                return Ok(None);
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            self.line.extend(&buffer[..end.unwrap_or(buffer.len())]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.text.consume(used);
            if self.line.len() > MAX_RECORD_BYTES {
                return Err(too_long(&self.path, self.number));
            }
            if end.is_some() || used == 0 {
                let line = utf8(&self.line, self.number.into()).map_err(fail)?;
                // Joined files have a byte-order mark at each joint.
                return Ok(Some((self.number, line.trim_start_matches('\u{feff}'))));
            }
        }
    }
}

pub(super) fn too_long(path: &Path, line: u32) -> Error {
    let limit = MAX_RECORD_BYTES >> 20;
    Error::input(path, format!("line {line}: the record is longer than {limit} MB, the limit"))
}
