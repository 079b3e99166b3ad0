//! What `yarndiag` does without a command: it diagnoses the inputs and prints a verdict for each application.

use std::io::Write;
use std::path::PathBuf;

use yarndiag::cluster::{self, Followed, Update};
use yarndiag::render::{self, NewFindings, Verbosity};
use yarndiag::verdict::{Language, Outcome};
use yarndiag::{Answer, Error, Extras, Input, Jars, Library, Masked, Result, Verdict};

use crate::context::Context;
use crate::exit::Exit;
use crate::inputs::{self, Inputs};
use crate::options::{FormatOptions, HistoryOptions, Lang};
use crate::progress::with_progress;
use crate::terminal::{height, print, tell, warn, width};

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
    /// Watch the application with this id until it ends. Findings are printed as they appear, and then the verdict
    #[arg(short, long)]
    follow: bool,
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
    let (library, stores) = (context.library()?, &context.stores);
    if !arguments.follow {
        let inputs = arguments.inputs.logs_and_report(stores)?;
        let verdicts = arguments.print_verdicts(inputs, &library, &arguments.extras(context, &library)?)?;
        return Ok(arguments.exit(&verdicts));
    }
    let (id, others) = arguments.inputs.followed_and_others(stores)?;
    let (extras, mut findings) = (arguments.extras(context, &library)?, NewFindings::default());
    let Followed { found, saw_end, .. } = cluster::follow(id, stores, |update| match update {
        Update::Inputs(inputs) => arguments.print_new_findings(inputs, &library, &mut findings),
        // A notice names hosts, which only a verdict can replace.
        Update::Notice(_) if arguments.anonymize => Ok(()),
        Update::Notice(notice) => {
            tell(&arguments.lang.map_or(Language::English, Language::from).say(notice));
            Ok(())
        }
    })?;
    let inputs = found.into_inputs().into_iter().chain(others).collect();
    if !findings.is_empty() && arguments.output.format == Format::Text {
        print("\n")?;
    }
    let verdicts = arguments.print_verdicts(inputs, &library, &extras)?;
    let has_ended =
        |it: &Masked<Verdict>| matches!(it.outcome, Outcome::Failed | Outcome::Succeeded | Outcome::Killed);
    if !saw_end && !verdicts.iter().any(has_ended) {
        return Err(Error::NotFound(format!(
            "{id} was not followed to its end, since no ResourceManager answers"
        )));
    }
    Ok(arguments.exit(&verdicts))
}

impl Arguments {
    fn print_verdicts(
        &self,
        inputs: Vec<Input>,
        library: &Library,
        extras: &Extras,
    ) -> Result<Vec<Masked<Verdict>>> {
        let Answer { mut verdicts, are_stored, mut warnings } =
            with_progress(inputs, |inputs| yarndiag::answer(inputs, library, extras))?;
        warnings.extend(self.translate(&mut verdicts, library));
        let options = self.prepare(&mut verdicts, are_stored);
        print(match self.output.format {
            Format::Text => render::text(&verdicts, &options),
            Format::Json => verdicts.iter().map(render::json).collect(),
            Format::Markdown => render::markdown(&verdicts, &options),
            Format::Html => render::html(&verdicts, &options),
        })?;
        warn(&warnings);
        Ok(verdicts)
    }

    /// Beside any format but text they go to standard error, so that standard output stays one document.
    fn print_new_findings(
        &self,
        inputs: Vec<Input>,
        library: &Library,
        findings: &mut NewFindings,
    ) -> Result<()> {
        let mut verdicts = yarndiag::answer(inputs, library, &Extras::default())?.verdicts;
        self.translate(&mut verdicts, library);
        let options = self.prepare(&mut verdicts, false);
        let text: String = verdicts.iter().map(|verdict| findings.text(verdict, &options)).collect();
        match self.output.format {
            // Without a reader there is no point in going on, unless the exit code is waited for.
            Format::Text if !self.exit_code => Ok(anstream::stdout().write_all(text.as_bytes())?),
            Format::Text => print(text),
            _ => anstream::stderr().write_all(text.as_bytes()).or(Ok(())),
        }
    }

    /// Anonymizes the verdicts if that was asked for, and returns the options to render them with.
    fn prepare(&self, verdicts: &mut [Masked<Verdict>], are_stored: bool) -> render::Options {
        let verbosity =
            [Verbosity::Brief, Verbosity::Findings, Verbosity::Traces][usize::from(self.verbose.min(2))];
        // The names go into suggested `yarndiag cat` commands. They are left out of tickets, whose readers don't
        // have these paths, and for a stored verdict, whose file holds no logs.
        let is_text = self.output.format == Format::Text;
        let mut inputs = if is_text && !are_stored { self.inputs.masked_names() } else { Vec::new() };
        if self.anonymize {
            yarndiag::anonymize(verdicts, &mut inputs);
        }
        let mut options = render::Options::default();
        (options.width, options.height, options.verbosity, options.inputs) =
            (width(), height(), verbosity, inputs);
        options
    }

    fn exit(&self, verdicts: &[Masked<Verdict>]) -> Exit {
        if self.exit_code && verdicts.iter().any(|verdict| verdict.is_failure()) {
            Exit::Failed
        } else {
            Exit::Done
        }
    }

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
