//! What comes just before and after a piece of a log.

use std::borrow::Cow;

use crate::format::Section;
use crate::parse::digest::{LineKind, OUTPUT_LOGS};
use crate::source::Span;

/// How many bytes before and after an event its neighbours may lie.
pub(super) const REACH: usize = 4 << 10;
/// One more byte tells whether the section goes on.
pub(in crate::parse) const MARGIN: usize = REACH + 1;

/// The containers after so many mostly repeat the earlier ones.
const EARLY_CONTAINERS: u64 = 200;

pub(in crate::parse) struct Margins {
    /// Each is `MARGIN` long, unless the section begins or ends there.
    before: Vec<u8>,
    after: Vec<u8>,
    is_workers: bool,
    is_output: bool,
    /// Only its faults are worth their surroundings.
    pub(super) is_one_of_many: bool,
}

impl Margins {
    /// For a section's first piece. A launch script has none, since it is all environment and credentials.
    pub fn of(Section { name, origin, .. }: &Section) -> Option<Self> {
        let log = name.log_type.as_deref().or(origin.name.rsplit('/').next()).unwrap_or_default();
        (!log.starts_with("launch_container")).then(|| Self {
            before: Vec::new(),
            after: Vec::new(),
            is_workers: name.is_workers(),
            is_output: OUTPUT_LOGS.contains(&log),
            is_one_of_many: name.container.is_some_and(|id| id.number > EARLY_CONTAINERS),
        })
    }

    /// Completes those of a piece that the section goes on after, and gives those of the next. The
    /// piece's text is `held` and then `unread`, and what follows it is `carried` or else `rest`.
    pub fn pass(
        &mut self,
        (held, unread): (&[u8], Option<&Span>),
        carried: &[u8],
        rest: Option<&Span>,
    ) -> Self {
        let mut scratch = [0; MARGIN];
        let after = rest.map_or(carried, |rest| rest.peek(0, &mut scratch));
        self.after = after[..after.len().min(MARGIN)].to_vec();
        let end = unread.map(|span| span.peek(span.len().saturating_sub(MARGIN as u64), &mut scratch));
        let before = [&self.before, last(held, MARGIN), end.unwrap_or_default()].concat();
        Self { before: last(&before, MARGIN).to_vec(), after: Vec::new(), ..*self }
    }

    /// Whether a last line of this kind can be evidence.
    pub(super) fn wants_last(&self, kind: &LineKind) -> bool {
        !self.is_workers || (self.is_output && *kind == LineKind::Plain)
    }

    /// Up to `MARGIN` bytes that end with `text`, the piece's start.
    pub(super) fn leading<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        match MARGIN.saturating_sub(text.len()).min(self.before.len()) {
            0 => last(text, MARGIN).into(),
            lacking => [last(&self.before, lacking), text].concat().into(),
        }
    }

    /// Up to `MARGIN` bytes that begin with `text`, the piece's end.
    pub(super) fn trailing<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        match MARGIN.saturating_sub(text.len()).min(self.after.len()) {
            0 => text[..text.len().min(MARGIN)].into(),
            lacking => [text, &self.after[..lacking]].concat().into(),
        }
    }
}

fn last(text: &[u8], count: usize) -> &[u8] {
    &text[text.len().saturating_sub(count)..]
}
