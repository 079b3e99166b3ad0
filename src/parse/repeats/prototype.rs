//! A prototype is an event of the record that a shape was learned from. The events of other records with that
//! shape are built by copying it and filling in their text.

use std::ops::Range;

use crate::parse::event::Event;
use crate::parse::identity::Identity;
use crate::parse::layout;

pub(in crate::parse) struct EventPrototype {
    pub(super) event: Event,
    /// The event's identity without its keys, which differ from record to record.
    pub(super) identity: Identity,
    /// Where the identity's keys are in the record.
    pub(super) keys: Vec<Range<usize>>,
    /// For each of the event's excerpts, the offset in the record at which its line starts.
    pub(super) line_starts: Vec<usize>,
}

impl EventPrototype {
    /// The event in the record that the shape was learned from.
    pub fn original(&self) -> &Event {
        &self.event
    }

    /// The identity that this event has in `record`.
    pub fn identity(&self, record: &[u8]) -> Identity {
        self.identity.with_keys(self.keys.iter().map(|key| &record[key.clone()]))
    }

    /// The event that parsing `record` would give, if the record's first line has the number `line`.
    pub fn event(&self, record: &[u8], line: u64) -> Event {
        let (mut event, mut previous_text) = (self.event.clone(), None);
        for (excerpt, &start) in event.excerpts_mut().zip(&self.line_starts) {
            excerpt.refill(&record[start..], &mut previous_text);
            excerpt.position.line += line;
        }
        event.time = event.level.and_then(|_| layout::header(event.headline.raw_statement())?.time);
        event
    }

    /// About how much memory it takes.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>() + 512 * self.line_starts.len()
    }
}
