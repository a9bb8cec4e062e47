use std::sync::Arc;

use burn::module::Module;
use glassgraph_data::{Encoding, Inputs, Level};
use glassgraph_nn::{Batch, BatchLimits, BatchSource, Noise, ShuffledGraphs, WholeNetwork, matrix};
use serde::{Deserialize, Serialize};

use crate::affinity::{Directions, Fitting, Pairs};
use crate::embedder::Description;
use crate::feature_priors::feature_priors;
use crate::methods::{Step, adgcl, affinity, gsat, ingenious, mega};
use crate::neighbours::SampledNeighbours;
use crate::networks::Network;
use crate::optimizer::Optimizer;
use crate::spectrum::{EIGENVALUES, spectra};
use crate::store::{self, Arrays};
use crate::{
    Device, Embedder, Error, Losses, Method, Preset, Result, Sampling, Settings, capacity,
};

const KIND: &str = "checkpoint";
const OPTIMIZER: &str = "optimizer";

/// The items, graphs or nodes, that a model learns from. All of a network passes messages.
#[derive(Clone, Copy, Debug)]
pub enum Examples<'a> {
    /// Every item.
    All,
    /// These items.
    Only(&'a [usize]),
    /// These items with their classes, which GSAT needs and every other method refuses.
    Labelled {
        /// Each item, with the position of its class in `classes`.
        items: &'a [(usize, u32)],
        /// The names of the classes.
        classes: &'a [String],
    },
}

/// Trains an [`Embedder`], a step at a time.
pub struct Trainer<'a> {
    description: Description,
    pub(crate) network: Network,
    device: Device,
    optimizer: Optimizer,
    inputs: &'a Inputs<'a>,
    source: Box<dyn BatchSource + 'a>,
    /// The class of each training item under its number, if the method is supervised.
    classes: Option<Vec<u32>>,
    /// A row per graph, if the watchman is on.
    spectra: Option<Vec<[f32; EIGENVALUES]>>,
    feature_priors: Vec<f32>,
    /// In the default recipe, the inputs as its network reads them, and the graphs that train it.
    read: Option<(Arc<Inputs<'a>>, Vec<usize>)>,
    /// In the default recipe, how common each node's kind is.
    commonness: Vec<f32>,
    position: Position,
    /// The items of each step of this epoch.
    plan: Vec<Vec<usize>>,
    /// The next step's batch, if it was gathered during the last one.
    ready: Option<Arc<Batch>>,
}

/// How far training has come. All noise follows from it, so it can be taken up again anywhere.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Position {
    /// The mean losses of each finished epoch.
    epochs: Vec<Losses>,
    /// The losses of each step of this epoch.
    steps: Vec<Losses>,
}

impl<'a> Trainer<'a> {
    /// Prepares to train on all of `inputs`, which `encoding` made, on the CPU.
    pub fn new(
        inputs: &'a Inputs,
        level: Level,
        encoding: Encoding,
        settings: Settings,
    ) -> Result<Self> {
        Self::on(Examples::All, inputs, level, encoding, settings, Device::CPU)
    }

    /// Like [`Trainer::new`], on some examples and any device.
    pub fn on(
        examples: Examples,
        inputs: &'a Inputs,
        level: Level,
        encoding: Encoding,
        settings: Settings,
        device: Device,
    ) -> Result<Self> {
        let settings = settings.resolve(level)?;
        let count = match level {
            Level::Graph => inputs.graphs.len(),
            Level::Node => inputs.graphs.node_count(),
        };
        let items = examples.checked(count, level, settings.method)?;
        let settings = capacity::plan(inputs, level, settings)?;
        let (mut classes, mut names) = (None, Vec::new());
        if let Examples::Labelled { items, classes: given } = examples {
            let classes = classes.insert(vec![0; count]);
            items.iter().for_each(|&(item, class)| classes[item] = class);
            names = given.into();
        }

        let description = Description { level, settings, encoding, classes: names };
        let (settings, tensors) = (&description.settings, device.tensors());
        let mut network = Network::new(&description, &tensors);
        let graphs = if level == Level::Graph { items.clone() } else { vec![0] };
        let priors =
            settings.feature_gates.then(|| feature_priors(inputs, &graphs, &settings.keep));
        let is_watched = settings.preset == Preset::Paper && settings.loss.watchman > 0.0;

        let (mut read, mut commonness) = (None, Vec::new());
        let source: Box<dyn BatchSource> = match (&mut network, level) {
            (Network::Affinity(network), _) => {
                let directions = Directions::Learnt;
                let fitting = Fitting { description: &description, graphs: &graphs, directions };
                let own = Arc::new(network.begin(inputs, fitting));
                commonness = network.commonness(inputs, &graphs);
                let (own, graphs) = read.insert((own, graphs));
                Box::new(Pairs::new(own.clone(), graphs, settings.batch_size, tensors))
            }
            (_, Level::Graph) => {
                let limits =
                    BatchLimits { graphs: settings.batch_size, nodes: settings.batch_nodes };
                Box::new(ShuffledGraphs { inputs, graphs, limits, device: tensors })
            }
            (_, Level::Node) if settings.sampling == Sampling::Always => {
                Box::new(SampledNeighbours::new(inputs, items, settings, &tensors))
            }
            (_, Level::Node) => {
                // Only contrast, whose cost is quadratic, needs a sample.
                let sample = if classes.is_some() { count } else { settings.batch_size };
                Box::new(WholeNetwork::new(inputs, items, sample, &tensors))
            }
        };
        Ok(Self {
            network,
            device,
            optimizer: Optimizer::new(settings.learning_rate, settings.weight_decay),
            description,
            inputs,
            source,
            classes,
            spectra: is_watched.then(|| spectra(inputs.graphs)),
            feature_priors: priors.unwrap_or_default(),
            read,
            commonness,
            position: Position::default(),
            plan: vec![],
            ready: None,
        })
    }

    /// The settings, with what depends on the data filled in.
    pub fn settings(&self) -> &Settings {
        &self.description.settings
    }

    /// The mean losses of each finished epoch.
    pub fn history(&self) -> &[Losses] {
        &self.position.epochs
    }

    /// Whether every epoch has finished.
    pub fn is_done(&self) -> bool {
        self.history().len() >= self.settings().epochs
    }

    /// Trains on one batch, and returns its losses.
    pub fn step(&mut self) -> Result<Losses> {
        let (epoch, number) = (self.position.epochs.len(), self.position.steps.len());
        // Branches 0 and 1 of the seed make the first weights.
        let noise = Noise::new(self.settings().seed).branch(2).branch(epoch as u64);
        if self.plan.is_empty() {
            self.plan = self.source.plan(noise.branch(0));
        }
        let sampling = move |number: usize| noise.branch(u64::MAX).branch(number as u64);
        let Self { description, network, optimizer, source, classes, feature_priors, plan, .. } =
            self;
        let (items, settings) = (&plan[number], &description.settings);
        let batch = self.ready.take().unwrap_or_else(|| source.batch(items, sampling(number)));
        let spectra = self.spectra.as_ref().map(|spectra| {
            let rows = items.iter().flat_map(|&graph| spectra[graph]).collect();
            matrix(rows, [items.len(), EIGENVALUES], &batch.device)
        });
        let (level, noise) = (description.level, noise.branch(1 + number as u64));
        let mut step = Step {
            settings,
            level,
            batch: &batch,
            items,
            spectra,
            feature_priors,
            epoch,
            noise,
            optimizer,
            terms: Vec::new(),
        };
        let learn = || match (network, classes) {
            (Network::Affinity(network), _) => {
                affinity::step(&mut network.selector, &self.commonness, &mut step)
            }
            (Network::Gated(network), None) => ingenious::step(network, &mut step),
            (Network::Gated(network), Some(classes)) => gsat::step(network, classes, &mut step),
            // A graph that is left over has no others to be told from.
            (Network::Augmented(_), _) if items.len() < 2 => {}
            (Network::Augmented(network), _) => match settings.method {
                Method::Mega => mega::step(network, &mut step),
                _ => adgcl::step(network, &mut step),
            },
        };
        let gather_next =
            || plan.get(number + 1).map(|items| source.batch(items, sampling(number + 1)));
        let ((), ready) = rayon::join(learn, gather_next);
        let losses = step.losses()?;

        self.ready = ready;
        self.position.steps.push(losses.clone());
        if self.position.steps.len() == self.plan.len() {
            self.position.epochs.push(Losses::mean(&std::mem::take(&mut self.position.steps)));
            self.plan.clear();
        }
        Ok(losses)
    }

    /// The model as it stands. Taking it does not change how training goes on.
    pub fn embedder(&self) -> Embedder {
        let mut network = self.network.valid();
        if let (Network::Affinity(network), Some((read, graphs))) = (&mut network, &self.read) {
            let (description, directions) = (&self.description, Directions::Learnt);
            network.finish(read, Fitting { description, graphs, directions });
        }
        if let Some(gated) = network.gated().filter(|_| self.description.level == Level::Node) {
            let is_sampled = self.settings().sampling == Sampling::Always;
            gated.freeze_statistics(
                &Batch::new(self.inputs, &[0], &self.device.tensors()),
                is_sampled,
            );
        }
        Embedder {
            network,
            description: self.description.clone(),
            device: self.device,
            clusters: None,
        }
    }

    /// The model, once training is over.
    pub fn finish(self) -> Embedder {
        self.embedder()
    }

    /// All that [`Trainer::restore`] needs to go on from here as if there had been no break.
    pub fn checkpoint(&self) -> Vec<u8> {
        let mut arrays = Arrays::of(&self.network);
        arrays.insert_bytes(OPTIMIZER, self.optimizer.state());
        store::save(KIND, &self.position, arrays)
    }

    /// Takes up the checkpoint of a trainer that had the same inputs and settings, on any device.
    pub fn restore(mut self, checkpoint: &[u8]) -> Result<Self> {
        let (position, mut arrays) = store::open(KIND, checkpoint)?;
        self.optimizer = self.optimizer.with_state(arrays.take_bytes(OPTIMIZER)?)?;
        self.network = arrays.fill(self.network)?;
        Ok(Self { position, plan: Vec::new(), ready: None, ..self })
    }
}

impl Examples<'_> {
    /// The items among `count`, if they suit the method and are enough to learn from.
    fn checked(self, count: usize, level: Level, method: Method) -> Result<Vec<usize>> {
        let refuse = |reason: String| Err(Error::Unsuitable(reason));
        let noun = level.plural();
        let items: Vec<usize> = match (self, method.is_supervised()) {
            (Self::All, false) => (0..count).collect(),
            (Self::Only(items), false) => items.into(),
            (Self::Labelled { .. }, false) => return refuse(format!("{method} takes no labels")),
            (Self::All | Self::Only(_), true) => return refuse(format!("{method} needs labels")),
            (Self::Labelled { items, classes }, true) => {
                if items.iter().any(|&(_, class)| class as usize >= classes.len()) {
                    return refuse(format!(
                        "an example's class is not among the {}",
                        classes.len()
                    ));
                }
                if items.iter().all(|item| item.1 == items[0].1) {
                    return refuse(format!(
                        "{method} needs training {noun} of at least two classes, and these have {}",
                        items.len().min(1)
                    ));
                }
                items.iter().map(|item| item.0).collect()
            }
        };
        if let Some(item) = items.iter().find(|&&item| item >= count) {
            return refuse(format!("example {item} is not among the {count} {noun}"));
        }
        if items.len() < 2 {
            return refuse(format!(
                "training compares {noun}, so it needs at least two, and there are {}; \
                 to embed with a model that is already trained, pass --model",
                items.len()
            ));
        }
        Ok(items)
    }
}
