//! The texts that help and the manual page share.

use crate::order::Ordered;

/// The commonest come first: short help shows only those.
pub const EXAMPLES: &str = "\
Examples:
  yarndiag application_1700000000000_0007
  yarn logs -applicationId application_1700000000000_0007 | yarndiag
  yarndiag dump.txt.gz client.log status.txt
  yarndiag dump.txt --format markdown --anonymize
  yarndiag dump.txt --json > verdict.json
  yarndiag verdict.json --format html --lang zh > verdict.html
  yarndiag bundle.zip rm.log --app application_1700000000000_0007
  yarndiag dump.txt --baseline yesterday.txt --jars orders.jar flink/lib
  yarndiag scan hdfs:///tmp/logs --out all.jsonl && yarndiag report all.jsonl";
const SHORT_EXAMPLES: usize = 4;

pub const EXIT_STATUS: [(&str, &str); 3] = [
    ("0", "The input was analysed, whatever the verdict."),
    ("1", "With --exit-code, an application failed. Or `patterns test` found a failure."),
    ("2", "Wrong usage, or input that can't be found or read."),
];

pub fn of_explain() -> String {
    let statuses = EXIT_STATUS.map(|(status, when)| format!("\n  {status}  {when}"));
    format!("{EXAMPLES}\n\nExit status:{}", statuses.concat())
}

/// For a command that was given no input on a terminal, where it would only seem to hang.
pub fn short(Ordered { command, name, .. }: &Ordered) -> String {
    let about = command.get_about().unwrap_or_default();
    let examples = command.get_after_help().unwrap_or_default().to_string();
    let examples = examples.lines().take(1 + SHORT_EXAMPLES).collect::<Vec<_>>().join("\n");
    let names: Vec<_> = command.get_subcommands().map(clap::Command::get_name).collect();
    let commands = if names.is_empty() { String::new() } else { format!("Commands: {}\n", names.join(", ")) };
    format!(
        "{about}.\nName an input or pipe one in. To paste, run `{name} -` and end with Ctrl-D.\n\n\
         {examples}\n\n{commands}`{name} --help` says more."
    )
}
