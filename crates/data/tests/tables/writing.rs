//! Result tables.

use glassgraph_data::write::{Format, TableFile, TableWriter, npy, unescape};
use glassgraph_data::{Error, Ids};
use parquet::file::reader::SerializedFileReader;
use proptest::prelude::*;

use crate::support::*;

fn written(table: &TableWriter, format: Format) -> Vec<u8> {
    let folder = Folder::with(&[("out", "")]);
    table.write(&folder.path("out"), format).unwrap();
    std::fs::read(folder.path("out")).unwrap()
}

#[test]
fn both_formats_hold_the_same_table() {
    let (names, numbers) = (Ids::Texts(["007", "=1,2"].into_iter().collect()), Ids::From(1));
    let vectors = [0.1, f32::NAN, -2.0, 1e-10];
    let table = TableWriter::new(2).ids("id", &names).ids_at("other", &numbers, |row| 1 - row);
    let table = table
        .integers("row", |row| -(row as i64))
        .doubles("p", |row| row as f64 / 3.0)
        .matrix("z", &vectors, 2);
    let expected =
        "id,other,row,p,z0,z1\n007,2,0,0.0,0.1,\n\"'=1,2\",1,-1,0.3333333333333333,-2.0,1e-10\n";
    assert_eq!(String::from_utf8(written(&table, Format::Csv)).unwrap(), expected);

    let folder = Folder::with(&[("t", written(&table, Format::Parquet))]);
    let reader = SerializedFileReader::new(std::fs::File::open(folder.path("t")).unwrap()).unwrap();
    let rows: Vec<String> = reader.into_iter().map(|row| row.unwrap().to_string()).collect();
    assert_eq!(rows[0], r#"{id: "007", other: 2, row: 0, p: 0E0, z0: 0.1, z1: null}"#);
    assert_eq!(
        rows[1],
        r#"{id: "=1,2", other: 1, row: -1, p: 0.3333333333333333, z0: -2E0, z1: 0.0000000001}"#
    );
}

#[test]
fn only_formulas_are_escaped() {
    let cell = |text: &str| {
        String::from_utf8(written(&TableWriter::new(1).text("x", |_| text), Format::Csv)).unwrap()
    };
    for text in ["-5", "+1.5e3", "007", "-", "a=b", "'quoted", "C(=O)O"] {
        assert_eq!(cell(text), format!("x\n{text}\n"));
    }
    for text in ["=A1", "+A1", "-1+2", "@SUM(A1)", "-inf", "'=A1"] {
        assert_eq!(cell(text), format!("x\n'{text}\n"));
    }
    assert_eq!(
        [cell("a;=A1"), cell("\t=A1"), cell("")],
        ["x\n\"a;=A1\"\n", "x\n\"'\t=A1\"\n", "x\n\"\"\n"]
    );
}

#[test]
fn many_blocks_come_out_in_order_and_floats_exactly() {
    let value = |row: usize| (row as f32).sqrt().recip();
    let text = written(&TableWriter::new(1_100_000).floats("x", |row| value(row + 1)), Format::Csv);
    let found =
        str::from_utf8(&text).unwrap().lines().skip(1).map(|line| line.parse::<f32>().unwrap());
    assert!(found.eq((1..=1_100_000).map(value)));
}

#[test]
fn a_table_is_the_same_however_its_rows_are_cut() {
    let part = |first: usize, rows: usize| {
        let table = TableWriter::new(rows).floats("x", move |row| (first + row) as f32);
        table.text("name", move |row| ["a", "bc", ""][(first + row) % 3])
    };
    for format in [Format::Csv, Format::Parquet] {
        let folder = Folder::with(&[("out", "")]);
        let mut file = TableFile::new(folder.path("out"), format);
        for (first, rows) in [(0, 0), (0, 200_001), (200_001, 99_999)] {
            file.append(&part(first, rows)).unwrap();
        }
        file.finish().unwrap();
        assert!(std::fs::read(folder.path("out")).unwrap() == written(&part(0, 300_000), format));
    }
}

#[test]
fn a_matrix_is_written_for_numpy() {
    let folder = Folder::with(&[("z.npy", "")]);
    npy(&folder.path("z.npy"), &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3).unwrap();
    let array = npyz::NpyFile::new(std::fs::File::open(folder.path("z.npy")).unwrap()).unwrap();
    assert_eq!((array.shape(), array.order()), (&[2, 3][..], npyz::Order::C));
    assert_eq!(array.into_vec::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_system_error() {
    let full = std::path::Path::new("/dev/full");
    for rows in [1, 200_000] {
        let table = TableWriter::new(rows).doubles("x", |row| (row as f64).sin());
        for result in [
            table.write(full, Format::Csv),
            table.write(full, Format::Parquet),
            npy(full, &vec![0.0; rows], 1),
        ] {
            let is_full = matches!(&result, Err(Error::System { cause, .. }) if cause.kind() == std::io::ErrorKind::StorageFull);
            assert!(is_full, "{result:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn escaping_is_reversible(texts in prop::collection::vec("['=+@a1,;\"\t\r\n é-]{0,5}", 1..10)) {
        let bytes = written(&TableWriter::new(texts.len()).text("x", |row| &texts[row]), Format::Csv);
        let rows = ::csv::Reader::from_reader(&bytes[..]).into_records();
        prop_assert_eq!(rows.map(|row| unescape(&row.unwrap()[0]).to_owned()).collect::<Vec<_>>(), texts);
    }
}
