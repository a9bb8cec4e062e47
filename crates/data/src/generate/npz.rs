//! A generated network as a CSR `.npz`, which reads many times faster than text.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::iter::repeat_n;
use std::path::{Path, PathBuf};

use npyz::{AutoSerialize, WriterBuilder};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use crate::{Dataset, Error, Features, Labels, Result, Values};

/// The edges must be sorted. Each is listed once.
pub(super) fn write(dataset: &Dataset, name: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let (Values::Matrix(Features::Dense { width, values }), Some(Labels::Classes(classes))) =
        (&dataset.node_columns[0].values, &dataset.labels)
    else {
        unreachable!("generators make classes and dense features");
    };
    let (nodes, edges) = (dataset.graphs.node_count(), dataset.graphs.edges());
    let start = |node| edges.partition_point(|ends| (ends[0] as usize) < node) as i32;
    let path = folder.join(format!("{name}.npz"));
    let write = || {
        let mut file = ZipWriter::new(File::create_new(&path)?);
        let zip = &mut file;
        array(zip, "adj_shape", &[2], [nodes as i64; 2])?;
        array(zip, "adj_indptr", &[nodes + 1], (0..=nodes).map(start))?;
        array(zip, "adj_indices", &[edges.len()], edges.iter().map(|ends| ends[1] as i32))?;
        array(zip, "adj_data", &[edges.len()], repeat_n(1.0_f32, edges.len()))?;
        array(zip, "attr_matrix", &[nodes, *width], values.iter().copied())?;
        let label = |&code: &u32| classes.names[code as usize].parse::<i64>().unwrap_or(-1);
        array(zip, "labels", &[nodes], classes.codes.iter().map(label))?;
        Ok(file.finish().map(drop)?)
    };
    let action = format!("cannot write {}", path.display());
    write().map_err(|cause| Error::System { action, cause })?;
    Ok(vec![path])
}

fn array<T: AutoSerialize>(
    zip: &mut ZipWriter<File>,
    name: &str,
    shape: &[usize],
    values: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let undated = SimpleFileOptions::default().last_modified_time(DateTime::default());
    let stored = undated.compression_method(CompressionMethod::Stored);
    zip.start_file(format!("{name}.npy"), stored)?;
    let mut member = BufWriter::with_capacity(1 << 18, zip);
    let shape = Vec::from_iter(shape.iter().map(|&length| length as u64));
    let options = npyz::WriteOptions::new().default_dtype().shape(&shape);
    let mut array = options.writer(&mut member).begin_nd()?;
    array.extend(values)?;
    array.finish()?;
    member.flush()
}
