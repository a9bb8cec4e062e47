//! Long files, read a part at a time.

use std::io::Write;
use std::path::{Path, PathBuf};

use glassgraph_data::write::{Format, TableWriter};
use glassgraph_data::{Dataset, Encoding, Info, ReadOptions, Sampling, Stream, read_sample};

use crate::{ids, options, rejected};

const SAMPLING: Sampling = Sampling { most: 100, size: 40, seed: 1 };
/// Enough for several batches in every format, with [`padding`].
const ROWS: usize = 18_000;

fn smiles(row: usize) -> String {
    match row {
        // A whole part cannot be read.
        4000..8300 => "C(".into(),
        17_000 => "[Pt]".into(),
        _ => format!("{}N{}", "C".repeat(row % 13), "O".repeat(row % 7)),
    }
}

fn padding() -> String {
    "x".repeat(80)
}

fn write(folder: &Path, name: &str, head: &str, row: impl Fn(usize) -> String) -> PathBuf {
    let (path, text) =
        (folder.join(name), head.to_owned() + &String::from_iter((0..ROWS).map(row)));
    let mut file: Box<dyn Write> = Box::new(std::fs::File::create(&path).unwrap());
    if name.ends_with(".gz") {
        file = Box::new(flate2::write::GzEncoder::new(file, flate2::Compression::fast()));
    }
    file.write_all(text.as_bytes()).unwrap();
    path
}

fn survey(path: &Path, options: &ReadOptions) -> (Dataset, Stream) {
    let (sample, stream) = read_sample(path, options, None, SAMPLING, &|_, _| false).unwrap();
    (sample, stream.unwrap())
}

/// What is known of each molecule, and what a model sees of them.
fn content(dataset: &Dataset, encoding: &Encoding) -> impl PartialEq + use<> {
    let inputs = encoding.apply(dataset).unwrap();
    let nodes = Vec::from_iter((0..inputs.nodes.rows()).flat_map(|row| inputs.nodes.row(row)));
    let answers = format!("{:?} {:?}", dataset.labels, dataset.split);
    (ids(dataset), answers, dataset.structures.clone(), dataset.graphs.clone(), nodes)
}

#[track_caller]
fn assert_streams_as_it_reads(path: &Path, options: &ReadOptions) -> Dataset {
    let whole = glassgraph_data::read(path, options, None).unwrap();
    let ((sample, stream), encoding) = (survey(path, options), Encoding::fit(&whole));
    assert_eq!(stream.info, Info { rejected: Vec::new(), ..Info::of(&whole) });
    assert_eq!(stream.rejected, whole.reading.rejected.len());
    let drawn = whole.subset(&whole.sample(SAMPLING.size, SAMPLING.seed));
    assert!(content(&sample, &encoding) == content(&drawn, &encoding));
    assert_eq!(Encoding::fit(&sample), Encoding::fit(&drawn));

    let parts = Vec::from_iter(stream.parts().unwrap().map(Result::unwrap));
    assert_eq!(Vec::from_iter(parts.iter().flat_map(rejected)), rejected(&whole));
    let mut done = 0;
    for part in parts.iter().filter(|part| !part.graphs.is_empty()) {
        let same = whole.subset(&Vec::from_iter(done..done + part.graphs.len()));
        assert!(content(part, &encoding) == content(&same, &encoding), "after {done}");
        done += part.graphs.len();
    }
    assert!(parts.len() > 3 && done == whole.graphs.len());
    whole
}

#[test]
fn what_comes_late_in_a_table_counts_from_its_first_row() {
    let (folder, pad) = (tempfile::tempdir().unwrap(), padding());
    for (late, first_id) in [("9.0", "0"), ("9.5", "0.0")] {
        let row = |row: usize| {
            let id = if row == 17_500 { late.into() } else { format!("{row}.0") };
            let label = if row == 17_600 { "other" } else { ["acid", "base"][row % 2] };
            format!("{},{id},{label},{},{pad}\n", smiles(row), ["train", "test"][row % 2])
        };
        let path = write(folder.path(), "a.csv.gz", "smiles,id,label,split,note\n", row);
        let whole = assert_streams_as_it_reads(&path, &options("{}"));
        assert_eq!((ids(&whole)[0].as_str(), Info::of(&whole).classes), (first_id, 3));
    }
}

#[test]
fn names_may_start_late_in_a_smiles_file() {
    let (folder, pad) = (tempfile::tempdir().unwrap(), padding());
    let row = |row: usize| {
        format!("{} |{pad}| {}\n", smiles(row), if row > 17_900 { "late" } else { "" })
    };
    let whole = assert_streams_as_it_reads(&write(folder.path(), "a.smi", "", row), &options("{}"));
    assert_eq!([&ids(&whole)[1], ids(&whole).last().unwrap()], ["1", "late"]);
    // So may a folder that holds only that file.
    assert_streams_as_it_reads(folder.path(), &options("{}"));
}

#[test]
fn a_field_may_start_late_in_an_sdf_file() {
    let (folder, pad) = (tempfile::tempdir().unwrap(), padding().repeat(3));
    let record = |row: usize| {
        let element = ["C", "N", "O", "S", "??"][row % 5];
        let atom = format!("    0.0000    0.0000    0.0000 {element:<3} 0  0\n");
        let field =
            if row > 17_900 { format!("> <grade>\n{}\n\n", row % 2) } else { String::new() };
        format!(
            "\n\n\n  1  0  0  0  0  0            999 V2000\n{atom}M  END\n> <note>\n{pad}\n\n{field}$$$$\n"
        )
    };
    let path = write(folder.path(), "a.sdf", "", record);
    let whole = assert_streams_as_it_reads(&path, &options(r#"{"label": "grade"}"#));
    assert_eq!((whole.graphs.len(), Info::of(&whole).classes), (ROWS / 5 * 4, 2));
}

#[test]
fn parquet_streams_too() {
    let (folder, all) = (tempfile::tempdir().unwrap(), Vec::from_iter((0..ROWS).map(smiles)));
    let path = folder.path().join("a.parquet");
    let table = TableWriter::new(ROWS).text("smiles", |row| &all[row]);
    table.doubles("y", |row| row as f64 / 7.0).write(&path, Format::Parquet).unwrap();
    let whole = assert_streams_as_it_reads(&path, &options("{}"));
    assert_eq!(ids(&whole).last().unwrap(), "17999");
}

#[test]
fn a_sample_ignores_order_and_spelling_but_not_the_seed() {
    let folder = tempfile::tempdir().unwrap();
    let respelt = |row: usize| match smiles(ROWS - 1 - row) {
        chain if chain.contains('N') => String::from_iter(chain.chars().rev()) + "\n",
        other => other + "\n",
    };
    let paths = [
        write(folder.path(), "a.smi", "", |row| smiles(row) + "\n"),
        write(folder.path(), "b.smi", "", respelt),
    ];
    let formulas = |sample: &Dataset| {
        let formula = |text: &str| ['C', 'O'].map(|atom| text.matches(atom).count());
        std::collections::BTreeSet::from_iter(sample.structures.iter().map(formula))
    };
    let [first, second] = paths.each_ref().map(|path| formulas(&survey(path, &options("{}")).0));
    assert_eq!((first.len(), &first), (SAMPLING.size, &second));
    let whole = glassgraph_data::read(&paths[0], &options("{}"), None).unwrap();
    assert_ne!(formulas(&whole.subset(&whole.sample(SAMPLING.size, 2))), first);
}

#[test]
fn a_file_that_changes_between_passes_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "a.smi", "", |row| smiles(row) + "\n");
    let (_, stream) = survey(&path, &options("{}"));
    write(folder.path(), "a.smi", "CCO\n", |row| smiles(row) + "\n");
    let error = stream.parts().unwrap().find_map(Result::err).unwrap();
    assert!(error.to_string().contains("changed while it was being read"));
}
