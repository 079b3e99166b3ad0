//! What a process logged or printed last, where it did not say what it died of.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::cause::{Cause, JUST_BEFORE, LONG_BEFORE, Lead, Tie, best};
use crate::diagnose::collect::{Process, Reading, Sighting, wording};
use crate::parse::{LastLine, Level, LineKind, OUTPUT_LOGS};
use crate::pattern::Weight;
use crate::verdict::Outcome;

/// Errors that come this close together belong to one failure.
pub const BURST: SignedDuration = SignedDuration::from_secs(1);
/// A process that calls `exit` has begun to shut down within this time.
const EXITING: SignedDuration = SignedDuration::from_secs(5);

/// This many lines after an error that a program printed may still belong to it.
const CLOSING_LINES: u64 = 2;

/// When it gave up, or else when its logs end.
pub fn end_of(process: &Process) -> Option<DateTime> {
    process
        .last_words()
        .iter()
        .filter(|word| !word.is_tentative())
        .find_map(|word| word.sighting.time())
        .or_else(|| process.end_time())
}

/// Faults near `end` that end any process, the latest first. A JVM that is out of memory is often told
/// to stop before it logs that, so they count after a signal too.
pub fn deadly<'p, 'a>(
    process: &'p Process<'a>,
    end: Option<DateTime>,
) -> impl Iterator<Item = Cause<'p, 'a>> {
    let counts = move |own: &&Sighting| {
        own.is_deadly() && !own.survived && !own.is_of_other_application && own.is_within(LONG_BEFORE, end)
    };
    process.sightings.iter().rev().filter(counts).map(|sighting| Cause::new(sighting, Tie::Near))
}

/// In text without headers, which may hold a worker's output too: a fault that ends any process.
pub fn died_within<'p, 'a>(text: &'p Process<'a>, time: Option<DateTime>) -> Option<Cause<'p, 'a>> {
    let ends_process = |sighting: &&Sighting| {
        let is_fatal =
            matches!(sighting.reading, Reading::Known(hit) if hit.outcome() == Some(Outcome::Failed));
        (sighting.is_deadly() || is_fatal) && sighting.is_within(LONG_BEFORE, time)
    };
    text.sightings.iter().rfind(ends_process).map(|sighting| Cause::new(sighting, Tie::Likely))
}

/// The errors in the last `span` before the process's end that nothing speaks against, the latest first.
fn open_errors<'p, 'a>(process: &'p Process<'a>, span: SignedDuration) -> Vec<&'p Sighting<'a>> {
    // A signal comes from outside, whatever the process logged before it.
    if process.container.is_some() && process.was_signalled() {
        return Vec::new();
    }
    let end = end_of(process);
    let is_loud = |own: &Sighting| match (own.reading, own.event.level) {
        (Reading::Known(_), None) => true,
        (reading, None) => reading.is_fault() && process.container.is_none(),
        // An engine's own complaints are about effects. The job's may be why it called exit.
        (Reading::Complaint(_), _) => {
            own.time().zip(end).is_none_or(|(time, end)| is_no_later(time, end)) && own.is_jobs_own()
        }
        (reading, Some(level)) => reading.is_fault() && level == Level::Error,
    };
    let near = process.without_late_deaths().rev().filter(|own| own.is_open() && own.is_within(span, end));
    near.filter(|own| is_loud(own) && own.objection().is_none()).collect()
}

/// Some logs give whole seconds, and others of the same process milliseconds.
fn is_no_later(time: DateTime, end: DateTime) -> bool {
    time <= end || (end.subsec_nanosecond() == 0 && time.duration_since(end) < SignedDuration::from_secs(1))
}

/// The gravest of the errors that came in one burst with `latest`. Of equals, the first brought about the others.
fn start_of_burst<'p, 'a>(errors: &[&'p Sighting<'a>], latest: &'p Sighting<'a>) -> &'p Sighting<'a> {
    // A complaint sums up an exception only if the same code logged both.
    let is_related = |own: &Sighting| latest.reading.is_fault() || own.logger() == latest.logger();
    let is_in_burst = |own: &&&Sighting| {
        is_related(own)
            && own
                .time()
                .zip(latest.time())
                .is_some_and(|(own, last)| own <= last && last.duration_since(own) <= BURST)
    };
    best(errors.iter().rev().filter(is_in_burst), |own| own.reading.rank()).unwrap_or(&latest)
}

/// An error that the job's own code logged once, in the moments before its process ended: it then called `exit`.
pub fn before_exit<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    let mut errors = open_errors(process, EXITING);
    errors.retain(|own| {
        own.event.level.is_some()
            && !own.is_failure()
            && own.is_jobs_own()
            && !own.is_repeated()
            && !wording::says_retrying(&own.headline_message())
    });
    // What fails in a `finally` block or a shutdown hook comes after the reason to exit.
    if errors.iter().any(|own| !wording::speaks_of_tidying(&own.headline_message())) {
        errors.retain(|own| !wording::speaks_of_tidying(&own.headline_message()));
    }
    let latest = best(errors.iter().copied(), |own| own.time())?;
    Some(Cause::new(start_of_burst(&errors, latest), Tie::Likely))
}

/// The exception that a process logged in its last moments, whoever logged it.
pub fn at_end<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    let mut errors = open_errors(process, EXITING);
    errors.retain(|own| own.reading.is_fault() && own.time().is_some() && !own.is_repeated());
    Some(Cause::new(start_of_burst(&errors, errors.first()?), Tie::Likely))
}

/// A known fault that a worker's engine logged in the minute before the worker was reported lost.
pub fn known_before_loss<'p, 'a>(worker: &'p Process<'a>, report: &Sighting) -> Option<Cause<'p, 'a>> {
    let counts = |own: &&Sighting| {
        own.reading.is_known(Weight::Normal)
            && own.event.level == Some(Level::Error)
            && !own.is_jobs_own()
            && own.objection().is_none()
            && own.is_within(JUST_BEFORE, report.time())
            && own.first_time() < report.first_time()
    };
    worker.sightings.iter().rfind(counts).map(|sighting| Cause::new(sighting, Tie::Near))
}

/// What a program that the process ran had printed, when `report` said that it failed.
pub fn childs_output<'p, 'a>(process: &'p Process<'a>, report: &'p Sighting<'a>) -> Option<Cause<'p, 'a>> {
    let line_before =
        report.event.line_before.as_deref().filter(|line| wording::sounds_like_trouble(&line.statement()));
    // Some programs log each line of their child's output, at INFO.
    let is_childs = |own: &&Sighting| {
        let is_passed_on = own.event.level == Some(Level::Info) && own.is_within(EXITING, report.time());
        (own.event.level.is_none() || is_passed_on)
            && own.reading.is_fault()
            && own.moment().is_before(&report.moment())
            && !own.ended_thread()
            && own.objection().is_none()
    };
    let printed = process.sightings.iter().rfind(is_childs);
    let is_next_to = |own: &&Sighting| line_before.is_none_or(|line| own.event.end().line == line.place.line);
    (printed.filter(is_next_to).map(|own| Cause::new(own, Tie::Likely)))
        .or(line_before.map(|line| Cause {
            lead: Lead::LastLine(report.log, line),
            tie: Tie::Near,
            chain: Vec::new(),
        }))
        .or_else(|| {
            last_complaint(process).filter(|own| own.sighting().is_none_or(|own| !std::ptr::eq(own, report)))
        })
}

/// The gravest error in a process's last minute.
pub fn before_end<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    deadly(process, end_of(process)).next().or_else(|| {
        let mut errors = open_errors(process, JUST_BEFORE);
        errors.retain(|own| own.reading.is_fault() || process.container.is_some());
        let gravest = best(errors.iter().copied(), |own| own.reading.rank())?;
        let is_unknown = matches!(gravest.reading, Reading::Unknown(_));
        Some(Cause::new(if is_unknown { start_of_burst(&errors, gravest) } else { gravest }, Tie::Near))
    })
}

/// What a process printed last: an exception, or a line that is not part of its log.
pub fn last_output<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    let of_log = |name| {
        let log = *process.logs.iter().find(|log| log.section.name.log_type.as_deref() == Some(name))?;
        let LastLine { excerpt: line, kind, .. } = log.last_line.as_deref()?;
        let last = process.sightings.iter().rfind(|sighting| std::ptr::eq(sighting.log, log));
        // A program may add a hint or its usage to an error.
        let ends_in = |last: &&Sighting| {
            let slack = if matches!(last.reading, Reading::Known(_)) { CLOSING_LINES } else { 0 };
            *kind == LineKind::Frame || line.place.line <= last.event.end().line + slack
        };
        match last.filter(ends_in) {
            Some(last) => {
                let is_printed = last.reading.is_fault() && last.is_printed();
                let is_open = || last.caught_objection().is_none() && !last.ended_thread();
                (is_printed && is_open()).then(|| Cause::new(last, Tie::Likely))
            }
            None => matches!(kind, LineKind::Plain | LineKind::Logged(Level::Error)).then(|| Cause {
                lead: Lead::LastLine(log, line),
                tie: Tie::Near,
                chain: Vec::new(),
            }),
        }
    };
    // A quiet program's standard error may end in a notice from its start.
    let outputs = OUTPUT_LOGS.into_iter().filter_map(of_log).filter(|cause| !is_notice(cause));
    best(outputs, is_complaint)
}

/// The same, if it is an exception or sounds like trouble.
pub fn last_complaint<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    last_output(process).filter(is_complaint)
}

fn is_notice(cause: &Cause) -> bool {
    matches!(cause.lead, Lead::LastLine(_, line) if wording::is_notice(&line.statement()))
}

fn is_complaint(cause: &Cause) -> bool {
    match cause.lead {
        Lead::Event(_) => true,
        Lead::LastLine(_, line) => wording::sounds_like_trouble(&line.statement()),
    }
}
