//! The memory that work needs, in bytes. On a network that is the peak of the whole process.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use glassgraph_data::words::counted;
use glassgraph_data::{Features, Inputs, Level};

use crate::{Embedder, Error, Method, Pairs, Preset, Result, Sampling, SelectorMode, Settings};

const FLOAT: f64 = 4.0;
/// The program, and its work on blocks of a fixed size.
const FIXED: f64 = 1.5e8;

/// Refuses `work` that needs more `bytes` than the limit, with a `remedy` besides raising that.
pub fn require_memory(work: &str, bytes: f64, limit_gb: f64, remedy: &str) -> Result<()> {
    let needed = bytes / 1e9;
    if needed <= limit_gb {
        return Ok(());
    }
    let (raise, joint) = (needed.ceil(), if remedy.is_empty() { "" } else { ", or " });
    Err(Error::Unsuitable(format!(
        "{work} would need about {needed:.1} GB, and the limit is {limit_gb} GB; \
         {remedy}{joint}raise the limit with --memory {raise} (`memory_gb`)"
    )))
}

/// The size of some inputs.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// All nodes.
    pub nodes: f64,
    /// All edges.
    pub edges: f64,
    /// The columns of the nodes' features.
    pub width: f64,
    /// The bytes of those features.
    pub features: f64,
    /// The bytes of the edges' features and weights.
    pub edge_features: f64,
}

impl Size {
    /// Measures them.
    pub fn of(inputs: &Inputs) -> Self {
        let bytes = |features: &Features| match features {
            Features::Dense { values, .. } => FLOAT * values.len() as f64,
            Features::Sparse(rows) => 8.0 * (rows.stored() + rows.rows()) as f64,
        };
        let weights = FLOAT * inputs.weights.as_ref().map_or(0, Vec::len) as f64;
        Self {
            nodes: inputs.graphs.node_count() as f64,
            edges: inputs.graphs.edges().len() as f64,
            width: inputs.nodes.width() as f64,
            features: bytes(&inputs.nodes),
            edge_features: inputs.edges.as_ref().map_or(0.0, bytes) + weights,
        }
    }

    /// The inputs, and the dataset that they came from, whose tables hold doubles.
    pub fn resident(self) -> f64 {
        FIXED + 3.0 * (self.features + self.edge_features) + 8.0 * self.edges + 30.0 * self.nodes
    }

    /// As messages name it.
    pub fn words(self) -> String {
        let [nodes, edges] = [self.nodes, self.edges].map(|count| count as usize);
        format!("{} and {}", counted(nodes, "node"), counted(edges, "edge"))
    }
}

/// The `settings`, with sampling turned on if it is called for. Refuses what would still not fit.
pub(crate) fn plan(inputs: &Inputs, level: Level, mut settings: Settings) -> Result<Settings> {
    let size = Size::of(inputs);
    if level == Level::Graph {
        let batch = largest_batch(inputs, size, &settings);
        let work = format!("a batch of {}", batch.words());
        let bytes = match settings.preset {
            Preset::Default => patterns(inputs, batch, &settings),
            Preset::Paper => step(batch, 0.0, &settings),
        };
        return require_memory(&work, bytes, settings.memory_gb, remedy(&settings))
            .map(|()| settings);
    }
    // Training has the edges in an order of its own.
    let held = size.resident() + 24.0 * size.edges;
    let (kinds, mut remedy) = (arc_kinds(inputs), remedy(&settings));
    let mut most = inference(size, kinds, &settings);
    if settings.preset == Preset::Paper {
        let whole = batch(size) + 32.0 * size.edges + step(size, kinds, &settings);
        let whole_fits = held + whole <= 1e9 * settings.memory_gb;
        settings.sampling = settings.sampling.on(size, whole_fits);
        if settings.sampling == Sampling::Always {
            let rows = 1.5 * settings.batch_nodes.max(settings.batch_size * settings.layers) as f64;
            let sample = Size { nodes: size.nodes.min(rows), edges: size.edges.min(rows), ..size };
            most = most.max(step(sample, kinds.min(rows), &settings)) + 16.0 * size.edges;
        } else {
            if held + most <= 1e9 * settings.memory_gb {
                remedy = "allow `sampling`";
            }
            most = most.max(whole);
        }
    }
    let work = format!("training on {}", size.words());
    require_memory(&work, held + most, settings.memory_gb, remedy).map(|()| settings)
}

impl Embedder {
    /// The bytes that [`Embedder::embed`] needs for a network, with the data itself. A collection
    /// is embedded in small batches, and has no such figure.
    pub fn memory(&self, inputs: &Inputs) -> Option<f64> {
        let size = Size::of(inputs);
        (self.level() == Level::Node)
            .then(|| size.resident() + inference(size, arc_kinds(inputs), self.settings()))
    }

    /// Refuses a network that it could not embed within its `memory_gb`.
    pub fn require_memory(&self, inputs: &Inputs) -> Result<()> {
        let work = format!("embedding {}", Size::of(inputs).words());
        require_memory(&work, self.memory(inputs).unwrap_or(0.0), self.settings().memory_gb, "")
    }

    /// Changes that limit, which it was saved with.
    pub fn set_memory_gb(&mut self, limit: f64) -> Result<()> {
        Settings { memory_gb: limit, ..self.settings().clone() }.check()?;
        self.description.settings.memory_gb = limit;
        Ok(())
    }
}

fn remedy(settings: &Settings) -> &'static str {
    if settings.feature_gates { "leave out --feature-gates" } else { "lower --dim" }
}

fn largest_graph(inputs: &Inputs) -> usize {
    (0..inputs.graphs.len()).map(|graph| inputs.graphs.node_range(graph).len()).max().unwrap_or(0)
}

fn largest_batch(inputs: &Inputs, all: Size, settings: &Settings) -> Size {
    let largest = largest_graph(inputs);
    let usual = settings.batch_nodes.min(settings.batch_size * largest);
    let nodes = all.nodes.min(usual.max(2 * largest) as f64);
    Size { nodes, edges: (nodes * all.edges / all.nodes.max(1.0)).round(), ..all }
}

/// The default recipe on a collection.
fn patterns(inputs: &Inputs, batch: Size, settings: &Settings) -> f64 {
    let layers = (8 * settings.affinity.patterns + 1000) * largest_graph(inputs);
    FLOAT * (layers as f64 + 20.0 * batch.edges + 4.0 * batch.width * settings.dim as f64)
}

/// A training step of a published method, on a batch with so many `kinds` of arc.
fn step(Size { nodes, edges, width, .. }: Size, kinds: f64, settings: &Settings) -> f64 {
    // A pass keeps three rows per node and layer. Two selector passes and their gradients take
    // about ten rows per node, or sixteen per ordered pair.
    let passes = match settings.method {
        Method::Gsat => 2.0,
        Method::AdGcl => 3.0,
        Method::Ingenious | Method::Mega => 4.0,
    };
    let selected = match settings.selector.mode {
        Some(SelectorMode::Edge) => 8.0 * nodes + 32.0 * edges,
        Some(SelectorMode::Node) => 10.0 * nodes,
        None => 4.0 * (nodes + edges),
    };
    let layers = 3.0 * settings.layers as f64 * (passes * nodes + kinds);
    let mut values = (layers + selected) * settings.dim as f64;
    if settings.method.has_augmenter() || settings.loss.watchman_pairs == Pairs::All {
        // Every graph is compared with every other.
        values += 40.0 * nodes.min(settings.batch_size as f64).powi(2);
    }
    if settings.feature_gates {
        // Gated features are dense, and their selector has 4 · width² weights, with Adam's state.
        values += 30.0 * nodes * width + 20.0 * width * width;
    }
    FLOAT * values
}

/// A whole network as a batch.
fn batch(size: Size) -> f64 {
    size.features + size.edge_features + 40.0 * size.edges + 50.0 * size.nodes
}

/// The pass that embeds a network, which holds a few layers at a time.
fn inference(size: Size, kinds: f64, settings: &Settings) -> f64 {
    let Size { nodes, edges, width, .. } = size;
    let [layer, weights] = [nodes, width].map(|rows| FLOAT * rows * settings.dim as f64);
    if settings.preset == Preset::Default {
        // Profiles are sparse rows, however dense. The walk holds `h` twice and `z` twice.
        let profiles = 3.0 * (size.features + size.edge_features) + layer;
        return profiles.max(4.0 * layer + 60.0 * edges + 50.0 * nodes) + 4.0 * weights;
    }
    let terms = kinds * (100.0 + FLOAT * (settings.dim * (1 + settings.layers)) as f64);
    let gates = if settings.feature_gates { 5.0 * FLOAT * (nodes + width) * width } else { 0.0 };
    let layers = (settings.layers + 5) as f64 * layer;
    batch(size) + terms + gates.max(layers).max(40.0 * edges) + weights
}

/// About how many distinct rows of features the arcs have. Rows that are alone in a sample stand
/// for those that it missed (Good and Turing).
fn arc_kinds(inputs: &Inputs) -> f64 {
    let Some(features) = &inputs.edges else { return 0.0 };
    let (stride, mut counts) = (features.rows() / 4096 + 1, HashMap::<u64, usize>::new());
    for edge in (0..features.rows()).step_by(stride) {
        let mut hasher = DefaultHasher::new();
        features.row(edge).for_each(|(column, value)| (column, value.to_bits()).hash(&mut hasher));
        *counts.entry(hasher.finish()).or_default() += 1;
    }
    let rows: usize = counts.values().map(|&count| if count == 1 { stride } else { 1 }).sum();
    (rows << usize::from(inputs.graphs.is_directed())) as f64
}
