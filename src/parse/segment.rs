//! Divides a record into segments. A segment is normally a line. Where a log's newlines were lost or escaped,
//! as in a paste or a JSON string, it is the part of a line that was once a line of its own.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::json::ESCAPED_LOG;
use super::layout::{self, Header};
use crate::text::LazyRegex;
use crate::text::prefix;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SegmentKind {
    /// The first line of a record.
    Header(Header),
    /// `Exception in thread "main" …`
    Uncaught,
    CausedBy,
    Suppressed,
    /// A Java stack frame.
    Frame,
    /// `... 12 more`
    Elided,
    /// The line that begins a Python traceback.
    Traceback,
    PythonFrame,
    /// Any other line.
    Text,
}

#[derive(Clone, Debug)]
pub(super) struct Segment<'a> {
    pub kind: SegmentKind,
    /// The whole line that the segment is part of.
    pub line: &'a [u8],
    /// The line's number, counted from 0 at the start of the piece.
    pub number: u64,
    /// Its range in the line, without the white space around it.
    pub range: Range<usize>,
    /// How many bytes it is indented by. This is 0 where the newline before it was lost.
    pub indent: usize,
}

impl<'a> Segment<'a> {
    pub fn text(&self) -> &'a [u8] {
        &self.line[self.range.clone()]
    }

    pub fn is_frame(&self) -> bool {
        matches!(self.kind, SegmentKind::Frame | SegmentKind::Elided | SegmentKind::PythonFrame)
    }
}

pub(super) const TRACEBACK: &[u8] = b"Traceback (most recent call last)";

/// Matches text that would start a line in an intact log. Frames are matched whole. Each alternative begins
/// with a literal, which lets the regex skip ahead, and [`lost_line_start`] checks what comes before it.
pub(super) static LINE_START: LazyLock<LazyRegex> = LazyLock::new(|| {
    LazyRegex::new(
        r#"(?x)
            at\x20[\w$./@<>-]+\((?:[\w$<>\x20-]*\.?\w*:-?\d+|Native\x20Method|Unknown\x20Source|\w+\.(?:java|scala))\)
                (?:\x20~?\[[^\]\s]*\])?
          | \.\.\.\x20\d+\x20(?:more|common\x20frames\x20omitted)
          | File\x20"[^"]+",\x20line\x20\d+(?:,\x20in\x20[\w<>.]+)?
          | Traceback\x20\(most\x20recent\x20call\x20last\):?
          | Caused\x20by:\x20 | Suppressed:\x20 | Exception\x20in\x20thread\x20
          | DEBUG | INFO | WARN | ERROR | FATAL
        "#,
    )
});

/// The segments of a record whose first line has the number `first`. Blank ones are left out.
pub(super) fn segments(record: &[u8], first: u64) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    for (number, line) in (first..).zip(record.lines()) {
        let mut start = prefix::end(line);
        if is_lone_frame(trim_start(&line[start..])) {
            push_segments(line, number, start..line.len(), &mut segments);
            continue;
        }
        // Carriage returns and escaped newlines also end a segment. A progress bar prints a carriage return,
        // and other output then follows on the same line.
        let is_escaped = line.contains(&b'\\') && ESCAPED_LOG.regex().is_match(line);
        let breaks = memchr::memchr2_iter(b'\r', b'\\', line)
            .filter(|&at| line[at] == b'\r' || (is_escaped && line[at..].starts_with(b"\\n")));
        for end in breaks.chain([line.len()]) {
            push_segments(line, number, start.min(end)..end, &mut segments);
            start = start.max(end + if line.get(end) == Some(&b'\\') { 2 } else { 1 });
        }
    }
    segments
}

/// Adds the segments in the part `span` of a line.
fn push_segments<'a>(line: &'a [u8], number: u64, span: Range<usize>, segments: &mut Vec<Segment<'a>>) {
    let start = span.end - trim_start(&line[span.clone()]).len();
    let mut push = |range: Range<usize>, kind: Option<SegmentKind>| {
        let from = range.end - trim_start(&line[range.clone()]).len();
        let text = trim_end(&line[from..range.end]);
        if !text.is_empty() {
            let indent = if from == start { start - span.start } else { 0 };
            let kind = kind.unwrap_or_else(|| classify(text));
            segments.push(Segment { kind, line, number, range: from..from + text.len(), indent });
        }
    };
    let (mut at, text) = (start, &line[start..span.end]);
    if is_lone_frame(text) {
        return push(start..span.end, Some(SegmentKind::Frame));
    }
    for found in LINE_START.regex().find_iter(text) {
        let from = lost_line_start(text, &found).map(|from| start + from);
        let Some(from) = from.filter(|&from| from >= at) else { continue };
        push(at..from, None);
        at = from;
        if let Some(kind) = frame_kind(found.as_bytes()) {
            at = start + found.end();
            push(from..at, Some(kind));
        }
    }
    push(at..span.end, None);
}

/// Where the lost line began, given a match of [`LINE_START`]. If the match is a level, the line began at the
/// time before it. Returns `None` unless white space, its escaped form or the start of a JSON string comes
/// before that.
fn lost_line_start(text: &[u8], found: &regex::bytes::Match) -> Option<usize> {
    let before = &text[..found.start()];
    let is_level = found.as_bytes().iter().all(u8::is_ascii_uppercase);
    let start = if is_level { layout::time_before(before)? } else { before.len() };
    matches!(
        text[..start],
        [] | [.., b' ' | b'\t' | b'\r']
            | [.., b'\\', b'n' | b't']
            | [.., b':', b'"']
            | [.., b':', b' ', b'"']
    )
    .then_some(start)
}

/// Whether `text` is exactly one Java stack frame. This is the commonest line in a trace, so it is recognised
/// without a regex.
pub(super) fn is_lone_frame(text: &[u8]) -> bool {
    let Some(call) = text.strip_prefix(b"at ") else { return false };
    let (Some(open), Some(close)) = (call.find_byte(b'('), call.find_byte(b')')) else { return false };
    let tag = call[close + 1..].trim_ascii();
    !call[..open].trim_ascii_end().contains(&b' ')
        && (tag.is_empty() || (tag.ends_with(b"]") && !tag.contains(&b' ')))
}

fn frame_kind(found: &[u8]) -> Option<SegmentKind> {
    match found {
        [b'a', ..] => Some(SegmentKind::Frame),
        [b'.', ..] => Some(SegmentKind::Elided),
        [b'F', b'i', ..] => Some(SegmentKind::PythonFrame),
        [b'T', ..] => Some(SegmentKind::Traceback),
        _ => None,
    }
}

fn classify(text: &[u8]) -> SegmentKind {
    if text.starts_with(b"Caused by:") {
        SegmentKind::CausedBy
    } else if text.starts_with(b"Suppressed:") {
        SegmentKind::Suppressed
    } else if text.starts_with(b"Exception in thread ") {
        SegmentKind::Uncaught
    } else {
        layout::header(text).map_or(SegmentKind::Text, SegmentKind::Header)
    }
}

/// Trims white space, including its escaped forms.
fn trim_start(mut text: &[u8]) -> &[u8] {
    while let [b' ' | b'\t' | b'\r' | 0, rest @ ..] | [b'\\', b'n' | b't', rest @ ..] = text {
        text = rest;
    }
    text
}

fn trim_end(mut text: &[u8]) -> &[u8] {
    while let [rest @ .., b' ' | b'\t' | b'\r'] | [rest @ .., b'\\', b'n' | b't' | b'r'] = text {
        text = rest;
    }
    text
}
