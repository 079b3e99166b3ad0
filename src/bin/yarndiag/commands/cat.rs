//! The `cat` command, which prints logs byte for byte.

use std::io::{self, BufWriter};

use yarndiag::{Result, extract};

use crate::context::Context;
use crate::progress::ReadProgress;
use crate::selection::ChosenLogs;
use crate::terminal::warn;

const EXAMPLES: &str = "\
Examples:
  yarndiag cat application_1700000000000_0007 --am --log-type stderr
  yarndiag cat dump.txt --container 01_000002 --lines -20
  yarndiag cat client.log --lines 120-160";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    logs: ChosenLogs,
}

pub fn run(context: &Context, Arguments { logs }: &Arguments) -> Result<()> {
    let library = context.library()?;
    let (progress, inputs) = ReadProgress::watch(logs.open(&context.stores, false)?);
    let mut out = BufWriter::new(progress.until_writing(io::stdout().lock()));
    let warnings = extract::cat(inputs, &library, &logs.selection(), &mut out)?;
    drop(out);
    warn(&warnings);
    Ok(())
}
