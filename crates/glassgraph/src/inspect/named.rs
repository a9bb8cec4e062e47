//! What each name of an array means, and the checks that the arrays fit each other.

use std::collections::BTreeSet;

use glassgraph_analysis::{Matrix, Pooling, Predictions, Topology, UNKNOWN, pool};
use glassgraph_data::arrays::{Array, Arrays};
use glassgraph_data::words::{counted, grouped, printable, some_of};
use glassgraph_data::{Features, Level, Part};

use super::analysing::Recording;
use crate::{Error, Result};

const MASKS: [(&str, Part); 3] =
    [("train_mask", Part::Train), ("val_mask", Part::Validation), ("test_mask", Part::Test)];
/// The arrays that have a row for each thing that is classified.
const PER_ROW: [&str; 6] =
    ["logits", "predictions", "labels", "train_mask", "val_mask", "test_mask"];
const OTHERS: [&str; 5] = ["edge_index", "edge_weight", "class_names", "batch", "features"];

pub(super) struct Named {
    pub(super) arrays: Arrays,
}

/// The name of a layer's own `batch`, which it needs if pooling has left it fewer nodes.
fn own_batch(layer: &str) -> String {
    format!("{layer}_batch")
}

fn layer_number(name: &str) -> Option<usize> {
    name.strip_prefix("layer_")?.parse().ok()
}

impl Named {
    fn fault(&self, message: impl std::fmt::Display) -> Error {
        self.arrays.fault(message).into()
    }

    fn load<T>(
        &mut self,
        name: &str,
        read: fn(&mut Arrays, &str) -> glassgraph_data::Result<Array<T>>,
    ) -> Result<Option<Array<T>>> {
        Ok(self.arrays.shape(name).is_some().then(|| read(&mut self.arrays, name)).transpose()?)
    }

    /// Whole numbers, one to a row.
    fn list(&mut self, name: &str, meaning: &str) -> Result<Option<Vec<i64>>> {
        if let Some(shape) = self.arrays.shape(name).filter(|shape| !matches!(shape, [_] | [_, 1]))
        {
            return Err(self.fault(format!(
                "`{name}` has shape {shape:?}, but should be a list of {meaning}"
            )));
        }
        Ok(self.load(name, Arrays::integers)?.map(|array| array.values))
    }

    /// Each layer's number and name, in order.
    pub(super) fn layers(&self) -> Result<Vec<(usize, String)>> {
        let layer = |name: &str| Some((layer_number(name)?, name.to_owned()));
        let mut layers: Vec<_> = self.arrays.names().filter_map(layer).collect();
        layers.sort();
        if layers.is_empty() {
            let names = some_of(self.arrays.names(), 12);
            return Err(self
                .fault(format!("no array is called layer_1, layer_2 and so on; it has: {names}")));
        }
        for (_, name) in &layers {
            if let Some(shape) = self.arrays.shape(name).filter(|shape| shape.len() < 2) {
                return Err(self.fault(format!(
                    "`{name}` has shape {shape:?}, but should be nodes × neurons"
                )));
            }
        }
        Ok(layers)
    }

    /// The number of things that are classified and, if those are graphs, each node's graph. Every
    /// array must fit them.
    pub(super) fn rows<'n>(
        &mut self,
        first: &'n str,
        layers: impl Iterator<Item = &'n str>,
    ) -> Result<(usize, Option<Vec<u32>>)> {
        let mut batch = self.batch("batch")?;
        let length = |name: &str| Some(self.arrays.shape(name)?.first().copied().unwrap_or(0));
        let answers = PER_ROW.into_iter().find_map(|name| Some((name, length(name)?)));
        // A node classifier may run on a batch of graphs too.
        batch.take_if(|batch| answers.is_some_and(|answers| answers.1 == batch.len()));
        let graphs =
            batch.as_ref().map(|batch| batch.iter().max().map_or(0, |&last| last as usize + 1));
        let rows = graphs.or(length(first)).unwrap_or(0);
        let nodes = |name| Some(length(&own_batch(name)).unwrap_or(batch.as_ref()?.len()));
        let layers = layers.map(|name| (name, nodes(name)));
        // A mask may list row numbers instead, so its length is checked as it is read.
        let answers = PER_ROW.into_iter().filter(|name| !name.ends_with("_mask"));
        for (name, nodes) in layers.chain(answers.map(|name| (name, None))) {
            let Some(found) = length(name).filter(|&found| found != rows && Some(found) != nodes)
            else {
                continue;
            };
            return Err(self.fault(match &batch {
                Some(batch) => format!("`{name}` has {found} rows, but `batch` has {} nodes in {rows} graphs", batch.len()),
                None => format!("`{name}` has {found} rows, but `{first}` has {rows}; for a graph classifier, add `batch`"),
            }));
        }
        Ok((rows, batch))
    }

    fn batch(&mut self, name: &str) -> Result<Option<Vec<u32>>> {
        self.list(name, "each node's graph")?.map(|batch| self.numbers(name, batch)).transpose()
    }

    /// An array with any further axes flattened, averaged over each graph unless it has `rows` rows.
    fn matrix(
        &mut self,
        name: &str,
        rows: usize,
        batch: Option<&[u32]>,
    ) -> Result<(Vec<f32>, usize)> {
        let Array { shape, values } = self.arrays.floats(name)?;
        let width = shape.iter().skip(1).product();
        let Some(batch) = batch.filter(|_| shape.first() != Some(&rows)) else {
            return Ok((values, width));
        };
        let own = self.batch(&own_batch(name))?;
        let (nodes, batch) = (Matrix::new(name, &values, width)?, own.as_deref().unwrap_or(batch));
        Ok((pool(nodes, batch, rows, Pooling::Mean)?, width))
    }

    pub(super) fn recordings(
        &mut self,
        layers: &[&(usize, String)],
        rows: usize,
        batch: Option<&[u32]>,
    ) -> Result<Vec<Recording>> {
        let record = |(number, name): &&(usize, String)| {
            let (values, width) = self.matrix(name, rows, batch)?;
            Matrix::new(name, &values, width)?;
            Ok(Recording { number: *number, values, width })
        };
        layers.iter().map(record).collect()
    }

    /// The model's input.
    pub(super) fn features(
        &mut self,
        rows: usize,
        batch: Option<&[u32]>,
    ) -> Result<Option<Features>> {
        if self.arrays.shape("features").is_none() {
            return Ok(None);
        }
        let (values, width) = self.matrix("features", rows, batch)?;
        Ok(Some(Features::Dense { width, values }))
    }

    pub(super) fn class_names(&mut self) -> Result<Option<Vec<String>>> {
        Ok(self.load("class_names", Arrays::strings)?.map(|names| names.values))
    }

    fn numbers(&self, name: &str, values: Vec<i64>) -> Result<Vec<u32>> {
        let number = |value: i64| {
            u32::try_from(value)
                .map_err(|_| self.fault(format!("`{name}` holds {value}, but should count from 0")))
        };
        values.into_iter().map(number).collect()
    }

    /// Given both, the classes are those of `predictions`, which may have a threshold, and the
    /// ranking is that of `logits`.
    pub(super) fn predictions(&mut self) -> Result<Option<Predictions>> {
        let classes =
            self.list("predictions", "classes; a score for each class goes in `logits`")?;
        let classes = classes.map(|classes| self.numbers("predictions", classes)).transpose()?;
        let logits = match self.load("logits", Arrays::floats)? {
            Some(Array { shape, .. }) if shape.len() > 2 => {
                return Err(self
                    .fault(format!("`logits` has shape {shape:?}, but should be rows × classes")));
            }
            Some(Array { shape, values }) => Some(Predictions::from_logits(Matrix::new(
                "logits",
                &values,
                *shape.get(1).unwrap_or(&1),
            )?)?),
            None => None,
        };
        Ok(match (classes.map(Predictions::from_classes).transpose()?, logits) {
            (Some(classes), Some(logits)) => Some(classes.ranked_by(logits)?),
            (classes, logits) => classes.or(logits),
        })
    }

    pub(super) fn labels(&mut self, predictions: Option<&Predictions>) -> Result<Option<Vec<u32>>> {
        let meaning = "classes, one to a row; take the argmax of one-hot labels";
        let Some(labels) = self.list("labels", meaning)? else { return Ok(None) };
        self.check_numbering(&labels, predictions)?;
        let known = |label: i64| if label < 0 { UNKNOWN.into() } else { label };
        self.numbers("labels", labels.into_iter().map(known).collect()).map(Some)
    }

    /// Refuses labels that number their classes from 1 or −1, as if the model did so too.
    fn check_numbering(&self, labels: &[i64], predictions: Option<&Predictions>) -> Result<()> {
        let values: BTreeSet<i64> = labels.iter().copied().filter(|&label| label >= -1).collect();
        let Some(&highest) = values.last().filter(|&&highest| highest >= 0) else { return Ok(()) };
        let (count, has_logits) =
            (predictions.map(Predictions::class_count), self.arrays.shape("logits").is_some());
        let is_shifted = count == Some(values.len()) && !values.iter().copied().eq(0..=highest);
        let is_past_logits = has_logits && count <= Some(highest as usize);
        if !(is_shifted || is_past_logits || values.iter().eq(&[-1, 1])) {
            return Ok(());
        }
        let source = if has_logits { "logits" } else { "predictions" };
        let model =
            count.map_or(String::new(), |count| format!(", and `{source}` has {count} classes"));
        let unknown = if values.contains(&-1) { "; if -1 means unknown, make it -100" } else { "" };
        Err(self.fault(format!(
            "`labels` holds {}{model}; number the classes from 0{unknown}",
            some_of(values.iter(), 8)
        )))
    }

    /// The rows that a mask marks, with a boolean for each row or by their numbers.
    fn marked(&mut self, name: &str, rows: usize) -> Result<Option<Vec<usize>>> {
        let Some(mask) = self.list(name, "booleans or row numbers")? else { return Ok(None) };
        if mask.len() == rows && mask.iter().all(|value| matches!(value, 0 | 1)) {
            return Ok(Some((0..rows).filter(|&row| mask[row] == 1).collect()));
        }
        let numbers = mask.iter().filter_map(|&row| usize::try_from(row).ok());
        let marked: BTreeSet<usize> = numbers.filter(|&row| row < rows).collect();
        if marked.len() < mask.len() {
            return Err(self.fault(format!(
                "`{name}` has {} values, but should be {rows} booleans, or distinct row numbers below {rows}",
                mask.len()
            )));
        }
        Ok(Some(marked.into_iter().collect()))
    }

    pub(super) fn parts(&mut self, rows: usize) -> Result<Option<Vec<Part>>> {
        let mut parts = None;
        for (name, part) in MASKS {
            let Some(marked) = self.marked(name, rows)? else { continue };
            let parts = parts.get_or_insert_with(|| vec![Part::Unused; rows]);
            for row in marked {
                if let Some((other, _)) = MASKS.into_iter().find(|mask| mask.1 == parts[row]) {
                    return Err(self.fault(format!("row {row} is in both `{other}` and `{name}`")));
                }
                parts[row] = part;
            }
        }
        Ok(parts)
    }

    pub(super) fn topology(&mut self, nodes: usize) -> Result<Option<Topology>> {
        let Some(Array { shape, values }) = self.load("edge_index", Arrays::integers)? else {
            return Ok(None);
        };
        let ends = self.numbers("edge_index", values)?;
        let edges: Vec<[u32; 2]> = match shape[..] {
            [2, count] => (0..count).map(|edge| [ends[edge], ends[count + edge]]).collect(),
            [_, 2] => ends.as_chunks().0.into(),
            _ => {
                return Err(self
                    .fault(format!("`edge_index` has shape {shape:?}, but should be 2 × edges")));
            }
        };
        let weights = self.load("edge_weight", Arrays::floats)?.map(|weights| weights.values);
        Ok(Some(Topology::new(nodes, &edges, weights.as_deref())?))
    }

    pub(super) fn describe(&self, rows: usize, level: Level, labels: Option<&[u32]>) -> String {
        let is_known = |name: &&str| {
            let layer = layer_number(name.strip_suffix("_batch").unwrap_or(name));
            layer.is_some() || PER_ROW.contains(name) || OTHERS.contains(name)
        };
        let (known, unknown): (Vec<_>, Vec<_>) = self.arrays.names().partition(is_known);
        let mut rows = counted(rows, level.noun());
        if let unlabelled @ 1.. =
            labels.into_iter().flatten().filter(|&&own| own == UNKNOWN).count()
        {
            rows += &format!(" ({} with no label)", grouped(unlabelled));
        }
        let ignored = if unknown.is_empty() {
            String::new()
        } else {
            format!("; ignored: {}", some_of(unknown.iter(), 12))
        };
        printable(format!("Read {rows}, from the arrays {}{ignored}.", some_of(known.iter(), 24)))
            + "\n"
    }
}
