//! The `errors` command, which lists every distinct exception and ERROR.

use yarndiag::{Result, extract, render};

use crate::context::Context;
use crate::options::{FormatOptions, TextOrJson};
use crate::progress::with_progress;
use crate::selection::ChosenLogs;
use crate::terminal::{print, warn, width};

const EXAMPLES: &str = "\
Examples:
  yarndiag errors application_1700000000000_0007
  yarndiag errors dump.txt --role worker --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    logs: ChosenLogs,
    #[command(flatten, next_help_heading = "Output")]
    output: FormatOptions<TextOrJson>,
}

pub fn run(context: &Context, Arguments { logs, output }: &Arguments) -> Result<()> {
    let (library, inputs) = (context.library()?, logs.open(&context.stores, false)?);
    let (errors, warnings) =
        with_progress(inputs, |inputs| extract::errors(inputs, &library, &logs.selection()))?;
    print(match output.format {
        TextOrJson::Text => render::errors(&errors, width()),
        TextOrJson::Json => render::json(&errors),
    })?;
    warn(&warnings);
    Ok(())
}
