//! Finds where a log ends inside a dump.
//!
//! Neither `LogLength` nor the markers can be trusted alone: `-size`, a paste or a cut pipe makes
//! the length wrong, and a log can quote another dump. The length is right when the end marker
//! stands where it points; otherwise the markers decide, and quoted ones come in pairs.

use fearless_simd::mask8x32;
use fearless_simd::prelude::*;

use super::markup::{self, MAX_BANNER_BYTES, Marker, NEEDLE, Opening};
use super::start;
use crate::format::quoting::Quoting;
use crate::format::window::Window;
use crate::ids::ApplicationId;
use crate::source::Span;
use crate::text::search::{self, Test, View};

/// How far ahead of a marker the place that `LogLength` points at is checked.
pub(super) const LOOKAHEAD: usize = 16 << 20;
/// How many quoted markers are passed over in search of a log's own.
const MAX_QUOTED_MARKERS: usize = 512;
/// More open headers than this are no quotation, but a dump without end markers.
const MAX_NESTING: usize = 4;
/// Bytes before a marker's needle that may belong to the marker and not to the log.
const HELD_BACK: usize = MAX_BANNER_BYTES + 64;
/// Room for one header, or one end marker and the next banner.
pub(super) const MARKUP_BYTES: usize = 4096;

/// The search for the end of one log, or of text that has no header. Positions are the stream's.
pub(super) struct Boundary {
    log: Option<Declared>,
    start: u64,
    /// Bytes before this position are content.
    clear: u64,
    /// Set once `clear` is the end: how many bytes of end marker follow it.
    pub trailer: Option<usize>,
    searched: u64,
    /// Quoted headers whose end marker has not come yet.
    quoted: usize,
    /// The name in an end marker that stood in text with no header.
    pub headless: Option<String>,
    /// How many more places in such text may be tried for a quoted header.
    tries: usize,
    /// That of the header which ends such text.
    pub quoting: Option<Quoting>,
}

/// What a log's header says.
pub(super) struct Declared {
    pub opening: Opening,
    /// Where to look for its end: the header's length, or the less to which `-size` cut it.
    pub length: u64,
    pub application: Option<ApplicationId>,
    /// Whether the writer puts a newline of its own before the end marker.
    pub pads: bool,
}

/// An end, counted from the window's position.
struct End {
    content: usize,
    trailer: usize,
}

impl Boundary {
    pub fn of_text(may_be_quoted: bool, start: u64) -> Self {
        let (log, trailer, quoted, headless, quoting) = Default::default();
        let tries = if may_be_quoted { start::MAX_TRIES } else { 0 };
        Self { log, start, clear: start, trailer, searched: start, quoted, headless, tries, quoting }
    }

    pub fn of_log(log: Declared, start: u64) -> Self {
        Self { log: Some(log), ..Self::of_text(false, start) }
    }

    pub fn declared(&self) -> Option<&Declared> {
        self.log.as_ref()
    }

    /// How many bytes are known to be content.
    pub fn length(&self) -> u64 {
        self.clear - self.start
    }

    /// The bytes still to come if the declared length is right.
    fn left(&self) -> Option<u64> {
        self.log.as_ref()?.length.checked_sub(self.length())
    }

    /// Spares the search if the right markup stands where the length points, and that can be seen
    /// cheaply: nearby, or in a file. Within `LOOKAHEAD` the search would come to the same end.
    ///
    /// Unless it is nearby, the log is passed over and its place in the file is given.
    pub fn skip_if_length_holds(&mut self, window: &mut Window) -> Option<Span> {
        let log = self.log.as_ref()?;
        let length = log.length;
        if length <= window.held().max(MARKUP_BYTES) as u64 {
            let end = log.end_by_length(window, length)?;
            (self.clear, self.trailer) = (self.start + length, Some(end.trailer));
            return None;
        }
        let (span, trailer) = window.skip_if(length, MARKUP_BYTES, |after| log.trailer(after))?;
        (self.clear, self.trailer) = (window.position(), Some(trailer));
        Some(span)
    }

    /// Moves the log's next bytes to `out`; 0 at its end.
    pub fn read(&mut self, window: &mut Window, out: &mut [u8]) -> usize {
        while self.clear == window.position() && self.trailer.is_none() {
            if let count @ 1.. = window.read_through(out, |text| self.pass(text)) {
                return count;
            }
            self.advance(window);
        }
        window.copy_to(out, self.clear - window.position())
    }

    /// Searches `text`, which starts at `clear`, and clears what surely comes before any marker.
    fn pass(&mut self, text: &[u8]) -> usize {
        let from = (self.searched - self.clear) as usize;
        let unsearched = text.get(from..).unwrap_or_default();
        let hit = search::find::<NeedleEnds>(unsearched, unsearched.len(), |at| {
            unsearched[at..].starts_with(NEEDLE)
        });
        let searched = from + hit.unwrap_or(unsearched.len().saturating_sub(NEEDLE.len()));
        self.searched = self.clear + searched as u64;
        let cleared = searched.saturating_sub(HELD_BACK).min(text.len());
        self.clear += cleared as u64;
        cleared
    }

    /// Clears more bytes, or else decides on the marker or the stream's end that is at hand.
    fn advance(&mut self, window: &mut Window) {
        let text = window.at_least(2 * HELD_BACK);
        if self.pass(text) > 0 {
            return;
        }
        let (hit, length) = ((self.searched - self.clear) as usize, text.len());
        let end = if text.get(hit..).is_some_and(|rest| rest.starts_with(NEEDLE)) {
            self.searched += 1;
            let text = window.peek(hit + MARKUP_BYTES);
            let quoted = (self.tries > 0).then(|| start::quoted_header(text, hit)).flatten();
            self.tries = self.tries.saturating_sub(1);
            match quoted {
                Some((content, quoting)) => {
                    self.quoting = Some(quoting);
                    Some(End { content, trailer: 0 })
                }
                None => markup::marker_at(text, hit).and_then(|marker| self.judge(window, marker)),
            }
        } else {
            let by_length = self.log.as_ref().and_then(|log| log.end_by_length(window, self.left()?));
            Some(by_length.unwrap_or(End { content: length, trailer: 0 }))
        };
        if let Some(end) = end {
            self.clear += end.content as u64;
            self.trailer = Some(end.trailer);
        }
    }

    fn judge(&mut self, window: &mut Window, marker: Marker) -> Option<End> {
        let Some(log) = &self.log else {
            if marker.ends.is_some() && marker.banner.is_none() {
                self.headless = marker.ends;
                return None;
            }
            // Markup at the very start was too damaged to open a log. Ending there would loop.
            let is_first = self.length() == 0 && marker.start == 0;
            return (!is_first).then_some(End { content: marker.start, trailer: 0 });
        };
        if let Some(end) = self.left().and_then(|left| log.end_by_length(window, left)) {
            return Some(end);
        }
        let own = log.is_ended_by(&marker);
        if self.left().is_some_and(|left| left > LOOKAHEAD as u64)
            && window.peek(LOOKAHEAD).len() == LOOKAHEAD
        {
            // The length points out of sight, so only the surest sign overrules it.
            let text = window.peek(marker.start + MARKUP_BYTES);
            if own && self.quoted == 0 && log.dump_goes_on_after(&text[marker.start..]) {
                return Some(log.end_at(text, marker.start));
            }
            self.quoted = nesting(self.quoted, &marker);
            return None;
        }
        if own {
            return Some(log.end_at(window.peek(marker.start + MARKUP_BYTES), marker.start));
        }
        if marker.ends.is_some() && marker.banner.is_none() {
            return None;
        }
        let text = window.peek(LOOKAHEAD);
        Some(match log.own_marker_after_quotes(text) {
            Some(start) => log.end_at(text, start),
            None => End { content: without_blank_lines(&text[..marker.start]), trailer: 0 },
        })
    }
}

impl Declared {
    /// `-size` cuts every log at the same length, and leaves the header's as it was. Among thousands of
    /// logs, one of those is likely to point at another container's marker.
    pub fn try_cut(&mut self, window: &mut Window, size: u64) {
        if size < self.length && self.end_by_length(window, size).is_some_and(|end| end.trailer > 0) {
            self.length = size;
        }
    }

    fn is_ended_by(&self, marker: &Marker) -> bool {
        marker.banner.is_none()
            && marker.ends.as_ref().is_some_and(|name| markup::names(name, &self.opening.log_type))
    }

    /// The length of this log's end marker, if the log could end just before `after`.
    fn trailer(&self, after: &[u8]) -> Option<usize> {
        if let Ok((rest, name)) = markup::ending(after.strip_prefix(b"\n").unwrap_or(after))
            && markup::names(&name, &self.opening.log_type)
        {
            // Where a newline is always added, a marker without one shows that the length counted it.
            let ending = &after[..after.len() - rest.len()];
            return (!self.pads || ending.starts_with(b"\n") || !ending.contains(&b'*'))
                .then_some(ending.len());
        }
        // Hadoop 2.6 ends a log with a newline alone.
        let (next, newlines) = markup::blank_lines(after).ok()?;
        let opens = markup::banner(next).is_ok() || markup::opening(next).is_ok();
        (next.is_empty() || (opens && newlines > 0 && !self.opening.modern)).then_some(0)
    }

    /// The end, if the right markup stands where the length points.
    fn end_by_length(&self, window: &mut Window, left: u64) -> Option<End> {
        let content = (left <= LOOKAHEAD as u64).then_some(left as usize)?;
        let trailer = self.trailer(window.peek(content + MARKUP_BYTES).get(content..)?)?;
        Some(End { content, trailer })
    }

    /// The end that the log's own marker at `start` makes.
    fn end_at(&self, text: &[u8], start: usize) -> End {
        let after = markup::ending(&text[start..]).map_or(start, |(rest, _)| text.len() - rest.len());
        let mut content = &text[..start];
        if self.pads
            && let Some(line) = content.strip_suffix(b"\n")
        {
            content =
                line.strip_suffix(b"\r").filter(|_| text[start..after].contains(&b'\r')).unwrap_or(line);
        }
        End { content: content.len(), trailer: after - content.len() }
    }

    /// Whether the end marker that starts `text` is followed by more of this application's logs.
    fn dump_goes_on_after(&self, text: &[u8]) -> bool {
        let next = markup::ending(text).and_then(|(rest, _)| markup::blank_lines(rest));
        next.is_ok_and(|(next, _)| match markup::banner(next) {
            Ok((_, banner)) => Some(banner.container.application) == self.application,
            Err(_) => markup::opening(next).is_ok(),
        })
    }

    fn own_marker_after_quotes(&self, text: &[u8]) -> Option<usize> {
        let mut quoted = 0;
        let markers = memchr::memmem::find_iter(text, NEEDLE).filter_map(|hit| markup::marker_at(text, hit));
        for marker in markers.take(MAX_QUOTED_MARKERS) {
            if quoted == 0 && self.is_ended_by(&marker) {
                return Some(marker.start);
            }
            quoted = nesting(quoted, &marker);
            if quoted > MAX_NESTING {
                break;
            }
        }
        None
    }
}

struct NeedleEnds;

impl Test for NeedleEnds {
    #[inline(always)]
    fn passes<S: Simd>(simd: S, view: &View) -> mask8x32<S> {
        let last = NEEDLE.len() - 1;
        search::bytes(simd, view, 0).simd_eq(NEEDLE[0])
            & search::bytes(simd, view, last).simd_eq(NEEDLE[last])
    }
}

fn nesting(open: usize, marker: &Marker) -> usize {
    if marker.ends.is_some() { open.saturating_sub(1) } else { open + 1 }
}

/// The length of `text` up to the end of its last line that is not blank.
fn without_blank_lines(text: &[u8]) -> usize {
    let kept = text.trim_ascii_end().len();
    memchr::memchr(b'\n', &text[kept..]).filter(|_| kept > 0).map_or(kept, |at| kept + at + 1)
}
