//! Finds where a log ends inside a dump.
//!
//! Neither `LogLength` nor the markers can be trusted alone. `yarn logs -size`, a paste or a broken pipe
//! makes the length wrong, and a log can contain another dump, whose markers are then *nested* in it. The
//! length is accepted if the end marker stands where it points. Otherwise the markers decide, and nested ones
//! are recognised because they come in pairs.

use fearless_simd::mask8x32;
use fearless_simd::prelude::*;

use super::markup::{self, LogHeader, MARKUP_BYTES, MAX_BANNER_BYTES, Marker, NEEDLE};
use super::{LOOKAHEAD, start};
use crate::format::quoting::Quoting;
use crate::format::window::Window;
use crate::ids::ApplicationId;
use crate::source::FileRange;
use crate::text::search::{self, PositionTest, View};

/// How many nested markers are skipped in the search for a log's own end marker.
const MAX_NESTED_MARKERS: usize = 512;
/// If more headers than this are open at once, they are not nested. The dump just has no end markers.
const MAX_NESTING: usize = 4;
/// A marker and its banner can start this many bytes before the [`NEEDLE`], so these bytes are not released
/// as content until it is known that no needle follows them.
const HELD_BACK: usize = MAX_BANNER_BYTES + 64;

/// The state of the search for the end of one log, or of a text that has no header. Positions count from the
/// start of the stream.
pub(super) struct Boundary {
    /// This is `None` for a text without a header.
    log: Option<DeclaredLog>,
    start: u64,
    /// The bytes before this position are known to be content.
    content_end: u64,
    /// The length of the end marker. It is set once `content_end` is the end of the log.
    pub trailer: Option<usize>,
    /// The position up to which the stream has been searched for the needle.
    searched: u64,
    /// How many nested headers are still waiting for their end markers.
    nested: usize,
    /// If a text without a header had an end marker in it, this is the log type in that marker.
    pub log_without_header: Option<String>,
    /// How many more needles in a text without a header may be checked for a quoted header.
    tries_left: usize,
    /// If the text ended at a quoted header, this is how that header is quoted.
    pub quoting: Option<Quoting>,
}

/// A log as its header and its banner describe it.
pub(super) struct DeclaredLog {
    pub header: LogHeader,
    /// The expected length: the one in the header, or the smaller one to which `-size` cut the log.
    pub length: u64,
    pub application: Option<ApplicationId>,
    /// Whether the writer puts a newline of its own before the end marker.
    pub adds_newline: bool,
}

/// Where a log ends, as the bytes of content from the window's position and the bytes of end marker after
/// them.
struct LogEnd {
    content: usize,
    trailer: usize,
}

impl Boundary {
    pub fn for_text(may_be_quoted: bool, start: u64) -> Self {
        let (log, trailer, nested, log_without_header, quoting) = Default::default();
        let tries_left = if may_be_quoted { start::MAX_TRIES } else { 0 };
        Self {
            log,
            start,
            content_end: start,
            trailer,
            searched: start,
            nested,
            log_without_header,
            tries_left,
            quoting,
        }
    }

    pub fn for_log(log: DeclaredLog, start: u64) -> Self {
        Self { log: Some(log), ..Self::for_text(false, start) }
    }

    pub fn declared(&self) -> Option<&DeclaredLog> {
        self.log.as_ref()
    }

    /// How many bytes are known to be content.
    pub fn length(&self) -> u64 {
        self.content_end - self.start
    }

    /// How many bytes are still to come, if the declared length is right.
    fn remaining(&self) -> Option<u64> {
        self.log.as_ref()?.length.checked_sub(self.length())
    }

    /// Avoids the search if the right markup stands where the length points, and that is cheap to check: the
    /// position is nearby, or the stream is a file. Within `LOOKAHEAD`, the search would find the same end.
    ///
    /// If the end is not nearby, the log is skipped, and its range in the file is returned.
    pub fn skip_if_length_holds(&mut self, window: &mut Window) -> Option<FileRange> {
        let log = self.log.as_ref()?;
        let length = log.length;
        if length <= window.held().max(MARKUP_BYTES) as u64 {
            let end = log.end_by_length(window, length)?;
            (self.content_end, self.trailer) = (self.start + length, Some(end.trailer));
            return None;
        }
        let (range, trailer) = window.skip_if(length, MARKUP_BYTES, |after| log.trailer(after))?;
        (self.content_end, self.trailer) = (window.position(), Some(trailer));
        Some(range)
    }

    /// Moves the log's next bytes to `out`. Returns 0 at the end of the log.
    pub fn read(&mut self, window: &mut Window, out: &mut [u8]) -> usize {
        while self.content_end == window.position() && self.trailer.is_none() {
            if let count @ 1.. = window.read_through(out, |text| self.clear_content(text)) {
                return count;
            }
            self.advance(window);
        }
        window.copy_to(out, self.content_end - window.position())
    }

    /// Searches `text`, which starts at `content_end`, and moves `content_end` past the bytes that can't be
    /// part of a marker. Returns how far it moved.
    fn clear_content(&mut self, text: &[u8]) -> usize {
        let from = (self.searched - self.content_end) as usize;
        let unsearched = text.get(from..).unwrap_or_default();
        let needle_at = search::find::<NeedleFilter>(unsearched, unsearched.len(), |at| {
            unsearched[at..].starts_with(NEEDLE)
        });
        let searched = from + needle_at.unwrap_or(unsearched.len().saturating_sub(NEEDLE.len()));
        self.searched = self.content_end + searched as u64;
        let cleared = searched.saturating_sub(HELD_BACK).min(text.len());
        self.content_end += cleared as u64;
        cleared
    }

    /// Finds more content. If there is none, a needle or the end of the stream comes next, and this decides
    /// whether the log ends there.
    fn advance(&mut self, window: &mut Window) {
        let text = window.at_least(2 * HELD_BACK);
        if self.clear_content(text) > 0 {
            return;
        }
        let (needle_at, length) = ((self.searched - self.content_end) as usize, text.len());
        let end = if text.get(needle_at..).is_some_and(|rest| rest.starts_with(NEEDLE)) {
            self.searched += 1;
            let text = window.peek(needle_at + MARKUP_BYTES);
            let quoted_header =
                (self.tries_left > 0).then(|| start::quoted_header(text, needle_at)).flatten();
            self.tries_left = self.tries_left.saturating_sub(1);
            match quoted_header {
                Some((content, quoting)) => {
                    self.quoting = Some(quoting);
                    Some(LogEnd { content, trailer: 0 })
                }
                None => {
                    markup::marker_at(text, needle_at).and_then(|marker| self.end_at_marker(window, marker))
                }
            }
        } else {
            let by_length = self.log.as_ref().and_then(|log| log.end_by_length(window, self.remaining()?));
            Some(by_length.unwrap_or(LogEnd { content: length, trailer: 0 }))
        };
        if let Some(end) = end {
            self.content_end += end.content as u64;
            self.trailer = Some(end.trailer);
        }
    }

    /// Decides whether `marker` shows where the log ends. Returns `None` if it is part of the content.
    fn end_at_marker(&mut self, window: &mut Window, marker: Marker) -> Option<LogEnd> {
        let Some(log) = &self.log else {
            if marker.ends.is_some() && marker.banner.is_none() {
                self.log_without_header = marker.ends;
                return None;
            }
            // Markup at the very start was too damaged to open a log. Ending the text before it would make no
            // progress, and the caller would loop forever.
            let is_first = self.length() == 0 && marker.start == 0;
            return (!is_first).then_some(LogEnd { content: marker.start, trailer: 0 });
        };
        if let Some(end) = self.remaining().and_then(|remaining| log.end_by_length(window, remaining)) {
            return Some(end);
        }
        let is_own_marker = log.is_ended_by(&marker);
        if self.remaining().is_some_and(|remaining| remaining > LOOKAHEAD as u64)
            && window.peek(LOOKAHEAD).len() == LOOKAHEAD
        {
            // The length points too far ahead to be checked, so only the strongest evidence overrules it.
            let text = window.peek(marker.start + MARKUP_BYTES);
            if is_own_marker && self.nested == 0 && log.dump_goes_on_after(&text[marker.start..]) {
                return Some(log.end_at(text, marker.start));
            }
            self.nested = nesting(self.nested, &marker);
            return None;
        }
        if is_own_marker {
            return Some(log.end_at(window.peek(marker.start + MARKUP_BYTES), marker.start));
        }
        if marker.ends.is_some() && marker.banner.is_none() {
            return None;
        }
        let text = window.peek(LOOKAHEAD);
        Some(match log.own_marker_after_nested(text) {
            Some(start) => log.end_at(text, start),
            None => LogEnd { content: without_blank_lines(&text[..marker.start]), trailer: 0 },
        })
    }
}

impl DeclaredLog {
    /// Expects `size` bytes instead of the declared length, if the log's end marker stands there.
    ///
    /// `yarn logs -size` cuts every log to the same size, but leaves the full length in the header. Among
    /// thousands of logs, one of those lengths is likely to point at another container's end marker by
    /// chance, so the size is tried first.
    pub fn apply_size_limit(&mut self, window: &mut Window, size: u64) {
        if size < self.length && self.end_by_length(window, size).is_some_and(|end| end.trailer > 0) {
            self.length = size;
        }
    }

    fn is_ended_by(&self, marker: &Marker) -> bool {
        marker.banner.is_none()
            && marker.ends.as_ref().is_some_and(|name| markup::is_same_log_type(name, &self.header.log_type))
    }

    /// If the log could end just before `after`, returns the length of its end marker.
    fn trailer(&self, after: &[u8]) -> Option<usize> {
        if let Ok((rest, name)) = markup::end_marker(after.strip_prefix(b"\n").unwrap_or(after))
            && markup::is_same_log_type(&name, &self.header.log_type)
        {
            // If the writer always adds a newline and this marker has none before it, then the length has
            // swallowed that newline, and is wrong.
            let ending = &after[..after.len() - rest.len()];
            return (!self.adds_newline || ending.starts_with(b"\n") || !ending.contains(&b'*'))
                .then_some(ending.len());
        }
        // Hadoop 2.6 ends a log with a newline alone.
        let (next, newlines) = markup::blank_lines(after).ok()?;
        let opens = markup::banner(next).is_ok() || markup::header(next).is_ok();
        (next.is_empty() || (opens && newlines > 0 && !self.header.is_modern)).then_some(0)
    }

    /// Returns the end that the length gives, if the right markup stands there.
    fn end_by_length(&self, window: &mut Window, remaining: u64) -> Option<LogEnd> {
        let content = (remaining <= LOOKAHEAD as u64).then_some(remaining as usize)?;
        let trailer = self.trailer(window.peek(content + MARKUP_BYTES).get(content..)?)?;
        Some(LogEnd { content, trailer })
    }

    /// Returns the end that follows from the log's own end marker at `start`.
    fn end_at(&self, text: &[u8], start: usize) -> LogEnd {
        let after = markup::end_marker(&text[start..]).map_or(start, |(rest, _)| text.len() - rest.len());
        let mut content = &text[..start];
        if self.adds_newline
            && let Some(line) = content.strip_suffix(b"\n")
        {
            content =
                line.strip_suffix(b"\r").filter(|_| text[start..after].contains(&b'\r')).unwrap_or(line);
        }
        LogEnd { content: content.len(), trailer: after - content.len() }
    }

    /// Whether the end marker that starts `text` is followed by more of this application's logs.
    fn dump_goes_on_after(&self, text: &[u8]) -> bool {
        let next = markup::end_marker(text).and_then(|(rest, _)| markup::blank_lines(rest));
        next.is_ok_and(|(next, _)| match markup::banner(next) {
            Ok((_, banner)) => Some(banner.container.application) == self.application,
            Err(_) => markup::header(next).is_ok(),
        })
    }

    /// Finds the log's own end marker in `text`, skipping nested pairs of markers.
    fn own_marker_after_nested(&self, text: &[u8]) -> Option<usize> {
        let mut nested = 0;
        let markers = memchr::memmem::find_iter(text, NEEDLE)
            .filter_map(|needle_at| markup::marker_at(text, needle_at));
        for marker in markers.take(MAX_NESTED_MARKERS) {
            if nested == 0 && self.is_ended_by(&marker) {
                return Some(marker.start);
            }
            nested = nesting(nested, &marker);
            if nested > MAX_NESTING {
                break;
            }
        }
        None
    }
}

/// A quick test for the first and the last byte of the [`NEEDLE`].
struct NeedleFilter;

impl PositionTest for NeedleFilter {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        let last = NEEDLE.len() - 1;
        search::bytes(simd, view, 0).simd_eq(NEEDLE[0])
            & search::bytes(simd, view, last).simd_eq(NEEDLE[last])
    }
}

/// How many nested headers are open after `marker`, if `open` were before it.
fn nesting(open: usize, marker: &Marker) -> usize {
    if marker.ends.is_some() { open.saturating_sub(1) } else { open + 1 }
}

/// The length of `text` up to the end of its last line that is not blank.
fn without_blank_lines(text: &[u8]) -> usize {
    let kept = text.trim_ascii_end().len();
    memchr::memchr(b'\n', &text[kept..]).filter(|_| kept > 0).map_or(kept, |at| kept + at + 1)
}
