use glassgraph_data::arrays::{Array, Arrays, Kind};
use tempfile::TempDir;

use crate::files::{Files, npy, npy_list, npy_strings, py, safetensors};

fn open(bytes: &[u8]) -> (TempDir, Result<Arrays, String>) {
    let folder = Files::one("arrays", bytes).folder();
    let arrays = Arrays::open(&folder.path().join("arrays"));
    (folder, arrays.map_err(|error| error.to_string()))
}

fn alone(member: Vec<u8>) -> (TempDir, Arrays) {
    let (folder, arrays) = open(&Files::one("a.npy", member).zip());
    (folder, arrays.unwrap())
}

#[test]
fn every_number_type_loads_in_either_byte_order() {
    let cases: [(&str, &[u8], i64); 12] = [
        ("b1", &[1], 1),
        ("i1", &[0xfe], -2),
        ("u1", &[0xfe], 254),
        ("i2", &(-300i16).to_le_bytes(), -300),
        ("u2", &65000u16.to_le_bytes(), 65000),
        ("i4", &(-70000i32).to_le_bytes(), -70000),
        ("u4", &(3u32 << 30).to_le_bytes(), 3 << 30),
        ("i8", &(-1i64 - (1 << 60)).to_le_bytes(), -1 - (1 << 60)),
        ("u8", &(1u64 << 40).to_le_bytes(), 1 << 40),
        ("f2", &[0x00, 0xc5], -5),
        ("f4", &7f32.to_le_bytes(), 7),
        ("f8", &(-9f64).to_le_bytes(), -9),
    ];
    for (name, little, value) in cases {
        for (order, bytes) in
            [('<', little.to_vec()), ('>', little.iter().rev().copied().collect())]
        {
            let (_folder, mut file) = alone(npy(&format!("{order}{name}"), false, &[], &bytes));
            assert_eq!(file.integers("a").unwrap(), Array { shape: vec![], values: vec![value] });
            assert_eq!(file.floats("a").unwrap().values, [value as f32], "{order}{name}");
        }
    }
}

#[test]
fn fortran_order_is_undone_across_blocks() {
    let (a, b, c) = (70, 40, 30);
    let place = |at: i32| (at % a * b + at / a % b) * c + at / a / b;
    let data: Vec<u8> = (0..a * b * c).flat_map(|at| place(at).to_le_bytes()).collect();
    let (_folder, mut file) = alone(npy("<i4", true, &[70, 40, 30], &data));
    assert!(file.integers("a").unwrap().values.into_iter().eq(0..84_000));
}

#[test]
fn strings_load_from_unicode_bytes_and_objects() {
    let objects = py::ndarray("O8", &[2], py::list(&[py::string("né"), py::string("")]));
    let members = [
        npy_strings(&["né", ""]),
        npy("|S3", false, &[2], "né\0\0\0".as_bytes()),
        npy("|O", false, &[2], &py::pickle(&objects)),
    ];
    for member in members {
        let (_folder, mut file) = alone(member);
        assert_eq!(file.strings("a").unwrap().values, ["né", ""]);
        assert!(file.floats("a").is_err());
    }
}

#[test]
fn an_array_that_cannot_load_harms_no_other() {
    let members = Files::one("z.npy", npy("<c8", false, &[1], &[0; 8]));
    let (_folder, file) = open(&members.with("a.npy", npy_list(&[0.5])).zip());
    let mut file = file.unwrap();
    assert_eq!(file.names().collect::<Vec<_>>(), ["a", "z"]);
    assert_eq!((file.kind("z"), file.shape("a")), (Some(Kind::Other), Some(&[1][..])));
    assert_eq!(file.floats("a").unwrap().values, [0.5]);
    for (name, words) in [("a", "not a whole number"), ("z", "plain numbers"), ("b", "is none")] {
        assert!(file.integers(name).unwrap_err().to_string().contains(words));
    }
}

pub fn small_safetensors() -> Vec<u8> {
    let header = r#"{"__metadata__": {"format": "pt", "class_names": "[\"a\", \"b\"]"},
        "layer_1": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [0, 4]},
        "mask": {"dtype": "BOOL", "shape": [2], "data_offsets": [4, 6]},
        "labels": {"dtype": "I16", "shape": [1], "data_offsets": [6, 8]}}  "#;
    safetensors(header, &[0xc0, 0x3f, 0x00, 0xc0, 0, 1, 0xff, 0xff])
}

#[test]
fn safetensors_load() {
    let (_folder, file) = open(&small_safetensors());
    let mut file = file.unwrap();
    assert_eq!(file.names().collect::<Vec<_>>(), ["class_names", "labels", "layer_1", "mask"]);
    assert_eq!(
        file.floats("layer_1").unwrap(),
        Array { shape: vec![1, 2], values: vec![1.5, -2.] }
    );
    assert_eq!(file.integers("mask").unwrap().values, [0, 1]);
    assert_eq!(file.integers("labels").unwrap().values, [-1]);
    assert_eq!(file.strings("class_names").unwrap().values, ["a", "b"]);
}

#[test]
fn sizes_that_the_file_does_not_bear_out_are_refused_on_opening() {
    let npz = |shape: &[usize]| Files::one("a.npy", npy("<f4", false, shape, &[0; 4])).zip();
    let tensor = |shape, end| {
        let header =
            format!(r#"{{"a":{{"dtype":"F32","shape":{shape},"data_offsets":[0,{end}]}}}}"#);
        safetensors(&header, &[0; 4])
    };
    let faults = [
        (npz(&[1 << 20, 1 << 20]), "needs 4398046511104 bytes, but it has 4"),
        (npz(&[1 << 31; 3]), "impossibly large"),
        (tensor("[1000000000]", 4u64), "but it has 4"),
        (tensor("[1000000000]", 4_000_000_000), "the file ends before"),
        (safetensors(&format!(r#"{{"a":{}"#, "[".repeat(100_000)), &[]), "header is damaged"),
        (b"layer_1,layer_2\n".into(), "neither an .npz"),
        (Vec::new(), "neither an .npz"),
    ];
    for (bytes, words) in faults {
        let message = open(&bytes).1.unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_wrong_checksum_is_noticed() {
    let mut zip = Files::one("a.npy", npy_list(&[1, 2])).zip();
    let directory = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    zip[14] ^= 1;
    zip[directory + 16] ^= 1;
    let (_folder, file) = open(&zip);
    assert!(file.unwrap().floats("a").unwrap_err().to_string().contains("checksum"));
}
