//! What a run says about its inputs and its time, in `run.json` and in its summary.

use std::fmt::Write;
use std::path::Path;
use std::sync::Mutex;
use std::time::Instant;

use glassgraph_data::words::{counted, printable};
use glassgraph_data::{Dataset, Encoding, Info, ReadOptions, Stream, Unseen};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::input::Provenance;
use crate::output::{Output, REJECTED};
use crate::{Device, Result};

/// What a run has read.
#[derive(Debug, Serialize)]
pub(crate) struct Record {
    pub(crate) input: Provenance,
    model: Option<Provenance>,
    data: Option<Info>,
    unseen: Vec<Unseen>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu: Option<&'static str>,
    /// The same for the summary, in whole lines.
    #[serde(skip)]
    pub(crate) words: String,
}

impl Record {
    /// Reads a dataset, protects its files, and stages the list of its unreadable records.
    pub(crate) fn read(
        path: &Path,
        options: &ReadOptions,
        encoding: Option<&Encoding>,
        output: &mut Output,
    ) -> Result<(Dataset, Self)> {
        let dataset = glassgraph_data::read(path, options, encoding)?;
        let record = Self::new(path, options, (&dataset, None), output)?;
        Ok((dataset, record))
    }

    /// Likewise for a dataset that has been read, or for the stream that it is a sample of. A
    /// stream's unreadable records are left to whoever reads it.
    pub(crate) fn new(
        path: &Path,
        options: &ReadOptions,
        (dataset, stream): (&Dataset, Option<&Stream>),
        output: &mut Output,
    ) -> Result<Self> {
        output.admit(dataset)?;
        let input = Provenance::new(path, &dataset.reading.files, Some(options))?;
        let mut info = stream.map_or_else(|| Info::of(dataset), |stream| stream.info.clone());
        let listed = std::mem::take(&mut info.rejected).len();
        let mut words =
            format!("Read {}.\nColumns read as {}.\n", info.counts_line(), info.columns_line());
        for note in &info.notes {
            let _ = writeln!(words, "Note: {}.", printable(note.trim_end_matches('.').into()));
        }
        if let rejected @ 1.. = stream.map_or(listed, |stream| stream.rejected) {
            output.expect(&[REJECTED])?;
            let _ = writeln!(
                words,
                "Rejected {} that could not be read; see rejected.csv.",
                counted(rejected, "record")
            );
        }
        Ok(Self { input, model: None, data: Some(info), unseen: Vec::new(), gpu: None, words })
    }

    /// The record of one file that is not a dataset.
    pub(crate) fn of_file(path: &Path, words: String) -> Result<Self> {
        let input = Provenance::new(path, &[path.into()], None)?;
        Ok(Self { input, model: None, data: None, unseen: Vec::new(), gpu: None, words })
    }

    /// Adds, and protects, a saved model, with the categories that it had never seen.
    pub(crate) fn with_model(
        mut self,
        path: &Path,
        unseen: &[Unseen],
        output: &mut Output,
    ) -> Result<Self> {
        output.protect(&[path.into()])?;
        self = self.note(&format!("The model came from {}.", path.display()));
        self.model = Some(Provenance::new(path, &[path.into()], None)?);
        Ok(self.with_unseen(unseen))
    }

    /// Adds the categories that training never saw.
    pub(crate) fn with_unseen(self, unseen: &[Unseen]) -> Self {
        let noted = Unseen::sentences(unseen).iter().fold(self, |record, line| record.note(line));
        Self { unseen: unseen.into(), ..noted }
    }

    /// Names the GPU, if `device` is one.
    pub(crate) fn on(mut self, device: Device) -> Self {
        self.words += &computed_on(device);
        Self { gpu: device.adapter(), ..self }
    }

    /// Adds a line to the summary.
    pub(crate) fn note(mut self, line: &str) -> Self {
        let _ = writeln!(self.words, "{}", printable(line.into()));
        self
    }

    /// This record's fields, followed by those of `more`.
    pub(crate) fn with(&self, more: Value) -> Map<String, Value> {
        let fields = |value| if let Value::Object(fields) = value { fields } else { Map::new() };
        [json!(self), more].into_iter().flat_map(fields).collect()
    }
}

/// A line that names the GPU, if `device` is one.
pub(crate) fn computed_on(device: Device) -> String {
    device.adapter().map(|adapter| format!("Computed on {adapter}.\n")).unwrap_or_default()
}

/// The seconds that each stage of a run took.
#[derive(Debug)]
pub(crate) struct Stopwatch {
    started: Instant,
    laps: Mutex<(f64, Map<String, Value>)>,
}

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self { started: Instant::now(), laps: Mutex::default() }
    }

    /// Adds the time since the last lap to `stage`.
    pub(crate) fn lap(&self, stage: &str) {
        let (last, laps) = &mut *self.laps.lock().expect("no holder of the lock panics");
        let before = laps.get(stage).and_then(Value::as_f64).unwrap_or(0.0);
        let now = self.started.elapsed().as_secs_f64();
        laps.insert(stage.into(), json!(before + now - std::mem::replace(last, now)));
    }

    /// Up to the last lap.
    pub(crate) fn total(&self) -> f64 {
        self.laps.lock().expect("no holder of the lock panics").0
    }
}

impl Serialize for Stopwatch {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.laps.lock().expect("no holder of the lock panics").1.serialize(serializer)
    }
}
