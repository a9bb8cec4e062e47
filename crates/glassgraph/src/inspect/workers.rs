//! Has a sweep's classifiers trained in other processes. The analysis stays with the sweep.

use glassgraph_data::Dataset;
use glassgraph_models::Classifier;
use serde::{Deserialize, Serialize};

use super::trials::{Trial, Trials};
use super::{InspectSettings, Workshop, fingerprint, sweep};
use crate::{Error, Observer, Result};

/// Gives the result of [`train_unit`] for each unit of work, in order.
pub type Spread<'a> = dyn Fn(Vec<String>) -> Result<Vec<Vec<u8>>> + Sync + 'a;

pub(super) struct Workers<'a> {
    pub(super) spread: &'a Spread<'a>,
    /// The [`fingerprint`] of the sweep's data.
    pub(super) data: String,
}

/// All that a worker needs besides the data.
#[derive(Serialize, Deserialize)]
struct Unit {
    version: String,
    data: String,
    /// Their only seed is the trial's.
    settings: InspectSettings,
    trial: Trial,
}

impl Workers<'_> {
    pub(super) fn train(
        &self,
        wanted: Vec<Trial>,
        trials: &Trials,
    ) -> Result<Vec<(Classifier, Trial)>> {
        let unit = |trial: &Trial| {
            let (seed, all) = (trials.repeats[trial.repeat].seed, trials.workshop.settings);
            let unit = Unit {
                version: env!("CARGO_PKG_VERSION").into(),
                data: self.data.clone(),
                settings: InspectSettings { seed, seeds: 1, ..all.clone() },
                trial: trial.clone(),
            };
            serde_json::to_string(&unit).expect("a unit is plain data")
        };
        let files = (self.spread)(wanted.iter().map(unit).collect())?;
        let trained: Vec<(Classifier, Trial)> =
            files.iter().map(|file| Classifier::from_bytes(file)).collect::<Result<_, _>>()?;
        match trained.iter().map(|done| &done.1).eq(&wanted) {
            true => Ok(trained),
            false => {
                Err(Error::Failed("the workers gave back other models than were asked".into()))
            }
        }
    }
}

/// Trains the classifier that one unit of a sweep asks for, on the worker's own copy of the data.
pub fn train_unit(dataset: &Dataset, unit: &str, observer: &dyn Observer) -> Result<Vec<u8>> {
    let Unit { version, data, settings, trial } = serde_json::from_str(unit)
        .map_err(|cause| Error::Input(format!("this is no unit of a sweep: {cause}")))?;
    if version != env!("CARGO_PKG_VERSION") || data != fingerprint(dataset)? {
        let fault = "a worker has other data, or another version of glassgraph, than the sweep";
        return Err(Error::Input(fault.into()));
    }
    let workshop = Workshop::in_memory(&settings, observer)?;
    sweep::with_trials(dataset, None, None, &workshop, |trials, _| {
        Ok(trials.classifier(&Trial { repeat: 0, ..trial.clone() })?.to_bytes(&trial))
    })
}
