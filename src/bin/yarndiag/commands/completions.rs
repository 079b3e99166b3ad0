//! The `completions` command: clap's generated scripts, adjusted so that bash and zsh also offer file names.

use clap::Command;
use clap_complete::Shell;
use yarndiag::Result;

use crate::terminal::print;

const EXAMPLES: &str = "\
Examples:
  source <(yarndiag completions bash)
  yarndiag completions zsh > ~/.zfunc/_yarndiag
  yarndiag completions fish > ~/.config/fish/completions/yarndiag.fish";

/// The generated function offers files only where no command or option fits, so `c` would complete to the command
/// `cat` but never to the file `client.log`. This wrapper offers both.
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
    /// The shell to print the script for
    #[arg(value_enum, ignore_case = true)]
    shell: Shell,
}

/// `root` is the definition of the whole command line.
pub fn run(root: Command, &Arguments { shell }: &Arguments) -> Result<()> {
    print(match shell {
        Shell::Bash => generated(shell, root) + BASH_FILES,
        Shell::Zsh => zsh_script(&root),
        _ => generated(shell, root),
    })
}

fn generated(shell: Shell, mut command: Command) -> String {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "yarndiag", &mut script);
    String::from_utf8_lossy(&script).into()
}

/// The generated script would expect an input followed by a command, but a command line has one or the other. So
/// the inputs are hidden from the generator, and the script is edited to offer files until a command is typed.
fn zsh_script(root: &Command) -> String {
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
