//! The texts that `--help` and the manual page share.

use crate::command_line::CommandLine;

/// The most common uses come first, because [`without_input`] shows only the first few.
pub const EXAMPLES: &str = "\
Examples:
  yarndiag application_1700000000000_0007
  yarn logs -applicationId application_1700000000000_0007 | yarndiag
  yarndiag dump.txt.gz client.log status.txt
  yarndiag dump.txt --format markdown --anonymize
  yarndiag application_1700000000000_0007 --follow
  yarndiag dump.txt --json > verdict.json
  yarndiag verdict.json --format html --lang zh > verdict.html
  yarndiag bundle.zip rm.log --app application_1700000000000_0007
  yarndiag dump.txt --baseline yesterday.txt --jars orders.jar flink/lib
  yarndiag profile dump.txt --baseline yesterday.txt
  yarndiag errors dump.txt
  yarndiag grep --records Timeout dump.txt
  yarndiag merge dump.txt --before-cause 30s
  yarndiag scan hdfs:///tmp/logs --out all.jsonl && yarndiag report all.jsonl";
const SHORT_EXAMPLES: usize = 4;

pub const EXIT_CODES: [(&str, &str); 3] = [
    ("0", "The input was analysed, whatever the verdict."),
    (
        "1",
        "An application failed and --exit-code was given, `grep` found nothing, or `patterns test` failed.",
    ),
    ("2", "The command line is wrong, or the input can't be found or read."),
];

/// What `yarndiag --help` prints after the options.
pub fn main_footer() -> String {
    let codes = EXIT_CODES.map(|(code, when)| format!("\n  {code}  {when}"));
    format!("{EXAMPLES}\n\nExit codes:{}", codes.concat())
}

/// Brief help for a command that was run on a terminal without any input.
pub fn without_input(CommandLine { command, name, .. }: &CommandLine) -> String {
    let about = command.get_about().unwrap_or_default();
    let examples = command.get_after_help().unwrap_or_default().to_string();
    let examples = examples.lines().take(1 + SHORT_EXAMPLES).collect::<Vec<_>>().join("\n");
    let names: Vec<_> = command.get_subcommands().map(clap::Command::get_name).collect();
    let commands = if names.is_empty() { String::new() } else { format!("Commands: {}\n", names.join(", ")) };
    format!(
        "{about}.\nName an input or pipe one in. To paste, run `{name} -` and end with Ctrl-D.\n\n\
         {examples}\n\n{commands}Run `{name} --help` for more."
    )
}
