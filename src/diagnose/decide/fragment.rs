//! The fault in an excerpt: text that doesn't say how the job ended. Someone chose to paste just this.

use super::cause::{Cause, GIVING_UP, Lead, Tie, gravest};
use super::inquiry::Inquiry;
use super::last_errors::{before_end, before_exit, end_of};
use crate::diagnose::collect::{Application, Objection, Process, Reading, Sighting, Statement, wording};
use crate::parse::{Level, LineKind, Thread};
use crate::pattern::{Mark, Weight};

/// Someone who pastes no more lines than this means the last of them.
const FEW_LINES: u64 = 5;

pub fn cause<'p, 'a>(application: &'p Application<'a>) -> Option<Cause<'p, 'a>> {
    if application.masters().next().is_some() {
        return None;
    }
    // One worker's log that just stops is an excerpt too.
    let is_alone = application.containers().nth(1).is_none();
    let worker = application.containers().filter(|own| is_alone && own.shutdown().is_none());
    let of_text = |text| of_text(application, text).filter(|cause| !may_be_survived(text, cause));
    gravest(application.texts().chain(worker).filter_map(of_text))
}

/// A server's log tells that it killed a worker, and not whether the job went on. Only an excerpt that
/// ends on the kill is about it.
fn may_be_survived(text: &Process, cause: &Cause) -> bool {
    let ends_on_it =
        |own: &Sighting| own.log.last_time.is_some() && own.is_within(GIVING_UP, own.log.last_time);
    text.is_daemon() && cause.hit_worker() && !cause.sighting().is_some_and(ends_on_it)
}

fn of_text<'p, 'a>(application: &'p Application<'a>, text: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    // What comes with a lost peer, such as a refused connection, explains nothing.
    let lost_peer = text.sightings.iter().any(|sighting| match sighting.reading {
        Reading::Symptom(hit) => hit.pattern.weight == Weight::High,
        _ => false,
    });
    let is_vague = |cause: &Cause| cause.reading().is_known(Weight::Low);
    let tells = |cause: &Cause| cause.reading().is_fault() && !(lost_peer && is_vague(cause));
    let inquiry = Inquiry::new(application);
    let last_error = before_end(text).filter(tells);
    let failure = || inquiry.latest_failure(text, end_of(text), false).filter(tells);
    let open = text.sightings.iter().rev().filter(|sighting| is_open(text, sighting, lost_peer));
    let cause = (inquiry.behind_last_words(text).filter(tells))
        .or_else(|| last_error.clone().filter(Cause::is_deadly))
        .or_else(failure)
        .or(last_error)
        .or_else(|| gravest(open.map(|sighting| Cause::new(sighting, Tie::Near)).filter(tells)))
        .or_else(|| {
            before_exit(text)
                .filter(|own| !lost_peer && !own.sighting().is_some_and(Sighting::is_followed_by_output))
        })
        .or_else(|| bare_message(text))?;
    // Whoever pasted a bare trace or a task's failure chose it as the one that matters.
    let chosen =
        cause.sighting().is_some_and(|own| own.event.level.is_none() || own.is_marked(Mark::Failure));
    Some(Cause { tie: if chosen { Tie::Likely } else { Tie::Near }, ..cause })
}

/// The last of a few lines that are no log records and that no pattern knows, if it sounds like trouble.
fn bare_message<'p, 'a>(text: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    let log = *text.logs.last().filter(|_| text.sightings.is_empty() && text.last_time().is_none())?;
    let last = log.last_line.as_deref().filter(|last| last.kind == LineKind::Plain)?;
    let counts =
        last.excerpt.place.line <= FEW_LINES && wording::sounds_like_trouble(&last.excerpt.statement());
    counts.then(|| Cause { lead: Lead::LastLine(log, &last.excerpt), tie: Tie::Near, chain: Vec::new() })
}

/// Whether a text's word that the job runs still holds where it ends. Any fault casts doubt on a tentative one.
pub fn is_still_true<'p, 'a>(application: &'p Application<'a>, running: &Statement) -> bool {
    !application.texts().any(ends_in_error) && (!running.is_tentative() || cause(application).is_none())
}

/// Whether the text's last lines are an error's trace, so that what it said before may no longer hold.
pub fn ends_in_error(text: &Process) -> bool {
    text.sightings.last().is_some_and(|last| {
        let is_loud = last.reading.is_fault() && last.event.level == Some(Level::Error);
        is_loud && is_the_end(text, last) && last.objection().is_none()
    })
}

/// Whether nothing shows that the process got over a fault.
fn is_open(text: &Process, sighting: &Sighting, lost_peer: bool) -> bool {
    let (is_repeated, is_last) = (sighting.seen.count > 1, is_the_end(text, sighting));
    let log_goes_on = ends_with(sighting, &LineKind::Logged(Level::Info));
    let counts = match (sighting.reading, sighting.event.level) {
        (Reading::Known(hit), Some(Level::Warn)) => {
            !log_goes_on
                || is_repeated
                || hit.pattern.weight == Weight::High
                || sighting.is_marked(Mark::Failure)
        }
        // At INFO a fault was caught, unless it is a retry. But what a dying process prints follows
        // its last record, whatever that record's level.
        (Reading::Known(hit), Some(Level::Info | Level::Debug)) => {
            hit.pattern.weight == Weight::Low || is_last
        }
        (Reading::Known(_), _) => true,
        (Reading::Unknown(_), Some(Level::Warn)) => !lost_peer && is_repeated && is_last,
        (Reading::Unknown(_), Some(Level::Error) | None) => sighting.objection().is_some() && !log_goes_on,
        _ => false,
    };
    // A caught exception is what the excerpt is about only if it holds no sign of other trouble or of work.
    let has_symptoms = || text.sightings.iter().any(|own| matches!(own.reading, Reading::Symptom(_)));
    counts
        && match sighting.objection() {
            None => true,
            Some(Objection::Recurs) => !has_symptoms(),
            Some(Objection::SideThread) => {
                let is_library = !sighting.is_jobs_own() && sighting.event.user_frame().is_none();
                sighting.thread() != Thread::Housekeeping
                    && !has_symptoms()
                    && (is_library || !log_goes_on)
                    && (is_library || !wording::says_handled(&sighting.headline_message()))
            }
            Some(_) => false,
        }
}

fn is_the_end(text: &Process, sighting: &Sighting) -> bool {
    text.sightings.last().is_some_and(|last| std::ptr::eq(last, sighting))
        && ends_with(sighting, &LineKind::Frame)
}

fn ends_with(sighting: &Sighting, kind: &LineKind) -> bool {
    sighting.log.last_line.as_ref().is_some_and(|last| last.kind == *kind)
}
