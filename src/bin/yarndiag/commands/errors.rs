//! The `errors` command, which lists every distinct exception and ERROR.

use yarndiag::{Result, extract, render};

use crate::context::Context;
use crate::options::{FormatOptions, HistoryOptions, TextOrJson};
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
    #[command(flatten)]
    history: HistoryOptions,
    #[command(flatten, next_help_heading = "Output")]
    output: FormatOptions<TextOrJson>,
}

pub fn run(context: &Context, Arguments { logs, history, output }: &Arguments) -> Result<()> {
    let (library, history) = (context.library()?, history.open(&context.stores)?);
    // YARN's report has the name of the job, by which the history is searched.
    let inputs = logs.open(&context.stores, history.is_some())?;
    let (errors, warnings) = with_progress(inputs, |inputs| {
        extract::errors(inputs, &library, &logs.selection(), history.as_ref())
    })?;
    print(match output.format {
        TextOrJson::Text => render::errors(&errors, width()),
        TextOrJson::Json => render::json(&errors),
    })?;
    warn(&warnings);
    Ok(())
}
