//! What the master, the clients and YARN each say of how the job stands.

use super::inquiry::Inquiry;
use super::{fragment, last_errors};
use crate::diagnose::collect::{Application, Hit, Process, Reading, Sighting, Statement};
use crate::parse::Level;
use crate::pattern::{Mark, Pointer, Scope};
use crate::verdict::Outcome::{self, Failed, Killed, Running, Stuck, Succeeded};
use crate::verdict::{Engine, Role};

pub struct Testimony<'p, 'a> {
    pub application: &'p Application<'a>,
    /// The last attempt's.
    pub master: Option<&'p Process<'a>>,
    /// The master's word on the job.
    pub by_master: Option<Statement<'p, 'a>>,
    /// The master's word on the application, which it gives to YARN.
    pub declared: Option<Statement<'p, 'a>>,
    /// The word of each client, launcher and paste.
    pub by_clients: Vec<Statement<'p, 'a>>,
    /// YARN's word, from a status, a client or a ResourceManager's log.
    pub by_yarn: Option<Statement<'p, 'a>>,
    /// Whether YARN and the master say SUCCEEDED whatever became of the job.
    pub status_ignores_job: bool,
    /// Whether some of the input could not be read.
    pub partial: bool,
}

impl<'p, 'a> Testimony<'p, 'a> {
    pub fn of(application: &'p Application<'a>, partial: bool) -> Self {
        let master = application.masters().next();
        // A Flink master that doesn't say its mode may be a session's, whose end says nothing of its jobs.
        let may_be_session = application.engine == Some(Engine::Flink) && application.fact("mode").is_none();
        let has_failed_job = |own: &Process| own.word_on_jobs().is_some_and(|said| said.outcome == Failed);
        let status_ignores_job = application.status_ignores_job()
            || (may_be_session && application.witnesses().any(has_failed_job));
        let still_holds = |said: &Statement| !has_got_workers(application, said);
        let by_master = master.and_then(|master| master.word(status_ignores_job)).filter(still_holds);
        // A stray log may be a worker's, which can fail while the job goes on.
        let clients = application.witnesses().skip(master.is_some().into());
        let clients = clients.filter(|own| !own.is_stray() || by_master.is_none());
        let by_clients = clients.filter_map(|own| own.word(status_ignores_job)).filter(still_holds).collect();
        // A client's last report is out of date if an error or its driver's end follows it.
        let is_current = |text: &Process, report: &Statement| {
            report.outcome != Running || !(fragment::ends_in_error(text) || stop_of(text).is_some())
        };
        let report =
            |text: &'p Process<'a>| text.last_statement(Scope::Yarn).filter(|own| is_current(text, own));
        let reports: Vec<_> = application.texts().filter_map(report).collect();
        let by_yarn = [Killed, Failed, Succeeded, Running, Stuck]
            .into_iter()
            .find_map(|outcome| reports.iter().find(|report| report.outcome == outcome).copied());
        let declared = master.and_then(|master| master.last_statement(Scope::Application));
        Self { application, master, by_master, declared, by_clients, by_yarn, status_ignores_job, partial }
    }

    pub fn master_says(&self, outcome: Outcome) -> Option<Statement<'p, 'a>> {
        self.by_master.filter(|said| said.outcome == outcome)
    }

    pub fn client_says(&self, outcome: Outcome) -> Option<Statement<'p, 'a>> {
        self.by_clients.iter().find(|said| said.outcome == outcome).copied()
    }

    pub fn yarn_says(&self, outcome: Outcome) -> Option<Statement<'p, 'a>> {
        self.by_yarn.filter(|said| said.outcome == outcome)
    }

    /// The word, YARN's or the master's, that the application ended in good order.
    pub fn unregistered(&self) -> Option<Statement<'p, 'a>> {
        self.yarn_says(Succeeded).or(self.declared.filter(|said| said.outcome == Succeeded))
    }

    /// Whether nothing shows if this is a mode in which YARN's word ignores the job.
    pub fn hides_mode(&self) -> bool {
        self.application.fact("mode").is_none()
            && match self.application.engine {
                // A client that started the application would have said that it is a session.
                Some(Engine::Flink) => {
                    let is_start = |hit: &Hit| {
                        hit.pattern.logged_by == Some(Role::Client) && hit.value("application").is_some()
                    };
                    self.master.is_none_or(|master| master.statements().is_empty())
                        && !self.application.texts().flat_map(Process::hits).any(is_start)
                }
                // A status tells Spark's mode by its port.
                Some(Engine::Spark) => self.application.processes.iter().all(Process::is_daemon),
                _ => false,
            }
    }

    /// Whether YARN says RUNNING in another input than the one that `said` is in, or the logs are a running container's.
    pub fn runs_despite(&self, said: &Statement) -> bool {
        let is_elsewhere = |report: Statement| !std::ptr::eq(report.sighting.log, said.sighting.log);
        let is_polled = |report: &Statement| {
            self.application.process_of(report.sighting).is_some_and(|own| own.role == Some(Role::Client))
        };
        self.yarn_says(Running).filter(|report| !is_polled(report)).is_some_and(is_elsewhere)
            || self.master.is_some_and(Process::is_live)
    }

    /// The output of a driver that runs outside YARN and has ended.
    pub fn ended_driver(&self) -> Option<&'p Process<'a>> {
        let is_driver = self.unregistered().is_some()
            && self.application.fact("mode").is_some_and(|mode| mode == "client");
        self.application
            .texts()
            .find(|text| stop_of(text).is_some() || (is_driver && text.role == Some(Role::Client)))
    }
}

/// The line in which a driver says that it has stopped, which it does however its job went.
pub fn stop_of<'p, 'a>(driver: &'p Process<'a>) -> Option<Statement<'p, 'a>> {
    let last = driver.statements().into_iter().rfind(|said| said.scope() == Scope::Process);
    last.filter(|said| said.is_tentative() && said.outcome == Succeeded && !said.sighting.survived)
}

/// Whether a driver ended with no sign of a failure that it did not get over.
pub fn ended_cleanly(driver: &Process) -> bool {
    let exit = last_errors::before_exit(driver).and_then(|cause| cause.sighting());
    let is_trouble = |own: &Sighting| {
        let is_loud = own.event.level.is_none_or(|level| level == Level::Error) || own.is_failure();
        is_loud && own.reading.rank() > Reading::COMPLAINT && own.objection().is_none()
    };
    let has_worked = driver.marked(Mark::Progress).any(|own| own.value("application").is_none());
    // A quiet driver logs neither its work nor its stop, so its errors can't be told from those that it got over.
    let is_quiet = !has_worked && stop_of(driver).is_none();
    exit.is_none_or(Sighting::is_followed_by_output)
        && !driver.was_signalled()
        && (is_quiet || (has_worked && !driver.sightings.iter().any(is_trouble)))
}

/// A quiet log never says that a wait for workers is over. A worker that ran shows it.
fn has_got_workers(application: &Application, said: &Statement) -> bool {
    let has_run =
        |worker| Process::last_time(worker).is_some() && Inquiry::new(application).why_died(worker).is_none();
    let began_since = |worker: &Process| worker.last_time() >= said.sighting.time();
    said.outcome == Stuck
        && said.hit.pattern.points == Some(Pointer::Workers)
        && application.last_workers().any(|worker| began_since(worker) && has_run(worker))
}
