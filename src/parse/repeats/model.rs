//! An event of the record that a shape was learned from, after which those of its likes are built.

use std::ops::Range;

use crate::parse::event::Event;
use crate::parse::identity::Identity;
use crate::parse::layout;

pub(in crate::parse) struct Model {
    pub(super) event: Event,
    /// Without its keys.
    pub(super) identity: Identity,
    /// Where its keys stand in the record.
    pub(super) keys: Vec<Range<usize>>,
    /// Where the line of each of its excerpts starts.
    pub(super) lines: Vec<usize>,
}

impl Model {
    pub fn identity(&self, record: &[u8]) -> Identity {
        self.identity.with_keys(self.keys.iter().map(|key| &record[key.clone()]))
    }

    /// What parsing `record` would give, if its first line has the number `line`.
    pub fn event(&self, record: &[u8], line: u64) -> Event {
        let (mut event, mut latest) = (self.event.clone(), None);
        for (excerpt, &start) in event.excerpts_mut().zip(&self.lines) {
            excerpt.refill(&record[start..], &mut latest);
            excerpt.place.line += line;
        }
        event.time = event.level.and_then(|_| layout::header(event.headline.raw_statement())?.time);
        event
    }

    /// About how much memory it takes.
    pub(super) fn size(&self) -> usize {
        size_of::<Self>() + 512 * self.lines.len()
    }
}
