//! Divides a record into segments: its lines or, where newlines were lost or escaped, what would
//! have been its lines.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::json::ESCAPED;
use super::layout::{self, Header};
use crate::text::LazyRegex;
use crate::text::prefix;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Header(Header),
    /// `Exception in thread "main" …`
    Uncaught,
    CausedBy,
    Suppressed,
    Frame,
    /// `... 12 more`
    Elided,
    Traceback,
    PythonFrame,
    Text,
}

#[derive(Clone, Debug)]
pub(super) struct Segment<'a> {
    pub kind: Kind,
    pub line: &'a [u8],
    /// Counts from 0 in the scanned text.
    pub number: u64,
    /// Its place in the line, without white space around it.
    pub range: Range<usize>,
    /// How far it is indented; 0 where a newline was lost.
    pub indent: usize,
}

impl<'a> Segment<'a> {
    pub fn text(&self) -> &'a [u8] {
        &self.line[self.range.clone()]
    }

    pub fn is_frame(&self) -> bool {
        matches!(self.kind, Kind::Frame | Kind::Elided | Kind::PythonFrame)
    }
}

pub(super) const TRACEBACK: &[u8] = b"Traceback (most recent call last)";

/// What starts a line of its own in an intact log. Frames are matched whole. Each alternative
/// begins with a literal, which lets the regex skip ahead; `landmark_start` checks what precedes.
pub(super) static LANDMARK: LazyLock<LazyRegex> = LazyLock::new(|| {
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
            divide(line, number, start..line.len(), &mut segments);
            continue;
        }
        // A progress bar returns the carriage, and other output follows on the same line.
        let is_escaped = line.contains(&b'\\') && ESCAPED.regex().is_match(line);
        let breaks = memchr::memchr2_iter(b'\r', b'\\', line)
            .filter(|&at| line[at] == b'\r' || (is_escaped && line[at..].starts_with(b"\\n")));
        for end in breaks.chain([line.len()]) {
            divide(line, number, start.min(end)..end, &mut segments);
            start = start.max(end + if line.get(end) == Some(&b'\\') { 2 } else { 1 });
        }
    }
    segments
}

/// Adds the segments in a stretch of a line.
fn divide<'a>(line: &'a [u8], number: u64, stretch: Range<usize>, segments: &mut Vec<Segment<'a>>) {
    let start = stretch.end - trim_start(&line[stretch.clone()]).len();
    let mut push = |range: Range<usize>, kind: Option<Kind>| {
        let from = range.end - trim_start(&line[range.clone()]).len();
        let text = trim_end(&line[from..range.end]);
        if !text.is_empty() {
            let indent = if from == start { start - stretch.start } else { 0 };
            let kind = kind.unwrap_or_else(|| kind_of(text));
            segments.push(Segment { kind, line, number, range: from..from + text.len(), indent });
        }
    };
    let (mut at, text) = (start, &line[start..stretch.end]);
    if is_lone_frame(text) {
        return push(start..stretch.end, Some(Kind::Frame));
    }
    for landmark in LANDMARK.regex().find_iter(text) {
        let from = landmark_start(text, &landmark).map(|from| start + from);
        let Some(from) = from.filter(|&from| from >= at) else { continue };
        push(at..from, None);
        at = from;
        if let Some(kind) = frame_kind(landmark.as_bytes()) {
            at = start + landmark.end();
            push(from..at, Some(kind));
        }
    }
    push(at..stretch.end, None);
}

/// Where the lost line began: after white space, and for a level at the time before it.
fn landmark_start(text: &[u8], landmark: &regex::bytes::Match) -> Option<usize> {
    let before = &text[..landmark.start()];
    let is_level = landmark.as_bytes().iter().all(u8::is_ascii_uppercase);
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

/// The commonest line of a trace, told without a regex.
pub(super) fn is_lone_frame(text: &[u8]) -> bool {
    let Some(call) = text.strip_prefix(b"at ") else { return false };
    let (Some(open), Some(close)) = (call.find_byte(b'('), call.find_byte(b')')) else { return false };
    let tag = call[close + 1..].trim_ascii();
    !call[..open].trim_ascii_end().contains(&b' ')
        && (tag.is_empty() || (tag.ends_with(b"]") && !tag.contains(&b' ')))
}

fn frame_kind(landmark: &[u8]) -> Option<Kind> {
    match landmark {
        [b'a', ..] => Some(Kind::Frame),
        [b'.', ..] => Some(Kind::Elided),
        [b'F', b'i', ..] => Some(Kind::PythonFrame),
        [b'T', ..] => Some(Kind::Traceback),
        _ => None,
    }
}

fn kind_of(text: &[u8]) -> Kind {
    if text.starts_with(b"Caused by:") {
        Kind::CausedBy
    } else if text.starts_with(b"Suppressed:") {
        Kind::Suppressed
    } else if text.starts_with(b"Exception in thread ") {
        Kind::Uncaught
    } else {
        layout::header(text).map_or(Kind::Text, Kind::Header)
    }
}

/// Without white space and its escaped forms.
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
