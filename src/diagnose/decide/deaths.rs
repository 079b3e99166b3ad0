//! Finds what tasks and workers died of when no master reports it.
//!
//! The master's log may be missing or hold only warnings, or the job may run outside the master. A missing
//! line then proves nothing, so a death is ruled out only by something that was logged after it.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::cause::{CausalLink, Cause, GIVING_UP, JUST_BEFORE, best, most_severe};
use super::cause_search::CauseSearch;
use super::last_errors::{self, last_output};
use super::outcome::Ending;
use crate::diagnose::collect::{Application, Process, ProcessEvent, wording};
use crate::parse::{Level, Thread};
use crate::pattern::{Mark, Pointer};
use crate::verdict::Outcome;

/// When this many workers die of the same fault, retries are unlikely to save the job.
const MANY_DEATHS: usize = 3;
/// Failures this close together have the same reason. A failed task has also finished its cleanup by then.
const TOGETHER: SignedDuration = SignedDuration::from_secs(3);

/// Returns a fault right before the end that a job would hardly survive: a task used up its attempts on it,
/// or workers kept dying of it.
pub fn beyond_retries<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next();
    if ending.signalled || master.is_some_and(|master| logs_task_failures(application, master)) {
        return None;
    }
    let search = CauseSearch::new(application);
    let mut deaths: Vec<_> =
        application.last_workers().filter_map(|worker| search.why_died(worker)).collect();
    let is_last_attempt = |event: &ProcessEvent| {
        event.matches.iter().any(|matched| matched.pattern.tentative) && event.time().is_some()
    };
    // A driver that runs in the master and logs at INFO would have logged that it gave up.
    let counts_deaths = application.status_ignores_job()
        || ending.outcome == Outcome::Failed
        || master.is_none_or(|master| !master.logs_at_info());
    let many =
        |cause: &Cause| deaths.iter().filter(|other| is_same(other, cause)).nth(MANY_DEATHS - 1).is_some();
    let is_many = counts_deaths && deaths.last().is_some_and(many);
    // If a driver in the master logs when it gives up, its log settles what became of a task's last attempt.
    let is_unreported =
        master.is_none() || application.status_ignores_job() || !application.profile().logs_giving_up;
    deaths.retain(|cause| is_many || (is_unreported && cause.start().is_some_and(is_last_attempt)));
    if let Some(master) = master {
        let gave_up = master.failure_reports().into_iter().filter(|report| is_last_attempt(report.event));
        let gave_up = gave_up.take(1).filter(|report| !report.event.says_handled());
        let link = if is_unreported || ending.outcome == Outcome::Failed {
            CausalLink::Likely
        } else {
            CausalLink::Near
        };
        deaths.extend(gave_up.filter_map(|report| Some(search.behind(master, report.event)?.at_most(link))));
        // A worker that YARN kills logs nothing about it, but its master is told.
        let reports: Vec<_> =
            master.events.iter().filter(|event| event.is_fatal_error() && event.is_about_worker()).collect();
        let kills = reports
            .iter()
            .filter(|report| counts_deaths && times_logged(report, &reports) >= MANY_DEATHS as u64);
        deaths.extend(kills.map(|report| Cause::new(report, CausalLink::Likely)));
    }
    let end = ending.time.or_else(|| master?.last_time());
    let is_last = |cause: &Cause| {
        let time = cause
            .start()
            .and_then(|event| event.time().or_else(|| application.process_of(event)?.last_time()));
        time.zip(end).is_none_or(|(time, end)| end.duration_since(time) <= GIVING_UP)
    };
    most_severe(deaths.into_iter().filter(is_last))
}

/// Returns the last fault that a task or a worker died of, unless something shows that the job continued.
pub fn unrecovered<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let (master, has_failed) = (application.masters().next(), ending.outcome == Outcome::Failed);
    let has_driver = (master.is_some() && !application.status_ignores_job()) || application.has_client();
    let is_reported_elsewhere = match application.profile().logs_giving_up {
        true => master.is_some() || (has_driver && !has_failed),
        false => master.is_some_and(|master| {
            logs_task_failures(application, master) || master.points_at(Pointer::Workers)
        }),
    };
    if ending.signalled || is_reported_elsewhere || ending.time.is_some() {
        return None;
    }
    let search = CauseSearch::new(application);
    let deaths: Vec<_> = application
        .last_workers()
        .filter_map(|worker| Some((worker, last_death(search, worker, has_failed)?)))
        .collect();
    // A death without a time, such as a JVM crash, is known to be the last one only if it is in the last
    // worker.
    let (worker, death) = deaths.last().filter(|(_, death)| death.time().is_none()).or_else(|| {
        let end = deaths.iter().filter_map(|(_, death)| death.time()).max();
        let latest =
            deaths.iter().rev().filter(|(_, death)| death.time().is_some() && death.is_within(TOGETHER, end));
        best(latest, |(_, death)| death.is_fatal_error())
    })?;
    let time = death.time().or(worker.last_time());
    // A session keeps running after a job has failed, so later activity proves nothing there.
    let is_session =
        (application.status_ignores_job() || ending.hides_job()) && !application.profile().logs_giving_up;
    if !has_failed
        && !is_session
        && (went_on_after(application, worker, time) || was_replaced(application, worker, time))
    {
        return None;
    }
    Some(death.clone().at_most(if has_failed { CausalLink::Likely } else { CausalLink::Near }))
}

/// Returns what a worker died of, or else what its last task died of.
fn last_death<'p, 'a>(
    search: CauseSearch<'p, 'a>,
    worker: &'p Process<'a>,
    has_failed: bool,
) -> Option<Cause<'p, 'a>> {
    let task_failure = search.without_hops().latest_failure(worker, worker.end_time(), false);
    // A worker survives a task that ran out of memory, and a later task may then fail for another reason.
    let worker_death = search
        .why_died(worker)
        .filter(|cause| task_failure.is_none() || cause.link > CausalLink::Near || cause.time().is_none());
    worker_death
        .or_else(|| worker.points_at(Pointer::Output).then(|| last_output(worker))?)
        .or(task_failure)
        .or_else(|| {
            (has_failed && worker.shutdown().is_none())
                .then(|| last_errors::before_exit(worker))?
                .filter(|cause| {
                    !cause.event().is_some_and(|event| wording::speaks_of_tidying(&event.headline_message()))
                })
                .map(|cause| cause.at_most(CausalLink::Near))
        })
}

/// Whether the master logs its tasks' failures at INFO. If so, it also logs which of them ends the job.
fn logs_task_failures(application: &Application, master: &Process) -> bool {
    let is_at_info = |event: &ProcessEvent| event.occurrence.level == Some(Level::Info);
    let ends_jobs = !application.status_ignores_job() || !application.profile().logs_giving_up;
    ends_jobs && master.marked(Mark::Failure).any(is_at_info)
}

/// Whether a worker, or one of its tasks, kept running after `time`.
fn went_on_after(application: &Application, worker: &Process, time: Option<DateTime>) -> bool {
    let is_after = |span, later: Option<DateTime>| {
        time.zip(later).is_some_and(|(time, later)| later.duration_since(time) > span)
    };
    let is_work = |event: &ProcessEvent| {
        matches!(event.occurrence.thread, Thread::Program | Thread::Task)
            && event.is_open()
            && is_after(TOGETHER, event.time())
    };
    // An engine that logs giving up ends the job within moments of the last failure, so a short delay is
    // proof enough.
    let patience = if application.profile().logs_giving_up { TOGETHER } else { JUST_BEFORE };
    is_after(patience, worker.end_time()) || worker.events.iter().any(is_work)
}

/// Whether a later worker started after `time`.
fn was_replaced(application: &Application, worker: &Process, time: Option<DateTime>) -> bool {
    let mut later = application.last_workers().filter(|other| other.container > worker.container);
    later.any(|other| other.first_line_time().zip(time).is_some_and(|(start, time)| start > time))
}

fn is_same(one: &Cause, other: &Cause) -> bool {
    let pattern = |cause: &Cause| cause.classification().pattern_match().map(|matched| matched.found.pattern);
    pattern(one) == pattern(other)
}

/// Returns how often the report was logged, including in the other files that its log was rotated into.
fn times_logged(report: &ProcessEvent, all: &[&ProcessEvent]) -> u64 {
    let pattern =
        |event: &ProcessEvent| event.classification.pattern_match().map(|matched| matched.found.pattern);
    let in_log = |same: &[&ProcessEvent]| {
        let is_rolled = same[0].log.precedes(report.log) || report.log.precedes(same[0].log);
        same.iter()
            .filter(|other| is_rolled && pattern(other) == pattern(report))
            .map(|other| other.group.count)
            .max()
    };
    report.group.count + all.chunk_by(|a, b| std::ptr::eq(a.log, b.log)).filter_map(in_log).sum::<u64>()
}
