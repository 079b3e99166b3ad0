//! An event in its place in the story of a process.

use std::cell::OnceCell;

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::candidate::Objection;
use super::reading::{Hit, Reading};
use crate::Library;
use crate::ids::ContainerId;
use crate::parse::{Event, EventGroup, LastLine, LineKind, LinePosition, LogDigest};
use crate::pattern::{Mark, Pattern, Scope};
use crate::verdict::{Outcome, Role};

/// Threads write their lines slightly out of the order of their times.
const THREAD_SLACK: SignedDuration = SignedDuration::from_secs(1);

/// A progress bar, a Ctrl-C and a prompt can follow a wait that never ended.
const STRAY_LINES: u64 = 5;
/// A process that waits says so again sooner than this.
const WAITING_PERIOD: SignedDuration = SignedDuration::from_mins(2);

pub struct Sighting<'a> {
    pub log: &'a LogDigest,
    pub seen: &'a EventGroup,
    /// The last occurrence, or the first if only that came before the shutdown.
    pub event: &'a Event,
    pub hits: Vec<Hit<'a>>,
    pub reading: Reading<'a>,
    /// The process had been told to stop.
    pub after_shutdown: bool,
    /// The process completed work afterwards.
    pub survived: bool,
    /// A client that submitted several applications logged it about another one.
    pub is_of_other_application: bool,
    /// What must be added to its times to give the master's.
    pub(super) lag: SignedDuration,
    /// Many rules ask for this, and working it out reads the event's words.
    pub(super) caught: OnceCell<Option<Objection>>,
}

/// When something was logged, as far as a log tells.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    log: &'a LogDigest,
    place: LinePosition,
    pub time: Option<DateTime>,
}

impl<'a> Moment<'a> {
    pub fn new(log: &'a LogDigest, event: &Event, place: LinePosition) -> Self {
        Self { log, place, time: event.time }
    }

    /// False where the logs don't show the order. Times overrule lines, because one text can be
    /// several logs joined, or quote another's last lines.
    pub fn is_before(&self, other: &Self) -> bool {
        let lag = self.time.zip(other.time).map(|(own, other)| other.duration_since(own));
        match std::ptr::eq(self.log, other.log) {
            true => self.place < other.place && lag.is_none_or(|lag| lag > -THREAD_SLACK),
            false => lag.is_some_and(|lag| lag.is_positive()) || self.log.precedes(other.log),
        }
    }
}

/// The moments at which some patterns matched, taking each event's first or last occurrence.
fn marks<'a>(
    logs: &[&'a LogDigest],
    library: &Library,
    marks: impl Fn(&Pattern) -> bool,
    occurrence: fn(&EventGroup) -> &Event,
) -> Vec<Moment<'a>> {
    let mut moments = Vec::new();
    for &log in logs {
        for event in log.seen.iter().map(occurrence) {
            let marked = event.matches.iter().filter(|found| marks(&library.patterns[found.pattern]));
            moments.extend(marked.map(|found| Moment::new(log, event, found.excerpt.place)));
        }
    }
    moments
}

/// A process that logs only warnings never says that its wait is over. A master's later records show
/// it, and so does the output of a client's program.
fn wait_ended(log: &LogDigest, event: &Event, hits: &[Hit], is_last_event: bool) -> bool {
    let waits =
        |hit: &Hit| hit.pattern.outcome == Some(Outcome::Stuck) && hit.pattern.scope == Scope::Process;
    let has_ended = || match log.section.name.container {
        Some(_) => {
            event.time.zip(log.last_time).is_some_and(|(own, end)| end.duration_since(own) > WAITING_PERIOD)
        }
        None => is_last_event && prints_on(log, event),
    };
    event.links.is_empty() && hits.iter().any(waits) && has_ended()
}

/// Whether the log ends in a program's output, well after the event.
fn prints_on(log: &LogDigest, event: &Event) -> bool {
    let is_output = |last: &LastLine| {
        last.kind == LineKind::Plain && last.excerpt.place.line > event.end().line + STRAY_LINES
    };
    log.last_line.as_deref().is_some_and(is_output)
}

impl<'a> Sighting<'a> {
    /// The events of one process's logs, ordered by log and then by line.
    pub fn all(logs: &[&'a LogDigest], role: Option<Role>, library: &'a Library) -> Vec<Self> {
        let progress = marks(logs, library, |pattern| pattern.mark == Some(Mark::Progress), EventGroup::last);
        let mut shutdowns = marks(logs, library, |pattern| pattern.stops(role), |seen| &seen.first);
        // One text can hold several runs, of which an earlier one was stopped.
        shutdowns.retain(|stop| {
            stop.log.section.name.container.is_some() || !progress.iter().any(|later| stop.is_before(later))
        });
        let mut sightings = Vec::new();
        for &log in logs {
            let stopped = |event: &Event| {
                let moment = Moment::new(log, event, event.end());
                // In text without headers, what has no time may come from the next log that was joined.
                let is_placed = event.time.is_some() || log.section.name.container.is_some();
                is_placed && shutdowns.iter().any(|stop| stop.is_before(&moment))
            };
            let start = sightings.len();
            let last_place = log.seen.iter().map(|seen| seen.last().headline.place).max();
            let is_last_event = |event: &Event| Some(event.headline.place) == last_place;
            for seen in &log.seen {
                let event = if stopped(seen.last()) { &seen.first } else { seen.last() };
                let hits = Hit::all(event, library);
                let reading = Reading::of(event, &hits);
                let moment = Moment::new(log, event, event.end());
                let survived = progress.iter().any(|later| moment.is_before(later))
                    || wait_ended(log, event, &hits, is_last_event(event));
                sightings.push(Self {
                    log,
                    seen,
                    event,
                    hits,
                    reading,
                    after_shutdown: stopped(event),
                    survived,
                    is_of_other_application: false,
                    lag: SignedDuration::ZERO,
                    caught: OnceCell::new(),
                });
            }
            sightings[start..].sort_by_key(|sighting| sighting.event.headline.place);
        }
        sightings
    }

    pub fn container(&self) -> Option<ContainerId> {
        self.log.section.name.container
    }

    /// Its time on the master's clock.
    pub fn time(&self) -> Option<DateTime> {
        self.time_of(self.event)
    }

    /// The same for its first occurrence.
    pub fn first_time(&self) -> Option<DateTime> {
        self.time_of(&self.seen.first)
    }

    pub fn time_of(&self, occurrence: &Event) -> Option<DateTime> {
        occurrence.time.map(|time| time.saturating_add(self.lag))
    }

    /// When it first occurred.
    pub fn onset(&self) -> Moment<'a> {
        Moment::new(self.log, &self.seen.first, self.seen.first.headline.place)
    }

    pub fn moment(&self) -> Moment<'a> {
        Moment::new(self.log, self.event, self.event.headline.place)
    }

    pub fn is_followed_by_output(&self) -> bool {
        prints_on(self.log, self.event)
    }

    pub fn is_marked(&self, mark: Mark) -> bool {
        self.hits.iter().any(|hit| hit.pattern.mark == Some(mark))
    }

    /// A value that the event's most telling match gives, or else any of its matches.
    pub fn value(&self, name: &str) -> Option<String> {
        self.reading.hit().iter().chain(self.hits.iter().rev()).find_map(|hit| hit.value(name))
    }

    /// Whether it was logged no more than `span` before `time`, or either time is unknown.
    pub fn is_within(&self, span: SignedDuration, time: Option<DateTime>) -> bool {
        self.time().zip(time).is_none_or(|(own, time)| time.duration_since(own) <= span)
    }
}
