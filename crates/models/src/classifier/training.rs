use burn::module::Module;
use glassgraph_nn::{BatchSource, CrossEntropy, Noise, Pass, to_vec};

use super::lessons::{Lesson, source};
use super::network::Network;
use super::{Architecture, Blueprint, Classifier, ClassifierGraph};
use crate::optimizer::Optimizer;
use crate::{Error, Result};

/// The share of sampled training over which the learning rate falls.
const SETTLING: f64 = 0.3;

/// What a classifier learns from.
#[derive(Clone, Copy, Debug)]
pub struct Supervision<'a> {
    /// The training nodes, each with its class. No other label is seen.
    pub examples: &'a [(usize, u32)],
    /// Whether each class counts as much as any other in the loss, however rare it is.
    pub balanced: bool,
    /// The strength of the overlap penalty, and the pairs of classes that it applies to.
    pub overlap: Option<(f64, &'a [[usize; 2]])>,
}

impl Supervision<'_> {
    pub(super) fn class_sizes(&self, classes: usize) -> Vec<f32> {
        let mut sizes = vec![0usize; classes];
        self.examples.iter().for_each(|&(_, class)| sizes[class as usize] += 1);
        sizes.into_iter().map(|size| size as f32).collect()
    }
}

/// Trains a [`Classifier`], an epoch at a time.
pub struct ClassifierTrainer<'a> {
    pub(super) network: Network,
    blueprint: Blueprint,
    graph: &'a ClassifierGraph,
    source: Box<dyn BatchSource<Lesson> + 'a>,
    optimizer: Optimizer,
    epochs: usize,
}

impl<'a> ClassifierTrainer<'a> {
    /// Starts from random weights. It samples neighbours if `graph` was prepared for that.
    pub fn new(
        graph: &'a ClassifierGraph,
        blueprint: Blueprint,
        supervision: Supervision,
    ) -> Result<Self> {
        let settings = &blueprint.settings;
        settings.check(blueprint.depth)?;
        if supervision.examples.is_empty() {
            return Err(Error::Unsuitable("no node of the training part has a label".into()));
        }
        Ok(Self {
            network: Network::new(&blueprint, &graph.device),
            source: source(graph, &blueprint, supervision),
            optimizer: Optimizer::new(settings.learning_rate, settings.weight_decay),
            blueprint,
            graph,
            epochs: 0,
        })
    }

    /// The number of finished epochs.
    pub fn epochs(&self) -> usize {
        self.epochs
    }

    /// Whether every epoch has finished.
    pub fn is_done(&self) -> bool {
        self.epochs >= self.blueprint.settings.epochs
    }

    /// Takes one step, and returns the loss before it.
    pub fn step(&mut self) -> Result<f64> {
        // Branches 0 and 1 of the seed make the first weights.
        let [dropout, items, neighbours] = [2, 3, 4].map(|branch| {
            Noise::new(self.blueprint.seed).branch(branch).branch(self.epochs as u64)
        });
        let Lesson { stack, targets, penalty } =
            &*self.source.batch(&self.source.plan(items)[0], neighbours);
        let (pass, rate) = (&mut Pass::Training(dropout), self.learning_rate());
        let cross_entropy = |logits| CrossEntropy { logits, targets: targets.clone() }.apply();
        let loss = match penalty {
            None => cross_entropy(self.network.forward(stack, pass).1),
            Some(penalty) => {
                let (last, logits) = self.network.forward_undropped(stack, pass);
                cross_entropy(logits) + penalty.of(last)
            }
        };
        self.epochs += 1;
        self.optimizer.descend_at(rate, &mut self.network, &loss);
        // Read last, since it waits for a GPU.
        let value = f64::from(to_vec(loss)[0]);
        if !value.is_finite() {
            let (epoch, depth) = (self.epochs, self.blueprint.depth);
            return Err(Error::NotFinite(format!(
                "in epoch {epoch} at depth {depth}, the classification loss"
            )));
        }
        Ok(value)
    }

    /// Sampled steps are noisy, so the last of them shrink to nothing, and the weights settle.
    fn learning_rate(&self) -> f64 {
        let settings = &self.blueprint.settings;
        let left = 1.0 - (self.epochs as f64 + 0.5) / settings.epochs as f64;
        let is_sampled = self.graph.sampler.is_some();
        settings.learning_rate * if is_sampled { (left / SETTLING).clamp(0.0, 1.0) } else { 1.0 }
    }

    /// The model as it stands.
    pub fn classifier(&self) -> Classifier {
        let network = self.network.valid();
        if self.blueprint.settings.architecture == Architecture::Gin {
            network.forward(&self.graph.whole(self.blueprint.depth), &mut Pass::Calibration);
        }
        Classifier { network, blueprint: self.blueprint.clone() }
    }
}
