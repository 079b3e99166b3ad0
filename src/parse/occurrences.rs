//! Finds every occurrence of every problem in a piece, with its line and its time. A digest keeps only the first
//! and the last occurrence, and only of some events, which is not enough to count errors over time.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use jiff::civil::DateTime;

use super::event::Event;
use super::event_run::{EventRun, Occurrence};
use super::exception::ChainedException;
use super::layout::Level;
use super::piece::{each_record_with_hit, read_record};
use super::prefilter::TriggerSearcher;
use super::repeats::ShapeCache;
use super::{ParseOptions, PieceText, record};
use crate::Library;

/// The occurrences in one piece of events that differ only in numbers and ids.
pub(crate) struct Occurrences<T = Box<Event>> {
    /// It is the same for these events in any piece.
    pub key: u64,
    /// The earliest of them. One without a time counts as later than all others.
    pub example: T,
    pub example_time: Option<DateTime>,
    /// For each, the number of its first line, counted from 1 in the piece, and the time of its record.
    pub all: Vec<(u64, Option<DateTime>)>,
}

/// Each thread has one, and keeps what it has learned from one piece to the next.
pub(crate) struct ProblemFinder<'a> {
    library: &'a Library,
    trigger_searcher: TriggerSearcher<'a>,
    repeats: ShapeCache,
}

impl<'a> ProblemFinder<'a> {
    pub fn new(library: &'a Library) -> Self {
        let repeats = ShapeCache::new(ParseOptions::default().parses_before_learning);
        Self { library, trigger_searcher: library.prefilter.trigger_searcher(false), repeats }
    }

    /// Returns the piece's problems and ERROR lines in the order of their first occurrences, and the number of its
    /// newlines.
    pub fn find<'t>(&mut self, PieceText { text, relevance, .. }: PieceText<'t>) -> (Vec<Occurrences>, u64) {
        let mut triggers = self.trigger_searcher.triggers(text);
        let (mut found, mut indexes) = (Vec::<Occurrences<Occurrence>>::new(), HashMap::default());
        let mut add = |start: usize, EventRun { identity, first: event, .. }: EventRun<Occurrence<'t>>| {
            if !identity.is_problem && event.like_event().level != Some(Level::Error) {
                return;
            }
            let (key, time) = (key(identity.kind, event.like_event()), record::time_at(text, start));
            let (entry, index) = ((event.line(), time), *indexes.entry(key).or_insert(found.len()));
            let Some(known) = found.get_mut(index) else {
                return found.push(Occurrences { key, example: event, example_time: time, all: vec![entry] });
            };
            known.all.push(entry);
            if is_earlier(time, known.example_time) {
                (known.example, known.example_time) = (event, time);
            }
        };
        let newlines = each_record_with_hit(
            text,
            |from| triggers.next(from),
            |range, line| {
                let (start, record) = (range.start, &text[range]);
                if relevance.admits(record) {
                    read_record(record, 0, line, self.library, Some(&mut self.repeats), |run| {
                        add(start, run)
                    });
                }
            },
        );
        let build = |Occurrences { key, example, example_time, all }: Occurrences<Occurrence>| Occurrences {
            key,
            example: example.into_event(),
            example_time,
            all,
        };
        (found.into_iter().map(build).collect(), newlines)
    }
}

impl Occurrences {
    /// Whether the example is earlier than one from the time `other`.
    pub fn has_earlier_example(&self, other: Option<DateTime>) -> bool {
        is_earlier(self.example_time, other)
    }
}

fn is_earlier(time: Option<DateTime>, other: Option<DateTime>) -> bool {
    time.is_some_and(|time| other.is_none_or(|other| time < other))
}

/// Adds to an event's kind the functions that threw its exceptions, since a fingerprint depends on them.
fn key(kind: u64, event: &Event) -> u64 {
    let mut hasher = FixedState::with_seed(kind).build_hasher();
    for frame in event.exceptions.iter().filter_map(ChainedException::identifying_frame) {
        frame.raw_statement().split(u8::is_ascii_digit).filter(|part| !part.is_empty()).for_each(|part| {
            part.hash(&mut hasher);
        });
    }
    hasher.finish()
}
