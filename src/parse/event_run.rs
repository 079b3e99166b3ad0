//! Counts repeated events within one piece, so that the merge has less to do.
//!
//! A *run* is a number of occurrences of one event, of which the first and the last are kept. Combining
//! occurrences here must not make the result depend on where chunks were cut. The limits in
//! [`super::family_limits`] drop an event only after several others of its family have come since. So a run
//! is extended only while fewer than that have come, when the counter is sure to combine the occurrences too.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashMap;

use super::event::Event;
use super::excerpt::Excerpt;
use super::family_limits::TIGHT_LIMITS;
use super::identity::Identity;
use super::raw_passage::RawPassage;
use super::repeats::EventPrototype;

/// One occurrence of an event.
pub(super) enum Occurrence<'a> {
    Parsed(Box<Event>),
    /// An event in a record that was recognised by its shape: its prototype, the record, and the number of
    /// the record's first line. The event is built only if it ends up as the first or last of its run.
    Recognised(Rc<EventPrototype>, Cow<'a, [u8]>, u64),
}

impl Occurrence<'_> {
    /// Its event, or one that differs from it only in digits.
    pub fn like_event(&self) -> &Event {
        match self {
            Self::Parsed(event) => event,
            Self::Recognised(prototype, ..) => prototype.original(),
        }
    }

    /// The number of its first line, counted from 1 in its piece.
    pub fn line(&self) -> u64 {
        let record_line = if let Self::Recognised(.., line) = self { *line } else { 0 };
        record_line + self.like_event().headline.position.line
    }

    pub fn into_event(self) -> Box<Event> {
        match self {
            Self::Parsed(event) => event,
            Self::Recognised(prototype, record, line) => Box::new(prototype.event(&record, line)),
        }
    }
}

/// Occurrences of one event.
pub(super) struct EventRun<T = Box<Event>> {
    pub identity: Identity,
    pub first: T,
    pub last: Option<T>,
    pub count: u64,
    /// The order numbers of the first and the last occurrence. An order number is the record's byte offset
    /// plus the event's index in the record, so it grows from each occurrence in a log to the next.
    pub first_order: u64,
    pub last_order: u64,
    pub continuation: Continuation,
}

/// How an event relates to its neighbours, when a record was too long and had to be split.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Continuation {
    /// Whether it may belong to a stack trace in the record before.
    pub continues_previous: bool,
    /// Whether its stack trace may continue in the next record.
    pub may_continue: bool,
}

impl<T> EventRun<T> {
    pub fn new(identity: Identity, first: T, order: u64) -> Self {
        Self {
            identity,
            first,
            last: None,
            count: 1,
            first_order: order,
            last_order: order,
            continuation: Continuation::default(),
        }
    }

    /// Counts later occurrences of the same event.
    pub fn extend(&mut self, later: Self) {
        (self.last, self.last_order) = (later.last.or(Some(later.first)), later.last_order);
        self.count += later.count;
    }
}

impl EventRun {
    /// Converts positions in a piece to positions in the log, given how many bytes and lines precede the
    /// piece.
    pub fn shift(&mut self, bytes: u64, lines: u64) {
        (self.first_order, self.last_order) = (self.first_order + bytes, self.last_order + bytes);
        self.excerpts_mut().for_each(|excerpt| excerpt.position.line += lines);
        self.passages_mut().for_each(|passage| passage.line += lines);
    }

    pub fn passages_mut(&mut self) -> impl Iterator<Item = &mut RawPassage> {
        [&mut self.first].into_iter().chain(&mut self.last).flat_map(|event| &mut event.passages)
    }

    pub fn excerpts_mut(&mut self) -> impl Iterator<Item = &mut Excerpt> {
        [&mut self.first].into_iter().chain(&mut self.last).flat_map(|event| event.excerpts_mut())
    }
}

/// Collects the runs of one piece.
#[derive(Default)]
pub(super) struct RunCollector<'a> {
    runs: Vec<EventRun<Occurrence<'a>>>,
    /// For each family, the indexes of the runs that may still be extended.
    open: HashMap<u64, [Option<usize>; TIGHT_LIMITS.latest]>,
}

impl<'a> RunCollector<'a> {
    pub fn add(&mut self, run: EventRun<Occurrence<'a>>) {
        // The family of a split trace is not known until it has been joined, so it closes all runs.
        if run.continuation != Continuation::default() {
            self.open.clear();
            return self.runs.push(run);
        }
        let open = self.open.entry(run.identity.family).or_default();
        if let Some(&same) = open.iter().flatten().find(|&&at| self.runs[at].identity == run.identity) {
            return self.runs[same].extend(run);
        }
        let free = open.iter().position(Option::is_none).unwrap_or_else(|| {
            open.fill(None);
            0
        });
        open[free] = Some(self.runs.len());
        self.runs.push(run);
    }

    pub fn finish(self) -> Vec<EventRun> {
        let built = |EventRun { identity, first, last, count, first_order, last_order, continuation }| {
            let (first, last) = (Occurrence::into_event(first), last.map(Occurrence::into_event));
            EventRun { identity, first, last, count, first_order, last_order, continuation }
        };
        self.runs.into_iter().map(built).collect()
    }
}
