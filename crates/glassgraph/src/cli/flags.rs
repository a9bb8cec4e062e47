//! What can be typed. `resolve` turns it into jobs.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum, value_parser};

/// See inside graph neural networks.
#[derive(Parser)]
#[command(
    name = "glassgraph",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  glassgraph demo
  glassgraph data info molecules.csv
  glassgraph embed molecules.csv -o out
  glassgraph evaluate out --label active
  glassgraph similar out 'CC(=O)Oc1ccccc1C(=O)O'
  glassgraph inspect edges.csv --nodes nodes.csv --label kind -o out

Exit status: 0 when done, 2 for bad input or usage, 1 for anything else."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024), display_order = 100)]
    pub threads: Option<u16>,
    /// Show no progress
    #[arg(short, long, global = true, display_order = 100)]
    pub quiet: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Try it on generated data, with no download
    Demo(Demo),
    /// Learn vectors without labels, and score the edges that each was made from
    Embed(Box<Embed>),
    /// Score a finished run, beside trivial baselines
    Evaluate(Box<super::evaluate::Evaluate>),
    /// Rank the links and neighbours that made one vector
    Explain(super::explain::Explain),
    /// Find the items nearest to an id or a SMILES string, and the motifs that they share
    Similar(super::similar::Similar),
    /// Diagnose a GNN layer by layer, and find how deep it should be
    Inspect(Box<Inspect>),
    /// Work out a paper's table, with the published figures beside ours
    Reproduce(Box<super::reproduce::Reproduce>),
    /// Look at, generate or download data
    #[command(subcommand)]
    Data(DataCommand),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(glassgraph completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum DataCommand {
    /// Show what is read from DATA, and how each column is used
    Info(Box<DataInfo>),
    /// Write a synthetic benchmark with its ground truth
    Generate(Generate),
    /// Download a public benchmark into a cache, and print its path
    Fetch(Fetch),
}

#[derive(Args)]
#[command(after_help = "Examples:\n  glassgraph demo\n  glassgraph demo -o demo --seed 1")]
pub struct Demo {
    /// The folder for its data and results [default: a new temporary one]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Fixes the data and the training
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Replace an earlier demo in DIR
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  glassgraph embed molecules.csv -o out
  glassgraph embed new.sdf.gz --model out/model.safetensors -o out2
  glassgraph embed payments.csv --nodes accounts.csv -o out
  glassgraph embed molecules.csv --method gsat --label toxic -o out
  glassgraph embed PROTEINS.zip -o out --config ablation.toml --resume")]
pub struct Embed {
    /// Molecules (SMILES, SDF), an edge table, graph files or a benchmark's folder
    pub data: PathBuf,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub compute: Compute,
    /// The format of the result tables
    #[arg(long, default_value = "csv")]
    pub format: Format,
    /// Put these columns into the report, to colour its map by
    #[arg(
        long,
        alias = "color-by",
        value_name = "COLUMNS",
        value_delimiter = ',',
        conflicts_with = "no_report"
    )]
    pub colour_by: Vec<String>,
    /// Use this saved model, and do not train
    #[arg(long, value_name = "FILE", conflicts_with_all = ["method", "preset", "epochs", "dim", "keep", "feature_gates", "config", "resume"])]
    pub model: Option<PathBuf>,
    /// What gets a vector [default: each of many graphs, or each node of one]
    #[arg(long)]
    pub level: Option<Level>,
    /// The method; only gsat learns from labels [default: ingenious]
    #[arg(long, ignore_case = true, help_heading = "Training")]
    pub method: Option<Method>,
    /// The recipe: ours, or the paper's, which --feature-gates and other methods imply
    #[arg(long, value_parser = ["default", "paper"], help_heading = "Training")]
    pub preset: Option<String>,
    /// The length of each vector [default: 512 for graphs, 256 for nodes; paper: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=2048), help_heading = "Training")]
    pub dim: Option<u16>,
    /// The share of edges to keep, which is the mean score [default: 0.2 for graphs, 0.3 for nodes]
    #[arg(long, value_name = "FRACTION", value_parser = share, help_heading = "Training")]
    pub keep: Option<f32>,
    /// Rounds of training [default: 30; paper: 150; mega: 50]
    #[arg(long, value_name = "N", help_heading = "Training")]
    pub epochs: Option<usize>,
    /// Also gate the node features, and rank them in features.csv
    #[arg(long, help_heading = "Training")]
    pub feature_gates: bool,
    #[command(flatten)]
    pub training: Training,
    #[command(flatten)]
    pub read: Read,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  glassgraph inspect edges.csv --nodes nodes.csv --label fraud -o out
  glassgraph inspect cora.npz --depths auto --widths 8,32,128 -o out
  glassgraph inspect --activations layers.npz -o out
  glassgraph inspect molecules.csv --model embedded/model.safetensors -o out")]
#[command(group(ArgGroup::new("sweep").multiple(true).conflicts_with_all(["model", "activations"])
    .args(["depths", "seeds", "architecture", "width", "widths", "epochs", "snapshots", "resume"])))]
pub struct Inspect {
    /// A network with labels or, with --model, any data that the model takes
    #[arg(required_unless_present = "activations")]
    pub data: Option<PathBuf>,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub compute: Compute,
    /// Analyse any model's layers, from an .npz or safetensors file of layer_1, layer_2, …
    #[arg(long, value_name = "FILE", conflicts_with_all = ["data", "model", "Read"])]
    pub activations: Option<PathBuf>,
    /// Analyse a model that embed or inspect saved, and do not train
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// With either of those, analyse only these layers
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    pub layers: Option<Vec<usize>>,
    /// The depths to compare, or `auto` [default: 1-5]
    #[arg(long, help_heading = "Training")]
    pub depths: Option<crate::DepthChoice>,
    /// Runs of each depth [default: 10]
    #[arg(long, value_name = "N", help_heading = "Training")]
    pub seeds: Option<usize>,
    /// The kind of layer [default: gcn]
    #[arg(long, help_heading = "Training")]
    pub architecture: Option<Architecture>,
    /// Neurons in a layer [default: 32]
    #[arg(long, value_name = "N", help_heading = "Training")]
    pub width: Option<usize>,
    /// Also compare these widths, at the recommended depth
    #[arg(long, value_name = "N,…", value_delimiter = ',', help_heading = "Training")]
    pub widths: Option<Vec<usize>>,
    /// Steps of training [default: 200]
    #[arg(long, value_name = "N", help_heading = "Training")]
    pub epochs: Option<usize>,
    /// Also analyse the recommended model every N epochs as it learns [N: 10]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "10", help_heading = "Training")]
    pub snapshots: Option<usize>,
    #[command(flatten)]
    pub training: Training,
    #[command(flatten)]
    pub read: Read,
}

#[derive(Args)]
pub struct Output {
    /// The folder for the results
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Replace an earlier run in DIR, once this one has succeeded
    #[arg(long)]
    pub force: bool,
    /// Write no HTML report
    #[arg(long)]
    pub no_report: bool,
}

#[derive(Args)]
#[command(next_help_heading = "If the input has moved or changed")]
pub struct Moved {
    /// The data that was embedded
    #[arg(long, value_name = "PATH")]
    pub data: Option<PathBuf>,
    /// Its node table
    #[arg(long, value_name = "FILE")]
    pub nodes: Option<PathBuf>,
    /// Its graph table
    #[arg(long, value_name = "FILE")]
    pub graphs: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Training")]
pub struct Training {
    /// Fixes every random choice [default: 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// A TOML file of research settings, which flags override
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Go on from where an interrupted run stopped
    #[arg(long)]
    pub resume: bool,
    /// Refuse work that would need more [default: 8]
    #[arg(long, value_name = "GB")]
    pub memory: Option<f64>,
}

#[derive(Args)]
pub struct Compute {
    /// Where models compute; gpu needs a build with `--features gpu`
    #[arg(long, value_parser = ["cpu", "gpu"], default_value = "cpu")]
    pub device: String,
}

#[derive(Args)]
#[command(next_help_heading = "Reading DATA (usual column names are found without these)")]
pub struct Read {
    /// A table with a row per node
    #[arg(long, value_name = "FILE")]
    pub nodes: Option<PathBuf>,
    /// A table with a row per graph, for the graphs' labels
    #[arg(long, value_name = "FILE")]
    pub graphs: Option<PathBuf>,
    /// Molecule or node ids
    #[arg(long, value_name = "COLUMN")]
    pub id: Option<String>,
    /// SMILES strings
    #[arg(long, value_name = "COLUMN")]
    pub smiles: Option<String>,
    /// Labels, which are never features
    #[arg(long, value_name = "COLUMN")]
    pub label: Option<String>,
    /// Where an edge starts
    #[arg(long, value_name = "COLUMN")]
    pub source: Option<String>,
    /// Where an edge ends
    #[arg(long, value_name = "COLUMN")]
    pub target: Option<String>,
    /// Message weights
    #[arg(long, value_name = "COLUMN")]
    pub weight: Option<String>,
    /// The graph that a row belongs to
    #[arg(long, value_name = "COLUMN")]
    pub graph_id: Option<String>,
    /// Train, validation or test
    #[arg(long, value_name = "COLUMN")]
    pub split: Option<String>,
    /// Use only these as features
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub features: Vec<String>,
    /// Never use these
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Edges run from source to target
    #[arg(long, conflicts_with = "undirected")]
    pub directed: bool,
    /// Edges have no direction
    #[arg(long)]
    pub undirected: bool,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  glassgraph data info molecules.sdf
  glassgraph data info edges.csv --nodes nodes.csv --label fraud --json")]
pub struct DataInfo {
    /// Any file or folder that the other commands take
    pub data: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub read: Read,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  glassgraph data generate ba2motifs -o data
  glassgraph data generate spmotif --bias 0.9 --size 3000 -o data")]
pub struct Generate {
    /// The benchmark
    #[arg(value_parser = crate::data::generate::NAMES, ignore_case = true)]
    pub name: String,
    /// The folder for its files
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// The number of graphs or, for a network, of nodes [default: as published, or 10000]
    #[arg(long, value_name = "N")]
    pub size: Option<usize>,
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// SPMotif: how often a training motif sits on its favoured base [default: 0.5]
    #[arg(long, value_name = "FRACTION")]
    pub bias: Option<f64>,
    /// SPMotif: keep the published one-way arcs, and the tree heights that betray a class
    #[arg(long)]
    pub published: bool,
    /// Replace an earlier run in DIR
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  glassgraph data fetch cora
  glassgraph embed \"$(glassgraph data fetch PROTEINS)\" -o out")]
pub struct Fetch {
    #[arg(help = format!("One of {}, or any TU set", crate::data::fetch::names().collect::<Vec<_>>().join(", ")))]
    pub name: String,
    /// The cache [default: $GLASSGRAPH_CACHE, or one in your cache folder]
    #[arg(long, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// A site that serves the files under their upstream names [default: $GLASSGRAPH_MIRROR]
    #[arg(long, value_name = "URL")]
    pub mirror: Option<String>,
    /// The longest wait for a connection, or for more bytes
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = value_parser!(u32).range(1..))]
    pub timeout: u32,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Level {
    Graph,
    Node,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Method {
    Ingenious,
    Gsat,
    #[value(alias = "ad-gcl")]
    Adgcl,
    Mega,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Csv,
    Parquet,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Architecture {
    Gcn,
    Gin,
    Sage,
}

fn share(text: &str) -> Result<f32, &'static str> {
    let share = text.parse().ok().filter(|share| (0.001..=0.999).contains(share));
    share.ok_or("it must be a share from 0.001 to 0.999, such as 0.25")
}
