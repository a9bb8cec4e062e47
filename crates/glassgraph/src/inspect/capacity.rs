//! The memory that an inspection needs, in bytes, for the whole process.

use glassgraph_data::Inputs;
use glassgraph_models::{
    Architecture, ClassifierSettings, Embedder, Sampling, Size, require_memory,
};

use super::{DepthChoice, InspectSettings};
use crate::Result;

/// What is held throughout, and what each model adds to that.
#[derive(Clone, Copy, Debug)]
pub(super) struct Budget {
    size: Size,
    classes: f64,
    /// The most roles that a node has in a layer.
    roles: f64,
    shared: f64,
    /// The part of that which the splits take.
    splits: f64,
    limit_gb: f64,
}

impl Budget {
    /// For classifiers that are judged on so many `splits`.
    pub(super) fn new(
        inputs: &Inputs,
        architecture: Architecture,
        [classes, splits]: [usize; 2],
        limit_gb: f64,
    ) -> Self {
        let (size, roles) = (Size::of(inputs), architecture.roles(inputs.graphs.is_directed()));
        let roles = f64::from(roles);
        // The models and the analysis each have the links, and the models the features too.
        let links = 72.0 * size.edges + 100.0 * size.nodes;
        let splits = 40.0 * splits as f64 * size.nodes;
        // Summed features are dense, unless they were far too sparse for that.
        let dense = (4.0 * size.nodes * size.width).min(4.0 * size.features);
        let shared = size.resident() + roles * (dense + size.edge_features) + links + splits;
        Self { size, classes: classes as f64, roles, shared, splits, limit_gb }
    }

    /// Settles whether a sweep samples, and refuses it unless its largest model fits.
    pub(super) fn plan(self, settings: &InspectSettings) -> Result<Sampling> {
        let depth = match &settings.depths {
            DepthChoice::These(depths) => depths.iter().copied().max().unwrap_or(1),
            // It goes at least so deep, and each further round is checked in its turn.
            DepthChoice::Auto => 1 + settings.analysis.patience,
        };
        let width = settings.widths.iter().fold(settings.model.width, |most, &own| most.max(own));
        let mut model = ClassifierSettings { width, ..settings.model.clone() };
        // Workers have one seed each, and must come to the same choice.
        let whole_fits =
            self.shared - self.splits + self.training(&model, depth) <= 1e9 * self.limit_gb;
        model.sampling = model.sampling.on(self.size, whole_fits);
        self.at_once(self.preparation().max(self.analysis(width, depth)), SMALLER)?;
        let remedy = if model.sampling == Sampling::Never { "allow `sampling`" } else { SMALLER };
        self.at_once(self.training(&model, depth), remedy).map(|_| model.sampling)
    }

    /// Refuses to analyse a saved classifier unless that fits.
    pub(super) fn admit(self, width: usize, depth: usize) -> Result<()> {
        self.at_once(self.preparation().max(self.analysis(width, depth)), "").map(drop)
    }

    /// How many models fit that need so many `bytes` each, if any does.
    pub(super) fn at_once(self, bytes: f64, remedy: &str) -> Result<usize> {
        let work = format!("inspecting {}", self.size.words());
        require_memory(&work, self.shared + bytes, self.limit_gb, remedy)?;
        Ok((((1e9 * self.limit_gb - self.shared) / bytes) as usize).max(1))
    }

    /// Lists of links, before they are packed.
    fn preparation(self) -> f64 {
        self.size.features + 50.0 * self.size.edges
    }

    /// A layer keeps up to four rows for each node, and gradients take a few more.
    pub(super) fn training(self, model: &ClassifierSettings, depth: usize) -> f64 {
        let Size { nodes, edges, width: inputs, features, .. } = self.size;
        let (width, depth) = (model.width as f64, depth as f64);
        let weights = 24.0 * self.roles * width * (inputs + depth * width);
        let row = 4.0 * (width * (4.0 * depth + 6.0) + 4.0 * self.classes);
        if model.sampling != Sampling::Always {
            return weights + nodes * row + 32.0 * edges;
        }
        // However deep the model, a node draws a link for each of its roles.
        let least = model.batch_size as f64 * self.roles.powf(depth);
        let rows = nodes.min(least.max(4.0 * model.batch_nodes as f64));
        // GIN ends with a pass over the whole network.
        let pass = 4.0 * nodes * width * (depth + 3.0);
        weights + pass.max(rows * (row + self.roles * features / nodes))
    }

    /// Every layer and its ranks, and a few figures for each class.
    pub(super) fn analysis(self, width: usize, depth: usize) -> f64 {
        let layers = width as f64 * (2.0 * depth as f64 + self.roles + 1.0);
        4.0 * self.size.nodes * (layers + 5.0 * self.classes)
    }
}

/// What to change if a sweep's models do not fit.
pub(super) const SMALLER: &str = "lower --depths or --width";

/// Refuses to analyse an encoder unless all its layers, for all nodes, fit beside one's ranks.
pub(super) fn admit_encoder(encoder: &Embedder, inputs: &Inputs, limit_gb: f64) -> Result<()> {
    let (size, settings) = (Size::of(inputs), encoder.settings());
    let layers = 4.0 * size.nodes * (settings.dim * (settings.layers + 1)) as f64;
    let pass = encoder.memory(inputs).unwrap_or(size.resident() + layers);
    let work = format!("inspecting {}", size.words());
    Ok(require_memory(&work, pass + layers + 32.0 * size.edges, limit_gb, "")?)
}

/// Refuses to load layers of these shapes unless they fit beside their ranks.
pub(super) fn admit_layers<'a>(
    shapes: impl Iterator<Item = &'a [usize]>,
    settings: &InspectSettings,
) -> Result<()> {
    let values: f64 =
        shapes.map(|shape| shape.iter().map(|&own| own as f64).product::<f64>()).sum();
    let bytes = 4.0 * (values + values.min(settings.analysis.exact_values as f64));
    Ok(require_memory("these layers", bytes, settings.memory_gb, "choose fewer with --layers")?)
}
