//! The `merge` command, which prints the records of all containers in the order of their times.

use jiff::SignedDuration;
use yarndiag::extract::{self, Level, RecordFilter, WrittenTime, parse_duration};
use yarndiag::{Extras, Result};

use crate::context::Context;
use crate::log_output::{self, Shown};
use crate::options::{FormatOptions, HistoryOptions, TextOrJson};
use crate::progress::with_progress;
use crate::selection::ChosenLogs;

const EXAMPLES: &str = "\
Examples:
  yarndiag merge application_1700000000000_0007 --before-cause 30s
  yarndiag merge dump.txt --since 03:12 --until 03:14:30 --level warn
  yarndiag merge dump.txt client.log --host worker3 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Only records from this time on, such as 03:12:07 or 2025-12-31T03:12, on the master's clock
    #[arg(long, value_name = "TIME")]
    since: Option<WrittenTime>,
    /// Only records up to the end of this time
    #[arg(long, value_name = "TIME")]
    until: Option<WrittenTime>,
    /// Only records from this long before the verdict's cause up to it, such as 30s or 5m
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    before_cause: Option<SignedDuration>,
    /// Only records from the cause up to this long after it. Give both to see both sides
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    after_cause: Option<SignedDuration>,
    /// Only records at this level or above: debug, info, warn or error
    #[arg(long)]
    level: Option<Level>,
    #[command(flatten)]
    logs: ChosenLogs,
    #[command(flatten)]
    history: HistoryOptions,
    #[command(flatten, next_help_heading = "Output")]
    output: FormatOptions<TextOrJson>,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    let Arguments { since, until, before_cause, after_cause, level, ref logs, ref history, ref output } =
        *arguments;
    let filter = RecordFilter { since, until, before_cause, after_cause, level };
    let (library, mut extras) = (context.library()?, Extras::default());
    // The cause must be the one that a verdict gives, which the history and YARN's report may decide.
    extras.history = history.open(&context.stores)?;
    let inputs = logs.open(&context.stores, filter.needs_cause())?;
    let found = with_progress(inputs, |inputs| {
        extract::merge(inputs, &library, &logs.selection(), &filter, &extras)
    })?;
    log_output::print(found, Shown::Lines, output.format)
}
