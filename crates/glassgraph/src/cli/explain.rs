//! The flags of `explain`, and the job that they make.

use std::path::PathBuf;

use crate::ExplainJob;
use clap::Args;

use super::flags::Moved;

#[derive(Args)]
#[command(after_help = "\
Examples:
  glassgraph explain out ann
  glassgraph explain out 17 --json --data moved/edges.csv")]
pub struct Explain {
    /// A folder that embed wrote
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// The id of a node or, in a collection, of a graph
    #[arg(allow_negative_numbers = true)]
    id: String,
    /// Print every link and neighbour, as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    moved: Moved,
}

impl Explain {
    pub fn job(self) -> ExplainJob {
        let Self { run, id, moved: Moved { data, nodes, graphs }, .. } = self;
        ExplainJob { run, id, data, nodes, graphs }
    }
}
