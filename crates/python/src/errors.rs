//! The library's errors as Python's exceptions, and JSON in both directions.

use std::fmt::Display;

use glassgraph::Error;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pyo3::import_exception!(glassgraph.errors, InputError);
pyo3::import_exception!(glassgraph.errors, ComputeError);

const READING: &str = "nodes graph id smiles label source target weight ignore directed undirected";

pub fn exception(error: impl Into<Error>) -> PyErr {
    match error.into() {
        Error::Input(message) => {
            let is_of_reading =
                READING.split(' ').any(|flag| message.contains(&format!(" --{flag}")));
            let home = if is_of_reading { " (Dataset takes these options)" } else { "" };
            InputError::new_err(with_keywords(&message) + home)
        }
        Error::Failed(message) => ComputeError::new_err(with_keywords(&message)),
        Error::Interrupted { .. } => PyKeyboardInterrupt::new_err(()),
    }
}

/// A message with Python's keywords in place of the command's flags. The user's own text, which
/// stands in backticks, is left alone.
pub fn with_keywords(message: &str) -> String {
    let reword = |text: &str| {
        let mut pieces = text.split("--");
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |done, piece| {
            let end = piece.find(|c: char| !c.is_ascii_lowercase() && c != '-');
            let (flag, rest) = piece.split_at(end.unwrap_or(piece.len()));
            let is_flag = !flag.is_empty() && (done.is_empty() || done.ends_with([' ', '(']));
            match flag {
                _ if !is_flag => done + "--" + piece,
                "directed" => done + "directed=True" + rest,
                "undirected" => done + "directed=False" + rest,
                "config" => done + "settings=" + rest,
                _ => {
                    let value = rest.strip_prefix(" \"").map(|quoted| format!("\"{quoted}"));
                    done + &flag.replace('-', "_") + "=" + value.as_deref().unwrap_or(rest)
                }
            }
        })
    };
    let message = (message.replace("--label or --labels", "y="))
        .replace("a split that embed was given", "the split of its Dataset")
        .replace("`--features gpu`", "the cargo feature `gpu`")
        .replace(" (`memory_gb`)", "")
        .replace("--memory ", "memory_gb=");
    let spans = message.split('`').enumerate();
    Vec::from_iter(spans.map(|(at, span)| if at % 2 == 0 { reword(span) } else { span.into() }))
        .join("`")
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    // Through a value, so that a fault is not placed on a line of text that the user never saw.
    let refuse = |cause: &dyn Display| InputError::new_err(cause.to_string());
    let value: Value = serde_json::from_str(text).map_err(|cause| refuse(&cause))?;
    serde_path_to_error::deserialize(value).map_err(|cause| refuse(&cause))
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("results are plain data")
}
