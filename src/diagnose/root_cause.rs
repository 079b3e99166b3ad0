//! Chooses the root cause from what each process died of. What counts depends on the outcome.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::application::Application;
use super::cause::{Cause, Tie, best, gravest};
use super::ending::{self, Ending};
use super::fragment;
use super::inquiry::Inquiry;
use super::last_words::last_words;
use super::process::Process;
use super::reading::{Hit, Reading};
use super::sighting::Sighting;
use crate::pattern::{Mark, Scope, Weight};
use crate::verdict::{Category, Outcome};

/// This many workers that died are more than retries make up for.
const MANY_DEATHS: usize = 3;
/// The frames of a last trace and a master's shutdown take no more lines than this.
const TEARDOWN_LINES: u64 = 200;
/// A driver that gives up on its job is gone within this time.
const GIVING_UP: SignedDuration = SignedDuration::from_secs(15);

pub(super) fn find<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let inquiry = Inquiry::new(application);
    let looping = || {
        let master = application
            .masters()
            .take(1)
            .chain(application.texts())
            .find(|master| ending::is_looping(master))?;
        inquiry.latest_failure(master, None, true)
    };
    let has_master = application.masters().next().is_some();
    let decides_elsewhere = !has_master || application.status_ignores_job();
    match ending.outcome {
        Outcome::Succeeded => None,
        Outcome::Failed | Outcome::Stuck => of_failure(application)
            .or_else(looping)
            .or_else(|| (ending.outcome == Outcome::Stuck).then(|| shortage(application))?)
            .or_else(|| decides_elsewhere.then(|| gravest(of_workers(application)))?)
            .or_else(|| cut_trace(application, ending)),
        Outcome::Running => looping(),
        // Someone may have killed it because it was getting nowhere.
        Outcome::Killed => looping().or_else(|| waiting(application)).or_else(|| killer(application)),
        Outcome::Unknown if ending.is_undisclosed() => beyond_retries(application, ending.time),
        Outcome::Unknown if has_master => looping()
            .or_else(|| {
                of_failure(application)
                    .filter(|cause| cause.is_firm() && !(decides_elsewhere && hit_worker(cause)))
            })
            .or_else(|| decides_elsewhere.then(|| beyond_retries(application, None))?)
            .or_else(|| cut_trace(application, ending)),
        Outcome::Unknown => looping().or_else(|| of_fragments(application)),
    }
}

fn of_failure<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let inquiry = Inquiry::new(application);
    let witnesses = application.masters().take(1).chain(application.texts());
    // A worker that one node killed is not why a master on another stopped without a word.
    let is_silent = application.masters().next().is_some_and(|master| last_words(master).is_empty());
    let is_beside = |process: &Process, cause: &Cause| {
        process.is_daemon() && is_silent && cause.tie == Tie::Near && hit_worker(cause)
    };
    let found =
        witnesses.filter_map(|process| inquiry.why_ended(process).filter(|cause| !is_beside(process, cause)));
    // The master comes first and so wins a tie, unless YARN knows of something graver.
    let cause = best(found, |cause| (cause.tie, cause.reading().is_known(Weight::High)));

    let is_leftover = |cause: &Cause| cause.reading().hit().is_some_and(|hit| hit.pattern.leftover);
    let got_going =
        application.masters().next().is_some_and(|master| master.marked(Mark::Progress).next().is_some());
    let earlier = || {
        let attempts = application.masters().skip(1).filter_map(|master| inquiry.why_ended(master));
        attempts.filter(|cause| cause.tie > Tie::Near).find(|cause| !is_leftover(cause))
    };
    match cause {
        // YARN quotes only the last attempt, so without the masters' logs an earlier one may hide.
        Some(cause)
            if is_leftover(&cause)
                && cause.reading().is_known(Weight::Normal)
                && is_quoted_by_yarn(application, &cause) =>
        {
            Some(cause.at_most(Tie::Near))
        }
        Some(cause) if is_leftover(&cause) => earlier().or(Some(cause)),
        Some(cause) if cause.tie > Tie::Near => Some(cause),
        _ if got_going => cause,
        _ => earlier().map(|cause| cause.at_most(Tie::Likely)).or(cause),
    }
}

/// The tail of a master's log, as the history server shows it, may begin inside the trace of its last words.
fn cut_trace<'p, 'a>(application: &'p Application<'a>, ending: &Ending) -> Option<Cause<'p, 'a>> {
    let master = application.masters().next().filter(|_| ending.partial)?;
    let is_cut = |sighting: &&Sighting| {
        let is_first = sighting.log.seen.first().is_some_and(|first| std::ptr::eq(first, sighting.seen));
        let soon_ends = sighting
            .log
            .last_line
            .as_ref()
            .is_some_and(|last| last.excerpt.place.line <= sighting.event.end().line + TEARDOWN_LINES);
        is_first
            && soon_ends
            && sighting.event.level.is_none()
            && sighting.reading.is_fault()
            && !sighting.survived
    };
    master.sightings.iter().find(is_cut).map(|sighting| Cause::new(sighting, Tie::Near))
}

fn is_quoted_by_yarn(application: &Application, cause: &Cause) -> bool {
    let text = cause.sighting().and_then(|sighting| application.process_of(sighting));
    application.masters().next().is_none()
        && text.is_some_and(|text| {
            ending::statements(text).iter().any(|said| said.hit.pattern.scope == Scope::Yarn)
        })
}

/// What the last attempt's workers ended on, for an input without the process that decides.
fn of_workers<'p, 'a>(application: &'p Application<'a>) -> Vec<Cause<'p, 'a>> {
    let inquiry = Inquiry::new(application).without_hops();
    let workers = application.processes.last().into_iter().flat_map(|last| application.workers_beside(last));
    workers
        .filter_map(|worker| inquiry.why_ended(worker))
        .filter(|cause| cause.reading().is_fault())
        .collect()
}

/// A fault that a job would hardly survive, if it came right before `end`: a task used up its
/// attempts, or workers kept dying.
fn beyond_retries<'p, 'a>(application: &'p Application<'a>, end: Option<DateTime>) -> Option<Cause<'p, 'a>> {
    let mut causes = of_workers(application);
    causes.retain(Cause::is_firm);
    if causes.len() < MANY_DEATHS {
        causes.retain(|cause| {
            cause.sighting().is_some_and(|sighting| sighting.hits.iter().any(|hit| hit.pattern.tentative))
        });
    }
    // A worker that YARN kills has no last words, but its master is told.
    let reports = application.masters().take(1).flat_map(|master| &master.sightings);
    let reports: Vec<_> = reports.filter(|report| report.reading.is_known(Weight::High)).collect();
    let kills = reports.iter().filter(|report| times_logged(report, &reports) >= MANY_DEATHS as u64);
    causes.extend(kills.map(|report| Cause::new(report, Tie::Likely)).filter(hit_worker));
    let is_last = |cause: &Cause| {
        let time = |sighting: &Sighting| {
            sighting.event.time.or_else(|| application.process_of(sighting)?.last_time())
        };
        cause
            .sighting()
            .and_then(time)
            .zip(end)
            .is_none_or(|(time, end)| end.duration_since(time) <= GIVING_UP)
    };
    gravest(causes.into_iter().filter(is_last))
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

fn hit_worker(cause: &Cause) -> bool {
    cause.sighting().and_then(|sighting| sighting.value("whose")).is_some_and(|whose| whose == "worker")
}

/// For a paste or a few logs that don't say how the job ended: the fault that they end on.
fn of_fragments<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let of_texts = application.texts().filter_map(|text| fragment::cause(application, text));
    gravest(of_texts.chain(of_workers(application)))
}

/// What a job that never got going was waiting for.
fn waiting<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let said = application.masters().take(1).chain(application.texts()).flat_map(ending::statements);
    let mut stuck =
        said.filter(|statement| statement.outcome == Outcome::Stuck && !statement.sighting.survived);
    stuck
        .find(|statement| statement.sighting.reading.is_fault())
        .map(|statement| Cause::new(statement.sighting, Tie::Likely))
}

/// A client may print why its application waits once, and then only that it waits.
fn shortage<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let is_shortage = |sighting: &&Sighting| match sighting.reading {
        Reading::Known(hit) => matches!(hit.pattern.category, Some(Category::Resources | Category::Node)),
        _ => false,
    };
    let said = application.texts().flat_map(|text| &text.sightings);
    said.filter(|sighting| !sighting.survived)
        .rfind(is_shortage)
        .map(|sighting| Cause::new(sighting, Tie::Likely))
}

fn killer<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    let names_killer = |sighting: &&Sighting| {
        let kills = |hit: Hit| {
            hit.pattern.category == Some(Category::Killed) || hit.outcome() == Some(Outcome::Killed)
        };
        sighting.reading.is_known(Weight::Normal) && sighting.reading.hit().is_some_and(kills)
    };
    application.sightings().find(names_killer).map(|sighting| Cause::new(sighting, Tie::Stated))
}
