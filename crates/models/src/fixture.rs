//! The cases that the PyTorch references in `tests/fixtures` write.

use glassgraph_data::{Column, Features, Values};

use crate::store::Arrays;

/// A case, and its model's first weights.
pub fn open<T: serde::de::DeserializeOwned>(name: &str) -> (T, Arrays) {
    let path = format!("{}/tests/fixtures/{name}.safetensors", env!("CARGO_MANIFEST_DIR"));
    let mut arrays = Arrays::read(&std::fs::read(path).unwrap()).unwrap();
    (serde_json::from_slice(&arrays.take_bytes("case").unwrap()).unwrap(), arrays)
}

pub fn columns(rows: &[Vec<f32>]) -> Vec<Column> {
    let matrix = Features::Dense { width: rows[0].len(), values: rows.concat() };
    vec![Column { name: "attributes".into(), values: Values::Matrix(matrix) }]
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, what: &str) {
    assert!((found - expected).abs() <= 1e-4, "{what}: {found} against PyTorch's {expected}");
}

#[track_caller]
pub fn assert_all_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    for (at, (&a, &b)) in found.iter().zip(expected).enumerate() {
        assert_close(a.into(), b.into(), &format!("value {at}"));
    }
}
