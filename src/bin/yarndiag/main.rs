mod args;
mod inputs;
mod progress;
mod report;
mod scan;

use std::io::{self, BufWriter, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use yarndiag::extract::{self, Selection};
use yarndiag::render::Verbosity;
use yarndiag::store::Stores;
use yarndiag::verdict::{Language, Outcome};
use yarndiag::{Error, Extras, Jars, Library, Result, Verdict, render};

use self::args::{Cli, Command, Format, Lang, Patterns};
use self::progress::{Progress, shown};

/// The width of text that goes to a file or a pipe, unless `COLUMNS` says otherwise.
const DEFAULT_WIDTH: usize = 100;

#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
    Unusable = 2,
}

fn main() -> ExitCode {
    let exit = run(&Cli::parse()).unwrap_or_else(|error| match error {
        Error::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => Exit::Done,
        error => {
            tell(&error.to_string().lines().map(render::inert).collect::<Vec<_>>().join("\n  "));
            Exit::Unusable
        }
    });
    ExitCode::from(exit as u8)
}

fn run(cli: &Cli) -> Result<Exit> {
    if cli.format() == Format::Csv && !matches!(cli.command, Some(Command::Report(_))) {
        return Err(Error::Refused("only `yarndiag report` writes CSV".into()));
    }
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    let threads = cli.threads.map_or_else(cores, usize::from);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(yarndiag::MAX_THREADS));
    if let Err(error) = pool.use_current_thread().build_global() {
        tell(&format!("cannot start threads: {error}; --threads 1 needs none"));
        return Ok(Exit::Unusable);
    }
    let stores = Stores::from_env();
    let library = || Library::with_places(&stores.places(&cli.patterns)?);
    // Freeing the patterns and their regexes just before the process ends would only cost time.
    let Some(command) = &cli.command else { return explain(cli, &stores, &ManuallyDrop::new(library()?)) };
    if let Some(path) = cli.inputs.paths.first() {
        tell(&format!(
            "name inputs after the command, not before it: {}",
            render::inert(&path.to_string_lossy())
        ));
        return Ok(Exit::Unusable);
    }
    match command {
        Command::Ls(inputs) => {
            let listing = shown(inputs::logs(&inputs.paths, cli.app, &stores)?, |inputs| {
                extract::list(inputs, &library()?)
            })?;
            warn(&listing.warnings);
            let containers = &listing.containers;
            print(&if cli.wants_json() {
                render::json(containers)
            } else {
                render::containers(containers, width())
            })?;
        }
        Command::Cat { inputs, container, log_type, am } => {
            let selection = Selection { container: *container, log_type: log_type.clone(), masters: *am };
            let (progress, inputs) = Progress::of(inputs::logs(&inputs.paths, cli.app, &stores)?);
            let mut out = BufWriter::new(progress.until_writing(io::stdout().lock()));
            let warnings = extract::cat(inputs, &library()?, &selection, &mut out)?;
            drop(out);
            warn(&warnings);
        }
        Command::Split { inputs, out } => {
            let (files, warnings) =
                shown(inputs::logs(&inputs.paths, cli.app, &stores)?, |inputs| extract::split(inputs, out))?;
            warn(&warnings);
            tell(&format!("wrote {files} log{} to {}", if files == 1 { "" } else { "s" }, out.display()));
        }
        Command::Scan(arguments) => return scan::run(cli, &stores, arguments),
        Command::Report(arguments) => return report::run(cli, &stores, arguments),
        Command::Patterns(Patterns::List) => print(&render::patterns(library()?.patterns(), width()))?,
        Command::Patterns(Patterns::Show { id }) => print(&render::pattern(library()?.get(id)?, width()))?,
        Command::Patterns(Patterns::Catalog) => print(&render::catalog(library()?.patterns()))?,
        Command::Patterns(Patterns::Test { dir }) => {
            let library =
                Library::with_places(&stores.places(&[cli.patterns.as_slice(), dir.as_slice()].concat())?)?;
            let failures = library.test();
            let lines: String = failures.iter().map(|failure| render::inert(failure) + "\n").collect();
            print(&format!(
                "{lines}{} patterns tested, {} failures\n",
                library.patterns().len(),
                failures.len()
            ))?;
            return Ok(if failures.is_empty() { Exit::Done } else { Exit::Failed });
        }
        Command::Schema => print(&render::json(&Verdict::schema()))?,
    }
    Ok(Exit::Done)
}

fn explain(cli: &Cli, stores: &Stores, library: &Library) -> Result<Exit> {
    let jars = Jars::at(&stores.places(&cli.jars)?)?;
    if cli.inputs.paths.is_empty() && io::stdin().is_terminal() {
        Cli::command().write_help(&mut io::stderr())?;
        return Ok(Exit::Unusable);
    }
    let (inputs, mut extras) = (inputs::all(&cli.inputs.paths, cli.app, stores)?, Extras::default());
    extras.jars = jars;
    if !cli.baseline.is_empty() {
        extras.baseline = Some(shown(inputs::all(&cli.baseline, None, stores)?, |inputs| {
            yarndiag::baseline(inputs, library)
        })?);
    }
    extras.passages = cli.format() != Format::Text || cli.verbose > 1;
    let mut verdicts = shown(inputs, |inputs| yarndiag::explain_with(inputs, library, &extras))?;
    for verdict in &mut verdicts {
        verdict.translate(if cli.lang == Lang::Zh { Language::Chinese } else { Language::English }, library);
        if cli.anonymize {
            verdict.anonymize();
        }
    }
    let verbosity =
        [Verbosity::Brief, Verbosity::Findings, Verbosity::Traces][usize::from(cli.verbose.min(2))];
    let inputs = cli.inputs.paths.iter().map(|path| path.to_string_lossy().into()).collect();
    let options = render::Options { width: width(), verbosity, inputs };
    print(&match cli.format() {
        Format::Json => verdicts.iter().map(render::json).collect(),
        Format::Markdown => render::markdown(&verdicts, &options),
        Format::Html => render::html(&verdicts, &options),
        Format::Text | Format::Csv => render::text(&verdicts, &options),
    })?;
    let failed = verdicts.iter().any(|verdict| verdict.outcome == Outcome::Failed);
    Ok(if cli.exit_code && failed { Exit::Failed } else { Exit::Done })
}

fn width() -> usize {
    let of_terminal = terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| width.0.into());
    of_terminal.or_else(|| std::env::var("COLUMNS").ok()?.parse().ok()).unwrap_or(DEFAULT_WIDTH)
}

/// Colours pass only to a terminal, and not under `NO_COLOR`. A reader that has gone, as `head`
/// does, is no error and leaves the exit status as it is.
fn print(text: &str) -> Result<()> {
    match anstream::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(&format!("warning: {}", render::inert(warning))));
}

fn tell(message: &str) {
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "yarndiag: {message}");
}
