//! A generated dataset as TU text.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::read::benchmarks::parts::PARTS;
use crate::{Dataset, Error, Features, Labels, Result, Values};

pub(super) fn write(dataset: &Dataset, name: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Files { name, folder, written: Vec::new() };
    let graphs = &dataset.graphs;
    let (edges, nodes) = (graphs.edges(), 0..graphs.node_count());
    // TU files list an undirected edge both ways: (edge, the end that comes first).
    let ways = if graphs.is_directed() { 1 } else { 2 };
    let arcs = (0..edges.len() * ways).map(|arc| (arc / ways, arc % ways));

    files
        .rows("A", arcs.clone().map(|(edge, end)| [end, 1 - end].map(|at| edges[edge][at] + 1)))?;
    let graph_of = graphs.graph_of_each_node().into_iter().map(|graph| [graph + 1]);
    files.rows("graph_indicator", graph_of)?;
    for column in &dataset.node_columns {
        files.matrix(&column.name, &column.values, nodes.clone())?;
    }
    for column in &dataset.edge_columns {
        files.matrix(&column.name, &column.values, arcs.clone().map(|(edge, _)| edge))?;
    }
    if let Some(truth) = &dataset.edge_truth {
        files.rows("edge_gt", arcs.map(|(edge, _)| [u32::from(truth[edge])]))?;
    }
    // A network's classes go here too, a row per node: in `node_labels` they would be features.
    if let Some(Labels::Classes(classes)) = &dataset.labels {
        files.rows("graph_labels", classes.codes.iter().map(|&code| [code]))?;
    }
    if let Some(split) = &dataset.split {
        let number = |part| PARTS.iter().take_while(|&other| other != part).count() as u32;
        files.rows("split", split.iter().map(|part| [number(part)]))?;
    }
    if graphs.is_directed() {
        files.rows("directed", [[1]].into_iter())?;
    }
    Ok(files.written)
}

trait Number: Copy {
    fn write(self, file: &mut impl Write) -> io::Result<()>;
}

impl Number for u32 {
    fn write(self, file: &mut impl Write) -> io::Result<()> {
        file.write_all(itoa::Buffer::new().format(self).as_bytes())
    }
}

impl Number for f32 {
    fn write(self, file: &mut impl Write) -> io::Result<()> {
        file.write_all(zmij::Buffer::new().format(self).as_bytes())
    }
}

struct Files<'a> {
    name: &'a str,
    folder: &'a Path,
    written: Vec<PathBuf>,
}

impl Files<'_> {
    fn matrix(
        &mut self,
        part: &str,
        values: &Values,
        rows: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let Values::Matrix(Features::Dense { width, values }) = values else {
            unreachable!("generators make only dense features");
        };
        self.rows(part, rows.map(|row| &values[row * width..][..*width]))
    }

    fn rows<T: Number>(
        &mut self,
        part: &str,
        rows: impl Iterator<Item = impl AsRef<[T]>>,
    ) -> Result<()> {
        let path = self.folder.join(format!("{}_{part}.txt", self.name));
        let write = || {
            let mut file = BufWriter::with_capacity(1 << 16, File::create_new(&path)?);
            for row in rows {
                for (at, value) in row.as_ref().iter().enumerate() {
                    file.write_all(if at == 0 { b"" } else { b", " })?;
                    value.write(&mut file)?;
                }
                file.write_all(b"\n")?;
            }
            file.flush()
        };
        let action = format!("cannot write {}", path.display());
        write().map_err(|cause| Error::System { action, cause })?;
        self.written.push(path);
        Ok(())
    }
}
