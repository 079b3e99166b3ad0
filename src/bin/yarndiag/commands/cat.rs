//! The `cat` command, which prints logs byte for byte.

use std::io::{self, BufWriter};

use yarndiag::Result;
use yarndiag::extract::{self, LineRange, Selection};
use yarndiag::ids::ContainerId;

use crate::context::Context;
use crate::inputs::Inputs;
use crate::progress::ReadProgress;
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
    /// Only logs with this name, such as stderr
    #[arg(long, value_name = "NAME")]
    log_type: Option<String>,
    /// Only the ApplicationMaster's logs, from every attempt
    #[arg(long)]
    am: bool,
    /// Only this file in a folder or an archive, by the name that a verdict gives it
    #[arg(long, value_name = "NAME")]
    input: Option<String>,
    /// Only part N, as a verdict numbers it. With --container, it picks one copy of a log that the input holds
    /// more than once. Without, it picks one block of the text that belongs to no container, such as client output
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    part: Option<u32>,
    /// Only these lines of each log, counted from 1: 120-160, 120, or 120- for line 120 to the end
    #[arg(long, value_name = "A-B", allow_hyphen_values = true)]
    lines: Option<LineRange>,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let Arguments { inputs, container, log_type, am, input, part, lines } = arguments;
    let (log_type, input) = (log_type.clone(), input.clone());
    let selection =
        Selection { container: *container, log_type, masters: *am, input, part: *part, lines: *lines };
    let library = context.library()?;
    // The ResourceManager's report is not a log, so it is printed only if `--input` names it.
    let open = if selection.input.is_some() { Inputs::logs_and_report } else { Inputs::logs };
    let (progress, inputs) = ReadProgress::watch(open(inputs, &context.stores)?);
    let mut out = BufWriter::new(progress.until_writing(io::stdout().lock()));
    let warnings = extract::cat(inputs, &library, &selection, &mut out)?;
    drop(out);
    warn(&warnings);
    Ok(())
}
