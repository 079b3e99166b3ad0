//! The `ls` command, which lists the containers and their logs.

use yarndiag::{Result, extract, render};

use crate::context::Context;
use crate::inputs::Inputs;
use crate::options::{FormatOptions, TextOrJson};
use crate::progress::with_progress;
use crate::terminal::{print, warn, width};

const EXAMPLES: &str = "\
Examples:
  yarndiag ls application_1700000000000_0007
  yarndiag ls dump.txt --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: FormatOptions<TextOrJson>,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let library = context.library()?;
    let listing =
        with_progress(arguments.inputs.logs(&context.stores)?, |inputs| extract::list(inputs, &library))?;
    warn(&listing.warnings);
    print(match arguments.output.format {
        TextOrJson::Text => render::containers(&listing.containers, width()),
        TextOrJson::Json => render::json(&listing.containers),
    })
}
