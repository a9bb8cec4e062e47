//! Synthetic benchmarks: four with known explanations, and a network of any size.
//!
//! The same options give the same data on every platform.
//!
//! ```
//! use glassgraph_data::generate::{GenerateOptions, generate};
//!
//! let generated = generate("tree-cycles", &GenerateOptions::default())?;
//! assert_eq!(generated.dataset().graphs.node_count(), 871);
//! # Ok::<(), glassgraph_data::Error>(())
//! ```

mod ba2motifs;
mod communities;
mod draft;
mod npz;
mod spmotif;
mod trees;
mod write;

use std::path::{Path, PathBuf};

pub use ba2motifs::ba2motifs;

use crate::{Dataset, Error, Level, Result};

/// The names that [`generate`] knows.
pub const NAMES: [&str; 5] = ["ba2motifs", "spmotif", "tree-cycles", "tree-grid", "communities"];

/// A dataset of this many nodes takes about 4 GB.
const MAX_NODES: usize = 50_000_000;

/// What to generate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GenerateOptions {
    /// The number of graphs, or of nodes in a network. By default, the published number.
    pub size: Option<usize>,
    /// Decides every random choice.
    pub seed: u64,
    /// SPMotif: how often a training motif sits on its favoured base. By default 0.5; 1/3 is fair.
    pub bias: Option<f64>,
    /// SPMotif: keep the published one-way arcs, and the tree heights that betray a class.
    pub published: bool,
}

/// A generated benchmark.
#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    name: &'static str,
    dataset: Dataset,
}

impl Generated {
    /// Its graphs, features, classes, split and ground truth.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    /// The same, owned.
    pub fn into_dataset(self) -> Dataset {
        self.dataset
    }

    /// Writes TU files, or an `.npz` for `communities`, into an existing folder and returns their
    /// paths. It replaces no file.
    ///
    /// [`read`](crate::read) takes the folder back to the same dataset.
    pub fn write(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let write = if self.name == "communities" { npz::write } else { write::write };
        write(&self.dataset, self.name, folder)
    }
}

/// Generates one of [`NAMES`], in any letter case.
pub fn generate(name: &str, options: &GenerateOptions) -> Result<Generated> {
    let Some(name) = NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name)) else {
        let known = NAMES.join(", ");
        return Err(Error::Usage(format!("there is no generator `{name}`; choose from {known}")));
    };
    if name != "spmotif" && (options.bias.is_some() || options.published) {
        let option = if options.published { "--published" } else { "--bias" };
        return Err(Error::Usage(format!("{option} applies only to spmotif, not to {name}")));
    }
    let size = |published: usize, least: usize, nodes_each: usize| {
        let (size, most) = (options.size.unwrap_or(published), MAX_NODES / nodes_each);
        if (least..=most).contains(&size) {
            return Ok(size);
        }
        let items = if NAMES[..2].contains(&name) { Level::Graph } else { Level::Node }.plural();
        Err(Error::Usage(format!("{name} can have {least} to {most} {items}, not {size}")))
    };
    let dataset = match name {
        "ba2motifs" => ba2motifs(size(1000, 2, 25)?, options.seed),
        "spmotif" => {
            let bias = options.bias.unwrap_or(0.5);
            if !(0.0..=1.0).contains(&bias) {
                return Err(Error::Usage(format!("the bias must be from 0 to 1, not {bias}")));
            }
            spmotif::spmotif(size(18_000, 3, 50)?, bias, options.published, options.seed)
        }
        // Its features and edges make a node cost as much as ten of the others'.
        "communities" => communities::communities(size(10_000, 30, 10)?, options.seed),
        _ => {
            let recipe = if name == "tree-cycles" { &trees::CYCLES } else { &trees::GRID };
            recipe.grow(size(recipe.nodes, 30, 1)?, options.seed)
        }
    };
    Ok(Generated { name, dataset })
}
