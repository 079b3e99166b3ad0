//! The `report` command.

use yarndiag::{Error, Result};

use crate::Exit;
use crate::args::Cli;

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Cli, _: &Arguments) -> Result<Exit> {
    Err(Error::Refused("report is not built yet".into()))
}
