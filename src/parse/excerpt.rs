//! An excerpt is a bounded part of one log line, which an event keeps as evidence. Its *focus* is the text
//! that it was kept for: a pattern's match, or an exception's class.
//!
//! Code outside this stage can get its text only with secrets masked.

use std::ops::Range;
use std::sync::Arc;

use super::interner::Interner;
use super::segment::Segment;
use crate::privacy::secrets;

/// The longest evidence, in characters.
const MAX_SHOWN: usize = crate::verdict::Evidence::MAX_CHARACTERS;
/// In a long line, at most this many bytes before the focus are shown.
const LEAD: usize = 160;
/// This many bytes are kept on each side of what is shown, because the text that marks a secret may be there.
const MARGIN: usize = 256;
/// The most bytes that are kept from the start of what is shown.
const MAX_KEPT: usize = 2048;

/// A position in a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LinePosition {
    /// Counts from 1.
    pub line: u64,
    pub column: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Excerpt {
    /// Where the focus starts.
    pub position: LinePosition,
    /// The column at which the focus's segment starts.
    segment: u32,
    /// The part of the line that is kept. It starts at `column`.
    kept: Arc<[u8]>,
    column: u32,
    /// The part of `kept` that is shown as evidence.
    shown: Range<u16>,
    /// The focus, as a range in `kept`.
    focus: Range<u16>,
    /// Where the segment ends in `kept`.
    statement_end: u16,
}

impl Excerpt {
    /// `focus` is a range in the segment's text.
    pub(super) fn new(segment: &Segment, focus: Range<usize>) -> Self {
        let (line, within) = (segment.line, &segment.range);
        let focus = within.start + focus.start..within.start + focus.end;
        let shown = if line.len() <= MAX_SHOWN && !line.contains(&b'\r') {
            0..line.len()
        } else if focus.start - within.start <= LEAD {
            within.clone()
        } else {
            let lead = focus.start - LEAD / 2;
            memchr::memchr(b' ', &line[lead..focus.start]).map_or(focus.start, |space| lead + space + 1)
                ..within.end
        };
        let kept = shown.start.saturating_sub(MARGIN)
            ..line.len().min(shown.start + MAX_KEPT).min(shown.end + MARGIN);
        let inside = |column: usize| (column.min(kept.end) - kept.start) as u16;
        Self {
            position: LinePosition { line: segment.number + 1, column: focus.start },
            segment: within.start as u32,
            shown: inside(shown.start)..inside(shown.end),
            focus: inside(focus.start)..inside(focus.end),
            statement_end: inside(within.end),
            kept: line[kept.clone()].into(),
            column: kept.start as u32,
        }
    }

    /// An excerpt whose focus is all of the segment.
    pub(super) fn whole(segment: &Segment) -> Self {
        Self::new(segment, 0..segment.range.len())
    }

    /// Replaces its text with the same range of another line, which differs only in digits. `previous` is the
    /// text that the previous call took. It is often the same, and is then shared.
    pub(super) fn refill(&mut self, line: &[u8], previous: &mut Option<Arc<[u8]>>) {
        let kept = &line[self.column as usize..][..self.kept.len()];
        if *self.kept != *kept {
            let same = previous.take().filter(|previous| **previous == *kept);
            self.kept = previous.insert(same.unwrap_or_else(|| kept.into())).clone();
        }
    }

    pub(super) fn intern(&mut self, interner: &mut Interner<[u8]>) {
        interner.intern(&mut self.kept);
    }

    /// The line as evidence shows it.
    pub fn text(&self) -> String {
        secrets::masked(&self.kept, to_usize(&self.shown)).trim().chars().take(MAX_SHOWN).collect()
    }

    /// The match, or the exception's class.
    pub fn focus(&self) -> String {
        secrets::masked(&self.kept, to_usize(&self.focus))
    }

    /// The text from the focus to the end of its segment: the message without the time and the logger's name.
    pub fn statement(&self) -> String {
        secrets::masked(&self.kept, to_usize(&(self.focus.start..self.statement_end)))
    }

    /// All of the focus's segment, as far as it is kept.
    pub fn whole_statement(&self) -> String {
        let start = self.segment.saturating_sub(self.column) as usize;
        secrets::masked(&self.kept, start..self.statement_end.into())
    }

    /// A part of the focus. `range` counts from the focus's start.
    pub(super) fn focus_part(&self, range: &Range<usize>) -> String {
        secrets::masked(&self.kept, self.in_kept(range))
    }

    /// Whether both excerpts are in the same segment, and this focus ends after the start of the other's.
    pub fn reaches(&self, other: &Self) -> bool {
        self.segment_position() == other.segment_position()
            && self.position.column + self.focus.len() > other.position.column
    }

    /// Where the focus's segment starts.
    pub fn segment_position(&self) -> LinePosition {
        LinePosition { column: self.segment as usize, ..self.position }
    }

    /// All the text that is kept. This and the following methods don't mask secrets.
    pub(super) fn raw_line(&self) -> &[u8] {
        &self.kept
    }

    pub(super) fn raw_statement(&self) -> &[u8] {
        &self.kept[to_usize(&(self.focus.start..self.statement_end))]
    }

    pub(super) fn after_focus(&self) -> &[u8] {
        &self.kept[to_usize(&(self.focus.end..self.statement_end))]
    }

    pub(super) fn raw_focus_part(&self, range: &Range<usize>) -> &[u8] {
        &self.kept[self.in_kept(range)]
    }

    fn in_kept(&self, range: &Range<usize>) -> Range<usize> {
        let focus = to_usize(&self.focus);
        let inside = |offset: usize| focus.end.min(focus.start + offset);
        inside(range.start)..inside(range.end)
    }
}

fn to_usize(range: &Range<u16>) -> Range<usize> {
    range.start.into()..range.end.into()
}
