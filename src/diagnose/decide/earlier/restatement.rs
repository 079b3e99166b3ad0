//! Finds the original of a fault that a client or a master only quotes, so that the two don't compete as
//! causes.

use std::cmp::Reverse;

use crate::diagnose::collect::{Application, Classification, ProcessEvent};
use crate::diagnose::decide::cause::{Cause, JUST_BEFORE};
use crate::diagnose::decide::rule::Sentence;
use crate::message::message;
use crate::parse::{ChainedException, Thread};
use crate::verdict::Role;

const RESTATES: Sentence = || message!(chain_repeats);

/// Moves a cause to the process in which it happened. A master repeats what a worker threw, and a client
/// repeats what the master logged.
pub(super) fn original<'p, 'a>(application: &'p Application<'a>, cause: Cause<'p, 'a>) -> Cause<'p, 'a> {
    let Some(found) = cause.event() else { return cause };
    let (statement, attempt) =
        (found.statement(), |event: &ProcessEvent| event.container().map(|id| id.attempt));
    // A quotation may have lost the exception's class or stand in brackets, so that its pattern no longer
    // matches.
    let cut = match found.classification {
        Classification::Message(_) => Some(found.message()),
        Classification::Unknown(_) => {
            statement.as_deref().map(|statement| statement.trim_end_matches([')', ']']).to_owned())
        }
        _ => None,
    };
    let is_same = |other: &&ProcessEvent| {
        let is_whole = || {
            let says_more = other.classification.rank() > found.classification.rank()
                || matches!(other.classification, Classification::Unknown(_));
            let overlap = |(cut, whole): (&String, String)| whole.ends_with(cut) || cut.ends_with(&whole);
            says_more
                && other.is_failure()
                && other.classification.is_fault()
                && cut.as_ref().and_then(|cut| Some((cut, other.statement()?))).is_some_and(overlap)
        };
        let is_repeat =
            || other.classification.rank() == found.classification.rank() && other.statement() == statement;
        // A background thread may have met the same exception by chance.
        (attempt(found).is_none() || attempt(found) == attempt(other))
            && (std::ptr::eq(*other, found)
                || other.occurrence.thread != Thread::Background
                || other.is_failure())
            && (is_repeat() || is_whole() || adds_frames(found, other) || adds_cause(found, other))
    };
    let nearness = |other: &&ProcessEvent| {
        let in_worker =
            application.process_of(other).is_some_and(|process| process.role == Some(Role::Worker));
        // A worker's exception is the original of a master's only if a task died of it, or the master says so.
        let is_source =
            in_worker && found.may_quote_worker() && (other.is_failure() || found.is_about_worker());
        let is_found = std::ptr::eq(*other, found);
        let is_cut = (
            Reverse(other.classification.rank()),
            matches!(other.classification, Classification::Message(_)),
        );
        (
            is_cut,
            !is_source,
            in_worker && !is_found,
            other.container().is_none(),
            !is_found,
            other.first_time(),
        )
    };
    match application.events().filter(is_same).min_by_key(nearness) {
        Some(source) if !std::ptr::eq(source, found) => cause.on_to(Cause::new(source, cause.link), RESTATES),
        _ => cause,
    }
}

/// Whether `other` is a task's failure with the stack trace of an exception whose message `report` quotes. A
/// pattern that looks at the frames may identify it more exactly.
fn adds_frames(report: &ProcessEvent, other: &ProcessEvent) -> bool {
    let is_quoted = |exception: &ChainedException| {
        let thrown = exception.excerpt.statement();
        let message = thrown.split_once(": ").map(|(_, message)| message);
        message.zip(report.statement()).is_some_and(|(message, statement)| statement.ends_with(message))
    };
    matches!(
        (report.classification, other.classification),
        (Classification::Known(_), Classification::Known(_))
    ) && report.is_about_worker()
        && report.occurrence.exceptions.iter().all(|exception| exception.origin.is_none())
        && other.occurrence.thread == Thread::Task
        && other.is_failure()
        && other.occurrence.exceptions.last().is_some_and(is_quoted)
}

/// Whether `other` has the exception that `report` ends on, and beneath it a cause that a pattern knows.
/// Python prints a Java exception without its causes, but the JVM has often logged them.
fn adds_cause(report: &ProcessEvent, other: &ProcessEvent) -> bool {
    let (Classification::Unknown(last), Classification::Known(cause)) =
        (report.classification, other.classification)
    else {
        return false;
    };
    let statement = last.excerpt.statement();
    let is_above_cause = |exception: &&ChainedException| {
        exception.excerpt.segment_position() < cause.found.excerpt.segment_position()
    };
    let mut wrappers =
        other.occurrence.exceptions.iter().filter(is_above_cause).filter(|exception| exception.has_message());
    other.container() == report.container()
        && other.is_within(JUST_BEFORE, report.time())
        && wrappers.any(|exception| statement.ends_with(&exception.excerpt.statement()))
}
