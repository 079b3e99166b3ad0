//! Finds the events in one piece of a log.
//!
//! The prefilter skips to the next record that is worth reading. That record is recognised by its shape if
//! possible, and parsed otherwise.

use std::ops::Range;

use bstr::ByteSlice;
use jiff::civil::DateTime;

use super::activity::{ActivityReader, ActivityRequest, PieceActivity};
use super::digest::{LastLine, LineKind};
use super::event::Event;
use super::event_run::{Continuation, EventRun, Occurrence, RunCollector};
use super::excerpt::Excerpt;
use super::identity::Identity;
use super::matching::{Candidates, Unobserved};
use super::passages::{Margins, PassageCollector, PieceContext};
use super::prefilter::TriggerSearcher;
use super::relevance::{Mentions, Relevance};
use super::repeats::ShapeCache;
use super::segment::{Segment, SegmentKind};
use super::{ParseOptions, layout, plain_text, record, segment, trace};
use crate::Library;
use crate::text::prefix;
use crate::text::search::count_newlines;

/// A last line that is longer than this is taken to be data, and not a message.
const MAX_LAST_LINE: usize = 1024;

/// What one piece of a chunk holds. Its line numbers count from the piece's start.
pub(super) struct PieceDigest {
    pub bytes: u64,
    pub newlines: u64,
    pub runs: Vec<EventRun>,
    /// `None` if the piece is blank, and `Some(None)` if its last line is too long to be a message.
    pub last_line: Option<Option<LastLine>>,
    pub first_time: Option<DateTime>,
    pub last_time: Option<DateTime>,
    /// The applications that its events' records mention.
    pub mentions: Mentions,
    pub activity: Option<Box<PieceActivity>>,
}

/// Parses pieces. Each thread has one, and keeps what it has learned from one piece to the next.
pub(super) struct PieceParser<'a> {
    library: &'a Library,
    /// See [`ParseOptions::prefilter`].
    prefilter: bool,
    trigger_searcher: TriggerSearcher<'a>,
    repeats: ShapeCache,
    passages: PassageCollector,
    activity: ActivityReader,
}

impl<'a> PieceParser<'a> {
    pub fn new(library: &'a Library, options: ParseOptions) -> Self {
        let (trigger_searcher, repeats) = (
            library.prefilter.trigger_searcher(options.for_profile),
            ShapeCache::new(options.parses_before_learning),
        );
        Self {
            library,
            prefilter: options.prefilter,
            trigger_searcher,
            repeats,
            passages: PassageCollector::default(),
            activity: ActivityReader::default(),
        }
    }

    /// Finds the events in `text`. If `margins` are given, the events also keep their passages.
    pub fn digest(
        &mut self,
        text: &[u8],
        relevance: Relevance,
        margins: Option<&Margins>,
        activity: Option<ActivityRequest>,
    ) -> PieceDigest {
        let (mut triggers, mut runs) = (self.trigger_searcher.triggers(text), RunCollector::default());
        let mut mentions = Mentions::default();
        let next_hit = |from| if self.prefilter { triggers.next(from) } else { (from, 0) };
        let newlines = each_record_with_hit(text, next_hit, |record, line| {
            let (order, repeats) = (record.start as u64, self.prefilter.then_some(&mut self.repeats));
            let (is_relevant, record_mentions) = relevance.check(&text[record.clone()]);
            if is_relevant || !relevance.is_sparse() {
                if margins.is_some() {
                    self.passages.note_record(record.clone(), line + 1);
                }
                read_record(&text[record], order, line, self.library, repeats, |run| {
                    mentions.add(record_mentions);
                    if is_relevant {
                        runs.add(run);
                    }
                });
            }
        });
        let end = Some(text).filter(|_| !relevance.is_sparse());
        let (mut last_line, last_time) =
            (end.and_then(|text| last_line(text, newlines)), end.and_then(record::last_time));
        let mut runs = runs.finish();
        if let Some(margins) = margins {
            // In a daemon's log, the neighbouring lines are about other applications.
            let piece = PieceContext { text, margins, with_neighbours: !relevance.is_sparse() };
            self.passages.attach_to_events(&mut runs, piece, self.library);
            if let Some(Some((line, range))) = &mut last_line {
                self.passages.attach_to_last_line(line, range.clone(), piece);
            }
        }
        let first_time = last_time.and_then(|_| record::first_time(text));
        let activity = activity.and_then(|request| {
            self.activity.read(text, (newlines, first_time), triggers.activity(), request)
        });
        PieceDigest {
            activity,
            bytes: text.len() as u64,
            newlines,
            runs,
            last_line: last_line.map(|line| Some(line?.0)),
            first_time,
            last_time,
            mentions,
        }
    }
}

/// Calls `visit` with each record that has a hit, and the number of its first line, counted from 0. `next_hit`
/// returns the first hit from an offset on, or else the end of the text, and how many newlines it skipped. Returns
/// the number of newlines in `text`.
pub(super) fn each_record_with_hit(
    text: &[u8],
    mut next_hit: impl FnMut(usize) -> (usize, u64),
    mut visit: impl FnMut(Range<usize>, u64),
) -> u64 {
    let (mut done, mut newlines) = (0, 0);
    while done < text.len() {
        let (hit, newlines_skipped) = next_hit(done);
        newlines += newlines_skipped;
        if hit == text.len() {
            break;
        }
        let record = record::containing(text, done, hit);
        let line = newlines - count_newlines(&text[record.start..hit]);
        (done, newlines) = (record.end, newlines + count_newlines(&text[hit..record.end]));
        visit(record, line);
    }
    newlines
}

/// Passes each of a record's events to `add`, with order numbers that start at `order`. `line` is the number
/// of the record's first line, counted from 0. Without a shape cache, the prefilter isn't used either.
pub(super) fn read_record<'t>(
    record: &'t [u8],
    order: u64,
    line: u64,
    library: &Library,
    repeats: Option<&mut ShapeCache>,
    mut add: impl FnMut(EventRun<Occurrence<'t>>),
) {
    let (continues_previous, may_continue) = (starts_inside_trace(record), record::may_continue(record));
    let (record, prefilter) = (plain_text::restore(record), repeats.is_some());
    let repeats = repeats.filter(|_| !continues_previous && !may_continue);
    if let Some(prototypes) = repeats.and_then(|repeats| repeats.recognise(&record, library)) {
        for (order, prototype) in (order..).zip(prototypes) {
            add(EventRun::new(
                prototype.identity(&record),
                Occurrence::Recognised(prototype.clone(), record.clone(), line),
                order,
            ));
        }
        return;
    }
    let candidates = if prefilter { Candidates::Prefiltered } else { Candidates::All };
    let segments = segment::segments(&record, line);
    let parts = trace::split_into_events(&segments);
    for (nth, &part) in parts.iter().enumerate() {
        let Some(event) = Event::parse(part, library, candidates, &mut Unobserved) else { continue };
        let continuation = Continuation {
            continues_previous: continues_previous && nth == 0,
            may_continue: may_continue && nth + 1 == parts.len(),
        };
        let identity = Identity::new(&event, library);
        add(EventRun {
            continuation,
            ..EventRun::new(identity, Occurrence::Parsed(Box::new(event)), order + nth as u64)
        });
    }
}

fn starts_inside_trace(record: &[u8]) -> bool {
    let start = record.trim_ascii_start();
    [&b"at "[..], b"... ", b"Caused by:"].iter().any(|word| start.starts_with(word))
}

/// Whether the line was added by pasting: it closes a code block in a ticket or a chat, or it is a quoted
/// blank line.
fn is_decoration(line: &[u8]) -> bool {
    matches!(
        layout::payload(&prefix::without_colour(line)),
        b"" | b"```" | b"~~~" | b"{code}" | b"{noformat}" | b"</pre>"
    )
}

/// Finds the last line that is not blank, and its range in `text`. See [`PieceDigest::last_line`] for the two
/// levels of `Option`.
fn last_line(text: &[u8], newlines: u64) -> Option<Option<(LastLine, Range<usize>)>> {
    let mut trimmed = text.trim_ascii_end();
    let line = loop {
        let near_end = Some(&trimmed[trimmed.len().saturating_sub(MAX_LAST_LINE + 1)..])
            .filter(|end| !end.is_empty())?;
        match near_end.rsplit_str("\n").next().filter(|line| line.len() <= MAX_LAST_LINE) {
            Some(line) if is_decoration(line) => {
                trimmed = trimmed[..trimmed.len() - line.len()].trim_ascii_end()
            }
            line => break line,
        }
    };
    Some(line.and_then(|line| {
        let (range, line) = (trimmed.len() - line.len()..trimmed.len(), plain_text::restore(line));
        let segments = segment::segments(&line, newlines - count_newlines(&text[trimmed.len()..]));
        let segment = segments.first()?;
        let kind = match segment.kind {
            _ if line.contains(&b'\r') && segments.last().is_some_and(Segment::is_frame) => LineKind::Frame,
            SegmentKind::Header(header) => LineKind::Logged(header.level),
            _ if segments.iter().any(Segment::is_frame) => LineKind::Frame,
            _ => LineKind::Plain,
        };
        Some((LastLine { excerpt: Excerpt::whole(segment), kind, passage: None }, range))
    }))
}
