//! From datasets and models' outputs to what the analysis takes.

use glassgraph_analysis::{
    Ablation, Analysis, Detail, Inspector, Kind, Matrix, Model, Predictions, Topology,
};
use glassgraph_models::{Classifier, ClassifierGraph};

use crate::{Error, Result};

/// One layer's output, a row per node or graph.
pub(super) struct Recording {
    /// The layer's place, from 1.
    pub(super) number: usize,
    pub(super) values: Vec<f32>,
    pub(super) width: usize,
}

impl Recording {
    pub(super) fn name(&self) -> String {
        format!("layer_{}", self.number)
    }

    /// Numbers a model's layers.
    pub(super) fn all(layers: Vec<Vec<f32>>, width: usize) -> Vec<Self> {
        (1..).zip(layers).map(|(number, values)| Self { number, values, width }).collect()
    }
}

/// Refuses a choice of layers that the model does not have.
pub(super) fn check_choice(chosen: &[usize], present: &[usize]) -> Result<()> {
    match chosen.iter().find(|number| !present.contains(number)) {
        Some(number) => {
            Err(Error::Input(format!("there is no layer {number}; the layers are {present:?}")))
        }
        None => Ok(()),
    }
}

pub(super) fn is_chosen(chosen: &[usize], number: usize) -> bool {
    chosen.is_empty() || chosen.contains(&number)
}

/// Analyses these layers of a model whose last hidden layer is number `last`.
pub(super) fn analyse(
    inspector: &Inspector,
    (layers, last): (&[Recording], usize),
    predictions: Option<&Predictions>,
    untrained: Option<&Analysis>,
    detail: Detail,
) -> Result<Analysis> {
    let names: Vec<String> = layers.iter().map(Recording::name).collect();
    let matrices = layers
        .iter()
        .zip(&names)
        .map(|(layer, name)| Matrix::new(name, &layer.values, layer.width));
    let matrices = matrices.collect::<Result<Vec<_>, _>>()?;
    let mut analysis =
        inspector.analyse(Model { layers: &matrices, predictions, untrained }, detail)?;
    if layers.last().is_some_and(|layer| layer.number != last) {
        // An early layer need not have told the classes apart yet.
        let is_judged_by_score = analysis.held_out && predictions.is_some();
        analysis.findings.retain(|finding| match finding.kind {
            Kind::Entangled | Kind::WrongReasons => false,
            Kind::NotTrained => is_judged_by_score,
            _ => true,
        });
    }
    Ok(analysis)
}

/// A classifier with what is needed to run and judge it.
#[derive(Clone, Copy)]
pub(super) struct Examined<'a, 'task> {
    pub(super) classifier: &'a Classifier,
    pub(super) graph: &'a ClassifierGraph,
    pub(super) inspector: &'a Inspector<'task>,
}

impl Examined<'_, '_> {
    fn logits(self, logits: &[f32]) -> Result<Matrix<'_>> {
        Ok(Matrix::new("logits", logits, self.classifier.blueprint().class_names.len())?)
    }

    pub(super) fn analyse(
        self,
        chosen: &[usize],
        untrained: Option<&Analysis>,
        detail: Detail,
    ) -> Result<Analysis> {
        let (blueprint, outputs) = (self.classifier.blueprint(), self.classifier.run(self.graph));
        let mut layers = Recording::all(outputs.layers, blueprint.settings.width);
        layers.retain(|layer| is_chosen(chosen, layer.number));
        let predictions = Predictions::from_logits(self.logits(&outputs.logits)?)?;
        analyse(self.inspector, (&layers, blueprint.depth), Some(&predictions), untrained, detail)
    }

    /// Analyses it beside its own untrained weights.
    pub(super) fn analyse_with_control(self, chosen: &[usize], detail: Detail) -> Result<Analysis> {
        let untrained = self.classifier.untrained();
        let control =
            Examined { classifier: &untrained, ..self }.analyse(chosen, None, Detail::Light)?;
        self.analyse(chosen, Some(&control), detail)
    }

    /// Ablates suspect neurons in the last layer of `analysis`, which is the model's layer `number`.
    pub(super) fn ablate(
        self,
        analysis: &Analysis,
        number: usize,
        check_stop: impl Fn() -> Result<()>,
    ) -> Result<Vec<Ablation>> {
        let width = self.classifier.blueprint().settings.width;
        let intact = self.classifier.run(self.graph).layers.swap_remove(number - 1);
        self.inspector.ablate(analysis, analysis.layers.len() - 1, |means| {
            check_stop()?;
            let mut values = intact.clone();
            for row in values.chunks_exact_mut(width) {
                means.iter().for_each(|&(neuron, mean)| row[neuron] = mean);
            }
            let logits = self.classifier.rerun(self.graph, number - 1, values);
            let logits = self.logits(&logits)?;
            // Only rare labels are judged by their ranking.
            let read = if analysis.rare_labels {
                Predictions::from_logits
            } else {
                Predictions::likeliest
            };
            Ok(read(logits)?)
        })
    }
}

/// The network as the analysis sees it, with the `weights` that its models see.
pub(super) fn topology(inputs: &glassgraph_data::Inputs) -> Result<Topology> {
    Ok(Topology::new(inputs.graphs.node_count(), inputs.graphs.edges(), inputs.weights.as_deref())?)
}
