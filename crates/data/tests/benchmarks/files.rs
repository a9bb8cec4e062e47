//! Small files in each format, made on the spot.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

#[derive(Clone, Debug, Default)]
pub struct Files(pub BTreeMap<String, Vec<u8>>);

impl Files {
    pub fn one(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        Self::default().with(name, bytes)
    }

    pub fn with(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.0.insert(name.into(), bytes.as_ref().to_vec());
        self
    }

    pub fn without(mut self, name: &str) -> Self {
        self.0.remove(name).unwrap();
        self
    }

    pub fn prefixed(self, prefix: &str) -> Self {
        Self(self.0.into_iter().map(|(name, bytes)| (format!("{prefix}{name}"), bytes)).collect())
    }

    pub fn folder(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in &self.0 {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        folder
    }

    pub fn zip(&self) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &self.0 {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    pub fn tgz(&self) -> Vec<u8> {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, bytes) in &self.0 {
            let mut header = tar::Header::new_gnu();
            header.set_size(bytes.len() as u64);
            tar.append_data(&mut header, name, &bytes[..]).unwrap();
        }
        gzip(tar.into_inner().unwrap())
    }
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn npy(descr: &str, fortran: bool, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let order = if fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn doubles<T: Copy + Into<f64>>(values: &[T]) -> Vec<u8> {
    values.iter().flat_map(|&value| value.into().to_le_bytes()).collect()
}

pub fn npy_list<T: Copy + Into<f64>>(values: &[T]) -> Vec<u8> {
    npy("<f8", false, &[values.len()], &doubles(values))
}

pub fn npy_strings(values: &[&str]) -> Vec<u8> {
    let padded = values.iter().flat_map(|text| text.chars().chain(['\0'; 8]).take(8));
    let data: Vec<u8> = padded.flat_map(|letter| u32::from(letter).to_le_bytes()).collect();
    npy("<U8", false, &[values.len()], &data)
}

pub fn safetensors(header: &str, data: &[u8]) -> Vec<u8> {
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
}

/// Pieces of pickles, spelt as Python and NumPy spell them.
pub mod py {
    pub fn pickle(value: &[u8]) -> Vec<u8> {
        [b"\x80\x03", value, b"."].concat()
    }

    pub fn int(value: i32) -> Vec<u8> {
        [b"J", &value.to_le_bytes()[..]].concat()
    }

    pub fn string(bytes: impl AsRef<[u8]>) -> Vec<u8> {
        [b"T", &(bytes.as_ref().len() as u32).to_le_bytes()[..], bytes.as_ref()].concat()
    }

    pub fn tuple(items: &[Vec<u8>]) -> Vec<u8> {
        [b"(", &items.concat()[..], b"t"].concat()
    }

    pub fn list(items: &[Vec<u8>]) -> Vec<u8> {
        [b"](", &items.concat()[..], b"e"].concat()
    }

    pub fn ints(values: &[i32]) -> Vec<u8> {
        list(&Vec::from_iter(values.iter().copied().map(int)))
    }

    pub fn dict(keys_and_values: &[Vec<u8>]) -> Vec<u8> {
        [b"}(", &keys_and_values.concat()[..], b"u"].concat()
    }

    pub fn call(name: &str, arguments: &[Vec<u8>]) -> Vec<u8> {
        let (module, name) = name.rsplit_once('.').unwrap();
        [format!("c{module}\n{name}\n").as_bytes(), &tuple(arguments), b"R"].concat()
    }

    pub fn dtype(name: &str) -> Vec<u8> {
        let made = call("numpy.dtype", &[string(name), int(0), int(1)]);
        [made, tuple(&[int(3), string("<")]), b"b".into()].concat()
    }

    pub fn ndarray(name: &str, shape: &[i32], data: Vec<u8>) -> Vec<u8> {
        let state = tuple(&[int(1), ints(shape), dtype(name), b"\x89".into(), data]);
        [call("numpy.core.multiarray._reconstruct", &[]), state, b"b".into()].concat()
    }

    pub fn array(shape: &[i32], values: &[i32]) -> Vec<u8> {
        ndarray("f8", shape, string(super::doubles(values)))
    }

    /// One stored 1 in each row, at the given column.
    pub fn csr(width: i32, columns: &[i32]) -> Vec<u8> {
        let rows = columns.len() as i32;
        let fields = [
            [string("_shape"), ints(&[rows, width])],
            [string("indptr"), array(&[rows + 1], &Vec::from_iter(0..=rows))],
            [string("indices"), array(&[rows], columns)],
            [string("data"), array(&[rows], &vec![1; columns.len()])],
        ];
        [call("scipy.sparse.csr.csr_matrix", &[]), dict(fields.as_flattened()), b"b".into()]
            .concat()
    }
}

/// A path of three nodes and an isolated node, then a pair.
pub fn tu() -> Files {
    Files::one("T_A.txt", "1, 2\n2, 1\n2, 3\n3, 2\n5, 6\n6, 5\n")
        .with("T_graph_indicator.txt", "1\n1\n1\n1\n2\n2\n")
        .with("T_graph_labels.txt", "1\n-1\n")
        .with("T_node_labels.txt", "10\n2\n2\n10\n7\n2\n")
        .with("T_node_attributes.txt", "0.5, 1\n2, 3\n4, 5\n6, 7\n8, 9\n-1e2, 0\n")
        .with("T_edge_labels.txt", "0\n0\n1\n1\n0\n0\n")
        .with("T_edge_attributes.txt", "0.25\n0.25\n2\n2\n3\n3\n")
        .with("T_edge_gt.txt", "0\n0\n1\n1\n0\n0\n")
}

/// Node 0 is for training, 1 for validation, 4 and 2 for testing, and 3 is in the graph alone.
pub fn planetoid() -> Files {
    let neighbours: [&[i32]; 5] = [&[1, 1], &[0, 4], &[2], &[], &[1]];
    let graph = (0..).zip(neighbours).flat_map(|(node, list)| [py::int(node), py::ints(list)]);
    let graph = graph.collect::<Vec<_>>().concat();
    let graph = [py::call("collections.defaultdict", &[]), b"(".into(), graph, b"u".into()];
    Files::one("graph", py::pickle(&graph.concat()))
        .with("x", py::pickle(&py::csr(3, &[0])))
        .with("y", py::pickle(&py::array(&[1, 2], &[1, 0])))
        .with("allx", py::pickle(&py::csr(3, &[0, 1])))
        .with("ally", py::pickle(&py::array(&[2, 2], &[1, 0, 0, 1])))
        .with("tx", py::pickle(&py::csr(3, &[2, 0])))
        .with("ty", py::pickle(&py::array(&[2, 2], &[1, 0, 0, 1])))
        .with("test.index", "4\n2\n")
        .prefixed("ind.cora.")
}

pub fn linqs() -> Files {
    Files::one("p.content", "007\t0\t1\tSoft Matter\nb\t0.5\t0\tOptics\nc\t0\t0\tOptics\n")
        .with("p.cites", "007\tb\n\"b\"\t007\nb\tc\nc\tc\nlost\tb\n")
}

/// The members of an `.npz` of three nodes. `joint` is `_` or `_matrix.`.
pub fn csr(joint: &str) -> Files {
    let mut files = Files::one("labels.npy", npy_list(&[2, -1, 0]))
        .with("class_names.npy", npy_strings(&["a", "b", "é"]))
        .with("node_names.npy", npy_strings(&["x", "007", "z"]));
    let adjacency: [&[i32]; 4] = [&[3, 3], &[0, 1, 2, 3], &[1, 0, 1], &[1, 1, 1]];
    let features: [&[i32]; 4] = [&[3, 2], &[0, 3, 3, 4], &[1, 0, 1, 0], &[2, 5, 1, 40]];
    for (matrix, parts) in [("adj", adjacency), ("attr", features)] {
        for (part, values) in ["shape", "indptr", "indices", "data"].into_iter().zip(parts) {
            files = files.with(&format!("{matrix}{joint}{part}.npy"), npy_list(values));
        }
    }
    files
}

/// Two molecules, of two atoms and of one, with two tasks.
pub fn ogb() -> Files {
    let texts = [
        ("raw/num-node-list", "2\n1\n"),
        ("raw/num-edge-list", "1\n0\n"),
        ("raw/edge", "1,0\n"),
        ("raw/node-feat", "5,0,4,5,3,0,2,0,0\n7,0,2,5,1,0,2,0,0\n5,0,4,5,4,0,2,0,0\n"),
        ("raw/edge-feat", "1,0,0\n"),
        ("raw/graph-label", "1.0,\n,0.0\n"),
        ("mapping/mol", "toxic,\"sweet, very\",smiles,mol_id\n1,,CO,a\n,0,C,b\n"),
        ("split/scaffold/train", "1\n"),
        ("split/scaffold/valid", ""),
        ("split/scaffold/test", "0\n"),
    ];
    Files(texts.map(|(name, text)| (format!("{name}.csv.gz"), gzip(text))).into())
}

/// A path of three nodes, with its second edge marked in one direction.
pub fn syn() -> Vec<u8> {
    let labels = [[1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 0, 0], [0, 0, 0, 0, 0, 1]];
    let mut parts = vec![py::array(&[3, 3], &[0, 1, 0, 1, 0, 1, 0, 1, 0])];
    parts.push(py::array(&[3, 1], &[4, 5, 6]));
    parts.extend(labels.map(|labels| py::array(&[3, 2], &labels)));
    parts.extend([[1, 0, 0], [0, 1, 0], [0, 0, 1]].map(|mask| py::array(&[3], &mask)));
    parts.push(py::array(&[3, 3], &[0, 0, 0, 0, 0, 0, 0, 1, 0]));
    py::pickle(&py::tuple(&parts))
}

/// What SPMotif says of one graph: arcs from 2 to 1 (marked) and from 0 to 1, and a node alone.
pub fn spmotif_graph() -> [Vec<u8>; 5] {
    let edges = py::array(&[2, 2], &[2, 0, 1, 1]);
    [edges, py::int(2), py::array(&[2], &[1, 0]), py::array(&[4], &[0, 1, 1, 0]), b"N".into()]
}

pub fn spmotif() -> Vec<u8> {
    py::pickle(&py::tuple(&spmotif_graph().map(|item| py::list(&[item]))))
}
