//! Finds the fault in an excerpt: a piece of a log that doesn't say how the job ended.
//!
//! Someone chose to paste just this piece, so these rules accept weaker evidence than the others do.

use super::cause::{CausalLink, Cause, CauseSource, GIVING_UP, most_severe};
use super::cause_search::CauseSearch;
use super::last_errors::{before_end, before_exit, end_of};
use crate::diagnose::collect::{
    Application, Classification, Objection, Process, ProcessEvent, StatusReport, wording,
};
use crate::parse::{Level, LineKind, Thread};
use crate::pattern::{Mark, Weight};

/// In a paste of at most this many lines, the last line is taken to be the error.
const FEW_LINES: u64 = 5;

/// Returns the fault that the input is about, if the input has no master's log.
pub fn cause<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    if application.masters().next().is_some() {
        return None;
    }
    // The log of a single worker is also an excerpt if it just stops.
    let is_alone = application.containers().nth(1).is_none();
    let worker = application.containers().filter(|worker| is_alone && worker.shutdown().is_none());
    let unsurvived =
        |process| cause_in(application, process).filter(|cause| !may_be_survived(process, cause));
    most_severe(application.non_containers().chain(worker).filter_map(unsurvived))
}

/// Whether the job may have survived the cause. A YARN daemon's log shows that it killed a worker, but not
/// whether the job continued. The kill counts only if the excerpt ends with it.
fn may_be_survived(process: &Process, cause: &Cause) -> bool {
    let ends_on_it = |event: &ProcessEvent| {
        event.log.last_time.is_some() && event.is_within(GIVING_UP, event.log.last_time)
    };
    process.is_daemon() && cause.is_about_worker() && !cause.event().is_some_and(ends_on_it)
}

/// Returns the fault that one process's excerpt is about.
fn cause_in<'p, 'a>(application: &'p Application<'a>, process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    // Vague errors that come with a lost peer, such as a refused connection, explain nothing.
    let lost_peer = process.events.iter().any(|event| match event.classification {
        Classification::Symptom(matched) => matched.pattern.weight == Weight::High,
        _ => false,
    });
    let is_vague = |cause: &Cause| cause.classification().is_known(Weight::Low);
    let is_informative = |cause: &Cause| cause.classification().is_fault() && !(lost_peer && is_vague(cause));
    let search = CauseSearch::new(application);
    let last_error = before_end(process).filter(is_informative);
    let failure = || search.latest_failure(process, end_of(process), false).filter(is_informative);
    let open = process.events.iter().rev().filter(|event| is_open(process, event, lost_peer));
    let cause = (search.behind_failure_reports(process).filter(is_informative))
        .or_else(|| last_error.clone().filter(Cause::is_fatal_error))
        .or_else(failure)
        .or(last_error)
        .or_else(|| most_severe(open.map(|event| Cause::new(event, CausalLink::Near)).filter(is_informative)))
        .or_else(|| {
            before_exit(process)
                .filter(|cause| !lost_peer && !cause.event().is_some_and(ProcessEvent::is_followed_by_output))
        })
        .or_else(|| bare_message(process))?;
    // Someone who pasted a bare stack trace or a task's failure chose it as the one that matters.
    let chosen =
        cause.event().is_some_and(|event| event.occurrence.level.is_none() || event.is_marked(Mark::Failure));
    Some(Cause { link: if chosen { CausalLink::Likely } else { CausalLink::Near }, ..cause })
}

/// Returns the last line of a short paste that has no log records and no events, if it reads like an error.
fn bare_message<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    let log = *process.logs.last().filter(|_| process.events.is_empty() && process.last_time().is_none())?;
    let last = log.last_line.as_deref().filter(|last| last.kind == LineKind::Plain)?;
    let counts =
        last.excerpt.position.line <= FEW_LINES && wording::sounds_like_trouble(&last.excerpt.statement());
    counts.then(|| Cause {
        source: CauseSource::LastLine(log, &last.excerpt),
        link: CausalLink::Near,
        chain: Vec::new(),
    })
}

/// Whether a report that the job is running still holds at the end of the input. A tentative report doesn't
/// hold if the input shows any fault.
pub fn is_still_true<'p, 'a>(application: &'p Application<'a>, running: &StatusReport) -> bool {
    !application.non_containers().any(ends_in_error)
        && (!running.is_tentative() || cause(application).is_none())
}

/// Whether the log ends in the stack trace of an error. What it reported earlier may then be out of date.
pub fn ends_in_error(process: &Process) -> bool {
    process.events.last().is_some_and(|last| {
        let is_error = last.classification.is_fault() && last.occurrence.level == Some(Level::Error);
        is_error && is_the_end(process, last) && last.objection().is_none()
    })
}

/// Whether the event is a fault, and nothing in the excerpt shows that the process recovered from it.
fn is_open(process: &Process, event: &ProcessEvent, lost_peer: bool) -> bool {
    let (is_repeated, is_last) = (event.group.count > 1, is_the_end(process, event));
    let log_goes_on = ends_with(event, &LineKind::Logged(Level::Info));
    let counts = match (event.classification, event.occurrence.level) {
        (Classification::Known(matched), Some(Level::Warn)) => {
            !log_goes_on
                || is_repeated
                || matched.pattern.weight == Weight::High
                || event.is_marked(Mark::Failure)
        }
        // A fault at INFO was caught, unless it is a vague one that is being retried. The exception is a
        // trace at the very end, because what a dying process prints follows its last record, whatever that
        // record's level.
        (Classification::Known(matched), Some(Level::Info | Level::Debug)) => {
            matched.pattern.weight == Weight::Low || is_last
        }
        (Classification::Known(_), _) => true,
        (Classification::Unknown(_), Some(Level::Warn)) => !lost_peer && is_repeated && is_last,
        (Classification::Unknown(_), Some(Level::Error) | None) => {
            event.objection().is_some() && !log_goes_on
        }
        _ => false,
    };
    // A caught exception is the subject of an excerpt only if the excerpt shows no other trouble and no
    // further work.
    let has_symptoms =
        || process.events.iter().any(|event| matches!(event.classification, Classification::Symptom(_)));
    counts
        && match event.objection() {
            None => true,
            Some(Objection::Recurs) => !has_symptoms(),
            Some(Objection::SideThread) => {
                let is_library = !event.is_jobs_own() && event.occurrence.user_frame().is_none();
                event.thread() != Thread::Housekeeping
                    && !has_symptoms()
                    && (is_library || !log_goes_on)
                    && (is_library || !wording::says_handled(&event.headline_message()))
            }
            Some(_) => false,
        }
}

fn is_the_end(process: &Process, event: &ProcessEvent) -> bool {
    process.events.last().is_some_and(|last| std::ptr::eq(last, event)) && ends_with(event, &LineKind::Frame)
}

fn ends_with(event: &ProcessEvent, kind: &LineKind) -> bool {
    event.log.last_line.as_ref().is_some_and(|last| last.kind == *kind)
}
