//! `inspect --activations FILE`: anyone's model, from arrays.

use glassgraph_analysis::{Detail, Experiments, Inspection, Inspector, Task};
use glassgraph_data::arrays::Arrays;
use glassgraph_data::{Ids, Level};

use super::analysing::{analyse, check_choice, is_chosen};
use super::capacity::admit_layers;
use super::named::Named;
use super::{Inspected, Workshop};
use crate::{Error, Result};

/// Given a layer's number and `(neuron, value)` pairs, it runs the model with those neurons held at
/// those values, and gives its `logits`.
pub type Rerun<'a> = dyn FnMut(usize, &[(usize, f32)]) -> Result<Arrays> + 'a;

/// What only the holder of a model can add to its arrays. The default adds nothing.
#[derive(Default)]
pub struct Controls<'a> {
    /// The same layers, and any `logits`, with untrained weights.
    pub untrained: Option<Arrays>,
    /// For ablation.
    pub rerun: Option<&'a mut Rerun<'a>>,
    /// The number of the model's last hidden layer, if the arrays may lack it.
    pub depth: Option<usize>,
}

pub(super) fn inspect(
    arrays: Arrays,
    controls: Controls,
    workshop: &Workshop,
) -> Result<Inspected> {
    let (settings, mut named) = (workshop.settings, Named { arrays });
    let present = named.layers()?;
    check_choice(&settings.layers, &present.iter().map(|layer| layer.0).collect::<Vec<_>>())?;
    let chosen: Vec<_> =
        present.iter().filter(|layer| is_chosen(&settings.layers, layer.0)).collect();
    let shapes = chosen.iter().filter_map(|layer| named.arrays.shape(&layer.1));
    admit_layers(shapes, settings)?;

    let (rows, batch) = named.rows(&chosen[0].1, chosen.iter().map(|layer| layer.1.as_str()))?;
    let level = if batch.is_some() { Level::Graph } else { Level::Node };
    // First, so that NaN is reported in the layer where it starts.
    let layers = named.recordings(&chosen, rows, batch.as_deref())?;
    let predictions = named.predictions()?;
    let (labels, parts) = (named.labels(predictions.as_ref())?, named.parts(rows)?);
    let (class_names, features) = (named.class_names()?, named.features(rows, batch.as_deref())?);
    let topology = if batch.is_none() { named.topology(rows)? } else { None };
    let reading = named.describe(rows, level, labels.as_deref());
    drop(named);
    workshop.stopwatch.lap("reading");

    workshop.begin("Analysing")?;
    let task = Task {
        level: Some(level),
        labels: labels.as_deref(),
        parts: parts.as_deref(),
        class_names: class_names.as_deref(),
        topology: topology.as_ref(),
        features: features.as_ref(),
        ..Task::default()
    };
    let inspector = Inspector::new(rows, task, &settings.analysis)?;
    let last = controls.depth.unwrap_or(present[present.len() - 1].0);
    let untrained = controls.untrained.map(|arrays| {
        let mut named = Named { arrays };
        let layers = named.recordings(&chosen, rows, batch.as_deref())?;
        analyse(&inspector, (&layers, last), named.predictions()?.as_ref(), None, Detail::Light)
    });
    let (untrained, predictions) = (untrained.transpose()?, predictions.as_ref());
    workshop.check_stop()?;
    let analysis =
        analyse(&inspector, (&layers, last), predictions, untrained.as_ref(), Detail::Full)?;

    let mut experiments = Experiments::default();
    if let Some(rerun) = controls.rerun.filter(|_| predictions.is_some() && analysis.test.is_some())
    {
        workshop.begin("Ablating")?;
        let at = layers.len() - 1;
        experiments.ablations = Some(inspector.ablate(&analysis, at, |means| {
            workshop.check_stop()?;
            let mut named = Named { arrays: rerun(layers[at].number, means)? };
            named.predictions()?.ok_or_else(|| Error::Input("the rerun gave no `logits`".into()))
        })?);
    }
    let inspection = Inspection::of_model(analysis, experiments, &settings.analysis);
    Ok(Inspected { reading, ..Inspected::new(inspection, Ids::From(0)) })
}
