//! How a model stands against simpler predictors.

use super::words::{list, percent};
use crate::{Analysis, Depths, Estimate, Metric, Scores};

/// The least lead that is called far better.
const FAR: f64 = 0.1;

/// Figures in the model's metric, all from the same rows and seeds.
pub(super) struct Standing {
    pub own: f64,
    pub topology: Option<f64>,
    pub untrained: Option<f64>,
    pub input: Option<f64>,
    degrees_only: bool,
    /// A lead must pass this, which grows as the test rows get few.
    far: f64,
}

impl Scores {
    /// The number of classes that occur.
    pub(super) fn classes(&self) -> usize {
        self.recall.iter().flatten().count()
    }

    /// The number of rows outside the commonest class.
    pub(super) fn minority_rows(&self) -> usize {
        self.rows - (0..self.recall.len()).map(|class| self.size(class)).max().unwrap_or(0)
    }
}

impl Analysis {
    /// `None` without a test score that means something.
    pub(super) fn standing(&self) -> Option<Standing> {
        let metric = self.metric();
        let test =
            self.test.as_ref().filter(|_| !self.rare_labels || metric != Metric::Accuracy)?;
        let rows = if self.rare_labels { test.minority_rows() } else { test.rows };
        Some(Standing {
            own: metric.of(test)?,
            topology: metric.of_baseline(self.topology_alone),
            untrained: metric.of_baseline(self.last_layer().untrained.and_then(|own| own.probe)),
            input: metric.of_baseline(self.input.as_ref().and_then(|own| own.probe)),
            degrees_only: self.degrees_only,
            far: FAR.max(1.0 / (rows as f64).sqrt()),
        })
    }
}

impl Depths {
    /// That of the recommended depth, in means over seeds.
    pub(super) fn standing(&self) -> Option<Standing> {
        let (best, mean) = (self.recommended(), |own: Option<Estimate>| Some(own?.mean));
        Some(Standing {
            own: best.score?.mean,
            topology: mean(best.topology_alone),
            untrained: mean(best.untrained_probe),
            input: mean(best.input_probe),
            ..best.model.standing()?
        })
    }
}

impl Standing {
    /// The graph holds the classes, but degrees give the model nothing to find them by.
    pub fn lacks_features(&self) -> bool {
        self.degrees_only && self.topology > Some(self.own + self.far)
    }

    /// The features alone beat everything that uses the graph, so training is not to blame.
    pub fn graph_hurts(&self) -> bool {
        let with_graph = [Some(self.own), self.topology, self.untrained].into_iter().flatten();
        !self.degrees_only && self.input > Some(with_graph.fold(0.0, f64::max) + self.far)
    }

    fn rivals(&self) -> impl Iterator<Item = (&'static str, f64)> {
        let rivals = [
            ("topology alone (label propagation)", self.topology),
            ("a linear probe of untrained weights", self.untrained),
            ("a linear probe of the input features", self.input),
        ];
        rivals.into_iter().filter_map(|(name, score)| Some((name, score?)))
    }

    /// A sentence, after a space, on what the rivals reach.
    pub fn comparison(&self) -> Option<String> {
        let each = self.rivals().map(|(name, score)| format!("{name} reaches {}", percent(score)));
        self.rivals().next().map(|_| format!(" For comparison, {}.", list(each, "and")))
    }

    /// The strongest rival, if it does as well as the model.
    pub fn beaten_by(&self) -> Option<&'static str> {
        let best = self.rivals().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        (best.1 >= self.own).then_some(best.0)
    }
}
