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

/// The generated function offers files only where no command or option fits, so `cat` would hide `client.log`.
const BASH_FILES: &str = r#"
_yarndiag_and_files() {
    _yarndiag "$@"
    if [[ ${#COMPREPLY[@]} -gt 0 && $2 != -* && ! $3 =~ ^(-.*|patterns|show|completions|help)$ ]]; then
        compopt -o filenames 2>/dev/null
        while IFS= read -r; do COMPREPLY+=("$REPLY"); done < <(compgen -f -- "$2")
    fi
}
complete -F _yarndiag_and_files -o bashdefault -o default yarndiag
"#;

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
    if arguments.shell == Shell::Bash {
        script.extend(BASH_FILES.as_bytes());
    }
    print(script)
}
