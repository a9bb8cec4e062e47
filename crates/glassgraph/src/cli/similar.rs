//! The flags of `similar`, and what it prints.

use std::io::{self, Write};
use std::path::PathBuf;

use crate::data::words::{grouped, printable};
use crate::{Query, Result, SimilarJob};
use clap::{ArgGroup, Args, value_parser};

use super::flags::Moved;

#[derive(Args)]
#[command(
    group(ArgGroup::new("asked").required(true).args(["query", "queries"])),
    override_usage = "glassgraph similar [OPTIONS] <DIR> <QUERY|--queries <FILE>>",
    after_help = "\
Examples:
  glassgraph similar out CHEMBL25
  glassgraph similar out 'CC(=O)Oc1ccccc1C(=O)O' -n 5 --json
  glassgraph similar out --queries new.smi"
)]
pub struct Similar {
    /// A folder that embed wrote
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// An id or a SMILES string; row:N or smiles:TEXT says which is meant
    #[arg(allow_negative_numbers = true)]
    query: Option<String>,
    /// A file of them, one to a line or in a column, or any file of molecules
    #[arg(long, value_name = "FILE")]
    queries: Option<PathBuf>,
    /// The neighbours to list
    #[arg(short = 'n', short_alias = 'k', long, alias = "top", value_name = "N", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    count: u32,
    /// Print JSON, with every shared motif
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    moved: Moved,
}

impl Similar {
    pub fn run(self) -> Result<String> {
        let Self { run, query, queries, count, json, moved: Moved { data, nodes, graphs } } = self;
        let is_batch = queries.is_some();
        let query = queries.map_or_else(|| Query::Text(query.unwrap_or_default()), Query::File);
        let job = SimilarJob { run, query, count: count as usize, data, nodes, graphs };
        let mut found = crate::similar(&job)?;
        if let failed @ 1.. = found.answers.iter().filter(|answer| answer.error.is_some()).count() {
            let [failed, all] = [failed, found.answers.len()].map(grouped);
            found.notes.push(format!("There is no answer to {failed} of the {all} queries."));
        }
        for note in &found.notes {
            let _ = writeln!(io::stderr(), "{}", printable(note.clone()));
        }
        let text = match (json, is_batch) {
            (false, _) => return Ok(found.to_string()),
            (true, true) => serde_json::to_string_pretty(&found.answers),
            (true, false) => serde_json::to_string_pretty(&found.answers[0].neighbours),
        };
        Ok(text.expect("it is plain data") + "\n")
    }
}
