//! The flags of `reproduce`.

use std::path::PathBuf;
use std::time::Duration;

use crate::ReproduceJob;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Args, value_parser};

use super::flags::Output;

#[derive(Args)]
#[command(after_help = "\
Examples:
  glassgraph reproduce table-3 -o tables
  glassgraph reproduce table-4 table-9 --datasets mutag --data mutag=Mutagenicity.zip -o tables
  glassgraph reproduce table-4 --minutes 0 -o tables    # only estimate the time")]
pub struct Reproduce {
    /// Tables and figures of the INGENIOUS paper, and tables of the FSAM paper
    #[arg(required = true, value_name = "TABLE", value_parser = tables())]
    tables: Vec<String>,
    #[command(flatten)]
    output: Output,
    /// Run only these datasets
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    datasets: Vec<String>,
    /// Run only these rows, such as GSAT,INGENIOUS+watchman
    #[arg(long, value_name = "LABELS", value_delimiter = ',')]
    rows: Vec<String>,
    /// Use this copy of a dataset, and do not download it
    #[arg(long, value_name = "NAME=PATH", value_parser = copy)]
    data: Vec<(String, PathBuf)>,
    /// Runs of each row
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u64).range(1..=100))]
    seeds: u64,
    /// Train for this long, and not as long as the paper
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    epochs: Option<u32>,
    /// Let validation labels choose the epoch, as the INGENIOUS paper does
    #[arg(long)]
    best_epoch: bool,
    /// Start no run after this long
    #[arg(long, value_name = "N")]
    minutes: Option<u32>,
    /// Reuse the runs in DIR, finished or interrupted
    #[arg(long)]
    resume: bool,
}

fn tables() -> PossibleValuesParser {
    PossibleValuesParser::new(
        ReproduceJob::tables().map(|(name, title)| PossibleValue::new(name).help(title)),
    )
}

fn copy(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (name, path) =
        text.split_once('=').ok_or("give a name and a path, such as cora=planetoid/")?;
    Ok((name.into(), path.into()))
}

impl Reproduce {
    pub fn job(self) -> ReproduceJob {
        let Self { tables, datasets, rows, data, seeds, best_epoch, resume, .. } = self;
        ReproduceJob {
            tables,
            datasets,
            rows,
            data,
            seeds,
            best_epoch,
            resume,
            epochs: self.epochs.map(|epochs| epochs as usize),
            time_limit: self.minutes.map(|minutes| Duration::from_secs(60 * u64::from(minutes))),
            output: self.output.output,
            force: self.output.force,
            report: !self.output.no_report,
        }
    }
}
