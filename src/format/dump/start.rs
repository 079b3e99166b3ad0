//! Handles what can be unusual about the first log of a dump: its header may be quoted (see [`Quoting`]), or
//! it may be cut off.

use bstr::ByteSlice;

use super::LOOKAHEAD;
use super::markup::{self, Banner, LogHeader, MARKUP_BYTES, MAX_BANNER_BYTES, Marker, NEEDLE};
use crate::format::quoting::Quoting;
use crate::format::window::Window;
use crate::ids::ContainerId;
use crate::text::prefix;

/// How many needles in a text are checked for a quoted header. Each check is costly.
pub(super) const MAX_TRIES: usize = 64;

/// If the [`NEEDLE`] at `needle_at` belongs to a header whose lines have a prefix or colour codes, returns where
/// that header starts and how it is quoted.
pub(super) fn quoted_header(text: &[u8], needle_at: usize) -> Option<(usize, Quoting)> {
    let lead = text[..needle_at].strip_suffix(b"Log").or_else(|| text[..needle_at].strip_suffix(b"Log "))?;
    let floor = lead.len().saturating_sub(MAX_BANNER_BYTES);
    let line_of =
        |at| text[floor..at].rfind_byte(b'\n').map(|end| floor + end + 1).or((floor == 0).then_some(0));
    let line = line_of(lead.len())?;
    let header = &text[line..text.len().min(line + MARKUP_BYTES)];
    if line == lead.len() && !header.lines().nth(1)?.contains(&prefix::ESCAPE) {
        return None;
    }
    // The needle is part of a log's name, in a header that is not quoted.
    if lead[line..].starts_with(b"Log") {
        return None;
    }
    let quoting = Quoting::from_example(&prefix::without_colour(&lead[line..]))?;
    markup::header(&quoting.undo_in(header)).ok()?;

    let banner = text[floor..line].rfind("Container: container_").and_then(|at| line_of(floor + at)).filter(
        |&start| {
            let banner = quoting.undo_in(&text[start..line]);
            markup::banner(&banner).is_ok_and(|(rest, _)| rest.trim_ascii().is_empty())
        },
    );
    Some((banner.unwrap_or(line), quoting))
}

/// Returns the quoting of a header that has only blank lines before it.
pub(super) fn quoting(view: &[u8]) -> Option<Quoting> {
    let (start, quoting) =
        view.find_iter(NEEDLE).take(MAX_TRIES).find_map(|needle_at| quoted_header(view, needle_at))?;
    view[..start].trim_ascii().is_empty().then_some(quoting)
}

/// Returns the quoting of the header that follows the log at the window's start.
pub(super) fn quoting_after(window: &mut Window, current: &LogHeader) -> Option<Quoting> {
    let end = current.length as usize;
    let view = window.peek(end + 2 * MARKUP_BYTES).get(end..)?;
    let next_header = view.find_iter("LogType:").find(|&at| !view[..at].ends_with(b"End of "))?;
    quoted_header(view, next_header + "Log".len()).map(|(_, quoting)| quoting)
}

/// Finds the container in the heading of a log page whose text was copied from a browser.
pub(super) fn container_in_heading(view: &[u8]) -> Option<ContainerId> {
    let id = &view[view.find("Logs for container_")? + "Logs for ".len()..];
    Some(ContainerId::parse(id).ok()?.1)
}

/// Reconstructs the header of the log at the window's start, if an end marker comes before any header.
pub(super) fn infer_lost_header(window: &mut Window) -> Option<LogHeader> {
    let marker = first_marker(window)?;
    let log_type = marker.ends.filter(|name| marker.banner.is_none() && !name.contains([' ', '\\']))?;
    let text = window.peek(marker.start + MARKUP_BYTES);
    let (rest, _) = markup::end_marker(&text[marker.start..]).ok()?;
    let ending = &text[marker.start..text.len() - rest.len()];
    let is_padded = ending.contains(&b'*') && !ending.contains_str("running container");
    let length = marker.start - usize::from(is_padded && text[..marker.start].ends_with(b"\n"));
    Some(LogHeader { log_type, length: length as u64, is_modern: false })
}

/// Finds the banner of the log at the window's start, whose own banner was cut off. The next banner is used
/// if its log's name sorts after this one's, since a container's logs usually come in alphabetical order.
pub(super) fn infer_lost_banner(window: &mut Window, current: &LogHeader) -> Option<Banner> {
    let text = window.peek(LOOKAHEAD).get(usize::try_from(current.length).ok()?..)?;
    let header_at = |at: usize| markup::next_header(&text[at..text.len().min(at + MARKUP_BYTES)]);
    let (banner, _) =
        header_at(0).filter(|(banner, next)| banner.kind.is_some() && next.log_type > current.log_type)?;
    // A dump of an IFile has a container's logs in any order, so check that this container has no log of the
    // same name further on.
    let start = format!("Container: {}", banner.container);
    let has_same_log_type =
        text.find_iter(&start).filter_map(header_at).any(|(_, other)| other.log_type == current.log_type);
    (!has_same_log_type).then_some(banner)
}

fn first_marker(window: &mut Window) -> Option<Marker> {
    let (mut searched, mut wanted, mut tries) = (0, MARKUP_BYTES, 0..MAX_TRIES);
    loop {
        let text = window.peek(wanted + MARKUP_BYTES);
        for needle_at in text[searched..]
            .find_iter(NEEDLE)
            .map(|needle_at| searched + needle_at)
            .take_while(|&needle_at| needle_at < wanted)
        {
            if tries.next().is_none() || quoted_header(text, needle_at).is_some() {
                return None;
            } else if let Some(marker) = markup::marker_at(text, needle_at) {
                return Some(marker);
            }
        }
        if text.len() <= wanted || wanted >= LOOKAHEAD {
            return None;
        }
        (searched, wanted) = (wanted, 2 * wanted);
    }
}
