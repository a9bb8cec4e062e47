//! Data that a program already holds. It goes through the readers of files, and so means the same.

mod arrays;
mod frame;

use std::path::Path;

pub use self::arrays::{Attributes, GraphArrays};
pub use self::frame::{Cells, Frame};
use super::network::{self, Tables};
use super::table::Table;
use super::{Choices, choose_smiles, graph_files, molecules, remember};
use crate::{Dataset, Encoding, Error, Labels, Part, ReadOptions, Result};

/// A table of molecules or of edges, the latter with any tables of its nodes and its graphs.
///
/// Unlike a file, a table of molecules may have none that can be read.
pub fn tables(
    main: Frame,
    [nodes, graphs]: [Option<Frame>; 2],
    options: &ReadOptions,
    encoding: Option<&Encoding>,
) -> Result<Dataset> {
    let (trained, main) = (Choices::of(encoding), main.into_table()?);
    let named = |frame: &Option<Frame>| frame.as_ref().map(Frame::path);
    let options = &ReadOptions { nodes: named(&nodes), graphs: named(&graphs), ..options.clone() };
    let dataset = match choose_smiles(&main, options, trained)? {
        (Some(column), mut recalled) => {
            // A name such as `s` is a name here, and never a first molecule.
            recalled.smiles = Some(main.names[column].clone());
            molecules::whole(molecules::of_table(main.into(), column, recalled)?, trained)
        }
        (None, recalled) => {
            let [nodes, graphs] = [nodes, graphs].map(|own| own.map(Frame::into_table).transpose());
            let tables =
                Tables { edges: main.into(), nodes: nodes?, graphs: graphs?, origin: None };
            network::assemble(tables, &recalled, encoding)
        }
    };
    Ok(remember(dataset?, options, encoding))
}

/// A list of graphs in node-link JSON, which messages call `name`.
pub fn node_link(
    name: &str,
    json: &str,
    options: &ReadOptions,
    encoding: Option<&Encoding>,
) -> Result<Dataset> {
    Ok(remember(
        graph_files::from_json(Path::new(name), json, options, encoding)?,
        options,
        encoding,
    ))
}

/// One column is classes or numbers, as in a file. Several are a task each. Also says what was
/// not taken as written.
pub fn labels(frame: Frame) -> Result<(Labels, Option<String>)> {
    let table = frame.into_table()?;
    if table.names.len() == 1 {
        return table.labels(0);
    }
    let task = |(at, name): (usize, &String)| Ok((name.clone(), table.numbers(at)?));
    Ok((Labels::Numbers(table.names.iter().enumerate().map(task).collect::<Result<_>>()?), None))
}

/// Labels that are given apart may also be a column of the tables, which no reader could know.
pub fn refuse_label_among_features(dataset: &Dataset) -> Result<()> {
    network::copy_of_label(dataset).map_or(Ok(()), |name| {
        Err(Error::Usage(format!(
            "the feature `{name}` is the label, so a model would only copy it; pass --label \"{name}\""
        )))
    })
}

/// The part of a split that each cell of a frame's one column names.
pub fn split(frame: Frame) -> Result<Vec<Part>> {
    let table: Table = frame.into_table()?;
    match table.names.len() {
        1 => table.split(0),
        _ => Err(Error::input(table.path, "a split is one column of train, validation and test")),
    }
}
