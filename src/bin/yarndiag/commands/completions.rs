//! The `completions` command.

use clap::{Command, CommandFactory};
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

pub fn run(&Arguments { shell }: &Arguments) -> Result<()> {
    let root = Cli::command();
    print(match shell {
        Shell::Bash => generated(shell, root) + BASH_FILES,
        Shell::Zsh => of_zsh(&root),
        _ => generated(shell, root),
    })
}

fn generated(shell: Shell, mut command: Command) -> String {
    // The generator panics on a write that fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "yarndiag", &mut script);
    String::from_utf8_lossy(&script).into()
}

/// The generator would expect an input and then a command, where there is either. So it is not told of the
/// inputs, and the script offers them until a command has been typed.
fn of_zsh(root: &Command) -> String {
    const DECLARED: &str = "    local context curcontext=\"$curcontext\" state line\n";
    let bare = Command::new("yarndiag").version(env!("CARGO_PKG_VERSION"));
    let bare = bare.disable_help_flag(true).disable_version_flag(true).subcommands(root.get_subcommands());
    let bare = bare.args(root.get_arguments().filter(|argument| !argument.is_positional()));
    let names = root.get_subcommands().map(Command::get_name).collect::<Vec<_>>().join("|");
    let choice = format!(
        "{DECLARED}    local -a rest=('*:input:{{(( CURRENT == 2 )) && _yarndiag_commands; _files}}')\n    \
         (( ${{words[(i)({names}|help)]}} < CURRENT )) && rest=(':: :_yarndiag_commands' '*::: :->yarndiag')\n"
    );
    let script = generated(Shell::Zsh, bare).replacen(DECLARED, &choice, 1);
    script.replacen("\":: :_yarndiag_commands\" \\\n\"*::: :->yarndiag\"", "\"${rest[@]}\"", 1)
}
