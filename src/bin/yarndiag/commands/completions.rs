//! The `completions` command.

use clap::CommandFactory;
use clap_complete::Shell;
use yarndiag::Result;

use crate::args::Cli;
use crate::terminal::print;

const EXAMPLES: &str = "\
Examples:
  source <(yarndiag completions bash)
  yarndiag completions zsh > ~/.zfunc/_yarndiag
  yarndiag completions fish > ~/.config/fish/completions/yarndiag.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell that will read it
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    // The generator panics on a write that fails.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "yarndiag", &mut script);
    print(script)
}
