//! The rules that turn one model's figures into named faults.

mod layers;

use serde::Serialize;

use self::layers::probe_skill;
use super::task::FEWEST_ROWS;
use super::words::{aside, count, decimal, list, percent, short_list};
use crate::stats::{largest, mean};
use crate::{Analysis, Layer, Pair, Performance, Scores, Settings};

/// Labels clear two overlapping classes if the probe separates them this well.
const CLEAR_SEPARATION: f64 = 0.9;
/// With fewer live neurons, two classes' links can look alike by chance.
const FEWEST_NEURONS: usize = 8;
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
        probe_skill(analysis.last_layer()).is_none_or(|skill| skill.0 >= settings.trained_skill);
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

/// What the evidence leaves open, a sentence each.
pub(super) fn undecided(analysis: &Analysis, settings: &Settings) -> Vec<(Kind, String)> {
    let (rules, rows) = (Rules { analysis, settings }, analysis.row_noun());
    let has = |kind| analysis.findings.iter().any(|own| own.kind == kind);
    let mut open = Vec::new();
    if analysis.test.is_none() && rules.may_have_two_classes() && !has(Kind::Collapse) {
        let narrow = analysis.layers.iter().filter(|layer| rules.is_narrow(layer));
        let names: Vec<String> = narrow.map(|layer| layer.name.clone()).collect();
        let sentence = format!(
            "The neurons of {} span few directions, which is healthy with two classes and a \
             collapse with many; labels would settle it.",
            short_list(names.iter().cloned())
        );
        open.extend((!names.is_empty()).then_some((Kind::Collapse, sentence)));
    }
    if analysis.test.is_none() && rules.predicts_one_class() && !has(Kind::NotTrained) {
        let sentence = format!(
            "The model gives all {rows} one class: it may be untrained, or rank a rare class well \
             and need a lower threshold; labels would settle it."
        );
        open.push((Kind::NotTrained, sentence));
    }
    if !analysis.small_classes.is_empty() && !has(Kind::NotTrained) {
        let sentence = format!(
            "Too small to judge for entanglement, with under {FEWEST_ROWS} {rows} to test on or \
             none to learn from: {}.",
            analysis.name_classes(&analysis.small_classes)
        );
        open.push((Kind::Entangled, sentence));
    }
    open
}

struct Rules<'a> {
    analysis: &'a Analysis,
    settings: &'a Settings,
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

    /// The skill from which classes are plainly held.
    fn clear_skill(&self) -> f64 {
        2.0 * self.settings.trained_skill
    }

    fn may_have_two_classes(&self) -> bool {
        self.analysis.class_names.len() <= 2
    }

    /// What to try with one layer or with several, unless the input is to blame.
    fn advice(&self, shallow: &'static str, deep: &'static str) -> &'static str {
        match self.analysis.standing() {
            Some(standing) if standing.lacks_features() => "Add node features.",
            _ if self.analysis.layers.len() == 1 => shallow,
            _ => deep,
        }
    }

    /// Whether the model itself gives every row one class.
    fn predicts_one_class(&self) -> bool {
        !self.analysis.predicted_by_probe
            && self.analysis.predicted_counts.contains(&self.analysis.rows)
    }

    fn not_trained(&self) -> Option<Finding> {
        let analysis = Some(self.analysis).filter(|analysis| !analysis.predicted_by_probe)?;
        let message = match self.skill(&analysis.test) {
            Some(skill) if skill < self.settings.trained_skill => {
                let controls = analysis.standing().and_then(|mut standing| {
                    standing.input = None;
                    standing.comparison()
                });
                self.no_better_than_guessing(skill)? + &controls.unwrap_or_default()
            }
            // Without masks, a middling skill may be all memory.
            Some(skill) if analysis.held_out || skill >= BEYOND_MEMORY => return None,
            None if self.predicts_one_class() && analysis.test.is_none() => {
                // A sound model of a rare class may flag nobody.
                if self.may_have_two_classes() && analysis.last_layer().live_neurons > 0 {
                    return None;
                }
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
        let (test, training) = (analysis.test.as_ref()?, analysis.training.as_ref());
        let error = Performance::new(test, analysis.rare_labels).skill_error;
        // A few test rows may be unlucky.
        let clear = Some(self.clear_skill());
        if self.skill(&analysis.validation) >= clear && Some(skill + 2.0 * error) >= clear {
            return None;
        }
        if training.is_some_and(|own| own.classes() == 1) {
            return Some(format!(
                "The model had nothing to learn from: all its training {rows} have one class. Put \
                 some of each class among them."
            ));
        }
        let guess = match (analysis.rare_labels, test.average_precision) {
            (false, _) => test.majority,
            (true, Some(_)) => (1.0 - test.majority) / (test.classes() - 1) as f64,
            (true, None) => 1.0 / test.classes() as f64,
        };
        let result = format!(
            "on {} it is little better than guessing ({}, against {} for always giving one answer)",
            analysis.test_noun(),
            analysis.describe_scores(test),
            percent(guess)
        );
        if self.skill(&analysis.training) <= Some(skill + self.settings.trained_skill) {
            let advice = self.advice(
                "Check the learning rate, the features and the labels.",
                "Check the learning rate, the depth and the labels.",
            );
            return Some(format!("The model did not learn: {result}. {advice}"));
        }
        let advice =
            "Check that the labels are in the right order, and that the features bear on them.";
        Some(format!(
            "The model has only memorised: it reaches {} on its training {rows}, but {result}. {}",
            analysis.describe_scores(training?),
            self.advice(advice, advice)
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
        let mixed_up = pair.mistake_rate.zip(pair.topology_mistake_rate).map(|(own, rival)| {
            let (own, rival) = (percent(own), percent(rival));
            format!(" The model takes one for the other in {own} of them, and topology alone in {rival}.")
        });
        message += &match pair.separation {
            Some(area) => format!(
                ", and a linear probe tells their {} apart with ROC AUC {}{}.{} Check that their \
                 features or neighbourhoods really differ.",
                analysis.test_noun(),
                decimal(area),
                aside([
                    Some("0.5 is guessing".into()),
                    pair.untrained_separation.map(|area| format!("{} untrained", decimal(area)))
                ]),
                mixed_up.unwrap_or_default()
            ),
            None => ". There are too few labels to tell whether that costs accuracy.".into(),
        };
        Some(self.finding(Kind::Entangled, Some(first), &pair.classes, message))
    }

    fn never_predicted(&self) -> Option<Finding> {
        let analysis = self.analysis;
        analysis.test.as_ref().filter(|_| !analysis.predicted_by_probe)?;
        let missed = |&class: &usize| {
            analysis.predicted_counts[class] == 0 && analysis.label_counts[class] >= FEWEST_ROWS
        };
        let classes: Vec<usize> = (0..analysis.class_names.len()).filter(missed).collect();
        let is_unseen =
            |&class: &usize| analysis.training.as_ref().is_some_and(|own| own.size(class) == 0);
        let unseen: Vec<usize> = classes.iter().copied().filter(is_unseen).collect();
        let advice = if !unseen.is_empty() {
            format!(
                "The training {} have none of {}.",
                analysis.row_noun(),
                analysis.name_classes(&unseen)
            )
        } else if analysis.rare_labels {
            "Weight the loss, or lower the threshold.".into()
        } else {
            let advice = "Weight the loss, or widen the layers.";
            self.advice(advice, advice).into()
        };
        let message = format!(
            "The model never predicts {}, the true class of {} labelled {}. {advice}",
            list(classes.iter().map(|&class| analysis.name_class(class)), "or"),
            classes.iter().map(|&class| analysis.label_counts[class]).sum::<usize>(),
            analysis.row_noun()
        );
        (!classes.is_empty()).then(|| self.finding(Kind::NeverPredicted, None, &classes, message))
    }

    /// The model's answers are far better than anything that its layers hold.
    fn wrong_reasons(&self) -> Option<Finding> {
        let analysis = self.analysis;
        let skill = self.skill(&analysis.test).filter(|&skill| skill >= 0.5)?;
        let probes = analysis.layers.iter().filter_map(probe_skill);
        let held = largest(probes.map(|(skill, error)| skill + error))?;
        let message = format!(
            "The model reaches {} on {}, yet a linear probe recovers under half of that skill \
             from any of these layers. Its answers rest on something else: a layer that was not \
             given, a skip connection or a leak.",
            analysis.describe_scores(analysis.test.as_ref()?),
            analysis.test_noun()
        );
        (held < skill / 2.0)
            .then(|| self.finding(Kind::WrongReasons, Some(analysis.last_layer()), &[], message))
    }
}
