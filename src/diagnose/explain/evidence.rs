//! Chooses a finding's evidence, which is the log lines that show its fault.

use jiff::civil::DateTime;

use crate::diagnose::collect::{ClassifiedEvent, PatternMatch, ProcessEvent};
use crate::format::Section;
use crate::parse::{ChainedException, Event, Excerpt, LogDigest};
use crate::verdict::Evidence;
use crate::{Library, pattern};

/// Returns the evidence for an event, best line first. The lines come from the event's first occurrence,
/// unless that one lacks the statement by which the event was classified.
pub(super) fn select(shown: ClassifiedEvent, library: &Library) -> Vec<Evidence> {
    let Some(line) = shown.classification.excerpt() else { return Vec::new() };
    let (event, first) = (shown.event, &shown.event.group.first);
    let in_first = first
        .matches
        .iter()
        .map(|found| &found.excerpt)
        .chain(first.exceptions.iter().map(|exception| &exception.excerpt));
    let statement = line.statement();
    let (occurrence, line) = match in_first.rev().find(|earlier| earlier.statement() == statement) {
        Some(earlier) => (first, earlier),
        None => (event.occurrence, line),
    };
    let mut lines = vec![line];
    if shown.classification.is_fault() {
        lines.extend(supporting(occurrence, line, shown.classification.pattern_match(), library));
        // The event's first line is worth showing in two cases. A message that the job logged says what it
        // was doing, and the name of a thread that died says what work stopped.
        if event.ended_thread() || (occurrence.level.is_some() && !event.is_failure() && event.is_jobs_own())
        {
            lines.push(&occurrence.headline);
        }
        lines.extend(occurrence.user_frame());
    }
    let mut evidence: Vec<Evidence> = Vec::new();
    for next in lines.into_iter().map(|line| line_of(event.log, line, occurrence.time)) {
        if evidence.iter().all(|known| known.text != next.text) {
            evidence.push(next);
        }
    }
    evidence
}

/// Returns the first line of the event's first occurrence.
pub(super) fn first(event: &ProcessEvent) -> Evidence {
    line_of(event.log, &event.group.first.headline, event.group.first.time)
}

/// Returns the event's other lines that help to understand its best `line`. They are adjacent lines that the
/// same pattern matched, the second line of the message, and one more exception: the deepest in the chain, or
/// else the nearest outer one that adds something.
fn supporting<'e>(
    occurrence: &'e Event,
    line: &Excerpt,
    matched: Option<PatternMatch>,
    library: &Library,
) -> Vec<&'e Excerpt> {
    let is_wrapper = |exception: &&ChainedException| {
        let wrappers = occurrence
            .matches
            .iter()
            .filter(|found| library.patterns[found.pattern].role == pattern::Role::Wrapper);
        wrappers.into_iter().any(|found| found.excerpt.reaches(&exception.excerpt))
    };
    let exceptions = || occurrence.exceptions.iter().filter(|exception| !is_wrapper(exception));
    let deepest = exceptions()
        .next_back()
        .filter(|exception| exception.excerpt.segment_position() > line.segment_position());
    let statement = line.statement();
    let message = statement.split_once(": ").map_or(statement.as_str(), |(_, message)| message);
    let adds_something = |exception: &&ChainedException| {
        exception.excerpt.position < line.segment_position()
            && (exception.has_message() || exception.user_frame.is_some())
            && !exception.excerpt.statement().ends_with(message)
    };
    let outer = exceptions().rev().find(adds_something).filter(|_| deepest.is_none());
    let second_line = occurrence
        .exceptions
        .iter()
        .find(|exception| exception.excerpt.segment_position() == line.segment_position())
        .and_then(|exception| exception.second_line.as_deref());
    let same_pattern = occurrence
        .matches
        .iter()
        .filter(|found| matched.is_some_and(|matched| matched.found.pattern == found.pattern));
    let adjacent = same_pattern
        .map(|found| &found.excerpt)
        .filter(|other| other.position.line.abs_diff(line.position.line) == 1);
    adjacent.chain(second_line).chain(deepest.or(outer).map(|exception| &exception.excerpt)).collect()
}

pub(super) fn line_of(log: &LogDigest, line: &Excerpt, time: Option<DateTime>) -> Evidence {
    let name = &log.section.name;
    Evidence {
        container: name.container.map(|id| id.to_string()),
        log_type: name.log_type.as_deref().map(str::to_owned),
        line: line.position.line,
        time: time.map(|time| time.to_string()),
        text: line.text(),
        input: name.container.is_none().then(|| log.section.origin.name.to_string()),
        part: log.part,
    }
}

/// Whether the evidence is a line of this log. The container is not compared, so the caller must pass only
/// logs of the evidence's container or of no container.
pub(super) fn is_in(line: &Evidence, log: &LogDigest) -> bool {
    let Section { name, origin, .. } = &log.section;
    let input = name.container.is_none().then_some(&*origin.name);
    (line.log_type.as_deref(), line.input.as_deref(), line.part)
        == (name.log_type.as_deref(), input, log.part)
}
