//! Finds what a process logged or printed last, for when it did not report what it died of.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::cause::{CausalLink, Cause, CauseSource, JUST_BEFORE, LONG_BEFORE, best};
use crate::diagnose::collect::{Classification, Process, ProcessEvent, wording};
use crate::parse::{LastLine, Level, LineKind, OUTPUT_LOGS};
use crate::pattern::Weight;
use crate::verdict::Outcome;

/// Errors that come this close together belong to one failure.
pub const BURST: SignedDuration = SignedDuration::from_secs(1);
/// A process that calls `exit` has begun to shut down within this time.
const EXITING: SignedDuration = SignedDuration::from_secs(5);

/// A printed error still counts as the last output if at most this many lines follow it.
const CLOSING_LINES: u64 = 2;

/// Returns when the process reported its failure, or else when it ended.
pub fn end_of(process: &Process) -> Option<DateTime> {
    process
        .failure_reports()
        .iter()
        .filter(|report| !report.is_tentative())
        .find_map(|report| report.event.time())
        .or_else(|| process.end_time())
}

/// Returns the faults near `end` that end any process, the latest first. They count even after a signal,
/// because a JVM that is out of memory is often told to stop before it logs the error.
pub fn fatal_errors<'p, 'a>(
    process: &'p Process<'a>,
    end: Option<DateTime>,
) -> impl Iterator<Item = Cause<'p, 'a>> {
    let counts = move |event: &&ProcessEvent| {
        event.is_fatal_error()
            && !event.survived
            && !event.is_of_other_application
            && event.is_within(LONG_BEFORE, end)
    };
    process.events.iter().rev().filter(counts).map(|event| Cause::new(event, CausalLink::Near))
}

/// Returns a fault that ends a process, from an input without headers. Such an input may include a worker's
/// output.
pub fn died_within<'p, 'a>(process: &'p Process<'a>, time: Option<DateTime>) -> Option<Cause<'p, 'a>> {
    let ends_process = |event: &&ProcessEvent| {
        let is_fatal = match event.classification {
            Classification::Known(matched) => matched.outcome() == Some(Outcome::Failed),
            _ => false,
        };
        (event.is_fatal_error() || is_fatal) && event.is_within(LONG_BEFORE, time)
    };
    process.events.iter().rfind(ends_process).map(|event| Cause::new(event, CausalLink::Likely))
}

/// Returns the errors in the last `span` before the process's end that have no objection, the latest first.
fn open_errors<'p, 'a>(process: &'p Process<'a>, span: SignedDuration) -> Vec<&'p ProcessEvent<'a>> {
    // A signal comes from outside, so nothing that the process logged before it is the reason.
    if process.container.is_some() && process.was_signalled() {
        return Vec::new();
    }
    let end = end_of(process);
    let is_error = |event: &ProcessEvent| match (event.classification, event.occurrence.level) {
        (Classification::Known(_), None) => true,
        (classification, None) => classification.is_fault() && process.container.is_none(),
        // An engine's own ERROR lines describe effects. One of the job's may be the reason why it called
        // `exit`.
        (Classification::ErrorLine(_), _) => {
            event.time().zip(end).is_none_or(|(time, end)| is_no_later(time, end)) && event.is_jobs_own()
        }
        (classification, Some(level)) => classification.is_fault() && level == Level::Error,
    };
    let near =
        process.without_late_deaths().rev().filter(|event| event.is_open() && event.is_within(span, end));
    near.filter(|event| is_error(event) && event.objection().is_none()).collect()
}

/// Compares two times, allowing for an `end` from a log that has only whole seconds. Other logs of the same
/// process may have milliseconds.
fn is_no_later(time: DateTime, end: DateTime) -> bool {
    time <= end || (end.subsec_nanosecond() == 0 && time.duration_since(end) < SignedDuration::from_secs(1))
}

/// Returns the most informative of the errors that came in one burst with `latest`. Among equals it returns
/// the first, which probably caused the others.
fn start_of_burst<'p, 'a>(
    errors: &[&'p ProcessEvent<'a>],
    latest: &'p ProcessEvent<'a>,
) -> &'p ProcessEvent<'a> {
    // An ERROR line without an exception sums up an earlier exception only if the same logger wrote both.
    let is_related =
        |event: &ProcessEvent| latest.classification.is_fault() || event.logger() == latest.logger();
    let is_in_burst = |event: &&&ProcessEvent| {
        is_related(event)
            && event
                .time()
                .zip(latest.time())
                .is_some_and(|(time, last)| time <= last && last.duration_since(time) <= BURST)
    };
    best(errors.iter().rev().filter(is_in_burst), |event| event.classification.rank()).unwrap_or(&latest)
}

/// Returns an error that the job's own code logged once, just before its process ended. The job probably
/// called `exit` because of it.
pub fn before_exit<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    let mut errors = open_errors(process, EXITING);
    errors.retain(|event| {
        event.occurrence.level.is_some()
            && !event.is_failure()
            && event.is_jobs_own()
            && !event.is_repeated()
            && !wording::says_retrying(&event.headline_message())
    });
    // What fails in a `finally` block or a shutdown hook comes after the reason to exit.
    if errors.iter().any(|event| !wording::speaks_of_tidying(&event.headline_message())) {
        errors.retain(|event| !wording::speaks_of_tidying(&event.headline_message()));
    }
    let latest = best(errors.iter().copied(), |event| event.time())?;
    Some(Cause::new(start_of_burst(&errors, latest), CausalLink::Likely))
}

/// Returns the exception that a process logged just before it ended, whether the job or the engine logged it.
pub fn at_end<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    let mut errors = open_errors(process, EXITING);
    errors.retain(|event| event.classification.is_fault() && event.time().is_some() && !event.is_repeated());
    Some(Cause::new(start_of_burst(&errors, errors.first()?), CausalLink::Likely))
}

/// Returns a known fault that the engine logged in a worker, in the minute before the worker was reported
/// lost.
pub fn known_before_loss<'p, 'a>(worker: &'p Process<'a>, report: &ProcessEvent) -> Option<Cause<'p, 'a>> {
    let counts = |event: &&ProcessEvent| {
        event.classification.is_known(Weight::Normal)
            && event.occurrence.level == Some(Level::Error)
            && !event.is_jobs_own()
            && event.objection().is_none()
            && event.is_within(JUST_BEFORE, report.time())
            && event.first_time() < report.first_time()
    };
    worker.events.iter().rfind(counts).map(|event| Cause::new(event, CausalLink::Near))
}

/// Returns what a child program had printed by the time that `report` says it failed.
pub fn childs_output<'p, 'a>(
    process: &'p Process<'a>,
    report: &'p ProcessEvent<'a>,
) -> Option<Cause<'p, 'a>> {
    let line_before = report
        .occurrence
        .line_before
        .as_deref()
        .filter(|line| wording::sounds_like_trouble(&line.statement()));
    // Some programs log each line of their child's output, at INFO.
    let is_childs = |event: &&ProcessEvent| {
        let is_passed_on =
            event.occurrence.level == Some(Level::Info) && event.is_within(EXITING, report.time());
        (event.occurrence.level.is_none() || is_passed_on)
            && event.classification.is_fault()
            && event.moment().is_before(&report.moment())
            && !event.ended_thread()
            && event.objection().is_none()
    };
    let printed = process.events.iter().rfind(is_childs);
    let is_next_to = |event: &&ProcessEvent| {
        line_before.is_none_or(|line| event.occurrence.end().line == line.position.line)
    };
    (printed.filter(is_next_to).map(|event| Cause::new(event, CausalLink::Likely)))
        .or(line_before.map(|line| Cause {
            source: CauseSource::LastLine(report.log, line),
            link: CausalLink::Near,
            chain: Vec::new(),
        }))
        .or_else(|| {
            last_printed_error(process)
                .filter(|cause| cause.event().is_none_or(|event| !std::ptr::eq(event, report)))
        })
}

/// Returns the most severe error in a process's last minute.
pub fn before_end<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    fatal_errors(process, end_of(process)).next().or_else(|| {
        let mut errors = open_errors(process, JUST_BEFORE);
        errors.retain(|event| event.classification.is_fault() || process.container.is_some());
        let most_severe = best(errors.iter().copied(), |event| event.classification.rank())?;
        let is_unknown = matches!(most_severe.classification, Classification::Unknown(_));
        Some(Cause::new(
            if is_unknown { start_of_burst(&errors, most_severe) } else { most_severe },
            CausalLink::Near,
        ))
    })
}

/// Returns what a process printed last to standard error or standard output: an exception, or a line that is
/// not part of its regular log.
pub fn last_output<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    let output_in = |name| {
        let log = *process.logs.iter().find(|log| log.section.name.log_type.as_deref() == Some(name))?;
        let LastLine { excerpt: line, kind, .. } = log.last_line.as_deref()?;
        let last = process.events.iter().rfind(|event| std::ptr::eq(event.log, log));
        // A program may print a hint or its usage after an error.
        let ends_in = |last: &&ProcessEvent| {
            let slack =
                if matches!(last.classification, Classification::Known(_)) { CLOSING_LINES } else { 0 };
            *kind == LineKind::Frame || line.position.line <= last.occurrence.end().line + slack
        };
        match last.filter(ends_in) {
            Some(last) => {
                let is_printed = last.classification.is_fault() && last.is_printed();
                let is_open = || last.caught_objection().is_none() && !last.ended_thread();
                (is_printed && is_open()).then(|| Cause::new(last, CausalLink::Likely))
            }
            None => matches!(kind, LineKind::Plain | LineKind::Logged(Level::Error)).then(|| Cause {
                source: CauseSource::LastLine(log, line),
                link: CausalLink::Near,
                chain: Vec::new(),
            }),
        }
    };
    // If a program prints little, its standard error may still end in a notice from its start.
    let outputs = OUTPUT_LOGS.into_iter().filter_map(output_in).filter(|cause| !is_notice(cause));
    best(outputs, is_error_line)
}

/// Like [`last_output`], but only if the output is an exception or reads like an error.
pub fn last_printed_error<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    last_output(process).filter(is_error_line)
}

fn is_notice(cause: &Cause) -> bool {
    matches!(cause.source, CauseSource::LastLine(_, line) if wording::is_notice(&line.statement()))
}

fn is_error_line(cause: &Cause) -> bool {
    match cause.source {
        CauseSource::Event(_) => true,
        CauseSource::LastLine(_, line) => wording::sounds_like_trouble(&line.statement()),
    }
}
