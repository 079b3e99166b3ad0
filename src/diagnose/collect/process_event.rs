//! An event, with what the rest of its process's logs say about it.

use std::cell::{Cell, OnceCell};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::classification::Classification;
use super::moment::Moment;
use super::objection::Objection;
use super::pattern_match::PatternMatch;
use crate::Library;
use crate::ids::ContainerId;
use crate::parse::{Event, EventGroup, LastLine, LineKind, LogDigest};
use crate::pattern::{Fact, Mark, Pattern, Scope};
use crate::verdict::{Outcome, Role};

/// This many plain lines after a message about waiting don't show that the wait ended. They may be a progress
/// bar, a Ctrl-C and a shell prompt.
const STRAY_LINES: u64 = 5;
/// A process that is still waiting logs this again within this time.
const WAITING_PERIOD: SignedDuration = SignedDuration::from_mins(2);

/// One distinct event in a process's logs. It stands for all its *occurrences*: the times that it was logged.
pub struct ProcessEvent<'a> {
    pub log: &'a LogDigest,
    /// The first and the last occurrence, and their count.
    pub group: &'a EventGroup,
    /// The occurrence that the rules judge. It is the last one, unless that came after the shutdown, and then
    /// the first.
    pub occurrence: &'a Event,
    pub matches: Vec<PatternMatch<'a>>,
    pub classification: Classification<'a>,
    /// Whether the process had already been told to stop.
    pub after_shutdown: bool,
    /// Whether the process completed work afterwards.
    pub survived: bool,
    /// Whether a client that submitted several applications logged it about another one than this.
    pub is_of_other_application: bool,
    /// The time to add to its timestamps to get the master's time.
    pub(super) lag: SignedDuration,
    /// A cache for `caught_objection`, which many rules ask for and which has to read the event's words.
    pub(super) caught: OnceCell<Option<Objection>>,
    /// Whether the job's good runs log it too. This is set late, once the logs alone have decided the outcome.
    pub(super) is_usual_noise: Cell<bool>,
}

/// Returns the moments at which the wanted patterns matched, in the chosen occurrence of each event.
fn moments_of_matches<'a>(
    logs: &[&'a LogDigest],
    library: &Library,
    is_wanted: impl Fn(&Pattern) -> bool,
    choose_occurrence: fn(&EventGroup) -> &Event,
) -> Vec<Moment<'a>> {
    let mut moments = Vec::new();
    for &log in logs {
        for occurrence in log.groups.iter().map(choose_occurrence) {
            let marked =
                occurrence.matches.iter().filter(|found| is_wanted(&library.patterns[found.pattern]));
            moments.extend(marked.map(|found| Moment::new(log, occurrence, found.excerpt.position)));
        }
    }
    moments
}

/// Whether the event says that the process waits, and later lines show that the wait ended.
///
/// A process that logs only warnings never says that a wait is over. In a container, much later records show
/// it. In a client, the output of its program does.
fn wait_ended(log: &LogDigest, occurrence: &Event, matches: &[PatternMatch], is_last_event: bool) -> bool {
    let waits = |matched: &PatternMatch| {
        matched.pattern.outcome == Some(Outcome::Stuck) && matched.pattern.scope == Scope::Process
    };
    let has_ended = || match log.section.name.container {
        Some(_) => occurrence
            .time
            .zip(log.last_time)
            .is_some_and(|(time, end)| end.duration_since(time) > WAITING_PERIOD),
        None => is_last_event && ends_in_later_output(log, occurrence),
    };
    occurrence.exceptions.is_empty() && matches.iter().any(waits) && has_ended()
}

/// Whether the log ends in a program's plain output, several lines after the event.
fn ends_in_later_output(log: &LogDigest, occurrence: &Event) -> bool {
    let is_output = |last: &LastLine| {
        last.kind == LineKind::Plain && last.excerpt.position.line > occurrence.end().line + STRAY_LINES
    };
    log.last_line.as_deref().is_some_and(is_output)
}

impl<'a> ProcessEvent<'a> {
    /// Returns the events in one process's logs, ordered by log and then by line.
    pub fn all(logs: &[&'a LogDigest], role: Option<Role>, library: &'a Library) -> Vec<Self> {
        let progress = moments_of_matches(
            logs,
            library,
            |pattern| pattern.mark == Some(Mark::Progress),
            EventGroup::last,
        );
        let mut shutdowns =
            moments_of_matches(logs, library, |pattern| pattern.stops(role), |group| &group.first);
        // An input without containers can hold several runs. A shutdown that work follows belongs to an
        // earlier run.
        shutdowns.retain(|stop| {
            stop.log.section.name.container.is_some() || !progress.iter().any(|later| stop.is_before(later))
        });
        let mut events = Vec::new();
        for &log in logs {
            let stopped = |occurrence: &Event| {
                let moment = Moment::new(log, occurrence, occurrence.end());
                // In an input without headers, an event without a time may come from the next log that was
                // appended.
                let is_placed = occurrence.time.is_some() || log.section.name.container.is_some();
                is_placed && shutdowns.iter().any(|stop| stop.is_before(&moment))
            };
            let start = events.len();
            let last_position = log.groups.iter().map(|group| group.last().headline.position).max();
            let is_last_event = |occurrence: &Event| Some(occurrence.headline.position) == last_position;
            for group in &log.groups {
                let occurrence = if stopped(group.last()) { &group.first } else { group.last() };
                let matches = PatternMatch::all(occurrence, library);
                let classification = Classification::new(occurrence, &matches);
                let moment = Moment::new(log, occurrence, occurrence.end());
                let survived = progress.iter().any(|later| moment.is_before(later))
                    || wait_ended(log, occurrence, &matches, is_last_event(occurrence));
                events.push(Self {
                    log,
                    group,
                    occurrence,
                    matches,
                    classification,
                    after_shutdown: stopped(occurrence),
                    survived,
                    is_of_other_application: false,
                    lag: SignedDuration::ZERO,
                    caught: OnceCell::new(),
                    is_usual_noise: Cell::new(false),
                });
            }
            events[start..].sort_by_key(|event| event.occurrence.headline.position);
        }
        events
    }

    pub fn container(&self) -> Option<ContainerId> {
        self.log.section.name.container
    }

    /// Returns the time of the judged occurrence, on the master's clock.
    pub fn time(&self) -> Option<DateTime> {
        self.time_of(self.occurrence)
    }

    /// Returns the time of the first occurrence, on the master's clock.
    pub fn first_time(&self) -> Option<DateTime> {
        self.time_of(&self.group.first)
    }

    pub fn time_of(&self, occurrence: &Event) -> Option<DateTime> {
        occurrence.time.map(|time| time.saturating_add(self.lag))
    }

    /// Returns the moment of the first occurrence.
    pub fn onset(&self) -> Moment<'a> {
        Moment::new(self.log, &self.group.first, self.group.first.headline.position)
    }

    /// Returns the moment of the judged occurrence.
    pub fn moment(&self) -> Moment<'a> {
        Moment::new(self.log, self.occurrence, self.occurrence.headline.position)
    }

    pub fn is_followed_by_output(&self) -> bool {
        ends_in_later_output(self.log, self.occurrence)
    }

    pub fn is_marked(&self, mark: Mark) -> bool {
        self.matches.iter().any(|matched| matched.pattern.mark == Some(mark))
    }

    /// Returns a value from the event's most informative match, or else from the last match that has it.
    pub fn value(&self, fact: Fact) -> Option<String> {
        self.value_named(fact.name())
    }

    /// Like [`Self::value`], for a name that a pattern chose.
    pub fn value_named(&self, name: &str) -> Option<String> {
        self.classification
            .pattern_match()
            .iter()
            .chain(self.matches.iter().rev())
            .find_map(|matched| matched.value_named(name))
    }

    /// Whether the event was logged no more than `span` before `time`. It is also true if either time is
    /// unknown.
    pub fn is_within(&self, span: SignedDuration, time: Option<DateTime>) -> bool {
        self.time().zip(time).is_none_or(|(logged, time)| time.duration_since(logged) <= span)
    }
}
