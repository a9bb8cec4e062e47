//! The result of an inspection, as JSON, words, tables and graphs.

mod diagnosis;
mod experiments;
mod faults;
mod graphml;
pub(super) mod table;
mod tables;

use serde::Serialize;

use crate::{Ablation, Analysis, Depths, History, Penalty, Settings, Width};

/// Results that need the model itself. Leave out what was not run.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Experiments {
    /// From [`Inspector::ablate`](crate::Inspector::ablate).
    pub ablations: Option<Vec<Ablation>>,
    /// From [`PenaltySweep`](crate::PenaltySweep).
    pub penalty: Option<Penalty>,
    /// From [`WidthSweep`](crate::WidthSweep).
    pub widths: Option<Vec<Width>>,
    /// Snapshots during training.
    pub history: Option<History>,
}

/// Everything that an inspection found. Serialised, it is `fsam.json`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Inspection {
    /// The conclusions in plain words, a paragraph each, the most important first.
    pub diagnosis: Vec<String>,
    /// A word or two to head each of those paragraphs.
    #[serde(skip)]
    pub topics: Vec<&'static str>,
    /// What could not be done, and what it would need.
    pub unavailable: Vec<Unavailable>,
    /// The model, or that of the recommended depth. In a sweep its findings are the sweep's.
    #[serde(flatten)]
    pub model: Analysis,
    /// The comparison of depths.
    #[serde(flatten)]
    pub sweep: Option<Depths>,
    /// Interventions and further sweeps.
    #[serde(flatten)]
    pub experiments: Experiments,
    /// The settings used.
    pub settings: Settings,
}

/// A part of the analysis that its inputs did not allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Unavailable {
    /// The part.
    pub what: &'static str,
    /// What it needs.
    pub needs: &'static str,
}

impl Inspection {
    /// The inspection of one model.
    pub fn of_model(model: Analysis, experiments: Experiments, settings: &Settings) -> Self {
        Self::new(model, None, experiments, settings)
    }

    /// The inspection of a sweep over depths. Experiments are of the recommended depth.
    pub fn of_sweep(sweep: Depths, experiments: Experiments, settings: &Settings) -> Self {
        let model =
            Analysis { findings: sweep.findings.clone(), ..sweep.recommended().model.clone() };
        Self::new(model, Some(sweep), experiments, settings)
    }

    fn new(
        model: Analysis,
        sweep: Option<Depths>,
        experiments: Experiments,
        settings: &Settings,
    ) -> Self {
        let (last, labelled) = (model.last_layer(), model.test.is_some());
        let has_graph = model.topology_alone.is_some()
            || model.layers.iter().any(|layer| layer.companions.dirichlet_energy.is_some());
        let live: usize = model.layers.iter().map(|layer| layer.live_neurons).sum();
        let is_classifier = !model.predicted_by_probe && !model.predicted_counts.is_empty();
        let for_ablation = match (last.untrained.is_some(), is_classifier, labelled) {
            (false, ..) => "the model itself",
            (true, true, _) => "labels",
            (true, false, true) => "a classifier",
            (true, false, false) => "a classifier and labels",
        };
        let gaps = [
            (model.predicted_counts.is_empty(), "links to classes", "predictions or labels"),
            (!labelled, "accuracy, quality and probes", "labels"),
            (labelled && !model.held_out, "held-out figures", "masks"),
            (
                !has_graph && model.level == glassgraph_data::Level::Node,
                "topology alone and smoothness over the graph",
                "edges",
            ),
            (last.untrained.is_none(), "untrained controls", "the model itself"),
            (sweep.is_none() && experiments.ablations.is_none(), "ablation", for_ablation),
            (sweep.is_none(), "a recommended depth", "a sweep over depths"),
            (
                live > settings.whole_model_neurons,
                "the whole-model graph",
                "fewer layers or a higher `whole_model_neurons`",
            ),
        ];
        let unavailable = gaps
            .into_iter()
            .filter(|gap| gap.0)
            .map(|(_, what, needs)| Unavailable { what, needs })
            .collect();
        let mut inspection = Self {
            diagnosis: Vec::new(),
            topics: Vec::new(),
            unavailable,
            model,
            sweep,
            experiments,
            settings: settings.clone(),
        };
        (inspection.topics, inspection.diagnosis) =
            diagnosis::write(&inspection).into_iter().unzip();
        inspection
    }

    /// Each model that was kept in full, with its depth if it belongs to a sweep.
    pub fn models(&self) -> Vec<(Option<usize>, &Analysis)> {
        match &self.sweep {
            Some(sweep) => sweep.depths.iter().map(|own| (Some(own.depth), &own.model)).collect(),
            None => vec![(None, &self.model)],
        }
    }
}
