//! The `schema` command.

use yarndiag::{Result, Verdict, render};

use crate::terminal::print;

pub fn run() -> Result<()> {
    print(render::json(&Verdict::schema()))
}
