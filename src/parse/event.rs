//! An event: a log message with its stack trace, and the patterns that it matches.

use std::ops::RangeInclusive;

use jiff::civil::DateTime;

use super::exception::ChainedException;
use super::excerpt::{Excerpt, LinePosition};
use super::layout::Level;
use super::matching::{self, Candidates, MatchObserver, RegexMatch};
use super::raw_passage::RawPassage;
use super::segment::{Segment, SegmentKind};
use super::stack::{self, Thread};
use super::{error_markers, trace};
use crate::Library;
use crate::pattern::{Pointer, Role};
use crate::privacy::secrets::{self, KnownSecrets};
use crate::verdict::{Category, Engine};

/// How many plain lines after an event's last match or frame still belong to it. Later ones are taken to be
/// unrelated output.
const MAX_MESSAGE_LINES: u64 = 40;

/// A log message that has an exception, is logged as an error, or matches a pattern.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Event {
    pub time: Option<DateTime>,
    pub level: Option<Level>,
    pub thread: Thread,
    /// The engine whose packages appear in its stack frames.
    pub engine: Option<Engine>,
    /// Its first segment.
    pub headline: Excerpt,
    /// The plain line just before the event, kept only if a matching pattern points at output. A program that
    /// the job ran may have printed its own error there.
    pub line_before: Option<Box<Excerpt>>,
    /// The exceptions, outermost first.
    pub exceptions: Box<[ChainedException]>,
    /// The pattern matches, in the order of their lines.
    pub matches: Box<[RegexMatch]>,
    /// The jars that its frames are tagged with, innermost first. They are kept only for a classpath error.
    pub jars: Box<[String]>,
    /// Its first and last line, counted from the headline. If a long trace was split into several records,
    /// this covers only the first of them.
    extent: [u32; 2],
    /// Its full text with the lines around it. This is empty unless passages were requested and the event
    /// could become evidence.
    pub passages: Box<[RawPassage]>,
}

impl Event {
    /// Parses an event's segments. Returns `None` for an ordinary message, which has no exception, is not an
    /// error and matches no pattern.
    pub(super) fn parse(
        trace::EventSegments { before, segments }: trace::EventSegments,
        library: &Library,
        candidates: Candidates,
        observer: &mut impl MatchObserver,
    ) -> Option<Self> {
        let first = segments.first()?;
        let header = if let SegmentKind::Header(header) = first.kind { Some(header) } else { None };
        let level = header.map(|header| header.level);
        let kept = trace::without_suppressed(segments);
        let exceptions = trace::exceptions(&kept);
        let matches = matching::find_matches(&kept, library, candidates, observer);
        // An event without a match must contain something that the prefilter searches for. Otherwise it would
        // be found only with the prefilter off, and the two ways would give different results.
        let has_trigger = || {
            segments.iter().any(|segment| {
                segment.kind == SegmentKind::Traceback || error_markers::find(segment.text()).is_some()
            })
        };
        if matches.is_empty() && !((!exceptions.is_empty() || level == Some(Level::Error)) && has_trigger()) {
            return None;
        }
        let headline = Excerpt::whole(first);
        let time = header.and_then(|header| header.time);
        let is_classpath_cause = |found: &RegexMatch| {
            let pattern = &library.patterns[found.pattern];
            pattern.role == Role::Cause && pattern.category == Some(Category::Classpath)
        };
        let jars = if matches.iter().any(is_classpath_cause) { trace::jars(&kept) } else { Vec::new() };
        let (exceptions, matches, jars) = (into_exact_box(exceptions), into_exact_box(matches), jars.into());
        let pointer =
            matches.iter().find(|found| library.patterns[found.pattern].points == Some(Pointer::Output));
        let line_before = pointer.and_then(|found| {
            let line = found.excerpt.position.line;
            let previous = segments.iter().rfind(|segment| segment.number + 1 < line);
            let is_trace = first.kind == SegmentKind::Traceback || previous.is_none();
            if is_trace { before } else { previous }.filter(|segment| segment.kind == SegmentKind::Text)
        });
        let line_before = line_before.map(|segment| Box::new(Excerpt::whole(segment)));
        let (thread, engine, extent, passages) =
            (stack::thread(&kept), stack::engine(&kept), [0; 2], [].into());
        let event = Self {
            time,
            level,
            thread,
            engine,
            headline,
            line_before,
            exceptions,
            matches,
            jars,
            extent,
            passages,
        };
        Some(Self { extent: event.extent_in(segments), ..event })
    }

    /// Computes [`Self::extent`]. A record without a header can have unrelated output before and after the
    /// event, which is left out.
    fn extent_in(&self, segments: &[Segment]) -> [u32; 2] {
        let number = |segment: &Segment| segment.number + 1;
        let marked = || segments.iter().filter(|segment| segment.kind != SegmentKind::Text).map(number);
        let (headline, end) = (self.headline.position.line, segments.last().map_or(0, number));
        let first = self.significant_lines().skip(1).chain(marked().next()).min().unwrap_or(headline);
        let last = self.significant_lines().chain(marked().next_back()).max().unwrap_or(headline);
        [first, end.min(last + MAX_MESSAGE_LINES)].map(|line| (line - headline) as u32)
    }

    /// The line numbers that it spans.
    pub(super) fn lines(&self) -> RangeInclusive<u64> {
        let [first, last] = self.extent.map(|offset| self.headline.position.line + u64::from(offset));
        first..=last
    }

    /// The line numbers of its headline, then of its exceptions, then of its matches.
    pub(super) fn significant_lines(&self) -> impl Iterator<Item = u64> {
        let exceptions = self.exceptions.iter().map(|exception| &exception.excerpt);
        let matches = self.matches.iter().map(|found| &found.excerpt);
        [&self.headline].into_iter().chain(exceptions).chain(matches).map(|excerpt| excerpt.position.line)
    }

    /// Adds the rest of a trace that was too long for one record.
    pub(super) fn extend(&mut self, rest: Self) {
        let (mut exceptions, mut matches) = (self.exceptions.to_vec(), self.matches.to_vec());
        rest.exceptions.into_iter().for_each(|exception| trace::add_exception(&mut exceptions, exception));
        rest.matches.into_iter().for_each(|found| matching::add_match(&mut matches, found));
        (self.exceptions, self.matches) = (exceptions.into(), matches.into());
        if self.jars.is_empty() {
            self.jars = rest.jars;
        }
        let mut passages = [std::mem::take(&mut self.passages), rest.passages].concat();
        passages.retain(|passage| self.significant_lines().any(|line| passage.holds(line)));
        passages.dedup_by_key(|passage| passage.line);
        self.passages = passages.into();
    }

    /// The first frame of the job's own code, taken from the deepest exception that has one.
    pub fn user_frame(&self) -> Option<&Excerpt> {
        self.exceptions.iter().rev().find_map(|exception| exception.user_frame.as_ref())
    }

    /// The position of its last match or exception.
    pub fn end(&self) -> LinePosition {
        let last = [
            self.exceptions.last().map(|exception| &exception.excerpt),
            self.matches.last().map(|found| &found.excerpt),
        ];
        last.into_iter()
            .flatten()
            .fold(self.headline.position, |position, excerpt| position.max(excerpt.position))
    }

    /// Adds to `known` the secrets that its lines mark, and whatever a pattern captured under a name such as
    /// `password`.
    ///
    /// The lines are searched only if the event has an exception, is an error, or the caller says that it is
    /// significant. Searching plain facts would be slow, since thousands of containers each log their own.
    pub fn collect_secrets(&self, known: &mut KnownSecrets, is_significant: bool) {
        let is_searched = is_significant || !self.exceptions.is_empty() || self.level == Some(Level::Error);
        let lines = self.exceptions.iter().map(|exception| &exception.excerpt).chain([&self.headline]);
        let lines = lines.chain(self.matches.iter().map(|found| &found.excerpt));
        let lines = lines.chain(self.line_before.as_deref());
        lines.filter(|_| is_searched).for_each(|line| known.learn(line.raw_line()));
        for found in &self.matches {
            for (_, range) in found.captures().filter(|(name, _)| secrets::is_secret_name(name)) {
                known.add(found.excerpt.raw_focus_part(&range));
            }
        }
    }

    pub(super) fn excerpts_mut(&mut self) -> impl Iterator<Item = &mut Excerpt> {
        let exceptions = self.exceptions.iter_mut().flat_map(|exception| {
            [
                Some(&mut exception.excerpt),
                exception.second_line.as_deref_mut(),
                exception.origin.as_mut(),
                exception.user_frame.as_mut(),
            ]
        });
        let matches = self.matches.iter_mut().map(|found| &mut found.excerpt);
        exceptions.flatten().chain(matches).chain([&mut self.headline]).chain(self.line_before.as_deref_mut())
    }
}

/// Moves the items into an allocation of exactly their size. Shrinking the vector in place would leave a gap
/// in the heap after each list that is kept.
fn into_exact_box<T>(mut items: Vec<T>) -> Box<[T]> {
    items.drain(..).collect()
}
