use std::sync::Arc;

use burn::module::Module;
use glassgraph_nn::{CrossEntropy, Noise, Pass, Target, to_vec};

use super::network::Network;
use super::penalty::OverlapPenalty;
use super::{Architecture, Blueprint, Classifier, ClassifierGraph};
use crate::optimizer::Optimizer;
use crate::{Error, Result};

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

    /// Weights that add up to 1.
    fn targets(&self, classes: usize, nodes: usize) -> Arc<[Target]> {
        let sizes = self.class_sizes(classes);
        let present = sizes.iter().filter(|&&size| size > 0.0).count() as f32;
        let mut targets = vec![Target::default(); nodes];
        for &(node, class) in self.examples {
            let share = if self.balanced {
                present * sizes[class as usize]
            } else {
                self.examples.len() as f32
            };
            targets[node] = Target { class, weight: share.recip() };
        }
        targets.into()
    }
}

/// Trains a [`Classifier`], an epoch at a time.
pub struct ClassifierTrainer<'a> {
    pub(super) network: Network,
    blueprint: Blueprint,
    graph: &'a ClassifierGraph,
    targets: Arc<[Target]>,
    penalty: Option<OverlapPenalty>,
    optimizer: Optimizer,
    epochs: usize,
}

impl<'a> ClassifierTrainer<'a> {
    /// Starts from random weights.
    pub fn new(
        graph: &'a ClassifierGraph,
        blueprint: Blueprint,
        supervision: Supervision,
    ) -> Result<Self> {
        let (settings, classes) = (&blueprint.settings, blueprint.class_names.len());
        settings.check(blueprint.depth)?;
        if supervision.examples.is_empty() {
            return Err(Error::Unsuitable("no node of the training part has a label".into()));
        }
        Ok(Self {
            network: Network::new(&blueprint, &graph.device),
            targets: supervision.targets(classes, graph.nodes()),
            penalty: OverlapPenalty::new(&supervision, classes, graph),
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

    /// Takes one step on the whole graph, and returns the loss before it.
    pub fn step(&mut self) -> Result<f64> {
        // Branches 0 and 1 of the seed make the first weights.
        let pass = &mut Pass::Training(
            Noise::new(self.blueprint.seed).branch(2).branch(self.epochs as u64),
        );
        let cross_entropy = |logits| CrossEntropy { logits, targets: self.targets.clone() }.apply();
        let loss = match &self.penalty {
            None => cross_entropy(self.network.forward(self.graph, pass).1),
            Some(penalty) => {
                let (last, logits) = self.network.forward_undropped(self.graph, pass);
                cross_entropy(logits) + penalty.of(last)
            }
        };
        self.epochs += 1;
        self.optimizer.descend(&mut self.network, &loss);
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

    /// The model as it stands.
    pub fn classifier(&self) -> Classifier {
        let network = self.network.valid();
        if self.blueprint.settings.architecture == Architecture::Gin {
            network.forward(self.graph, &mut Pass::Calibration);
        }
        Classifier { network, blueprint: self.blueprint.clone() }
    }
}
