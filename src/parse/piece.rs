//! Finds the events in one piece of a log.

use std::ops::Range;

use bstr::ByteSlice;
use jiff::civil::DateTime;

use super::digest::{LastLine, LineKind};
use super::event::Event;
use super::excerpt::Excerpt;
use super::identity::Identity;
use super::matching::{Candidates, Unobserved};
use super::relevance::{Named, Relevance};
use super::repeats::Repeats;
use super::search::Sweeper;
use super::segment::{Kind, Segment};
use super::streak::{Division, Occurrence, Streak, Streaks};
use super::surroundings::{Keeper, Kept, Margins};
use super::{Tuning, layout, record, segment, signs, trace};
use crate::Library;
use crate::text::prefix;
use crate::text::search::count_newlines;

/// A longer last line is data, not a message.
const MAX_LAST_LINE: usize = 1024;

/// What one piece of a chunk holds. Its line numbers count from the piece's start.
pub(super) struct PieceDigest {
    pub bytes: u64,
    pub newlines: u64,
    pub streaks: Vec<Streak>,
    /// `None` if the piece is blank, and `Some(None)` if its last line is no message.
    pub last_line: Option<Option<LastLine>>,
    pub first_time: Option<DateTime>,
    pub last_time: Option<DateTime>,
    pub named: Named,
}

/// One thread's means to scan pieces.
pub(super) struct Scanner<'a> {
    library: &'a Library,
    /// Without it every record is parsed and every regex tried. Tests compare the two.
    prefilter: bool,
    sweeper: Sweeper<'a>,
    repeats: Repeats,
    keeper: Keeper,
}

impl<'a> Scanner<'a> {
    pub fn new(library: &'a Library, tuning: Tuning) -> Self {
        let (sweeper, repeats) = (library.matcher.sweeper(), Repeats::new(tuning.patience));
        Self { library, prefilter: tuning.prefilter, sweeper, repeats, keeper: Keeper::default() }
    }

    /// With `margins`, events keep their surroundings.
    pub fn digest(&mut self, text: &[u8], relevance: Relevance, margins: Option<&Margins>) -> PieceDigest {
        let (mut triggers, mut streaks) = (self.sweeper.triggers(text), Streaks::default());
        let (mut done, mut newlines, mut named) = (0, 0, Named::default());
        while done < text.len() {
            let (hit, passed) = if self.prefilter { triggers.next(done) } else { (done, 0) };
            newlines += passed;
            if hit == text.len() {
                break;
            }
            let record = record::around(text, done, hit);
            let line = newlines - count_newlines(&text[record.start..hit]);
            (done, newlines) = (record.end, newlines + count_newlines(&text[hit..record.end]));
            let (order, repeats) = (record.start as u64, self.prefilter.then_some(&mut self.repeats));
            let (counts, its_names) = relevance.judge(&text[record.clone()]);
            if counts || !relevance.is_sparse() {
                if margins.is_some() {
                    self.keeper.note_record(record.clone(), line + 1);
                }
                read(&text[record], order, line, self.library, repeats, |streak| {
                    named.add(its_names);
                    if counts {
                        streaks.add(streak);
                    }
                });
            }
        }
        let end = Some(text).filter(|_| !relevance.is_sparse());
        let (mut last_line, last_time) =
            (end.and_then(|text| last_line(text, newlines)), end.and_then(record::last_time));
        let mut streaks = streaks.finish();
        if let Some(margins) = margins {
            // In a server's log the neighbours are about other applications.
            let piece = Kept { text, margins, with_neighbours: !relevance.is_sparse() };
            self.keeper.surround(&mut streaks, piece, self.library);
            if let Some(Some((line, own))) = &mut last_line {
                self.keeper.surround_last(line, own.clone(), piece);
            }
        }
        PieceDigest {
            bytes: text.len() as u64,
            newlines,
            streaks,
            last_line: last_line.map(|line| Some(line?.0)),
            first_time: last_time.and_then(|_| record::first_time(text)),
            last_time,
            named,
        }
    }
}

/// Gives a record's events to `add`, numbered from `order`. Its first line has the number `line`,
/// counted from 0. Without `repeats`, it does without the prefilter too.
fn read<'t>(
    record: &'t [u8],
    order: u64,
    line: u64,
    library: &Library,
    repeats: Option<&mut Repeats>,
    mut add: impl FnMut(Streak<Occurrence<'t>>),
) {
    let (is_rest, may_go_on) = (is_rest_of_trace(record), record::may_go_on(record));
    let (record, prefilter) = (signs::plain(record), repeats.is_some());
    let repeats = repeats.filter(|_| !is_rest && !may_go_on);
    if let Some(models) = repeats.and_then(|repeats| repeats.recognise(&record, library)) {
        for (order, model) in (order..).zip(models) {
            add(Streak::new(
                model.identity(&record),
                Occurrence::Like(model.clone(), record.clone(), line),
                order,
            ));
        }
        return;
    }
    let candidates = if prefilter { Candidates::Prefiltered } else { Candidates::All };
    let segments = segment::segments(&record, line);
    let parts = trace::events(&segments);
    for (nth, &part) in parts.iter().enumerate() {
        let Some(event) = Event::parse(part, library, candidates, &mut Unobserved) else { continue };
        let division =
            Division { is_rest: is_rest && nth == 0, goes_on: may_go_on && nth + 1 == parts.len() };
        let identity = Identity::of(&event, library);
        add(Streak {
            division,
            ..Streak::new(identity, Occurrence::Parsed(Box::new(event)), order + nth as u64)
        });
    }
}

fn is_rest_of_trace(record: &[u8]) -> bool {
    let start = record.trim_ascii_start();
    [&b"at "[..], b"... ", b"Caused by:"].iter().any(|word| start.starts_with(word))
}

/// What closes a block of code in a ticket or a chat, or is all that a quotation leaves of a blank line.
fn is_decoration(line: &[u8]) -> bool {
    matches!(
        layout::payload(&prefix::without_colour(line)),
        b"" | b"```" | b"~~~" | b"{code}" | b"{noformat}" | b"</pre>"
    )
}

/// With its place in `text`.
fn last_line(text: &[u8], newlines: u64) -> Option<Option<(LastLine, Range<usize>)>> {
    let mut filled = text.trim_ascii_end();
    let line = loop {
        let near_end =
            Some(&filled[filled.len().saturating_sub(MAX_LAST_LINE + 1)..]).filter(|end| !end.is_empty())?;
        match near_end.rsplit_str("\n").next().filter(|line| line.len() <= MAX_LAST_LINE) {
            Some(line) if is_decoration(line) => {
                filled = filled[..filled.len() - line.len()].trim_ascii_end()
            }
            line => break line,
        }
    };
    Some(line.and_then(|line| {
        let (own, line) = (filled.len() - line.len()..filled.len(), signs::plain(line));
        let segments = segment::segments(&line, newlines - count_newlines(&text[filled.len()..]));
        let segment = segments.first()?;
        let kind = match segment.kind {
            _ if line.contains(&b'\r') && segments.last().is_some_and(Segment::is_frame) => LineKind::Frame,
            Kind::Header(header) => LineKind::Logged(header.level),
            _ if segments.iter().any(Segment::is_frame) => LineKind::Frame,
            _ => LineKind::Plain,
        };
        Some((LastLine { excerpt: Excerpt::whole(segment), kind, stretch: None }, own))
    }))
}
