//! The `cat` command.

use std::io::{self, BufWriter};

use yarndiag::Result;
use yarndiag::extract::{self, Selection};
use yarndiag::ids::ContainerId;

use crate::context::Context;
use crate::inputs::Inputs;
use crate::progress::Progress;
use crate::terminal::warn;

const EXAMPLES: &str = "\
Examples:
  yarndiag cat application_1700000000000_0007 --am --log-type stderr
  yarndiag cat dump.txt --container container_1700000000000_0007_01_000002";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// Only this container's logs
    #[arg(long, value_name = "ID")]
    container: Option<ContainerId>,
    /// Only logs of this name, such as stderr
    #[arg(long, value_name = "NAME")]
    log_type: Option<String>,
    /// Only the ApplicationMaster's logs, of every attempt
    #[arg(long)]
    am: bool,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let Arguments { inputs, container, log_type, am } = arguments;
    let selection = Selection { container: *container, log_type: log_type.clone(), masters: *am };
    let library = context.library()?;
    let (progress, inputs) = Progress::of(inputs.logs(&context.stores)?);
    let mut out = BufWriter::new(progress.until_writing(io::stdout().lock()));
    let warnings = extract::cat(inputs, &library, &selection, &mut out)?;
    drop(out);
    warn(&warnings);
    Ok(())
}
