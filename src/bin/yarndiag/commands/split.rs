//! The `split` command, which writes each log to a file of its own.

use std::path::PathBuf;

use yarndiag::{Result, extract};

use crate::context::Context;
use crate::inputs::Inputs;
use crate::progress::with_progress;
use crate::terminal::{tell, warn};

const EXAMPLES: &str = "\
Examples:
  yarndiag split application_1700000000000_0007 --out logs
  yarndiag split dump.txt.gz --out logs";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// The folder to write to. Files that already exist are never overwritten
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,
}

pub fn run(context: &Context, Arguments { inputs, out }: &Arguments) -> Result<()> {
    let (files, warnings) =
        with_progress(inputs.logs(&context.stores)?, |inputs| extract::split(inputs, out))?;
    warn(&warnings);
    tell(&format!("wrote {files} log{} to {}", if files == 1 { "" } else { "s" }, out.display()));
    Ok(())
}
