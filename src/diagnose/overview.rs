//! What the commands that print lines need to know about the processes that wrote them.

use std::collections::HashMap;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::collect::{Application, Process};
use crate::format::LogOwner;
use crate::verdict::{Role, Verdict};

/// Its times are on the master's clock.
#[derive(Default)]
pub(crate) struct Overview {
    pub processes: HashMap<LogOwner, ProcessOverview>,
    /// The first and the last time in the containers' logs or, if they have none, in any log.
    pub span: Option<(DateTime, DateTime)>,
    /// When each application's cause was logged. It has only those that were diagnosed and have one.
    pub causes: Vec<DateTime>,
}

pub(crate) struct ProcessOverview {
    pub role: Option<Role>,
    pub host: Option<String>,
    /// The time to add to its timestamps to get the master's time.
    pub lag: SignedDuration,
}

impl Overview {
    pub(super) fn new(
        applications: &[Application],
        diagnose: impl Fn(&Application) -> Option<Verdict>,
    ) -> Self {
        let mut overview = Self::default();
        for application in applications {
            overview.processes.extend(application.processes.iter().map(|process| {
                let host = process.container.and_then(|id| application.host_of(id)).map(str::to_owned);
                (process.owner(), ProcessOverview { role: process.role, host, lag: process.lag() })
            }));
            overview
                .causes
                .extend(diagnose(application).and_then(|verdict| cause_time(application, &verdict)));
        }
        let processes = || applications.iter().flat_map(|application| &application.processes);
        overview.span = span(processes().filter(|it| it.container.is_some())).or_else(|| span(processes()));
        overview
    }
}

fn span<'p, 'a: 'p>(
    processes: impl Iterator<Item = &'p Process<'a>> + Clone,
) -> Option<(DateTime, DateTime)> {
    processes
        .clone()
        .filter_map(Process::first_line_time)
        .min()
        .zip(processes.filter_map(Process::last_time).max())
}

/// Returns the time of the line that the verdict shows first. A line without a time, such as a trace on standard
/// error, is taken to be from the end of its process.
fn cause_time(application: &Application, verdict: &Verdict) -> Option<DateTime> {
    let symptom = verdict.consequences.first().filter(|_| verdict.is_failure());
    let finding = verdict.root_cause.as_ref().or(verdict.stall.as_ref()).or(symptom)?;
    let line = finding.evidence.first();
    let process = line.and_then(|line| application.container(line.container.as_ref()?.parse().ok()?));
    let logged = line.and_then(|line| line.time.as_ref()?.parse::<DateTime>().ok());
    (logged.map(|time| time.saturating_add(process.map(Process::lag).unwrap_or_default())))
        .or_else(|| process?.last_time())
        .or_else(|| {
            Some(
                span(application.processes.iter().filter(|it| it.container.is_some()))
                    .or_else(|| span(application.processes.iter()))?
                    .1,
            )
        })
}
