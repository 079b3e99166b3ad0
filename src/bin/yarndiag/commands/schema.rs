//! The `schema` command, which prints the JSON Schema of a verdict.

use yarndiag::{Result, Verdict, render};

use crate::terminal::print;

pub fn run() -> Result<()> {
    print(render::json(&Verdict::schema()))
}
