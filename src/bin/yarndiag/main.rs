//! The `yarndiag` command. It parses the arguments, runs a command, and turns an error into a message and an
//! exit code.
//!
//! A module imports only those after it in this list: `cli`, `commands`, `mcp`, `mistakes`, `log_output`,
//! `selection`, `inputs`, `help`, `command_line`, `context`, `criteria`, `options`, `progress`, `terminal`, `exit`.

mod cli;
mod command_line;
mod commands;
mod context;
mod criteria;
mod exit;
mod help;
mod inputs;
mod log_output;
mod mcp;
mod mistakes;
mod options;
mod progress;
mod selection;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::CommandFactory;
use yarndiag::{Error, Result};

use self::cli::{Cli, Command};
use self::commands::{
    cat, completions, errors, explain, grep, ls, man, merge, patterns, profile, report, scan, schema, split,
};
use self::context::Context;
use self::exit::Exit;

fn main() -> ExitCode {
    start_debug_log();
    let exit = match Cli::read() {
        Ok(cli) => run(&cli).unwrap_or_else(|error| report_error(&error, &cli)),
        Err(exit) => exit,
    };
    ExitCode::from(exit as u8)
}

/// `YARNDIAG_LOG=debug` or `trace` logs to standard error. Dependencies stay silent, since they may log keys.
fn start_debug_log() {
    if let Some(level) = std::env::var("YARNDIAG_LOG").ok().and_then(|level| level.parse().ok()) {
        env_logger::Builder::new().filter_module("yarndiag", level).init();
    }
}

fn run(cli: &Cli) -> Result<Exit> {
    let context = &Context::new(&cli.global)?;
    match &cli.command {
        None => return explain::run(context, &cli.explain),
        Some(Command::Patterns(command)) => return patterns::run(context, command),
        Some(Command::Grep(arguments)) => return grep::run(context, arguments),
        Some(Command::Errors(arguments)) => errors::run(context, arguments),
        Some(Command::Merge(arguments)) => merge::run(context, arguments),
        Some(Command::Profile(arguments)) => profile::run(context, arguments),
        Some(Command::Ls(arguments)) => ls::run(context, arguments),
        Some(Command::Cat(arguments)) => cat::run(context, arguments),
        Some(Command::Split(arguments)) => split::run(context, arguments),
        Some(Command::Scan(arguments)) => scan::run(context, arguments),
        Some(Command::Report(arguments)) => report::run(context, arguments),
        Some(Command::Mcp(arguments)) => commands::mcp::run(context, arguments),
        Some(Command::Schema(arguments)) => schema::run(arguments),
        Some(Command::Completions(arguments)) => completions::run(Cli::command(), arguments),
        Some(Command::Man) => man::run(&Cli::command()),
    }
    .map(|()| Exit::Done)
}

fn report_error(error: &Error, cli: &Cli) -> Exit {
    // The reader of the output has left, as `head` does once it has enough.
    if matches!(error, Error::Output(error) if error.kind() == io::ErrorKind::BrokenPipe) {
        return Exit::Done;
    }
    terminal::tell(&mistakes::explain_error(error, &Cli::command(), cli.command.is_none()));
    Exit::Error
}
