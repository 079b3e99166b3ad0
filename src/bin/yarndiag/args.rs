//! The command line. Each command declares the options that it honours, so any other is refused.

use std::io::{self, IsTerminal};

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use yarndiag::verdict::Language;

use crate::commands::{cat, completions, explain, ls, patterns, report, scan, split};
use crate::context::Shared;
use crate::order::Ordered;
use crate::{Exit, help, inputs, mistakes, terminal};

/// Reads the logs of a Hadoop YARN application and says why it failed
#[derive(Parser)]
#[command(version, bin_name = "yarndiag", after_help = help::of_explain(), max_term_width = 110)]
#[command(args_conflicts_with_subcommands = true, disable_help_flag = true, disable_version_flag = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub explain: explain::Arguments,
    #[command(flatten)]
    pub shared: Shared,
    /// Print the version
    #[arg(short = 'V', long, action = clap::ArgAction::Version)]
    version: (),
}

#[derive(Subcommand)]
pub enum Command {
    /// List the containers and their logs
    Ls(ls::Arguments),
    /// Print logs, byte for byte
    Cat(cat::Arguments),
    /// Write each log to DIR/<container>/<log type>
    Split(split::Arguments),
    /// Write a verdict for every application below some folders, one a line
    Scan(scan::Arguments),
    /// Add up the verdicts of a scan
    Report(report::Arguments),
    /// List, explain or test the patterns
    #[command(subcommand)]
    Patterns(patterns::Command),
    /// Print the JSON Schema of a verdict
    Schema,
    /// Print a script with which a shell completes commands and options
    Completions(completions::Arguments),
    /// Print the manual page
    Man,
}

/// One of a command's formats, which have `text` and `json` among them.
#[derive(Args)]
pub struct Form<F: ValueEnum + Send + Sync + 'static> {
    /// The form of the output
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "json")]
    #[arg(default_value = "text", default_value_if("json", "true", "json"))]
    pub format: F,
    /// Short for --format json
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Lang {
    #[value(aliases = ["english", "en-US", "en_US", "en_US.UTF-8", "en-GB", "en_GB"])]
    En,
    #[value(aliases = ["chinese", "cn", "zh-CN", "zh_CN", "zh_CN.UTF-8", "zh-Hans", "中文"])]
    Zh,
}

impl From<Lang> for Language {
    fn from(lang: Lang) -> Self {
        match lang {
            Lang::En => Self::English,
            Lang::Zh => Self::Chinese,
        }
    }
}

impl Cli {
    /// The process's arguments. If there is nothing to run, help or the mistake has been printed.
    pub fn read() -> Result<Self, Exit> {
        let root = Self::command();
        let ordered = Ordered::of(&root, std::env::args_os());
        let parsed = Self::command().try_get_matches_from(ordered.words());
        let lacks_input = match &parsed {
            Ok(matches) => {
                !matches.subcommand().map_or(matches, |own| own.1).ids().any(|id| id == inputs::ID)
            }
            Err(error) => error.kind() == ErrorKind::MissingRequiredArgument && ordered.rest.is_empty(),
        };
        let reads_input = ordered.command.get_positionals().any(|argument| argument.get_id() == inputs::ID);
        if reads_input && lacks_input && io::stdin().is_terminal() {
            terminal::note(&help::short(&ordered));
            return Err(Exit::Unusable);
        }
        parsed.and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
            match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => error.exit(),
                ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => drop(error.print()),
                _ => terminal::tell(&mistakes::of_usage(error, &root, &ordered)),
            }
            Exit::Unusable
        })
    }
}

/// Every command below `command`, each with the words that call it.
pub fn below<'a>(name: &str, command: &'a clap::Command) -> Vec<(String, &'a clap::Command)> {
    let each = command.get_subcommands().flat_map(|own| {
        let name = format!("{name} {}", own.get_name());
        [vec![(name.clone(), own)], below(&name, own)].concat()
    });
    each.collect()
}

#[test]
fn the_definition_is_sound() {
    Cli::command().debug_assert();
}
