//! How did it end? Weighs what the master, the client and YARN each say.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::application::Application;
use super::process::Process;
use super::reading::Hit;
use super::sighting::Sighting;
use super::{fragment, silence};
use crate::pattern::{Mark, Scope};
use crate::verdict::{Engine, Outcome, Role};

/// Fewer restarts than this are bad luck, not a loop.
const LOOP_RESTARTS: u64 = 3;
/// A job that has run this long since its last restart has recovered.
const LOOP_QUIET: SignedDuration = SignedDuration::from_mins(10);

pub(super) struct Ending {
    pub outcome: Outcome,
    /// When the last master declared the application over.
    pub time: Option<DateTime>,
    /// Whether the input holds the ResourceManager's word.
    pub has_status: bool,
    /// Whether the last master was sent a signal to stop.
    pub signalled: bool,
    /// Whether some of the input could not be read.
    pub partial: bool,
}

/// A line that says how things stand.
#[derive(Clone, Copy)]
pub(super) struct Statement<'p, 'a> {
    pub outcome: Outcome,
    pub hit: Hit<'a>,
    pub sighting: &'p Sighting<'a>,
}

/// What a process says, in order, less what later events took back.
pub(super) fn statements<'p, 'a>(process: &'p Process<'a>) -> Vec<Statement<'p, 'a>> {
    let mut statements = Vec::new();
    for sighting in &process.sightings {
        for &hit in &sighting.hits {
            let Some(outcome) = hit.outcome() else { continue };
            let bad = matches!(outcome, Outcome::Failed | Outcome::Stuck);
            let holds = match hit.pattern.scope {
                // In a container, YARN's reports are about another application that it launched.
                Scope::Yarn => process.container.is_none(),
                Scope::Process if bad && sighting.survived => false,
                // A process that is being killed fails at everything.
                _ => !(bad && sighting.after_shutdown),
            };
            if holds {
                statements.push(Statement { outcome, hit, sighting });
            }
        }
    }
    statements
}

fn last_in<'p, 'a>(statements: &[Statement<'p, 'a>], scope: Scope) -> Option<Statement<'p, 'a>> {
    statements.iter().rfind(|statement| statement.hit.pattern.scope == scope).copied()
}

/// The outcome of a master's jobs together: one that failed is what its owner wants to hear of.
fn of_jobs(statements: &[Statement]) -> Option<Outcome> {
    let of_job = statements.iter().filter(|statement| statement.hit.pattern.scope == Scope::Job);
    let latest: BTreeMap<_, _> =
        of_job.map(|statement| (statement.hit.value("job"), statement.outcome)).collect();
    let any = [Outcome::Failed, Outcome::Running]
        .into_iter()
        .find(|outcome| latest.values().any(|own| own == outcome));
    any.or(last_in(statements, Scope::Job).map(|statement| statement.outcome))
}

/// One process's word on the job.
pub(super) fn of_process(process: &Process, status_ignores_job: bool) -> Option<Outcome> {
    let statements = statements(process);
    let jobs = of_jobs(&statements);
    let declared = last_in(&statements, Scope::Application).map(|statement| statement.outcome);
    let of_itself = statements.iter().filter(|statement| statement.hit.pattern.scope == Scope::Process);
    let own: Vec<_> = of_itself.map(|statement| statement.outcome).collect();
    match declared {
        Some(Outcome::Succeeded) if status_ignores_job => {}
        Some(outcome) => return Some(outcome),
        None => {}
    }
    // A client whose job is cancelled dies of an exception that says so.
    let decisive = [Outcome::Killed, Outcome::Failed].into_iter().find(|outcome| own.contains(outcome));
    match jobs {
        Some(Outcome::Failed) => jobs,
        Some(Outcome::Running) | None => decisive.or(own.last().copied()).or(jobs),
        Some(_) => decisive.or(jobs),
    }
}

impl Ending {
    /// `partial` says that some of the input could not be read.
    pub fn of(application: &Application, partial: bool) -> Self {
        use Outcome::{Failed, Killed, Running, Stuck, Succeeded, Unknown};
        let master = application.masters().next();
        let said = master.map(statements).unwrap_or_default();
        // Only the start of Flink's log says that it is a session, whose end says nothing of its jobs.
        let may_be_session =
            partial && application.engine == Some(Engine::Flink) && application.fact("mode").is_none();
        let ignores_job =
            application.status_ignores_job() || (may_be_session && of_jobs(&said) == Some(Failed));
        let by_master = master.and_then(|master| of_process(master, ignores_job));
        // A stray log may be a worker's, which can fail while the job goes on.
        let witnesses = application.texts().filter(|text| !text.is_stray() || by_master.is_none());
        let by_texts: Vec<_> = witnesses.filter_map(|text| of_process(text, ignores_job)).collect();
        let reports: Vec<_> =
            application.texts().filter_map(|text| last_in(&statements(text), Scope::Yarn)).collect();
        let by_yarn = [Killed, Failed, Succeeded, Running, Stuck]
            .into_iter()
            .find(|outcome| reports.iter().any(|report| report.outcome == *outcome));
        let declared = last_in(&said, Scope::Application);

        // Where the status ignores the job, only a client that saw no failure makes it a success.
        let has_client = application.texts().any(|text| text.role == Some(Role::Client));
        let unregistered =
            by_yarn == Some(Succeeded) || declared.is_some_and(|last| last.outcome == Succeeded);
        let live = application.containers().any(Process::is_live);
        let outcome = match (by_master, by_yarn) {
            _ if of_jobs(&said) == Some(Failed) && by_master == Some(Failed) => Failed,
            (Some(Killed), _) => Killed,
            (Some(Succeeded), Some(Killed)) if ignores_job => Succeeded,
            (_, Some(Killed)) => Killed,
            (_, Some(Failed)) => Failed,
            // Another attempt, which the input lacks, went on.
            (Some(Failed), Some(Succeeded)) if !ignores_job => Succeeded,
            (Some(Failed), _) => Failed,
            _ if by_texts.contains(&Killed) => Killed,
            _ if by_texts.contains(&Failed) => Failed,
            (Some(Succeeded), _) => Succeeded,
            _ if by_texts.contains(&Succeeded) => Succeeded,
            (Some(Running), Some(Succeeded)) if ignores_job => Killed,
            _ if unregistered && (has_client || !ignores_job) => Succeeded,
            _ if unregistered => Unknown,
            (Some(Stuck), _) => Stuck,
            (None, _) if by_texts.contains(&Stuck) => Stuck,
            (_, Some(Running)) => Running,
            _ if live => Running,
            _ if master.is_some() => silence::outcome(application, partial),
            (_, Some(Stuck)) => Stuck,
            _ if by_texts.contains(&Running) && !application.texts().any(fragment::ends_in_error) => Running,
            _ => Unknown,
        };
        let time = declared.and_then(|last| last.sighting.event.time);
        let signalled = master.is_some_and(|master| master.shutdown().is_some());
        Self { outcome, time, has_status: by_yarn.is_some(), signalled, partial }
    }

    /// Whether the master ended in good order without knowing how the job went.
    pub fn is_undisclosed(&self) -> bool {
        self.outcome == Outcome::Unknown && self.time.is_some()
    }
}

/// Whether the job was still restarting again and again when its log ends.
pub(super) fn is_looping(master: &Process) -> bool {
    let Some(last) = master.marked(Mark::Restart).next_back() else { return false };
    let same_job =
        || master.marked(Mark::Restart).filter(|restart| restart.value("job") == last.value("job"));
    let count: u64 = same_job().map(|restart| restart.seen.count).sum();
    if count < LOOP_RESTARTS {
        return false;
    }
    let first = same_job().filter_map(|restart| restart.seen.first.time).min();
    let stopped = master.shutdown().and_then(|stop| stop.event.time);
    let (Some(first), Some(latest), Some(end)) = (first, last.event.time, stopped.or(master.last_time()))
    else {
        return !last.survived;
    };
    let period = latest.duration_since(first) / i32::try_from(count - 1).unwrap_or(i32::MAX);
    // A job can complete a checkpoint in every round, before it meets the same record again.
    let expected = if last.survived { period } else { (period * 3).max(SignedDuration::from_secs(10)) };
    end.duration_since(latest) <= expected.min(LOOP_QUIET) && (!last.survived || period <= LOOP_QUIET)
}
