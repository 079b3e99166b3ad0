//! Learns a record's shape: which digits can change without changing anything else about its events.
//!
//! A digit that may change is called *free*. At first all digits are free. Each regex that the parser runs on
//! the record then *narrows* them: it restricts the digits that it depends on to the values that give the
//! same result.
//!
//! The patterns' regexes are reported by the real matcher, through [`MatchObserver`]. The code that splits
//! lines and reads stack traces is partly written by hand. Wherever it tells one digit from another, a regex
//! in this file has to stand for it. Debug builds catch a missing one, by parsing every record that they
//! recognise.

use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::prototype::EventPrototype;
use super::shape::Shape;
use crate::Library;
use crate::parse::event::Event;
use crate::parse::identity::{self, Identity};
use crate::parse::json::ESCAPED_LOG;
use crate::parse::layout::RARE_LAYOUTS;
use crate::parse::matching::{Candidates, MatchObserver};
use crate::parse::segment::{self, LINE_START, Segment};
use crate::parse::trace;
use crate::pattern::packages;
use crate::text::prefix::{self, PREFIX};
use crate::text::{Digits, LazyRegex};

/// The shortest word of digits and the letters `a` to `f` that is treated as a hexadecimal id.
const MIN_ID_LENGTH: usize = 4;

/// Stands for the code in `layout.rs` and `time.rs` that recognises a time, in any layout.
static TIME: LazyLock<LazyRegex> =
    LazyLock::new(|| LazyRegex::new(r"(?:(?:\d{2,4}[-/])?\d\d[-/]\d\d[ T_])?\d\d:\d\d:\d\d"));
/// Stands for `trace::leading_class`, which takes a word for a class name only if it starts with a letter.
static CLASS: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r#"(?:^|Caused by: |" )[a-f][\w$]*\."#));
/// Stands for `trace::note_frame` and `stack`, which decide whose code a frame is. It matches those of their
/// package names that contain a digit.
static PACKAGE_WITH_DIGIT: LazyLock<LazyRegex> = LazyLock::new(|| {
    let all = [
        packages::RUNTIME_PACKAGES,
        packages::LIBRARY_PACKAGES,
        packages::PYTHON_LIBRARIES,
        packages::ENGINE_SUPPORT_PACKAGES,
        packages::TASK_RUNNERS,
        packages::PROGRAM_RUNNERS,
        packages::HOUSEKEEPING_CLASSES,
        &["/0x"],
    ];
    let engines = packages::ENGINE_PACKAGES.iter().map(|(package, _)| *package);
    let all = all.concat().into_iter().chain(engines);
    let with_digit = all.filter(|name| name.contains(|c: char| c.is_ascii_digit()));
    LazyRegex::new(&with_digit.map(regex::escape).collect::<Vec<_>>().join("|"))
});

struct Learner<'a> {
    record: &'a [u8],
    /// For each byte of the record, the digits that may replace it.
    free: Vec<Digits>,
    /// The offset at which each line starts.
    line_starts: Vec<usize>,
}

/// Parses `record` once, and returns the shape of all the records that would parse like it.
pub(super) fn learn_shape(record: &[u8], library: &Library) -> Shape {
    let line_starts =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', record).map(|newline| newline + 1)).collect();
    let mut learner = Learner { record, free: initially_free_digits(record), line_starts };
    let segments = segment::segments(record, 0);
    learner.fix_segmentation(&segments);

    let (mut prototypes, mut ids) = (Vec::new(), Vec::new());
    for part in trace::split_into_events(&segments) {
        let segments = part.segments;
        let Some(mut event) = Event::parse(part, library, Candidates::Prefiltered, &mut learner) else {
            continue;
        };
        let mut keys = Vec::new();
        for text in identity::identifying_texts(&event, library) {
            let start = learner.line_starts[text.position.line as usize - 1] + text.position.column;
            let range = start..start + text.bytes.len();
            if text.is_key { keys.push(range) } else { ids.extend(learner.fix_stable_words(range)) }
        }
        if !event.jars.is_empty() {
            learner.fix_jar_tags(segments);
        }
        let line_starts = event
            .excerpts_mut()
            .map(|excerpt| learner.line_starts[excerpt.position.line as usize - 1])
            .collect();
        prototypes.push(Rc::new(EventPrototype {
            identity: Identity::without_keys(&event, library),
            event,
            keys,
            line_starts,
        }));
    }
    Shape::new(record, &learner.free, ids, prototypes)
}

/// The ranges of the words in that part of the record.
fn words_in(record: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    identity::words(&record[range.clone()]).scan(range.start, |at, word| {
        let start = std::mem::replace(at, *at + word.len() + 1);
        Some(start..start + word.len())
    })
}

/// The starting point: a decimal digit may become any other, and a byte of a hexadecimal id may become any
/// hexadecimal digit.
fn initially_free_digits(record: &[u8]) -> Vec<Digits> {
    let mut free: Vec<_> = record
        .iter()
        .map(|byte| if byte.is_ascii_digit() { Digits::DECIMAL } else { Digits::NONE })
        .collect();
    for mut word in words_in(record, 0..record.len()) {
        word.start += if record[word.clone()].starts_with(b"0x") { 2 } else { 0 };
        let text = &record[word.clone()];
        let is_mixed = text.iter().any(u8::is_ascii_digit) && text.iter().any(u8::is_ascii_lowercase);
        if text.len() >= MIN_ID_LENGTH && is_mixed && text.iter().all(|&byte| Digits::HEX.has(byte)) {
            free[word].fill(Digits::HEX);
        }
    }
    free
}

impl Learner<'_> {
    fn narrow(&mut self, regex: &LazyRegex, range: Range<usize>) {
        regex.narrow(&self.record[range.clone()], &mut self.free[range]);
    }

    /// Where the segment is in the record.
    fn range_of(&self, segment: &Segment) -> Range<usize> {
        let line = self.line_starts[segment.number as usize];
        line + segment.range.start..line + segment.range.end
    }

    /// Fixes the digits that decide how the record is split into segments, and what kind each of them is.
    fn fix_segmentation(&mut self, segments: &[Segment]) {
        for (number, line) in self.record.lines().enumerate() {
            let range = self.line_starts[number]..self.line_starts[number] + line.len();
            if line.starts_with(b"\tat ") && segment::is_lone_frame(&line[1..]) {
                continue;
            }
            if prefix::may_have_prefix(line) {
                self.narrow(&PREFIX, range.clone());
            }
            if line.contains(&b'\\') {
                self.narrow(&ESCAPED_LOG, range.clone());
            }
            self.narrow(&LINE_START, range.clone());
            if self.free[range.clone()].contains(&Digits::HEX) {
                self.narrow(&TIME, range);
            }
        }
        for segment in segments {
            let range = self.range_of(segment);
            if self.free[range.clone()].contains(&Digits::HEX) {
                self.narrow(&CLASS, range.clone());
                if !segment.is_frame() {
                    self.narrow(&RARE_LAYOUTS, range.clone());
                }
            }
            if segment.is_frame() {
                self.narrow(&PACKAGE_WITH_DIGIT, range);
            }
        }
    }

    /// Fixes what follows each frame's closing parenthesis: the name and version of its jar.
    fn fix_jar_tags(&mut self, segments: &[Segment]) {
        for frame in segments.iter().filter(|segment| segment.is_frame()) {
            let range = self.range_of(frame);
            self.free[range][frame.text().rfind_byte(b')').unwrap_or(0)..].fill(Digits::NONE);
        }
    }

    /// Fixes the words without a digit in `range`, because an event's identity depends on them. Returns the
    /// hexadecimal ids in it. Each of those must keep at least one digit, or it would become such a word.
    fn fix_stable_words(&mut self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut ids = Vec::new();
        for word in words_in(self.record, range) {
            if !self.record[word.clone()].iter().any(u8::is_ascii_digit) {
                self.free[word].fill(Digits::NONE);
            } else if self.free[word.clone()].contains(&Digits::HEX) {
                ids.push(word);
            }
        }
        ids
    }
}

impl MatchObserver for Learner<'_> {
    fn regex_on_segment(&mut self, regex: &LazyRegex, segment: &Segment) {
        self.narrow(regex, self.range_of(segment));
    }

    fn regex_on_event(&mut self, regex: &LazyRegex, segments: &[&Segment], joined: &[u8]) {
        // Lay the segments' digit sets out like `joined`, narrow them there, and copy them back.
        let ranges: Vec<_> = segments.iter().map(|segment| self.range_of(segment)).collect();
        let mut free =
            ranges.iter().map(|range| &self.free[range.clone()]).collect::<Vec<_>>().join(&Digits::NONE);
        regex.narrow(joined, &mut free);
        let mut rest = free.as_slice();
        for range in ranges {
            self.free[range.clone()].copy_from_slice(&rest[..range.len()]);
            rest = rest.get(range.len() + 1..).unwrap_or_default();
        }
    }

    fn bytes_compared(&mut self, segment: &Segment, range: Range<usize>) {
        let segment = self.range_of(segment);
        self.free[segment][range].fill(Digits::NONE);
    }
}
