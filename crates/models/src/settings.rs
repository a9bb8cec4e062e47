use glassgraph_data::Level;
use glassgraph_nn::LogPartition;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::require;
use crate::{Error, Method, Result, Sampling};

/// How an embedder is built and trained. The defaults are those of [`Preset::Default`]; for a
/// method as published, start from [`Method::settings`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// What trains it.
    pub method: Method,
    /// The recipe.
    pub preset: Preset,
    /// Fixes the first weights, the order of the graphs and all noise.
    pub seed: u64,
    /// Passes over the data; in the default recipe, rounds of 20 steps. The last one is kept.
    pub epochs: usize,
    /// The width of the vectors. With 0 it follows from the recipe and the level.
    pub dim: usize,
    /// The depth of the encoder, likewise.
    pub layers: usize,
    /// The encoder's dropout.
    pub dropout: f32,
    /// Whether raw, positive and negative views keep batch-norm statistics of their own.
    pub batch_norm_switch: bool,
    /// The most graphs in a batch or, on a network, the nodes that a step contrasts. In the
    /// default recipe, the most edges in a step.
    pub batch_size: usize,
    /// The most nodes in a batch of graphs; on a network, about those in a sampled step.
    pub batch_nodes: usize,
    /// Whether a published method samples neighbours on a network.
    pub sampling: Sampling,
    /// Adam's step size.
    pub learning_rate: f64,
    /// The L2 penalty, added to each gradient.
    pub weight_decay: f32,
    /// Work that is estimated to need more is refused.
    pub memory_gb: f64,
    /// From more molecules than this, training takes a sample of so many.
    pub most_molecules: usize,
    /// Whether each feature of each node passes through a learnt gate, as edges do.
    pub feature_gates: bool,
    /// The default recipe.
    pub affinity: AffinitySettings,
    /// The network that gates the edges, in INGENIOUS and GSAT.
    pub selector: SelectorSettings,
    /// The network that gates the edges, in AD-GCL and MEGA.
    pub augmenter: AugmenterSettings,
    /// The losses.
    pub loss: LossWeights,
    /// The share of the edges to keep.
    pub keep: Keep,
}

/// A named recipe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// Edges are scored by the affinity of their ends, and the vectors are made through those scores.
    #[default]
    Default,
    /// INGENIOUS as published, with a live negative loss and a correctly paired watchman. The
    /// other methods have no other recipe.
    Paper,
}

/// What is particular to [`Preset::Default`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AffinitySettings {
    /// How much more an edge is worth for joining rare kinds of node; 0 for no more.
    pub rarity: f32,
    /// The deviation of the scores' logits: the higher, the nearer scores are to 0 and 1.
    pub sharpness: f32,
    /// Whether a node's profile counts the short rings through it.
    pub rings: bool,
    /// The patterns that each layer counts in a graph.
    pub patterns: usize,
}

impl Default for AffinitySettings {
    fn default() -> Self {
        Self { rarity: 0.5, sharpness: 1.5, rings: true, patterns: 512 }
    }
}

/// The network that gates the edges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SelectorSettings {
    /// If not given, nodes are gated in a collection and edges in a network.
    pub mode: Option<SelectorMode>,
    /// Dropout in its two hidden layers.
    pub dropout: f32,
    /// τ, the temperature of Gumbel sampling.
    pub temperature: f32,
}

/// The network that makes the views in AD-GCL and MEGA.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AugmenterSettings {
    /// Adam's step size for it.
    pub learning_rate: f64,
    /// MEGA's meta step multiplies the gates by this, over the share of edges that they drop.
    pub gate_scale: f32,
    /// η, the size of the step that MEGA looks ahead by.
    pub look_ahead: f32,
}

/// What the selector scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SelectorMode {
    /// Each node; an edge's weight is the product of its ends' gates.
    Node,
    /// Each edge, from both of its ends; an undirected edge averages its two orders.
    Edge,
}

/// The weight of each loss; 0 turns it off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LossWeights {
    /// Draws a graph's two views together, and other graphs' apart.
    pub contrast: f32,
    /// Pushes a view away from its complement.
    pub negative: f32,
    /// Draws the gates towards the prior [`Keep`].
    pub info: f32,
    /// λ: makes a graph's vector predict its spectrum. It does not apply to a network.
    pub watchman: f32,
    /// β, the temperature of the first two.
    pub temperature: f32,
    /// How the negative loss is taken over a batch.
    pub negative_reduction: Reduction,
    /// Which spectra the watchman's predictions are compared with.
    pub watchman_pairs: Pairs,
    /// Draws the feature gates towards their prior.
    pub feature_info: f32,
    /// AD-GCL: what its augmenter pays for dropping edges.
    pub dropped: f32,
    /// MEGA: makes its augmenter seek uncorrelated features.
    pub redundancy: f32,
}

/// What a graph's predicted spectrum is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pairs {
    /// Its own spectrum, as the paper says.
    Own,
    /// Every spectrum of the batch, as in the authors' code. One constant prediction minimises that.
    All,
}

/// From a loss per item to one per batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reduction {
    /// Their sum.
    Sum,
    /// Their mean.
    Mean,
}

/// r, the prior probability of keeping an edge, which falls in steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keep {
    /// Its first value.
    pub start: f32,
    /// Its last value. In the default recipe, the mean score. With 0 it follows from the
    /// recipe and the level.
    pub end: f32,
    /// The size of a step.
    pub step: f32,
    /// Epochs between steps.
    pub every: usize,
    /// The prior of keeping a feature, which does not change.
    pub features: f32,
    /// The same for a feature that shows no relation to the graph, as noise does not.
    pub unrelated_features: f32,
}

impl Keep {
    pub(crate) fn at(&self, epoch: usize) -> f32 {
        (self.start - self.step * (epoch / self.every) as f32).max(self.end)
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            preset: Preset::Default,
            epochs: 30,
            dim: 0,
            layers: 0,
            batch_size: 1024,
            learning_rate: 3e-2,
            keep: Keep { end: 0.0, ..Keep::default() },
            ..Self::paper()
        }
    }
}

impl Default for SelectorSettings {
    fn default() -> Self {
        Self { mode: None, dropout: 0.5, temperature: 1.0 }
    }
}

impl Default for AugmenterSettings {
    fn default() -> Self {
        Self { learning_rate: 1e-3, gate_scale: 0.4, look_ahead: 1e-4 }
    }
}

impl Default for LossWeights {
    fn default() -> Self {
        Self {
            contrast: 1.0,
            negative: 1.0,
            info: 1.0,
            watchman: 0.3,
            temperature: 0.07,
            negative_reduction: Reduction::Sum,
            watchman_pairs: Pairs::Own,
            feature_info: 1.0,
            dropped: 5.0,
            redundancy: 0.1,
        }
    }
}

impl Default for Keep {
    fn default() -> Self {
        Self { start: 0.9, end: 0.7, step: 0.1, every: 10, features: 0.5, unrelated_features: 0.02 }
    }
}

impl Settings {
    /// Those of INGENIOUS in its paper.
    pub(crate) fn paper() -> Self {
        Self {
            method: Method::Ingenious,
            preset: Preset::Paper,
            seed: 0,
            epochs: 150,
            dim: 64,
            layers: 3,
            dropout: 0.3,
            batch_norm_switch: true,
            batch_size: 256,
            batch_nodes: 20_000,
            sampling: Sampling::Auto,
            learning_rate: 1e-3,
            weight_decay: 3e-6,
            memory_gb: 8.0,
            most_molecules: 50_000,
            feature_gates: false,
            affinity: AffinitySettings::default(),
            selector: SelectorSettings::default(),
            augmenter: AugmenterSettings::default(),
            loss: LossWeights::default(),
            keep: Keep::default(),
        }
    }

    /// The defaults of the method and the preset that `changes` name, under each of them in turn.
    /// Feature gates and the other methods come from papers, so they imply that preset.
    pub fn from_changes(changes: &[Value]) -> Result<Self> {
        let under = |start: Self| changes.iter().try_fold(start, |all, change| all.with(change));
        let Self { method, preset, feature_gates, .. } = under(Self::default())?;
        let names_preset = changes.iter().any(|change| change.get("preset").is_some());
        if method != Method::Ingenious || preset == Preset::Paper || feature_gates && !names_preset
        {
            return Ok(Self { preset: Preset::Paper, ..under(method.settings())? });
        }
        under(Self::default())
    }

    /// These settings, but for those that `changes` names in the layout of a config file.
    pub fn with(&self, changes: &Value) -> Result<Self> {
        fn overlay(value: &mut Value, changes: &Value) {
            match changes.as_object().filter(|_| value.is_object()) {
                Some(changes) => {
                    changes.iter().for_each(|(name, new)| overlay(&mut value[name], new))
                }
                None => *value = changes.clone(),
            }
        }
        let mut all = json!(self);
        overlay(&mut all, changes);
        serde_path_to_error::deserialize(all).map_err(|cause| Error::Unsuitable(cause.to_string()))
    }

    /// Refuses any setting that is out of range.
    pub fn check(&self) -> Result<()> {
        require("epochs", self.epochs, 0..=1_000_000)?;
        require("dim", self.dim, 0..=2048)?;
        require("layers", self.layers, 0..=32)?;
        require("dropout", self.dropout, 0.0..=0.95)?;
        require("batch_size", self.batch_size, 2..=65_536)?;
        require("batch_nodes", self.batch_nodes, 1..=100_000_000)?;
        require("learning_rate", self.learning_rate, 0.0..=1e3)?;
        require("weight_decay", self.weight_decay, 0.0..=1.0)?;
        require("memory_gb", self.memory_gb, 0.0..=1e6)?;
        require("most_molecules", self.most_molecules, 2..=1_000_000_000)?;
        require("affinity.rarity", self.affinity.rarity, 0.0..=2.0)?;
        require("affinity.sharpness", self.affinity.sharpness, 0.0..=100.0)?;
        require("affinity.patterns", self.affinity.patterns, 1..=8192)?;
        require("selector.dropout", self.selector.dropout, 0.0..=0.95)?;
        require("selector.temperature", self.selector.temperature, 0.01..=100.0)?;
        require("loss.contrast", self.loss.contrast, 0.0..=1e6)?;
        require("loss.negative", self.loss.negative, 0.0..=1e6)?;
        require("loss.info", self.loss.info, 0.0..=1e6)?;
        require("loss.watchman", self.loss.watchman, 0.0..=1e6)?;
        require("loss.feature_info", self.loss.feature_info, 0.0..=1e6)?;
        require("loss.dropped", self.loss.dropped, 0.0..=1e6)?;
        require("loss.redundancy", self.loss.redundancy, 0.0..=1e6)?;
        require("augmenter.learning_rate", self.augmenter.learning_rate, 0.0..=1e3)?;
        require("augmenter.gate_scale", self.augmenter.gate_scale, 0.001..=100.0)?;
        require("augmenter.look_ahead", self.augmenter.look_ahead, 0.0..=1.0)?;
        require("keep.features", self.keep.features, 0.001..=0.999)?;
        require("keep.unrelated_features", self.keep.unrelated_features, 0.001..=0.999)?;
        let lowest = LogPartition::LOWEST_TEMPERATURE;
        require("loss.temperature", self.loss.temperature, lowest..=100.0)?;
        require("keep.start", self.keep.start, 0.001..=0.999)?;
        if self.keep.end != 0.0 {
            require("keep.end", self.keep.end, 0.001..=0.999)?;
        }
        require("keep.step", self.keep.step, 0.0..=1.0)?;
        require("keep.every", self.keep.every, 1..=1_000_000)
    }

    /// The checked settings, with what depends on the level filled in.
    pub fn resolve(mut self, level: Level) -> Result<Self> {
        self.check()?;
        self.method.admit(&self, level)?;
        let (dim, layers, keep) = match (self.preset, level) {
            (Preset::Default, Level::Graph) => (512, 3, 0.2),
            (Preset::Default, Level::Node) => (256, 6, 0.3),
            (Preset::Paper, _) => (64, 3, 0.7),
        };
        self.keep.end = if self.keep.end == 0.0 { keep } else { self.keep.end };
        for (value, usual) in [(&mut self.dim, dim), (&mut self.layers, layers)] {
            *value = if *value == 0 { usual } else { *value };
        }
        let usual = match level {
            Level::Graph => SelectorMode::Node,
            Level::Node => {
                if self.preset == Preset::Paper {
                    self.loss.watchman = 0.0;
                }
                SelectorMode::Edge
            }
        };
        if !self.method.has_augmenter() {
            self.selector.mode.get_or_insert(usual);
        }
        let LossWeights { contrast, negative, info, watchman, .. } = self.loss;
        if contrast + negative + info + watchman == 0.0 && !self.method.is_supervised() {
            return Err(Error::Unsuitable("every loss is turned off".into()));
        }
        Ok(self)
    }
}
