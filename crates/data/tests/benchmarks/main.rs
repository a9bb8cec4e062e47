//! The benchmark layouts, named arrays, generators and downloads, through the public interface.

mod arrays;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod fetch;
mod files;
mod generate;
mod layouts;
mod pickles;
mod samples;
mod tu;

use std::path::Path;

use glassgraph_data::{Categories, Dataset, Features, Labels, Part, ReadOptions, Values};

fn try_read(path: impl AsRef<Path>, directed: Option<bool>) -> Result<Dataset, String> {
    let options = ReadOptions { directed, ..ReadOptions::default() };
    glassgraph_data::read(path.as_ref(), &options, None).map_err(|error| error.to_string())
}

#[track_caller]
fn read(path: impl AsRef<Path>) -> Dataset {
    try_read(path, None).unwrap()
}

#[track_caller]
fn assert_refused(path: impl AsRef<Path>, words: &str) {
    let message = try_read(path, None).expect_err(words);
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}

/// What was read, without the account of how.
fn content(dataset: Dataset) -> Dataset {
    Dataset { reading: Default::default(), ..dataset }
}

fn classes(dataset: &Dataset) -> &Categories {
    let Some(Labels::Classes(classes)) = &dataset.labels else { panic!("no classes") };
    classes
}

/// Each item's category, or `?`.
fn spelt(categories: &Categories) -> Vec<&str> {
    let name = |item| categories.get(item).map_or("?", |code| &categories.names[code]);
    (0..categories.codes.len()).map(name).collect()
}

fn categories(values: &Values) -> Vec<&str> {
    let Values::Categories(categories) = values else { panic!("not categories") };
    spelt(categories)
}

fn matrix(values: &Values) -> &Features {
    let Values::Matrix(matrix) = values else { panic!("not a matrix") };
    matrix
}

/// Every value of a matrix, row after row.
fn dense(values: &Values) -> Vec<f32> {
    let matrix = matrix(values);
    let mut dense = vec![0.0; matrix.rows() * matrix.width()];
    for (row, values) in dense.chunks_mut(matrix.width()).enumerate() {
        matrix.row(row).for_each(|(column, value)| values[column as usize] = value);
    }
    dense
}

fn node_ids(dataset: &Dataset) -> Vec<String> {
    (0..dataset.graphs.node_count()).map(|node| dataset.node_ids.get(node).to_string()).collect()
}

fn split_sizes(dataset: &Dataset) -> [usize; 3] {
    let size = |part| dataset.split.iter().flatten().filter(|&&other| other == part).count();
    [Part::Train, Part::Validation, Part::Test].map(size)
}

fn marked_edges(dataset: &Dataset) -> Vec<[u32; 2]> {
    let edges = dataset.graphs.edges().iter().zip(dataset.edge_truth.iter().flatten());
    edges.filter(|edge| *edge.1).map(|edge| *edge.0).collect()
}
