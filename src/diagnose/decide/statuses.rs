//! Collects the status that the master, the clients and YARN each report for the job.

use super::cause_search::CauseSearch;
use super::{fragment, last_errors};
use crate::diagnose::collect::{
    Application, Classification, PatternMatch, Process, ProcessEvent, StatusReport,
};
use crate::parse::Level;
use crate::pattern::{Fact, Mark, Pointer, Scope};
use crate::verdict::Outcome::{self, Failed, Killed, Running, Stuck, Succeeded};
use crate::verdict::Role;

/// The status reports that the rules for the outcome choose from.
pub struct Statuses<'p, 'a> {
    pub application: &'p Application<'a>,
    /// The master of the last attempt.
    pub master: Option<&'p Process<'a>>,
    /// The master's report on the job.
    pub by_master: Option<StatusReport<'p, 'a>>,
    /// The final status that the master declares to YARN for the application.
    pub declared: Option<StatusReport<'p, 'a>>,
    /// The report of each client, launcher and pasted excerpt.
    pub by_clients: Vec<StatusReport<'p, 'a>>,
    /// YARN's report, from a status report, a client's output or a ResourceManager's log.
    pub by_yarn: Option<StatusReport<'p, 'a>>,
    /// Whether YARN and the master say SUCCEEDED whatever became of the job.
    pub status_ignores_job: bool,
    /// Whether some of the input could not be read.
    pub partial: bool,
}

impl<'p, 'a> Statuses<'p, 'a> {
    pub fn new(application: &'p Application<'a>, partial: bool) -> Self {
        let master = application.masters().next();
        // A master that doesn't log its mode may be a session, whose end says nothing about its jobs.
        let may_be_session = application.profile().has_sessions && application.fact(Fact::Mode).is_none();
        let has_failed_job =
            |process: &Process| process.job_status().is_some_and(|report| report.outcome == Failed);
        let status_ignores_job = application.status_ignores_job()
            || (may_be_session && application.job_reporters().any(has_failed_job));
        let still_holds = |report: &StatusReport| !has_got_workers(application, report);
        let by_master = master.and_then(|master| master.final_status(status_ignores_job)).filter(still_holds);
        // A stray log may be a worker's, which can fail while the job goes on.
        let clients = application.job_reporters().skip(master.is_some().into());
        let clients = clients.filter(|process| !process.is_stray() || by_master.is_none());
        let by_clients = clients
            .filter_map(|process| process.final_status(status_ignores_job))
            .filter(still_holds)
            .collect();
        // A client's last report is out of date if an error or the end of its driver follows it.
        let is_current = |process: &Process, report: &StatusReport| {
            report.outcome != Running || !(fragment::ends_in_error(process) || stop_of(process).is_some())
        };
        let report = |process: &'p Process<'a>| {
            process.last_status(Scope::Yarn).filter(|report| is_current(process, report))
        };
        let reports: Vec<_> = application.non_containers().filter_map(report).collect();
        let by_yarn = [Killed, Failed, Succeeded, Running, Stuck]
            .into_iter()
            .find_map(|outcome| reports.iter().find(|report| report.outcome == outcome).copied());
        let declared = master.and_then(|master| master.last_status(Scope::Application));
        Self { application, master, by_master, declared, by_clients, by_yarn, status_ignores_job, partial }
    }

    pub fn master_says(&self, outcome: Outcome) -> Option<StatusReport<'p, 'a>> {
        self.by_master.filter(|report| report.outcome == outcome)
    }

    pub fn client_says(&self, outcome: Outcome) -> Option<StatusReport<'p, 'a>> {
        self.by_clients.iter().find(|report| report.outcome == outcome).copied()
    }

    pub fn yarn_says(&self, outcome: Outcome) -> Option<StatusReport<'p, 'a>> {
        self.by_yarn.filter(|said| said.outcome == outcome)
    }

    /// Returns the report, from YARN or the master, that the application ended normally.
    pub fn unregistered(&self) -> Option<StatusReport<'p, 'a>> {
        self.yarn_says(Succeeded).or(self.declared.filter(|report| report.outcome == Succeeded))
    }

    /// Whether the mode is unknown, and may be one in which YARN's SUCCEEDED says nothing about the job.
    pub fn hides_mode(&self) -> bool {
        let (application, profile) = (self.application, self.application.profile());
        // A client that started the application would have logged it if it were a session.
        let may_be_session = || {
            let is_start = |matched: &PatternMatch| {
                matched.pattern.logged_by == Some(Role::Client) && matched.value(Fact::Application).is_some()
            };
            self.master.is_none_or(|master| master.status_reports().is_empty())
                && !application.non_containers().flat_map(Process::matches).any(is_start)
        };
        // YARN's status report shows client mode by the master's port. The logs of YARN's daemons don't show
        // it.
        let may_be_client_mode = || application.processes.iter().all(Process::is_daemon);
        application.fact(Fact::Mode).is_none()
            && ((profile.has_sessions && may_be_session())
                || (profile.has_client_mode && may_be_client_mode()))
    }

    /// Whether the application is still running despite the `failure`. That is so if YARN reports RUNNING in
    /// another input and not through a client's polling, or if the master's logs come from a running
    /// container.
    pub fn runs_despite(&self, failure: &StatusReport) -> bool {
        let is_elsewhere = |report: StatusReport| !std::ptr::eq(report.event.log, failure.event.log);
        let is_polled = |report: &StatusReport| {
            self.application
                .process_of(report.event)
                .is_some_and(|process| process.role == Some(Role::Client))
        };
        self.yarn_says(Running).filter(|report| !is_polled(report)).is_some_and(is_elsewhere)
            || self.master.is_some_and(Process::is_live)
    }

    /// Returns a driver that ran outside YARN and has ended.
    pub fn ended_driver(&self) -> Option<&'p Process<'a>> {
        let is_driver = self.unregistered().is_some() && self.application.is_client_mode();
        self.application
            .non_containers()
            .find(|process| stop_of(process).is_some() || (is_driver && process.role == Some(Role::Client)))
    }
}

/// Returns the line in which a driver says that it has stopped. It logs this whether or not its job failed.
pub fn stop_of<'p, 'a>(driver: &'p Process<'a>) -> Option<StatusReport<'p, 'a>> {
    let last = driver.status_reports().into_iter().rfind(|report| report.scope() == Scope::Process);
    last.filter(|report| report.is_tentative() && report.outcome == Succeeded && !report.event.survived)
}

/// Whether a driver ended with no sign of a failure that it did not recover from.
pub fn ended_cleanly(driver: &Process) -> bool {
    let exit = last_errors::before_exit(driver).and_then(|cause| cause.event());
    let is_trouble = |event: &ProcessEvent| {
        let is_error = event.occurrence.level.is_none_or(|level| level == Level::Error) || event.is_failure();
        is_error && event.classification.rank() > Classification::ERROR_LINE && event.objection().is_none()
    };
    let has_worked = driver.marked(Mark::Progress).any(|event| event.value(Fact::Application).is_none());
    // A quiet driver logs neither its work nor its stop, so there is no telling which errors it recovered
    // from.
    let is_quiet = !has_worked && stop_of(driver).is_none();
    exit.is_none_or(ProcessEvent::is_followed_by_output)
        && !driver.was_signalled()
        && (is_quiet || (has_worked && !driver.events.iter().any(is_trouble)))
}

/// Whether the report is a wait for workers that has since ended. A quiet log never says so, but a worker
/// that ran shows it.
fn has_got_workers(application: &Application, report: &StatusReport) -> bool {
    let has_run = |worker| {
        Process::last_time(worker).is_some() && CauseSearch::new(application).why_died(worker).is_none()
    };
    let began_since = |worker: &Process| worker.last_time() >= report.event.time();
    report.outcome == Stuck
        && report.matched.pattern.points == Some(Pointer::Workers)
        && application.last_workers().any(|worker| began_since(worker) && has_run(worker))
}
