//! Files that speak of a dataset's items and edges by their ids: answers, and a run's results.

mod results;
mod side;
mod truth;

use std::collections::HashSet;
use std::path::Path;

pub use self::results::{read_npy, read_scores, read_split, read_vectors};
pub use self::side::SideFile;
use self::side::{Join, sentence};
use super::table::names;
use crate::column::{listed, name_key};
use crate::{Categories, Dataset, Encoding, Error, Labels, Level, Part, ReadOptions, Result};

/// One thing to predict, with a value per item.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Its column.
    pub name: String,
    /// Its values.
    pub values: TargetValues,
}

impl Target {
    /// A numeric column of nothing but 0 and 1 is a task with two classes.
    pub fn all(name: &str, labels: Labels) -> Vec<Target> {
        let task = |(name, numbers): (String, Vec<f64>)| {
            let code = |&x: &f64| {
                x.is_nan()
                    .then_some(Categories::MISSING)
                    .or((x == 0.0 || x == 1.0).then_some(x as u32))
            };
            let values = match numbers.iter().map(code).collect() {
                Some(codes) => {
                    TargetValues::Classes(Categories { names: vec!["0".into(), "1".into()], codes })
                }
                None => TargetValues::Numbers(numbers),
            };
            Target { name, values }
        };
        match labels {
            Labels::Classes(classes) => {
                vec![Target { name: name.into(), values: TargetValues::Classes(classes) }]
            }
            Labels::Numbers(all) => all.into_iter().map(task).collect(),
        }
    }
}

/// The values of a [`Target`].
#[derive(Clone, Debug, PartialEq)]
pub enum TargetValues {
    /// A class per item, or none.
    Classes(Categories),
    /// A number per item; NaN is unknown.
    Numbers(Vec<f64>),
}

/// What is known of a dataset that no model was given.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers {
    /// The labels, a column each.
    pub targets: Vec<Target>,
    /// Each item's part of a given split.
    pub split: Option<Vec<Part>>,
    /// Whether each edge belongs to the known explanation, if that is known.
    pub edge_truth: Option<Vec<Option<bool>>>,
    /// What was odd about joining them, a sentence each.
    pub notes: Vec<String>,
}

impl Answers {
    /// Those that came with the dataset.
    pub fn of(dataset: &Dataset) -> Self {
        let column = dataset.reading.columns.iter().find(|column| column.role == "label");
        let name = column.map_or("label", |column| &column.name);
        Self {
            targets: dataset.labels.clone().map_or(Vec::new(), |labels| Target::all(name, labels)),
            split: dataset.split.clone(),
            edge_truth: (dataset.edge_truth.as_ref())
                .map(|truth| truth.iter().copied().map(Some).collect()),
            notes: Vec::new(),
        }
    }

    /// Takes the labels from other `columns` of the dataset's own files, which were read from
    /// `path` with `options` and `encoding`. A name that ends in `*` stands for all that start so.
    pub fn use_columns(
        &mut self,
        dataset: &Dataset,
        (path, options, encoding): (&Path, &ReadOptions, &Encoding),
        columns: &[String],
    ) -> Result<()> {
        let again = |options: &ReadOptions| reread(dataset, path, options, encoding);
        self.use_columns_by(dataset, (&again, options, encoding), columns)
    }

    /// Likewise, where `read` gives the same items again under other options.
    pub fn use_columns_by(
        &mut self,
        dataset: &Dataset,
        (read, options, encoding): (
            &impl Fn(&ReadOptions) -> Result<Dataset>,
            &ReadOptions,
            &Encoding,
        ),
        columns: &[String],
    ) -> Result<()> {
        let uses = dataset.reading.columns.iter();
        let free =
            uses.filter(|column| column.role.starts_with("ignored") || column.role == "label");
        self.targets.clear();
        for name in expand(columns, &Vec::from_iter(free.map(|column| column.name.as_str())))? {
            refuse_feature(&name, encoding)?;
            refuse_edge_column(&name, dataset)?;
            let mut options = ReadOptions { label: Some(name.clone()), ..options.clone() };
            options.ignore.retain(|ignored| name_key(ignored) != name_key(&name));
            let again = read(&options)?;
            self.targets.extend(Self::of(&again).targets);
            let notes = again.reading.notes.into_iter();
            self.notes.extend(notes.filter(|note| note.contains(&format!("in column `{name}`"))));
        }
        Ok(())
    }

    /// Takes every label for a number, such as a grade or a count that was read as a class.
    pub fn use_numbers(&mut self) -> Result<()> {
        for Target { name, values } in &mut self.targets {
            let TargetValues::Classes(Categories { names, codes }) = values else { continue };
            let number = |class: &String| {
                class.parse().ok().filter(|x: &f64| x.is_finite()).ok_or_else(|| {
                    Error::Usage(format!("--numeric needs numbers, but `{name}` has `{class:.60}`"))
                })
            };
            let numbers: Vec<f64> = names.iter().map(number).collect::<Result<_>>()?;
            let value = |&code: &u32| numbers.get(code as usize).copied().unwrap_or(f64::NAN);
            *values = TargetValues::Numbers(codes.iter().map(value).collect());
        }
        Ok(())
    }

    /// Takes the split from another column of the dataset's own files.
    pub fn use_split_column(
        &mut self,
        dataset: &Dataset,
        (path, options, encoding): (&Path, &ReadOptions, &Encoding),
        column: &str,
    ) -> Result<()> {
        refuse_edge_column(column, dataset)?;
        let mut options = ReadOptions { split: Some(column.into()), ..options.clone() };
        options.ignore.retain(|ignored| name_key(ignored) != name_key(column));
        self.split = reread(dataset, path, &options, encoding)?.split;
        Ok(())
    }

    /// Takes the labels from these `columns` of another file or, if none is named, from its usual
    /// or only one. None may be named like a feature of `encoding`.
    pub fn join_labels(
        &mut self,
        dataset: &Dataset,
        encoding: &Encoding,
        file: &SideFile,
        columns: &[String],
    ) -> Result<()> {
        let (table, join) = (&file.table, Join::new(dataset, file)?);
        let is_split = |name: &str| names::SPLIT.contains(&name_key(name).as_str());
        let free: Vec<&str> = (table.names.iter().enumerate())
            .filter(|&(at, name)| at != join.column && !names::is_unnamed(name) && !is_split(name))
            .map(|(_, name)| name.as_str())
            .filter(|name| !names::SMILES.contains(&name_key(name).as_str()))
            .collect();
        let chosen = match columns {
            [] => vec![file.only("--label", names::LABEL, &free)?],
            named => (expand(named, &free)?.iter())
                .filter_map(|name| table.find("--label", Some(name), &[]).transpose())
                .collect::<Result<_>>()?,
        };
        self.targets.clear();
        for column in chosen {
            refuse_feature(&table.names[column], encoding)?;
            let (labels, note) = table.labels(column)?;
            let rows = join.rows(table, column, &mut self.notes)?;
            self.notes.extend(note.map(|note| sentence(table, &note)));
            for Target { name, values } in Target::all(&table.names[column], labels) {
                let values = match values {
                    TargetValues::Classes(Categories { names, codes }) => {
                        let codes = gather(&codes, &rows, Categories::MISSING);
                        TargetValues::Classes(Categories { names, codes })
                    }
                    TargetValues::Numbers(all) => {
                        TargetValues::Numbers(gather(&all, &rows, f64::NAN))
                    }
                };
                self.targets.push(Target { name, values });
            }
        }
        Ok(())
    }

    /// Takes the split from a `column` of another file or else from its usual or only one.
    pub fn join_split(
        &mut self,
        dataset: &Dataset,
        file: &SideFile,
        column: Option<&str>,
    ) -> Result<()> {
        let (table, join) = (&file.table, Join::new(dataset, file)?);
        let column = match table.find("--split", column, &[])? {
            Some(column) => column,
            None => file.only("--split", names::SPLIT, &file.other_than(&[join.column]))?,
        };
        let rows = join.rows(table, column, &mut self.notes)?;
        self.split = Some(gather(&table.split(column)?, &rows, Part::Unused));
        Ok(())
    }
}

fn reread(
    dataset: &Dataset,
    path: &Path,
    options: &ReadOptions,
    encoding: &Encoding,
) -> Result<Dataset> {
    let again = super::read(path, options, Some(encoding))?;
    if again.level != dataset.level || again.graphs != dataset.graphs {
        return Err(Error::input(path, "that column does not describe the items of this run"));
    }
    Ok(again)
}

/// A molecule's features come from its structure, whatever its file's columns are called.
fn refuse_feature(label: &str, encoding: &Encoding) -> Result<()> {
    let edge_columns = encoding.edge_rules().iter().map(|rule| rule.name.as_str());
    let mut features = encoding.node_column_names().chain(edge_columns);
    match features.find(|feature| name_key(feature) == name_key(label)) {
        Some(feature) if !encoding.is_molecules() => Err(Error::Usage(format!(
            "`{feature}` was a feature of this model, so predicting it would prove nothing; \
             embed again with --label \"{feature}\""
        ))),
        _ => Ok(()),
    }
}

fn refuse_edge_column(name: &str, dataset: &Dataset) -> Result<()> {
    let uses = dataset.reading.columns.iter();
    let tables: Vec<&str> =
        uses.filter(|own| name_key(&own.name) == name_key(name)).map(|own| own.table).collect();
    if dataset.level == Level::Node && !tables.is_empty() && !tables.contains(&"nodes") {
        return Err(Error::Usage(format!(
            "`{name}` is a column of the edges, but vectors belong to nodes; \
             give a table with a row per node to --labels or --split-file"
        )));
    }
    Ok(())
}

/// Replaces each name that ends in `*` by the `free` columns that start like it.
fn expand(named: &[String], free: &[&str]) -> Result<Vec<String>> {
    let mut all: Vec<String> = Vec::new();
    for name in named {
        let matches = match name.strip_suffix('*').filter(|_| !free.contains(&name.as_str())) {
            Some(start) => free.iter().copied().filter(|other| other.starts_with(start)).collect(),
            None => vec![name.as_str()],
        };
        if matches.is_empty() {
            let free = listed(free.iter().copied());
            return Err(Error::Usage(format!("--label `{name}` matches none of {free}")));
        }
        all.extend(matches.into_iter().map(String::from));
    }
    let mut seen = HashSet::new();
    all.retain(|name| seen.insert(name.clone()));
    Ok(all)
}

fn gather<T: Copy>(values: &[T], rows: &[Option<usize>], missing: T) -> Vec<T> {
    rows.iter().map(|row| row.map_or(missing, |row| values[row])).collect()
}
