use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Device;
use glassgraph_data::{Encoding, Inputs, Level};
use glassgraph_nn::{
    Batch, BatchLimits, BatchSource, Noise, ShuffledGraphs, WholeNetwork, matrix, to_vec,
};
use serde::{Deserialize, Serialize};

use crate::embedder::Description;
use crate::ingenious::{Ingenious, Step};
use crate::optimizer::Optimizer;
use crate::spectrum::{EIGENVALUES, spectra};
use crate::store::{self, Arrays};
use crate::{Embedder, Error, Losses, Result, SelectorMode, Settings};

const KIND: &str = "checkpoint";
const OPTIMIZER: &str = "optimizer";

/// Trains an [`Embedder`], a step at a time.
pub struct Trainer<'a> {
    description: Description,
    pub(crate) network: Ingenious,
    optimizer: Optimizer,
    source: Box<dyn BatchSource + 'a>,
    /// A row per graph, if the watchman is on.
    spectra: Option<Vec<[f32; EIGENVALUES]>>,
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
    /// Prepares to train on `inputs`, which `encoding` made.
    pub fn new(
        inputs: &'a Inputs,
        level: Level,
        encoding: Encoding,
        settings: Settings,
    ) -> Result<Self> {
        let settings = settings.resolve(level)?;
        check_size(inputs, level, &settings)?;
        let device = Device::flex();
        let source: Box<dyn BatchSource> = match level {
            Level::Graph => {
                let limits =
                    BatchLimits { graphs: settings.batch_size, nodes: settings.batch_nodes };
                Box::new(ShuffledGraphs { inputs, limits, device })
            }
            Level::Node => Box::new(WholeNetwork::new(inputs, settings.batch_size, &device)),
        };
        let spectra = (settings.loss.watchman > 0.0).then(|| spectra(inputs.graphs));
        let optimizer = Optimizer::new(settings.learning_rate, settings.weight_decay);
        let description = Description { level, settings, encoding };
        let (network, position) = (description.network(), Position::default());
        Ok(Self {
            description,
            network,
            optimizer,
            source,
            spectra,
            position,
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
        let Self { description, network, optimizer, source, plan, .. } = self;
        let (items, settings) = (&plan[number], &description.settings);
        let batch = self.ready.take().unwrap_or_else(|| source.batch(items));
        let spectra = self.spectra.as_ref().map(|spectra| {
            let rows = items.iter().flat_map(|&graph| spectra[graph]).collect();
            matrix(rows, [items.len(), EIGENVALUES], &batch.device)
        });
        let nodes = (description.level == Level::Node).then_some(&items[..]);
        let step =
            Step { batch: &batch, nodes, spectra, epoch, noise: noise.branch(1 + number as u64) };
        let learn = || {
            let terms = network.losses(step, settings);
            let values = terms.clone().into_array().map(|term| Some(f64::from(to_vec(term?)[0])));
            if let Some(at) = values.iter().position(|value| value.is_some_and(|v| !v.is_finite()))
            {
                let name = Losses::<f64>::NAMES[at];
                return Err(Error::NotFinite(format!("in epoch {}, the {name} loss", epoch + 1)));
            }
            if let Some(total) = terms.total(&settings.loss) {
                optimizer.descend(network, &total);
            }
            Ok(Losses::from_array(values))
        };
        let gather_next = || plan.get(number + 1).map(|items| source.batch(items));
        let (losses, ready) = rayon::join(learn, gather_next);
        let losses = losses?;

        self.ready = ready;
        self.position.steps.push(losses);
        if self.position.steps.len() == self.plan.len() {
            self.position.epochs.push(mean(&std::mem::take(&mut self.position.steps)));
            self.plan.clear();
        }
        Ok(losses)
    }

    /// The model as it stands.
    pub fn finish(self) -> Embedder {
        Embedder { network: self.network.valid(), description: self.description }
    }

    /// All that [`Trainer::restore`] needs to go on from here as if there had been no break.
    pub fn checkpoint(&self) -> Vec<u8> {
        let mut arrays = Arrays::of(&self.network);
        arrays.insert_bytes(OPTIMIZER, self.optimizer.state());
        store::save(KIND, &self.position, arrays)
    }

    /// Takes up the checkpoint of a trainer that had the same inputs and settings.
    pub fn restore(mut self, checkpoint: &[u8]) -> Result<Self> {
        let (position, mut arrays) = store::open(KIND, checkpoint)?;
        self.optimizer = self.optimizer.with_state(arrays.take_bytes(OPTIMIZER)?)?;
        self.network = arrays.fill(self.network)?;
        Ok(Self { position, plan: Vec::new(), ready: None, ..self })
    }
}

fn mean(steps: &[Losses]) -> Losses {
    Losses::from_array(std::array::from_fn(|term| {
        let values: Vec<f64> = steps.iter().filter_map(|step| step.into_array()[term]).collect();
        (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
    }))
}

/// Refuses data that is too small to contrast, or whose largest batch would not fit.
fn check_size(inputs: &Inputs, level: Level, settings: &Settings) -> Result<()> {
    let graphs = inputs.graphs;
    let (items, noun) = match level {
        Level::Graph => (graphs.len(), "graphs"),
        Level::Node => (graphs.node_count(), "nodes"),
    };
    if items < 2 {
        return Err(Error::Unsuitable(format!(
            "training compares {noun}, so it needs at least two, and there are {items}; \
             to embed with a model that is already trained, pass --model"
        )));
    }
    let largest = (0..graphs.len()).map(|graph| graphs.node_range(graph).len()).max().unwrap_or(0);
    let usual = settings.batch_nodes.min(settings.batch_size * largest);
    let nodes = usual.max(2 * largest).min(graphs.node_count()) as f64;
    let edges = nodes * graphs.edges().len() as f64 / graphs.node_count().max(1) as f64;
    // Four passes keep three rows per node and layer. Two selector passes and their gradients take
    // about ten rows per node, or sixteen per ordered pair.
    let selected = match settings.selector.mode {
        Some(SelectorMode::Edge) => 8.0 * nodes + 32.0 * edges,
        _ => 10.0 * nodes,
    };
    let rows = 12.0 * settings.layers as f64 * nodes + selected;
    let gigabytes = rows * settings.dim as f64 * 4.0 / 1e9;
    if gigabytes > settings.memory_gb {
        return Err(Error::Unsuitable(format!(
            "a batch of {nodes:.0} nodes and {edges:.0} edges would need about {gigabytes:.1} GB, \
             and the limit is {} GB; lower --dim, or raise `memory_gb` with --config",
            settings.memory_gb
        )));
    }
    Ok(())
}
