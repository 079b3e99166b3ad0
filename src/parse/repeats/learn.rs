//! Finds which digits of a record can change while its events stay the same in all else.
//!
//! It starts with all of them, and lets every regex that the parser would try keep those that it cares
//! about. Where the parser's own code tells one digit from another, a regex here stands for that.

use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use bstr::ByteSlice;

use super::model::Model;
use super::shape::Shape;
use crate::Library;
use crate::parse::event::Event;
use crate::parse::identity::{self, Identity};
use crate::parse::json::ESCAPED;
use crate::parse::layout::OTHER;
use crate::parse::matching::{Candidates, MatchObserver};
use crate::parse::segment::{self, LANDMARK, Segment};
use crate::parse::trace;
use crate::pattern::packages;
use crate::text::prefix::{self, PREFIX};
use crate::text::{Digits, LazyRegex};

/// Shorter words of digits and the letters `a` to `f` are seldom ids.
const MIN_ID: usize = 4;

/// A time in any layout of `layout.rs`.
static TIME: LazyLock<LazyRegex> =
    LazyLock::new(|| LazyRegex::new(r"(?:(?:\d{2,4}[-/])?\d\d[-/]\d\d[ T_])?\d\d:\d\d:\d\d"));
/// What `trace::leading_class` takes for a name only if it starts with a letter.
static CLASS: LazyLock<LazyRegex> = LazyLock::new(|| LazyRegex::new(r#"(?:^|Caused by: |" )[a-f][\w$]*\."#));
/// What has a digit and tells `trace::note_frame` and `stack` whose a frame is.
static OWNER: LazyLock<LazyRegex> = LazyLock::new(|| {
    let all = [
        packages::RUNTIME_PACKAGES,
        packages::LIBRARY_PACKAGES,
        packages::PYTHON_LIBRARIES,
        packages::ENGINE_SUPPORT_PACKAGES,
        packages::TASK_RUNNERS,
        packages::HOUSEKEEPING_CLASSES,
        &["/0x"],
    ];
    let engines = packages::ENGINE_PACKAGES.iter().map(|(package, _)| *package);
    let all = all.concat().into_iter().chain(engines);
    let numbered = all.filter(|name| name.contains(|c: char| c.is_ascii_digit()));
    LazyRegex::new(&numbered.map(regex::escape).collect::<Vec<_>>().join("|"))
});

struct Learner<'a> {
    record: &'a [u8],
    free: Vec<Digits>,
    /// Where each line starts.
    lines: Vec<usize>,
}

pub(super) fn shape(record: &[u8], library: &Library) -> Shape {
    let lines =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', record).map(|newline| newline + 1)).collect();
    let mut learner = Learner { record, free: numbers_and_ids(record), lines };
    let segments = segment::segments(record, 0);
    learner.keep_segments(&segments);

    let (mut models, mut numbered) = (Vec::new(), Vec::new());
    for part in trace::events(&segments) {
        let segments = part.segments;
        let Some(mut event) = Event::parse(part, library, Candidates::Prefiltered, &mut learner) else {
            continue;
        };
        let mut keys = Vec::new();
        for part in identity::parts(&event, library) {
            let start = learner.lines[part.place.line as usize - 1] + part.place.column;
            let range = start..start + part.text.len();
            if part.is_key { keys.push(range) } else { numbered.extend(learner.keep_words(range)) }
        }
        if !event.jars.is_empty() {
            learner.keep_tags(segments);
        }
        let lines =
            event.excerpts_mut().map(|excerpt| learner.lines[excerpt.place.line as usize - 1]).collect();
        models.push(Rc::new(Model { identity: Identity::without_keys(&event, library), event, keys, lines }));
    }
    Shape::new(record, &learner.free, numbered, models)
}

fn words_in(record: &[u8], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    identity::words(&record[range.clone()]).scan(range.start, |at, word| {
        let start = std::mem::replace(at, *at + word.len() + 1);
        Some(start..start + word.len())
    })
}

/// Any digit may become another, and a byte of an id any hexadecimal one.
fn numbers_and_ids(record: &[u8]) -> Vec<Digits> {
    let mut free: Vec<_> = record
        .iter()
        .map(|byte| if byte.is_ascii_digit() { Digits::DECIMAL } else { Digits::NONE })
        .collect();
    for mut word in words_in(record, 0..record.len()) {
        word.start += if record[word.clone()].starts_with(b"0x") { 2 } else { 0 };
        let text = &record[word.clone()];
        let is_mixed = text.iter().any(u8::is_ascii_digit) && text.iter().any(u8::is_ascii_lowercase);
        if text.len() >= MIN_ID && is_mixed && text.iter().all(|&byte| Digits::HEX.has(byte)) {
            free[word].fill(Digits::HEX);
        }
    }
    free
}

impl Learner<'_> {
    fn narrow(&mut self, expression: &LazyRegex, range: Range<usize>) {
        expression.narrow(&self.record[range.clone()], &mut self.free[range]);
    }

    fn range_of(&self, segment: &Segment) -> Range<usize> {
        let line = self.lines[segment.number as usize];
        line + segment.range.start..line + segment.range.end
    }

    fn keep_segments(&mut self, segments: &[Segment]) {
        for (number, line) in self.record.lines().enumerate() {
            let range = self.lines[number]..self.lines[number] + line.len();
            if line.starts_with(b"\tat ") && segment::is_lone_frame(&line[1..]) {
                continue;
            }
            if prefix::may_start(line) {
                self.narrow(&PREFIX, range.clone());
            }
            if line.contains(&b'\\') {
                self.narrow(&ESCAPED, range.clone());
            }
            self.narrow(&LANDMARK, range.clone());
            if self.free[range.clone()].contains(&Digits::HEX) {
                self.narrow(&TIME, range);
            }
        }
        for segment in segments {
            let range = self.range_of(segment);
            if self.free[range.clone()].contains(&Digits::HEX) {
                self.narrow(&CLASS, range.clone());
                if !segment.is_frame() {
                    self.narrow(&OTHER, range.clone());
                }
            }
            if segment.is_frame() {
                self.narrow(&OWNER, range);
            }
        }
    }

    /// Keeps what follows each frame's call: its jar, with the version.
    fn keep_tags(&mut self, segments: &[Segment]) {
        for frame in segments.iter().filter(|segment| segment.is_frame()) {
            let range = self.range_of(frame);
            self.free[range][frame.text().rfind_byte(b')').unwrap_or(0)..].fill(Digits::NONE);
        }
    }

    /// Keeps the stable words in `range` as they are, and gives the ids that must keep a digit.
    fn keep_words(&mut self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut numbered = Vec::new();
        for word in words_in(self.record, range) {
            if !self.record[word.clone()].iter().any(u8::is_ascii_digit) {
                self.free[word].fill(Digits::NONE);
            } else if self.free[word.clone()].contains(&Digits::HEX) {
                numbered.push(word);
            }
        }
        numbered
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
