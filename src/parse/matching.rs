//! Matches the patterns against one event.
//!
//! [`find_matches`] is the only code that decides whether a pattern matches an event. The shape learner in
//! [`super::repeats`] has to know which bytes those decisions depend on, so it passes a [`MatchObserver`]
//! that is told about each of them.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use super::excerpt::Excerpt;
use super::segment::Segment;
use super::{Library, error_markers, trace};
use crate::pattern::Fact;
use crate::text::LazyRegex;

/// How many matches of one pattern an event keeps: the first and the latest ones. It equals the limit on
/// exceptions, because an exception whose match was dropped would look like one that no pattern knows.
const MAX_MATCHES_PER_PATTERN: usize = trace::MAX_EXCEPTIONS;

/// One match of a pattern in an event.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RegexMatch {
    /// The pattern's index in the library.
    pub pattern: usize,
    /// The line that matched, with the matched text as its focus.
    pub excerpt: Excerpt,
    /// The name of each captured group, with its range in the matched text.
    captures: Arc<[(Arc<str>, Range<u32>)]>,
}

impl RegexMatch {
    /// The text that the named group captured, with secrets masked.
    pub fn capture(&self, name: &str) -> Option<String> {
        let (_, range) = self.captures().find(|&(group, _)| group == name)?;
        Some(self.excerpt.focus_part(&range))
    }

    pub(super) fn captures(&self) -> impl Iterator<Item = (&str, Range<usize>)> {
        self.captures.iter().map(|(name, range)| (&**name, range.start as usize..range.end as usize))
    }
}

/// Is told about every test in [`find_matches`] whose result could depend on the digits in the text.
///
/// If another text gives the same results in all of these tests, it has the same matches.
pub(super) trait MatchObserver {
    /// `regex` is run on the text of one segment.
    fn regex_on_segment(&mut self, regex: &LazyRegex, segment: &Segment);

    /// `regex` is run on `joined`, which is the texts of `segments` with a newline between each two.
    fn regex_on_event(&mut self, regex: &LazyRegex, segments: &[&Segment], joined: &[u8]);

    /// This range of the segment's text is compared with another, byte for byte.
    fn bytes_compared(&mut self, segment: &Segment, range: Range<usize>);
}

/// The observer for ordinary parsing. Its methods are empty, so the compiler removes the calls.
pub(super) struct Unobserved;

impl MatchObserver for Unobserved {
    fn regex_on_segment(&mut self, _: &LazyRegex, _: &Segment) {}
    fn regex_on_event(&mut self, _: &LazyRegex, _: &[&Segment], _: &[u8]) {}
    fn bytes_compared(&mut self, _: &Segment, _: Range<usize>) {}
}

/// Which patterns are tried on a segment.
#[derive(Clone, Copy)]
pub(super) enum Candidates {
    /// Those whose required literal is in the segment. That doesn't depend on the segment's digits.
    Prefiltered,
    /// All of them. This is slow, and lets tests prove that the prefilter loses nothing.
    All,
}

impl Candidates {
    fn for_text(self, text: &[u8], library: &Library) -> Vec<usize> {
        let patterns = &library.patterns;
        match self {
            Self::Prefiltered => library.prefilter.candidates(text),
            Self::All => (0..patterns.len()).filter(|&index| patterns[index].role.makes_events()).collect(),
        }
    }
}

/// Finds the matches in an event's segments, in the order of the segments. Stack frames are not searched.
pub(super) fn find_matches(
    segments: &[&Segment],
    library: &Library,
    candidates: Candidates,
    observer: &mut impl MatchObserver,
) -> Vec<RegexMatch> {
    let joined = LazyCell::new(|| bstr::join("\n", segments.iter().map(|segment| segment.text())));
    // A pattern's conditions on the whole event are tested once, however many segments it matches.
    let mut conditions_met: Vec<(usize, bool)> = Vec::new();
    let mut matches: Vec<RegexMatch> = Vec::new();
    for (position, segment) in segments.iter().enumerate().filter(|(_, segment)| !segment.is_frame()) {
        for index in candidates.for_text(segment.text(), library) {
            let pattern = &library.patterns[index];
            observer.regex_on_segment(&pattern.regex, segment);
            let Some(found) = pattern.regex.regex().captures(segment.text()) else { continue };
            // The regex crate has no back-references. Instead, groups with these two names must be equal.
            if let Some(again) = found.name("same_2")
                && let Some(first) = found.name(Fact::Same.name())
            {
                observer.bytes_compared(segment, first.range());
                observer.bytes_compared(segment, again.range());
                if first.as_bytes() != again.as_bytes() {
                    continue;
                }
            }
            if conditions_met.iter().all(|(tested, _)| *tested != index) {
                let mut is_in_event = |regex: &LazyRegex| {
                    observer.regex_on_event(regex, segments, &joined);
                    regex.regex().is_match(&joined)
                };
                // No change of digits can add or remove an error marker, so the observer isn't told of that test.
                let is_met = (!pattern.only_in_errors || error_markers::find(&joined).is_some())
                    && pattern.context.as_ref().is_none_or(&mut is_in_event)
                    && !pattern.unless.as_ref().is_some_and(&mut is_in_event);
                conditions_met.push((index, is_met));
            }
            if !conditions_met.contains(&(index, true)) {
                continue;
            }
            let span = found.get_match().range();
            let named = pattern.regex.names().iter().filter_map(|(index, name)| {
                let group = found.get(*index)?;
                Some((name.clone(), (group.start() - span.start) as u32..(group.end() - span.start) as u32))
            });
            // A pattern can say that its evidence is a neighbouring line, and not the one that matched.
            let neighbour =
                pattern.stated_at.and_then(|offset| segments.get(position.checked_add_signed(offset)?));
            let (excerpt, captures) = match neighbour {
                Some(line) => {
                    (Excerpt::whole(line), [(Fact::Line.name().into(), 0..line.range.len() as u32)].into())
                }
                None => (Excerpt::new(segment, span.clone()), named.collect()),
            };
            add_match(&mut matches, RegexMatch { pattern: index, excerpt, captures });
        }
    }
    matches
}

/// Appends a match. If its pattern already has as many as are kept, the second of those is dropped.
pub(super) fn add_match(matches: &mut Vec<RegexMatch>, found: RegexMatch) {
    let mut earlier = (0..matches.len()).filter(|&at| matches[at].pattern == found.pattern);
    if let (Some(second), Some(_)) = (earlier.nth(1), earlier.nth(MAX_MATCHES_PER_PATTERN - 3)) {
        matches.remove(second);
    }
    matches.push(found);
}
