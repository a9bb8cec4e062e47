//! Damaged files give an error or a coherent dataset, and bombs are refused.

use fastrand::Rng;
use glassgraph_data::arrays::Arrays;

use crate::files::{self, Files, gzip};
use crate::*;

fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    for _ in 0..rng.u32(1..=3) {
        let at = rng.usize(..bytes.len().max(1));
        let byte = rng.choice([0, 1, 255, b'0', b'9', b'\n', b',', b'(', b'\x85']).unwrap();
        match rng.u32(..10) {
            _ if bytes.is_empty() => bytes.push(byte),
            0 => bytes.truncate(at),
            1 => _ = bytes.remove(at),
            2 => bytes.insert(at, byte),
            3..6 => bytes[at] = byte,
            _ => bytes[at] ^= 1 << rng.u32(..8),
        }
    }
}

fn assert_coherent(dataset: &Dataset) {
    let (nodes, edges) = (dataset.graphs.node_count(), dataset.graphs.edges().len());
    assert!(nodes > 0 && node_ids(dataset).len() == nodes);
    assert!(dataset.node_columns.iter().all(|column| column.values.rows() == nodes));
    assert!(dataset.edge_columns.iter().all(|column| column.values.rows() == edges));
    assert!(dataset.edge_truth.iter().all(|truth| truth.len() == edges));
    assert!(dataset.split.iter().all(|split| split.len() == dataset.item_count()));
    if let Some(Labels::Classes(classes)) = &dataset.labels {
        assert_eq!(spelt(classes).len(), dataset.item_count());
    }
}

#[test]
fn damaged_layouts_never_panic() {
    let mut plain_ogb = Files::default();
    for (name, bytes) in files::ogb().0 {
        let text = std::io::read_to_string(flate2::read::GzDecoder::new(&bytes[..])).unwrap();
        plain_ogb = plain_ogb.with(name.trim_end_matches(".gz"), text);
    }
    let layouts = [
        files::tu(),
        files::planetoid(),
        files::linqs(),
        files::ogb(),
        plain_ogb,
        files::csr("_"),
        Files::one("syn.pkl", files::syn()),
        Files::one("train.npy", files::spmotif()),
        Files::one("t.zip", files::tu().zip()),
        Files::one("p.tgz", files::linqs().tgz()),
        Files::one("g.npz", files::csr("_").zip()),
    ];
    let mut rng = Rng::with_seed(1);
    for layout in layouts {
        let mut refused = 0;
        for _ in 0..300 {
            let mut files = layout.clone();
            damage(rng.choice(files.0.values_mut()).unwrap(), &mut rng);
            if files.0.contains_key("adj_data.npy") {
                files = Files::one("g.npz", files.zip());
            }
            match try_read(files.folder(), Some(rng.bool())) {
                Ok(dataset) => assert_coherent(&dataset),
                Err(_) => refused += 1,
            }
        }
        assert!(refused > 100, "only {refused} of {:?}", layout.0.keys());
    }
}

#[test]
fn damaged_safetensors_never_panic() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1000 {
        let mut bytes = crate::arrays::small_safetensors();
        damage(&mut bytes, &mut rng);
        let folder = Files::one("a", bytes).folder();
        let Ok(mut file) = Arrays::open(&folder.path().join("a")) else { continue };
        for name in file.names().map(String::from).collect::<Vec<_>>() {
            if let Ok(array) = file.floats(&name) {
                assert_eq!(array.values.len(), array.shape.iter().product::<usize>());
            }
        }
    }
}

#[test]
fn archives_that_declare_too_much_are_refused_unread() {
    let mut zip = files::tu().zip();
    let directory = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[directory + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    let mut header = tar::Header::new_gnu();
    header.set_path("p.content").unwrap();
    header.set_size(1 << 40);
    header.set_cksum();
    for (name, bytes) in [("t.zip", &zip), ("g.npz", &zip), ("p.tgz", &gzip(header.as_bytes()))] {
        assert_refused(Files::one(name, bytes).folder(), "unpacks to over 256 MB");
    }
}

#[test]
fn a_gzipped_member_stops_at_the_limit() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    std::io::Write::write_all(&mut encoder, &[&[b' '; 1 << 20][..], b"\n"].concat()).unwrap();
    let bomb = encoder.finish().unwrap().repeat(260);
    let files = files::ogb().with("raw/edge.csv.gz", bomb);
    assert_refused(files.folder(), "unpacks to over 256 MB");
}
