//! Faults of single layers.

use super::{Finding, Kind, Rules};
use crate::Layer;
use crate::fsam::words::decimal;

/// A layer of lower effective rank has one direction.
const ONE_DIRECTION: f64 = 1.5;
/// The same for the last layer of what may be a two-class model, which needs little more.
const EXACTLY_ONE_DIRECTION: f64 = 1.05;

/// The probe's skill and its standard error.
pub(super) fn probe_skill(layer: &Layer) -> Option<(f64, f64)> {
    layer.companions.probe.and_then(|probe| Some((probe.skill?, probe.skill_error)))
}

impl Rules<'_> {
    /// A layer that is constant throughout has collapsed instead.
    pub(super) fn dead_neurons(&self, layer: &Layer, share: f64) -> Option<Finding> {
        let Layer {
            name, dead_neurons: dead, constant_neurons: constant, rare_neurons: rare, ..
        } = layer;
        let (width, inactive) = (layer.neurons.len(), dead + constant + rare);

        if inactive == 0 || *constant == width || (inactive as f64) < share * width as f64 {
            return None;
        }
        let before = layer.untrained.map_or(String::new(), |control| {
            format!(" Before training, {} were live.", control.live_neurons)
        });
        let message = format!(
            "{inactive} of the {width} neurons in {name} do nothing ({dead} always zero, {constant} \
             constant, {rare} almost never active).{before} {}",
            self.advice(
                "Try a lower learning rate or less weight decay.",
                "Try a lower learning rate, less weight decay or fewer layers."
            )
        );
        Some(self.finding(Kind::DeadNeurons, Some(layer), &[], message))
    }

    /// The layer's rank, if it is low, and not merely because its neurons have died.
    fn low_rank(&self, layer: &Layer) -> Option<f64> {
        let rank = layer.companions.effective_rank.or(layer.companions.numerical_rank)?;
        let survivors_only = self.dead_neurons(layer, self.settings.mostly_dead_share).is_some();
        let most = self.settings.collapse_rank.min(layer.neurons.len() as f64 / 2.0);
        (rank <= most && !survivors_only).then_some(rank)
    }

    /// Whether it looks as a collapsed layer does, and as a healthy one of two classes may.
    pub(super) fn is_narrow(&self, layer: &Layer) -> bool {
        let redundant = layer.mean_abs_spearman >= Some(self.settings.collapse_spearman);
        self.low_rank(layer).is_some_and(|rank| redundant || rank < ONE_DIRECTION)
    }

    /// The best earlier layer, if this one's probe has lost its skill by more than chance allows.
    fn fallen_from(&self, at: usize) -> Option<&Layer> {
        let (skill, error) = probe_skill(&self.analysis.layers[at])?;
        let earlier = self.analysis.layers[..at].iter();
        let (source, (best, best_error)) = earlier
            .filter_map(|layer| Some((layer, probe_skill(layer)?)))
            .max_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        let kept = 1.0 - self.settings.collapse_loss;
        let has_lost = skill + 2.0 * error.hypot(kept * best_error) < kept * best;
        (best >= self.clear_skill() && has_lost).then_some(source)
    }

    /// Whether its shape shows a collapse that its probe does not contradict.
    fn looks_collapsed(&self, at: usize, rank: f64) -> bool {
        let (layer, classes) = (&self.analysis.layers[at], self.analysis.class_names.len());
        let (probe, is_last) = (probe_skill(layer), at + 1 == self.analysis.layers.len());
        if probe.is_none() && self.may_have_two_classes() {
            return rank < if is_last { EXACTLY_ONE_DIRECTION } else { ONE_DIRECTION };
        }
        // Neurons that each mark one of C classes perfectly already have a mean |ρ| of 2/C.
        let bar = self.settings.collapse_spearman.max(2.0 / classes as f64 + 0.2);
        let says_little =
            layer.mean_abs_spearman >= Some(bar) || is_last && self.predicts_one_class();
        let (skill, error) = probe.unwrap_or_default();
        rank < ONE_DIRECTION && skill < self.clear_skill()
            || says_little && skill + error < self.clear_skill()
    }

    /// Low rank alone is no fault, since two classes need only one direction.
    pub(super) fn collapse(&self, at: usize) -> Option<Finding> {
        let layer = &self.analysis.layers[at];
        let (name, width) = (&layer.name, layer.neurons.len());
        let (rank, fallen_from) = (self.low_rank(layer)?, self.fallen_from(at));
        if fallen_from.is_none() && !self.looks_collapsed(at, rank) {
            return None;
        }

        let mut message =
            format!("{name} has collapsed: its {width} neurons span about {rank:.1} directions");
        if let Some(control) = layer.untrained.and_then(|control| control.effective_rank) {
            message += &format!(" ({control:.1} before training)");
        }
        if let Some(rho) = layer.mean_abs_spearman {
            message += &format!(", with a mean |ρ| of {}", decimal(rho));
        }
        if let Some(source) = fallen_from {
            let [now, then] = [layer, source]
                .map(|layer| layer.companions.probe.map(|probe| self.analysis.describe(&probe)));
            message += &format!(
                ", and a linear probe reaches {} on it against {} on {}",
                now?, then?, source.name
            );
        }
        let advice = self.advice(
            "Check that the features tell the classes apart, or add normalisation.",
            "Use fewer layers, or add residual connections or normalisation.",
        );
        Some(self.finding(Kind::Collapse, Some(layer), &[], format!("{message}. {advice}")))
    }
}
