//! The `cat` command.

use std::io::{self, BufWriter};

use yarndiag::Result;
use yarndiag::extract::{self, Lines, Selection};
use yarndiag::ids::ContainerId;

use crate::context::Context;
use crate::inputs::Inputs;
use crate::progress::Progress;
use crate::terminal::warn;

const EXAMPLES: &str = "\
Examples:
  yarndiag cat application_1700000000000_0007 --am --log-type stderr
  yarndiag cat dump.txt --container container_1700000000000_0007_01_000002
  yarndiag cat client.log --lines 120-160";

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
    /// Only this file of a folder or an archive, as a verdict names it
    #[arg(long, value_name = "NAME")]
    input: Option<String>,
    /// The Nth copy of a container's log or, without --container, the Nth text outside a file's logs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    part: Option<u32>,
    /// Only these lines of each log, counted from 1: 120-160, 120, or 120- for all from there
    #[arg(long, value_name = "A-B", allow_hyphen_values = true)]
    lines: Option<Lines>,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let Arguments { inputs, container, log_type, am, input, part, lines } = arguments;
    let (log_type, input) = (log_type.clone(), input.clone());
    let selection =
        Selection { container: *container, log_type, masters: *am, input, part: *part, lines: *lines };
    let library = context.library()?;
    // YARN's report is no log, and is printed only if it is named.
    let open = if selection.input.is_some() { Inputs::all } else { Inputs::logs };
    let (progress, inputs) = Progress::of(open(inputs, &context.stores)?);
    let mut out = BufWriter::new(progress.until_writing(io::stdout().lock()));
    let warnings = extract::cat(inputs, &library, &selection, &mut out)?;
    drop(out);
    warn(&warnings);
    Ok(())
}
