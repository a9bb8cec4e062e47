//! The memory that training needs.

use glassgraph_data::{Inputs, Level};

use crate::{Error, Method, Pairs, Preset, Result, SelectorMode, Settings};

/// Refuses data whose largest batch would not fit.
pub(crate) fn check(inputs: &Inputs, level: Level, settings: &Settings) -> Result<()> {
    let graphs = inputs.graphs;
    let largest = (0..graphs.len()).map(|graph| graphs.node_range(graph).len()).max().unwrap_or(0);
    let usual = settings.batch_nodes.min(settings.batch_size * largest);
    let nodes = usual.max(2 * largest).min(graphs.node_count()) as f64;
    let edges = nodes * graphs.edges().len() as f64 / graphs.node_count().max(1) as f64;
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
    let mut values =
        (3.0 * passes * settings.layers as f64 * nodes + selected) * settings.dim as f64;
    if settings.method.has_augmenter() || settings.loss.watchman_pairs == Pairs::All {
        // Every graph is compared with every other.
        values += 40.0 * (settings.batch_size.min(graphs.len()) as f64).powi(2);
    }
    if settings.feature_gates {
        // Gated features are dense, and their selector has 4 · width² weights, with Adam's state.
        let width = inputs.nodes.width() as f64;
        values += 30.0 * nodes * width + 20.0 * width * width;
    }
    if settings.preset == Preset::Default {
        values = match level {
            Level::Graph => (8.0 * settings.affinity.patterns as f64 + 1000.0) * largest as f64,
            Level::Node => 7.0 * settings.dim as f64 * nodes,
        } + 20.0 * edges
            + 4.0 * (inputs.nodes.width() * settings.dim) as f64;
    }
    let gigabytes = values * 4.0 / 1e9;
    if gigabytes > settings.memory_gb {
        let remedy =
            if settings.feature_gates { "leave out --feature-gates" } else { "lower --dim" };
        return Err(Error::Unsuitable(format!(
            "a batch of {nodes:.0} nodes and {edges:.0} edges would need about {gigabytes:.1} GB, \
             and the limit is {} GB; {remedy}, or raise `memory_gb` with --config",
            settings.memory_gb
        )));
    }
    Ok(())
}
