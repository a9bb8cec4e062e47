//! The rules that turn one model's figures into named faults.

use serde::Serialize;

use super::words::{count, decimal, list, percent};
use crate::stats::{largest, mean};
use crate::{Analysis, Layer, Pair, Scores, Settings};

/// A class needs this many test rows before never being predicted is a finding.
const FEWEST_ROWS: usize = 10;
/// Labels clear two overlapping classes if the probe separates them this well.
const CLEAR_SEPARATION: f64 = 0.9;
/// With fewer live neurons, two classes' links can look alike by chance.
const FEWEST_NEURONS: usize = 8;
/// A layer of lower effective rank has one direction, whatever the number of classes.
const ONE_DIRECTION: f64 = 1.5;
/// Memorising the usual 60% of the labels gives less skill than this on all of them.
const BEYOND_MEMORY: f64 = 0.7;

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Most of a layer's neurons do nothing.
    DeadNeurons,
    /// A layer has shrunk to a few directions, and lost the classes.
    Collapse,
    /// The model learnt nothing that carries over to new rows.
    NotTrained,
    /// The last layer does not tell two classes apart.
    Entangled,
    /// A class that occurs is never predicted.
    NeverPredicted,
    /// Accuracy is not backed by neurons that stand for the classes.
    WrongReasons,
}

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What kind it is.
    pub kind: Kind,
    /// The name of the layer at fault, unless it is the whole model.
    pub layer: Option<String>,
    /// The names of the classes concerned.
    pub classes: Vec<String>,
    /// In a sweep, the depth of the models that have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<usize>,
    /// The evidence, and what to try, in plain words.
    pub message: String,
}

/// Findings come in the order of their layers, so that a cause stands before its effects.
pub(super) fn find(analysis: &Analysis, settings: &Settings) -> Vec<Finding> {
    let rules = Rules { analysis, settings };
    let not_trained = rules.not_trained();
    let collapses: Vec<_> = (0..analysis.layers.len()).map(|at| rules.collapse(at)).collect();
    // A model that failed as a whole confuses every pair, and naming them would add nothing.
    let failed = not_trained.is_some() || collapses.last().is_some_and(Option::is_some);
    let holds_classes =
        probe_skill(analysis.last_layer()).is_none_or(|skill| skill >= settings.trained_skill);
    let never_predicted = rules.never_predicted();
    let harm = failed || never_predicted.is_some();

    let mut findings = Vec::new();
    for (at, collapse) in collapses.into_iter().enumerate() {
        // Healthy GCNs on dense features lose half of their first layer, but little of later ones.
        let lenient = collapse.is_some() || at == 0 && !harm;
        let share = if lenient { settings.mostly_dead_share } else { settings.dead_share };
        findings.extend(rules.dead_neurons(&analysis.layers[at], share));
        findings.extend(collapse);
    }
    findings.extend(not_trained);
    if !failed {
        let pairs = analysis.last_layer().pairs.iter().filter(|_| holds_classes);
        findings.extend(pairs.filter_map(|pair| rules.entangled(pair)));
        findings.extend(never_predicted);
        findings.extend(rules.wrong_reasons());
    }
    findings
}

struct Rules<'a> {
    analysis: &'a Analysis,
    settings: &'a Settings,
}

fn probe_skill(layer: &Layer) -> Option<f64> {
    layer.companions.probe?.skill
}

impl Rules<'_> {
    fn finding(
        &self,
        kind: Kind,
        layer: Option<&Layer>,
        classes: &[usize],
        message: String,
    ) -> Finding {
        let classes =
            classes.iter().map(|&class| self.analysis.class_names[class].clone()).collect();
        Finding {
            kind,
            layer: layer.map(|layer| layer.name.clone()),
            classes,
            depth: None,
            message,
        }
    }

    fn skill(&self, scores: &Option<Scores>) -> Option<f64> {
        scores.as_ref()?.skill(self.analysis.rare_labels)
    }

    /// Whether the model itself gives every row one class.
    fn predicts_one_class(&self) -> bool {
        !self.analysis.predicted_by_probe
            && self.analysis.predicted_counts.contains(&self.analysis.rows)
    }

    /// A layer that is constant throughout has collapsed instead.
    fn dead_neurons(&self, layer: &Layer, share: f64) -> Option<Finding> {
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
             constant, {rare} almost never active).{before} Try a lower learning rate, less weight \
             decay or fewer layers."
        );
        Some(self.finding(Kind::DeadNeurons, Some(layer), &[], message))
    }

    /// Low rank alone is no fault, since two classes need only one direction.
    fn collapse(&self, at: usize) -> Option<Finding> {
        let (settings, layer) = (self.settings, &self.analysis.layers[at]);
        let (name, width) = (&layer.name, layer.neurons.len());
        let rank = layer.companions.effective_rank.or(layer.companions.numerical_rank)?;
        let survivors_only = self.dead_neurons(layer, settings.mostly_dead_share).is_some();
        if rank > settings.collapse_rank.min(width as f64 / 2.0) || survivors_only {
            return None;
        }
        let skill = probe_skill(layer);
        let earlier = self.analysis.layers[..at]
            .iter()
            .filter_map(|layer| Some((layer, probe_skill(layer)?)));
        let best = earlier
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|best| best.1 >= 2.0 * settings.trained_skill);
        let fallen_from = best.filter(|best| {
            skill.is_some_and(|skill| skill < (1.0 - settings.collapse_loss) * best.1)
        });
        // Neurons that each mark one of C classes perfectly already have a mean |ρ| of 2/C.
        let classes = self.analysis.class_names.len();
        let bar = settings.collapse_spearman.max(if classes > 0 {
            2.0 / classes as f64 + 0.2
        } else {
            0.0
        });
        let redundant = layer.mean_abs_spearman.is_some_and(|rho| rho >= bar);
        let last_says_nothing = at + 1 == self.analysis.layers.len() && self.predicts_one_class();
        let looks_collapsed = redundant || rank < ONE_DIRECTION || last_says_nothing;
        if fallen_from.is_none()
            && !(looks_collapsed && skill.is_none_or(|skill| skill < 2.0 * settings.trained_skill))
        {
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
        if let Some((source, _)) = fallen_from {
            let [now, then] = [layer, source]
                .map(|layer| layer.companions.probe.map(|probe| self.analysis.describe(&probe)));
            message += &format!(
                ", and a linear probe reaches {} on it against {} on {}",
                now?, then?, source.name
            );
        }
        message += ". Use fewer layers, or add residual connections or normalisation.";
        Some(self.finding(Kind::Collapse, Some(layer), &[], message))
    }

    fn not_trained(&self) -> Option<Finding> {
        let analysis = Some(self.analysis).filter(|analysis| !analysis.predicted_by_probe)?;
        let message = match self.skill(&analysis.test) {
            Some(skill) if skill < self.settings.trained_skill => {
                self.no_better_than_guessing(skill)?
            }
            // Without masks, a middling skill may be all memory.
            Some(skill) if analysis.held_out || skill >= BEYOND_MEMORY => return None,
            None if self.predicts_one_class() && analysis.test.is_none() => {
                format!(
                    "The model looks untrained: it gives all {} the same class.",
                    analysis.row_noun()
                )
            }
            _ => self.unspecialised()?,
        };
        Some(self.finding(Kind::NotTrained, None, &[], message))
    }

    fn no_better_than_guessing(&self, skill: f64) -> Option<String> {
        let (analysis, rows) = (self.analysis, self.analysis.row_noun());
        let test = analysis.test.as_ref()?;
        let result = format!(
            "on {} it is little better than guessing ({} accuracy, against {} for always answering \
             the commonest class)",
            analysis.test_noun(),
            percent(test.accuracy),
            percent(test.majority)
        );
        if self.skill(&analysis.training) <= Some(skill + self.settings.trained_skill) {
            return Some(format!(
                "The model did not learn: {result}. Check the learning rate, the depth and the labels."
            ));
        }
        Some(format!(
            "The model has only memorised: it gets {} of its training {rows} right, but {result}. \
             Check that the labels belong to these {rows}, in this order.",
            percent(analysis.training.as_ref()?.accuracy)
        ))
    }

    /// A wide layer may have many idle neurons, and a narrow one classes without a neuron of their
    /// own. Only an untrained one has both.
    fn unspecialised(&self) -> Option<String> {
        let last = self.analysis.last_layer();
        let best_link =
            |class: usize| largest(last.neurons.iter().filter_map(|own| Some(own.links[class]?.b)));
        let coverage = mean((0..self.analysis.class_names.len()).filter_map(best_link))?;
        let selectivity = last.balanced_selectivity?;
        let message = format!(
            "The model looks untrained, or trained on noise: the neurons of {} hardly follow its \
             own predictions (selectivity {}). Held-out labels would settle it.",
            last.name,
            decimal(selectivity)
        );
        (selectivity < self.settings.trained_selectivity
            && coverage < self.settings.trained_coverage)
            .then_some(message)
    }

    fn is_entangled(&self, layer: &Layer, pair: &Pair) -> bool {
        let settings = self.settings;
        let at_most = pair.separation.zip(pair.separation_error).map(|(area, error)| area + error);
        let alike = layer.live_neurons >= FEWEST_NEURONS
            && pair.similarity >= Some(settings.entangled_similarity);
        let overlapping = pair.jaccard > Some(0.0)
            && (alike || pair.soft_jaccard >= Some(settings.entangled_overlap));
        at_most.is_some_and(|area| area <= settings.entangled_separation)
            || overlapping && pair.separation.is_none_or(|area| area < CLEAR_SEPARATION)
    }

    /// Names the first layer from which on the pair stays entangled.
    fn entangled(&self, pair: &Pair) -> Option<Finding> {
        let (analysis, last) = (self.analysis, self.analysis.last_layer());
        let has_it = |layer: &&Layer| {
            layer.pair(pair.classes).is_some_and(|own| self.is_entangled(layer, own))
        };
        let first = analysis.layers.iter().rev().take_while(has_it).last()?;
        let mut message = format!(
            "Classes {} are entangled from {} on: in {} they share {}",
            analysis.name_pair(pair.classes),
            first.name,
            last.name,
            count(pair.shared.len(), "neuron")
        );
        if let Some(overlap) = pair.soft_jaccard {
            message += &format!(" (soft overlap {})", decimal(overlap));
        }
        message += &match pair.separation {
            Some(area) => format!(
                ", and a linear probe tells their {} apart with ROC AUC {} (0.5 is guessing). Check \
                 that their features or neighbourhoods really differ.",
                analysis.test_noun(),
                decimal(area)
            ),
            None => ". There are too few labels to tell whether that costs accuracy.".into(),
        };
        Some(self.finding(Kind::Entangled, Some(first), &pair.classes, message))
    }

    fn never_predicted(&self) -> Option<Finding> {
        let analysis = self.analysis;
        let test = analysis.test.as_ref().filter(|_| !analysis.predicted_by_probe)?;
        let missed = |&class: &usize| {
            analysis.predicted_counts[class] == 0 && test.size(class) >= FEWEST_ROWS
        };
        let classes: Vec<usize> = (0..analysis.class_names.len()).filter(missed).collect();
        let message = format!(
            "The model never predicts {}, the true class of {} {}. Weight the loss, or widen the layers.",
            list(classes.iter().map(|&class| analysis.name_class(class)), "or"),
            classes.iter().map(|&class| test.size(class)).sum::<usize>(),
            analysis.test_noun()
        );
        (!classes.is_empty()).then(|| self.finding(Kind::NeverPredicted, None, &classes, message))
    }

    /// The model's answers are far better than anything that its layers hold.
    fn wrong_reasons(&self) -> Option<Finding> {
        let analysis = self.analysis;
        let skill = self.skill(&analysis.test).filter(|&skill| skill >= 0.5)?;
        let held = largest(analysis.layers.iter().filter_map(probe_skill))?;
        let message = format!(
            "The model gets {} of {} right, yet a linear probe recovers under half of that skill \
             from any of these layers. Its answers rest on something else: a layer that was not \
             given, a skip connection or a leak.",
            percent(analysis.test.as_ref()?.accuracy),
            analysis.test_noun()
        );
        (held < skill / 2.0)
            .then(|| self.finding(Kind::WrongReasons, Some(analysis.last_layer()), &[], message))
    }
}
