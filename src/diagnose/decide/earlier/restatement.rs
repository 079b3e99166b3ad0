//! A client or a master that quotes a failure points at the original, and doesn't compete with it.

use std::cmp::Reverse;

use crate::diagnose::collect::{Application, Reading, Sighting};
use crate::diagnose::decide::Cause;
use crate::diagnose::decide::cause::JUST_BEFORE;
use crate::parse::{Link, Thread};
use crate::verdict::Role;

const RESTATES: &str = "This repeats what another process logged.";

/// Where it happened: a master repeats what a worker threw, and a client what the master said.
pub(super) fn original<'p, 'a>(application: &'p Application<'a>, cause: Cause<'p, 'a>) -> Cause<'p, 'a> {
    let Some(found) = cause.sighting() else { return cause };
    let (said, attempt) = (found.statement(), |own: &Sighting| own.container().map(|id| id.attempt));
    // A restatement may have lost the exception's class, or stand in brackets, and so escape its pattern.
    let cut = match found.reading {
        Reading::Message(_) => Some(found.message()),
        Reading::Unknown(_) => said.as_deref().map(|said| said.trim_end_matches([')', ']']).to_owned()),
        _ => None,
    };
    let is_same = |other: &&Sighting| {
        let is_whole = || {
            let says_more =
                other.reading.rank() > found.reading.rank() || matches!(other.reading, Reading::Unknown(_));
            let overlap = |(cut, own): (&String, String)| own.ends_with(cut) || cut.ends_with(&own);
            says_more
                && other.is_failure()
                && other.reading.is_fault()
                && cut.as_ref().and_then(|cut| Some((cut, other.statement()?))).is_some_and(overlap)
        };
        let is_repeat = || other.reading.rank() == found.reading.rank() && other.statement() == said;
        // A side thread may have met the same exception by chance.
        (attempt(found).is_none() || attempt(found) == attempt(other))
            && (std::ptr::eq(*other, found) || other.event.thread != Thread::Background || other.is_failure())
            && (is_repeat() || is_whole() || adds_frames(found, other) || adds_cause(found, other))
    };
    let nearness = |other: &&Sighting| {
        let in_worker =
            application.process_of(other).is_some_and(|process| process.role == Some(Role::Worker));
        // A worker's exception is the original of a master's only if a task died of it, or the master says so.
        let is_source =
            in_worker && found.may_quote_worker() && (other.is_failure() || found.is_about_worker());
        let is_own = std::ptr::eq(*other, found);
        let is_cut = (Reverse(other.reading.rank()), matches!(other.reading, Reading::Message(_)));
        (is_cut, !is_source, in_worker && !is_own, other.container().is_none(), !is_own, other.first_time())
    };
    match application.sightings().filter(is_same).min_by_key(nearness) {
        Some(source) if !std::ptr::eq(source, found) => cause.on_to(Cause::new(source, cause.tie), RESTATES),
        _ => cause,
    }
}

/// Whether `other` is a task's death with the stack trace of an exception that `report` gives only the
/// message of. A pattern that looks at the frames may know more of it.
fn adds_frames(report: &Sighting, other: &Sighting) -> bool {
    let is_quoted = |link: &Link| {
        let thrown = link.excerpt.statement();
        let message = thrown.split_once(": ").map(|(_, message)| message);
        message.zip(report.statement()).is_some_and(|(message, said)| said.ends_with(message))
    };
    matches!((report.reading, other.reading), (Reading::Known(_), Reading::Known(_)))
        && report.is_about_worker()
        && report.event.links.iter().all(|link| link.origin.is_none())
        && other.event.thread == Thread::Task
        && other.is_failure()
        && other.event.links.last().is_some_and(is_quoted)
}

/// Whether `other` has the exception that `report` ends on, and beneath it a cause that a pattern knows.
/// Python prints a Java exception without its causes, and the JVM has often logged them.
fn adds_cause(report: &Sighting, other: &Sighting) -> bool {
    let (Reading::Unknown(last), Reading::Known(cause)) = (report.reading, other.reading) else {
        return false;
    };
    let said = last.excerpt.statement();
    let is_above_cause = |link: &&Link| link.excerpt.segment_place() < cause.found.excerpt.segment_place();
    let mut wrappers = other.event.links.iter().filter(is_above_cause).filter(|link| link.has_message());
    other.container() == report.container()
        && other.is_within(JUST_BEFORE, report.time())
        && wrappers.any(|link| said.ends_with(&link.excerpt.statement()))
}
