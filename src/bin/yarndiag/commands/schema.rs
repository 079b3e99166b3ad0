//! The `schema` command, which prints the JSON Schema of a verdict or a report.

use yarndiag::report::Report;
use yarndiag::{Result, Verdict};

use crate::terminal::print;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Document {
    /// What `yarndiag --json` prints, and each line of a scan
    Verdict,
    /// What `yarndiag report --json` prints
    Report,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The JSON document to describe
    #[arg(value_enum, ignore_case = true, default_value = "verdict")]
    document: Document,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let schema = match arguments.document {
        Document::Verdict => Verdict::schema(),
        Document::Report => Report::schema(),
    };
    print(serde_json::to_string_pretty(&schema).expect("a schema is JSON") + "\n")
}
