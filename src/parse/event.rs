//! An event: a log record with its stack trace, and the patterns that it matches.

use std::ops::RangeInclusive;

use jiff::civil::DateTime;

use super::excerpt::{Excerpt, LinePosition};
use super::layout::Level;
use super::matching::{self, Candidates, Match, MatchObserver};
use super::segment::{Kind, Segment};
use super::stack::{self, Thread};
use super::surroundings::Stretch;
use super::{signs, trace};
use crate::Library;
use crate::pattern::{Pointer, Role};
use crate::privacy::secrets::{self, Known};
use crate::verdict::{Category, Engine};

/// Plain lines that come later than this after an event's last match or frame are other output.
const MAX_MESSAGE_LINES: u64 = 40;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Event {
    pub time: Option<DateTime>,
    pub level: Option<Level>,
    pub thread: Thread,
    /// The engine that its frames are in.
    pub engine: Option<Engine>,
    pub headline: Excerpt,
    /// The printed line just before it, if it points at output. A program that it ran may have written that.
    pub line_before: Option<Box<Excerpt>>,
    /// The exceptions, outermost first.
    pub links: Box<[Link]>,
    /// In the order of their lines.
    pub matches: Box<[Match]>,
    /// For a fault of the classpath: the jars that its frames are tagged with, the innermost first.
    pub jars: Box<[String]>,
    /// Its first and its last line in its first record, counted from the headline.
    extent: [u32; 2],
    /// Its text, if that was asked for and it can be evidence.
    pub stretches: Box<[Stretch]>,
}

/// One exception in a chain.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Link {
    /// Its focus is the class.
    pub excerpt: Excerpt,
    /// The next line of its message.
    pub more: Option<Box<Excerpt>>,
    /// The innermost frame outside the language's runtime.
    pub origin: Option<Excerpt>,
    /// The innermost frame of the job's own code.
    pub user_frame: Option<Excerpt>,
    /// Python raised it while it handled an exception above. So unlike a Java cause, it is not the deeper one.
    pub is_raised_after: bool,
}

impl Link {
    /// Its class and all of its message that is kept.
    pub fn message(&self) -> String {
        let more = self.more.as_ref().map(|line| format!("\n{}", line.statement()));
        self.excerpt.statement() + &more.unwrap_or_default()
    }

    /// Whether its innermost frame outside the runtime is in the job's own code.
    pub fn is_thrown_by_job(&self) -> bool {
        self.user_frame.is_some() && self.user_frame == self.origin
    }

    pub fn has_message(&self) -> bool {
        !matches!(self.excerpt.after_focus().trim_ascii(), b"" | b":" | b": null")
    }
}

impl Event {
    /// The event in these segments, unless it is an ordinary record that matches nothing.
    pub(super) fn parse(
        trace::Part { before, segments }: trace::Part,
        library: &Library,
        candidates: Candidates,
        observer: &mut impl MatchObserver,
    ) -> Option<Self> {
        let first = segments.first()?;
        let header = if let Kind::Header(header) = first.kind { Some(header) } else { None };
        let level = header.map(|header| header.level);
        let told = trace::unsuppressed(segments);
        let links = trace::links(&told);
        let matches = matching::find_matches(&told, library, candidates, observer);
        // Without a match it must show what the prefilter looks for, or that would change results.
        let signed = || {
            segments
                .iter()
                .any(|segment| segment.kind == Kind::Traceback || signs::find(segment.text()).is_some())
        };
        if matches.is_empty() && !((!links.is_empty() || level == Some(Level::Error)) && signed()) {
            return None;
        }
        let headline = Excerpt::whole(first);
        let time = header.and_then(|header| header.time);
        let of_classpath = |found: &Match| {
            let pattern = &library.patterns[found.pattern];
            pattern.role == Role::Cause && pattern.category == Some(Category::Classpath)
        };
        let jars = if matches.iter().any(of_classpath) { trace::jars(&told) } else { Vec::new() };
        let (links, matches, jars) = (exact(links), exact(matches), jars.into());
        let pointer =
            matches.iter().find(|found| library.patterns[found.pattern].points == Some(Pointer::Output));
        let line_before = pointer.and_then(|found| {
            let line = found.excerpt.place.line;
            let within = segments.iter().rfind(|segment| segment.number + 1 < line);
            let is_trace = first.kind == Kind::Traceback || within.is_none();
            if is_trace { before } else { within }.filter(|segment| segment.kind == Kind::Text)
        });
        let line_before = line_before.map(|segment| Box::new(Excerpt::whole(segment)));
        let (thread, engine, extent, stretches) =
            (stack::thread(&told), stack::engine(&told), [0; 2], [].into());
        let event = Self {
            time,
            level,
            thread,
            engine,
            headline,
            line_before,
            links,
            matches,
            jars,
            extent,
            stretches,
        };
        Some(Self { extent: event.extent_in(segments), ..event })
    }

    /// Leaves out the output that a record without a header has before and after the event.
    fn extent_in(&self, segments: &[Segment]) -> [u32; 2] {
        let number = |segment: &Segment| segment.number + 1;
        let marked = || segments.iter().filter(|segment| segment.kind != Kind::Text).map(number);
        let (headline, end) = (self.headline.place.line, segments.last().map_or(0, number));
        let first = self.telling_lines().skip(1).chain(marked().next()).min().unwrap_or(headline);
        let last = self.telling_lines().chain(marked().next_back()).max().unwrap_or(headline);
        [first, end.min(last + MAX_MESSAGE_LINES)].map(|line| (line - headline) as u32)
    }

    pub(super) fn lines(&self) -> RangeInclusive<u64> {
        let [first, last] = self.extent.map(|offset| self.headline.place.line + u64::from(offset));
        first..=last
    }

    /// The numbers of its headline, and then of its exceptions and matches.
    pub(super) fn telling_lines(&self) -> impl Iterator<Item = u64> {
        let links = self.links.iter().map(|link| &link.excerpt);
        let matches = self.matches.iter().map(|found| &found.excerpt);
        [&self.headline].into_iter().chain(links).chain(matches).map(|excerpt| excerpt.place.line)
    }

    /// Adds the rest of a trace that was too long for one record.
    pub(super) fn extend(&mut self, rest: Self) {
        let (mut links, mut matches) = (self.links.to_vec(), self.matches.to_vec());
        rest.links.into_iter().for_each(|link| trace::add_link(&mut links, link));
        rest.matches.into_iter().for_each(|found| matching::add_match(&mut matches, found));
        (self.links, self.matches) = (links.into(), matches.into());
        if self.jars.is_empty() {
            self.jars = rest.jars;
        }
        let mut stretches = [std::mem::take(&mut self.stretches), rest.stretches].concat();
        stretches.retain(|stretch| self.telling_lines().any(|line| stretch.holds(line)));
        stretches.dedup_by_key(|stretch| stretch.line);
        self.stretches = stretches.into();
    }

    /// The first frame of the job's own code: in the deepest link that has one.
    pub fn user_frame(&self) -> Option<&Excerpt> {
        self.links.iter().rev().find_map(|link| link.user_frame.as_ref())
    }

    /// The place of its last match or exception.
    pub fn end(&self) -> LinePosition {
        let last =
            [self.links.last().map(|link| &link.excerpt), self.matches.last().map(|found| &found.excerpt)];
        last.into_iter().flatten().fold(self.headline.place, |place, excerpt| place.max(excerpt.place))
    }

    /// Tells the secrets that its lines mark, and what patterns capture under a name such as `password`.
    /// The lines of a mere fact are not searched: thousands of containers each state their own.
    pub fn disclose(&self, known: &mut Known, is_telling: bool) {
        let is_trouble = is_telling || !self.links.is_empty() || self.level == Some(Level::Error);
        let lines = self.links.iter().map(|link| &link.excerpt).chain([&self.headline]);
        let lines = lines.chain(self.matches.iter().map(|found| &found.excerpt));
        let lines = lines.chain(self.line_before.as_deref());
        lines.filter(|_| is_trouble).for_each(|line| _ = known.learn(line.raw_line()));
        for found in &self.matches {
            for (_, range) in found.captures().filter(|(name, _)| secrets::is_name(name)) {
                known.add(found.excerpt.raw_part(&range));
            }
        }
    }

    pub(super) fn excerpts_mut(&mut self) -> impl Iterator<Item = &mut Excerpt> {
        let links = self.links.iter_mut().flat_map(|link| {
            [
                Some(&mut link.excerpt),
                link.more.as_deref_mut(),
                link.origin.as_mut(),
                link.user_frame.as_mut(),
            ]
        });
        let matches = self.matches.iter_mut().map(|found| &mut found.excerpt);
        links.flatten().chain(matches).chain([&mut self.headline]).chain(self.line_before.as_deref_mut())
    }
}

/// Shrinking in place would leave a gap after each list that is kept.
fn exact<T>(mut items: Vec<T>) -> Box<[T]> {
    items.drain(..).collect()
}
