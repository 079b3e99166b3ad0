//! Finds the lines of a piece's events, and attaches them as passages. This is done only for the first and
//! last occurrences that the piece reports, so the repetitions in between cost nothing.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use super::margins::Margins;
use crate::Library;
use crate::parse::digest::LastLine;
use crate::parse::event::Event;
use crate::parse::event_run::EventRun;
use crate::parse::interner::Interner;
use crate::parse::raw_passage::RawPassage;
use crate::pattern::{Pattern, Role};

/// An event with more lines or bytes than this is kept in parts, which begin at its exceptions and matches.
const MAX_LINES: u64 = 600;
const MAX_BYTES: usize = 96 << 10;
/// The limits for one such part.
const PART_LINES: u64 = 40;
const PART_BYTES: usize = 8 << 10;

/// Collects passages. Each thread has one.
#[derive(Default)]
pub(in crate::parse) struct PassageCollector {
    frames: Interner<[u8]>,
    scratch: Vec<u8>,
    /// The ranges of the piece's records that were read, each with the number of its first line.
    records: Vec<(Range<usize>, u64)>,
}

/// A piece's text and margins, and whether passages from it include their neighbouring lines.
#[derive(Clone, Copy)]
pub(in crate::parse) struct PieceContext<'t> {
    pub text: &'t [u8],
    pub margins: &'t Margins,
    pub with_neighbours: bool,
}

/// A line of a record, with its offset and its number. If the record begins in the middle of the line,
/// `start` is the record's offset.
#[derive(Clone, Copy, Default)]
struct Cursor {
    start: usize,
    line: u64,
}

impl Cursor {
    /// Moves forward to the line with that number, or to the last line if `text` ends before it.
    fn at(self, line: u64, text: &[u8]) -> Self {
        let newlines = memchr_iter(b'\n', &text[self.start..]).map(|newline| self.start + newline + 1);
        (self.line + 1..=line).zip(newlines).last().map_or(self, |(line, start)| Self { start, line })
    }

    fn end(self, text: &[u8]) -> usize {
        memchr(b'\n', &text[self.start..]).map_or(text.len(), |newline| self.start + newline + 1)
    }
}

impl PassageCollector {
    /// Remembers where a record is, so that its events can be found later. `line` counts from 1.
    pub fn note_record(&mut self, record: Range<usize>, line: u64) {
        self.records.push((record, line));
    }

    /// Attaches passages to the events that could become evidence.
    pub fn attach_to_events(&mut self, runs: &mut [EventRun], piece: PieceContext, library: &Library) {
        let mut events = Vec::new();
        for run in runs.iter_mut().filter(|run| is_wanted(&run.first, piece.margins, library)) {
            events.push((run.first_order, &mut *run.first));
            events.extend(run.last.as_deref_mut().map(|last| (run.last_order, last)));
        }
        events.sort_unstable_by_key(|&(order, _)| order);
        let mut cursor = Cursor::default();
        // Where newlines were lost, one line holds many events. They share the passage of the first.
        let mut previous: Option<((usize, u64), &[RawPassage])> = None;
        for (order, event) in events {
            let nth = self.records.partition_point(|(record, _)| record.start as u64 <= order) - 1;
            let (Range { start, end }, line) = self.records[nth].clone();
            let (lines, text) = (event.lines(), &piece.text[..end]);
            let only_line = (lines.start() == lines.end()).then_some((start, *lines.start()));
            if let Some((_, same)) = previous.filter(|(previous_line, _)| Some(*previous_line) == only_line) {
                event.passages = same.into();
                continue;
            }
            let from = if cursor.start > start { cursor } else { Cursor { start, line } };
            let first = from.at(*lines.start(), text);
            cursor = first.at(*lines.end(), text);
            let range = first.start..cursor.end(text);
            event.passages = match range.len() <= MAX_BYTES && cursor.line - first.line < MAX_LINES {
                true => [self.passage(piece, range, first.line)].into(),
                false => self.parts(event, piece, first, range.end),
            };
            previous = only_line.map(|line| (line, &*event.passages));
        }
        self.records.clear();
    }

    /// Attaches a passage to a log's last line, if that could become evidence. `range` is the line's range in
    /// the piece.
    pub fn attach_to_last_line(&mut self, last: &mut LastLine, range: Range<usize>, piece: PieceContext) {
        if piece.margins.wants_last_line(&last.kind) {
            let end = Cursor { start: range.end, line: 0 }.end(piece.text);
            let range = range.start..end.min(range.start + PART_BYTES);
            last.passage = Some(self.passage(piece, range, last.excerpt.position.line).into());
        }
    }

    /// The passages for an event that is too long to keep whole.
    fn parts(
        &mut self,
        event: &Event,
        piece: PieceContext,
        mut cursor: Cursor,
        end: usize,
    ) -> Box<[RawPassage]> {
        let mut lines: Vec<_> = event.significant_lines().filter(|&line| line >= cursor.line).collect();
        lines.sort_unstable();
        let mut parts: Vec<RawPassage> = Vec::new();
        for line in lines {
            if !parts.last().is_some_and(|part| part.holds(line)) {
                cursor = cursor.at(line, &piece.text[..end]);
                let window = &piece.text[..end.min(cursor.start + PART_BYTES)];
                let range = cursor.start..cursor.at(line + PART_LINES, window).end(window);
                parts.push(self.passage(piece, range, line));
            }
        }
        parts.into()
    }

    fn passage(
        &mut self,
        PieceContext { text, margins, with_neighbours }: PieceContext,
        range: Range<usize>,
        line: u64,
    ) -> RawPassage {
        let (leading, trailing) =
            (margins.leading(&text[..range.start]), margins.trailing(&text[range.end..]));
        let mut passage =
            RawPassage::new(line, [&leading, &text[range], &trailing], &mut self.frames, &mut self.scratch);
        if !with_neighbours {
            passage.drop_neighbours();
        }
        passage
    }
}

/// Whether the event could become evidence. Most events are plain facts, which never do.
fn is_wanted(event: &Event, margins: &Margins, library: &Library) -> bool {
    let can_be_evidence = |pattern: &Pattern| match pattern.role {
        Role::Cause | Role::Symptom => true,
        _ if margins.is_late_container => false,
        role => role != Role::Fact || !pattern.details.is_empty(),
    };
    let mut patterns = event.matches.iter().map(|found| &library.patterns[found.pattern]);
    !event.exceptions.is_empty() || event.matches.is_empty() || patterns.any(can_be_evidence)
}
