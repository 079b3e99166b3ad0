//! Divides a record into segments: its lines or, where newlines were lost or escaped, what would
//! have been its lines.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::layout::{self, Header};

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
    /// How far it is indented; 0 in the middle of a line.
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

/// What starts a line of its own in an intact log. Frames are matched whole.
static LANDMARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x-u) (?:^|\s|\\[nt]) (?:
            at\x20[\w$./@<>-]+\((?:[\w$<>\x20-]*\.?\w*:-?\d+|Native\x20Method|Unknown\x20Source|\w+\.(?:java|scala))\)
                (?:\x20~?\[[^\]\s]*\])?
          | \.\.\.\x20\d+\x20(?:more|common\x20frames\x20omitted)
          | File\x20"[^"]+",\x20line\x20\d+(?:,\x20in\x20[\w<>]+)?
          | Caused\x20by:\x20 | Suppressed:\x20 | Exception\x20in\x20thread\x20
          | Traceback\x20\(most\x20recent\x20call\x20last\):?
          | (?:\d\d)?\d\d[-/]\d\d[-/]\d\d[\x20T]\d\d:\d\d:\d\d(?:[,.]\d\d\d)?\x20+\[?(?:DEBUG|INFO|WARN|ERROR|FATAL)
        ) | \r"#,
    )
    .expect("a valid regex")
});

/// The segments of a record whose first line has the number `first`. Blank ones are left out.
pub(super) fn segments(record: &[u8], first: u64) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    for (number, line) in (first..).zip(record.lines()) {
        let payload = layout::payload_start(line);
        let start = line.len() - trim_start(&line[payload..]).len();
        let mut push = |range: Range<usize>, frame: bool| {
            let from = range.end - trim_start(&line[range.clone()]).len();
            let text = trim_end(&line[from..range.end]);
            if !text.is_empty() {
                let indent = if from == start { start - payload } else { 0 };
                let kind = if frame { frame_kind(text) } else { kind(text) };
                segments.push(Segment { kind, line, number, range: from..from + text.len(), indent });
            }
        };
        if is_lone_frame(&line[start..]) {
            push(start..line.len(), true);
            continue;
        }
        let mut at = start;
        for landmark in LANDMARK.find_iter(&line[start..]) {
            let (from, to) = (start + landmark.start(), start + landmark.end());
            push(at..from, false);
            at = from;
            if matches!(trim_start(landmark.as_bytes()), [b'a' | b'.' | b'F' | b'T', ..]) {
                push(from..to, true);
                at = to;
            }
        }
        push(at..line.len(), false);
    }
    segments
}

/// The commonest line of a trace, told without a regex.
fn is_lone_frame(text: &[u8]) -> bool {
    let Some(call) = text.strip_prefix(b"at ") else { return false };
    let (Some(open), Some(close)) = (call.find_byte(b'('), call.find_byte(b')')) else { return false };
    let tag = call[close + 1..].trim_ascii();
    !call[..open].contains(&b' ') && (tag.is_empty() || (tag.ends_with(b"]") && !tag.contains(&b' ')))
}

fn frame_kind(text: &[u8]) -> Kind {
    match text[0] {
        b'a' => Kind::Frame,
        b'.' => Kind::Elided,
        b'F' => Kind::PythonFrame,
        _ => Kind::Traceback,
    }
}

fn kind(text: &[u8]) -> Kind {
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
    while let [rest @ .., b' ' | b'\t' | b'\r'] | [rest @ .., b'\\', b'n'] = text {
        text = rest;
    }
    text
}
