//! What tasks and workers died of, where no master tells: its log is missing, it logs only warnings, or
//! the job runs outside it. Missing lines prove nothing, so only what came after a death can rule it out.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::cause::{Cause, GIVING_UP, JUST_BEFORE, Tie, best, gravest};
use super::inquiry::Inquiry;
use super::last_errors::{self, last_output};
use super::outcome::Ending;
use crate::diagnose::collect::{Application, Process, Sighting, engine, wording};
use crate::parse::{Level, Thread};
use crate::pattern::{Mark, Pointer};
use crate::verdict::Outcome;

/// This many workers that died of one fault are more than retries make up for.
const MANY_DEATHS: usize = 3;
/// Failures this close together have one reason, and a task's own clean-up is over after this time.
const TOGETHER: SignedDuration = SignedDuration::from_secs(3);

/// A fault that a job would hardly survive, right before its end: a task used up its attempts, or workers kept dying.
pub fn beyond_retries<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next();
    if ending.signalled || master.is_some_and(|master| tells_failures(application, master)) {
        return None;
    }
    let inquiry = Inquiry::new(application);
    let mut deaths: Vec<_> =
        application.last_workers().filter_map(|worker| inquiry.why_died(worker)).collect();
    let is_last_attempt =
        |own: &Sighting| own.hits.iter().any(|hit| hit.pattern.tentative) && own.time().is_some();
    // A driver that logs at INFO in the master would have said that it gave up.
    let counts_deaths = application.status_ignores_job()
        || ending.outcome == Outcome::Failed
        || master.is_none_or(|master| !master.logs_at_info());
    let many =
        |cause: &Cause| deaths.iter().filter(|other| is_same(other, cause)).nth(MANY_DEATHS - 1).is_some();
    let is_many = counts_deaths && deaths.last().is_some_and(many);
    // A driver in the master says itself what became of a task's last attempt.
    let is_untold =
        master.is_none() || application.status_ignores_job() || !engine::logs_giving_up(application.engine);
    deaths.retain(|cause| is_many || (is_untold && cause.start().is_some_and(is_last_attempt)));
    if let Some(master) = master {
        let gave_up = master.last_words().into_iter().filter(|word| is_last_attempt(word.sighting));
        let gave_up = gave_up.take(1).filter(|word| !word.sighting.says_handled());
        let tie = if is_untold || ending.outcome == Outcome::Failed { Tie::Likely } else { Tie::Near };
        deaths.extend(gave_up.filter_map(|word| Some(inquiry.behind(master, word.sighting)?.at_most(tie))));
        // A worker that YARN kills has no last words, but its master is told.
        let reports: Vec<_> =
            master.sightings.iter().filter(|own| own.is_deadly() && own.is_about_worker()).collect();
        let kills =
            reports.iter().filter(|own| counts_deaths && times_logged(own, &reports) >= MANY_DEATHS as u64);
        deaths.extend(kills.map(|report| Cause::new(report, Tie::Likely)));
    }
    let end = ending.time.or_else(|| master?.last_time());
    let is_last = |cause: &Cause| {
        let time =
            cause.start().and_then(|own| own.time().or_else(|| application.process_of(own)?.last_time()));
        time.zip(end).is_none_or(|(time, end)| end.duration_since(time) <= GIVING_UP)
    };
    gravest(deaths.into_iter().filter(is_last))
}

/// The last fault that a task or a worker died of, unless something shows that the job went on.
pub fn unrecovered<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let (master, has_failed) = (application.masters().next(), ending.outcome == Outcome::Failed);
    let has_driver = (master.is_some() && !application.status_ignores_job()) || application.has_client();
    let is_told_elsewhere = match engine::logs_giving_up(application.engine) {
        true => master.is_some() || (has_driver && !has_failed),
        false => {
            master.is_some_and(|own| tells_failures(application, own) || own.points_at(Pointer::Workers))
        }
    };
    if ending.signalled || is_told_elsewhere || ending.time.is_some() {
        return None;
    }
    let inquiry = Inquiry::new(application);
    let deaths: Vec<_> = application
        .last_workers()
        .filter_map(|worker| Some((worker, last_death(inquiry, worker, has_failed)?)))
        .collect();
    // What has no time, such as a crash, is known to be the last only in the last worker.
    let (worker, death) = deaths.last().filter(|(_, death)| death.time().is_none()).or_else(|| {
        let end = deaths.iter().filter_map(|(_, death)| death.time()).max();
        let latest =
            deaths.iter().rev().filter(|(_, own)| own.time().is_some() && own.is_within(TOGETHER, end));
        best(latest, |(_, death)| death.is_deadly())
    })?;
    let time = death.time().or(worker.last_time());
    // A session runs on after a job that failed.
    let is_session = (application.status_ignores_job() || ending.hides_job())
        && !engine::logs_giving_up(application.engine);
    if !has_failed
        && !is_session
        && (went_on_after(application, worker, time) || was_replaced(application, worker, time))
    {
        return None;
    }
    Some(death.clone().at_most(if has_failed { Tie::Likely } else { Tie::Near }))
}

/// What a worker died of, or else its last task.
fn last_death<'p, 'a>(
    inquiry: Inquiry<'p, 'a>,
    worker: &'p Process<'a>,
    has_failed: bool,
) -> Option<Cause<'p, 'a>> {
    let of_task = inquiry.without_hops().latest_failure(worker, worker.end_time(), false);
    // A worker lives on after a task that ran out of memory, and a later task may fail otherwise.
    let of_worker = inquiry
        .why_died(worker)
        .filter(|cause| of_task.is_none() || cause.tie > Tie::Near || cause.time().is_none());
    of_worker.or_else(|| worker.points_at(Pointer::Output).then(|| last_output(worker))?).or(of_task).or_else(
        || {
            (has_failed && worker.shutdown().is_none())
                .then(|| last_errors::before_exit(worker))?
                .filter(|cause| {
                    !cause.sighting().is_some_and(|own| wording::speaks_of_tidying(&own.headline_message()))
                })
                .map(|cause| cause.at_most(Tie::Near))
        },
    )
}

/// Whether the master logs its tasks' failures at INFO. It then also logs which of them ends the job.
fn tells_failures(application: &Application, master: &Process) -> bool {
    let is_at_info = |own: &Sighting| own.event.level == Some(Level::Info);
    let ends_jobs = !application.status_ignores_job() || !engine::logs_giving_up(application.engine);
    ends_jobs && master.marked(Mark::Failure).any(is_at_info)
}

/// Whether a worker ran on after `time`, or its tasks did.
fn went_on_after(application: &Application, worker: &Process, time: Option<DateTime>) -> bool {
    let is_after = |span, later: Option<DateTime>| {
        time.zip(later).is_some_and(|(time, later)| later.duration_since(time) > span)
    };
    let is_work = |own: &Sighting| {
        matches!(own.event.thread, Thread::Program | Thread::Task)
            && own.is_open()
            && is_after(TOGETHER, own.time())
    };
    // An engine that retries every task ends a job in the moments after the last failure.
    let patience = if engine::logs_giving_up(application.engine) { TOGETHER } else { JUST_BEFORE };
    is_after(patience, worker.end_time()) || worker.sightings.iter().any(is_work)
}

/// Whether a worker that did not die began after `time`.
fn was_replaced(application: &Application, worker: &Process, time: Option<DateTime>) -> bool {
    let mut later = application.last_workers().filter(|other| other.container > worker.container);
    later.any(|other| other.first_line_time().zip(time).is_some_and(|(start, time)| start > time))
}

fn is_same(one: &Cause, other: &Cause) -> bool {
    let pattern = |cause: &Cause| cause.reading().hit().map(|hit| hit.found.pattern);
    pattern(one) == pattern(other)
}

/// How often an event's log has it, with the files that the log was rolled into.
fn times_logged(event: &Sighting, all: &[&Sighting]) -> u64 {
    let pattern = |sighting: &Sighting| sighting.reading.hit().map(|hit| hit.found.pattern);
    let in_log = |same: &[&Sighting]| {
        let is_rolled = same[0].log.precedes(event.log) || event.log.precedes(same[0].log);
        same.iter()
            .filter(|other| is_rolled && pattern(other) == pattern(event))
            .map(|other| other.seen.count)
            .max()
    };
    event.seen.count + all.chunk_by(|a, b| std::ptr::eq(a.log, b.log)).filter_map(in_log).sum::<u64>()
}
