//! What the commands that print lines need to know about the processes that wrote them.

use foldhash::HashMap;
use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::Extras;
use super::collect::{Application, Process};
use super::explain::event_secrets;
use crate::Result;
use crate::format::LogOwner;
use crate::privacy::secrets::KnownSecrets;
use crate::stored::{History, Lookup, UsualNoise};
use crate::verdict::{self, Role, Verdict};

/// What an overview is to say besides what it always does.
#[derive(Clone, Copy)]
pub(crate) enum Question<'a> {
    Nothing,
    /// When the causes were logged.
    Causes(&'a Extras),
    /// Which errors the job also logs when it succeeds.
    UsualNoise(&'a History),
}

/// Its times are on the master's clock.
#[derive(Default)]
pub(crate) struct Overview {
    pub processes: HashMap<LogOwner, ProcessOverview>,
    /// The first and the last time in the containers' logs or, if they have none, in any log.
    pub span: Option<(DateTime, DateTime)>,
    /// When each application's cause was logged. It has only those that were diagnosed and have one.
    pub causes: Vec<DateTime>,
    pub noise: UsualNoise,
    /// The secrets in the events, among them what a pattern captures as one.
    pub secrets: KnownSecrets,
    /// What could not be read of the history.
    pub warnings: Vec<String>,
}

pub(crate) struct ProcessOverview {
    pub role: Option<Role>,
    pub host: Option<String>,
    /// The time to add to its timestamps to get the master's time.
    pub lag: SignedDuration,
}

impl Overview {
    pub(super) fn new(applications: &[Application]) -> Self {
        let mut overview = Self::default();
        for application in applications {
            overview.secrets.join(event_secrets::collect(application));
            overview.processes.extend(application.processes.iter().map(|process| {
                let host = process.container.and_then(|id| application.host_of(id)).map(str::to_owned);
                (process.owner(), ProcessOverview { role: process.role, host, lag: process.lag() })
            }));
        }
        overview.span = span(applications.iter().flat_map(|application| &application.processes));
        overview
    }

    pub(super) fn look_up_noise(
        &mut self,
        applications: &[verdict::Application],
        history: &History,
    ) -> Result<()> {
        let [application] = applications else {
            self.warnings
                .push("usual noise is marked for one application at a time; choose one with --app".into());
            return Ok(());
        };
        let Lookup { mut pasts, warnings } = history.look_up([(application, None)])?;
        (self.noise, self.warnings) = (pasts.pop().map(|past| past.noise).unwrap_or_default(), warnings);
        Ok(())
    }
}

/// The first and the last time in the containers' logs or, if they have none, in any log.
fn span<'p, 'a: 'p>(
    processes: impl Iterator<Item = &'p Process<'a>> + Clone,
) -> Option<(DateTime, DateTime)> {
    let of = |is_counted: fn(&Process) -> bool| {
        let counted = processes.clone().filter(|process| is_counted(process));
        let first = counted.clone().filter_map(Process::first_line_time).min();
        first.zip(counted.filter_map(Process::last_time).max())
    };
    of(|process| process.container.is_some()).or_else(|| of(|_| true))
}

/// Returns the time of the line that the verdict shows first. A line without a time, such as a trace on standard
/// error, is taken to be from the end of its process.
pub(super) fn cause_time(application: &Application, verdict: &Verdict) -> Option<DateTime> {
    let symptom = verdict.consequences.first().filter(|_| verdict.is_failure());
    let finding = verdict.root_cause.as_ref().or(verdict.stall.as_ref()).or(symptom)?;
    let line = finding.evidence.first();
    let process = line.and_then(|line| application.container(line.container.as_ref()?.parse().ok()?));
    let logged = line.and_then(|line| line.time.as_ref()?.parse::<DateTime>().ok());
    (logged.map(|time| time.saturating_add(process.map(Process::lag).unwrap_or_default())))
        .or_else(|| process?.last_time())
        .or_else(|| span(application.processes.iter()).map(|(_, last)| last))
}
