//! The options that choose logs, which `cat`, `grep`, `merge` and `errors` share.

use yarndiag::extract::{ContainerName, LineRange, Selection};
use yarndiag::store::Stores;
use yarndiag::verdict::Role;
use yarndiag::{Input, Result};

use crate::inputs::Inputs;

#[derive(clap::Args)]
pub struct ChosenLogs {
    #[command(flatten, next_help_heading = "Input")]
    inputs: Inputs,
    /// Only this container's logs. Any end of its id that no other has will do, such as 01_000003 or 3
    #[arg(long, value_name = "ID")]
    container: Option<ContainerName>,
    /// Only logs with this name, such as stderr
    #[arg(long, value_name = "NAME")]
    log_type: Option<String>,
    /// Only the logs of the master (the ApplicationMaster), of workers, or of the client
    #[arg(long, value_parser = parse_role)]
    role: Option<Role>,
    /// Short for --role master: only the ApplicationMaster's logs, from every attempt
    #[arg(long, conflicts_with = "role")]
    am: bool,
    /// Only the logs of containers on this host, with or without its domain
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// Only this file in a folder or an archive, by the name that a verdict gives it
    #[arg(long, value_name = "NAME")]
    input: Option<String>,
    /// Only part N, as a verdict numbers it. With --container, it picks one copy of a log that the input holds
    /// more than once. Without, it picks one block of the text that belongs to no container, such as client output
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    part: Option<u32>,
    /// Only these lines of each log, counted from 1: 120-160, 120, 120- for line 120 to the end, or -20 for the last 20
    #[arg(long, value_name = "A-B", allow_hyphen_values = true)]
    lines: Option<LineRange>,
}

impl ChosenLogs {
    pub fn selection(&self) -> Selection {
        Selection {
            container: self.container.clone(),
            log_type: self.log_type.clone(),
            role: self.role.or(self.am.then_some(Role::Master)),
            host: self.host.clone(),
            input: self.input.clone(),
            part: self.part,
            lines: self.lines,
        }
    }

    /// The ResourceManager's report is not a log, so it is read only if `--input` may name it or `with_report` is set.
    pub fn open(&self, stores: &Stores, with_report: bool) -> Result<Vec<Input>> {
        match with_report || self.input.is_some() {
            true => self.inputs.logs_and_report(stores),
            false => self.inputs.logs(stores),
        }
    }
}

/// Also takes the names that the engines give to their processes. Spark's driver is not among them, since it is the
/// master or the client according to the deploy mode.
pub fn parse_role(text: &str) -> std::result::Result<Role, &'static str> {
    match text.to_lowercase().trim_end_matches('s') {
        "master" | "am" | "applicationmaster" | "jobmanager" => Ok(Role::Master),
        "worker" | "executor" | "taskmanager" | "task" => Ok(Role::Worker),
        "client" => Ok(Role::Client),
        _ => Err(
            "expected master, worker or client; a driver is the master in cluster mode, and else the client",
        ),
    }
}
