//! The methods by name, each with its own default settings.

use std::fmt;

use glassgraph_data::Level;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Error, Preset, Result, Settings};

/// A way to train an [`Embedder`](crate::Embedder).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Contrast between two views that the encoder's own selector samples.
    #[default]
    Ingenious,
    /// The same encoder and selector, trained to predict classes.
    Gsat,
    /// Contrast with a view that an adversary samples.
    AdGcl,
    /// Contrast with a view that is meta-learnt.
    Mega,
}

impl Method {
    /// Whether it learns from labels. No other method is ever given any.
    pub fn is_supervised(self) -> bool {
        self == Self::Gsat
    }

    /// Whether a second network scores the edges. The vectors are then those of the raw graph,
    /// and not of the graph weighted by its scores.
    pub fn has_augmenter(self) -> bool {
        matches!(self, Self::AdGcl | Self::Mega)
    }

    /// Its settings in the INGENIOUS paper.
    pub fn settings(self) -> Settings {
        let mut settings = Settings { method: self, ..Settings::paper() };
        let loss = &mut settings.loss;
        match self {
            Self::Ingenious => {}
            Self::Gsat => (loss.contrast, loss.negative, loss.watchman) = (0.0, 0.0, 0.0),
            Self::AdGcl | Self::Mega => {
                (loss.negative, loss.info, loss.watchman, loss.temperature) = (0.0, 0.0, 0.0, 0.2);
                (settings.batch_norm_switch, settings.weight_decay) = (false, 0.0);
            }
        }
        if self == Self::Mega {
            (settings.epochs, settings.augmenter.learning_rate) = (50, 1e-4);
        }
        settings
    }

    /// Refuses a level that it cannot work at, and a changed setting that it would ignore.
    pub(crate) fn admit(self, settings: &Settings, level: Level) -> Result<()> {
        if self.has_augmenter() && level == Level::Node {
            return Err(Error::Unsuitable(format!(
                "{self} embeds the graphs of a collection, and this is one network; \
                 for its nodes, pass --method ingenious or --method gsat"
            )));
        }
        let (gated, paper) = (!self.has_augmenter(), settings.preset == Preset::Paper);
        let uses = [
            (paper, "method feature_gates dropout batch_norm_switch batch_nodes loss augmenter"),
            (paper, "selector.dropout selector.temperature keep.start keep.step keep.every"),
            (paper, "keep.features keep.unrelated_features"),
            (paper && level == Level::Node, "sampling"),
            (!paper, "affinity"),
            (level == Level::Graph, "affinity.patterns"),
            (gated, "selector batch_norm_switch feature_gates keep loss.info loss.feature_info"),
            (gated, "loss.watchman loss.watchman_pairs"),
            (self == Self::Ingenious, "loss.negative loss.negative_reduction"),
            (self != Self::Gsat, "loss.contrast loss.temperature"),
            (!gated, "augmenter"),
            (self == Self::AdGcl, "loss.dropped"),
            (self == Self::Mega, "loss.redundancy augmenter.gate_scale augmenter.look_ahead"),
        ];
        let usual = json!(if paper { self.settings() } else { Settings::default() });
        let given = json!(settings);
        let is_changed = |name: &&str| {
            let path = format!("/{}", name.replace('.', "/"));
            given.pointer(&path) != usual.pointer(&path)
        };
        let mut unused =
            uses.iter().filter(|(used, _)| !used).flat_map(|(_, names)| names.split(' '));
        match unused.find(is_changed) {
            Some(name) => Err(Error::Unsuitable(match name {
                "affinity.patterns" => format!("`{name}` does not apply to a network"),
                "sampling" if paper => format!("`{name}` applies only to a network"),
                "affinity" => format!("`{name}` applies only to the default preset"),
                _ if paper => format!("`{name}` does not apply to {self}"),
                _ => format!("`{name}` does not apply to the default preset; pass --preset paper"),
            })),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Ingenious => "INGENIOUS",
            Self::Gsat => "GSAT",
            Self::AdGcl => "AD-GCL",
            Self::Mega => "MEGA",
        })
    }
}
