//! The main job, which has no command's name.

use std::path::PathBuf;

use yarndiag::render::{self, Verbosity};
use yarndiag::verdict::Outcome;
use yarndiag::{Answer, Error, Extras, Jars, Library, Result, Verdict};

use crate::Exit;
use crate::args::{Form, Lang};
use crate::context::Context;
use crate::inputs::Inputs;
use crate::progress::shown;
use crate::terminal::{print, warn, width};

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
    /// Say which of these jars, or of the jars in these folders, hold the class that the cause is about
    #[arg(long, value_name = "PATH", num_args = 1..)]
    jars: Vec<PathBuf>,
    /// Say what differs from the logs of a good run
    #[arg(long, value_name = "GOOD_RUN")]
    baseline: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "Output")]
    form: Form<Format>,
    /// Add every finding, the harmless ones too, and the containers; twice, whole traces
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
    /// Also say how the outcome and the cause were chosen, and why the other faults lost
    #[arg(long)]
    why: bool,
    /// The language of the explanations and fixes [default: en, or a stored verdict's own]
    #[arg(long, alias = "language", value_enum, ignore_case = true)]
    lang: Option<Lang>,
    /// Keep only what is safe in a public issue, with stand-ins for names and quoted data
    #[arg(long, alias = "anonymise")]
    anonymize: bool,
    /// Exit with 1 if an application failed
    #[arg(long)]
    exit_code: bool,
}

pub fn run(context: &Context, arguments: &Arguments) -> Result<Exit> {
    let (library, format) = (context.library()?, arguments.form.format);
    let inputs = arguments.inputs.all(&context.stores)?;
    let extras = arguments.extras(context, &library)?;
    let Answer { mut verdicts, are_stored, warnings } =
        shown(inputs, |inputs| yarndiag::answer(inputs, &library, &extras))?;
    arguments.reword(&mut verdicts, &library)?;
    let verbosity =
        [Verbosity::Brief, Verbosity::Findings, Verbosity::Traces][usize::from(arguments.verbose.min(2))];
    // A ticket's reader has no use for this machine's paths, and a stored verdict's file holds no logs.
    let names = arguments.inputs.names.iter().filter(|_| format == Format::Text && !are_stored);
    let mut inputs: Vec<_> = names.map(|name| yarndiag::mask_secrets(&name.to_string_lossy())).collect();
    if arguments.anonymize {
        yarndiag::anonymize(&mut verdicts, &mut inputs);
    }
    let options = render::Options { width: width(), verbosity, inputs };
    print(match format {
        Format::Text => render::text(&verdicts, &options),
        Format::Json => verdicts.iter().map(render::json).collect(),
        Format::Markdown => render::markdown(&verdicts, &options),
        Format::Html => render::html(&verdicts, &options),
    })?;
    warn(&warnings);
    let failed = verdicts.iter().any(|verdict| verdict.outcome == Outcome::Failed);
    Ok(if arguments.exit_code && failed { Exit::Failed } else { Exit::Done })
}

impl Arguments {
    fn reword(&self, verdicts: &mut [Verdict], library: &Library) -> Result<()> {
        let Some(language) = self.lang.map(Into::into) else { return Ok(()) };
        yarndiag::translate(verdicts, language, library);
        if verdicts.iter().any(|verdict| verdict.language != language) {
            return Err(Error::Refused(
                "this verdict was stored in Chinese and can't be put back into English; explain its logs again".into(),
            ));
        }
        Ok(())
    }

    fn extras(&self, Context { stores, .. }: &Context, library: &Library) -> Result<Extras> {
        let mut extras = Extras::default();
        extras.jars = Jars::at(&stores.places(&self.jars)?)?;
        if !self.baseline.is_empty() {
            let inputs = Inputs::of(&self.baseline).all(stores)?;
            extras.baseline = Some(shown(inputs, |inputs| yarndiag::baseline(inputs, library))?);
        }
        extras.passages = self.form.format != Format::Text || self.verbose > 1;
        extras.reasoning = self.why;
        Ok(extras)
    }
}
