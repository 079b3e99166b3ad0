//! The `grep` command, which searches all containers' logs.

use yarndiag::Result;
use yarndiag::extract::{self, Search};

use crate::context::Context;
use crate::exit::Exit;
use crate::log_output::{self, Shown};
use crate::options::{FormatOptions, TextOrJson};
use crate::progress::with_progress;
use crate::selection::ChosenLogs;

const EXAMPLES: &str = "\
Examples:
  yarndiag grep -i 'timed? ?out' application_1700000000000_0007
  yarndiag grep --records OutOfMemoryError dump.txt --role worker
  yarndiag grep -c -F 'Lost task' dump.txt
  yarndiag grep -C 3 'Checkpoint 17' dump.txt --am --json

Exits with code 1 if nothing matches.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, args_override_self = true, group = clap::ArgGroup::new("around").multiple(true))]
pub struct Arguments {
    /// What to search for, in the syntax of `grep -E` and ripgrep. Put -- before one that starts with a dash
    #[arg(value_name = "REGEX")]
    pattern: String,
    /// Ignore case
    #[arg(short, long)]
    ignore_case: bool,
    /// Take REGEX as plain text
    #[arg(short = 'F', long)]
    fixed_strings: bool,
    /// Match only whole words
    #[arg(short, long)]
    word_regexp: bool,
    /// Choose the lines that don't match
    #[arg(short = 'v', long)]
    invert_match: bool,
    /// grep's -E and -n, which people type out of habit. They ask for what always holds here.
    #[arg(short = 'E', short_alias = 'n', hide = true)]
    habit: bool,
    #[command(flatten)]
    logs: ChosenLogs,
    #[command(flatten, next_help_heading = "Output")]
    output: FormatOptions<TextOrJson>,
    /// Print the whole record of each match, with its stack trace
    #[arg(long, group = "around")]
    records: bool,
    /// Print N lines after each match
    #[arg(short = 'A', long, value_name = "N", group = "around")]
    after_context: Option<usize>,
    /// Print N lines before each match
    #[arg(short = 'B', long, value_name = "N", group = "around")]
    before_context: Option<usize>,
    /// Print N lines before and after each match
    #[arg(short = 'C', long, value_name = "N", group = "around")]
    context: Option<usize>,
    /// Print only how many lines match in each log that has any
    #[arg(short, long, conflicts_with = "around")]
    count: bool,
    /// Print only the names of the logs that have a match
    #[arg(short = 'l', long, conflicts_with_all = ["around", "count"])]
    files_with_matches: bool,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Exit> {
    let Arguments { pattern, logs, output, count, files_with_matches, .. } = arguments;
    let search = Search {
        pattern: pattern.clone(),
        ignores_case: arguments.ignore_case,
        is_fixed: arguments.fixed_strings,
        whole_words: arguments.word_regexp,
        is_inverted: arguments.invert_match,
        before: arguments.before_context.or(arguments.context).unwrap_or(0),
        after: arguments.after_context.or(arguments.context).unwrap_or(0),
        whole_records: arguments.records,
        with_times: output.format == TextOrJson::Json,
        only_counts: *count || *files_with_matches,
        ..Search::default()
    };
    let (library, inputs) = (context.library()?, logs.open(&context.stores, false)?);
    let mut found =
        with_progress(inputs, |inputs| extract::grep(inputs, &library, &logs.selection(), &search))?;
    let exit = if found.counts.is_empty() { Exit::Failed } else { Exit::Done };
    if found.counts.is_empty() && !search.is_fixed && pattern.contains(r"\|") {
        found.warnings.push(r"\| matches the character |; for either of two texts, write a|b".into());
    }
    let shown = match (count, files_with_matches) {
        (true, _) => Shown::Counts,
        (_, true) => Shown::Names,
        _ if search.has_context() => Shown::Groups,
        _ => Shown::Lines,
    };
    log_output::print(found, shown, output.format).map(|()| exit)
}
