//! A bounded piece of one line. Its text comes out only with secrets masked.

use std::ops::Range;
use std::sync::Arc;

use super::pool::Pool;
use super::segment::Segment;
use crate::privacy::secrets;

/// The longest evidence, in characters.
const MAX_SHOWN: usize = crate::verdict::Evidence::MAX_CHARACTERS;
/// Of a long line: how much is shown before the focus, at most.
const LEAD: usize = 160;
/// Kept before what is shown, because what marks a secret comes before it.
const MARGIN: usize = 256;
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
    pub place: LinePosition,
    /// The column at which the focus's segment starts.
    segment: u32,
    /// Some of the line, and the column at which it starts.
    kept: Arc<[u8]>,
    column: u32,
    /// Ranges in `kept`: the evidence, the match or class name, and from there to the segment's end.
    shown: Range<u16>,
    focus: Range<u16>,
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
            place: LinePosition { line: segment.number + 1, column: focus.start },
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

    /// Takes its text from the same place in a line that differs only in digits. `latest` is the text that
    /// was taken before, which is often the same.
    pub(super) fn refill(&mut self, line: &[u8], latest: &mut Option<Arc<[u8]>>) {
        let kept = &line[self.column as usize..][..self.kept.len()];
        if *self.kept != *kept {
            let same = latest.take().filter(|latest| **latest == *kept);
            self.kept = latest.insert(same.unwrap_or_else(|| kept.into())).clone();
        }
    }

    pub(super) fn share(&mut self, pool: &mut Pool<[u8]>) {
        pool.share(&mut self.kept);
    }

    /// The line as evidence shows it.
    pub fn text(&self) -> String {
        secrets::masked(&self.kept, wide(&self.shown)).trim().chars().take(MAX_SHOWN).collect()
    }

    /// The match, or the exception's class.
    pub fn focus(&self) -> String {
        secrets::masked(&self.kept, wide(&self.focus))
    }

    /// From the focus to the end of its segment: what is said, without who said it and when.
    pub fn statement(&self) -> String {
        secrets::masked(&self.kept, wide(&(self.focus.start..self.statement_end)))
    }

    /// All of the focus's segment, as far as it is kept.
    pub fn whole_statement(&self) -> String {
        let start = self.segment.saturating_sub(self.column) as usize;
        secrets::masked(&self.kept, start..self.statement_end.into())
    }

    /// A part of the focus.
    pub(super) fn part(&self, range: &Range<usize>) -> String {
        secrets::masked(&self.kept, self.in_kept(range))
    }

    /// Whether this focus, in the same segment as `other`, reaches the start of the other's.
    pub fn reaches(&self, other: &Self) -> bool {
        self.segment_place() == other.segment_place()
            && self.place.column + self.focus.len() > other.place.column
    }

    pub fn segment_place(&self) -> LinePosition {
        LinePosition { column: self.segment as usize, ..self.place }
    }

    pub(super) fn raw_line(&self) -> &[u8] {
        &self.kept
    }

    pub(super) fn raw_statement(&self) -> &[u8] {
        &self.kept[wide(&(self.focus.start..self.statement_end))]
    }

    pub(super) fn after_focus(&self) -> &[u8] {
        &self.kept[wide(&(self.focus.end..self.statement_end))]
    }

    pub(super) fn raw_part(&self, range: &Range<usize>) -> &[u8] {
        &self.kept[self.in_kept(range)]
    }

    fn in_kept(&self, range: &Range<usize>) -> Range<usize> {
        let focus = wide(&self.focus);
        let inside = |offset: usize| focus.end.min(focus.start + offset);
        inside(range.start)..inside(range.end)
    }
}

fn wide(range: &Range<u16>) -> Range<usize> {
    range.start.into()..range.end.into()
}
