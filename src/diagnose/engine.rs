//! What the engines' log names tell. All that their messages tell is in the patterns.

use crate::scan::LogDigest;
use crate::verdict::{Engine, Role};

pub(super) fn of_log(log: &LogDigest) -> Option<(Engine, Role)> {
    let log_type = log.section.name.log_type.as_deref()?;
    let prefixes = [
        ("jobmanager.", Engine::Flink, Role::Master),
        ("taskmanager.", Engine::Flink, Role::Worker),
        ("syslog_dag_", Engine::Tez, Role::Master),
        ("syslog_attempt_", Engine::Tez, Role::Worker),
    ];
    prefixes
        .into_iter()
        .find(|(prefix, ..)| log_type.starts_with(prefix))
        .map(|(_, engine, role)| (engine, role))
}

/// Tez's history file repeats its master's log as escaped JSON.
pub(super) fn is_copy(log: &LogDigest) -> bool {
    log.section.name.log_type.as_ref().is_some_and(|name| name.starts_with("history.txt.appattempt_"))
}
