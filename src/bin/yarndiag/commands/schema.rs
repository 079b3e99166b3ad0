//! The `schema` command, which prints the JSON Schema of a verdict.

use yarndiag::{Result, Verdict};

use crate::terminal::print;

pub fn run() -> Result<()> {
    print(serde_json::to_string_pretty(&Verdict::schema()).expect("a schema is JSON") + "\n")
}
