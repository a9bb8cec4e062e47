//! A classifier's answers, and its memory of the nodes that it learnt from.

use glassgraph_data::write::{Format, TableFile, TableWriter};
use glassgraph_data::{Dataset, Part};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::input::classes;
use crate::output::Output;

pub(crate) const PREDICTIONS: &str = "predictions.csv";
const PARTS: [(Part, char, &str); 4] = [
    (Part::Train, 't', "train"),
    (Part::Validation, 'v', "validation"),
    (Part::Test, 'x', "test"),
    (Part::Unused, '-', ""),
];

fn spelling(part: Part) -> (Part, char, &'static str) {
    PARTS.into_iter().find(|spelling| spelling.0 == part).expect("every part is listed")
}

/// Saved with a classifier, so that on the same data it is judged on the same held-out nodes.
#[derive(Serialize, Deserialize)]
pub(crate) struct TrainedOn {
    /// The hash of the data.
    data: String,
    /// A letter for each node's part.
    split: String,
}

impl TrainedOn {
    pub(crate) fn new(data_hash: &str, parts: &[Part]) -> Self {
        Self { data: data_hash.into(), split: parts.iter().map(|&part| spelling(part).1).collect() }
    }

    /// The split, if this is the data that it was made for.
    pub(crate) fn parts(&self, data_hash: &str, nodes: usize) -> Option<Vec<Part>> {
        let part = |letter| Some(PARTS.into_iter().find(|spelling| spelling.1 == letter)?.0);
        (self.data == data_hash && self.split.len() == nodes)
            .then(|| self.split.chars().map(part).collect())?
    }
}

/// Each row's likeliest class, and the probability of every class.
pub(crate) fn softmax(mut shares: Vec<f32>, classes: usize) -> (Vec<usize>, Vec<f32>) {
    let mut predicted = Vec::new();
    for row in shares.chunks_exact_mut(classes) {
        let best = likeliest(row);
        let most = row[best];
        row.iter_mut().for_each(|logit| *logit = (*logit - most).exp());
        let sum: f32 = row.iter().sum();
        row.iter_mut().for_each(|share| *share /= sum);
        predicted.push(best);
    }
    (predicted, shares)
}

/// Writes each item's likeliest class and the probability of every class, labelled or not, and
/// returns the likeliest classes.
pub(crate) fn write(
    output: &Output,
    dataset: &Dataset,
    parts: Option<&[Part]>,
    names: &[String],
    logits: Vec<f32>,
) -> Result<Vec<usize>> {
    let mut file = file(output);
    let predicted = append(&mut file, dataset, parts, names, logits)?;
    file.finish()?;
    Ok(predicted)
}

pub(crate) fn file(output: &Output) -> TableFile {
    TableFile::new(output.staging().join(PREDICTIONS), Format::Csv)
}

/// As [`write`], for some of the items.
pub(crate) fn append(
    file: &mut TableFile,
    dataset: &Dataset,
    parts: Option<&[Part]>,
    names: &[String],
    logits: Vec<f32>,
) -> Result<Vec<usize>> {
    let (predicted, shares) = softmax(logits, names.len());
    let label =
        |item| classes(dataset).and_then(|known| Some(known.names[known.get(item)?].as_str()));
    let shares = &shares;
    let mut table = TableWriter::new(predicted.len())
        .ids("id", dataset.item_ids())
        .text("label", |item| label(item).unwrap_or_default())
        .text("split", |item| parts.map_or("", |parts| spelling(parts[item]).2))
        .text("predicted", |item| &names[predicted[item]]);
    for (class, name) in names.iter().enumerate() {
        table = table.floats(&format!("p_{name}"), move |item| shares[item * names.len() + class]);
    }
    file.append(&table)?;
    drop(table);
    Ok(predicted)
}

pub(crate) fn likeliest(logits: &[f32]) -> usize {
    (0..logits.len()).fold(0, |best, at| if logits[at] > logits[best] { at } else { best })
}
