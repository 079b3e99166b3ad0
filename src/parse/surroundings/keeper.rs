//! Finds an event's lines in a piece. Only the occurrences that the piece gives are looked for, so a
//! repetition costs nothing.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::margins::Margins;
use super::stretch::Stretch;
use crate::Library;
use crate::parse::digest::LastLine;
use crate::parse::event::Event;
use crate::parse::pool::Pool;
use crate::parse::streak::Streak;
use crate::pattern::{Pattern, Role};

/// A longer event is kept in parts, which begin at its exceptions and matches.
const MAX_LINES: u64 = 600;
const MAX_BYTES: usize = 96 << 10;
const PART_LINES: u64 = 40;
const PART_BYTES: usize = 8 << 10;

/// One thread's means to keep stretches.
#[derive(Default)]
pub(in crate::parse) struct Keeper {
    frames: Pool<[u8]>,
    scratch: Vec<u8>,
    /// The piece's records that have events, each with the number of its first line.
    records: Vec<(Range<usize>, u64)>,
}

/// A piece, and how much is kept of it.
#[derive(Clone, Copy)]
pub(in crate::parse) struct Kept<'t> {
    pub text: &'t [u8],
    pub margins: &'t Margins,
    pub with_neighbours: bool,
}

/// A line of a record: where it starts, or else the record, and its number.
#[derive(Clone, Copy, Default)]
struct Cursor {
    start: usize,
    line: u64,
}

impl Cursor {
    /// That line, or else the last.
    fn at(self, line: u64, text: &[u8]) -> Self {
        let newlines = memchr_iter(b'\n', &text[self.start..]).map(|newline| self.start + newline + 1);
        (self.line + 1..=line).zip(newlines).last().map_or(self, |(line, start)| Self { start, line })
    }

    fn end(self, text: &[u8]) -> usize {
        memchr(b'\n', &text[self.start..]).map_or(text.len(), |newline| self.start + newline + 1)
    }
}

impl Keeper {
    /// `line` counts from 1.
    pub fn note_record(&mut self, record: Range<usize>, line: u64) {
        self.records.push((record, line));
    }

    /// Gives their stretches to the events that can be evidence.
    pub fn surround(&mut self, streaks: &mut [Streak], piece: Kept, library: &Library) {
        let mut events = Vec::new();
        for streak in streaks.iter_mut().filter(|streak| is_wanted(&streak.first, piece.margins, library)) {
            events.push((streak.began, &mut *streak.first));
            events.extend(streak.last.as_deref_mut().map(|last| (streak.latest, last)));
        }
        events.sort_unstable_by_key(|&(order, _)| order);
        let mut cursor = Cursor::default();
        // Where newlines were lost, one line holds many events.
        let mut latest: Option<((usize, u64), &[Stretch])> = None;
        for (order, event) in events {
            let nth = self.records.partition_point(|(record, _)| record.start as u64 <= order) - 1;
            let (Range { start, end }, line) = self.records[nth].clone();
            let (lines, text) = (event.lines(), &piece.text[..end]);
            let only_line = (lines.start() == lines.end()).then_some((start, *lines.start()));
            if let Some((_, same)) = latest.filter(|(own, _)| Some(*own) == only_line) {
                event.stretches = same.into();
                continue;
            }
            let from = if cursor.start > start { cursor } else { Cursor { start, line } };
            let first = from.at(*lines.start(), text);
            cursor = first.at(*lines.end(), text);
            let own = first.start..cursor.end(text);
            event.stretches = match own.len() <= MAX_BYTES && cursor.line - first.line < MAX_LINES {
                true => [self.stretch(piece, own, first.line)].into(),
                false => self.parts(event, piece, first, own.end),
            };
            latest = only_line.map(|line| (line, &*event.stretches));
        }
        self.records.clear();
    }

    /// `own` is its place in the piece.
    pub fn surround_last(&mut self, last: &mut LastLine, own: Range<usize>, piece: Kept) {
        if piece.margins.wants_last(&last.kind) {
            let end = Cursor { start: own.end, line: 0 }.end(piece.text);
            let own = own.start..end.min(own.start + PART_BYTES);
            last.stretch = Some(self.stretch(piece, own, last.excerpt.place.line).into());
        }
    }

    fn parts(&mut self, event: &Event, piece: Kept, mut cursor: Cursor, end: usize) -> Box<[Stretch]> {
        let mut lines: Vec<_> = event.telling_lines().filter(|&line| line >= cursor.line).collect();
        lines.sort_unstable();
        let mut parts: Vec<Stretch> = Vec::new();
        for line in lines {
            if !parts.last().is_some_and(|part| part.holds(line)) {
                cursor = cursor.at(line, &piece.text[..end]);
                let most = &piece.text[..end.min(cursor.start + PART_BYTES)];
                let own = cursor.start..cursor.at(line + PART_LINES, most).end(most);
                parts.push(self.stretch(piece, own, line));
            }
        }
        parts.into()
    }

    fn stretch(
        &mut self,
        Kept { text, margins, with_neighbours }: Kept,
        own: Range<usize>,
        line: u64,
    ) -> Stretch {
        let (leading, trailing) = (margins.leading(&text[..own.start]), margins.trailing(&text[own.end..]));
        let mut stretch =
            Stretch::new(line, [&leading, &text[own], &trailing], &mut self.frames, &mut self.scratch);
        if !with_neighbours {
            stretch.forget_neighbours();
        }
        stretch
    }
}

/// Most events are mere facts, which are no finding's evidence.
fn is_wanted(event: &Event, margins: &Margins, library: &Library) -> bool {
    let counts = |pattern: &Pattern| match pattern.role {
        Role::Cause | Role::Symptom => true,
        _ if margins.is_one_of_many => false,
        role => role != Role::Fact || !pattern.details.is_empty(),
    };
    let mut patterns = event.matches.iter().map(|found| &library.patterns[found.pattern]);
    !event.links.is_empty() || event.matches.is_empty() || patterns.any(counts)
}
