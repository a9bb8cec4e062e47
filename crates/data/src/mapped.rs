//! A matrix that stays in its file.

use std::fs::File;
use std::io;
use std::path::Path;

use memmap2::Mmap;
use npyz::{AutoSerialize, NpyHeader, Order};

use crate::{Error, Result};

/// A float32 matrix in an `.npy` file, mapped into memory.
#[derive(Debug)]
pub struct MappedMatrix {
    file: Mmap,
    start: usize,
}

impl MappedMatrix {
    /// Maps a file that must have this `[rows, width]`.
    pub fn open(path: &Path, shape: [usize; 2]) -> Result<Self> {
        let open = || {
            // SAFETY: any bytes are valid floats, and results are replaced by renaming, which
            // leaves a mapped file as it was.
            let file = unsafe { Mmap::map(&File::open(path)?)? };
            let mut rest = &file[..];
            let header = NpyHeader::from_reader(&mut rest)?;
            let fits = header.dtype() == f32::default_dtype()
                && header.order() == Order::C
                && header.shape() == shape.map(|size| size as u64)
                && bytemuck::try_cast_slice::<_, f32>(rest)
                    .is_ok_and(|values| Some(values.len()) == shape[0].checked_mul(shape[1]));
            if !fits {
                let wanted = format!("it is not a whole float32 matrix of shape {shape:?}");
                return Err(io::Error::other(wanted));
            }
            Ok(Self { start: file.len() - rest.len(), file })
        };
        open().map_err(|cause| Error::input(path, cause))
    }
}

impl AsRef<[f32]> for MappedMatrix {
    fn as_ref(&self) -> &[f32] {
        bytemuck::cast_slice(&self.file[self.start..])
    }
}
