//! The `glassgraph` command: flags in, one call to the library, a summary out.

mod evaluate;
mod explain;
mod flags;
mod reproduce;
mod resolve;
mod similar;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};

use crate::data::Info;
use crate::{Error, Result};
use clap::{CommandFactory, Parser};

use self::flags::{Cli, Command, DataCommand};
use self::terminal::Terminal;

/// Runs the command whose name and arguments are `words`, and returns its exit status.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = Cli::parse_from(words);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(cli.threads.unwrap_or(0).into()).build();
    let outcome = match pool {
        Ok(pool) => pool.install(|| run(cli.command, &Terminal::new(cli.quiet))),
        Err(cause) => Err(Error::Failed(format!("cannot start threads: {cause}"))),
    };
    let printed = outcome.and_then(|text| match io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot print: {cause}")))
        }
        _ => Ok(()),
    });
    let Err(error) = printed else { return 0 };
    let _ = writeln!(io::stderr(), "error: {error}");
    if matches!(error, Error::Input(_)) { 2 } else { 1 }
}

/// Does the job, and returns what to print.
fn run(command: Command, terminal: &Terminal) -> Result<String> {
    Ok(match command {
        Command::Demo(flags) => {
            let folder = flags.folder()?;
            crate::demo(&folder, flags.seed, flags.force, terminal.catch_interrupt())?.to_string()
        }
        Command::Embed(flags) => {
            crate::embed(&flags.job()?, terminal.catch_interrupt())?.to_string()
        }
        Command::Evaluate(flags) => {
            crate::evaluate(&flags.job()?, terminal.catch_interrupt())?.to_string()
        }
        Command::Explain(flags) => {
            let (json, found) = (flags.json, crate::explain(&flags.job())?);
            // Through a `Value`, each score would gain the digits of a double.
            let text = || serde_json::to_string_pretty(&found).expect("it is plain data") + "\n";
            if json { text() } else { found.to_string() }
        }
        Command::Similar(flags) => flags.run()?,
        Command::Inspect(flags) => {
            crate::inspect(&flags.job()?, terminal.catch_interrupt())?.to_string()
        }
        Command::Reproduce(flags) => {
            crate::reproduce(&flags.job(), terminal.catch_interrupt())?.to_string()
        }
        Command::Data(DataCommand::Info(flags)) => {
            let info = Info::of(&crate::data::read(&flags.data, &flags.read.options(), None)?);
            if flags.json { format!("{:#}\n", serde_json::json!(info)) } else { info.to_string() }
        }
        Command::Data(DataCommand::Generate(flags)) => {
            let job = flags.job();
            let info = Info::of(&crate::generate(&job)?);
            format!("Wrote {} to {}.\n", info.counts_line(), job.output.display())
        }
        Command::Data(DataCommand::Fetch(flags)) => {
            let path = crate::fetch(&flags.name, &flags.options(), terminal.catch_interrupt())?;
            format!("{}\n", path.display())
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "glassgraph", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
    })
}
