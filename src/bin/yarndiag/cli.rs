//! Defines and parses the command line. Each command declares the options that it uses, so any other is refused.

use std::io::{self, IsTerminal};

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::command_line::CommandLine;
use crate::commands::{
    cat, completions, errors, explain, grep, ls, mcp, merge, patterns, profile, report, scan, schema, split,
};
use crate::context::GlobalOptions;
use crate::exit::Exit;
use crate::{help, inputs, mistakes, terminal};

/// Reads the logs of a Hadoop YARN application and says why it failed
#[derive(Parser)]
#[command(version, bin_name = "yarndiag", after_help = help::main_footer(), max_term_width = 110)]
#[command(args_conflicts_with_subcommands = true, disable_help_flag = true, disable_version_flag = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub explain: explain::Arguments,
    #[command(flatten)]
    pub global: GlobalOptions,
    /// Print the version
    #[arg(short = 'V', long, action = clap::ArgAction::Version)]
    version: (),
}

#[derive(Subcommand)]
pub enum Command {
    /// Show where the time went, and what would save most of it
    Profile(profile::Arguments),
    /// List every distinct exception and ERROR, with how often, where and when it was logged
    Errors(errors::Arguments),
    /// Search the logs of all containers
    Grep(grep::Arguments),
    /// Print the records of all containers in the order of their times
    Merge(merge::Arguments),
    /// List the containers and their logs
    Ls(ls::Arguments),
    /// Print logs, byte for byte
    Cat(cat::Arguments),
    /// Write each log to DIR/<container>/<log type>
    Split(split::Arguments),
    /// Diagnose every application under some folders, and write one line of JSON for each
    Scan(scan::Arguments),
    /// Summarize a scan: the most common causes, trends, hosts and jobs
    Report(report::Arguments),
    /// Let an assistant question logs, through the Model Context Protocol
    Mcp(mcp::Arguments),
    /// List, show or test the patterns that recognise errors
    #[command(subcommand)]
    Patterns(patterns::Command),
    /// Print the JSON Schema of a verdict or a report
    Schema(schema::Arguments),
    /// Print a tab-completion script for a shell
    Completions(completions::Arguments),
    /// Print the manual page
    Man,
}

impl Cli {
    /// Parses the process's arguments. On an error, the help or the mistake has already been printed.
    pub fn read() -> Result<Self, Exit> {
        let root = Self::command();
        let line = CommandLine::reorder(&root, std::env::args_os());
        let parsed = Self::command().try_get_matches_from(line.words());
        let lacks_input = match &parsed {
            Ok(matches) => {
                !matches.subcommand().map_or(matches, |(_, matches)| matches).ids().any(|id| id == inputs::ID)
            }
            Err(error) => error.kind() == ErrorKind::MissingRequiredArgument && line.rest.is_empty(),
        };
        let reads_input = line.command.get_positionals().any(|argument| argument.get_id() == inputs::ID);
        // Without this, the command would wait for the keyboard and seem to hang.
        if reads_input && lacks_input && io::stdin().is_terminal() {
            terminal::note(&help::without_input(&line));
            return Err(Exit::Error);
        }
        parsed.and_then(|matches| Self::from_arg_matches(&matches)).map_err(|error| {
            match error.kind() {
                ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => error.exit(),
                ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => drop(error.print()),
                _ => terminal::tell(&mistakes::explain_usage_error(error, &root, &line)),
            }
            Exit::Error
        })
    }
}

#[test]
fn clap_accepts_the_definition() {
    Cli::command().debug_assert();
}
