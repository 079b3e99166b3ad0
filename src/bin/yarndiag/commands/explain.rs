//! What `yarndiag` does without a command: it diagnoses the inputs and prints a verdict for each application.

use std::path::PathBuf;

use yarndiag::render::{self, Verbosity};
use yarndiag::{Answer, Extras, Jars, Library, Masked, Result, Verdict};

use crate::context::Context;
use crate::exit::Exit;
use crate::inputs::{self, Inputs};
use crate::options::{FormatOptions, HistoryOptions, Lang};
use crate::progress::with_progress;
use crate::terminal::{height, print, warn, width};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    #[value(alias = "txt")]
    Text,
    Json,
    #[value(alias = "md")]
    Markdown,
    Html,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten, next_help_heading = "Input")]
    inputs: Inputs,
    /// If the cause is a missing or conflicting class, look for it in these jars or folders of jars
    #[arg(long, value_name = "PATH", num_args = 1..)]
    jars: Vec<PathBuf>,
    /// Compare with the logs of a good run, and show what changed
    #[arg(long, value_name = "GOOD_RUN")]
    baseline: Vec<PathBuf>,
    #[command(flatten)]
    history: HistoryOptions,
    #[command(flatten, next_help_heading = "Output")]
    output: FormatOptions<Format>,
    /// Also show every finding, including harmless ones, and the containers. -vv adds full stack traces
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    /// Also show how the outcome and the cause were chosen, and why the other errors were ruled out
    #[arg(long)]
    why: bool,
    /// The language of the explanations and fixes [default: en, or the language of a stored verdict]
    #[arg(long, alias = "language", value_enum, ignore_case = true)]
    lang: Option<Lang>,
    /// Make the output safe for a public issue, by replacing names and quoted data with placeholders
    #[arg(long, alias = "anonymise")]
    anonymize: bool,
    /// Exit with code 1 if an application failed, is stuck, or has a root cause, as one in a restart loop does
    #[arg(long)]
    exit_code: bool,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Exit> {
    let (library, format) = (context.library()?, arguments.output.format);
    let inputs = arguments.inputs.logs_and_report(&context.stores)?;
    let extras = arguments.extras(context, &library)?;
    let Answer { mut verdicts, are_stored, mut warnings } =
        with_progress(inputs, |inputs| yarndiag::answer(inputs, &library, &extras))?;
    warnings.extend(arguments.translate(&mut verdicts, &library));
    let verbosity =
        [Verbosity::Brief, Verbosity::Findings, Verbosity::Traces][usize::from(arguments.verbose.min(2))];
    // The names go into suggested `yarndiag cat` commands. They are left out of tickets, whose readers don't have
    // these paths, and for a stored verdict, whose file holds no logs.
    let mut inputs =
        if format == Format::Text && !are_stored { arguments.inputs.masked_names() } else { Vec::new() };
    if arguments.anonymize {
        yarndiag::anonymize(&mut verdicts, &mut inputs);
    }
    let mut options = render::Options::default();
    (options.width, options.verbosity, options.inputs) = (width(), verbosity, inputs);
    options.height = height();
    print(match format {
        Format::Text => render::text(&verdicts, &options),
        Format::Json => verdicts.iter().map(render::json).collect(),
        Format::Markdown => render::markdown(&verdicts, &options),
        Format::Html => render::html(&verdicts, &options),
    })?;
    warn(&warnings);
    let failed = verdicts.iter().any(|verdict| verdict.is_failure());
    Ok(if arguments.exit_code && failed { Exit::Failed } else { Exit::Done })
}

impl Arguments {
    /// Returns a warning if a stored verdict can't be given wholly in the language that was asked for.
    fn translate(&self, verdicts: &mut [Masked<Verdict>], library: &Library) -> Option<String> {
        let language = self.lang?.into();
        let mut is_whole = true;
        verdicts.iter_mut().for_each(|verdict| is_whole &= verdict.translate(language, library));
        let warning = "a stored verdict stays wholly or partly in the language that it was stored in, because another \
                       release or a pattern that is not loaded worded it; to translate it, run yarndiag on its logs again";
        (!is_whole).then(|| warning.into())
    }

    fn extras(&self, Context { stores, .. }: &Context, library: &Library) -> Result<Extras> {
        let mut extras = Extras::default();
        extras.jars = Jars::at(&stores.resolve_all(&self.jars)?)?;
        extras.baseline = inputs::baseline(&self.baseline, stores, library)?;
        extras.history = self.history.open(stores)?;
        extras.passages = self.output.format != Format::Text || self.verbose > 1;
        extras.reasoning = self.why;
        Ok(extras)
    }
}
