//! Searches one piece of a log.

use std::borrow::Cow;
use std::io;
use std::iter::once;
use std::ops::Range;

use bstr::ByteSlice;
use grep_matcher::{LineTerminator, Matcher};
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch};
use jiff::civil::DateTime;

use super::search::Search;
use crate::extract::walk::{PieceSecrets, Reader};
use crate::parse::{PieceText, Relevance, Weight, record};
use crate::privacy::secrets::EchoMasker;
use crate::text::prefix;
use crate::text::search::count_newlines;

/// Why a line was kept.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    Match,
    /// It is in the same record as a match.
    SameRecord,
    /// It is near a match, or near an end of its piece, where a match in the next piece may want it.
    Near,
}

pub(super) struct KeptLine {
    pub reason: Reason,
    /// It counts from 1 in the piece.
    pub number: u64,
    /// The time of its record, if that starts in this piece.
    pub time: Option<DateTime>,
    /// Where it is in [`KeptLines::text`].
    pub range: Range<usize>,
}

#[derive(Default)]
pub(super) struct KeptLines {
    pub lines: Vec<KeptLine>,
    pub text: Vec<u8>,
    /// The time of the piece's last record that has one.
    pub last_time: Option<DateTime>,
}

impl Weight for KeptLines {
    fn items(&self) -> usize {
        1 + self.lines.len() / 64
    }

    fn extra(&self) -> usize {
        self.text.len() >> 10
    }
}

pub(super) struct GrepReader<'a> {
    search: &'a Search,
    matcher: RegexMatcher,
    searcher: Searcher,
    /// It is there if secrets are masked before the search.
    echoes: Option<&'a EchoMasker>,
}

impl<'a> GrepReader<'a> {
    pub fn new(search: &'a Search, matcher: RegexMatcher, echoes: Option<&'a EchoMasker>) -> Self {
        let mut builder = SearcherBuilder::new();
        builder.line_terminator(LineTerminator::crlf()).line_number(false).bom_sniffing(false);
        Self { search, matcher, searcher: builder.invert_match(search.is_inverted).build(), echoes }
    }

    /// Returns the matching lines, each with its line ending.
    fn matches(&mut self, text: &[u8], relevance: Relevance) -> Vec<Range<usize>> {
        let mut found = Matches(Vec::new());
        self.searcher.search_slice(&self.matcher, text, &mut found).expect("nothing is read or written");
        if relevance.is_selective() {
            let (mut record, mut is_relevant) = (0..0, false);
            found.0.retain(|line| {
                if line.start >= record.end {
                    record = record::containing(text, record.end, line.start);
                    is_relevant = relevance.admits(&text[record.clone()]);
                }
                is_relevant
            });
        }
        found.0
    }

    /// Returns what to show of each match, without the lines of context. A range that several share comes once.
    fn records(&self, text: &[u8], matches: &[Range<usize>]) -> Vec<Range<usize>> {
        let (mut records, mut record) = (Vec::<Range<usize>>::new(), 0..0);
        for line in matches.iter().filter(|_| self.search.whole_records) {
            if line.start >= record.end {
                record = record::containing(text, record.end, line.start);
            }
            if records.last().is_none_or(|last| last.end <= line.start) {
                let has_header = record::header_at(text, record.start).is_some();
                records.push(if has_header { record.clone() } else { trace_around(text, line) });
            }
        }
        records
    }

    /// Appends a line that is already masked, cut to [`Search::longest_line`].
    fn append_cut(&self, line: &[u8], out: &mut Vec<u8>) {
        let Some(most) = self.search.longest_line.filter(|&most| line.len() > most) else {
            return out.extend(line);
        };
        let found = self.matcher.find(line).ok().flatten().filter(|found| found.end() > most);
        let start = found.map_or(0, |found| found.start().saturating_sub(most / 4).min(line.len() - most));
        let [before, after] =
            [start > 0, start + most < line.len()].map(|is_cut| if is_cut { "…" } else { "" });
        out.extend([before.as_bytes(), &line[start..start + most], after.as_bytes()].concat());
    }

    /// Returns the ranges of all lines to keep, sorted by their starts.
    fn stretches(&self, text: &[u8], shown: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
        let Search { before, after, .. } = *self.search;
        let (mut done, end) = (0, text.len());
        // The two ends of the piece get context as matches do, for the matches in the neighbouring pieces.
        let ranges = once(0..0).chain(shown.iter().cloned()).chain(once(end..end));
        let next_starts = shown.iter().map(|range| range.start).chain([end, end]);
        ranges.zip(next_starts).map(move |(range, next_start)| {
            // Context is counted only up to the neighbouring ranges, so that no line is passed many times.
            let earlier = text[done.min(range.start)..range.start].lines_with_terminator().rev().take(before);
            let start = range.start - earlier.map(<[u8]>::len).sum::<usize>();
            let later = text[range.end..next_start.max(range.end)].lines_with_terminator().take(after);
            let stretch = start.max(done)..(range.end + later.map(<[u8]>::len).sum::<usize>()).max(done);
            done = stretch.end;
            stretch
        })
    }
}

impl Reader for GrepReader<'_> {
    type Output = KeptLines;

    fn read(&mut self, piece: PieceText, secrets: &mut PieceSecrets) -> (KeptLines, u64) {
        let mut text = prefix::without_colour(piece.text);
        if let Some(echoes) = self.echoes {
            let mut masked = Vec::with_capacity(text.len());
            secrets.masker(&text).append(&text, 0..text.len(), &mut masked);
            masked.extend(text.ends_with(b"\n").then_some(b'\n'));
            text = Cow::Owned(echoes.mask(&masked).into_owned());
        }
        let (text, needs_masking) = (&*text, self.echoes.is_none());
        let matches = self.matches(text, piece.relevance);
        let records = self.records(text, &matches);
        let shown = if self.search.whole_records { &records } else { &matches };

        let (mut kept, mut newlines, mut counted_to) = (KeptLines::default(), 0, 0);
        let (mut later_matches, mut later_shown) = (&matches[..], &shown[..]);
        let time_up_to = |kept: &mut KeptLines, range: Range<usize>| {
            let time = self.search.with_times.then(|| record::last_time(&text[range])).flatten();
            kept.last_time = time.or(kept.last_time);
        };
        for stretch in self.stretches(text, shown) {
            let mut start = stretch.start;
            for line in text[stretch].lines_with_terminator() {
                let range = start..start + line.len();
                newlines += count_newlines(&text[counted_to..start]);
                time_up_to(&mut kept, counted_to..range.end);
                let reason = match (covers(&mut later_matches, start), covers(&mut later_shown, start)) {
                    (true, _) => Reason::Match,
                    (false, true) => Reason::SameRecord,
                    (false, false) => Reason::Near,
                };
                let length = kept.text.len();
                match (self.search.only_counts, needs_masking) {
                    (true, _) => {}
                    (false, true) => secrets.masker(text).append(text, range.clone(), &mut kept.text),
                    (false, false) => {
                        self.append_cut(line.strip_suffix(b"\n").unwrap_or(line), &mut kept.text)
                    }
                }
                let (number, time) = (newlines + 1, kept.last_time);
                kept.lines.push(KeptLine { reason, number, time, range: length..kept.text.len() });
                (start, counted_to, newlines) =
                    (range.end, range.end, newlines + u64::from(line.ends_with(b"\n")));
            }
        }
        time_up_to(&mut kept, counted_to..text.len());
        (kept, newlines + count_newlines(&text[counted_to..]))
    }
}

/// Whether one of the sorted ranges holds `offset`. Those that end before it are dropped.
fn covers(ranges: &mut &[Range<usize>], offset: usize) -> bool {
    while ranges.first().is_some_and(|range| range.end <= offset) {
        *ranges = &ranges[1..];
    }
    ranges.first().is_some_and(|range| range.start <= offset)
}

/// Widens a line to the stack trace that it is in. It is for text without headers, such as standard output, in which
/// a record would be the whole text.
fn trace_around(text: &[u8], line: &Range<usize>) -> Range<usize> {
    let before = |at: usize| text[..at].lines_with_terminator().next_back();
    let after = |at: usize| text[at..].lines_with_terminator().next();
    let is_inside = |at: usize| {
        before(at).zip(after(at)).is_some_and(|(before, next)| {
            // Python ends a traceback with the exception, which is not indented.
            let ends_traceback =
                before.starts_with(b"  ") && next.find_byteset(b": \n").is_some_and(|at| next[at] != b' ');
            next.starts_with(b" ")
                || next.starts_with(b"\t")
                || next.starts_with(b"Caused by")
                || ends_traceback
        })
    };
    let mut trace = line.clone();
    while is_inside(trace.start) {
        trace.start -= before(trace.start).map_or(0, <[u8]>::len);
    }
    while is_inside(trace.end) {
        trace.end += after(trace.end).map_or(0, <[u8]>::len);
    }
    trace
}

struct Matches(Vec<Range<usize>>);

impl Sink for Matches {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        let start = found.absolute_byte_offset() as usize;
        self.0.push(start..start + found.bytes().len());
        Ok(true)
    }
}
