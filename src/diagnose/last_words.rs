//! What one process said and printed as it ended.

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::cause::{Cause, JUST_BEFORE, LONG_BEFORE, Lead, Tie, best};
use super::ending;
use super::process::Process;
use super::reading::{Hit, Reading};
use super::sighting::Sighting;
use crate::pattern::{Scope, Weight};
use crate::scan::{LastLine, Level, LineKind, OUTPUT_LOGS};
use crate::verdict::{Outcome, Role};

const BURST: SignedDuration = SignedDuration::from_secs(1);

/// The events in which a process gives up, the most authoritative first.
pub(super) fn last_words<'p, 'a>(process: &'p Process<'a>) -> Vec<&'p Sighting<'a>> {
    let mut words = ending::statements(process);
    words.retain(|word| matches!(word.outcome, Outcome::Failed | Outcome::Stuck));
    let mut words: Vec<_> = words.into_iter().enumerate().collect();
    words.sort_by_key(|&(index, word)| {
        let scope = word.hit.pattern.scope;
        let rank = [Scope::Job, Scope::Application].iter().position(|own| *own == scope);
        // A process logs the fatal error first and its echoes after it. But of jobs, and of what is
        // printed without a time, the last is the one that counts.
        let earliest_first = rank != Some(0) && word.sighting.event.time.is_some();
        let index = if earliest_first { index as isize } else { -(index as isize) };
        (word.outcome == Outcome::Stuck, word.hit.pattern.tentative, rank.unwrap_or(2), index)
    });
    words.into_iter().map(|(_, word)| word.sighting).collect()
}

/// In text without headers, which may hold a worker's output too: a fault that ends any process.
pub(super) fn died_within<'p, 'a>(text: &'p Process<'a>, time: Option<DateTime>) -> Option<Cause<'p, 'a>> {
    let is_deadly = |sighting: &&Sighting| {
        let ends_process =
            |hit: Hit| hit.pattern.weight == Weight::High || hit.outcome() == Some(Outcome::Failed);
        matches!(sighting.reading, Reading::Known(hit) if ends_process(hit))
            && sighting.is_within(LONG_BEFORE, time)
    };
    text.sightings.iter().rfind(is_deadly).map(|sighting| Cause::new(sighting, Tie::Likely))
}

/// The gravest error near `end`, in a process that did not say what it died of.
pub(super) fn unprompted<'p, 'a>(process: &'p Process<'a>, end: Option<DateTime>) -> Option<Cause<'p, 'a>> {
    let counts = |sighting: &&Sighting| {
        // A JVM that is out of memory is often told to stop before it logs that.
        if sighting.reading.is_known(Weight::High) {
            return !sighting.survived && sighting.is_within(LONG_BEFORE, end);
        }
        let loud = match sighting.reading {
            Reading::Known(_) => sighting.event.level.is_none_or(|level| level == Level::Error),
            Reading::Unknown(_) => {
                sighting.event.level.map_or(process.container.is_none(), |level| level == Level::Error)
            }
            // An engine's own complaints are about effects. The job's may be why it called exit.
            Reading::Complaint(line) => {
                let is_before_end = sighting.event.time.zip(end).is_some_and(|(time, end)| time <= end);
                let in_master = process.container.is_some() && process.role == Some(Role::Master);
                in_master && is_before_end && !line.statement().contains("org.apache.")
            }
            _ => false,
        };
        loud && !sighting.survived && !sighting.after_shutdown && sighting.is_within(JUST_BEFORE, end)
    };
    let candidates =
        process.sightings.iter().rev().filter(counts).map(|sighting| Cause::new(sighting, Tie::Near));
    let latest = best(candidates.clone(), |cause| cause.reading().rank())?;
    // Of unknown errors that come in one burst, the first brought about the others.
    let time = latest.sighting().and_then(|sighting| sighting.event.time);
    let is_in_burst = |cause: &Cause| {
        matches!((cause.reading(), latest.reading()), (Reading::Unknown(_), Reading::Unknown(_)))
            && cause
                .sighting()
                .is_some_and(|own| time.is_some() && own.event.time.is_some() && own.is_within(BURST, time))
    };
    candidates.rev().find(is_in_burst).or(Some(latest))
}

/// What a process printed last: an exception, or a line that is not part of its log.
pub(super) fn last_output<'p, 'a>(process: &'p Process<'a>) -> Option<Cause<'p, 'a>> {
    OUTPUT_LOGS.into_iter().find_map(|name| {
        let log = *process.logs.iter().find(|log| log.section.name.log_type.as_deref() == Some(name))?;
        let LastLine { excerpt: line, kind, .. } = log.last_line.as_deref()?;
        let last = process.sightings.iter().rfind(|sighting| std::ptr::eq(sighting.log, log));
        match last.filter(|last| *kind == LineKind::Frame || last.event.end().line == line.place.line) {
            Some(last) => {
                (last.reading.is_fault() && last.event.level.is_none()).then(|| Cause::new(last, Tie::Likely))
            }
            None => (*kind == LineKind::Plain)
                .then_some(Cause { lead: Lead::LastLine(log, line), tie: Tie::Near }),
        }
    })
}
