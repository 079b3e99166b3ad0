//! The `report` command, which adds up stored verdicts.

use std::num::NonZero;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use yarndiag::report::render::Table;
use yarndiag::report::{self, Options};
use yarndiag::{Error, Result, render};

use crate::context::Context;
use crate::criteria::CriteriaOptions;
use crate::inputs;
use crate::options::{FormatOptions, Lang};
use crate::progress::with_progress;
use crate::terminal::{print, tell, warn, width};

/// The default number of rows in each HTML table. A browser sorts this many without a noticeable delay.
const ROWS_IN_PAGE: usize = 1000;

const EXAMPLES: &str = "\
Examples:
  yarndiag report verdicts.jsonl
  yarndiag report verdicts.jsonl --table hosts --since 7d
  yarndiag report verdicts.jsonl --user etl --cause jvm.heap-exhausted
  yarndiag report verdicts.jsonl --format html --lang zh > report.html";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Text,
    Json,
    Csv,
    Html,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files that `scan` or `--json` wrote, or folders of them. They may be compressed. With no FILE, or with -,
    /// standard input is read
    #[arg(id = inputs::ID, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    output: FormatOptions<Format>,
    /// Print only this table, as text or CSV [default for CSV: causes]
    #[arg(long, value_parser = table_parser())]
    table: Option<Table>,
    /// Show at most N rows of each table, and draft at most N patterns
    #[arg(long, value_name = "N")]
    top: Option<NonZero<usize>>,
    /// Print only draft patterns for the failures that no pattern matches, as a file for --patterns
    #[arg(long, conflicts_with = "table")]
    drafts: bool,
    /// The language of the report [default: en, with titles and fixes as they were stored]
    #[arg(long, alias = "language", value_enum, ignore_case = true)]
    lang: Option<Lang>,
    /// Replace names and quoted data with placeholders, for readers outside your company
    #[arg(long, alias = "anonymise", conflicts_with = "drafts")]
    anonymize: bool,
    /// Look for new and spiking causes in the last DAYS days of the data [default: 7, or 1 if the data covers
    /// less than two weeks]
    #[arg(long, value_name = "DAYS")]
    period: Option<NonZero<u16>>,
    #[command(flatten)]
    criteria: CriteriaOptions,
    /// Only this job's applications. Dates and run ids in NAME are ignored, so orders-2025-12-31 and 'orders-*'
    /// are the same job. Repeat it for several jobs
    #[arg(long, value_name = "NAME")]
    job: Vec<String>,
    /// List the applications that have this root cause. CAUSE is a fingerprint or a pattern's id, as the table
    /// of causes shows them
    #[arg(long, conflicts_with_all = ["table", "drafts"])]
    cause: Option<String>,
}

fn table_parser() -> impl TypedValueParser<Value = Table> {
    PossibleValuesParser::new(Table::ALL.map(Table::name))
        .try_map(|name| Table::ALL.into_iter().find(|table| table.name() == name).ok_or("no such table"))
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<()> {
    if let Some(mistake) = arguments.mistake() {
        return Err(Error::Refused(mistake.into()));
    }
    let library = match (context.patterns.is_empty(), arguments.lang) {
        (true, _) => None,
        (false, Some(_)) => Some(context.library()?),
        // This is not an error, so that a shell alias can add a team's `--patterns` to every command.
        (false, None) => {
            tell(
                "`report` uses --patterns only to translate with --lang; to match them, give them to `scan`",
            );
            None
        }
    };
    let top = arguments.top.map(NonZero::get);
    let mut options = Options::default();
    (options.criteria, options.period_days) = (arguments.criteria.criteria()?, arguments.period);
    (options.jobs, options.cause) = (arguments.job.clone(), arguments.cause.clone());
    options.drafts = top.unwrap_or(options.drafts);
    options.language = arguments.lang.map(Into::into);
    options.patterns = library.as_ref().map(|library| library.patterns());
    let mut report = with_progress(inputs::files(&arguments.files, &context.stores)?, |inputs| {
        report::add_up(inputs, &options)
    })?;
    // The warnings tell the user which file to look at, so standard error gets them before they are anonymized.
    let warnings: Vec<_> = report.warnings.iter().map(ToString::to_string).collect();
    if arguments.anonymize {
        report.anonymize();
    }
    let table = arguments.table.or(arguments.cause.as_ref().map(|_| Table::CauseApplications));
    print(match arguments.output.format {
        Format::Text if arguments.drafts => {
            let drafts = report::render::drafts(&report);
            if drafts.is_empty() {
                tell("there is no draft; `--table no-pattern` says why");
            }
            drafts
        }
        Format::Text => report::render::text(&report, table, top, width()),
        Format::Json => render::json(&report),
        Format::Csv => {
            report::render::csv(&report, table.unwrap_or(Table::Causes), top.unwrap_or(usize::MAX))
        }
        Format::Html => report::render::html(&report, top.unwrap_or(ROWS_IN_PAGE)),
    })?;
    // The warnings come last, so that the tables don't scroll them out of view.
    warn(&warnings);
    Ok(())
}

impl Arguments {
    /// What is wrong with the combination of options, if anything.
    fn mistake(&self) -> Option<&'static str> {
        if self.table.is_some() && matches!(self.output.format, Format::Json | Format::Html) {
            Some("--table is for text and CSV; JSON and HTML hold every table")
        } else if self.drafts && self.output.format != Format::Text {
            Some("--drafts prints TOML, and takes no other format")
        } else {
            None
        }
    }
}
