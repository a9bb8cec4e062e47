//! The same table, as people save it.

use std::fmt::Write;
use std::sync::Arc;

use glassgraph_data::write::{Format, TableWriter};
use parquet::data_type::{Int32Type, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const CLEAN: &str = "source,target,amount\nann,007,1234.5\n007,cy,-2\ncy,ann,0.25\n";

#[test]
fn every_way_of_saving_gives_the_same_dataset() {
    let clean = csv(CLEAN);
    assert_eq!(links(&clean), ["ann-007", "007-cy", "cy-ann"]);
    assert_eq!(feature(&clean, "amount"), ["1234.5", "-2", "0.25"]);
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replacen('\n', "\r\n", 2),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', " \t "),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,\n  \n"),
        CLEAN.replace("source,target", " SOURCE ,Target"),
        CLEAN.replace("1234.5", "\"$1,234.50\"").replace("-2", "(2.00)"),
        CLEAN.replace("ann", "\"ann\""),
        european.replace("1234", "1.234"),
        format!("sep=;\n{european}"),
        european,
        format!("Payments, May 2024\n\n{CLEAN}"),
        format!("Exported by,me,today\n{CLEAN}"),
        format!("# made by hand\n{CLEAN}# the end\n"),
        format!("# {}", CLEAN.replace(',', " ")),
        CLEAN.replace("cy,ann", "source,target,amount\ncy,ann"),
        ",source,target,amount\n0,ann,007,1234.5\n1,007,cy,-2\n2,cy,ann,0.25\n".to_owned(),
        "amount,target,source\n1234.5,007,ann\n-2,cy,007\n0.25,ann,cy\n".to_owned(),
    ];
    for text in texts {
        assert_same(&file("e.csv", &text).expect(&text), &clean, &text);
    }
    let utf16 =
        "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let book = workbook(&[("Cover", "Payments"), ("May", &format!("A title\n\n{CLEAN}"))]);
    for (name, bytes) in [("e.txt", utf16), ("E.CSV.GZ", gzip(CLEAN.as_bytes())), ("e.xlsx", book)]
    {
        assert_same(&file(name, bytes).unwrap(), &clean, name);
    }
    let folder = Folder::with(&[("e.parquet", "")]);
    let ends = TableWriter::new(3)
        .text("source", |row| ["ann", "007", "cy"][row])
        .text("target", |row| ["007", "cy", "ann"][row]);
    ends.doubles("amount", |row| [1234.5, -2.0, 0.25][row])
        .write(&folder.path("e.parquet"), Format::Parquet)
        .unwrap();
    assert_same(&folder.read("e.parquet", json!({}), None).unwrap(), &clean, "Parquet");
}

#[test]
fn a_missing_header_is_found_out_or_asked_about() {
    assert_eq!(links(&csv("1 2\n")), ["1-2"]);
    assert_eq!(links(&csv("ann,bob\nbob,cy\n")), ["ann-bob", "bob-cy"]);
    assert_eq!(links(&csv("#rust,#go\n#go,#c\n")), ["#rust-#go", "#go-#c"]);
    assert_eq!(links(&csv("cat,dog\nparent,child\nchild,dog\n")).len(), 3);
    assert_eq!(csv("ann bob 2.5\ncy dee 1\n").edge_weights, Some(vec![2.5, 1.0]));
    assert_eq!(
        feature(&csv("1 2 1700000000\n2 3 1700000060\n"), "3"),
        ["@1700000000", "@1700000060"]
    );

    let unclear = "ann,bob\ncy,dee\n";
    assert_refused(file("e.csv", unclear), &["--source 1 --target 2"]);
    assert_eq!(
        links(&tables(unclear, "", json!({"source": "1", "target": "2"})).unwrap()),
        ["ann-bob", "cy-dee"]
    );
    assert_eq!(
        links(&tables(unclear, "", json!({"source": "ann", "target": "bob"})).unwrap()),
        ["cy-dee"]
    );
    assert_eq!(
        classes(&tables("source,target\nann,bob\n", "ann,red\nbob,blue\n", json!({})).unwrap()),
        ["red", "blue"]
    );
    assert_refused(file("e.csv", "0,1,1,0\n1,0,0,1\n1,0,0,0\n0,1,0,0\n"), &["matrix"]);
    assert_refused(file("e.csv", "x1,x2,y\n0.5,1.5,a\n2.5,1,b\n"), &["--source"]);
    assert_refused(file("e.csv", "0.5,1.5\n2.5,1\n"), &["fractions"]);
}

#[test]
fn broken_text_is_refused_with_its_true_line() {
    let start = "Title\r\n\r\nsource,target,amount\r\n\"two\r\nlines\",b,1\r\n\r\nb,c,2\r\n";
    assert_refused(
        file("e.csv", format!("{start}c,d,oops\r\n")),
        &["line 8", "`oops`", "`amount`"],
    );
    assert_refused(file("e.csv", format!("{start}c,d,1,5\n")), &["line 8", "double quotes"]);
    assert_refused(
        file("e.csv", format!("{start}c,\"d,3\nd,e,4\n")),
        &["line 8", "never properly closed"],
    );
    assert_refused(
        file("e.csv", format!("{start}c,\"d,3\nd,\"e,4\n")),
        &["line 8", "never properly closed"],
    );
    assert_refused(
        file("e.csv", [start.as_bytes(), b"caf\xe9,d,3\n"].concat()),
        &["line 8", "UTF-8"],
    );
    assert_refused(file("e.csv", "source,target,x,x\na,b,1,2\n"), &["two columns", "`x`"]);
    assert_refused(file("e.csv", "source,target\n"), &["no edges"]);
    assert_refused(file("e.csv", "\n \n"), &["empty"]);
    assert_refused(file("e.gexf", "<gexf/>"), &[".graphml"]);
}

#[test]
fn ambiguous_numbers_and_dates_are_not_guessed() {
    assert_refused(
        file("e.tsv", "source\ttarget\tsum\na\tb\t1,234\nb\tc\t5\n"),
        &["line 2", "thousands separator"],
    );
    assert_refused(
        file("e.csv", "source,target,day\na,b,01/02/2024\nb,c,03/04/2024\n"),
        &["line 2", "month first"],
    );
    assert_refused(
        file("e.csv", "source;target;sum\na;b;1.234\nb;c;5\n"),
        &["line 2", "thousands separator"],
    );
    assert_eq!(feature(&csv("source;target;sum\na;b;1.234\nb;c;0.5\n"), "sum"), ["1.234", "0.5"]);
    assert_eq!(
        feature(&csv("source;target;sum;fee\na;b;1.234;0,5\nb;c;5;1\n"), "sum"),
        ["1234", "5"]
    );
    for days in [
        ["1970-01-02", "1970-01-31T01:00+01:00"],
        ["02/01/1970", "31/01/1970"],
        ["1/2/1970", "1/31/1970 12:00 AM"],
        ["2 Jan 1970", "31 Jan 1970"],
    ] {
        let dataset = csv(&format!("source,target,day\na,b,{}\nb,c,{}\n", days[0], days[1]));
        assert_eq!(feature(&dataset, "day"), ["@86400", "@2592000"], "{days:?}");
    }
}

#[test]
fn wide_tables_and_cells_full_of_separators_keep_their_delimiter() {
    let header: String = (0..500).map(|column| format!(";w{column}")).collect();
    let nodes = format!("id{header}\na{}\nb{}\n", ";0,5".repeat(500), ";1".repeat(500));
    for nodes in [nodes.replace(',', ".").replace(';', ","), nodes.replace(';', "\t"), nodes] {
        let dataset = tables("source,target\na,b\n", &nodes, json!({})).unwrap();
        assert_eq!(
            (feature_names(&dataset).len(), feature(&dataset, "w499").join(" ")),
            (500, "0.5 1".into())
        );
    }
    assert_eq!(links(&csv("Doe, J\tLee, A\nLee, A\tKim, B\n"))[0], "Doe, J-Lee, A");
    assert_eq!(links(&csv("from,to\na|b;c,d|e;f\n")), ["a|b;c-d|e;f"]);
    assert_eq!(csv("1;2;0,5\n2;3;1,5\n").edge_weights, Some(vec![0.5, 1.5]));
}

#[test]
fn a_title_may_stand_above_a_single_column() {
    let clean = "smiles\nF/C=C/F\nCC#N\n";
    assert_same(&csv(&format!("My library\n\n{clean}")), &csv(clean), "title");
}

#[test]
fn a_workbook_may_hold_both_tables() {
    let book = workbook(&[("Nodes", "id,age\n2,40\n1,30"), ("Edges", "source,target\n1,2")]);
    let dataset = file("b.xlsx", book).unwrap();
    assert_eq!(
        (node_ids(&dataset), feature(&dataset, "age")),
        (vec!["2".into(), "1".into()], vec!["40".into(), "30".into()])
    );
}

#[test]
fn parquet_keeps_its_times_decimals_and_lists() {
    let schema = "message table { required int64 source; required int64 target; \
        required int64 when (TIMESTAMP(NANOS,false)); required int64 fee (DECIMAL(10,2)); \
        optional group z (LIST) { repeated group list { required int32 element; } } }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    for values in [[1, 2, 3], [2, 3, i64::MAX], [0, 1_500_000_000, 60_000_000_000], [150, -5, 0]] {
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(&values, None, None).unwrap();
        column.close().unwrap();
    }
    let mut column = group.next_column().unwrap().unwrap();
    column
        .typed::<Int32Type>()
        .write_batch(&[1, 2, 3, 4], Some(&[2, 2, 0, 2, 2]), Some(&[0, 1, 0, 0, 1]))
        .unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let dataset = file("e.parquet", writer.into_inner().unwrap()).unwrap();
    assert_eq!(links(&dataset)[2], "3-9223372036854775807");
    assert_eq!(feature(&dataset, "when"), ["@0", "@1.5", "@60"]);
    assert_eq!(feature(&dataset, "fee"), ["1.5", "-0.05", "0"]);
    assert_eq!(
        [feature(&dataset, "z_0"), feature(&dataset, "z_1")],
        [["1", "?", "3"], ["2", "?", "4"]]
    );
}

#[test]
fn a_file_of_many_chunks_is_read_alike_by_any_number_of_threads() {
    let id = |node: usize| {
        [
            format!("{:01$}", node / 6, node % 2 * 6),
            format!("a much longer id, number\n{node}"),
            format!("n{node:09}"),
        ][node % 3]
            .clone()
    };
    let (rows, mut text) = (150_000, "from,to\r\n".to_owned());
    let ends = |row: usize| [id(row * 7919 % 50_021), id(row % 40_009)];
    (0..rows).map(ends).for_each(|[a, b]| write!(text, "\"{a}\",\"{b}\"\r\n").unwrap());
    let last_line = text.matches('\n').count() + 1;
    let folder = Folder::with(&[("e.csv", text + "x,\n")]);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| folder.read("e.csv", json!({}), None).unwrap())
    });
    assert!(one == three);
    assert!(links(&one).into_iter().eq((0..rows).map(|row| ends(row).join("-"))));
    assert_eq!((one.graphs.node_count(), one.reading.rejected[0].line), (50_021, last_line as u64));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_ids_come_back_unchanged(
        rows in prop::collection::vec([ID; 2], 1..8),
        delimiter in prop::sample::select(b",;\t|".to_vec()),
        crlf: bool,
    ) {
        let end = if crlf { ::csv::Terminator::CRLF } else { ::csv::Terminator::Any(b'\n') };
        let mut writer = ::csv::WriterBuilder::new().delimiter(delimiter).terminator(end).from_writer(Vec::new());
        writer.write_record(["from", "to"]).unwrap();
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let dataset = file("e.csv", writer.into_inner().unwrap()).unwrap();
        prop_assert_eq!(links(&dataset), rows.iter().map(|row| row.join("-")).collect::<Vec<_>>());
    }
}

const ID: &str = "[0-9a-cé=@]([0-9a-c,;|\t\n\"' ./#-]{0,14}[0-9a-c])?";

#[test]
fn parquet_columns_that_are_read_side_by_side_stay_apart() {
    let (rows, width) = (40, 400);
    let values = Vec::from_iter((0..rows * width).map(|at| at as f32 + 0.5));
    let table = TableWriter::new(rows).integers("source", |row| row as i64);
    let table = table.integers("target", |row| row as i64 + 1).matrix("x", &values, width);
    let folder = Folder::with(&[("e.parquet", ""), ("e.csv", "")]);
    table.write(&folder.path("e.parquet"), Format::Parquet).unwrap();
    table.write(&folder.path("e.csv"), Format::Csv).unwrap();
    let read = |name| folder.read(name, json!({}), None).unwrap().edge_columns;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
    let known = read("e.csv");
    assert_eq!(known.len(), width);
    for _ in 0..20 {
        assert!(pool.install(|| read("e.parquet")) == known);
    }
}
